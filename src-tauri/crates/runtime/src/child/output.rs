//! Runs a program to its end, within limits, for what it prints.

use std::io;
use std::process::Output;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use toolroom_json::{Error, limits};

use super::{Command, Pipes};

/// Something that the program started may hold its outputs open for ever. They get this long to end after it has.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) time: Duration,
    /// For each of its two outputs.
    pub(crate) bytes: usize,
}

#[derive(Debug)]
pub(crate) enum Unfinished {
    /// The caller knows what to advise.
    OutOfTime,
    Failed(Error),
}

impl From<io::Error> for Unfinished {
    fn from(error: io::Error) -> Self {
        Self::Failed(Error::new(format!("The program could not be run: {error}")))
    }
}

impl Command {
    /// The program's whole group is ended when the program ends, passes a limit, or this future is dropped.
    pub(crate) async fn output(&self, given: &[u8], limits: Limits) -> Result<Output, Unfinished> {
        let (mut group, Pipes { mut input, output, errors }) =
            self.spawn().await.map_err(Unfinished::Failed)?;
        let run = async {
            let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
            let write = async move {
                // A program that ends without reading has its own error to tell.
                drop(input.write_all(given).await);
                Ok::<_, Unfinished>(())
            };
            let talk = async {
                tokio::try_join!(
                    write,
                    read(output, &mut stdout, limits.bytes),
                    read(errors, &mut stderr, limits.bytes)
                )
                .map(drop)
            };
            let end = async {
                drop(group.wait().await);
                tokio::time::sleep(LAST_OUTPUT).await;
            };
            tokio::select! {
                biased;
                talked = talk => talked?,
                () = end => {}
            }
            Ok(Output { status: group.wait().await?, stdout, stderr })
        };
        tokio::time::timeout(limits.time, run).await.unwrap_or(Err(Unfinished::OutOfTime))
    }

    /// The same for a thread that is not async, whether or not it belongs to a runtime.
    pub(crate) fn output_blocking(&self, given: &[u8], limits: Limits) -> Result<Output, Unfinished> {
        let run = || {
            tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?
                .block_on(self.output(given, limits))
        };
        std::thread::scope(|scope| scope.spawn(run).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

async fn read(pipe: impl AsyncRead + Unpin, bytes: &mut Vec<u8>, most: usize) -> Result<(), Unfinished> {
    pipe.take(most as u64 + 1).read_to_end(bytes).await?;
    limits::check_size("The program's output", bytes.len(), most).map_err(Unfinished::Failed)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, time: Duration) -> Result<Output, Unfinished> {
        Command::new("sh", ["-c", script]).output_blocking(b"given", Limits { time, bytes: 1 << 20 })
    }

    #[test]
    fn a_program_is_held_to_its_limits() {
        let long = Duration::from_secs(60);
        let ended = run("cat; echo oh >&2; exit 3", long).unwrap();
        assert_eq!(
            (ended.status.code(), &*ended.stdout, &*ended.stderr),
            (Some(3), &b"given"[..], &b"oh\n"[..])
        );
        assert!(matches!(run("sleep 60", Duration::from_millis(10)), Err(Unfinished::OutOfTime)));
        assert!(
            matches!(run("yes >&2", long), Err(Unfinished::Failed(why)) if why.to_string().contains("output"))
        );
    }
}
