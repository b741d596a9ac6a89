//! Runs a jq filter in a child process, since a filter can loop for ever, fill the memory or overflow the stack.
//!
//! The child is this same program, started with one special argument and no environment. It keeps its own limits,
//! which works the same way on every system, and means that it ends even if its parent is killed.

mod memory;

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use toolroom_json::{Error, bail};

pub use memory::LimitedAllocator;

const CHILD_ARGUMENT: &str = "--run-jq-filter";
const MOST_SECONDS: u64 = 5;
const MOST_MIB: usize = 1024;
/// The exit codes with which the child says that it has passed a limit.
const OUT_OF_TIME: i32 = 71;
const OUT_OF_MEMORY: i32 = 72;

/// What the child writes: the output of the filter, or why there is none.
type Outcome = Result<String, String>;

/// Gives the output of `filter` for the JSON text `input`. It blocks until the child has ended.
pub fn run(filter: &str, input: &str) -> Result<String, Error> {
    let ask = || {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(CHILD_ARGUMENT).env_clear();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let question = serde_json::to_vec(&(filter, input))?;
        // The write fails only if the child has ended, and then its exit code says why.
        drop(child.stdin.take().map(|mut stdin| stdin.write_all(&question)));
        child.wait_with_output()
    };
    let ended =
        ask().map_err(|error: io::Error| Error::new(format!("The filter could not be run: {error}")))?;
    match (serde_json::from_slice::<Outcome>(&ended.stdout), ended.status.code()) {
        (Ok(outcome), _) => outcome.map_err(Error::new),
        (_, Some(OUT_OF_TIME)) => {
            bail!(OverLimit: "The filter was stopped at the limit of {MOST_SECONDS} seconds")
        }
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
    if worker.spawn(|| std::process::exit(i32::from(answer().is_err()))).is_err() {
        std::process::exit(1);
    }
    std::thread::sleep(Duration::from_secs(MOST_SECONDS));
    std::process::exit(OUT_OF_TIME);
}

fn answer() -> io::Result<()> {
    let (filter, input): (String, String) = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let outcome: Outcome = toolroom_budget::run_jq(&filter, &input).map_err(|why| why.to_string());
    io::stdout().write_all(&serde_json::to_vec(&outcome)?)?;
    io::stdout().flush()
}
