//! The tool cycle. [`stepping`] moves through a conversation by hand, [`review`] judges a reply, and [`Driver`] runs
//! the cycle on for Step, `toolroom run` and checks alike. It knows nothing of projects, and sends nothing.
//!
//! The driver names the next [`Action`], and its caller carries that out and asks again. Callers differ
//! only in the two sources that they give it: where [`Replies`] come from, and where [`Results`] do.

mod in_memory;
pub mod review;
pub mod stepping;
#[cfg(test)]
mod tests;

use toolroom_model::conversation;
use toolroom_model::conversation::{Call, Next};
use toolroom_model::request::Request;
use toolroom_model::tool::{Answer, Outcome, Tool};
use toolroom_schema::arguments;

pub use in_memory::Cycle;

/// Where replies come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Replies {
    /// A model, which is sent at most `limit` requests.
    Model { limit: u32 },
    /// The user, who plays the model.
    User,
}

/// Where results come from, besides the mistakes in a call and the results that are saved with its tool.
/// `tool` is absent for a call to a tool that does not exist.
pub trait Results {
    /// Whether the cycle stops at a reply with this call, before it answers any of that reply's calls.
    fn stops_at(&self, _call: &Call, _tool: Option<&Tool>) -> bool {
        false
    }

    /// An answer that stands in place of any other, even if the call is invalid.
    fn fixed(&self, _call: &Call) -> Option<Answer> {
        None
    }

    /// Whether the caller will fetch a result for a call that no saved result matches.
    fn fetches(&self, _tool: Option<&Tool>, _is_valid: bool) -> bool {
        false
    }
}

/// The source that adds nothing to the saved results.
pub struct SavedOnly;

impl Results for SavedOnly {}

/// What the caller does next.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Send the request, and append the reply.
    Request,
    /// Give this answer to the first call that has none.
    Answer(Call, Answer),
    /// Fetch an answer for the first call that has none.
    Fetch(Call),
    /// Append the results, which are now complete.
    SendResults,
    Halt(Halt),
}

/// Why the cycle goes no further.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// The model has answered, or the user must write the next message or reply.
    UsersTurn,
    /// The model has been sent as many requests as it may be.
    RequestLimit,
    /// The source of results stops at this call.
    StoppedAt(Call),
    /// Nothing answers this call.
    NoResult(Call),
}

/// Decides each step of one cycle, and counts its requests.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    replies: Replies,
    requests: u32,
}

impl Driver {
    pub fn new(replies: Replies) -> Self {
        Self { replies, requests: 0 }
    }

    /// How many requests it has asked for.
    pub fn requests(&self) -> u32 {
        self.requests
    }

    fn is_at_limit(&self) -> bool {
        self.replies == Replies::Model { limit: self.requests }
    }

    /// `request` holds the history so far, with today's tools. If that ends with calls, `unanswered` is the
    /// position of the first one that has no answer yet.
    pub fn next(&mut self, request: &Request, unanswered: Option<usize>, results: &impl Results) -> Action {
        match conversation::next(request.steps) {
            Next::Message | Next::Nothing => Action::Halt(Halt::UsersTurn),
            Next::Reply if self.replies == Replies::User => Action::Halt(Halt::UsersTurn),
            Next::Reply if self.is_at_limit() => Action::Halt(Halt::RequestLimit),
            Next::Reply => {
                self.requests += 1;
                Action::Request
            }
            Next::Results(reply) => {
                let stop = reply.calls().find(|call| results.stops_at(call, tool_for(call, request)));
                match (stop, unanswered.and_then(|index| reply.calls().nth(index))) {
                    (Some(call), _) => Action::Halt(Halt::StoppedAt(call.clone())),
                    (None, Some(call)) => answer(call, request, results),
                    (None, None) => Action::SendResults,
                }
            }
        }
    }
}

fn answer(call: &Call, request: &Request, results: &impl Results) -> Action {
    if let Some(answer) = results.fixed(call) {
        return Action::Answer(call.clone(), answer);
    }
    // A call is judged by the tools that the model was given, which may have been edited since.
    let findings = review::review_call(call, Request::answered_by(request.steps).as_ref().unwrap_or(request));
    if findings.iter().any(|finding| finding.rule == "incomplete-call") {
        return Action::Halt(Halt::NoResult(call.clone()));
    }
    let mistakes = arguments::as_error_result(&findings).map(|text| Answer::plain(Outcome::Error, &text));
    let tool = tool_for(call, request);
    let saved =
        tool.and_then(|tool| tool.saved_for(&toolroom_dialect::restored_arguments(request.setup, call)));
    if saved.is_none() && results.fetches(tool, mistakes.is_none()) {
        return Action::Fetch(call.clone());
    }
    match mistakes.or_else(|| Some(saved?.answer.clone())) {
        Some(answer) => Action::Answer(call.clone(), answer),
        None => Action::Halt(Halt::NoResult(call.clone())),
    }
}

fn tool_for<'a>(call: &Call, request: &Request<'a>) -> Option<&'a Tool> {
    request.setup.tool_for(call).map(|tool| &**tool)
}
