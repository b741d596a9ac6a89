//! The Check view: the checks, those on offer, and the run on show.

use std::sync::Arc;

use serde::Serialize;
use toolroom_eval::{Cell, Comparison, Score};
use toolroom_project::check::Check;
use toolroom_runtime::checks::CheckSettings;
use toolroom_schema::{RowId, RowIds};

use super::{Context, improve};
use crate::analysis::NextRun;
use crate::session::OpenProject;
use crate::session::check::{self, ShownRun};
use crate::session::rows::Rows;

/// This many checks are listed at first, and five times as many each time the list is scrolled to its end.
const FIRST_ROWS: usize = 100;
/// The later checks on offer move up as these are kept or dropped.
const FIRST_OFFERED: usize = 30;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct CheckView {
    /// How many checks the project has.
    count: usize,
    rows: Vec<CheckRow>,
    has_more_rows: bool,
    any_failing: bool,
    /// Some check cannot pass, whatever a model does.
    any_flawed: bool,
    checking: CheckSettings,
    /// Absent while a run cannot start.
    next: Option<Arc<NextRun>>,
    /// Why there is no model to ask.
    no_model: Option<String>,
    /// The files of runs are being read or written.
    loading: bool,
    runs: Vec<u32>,
    pinned: Option<u32>,
    run: Option<RunView>,
    offered: Vec<CheckRow>,
    offered_count: usize,
    /// The tools that no check expects a call to.
    uncovered: Vec<String>,
    writer: improve::WriterView,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct CheckRow {
    id: RowId,
    /// Its position among the project's checks.
    index: usize,
    name: String,
    prompt: String,
    /// How many steps come before the prompt.
    history: usize,
    expect: String,
    flaw: Option<String>,
    written_by: Option<String>,
    /// The model of its own request, and how many tools that has.
    request: Option<(String, usize)>,
    /// Its position in the run on show, and a cell for each model.
    cells: Option<(usize, Vec<Cell>)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct RunView {
    number: u32,
    running: bool,
    done: usize,
    graded: usize,
    total: usize,
    /// How many trials Resume would run.
    open: usize,
    halted: Option<String>,
    /// Says what requests without a known cost may have cost.
    set_aside: Option<String>,
    /// The tools, the system prompt or the settings differ from the project's.
    outdated: bool,
    scores: Vec<Score>,
    comparison: Option<(u32, Arc<Comparison>)>,
}

pub(super) fn build(context: Context) -> CheckView {
    let Context { app, project: open, figures, .. } = context;
    let (project, state, options) = (&open.document.project, &open.checks, &open.options.check);
    let mut results = Vec::new();
    if let Some(tally) = state.shown.as_ref().map(|shown| shown.tally.lock()) {
        let positions = toolroom_eval::pair_checks(&tally.plan.project, project).earlier.into_iter();
        results.extend(positions.map(|position| position.map(|at| (at, tally.cells[at].clone()))));
    }
    let judge = |(index, check): (usize, &Arc<Check>)| {
        let cells = results.get_mut(index).and_then(Option::take);
        CheckRow { index, flaw: check.flaw(&project.tools), cells, ..CheckRow::default() }
    };
    let mut rows: Vec<_> = project.checks.iter().enumerate().map(judge).collect();
    let any_flawed = rows.iter().any(|row| row.flaw.is_some());
    let any_failing = rows.iter().any(CheckRow::is_failing);
    let ids = Rows::Checks.ids(&open.document);
    rows.retain(|row| !options.only_failing || row.is_failing() || state.edited.contains(&ids.of(row.index)));
    let most = FIRST_ROWS.saturating_mul(5usize.saturating_pow(options.times_extended));
    let has_more_rows = rows.len() > most;
    rows.truncate(most);
    rows.iter_mut().for_each(|row| row.describe(&project.checks[row.index], ids));
    let offered = &open.document.offered_checks;
    let offered_row = |(index, check): (usize, &Arc<Check>)| {
        let mut row = CheckRow { index, flaw: check.flaw(&project.tools), ..CheckRow::default() };
        row.describe(check, Rows::OfferedChecks.ids(&open.document));
        row
    };
    CheckView {
        count: project.checks.len(),
        rows,
        has_more_rows,
        any_failing,
        any_flawed,
        checking: app.preferences().checking.clone(),
        next: figures.next_run.clone(),
        no_model: check::chosen_models(app.preferences()).err().map(|why| format!("{why}.")),
        loading: state.files.are_busy(),
        runs: state.numbers.clone().unwrap_or_default(),
        pinned: state.pinned,
        run: state.shown.as_ref().map(|shown| run(open, shown)),
        offered_count: offered.len(),
        offered: offered.iter().take(FIRST_OFFERED).enumerate().map(offered_row).collect(),
        uncovered: project.uncovered_tools().into_iter().map(|tool| tool.name.clone()).collect(),
        writer: improve::build(context),
    }
}

impl CheckRow {
    fn is_failing(&self) -> bool {
        self.flaw.is_some()
            || self.cells.iter().flat_map(|(_, cells)| cells).any(|cell| cell.failed + cell.ungraded > 0)
    }

    /// Adds the id and the texts, which only the rows that are listed need.
    fn describe(&mut self, check: &Check, ids: &RowIds) {
        self.id = ids.of(self.index);
        self.name = if check.prompt.is_empty() && !check.history.is_empty() {
            check.label()
        } else {
            check.name.clone()
        };
        self.written_by.clone_from(&check.written_by);
        self.request = check.request.as_ref().map(|own| (own.model.clone(), own.tools.len()));
        (self.prompt, self.history, self.expect) =
            (check.prompt.clone(), check.history.len(), check.expect.to_string());
    }
}

fn run(open: &OpenProject, shown: &ShownRun) -> RunView {
    let tally = shown.tally.lock();
    let (done, graded) = tally.progress();
    RunView {
        number: shown.number,
        running: open.checks.running.as_ref().is_some_and(|running| running.has_begun()),
        done,
        graded,
        total: tally.plan.trials(),
        open: tally.open_trials().count(),
        halted: shown.halted.clone(),
        set_aside: shown.set_aside.clone(),
        outdated: !tally.plan.project.sends_as(&open.document.project),
        scores: tally.scores(),
        comparison: shown.comparison.clone(),
    }
}
