//! `toolroom draft`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use parking_lot::Mutex;
use serde_json::json;
use toolroom_improve::{DEFAULT_PER_TOOL, DraftFilter, draft_requests};
use toolroom_json::names;
use toolroom_runtime::checks::Ended;
use toolroom_runtime::home::Home;
use toolroom_runtime::improve;
use toolroom_runtime::input::Input;
use toolroom_tokens::Counter;

use crate::verdict::Verdict;
use crate::writer::{Models, project_folder};
use crate::{interrupt, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder
    project: PathBuf,
    #[command(flatten)]
    models: Models,
    /// How many checks to ask for for each tool
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PER_TOOL)]
    per_tool: usize,
    /// Draft only for the tools that no check covers
    #[arg(long)]
    only_uncovered: bool,
    /// Say what it would cost, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let folder = project_folder(&arguments.project)?;
    let (input, preferences) = (Input::read(&folder, None)?, Home::find()?.preferences()?);
    let requests = draft_requests(&input.project, arguments.per_tool, arguments.only_uncovered)?;
    let writer = arguments.models.writer(&input, &preferences)?;
    let estimate = improve::drafting_estimate(&requests, &writer, &mut Counter::default());
    if arguments.dry_run {
        if arguments.json {
            terminal::json(&estimate)
        } else {
            terminal::line(format!("Drafting takes {estimate}"))
        }?;
        return Ok(Verdict::Fine);
    }
    terminal::note(format!("Drafting takes {estimate}"));

    let (bar, filter) = (
        ProgressBar::new(requests.len() as u64),
        Mutex::new(DraftFilter::new(writer.name(), input.project.checks.iter())),
    );
    let stop = interrupt::stop_on_signal()?;
    let Ended { halted, spending } =
        improve::draft(requests, &writer, &arguments.models.settings(), &filter, &stop, || bar.inc(1))
            .await?;
    bar.finish_and_clear();
    let (drafts, mut project) = (filter.into_inner().drafts, input.project);
    improve::add_checks(&folder, &drafts.checks)?;
    project.checks.extend_from_slice(&drafts.checks);

    let uncovered: Vec<_> = project.uncovered_tools().into_iter().map(|tool| &tool.name).collect();
    if arguments.json {
        terminal::json(
            &json!({"added": drafts.checks, "dropped": drafts.dropped, "failed": drafts.failed, "uncovered": uncovered, "setAside": spending.set_aside}),
        )?;
    } else {
        drafts
            .checks
            .iter()
            .try_for_each(|check| terminal::line(format!("{} => {}", check.prompt, check.expect)))?;
        let added = names::counted(drafts.checks.len(), "check");
        terminal::line(format!(
            "Added {added}, marked as written by {}. Review them before you rely on them.",
            writer.name()
        ))?;
    }
    drafts.notes().into_iter().chain(spending.note()).for_each(terminal::note);
    if !uncovered.is_empty() {
        terminal::note(format!("No check covers {}.", names::listed(&uncovered)));
    }
    match halted {
        _ if stop.is_sent() => Ok(Verdict::Exited(interrupt::EXIT_CODE)),
        Some(why) => bail!("{why}"),
        None if drafts.checks.is_empty() && !drafts.failed.is_empty() => bail!("The writer drafted no check"),
        None => Ok(Verdict::Fine),
    }
}
