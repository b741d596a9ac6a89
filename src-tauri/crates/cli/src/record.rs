//! `toolroom record`: runs an agent through a proxy that records its conversations, or answers from them.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use toolroom_json::names::counted;
use toolroom_model::catalog::Dialect;
use toolroom_runtime::child::{Command, StopSignals};
use toolroom_runtime::home::Home;
use toolroom_runtime::proxy::{NOTHING_ARRIVED, node_options};
use toolroom_runtime::recording::{self, Changes, Options, Recorded, Tally};
use toolroom_runtime::store::recordings;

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
    /// Record for tests: git sees the recording, and it replaces the one of this name if the command succeeds. With --offline, only it answers
    #[arg(long)]
    name: Option<String>,
    /// Contact nobody, and answer from the project's recordings and conversations
    #[arg(long)]
    offline: bool,
    /// Refuse a request whose system prompt or descriptions are not the recorded ones
    #[arg(long, requires = "offline")]
    exact: bool,
    /// Text that may change from run to run, beside times and UUIDs; give it once for each. It is kept with the recording
    #[arg(long, value_name = "REGEX")]
    ignore: Vec<String>,
    /// The agent's command. Without one, the variables are printed and the proxy runs until Ctrl+C
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn tell(note: &str) {
    terminal::note(format!("toolroom: {note}"));
}

pub(crate) async fn run(arguments: Arguments) -> Result<Verdict> {
    let Arguments { output, upstream, dialect, name, offline, exact, ignore, command } = arguments;
    let home = Home::find()?;
    let (preferences, name) = (home.preferences()?, name.as_deref());
    if offline {
        let running = recording::replay(&output, name, &Options { exact, ignore }, &preferences, tell)?;
        let verdict = run_agent(&command, running.environment(), &home).await?;
        report_replay(&running.finish().await?);
        return Ok(verdict);
    }
    name.map(recordings::check_name).transpose()?;
    let upstream = upstream.as_deref().map(|url| (dialect.unwrap_or(Dialect::COMPATIBLE), url));
    let running = recording::record(&output, upstream, ignore, &preferences, tell)?;
    let verdict = run_agent(&command, running.environment(), &home).await?;
    let recorded = running.finish().await?;
    report_recording(&recorded);
    match name {
        Some(name) if matches!(verdict, Verdict::Fine | Verdict::Exited(0)) => {
            recording::name(&output, &recorded, name)?;
            tell(&format!(
                "It is recordings/{name}.jsonl, which git does not ignore. Look for your users' data in it before you commit it."
            ));
        }
        Some(name) => tell(&format!(
            "The command failed, so this recording has no name, and `{name}` is left as it was."
        )),
        None => {}
    }
    Ok(verdict)
}

/// Without a command, it prints the variables and waits for Ctrl+C.
async fn run_agent(command: &[OsString], changes: Changes, home: &Home) -> Result<Verdict> {
    // The proxy must last as long as the agent takes to stop.
    let mut signals = StopSignals::listen()?;
    changes.notes.iter().for_each(|note| tell(note));
    Ok(match command.split_first() {
        Some((program, arguments)) => {
            let for_node = node_options(home, &changes).unwrap_or_else(|why| {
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
    })
}

fn report_recording(Recorded { summary, missed, .. }: &Recorded) {
    let (requests, conversations) =
        (counted(summary.requests, "request"), counted(summary.conversations, "conversation"));
    match (summary.requests, missed) {
        (0, 0) => tell(NOTHING_ARRIVED),
        (_, 0) => tell(&format!("Recorded {requests} in {conversations}.")),
        _ => tell(&format!("Recorded {requests} in {conversations}, and missed {missed}.")),
    }
}

fn report_replay(Tally { answered, refused, renewed, differences, dates }: &Tally) {
    if answered + refused == 0 {
        return tell(NOTHING_ARRIVED);
    }
    tell(&format!("Answered {} offline, and refused {refused}.", counted(*answered, "request")));
    if *renewed > 0 {
        tell(&format!(
            "In {} a time, an id or ignored text was not the recorded one.",
            counted(*renewed, "request")
        ));
    }
    if !dates.is_empty() {
        let lines: String = dates.iter().map(|(old, new)| format!("\n  {old} is now {new}")).collect();
        tell(&format!("The replies were recorded for other dates. Record again if the date matters:{lines}"));
    }
    if !differences.is_empty() {
        let line =
            |(words, count): (&String, &usize)| format!("\n  In {}, {words}", counted(*count, "request"));
        let lines: String = differences.iter().map(line).collect();
        tell(&format!(
            "The recording has not tested these differences. Record again to test them, or refuse them with --exact:{lines}"
        ));
    }
}
