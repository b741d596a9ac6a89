//! `toolroom draft`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use serde_json::json;
use toolroom_improve::{DEFAULT_PER_TOOL, DraftPlan};
use toolroom_json::names;
use toolroom_runtime::checks::Ended;
use toolroom_runtime::document::Document;
use toolroom_runtime::home::Home;
use toolroom_runtime::improve;
use toolroom_runtime::improve::{DraftRun, Draftings};
use toolroom_runtime::input::Input;
use toolroom_tokens::Counter;

use crate::check::dry_run;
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
    /// Go on with the latest drafting, for the tools that have no reply yet
    #[arg(long)]
    resume: bool,
    /// Say what it would cost, and send nothing
    #[arg(long, conflicts_with = "resume")]
    dry_run: bool,
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let folder = project_folder(&arguments.project)?;
    let (input, preferences) = (Input::read(&folder, None)?, Home::find()?.preferences()?);
    let (writer, settings) = (arguments.models.writer(&input, &preferences)?, arguments.models.settings());
    let (name, stored, mut project) =
        (writer.name().to_owned(), Draftings::in_project(&folder), input.project);
    project.instructions = arguments.models.instructions.as_deref().map_or(project.instructions, Into::into);
    let run = if arguments.resume {
        let number = stored.latest().context("There is no drafting to resume")?;
        DraftRun::resume(&stored, number, &settings, |_| Ok(writer))?
    } else {
        let plan =
            DraftPlan::new(&project, writer.candidate(), arguments.per_tool, arguments.only_uncovered)?;
        let estimate = improve::drafting_estimate(&plan, &project, &writer, &mut Counter::default());
        if arguments.dry_run {
            return dry_run("Drafting", &estimate, arguments.json);
        }
        terminal::note(format!("Drafting takes {estimate}"));
        DraftRun::start(&stored, plan, writer, &settings)?
    };

    let bar =
        ProgressBar::new(run.so_far.plan.tools.len() as u64).with_position(run.so_far.answered.len() as u64);
    let stop = interrupt::stop_on_signal()?;
    let mut document = Document { project, renames: input.renames, ..Document::default() };
    let finished = run.finish(&document, &stop, |_, checks| {
        bar.inc(1);
        improve::add_checks(&folder, checks)
    });
    let (drafts, Ended { halted, spending }) = finished.await?;
    bar.finish_and_clear();
    document.project.checks.extend_from_slice(&drafts.checks);

    let uncovered: Vec<_> = document.project.uncovered_tools().into_iter().map(|tool| &tool.name).collect();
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
            "Added {added}, marked as written by {name}. Review them before you rely on them."
        ))?;
    }
    drafts.notes().into_iter().chain(spending.note()).for_each(terminal::note);
    if !uncovered.is_empty() {
        terminal::note(format!("No check covers {}.", names::listed(&uncovered)));
    }
    match halted {
        _ if stop.is_sent() => {
            terminal::note("The drafting has stopped. Go on with --resume.");
            Ok(Verdict::Exited(interrupt::EXIT_CODE))
        }
        Some(why) => bail!("{}. Go on with --resume", why.trim_end_matches('.')),
        None if drafts.checks.is_empty() && !drafts.failed.is_empty() => bail!("The writer drafted no check"),
        None => Ok(Verdict::Fine),
    }
}
