//! A server's process. Neither it nor anything that it starts outlives Toolroom.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{ChildStdin, Command};
use toolroom_json::{Error, bail, limits};

use super::traffic::{Traffic, TrafficKind};
use crate::child;
use crate::server::Resolved;

/// How much of the end of each output an error message quotes.
const QUOTED_BYTES: usize = 3000;

pub(super) struct Process {
    child: Box<dyn ChildWrapper>,
    pub(super) output: Arc<Mutex<Output>>,
    #[cfg(unix)]
    _watchdog: tokio::process::Child,
}

/// What a process has written, besides the messages that rmcp reads.
#[derive(Default)]
pub(super) struct Output {
    pub(super) stderr: String,
    /// The lines on standard output that are not MCP messages.
    pub(super) stray: String,
    /// The tools in its replies, exactly as it wrote them. rmcp keeps only the fields that it knows.
    pub(super) tools: Vec<Value>,
}

impl Process {
    /// Starts the server with Toolroom's environment, less the variables in `withheld`. It also returns the
    /// server's messages and its input.
    pub(super) async fn start(
        server: &Resolved,
        withheld: &[&str],
        traffic: &Arc<Traffic>,
    ) -> Result<(Self, (DuplexStream, ChildStdin)), Error> {
        let (program, arguments) = (&server.words[0], &server.words[1..]);
        let failed = |error: io::Error| Error::new(format!("`{program}` cannot be started: {error}"));
        let directory = server.directory.as_deref().unwrap_or(Path::new("."));
        let own_path = server.variables.iter().find(|(name, _)| name == "PATH").map(|(_, path)| path.into());
        let found = child::find(program, directory, own_path).await?;
        let mut command = Command::new(found.file);
        withheld.iter().for_each(|name| _ = command.env_remove(name));
        command.args(arguments).envs(server.variables.iter().cloned()).env("PATH", found.search_path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(directory) = &server.directory {
            command.current_dir(directory);
        }
        #[cfg(unix)]
        let watchdog = start_watchdog().map_err(failed)?;
        #[cfg(unix)]
        command.process_group(watchdog.id().unwrap_or_default().cast_signed());
        let mut command = CommandWrap::from(command);
        if cfg!(windows) {
            command.wrap(KillOnDrop);
        }
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::CreationFlags(child::CREATE_NO_WINDOW))
            .wrap(process_wrap::tokio::JobObject);
        let mut child = command.spawn().map_err(failed)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            bail!("`{program}` has no input or output");
        };
        let ((messages, forward), output) = (tokio::io::duplex(1 << 16), Arc::<Mutex<Output>>::default());
        tokio::spawn(read_stdout(stdout, forward, output.clone(), traffic.clone()));
        tokio::spawn(read_stderr(stderr, output.clone(), traffic.clone()));
        let process = Self {
            child,
            output,
            #[cfg(unix)]
            _watchdog: watchdog,
        };
        Ok((process, (messages, stdin)))
    }

    /// How the process ended, if it has.
    pub(super) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok()?
    }
}

/// Starts a shell that leads the server's process group. It ends that group when its input closes, which
/// happens when it is dropped, or when Toolroom ends in any way at all.
#[cfg(unix)]
fn start_watchdog() -> io::Result<tokio::process::Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "trap '' TERM; read line; kill -s TERM 0; sleep 1; kill -s KILL 0"]).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// Reads the next line, or as much of it as one result may hold.
async fn next_line(reader: &mut BufReader<impl AsyncRead + Unpin>) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = reader.take(limits::RESULT_BYTES as u64).read_until(b'\n', &mut line).await.ok()?;
    (length > 0).then_some(line)
}

fn keep_end(kept: &mut String, more: &str) {
    kept.push_str(more);
    kept.drain(..kept.floor_char_boundary(kept.len().saturating_sub(QUOTED_BYTES)));
}

async fn read_stderr(mut stderr: impl AsyncRead + Unpin, output: Arc<Mutex<Output>>, traffic: Arc<Traffic>) {
    let (mut chunk, mut line) = ([0; 4096], Vec::new());
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        // An error quotes even an unfinished line, such as a prompt at which the server hangs.
        keep_end(&mut output.lock().stderr, &String::from_utf8_lossy(&chunk[..length]));
        // The traffic gets whole lines, so that no secret is split where it could not be found and hidden.
        for piece in chunk[..length].split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(piece);
            if line.ends_with(b"\n") || line.len() > limits::RESULT_BYTES {
                traffic.record(TrafficKind::Stderr, &String::from_utf8_lossy(&std::mem::take(&mut line)));
            }
        }
    }
    if !line.is_empty() {
        traffic.record(TrafficKind::Stderr, &String::from_utf8_lossy(&line));
    }
}

/// Forwards the MCP messages, and keeps any other lines away from rmcp.
async fn read_stdout(
    stdout: impl AsyncRead + Unpin,
    mut forward: DuplexStream,
    output: Arc<Mutex<Output>>,
    traffic: Arc<Traffic>,
) {
    let mut stdout = BufReader::new(stdout);
    while let Some(line) = next_line(&mut stdout).await {
        if line.len() == limits::RESULT_BYTES {
            return keep_end(&mut output.lock().stray, "A line is over the limit of 16 MiB.");
        }
        let text = String::from_utf8_lossy(&line);
        let Some(message) =
            serde_json::from_slice::<Value>(&line).ok().filter(|message| message.get("jsonrpc").is_some())
        else {
            traffic.record(TrafficKind::Stray, &text);
            keep_end(&mut output.lock().stray, &text);
            continue;
        };
        traffic.record(TrafficKind::Received, &text);
        output.lock().tools.extend(message["result"]["tools"].as_array().into_iter().flatten().cloned());
        if forward.write_all(&line).await.is_err() {
            return;
        }
    }
}
