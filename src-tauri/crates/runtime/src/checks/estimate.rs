//! What a run is expected to take, before it starts.

use std::sync::Arc;

use serde::Serialize;
use toolroom_json::names;
use toolroom_model::conversation::Usage;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::{ConnectedModel, InputCounts};

/// The length of a reply to a check, in tokens, that a forecast assumes.
const ASSUMED_OUTPUT: u32 = 200;

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub requests: usize,
    pub input: u64,
    pub assumed_output: u32,
    /// Absent unless every model has prices.
    pub cost: Option<f64>,
}

impl Estimate {
    pub(crate) fn assuming(assumed_output: u32) -> Self {
        Self { requests: 0, input: 0, assumed_output, cost: Some(0.0) }
    }

    /// Adds a request of `input` tokens that is sent so many `times`.
    pub(crate) fn add(&mut self, model: &ConnectedModel, input: u32, times: usize) {
        let cost = model.cost(&Usage { input, output: self.assumed_output, ..Usage::default() });
        self.requests += times;
        self.input += u64::from(input) * times as u64;
        self.cost = self.cost.zip(cost).map(|(sum, cost)| sum + cost * times as f64);
    }

    /// The length that the sum assumes of a reply is the mean of the two.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let (requests, output) =
            (self.requests + other.requests, |one: &Self| one.requests * one.assumed_output as usize);
        Self {
            requests,
            input: self.input + other.input,
            assumed_output: ((output(self) + output(other)) / requests.max(1)) as u32,
            cost: self.cost.zip(other.cost).map(|(own, others)| own + others),
        }
    }
}

/// It ends a sentence such as “The run takes …”.
impl std::fmt::Display for Estimate {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { requests, input, assumed_output, cost } = self;
        write!(out, "{} with an estimated {input} tokens in. ", names::counted(*requests, "request"))?;
        match cost {
            Some(cost) => {
                write!(out, "With {assumed_output} tokens in each reply, that is about ${cost:.4}.")
            }
            None => out.write_str("A model has no prices."),
        }
    }
}

pub fn estimate(
    checks: &[Arc<Check>],
    under_test: &[ConnectedModel],
    repeats: usize,
    counter: &mut Counter,
    inputs: &mut InputCounts,
) -> Estimate {
    let mut all = Estimate::assuming(ASSUMED_OUTPUT);
    let counts = inputs.count(checks, under_test, counter);
    let pairs = under_test.iter().flat_map(|model| checks.iter().map(move |check| (model, check)));
    for ((model, check), input) in pairs.zip(counts) {
        all.add(&model.for_check(check), input, check.expect.usual_requests() * repeats);
    }
    all
}
