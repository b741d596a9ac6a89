//! Corrects the estimates for a model that no recording covers, by what its provider has really counted.
//!
//! Two things are unknown about such a model: how large its hidden preamble is, and how much more or less its
//! vocabulary makes of a text. A small request says most about the first and a large one about the second, so both are
//! fitted together, and each is held near zero as far as the samples allow.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::names;
use toolroom_model::Memo;
use toolroom_model::catalog::plain_id;
use toolroom_model::request::Part;
use toolroom_model::setup::Setup;

use crate::family::Estimator;
use crate::{Basis, Component, Count, Kind};

/// How far off each is expected to be before any sample: the preamble in tokens, and the vocabulary as a share.
const PREAMBLE_SPREAD: f64 = 200.0;
const SCALE_SPREAD: f64 = 0.2;
/// The share by which a sample differs from any straight line.
const NOISE: f64 = 0.02;
/// A sample is kept only if no other is within this factor of its size, so that there are only ever a few.
const SIZE_STEP: f64 = 2.0;
/// A count that is further than this factor from the estimate measures something else, such as a server that
/// reports only what it had not cached.
const MOST_PLAUSIBLE: f64 = 4.0;

/// The samples for each model, by its dialect and id. They hold counts, and nothing of the requests.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Calibrations(BTreeMap<String, Vec<Sample>>);

/// One request, as it was estimated and as the provider counted it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Sample {
    estimated: u32,
    counted: u32,
    /// Whether it had tools, and so a preamble.
    tools: bool,
}

fn key(setup: &Setup) -> String {
    format!("{} {}", setup.provider.dialect.name(), plain_id(&setup.model))
}

fn has_tools(count: &Count) -> bool {
    count.components.iter().any(|component| component.kind == Kind::Tool)
}

/// A sample that is worth keeping, with the model that it is of.
pub struct Observation {
    model: String,
    sample: Sample,
}

impl Calibrations {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, Observation { model, sample }: Observation) {
        self.0.entry(model).or_default().push(sample);
    }

    /// The provider's count of a request beside its plain `estimate`, if that says anything new.
    pub(crate) fn observe(&self, setup: &Setup, estimate: &Count, counted: u32) -> Option<Observation> {
        let sample =
            Sample { estimated: estimate.total.try_into().ok()?, counted, tools: has_tools(estimate) };
        let within = |factor: f64, a: u32, b: u32| f64::from(a.max(b)) < factor * f64::from(a.min(b));
        let is_like = |known: &Sample| {
            known.tools == sample.tools && within(SIZE_STEP, known.estimated, sample.estimated)
        };
        let is_new = !estimate.accuracy.measured
            && estimate.uncounted.is_empty()
            && within(MOST_PLAUSIBLE, sample.estimated, counted)
            && !self.0.get(&key(setup)).is_some_and(|samples| samples.iter().any(is_like));
        is_new.then(|| Observation { model: key(setup), sample })
    }

    /// What corrects the estimates for the model of `setup`, if it has samples and no recording covers it.
    pub(crate) fn of(&self, setup: &Setup) -> Option<Correction> {
        let samples = self.0.get(&key(setup)).filter(|_| !Estimator::of(setup).is_measured())?;
        let (preamble, scale) = fit(samples);
        Some(Correction { preamble, factor: 1.0 + scale, samples: samples.len() })
    }
}

/// What the samples of one model say. Each component is scaled on its own, so that it has the same tokens in every
/// request and wherever it is shown, and taking it out of a request takes off just that many.
#[derive(Clone, Copy)]
pub(crate) struct Correction {
    preamble: f64,
    factor: f64,
    samples: usize,
}

/// The scaled children of components, by the factor's bits.
pub(crate) type ScaledChildren = Memo<[Component], u64, Arc<[Component]>>;

impl Correction {
    /// Tells apart corrections that can give different counts.
    pub(crate) fn key(self) -> [u64; 2] {
        [self.preamble.to_bits(), self.factor.to_bits()]
    }

    /// Corrects a plain estimate. What is learnt of the preamble becomes the unexplained component.
    pub(crate) fn apply(self, count: &mut Count, memo: &mut ScaledChildren) {
        let mut preamble = if has_tools(count) { self.preamble } else { 0.0 };
        // For each length of the history, the tokens of its last step's components, plain and scaled.
        let mut items = vec![[0; 2]; count.history.len()];
        for component in Arc::make_mut(&mut count.components) {
            if component.kind == Kind::Preamble {
                preamble += component.tokens as f64 * (self.factor - 1.0);
                continue;
            }
            let plain = component.tokens;
            self.scale(component, memo);
            if let Some(Part::Item(step, _)) = component.part
                && component.kind != Kind::Thinking
            {
                items[step + 1][0] += plain;
                items[step + 1][1] += component.tokens;
            }
        }
        let (mut plain, mut scaled) = (0, 0);
        let up_to = |(tokens, step): (&i64, [i64; 2])| {
            plain += step[0];
            scaled += step[1];
            scaled + self.scaled(tokens - plain)
        };
        count.history = count.history.iter().zip(items).map(up_to).collect();
        count.total = count.components.iter().map(|component| component.tokens).sum();
        count.settle((count.total + preamble.round() as i64).max(0), Basis::Estimate);
        count.accuracy.calibrated = true;
        count.accuracy.note = format!(
            "An estimate, corrected by the provider's own count of {} to {}. It is best for requests of about that size.",
            names::counted(self.samples, "earlier request"),
            count.model
        );
    }

    pub(crate) fn scale(self, component: &mut Component, memo: &mut ScaledChildren) {
        component.tokens = self.scaled(component.tokens);
        if !component.children.is_empty() {
            let plain = &component.children;
            component.children = memo.get(plain, self.factor.to_bits(), || self.scaled_parts(plain, 0));
        }
    }

    /// Rounding the sum up to each part, of which `before` tokens precede the first, keeps the parts adding up.
    fn scaled_parts(self, parts: &[Component], mut before: i64) -> Arc<[Component]> {
        let scaled = |part: &Component| {
            let start = before;
            before += part.tokens;
            let tokens = self.scaled(before) - self.scaled(start);
            Component { tokens, children: self.scaled_parts(&part.children, start), ..part.clone() }
        };
        parts.iter().map(scaled).collect()
    }

    fn scaled(self, tokens: i64) -> i64 {
        (tokens as f64 * self.factor).round() as i64
    }
}

/// The tokens to add for the preamble, and the share to add to everything, by ridge regression.
fn fit(samples: &[Sample]) -> (f64, f64) {
    let (mut pp, mut ps, mut ss) = (PREAMBLE_SPREAD.powi(-2), 0.0, SCALE_SPREAD.powi(-2));
    let (mut p_gap, mut s_gap) = (0.0, 0.0);
    for sample in samples {
        let (p, s) = (f64::from(u8::from(sample.tools)), f64::from(sample.estimated));
        let (gap, weight) = (f64::from(sample.counted) - s, (NOISE * s.max(1.0)).powi(-2));
        (pp, ps, ss) = (pp + weight * p * p, ps + weight * p * s, ss + weight * s * s);
        (p_gap, s_gap) = (p_gap + weight * p * gap, s_gap + weight * s * gap);
    }
    let determinant = pp * ss - ps * ps;
    ((p_gap * ss - s_gap * ps) / determinant, (s_gap * pp - p_gap * ps) / determinant)
}
