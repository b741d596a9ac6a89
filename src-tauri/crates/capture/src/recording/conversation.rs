//! A conversation as it is worked out from a recording's exchanges.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_model::conversation::{Reply, Step, StepId, Tree};
use toolroom_model::setup::Setup;

use super::ExchangeId;
use crate::marks::Marks;

#[derive(Clone, Default)]
pub struct Conversation {
    /// The start of its first question.
    pub title: String,
    pub marks: Marks,
    pub tree: Tree,
    /// One for each request, in order.
    pub turns: Vec<Turn>,
    /// It is from a log that does not have all of its exchanges as they went over the wire.
    pub(crate) is_retold: bool,
    /// The model read something, such as a document, that its steps do not hold.
    pub(crate) has_left_out: bool,
}

/// One request in a conversation.
#[derive(Clone)]
pub struct Turn {
    pub exchange: ExchangeId,
    /// The last step of its history.
    pub after: StepId,
    /// The one that the agent got.
    pub reply: Option<StepId>,
    pub setup: Arc<Setup>,
    /// The agent had dropped or changed earlier steps, so the way to `after` is not the history that it sent.
    pub is_rewritten: bool,
}

/// Where a request's history ends, or where its reply is.
#[derive(Clone)]
pub struct Place {
    /// The conversation's number.
    pub conversation: usize,
    pub step: StepId,
    pub setup: Arc<Setup>,
    /// The id by which the agent may refer to the reply.
    pub provider_id: Option<String>,
}

impl Conversation {
    /// Adds the steps that `copy` lacks, and gives the id there of each step here, by its own id.
    pub fn copy_into(&self, copy: &mut Tree) -> Vec<StepId> {
        let (mut ids, mut taken) = (vec![0], HashSet::new());
        for (id, step) in (1..=self.tree.newest()).filter_map(|id| Some((id, self.tree.step(id)?))) {
            let parent = ids[self.tree.parent(id)];
            let is_twin =
                |id: &StepId| !taken.contains(id) && copy.step(*id).is_some_and(|known| is_same(known, step));
            let twin = copy.children(parent).find(is_twin);
            let own = twin.unwrap_or_else(|| copy.push(parent, Step::clone(step)));
            taken.insert(own);
            ids.push(own);
        }
        ids
    }
}

/// A copy that was stored has its setups as they were sent, which is not quite as they are read.
fn is_same(a: &Step, b: &Step) -> bool {
    fn said(reply: &Reply) -> impl PartialEq + '_ {
        (&reply.blocks, reply.stop, &reply.detail, reply.usage)
    }
    match (a, b) {
        (Step::Reply(a), Step::Reply(b)) => said(a) == said(b),
        _ => a == b,
    }
}
