//! The user's own settings, which belong to no project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolroom_eval::Candidate;
use toolroom_json::Error;
use toolroom_model::catalog::{Model, Models};
use toolroom_project::Project;
use toolroom_tokens::Calibrations;

use crate::checks::{CheckSettings, ConnectedModel, connection_of};
use crate::connection::{Connection, KeySource};
use crate::files::at;
use crate::folder_lock::FolderLock;
use crate::home::Home;
use crate::reader::ToolCommand;
use crate::server::Server;
use crate::{files, merge};

const MOST_RECENT: usize = 10;

impl Home {
    pub fn preferences(&self) -> Result<Preferences, Error> {
        files::read_json(&self.config().join("settings.json"))
    }

    /// Changes the settings as they are on disk, so that another window's changes stay.
    pub fn update(
        &self,
        change: impl FnOnce(&mut Preferences) -> Result<(), Error>,
    ) -> Result<Preferences, Error> {
        std::fs::create_dir_all(self.config()).map_err(at(self.config()))?;
        let _lock = FolderLock::take(self.config())?;
        let mut preferences = self.preferences()?;
        change(&mut preferences)?;
        files::replace(&self.config().join("settings.json"), &files::to_json(&preferences)?)?;
        Ok(preferences)
    }
}

/// What `settings.json` holds. No key is in it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    pub connections: Vec<Connection>,
    /// The id of the connection that replies. Absent when the user plays the model.
    pub replies_from: Option<String>,
    /// Rows laid over the model table.
    pub models: Vec<Model>,
    /// What the Budget view sets beside the current model. Absent means each provider's default.
    pub compared_models: Option<Vec<String>>,
    /// What providers have counted for models that no recording covers.
    #[serde(skip_serializing_if = "Calibrations::is_empty")]
    pub calibrations: Calibrations,
    pub servers: Vec<Server>,
    /// The commands that may be run to read tools, by a source file's path or a source's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) readers: BTreeMap<String, ToolCommand>,
    pub checking: CheckSettings,
    pub layout: Layout,
    /// Project folders, the last one opened first.
    pub recent: Vec<PathBuf>,
}

/// The widths of the side panes, where 0 is folded, and the zoom in percent. Absent means the usual.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(default)]
pub struct Layout {
    sidebar: Option<u32>,
    inspector: Option<u32>,
    zoom: Option<u32>,
}

impl Preferences {
    /// The variables from which the user's connections read their keys.
    pub fn key_variables(&self) -> Vec<String> {
        let variables = self.connections.iter().filter_map(|connection| match &connection.key {
            KeySource::Environment { variable } => Some(variable.clone()),
            _ => None,
        });
        variables.collect()
    }

    pub fn models(&self) -> Models {
        Models::on(&time::OffsetDateTime::now_utc().date().to_string(), &self.models)
    }

    pub fn connection(&self, id: &str) -> Result<&Connection, Error> {
        self.connections
            .iter()
            .find(|connection| connection.id == id)
            .ok_or_else(|| Error::new("That connection no longer exists".to_owned()))
    }

    /// By the name that the user gave it.
    pub fn named(&self, name: &str) -> Result<&Connection, Error> {
        self.connections.iter().find(|connection| connection.name == name).ok_or_else(|| {
            let known: Vec<_> = self.connections.iter().map(|connection| &connection.name).collect();
            Error::new(match known[..] {
                [] => "There are no connections yet. Add one in the window, or use --base-url".to_owned(),
                _ => format!(
                    "There is no connection named `{name}`. There are {}",
                    toolroom_json::names::listed(&known)
                ),
            })
        })
    }

    /// The model of a stored run, ready to be asked again.
    pub fn connected(
        &self,
        model: &Candidate,
        project: &Project,
        models: &Models,
    ) -> Result<ConnectedModel, Error> {
        let connection = connection_of(model, &self.connections).ok_or_else(|| {
            Error::new(format!(
                "{} was asked through the connection “{}”, which your settings do not have",
                model.model, model.connection
            ))
        })?;
        Ok(ConnectedModel::again(connection.clone(), model, project, models))
    }

    /// Finds the server that a project or an intent refers to. That is by its id, or else by its name, so that
    /// renaming a server can link it to the tools of someone else's project.
    pub fn server(&self, link: &str) -> Result<&Server, Error> {
        let by_id = self.servers.iter().find(|server| server.id == link);
        by_id.or_else(|| self.servers.iter().find(|server| server.is_named(link))).ok_or_else(|| {
            Error::new(format!("Your settings have no MCP server `{link}`. Add it under that name"))
        })
    }

    /// An id for a new server of this name.
    pub(crate) fn free_server_id(&self, name: &str) -> String {
        toolroom_json::names::free(&files::slug(name), |id| self.server(id).is_ok())
    }

    /// What `project`'s tools call this server, which is its id unless they are already linked by its name.
    pub fn link_name(&self, server: &Server, project: &Project) -> String {
        let mut links = project.tools.iter().filter_map(|tool| Some(&tool.remote.as_ref()?.server));
        let own = links.find(|link| self.server(link).is_ok_and(|found| found.id == server.id));
        own.unwrap_or(&server.id).clone()
    }

    pub fn replier(&self) -> Option<&Connection> {
        self.connection(self.replies_from.as_ref()?).ok()
    }

    /// Makes the change that led from `before` to `after`, and leaves what it did not touch.
    pub fn repeat_change(&mut self, before: &Self, after: &Self) -> Result<(), Error> {
        let (before, after) = (json!(before), json!(after));
        let fields = |value: &Value| Vec::from_iter(value.as_object().cloned().unwrap_or_default());
        let join_fields = |all: [&Value; 3]| {
            let [base, mine, theirs] = all.map(fields);
            Value::from_iter(merge::by_key([&base[..], &mine, &theirs], |(name, _)| name.clone()))
        };
        let stored = json!(self);
        let mut joined = join_fields([&before, &after, &stored]);
        // A list or a table that both changed is joined item by item.
        for (name, value) in joined.as_object_mut().into_iter().flatten() {
            match [&before[name], &after[name], &stored[name]] {
                [Value::Array(base), Value::Array(mine), Value::Array(theirs)] => {
                    *value = merge::by_key([&base[..], mine, theirs], |item| {
                        item.get("id").unwrap_or(item).to_string()
                    })
                    .into();
                }
                all @ [_, Value::Object(_), Value::Object(_)] => *value = join_fields(all),
                _ => {}
            }
        }
        *self = serde_json::from_value(joined).map_err(|error| Error::new(error.to_string()))?;
        Ok(())
    }

    pub fn remember(&mut self, folder: &Path) {
        self.recent.retain(|known| known != folder);
        self.recent.insert(0, folder.to_owned());
        self.recent.truncate(MOST_RECENT);
    }
}
