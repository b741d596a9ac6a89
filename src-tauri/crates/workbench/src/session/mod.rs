//! The state behind one window: the app, and the project that is open in it.
//!
//! Each feature has a module with its own state, its intents and the function that handles them. Everything
//! that belongs to a project is in [`OpenProject`], which is replaced whole when another is opened.

pub(crate) mod agent;
pub(crate) mod budget;
pub(crate) mod check;
pub(crate) mod design;
pub(crate) mod drafting;
pub(crate) mod findings;
pub(crate) mod history;
pub(crate) mod importing;
pub(crate) mod improve;
pub(crate) mod logs;
pub(crate) mod news;
pub(crate) mod offered;
pub(crate) mod opening;
pub(crate) mod preview;
pub(crate) mod recordings;
pub(crate) mod replies;
mod reply_checks;
pub(crate) mod right_call;
pub(crate) mod rows;
mod run_files;
pub(crate) mod run_on;
pub(crate) mod saving;
pub(crate) mod servers;
pub(crate) mod serving;
pub(crate) mod shown;
pub(crate) mod sources;
pub(crate) mod step;
pub(crate) mod undone;
pub(crate) mod watching;
pub(crate) mod wire;
pub(crate) mod write_back;
pub(crate) mod writer;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::Serialize;
use toolroom_json::Error;
use toolroom_model::conversation::Tree;
use toolroom_model::setup::Setup;
use toolroom_runtime::document::{Document, Selection, Trees};
use toolroom_runtime::home::Home;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::tasks::{Task, Tasks};

use crate::app::App;

pub(crate) struct Session {
    pub(crate) app: App,
    pub(crate) project: OpenProject,
    /// Projects that the user left while a reply or a save was on its way. Each closes once all is saved.
    closing: Vec<OpenProject>,
}

pub(crate) struct OpenProject {
    /// Differs for each project opened, so that nothing meant for one reaches another.
    pub(crate) serial: u32,
    pub(crate) document: Document,
    pub(crate) trees: Trees,
    pub(crate) history: history::History,
    pub(crate) saver: saving::Saver,
    pub(crate) options: ViewOptions,
    pub(crate) replies: replies::Replies,
    /// By the conversation's id.
    pub(crate) running_on: HashMap<String, run_on::RunningOn>,
    pub(crate) exact_counts: budget::ExactCounts,
    pub(crate) checks: check::Checks,
    pub(crate) writer: writer::WriterJobs,
    pub(crate) remote: servers::RemoteWork,
    /// Present while “Answer live” is on.
    pub(crate) serving: Option<serving::Serving>,
    /// Present while an agent can connect.
    pub(crate) agent: Option<agent::Agent>,
    pub(crate) recordings: recordings::Recordings,
    pub(crate) pasted: Option<findings::PastedRequest>,
    pub(crate) sources: sources::Sources,
    pub(crate) importing: importing::Importing,
    /// What a dialog is showing.
    pub(crate) preview: Option<preview::Preview>,
    /// Present while the user picks conversations from a log.
    pub(crate) log_picker: Option<logs::Picker>,
    linked: shown::Linked,
    tasks: Tasks<Session>,
}

/// How the user is looking at each view. None of it is saved or undone.
#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ViewOptions {
    pub(crate) step: step::StepOptions,
    pub(crate) budget: budget::BudgetOptions,
    pub(crate) check: check::CheckOptions,
    pub(crate) wire: wire::WireOptions,
    pub(crate) findings: findings::FindingsOptions,
}

impl Session {
    /// The project is empty and has no folder until one is opened.
    pub(crate) fn new(home: Home, tasks: Tasks<Self>) -> Self {
        Self {
            app: App::new(home, tasks.for_part(|session| &mut session.app)),
            project: OpenProject::new(Document::default(), Trees::new(), tasks),
            closing: Vec::new(),
        }
    }

    /// The open or closing project with that serial.
    fn find(&mut self, serial: u32) -> Option<(&mut OpenProject, &mut App)> {
        let mut all = std::iter::once(&mut self.project).chain(&mut self.closing);
        Some((all.find(|project| project.serial == serial)?, &mut self.app))
    }
}

/// Writes the changes to the settings that are unsaved, and takes in those that were made elsewhere.
pub(crate) fn sync_settings(session: &mut Locked<Session>) {
    let work = session.app.settings_sync();
    let synced = session.unlocked(work);
    session.app.take_synced_settings(synced);
}

/// Lets each feature follow what an intent has changed, such as the view on show or the open project.
pub(crate) fn keep_up(session: &mut Locked<Session>) {
    watching::keep_up(session);
    write_back::keep_up(session);
    let Session { app, project, .. } = &mut **session;
    check::load_when_shown(project, app);
    writer::load_when_needed(project, app);
    recordings::keep_up(project, app);
    agent::keep_held_on_show(project);
    run_on::stop_if_disturbed(project);
    news::mark_seen(project);
}

impl OpenProject {
    fn new(mut document: Document, mut trees: Trees, tasks: Tasks<Session>) -> Self {
        static OPENED: AtomicU32 = AtomicU32::new(0);
        document.tidy(&mut trees);
        document.keep_replies_in_reach(&trees);
        Self {
            serial: OPENED.fetch_add(1, Ordering::Relaxed),
            document,
            trees,
            history: Default::default(),
            saver: Default::default(),
            options: Default::default(),
            replies: Default::default(),
            running_on: HashMap::new(),
            exact_counts: Default::default(),
            checks: Default::default(),
            writer: Default::default(),
            remote: Default::default(),
            serving: None,
            agent: None,
            recordings: Default::default(),
            pasted: None,
            sources: Default::default(),
            importing: Default::default(),
            preview: None,
            log_picker: None,
            linked: Default::default(),
            tasks,
        }
    }

    /// The steps of the conversation on show.
    pub(crate) fn tree(&self) -> &Tree {
        &self.trees[&self.document.conversation().id]
    }

    /// The project's own tools and settings. The conversation on show may have others: see [`Self::shown_setup`].
    pub(crate) fn setup(&self, app: &App) -> Arc<Setup> {
        app.settings.setup(&self.document.project)
    }

    /// Makes a change of the user's, which undo can take back. If it is refused, the document stays as it was.
    fn edit<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.edit_field(None, change)
    }

    /// Like [`Self::edit`], but a run of keys in one `field` is undone as one change.
    fn edit_field<T>(
        &mut self,
        field: Option<String>,
        change: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let newest = self.tree().newest();
        let (outcome, before) = self.change(change)?;
        if self.document != before {
            history::record(self, (before, newest), field, None);
        }
        Ok(outcome)
    }

    /// Like [`Self::edit`], for a change that has just written `files`. Undo and redo put those back too.
    fn edit_with_files<T>(
        &mut self,
        files: Arc<dyn history::WrittenFiles>,
        change: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let newest = self.tree().newest();
        let (outcome, before) = self.change(change)?;
        history::record(self, (before, newest), None, Some(files));
        Ok(outcome)
    }

    /// Takes in what arrives by itself, such as a reply, a draft or a recorded tool. That is no step for undo, and no
    /// undo or redo removes it. If it is refused, the document stays as it was.
    fn receive<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let (outcome, _) = self.change(change)?;
        saving::save_soon(self);
        Ok(outcome)
    }

    /// Makes the change whole or not at all. Also gives the document as it was.
    fn change<T>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<(T, Document), Error> {
        let before = self.document.clone();
        let outcome = change(self).inspect_err(|_| self.document = before.clone())?;
        self.document.tidy(&mut self.trees);
        Ok((outcome, before))
    }

    /// Does `work` as if that conversation, which must exist, were on show. The user sees nothing of that.
    fn in_conversation<T>(&mut self, id: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.document.selection.conversation == id {
            return work(self);
        }
        let (selection, options) = (self.document.selection.clone(), self.options.clone());
        id.clone_into(&mut self.document.selection.conversation);
        let outcome = work(self);
        (self.document.selection, self.options) = (selection, options);
        outcome
    }

    /// Whether a model or a server has yet to answer in that conversation.
    pub(crate) fn waits_in(&self, id: &str) -> bool {
        self.replies.are_awaited_in(id)
            || self.remote.calls.get(id).is_some_and(|call| call.failure.is_none())
    }

    /// Shows another view, tool or conversation. That is saved, but is not a change to undo.
    pub(crate) fn select(&mut self, change: impl FnOnce(&mut Selection)) {
        change(&mut self.document.selection);
        self.document.tidy(&mut self.trees);
        self.history.end_typing();
        self.options.show_next_request();
        saving::save_soon(self);
    }

    /// Runs `work` in the background, and then `finish` on this project, unless it has closed meanwhile.
    fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        finish: impl FnOnce(&mut Self, &mut App, Result<T, Error>) + Send + 'static,
    ) -> Task {
        let serial = self.serial;
        self.tasks.spawn(work, move |session, outcome| {
            if let Some((own, app)) = session.find(serial) {
                finish(own, app, outcome);
            }
            session.closing.retain(|left| left.replies.are_awaited() || !left.saver.is_saved());
        })
    }
}

impl ViewOptions {
    /// Drops whatever points at a particular step, so that the views show the next request of one branch.
    fn show_next_request(&mut self) {
        self.step = Default::default();
        self.budget = Default::default();
        self.wire.request = None;
    }
}
