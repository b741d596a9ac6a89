//! `toolroom check`.

mod junit;
mod report;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use toolroom_eval::{DEFAULT_TOLERANCE, Plan, Tally};
use toolroom_json::names;
use toolroom_runtime::checks::{CheckSettings, Ended, Run, Runs};
use toolroom_runtime::home::Home;
use toolroom_runtime::store::folder_of;
use toolroom_runtime::{checks, files};
use toolroom_tokens::Counter;

use crate::server::Server;
use crate::source::{Mcp, SendAs, Source};
use crate::verdict::Verdict;
use crate::{interrupt, terminal};

#[derive(Args)]
#[command(mut_arg("input", Mcp::or_input))]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    mcp: Mcp,
    #[command(flatten)]
    send_as: SendAs,
    #[command(flatten)]
    server: Server,
    /// Use the tools of this input in place of the project's, which is left as it is
    #[arg(long, value_name = "INPUT", conflicts_with = "mcp")]
    tools: Option<PathBuf>,
    /// Overrides the input's model; give it once for each
    #[arg(long = "model", value_name = "MODEL")]
    models: Vec<String>,
    /// How often to run each check on each model
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// How many requests go at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    concurrency: usize,
    /// Stop before the run has spent more than this. A resumed run keeps its cap unless it is given another
    #[arg(long, value_name = "DOLLARS")]
    max_cost: Option<f64>,
    /// Exit 1 if a model's pass rate, from 0 to 1, is under this
    #[arg(long, value_name = "RATE", default_value_t = 1.0)]
    threshold: f64,
    /// The difference from an earlier run that does not matter, in percentage points
    #[arg(long, value_name = "POINTS", default_value_t = DEFAULT_TOLERANCE)]
    tolerance: f64,
    /// Go on with the latest run: what is left of it, and the requests that failed
    #[arg(long)]
    resume: bool,
    /// Say what the run would cost, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write the results here, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[arg(long)]
    json: bool,
}

/// Says what `work` would take, which is all that `--dry-run` does.
pub(crate) fn dry_run(work: &str, estimate: &checks::Estimate, as_json: bool) -> Result<Verdict> {
    if as_json { terminal::json(estimate) } else { terminal::line(format!("{work} takes {estimate}")) }?;
    Ok(Verdict::Fine)
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut settings = CheckSettings::default();
    (settings.repeats, settings.concurrency, settings.cap) =
        (arguments.repeat, arguments.concurrency, arguments.max_cost);
    settings.tolerance = arguments.tolerance;
    settings.within_limits()?;
    if !(0.0..=1.0).contains(&arguments.threshold) {
        bail!("--threshold is a rate from 0 to 1, such as 0.9");
    }
    let (input, preferences) = (
        arguments
            .send_as
            .applied_to(arguments.source.read_with(&arguments.mcp, arguments.tools.as_deref())?)?,
        Home::find()?.preferences()?,
    );
    let (models, mut counter) = (preferences.models(), Counter::default());
    let named = arguments
        .models
        .iter()
        .map(|model| Some(model.as_str()))
        .chain(arguments.models.is_empty().then_some(None));
    let tested = |model| arguments.server.connected(&input, &preferences, model);
    let under_test = named.map(tested).collect::<Result<Vec<_>>>()?;
    let plan = checks::plan(&input.project, &under_test, settings.repeats)?;
    let estimate =
        checks::estimate(&plan.project.checks, &under_test, &settings, &mut counter, &mut Default::default());
    if arguments.dry_run {
        return dry_run("The run", &estimate, arguments.json);
    }
    terminal::note(format!("The run takes {estimate}"));
    let runs = folder_of(arguments.source.input()).map(|folder| Runs::in_project(&folder));
    let run = if arguments.resume {
        let latest = runs.as_ref().and_then(|runs| Some((runs, runs.numbers().pop()?)));
        let (runs, number) = latest.context("There is no run to resume")?;
        Run::resume(runs, number, &preferences.connections, &settings, |stored: &Plan| {
            if !stored.asks_the_same_as(&plan) {
                toolroom_json::bail!(
                    "Run {number} was of other tools, checks, models or repeats. Give the same, or start a new run"
                );
            }
            Ok(under_test)
        })?
    } else {
        Run::start(runs.as_ref(), plan, under_test, &settings)?
    };
    let (number, tally) = (run.number, run.tally.clone());
    let bar = ProgressBar::new(tally.lock().open_trials().count() as u64);
    let stop = interrupt::stop_on_signal()?;
    let Ended { halted, spending } = run.finish(&stop, || bar.inc(1)).await?;
    bar.finish_and_clear();

    let tally = tally.lock();
    let baseline =
        runs.zip(number).map_or(Ok(None), |(runs, number)| runs.baseline(number, &preferences.connections));
    let baseline = baseline.inspect_err(|why| terminal::note(format!("There is no comparison. {why}.")));
    let comparison = baseline.ok().flatten().map(|(earlier, then)| {
        let setup = input.setup(&models, None, None);
        (earlier, toolroom_eval::compare(&then, &tally, settings.tolerance, &setup, &mut counter))
    });
    let report = report::Report { number, tally: &tally, spending, comparison };
    if let Some(path) = &arguments.junit {
        std::fs::write(path, junit::xml(&tally)?).map_err(files::at(path))?;
    }
    if arguments.json {
        terminal::json(&report.json())
    } else {
        report.lines().iter().try_for_each(terminal::line)
    }?;
    halted.iter().for_each(terminal::note);
    if stop.is_sent() {
        terminal::note("The run has stopped.");
        return Ok(Verdict::Exited(interrupt::EXIT_CODE));
    }
    verdict(&tally, arguments.threshold)
}

fn verdict(tally: &Tally, threshold: f64) -> Result<Verdict> {
    if tally.scores().iter().any(|score| score.rate.is_some_and(|rate| rate < threshold)) {
        return Ok(Verdict::Faulty);
    }
    let left = tally.plan.trials() - tally.progress().1;
    if left > 0 {
        let ungraded = tally.cells.iter().flatten().find(|cell| cell.ungraded > 0);
        let why = ungraded.and_then(|cell| cell.reason.as_deref()).unwrap_or("Go on with --resume");
        bail!("{} could not be graded. {why}", names::counted(left, "trial"));
    }
    Ok(Verdict::Fine)
}
