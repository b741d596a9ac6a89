//! The footer: the next request's tokens, by kind of component.

use serde::Serialize;
use toolroom_core::catalog::Model;
use toolroom_core::tokens::{Accuracy, Component, Count, Kind};
use ts_rs::TS;

/// A kind of component. Each has one colour, the same in every view.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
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
}

#[derive(Serialize, TS)]
pub(super) struct Bill {
    total: u32,
    /// They add up to the total.
    shares: Vec<(Tone, u32)>,
    accuracy: Accuracy,
    caveat: Option<String>,
    window: Option<u32>,
}

fn tone(component: &Component) -> Tone {
    match component.kind {
        Kind::Preamble => Tone::Preamble,
        Kind::System => Tone::System,
        Kind::Tool => Tone::Tools,
        Kind::OutputFormat => Tone::Output,
        Kind::Message if component.name == "user" => Tone::User,
        Kind::Message | Kind::Call => Tone::Model,
        Kind::Result => Tone::Results,
        Kind::Framing | Kind::Description | Kind::Parameter => Tone::Framing,
    }
}

pub(super) fn build(count: &Count, model: Option<&Model>) -> Bill {
    let mut shares = std::collections::BTreeMap::new();
    for component in &count.components {
        *shares.entry(tone(component)).or_default() += component.tokens;
    }
    Bill {
        total: count.total,
        shares: shares.into_iter().collect(),
        accuracy: count.accuracy.clone(),
        caveat: count.caveat(),
        window: model.and_then(|model| model.window),
    }
}
