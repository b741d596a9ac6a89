//! Tries a trimmed result in the middle of a conversation.

use std::sync::Arc;

use toolroom_cycle::stepping::Cursor;
use toolroom_model::conversation::{Reply, Step, StepId, Tree};

use crate::calculator::Memos;

/// Makes a branch that has `step` in place of the step `id` of the cursor's branch, followed by copies of the later
/// steps, and moves the cursor to the same place on it. Says whether there were any later steps.
///
/// No provider wrote the copied replies for this history, or counted it. So they become replies written by hand,
/// without usage and without the signatures that a provider would refuse.
pub fn branch_with(cursor: &mut Cursor, tree: &mut Tree, id: StepId, step: Step) -> bool {
    let later: Vec<_> = tree.path(cursor.leaf()).into_iter().skip_while(|&own| own != id).skip(1).collect();
    let (draft, mut leaf) = (cursor.draft(tree), tree.append(tree.parent(id), step));
    if leaf == id {
        return false;
    }
    let mut at = leaf;
    for &original in &later {
        let copy = tree.step(original).map(|step| by_hand(step));
        leaf = copy.map_or(leaf, |copy| tree.append(leaf, copy));
        if original == cursor.at() {
            at = leaf;
        }
    }
    cursor.visit(tree, leaf);
    cursor.visit(tree, at);
    if draft != cursor.draft(tree) {
        cursor.set_draft(tree, draft);
    }
    !later.is_empty()
}

fn by_hand(step: &Step) -> Step {
    match step.clone() {
        Step::Reply(reply) => Step::Reply(Reply { usage: None, origin: None, ..reply }),
        other => other,
    }
}

impl Memos {
    /// The history that [`branch_with`] makes of `steps` when the result of `call` in step `at` becomes `text`.
    pub fn branched(
        &mut self,
        steps: &[Arc<Step>],
        at: usize,
        call: &str,
        text: &Arc<str>,
    ) -> Vec<Arc<Step>> {
        let mut branch = steps.to_vec();
        if let Step::Results { results } = Arc::make_mut(&mut branch[at]) {
            for result in results.iter_mut().filter(|result| result.call == call) {
                result.answer.text = text.clone();
            }
        }
        for step in branch[at..].iter_mut().filter(|step| step.reply().is_some()) {
            *step = self.copies.get(step, (), || Arc::new(by_hand(step)));
        }
        branch
    }
}
