//! The append-only tree of steps.

use std::sync::Arc;

use super::step::{Reply, Step};

/// A step's number, from 1 in the order taken. 0 is the empty conversation.
pub type StepId = usize;

/// Every step of every branch. No step is ever changed, and only undo takes the newest ones back.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Each step with its parent, at its id less one.
    nodes: Vec<(StepId, Arc<Step>)>,
}

impl Tree {
    /// Adds `step` below `parent`, unless the same step is there already.
    pub fn append(&mut self, parent: StepId, step: Step) -> StepId {
        let twin = self.children(parent).find(|&id| self.step(id).is_some_and(|known| repeats(known, &step)));
        twin.unwrap_or_else(|| self.push(parent, step))
    }

    pub fn push(&mut self, parent: StepId, step: Step) -> StepId {
        self.nodes.push((parent, Arc::new(step)));
        self.nodes.len()
    }

    /// The step taken last, which is also how many there are.
    pub fn newest(&self) -> StepId {
        self.nodes.len()
    }

    /// The tree as it was when it had that many steps.
    pub fn as_of(&self, newest: StepId) -> Self {
        Self { nodes: self.nodes.iter().take(newest).cloned().collect() }
    }

    pub fn step(&self, id: StepId) -> Option<&Arc<Step>> {
        Some(&self.nodes.get(id.checked_sub(1)?)?.1)
    }

    pub fn parent(&self, id: StepId) -> StepId {
        id.checked_sub(1).and_then(|index| self.nodes.get(index)).map_or(0, |(parent, _)| *parent)
    }

    pub fn children(&self, parent: StepId) -> impl Iterator<Item = StepId> {
        (parent + 1..=self.newest()).filter(move |&id| self.parent(id) == parent)
    }

    /// The ids from the first step down to `id`.
    pub fn path(&self, id: StepId) -> Vec<StepId> {
        let mut ids: Vec<_> =
            std::iter::successors(Some(id), |&id| Some(self.parent(id))).take_while(|&id| id != 0).collect();
        ids.reverse();
        ids
    }

    /// The history down to `id`.
    pub fn steps(&self, id: StepId) -> Vec<Arc<Step>> {
        self.path(id).into_iter().filter_map(|id| self.step(id).cloned()).collect()
    }

    /// Each branch's last step. A branch keeps its place in the order as it grows.
    pub fn leaves(&self) -> Vec<StepId> {
        let mut is_parent = vec![false; self.nodes.len() + 1];
        self.nodes.iter().for_each(|(parent, _)| is_parent[*parent] = true);
        let mut leaves: Vec<_> = (1..=self.newest()).filter(|&id| !is_parent[id]).collect();
        leaves.sort_by_cached_key(|&leaf| self.path(leaf));
        leaves
    }
}

/// A real model's reply is never a repeat: each one was asked for, and paid for.
fn repeats(known: &Step, new: &Step) -> bool {
    match (known, new) {
        (Step::Reply(known @ Reply { origin: None, .. }), Step::Reply(new @ Reply { origin: None, .. })) => {
            (&known.blocks, known.stop) == (&new.blocks, new.stop)
                && known.setup.as_ref().zip(new.setup.as_ref()).is_some_and(|(a, b)| a.sends_as(b))
        }
        (Step::Reply(_), _) => false,
        _ => known == new,
    }
}
