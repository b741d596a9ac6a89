//! What belongs to the app and outlasts any one project: the user's settings, connections and servers.

pub(crate) mod connections;
mod deleted;
pub(crate) mod servers;
mod settings_file;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::Serialize;
use toolroom_capture::traffic;
use toolroom_json::Error;
use toolroom_lint::Linter;
use toolroom_model::catalog::Models;
use toolroom_model::setup::Setup;
use toolroom_project::Project;
use toolroom_runtime::checks::InputCounts;
use toolroom_runtime::home::Home;
use toolroom_runtime::settings::Preferences;
use toolroom_runtime::tasks::Tasks;
use toolroom_tokens::{Calibrations, Counter};

pub(crate) struct App {
    pub(crate) home: Home,
    pub(crate) settings: Arc<UserSettings>,
    pub(crate) settings_file: settings_file::SettingsFile,
    /// The last thing that was tried with each connection, by its id.
    pub(crate) connection_statuses: HashMap<String, Status>,
    /// The latest is last.
    pub(crate) deleted_connections: Vec<connections::DeletedConnection>,
    pub(crate) servers: servers::Servers,
    /// Shared with the analysis, which holds the lock while it works. Typing never takes it.
    pub(crate) caches: Arc<Mutex<Caches>>,
    /// The projects in Toolroom's own folder, as of the last time that one was opened.
    pub(crate) unfiled: Vec<(PathBuf, SystemTime)>,
    /// Messages that the window has yet to show.
    pub(crate) notices: Vec<String>,
    tasks: Tasks<App>,
}

/// The settings, with the model table as the user's own rows leave it. A change replaces the whole.
pub(crate) struct UserSettings {
    pub(crate) preferences: Preferences,
    pub(crate) models: Models,
}

/// Work that is remembered by the identity of what it was done on, so that only what changed is done again.
#[derive(Default)]
pub(crate) struct Caches {
    pub(crate) counter: Counter,
    pub(crate) linter: Linter,
    pub(crate) budget: toolroom_budget::Memos,
    pub(crate) savings: toolroom_budget::Memos,
    pub(crate) traffic: traffic::Memos,
    pub(crate) check_inputs: InputCounts,
}

impl Caches {
    /// Counts on the scale of `calibrations` from now on, and forgets the counts that were kept on another.
    pub(crate) fn calibrate(&mut self, calibrations: &Calibrations) {
        if self.counter.calibrations != *calibrations {
            self.counter.calibrations.clone_from(calibrations);
            self.traffic = traffic::Memos::default();
            self.check_inputs = InputCounts::default();
        }
    }
}

/// How an attempt to reach a connection, a server or the keychain is going.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Status {
    Busy { message: &'static str },
    Worked { message: String, models: Vec<String> },
    Failed { message: String },
}

impl App {
    pub(crate) fn new(home: Home, tasks: Tasks<Self>) -> Self {
        let mut app = Self {
            home,
            settings: Arc::new(Preferences::default().into()),
            settings_file: Default::default(),
            connection_statuses: HashMap::new(),
            deleted_connections: Vec::new(),
            servers: servers::Servers::default(),
            caches: Arc::default(),
            unfiled: Vec::new(),
            notices: Vec::new(),
            tasks,
        };
        app.take_synced_settings(app.settings_sync()());
        app
    }

    pub(crate) fn preferences(&self) -> &Preferences {
        &self.settings.preferences
    }

    pub(crate) fn models(&self) -> &Models {
        &self.settings.models
    }

    /// Shows the notes together as one notice, if there are any.
    pub(crate) fn notify_of(&mut self, notes: &[String]) {
        self.notices.extend((!notes.is_empty()).then(|| notes.join("\n")));
    }
}

impl UserSettings {
    /// The tools and settings of `project`'s next request, as they go to whoever replies.
    pub(crate) fn setup(&self, project: &Project) -> Arc<Setup> {
        Arc::new(match self.preferences.replier() {
            Some(connection) => connection.setup(project, &self.models, None),
            None => project.setup(&self.models, None, None),
        })
    }
}

impl From<Preferences> for UserSettings {
    fn from(preferences: Preferences) -> Self {
        Self { models: preferences.models(), preferences }
    }
}

impl From<Error> for Status {
    fn from(why: Error) -> Self {
        Self::Failed { message: why.to_string() }
    }
}
