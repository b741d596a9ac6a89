//! The first reading of a log, which keeps a summary of each conversation and none of its steps.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail, limits};
use toolroom_model::conversation::{Reply, Step, Stop};
use toolroom_model::tool::{Outcome, Tool};

use super::exchange::{Turn, Turns};
use super::formats::Format;
use crate::matching::Threads;
use crate::traffic::has_invalid_arguments;

/// What a log holds.
pub struct Listing {
    pub format: &'static Format,
    /// The one that was active last comes last.
    pub conversations: Vec<Summary>,
    /// The latest definition of each tool.
    pub tools: Vec<Arc<Tool>>,
    pub notes: Vec<String>,
    /// For each request in the log, the number of its conversation.
    pub(super) owners: Vec<usize>,
}

/// One conversation of a log.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "codegen", ts(rename = "LoggedConversation"))]
pub struct Summary {
    pub number: usize,
    /// The start of the first question.
    pub title: String,
    /// Of the last request, as the log writes it: a date in ISO 8601, or nanoseconds since 1970.
    pub(super) time: Option<String>,
    pub(super) requests: usize,
    /// The names of the tools that were called.
    pub called: Vec<String>,
    /// A request failed, or a result is an error.
    pub(super) has_error: bool,
    /// A call has arguments that are malformed or fail the schema, or is to a tool that was not offered.
    pub(super) has_invalid_call: bool,
    #[serde(skip)]
    last_request: usize,
}

/// Which conversations to list.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "codegen", ts(rename = "LogFilter"))]
pub struct Filter {
    pub(super) tool: Option<String>,
    pub(super) error: bool,
    pub(super) invalid_call: bool,
}

impl Filter {
    pub fn passes(&self, conversation: &Summary) -> bool {
        self.tool.as_ref().is_none_or(|tool| conversation.called.contains(tool))
            && (conversation.has_error || !self.error)
            && (conversation.has_invalid_call || !self.invalid_call)
    }
}

impl Listing {
    pub fn of(format: &'static Format, text: &mut dyn BufRead) -> Result<Self, Error> {
        let (mut turns, mut threads) = (Turns::new(), Threads::default());
        let (mut conversations, mut owners, mut tools) = (Vec::new(), Vec::new(), BTreeMap::new());
        let notes = format.read(text, &mut |exchange| {
            let turn = turns.read(exchange);
            let fresh = conversations.len();
            let (number, known) = if turn.is_whole() {
                (fresh, 0)
            } else {
                threads.place(fresh, &turn.request, turn.reply.as_ref())
            };
            if number == fresh {
                conversations.push(Summary {
                    number,
                    title: title(&turn.request.history),
                    ..Summary::default()
                });
            }
            conversations[number].add(&turn, known, owners.len());
            owners.push(number);
            if tools.len() < limits::TOOLS {
                tools.extend(turn.request.setup.tools.iter().map(|tool| (tool.name.clone(), tool.clone())));
            }
        })?;
        let notes = notes.into_vec();
        if conversations.is_empty() {
            let why =
                if notes.is_empty() { "It has no request to a model".to_owned() } else { notes.join(" ") };
            bail!(
                "This is {}, but no conversation can be read from it. {}",
                format.name,
                why.trim_end_matches('.')
            );
        }
        conversations.sort_by(|a, b| (&a.time, a.last_request).cmp(&(&b.time, b.last_request)));
        Ok(Self { format, conversations, tools: tools.into_values().collect(), notes, owners })
    }
}

impl Turn {
    /// A history that ends in a reply and got none is a finished conversation, as in a fine-tuning file.
    fn is_whole(&self) -> bool {
        self.reply.is_none() && self.request.history.last().is_some_and(|step| step.reply().is_some())
    }
}

impl Summary {
    /// The first `known` steps of the history were in an earlier request.
    fn add(&mut self, turn: &Turn, known: usize, position: usize) {
        self.requests += 1;
        self.last_request = position;
        self.time = self.time.take().max(turn.time.clone());
        for step in turn.request.history.iter().skip(known) {
            match step {
                Step::Reply(reply) => self.add_reply(reply, turn),
                Step::Results { results } => {
                    self.has_error |= results.iter().any(|result| result.answer.outcome == Outcome::Error)
                }
                _ => {}
            }
        }
        turn.reply.iter().for_each(|(reply, _)| self.add_reply(reply, turn));
    }

    fn add_reply(&mut self, reply: &Reply, turn: &Turn) {
        let setup = &turn.request.setup;
        self.has_error |= reply.stop == Stop::Failed;
        for call in reply.calls() {
            if !self.called.contains(&call.name) {
                self.called.push(call.name.clone());
            }
            self.has_invalid_call = self.has_invalid_call
                || turn.has_all_tools && setup.tool_for(call).is_none()
                || has_invalid_arguments(call, setup);
        }
    }
}

/// Coding agents put their own context before the question, often between tags, so this is the last plain
/// message before the first reply.
fn title(history: &[Step]) -> String {
    const LONGEST: usize = 80;
    let opening = history.iter().take_while(|step| step.reply().is_none());
    let texts: Vec<_> = opening.filter_map(|step| step.message().map(str::trim)).collect();
    let question = texts.iter().rfind(|text| !text.starts_with('<')).or(texts.last());
    let line = question.and_then(|text| text.lines().next()).unwrap_or("A conversation without a question");
    line.chars().take(LONGEST).collect()
}
