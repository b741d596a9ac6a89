//! `toolroom record`: runs an agent through a proxy that records its conversations, or answers from them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use anyhow::{Context, Result};
use toolroom_json::names::counted;
use toolroom_model::catalog::Dialect;
use toolroom_runtime::{Home, NOTHING_ARRIVED, Recording, Summary, child};

use crate::terminal;
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project folder. It is made if there is none
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A base URL, with its /v1, that takes the place of --dialect's provider
    #[arg(long, value_name = "URL", conflicts_with = "offline")]
    upstream: Option<String>,
    /// Whose routes --upstream takes [default: OpenAI's]
    #[arg(long)]
    dialect: Option<Dialect>,
    /// Contact nobody, and answer from the project's conversations
    #[arg(long)]
    offline: bool,
    /// The agent's command. Without one, the variables are printed and the proxy runs until Ctrl+C
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub(crate) async fn run(
    Arguments { output, upstream, dialect, offline, command }: Arguments,
) -> Result<Verdict> {
    let (models, tell) =
        (Home::find()?.preferences()?.models(), |note: &str| terminal::note(format!("toolroom: {note}")));
    let recording = match offline {
        true => Recording::offline(&output, models, tell)?,
        false => {
            let upstream = upstream.as_deref().map(|url| (dialect.unwrap_or(Dialect::COMPATIBLE), url));
            Recording::start(&output, upstream, models, tell)?
        }
    };
    // Ctrl+C reaches the agent too, and the proxy must last as long as that takes to stop.
    let (interrupt, mut interrupted) = tokio::sync::mpsc::unbounded_channel();
    ctrlc::set_handler(move || _ = interrupt.send(()))?;
    let verdict = match command.split_first() {
        Some((program, arguments)) => {
            let found = child::find(program, Path::new("."), None).await?;
            let mut agent = tokio::process::Command::new(found.file);
            agent.args(arguments).env("PATH", found.search_path).envs(recording.environment());
            let status = agent.status().await;
            Verdict::Exited(exit_code(
                status.with_context(|| format!("`{}` cannot be started", program.display()))?,
            ))
        }
        None => {
            for (name, value) in recording.environment() {
                terminal::line(format!("export {name}={}", shlex::try_quote(&value)?))?;
            }
            tell("Set these variables for your agent. Ctrl+C stops the proxy.");
            interrupted.recv().await;
            Verdict::Fine
        }
    };
    tell(&summarised(&recording.finish().await?, offline));
    Ok(verdict)
}

/// A shell reports a program that a signal ended as 128 and the signal's number.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128u8.saturating_add(signal as u8);
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
}

fn summarised(&Summary { requests, conversations, missed }: &Summary, offline: bool) -> String {
    let done = counted(requests - missed, "request");
    match (requests, offline) {
        (0, _) => NOTHING_ARRIVED.to_owned(),
        (_, true) => format!("Answered {done} offline, and refused {missed}."),
        (_, false) => format!("Recorded {done} in {}.", counted(conversations, "conversation")),
    }
}
