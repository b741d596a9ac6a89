//! The figures that the analysis works out, and which of them are stale.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use toolroom_budget::Saving;
use toolroom_capture::traffic::Traffic;
use toolroom_dialect::Note;
use toolroom_lint::{LintFinding, Scope};
use toolroom_runtime::checks;
use toolroom_runtime::checks::Estimate;
use toolroom_runtime::document::ViewName;

use super::snapshot::Snapshot;
use super::{budget, client, counts, job, trimmer, wire};
use crate::app::Caches;
use crate::session::check;

/// One piece of the analysis. They are worked out in this order, which puts the middle of the window first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum AnalysisKind {
    Counts,
    Budget,
    Trimmer,
    Savings,
    /// What drafting or improving would take.
    Job,
    NextRun,
    Client,
    Findings,
    /// What encoding the next request changed or left out.
    Notes,
    Wire,
    Code,
    /// How models have used each tool.
    Traffic,
}

/// Each figure is absent until it is first worked out, and while its view is closed.
#[derive(Clone, Default)]
pub(crate) struct AnalysisResults {
    pub(crate) counts: Option<Arc<counts::Counts>>,
    pub(crate) budget: Option<Arc<budget::BudgetView>>,
    pub(crate) trimmer: Option<Arc<trimmer::Trimmer>>,
    pub(crate) savings: Option<Arc<Vec<Saving>>>,
    pub(crate) job: Option<Arc<job::JobForecast>>,
    pub(crate) next_run: Option<Arc<NextRun>>,
    pub(crate) client: Option<Arc<client::ClientView>>,
    pub(crate) findings: Option<Arc<[Arc<LintFinding>]>>,
    pub(crate) notes: Option<Arc<Vec<Note>>>,
    pub(crate) wire: Option<Arc<wire::Wire>>,
    pub(crate) code: Option<Arc<str>>,
    pub(crate) traffic: Option<Arc<Traffic>>,
    /// Those that are not yet of the latest snapshot.
    pub(crate) stale: BTreeSet<AnalysisKind>,
}

/// The models that a run of the checks would ask, and what it would take.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct NextRun(Vec<String>, Estimate);

impl AnalysisKind {
    pub(super) const ALL: [Self; 12] = [
        Self::Counts,
        Self::Budget,
        Self::Trimmer,
        Self::Savings,
        Self::Job,
        Self::NextRun,
        Self::Client,
        Self::Findings,
        Self::Notes,
        Self::Wire,
        Self::Code,
        Self::Traffic,
    ];

    fn is_shown(self, Snapshot { document, options, .. }: &Snapshot) -> bool {
        match self {
            Self::Counts | Self::Findings | Self::Notes => true,
            Self::Job => options.check.job.is_some(),
            Self::Budget | Self::Savings => document.selection.view == ViewName::Budget,
            Self::Trimmer => options.budget.trimming.is_some(),
            Self::NextRun => document.selection.view == ViewName::Check,
            Self::Client => document.selection.view == ViewName::Design && options.findings.client.is_some(),
            Self::Wire => options.wire.is_open,
            Self::Code => options.wire.code.is_some(),
            Self::Traffic => matches!(document.selection.view, ViewName::Design | ViewName::Budget),
        }
    }
}

impl AnalysisResults {
    /// Marks what is on show as stale, and drops what is closed or was about something else.
    pub(super) fn outdate(&mut self, earlier: Option<&Snapshot>, now: &Snapshot) {
        let earlier = earlier.filter(|earlier| earlier.serial == now.serial);
        let Some(earlier) = earlier else {
            *self = Self::default();
            return self.outdate(Some(now), now);
        };
        self.stale = AnalysisKind::ALL.into_iter().filter(|figure| figure.is_shown(now)).collect();
        let is_same_conversation = earlier.document.conversation().id == now.document.conversation().id;
        self.budget.take_if(|_| !AnalysisKind::Budget.is_shown(now) || !is_same_conversation);
        self.savings.take_if(|_| !AnalysisKind::Savings.is_shown(now) || !is_same_conversation);
        self.job.take_if(|_| !AnalysisKind::Job.is_shown(now));
        self.trimmer.take_if(|_| !AnalysisKind::Trimmer.is_shown(now));
        self.next_run.take_if(|_| !AnalysisKind::NextRun.is_shown(now));
        self.client.take_if(|_| !AnalysisKind::Client.is_shown(now));
        self.traffic.take_if(|_| !AnalysisKind::Traffic.is_shown(now));
        self.wire.take_if(|_| !AnalysisKind::Wire.is_shown(now));
        self.code.take_if(|_| earlier.options.wire.code != now.options.wire.code);
    }

    pub(super) fn refresh(&mut self, figure: AnalysisKind, snapshot: &Snapshot, caches: &mut Caches) {
        match figure {
            AnalysisKind::Counts => self.counts = Some(counts::build(snapshot, caches).into()),
            AnalysisKind::Budget => {
                self.budget =
                    self.counts.as_ref().map(|counts| budget::build(snapshot, &counts.next, caches).into())
            }
            AnalysisKind::Trimmer => {
                let built =
                    self.counts.as_ref().and_then(|counts| trimmer::build(snapshot, &counts.next, caches));
                self.trimmer = built.map(Arc::new);
            }
            AnalysisKind::Savings => self.savings = Some(budget::savings(snapshot, caches).into()),
            AnalysisKind::Job => self.job = job::build(snapshot, caches).map(Arc::new),
            AnalysisKind::NextRun => self.next_run = next_run(snapshot, caches).map(Arc::new),
            AnalysisKind::Client => self.client = client::build(snapshot, caches).map(Arc::new),
            AnalysisKind::Findings => {
                self.findings = Some(caches.linter.lint(&snapshot.document.project, Scope::default()).into())
            }
            AnalysisKind::Notes => {
                self.notes = Some(toolroom_lint::encode(&snapshot.next_request()).notes.into())
            }
            AnalysisKind::Wire => self.wire = wire::build(snapshot, caches).map(Arc::new),
            AnalysisKind::Code => self.code = code(snapshot).map(Arc::from),
            AnalysisKind::Traffic => self.traffic = Some(traffic(snapshot, caches).into()),
        }
        self.stale.remove(&figure);
    }
}

/// Absent while a run cannot start.
fn next_run(Snapshot { document, settings, .. }: &Snapshot, caches: &mut Caches) -> Option<NextRun> {
    let under_test = check::models_under_test(&document.project, settings).ok()?;
    let plan = checks::plan(&document.project, &under_test, settings.preferences.checking.repeats).ok()?;
    let estimate = checks::estimate(
        &plan.project.checks,
        &under_test,
        &settings.preferences.checking,
        &mut caches.counter,
        &mut caches.check_inputs,
    );
    Some(NextRun(plan.labels(), estimate))
}

fn traffic(snapshot: &Snapshot, caches: &mut Caches) -> Traffic {
    let mut traffic =
        Traffic::of(snapshot.conversations(), snapshot.setup(), &mut caches.counter, &mut caches.traffic);
    traffic.add(&snapshot.shelf.traffic);
    traffic
}

/// The Code pane's program, or why there can be none.
fn code(snapshot: &Snapshot) -> Option<String> {
    let (shown, form) = (snapshot.shown_request()?, snapshot.options.wire.code?);
    let program =
        super::code::in_form(form, &shown.request(), &snapshot.document, &snapshot.settings.preferences);
    Some(program.map_or_else(|why| why.to_string(), |(text, _)| text))
}
