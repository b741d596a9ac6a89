//! The Wire and Code panes: which request they show, and how.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_dialect::{Address, Note};
use toolroom_formats::export::{Framework, Language};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Step, StepId, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;

use super::shown::NextRequest;
use crate::app::UserSettings;

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct WireOptions {
    /// Whether the Wire pane is open. A body can be megabytes long, so it is sent only then.
    pub(crate) is_open: bool,
    /// What the Code pane shows, while that is open.
    pub(crate) code: Option<CodeForm>,
    /// The reply whose request is shown, instead of the next request.
    pub(crate) request: Option<StepId>,
    /// A dialect to preview, instead of the request's own.
    pub(crate) dialect: Option<Dialect>,
    /// The folds that the user has opened or closed against their default.
    pub(crate) toggled_folds: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum CodeForm {
    /// The selected tool alone.
    Tool(Framework),
    /// The whole cycle.
    Program(Language),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum WireIntent {
    ShowWire {
        open: bool,
    },
    /// Opens, changes or closes the Code pane.
    ShowCode {
        language: Option<CodeForm>,
    },
    ShowRequest {
        reply: Option<StepId>,
    },
    PreviewDialect {
        dialect: Option<Dialect>,
    },
    ToggleFold {
        key: String,
    },
}

impl WireOptions {
    /// `next` is the setup of the next request.
    pub(crate) fn shown_dialect(&self, tree: &Tree, next: &Setup) -> Dialect {
        self.dialect.unwrap_or(self.earlier(tree).unwrap_or(next).provider.dialect)
    }

    /// Says how the request on show differs from the next one, if it does.
    pub(crate) fn caveat(&self, tree: &Tree, next: &Setup, models: &Models) -> Option<String> {
        let earlier = self.earlier(tree);
        let own = earlier.unwrap_or(next);
        let previewed = self.dialect.filter(|&dialect| dialect != own.provider.dialect);
        Some(match (earlier, previewed.map(|dialect| own.in_dialect(dialect, models).model)) {
            (None, None) => return None,
            (Some(_), None) => "An earlier request, and not the next one.".to_owned(),
            (None, Some(model)) => format!("A preview for {model}. The project stays as it is."),
            (Some(_), Some(model)) => {
                format!("A preview of an earlier request, rewritten for {model}. This was never sent.")
            }
        })
    }

    fn earlier<'a>(&self, tree: &'a Tree) -> Option<&'a Setup> {
        tree.step(self.request?)?.reply()?.setup.as_deref()
    }
}

pub(crate) fn handle(options: &mut WireOptions, intent: WireIntent) {
    match intent {
        WireIntent::ShowWire { open } => options.is_open = open,
        WireIntent::ShowCode { language } => options.code = language,
        WireIntent::ShowRequest { reply } => options.request = reply,
        WireIntent::PreviewDialect { dialect } => options.dialect = dialect,
        WireIntent::ToggleFold { key } => {
            if !options.toggled_folds.remove(&key) {
                options.toggled_folds.insert(key);
            }
        }
    }
}

/// The request that both panes show: the next or an earlier one, in its own dialect or another.
pub(crate) struct ShownRequest {
    setup: Arc<Setup>,
    steps: Vec<Arc<Step>>,
}

impl ShownRequest {
    /// `tree` holds the steps of the conversation on show.
    pub(crate) fn new(
        options: &WireOptions,
        next: &NextRequest,
        tree: &Tree,
        settings: &UserSettings,
    ) -> Self {
        let answered_by = |id| Some((tree.step(id)?.reply()?.setup.clone()?, tree.steps(tree.parent(id))));
        let (mut setup, steps) =
            options.request.and_then(answered_by).unwrap_or_else(|| (next.setup.clone(), next.steps.clone()));
        let previewed = options.dialect.filter(|&dialect| dialect != setup.provider.dialect);
        if let Some(dialect) = previewed {
            setup = Arc::new(setup.in_dialect(dialect, &settings.models));
        }
        Self { setup, steps }
    }

    pub(crate) fn request(&self) -> Request<'_> {
        Request { setup: &self.setup, steps: &self.steps }
    }

    /// A command that sends it to the connection that it is for, or else to the dialect's own host.
    pub(crate) fn curl(&self, UserSettings { preferences, .. }: &UserSettings) -> (String, Vec<Note>) {
        let (provider, encoded) = (&self.setup.provider, toolroom_lint::encode(&self.request()));
        let mut connections = preferences.replier().into_iter().chain(&preferences.connections);
        let host = provider.dialect.home_host();
        let connection = connections.find(|connection| connection.provider() == *provider);
        let parameters = connection.map(|connection| connection.shown_parameters()).unwrap_or_default();
        let (address, variable) = match connection {
            Some(connection) => (connection.address(provider), connection.key_variable()),
            None => {
                (Address { provider, base_url: &host.base_url, token: false }, host.key_variable.as_deref())
            }
        };
        (
            address.endpoint(&self.setup, &encoded).with(&parameters).curl(&encoded.body, variable),
            encoded.notes,
        )
    }
}
