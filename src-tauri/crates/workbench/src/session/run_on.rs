//! “Run on” drives the cycle in a conversation, whichever is on show, as far as saved results and allowed tools reach.

use toolroom_cycle::stepping::{Cursor, Draft};
use toolroom_cycle::{Action, Driver, Halt, Replies, Results};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::{Call, StepId};
use toolroom_model::request::Request;
use toolroom_model::tool::Tool;
use toolroom_runtime::document::NewsKind;

use super::step::{self, ConversationEdit};
use super::{OpenProject, news, replies, servers};
use crate::app;
use crate::app::App;

/// The most replies that one press asks for.
const MOST_ROUNDS: u32 = 10;

pub(crate) struct RunningOn {
    /// How many steps the conversation had when it began.
    pub(super) newest: StepId,
    driver: Driver,
    /// The place and the drafts as they were when it began to wait.
    waiting_at: Cursor,
    /// The reply and the position of the call that was answered last. No call is answered twice, so each turn of the
    /// loop gets further or ends it.
    answered: Option<(StepId, usize)>,
}

/// The window's source of results: the tools on MCP servers that the user always allows.
struct AllowedTools<'a> {
    app: &'a App,
    /// False until the first request, so that a press at a breakpoint goes past it.
    stops_at_breakpoints: bool,
}

impl Results for AllowedTools<'_> {
    fn stops_at(&self, _: &Call, tool: Option<&Tool>) -> bool {
        self.stops_at_breakpoints && tool.is_some_and(|tool| tool.breakpoint)
    }

    fn fetches(&self, tool: Option<&Tool>, is_valid: bool) -> bool {
        let remote = tool.and_then(|tool| tool.remote.as_ref());
        is_valid && remote.is_some_and(|remote| app::servers::trusts(self.app, remote))
    }
}

pub(super) fn start(project: &mut OpenProject, app: &mut App) -> Result<(), Error> {
    let shown = project.document.conversation();
    let (conversation, is_empty) = (shown.id.clone(), shown.cursor.at() == 0);
    if project.waits_in(&conversation) {
        bail!("This conversation is waiting for an answer. Stop it first");
    }
    let is_connected = app.preferences().replier().is_some();
    match step::draft(project) {
        draft @ Draft::Message { .. } if is_empty || !draft.is_blank() => {
            project.edit(|project| advance(project, app))?
        }
        Draft::Message { .. } => bail!("The cycle is complete. Write another question to run on"),
        Draft::Reply { .. } if !is_connected => {
            bail!("You are playing the model. Write its reply, or choose a connection under “Replies from”")
        }
        Draft::Reply { by_hand: true, .. } => {
            bail!("You are writing this reply. Finish it, or press “Ask the model instead”")
        }
        Draft::Reply { .. } | Draft::Results { .. } => {}
    }
    let replies = if is_connected { Replies::Model { limit: MOST_ROUNDS } } else { Replies::User };
    let waiting_at = project.document.conversation().cursor.clone();
    let running = RunningOn {
        newest: project.tree().newest(),
        driver: Driver::new(replies),
        waiting_at,
        answered: None,
    };
    project.running_on.insert(conversation.clone(), running);
    news::forget(project, &conversation);
    go_on(project, app, &conversation).inspect_err(|_| drop(project.running_on.remove(&conversation)))
}

/// Stops wherever the user has moved or typed since it began to wait. It would otherwise go on from there, and send
/// what is only half written.
pub(crate) fn stop_if_disturbed(project: &mut OpenProject) {
    let document = &project.document;
    let is_disturbed = |id: &String, running: &mut RunningOn| {
        !document.position(id).is_ok_and(|index| document.conversations[index].cursor == running.waiting_at)
    };
    for (id, _) in Vec::from_iter(project.running_on.extract_if(is_disturbed)) {
        let why = "Run on has stopped, because you took over the conversation.";
        news::tell(project, &id, NewsKind::Stop, why.to_owned());
    }
}

/// Goes on after a reply or a result has arrived in that conversation.
pub(super) fn resume(project: &mut OpenProject, app: &mut App, id: &str) {
    if project.running_on.contains_key(id)
        && let Err(why) = project.in_conversation(id, |project| go_on(project, app, id))
    {
        project.running_on.remove(id);
        news::tell(project, id, NewsKind::Stop, format!("{why}."));
    }
}

/// Takes steps in the conversation on show, which has that id, until something must be waited for, or the model has answered.
fn go_on(project: &mut OpenProject, app: &mut App, id: &str) -> Result<(), Error> {
    loop {
        let (setup, draft) = (project.shown_setup(app), step::draft(project));
        let (at, steps) = (project.document.conversation().cursor.at(), project.steps_to_answer(&setup));
        let Some(RunningOn { driver, waiting_at, answered, .. }) = project.running_on.get_mut(id) else {
            return Ok(());
        };
        waiting_at.clone_from(&project.document.conversation().cursor);
        let results = AllowedTools { app, stops_at_breakpoints: driver.requests() > 0 };
        let index = draft.lacking().unwrap_or_default();
        let action = driver.next(&Request { setup: &setup, steps: &steps }, draft.lacking(), &results);
        if let Action::Answer(call, _) | Action::Fetch(call) = &action
            && answered.replace((at, index)) == Some((at, index))
            && draft.answer(index).is_some()
        {
            bail!("Stopped at `{}`: its result is an error or a decline without words. Write why", call.name);
        }
        match action {
            Action::Request => return replies::ask(project, app, Vec::new()),
            Action::Answer(_, answer) => project.receive(|project| step::answer(project, index, answer))?,
            Action::Fetch(_) => return servers::run_call(project, app, index),
            Action::SendResults => project.receive(|project| advance(project, app))?,
            Action::Halt(Halt::UsersTurn) => drop(project.running_on.remove(id)),
            Action::Halt(Halt::RequestLimit) => bail!("Stopped after {MOST_ROUNDS} rounds"),
            Action::Halt(Halt::StoppedAt(call)) => {
                bail!("Stopped at `{}`, which is a breakpoint", call.name)
            }
            Action::Halt(Halt::NoResult(call)) => {
                bail!("Stopped at `{}`: no saved result answers this call", call.name)
            }
        }
    }
}

fn advance(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    step::apply(project, app, ConversationEdit::Advance).map(drop)
}
