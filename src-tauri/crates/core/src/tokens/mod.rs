//! Offline token counts, by component.
//!
//! A provider does not tokenize a request's JSON: it renders the request into a prompt of its own.
//! Each family here is rendered the way that reproduces its reported counts, plus a few fixed costs.
//! Providers report only totals, so the boundary between two components is a convention.

mod claude;
mod family;
mod gemini;
mod gpt;
mod rendering;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;

pub use family::Accuracy;
use family::Family;
pub use rendering::{is_ready, warm_up};

use crate::conversation::{Answer, Content, Outcome, Reply, Step};
use crate::dialect::Encoded;
use crate::request::{Part, Request, ToolChoice};
use crate::tool::Tool;
use crate::{Memo, names};

/// What a component is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
    /// Turn markers, names and punctuation.
    Framing,
    Description,
    Parameter,
}

/// One component. Its children, if it has any, add up to it.
#[derive(Clone, Debug, Serialize)]
pub struct Component {
    pub kind: Kind,
    pub name: String,
    pub tokens: u32,
    pub children: Arc<[Component]>,
    #[serde(skip)]
    pub part: Option<Part>,
    /// For a parameter, its place in the tool's schema.
    #[serde(skip)]
    pub pointer: Option<String>,
}

impl Component {
    fn leaf(kind: Kind, name: &str, tokens: u32) -> Self {
        Self { kind, name: name.to_owned(), tokens, children: Arc::default(), part: None, pointer: None }
    }
}

/// The estimate for one request. The components add up to the total.
#[derive(Debug, Serialize)]
pub struct Count {
    pub model: String,
    pub total: u32,
    /// Whether the total is the provider's own count.
    exact: bool,
    pub components: Vec<Component>,
    pub accuracy: Accuracy,
    /// What the request holds that the total leaves out.
    pub uncounted: Vec<String>,
}

type Key = &'static str;

/// Counts requests, and remembers each tool, text and reply so that only what changed is counted again.
#[derive(Default)]
pub struct Counter {
    tools: Memo<Tool, Key, Component>,
    texts: Memo<str, Key, u32>,
    results: Memo<str, (Key, String, Outcome), u32>,
    blocks: Memo<Step, (Key, usize), u32>,
    /// How many renderings have been tokenized.
    tokenized: usize,
}

impl Counter {
    /// Counts what `encoded` holds of `request`.
    pub fn count(&mut self, request: &Request, encoded: &Encoded) -> Count {
        let setup = request.setup;
        let family = Family::of(setup);
        let mut seen = HashSet::new();
        let parts: Vec<_> =
            encoded.spans.iter().map(|(part, _)| *part).filter(|part| seen.insert(*part)).collect();
        let mut uncounted = Vec::new();
        let mut components: Vec<_> = parts
            .iter()
            .filter_map(|&part| {
                let counted =
                    self.component(part, request, family).map_err(|what| uncounted.push(what)).ok()?;
                Some(Component { part: Some(part), ..counted })
            })
            .collect();
        if components.iter().any(|component| component.kind == Kind::Tool) {
            components.insert(
                0,
                Component::leaf(Kind::Preamble, "hidden preamble", self.preamble(request, family)),
            );
        }
        components.push(Component::leaf(Kind::Framing, "turn markers", family.framing(request)));
        components.retain(|component| component.tokens > 0 || component.part.is_some());
        let has_images = |step: &Arc<Step>| matches!(&**step, Step::Results { results } if results.iter().any(|r| !r.answer.images.is_empty()));
        uncounted.extend(request.steps.iter().any(has_images).then_some("images"));
        uncounted.sort_unstable();
        uncounted.dedup();
        self.sweep();
        Count {
            model: setup.model.clone(),
            total: components.iter().map(|component| component.tokens).sum(),
            exact: false,
            components,
            accuracy: family.accuracy(setup),
            uncounted: uncounted.into_iter().map(str::to_owned).collect(),
        }
    }

    /// What a tool costs when it is sent, whether or not this request sends it.
    pub fn tool(&mut self, tool: &Arc<Tool>, request: &Request) -> Option<Component> {
        let family = Family::of(request.setup);
        let is_output = request.setup.output.as_ref().is_some_and(|output| Arc::ptr_eq(output, tool));
        let tokenized = &mut self.tokenized;
        tool.provided.is_none().then(|| {
            self.tools.get(tool, &family.name, || {
                *tokenized += 1;
                if is_output { family.output(tool) } else { family.tool(tool) }
            })
        })
    }

    /// One component, or what to call it if it cannot be counted.
    fn component(
        &mut self,
        part: Part,
        request: &Request,
        family: &'static Family,
    ) -> Result<Component, &'static str> {
        let setup = request.setup;
        let (step, index) = match part {
            Part::System => {
                return Ok(Component::leaf(Kind::System, "system prompt", self.text(&setup.system, family)));
            }
            Part::Output => {
                return setup
                    .output
                    .as_ref()
                    .and_then(|output| self.tool(output, request))
                    .ok_or("the output format");
            }
            Part::Tool(index) => {
                let tool = &setup.tools[index];
                let defers = !matches!(
                    setup.provider.dialect,
                    crate::dialect::Dialect::OpenaiChat | crate::dialect::Dialect::GoogleGenerate
                );
                if defers && tool.options.defer && !request.offers(tool) {
                    return Err("deferred tools that no search has found");
                }
                return self.tool(tool, request).ok_or("providers' own tools");
            }
            Part::Item(step, index) => (step, index),
        };
        match &*request.steps[step] {
            Step::Message { text } => Ok(Component::leaf(Kind::Message, "user", self.text(text, family))),
            Step::Reply(reply) => self.block(&request.steps[step], reply, index, family),
            Step::Results { results } => {
                let name = request.call(step, &results[index].call).map_or("", |(call, _)| &call.name);
                Ok(Component::leaf(Kind::Result, name, self.result(name, &results[index].answer, family)))
            }
            Step::Tools { .. } => Err("tool changes in mid-conversation"),
        }
    }

    fn block(
        &mut self,
        step: &Arc<Step>,
        reply: &Reply,
        index: usize,
        family: &'static Family,
    ) -> Result<Component, &'static str> {
        let tokenized = &mut self.tokenized;
        let mut once = |work: &dyn Fn() -> u32| {
            self.blocks.get(step, (&family.name, index), || {
                *tokenized += 1;
                work()
            })
        };
        match &reply.blocks[index].content {
            Content::Text(text) => Ok(Component::leaf(Kind::Message, "model", once(&|| family.text(text)))),
            Content::Call(call) => Ok(Component::leaf(Kind::Call, &call.name, once(&|| family.call(call)))),
            Content::Thinking(_) => Err("thinking that is sent back"),
            Content::Server { .. } | Content::Search { .. } | Content::Unknown(_) => {
                Err("server calls and unknown blocks")
            }
        }
    }

    fn text(&mut self, text: &Arc<str>, family: &'static Family) -> u32 {
        self.texts.get(text, &family.name, || {
            self.tokenized += 1;
            family.text(text)
        })
    }

    fn result(&mut self, name: &str, answer: &Answer, family: &'static Family) -> u32 {
        self.results.get(&answer.text, (&family.name, name.to_owned(), answer.outcome), || {
            self.tokenized += 1;
            family.result(name, answer)
        })
    }

    fn preamble(&self, request: &Request, family: &Family) -> u32 {
        let named = match &request.setup.settings.tool_choice {
            ToolChoice::Tool(name) => family.naming(name),
            _ => 0,
        };
        family.preamble(request.setup) + named
    }

    fn sweep(&mut self) {
        self.tools.sweep();
        self.texts.sweep();
        self.results.sweep();
        self.blocks.sweep();
    }
}

impl Count {
    /// What is left out of the total, as a sentence.
    pub fn caveat(&self) -> Option<String> {
        (!self.uncounted.is_empty())
            .then(|| format!("Not counted: {}.", names::listed(&self.uncounted).replace('`', "")))
    }
}
