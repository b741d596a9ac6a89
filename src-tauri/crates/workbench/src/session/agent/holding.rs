//! A request or a reply that waits for the user. It is edited as the draft that Step already has.

use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::oneshot::Sender;
use toolroom_cycle::stepping::{Cursor, Draft, DraftCall, DraftEdit};
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::{Call, Reply, Step, StepId, Stop, Tree};
use toolroom_model::setup::{Alteration, Setup};
use toolroom_project::Project;
use toolroom_runtime::proxy;
use toolroom_runtime::proxy::{Canned, Decision, RequestId};
use toolroom_sync::requested::Counterparts;

use super::{Agent, PendingRequest, traffic};
use crate::app::App;
use crate::session::{OpenProject, saving};

pub(crate) enum Hold {
    /// Before the request goes on. If it ends with results, they can be edited.
    Request(Sender<Decision>),
    /// The user writes the reply, perhaps as an edit of one that an earlier attempt at this request got.
    Playing(Sender<Decision>, Option<StepId>),
    /// Before this reply goes back. Its text and calls can be edited.
    Reply(Sender<Option<Canned>>, StepId),
}

/// Something that a real model does too seldom to test against.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Fault {
    /// The first three change the draft, so that the user sees what will be sent.
    MalformedArguments,
    UnknownTool,
    ParallelCalls,
    /// Sends the draft as a reply that reached the output limit.
    CutOff,
    RateLimit,
}

impl Hold {
    pub(super) fn into_playing(self, reply: Option<StepId>) -> Self {
        if let Self::Request(decide) = self { Self::Playing(decide, reply) } else { self }
    }
}

impl PendingRequest {
    /// The step that the user's draft follows, unless there is nothing to write.
    pub(crate) fn draft_after(&self, project: &OpenProject) -> Option<StepId> {
        let (tree, step) = (&project.trees[&self.conversation], self.position.step);
        match self.hold.as_ref()? {
            Hold::Request(_) => {}
            Hold::Reply(..) if self.received.is_reply_kept => return None,
            Hold::Reply(..) | Hold::Playing(..) => return Some(step),
        }
        let Step::Results { results } = &**tree.step(step)? else { return None };
        // An edit takes the place of one of the agent's results, so the editor must have exactly those.
        let calls: Vec<_> = tree.step(tree.parent(step))?.reply()?.calls().collect();
        let is_answered = |call: &&Call| results.iter().any(|result| result.call == call.id);
        (calls.len() == results.len() && calls.iter().all(is_answered)).then(|| tree.parent(step))
    }

    /// The last step of its history.
    pub(crate) fn end(&self) -> StepId {
        self.position.step
    }

    /// Its own history in the `branch` on show, unless the user has gone elsewhere.
    pub(crate) fn history_in<'a>(
        &self,
        branch: &'a [Arc<Step>],
        cursor: &Cursor,
        tree: &Tree,
    ) -> Option<&'a [Arc<Step>]> {
        branch.get(..=tree.path(cursor.leaf()).iter().position(|&id| id == self.end())?)
    }

    /// The provider's reply that the draft stands in place of.
    pub(super) fn held_reply(&self) -> Option<StepId> {
        match self.hold {
            Some(Hold::Reply(_, reply) | Hold::Playing(_, Some(reply))) => Some(reply),
            _ => None,
        }
    }

    /// The user's cursor, moved to where this request is held.
    fn cursor(&self, project: &OpenProject) -> Result<Cursor, Error> {
        let (tree, index) =
            (&project.trees[&self.conversation], project.document.position(&self.conversation)?);
        let mut cursor = project.document.conversations[index].cursor.clone();
        let held = self.held_reply().unwrap_or(self.position.step);
        cursor.visit(tree, held);
        cursor.visit(tree, self.draft_after(project).unwrap_or(held));
        Ok(cursor)
    }

    /// What the editor has, if there is something to write and its conversation still exists.
    fn draft(&self, project: &OpenProject) -> Option<Draft> {
        self.draft_after(project)?;
        Some(self.cursor(project).ok()?.draft(&project.trees[&self.conversation]))
    }

    /// The draft as a step, unless it is blank.
    fn written(&self, project: &OpenProject) -> Option<Step> {
        let steps = project.trees[&self.conversation].steps(self.draft_after(project)?);
        self.draft(project)?.preview(&steps, &self.setup)
    }

    /// A reply to this request as the user has rewritten it, unless it is as it came.
    pub(super) fn edit_of(&self, reply: StepId, project: &OpenProject) -> Option<Reply> {
        let (tree, mut cursor) = (&project.trees[&self.conversation], self.cursor(project).ok()?);
        cursor.visit(tree, reply);
        cursor.visit(tree, self.position.step);
        let written = cursor.draft(tree).preview(&tree.steps(self.position.step), &self.setup);
        tree.step(reply)?
            .reply()?
            .edited_to(written.as_ref().and_then(Step::reply).unwrap_or(&Reply::default()))
    }

    /// The reply that the draft makes, with what can stay of a held one.
    fn written_reply(&self, project: &OpenProject) -> Option<Reply> {
        let edited = self.held_reply().and_then(|reply| self.edit_of(reply, project));
        let reply = edited.or_else(|| self.written(project)?.reply().cloned())?;
        (!reply.text().trim().is_empty() || reply.calls().next().is_some()).then_some(reply)
    }

    fn set_cursor(
        &self,
        project: &mut OpenProject,
        change: impl FnOnce(&mut Cursor, &Tree) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut cursor, index) = (self.cursor(project)?, project.document.position(&self.conversation)?);
        change(&mut cursor, &project.trees[&self.conversation])?;
        if project.document.conversations[index].cursor != cursor {
            project.document.conversations[index].cursor = cursor;
            saving::save_soon(project);
        }
        Ok(())
    }

    pub(super) fn discard_draft(&self, project: &mut OpenProject) {
        if self.draft_after(project).is_some() {
            drop(self.set_cursor(project, |cursor, tree| {
                cursor.discard_draft(tree);
                Ok(())
            }));
        }
    }
}

pub(super) fn pending(agent: &mut Agent, id: RequestId) -> Result<&mut PendingRequest, Error> {
    agent.pending.get_mut(&id).ok_or_else(|| Error::new("The agent is no longer waiting for that"))
}

/// Like [`pending`], but not if its conversation shows another request, since its draft is then out of sight.
fn shown<'a>(
    agent: &'a mut Agent,
    project: &OpenProject,
    id: RequestId,
) -> Result<&'a mut PendingRequest, Error> {
    let conversation = pending(agent, id)?.conversation.clone();
    let is_behind = agent.waiting_in(&conversation).is_some_and(|(first, _)| first != id);
    if is_behind && project.document.position(&conversation).is_ok() {
        bail!("Another request of this conversation comes first");
    }
    pending(agent, id)
}

/// Puts each conversation in which a request is held at that step, with its editor open. A draft from an earlier
/// attempt stays.
pub(super) fn show(agent: &Agent, project: &mut OpenProject) {
    for (&id, request) in agent.pending.iter().filter(|(_, request)| request.hold.is_some()) {
        if agent.waiting_in(&request.conversation).is_some_and(|(first, _)| first != id) {
            continue;
        }
        // The conversation may be gone, and then the banner still offers to go on.
        drop(request.set_cursor(project, |cursor, tree| {
            if let mut draft @ Draft::Reply { by_hand: false, .. } = cursor.draft(tree)
                && !matches!(request.hold, Some(Hold::Request(_)))
            {
                draft.apply(&DraftEdit::SetByHand { on: true }, &request.setup)?;
                cursor.set_draft(tree, draft);
            }
            Ok(())
        }));
        if project.document.conversation().id == request.conversation {
            project.options.step.compared.clear();
        }
    }
}

pub(super) fn go_on(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &App,
    id: RequestId,
) -> Result<(), Error> {
    let request = shown(agent, project, id)?;
    match request.hold {
        None => bail!("The provider has that request, and has not replied yet"),
        Some(Hold::Request(_)) => {
            take_results(agent, project, app, id)?;
            traffic::pass_on(agent, project, app, id)
        }
        Some(Hold::Reply(_, reply)) if request.edit_of(reply, project).is_none() => {
            release(agent, project, id)
        }
        Some(Hold::Reply(..) | Hold::Playing(..)) => {
            let Some(reply) = request.written_reply(project) else {
                bail!("Write the model's text, or add a call")
            };
            respond(agent, project, app, id, reply)
        }
    }
}

/// Results that differ from the agent's become a branch beside them, which its later requests follow.
fn take_results(agent: &mut Agent, project: &mut OpenProject, app: &App, id: RequestId) -> Result<(), Error> {
    let request = pending(agent, id)?;
    let Some(draft) = request.draft(project) else { return Ok(()) };
    let (conversation, original) = (request.conversation.clone(), request.position.clone());
    let tree = &project.trees[&conversation];
    let results = request.written(project).unwrap_or(Step::Results { results: Vec::new() });
    let is_edited = !tree.step(original.step).is_some_and(|known| known.has_results_of(&results));
    let mut altered = None;
    if is_edited {
        if draft.lacking().is_some() {
            bail!("Every call needs a result, and an error needs words");
        }
        // This is tried first, so that an edit which the request cannot take changes nothing.
        let mut steps = tree.steps(tree.parent(original.step));
        let edited = steps.push_mut(Arc::new(results.clone())).clone();
        altered =
            Some(request.received.altered(&steps, |step| Arc::ptr_eq(step, &edited), None, app.models())?);
    }
    request.discard_draft(project);
    let received = &agent.pending[&id].received;
    let place = altered.and_then(|(body, setup)| {
        agent.recorder.alter(id, received, body.as_deref(), setup.alterations.clone())
    });
    let position = place.map_or(original, |place| traffic::open(agent, project, place).1);
    let step = position.step;
    agent.edited.extend(project.trees[&conversation].step(step).filter(|_| is_edited).cloned());
    pending(agent, id)?.position = position;
    if let Ok(index) = project.document.position(&conversation) {
        project.document.conversations[index].cursor.visit(&project.trees[&conversation], step);
    }
    Ok(())
}

impl Agent {
    /// The body that `request` would go on with now, if that is not the agent's own, and its setup. `steps` is its
    /// history, which may end with results that are still being written.
    fn altered(
        &self,
        request: &PendingRequest,
        steps: &[Arc<Step>],
        project: &OpenProject,
        app: &App,
    ) -> Result<(Option<String>, Arc<Setup>), Error> {
        let taken = project.trees[&request.conversation].step(request.position.step);
        let is_draft = |step: &Arc<Step>| {
            steps.last().is_some_and(|last| Arc::ptr_eq(last, step))
                && taken.is_some_and(|taken| !taken.has_results_of(step))
        };
        let edits = self.controls.use_edits.then(|| {
            let counterparts = Counterparts::new(&project.document.project, &project.document.imported);
            let edited = request.position.setup.tools.iter().filter_map(|tool| counterparts.edited(tool));
            Project { tools: edited.map(Arc::new).collect(), ..Project::default() }
        });
        let is_edited = |step: &Arc<Step>| self.edited.contains(step) || is_draft(step);
        request.received.altered(steps, is_edited, edits.as_ref(), app.models())
    }

    /// A waiting request as its provider has it or would get it, less its secrets: its body, and its setup if an edit
    /// has changed its tools. `steps` is its history as the user sees it.
    pub(crate) fn as_it_goes(
        &self,
        request: &PendingRequest,
        steps: &[Arc<Step>],
        project: &OpenProject,
        app: &App,
    ) -> (String, Option<Arc<Setup>>) {
        let (body, setup) = match request.hold {
            // Results that are not finished cannot be sent, and until they are the agent's own stand.
            Some(Hold::Request(_) | Hold::Playing(..)) => self
                .altered(request, steps, project, app)
                .map_or((None, None), |(body, setup)| (body, Some(setup))),
            Some(Hold::Reply(..)) | None => (request.altered.clone(), None),
        };
        let setup = setup.filter(|setup| setup.alterations.contains(&Alteration::ProjectDescriptions));
        (String::from_utf8_lossy(&request.received.blanked(body.as_deref())).into_owned(), setup)
    }
}

/// Settles the request as it goes on, with the edited results and descriptions. Gives its body if that differs.
pub(super) fn alter(
    agent: &mut Agent,
    project: &OpenProject,
    app: &App,
    id: RequestId,
) -> Result<Option<String>, Error> {
    pending(agent, id)?;
    let request = &agent.pending[&id];
    let steps = project.trees[&request.conversation].steps(request.position.step);
    let (body, setup) = agent.altered(request, &steps, project, app)?;
    let Agent { pending, recorder, .. } = agent;
    let Some(request) = pending.get_mut(&id) else { return Ok(body) };
    request.altered.clone_from(&body);
    let place = body
        .as_ref()
        .and_then(|body| recorder.alter(id, &request.received, Some(body), setup.alterations.clone()));
    request.setup = place.map_or_else(|| request.position.setup.clone(), |place| place.setup);
    Ok(body)
}

/// Gives the agent a reply that the user wrote or edited.
fn respond(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &App,
    id: RequestId,
    reply: Reply,
) -> Result<(), Error> {
    if matches!(pending(agent, id)?.hold, Some(Hold::Playing(..))) {
        alter(agent, project, app, id)?;
    }
    let (response, _) = proxy::answer(&pending(agent, id)?.received, &reply)?;
    let PendingRequest { received, altered, .. } = &agent.pending[&id];
    received.note_stand_in(altered.as_deref(), response.body(), &mut agent.stand_ins);
    finish(agent, project, id, response, reply.stop);
    Ok(())
}

fn finish(agent: &mut Agent, project: &mut OpenProject, id: RequestId, response: Canned, stop: Stop) {
    let Some(mut request) = agent.pending.remove(&id) else { return };
    // After an error the agent asks again, and the draft is still wanted.
    match stop {
        Stop::Failed => agent.remember_unsent(&request),
        _ => request.discard_draft(project),
    }
    traffic::add_reply(agent, project, id, response.for_recording(&request.received));
    match request.hold.take() {
        Some(Hold::Request(decide) | Hold::Playing(decide, _)) => {
            drop(decide.send(Decision::Respond(response)))
        }
        Some(Hold::Reply(release, _)) => drop(release.send(Some(response))),
        None => {}
    }
}

/// Gives the agent the provider's own bytes.
fn release(agent: &mut Agent, project: &mut OpenProject, id: RequestId) -> Result<(), Error> {
    pending(agent, id)?.discard_draft(project);
    if let Some(PendingRequest { hold: Some(Hold::Reply(release, step)), conversation, .. }) =
        agent.pending.remove(&id)
    {
        drop(release.send(None));
        traffic::follow(agent, project, &conversation, step);
    }
    Ok(())
}

pub(super) fn provoke(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &App,
    id: RequestId,
    fault: Fault,
) -> Result<(), Error> {
    let request = shown(agent, project, id)?;
    if !matches!(request.hold, Some(Hold::Playing(..) | Hold::Reply(..))) {
        bail!("It is not the model's turn");
    }
    let mut draft = request.cursor(project)?.draft(&project.trees[&request.conversation]);
    let Draft::Reply { calls, .. } = &mut draft else { bail!("It is not the model's turn") };
    let tools = &request.setup.tools;
    let call = |name: &str| DraftCall { name: name.to_owned(), arguments: "{}".to_owned() };
    let first =
        calls.first().cloned().or_else(|| Some(call(&tools.first()?.name))).unwrap_or_else(|| call("a_tool"));
    match fault {
        Fault::MalformedArguments => {
            let arguments = first.arguments.trim_end().trim_end_matches('}').to_owned();
            calls.splice(..calls.len().min(1), [DraftCall { arguments, ..first }]);
        }
        Fault::UnknownTool => {
            calls.push(call(&names::free("unknown_tool", |name| tools.iter().any(|tool| tool.name == name))))
        }
        Fault::ParallelCalls => calls.resize(calls.len().max(1) + 1, first),
        Fault::CutOff => {
            let Some(mut reply) = request.written_reply(project) else {
                bail!("Write the part that arrives first")
            };
            (reply.stop, reply.detail) =
                (Stop::CutOff, Some("The reply reached the output limit.".to_owned()));
            return respond(agent, project, app, id, reply);
        }
        Fault::RateLimit => {
            let response =
                Canned::error(request.received.dialect(), 429, "Rate limit reached, as played in Toolroom");
            finish(agent, project, id, response, Stop::Failed);
            return Ok(());
        }
    }
    project.edit(|project| {
        request.set_cursor(project, |cursor, tree| {
            cursor.set_draft(tree, draft);
            Ok(())
        })
    })
}
