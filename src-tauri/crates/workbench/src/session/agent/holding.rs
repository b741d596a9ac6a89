//! A request or a reply that waits for the user. It is edited as the draft that Step already has.

use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::oneshot::Sender;
use toolroom_cycle::stepping::{Cursor, Draft, DraftCall, DraftEdit};
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::{Reply, Step, StepId, Stop, Tree};
use toolroom_runtime::proxy;
use toolroom_runtime::proxy::{Canned, Decision, RequestId};

use super::{Agent, PendingRequest, traffic};
use crate::app::App;
use crate::session::{OpenProject, saving};

pub(crate) enum Hold {
    /// Before the request goes on. If it ends with results, they can be edited.
    Request(Sender<Decision>),
    /// The user writes the reply.
    Playing(Sender<Decision>),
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
    pub(super) fn into_playing(self) -> Self {
        if let Self::Request(decide) = self { Self::Playing(decide) } else { self }
    }
}

impl PendingRequest {
    /// The step that the user's draft follows, unless there is nothing to write.
    pub(crate) fn draft_after(&self, project: &OpenProject) -> Option<StepId> {
        let (tree, step) = (&project.trees[&self.conversation], self.position.step);
        match self.hold.as_ref()? {
            Hold::Request(_) => matches!(**tree.step(step)?, Step::Results { .. }).then(|| tree.parent(step)),
            Hold::Playing(_) | Hold::Reply(..) => Some(step),
        }
    }

    /// The user's cursor, moved to where this request is held.
    fn cursor(&self, project: &OpenProject) -> Result<Cursor, Error> {
        let (tree, index) =
            (&project.trees[&self.conversation], project.document.position(&self.conversation)?);
        let mut cursor = project.document.conversations[index].cursor.clone();
        cursor.visit(
            tree,
            if let Some(Hold::Reply(_, reply)) = self.hold { reply } else { self.position.step },
        );
        cursor.visit(tree, self.draft_after(project).unwrap_or(self.position.step));
        Ok(cursor)
    }

    /// The step that the user has written, if there is one to write and its conversation still exists.
    fn written(&self, project: &OpenProject) -> Result<Option<Step>, Error> {
        let (Some(after), Ok(cursor)) = (self.draft_after(project), self.cursor(project)) else {
            return Ok(None);
        };
        let tree = &project.trees[&self.conversation];
        let draft = cursor.draft(tree);
        if draft.lacking().is_some() {
            bail!("Every call needs a result, and an error needs words");
        }
        Ok(draft.preview(&tree.steps(after), &self.setup))
    }

    fn set_cursor(
        &self,
        project: &mut OpenProject,
        change: impl FnOnce(&mut Cursor, &Tree) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut cursor, index) = (self.cursor(project)?, project.document.position(&self.conversation)?);
        change(&mut cursor, &project.trees[&self.conversation])?;
        project.document.conversations[index].cursor = cursor;
        saving::save_soon(project);
        Ok(())
    }

    fn discard_draft(&self, project: &mut OpenProject) {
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

/// Opens the editor for a request that is held. A draft from an earlier attempt stays.
pub(super) fn show(agent: &mut Agent, project: &mut OpenProject, id: RequestId) -> Result<(), Error> {
    let request = pending(agent, id)?;
    let mut draft = request.cursor(project)?.draft(&project.trees[&request.conversation]);
    let is_reply = !matches!(request.hold, Some(Hold::Request(_)));
    request.set_cursor(project, |cursor, tree| {
        if is_reply {
            draft.apply(&DraftEdit::SetByHand { on: true }, &request.setup)?;
            cursor.set_draft(tree, draft);
        }
        Ok(())
    })
}

pub(super) fn go_on(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &App,
    id: RequestId,
) -> Result<(), Error> {
    let request = pending(agent, id)?;
    match (&request.hold, request.written(project)?) {
        (None, _) => bail!("The provider has that request, and has not replied yet"),
        (Some(Hold::Request(_)), results) => {
            results.into_iter().try_for_each(|results| take_results(agent, project, app, id, results))?;
            traffic::pass_on(agent, project, app, id)
        }
        (Some(Hold::Playing(_)), Some(Step::Reply(reply))) => {
            alter(agent, project, app, id)?;
            respond(agent, project, id, reply)
        }
        (Some(Hold::Playing(_)), _) => bail!("Write the model's text, or add a call"),
        (Some(Hold::Reply(_, step)), written) => {
            let tree = &project.trees[&request.conversation];
            let edited = tree.step(*step).and_then(|step| step.reply()?.edited_to(written?.reply()?));
            match edited {
                Some(reply) => respond(agent, project, id, reply),
                None => release(agent, project, id),
            }
        }
    }
}

/// Results that differ from the agent's become a branch beside them, which its later requests follow.
fn take_results(
    agent: &mut Agent,
    project: &mut OpenProject,
    app: &App,
    id: RequestId,
    results: Step,
) -> Result<(), Error> {
    let request = pending(agent, id)?;
    let (conversation, original) = (request.conversation.clone(), request.position);
    let tree = &project.trees[&conversation];
    let is_edited = !tree.step(original.step).is_some_and(|known| known.has_results_of(&results));
    if is_edited {
        // This is tried first, so that an edit which the request cannot take changes nothing.
        let mut steps = tree.steps(tree.parent(original.step));
        let edited = steps.push_mut(Arc::new(results.clone())).clone();
        request.received.altered(&steps, |step| Arc::ptr_eq(step, &edited), None, app.models())?;
    }
    request.discard_draft(project);
    let tree = project.trees.entry(conversation.clone()).or_default();
    let step = if is_edited { tree.append(tree.parent(original.step), results) } else { original.step };
    agent.edited.extend(tree.step(step).filter(|_| is_edited).cloned());
    let position = agent.threads.redirect(original, step);
    pending(agent, id)?.position = position;
    if let Ok(index) = project.document.position(&conversation) {
        project.document.conversations[index].cursor.visit(&project.trees[&conversation], step);
    }
    Ok(())
}

/// Works out the request as it goes on, with the edited results and descriptions. Gives its body if that differs.
pub(super) fn alter(
    agent: &mut Agent,
    project: &OpenProject,
    app: &App,
    id: RequestId,
) -> Result<Option<String>, Error> {
    let Agent { pending, edited, controls, .. } = agent;
    let Some(request) = pending.get_mut(&id) else { bail!("The agent is no longer waiting for that") };
    let steps = project.trees[&request.conversation].steps(request.position.step);
    let is_edited = |step: &Arc<Step>| edited.iter().any(|one| Arc::ptr_eq(one, step));
    let edits = controls.use_edits.then_some(&project.document.project);
    let (body, setup) = request.received.altered(&steps, is_edited, edits, app.models())?;
    request.setup = setup;
    Ok(body)
}

/// Gives the agent a reply that the user wrote or edited.
fn respond(
    agent: &mut Agent,
    project: &mut OpenProject,
    id: RequestId,
    mut reply: Reply,
) -> Result<(), Error> {
    let (response, provider_id) = proxy::answer(&pending(agent, id)?.received, &reply)?;
    // It is the user's reply from here on, even if parts of it were the model's.
    reply.origin = None;
    finish(agent, project, id, response, reply, provider_id);
    Ok(())
}

fn finish(
    agent: &mut Agent,
    project: &mut OpenProject,
    id: RequestId,
    response: Canned,
    reply: Reply,
    provider_id: Option<String>,
) {
    let Some(mut request) = agent.pending.remove(&id) else { return };
    // After an error the agent asks again, and the draft is still wanted.
    if reply.stop != Stop::Failed {
        request.discard_draft(project);
    }
    traffic::add_reply(agent, project, &request, reply, provider_id);
    match request.hold.take() {
        Some(Hold::Request(decide) | Hold::Playing(decide)) => drop(decide.send(Decision::Respond(response))),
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
    id: RequestId,
    fault: Fault,
) -> Result<(), Error> {
    let request = pending(agent, id)?;
    if !matches!(request.hold, Some(Hold::Playing(_) | Hold::Reply(..))) {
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
            let Some(Step::Reply(mut reply)) = request.written(project)? else {
                bail!("Write the part that arrives first")
            };
            (reply.stop, reply.detail) =
                (Stop::CutOff, Some("The reply reached the output limit.".to_owned()));
            return respond(agent, project, id, reply);
        }
        Fault::RateLimit => {
            let response =
                Canned::error(request.received.dialect(), 429, "Rate limit reached, as played in Toolroom");
            let detail = Some("HTTP 429: the rate limit was reached.".to_owned());
            let mut failure = Reply::default();
            (failure.stop, failure.detail) = (Stop::Failed, detail);
            finish(agent, project, id, response, failure, None);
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
