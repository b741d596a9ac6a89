//! `toolroom improve`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use toolroom_formats::diff::Passage;
use toolroom_improve::{Conclusion, Goal, ImprovePlan, ImproveRequest, Improvement};
use toolroom_project::Project;
use toolroom_runtime::checks::CheckSettings;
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
    /// What to rewrite the descriptions for [default: accuracy]
    #[arg(long = "for", value_name = "GOAL")]
    goal: Option<For>,
    /// The drop in the pass rate that does not matter, in percentage points [default: 5]
    #[arg(long, value_name = "POINTS")]
    tolerance: Option<f64>,
    /// Also rewrite the tools that no check covers
    #[arg(long)]
    include_uncovered: bool,
    /// Change the tools, if the verdict allows it
    #[arg(long)]
    apply: bool,
    /// Go on with the latest improvement, with the options that it had. One that has finished is reported again, at no cost
    #[arg(long)]
    resume: bool,
    /// Propose this round in place of the best, and judge it on the held-out checks
    #[arg(long, value_name = "N", requires = "resume")]
    round: Option<usize>,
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

impl Arguments {
    /// What is not given is as in the `earlier` plan that is being resumed, or else the default.
    fn plan(
        &self,
        project: &Project,
        improver: &Improver,
        earlier: Option<&ImprovePlan>,
    ) -> Result<ImprovePlan, toolroom_json::Error> {
        let usual = earlier.map(|earlier| earlier.request).unwrap_or_default();
        let goal = self.goal.map_or(usual.goal, |goal| match goal {
            For::Accuracy => Goal::Accuracy,
            For::Tokens => Goal::Tokens,
        });
        let request =
            ImproveRequest { goal, include_uncovered: self.include_uncovered || usual.include_uncovered };
        let settings = self.models.settings();
        let tolerance =
            self.tolerance.or(earlier.map(|earlier| earlier.tolerance)).unwrap_or(settings.tolerance);
        let settings = CheckSettings { tolerance, ..settings };
        settings.within_limits()?;
        let own = &earlier.map_or(project, |earlier| &earlier.project).instructions;
        let instructions = self.models.instructions.as_deref().map_or_else(|| own.clone(), Into::into);
        let project = Project { instructions, ..project.clone() };
        improve::plan(&project, (&improver.model, &improver.writer), request, &settings)
    }
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let settings = arguments.models.settings();
    let folder = project_folder(&arguments.project)?;
    let (input, preferences) = (Input::read(&folder, None)?, Home::find()?.preferences()?);
    let improver = Improver {
        model: arguments.models.tested(&input, &preferences)?,
        writer: arguments.models.writer(&input, &preferences)?,
        models: preferences.models(),
    };
    let mut counter = Counter::default();
    let stored = Improvements::in_project(&folder);

    let mut run = if arguments.resume {
        let number = stored.numbers().pop().context("There is no improvement to resume")?;
        ImproveRun::resume(&stored, number, &preferences.connections, &settings, |earlier| {
            if !earlier.asks_the_same_as(&arguments.plan(&input.project, &improver, Some(earlier))?) {
                toolroom_json::bail!(
                    "Improvement {number} was of other tools, checks, models or options. Give the same, or start a new one"
                );
            }
            Ok(improver)
        })?
    } else {
        let fresh = Improvement::new(arguments.plan(&input.project, &improver, None)?);
        let forecast = improver.forecast(&fresh, &settings, &mut counter)?;
        fresh.plan.notes().iter().for_each(terminal::note);
        if arguments.dry_run {
            if arguments.json { terminal::json(&forecast) } else { terminal::line(forecast) }?;
            return Ok(Verdict::Fine);
        }
        terminal::note(forecast);
        ImproveRun::start(&stored, fresh, improver, &settings, &mut counter)?
    };
    arguments.round.map(|round| run.choose(round)).transpose()?;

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
        let (Conclusion { summary, notes, proposal, rounds, mislabelled, .. }, mut lines) =
            (self.conclusion, Vec::new());
        for tool in proposal.iter().flat_map(|proposal| &proposal.tools) {
            lines.push(format!("{} ({:+} tokens)", tool.name, tool.after - tool.before));
            for change in &tool.changes {
                let text =
                    if change.words.is_empty() { change.message.clone() } else { marked(&change.words) };
                lines.push(format!("  {}: {text}", change.pointer.as_deref().unwrap_or("description")));
            }
        }
        for round in rounds {
            let (number, rate) = (round.round, round.training_rate * 100.0);
            let is_proposed = proposal.as_ref().is_some_and(|proposal| proposal.round == number);
            let fate = match &round.dropped {
                _ if is_proposed => " This is the proposal.".to_owned(),
                Some(why) if round.can_be_proposed => {
                    format!(" {why} To judge it all the same, add --resume --round {number}.")
                }
                Some(why) => format!(" {why}"),
                None => String::new(),
            };
            lines.push(format!(
                "Round {number}: {}. {} tokens, and {rate:.0}% of the training checks passed.{fate}",
                round.about, round.tokens
            ));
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
        for doubt in mislabelled {
            lines.push(format!(
                "The writer takes the check “{}” to be mislabelled. {}",
                doubt.prompt, doubt.why
            ));
        }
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
