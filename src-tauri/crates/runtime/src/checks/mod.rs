//! Runs checks × models × repeats, for the window and the command line alike.

mod cap;
mod dispatch;
mod estimate;
mod inputs;
mod model;
mod record;
mod runs;

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_eval::{DEFAULT_TOLERANCE, Plan, Tally};
use toolroom_json::{Error, bail};
use toolroom_project::Project;

use crate::connection::ModelChoice;

pub(crate) use dispatch::{Dispatcher, NoReply};
pub use estimate::{Estimate, estimate};
pub use inputs::InputCounts;
pub use model::ConnectedModel;
pub use record::Record;
pub use runs::Runs;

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
    Ok(Plan {
        project: project.clone(),
        models: under_test.iter().map(ConnectedModel::candidate).collect(),
        repeats,
    })
}

/// A run that is ready to start, or to go on.
pub struct Runner {
    under_test: Vec<Arc<ConnectedModel>>,
    dispatcher: Arc<Dispatcher>,
}

impl Runner {
    pub fn new(under_test: Vec<ConnectedModel>, settings: &CheckSettings) -> Result<Self, Error> {
        let dispatcher = Dispatcher::new(settings, &under_test)?;
        Ok(Self { under_test: under_test.into_iter().map(Arc::new).collect(), dispatcher })
    }

    /// Runs the trials that are open, and records each as it finishes. If it stops before all are run, it returns
    /// the reason. Dropping the future stops it.
    pub async fn run(
        self,
        tally: &Mutex<Tally>,
        mut record: Option<Record>,
        changed: impl Fn(),
    ) -> Result<Option<String>, Error> {
        let plan = tally.lock().plan.clone();
        tracing::info!(trials = plan.trials(), "A run of checks began");
        self.dispatcher.count_as_spent(tally.lock().cost());
        let open = (0..plan.trials()).filter(|&trial| tally.lock().is_open(trial)).collect();
        let job = |dispatcher: Arc<Dispatcher>, trial: usize| {
            let (check, model) = plan.place(trial);
            let (model, check) = (self.under_test[model].clone(), plan.project.checks[check].clone());
            async move { dispatcher.trial(&model, trial, &check).await }
        };
        let all = self.dispatcher.each(open, job, |finished, no_reply| {
            // A trial that the cap kept from starting has not been run.
            if !(finished.steps.is_empty() && matches!(no_reply, Some(NoReply::OverCap(_)))) {
                record.iter_mut().try_for_each(|record| record.add(&finished))?;
                tally.lock().add(&finished);
                changed();
            }
            Ok(())
        });
        let stopped = all.await?;
        record.iter_mut().try_for_each(Record::restore)?;
        Ok(stopped.map(|why| format!("The run has stopped. {}.", why.trim_end_matches('.'))))
    }
}
