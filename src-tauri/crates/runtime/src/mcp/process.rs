//! A server's process, and the reading of its outputs.

use std::process::ExitStatus;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::ChildStdin;
use toolroom_json::{Error, limits};

use super::traffic::{Traffic, TrafficKind};
use crate::child::{Command, Group};
use crate::server::Resolved;

/// How much of the end of each output an error message quotes.
const QUOTED_BYTES: usize = 3000;

pub(super) struct Process {
    group: Group,
    pub(super) output: Arc<Mutex<Output>>,
}

/// What a process has written, besides the messages that rmcp reads.
#[derive(Default)]
pub(super) struct Output {
    pub(super) stderr: String,
    /// The lines on standard output that are not MCP messages.
    pub(super) stray: String,
}

impl Process {
    /// Starts the server without the providers' keys and the variables in `withheld`. It also returns the
    /// server's messages and its input.
    pub(super) async fn start(
        server: &Resolved,
        withheld: &[String],
        traffic: &Arc<Traffic>,
    ) -> Result<(Self, (DuplexStream, ChildStdin)), Error> {
        let command = Command::new(&server.words[0], &server.words[1..])
            .in_directory(server.directory.as_deref())
            .without_keys(withheld)
            .with_variables(server.variables.clone());
        let (group, pipes) = command.spawn().await?;
        let ((messages, forward), output) = (tokio::io::duplex(1 << 16), Arc::<Mutex<Output>>::default());
        tokio::spawn(read_stdout(pipes.output, forward, output.clone(), traffic.clone()));
        tokio::spawn(read_stderr(pipes.errors, output.clone(), traffic.clone()));
        Ok((Self { group, output }, (messages, pipes.input)))
    }

    /// How the process ended, if it has.
    pub(super) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.group.exit_status()
    }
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
        traffic.keep_tools(&message);
        if forward.write_all(&line).await.is_err() {
            return;
        }
    }
}
