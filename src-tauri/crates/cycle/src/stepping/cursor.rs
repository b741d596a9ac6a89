//! The user's place in a conversation: which branch, how far along it, and what is half written.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::{Next, Step, StepId, Tree, next};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Answer;

use super::draft::{Draft, DraftCall};
use super::progress::Progress;

/// Moving a cursor never changes the tree, except by adding to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// The last step taken. The draft follows it.
    at: StepId,
    /// The end of the branch, which is beyond `at` after going back.
    leaf: StepId,
    /// What is written at the end of a branch, by the step that it follows.
    drafts: BTreeMap<StepId, Draft>,
    /// What is written in place of a step that was already taken, by that step. Branches that part there
    /// therefore each keep their own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    edits: BTreeMap<StepId, Draft>,
}

/// Something that the user has written and not taken.
pub struct Unfinished<'a> {
    /// The step that it follows.
    pub after: StepId,
    /// The step that it is an edit of.
    pub instead_of: Option<StepId>,
    pub draft: &'a Draft,
}

impl Cursor {
    /// At the end of the newest branch.
    pub fn at_end(tree: &Tree) -> Self {
        Self { at: tree.newest(), leaf: tree.newest(), ..Self::default() }
    }

    /// Takes `steps` in order. If the last one leaves a call unanswered, it stays a draft.
    pub fn replay(tree: &mut Tree, steps: Vec<Step>, setup: &Arc<Setup>) -> Self {
        let mut cursor = Self::default();
        let (count, mut history) = (steps.len(), Vec::new());
        for (index, step) in steps.into_iter().enumerate() {
            let draft = Draft::retaking(&step, &history);
            if index + 1 == count && draft.lacking().is_some() {
                cursor.drafts.insert(cursor.at, draft);
                break;
            }
            let step = if let Step::Reply(reply) = step {
                Step::Reply(toolroom_dialect::link_reply(reply, setup, &history))
            } else {
                step
            };
            cursor.at = tree.push(cursor.at, step);
            cursor.leaf = cursor.at;
            history.extend(tree.step(cursor.at).cloned());
        }
        cursor
    }

    /// Whether it points into `tree`. One read from a file that was merged or cut may not.
    pub fn fits(&self, tree: &Tree) -> bool {
        self.leaf <= tree.newest() && (self.at == 0 || tree.path(self.leaf).contains(&self.at))
    }

    /// This cursor with the change from `from` to `to` made in it. Whatever has changed since stands, and so a move
    /// cannot be carried once a reply has moved the cursor on.
    pub fn carry(&self, from: &Self, to: &Self) -> Option<Self> {
        let mut carried = self.clone();
        if (from.at, from.leaf) != (to.at, to.leaf) {
            (carried.at, carried.leaf) = (self.at == from.at).then_some((to.at, to.leaf))?;
        }
        let drafts = (&mut carried.drafts, &from.drafts, &to.drafts);
        for (now, from, to) in [drafts, (&mut carried.edits, &from.edits, &to.edits)] {
            for id in from.keys().chain(to.keys()) {
                if now.get(id) == from.get(id) {
                    now.remove(id);
                    now.extend(to.get(id).map(|draft| (*id, draft.clone())));
                }
            }
        }
        Some(carried)
    }

    pub fn at(&self) -> StepId {
        self.at
    }

    pub fn leaf(&self) -> StepId {
        self.leaf
    }

    /// The step that comes next on this branch, after going back.
    pub fn ahead(&self, tree: &Tree) -> Option<StepId> {
        tree.path(self.leaf).into_iter().find(|&id| tree.parent(id) == self.at)
    }

    /// What the user has written, or else the step ahead, ready to be taken again or changed.
    pub fn draft(&self, tree: &Tree) -> Draft {
        let steps = tree.steps(self.at);
        let written = self.written(tree).filter(|draft| draft.fits(&steps)).cloned();
        written.unwrap_or_else(|| match self.ahead(tree).and_then(|id| tree.step(id)) {
            Some(step) => Draft::retaking(step, &steps),
            None => Draft::blank(&steps),
        })
    }

    /// What the user has written at this place and not taken yet.
    pub fn written(&self, tree: &Tree) -> Option<&Draft> {
        self.ahead(tree).and_then(|id| self.edits.get(&id)).or_else(|| self.drafts.get(&self.at))
    }

    /// All that is written and not taken, on any branch.
    pub fn unfinished(&self, tree: &Tree) -> Vec<Unfinished<'_>> {
        let new = self.drafts.iter().filter(|(after, draft)| **after <= tree.newest() && !draft.is_blank());
        let edits = self.edits.keys().filter_map(|&id| {
            Some(Unfinished { after: tree.parent(id), instead_of: Some(id), draft: self.edit_of(tree, id)? })
        });
        edits.chain(new.map(|(&after, draft)| Unfinished { after, instead_of: None, draft })).collect()
    }

    /// What is written in place of a step, unless that is nothing or only repeats the step.
    fn edit_of(&self, tree: &Tree, id: StepId) -> Option<&Draft> {
        let draft = self.edits.get(&id).filter(|draft| !draft.is_blank())?;
        let (step, before) = (tree.step(id)?, tree.steps(tree.parent(id)));
        (draft.fits(&before) && !draft.says_the_same_as(&Draft::retaking(step, &before))).then_some(draft)
    }

    /// The calls in every reply that is being written.
    pub fn written_calls(&mut self) -> impl Iterator<Item = &mut DraftCall> {
        let all = self.drafts.values_mut().chain(self.edits.values_mut());
        all.filter_map(|draft| if let Draft::Reply { calls, .. } = draft { Some(calls) } else { None })
            .flatten()
    }

    /// Whether anything is written and not taken, at any place.
    pub fn has_drafts(&self) -> bool {
        self.drafts.values().any(|draft| !draft.is_blank()) || !self.edits.is_empty()
    }

    pub fn set_draft(&mut self, tree: &Tree, draft: Draft) {
        self.discard_draft(tree);
        match self.ahead(tree) {
            Some(id) => self.edits.insert(id, draft),
            None => self.drafts.insert(self.at, draft),
        };
    }

    pub fn discard_draft(&mut self, tree: &Tree) {
        self.drafts.remove(&self.at);
        if let Some(id) = self.ahead(tree) {
            self.edits.remove(&id);
        }
    }

    /// Ties to this branch each draft that one of its steps now stands in place of. That happens when a reply
    /// arrives, and in a file that has no `edits`.
    fn tie_drafts_to_branch(&mut self, tree: &Tree) {
        for id in tree.path(self.leaf) {
            if let Some(draft) = self.drafts.remove(&tree.parent(id)) {
                self.edits.insert(id, draft);
            }
        }
    }

    /// This cursor, moved to just after `id`.
    pub fn moved_to(&self, tree: &Tree, id: StepId) -> Self {
        let mut there = self.clone();
        there.visit(tree, id);
        there
    }

    /// Answers a call of the reply at `at`, wherever the user has gone since.
    pub fn answer_at(&mut self, tree: &Tree, at: StepId, call: usize, answer: Answer) -> Result<(), Error> {
        let mut there = self.moved_to(tree, at);
        let mut draft = there.draft(tree);
        draft.set_answer(call, Some(answer))?;
        there.set_draft(tree, draft);
        (self.drafts, self.edits) = (there.drafts, there.edits);
        Ok(())
    }

    pub fn progress(&self, tree: &Tree) -> Progress {
        let begun = match self.draft(tree) {
            draft @ Draft::Message { .. } => !draft.is_blank(),
            Draft::Results { confirmed, .. } => confirmed,
            Draft::Reply { .. } => false,
        };
        Progress::of(&tree.steps(self.at), begun)
    }

    /// The history of the next request: what is taken, and the question or results being written.
    pub fn history(&self, tree: &Tree, setup: &Arc<Setup>) -> Vec<Arc<Step>> {
        let mut steps = tree.steps(self.at);
        let written = self.draft(tree).preview(&steps, setup).filter(|step| step.reply().is_none());
        steps.extend(written.map(Arc::new));
        steps
    }

    /// One press: takes the draft as a step, or at step 3 confirms its results.
    pub fn advance(&mut self, tree: &mut Tree, setup: &Arc<Setup>) -> Result<(), Error> {
        let (mut draft, steps) = (self.draft(tree), tree.steps(self.at));
        if let (Some(index), Next::Results(reply)) = (draft.lacking(), next(&steps))
            && let Some(call) = reply.calls().nth(index)
        {
            bail!("`{}` ({}) has no result yet. Give it a result, an error or a decline", call.name, call.id);
        }
        if let Draft::Results { confirmed: confirmed @ false, .. } = &mut draft {
            *confirmed = true;
            self.set_draft(tree, draft);
            return Ok(());
        }
        match (draft.preview(&steps, setup), draft) {
            (Some(step), _) => {
                self.discard_draft(tree);
                self.take(tree, self.at, step);
            }
            (None, Draft::Reply { .. }) => bail!("Write the model's text, or add a call"),
            (None, _) => bail!("Write a question first"),
        }
        Ok(())
    }

    /// Adds `step` below `parent` and moves to it.
    pub fn take(&mut self, tree: &mut Tree, parent: StepId, step: Step) {
        let id = tree.append(parent, step);
        self.visit(tree, id);
    }

    /// Moves to just after `id`, staying on this branch if it passes there.
    pub fn visit(&mut self, tree: &Tree, id: StepId) {
        if id > tree.newest() {
            return;
        }
        self.at = id;
        if !self.fits(tree) {
            self.tie_drafts_to_branch(tree);
            self.leaf = tree.leaves().into_iter().rfind(|&leaf| tree.path(leaf).contains(&id)).unwrap_or(id);
            self.tie_drafts_to_branch(tree);
        }
    }

    /// One of the five steps back.
    pub fn back(&mut self, tree: &Tree) {
        if !self.confirm(tree, false) {
            self.at = tree.parent(self.at);
            self.confirm(tree, true);
        }
    }

    /// One of the five steps forward along this branch. Nothing is sent.
    pub fn forward(&mut self, tree: &Tree) {
        let Some(id) = self.ahead(tree) else { return };
        if !self.confirm(tree, true) {
            self.confirm(tree, false);
            self.at = id;
        }
    }

    /// Goes back to just before `id`, to change it or to go on changing it. Taking the changed step makes a branch.
    pub fn edit(&mut self, tree: &Tree, id: StepId) {
        let Some(step) = tree.step(id) else { return };
        self.visit(tree, id);
        self.at = tree.parent(id);
        let mut draft =
            self.edit_of(tree, id).cloned().unwrap_or_else(|| Draft::retaking(step, &tree.steps(self.at)));
        if let Draft::Reply { by_hand, .. } = &mut draft {
            *by_hand = true;
        }
        self.set_draft(tree, draft);
    }

    /// Goes back to just before `id`, to take that step afresh. An unfinished edit of it stays.
    pub fn retry(&mut self, tree: &Tree, id: StepId) {
        self.visit(tree, tree.parent(id));
        let unfinished = self.ahead(tree).and_then(|ahead| self.edit_of(tree, ahead)).cloned();
        let mut draft = unfinished.unwrap_or_else(|| Draft::blank(&tree.steps(self.at)));
        if let Draft::Reply { by_hand, .. } = &mut draft {
            *by_hand = false;
        }
        self.set_draft(tree, draft);
    }

    /// Moves between steps 3 and 4. Says whether that changed anything.
    fn confirm(&mut self, tree: &Tree, wanted: bool) -> bool {
        let mut draft = self.draft(tree);
        let possible = !wanted || draft.lacking().is_none();
        match &mut draft {
            Draft::Results { confirmed, .. } if possible && *confirmed != wanted => *confirmed = wanted,
            _ => return false,
        }
        // A draft that only repeats the step ahead is not worth keeping.
        self.discard_draft(tree);
        if draft != self.draft(tree) {
            self.set_draft(tree, draft);
        }
        true
    }
}
