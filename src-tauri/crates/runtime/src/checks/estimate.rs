//! What a run is expected to take, before it starts.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_json::names;
use toolroom_model::conversation::Usage;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::inputs::Input;
use super::{CheckSettings, ConnectedModel, InputCounts};

/// The length of a reply to a check, in tokens, that a forecast assumes.
const ASSUMED_OUTPUT: u32 = 200;

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub requests: usize,
    pub input: u64,
    /// The part of `input` that is expected to be read from the cache, because a breakpoint follows it.
    pub cached: u64,
    pub assumed_output: u32,
    /// Absent unless every model has prices.
    pub cost: Option<f64>,
}

impl Estimate {
    pub(crate) fn assuming(assumed_output: u32) -> Self {
        Self { requests: 0, input: 0, cached: 0, assumed_output, cost: Some(0.0) }
    }

    /// Adds a request with this input that is sent so many `times`.
    pub(crate) fn add(&mut self, model: &ConnectedModel, usage: Usage, times: usize) {
        let cost = model.cost(&Usage { output: self.assumed_output, ..usage });
        self.requests += times;
        self.input += u64::from(usage.input) * times as u64;
        self.cached += u64::from(usage.cached) * times as u64;
        self.cost = self.cost.zip(cost).map(|(sum, cost)| sum + cost * times as f64);
    }

    /// The length that the sum assumes of a reply is the mean of the two.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let (requests, output) =
            (self.requests + other.requests, |one: &Self| one.requests * one.assumed_output as usize);
        Self {
            requests,
            input: self.input + other.input,
            cached: self.cached + other.cached,
            assumed_output: ((output(self) + output(other)) / requests.max(1)) as u32,
            cost: self.cost.zip(other.cost).map(|(own, others)| own + others),
        }
    }
}

/// It ends a sentence such as “The run takes …”.
impl std::fmt::Display for Estimate {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { requests, input, cached, assumed_output, cost } = self;
        write!(out, "{} with an estimated {input} tokens in", names::counted(*requests, "request"))?;
        match cached {
            0 => out.write_str(". "),
            _ => write!(out, ", {cached} of them from the cache. "),
        }?;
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
    settings: &CheckSettings,
    counter: &mut Counter,
    inputs: &mut InputCounts,
) -> Estimate {
    let mut all = Estimate::assuming(ASSUMED_OUTPUT);
    let counts = inputs.count(checks, under_test, counter);
    for (model, counts) in under_test.iter().zip(counts.chunks(checks.len().max(1))) {
        // The requests that go out together before the first reply each write the cache. Its size tells a prefix from others.
        let mut writes_left = HashMap::new();
        for (check, &Input { total: input, cacheable }) in checks.iter().zip(counts) {
            let model = &model.for_check(check);
            let times = check.expect.usual_requests() * settings.repeats;
            let left = writes_left.entry(cacheable).or_insert(settings.concurrency);
            let writes = times.min(*left);
            *left -= writes;
            all.add(model, Usage { input, written: cacheable, ..Usage::default() }, writes);
            all.add(model, Usage { input, cached: cacheable, ..Usage::default() }, times - writes);
        }
    }
    all
}
