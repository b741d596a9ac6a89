//! Whose model, prompt and tools the conversation on show has. One that the user started has the project's. An
//! agent's has that agent's own, and every view and intent gets them here.

use std::sync::Arc;

use parking_lot::Mutex;
use toolroom_json::{Error, bail};
use toolroom_model::catalog::Models;
use toolroom_model::conversation::{Step, StepId};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_runtime::connection::Connection;
use toolroom_runtime::document::{Document, ViewName, is_recording};
use toolroom_sync::requested::Counterparts;

use super::OpenProject;
use crate::app::App;

/// The last agent's setup that was linked to the project. Counts are remembered by a tool's address, so it is kept
/// for as long as what it was made from stays the same.
#[derive(Default)]
pub(super) struct Linked(Mutex<Option<LinkedSetup>>);

struct LinkedSetup {
    sent: Arc<Setup>,
    project_tools: Vec<Arc<Tool>>,
    linked: Arc<Setup>,
}

/// The request that the footer counts, and that Wire, Code and Budget show unless they are asked for another.
#[derive(Clone)]
pub(crate) struct NextRequest {
    pub(crate) setup: Arc<Setup>,
    /// Those of the branch on show, with the question or the results that are being written.
    pub(crate) branch: Vec<Arc<Step>>,
    /// The history where it is not the branch, as when the agent has dropped or changed earlier steps.
    pub(crate) rewritten: Option<Vec<Arc<Step>>>,
    pub(crate) is_agents: bool,
    /// The body of a request that waits, as it would go on.
    pub(super) waiting: Option<String>,
}

impl NextRequest {
    pub(crate) fn steps(&self) -> &[Arc<Step>] {
        self.rewritten.as_ref().unwrap_or(&self.branch)
    }
}

impl OpenProject {
    /// Design and Check are about the project's own tools, so there an agent's conversation is left out.
    pub(crate) fn next_request(&self, app: &App) -> NextRequest {
        let (shown, own) = (self.document.conversation(), self.agents_setup_on_show(app));
        let (is_agents, setup) = (own.is_some(), own.unwrap_or_else(|| self.setup(app)));
        let mut next = NextRequest { setup, branch: Vec::new(), rewritten: None, is_agents, waiting: None };
        if self.shows_agents_conversation() && !self.shows_conversation() {
            return next;
        }
        next.branch = shown.cursor.history(self.tree(), &next.setup);
        if let Some(agent) = &self.agent
            && let Some((_, request)) = agent.waiting_in(&shown.id)
            && let Some(own) = request.history_in(&next.branch, &shown.cursor, self.tree())
        {
            let (body, edited) = agent.as_it_goes(request, own, self, app);
            next.setup =
                edited.map_or(next.setup, |sent| Arc::new(link(&sent, &self.document, app.models())));
            let shorter = || (own.len() < next.branch.len()).then(|| own.to_vec());
            let rewritten = self.rewritten(request.end(), own).or_else(shorter);
            return NextRequest { rewritten, waiting: Some(body), ..next };
        }
        next.rewritten = self.rewritten(self.end_of(&next.branch), &next.branch);
        next
    }

    /// The last step of `branch` that the tree has. After going back, the draft is the step ahead until it is changed.
    pub(super) fn end_of(&self, branch: &[Arc<Step>]) -> StepId {
        let (cursor, tree) = (&self.document.conversation().cursor, self.tree());
        let is_retaken = |&id: &StepId| {
            let pair = tree.step(id).zip(branch.get(tree.path(cursor.at()).len()));
            pair.is_some_and(|(ahead, draft)| ahead == draft || ahead.has_results_of(draft))
        };
        cursor.ahead(tree).filter(is_retaken).unwrap_or(cursor.at())
    }

    /// Whether this reply was only shown to a guardrail, whose tools and output schema then say nothing about it.
    pub(crate) fn is_another_agents(&self, reply: StepId) -> bool {
        let (tree, Some(original)) = (self.tree(), self.original()) else { return false };
        let setup = tree.step(reply).and_then(|step| step.reply()?.setup.as_ref());
        setup.is_some_and(|setup| setup.tools.is_empty() && setup.output.is_some())
            && original.has(reply)
            && original.turns().iter().all(|turn| original.id_of(turn.after) != Some(tree.parent(reply)))
    }

    /// The steps down to `end`, as a model has read them or would read them.
    pub(super) fn history_to(&self, end: StepId) -> Vec<Arc<Step>> {
        let branch = self.tree().steps(end);
        self.rewritten(end, &branch).unwrap_or(branch)
    }

    /// `branch`, which leads through `end`, with its start as the agent last sent it, if that was something else.
    fn rewritten(&self, end: StepId, branch: &[Arc<Step>]) -> Option<Vec<Arc<Step>>> {
        let (original, path) = (self.original()?, self.tree().path(end));
        let on_path = original
            .turns()
            .iter()
            .filter_map(|turn| Some((path.binary_search(&original.id_of(turn.after)?).ok()?, turn)));
        let (last, turn) = on_path.max_by_key(|(last, _)| *last)?;
        let mut steps = turn.is_rewritten.then(|| original.recording.history(original.number, turn))?;
        // The last step is taken from the branch, where the user may be editing it.
        steps.pop();
        steps.extend_from_slice(branch.get(last..)?);
        Some(steps)
    }

    fn shows_conversation(&self) -> bool {
        matches!(self.document.selection.view, ViewName::Step | ViewName::Budget)
    }

    /// Whether the selected conversation is an agent's.
    pub(crate) fn shows_agents_conversation(&self) -> bool {
        is_recording(&self.document.conversation().id)
    }

    /// The setup of the selected conversation's next request.
    pub(crate) fn shown_setup(&self, app: &App) -> Arc<Setup> {
        self.agents_setup(app).unwrap_or_else(|| self.setup(app))
    }

    /// That setup if it is an agent's, unless the window is showing the project's own tools or checks.
    pub(crate) fn agents_setup_on_show(&self, app: &App) -> Option<Arc<Setup>> {
        self.shows_conversation().then(|| self.agents_setup(app)).flatten()
    }

    /// The setup with which `connection` is asked to go on. `model` overrides every other.
    pub(super) fn setup_through(
        &self,
        app: &App,
        connection: &Connection,
        model: Option<&str>,
    ) -> Result<(Connection, Setup), Error> {
        let Some(own) = self.agents_setup(app) else {
            if model.is_none() && connection.lacks_model() {
                bail!("“{}” has no model yet. Start the server, and choose one under Model", connection.name);
            }
            return Ok((connection.clone(), connection.setup(&self.document.project, app.models(), model)));
        };
        if model.is_none() && !connection.may_serve(&own.model, own.provider.dialect, app.models()) {
            bail!(
                "This conversation is with {}, which “{}” does not serve. Choose another connection, or name a model under “Ask several…”",
                own.model,
                connection.name
            );
        }
        let connection = connection.preferring(own.provider.dialect);
        let setup = own.retargeted(Some(connection.provider()), model.or(Some(&own.model)), app.models());
        let setup = Setup { stream: connection.stream, alterations: Vec::new(), ..setup };
        Ok((connection, setup))
    }

    fn agents_setup(&self, app: &App) -> Option<Arc<Setup>> {
        let sent = self.setup_as_sent()?;
        let (tools, mut kept) = (&self.document.project.tools, self.linked.0.lock());
        kept.take_if(|link| !Arc::ptr_eq(&link.sent, sent) || link.project_tools != *tools);
        let link = kept.get_or_insert_with(|| LinkedSetup {
            sent: sent.clone(),
            project_tools: tools.clone(),
            linked: Arc::new(link(sent, &self.document, app.models())),
        });
        Some(link.linked.clone())
    }

    /// That of the request which waits, or else of the next request on the branch, or else of the last. A handoff
    /// changes it in mid-conversation.
    pub(super) fn setup_as_sent(&self) -> Option<&Arc<Setup>> {
        let (shown, tree) = (self.document.conversation(), self.tree());
        if let Some((_, request)) = self.agent.as_ref().and_then(|agent| agent.waiting_in(&shown.id)) {
            return Some(&request.setup);
        }
        if !self.shows_agents_conversation() {
            return None;
        }
        let path = tree.path(shown.cursor.leaf());
        let (before, ahead) = path.split_at(path.partition_point(|&id| id <= shown.cursor.at()));
        let setup_of = |&id: &StepId| tree.step(id)?.reply()?.setup.as_ref();
        let unanswered = || {
            let original = self.original()?;
            let mut turns = original.turns().iter();
            Some(&turns.rfind(|turn| original.id_of(turn.after) == Some(shown.cursor.leaf()))?.setup)
        };
        ahead.iter().find_map(setup_of).or_else(unanswered).or_else(|| before.iter().rev().find_map(setup_of))
    }
}

/// What is sent stays the agent's. A tool that the project has too gets that one's id, saved results and server,
/// and any other gets the id 0, which no tool of a project has.
fn link(sent: &Setup, document: &Document, models: &Models) -> Setup {
    let counterparts = Counterparts::new(&document.project, &document.imported);
    let linked = |tool: &Arc<Tool>| {
        let own = counterparts.of(tool).map(|own| Tool::clone(own)).unwrap_or_default();
        let Tool { id, results, breakpoint, remote, .. } = own;
        Arc::new(Tool { id, results, breakpoint, remote, ..tool.as_sent() })
    };
    Setup {
        tools: sent.tools.iter().map(linked).collect(),
        output: sent.output.as_ref().map(|output| Arc::new(output.as_sent())),
        ..sent.on_model(&sent.model, models)
    }
}
