//! What the user may do in a conversation while the agent waits in it. Only the step that is held can be written,
//! and it stays on show, so that what the agent gets is what the screen has.

use toolroom_cycle::stepping::DraftEdit;
use toolroom_json::{Error, bail};

use crate::Intent;
use crate::session::OpenProject;
use crate::session::budget::BudgetIntent;
use crate::session::servers::ServerIntent;
use crate::session::step::{ConversationEdit, StepIntent};

/// What an intent does to a conversation.
enum Effect {
    Nothing,
    /// Shows another step or branch.
    Moves,
    WritesDraft,
    /// Changes what the agent would not get.
    Changes,
}

pub(crate) fn check_allowed(project: &OpenProject, intent: &Intent) -> Result<(), Error> {
    let Some(agent) = &project.agent else { return Ok(()) };
    let shown = project.document.conversation();
    let (conversation, effect) = match intent {
        Intent::Step { intent: StepIntent::Edit(ConversationEdit::DeleteConversation { id }) } => {
            (id, Effect::Changes)
        }
        Intent::Step { intent } => (&shown.id, effect_of(intent)),
        Intent::Server { intent: ServerIntent::Run { .. } } => (&shown.id, Effect::WritesDraft),
        Intent::Budget { intent: BudgetIntent::Trim { trimming } } => (
            &shown.id,
            if trimming.reply == shown.cursor.at() { Effect::WritesDraft } else { Effect::Changes },
        ),
        _ => return Ok(()),
    };
    let Some((_, request)) = agent.waiting_in(conversation) else { return Ok(()) };
    match (effect, request.draft_after(project).is_some()) {
        (Effect::Nothing, _) | (Effect::WritesDraft, true) => Ok(()),
        (Effect::Moves, _) if request.hold.is_none() => Ok(()),
        (_, true) => bail!(
            "The agent is waiting in this conversation, so only the step that it waits for can be changed"
        ),
        (_, false) => bail!(
            "The agent is waiting in this conversation, so it stays as it is until the agent has its reply"
        ),
    }
}

fn effect_of(intent: &StepIntent) -> Effect {
    use ConversationEdit::*;
    match intent {
        StepIntent::Stop | StepIntent::ShowEarlier => Effect::Nothing,
        StepIntent::Compare { leaves } if leaves.is_empty() => Effect::Nothing,
        StepIntent::Compare { .. } => Effect::Moves,
        StepIntent::Ask { .. } | StepIntent::RunOn | StepIntent::AddImage { .. } => Effect::Changes,
        StepIntent::UseFile { .. } => Effect::WritesDraft,
        StepIntent::Edit(edit) => match edit {
            NewConversation | RenameConversation { .. } | StepWithCall { .. } => Effect::Nothing,
            SaveResult { .. } | MakeCheck { .. } => Effect::Nothing,
            Back | Forward | SwitchBranch { .. } => Effect::Moves,
            // A reply to an agent carries only text and calls.
            Write {
                edit: DraftEdit::Search { .. } | DraftEdit::RemoveSearch { .. } | DraftEdit::SetByHand { .. },
            } => Effect::Changes,
            Write { .. } | UseSavedResult { .. } | UseValidationError { .. } => Effect::WritesDraft,
            DeleteConversation { .. } | UseSuggestion { .. } | Advance => Effect::Changes,
            Edit { .. } | DiscardEdit | Retry { .. } | ChangeTools { .. } => Effect::Changes,
        },
    }
}
