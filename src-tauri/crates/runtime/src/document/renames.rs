//! Carries renames into what a document keeps beside its project.

use std::sync::Arc;

use toolroom_project::check::Check;
use toolroom_project::{Project, Rename};

use super::{Document, is_recording};

impl Document {
    pub(super) fn follow_renames(&mut self) {
        for renamed in std::mem::take(&mut self.project.new_renames.0) {
            self.offered_checks.iter_mut().for_each(|check| renamed.check(check));
            if let Some(draft) = self.tool_drafts.get_mut(&renamed.tool())
                && let Some(arguments) = renamed.arguments(&draft.arguments)
            {
                draft.arguments = arguments.into();
            }
            // An agent's conversation has that agent's names.
            for conversation in self.conversations.iter_mut().filter(|known| !is_recording(&known.id)) {
                conversation
                    .cursor
                    .written_calls()
                    .for_each(|call| renamed.call(&mut call.name, &mut call.arguments));
            }
            Arc::make_mut(&mut self.renames).push(renamed.rename.clone());
        }
    }

    /// Follows the `renames` that undo or redo has just made in the tools of `before`. They have reached all that the
    /// `known` document had, but not the checks that have arrived since.
    pub fn follow_undone_renames(&mut self, before: &Self, known: &Self, renames: &[Rename]) {
        self.renames = before.renames.clone();
        if renames.is_empty() {
            return;
        }
        Arc::make_mut(&mut self.renames).extend_from_slice(renames);
        let made = Project { checks: Vec::new(), ..before.project.clone() }.renamed(renames).new_renames.0;
        let has_arrived = |check: &&mut Arc<Check>| !known.offered_checks.contains(check);
        for check in self.offered_checks.iter_mut().filter(has_arrived) {
            made.iter().for_each(|renamed| renamed.check(check));
        }
    }
}
