//! Prices a conversation on any model, with the tools as they are now.

use std::sync::Arc;

use serde::Serialize;
use toolroom_model::conversation::Step;
use toolroom_model::setup::Setup;
use toolroom_tokens::{Accuracy, Kind};

use crate::calculator::Calculator;

/// Estimates for one conversation. Costs are in US dollars, and absent where the table has no prices.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    model: String,
    /// What every request carries: the preamble, the system prompt, the tools and the output format.
    standing: i64,
    pub(crate) input: i64,
    pub(crate) without_caching: Option<f64>,
    pub(crate) with_caching: Option<f64>,
    accuracy: Accuracy,
}

impl Calculator<'_> {
    /// The cost with caching assumes a breakpoint after the last message, for a provider that needs one.
    pub fn forecast(&mut self, steps: &[Arc<Step>], now: &Setup, model: &str) -> Forecast {
        let mut setup = now.on_model(model, self.models);
        setup.settings.cache_history = true;
        let ((charges, first), prices) = (self.resend(steps, &setup), self.models.find(model));
        let total = |caching| charges.iter().map(|charge| charge.cost(prices?, caching)).sum();
        Forecast {
            model: model.to_owned(),
            standing: first.of(&[Kind::Preamble, Kind::System, Kind::Tool, Kind::OutputFormat]),
            input: charges.iter().map(|charge| charge.total).sum(),
            without_caching: total(false),
            with_caching: total(true),
            accuracy: first.accuracy,
        }
    }
}
