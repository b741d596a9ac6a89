//! What each request of a conversation reads from the provider's cache, writes to it, and pays in full.

use std::sync::Arc;

use serde::Serialize;
use toolroom_model::catalog::Model;
use toolroom_model::conversation;
use toolroom_model::conversation::{Content, Next, Step, Usage};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_tokens::Count;

use crate::calculator::{Calculator, Purpose};
use crate::change::{Change, first_change};
use crate::prompt_cache::{CacheUse, Prompt, PromptCache, needs_breakpoints};

/// The shortest prefix that is cached, in tokens, for a model that is not in the table.
const USUAL_MINIMUM: u32 = 1024;

/// One request's tokens. `read` and `written` are parts of `total`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Charge {
    pub total: i64,
    pub read: i64,
    pub written: i64,
    /// The part of `written` that is cached for an hour, at a higher price.
    #[serde(skip)]
    pub(crate) written_for_hour: i64,
    /// The tokens of its reply. Only a forecast works them out.
    #[serde(skip)]
    pub(crate) output: i64,
    /// The figures are the provider's own, not predicted.
    pub reported: bool,
    /// The next request, which is not sent yet.
    pub pending: bool,
    /// The first difference from the request before, in the order of the prompt.
    pub change: Option<Change>,
    /// How many cached tokens that difference is predicted to cost.
    pub lost: i64,
}

impl Charge {
    /// The price in US dollars, if the table has the model's prices.
    pub(crate) fn cost(&self, model: &Model, caching: bool) -> Option<f64> {
        let (read, written) = if caching { (self.read, self.written) } else { (0, 0) };
        let [input, cached, written, output] =
            [self.total, read, written, self.output].map(|tokens| u32::try_from(tokens).unwrap_or_default());
        let written_for_hour = u32::try_from(self.written_for_hour).unwrap_or_default();
        Usage { input, cached, written, written_for_hour, output, ..Usage::default() }.cost(model)
    }
}

impl Calculator<'_> {
    /// A charge for each reply in `steps` as it was asked for, and one for the next request if that is due.
    pub fn charges(&mut self, steps: &[Arc<Step>], next: &Setup) -> Vec<Charge> {
        let reply_to = |length: usize| steps.get(length)?.reply();
        let setup_of = |length| reply_to(length).and_then(|reply| reply.setup.as_deref()).unwrap_or(next);
        let requests: Vec<_> = request_lengths(steps)
            .map(|length| Request { setup: setup_of(length), steps: &steps[..length] })
            .collect();
        let (mut charges, _) = self.simulate(&requests, steps.len(), Purpose::Sent, |_| None);
        for (charge, request) in charges.iter_mut().zip(&requests) {
            let usage = reply_to(request.steps.len()).and_then(|reply| reply.usage);
            if let Some(Usage { input, cached, written, written_for_hour, .. }) =
                usage.filter(|usage| usage.input > 0)
            {
                (charge.total, charge.read, charge.written) = (input.into(), cached.into(), written.into());
                (charge.written_for_hour, charge.reported) = (written_for_hour.into(), true);
            }
        }
        charges
    }

    /// The charges if every request were sent again with `setup`, and the count of the last one. `known` gives the
    /// total of the request with so many steps, where there is a better one than the estimate.
    pub(crate) fn resend(
        &mut self,
        steps: &[Arc<Step>],
        setup: &Setup,
        known: impl FnMut(usize) -> Option<i64>,
    ) -> (Vec<Charge>, Count) {
        let requests: Vec<_> =
            request_lengths(steps).map(|length| Request { setup, steps: &steps[..length] }).collect();
        let purpose = |first| Purpose::Resent(setup.model.clone(), setup.settings.cache_history, first);
        let (mut charges, last) = self.simulate(&requests, steps.len(), purpose, known);
        for (charge, output) in charges.iter_mut().zip(self.counter.replies(steps, setup)) {
            charge.output = output;
        }
        (charges, last)
    }

    /// Requests that differ only in the length of their history are counted together, as the longest of them. That
    /// keeps the work linear in the number of steps.
    fn simulate(
        &mut self,
        requests: &[Request],
        all_steps: usize,
        purpose: impl Fn(usize) -> Purpose,
        mut known: impl FnMut(usize) -> Option<i64>,
    ) -> (Vec<Charge>, Count) {
        let (mut cache, mut charges, mut last_count) = (PromptCache::default(), Vec::new(), None);
        let (mut before, mut held) = (None, 0);
        for run in requests.chunk_by(only_history_grew) {
            let (first, longest) = (&run[0], &run[run.len() - 1]);
            let (setup, count) = (first.setup, self.count(purpose(first.steps.len()), longest));
            let model = self.models.find(&setup.model);
            let minimum = model.and_then(|model| model.cache_minimum).unwrap_or(USUAL_MINIMUM);
            let bills_writes =
                needs_breakpoints(setup) || model.is_some_and(|model| model.cache_write_price.is_some());
            let mut prompt = Prompt::new(setup, &count, minimum.into(), |tool| self.fingerprint(tool));
            let hour_prefix = prompt.cached_for_an_hour();
            let mut change =
                before.and_then(|before| first_change(before, setup, |tool| self.fingerprint(tool)));
            for length in run.iter().map(|request| request.steps.len()) {
                let total = known(length).unwrap_or_else(|| count.total_with(length));
                let CacheUse { read, stored } = cache.send(&mut prompt, length, total);
                charges.push(Charge {
                    total,
                    read,
                    written: if bills_writes { (stored - read).max(0) } else { 0 },
                    written_for_hour: (stored.min(hour_prefix) - read).max(0),
                    output: 0,
                    reported: false,
                    pending: length == all_steps,
                    lost: if change.is_some() { (held - read).max(0) } else { 0 },
                    change: change.take(),
                });
                held = stored;
            }
            before = Some(setup);
            last_count = Some(count);
        }
        (charges, last_count.expect("a conversation has a reply, or is due one"))
    }
}

/// How many steps each request has: there is one before each reply, and one at the end if a reply is due.
fn request_lengths(steps: &[Arc<Step>]) -> impl Iterator<Item = usize> {
    let is_due = steps.is_empty() || conversation::next(steps) == Next::Reply;
    (0..steps.len()).filter(|&index| steps[index].reply().is_some()).chain(is_due.then_some(steps.len()))
}

/// Whether the model sees the same tools and settings in both requests.
fn only_history_grew(earlier: &Request, later: &Request) -> bool {
    let changes_tools = |step: &Arc<Step>| match &**step {
        Step::Tools { .. } => true,
        Step::Reply(reply) => {
            reply.blocks.iter().any(|block| matches!(block.content, Content::Search { .. }))
        }
        Step::Message { .. } | Step::System { .. } | Step::Results { .. } => false,
    };
    let (a, b) = (earlier.setup, later.setup);
    let same_tools =
        || a.tools.len() == b.tools.len() && a.tools.iter().zip(&b.tools).all(|(a, b)| Arc::ptr_eq(a, b));
    (std::ptr::eq(a, b) || a.same_but_for_tools(b) && same_tools())
        && !later.steps[earlier.steps.len()..].iter().any(changes_tools)
}
