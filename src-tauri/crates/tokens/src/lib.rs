//! Token counts, by component. This crate never knows where a request came from, and asks no provider.
//!
//! A provider does not tokenize a request's JSON: it renders the request into a prompt of its own.
//! Each family here is rendered the way that reproduces its reported counts, plus a few fixed costs.
//! Providers report only totals, so the boundary between two components is a convention.

#[cfg(test)]
mod accuracy;
#[cfg(test)]
mod billed_tests;
mod bpe;
mod calibration;
mod claude;
mod counter;
mod doubt;
mod estimate;
mod exact;
mod family;
#[cfg(test)]
mod fitting;
mod gemini;
mod gemini_python;
mod gpt;
mod image;
mod piece;
#[cfg(test)]
mod recordings;
mod rendering;
mod responses;
mod slots;
mod style;
#[cfg(test)]
mod tests;
mod thinking;
mod vocabulary;
mod weights;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use toolroom_model::request::Part;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

pub use calibration::{Calibrations, Observation};
pub use counter::Counter;
pub use doubt::Accuracy;
pub use estimate::LastEstimate;
pub use exact::{Probe, Reported};
pub use vocabulary::{is_ready, warm_up};

const UNEXPLAINED: &str = "unexplained";

/// What a component is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Added by the provider, once, when there are tools. It is not in the body.
    Preamble,
    System,
    Tool,
    OutputFormat,
    Message,
    Call,
    Result,
    Thinking,
    /// Turn markers, names and punctuation, and any gap between the provider's count and our estimate.
    Framing,
    Description,
    Parameter,
    /// A field of a JSON result, over all the items of the lists that it is in.
    Field,
    /// An image in a result.
    Image,
}

/// One component. Its children, if it has any, add up to it.
#[derive(Clone, Debug, Serialize)]
pub struct Component {
    pub kind: Kind,
    pub name: Arc<str>,
    /// It is below zero only for framing, when the provider counts less than the other parts add up to.
    pub tokens: i64,
    pub children: Arc<[Component]>,
    #[serde(skip)]
    pub part: Option<Part>,
    /// A parameter's place in its schema, or the keys that lead to a field.
    #[serde(skip)]
    pub pointer: Option<Arc<str>>,
    /// How many of its tokens are in text that vocabularies are apt to disagree about. A child has no such figure.
    #[serde(skip)]
    unfamiliar: i64,
}

impl Component {
    fn leaf(kind: Kind, name: &str, tokens: i64) -> Self {
        Self {
            kind,
            name: name.into(),
            tokens,
            children: Arc::default(),
            part: None,
            pointer: None,
            unfamiliar: 0,
        }
    }

    /// Adds a child. A component that had none gets one first for what it held so far.
    fn add(&mut self, child: Self) {
        let own = (self.children.is_empty() && self.tokens != 0)
            .then(|| Self::leaf(self.kind, "text", self.tokens));
        self.tokens += child.tokens;
        self.children = self.children.iter().cloned().chain(own).chain([child]).collect();
    }

    /// Takes the provider's count, and keeps the children adding up to it.
    fn resize(&mut self, tokens: i64) {
        if !self.children.is_empty() && tokens != self.tokens {
            self.children = self
                .children
                .iter()
                .cloned()
                .chain([Self::leaf(Kind::Framing, UNEXPLAINED, tokens - self.tokens)])
                .collect();
        }
        self.tokens = tokens;
    }

    /// Whether it is the gap between the provider's count and our estimate.
    pub fn is_unexplained(&self) -> bool {
        self.kind == Kind::Framing && &*self.name == UNEXPLAINED
    }
}

/// What a total rests on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Basis {
    Estimate,
    /// The provider counted the tools, and the rest is estimated.
    Tools,
    /// The last reply's usage, and an estimate of what has changed since.
    Anchored,
    Exact,
}

/// One request's tokens. The components add up to the total.
#[derive(Clone, Debug, Serialize)]
pub struct Count {
    pub model: String,
    pub total: i64,
    exact: bool,
    pub basis: Basis,
    pub components: Arc<Vec<Component>>,
    /// The accuracy of the part that is estimated.
    pub accuracy: Accuracy,
    /// What the request holds that the total leaves out.
    #[serde(rename = "caveat", serialize_with = "as_caveat")]
    uncounted: Vec<Uncounted>,
    #[serde(skip)]
    makeup: doubt::Makeup,
    /// For each length of the history, from nothing to all of it, the tokens that it adds.
    #[serde(skip)]
    history: Arc<[i64]>,
}

/// Something that is billed and not in a total, and where the request has it. It has no place if it was never read.
type Uncounted = (Option<Part>, Cow<'static, str>);

impl Count {
    /// The count of a body from which reading left these things out, so that the total is only a lower bound.
    pub fn lacking(mut self, left_out: &[String]) -> Self {
        self.uncounted.extend(left_out.iter().map(|what| (None, what.clone().into())));
        self
    }

    /// What is left out of the total, as a sentence. With one, the request takes at least the total.
    pub fn caveat(&self) -> Option<String> {
        caveat(&self.uncounted)
    }

    /// What the total is, in a sentence.
    pub fn explanation(&self) -> String {
        match self.basis {
            Basis::Estimate => self.accuracy.note.clone(),
            Basis::Tools => "The provider counted the tools. The rest is an estimate.".to_owned(),
            Basis::Anchored => {
                "The provider's count of the last request, and an estimate of what has changed since."
                    .to_owned()
            }
            Basis::Exact => {
                "The provider's own count. The parts other than whole tools are estimates.".to_owned()
            }
        }
    }

    /// The tokens of the components of these kinds.
    pub fn of(&self, kinds: &[Kind]) -> i64 {
        self.components
            .iter()
            .filter(|component| kinds.contains(&component.kind))
            .map(|component| component.tokens)
            .sum()
    }

    /// The total of the same request with only the first `steps` steps of its history.
    pub fn total_with(&self, steps: usize) -> i64 {
        self.total - self.history[self.history.len() - 1] + self.history[steps]
    }

    fn settle(&mut self, total: i64, basis: Basis) {
        if total != self.total {
            let components = Arc::make_mut(&mut self.components);
            let earlier = components.pop_if(|last| last.is_unexplained()).map_or(0, |gap| gap.tokens);
            let gap = earlier + total - self.total;
            components.extend((gap != 0).then(|| Component::leaf(Kind::Framing, UNEXPLAINED, gap)));
        }
        (self.total, self.basis, self.exact) = (total, basis, basis == Basis::Exact);
    }
}

fn caveat(uncounted: &[Uncounted]) -> Option<String> {
    let kinds: BTreeSet<_> = uncounted.iter().map(|(_, what)| &**what).collect();
    (!kinds.is_empty()).then(|| format!("Not counted: {}.", Vec::from_iter(kinds).join("; ")))
}

fn as_caveat<S: serde::Serializer>(uncounted: &[Uncounted], out: S) -> Result<S::Ok, S::Error> {
    caveat(uncounted).serialize(out)
}

/// A tool as the model is thought to see it, where the model's rendering is known at all.
pub fn rendering(tool: &Tool, setup: &Setup) -> Option<String> {
    let style = family::Estimator::of(setup).family.style;
    let is_prompt = !matches!(style, style::Style::Json | style::Style::Nova | style::Style::GeminiStrings);
    (is_prompt && tool.provided.is_none()).then(|| style.tool(tool).text)
}
