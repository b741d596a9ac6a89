//! Sends the many requests of a run, a few at a time and within its spending cap.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::task::JoinSet;
use toolroom_eval::{Grade, RunningTrial, Trial};
use toolroom_json::Error;
use toolroom_model::conversation::Reply;
use toolroom_model::request::Request;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::ledger::Ledger;
use super::{CheckSettings, ConnectedModel, Record, Spending, StopRequest, input_of};
use crate::http;
use crate::http::RequestProgress;

/// After this many failed requests in a row, the rest would fail too.
const MOST_FAILURES: usize = 10;

/// Why a request has no reply.
#[derive(Clone)]
pub(crate) enum NoReply {
    Failed {
        why: String,
        status: Option<u16>,
    },
    /// Its worst case could not be set aside, and so no later one can be sent either.
    NotSent(String),
}

impl std::fmt::Display for NoReply {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::Failed { why, .. } | Self::NotSent(why)) = self;
        out.write_str(why)
    }
}

pub(crate) struct Dispatcher {
    concurrency: usize,
    ledger: Ledger,
    counter: Mutex<Counter>,
}

impl Dispatcher {
    /// `so_far` is what the run spent before it was resumed.
    pub(crate) fn new(
        settings: &CheckSettings,
        so_far: Spending,
        record: Option<Record>,
    ) -> Result<Arc<Self>, Error> {
        let ledger = Ledger::open(settings.cap, so_far, record)?;
        Ok(Arc::new(Self { concurrency: settings.concurrency, ledger, counter: Mutex::default() }))
    }

    /// Adds a result to the run's file, if it has one.
    pub(crate) fn record(&self, line: &impl Serialize) -> Result<(), Error> {
        self.ledger.record(line)
    }

    /// Closes the run's file, and gives what was spent in all.
    pub(crate) fn close(&self) -> Result<Spending, Error> {
        self.ledger.close()
    }

    /// The worst case is set aside without a cap too, since a run can be given one when it is resumed.
    pub(crate) async fn send(&self, model: &ConnectedModel, request: Request<'_>) -> Result<Reply, NoReply> {
        let input = input_of(&request, &mut self.counter.lock());
        let reservation = self.ledger.reserve(model.worst_case(request.setup, input).ok()).await?;
        let progress = RequestProgress::new(|| ());
        let outcome = http::send(&model.connection, request, &progress).await;
        reservation.settle(match &outcome {
            Ok(reply) => model.cost_of(reply),
            Err(_) if progress.may_be_billed() => None,
            Err(_) => Some(0.0),
        });
        outcome.map_err(|failure| NoReply::Failed { why: failure.advised(), status: failure.status })
    }

    /// Runs one trial. If a request gets no reply, the trial is not graded.
    pub(crate) async fn trial(
        &self,
        model: &ConnectedModel,
        trial: usize,
        check: &Check,
    ) -> (Trial, Option<NoReply>) {
        let model = &*model.for_check(check);
        let mut running = RunningTrial::new(check, &model.setup);
        let (grade, no_reply) = loop {
            if let Some(grade) = running.advance() {
                break (grade, None);
            }
            match self.send(model, running.request()).await {
                Ok(reply) => running.add_reply(reply),
                Err(why) => break (Grade::ungraded(why.to_string()), Some(why)),
            }
        };
        let steps = running.steps().to_vec();
        let cost =
            steps.iter().filter_map(|step| model.cost_of(step.reply()?)).reduce(|sum, cost| sum + cost);
        (Trial { trial, grade, cost, steps }, no_reply)
    }

    /// Starts a job for each item, and gives each outcome to `finished` as it arrives. If it stops by itself before
    /// all are done, it returns the reason.
    pub(crate) async fn each<Item, Outcome: Send + 'static, Job>(
        self: &Arc<Self>,
        items: Vec<Item>,
        stop: &StopRequest,
        job: impl Fn(Arc<Self>, Item) -> Job,
        mut finished: impl FnMut(Outcome, Option<NoReply>) -> Result<(), Error>,
    ) -> Result<Option<String>, Error>
    where
        Job: Future<Output = (Outcome, Option<NoReply>)> + Send + 'static,
    {
        let (mut items, mut under_way) = (items.into_iter(), JoinSet::new());
        let (mut failures, mut stopped) = (0, None);
        loop {
            while stopped.is_none()
                && !stop.is_sent()
                && under_way.len() < self.concurrency
                && let Some(item) = items.next()
            {
                under_way.spawn(job(self.clone(), item));
            }
            let joined = tokio::select! {
                joined = under_way.join_next() => joined,
                () = stop.sent() => {
                    under_way.abort_all();
                    under_way.join_next().await
                }
            };
            let (outcome, no_reply) = match joined {
                None => return Ok(stopped),
                Some(Ok(ended)) => ended,
                Some(Err(error)) if error.is_cancelled() => continue,
                Some(Err(error)) => return Err(Error::new(format!("Toolroom failed: {error}"))),
            };
            failures = if no_reply.is_some() { failures + 1 } else { 0 };
            match &no_reply {
                Some(NoReply::NotSent(why)) => stopped = Some(why.clone()),
                Some(why) if failures >= MOST_FAILURES && items.len() > 0 => {
                    stopped = Some(format!("{failures} requests in a row failed. {why}"));
                }
                _ => {}
            }
            finished(outcome, no_reply)?;
        }
    }
}
