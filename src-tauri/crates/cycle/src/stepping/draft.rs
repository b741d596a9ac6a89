//! The step that the user is writing and has not taken yet.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, Json, is_default, limits, names};
use toolroom_model::conversation::{Block, Call, Content, Next, Reply, Step, Stop, ToolResult, next};
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Image, Outcome, Tool};
use toolroom_schema::arguments::ArgumentEdit;

use super::search::search;

const DECLINED: &str = "Action declined by user";

/// A step in the making.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Draft {
    Message {
        text: Arc<str>,
        #[serde(default, skip_serializing_if = "is_default")]
        images: Vec<Image>,
    },
    Reply {
        text: String,
        calls: Vec<DraftCall>,
        /// Searches among the deferred tools.
        #[serde(default, skip_serializing_if = "is_default")]
        searches: Vec<Content>,
        /// The user writes this reply although a model is connected.
        by_hand: bool,
    },
    Results {
        /// In the order of the calls. No answer is not the same as an empty one.
        answers: Vec<Option<Answer>>,
        /// Step 3 is done, and step 4 waits for its press.
        confirmed: bool,
    },
}

/// A call that the user is writing. A call into a toolset is named `toolset.action`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftCall {
    pub name: String,
    pub arguments: String,
}

/// A change to the draft. `call` is a position among the reply's calls.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DraftEdit {
    /// The question, or the model's text.
    SetText {
        text: String,
    },
    RemoveMessageImage {
        index: usize,
    },
    SetByHand {
        on: bool,
    },
    AddCall {
        name: String,
        arguments: Option<String>,
    },
    RemoveCall {
        call: usize,
    },
    Arguments {
        call: usize,
        edit: ArgumentEdit,
    },
    /// Searches the deferred tools, as the model would.
    Search {
        query: String,
    },
    RemoveSearch {
        index: usize,
    },
    SetOutcome {
        call: usize,
        outcome: Outcome,
    },
    SetResult {
        call: usize,
        text: String,
    },
    RemoveImage {
        call: usize,
        index: usize,
    },
}

impl Draft {
    pub fn question(text: &str) -> Self {
        Self::Message { text: text.into(), images: Vec::new() }
    }

    /// Whether nothing is written yet.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Message { text, images } => text.is_empty() && images.is_empty(),
            Self::Reply { text, calls, searches, .. } => {
                text.is_empty() && calls.is_empty() && searches.is_empty()
            }
            Self::Results { answers, .. } => answers.iter().all(Option::is_none),
        }
    }

    /// Whether the same is written in both, however far each has been pressed on.
    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Results { answers: own, .. }, Self::Results { answers, .. }) => own == answers,
            (
                Self::Reply { text: own_text, calls: own_calls, searches: own, .. },
                Self::Reply { text, calls, searches, .. },
            ) => (own_text, own_calls, own) == (text, calls, searches),
            _ => self == other,
        }
    }

    pub fn add_image(&mut self, image: Image) -> Result<(), Error> {
        let Self::Message { images, .. } = self else { return Err(moved_on()) };
        let size = images.iter().chain([&image]).map(|image| image.data.len()).sum();
        limits::check_size("The message", size, limits::RESULT_BYTES)?;
        images.push(image);
        Ok(())
    }

    /// An empty draft of whatever `steps` need next.
    pub(super) fn blank(steps: &[Arc<Step>]) -> Self {
        match next(steps) {
            Next::Message | Next::Nothing => Self::question(""),
            Next::Reply => {
                Self::Reply { text: String::new(), calls: Vec::new(), searches: Vec::new(), by_hand: false }
            }
            Next::Results(reply) => {
                Self::Results { answers: reply.calls().map(|_| None).collect(), confirmed: false }
            }
        }
    }

    /// The draft from which `step` would be taken again after `steps`.
    pub(super) fn retaking(step: &Step, steps: &[Arc<Step>]) -> Self {
        match (step, next(steps)) {
            (Step::Message { text, images }, _) => {
                Self::Message { text: text.clone(), images: images.clone() }
            }
            (Step::Reply(reply), _) => Self::Reply {
                text: reply.text(),
                calls: reply.calls().map(DraftCall::from).collect(),
                searches: reply
                    .blocks
                    .iter()
                    .map(|block| &block.content)
                    .filter(|c| matches!(c, Content::Search { .. }))
                    .cloned()
                    .collect(),
                by_hand: false,
            },
            (Step::Results { results }, Next::Results(reply)) => {
                let answer = |call: &Call| {
                    results.iter().find(|result| result.call == call.id).map(|result| result.answer.clone())
                };
                Self::Results { answers: reply.calls().map(answer).collect(), confirmed: false }
            }
            _ => Self::blank(steps),
        }
    }

    /// Whether this draft can follow `steps`. One read from a file that was merged or cut may not.
    pub(super) fn fits(&self, steps: &[Arc<Step>]) -> bool {
        match (self, next(steps)) {
            (Self::Results { answers, .. }, Next::Results(reply)) => answers.len() == reply.calls().count(),
            (Self::Results { .. }, _) => false,
            _ => true,
        }
    }

    pub fn apply(&mut self, edit: &DraftEdit, setup: &Setup) -> Result<(), Error> {
        match (edit, &mut *self) {
            (DraftEdit::SetText { text: new }, Self::Message { text, .. }) => *text = new.as_str().into(),
            (DraftEdit::RemoveMessageImage { index }, Self::Message { images, .. }) => {
                names::remove_item(images, *index)
            }
            (DraftEdit::SetText { text: new }, Self::Reply { text, .. }) => text.clone_from(new),
            (DraftEdit::SetByHand { on }, Self::Reply { by_hand, .. }) => *by_hand = *on,
            (DraftEdit::AddCall { name, arguments }, Self::Reply { calls, by_hand, .. }) => {
                let sample =
                    || setup.tools.iter().flat_map(|tool| callable(tool)).find(|call| call.name == *name);
                let arguments = arguments.clone().or_else(|| sample().map(|call| call.arguments));
                calls.push(DraftCall {
                    name: name.clone(),
                    arguments: arguments.unwrap_or_else(|| "{}".to_owned()),
                });
                *by_hand = true;
            }
            (DraftEdit::RemoveCall { call }, Self::Reply { calls, .. }) => names::remove_item(calls, *call),
            (DraftEdit::Arguments { call, edit }, Self::Reply { calls, .. }) => {
                let call = calls.get_mut(*call).ok_or_else(moved_on)?;
                call.arguments = edit.apply(&call.arguments)?;
            }
            (DraftEdit::Search { query }, Self::Reply { searches, .. }) => {
                searches.push(Content::Search { query: query.clone(), found: search(setup, query)? });
            }
            (DraftEdit::RemoveSearch { index }, Self::Reply { searches, .. }) => {
                names::remove_item(searches, *index)
            }
            (DraftEdit::SetOutcome { call, outcome }, _) => {
                let mut answer = self.answer(*call).cloned().unwrap_or_default();
                if answer.text.is_empty() || &*answer.text == DECLINED {
                    answer.text = if *outcome == Outcome::Decline { DECLINED } else { "" }.into();
                }
                let untouched =
                    *outcome == Outcome::Result && answer.text.is_empty() && answer.images.is_empty();
                self.set_answer(*call, (!untouched).then_some(Answer { outcome: *outcome, ..answer }))?;
            }
            (DraftEdit::SetResult { call, text }, _) => {
                let answer = self.answer(*call).cloned().unwrap_or_default();
                self.set_answer(*call, Some(answer.with_text(text.as_str())))?;
            }
            (DraftEdit::RemoveImage { call, index }, _) => {
                let mut answer = self.answer(*call).cloned().ok_or_else(moved_on)?;
                names::remove_item(&mut answer.images, *index);
                self.set_answer(*call, Some(answer))?;
            }
            _ => return Err(moved_on()),
        }
        Ok(())
    }

    pub fn answer(&self, call: usize) -> Option<&Answer> {
        if let Self::Results { answers, .. } = self { answers.get(call)?.as_ref() } else { None }
    }

    pub fn set_answer(&mut self, call: usize, answer: Option<Answer>) -> Result<(), Error> {
        let size = |answer: &Answer| {
            answer.text.len() + answer.images.iter().map(|image| image.data.len()).sum::<usize>()
        };
        limits::check_size("The result", answer.as_ref().map_or(0, size), limits::RESULT_BYTES)?;
        let Self::Results { answers, confirmed } = self else { return Err(moved_on()) };
        *answers.get_mut(call).ok_or_else(moved_on)? = answer;
        *confirmed = false;
        Ok(())
    }

    /// The first call that still lacks a result. An error or a decline needs words.
    pub fn lacking(&self) -> Option<usize> {
        let Self::Results { answers, .. } = self else { return None };
        let given = |answer: &Answer| answer.outcome == Outcome::Result || !answer.text.trim().is_empty();
        answers.iter().position(|answer| !answer.as_ref().is_some_and(given))
    }

    /// The step as far as it is written, if anything is.
    pub fn preview(&self, steps: &[Arc<Step>], setup: &Arc<Setup>) -> Option<Step> {
        match (self, next(steps)) {
            (Self::Message { text, images }, _) => (!text.trim().is_empty() || !images.is_empty())
                .then(|| Step::Message { text: text.clone(), images: images.clone() }),
            (Self::Reply { text, calls, searches, .. }, _) => {
                let text = (!text.trim().is_empty()).then(|| Content::Text(text.clone()));
                let stop = if calls.is_empty() { Stop::Done } else { Stop::Calls };
                let calls = calls.iter().map(|call| Content::Call(call.to_call(setup)));
                let blocks: Vec<_> =
                    searches.iter().cloned().chain(text).chain(calls).map(Block::from).collect();
                (!blocks.is_empty()).then(|| {
                    Step::Reply(toolroom_dialect::link_reply(
                        Reply { blocks, stop, ..Reply::default() },
                        setup,
                        steps,
                    ))
                })
            }
            (Self::Results { answers, .. }, Next::Results(reply)) => {
                let result = |(call, answer): (&Call, &Option<Answer>)| {
                    Some(ToolResult { call: call.id.clone(), answer: answer.clone()? })
                };
                let results: Vec<_> = reply.calls().zip(answers).filter_map(result).collect();
                (!results.is_empty()).then_some(Step::Results { results })
            }
            (Self::Results { .. }, _) => None,
        }
    }
}

impl DraftCall {
    pub fn to_call(&self, setup: &Setup) -> Call {
        let plain = Call { name: self.name.clone(), arguments: self.arguments.clone(), ..Call::default() };
        let in_toolset = self.name.split_once('.').map(|(toolset, name)| Call {
            name: name.to_owned(),
            toolset: Some(toolset.to_owned()),
            ..plain.clone()
        });
        in_toolset.filter(|call| setup.tool_for(call).is_some()).unwrap_or(plain)
    }
}

impl From<&Call> for DraftCall {
    fn from(call: &Call) -> Self {
        let name = call.toolset.iter().chain([&call.name]).cloned().collect::<Vec<_>>().join(".");
        Self { name, arguments: call.arguments.clone() }
    }
}

/// The calls that someone playing the model can make to `tool`, each with arguments to start from.
pub fn callable(tool: &Tool) -> Vec<DraftCall> {
    let Some(provided) = &tool.provided else {
        return vec![DraftCall { name: tool.name.clone(), arguments: "{}".to_owned() }];
    };
    let calls = provided.offer().into_iter().flat_map(|offer| &offer.calls);
    calls
        .map(|(name, sample)| DraftCall { name: name.clone(), arguments: Json::from(sample).spaced() })
        .collect()
}

fn moved_on() -> Error {
    Error::new("The conversation has moved on from that step")
}
