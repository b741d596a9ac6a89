//! The editable lists whose rows have no ids of their own, and how each edit moves the ids that they are given.
//!
//! The page keys its rows by these ids, so that the focus and unsent text stay with their row. An edit is followed
//! before it is made, in the same change, so a refusal or an undo takes the ids back too.

use toolroom_cycle::stepping::{Draft, DraftEdit};
use toolroom_model::tool::ToolId;
use toolroom_project::{ProjectEdit, ToolEdit};
use toolroom_runtime::document::Document;
use toolroom_schema::RowIds;

#[derive(Clone, Copy)]
pub(crate) enum Rows {
    /// Of a custom tool's schema, or of the options of a provider's tool.
    Definition(ToolId),
    TriedArguments(ToolId),
    Examples(ToolId),
    SavedResults(ToolId),
    Checks,
    OfferedChecks,
    /// This and the rest are of the step being written.
    MessageImages,
    Searches,
    /// Each call's arguments are inside it.
    Calls,
    /// Each result's images are inside it.
    Results,
}

impl Rows {
    pub(crate) fn ids(self, document: &Document) -> &RowIds {
        document.row_ids.inside(&self.pointer())
    }

    pub(super) fn ids_mut(self, document: &mut Document) -> &mut RowIds {
        document.row_ids.inside_mut(&self.pointer())
    }

    fn pointer(self) -> String {
        match self {
            Self::Definition(tool) => format!("/tools/{tool}/definition"),
            Self::TriedArguments(tool) => format!("/tools/{tool}/tried"),
            Self::Examples(tool) => format!("/tools/{tool}/examples"),
            Self::SavedResults(tool) => format!("/tools/{tool}/results"),
            Self::Checks => "/checks".to_owned(),
            Self::OfferedChecks => "/offered".to_owned(),
            Self::MessageImages => "/images".to_owned(),
            Self::Searches => "/searches".to_owned(),
            Self::Calls => "/calls".to_owned(),
            Self::Results => "/results".to_owned(),
        }
    }
}

pub(super) fn follow_project_edit(document: &mut Document, edit: &ProjectEdit) {
    match edit {
        ProjectEdit::DeleteCheck { check } => {
            let length = document.project.checks.len();
            Rows::Checks.ids_mut(document).remove(*check, length);
        }
        ProjectEdit::Tool { tool: id, edit } => {
            let Some(tool) = document.project.tool(*id).cloned() else { return };
            match edit {
                ToolEdit::Schema { edit } => {
                    edit.move_ids(&tool.schema, Rows::Definition(*id).ids_mut(document))
                }
                ToolEdit::Definition { edit } => {
                    edit.move_ids(&tool.json_text(), Rows::Definition(*id).ids_mut(document))
                }
                ToolEdit::RemoveExample { index } => {
                    Rows::Examples(*id).ids_mut(document).remove(*index, tool.examples.len())
                }
                ToolEdit::RemoveResult { index } => {
                    Rows::SavedResults(*id).ids_mut(document).remove(*index, tool.results.len())
                }
                _ => {}
            }
        }
        _ => {}
    }
}

pub(super) fn follow_draft_edit(document: &mut Document, draft: &Draft, edit: &DraftEdit) {
    match (edit, draft) {
        (DraftEdit::RemoveMessageImage { index }, Draft::Message { images, .. }) => {
            Rows::MessageImages.ids_mut(document).remove(*index, images.len())
        }
        (DraftEdit::RemoveSearch { index }, Draft::Reply { searches, .. }) => {
            Rows::Searches.ids_mut(document).remove(*index, searches.len())
        }
        (DraftEdit::RemoveCall { call }, Draft::Reply { calls, .. }) => {
            Rows::Calls.ids_mut(document).remove(*call, calls.len())
        }
        (DraftEdit::Arguments { call: index, edit }, Draft::Reply { calls, .. }) => {
            if let Some(call) = calls.get(*index) {
                edit.move_ids(
                    &call.arguments,
                    Rows::Calls.ids_mut(document).inside_mut(&format!("/{index}")),
                );
            }
        }
        (DraftEdit::RemoveImage { call, index }, _) => {
            let length = draft.answer(*call).map_or(0, |answer| answer.images.len());
            Rows::Results.ids_mut(document).inside_mut(&format!("/{call}")).remove(*index, length);
        }
        _ => {}
    }
}
