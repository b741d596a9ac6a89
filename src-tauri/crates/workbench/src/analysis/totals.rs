//! The footer: the next request's tokens, by kind of component.

use std::collections::BTreeMap;

use serde::Serialize;
use toolroom_tokens::{Accuracy, Basis, Component, Count, Kind};

use super::snapshot::Snapshot;

/// A kind of component. Each has one colour, the same in every view.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) enum Tone {
    Preamble,
    System,
    Tools,
    Output,
    User,
    Model,
    Results,
    Framing,
    Unexplained,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct Totals {
    total: i64,
    /// They add up to the total.
    shares: Vec<(Tone, i64)>,
    basis: Basis,
    accuracy: Accuracy,
    explanation: String,
    caveat: Option<String>,
    window: Option<u32>,
    /// What is over the project's budgets.
    overruns: Vec<String>,
}

impl Tone {
    pub(super) fn of(component: &Component) -> Self {
        match component.kind {
            Kind::Preamble => Self::Preamble,
            Kind::System => Self::System,
            Kind::Tool | Kind::Description | Kind::Parameter => Self::Tools,
            Kind::OutputFormat => Self::Output,
            Kind::Message if &*component.name == "user" => Self::User,
            Kind::Message | Kind::Call | Kind::Thinking => Self::Model,
            Kind::Result | Kind::Field | Kind::Image => Self::Results,
            Kind::Framing if component.is_unexplained() => Self::Unexplained,
            Kind::Framing => Self::Framing,
        }
    }
}

pub(super) fn build(snapshot: &Snapshot, count: &Count) -> Totals {
    let mut shares = BTreeMap::new();
    for component in count.components.iter() {
        *shares.entry(Tone::of(component)).or_default() += component.tokens;
    }
    Totals {
        total: count.total,
        shares: shares.into_iter().collect(),
        basis: count.basis,
        accuracy: count.accuracy.clone(),
        explanation: count.explanation(),
        caveat: count.caveat(),
        window: snapshot.settings.models.find(&count.model).and_then(|model| model.window),
        overruns: toolroom_budget::overruns(&snapshot.document.project.budgets, count),
    }
}
