//! A request before it takes the form of a dialect: a setup and a history.

use std::collections::HashMap;
use std::sync::Arc;

use crate::conversation::{Block, Call, Step};
use crate::setup::{Setup, same_tools};
use crate::tool::Tool;

/// One request: the model remembers nothing, so this is all that it sees.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub setup: &'a Setup,
    pub steps: &'a [Arc<Step>],
}

/// A component of a request. Dialects mark where each stands, and counters say what each costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    System,
    /// By its index in the setup.
    Tool(usize),
    Output,
    /// A message, a block of a reply or a result: the step's index, and its own within the step.
    Item(usize, usize),
}

impl<'a> Request<'a> {
    /// The request that the last of `steps` answered, if that is a reply.
    pub fn answered_by(steps: &'a [Arc<Step>]) -> Option<Self> {
        let (last, before) = steps.split_last()?;
        Some(Self { setup: last.reply()?.setup.as_ref()?, steps: before })
    }

    /// Tells of each part whether it is new, or was in the request before this one as it is now.
    pub fn novelty(&self) -> impl Fn(Part) -> bool {
        let last_reply = self.steps.iter().rposition(|step| step.reply().is_some());
        let before = last_reply.and_then(|index| Self::answered_by(&self.steps[..=index]));
        let sent: HashMap<_, _> =
            before.iter().flat_map(|before| &before.setup.tools).map(|tool| (&tool.name, tool)).collect();
        let now = self.setup;
        move |part| {
            before.is_none_or(|before| match part {
                Part::System => before.setup.system != now.system,
                Part::Tool(index) => {
                    !sent.get(&now.tools[index].name).is_some_and(|then| then.sends_as(&now.tools[index]))
                }
                Part::Output => !same_tools(before.setup.output.as_slice(), now.output.as_slice()),
                Part::Item(step, _) => step >= before.steps.len(),
            })
        }
    }

    /// The call with this id in the last reply before `step`, and its block.
    pub fn call(&self, step: usize, id: &str) -> Option<(&'a Call, &'a Block)> {
        let reply = self.steps[..step].iter().rev().find_map(|step| step.reply())?;
        reply.blocks.iter().find_map(|block| Some((block.call().filter(|call| call.id == id)?, block)))
    }

    /// Whether a step adds this tool before any removes it, so that it starts out hidden.
    pub fn arrives_later(&self, tool: &Tool) -> bool {
        self.changes_to(tool).next() == Some(true)
    }

    /// Whether the last step to name this tool removed it.
    pub fn was_removed(&self, tool: &Tool) -> bool {
        self.changes_to(tool).last() == Some(false)
    }

    /// Whether the model can see this tool now: not removed, and if deferred, found or added.
    pub fn offers(&self, tool: &Tool) -> bool {
        self.changes_to(tool).last().unwrap_or_else(|| !tool.options.defer || self.found(tool))
    }

    /// Whether a search has found this tool.
    pub fn found(&self, tool: &Tool) -> bool {
        self.steps.iter().filter_map(|step| step.reply()).any(|reply| reply.found(&tool.name))
    }

    /// True for each step that adds the tool, and false for each that removes it.
    fn changes_to(&self, tool: &Tool) -> impl Iterator<Item = bool> {
        self.steps.iter().filter_map(|step| match &**step {
            Step::Tools { added, .. } if added.contains(&tool.name) => Some(true),
            Step::Tools { removed, .. } if removed.contains(&tool.name) => Some(false),
            _ => None,
        })
    }
}
