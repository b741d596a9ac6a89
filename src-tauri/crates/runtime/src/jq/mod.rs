//! Runs a jq filter in a child process, since a filter can loop for ever, fill the memory or overflow the stack.
//!
//! The child is this same program, started with one special argument and no environment. It limits its own
//! memory, which works the same way on every system.

mod memory;

use std::io::{self, Write};
use std::time::Duration;

use toolroom_json::{Error, bail, limits};

use crate::child::{Command, Limits, Unfinished};

pub use memory::LimitedAllocator;

const CHILD_ARGUMENT: &str = "--run-jq-filter";
const LIMITS: Limits = Limits { time: Duration::from_secs(5), bytes: limits::FILE_BYTES };
const MOST_MIB: usize = 1024;
/// The exit code with which the child says that it has passed that.
const OUT_OF_MEMORY: i32 = 72;

/// What the child writes: the output of the filter, or why there is none.
type Outcome = Result<String, String>;

/// Gives the output of `filter` for the JSON text `input`. It blocks until the child has ended.
pub fn run(filter: &str, input: &str) -> Result<String, Error> {
    let failed = |error: &dyn std::fmt::Display| Error::new(format!("The filter could not be run: {error}"));
    let program = std::env::current_exe().map_err(|error| failed(&error))?;
    let question = serde_json::to_vec(&(filter, input)).map_err(|error| failed(&error))?;
    let ended = match Command::new(program, [CHILD_ARGUMENT])
        .without_variables()
        .output_blocking(&question, LIMITS)
    {
        Ok(ended) => ended,
        Err(Unfinished::Failed(why)) => return Err(why),
        Err(Unfinished::OutOfTime) => {
            bail!(OverLimit: "The filter was stopped at the limit of {} seconds", LIMITS.time.as_secs())
        }
    };
    match (serde_json::from_slice::<Outcome>(&ended.stdout), ended.status.code()) {
        (Ok(outcome), _) => outcome.map_err(Error::new),
        (_, Some(OUT_OF_MEMORY)) => {
            bail!(OverLimit: "The filter was stopped at the limit of {MOST_MIB} MiB of memory")
        }
        _ => bail!("The filter ended without a result: it nests or recurses too deeply, or it halts"),
    }
}

/// If this process was started to run a filter, this runs it and exits. The window calls it before anything else.
pub fn run_if_child() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != CHILD_ARGUMENT) {
        return;
    }
    memory::limit_to(MOST_MIB << 20);
    let worker = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
    let answered = worker.spawn(answer).is_ok_and(|worker| matches!(worker.join(), Ok(Ok(()))));
    std::process::exit(i32::from(!answered));
}

fn answer() -> io::Result<()> {
    let (filter, input): (String, String) = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let outcome: Outcome = toolroom_budget::run_jq(&filter, &input).map_err(|why| why.to_string());
    io::stdout().write_all(&serde_json::to_vec(&outcome)?)?;
    io::stdout().flush()
}
