//! The first reading of a log, which keeps a summary of each conversation and none of its steps.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail, limits, names};
use toolroom_model::conversation::{Content, Reply, Step};
use toolroom_model::tool::Tool;

use super::exchange::{Turn, Turns};
use super::formats::Format;
use crate::marks::{Marks, title};
use crate::matching::{Position, Threads};

/// About so many characters of a conversation's questions can be searched.
const SEARCHED: usize = 1000;

/// What a log holds.
pub struct Listing {
    pub format: &'static Format,
    /// The one that was active last comes last.
    pub conversations: Vec<Summary>,
    /// The latest definition of each tool.
    pub tools: Vec<Arc<Tool>>,
    pub notes: Vec<String>,
    /// For each request in the log, the number of its conversation, unless it is left out.
    pub(super) owners: Vec<Option<usize>>,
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
    /// The start of each question in lower case, to search in.
    #[serde(skip)]
    questions: String,
}

/// Which conversations to list.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "codegen", ts(rename = "LogFilter"))]
pub struct Filter {
    /// Words that the questions, or the names of the tools that were called, must have.
    pub(super) words: String,
    pub(super) tool: Option<String>,
    pub(super) error: bool,
    pub(super) invalid_call: bool,
}

impl Filter {
    pub fn passing<'a>(&self, all: impl Iterator<Item = &'a Summary>) -> impl Iterator<Item = &'a Summary> {
        let words = self.words.to_lowercase();
        all.filter(move |Summary { marks, questions, .. }| {
            let has = |word: &str| {
                questions.contains(word) || marks.called.iter().any(|tool| tool.to_lowercase().contains(word))
            };
            self.tool.as_ref().is_none_or(|tool| marks.called.contains(tool))
                && (marks.has_error || !self.error)
                && (marks.has_invalid_call || !self.invalid_call)
                && words.split_whitespace().all(has)
        })
    }
}

impl Listing {
    pub fn of(format: &'static Format, text: &mut dyn BufRead) -> Result<Self, Error> {
        let (mut turns, mut threads) = (Turns::new(), Threads::default());
        let (mut conversations, mut owners, mut tools) = (Vec::new(), Vec::new(), BTreeMap::new());
        let notes = format.read(text, &mut |exchange| {
            let turn = turns.read(exchange);
            if turn.says_nothing() {
                return owners.push(None);
            }
            let fresh = conversations.len();
            let (number, known) = if turn.is_whole() { (fresh, 0) } else { turn.place(fresh, &mut threads) };
            if number == fresh {
                let title = title(&turn.request.history);
                conversations.push(Summary {
                    number,
                    questions: title.to_lowercase(),
                    title,
                    ..Summary::default()
                });
            }
            conversations[number].add(&turn, known, owners.len());
            owners.push(Some(number));
            if tools.len() < limits::TOOLS {
                tools.extend(turn.request.setup.tools.iter().map(|tool| (tool.name.clone(), tool.clone())));
            }
        })?;
        let (mut notes, empty) = (notes.into_vec(), owners.iter().filter(|owner| owner.is_none()).count());
        if empty > 0 {
            notes.push(format!(
                "Left out {} in which no message could be read.",
                names::counted(empty, "request")
            ));
        }
        if conversations.is_empty() {
            notes.extend(turns.notes.into_vec());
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
    fn says_nothing(&self) -> bool {
        let is_blank = |reply: &Reply| {
            reply.detail.is_none()
                && reply.text().is_empty()
                && reply
                    .blocks
                    .iter()
                    .all(|block| matches!(block.content, Content::Text(_) | Content::Unknown(_)))
        };
        self.request.history.iter().all(|step| step.reply().is_some_and(is_blank))
            && self.reply.as_ref().is_none_or(|(reply, _)| is_blank(reply))
    }

    /// A history that ends in a reply and got none is a finished conversation, as in a fine-tuning file. One
    /// with a time was a request.
    fn is_whole(&self) -> bool {
        self.reply.is_none()
            && self.time.is_none()
            && self.request.history.last().is_some_and(|step| step.reply().is_some())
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
            // Coding agents put their own context between tags.
            if let Some(question) =
                step.message().filter(|text| self.questions.len() < SEARCHED && !text.starts_with('<'))
            {
                self.questions
                    .extend(question.chars().take(SEARCHED / 2).flat_map(char::to_lowercase).chain(['\n']));
            }
        }
    }
}
