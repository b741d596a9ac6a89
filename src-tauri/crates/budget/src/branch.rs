//! Tries a trimmed result in the middle of a conversation.

use toolroom_cycle::stepping::Cursor;
use toolroom_model::conversation::{Reply, Step, StepId, Tree};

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
        let copy = tree.step(original).map(|step| match Step::clone(step) {
            Step::Reply(reply) => Step::Reply(Reply { usage: None, origin: None, ..reply }),
            other => other,
        });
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
