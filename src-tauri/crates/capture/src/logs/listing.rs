//! The first reading of a log, which keeps a summary of each conversation and none of its steps.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail, limits};
use toolroom_model::conversation::Step;
use toolroom_model::tool::Tool;

use super::exchange::{Turn, Turns};
use super::formats::Format;
use crate::marks::{Marks, title};
use crate::matching::{Position, Threads};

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
    #[serde(flatten)]
    pub marks: Marks,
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
        self.tool.as_ref().is_none_or(|tool| conversation.marks.called.contains(tool))
            && (conversation.marks.has_error || !self.error)
            && (conversation.marks.has_invalid_call || !self.invalid_call)
    }
}

impl Listing {
    pub fn of(format: &'static Format, text: &mut dyn BufRead) -> Result<Self, Error> {
        let (mut turns, mut threads) = (Turns::new(), Threads::default());
        let (mut conversations, mut owners, mut tools) = (Vec::new(), Vec::new(), BTreeMap::new());
        let notes = format.read(text, &mut |exchange| {
            let turn = turns.read(exchange);
            let fresh = conversations.len();
            let (number, known) = if turn.is_whole() { (fresh, 0) } else { turn.place(fresh, &mut threads) };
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

    /// Gives its conversation, which is `fresh` if it is new, and how many steps of its history were known.
    fn place(&self, fresh: usize, threads: &mut Threads) -> (usize, usize) {
        let (from, known) = threads.claim(&self.request, |_| false).unwrap_or((Position::start(fresh), 0));
        let at = threads.extend(None, from, &self.request, known);
        match self.reply.clone() {
            Some((reply, ids)) => _ = threads.add_reply(None, at, &self.request.setup, reply, ids),
            None => threads.remember_unanswered(at),
        }
        (at.thread, known)
    }
}

impl Summary {
    /// The first `known` steps of the history were in an earlier request.
    fn add(&mut self, turn: &Turn, known: usize, position: usize) {
        self.requests += 1;
        self.last_request = position;
        self.time = self.time.take().max(turn.time.clone());
        let reply = turn.reply.as_ref().map(|(reply, _)| Step::Reply(reply.clone()));
        for step in turn.request.history[known..].iter().chain(&reply) {
            self.marks.add(step, &turn.request.setup, turn.has_all_tools);
        }
    }
}
