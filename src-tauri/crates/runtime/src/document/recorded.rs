//! A recording's conversation is in the document only as a copy, while it is on show or has the user's own steps.

use toolroom_capture::recording;
use toolroom_cycle::stepping::Cursor;
use toolroom_model::conversation::StepId;

use super::{Conversation, Document, RECORDING_PREFIX, Trees, title_of};

/// The id of the copy of a recording's conversation with that number.
pub fn recorded_id(recording: &str, number: usize) -> String {
    format!("{RECORDING_PREFIX}{recording}.{number}")
}

/// The recording and the number, if `id` is such a copy's.
pub fn recorded_in(id: &str) -> Option<(&str, usize)> {
    let (recording, number) = id.strip_prefix(RECORDING_PREFIX)?.rsplit_once('.')?;
    Some((recording, number.parse().ok()?))
}

impl Document {
    /// Adds the copy, with its cursor at its end, or else the steps that it lacks. Gives the id there of each of
    /// `recorded`'s steps.
    pub fn open_recorded(
        &mut self,
        trees: &mut Trees,
        recording: &str,
        number: usize,
        recorded: &recording::Conversation,
    ) -> Vec<StepId> {
        let id = recorded_id(recording, number);
        let is_open = self.position(&id).is_ok();
        let tree = trees.entry(id.clone()).or_default();
        let ids = recorded.copy_into(tree);
        if !is_open {
            let (mut cursor, last) = (Cursor::default(), recorded.turns.last());
            cursor.visit(tree, last.map_or(0, |turn| ids[turn.reply.unwrap_or(turn.after)]));
            self.conversations.push(Conversation { id, title: title_of(&recorded.title), cursor });
        }
        ids
    }

    /// Drops the copy, unless it is on show or has anything of the user's. Says whether it did.
    pub fn close_recorded(
        &mut self,
        trees: &mut Trees,
        id: &str,
        recorded: &recording::Conversation,
    ) -> bool {
        let (Ok(index), Some(tree)) = (self.position(id), trees.get(id)) else { return false };
        let Conversation { title, cursor, .. } = &self.conversations[index];
        let is_untouched = self.selection.conversation != id
            && *title == title_of(&recorded.title)
            && !cursor.has_drafts()
            && recorded
                .copy_into(&mut tree.clone())
                .into_iter()
                .filter(|&step| (1..=tree.newest()).contains(&step))
                .count()
                == tree.newest();
        if is_untouched {
            self.conversations.remove(index);
        }
        is_untouched
    }
}
