//! The arguments of the commands that reach a provider.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use toolroom_dialect::Failure;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Step;
use toolroom_model::setup::{Provider, Setup};
use toolroom_project::Budgets;
use toolroom_runtime::checks::ConnectedModel;
use toolroom_runtime::connection::{Connection, KeySource};
use toolroom_runtime::home::Home;
use toolroom_runtime::input::Input;
use toolroom_runtime::settings::Preferences;

use crate::source::NextRequest;

#[derive(Args)]
pub(crate) struct Server {
    /// A connection that was saved in the window
    #[arg(long, value_name = "NAME", conflicts_with_all = ["base_url", "dialect", "key_env"])]
    pub(crate) connection: Option<String>,
    /// The dialect to send or count in
    #[arg(long)]
    pub(crate) dialect: Option<Dialect>,
    /// The part before /messages, /responses, /chat/completions, /interactions, /models or /model
    #[arg(long, value_name = "URL")]
    pub(crate) base_url: Option<String>,
    /// The environment variable that holds the key. Without it --base-url gets none
    #[arg(long, value_name = "VARIABLE", requires = "base_url")]
    pub(crate) key_env: Option<String>,
    /// Ask for each reply whole
    #[arg(long)]
    pub(crate) no_stream: bool,
}

/// The next request, as it goes to a server.
pub(crate) struct Reached {
    pub(crate) connection: Connection,
    pub(crate) setup: Arc<Setup>,
    pub(crate) steps: Vec<Arc<Step>>,
    pub(crate) budgets: Budgets,
}

impl Server {
    pub(crate) fn is_given(&self) -> bool {
        self.connection.is_some() || self.base_url.is_some()
    }

    pub(crate) fn reach(&self, next: &NextRequest, input: &Input) -> Result<Reached> {
        let preferences = Home::find()?.preferences()?;
        let connection = self.connection(input, &preferences, next.model.as_deref())?;
        let setup = Arc::new(connection.setup(&input.project, &preferences.models(), next.model.as_deref()));
        let steps = input.history(&setup, next.prompt.as_deref())?;
        Ok(Reached { connection, setup, steps, budgets: input.project.budgets })
    }

    pub(crate) fn connected(
        &self,
        input: &Input,
        preferences: &Preferences,
        model: Option<&str>,
    ) -> Result<ConnectedModel> {
        let connection = self.connection(input, preferences, model)?;
        let connected = ConnectedModel::new(connection, model, &input.project, &preferences.models());
        Ok(if self.base_url.is_some() && self.dialect.is_none() {
            connected.in_any_dialect()
        } else {
            connected
        })
    }

    pub(crate) fn connection(
        &self,
        input: &Input,
        preferences: &Preferences,
        model: Option<&str>,
    ) -> Result<Connection> {
        let mut connection = match (&self.connection, &self.base_url) {
            (Some(name), _) => preferences.named(name)?.clone(),
            (_, Some(url)) => {
                let dialect = input
                    .setup(&preferences.models(), self.dialect.map(Provider::speaking), model)
                    .provider
                    .dialect;
                let key = self
                    .key_env
                    .clone()
                    .map_or(KeySource::None, |variable| KeySource::Environment { variable });
                Connection::direct(dialect, url, key)?
            }
            _ => bail!("Say where to ask: --connection NAME, or --base-url URL"),
        };
        connection.stream &= !self.no_stream;
        Ok(connection)
    }
}

/// The provider's error, whole.
pub(crate) fn explain(Failure { message, body, advice, culprit, .. }: Failure) -> anyhow::Error {
    let lines =
        [Some(message), culprit.map(|culprit| culprit.to_string()), advice.map(str::to_owned), Some(body)];
    anyhow!(lines.into_iter().flatten().collect::<Vec<_>>().join("\n").trim_end().to_owned())
}
