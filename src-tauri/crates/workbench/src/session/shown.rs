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
pub(super) struct Linked(Mutex<Option<Link>>);

struct Link {
    sent: Arc<Setup>,
    project_tools: Vec<Arc<Tool>>,
    linked: Arc<Setup>,
}

/// The request that the footer counts, and that Wire, Code and Budget show unless they are asked for another.
#[derive(Clone)]
pub(crate) struct NextRequest {
    pub(crate) setup: Arc<Setup>,
    /// They include the question or the results that are being written.
    pub(crate) steps: Vec<Arc<Step>>,
    pub(crate) is_agents: bool,
}

impl OpenProject {
    /// Design and Check are about the project's own tools, so there an agent's conversation is left out.
    pub(crate) fn next_request(&self, app: &App) -> NextRequest {
        let own = self.agents_setup_on_show(app);
        let (is_agents, setup) = (own.is_some(), own.unwrap_or_else(|| self.setup(app)));
        let steps = match self.shows_agents_conversation() && !self.shows_conversation() {
            true => Vec::new(),
            false => self.document.conversation().cursor.history(self.tree(), &setup),
        };
        NextRequest { setup, steps, is_agents }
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
        let link = kept.get_or_insert_with(|| Link {
            sent: sent.clone(),
            project_tools: tools.clone(),
            linked: Arc::new(link(sent, &self.document, app.models())),
        });
        Some(link.linked.clone())
    }

    /// That of the request which waits, or else of the next reply on the branch, or else of the last. A handoff
    /// changes it in mid-conversation.
    fn setup_as_sent(&self) -> Option<&Arc<Setup>> {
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
        ahead.iter().chain(before.iter().rev()).find_map(setup_of)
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
