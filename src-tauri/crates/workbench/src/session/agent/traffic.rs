//! Takes what passes through the proxy into the project's conversations.

use std::time::SystemTime;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot::Sender;
use toolroom_capture::agent::Received;
use toolroom_capture::recording::{Place, Response};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::{Step, StepId, Stop, Tree};
use toolroom_runtime::document::{ViewName, recorded_id, recorded_in};
use toolroom_runtime::proxy::{Canned, Decision, Event, RequestId};
use toolroom_runtime::recording;
use toolroom_runtime::tasks::Task;

use super::holding::{self, Hold};
use super::{Agent, Pause, PendingRequest, with_agent};
use crate::app::App;
use crate::session::{OpenProject, saving};

const MOST_NOTES: usize = 20;

pub(super) fn listen(project: &OpenProject, mut events: UnboundedReceiver<Event>) -> Task {
    project.spawn(async move { (events.recv().await, events) }, |project, app, outcome| {
        let Ok((Some(event), events)) = outcome else { return };
        project.recordings.revision += 1;
        let taken = with_agent(project, |agent, project| {
            agent.listening = Some(listen(project, events));
            take(agent, project, app, event)
        });
        app.notices.extend(taken.err().map(|why| format!("{why}.")));
    })
}

fn take(agent: &mut Agent, project: &mut OpenProject, app: &mut App, event: Event) -> Result<(), Error> {
    match event {
        Event::Request { id, request, received, decide } => {
            saving::save_soon(project);
            match agent.recorder.request(id, request).zip(received) {
                Some((place, received)) => take_request(agent, project, app, (id, place), received, decide)?,
                None => drop(decide.send(Decision::Forward { body: None, hold: false })),
            }
        }
        Event::Reply { id, response, release } => take_reply(agent, project, id, response, release),
        Event::Left { id } => {
            agent.recorder.left(id);
            saving::save_soon(project);
            if let Some(request) = agent.pending.remove(&id).filter(|request| request.hold.is_some()) {
                agent.remember_unsent(&request);
                app.notices.push(
                    "The agent stopped waiting. What you wrote is kept, and is there if it asks again."
                        .to_owned(),
                );
            }
        }
        Event::Note { note } | Event::Unrecorded { note } => add_note(agent, note),
    }
    Ok(())
}

fn add_note(agent: &mut Agent, note: String) {
    if agent.notes.len() < MOST_NOTES && !agent.notes.contains(&note) {
        agent.notes.push(note);
    }
}

/// Brings the document's copy of a conversation up to date. Gives its id, and `place` as it is there.
pub(super) fn open(agent: &Agent, project: &mut OpenProject, place: Place) -> (String, Place) {
    let (id, number) = (agent.recorder.id(), place.conversation);
    let recorded = &agent.recorder.recording().conversations()[number];
    let steps = project.document.open_recorded(&mut project.trees, id, number, recorded);
    (recorded_id(id, number), Place { step: steps[place.step], ..place })
}

fn take_request(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &mut App,
    (id, place): (RequestId, Place),
    received: Box<Received>,
    decide: Sender<Decision>,
) -> Result<(), Error> {
    let joined = agent.recorder.join_tools(&received, |tools| {
        project.receive(|OpenProject { document, trees, .. }| recording::add_tools(document, trees, tools))
    });
    if let Err(why) = joined {
        add_note(agent, format!("The agent's tools were not added to the project. {why}."));
    }
    let (conversation, position) = open(agent, project, place);
    let is_paused = agent.controls.pause.stops_after(&project.trees[&conversation], position.step);
    let (setup, arrived) = (position.setup.clone(), SystemTime::now());
    let mut request = PendingRequest {
        received,
        conversation,
        position,
        setup,
        altered: None,
        arrived,
        hold: Some(Hold::Request(decide)),
    };
    agent.received += 1;
    follow(agent, project, &request.conversation, request.position.step);
    let is_resumed = resume_edit(agent, project, &mut request);
    agent.pending.insert(id, request);
    if is_paused || is_resumed { Ok(()) } else { pass_on(agent, project, app, id) }
}

/// If the user was editing the reply to an earlier attempt at this request, holds it for that edit, and says so.
fn resume_edit(agent: &mut Agent, project: &OpenProject, request: &mut PendingRequest) -> bool {
    let tree = &project.trees[&request.conversation];
    let answers_it = |(conversation, reply): &mut (String, StepId)| {
        *conversation == request.conversation && tree.parent(*reply) == request.position.step
    };
    let Some((_, reply)) = agent.unsent.extract_if(.., answers_it).last() else { return false };
    let is_edited = agent.controls.pause != Pause::Never && request.edit_of(reply, project).is_some();
    if is_edited {
        request.hold = request.hold.take().map(|hold| hold.into_playing(Some(reply)));
    }
    is_edited
}

/// Takes a request that is no longer paused to whoever replies: the user, or the provider.
pub(super) fn pass_on(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &App,
    id: RequestId,
) -> Result<(), Error> {
    if !agent.controls.play {
        return forward(agent, project, app, id);
    }
    let request = holding::pending(agent, id)?;
    request.hold = request.hold.take().map(|hold| hold.into_playing(None));
    Ok(())
}

/// If the request cannot be altered as the user asked, it stays held and nothing is sent.
pub(super) fn forward(
    agent: &mut Agent,
    project: &OpenProject,
    app: &App,
    id: RequestId,
) -> Result<(), Error> {
    let altered = holding::alter(agent, project, app, id)?;
    let body = agent.pending[&id].received.for_provider(altered, &agent.stand_ins);
    let hold = agent.controls.pause != Pause::Never;
    let request = holding::pending(agent, id)?;
    match request.hold.take() {
        Some(Hold::Request(decide) | Hold::Playing(decide, _)) => {
            drop(decide.send(Decision::Forward { body, hold }))
        }
        other => {
            request.hold = other;
            bail!("That request has already gone to the provider");
        }
    }
    Ok(())
}

fn take_reply(
    agent: &mut Agent,
    project: &mut OpenProject,
    id: RequestId,
    response: Response,
    release: Option<Sender<Option<Canned>>>,
) {
    let (request, step) = (agent.pending.remove(&id), add_reply(agent, project, id, response));
    let (Some(mut request), Some(step)) = (request, step) else {
        return drop(release.map(|release| release.send(None)));
    };
    let reply = project.trees[&request.conversation].step(step).and_then(|step| step.reply());
    let has_failed = reply.is_none_or(|reply| reply.stop == Stop::Failed);
    let is_paused =
        !has_failed && agent.controls.pause.stops_after(&project.trees[&request.conversation], step);
    match release {
        Some(release) if is_paused => {
            request.hold = Some(Hold::Reply(release, step));
            // What the user wrote before asking the provider must not hide its reply.
            request.discard_draft(project);
            agent.pending.insert(id, request);
        }
        release => drop(release.map(|release| release.send(None))),
    }
}

pub(super) fn add_reply(
    agent: &mut Agent,
    project: &mut OpenProject,
    id: RequestId,
    response: Response,
) -> Option<StepId> {
    saving::save_soon(project);
    let place = agent.recorder.response(id, response)?;
    let (conversation, Place { step, .. }) = open(agent, project, place);
    follow(agent, project, &conversation, step);
    Some(step)
}

/// Saves a new step and brings it into view. Recording is not a change to undo, and never takes the user away
/// from another view or another run, from a step that they went back to, or from a request that is held.
pub(super) fn follow(agent: &Agent, project: &mut OpenProject, id: &str, step: StepId) {
    saving::save_soon(project);
    let (document, tree) = (&mut project.document, &project.trees[id]);
    let is_held =
        |id: &str| agent.pending.values().any(|other| other.conversation == id && other.hold.is_some());
    let Ok(index) = document.position(id) else { return };
    let cursor = &mut document.conversations[index].cursor;
    if !is_held(id) && (cursor.at() == cursor.leaf() || cursor.at() == tree.parent(step)) {
        cursor.visit(tree, step);
    }
    let shown = &document.selection;
    let is_watching = shown.view == ViewName::Step
        && recorded_in(&shown.conversation).is_some_and(|(run, _)| run == agent.recorder.id());
    let is_between = !agent.pending.values().any(|other| other.conversation == shown.conversation);
    // Once one conversation has what it waited for, the next that waits for the user comes up.
    let held = agent.pending.values().find(|other| other.hold.is_some());
    let id = held.map_or(id, |held| &held.conversation);
    if agent.received == 1 && tree.step(step).is_none_or(|step| step.reply().is_none())
        || is_watching && is_between && shown.conversation != id
    {
        project
            .select(|selection| (selection.view, selection.conversation) = (ViewName::Step, id.to_owned()));
    }
}

impl Pause {
    fn stops_after(&self, tree: &Tree, step: StepId) -> bool {
        let calling = match tree.step(step).map(|step| &**step) {
            Some(Step::Results { .. }) => tree.parent(step),
            _ => step,
        };
        match self {
            Self::Never => false,
            Self::EveryStep => true,
            Self::Tool { name } => tree
                .step(calling)
                .and_then(|step| step.reply())
                .is_some_and(|reply| reply.calls().any(|call| call.name == *name)),
        }
    }
}
