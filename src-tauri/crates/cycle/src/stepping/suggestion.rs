//! Suggests what to write at a blank step, so that someone new can go through the cycle with one button.
//! No model is asked: a suggestion is made from the schemas, the saved results and the words of the question.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use toolroom_json::names::words;
use toolroom_json::{Error, Json, bail};
use toolroom_model::conversation::{Call, Next, Step, ToolResult, next};
use toolroom_model::request::Request;
use toolroom_model::setup::{Setup, ToolChoice};
use toolroom_model::tool::{Answer, Outcome, Tool};
use toolroom_schema::arguments;

use super::draft::{Draft, DraftCall};
use crate::review;

const MADE_UP_RESULT: &str = r#"{"status": "ok"}"#;
const SHOWN_BYTES: usize = 300;

/// What is suggested for the step that is being written.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Suggestion {
    Call {
        name: String,
        arguments: String,
    },
    Answer {
        text: String,
    },
    /// In the order of the calls.
    Results {
        results: Vec<SuggestedResult>,
    },
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct SuggestedResult {
    source: ResultSource,
    /// The start of its text.
    text: String,
    #[serde(skip)]
    #[cfg_attr(feature = "codegen", ts(skip))]
    answer: Answer,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
enum ResultSource {
    Saved {
        name: String,
    },
    MadeUp,
    /// It is an error that lists what is wrong with the call.
    Mistakes,
}

/// There is none for a question, or once anything is written.
pub fn suggest(draft: &Draft, request: &Request) -> Option<Suggestion> {
    if !draft.is_blank() {
        return None;
    }
    match (draft, next(request.steps)) {
        (Draft::Results { .. }, Next::Results(reply)) => {
            Some(Suggestion::Results { results: reply.calls().map(|call| result(call, request)).collect() })
        }
        (Draft::Reply { .. }, _) => match &**request.steps.last()? {
            Step::Results { results } => Some(answer(results, request.setup)),
            _ => call(request.steps.iter().rev().find_map(|step| step.message())?, request),
        },
        _ => None,
    }
}

impl Draft {
    pub fn use_suggestion(&mut self, request: &Request) -> Result<(), Error> {
        match (suggest(self, request), self) {
            (Some(Suggestion::Call { name, arguments }), Self::Reply { calls, .. }) => {
                calls.push(DraftCall { name, arguments })
            }
            (Some(Suggestion::Answer { text: suggested }), Self::Reply { text, .. }) => *text = suggested,
            (Some(Suggestion::Results { results }), Self::Results { answers, .. }) => {
                *answers = results.into_iter().map(|result| Some(result.answer)).collect()
            }
            _ => bail!("Nothing is suggested for this step"),
        }
        Ok(())
    }
}

/// Plausible arguments for a call to `tool`, with values from `question` where they fit.
pub fn sample_arguments(tool: &Tool, question: &str) -> String {
    Json::from(&arguments::sample(&tool.schema, question)).spaced()
}

/// A call to the tool that shares the most words with the question. A word in its name counts three times.
fn call(question: &str, request: &Request) -> Option<Suggestion> {
    let asked: HashSet<_> = words(question).into_iter().filter(|word| word.len() > 3).collect();
    let shared = |text: &str| HashSet::<_>::from_iter(words(text)).intersection(&asked).count();
    let settings = &request.setup.settings;
    let may_be_called = |tool: &&Arc<Tool>| match &settings.tool_choice {
        ToolChoice::None => false,
        ToolChoice::Tool(name) => *name == tool.name,
        ToolChoice::Auto | ToolChoice::Any => {
            settings.allowed_tools.is_empty() || settings.allowed_tools.contains(&tool.name)
        }
    };
    let tools = request.setup.tools.iter().filter(|tool| tool.provided.is_none() && request.offers(tool));
    // In reverse, so that the first tool wins a tie.
    let tool = tools
        .filter(may_be_called)
        .rev()
        .max_by_key(|tool| 3 * shared(&tool.name) + shared(&tool.description))?;
    Some(Suggestion::Call { name: tool.name.clone(), arguments: sample_arguments(tool, question) })
}

/// A call that is cut off, invalid or to no tool must not be run, so it gets its mistakes as an error.
fn result(call: &Call, request: &Request) -> SuggestedResult {
    let (setup, answered) = (request.setup, Request::answered_by(request.steps));
    let mistakes =
        arguments::as_error_result(&review::review_call(call, answered.as_ref().unwrap_or(request)));
    let tool = setup.tool_for(call);
    let saved = tool.and_then(|tool| tool.saved_for(&toolroom_dialect::restored_arguments(setup, call)));
    let (source, answer) = match (mistakes, saved) {
        (Some(text), _) => (ResultSource::Mistakes, Answer::plain(Outcome::Error, &text)),
        (None, Some(saved)) => (ResultSource::Saved { name: saved.name.clone() }, saved.answer.clone()),
        (None, None) => {
            let sample = tool
                .and_then(|tool| Some(Json::from(&arguments::sample(tool.output_schema()?, "")).spaced()));
            (
                ResultSource::MadeUp,
                Answer::plain(Outcome::Result, sample.as_deref().unwrap_or(MADE_UP_RESULT)),
            )
        }
    };
    SuggestedResult { source, text: start_of(&answer.text), answer }
}

fn answer(results: &[ToolResult], setup: &Setup) -> Suggestion {
    let said = Vec::from_iter(results.iter().map(|result| start_of(&result.answer.text))).join(" ");
    let succeeded = results.iter().any(|result| result.answer.outcome == Outcome::Result);
    let text = match &setup.output {
        Some(format) => sample_arguments(format, ""),
        None if succeeded => format!("Here is what I found: {said}"),
        None => format!("That did not work: {said}"),
    };
    Suggestion::Answer { text }
}

fn start_of(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(SHOWN_BYTES)];
    format!("{start}{}", if start.len() < text.len() { "…" } else { "" })
}
