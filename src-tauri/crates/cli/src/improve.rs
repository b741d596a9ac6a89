//! `toolroom improve`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use toolroom_eval::DEFAULT_TOLERANCE;
use toolroom_formats::diff::Passage;
use toolroom_improve::{Conclusion, Goal, ImproveRequest, Improvement};
use toolroom_runtime::home::Home;
use toolroom_runtime::improve;
use toolroom_runtime::improve::{ImproveRun, Improvements, Improver, Progress};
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
    /// What to rewrite the descriptions for
    #[arg(long = "for", value_name = "GOAL", default_value = "accuracy")]
    goal: For,
    /// The drop in the pass rate that does not matter, in percentage points
    #[arg(long, value_name = "POINTS", default_value_t = DEFAULT_TOLERANCE)]
    tolerance: f64,
    /// Also rewrite the tools that no check covers
    #[arg(long)]
    include_uncovered: bool,
    /// Change the tools, if the verdict allows it
    #[arg(long)]
    apply: bool,
    /// Go on with the latest improvement. One that has finished is reported again, at no cost
    #[arg(long)]
    resume: bool,
    /// Say what it would cost, and send nothing
    #[arg(long, conflicts_with_all = ["apply", "resume"])]
    dry_run: bool,
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum For {
    Accuracy,
    Tokens,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    improvement: u32,
    #[serde(flatten)]
    conclusion: &'a Conclusion,
    set_aside: f64,
    applied: bool,
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut settings = arguments.models.settings();
    settings.tolerance = arguments.tolerance;
    settings.within_limits()?;
    let folder = project_folder(&arguments.project)?;
    let (input, preferences) = (Input::read(&folder, None)?, Home::find()?.preferences()?);
    let improver = Improver {
        model: arguments.models.tested(&input, &preferences)?,
        writer: arguments.models.writer(&input, &preferences)?,
        models: preferences.models(),
    };
    let goal = match arguments.goal {
        For::Accuracy => Goal::Accuracy,
        For::Tokens => Goal::Tokens,
    };
    let request = ImproveRequest { goal, include_uncovered: arguments.include_uncovered };
    let fresh = Improvement::new(improve::plan(
        &input.project,
        (&improver.model, &improver.writer),
        request,
        &settings,
    )?);
    let mut counter = Counter::default();
    let stored = Improvements::in_project(&folder);

    let run = if arguments.resume {
        let number = stored.latest().context("There is no improvement to resume")?;
        ImproveRun::resume(&stored, number, &preferences.connections, &settings, |earlier| {
            if !earlier.asks_the_same_as(&fresh.plan) {
                toolroom_json::bail!(
                    "Improvement {number} was of other tools, checks, models or options. Give the same, or start a new one"
                );
            }
            Ok(improver)
        })?
    } else {
        let forecast = improver.forecast(&fresh, &settings, &mut counter)?;
        fresh.plan.notes().iter().for_each(terminal::note);
        if arguments.dry_run {
            if arguments.json { terminal::json(&forecast) } else { terminal::line(forecast) }?;
            return Ok(Verdict::Fine);
        }
        terminal::note(forecast);
        ImproveRun::start(&stored, fresh, improver, &settings, &mut counter)?
    };

    let bar = ProgressBar::new(0).with_style(ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")?);
    let show = |Progress { doing, done, total }: &Progress| {
        bar.set_message(doing.clone());
        bar.set_length(*total as u64);
        bar.set_position(*done as u64);
    };
    let number = run.number;
    let stop = interrupt::stop_on_signal()?;
    let outcome = run.finish(&stop, show).await;
    bar.finish_and_clear();
    outcome.map_err(|why| anyhow!("{why}. Nothing was changed. Go on with --resume"))?;
    if stop.is_sent() {
        terminal::note("The improvement has stopped. Nothing was changed. Go on with --resume.");
        return Ok(Verdict::Exited(interrupt::EXIT_CODE));
    }

    let finished = stored.read(number)?;
    let conclusion = finished
        .conclusion(&preferences.models(), &mut counter)
        .context("The improvement has not finished")?;
    let taken = conclusion.proposal.as_ref().filter(|proposal| arguments.apply && proposal.recommended);
    taken.map(|proposal| improve::accept(&folder, proposal)).transpose()?;
    let report = Report {
        improvement: number,
        conclusion: &conclusion,
        set_aside: finished.spending.set_aside,
        applied: taken.is_some(),
    };
    if arguments.json {
        terminal::json(&report)
    } else {
        report.lines().iter().try_for_each(terminal::line)
    }?;
    Ok(Verdict::Fine)
}

impl Report<'_> {
    fn lines(&self) -> Vec<String> {
        let (Conclusion { summary, notes, proposal, .. }, mut lines) = (self.conclusion, Vec::new());
        for tool in proposal.iter().flat_map(|proposal| &proposal.tools) {
            lines.push(format!("{} ({:+} tokens)", tool.name, tool.after - tool.before));
            for change in &tool.changes {
                let text =
                    if change.words.is_empty() { change.message.clone() } else { marked(&change.words) };
                lines.push(format!("  {}: {text}", change.pointer.as_deref().unwrap_or("description")));
            }
        }
        lines.push(summary.clone());
        if let Some(proposal) = proposal {
            let [before, after] = proposal.tokens;
            let price = proposal.cost_per_thousand.map(|[before, after]| {
                format!(", or from ${before:.2} to ${after:.2} for 1,000 requests without caching")
            });
            lines.push(proposal.judgement.summary.clone());
            lines.push(format!(
                "By our estimate the tools go from {before} to {after} tokens{}.",
                price.unwrap_or_default()
            ));
        }
        lines.extend_from_slice(notes);
        lines.push(match proposal {
            _ if self.applied => "The new descriptions are in the project. `toolroom apply` writes them to your code.",
            Some(proposal) if proposal.recommended => "Nothing was changed. To take this proposal, add --resume --apply.",
            Some(_) => "Nothing was changed, since this proposal is not recommended. The window's Check view can accept single tools.",
            None => "Nothing was changed.",
        }.to_owned());
        lines
    }
}

/// As `git diff --word-diff` shows it.
fn marked(words: &[Passage]) -> String {
    let mark = |passage: &Passage| match passage {
        Passage::Same(text) => text.clone(),
        Passage::Removed(text) => format!("[-{text}-]"),
        Passage::Added(text) => format!("{{+{text}+}}"),
    };
    words.iter().map(mark).collect()
}
