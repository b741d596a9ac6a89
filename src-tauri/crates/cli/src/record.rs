//! `toolroom record`: runs an agent through a proxy that records its conversations, or answers from them.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use toolroom_json::names::counted;
use toolroom_model::catalog::Dialect;
use toolroom_runtime::child::{Command, StopSignals};
use toolroom_runtime::home::Home;
use toolroom_runtime::proxy::{NOTHING_ARRIVED, node_options};
use toolroom_runtime::recording::{Recording, Summary};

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
    let home = Home::find()?;
    let preferences = home.preferences()?;
    let tell = |note: &str| terminal::note(format!("toolroom: {note}"));
    let recording = match offline {
        true => Recording::offline(&output, &preferences, tell)?,
        false => {
            let upstream = upstream.as_deref().map(|url| (dialect.unwrap_or(Dialect::COMPATIBLE), url));
            Recording::start(&output, upstream, &preferences, tell)?
        }
    };
    // The proxy must last as long as the agent takes to stop.
    let mut signals = StopSignals::listen()?;
    let changes = recording.environment();
    changes.notes.iter().for_each(|note| tell(note));
    let verdict = match command.split_first() {
        Some((program, arguments)) => {
            let for_node = node_options(&home, &changes).unwrap_or_else(|why| {
                tell(&format!("npm's AzureOpenAI may refuse the proxy's variables. {why}."));
                None
            });
            let agent = Command::new(program, arguments)
                .unsetting(&changes.unset)
                .with_variables(changes.set)
                .with_variables(for_node);
            Verdict::Exited(agent.run_attached(&mut signals).await?)
        }
        None => {
            for name in changes.unset {
                terminal::line(format!("unset {name}"))?;
            }
            for (name, value) in changes.set {
                terminal::line(format!("export {name}={}", shlex::try_quote(&value)?))?;
            }
            tell("Set these variables for your agent. Ctrl+C stops the proxy.");
            signals.wait().await;
            Verdict::Fine
        }
    };
    tell(&summarised(&recording.finish().await?, offline));
    Ok(verdict)
}

fn summarised(&Summary { requests, conversations, missed }: &Summary, offline: bool) -> String {
    let done = counted(requests - missed, "request");
    match (requests, offline) {
        (0, _) => NOTHING_ARRIVED.to_owned(),
        (_, true) => format!("Answered {done} offline, and refused {missed}."),
        (_, false) => format!("Recorded {done} in {}.", counted(conversations, "conversation")),
    }
}
