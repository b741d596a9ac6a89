//! Requests to real models. A conversation changes only when a whole reply has arrived.

use std::sync::Arc;
use std::time::SystemTime;

use toolroom_dialect::Failure;
use toolroom_json::{Error, bail};
use toolroom_model::conversation::{Reply, Step, StepId};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_runtime::connection::{Connection, ModelChoice};
use toolroom_runtime::document::{Conversation, NewsKind};
use toolroom_runtime::http;
use toolroom_runtime::http::RequestProgress;
use toolroom_runtime::tasks::Task;

use super::{OpenProject, budget, news, run_on, step};
use crate::app::App;

#[derive(Default)]
pub(crate) struct Replies {
    pub(crate) requests: Vec<SentRequest>,
    /// The user has gone to another project, so no mark in this one would be seen.
    pub(super) is_left: bool,
}

/// A request that is under way, or has failed.
pub(crate) struct SentRequest {
    /// As it was when the request was sent. The reply follows the step at its cursor.
    pub(crate) conversation: Conversation,
    pub(crate) model: String,
    pub(crate) connection: String,
    pub(crate) live: Arc<RequestProgress>,
    /// And when it happened.
    pub(crate) failure: Option<(Failure, SystemTime)>,
    /// How many steps the conversation had.
    newest: StepId,
    /// Several models were asked at once, so their replies are shown side by side.
    is_compared: bool,
    _task: Task,
}

impl Replies {
    pub(super) fn are_awaited(&self) -> bool {
        self.requests.iter().any(|request| request.failure.is_none())
    }

    pub(super) fn are_awaited_in(&self, conversation: &str) -> bool {
        self.awaited_in(conversation).is_some()
    }

    fn awaited_in(&self, conversation: &str) -> Option<&SentRequest> {
        self.requests
            .iter()
            .find(|request| request.conversation.id == conversation && request.failure.is_none())
    }

    pub(super) fn cancel_in(&mut self, conversation: &str) {
        self.requests.retain(|request| request.conversation.id != conversation);
    }
}

/// Asks each of `targets`, or with none the connection that replies.
pub(super) fn ask(project: &mut OpenProject, app: &App, targets: Vec<ModelChoice>) -> Result<(), Error> {
    step::require_models_turn(project)?;
    let shown = project.document.conversation().id.clone();
    if project.replies.are_awaited_in(&shown) {
        bail!("A reply is already on its way. Stop it first");
    }
    let resolve = |target: ModelChoice| Ok((app.preferences().connection(&target.connection)?, target.model));
    let mut asked: Vec<_> = targets.into_iter().map(resolve).collect::<Result<_, Error>>()?;
    if asked.is_empty() {
        let Some(connection) = app.preferences().replier() else {
            bail!("Choose a connection under “Replies from” first")
        };
        asked.push((connection, None));
    }
    let through = |(connection, model): &(&Connection, Option<String>)| {
        project.setup_through(app, connection, model.as_deref())
    };
    let asked: Vec<_> = asked.iter().map(through).collect::<Result<_, Error>>()?;
    let is_compared = asked.len() > 1;
    project.replies.cancel_in(&shown);
    news::forget(project, &shown);
    project.options.show_next_request();
    for (connection, setup) in asked {
        let request = send(project, connection, Arc::new(setup));
        project.replies.requests.push(SentRequest { is_compared, ..request });
    }
    Ok(())
}

/// Stops whatever the conversation on show waits for, and clears its failures. Says what had been added by then.
pub(super) fn stop(project: &mut OpenProject) -> Option<String> {
    let id = project.document.conversation().id.clone();
    let asked_at = project.replies.awaited_in(&id).map(|request| request.newest);
    let since = project.running_on.remove(&id).map(|running| running.newest).or(asked_at);
    let call = project.remote.calls.remove(&id).filter(|call| call.failure.is_none());
    project.replies.cancel_in(&id);
    news::forget(project, &id);
    if since.is_none() && call.is_none() {
        return None;
    }
    let tree = project.tree();
    let added: Vec<_> =
        (since.unwrap_or(tree.newest()) + 1..=tree.newest()).filter_map(|id| tree.step(id)).collect();
    let outcome = match added.iter().filter(|step| step.reply().is_some()).count() {
        0 if added.is_empty() => "Nothing was added to the conversation.".to_owned(),
        0 => "No reply had arrived yet.".to_owned(),
        1 => "The reply that had arrived stays.".to_owned(),
        count => format!("The {count} replies that had arrived stay."),
    };
    let call = call.map(|call| format!(" The server may have run `{}` all the same.", call.tool));
    Some(format!("Stopped. {outcome}{}", call.unwrap_or_default()))
}

fn send(project: &OpenProject, connection: Connection, setup: Arc<Setup>) -> SentRequest {
    let conversation = project.document.conversation().clone();
    let (steps, window) = (project.history_to(conversation.cursor.at()), project.tasks.window.clone());
    let live = Arc::new(RequestProgress::new(move || window.request_sync()));
    let (model, name, streamed, own) =
        (setup.model.clone(), connection.name.clone(), live.clone(), live.clone());
    let work = async move {
        let reply = http::send(&connection, Request { setup: &setup, steps: &steps }, &streamed).await?;
        Ok(toolroom_dialect::link_reply(reply, &setup, &steps))
    };
    let task = project.spawn(work, move |project, app, outcome| {
        let requests = &mut project.replies.requests;
        let Some(index) = requests.iter().position(|request| Arc::ptr_eq(&request.live, &own)) else {
            return;
        };
        match outcome.unwrap_or_else(|crash| Err(Failure::new(crash.to_string(), ""))) {
            Ok(reply) => {
                let request = requests.remove(index);
                receive(project, app, request, reply);
            }
            Err(failure) => fail(project, app, index, failure),
        }
    });
    SentRequest {
        conversation,
        model,
        connection: name,
        live,
        failure: None,
        newest: project.tree().newest(),
        is_compared: false,
        _task: task,
    }
}

fn fail(project: &mut OpenProject, app: &mut App, index: usize, failure: Failure) {
    let SentRequest { conversation: Conversation { id, title, .. }, model, .. } =
        &project.replies.requests[index];
    let (id, text) = (id.clone(), format!("The request to {model} failed. {}", failure.message));
    if project.replies.is_left {
        app.notices
            .push(format!("The request to {model} in “{title}” has failed, in the project that you left."));
    }
    project.replies.requests[index].failure = Some((failure, SystemTime::now()));
    project.running_on.remove(&id);
    news::tell(project, &id, NewsKind::Failure, text);
}

fn receive(project: &mut OpenProject, app: &mut App, request: SentRequest, reply: Reply) {
    let SentRequest { conversation, model, is_compared, .. } = request;
    let (id, parent) = (conversation.id.clone(), conversation.cursor.at());
    let step = project.trees.entry(id.clone()).or_default().append(parent, Step::Reply(reply));
    let steps = project.trees[&id].steps(step);
    budget::calibrate(project, app, move |counter| counter.observe_reply(&steps));
    if is_compared && project.document.conversation().id == id {
        project.options.step.compared.push(step);
    }
    if project.replies.is_left {
        app.notices
            .push(format!("{model} has replied in “{}”, in the project that you left.", conversation.title));
    }
    let received = project.receive(|OpenProject { document, trees, .. }| {
        if document.position(&id).is_err() {
            app.notices.push(format!("{model} replied, so “{}” is back in the project.", conversation.title));
            document.conversations.push(conversation);
        }
        let index = document.position(&id)?;
        let cursor = &mut document.conversations[index].cursor;
        // If the user has gone elsewhere meanwhile, the reply waits there as a branch.
        if cursor.at() == parent {
            cursor.visit(&trees[&id], step);
        }
        document.keep_replies_in_reach(trees);
        let cursor = &document.conversations[index].cursor;
        Ok(match trees[&id].path(cursor.leaf()).contains(&step) {
            _ if is_compared || cursor.at() == step => String::new(),
            true => format!("{model} has replied. Press Forward to get there."),
            false => format!("{model} has replied on another branch."),
        })
    });
    match received {
        Ok(text) => news::tell(project, &id, NewsKind::Arrival, text),
        Err(why) => app.notices.push(format!("{model} replied. {why}.")),
    }
    run_on::resume(project, app, &id);
}
