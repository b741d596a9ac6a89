//! Prices a conversation on any model, with the tools as they are now. A request that could not work has no price.

use std::sync::Arc;

use serde::Serialize;
use toolroom_model::Memo;
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_tokens::{Accuracy, Kind};

use crate::calculator::{Calculator, Purpose};
use crate::workable::Workable;

/// Estimates for one conversation. Costs are in US dollars, and absent where the table has no prices or a
/// request would be refused.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    model: String,
    /// What goes with each request by now: the preamble, the system prompt, the tools and the output format.
    pub(crate) standing: i64,
    pub(crate) input: i64,
    pub(crate) without_caching: Option<f64>,
    pub(crate) with_caching: Option<f64>,
    accuracy: Accuracy,
    /// Why the model would refuse a request.
    pub(crate) refusal: Option<String>,
    /// How what is priced differs from the project, and what is not counted.
    pub(crate) notes: Vec<String>,
}

impl Calculator<'_> {
    /// The cost with caching assumes a breakpoint after the last message, for a provider that needs one.
    pub fn forecast(&mut self, steps: &[Arc<Step>], now: &Setup, model: &str) -> Forecast {
        let Workable { setup, changes: mut notes, refusal } = self.workable(steps, now, model);
        let is_as_now = model == now.model && setup.tools == now.tools;
        let (charges, count) = if is_as_now {
            let next = self.count(Purpose::Next, &Request { setup: now, steps });
            (self.resend(steps, &setup, totals_on_show(steps, now, next.total)).0, next)
        } else {
            self.resend(steps, &setup, |_| None)
        };
        let row = self.models.find(model);
        let refusal = refusal.or_else(|| {
            let window = row?.window?;
            let over = charges.iter().position(|charge| charge.total > i64::from(window))?;
            Some(format!("Request {} is over the window of {window} tokens.", over + 1))
        });
        let prices = row.filter(|_| refusal.is_none());
        let total = |caching| charges.iter().map(|charge| charge.cost(prices?, caching)).sum();
        notes.extend(count.caveat());
        Forecast {
            model: model.to_owned(),
            standing: count.of(&[Kind::Preamble, Kind::System, Kind::Tool, Kind::OutputFormat]),
            input: charges.iter().map(|charge| charge.total).sum(),
            without_caching: total(false),
            with_caching: total(true),
            accuracy: count.accuracy,
            refusal,
            notes,
        }
    }
}

/// By a request's number of steps, the total that the window shows for it elsewhere: the footer's for the next one,
/// and the provider's for one that would be sent now as it was then.
fn totals_on_show(steps: &[Arc<Step>], now: &Setup, next: i64) -> impl FnMut(usize) -> Option<i64> {
    // Replies share their setups, and comparing one takes a look at every tool.
    let mut is_as_now = Memo::default();
    move |length| {
        let Some(step) = steps.get(length) else { return Some(next) };
        let reply = step.reply()?;
        let (then, usage) = (reply.setup.as_ref()?, reply.usage.filter(|usage| usage.input > 0)?);
        is_as_now
            .get(then, (), || then.same_but_for_tools(now) && then.same_prefix(now))
            .then_some(usage.input.into())
    }
}
