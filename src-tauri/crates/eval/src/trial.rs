//! One trial of a check: the tool cycle, with saved results, until it can be graded.

use std::sync::Arc;

use toolroom_cycle::{Action, Cycle, Halt, Replies, SavedOnly};
use toolroom_model::conversation::{Reply, Step};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::check::{Check, Expect, MOST_REPLIES};

use crate::Grade;

/// A trial that is under way. Its caller sends [`RunningTrial::request`] for as long as there is no grade.
pub struct RunningTrial {
    expect: Expect,
    cycle: Cycle<SavedOnly>,
    /// How many steps the check itself brought.
    start: usize,
}

impl RunningTrial {
    pub fn new(check: &Check, setup: &Setup) -> Self {
        let (expect, (setup, steps)) = (check.as_sent(setup).expect.clone(), check.start(setup));
        let (start, replies) = (steps.len(), Replies::Model { limit: MOST_REPLIES as u32 });
        Self { expect, cycle: Cycle::new(setup, steps, replies, SavedOnly), start }
    }

    /// Goes on until the model must be asked, or else returns the grade.
    pub fn advance(&mut self) -> Option<Grade> {
        if let Some(grade) = crate::grade::grade_replies(&self.expect, &self.request(), self.start) {
            return Some(grade);
        }
        let halt = loop {
            match self.cycle.step() {
                Action::Request => return None,
                Action::Answer(..) | Action::SendResults => {}
                Action::Fetch(call) => break Halt::NoResult(call),
                Action::Halt(halt) => break halt,
            }
        };
        Some(match halt {
            Halt::RequestLimit => Grade::failed(format!("There is no answer after {MOST_REPLIES} replies")),
            Halt::NoResult(call) | Halt::StoppedAt(call) => Grade::ungraded(format!(
                "`{}` has no saved result for {}, so the check cannot go on",
                call.name, call.arguments
            )),
            Halt::UsersTurn => Grade::ungraded("The check needs a prompt".to_owned()),
        })
    }

    pub fn request(&self) -> Request<'_> {
        self.cycle.request()
    }

    pub fn add_reply(&mut self, reply: Reply) {
        self.cycle.add_reply(reply);
    }

    /// What has followed the prompt.
    pub fn steps(&self) -> &[Arc<Step>] {
        &self.request().steps[self.start..]
    }
}
