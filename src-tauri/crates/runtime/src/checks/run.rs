//! The one way to start, stop and resume a run of checks. Starting and resuming read and write files.

use std::sync::Arc;

use parking_lot::Mutex;
use toolroom_eval::{Plan, Tally};
use toolroom_json::Error;

use super::dispatch::{Dispatcher, NoReply};
use super::{CheckSettings, ConnectedModel, Runs, Spending, StopRequest, StoredRun};
use crate::connection::Connection;

/// A run that is ready to go.
pub struct Run {
    /// Only the run of a project has a number and a file.
    pub number: Option<u32>,
    /// It changes as the trials finish.
    pub tally: Arc<Mutex<Tally>>,
    under_test: Vec<Arc<ConnectedModel>>,
    dispatcher: Arc<Dispatcher>,
}

/// How a run, or the drafting of checks, ended.
pub struct Ended {
    /// Why it stopped by itself before all was done.
    pub halted: Option<String>,
    pub spending: Spending,
}

impl Run {
    /// `under_test` has the models of `plan`.
    pub fn start(
        runs: Option<&Runs>,
        plan: Plan,
        under_test: Vec<ConnectedModel>,
        settings: &CheckSettings,
    ) -> Result<Self, Error> {
        settings.can_hold_checks(&under_test, &plan.project.checks)?;
        let (number, record) = runs.map(|runs| runs.start(&plan)).transpose()?.unzip();
        let dispatcher = Dispatcher::new(settings, Spending::default(), record)?;
        Ok(Self::new(number, Tally::new(plan), under_test, dispatcher))
    }

    /// `connect` gives the models of the stored plan, or refuses it.
    pub fn resume(
        runs: &Runs,
        number: u32,
        connections: &[Connection],
        settings: &CheckSettings,
        connect: impl FnOnce(&Plan) -> Result<Vec<ConnectedModel>, Error>,
    ) -> Result<Self, Error> {
        // The file is read only once no other program can add to it.
        let record = runs.resume(number)?;
        let StoredRun { tally, spending } = runs.read(number, connections)?;
        let under_test = connect(&tally.plan)?;
        let settings = settings.resuming(spending);
        settings.can_hold_checks(&under_test, &tally.plan.project.checks)?;
        Ok(Self::new(Some(number), tally, under_test, Dispatcher::new(&settings, spending, Some(record))?))
    }

    fn new(
        number: Option<u32>,
        tally: Tally,
        models: Vec<ConnectedModel>,
        dispatcher: Arc<Dispatcher>,
    ) -> Self {
        let under_test = models.into_iter().map(Arc::new).collect();
        Self { number, tally: Arc::new(Mutex::new(tally)), under_test, dispatcher }
    }

    /// Runs the trials that are open, and records each as it finishes. Dropping the future stops it too.
    pub async fn finish(self, stop: &StopRequest, changed: impl Fn()) -> Result<Ended, Error> {
        let plan = self.tally.lock().plan.clone();
        tracing::info!(trials = plan.trials(), "A run of checks began");
        let open = self.tally.lock().open_trials().collect();
        let job = |dispatcher: Arc<Dispatcher>, trial: usize| {
            let (check, model) = plan.place(trial);
            let (model, check) = (self.under_test[model].clone(), plan.project.checks[check].clone());
            async move { dispatcher.trial(&model, trial, &check).await }
        };
        let all = self.dispatcher.each(open, stop, job, |finished, no_reply| {
            // A trial that the cap kept from starting has not been run.
            if !(finished.steps.is_empty() && matches!(no_reply, Some(NoReply::NotSent(_)))) {
                self.dispatcher.record(&finished)?;
                self.tally.lock().add(&finished);
                changed();
            }
            Ok(())
        });
        let halted = all.await?.map(|why| format!("The run has stopped. {}.", why.trim_end_matches('.')));
        Ok(Ended { halted, spending: self.dispatcher.close()? })
    }
}
