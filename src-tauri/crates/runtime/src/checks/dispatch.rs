//! Sends the many requests of a run, a few at a time and within its spending cap.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::task::JoinSet;
use toolroom_eval::{Grade, RunningTrial, Trial};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::{Reply, Usage};
use toolroom_model::request::Request;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::cap::SpendingCap;
use super::{CheckSettings, ConnectedModel};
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
    /// It was not sent. This is the most that it could have cost.
    OverCap(f64),
}

impl std::fmt::Display for NoReply {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Failed { why, .. } => out.write_str(why),
            Self::OverCap(worst_case) => write!(
                out,
                "One more request could cost up to ${worst_case:.4}, which would pass the spending cap. A lower output limit lowers that worst case"
            ),
        }
    }
}

pub(crate) struct Dispatcher {
    concurrency: usize,
    cap: Option<(SpendingCap, Mutex<Counter>)>,
}

impl Dispatcher {
    pub(crate) fn new<'a>(
        settings: &CheckSettings,
        models: impl IntoIterator<Item = &'a ConnectedModel>,
    ) -> Result<Arc<Self>, Error> {
        settings.within_limits()?;
        for model in models.into_iter().filter(|_| settings.cap.is_some()) {
            if model.cost(&Usage::default()).is_none() {
                bail!(
                    "{} has no prices, so a spending cap cannot hold. Give it prices, or drop the cap",
                    model.name()
                );
            }
            if toolroom_dialect::longest_reply(&model.setup).is_none() {
                bail!(
                    "Nothing limits the length of {}'s replies, so a spending cap cannot hold. Set an output limit",
                    model.name()
                );
            }
        }
        let cap = settings.cap.map(|cap| (SpendingCap::new(cap), Mutex::default()));
        Ok(Arc::new(Self { concurrency: settings.concurrency, cap }))
    }

    /// Takes what the run cost before it was resumed off its cap.
    pub(crate) fn count_as_spent(&self, dollars: f64) {
        self.cap.iter().for_each(|(cap, _)| cap.spend(dollars));
    }

    pub(crate) async fn send(&self, model: &ConnectedModel, request: Request<'_>) -> Result<Reply, NoReply> {
        let mut reservation = None;
        if let Some((cap, counter)) = &self.cap {
            let input = u32::try_from(counter.lock().estimate(&request).total).unwrap_or_default();
            let worst_case = model.worst_case(request.setup, input).unwrap_or(f64::INFINITY);
            reservation = Some(cap.reserve(worst_case).await.map_err(NoReply::OverCap)?);
        }
        let outcome = http::send(&model.connection, request, &RequestProgress::new(|| ())).await;
        if let Some(reservation) = reservation {
            // A request that the server refused is not billed. One that broke off may be.
            reservation.settle(
                outcome
                    .as_ref()
                    .map_or_else(|failure| failure.status.map(|_| 0.0), |reply| model.cost_of(reply)),
            );
        }
        outcome.map_err(|failure| NoReply::Failed { why: failure.advised(), status: failure.status })
    }

    /// Runs one trial. If a request gets no reply, the trial is not graded.
    pub(crate) async fn trial(
        &self,
        model: &ConnectedModel,
        trial: usize,
        check: &Check,
    ) -> (Trial, Option<NoReply>) {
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

    /// Starts a job for each item, and gives each outcome to `finished` as it arrives. If it stops before all are
    /// done, it returns the reason. Dropping the future stops it.
    pub(crate) async fn each<Item, Outcome: Send + 'static, Job>(
        self: &Arc<Self>,
        items: Vec<Item>,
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
                && under_way.len() < self.concurrency
                && let Some(item) = items.next()
            {
                under_way.spawn(job(self.clone(), item));
            }
            let Some(joined) = under_way.join_next().await else { return Ok(stopped) };
            let (outcome, no_reply) =
                joined.map_err(|error| Error::new(format!("Toolroom failed: {error}")))?;
            failures = if no_reply.is_some() { failures + 1 } else { 0 };
            match &no_reply {
                Some(why @ NoReply::OverCap(_)) => stopped = Some(why.to_string()),
                Some(why) if failures >= MOST_FAILURES && items.len() > 0 => {
                    stopped = Some(format!("{failures} requests in a row failed. {why}"));
                }
                _ => {}
            }
            finished(outcome, no_reply)?;
        }
    }
}
