//! The Step view: its intents, and the changes that they make to the conversations.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_cycle::stepping::{Cursor, Draft, DraftEdit};
use toolroom_cycle::{review, stepping};
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation;
use toolroom_model::conversation::{Call, Next, Step, StepId, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Outcome, SavedResult, ToolId};
use toolroom_project::{Edited, renamed_reply};
use toolroom_runtime::connection::ModelChoice;
use toolroom_runtime::document::{UNTITLED, ViewName, title_for};
use toolroom_runtime::files;
use toolroom_runtime::locked::Locked;
use toolroom_schema::arguments;

use super::design::typed_at;
use super::reply_checks::Subject;
use super::rows::{self, Rows};
use super::{OpenProject, Session, recordings, replies, run_on};
use crate::app::App;

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct StepOptions {
    /// The last steps of the branches that are shown side by side.
    pub(crate) compared: Vec<StepId>,
    /// How many times “Show earlier” has been pressed. Each press doubles the steps shown.
    pub(crate) times_extended: u32,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum StepIntent {
    /// Sends the next request to the connection that replies, or to each of `targets`.
    Ask {
        targets: Vec<ModelChoice>,
    },
    /// Goes through the cycle with saved results and allowed tools, as far as they reach.
    RunOn,
    /// Stops this conversation's requests, and clears its failures.
    Stop,
    Compare {
        leaves: Vec<StepId>,
    },
    ShowEarlier,
    /// Adds an image file to the question.
    AddImage {
        path: PathBuf,
    },
    /// Takes a file for the result of the call at this position.
    UseFile {
        call: usize,
        path: PathBuf,
    },
    #[serde(untagged)]
    Edit(ConversationEdit),
}

/// A change that undo can take back. It sends nothing. `call` is a position among the last reply's calls.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ConversationEdit {
    NewConversation,
    RenameConversation {
        id: String,
        title: String,
    },
    DeleteConversation {
        id: String,
    },
    /// Starts a conversation in which the model makes the call being tried.
    StepWithCall {
        tool: ToolId,
    },
    Write {
        edit: DraftEdit,
    },
    /// Writes what is suggested for a blank step, and takes the step too if `advance` is set.
    UseSuggestion {
        advance: bool,
    },
    Advance,
    Back,
    Forward,
    Edit {
        step: StepId,
    },
    /// Drops what is written in place of a step, and goes to the end of the branch.
    DiscardEdit,
    Retry {
        step: StepId,
    },
    SwitchBranch {
        leaf: StepId,
    },
    ChangeTools {
        added: Vec<String>,
        removed: Vec<String>,
    },
    UseSavedResult {
        call: usize,
        index: usize,
    },
    UseValidationError {
        call: usize,
    },
    SaveResult {
        call: usize,
        name: String,
        /// Only for calls with the same arguments.
        matched: bool,
    },
    /// Makes a check that the model replies so again.
    MakeCheck {
        reply: StepId,
    },
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: StepIntent) -> Result<Edited, Error> {
    let Session { app, project, .. } = &mut **session;
    match intent {
        StepIntent::Ask { targets } => replies::ask(project, app, targets)?,
        StepIntent::RunOn => run_on::start(project, app)?,
        StepIntent::Stop => return Ok(Edited { notice: replies::stop(project), ..Edited::default() }),
        StepIntent::Compare { leaves } => project.options.step.compared = leaves,
        StepIntent::ShowEarlier => project.options.step.times_extended += 1,
        StepIntent::AddImage { path } => {
            let image = session.unlocked(|| files::read_image(&path))?;
            session.project.options.show_next_request();
            session.project.edit(|project| edit_draft(project, |draft| draft.add_image(image)))?;
        }
        StepIntent::UseFile { call, path } => {
            let so_far = draft(project).answer(call).cloned().unwrap_or_default();
            let whole = session.unlocked(|| files::add_to_answer(&path, so_far))?;
            session.project.options.show_next_request();
            session.project.edit(|project| answer(project, call, whole))?;
        }
        StepIntent::Edit(edit) => {
            let notice = project.edit_field(edit.field(), |project| apply(project, app, edit))?;
            return Ok(Edited { notice, ..Edited::default() });
        }
    }
    Ok(Edited::default())
}

/// Gives a notice, if the edit has one.
pub(super) fn apply(
    project: &mut OpenProject,
    app: &App,
    edit: ConversationEdit,
) -> Result<Option<String>, Error> {
    project.options.show_next_request();
    let setup = project.shown_setup(app);
    match edit {
        ConversationEdit::NewConversation => {
            project.document.start_conversation(&mut project.trees, UNTITLED, None);
            project.document.selection.view = ViewName::Step;
        }
        ConversationEdit::RenameConversation { title, .. } if title.trim().is_empty() => {
            bail!("A conversation needs a title")
        }
        ConversationEdit::RenameConversation { id, title } => {
            let index = project.document.position(&id)?;
            title.trim().clone_into(&mut project.document.conversations[index].title);
        }
        ConversationEdit::DeleteConversation { id } => {
            let index = project.document.position(&id)?;
            return Ok(Some(format!("Deleted “{}”.", project.document.conversations.remove(index).title)));
        }
        ConversationEdit::StepWithCall { tool } => step_with_call(project, app, tool)?,
        ConversationEdit::Write { edit } => {
            let before = draft(project);
            rows::follow_draft_edit(&mut project.document, &before, &edit);
            edit_draft(project, |draft| draft.apply(&edit, &setup))?
        }
        ConversationEdit::UseSuggestion { advance } => {
            let steps = project.steps_to_answer(&setup);
            edit_draft(project, |draft| draft.use_suggestion(&Request { setup: &setup, steps: &steps }))?;
            if advance {
                return apply(project, app, ConversationEdit::Advance);
            }
        }
        ConversationEdit::Advance => {
            with_cursor(project, |cursor, tree| cursor.advance(tree, &setup))?;
            if project.document.conversation().title == UNTITLED {
                let steps = project.tree().steps(project.document.conversation().cursor.at());
                project.document.conversation_mut().title = title_for(&steps);
            }
        }
        ConversationEdit::Back => with_cursor(project, |cursor, tree| cursor.back(tree)),
        ConversationEdit::Forward => with_cursor(project, |cursor, tree| cursor.forward(tree)),
        ConversationEdit::Edit { step } => with_cursor(project, |cursor, tree| cursor.edit(tree, step)),
        ConversationEdit::DiscardEdit => with_cursor(project, |cursor, tree| {
            cursor.discard_draft(tree);
            cursor.visit(tree, cursor.leaf());
        }),
        ConversationEdit::Retry { step } => with_cursor(project, |cursor, tree| cursor.retry(tree, step)),
        ConversationEdit::SwitchBranch { leaf } => {
            with_cursor(project, |cursor, tree| cursor.visit(tree, leaf))
        }
        ConversationEdit::ChangeTools { added, removed } => {
            require_models_turn(project)?;
            with_cursor(project, |cursor, tree| {
                cursor.take(tree, cursor.at(), Step::Tools { added, removed })
            });
        }
        ConversationEdit::UseSavedResult { call, index } => {
            let tool = project.document.project.tool(tool_called(project, &setup, call)?);
            let Some(saved) = tool.and_then(|tool| tool.results.get(index)).cloned() else {
                bail!("That result is no longer saved")
            };
            answer(project, call, saved.answer)?;
        }
        ConversationEdit::UseValidationError { call } => {
            answer(project, call, validation_error(project, call)?)?
        }
        ConversationEdit::SaveResult { call, name, matched } => {
            let notice = save_result(project, &setup, call, name.trim(), matched)?;
            return Ok(Some(recordings::warn_if_shown(project, notice)));
        }
        ConversationEdit::MakeCheck { reply } => {
            return Subject::new(project, reply)?.add_check(project, None).map(Some);
        }
    }
    Ok(None)
}

/// Moves about in the conversation on show, or adds to it.
pub(super) fn with_cursor<T>(project: &mut OpenProject, work: impl FnOnce(&mut Cursor, &mut Tree) -> T) -> T {
    let conversation = project.document.conversation_mut();
    work(&mut conversation.cursor, project.trees.entry(conversation.id.clone()).or_default())
}

/// The step that is being written.
pub(super) fn draft(project: &OpenProject) -> Draft {
    project.document.conversation().cursor.draft(project.tree())
}

fn edit_draft(
    project: &mut OpenProject,
    edit: impl FnOnce(&mut Draft) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut draft = draft(project);
    edit(&mut draft)?;
    with_cursor(project, |cursor, tree| cursor.set_draft(tree, draft));
    Ok(())
}

pub(super) fn answer(project: &mut OpenProject, call: usize, answer: Answer) -> Result<(), Error> {
    edit_draft(project, |draft| draft.set_answer(call, Some(answer)))
}

pub(super) fn require_models_turn(project: &OpenProject) -> Result<(), Error> {
    if !matches!(draft(project), Draft::Reply { .. }) {
        bail!("It is not the model's turn");
    }
    Ok(())
}

impl OpenProject {
    /// The steps that are taken in the conversation on show. If they end with calls, those have the names that
    /// `setup` has today, so that they find their tools and saved results after a rename.
    pub(crate) fn steps_to_answer(&self, setup: &Setup) -> Vec<Arc<Step>> {
        let mut steps = self.tree().steps(self.document.conversation().cursor.at());
        if let Some(last) = steps.last_mut().filter(|_| !self.shows_agents_conversation())
            && let Some(renamed) =
                last.reply().and_then(|reply| renamed_reply(reply, &self.document.renames, setup))
        {
            *last = Arc::new(Step::Reply(renamed));
        }
        steps
    }
}

/// One of the calls that are waiting for results, as the model made it.
pub(super) fn waiting_call(project: &OpenProject, call: usize) -> Result<Call, Error> {
    call_in(&project.tree().steps(project.document.conversation().cursor.at()), call)
}

/// The same, under today's names.
pub(super) fn call_to_answer(project: &OpenProject, setup: &Setup, call: usize) -> Result<Call, Error> {
    call_in(&project.steps_to_answer(setup), call)
}

fn call_in(steps: &[Arc<Step>], call: usize) -> Result<Call, Error> {
    if let Next::Results(reply) = conversation::next(steps)
        && let Some(call) = reply.calls().nth(call)
    {
        return Ok(call.clone());
    }
    bail!("No such call is waiting for a result")
}

fn step_with_call(project: &mut OpenProject, app: &App, id: ToolId) -> Result<(), Error> {
    if project.document.project.tool(id).is_none_or(|tool| tool.off) {
        bail!("Switch the tool on first");
    }
    let setup = project.setup(app);
    let Some(tool) = setup.tools.iter().find(|tool| tool.id == id) else {
        bail!("The client that the tools are sent as leaves this one out")
    };
    let tried = project.document.tool_drafts.get(&id).map(|draft| draft.arguments.to_string());
    let is_filled = |text: &String| !matches!(text.trim(), "" | "{}");
    let sample = || tool.provided.is_none().then(|| stepping::sample_arguments(tool, ""));
    let (name, arguments) = (tool.name.clone(), tried.filter(is_filled).or_else(sample));
    let edits = [
        ConversationEdit::NewConversation,
        ConversationEdit::Write { edit: DraftEdit::SetText { text: format!("Use {name}.") } },
        ConversationEdit::Advance,
        ConversationEdit::Write { edit: DraftEdit::AddCall { name, arguments } },
        ConversationEdit::Advance,
    ];
    edits.into_iter().try_for_each(|edit| apply(project, app, edit).map(drop))
}

fn tool_called(project: &OpenProject, setup: &Setup, call: usize) -> Result<ToolId, Error> {
    let call = call_to_answer(project, setup, call)?;
    let Some(tool) = setup.tool_for(&call).filter(|tool| project.document.project.tool(tool.id).is_some())
    else {
        bail!("The project has no tool `{}` switched on", call.name)
    };
    Ok(tool.id)
}

fn validation_error(project: &OpenProject, call: usize) -> Result<Answer, Error> {
    let (call, steps) =
        (waiting_call(project, call)?, project.tree().steps(project.document.conversation().cursor.at()));
    let findings = Request::answered_by(&steps).map(|request| review::review_call(&call, &request));
    let Some(text) = arguments::as_error_result(&findings.unwrap_or_default()) else {
        bail!("The call is valid")
    };
    Ok(Answer::plain(Outcome::Error, &text))
}

fn save_result(
    project: &mut OpenProject,
    setup: &Setup,
    call: usize,
    name: &str,
    matched: bool,
) -> Result<String, Error> {
    let Some(answer) = draft(project).answer(call).cloned() else { bail!("Write the result first") };
    let (id, arguments) = (
        tool_called(project, setup, call)?,
        toolroom_dialect::restored_arguments(setup, &call_to_answer(project, setup, call)?),
    );
    let tool = project.document.project.tool_mut(id)?;
    let wanted = if name.is_empty() { "Result" } else { name };
    let name = names::free(wanted, |name| tool.results.iter().any(|saved| saved.name == name));
    let notice = format!("Saved “{name}” with `{}`.", tool.name);
    let mut saved = SavedResult { name, when: None, answer };
    saved.match_on(if matched { &arguments } else { "" })?;
    // Among equally specific results the first one answers, and that should be the one just saved.
    tool.results.insert(0, saved);
    Rows::SavedResults(id).ids_mut(&mut project.document).insert(0);
    Ok(notice)
}

impl ConversationEdit {
    /// Names the field, for an edit that comes with each key.
    fn field(&self) -> Option<String> {
        let Self::Write { edit } = self else { return None };
        match edit {
            DraftEdit::SetText { .. } => Some("text".to_owned()),
            DraftEdit::SetResult { call, .. } => Some(format!("result {call}")),
            DraftEdit::Arguments { call, edit } => Some(format!("call {call} {}", typed_at(edit)?)),
            _ => None,
        }
    }
}
