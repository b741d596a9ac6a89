//! The one way to start, stop and resume an improvement. It does the work that the improvement asks for, and
//! records each result as it arrives.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use toolroom_improve::{
    Event, ImprovePlan, ImproveRequest, Improvement, Proposal, RewriteRequest, Stage, Work,
};
use toolroom_json::{Error, bail};
use toolroom_model::catalog::Models;
use toolroom_project::Project;
use toolroom_tokens::Counter;

use super::{Improvements, Writer};
use crate::checks::{CheckSettings, ConnectedModel, Dispatcher, NoReply, Spending, StopRequest};
use crate::connection::Connection;
use crate::{checks, store};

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
    model.can_ask(&project.checks)?;
    ImprovePlan::new(project, [model.candidate(), writer.candidate()], request, settings.tolerance)
}

/// Takes all of a proposal into the project in `folder`, as it is on disk now.
pub fn accept(folder: &Path, proposal: &Proposal) -> Result<(), Error> {
    store::change_folder(folder, |document, _| {
        document.project = proposal.applied(&document.project, &[], |_| true)?;
        Ok(())
    })
}

/// The models of an improvement.
pub struct Improver {
    pub model: ConnectedModel,
    pub writer: Writer,
    pub models: Models,
}

impl Improver {
    pub(super) fn can_hold(&self, settings: &CheckSettings) -> Result<(), Error> {
        settings.can_hold([&self.model, &*self.writer.0])
    }
}

/// An improvement that is ready to go. Starting and resuming read and write files.
pub struct ImproveRun {
    pub number: u32,
    improver: Improver,
    improvement: Improvement,
    dispatcher: Arc<Dispatcher>,
}

/// An improvement that is under way.
struct Running<'a, Report> {
    improver: &'a Improver,
    dispatcher: Arc<Dispatcher>,
    improvement: Improvement,
    stop: &'a StopRequest,
    progress: Progress,
    report: Report,
    /// Why the last request that failed did.
    failure: Option<String>,
}

impl ImproveRun {
    pub fn start(
        stored: &Improvements,
        improvement: Improvement,
        improver: Improver,
        settings: &CheckSettings,
        counter: &mut Counter,
    ) -> Result<Self, Error> {
        improver.can_hold(settings)?;
        let settings =
            CheckSettings { cap: improver.cap(&improvement, settings, counter), ..settings.clone() };
        let (number, record) = stored.0.start(&improvement.plan)?;
        let dispatcher = Dispatcher::new(&settings, Spending::default(), Some(record))?;
        Ok(Self { number, improver, improvement, dispatcher })
    }

    /// `connect` gives the models of the stored plan, or refuses it.
    pub fn resume(
        stored: &Improvements,
        number: u32,
        connections: &[Connection],
        settings: &CheckSettings,
        connect: impl FnOnce(&ImprovePlan) -> Result<Improver, Error>,
    ) -> Result<Self, Error> {
        // The file is read only once no other program can add to it.
        let record = stored.0.resume(number)?;
        let (improvement, spending) = stored.replay(number, connections)?;
        let improver = connect(&improvement.plan)?;
        let settings = settings.resuming(spending);
        improver.can_hold(&settings)?;
        Ok(Self {
            number,
            improver,
            improvement,
            dispatcher: Dispatcher::new(&settings, spending, Some(record))?,
        })
    }

    /// Makes it judge and propose this round in place of the best.
    pub fn choose(&mut self, round: usize) -> Result<(), Error> {
        let event = self.improvement.choice_event(round)?;
        self.dispatcher.record(&event)?;
        self.improvement.add(event);
        Ok(())
    }

    /// Goes on until the improvement has finished or is told to stop. An error says why it stopped by itself, and it
    /// can then be resumed. Dropping the future stops it too.
    pub async fn finish(self, stop: &StopRequest, report: impl Fn(&Progress)) -> Result<(), Error> {
        let Self { improver, improvement, dispatcher, .. } = self;
        let progress = Progress::default();
        let mut running =
            Running { improver: &improver, dispatcher, improvement, stop, progress, report, failure: None };
        let mut halted = None;
        while halted.is_none()
            && !stop.is_sent()
            && let Some(work) = running.improvement.next()
        {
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
            halted = stopped.or(running.failure.take());
        }
        running.dispatcher.close()?;
        match halted {
            Some(why) => bail!("{}", why.trim_end_matches('.')),
            None => Ok(()),
        }
    }
}

impl<Report: Fn(&Progress)> Running<'_, Report> {
    fn begin(&mut self, done: usize, total: usize) {
        (self.progress.done, self.progress.total) = (done, total);
        (self.report)(&self.progress);
    }

    fn add(&mut self, event: Event) -> Result<(), Error> {
        self.dispatcher.record(&event)?;
        self.improvement.add(event);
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
        let all = dispatcher.each(checks, self.stop, job, |trial, no_reply| match no_reply {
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
        let all = dispatcher.each(requests, self.stop, job, |(request, reply), _| match reply {
            Ok(reply) => {
                let cost = writer.0.cost_of(&reply);
                let event =
                    self.improvement.rewrite_event(&request, &reply, cost, &model.setup, &mut counter);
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
