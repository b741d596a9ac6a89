//! Does the work that an improvement asks for, and records each result as it arrives.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use toolroom_improve::{
    Event, ImprovePlan, ImproveRequest, Improvement, Proposal, RewriteRequest, Stage, Work,
};
use toolroom_json::{Error, bail};
use toolroom_model::catalog::Models;
use toolroom_project::Project;
use toolroom_tokens::Counter;

use super::Writer;
use crate::checks::{CheckSettings, ConnectedModel, Dispatcher, Estimate, NoReply, Record};
use crate::{checks, input};

/// How far the present piece of work has come.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", ts(rename = "JobProgress"))]
pub struct Progress {
    pub doing: String,
    pub done: usize,
    pub total: usize,
}

/// Plans an improvement, unless one of the checks could never pass.
pub fn plan(
    project: &Project,
    (model, writer): (&ConnectedModel, &Writer),
    request: ImproveRequest,
    settings: &CheckSettings,
) -> Result<ImprovePlan, Error> {
    checks::can_run(project)?;
    ImprovePlan::new(project, [model.candidate(), writer.0.candidate()], request, settings.tolerance)
}

/// Takes all of a proposal into the project in `folder`, as it is on disk now.
pub fn accept(folder: &Path, proposal: &Proposal) -> Result<(), Error> {
    input::change_folder(folder, |document, _| {
        document.project = proposal.applied(&document.project, |_| true)?;
        Ok(())
    })
}

/// The models of an improvement.
pub struct Improver {
    pub model: ConnectedModel,
    pub writer: Writer,
    pub models: Models,
}

/// An improvement that is under way.
struct Running<'a, Report> {
    improver: &'a Improver,
    dispatcher: Arc<Dispatcher>,
    improvement: &'a Mutex<Improvement>,
    record: Option<Record>,
    progress: Progress,
    report: Report,
    /// Why the last request that failed did.
    failure: Option<String>,
}

impl Improver {
    /// What it takes if every round is needed. The evidence in the writer's requests is not known yet, and is left out.
    pub fn estimate(&self, improvement: &Improvement, counter: &mut Counter) -> Estimate {
        let (requests, rounds) = improvement.most_rewrites();
        let writing = self.writer.estimate(requests.iter().map(|request| &request.question), rounds, counter);
        let trials = improvement.plan.most_trials().map(|(checks, times)| {
            checks::estimate(
                &checks,
                std::slice::from_ref(&self.model),
                times,
                counter,
                &mut Default::default(),
            )
        });
        trials.iter().fold(writing, |sum, more| sum.plus(more))
    }

    /// Goes on until the improvement has finished. An error says why it stopped before that, and it can then be
    /// resumed. Dropping the future stops it too.
    pub async fn run(
        &self,
        improvement: &Mutex<Improvement>,
        settings: &CheckSettings,
        record: Option<Record>,
        report: impl Fn(&Progress),
    ) -> Result<(), Error> {
        let dispatcher = Dispatcher::new(settings, [&self.model, &*self.writer.0])?;
        dispatcher.count_as_spent(improvement.lock().cost.unwrap_or_default());
        let mut running = Running {
            improver: self,
            dispatcher,
            improvement,
            record,
            progress: Progress::default(),
            report,
            failure: None,
        };
        loop {
            let Some(work) = improvement.lock().next() else { break };
            running.progress.doing = work.describe();
            let stopped = match work {
                Work::Trials { stage, project, checks, total } => {
                    running.begin(total - checks.len(), total);
                    running.trials(stage, &project, checks).await?
                }
                Work::Rewrites { requests, total } => {
                    running.begin(total - requests.len(), total);
                    running.rewrites(requests).await?
                }
            };
            if let Some(why) = stopped.or(running.failure.take()) {
                bail!("{}", why.trim_end_matches('.'));
            }
        }
        running.record.iter_mut().try_for_each(Record::restore)
    }
}

impl<Report: Fn(&Progress)> Running<'_, Report> {
    fn begin(&mut self, done: usize, total: usize) {
        (self.progress.done, self.progress.total) = (done, total);
        (self.report)(&self.progress);
    }

    fn add(&mut self, event: Event) -> Result<(), Error> {
        self.record.iter_mut().try_for_each(|record| record.add(&event))?;
        self.improvement.lock().add(event);
        self.progress.done += 1;
        (self.report)(&self.progress);
        Ok(())
    }

    async fn trials(
        &mut self,
        stage: Stage,
        project: &Project,
        checks: Vec<usize>,
    ) -> Result<Option<String>, Error> {
        let model = Arc::new(self.improver.model.with_project(project, &self.improver.models));
        let job = |dispatcher: Arc<Dispatcher>, position: usize| {
            let (model, check) = (model.clone(), project.checks[position].clone());
            async move { dispatcher.trial(&model, position, &check).await }
        };
        let dispatcher = self.dispatcher.clone();
        let all = dispatcher.each(checks, job, |trial, no_reply| match no_reply {
            None => self.add(Improvement::trial_event(stage, &trial, &model.setup)),
            Some(why) => self.fail("The model", &why),
        });
        all.await
    }

    async fn rewrites(&mut self, requests: Vec<RewriteRequest>) -> Result<Option<String>, Error> {
        let (Improver { model, writer, .. }, mut counter) = (self.improver, Counter::default());
        let job = |dispatcher: Arc<Dispatcher>, request: RewriteRequest| {
            let writer = writer.clone();
            async move {
                let reply = writer.ask(&dispatcher, &request.question).await;
                let no_reply = reply.as_ref().err().cloned();
                ((request, reply), no_reply)
            }
        };
        let dispatcher = self.dispatcher.clone();
        let all = dispatcher.each(requests, job, |(request, reply), _| match reply {
            Ok(reply) => {
                let cost = writer.0.cost_of(&reply);
                let event =
                    self.improvement.lock().rewrite_event(&request, &reply, cost, &model.setup, &mut counter);
                self.add(event)
            }
            Err(why) => self.fail("The writer", &why),
        });
        all.await
    }

    /// The other requests of this piece of work still go, so that resuming has less to do.
    fn fail(&mut self, who: &str, why: &NoReply) -> Result<(), Error> {
        self.failure = Some(format!("{who} gave no reply. {why}"));
        Ok(())
    }
}
