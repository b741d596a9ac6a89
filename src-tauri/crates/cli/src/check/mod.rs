//! `toolroom check`.

mod report;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use parking_lot::Mutex;
use toolroom_eval::{DEFAULT_TOLERANCE, Plan, Tally};
use toolroom_json::names;
use toolroom_runtime::checks::{CheckSettings, Record, Runner, Runs};
use toolroom_runtime::{Connection, Home, checks, files};
use toolroom_tokens::Counter;

use crate::server::Server;
use crate::source::{SendAs, Source};
use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    send_as: SendAs,
    #[command(flatten)]
    server: Server,
    /// Use the tools of this input in place of the project's, which is left as it is
    #[arg(long, value_name = "INPUT")]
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
    /// Stop before spending more than this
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
        arguments.send_as.applied_to(arguments.source.read_with_tools(arguments.tools.as_deref())?)?,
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
    let estimate = checks::estimate(
        &plan.project.checks,
        &under_test,
        plan.repeats,
        &mut counter,
        &mut Default::default(),
    );
    if arguments.dry_run {
        if arguments.json {
            terminal::json(&estimate)
        } else {
            terminal::line(format!("The run takes {estimate}"))
        }?;
        return Ok(Verdict::Fine);
    }
    terminal::note(format!("The run takes {estimate}"));
    let (runner, runs) = (Runner::new(under_test, &settings)?, Runs::of(&arguments.source.input));
    let (tally, kept) = begin(plan, runs.as_ref(), arguments.resume, &preferences.connections)?;
    let (number, record) = kept.unzip();
    let bar = ProgressBar::new(tally.plan.trials() as u64).with_position(tally.progress().1 as u64);
    let tally = Mutex::new(tally);
    let halted = runner.run(&tally, record, || bar.inc(1)).await?;
    bar.finish_and_clear();

    let tally = tally.lock();
    let earlier = runs.zip(number).and_then(|(runs, number)| {
        runs.baseline(number).and_then(|old| Some((old, runs.tally(old, &preferences.connections).ok()?)))
    });
    let comparison = earlier.map(|(old, then)| {
        (
            old,
            toolroom_eval::compare(
                &then,
                &tally,
                settings.tolerance,
                &input.setup(&models, None, None),
                &mut counter,
            ),
        )
    });
    let report = report::Report { number, tally: &tally, comparison };
    if let Some(path) = &arguments.junit {
        std::fs::write(path, report.junit()).map_err(files::at(path))?;
    }
    if arguments.json {
        terminal::json(&report.json())
    } else {
        report.lines().iter().try_for_each(terminal::line)
    }?;
    halted.iter().for_each(terminal::note);
    let (left, is_under) = (
        tally.plan.trials() - tally.progress().1,
        tally.scores().iter().any(|score| score.rate.is_some_and(|rate| rate < arguments.threshold)),
    );
    if left > 0 && !is_under {
        let why = tally
            .cells
            .iter()
            .flatten()
            .find(|cell| cell.ungraded > 0)
            .and_then(|cell| cell.reason.as_deref());
        bail!(
            "{} could not be graded. {}",
            names::counted(left, "trial"),
            why.unwrap_or("Go on with --resume")
        );
    }
    Ok(Verdict::faulty_if(is_under))
}

/// Starts or resumes the run. Only the run of a project gets a number and a file.
fn begin(
    plan: Plan,
    runs: Option<&Runs>,
    resume: bool,
    connections: &[Connection],
) -> Result<(Tally, Option<(u32, Record)>)> {
    if !resume {
        let kept = runs.map(|runs| runs.start(&plan)).transpose()?;
        return Ok((Tally::new(plan), kept));
    }
    let (runs, number) =
        runs.and_then(|runs| Some((runs, runs.numbers().pop()?))).context("There is no run to resume")?;
    let (record, tally) = (runs.resume(number)?, runs.tally(number, connections)?);
    if *tally.plan != plan {
        bail!(
            "Run {number} was of other tools, checks, models or repeats. Give the same, or start a new run"
        );
    }
    Ok((tally, Some((number, record))))
}
