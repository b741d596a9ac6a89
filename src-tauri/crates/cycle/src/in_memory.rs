//! A cycle that keeps its own history, for callers that have no conversation on show.

use std::sync::Arc;

use toolroom_model::conversation;
use toolroom_model::conversation::{Call, Next, Reply, Step, ToolResult};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Answer;

use crate::{Action, Driver, Halt, Replies, Results};

/// A [`Driver`] with a history. Its caller has only to supply the replies, and the results that it fetches.
pub struct Cycle<R> {
    driver: Driver,
    source: R,
    setup: Arc<Setup>,
    steps: Vec<Arc<Step>>,
    /// The answers so far to the calls of the last reply.
    results: Vec<ToolResult>,
}

impl<R: Results> Cycle<R> {
    pub fn new(setup: Arc<Setup>, steps: Vec<Arc<Step>>, replies: Replies, results: R) -> Self {
        Self { driver: Driver::new(replies), source: results, setup, steps, results: Vec::new() }
    }

    /// The history so far, as the request that would be sent.
    pub fn request(&self) -> Request<'_> {
        Request { setup: &self.setup, steps: &self.steps }
    }

    pub fn requests(&self) -> u32 {
        self.driver.requests()
    }

    /// Takes one step. [`Action::Answer`] and [`Action::SendResults`] are already done when they are returned.
    pub fn step(&mut self) -> Action {
        let unanswered = match conversation::next(&self.steps) {
            // Nobody would see results that cannot be sent, so none is fetched for them.
            Next::Results(_) if self.driver.is_at_limit() => return Action::Halt(Halt::RequestLimit),
            Next::Results(_) => Some(self.results.len()),
            _ => None,
        };
        let request = Request { setup: &self.setup, steps: &self.steps };
        let action = self.driver.next(&request, unanswered, &self.source);
        match &action {
            Action::Answer(call, answer) => self.add_result(call, answer.clone()),
            Action::SendResults => {
                self.steps.push(Arc::new(Step::Results { results: std::mem::take(&mut self.results) }));
            }
            Action::Request | Action::Fetch(_) | Action::Halt(_) => {}
        }
        action
    }

    /// Completes an [`Action::Request`].
    pub fn add_reply(&mut self, reply: Reply) {
        self.steps.push(Arc::new(Step::Reply(toolroom_dialect::link_reply(reply, &self.setup, &self.steps))));
    }

    /// Completes an [`Action::Fetch`].
    pub fn add_result(&mut self, call: &Call, answer: Answer) {
        self.results.push(ToolResult { call: call.id.clone(), answer });
    }
}
