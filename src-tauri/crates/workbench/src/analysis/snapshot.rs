//! Everything that the figures depend on, at one moment. It shares its tools and steps with the session.

use std::sync::Arc;

use toolroom_model::conversation::Tree;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_runtime::document::{Document, Trees, recorded_in};

use crate::app::UserSettings;
use crate::session::recordings::Shelf;
use crate::session::shown::NextRequest;
use crate::session::wire::ShownRequest;
use crate::session::{Session, ViewOptions};

pub(super) struct Snapshot {
    /// The open project's.
    pub(super) serial: u32,
    pub(super) document: Document,
    pub(super) trees: Trees,
    pub(super) options: ViewOptions,
    pub(super) settings: Arc<UserSettings>,
    pub(super) shelf: Arc<Shelf>,
    exact_counts: u32,
    recordings: u64,
    next: NextRequest,
    /// Present while the Wire or the Code pane is open.
    shown: Option<ShownRequest>,
    project_setup: Arc<Setup>,
}

impl Snapshot {
    pub(super) fn of(Session { app, project, .. }: &Session) -> Self {
        let (next, panes) = (project.next_request(app), &project.options.wire);
        Self {
            serial: project.serial,
            document: project.document.clone(),
            trees: project.trees.clone(),
            options: project.options.clone(),
            settings: app.settings.clone(),
            shelf: project.recordings.shelf.clone(),
            exact_counts: project.exact_counts.answers,
            project_setup: if next.is_agents { project.setup(app) } else { next.setup.clone() },
            recordings: project.recordings.revision,
            shown: (panes.is_open || panes.code.is_some())
                .then(|| ShownRequest::new(project, app, next.clone())),
            next,
        }
    }

    /// Whether the session is still as it was. Trees are only added to, so their sizes tell.
    pub(super) fn is_of(&self, Session { app, project, .. }: &Session) -> bool {
        let has_grown =
            |(id, tree): (&String, &Tree)| self.trees.get(id).map(Tree::newest) != Some(tree.newest());
        (self.serial, self.exact_counts) == (project.serial, project.exact_counts.answers)
            && self.recordings == project.recordings.revision
            && Arc::ptr_eq(&self.settings, &app.settings)
            && self.options == project.options
            && self.document == project.document
            && !project.trees.iter().any(has_grown)
    }

    /// The steps of the conversation on show.
    pub(super) fn tree(&self) -> &Tree {
        &self.trees[&self.document.conversation().id]
    }

    /// The steps of every conversation that no recording's summary counts. One that was deleted keeps its tree for undo,
    /// and is not among them.
    pub(super) fn conversations(&self) -> impl Iterator<Item = &Tree> {
        let is_counted = |id: &str| recorded_in(id).is_some_and(|(run, _)| self.shelf.listed(run).is_some());
        let others = self.document.conversations.iter().filter(move |one| !is_counted(&one.id));
        others.map(|conversation| &self.trees[&conversation.id])
    }

    /// It includes the question or the results that are being written.
    pub(super) fn next_request(&self) -> Request<'_> {
        Request { setup: &self.next.setup, steps: self.next.steps() }
    }

    /// The next request with all the steps of the branch on show, unless those are its history anyway.
    pub(super) fn whole_branch(&self) -> Option<Request<'_>> {
        self.next.rewritten.as_ref().map(|_| Request { setup: &self.next.setup, steps: &self.next.branch })
    }

    /// Of the next request.
    pub(super) fn setup(&self) -> &Arc<Setup> {
        &self.next.setup
    }

    /// Whether the next request is an agent's, and so not the project's.
    pub(super) fn is_agents(&self) -> bool {
        self.next.is_agents
    }

    /// The request that edits to the project would change. Beside an agent's, it has no history.
    pub(super) fn project_request(&self) -> Request<'_> {
        Request { setup: &self.project_setup, steps: if self.is_agents() { &[] } else { self.next.steps() } }
    }

    pub(super) fn shown_request(&self) -> Option<&ShownRequest> {
        self.shown.as_ref()
    }
}
