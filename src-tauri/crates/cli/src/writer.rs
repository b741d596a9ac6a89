//! The arguments that `draft` and `improve` share: the model, the writer, and the limits on their requests.

use anyhow::{Result, bail};
use clap::Args;
use toolroom_model::catalog::Dialect;
use toolroom_runtime::checks::{CheckSettings, ConnectedModel};
use toolroom_runtime::improve::Writer;
use toolroom_runtime::input::Input;
use toolroom_runtime::settings::Preferences;

use crate::server::Server;

#[derive(Args)]
pub(crate) struct Models {
    #[command(flatten)]
    server: Server,
    /// Overrides the project's model
    #[arg(long)]
    model: Option<String>,
    /// A saved connection whose model writes, in place of the one above
    #[arg(long, value_name = "NAME", conflicts_with = "writer_base_url")]
    writer_connection: Option<String>,
    /// The address of the model that writes, as --base-url takes it
    #[arg(long, value_name = "URL", requires = "writer_model")]
    writer_base_url: Option<String>,
    /// The model that writes. On its own, it is asked at the same server as the model above
    #[arg(long, value_name = "MODEL")]
    writer_model: Option<String>,
    /// The dialect of --writer-base-url. Without it, that of --dialect, or else the writer model's own
    #[arg(long, value_name = "DIALECT", requires = "writer_base_url")]
    writer_dialect: Option<Dialect>,
    /// The environment variable that holds the key for --writer-base-url, which otherwise gets none
    #[arg(long, value_name = "VARIABLE", requires = "writer_base_url")]
    writer_key_env: Option<String>,
    /// The team's style and facts, for the writer. Without it, those that the project has
    #[arg(long, value_name = "TEXT")]
    pub(crate) instructions: Option<String>,
    /// How many requests go at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    concurrency: usize,
    /// Stop before spending more than this. What is resumed keeps its cap unless it is given another
    #[arg(long, value_name = "DOLLARS")]
    max_cost: Option<f64>,
}

impl Models {
    pub(crate) fn settings(&self) -> CheckSettings {
        let mut settings = CheckSettings::default();
        (settings.concurrency, settings.cap) = (self.concurrency, self.max_cost);
        settings
    }

    pub(crate) fn tested(&self, input: &Input, preferences: &Preferences) -> Result<ConnectedModel> {
        self.server.connected(input, preferences, self.model.as_deref())
    }

    pub(crate) fn writer(&self, input: &Input, preferences: &Preferences) -> Result<Writer> {
        let own = Server {
            connection: self.writer_connection.clone(),
            dialect: self.writer_dialect.or(self.server.dialect),
            base_url: self.writer_base_url.clone(),
            key_env: self.writer_key_env.clone(),
            no_stream: true,
        };
        let model = match self.writer_model.as_deref() {
            model if own.is_given() => own.connected(input, preferences, model)?,
            model => self.server.connected(input, preferences, model.or(self.model.as_deref()))?,
        };
        Ok(Writer::new(&model, &preferences.models()))
    }
}

/// What these commands make is kept in a project, so they take no other input.
pub(crate) fn project_folder(path: &std::path::Path) -> Result<std::path::PathBuf> {
    match toolroom_runtime::store::folder_of(path) {
        Some(folder) => Ok(folder),
        None => bail!(
            "{} is not a project. Make one first, with `toolroom import FILE -o FOLDER`",
            path.display()
        ),
    }
}
