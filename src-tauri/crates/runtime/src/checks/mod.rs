//! Runs checks × models × repeats, for the window and the command line alike.

mod dispatch;
mod estimate;
mod inputs;
mod ledger;
mod model;
mod record;
mod run;
mod runs;
mod stop;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_eval::{DEFAULT_TOLERANCE, Plan};
use toolroom_json::{Error, bail};
use toolroom_project::Project;
use toolroom_project::check::Check;

use crate::connection::ModelChoice;

pub(crate) use dispatch::{Dispatcher, NoReply};
pub use estimate::{Estimate, estimate};
pub use inputs::InputCounts;
pub(crate) use inputs::input_of;
pub use ledger::Spending;
pub use model::ConnectedModel;
pub(crate) use record::Record;
pub use run::{Ended, Run};
pub(crate) use runs::connection_of;
pub use runs::{Runs, StoredRun};
pub use stop::StopRequest;

const MOST_REPEATS: usize = 100;
const MOST_CONCURRENT: usize = 64;

/// How checks are run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(default)]
pub struct CheckSettings {
    /// The models to ask. If there are none, the connection that replies is asked.
    pub targets: Vec<ModelChoice>,
    pub repeats: usize,
    pub concurrency: usize,
    /// The most that one run may spend, in US dollars.
    pub cap: Option<f64>,
    /// The difference in a pass rate that does not matter, in percentage points.
    pub tolerance: f64,
    /// The model that drafts checks and rewrites descriptions. Absent means the first that is asked.
    pub writer: Option<ModelChoice>,
}

impl Default for CheckSettings {
    fn default() -> Self {
        Self {
            targets: Vec::new(),
            repeats: 3,
            concurrency: 4,
            cap: None,
            tolerance: DEFAULT_TOLERANCE,
            writer: None,
        }
    }
}

impl CheckSettings {
    pub fn within_limits(&self) -> Result<(), Error> {
        if !(1..=MOST_REPEATS).contains(&self.repeats) {
            bail!("A check is repeated from 1 to {MOST_REPEATS} times");
        }
        if !(1..=MOST_CONCURRENT).contains(&self.concurrency) {
            bail!("From 1 to {MOST_CONCURRENT} requests go at once");
        }
        if self.cap.is_some_and(|cap| cap.is_nan() || cap <= 0.0) {
            bail!("The spending cap must be above zero");
        }
        if !(self.tolerance > 0.0 && self.tolerance < 100.0) {
            bail!("The tolerance is in percentage points, above 0 and under 100");
        }
        Ok(())
    }

    /// Refuses a cap that could not hold on one of `models`.
    pub(crate) fn can_hold<'a>(
        &self,
        models: impl IntoIterator<Item = &'a ConnectedModel>,
    ) -> Result<(), Error> {
        self.within_limits()?;
        let mut capped = models.into_iter().filter(|_| self.cap.is_some());
        capped.try_for_each(|model| model.worst_case(&model.setup, 0).map(drop))
    }

    /// The same, for each model that one of `checks` goes to.
    fn can_hold_checks(&self, under_test: &[ConnectedModel], checks: &[Arc<Check>]) -> Result<(), Error> {
        let mut pairs = under_test.iter().flat_map(|model| checks.iter().map(move |check| (model, check)));
        pairs.try_for_each(|(model, check)| self.can_hold([&*model.for_check(check)]))
    }

    /// A run that goes on keeps the cap that it had, unless these settings have one.
    pub(crate) fn resuming(&self, spending: Spending) -> Self {
        Self { cap: self.cap.or(spending.cap), ..self.clone() }
    }
}

/// Refuses a project that has no checks, or one that could never pass.
pub(crate) fn can_run(project: &Project) -> Result<(), Error> {
    if project.checks.is_empty() {
        bail!("There are no checks yet");
    }
    match project.checks.iter().find_map(|check| Some((check, check.flaw(&project.tools)?))) {
        Some((check, flaw)) => bail!("The check “{}” cannot pass: {flaw}", check.label()),
        None => Ok(()),
    }
}

pub fn plan(project: &Project, under_test: &[ConnectedModel], repeats: usize) -> Result<Plan, Error> {
    can_run(project)?;
    under_test.iter().try_for_each(|model| model.can_ask(&project.checks))?;
    Ok(Plan {
        project: project.clone(),
        models: under_test.iter().map(ConnectedModel::candidate).collect(),
        repeats,
    })
}
