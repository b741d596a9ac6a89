//! The Wire and Code panes: which request they show, and how.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_capture::recording::Turn;
use toolroom_dialect::{Address, Encoded, Note};
use toolroom_formats::export::{Framework, Language};
use toolroom_json::{Json, mend_surrogates};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Step, StepId, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;

use super::OpenProject;
use super::recordings::Original;
use super::shown::NextRequest;
use crate::app::{App, UserSettings};

const REWRITTEN: &str = "This is how Toolroom would write it, and not the agent's own bytes.";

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
    /// The agent's own, where it sent this very request.
    agents_body: Option<String>,
    /// Says in a sentence whose body it is.
    pub(crate) source: &'static str,
}

impl ShownRequest {
    pub(crate) fn new(project: &OpenProject, app: &App, next: NextRequest) -> Self {
        let (options, tree) = (&project.options.wire, project.tree());
        let earlier = options.request.and_then(|id| Some((id, tree.step(id)?.reply()?.setup.clone()?)));
        let source = if next.is_agents { REWRITTEN } else { "The exact body." };
        let mut shown = match earlier {
            Some((reply, setup)) => Self::answered_by(project, reply).unwrap_or_else(|| Self {
                setup,
                steps: project.history_to(tree.parent(reply)),
                agents_body: None,
                source,
            }),
            None => Self::at_cursor(project, &next).unwrap_or_else(|| Self {
                steps: next.steps().to_vec(),
                source: if next.waiting.is_some() {
                    "The agent's own body as it goes on, indented."
                } else {
                    source
                },
                setup: next.setup,
                agents_body: next.waiting,
            }),
        };
        if let Some(dialect) = options.dialect.filter(|&dialect| dialect != shown.setup.provider.dialect) {
            shown.setup = Arc::new(shown.setup.in_dialect(dialect, app.models()));
            (shown.agents_body, shown.source) = (None, source);
        }
        shown
    }

    /// The recorded request that ends where the user is, or at the end of a conversation its last.
    fn at_cursor(project: &OpenProject, next: &NextRequest) -> Option<Self> {
        let (original, tree) =
            (project.original().filter(|_| next.is_agents && next.waiting.is_none())?, project.tree());
        let end =
            Some(project.end_of(&next.branch)).filter(|&end| tree.path(end).len() == next.branch.len())?;
        let on_branch =
            tree.path(project.document.conversation().cursor.leaf()).get(next.branch.len()).copied();
        let unanswered = || original.turns().iter().rfind(|turn| original.id_of(turn.after) == Some(end));
        on_branch
            .and_then(|reply| Self::answered_by(project, reply))
            .or_else(|| Self::recorded(original, unanswered()?))
            .or_else(|| {
                let last = Self::answered_by(project, end)?;
                Some(Self { source: "The last body that the agent sent, indented.", ..last })
            })
    }

    /// Where the user edited a paused reply, the provider's own stands beside it and answers the same request.
    fn answered_by(project: &OpenProject, reply: StepId) -> Option<Self> {
        let (original, tree) = (project.original()?, project.tree());
        let turns =
            || original.turns().iter().filter(|turn| original.id_of(turn.after) == Some(tree.parent(reply)));
        let own = turns().find(|turn| turn.reply.and_then(|step| original.id_of(step)) == Some(reply));
        Self::recorded(original, own.or_else(|| turns().next_back().filter(|_| original.has(reply)))?)
    }

    fn recorded(Original { recording, number, .. }: Original, turn: &Turn) -> Option<Self> {
        Some(Self {
            agents_body: Some(recording.body(turn)?),
            setup: turn.setup.clone(),
            steps: recording.history(number, turn),
            source: "The agent's own body, indented.",
        })
    }

    /// The body with its components marked.
    pub(crate) fn encoded(&self) -> Encoded {
        let own = self.agents_body.as_deref().and_then(|body| Json::parse(&mend_surrogates(body)).ok());
        match own {
            Some(body) => toolroom_dialect::as_sent(&self.request(), &body),
            None => toolroom_lint::encode(&self.request()),
        }
    }

    /// The body, byte for byte.
    pub(crate) fn body(&self) -> (String, Vec<Note>) {
        self.agents_body.clone().map(|body| (body, Vec::new())).unwrap_or_else(|| {
            let encoded = toolroom_lint::encode(&self.request());
            (encoded.body, encoded.notes)
        })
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
        let (body, notes) = self.body();
        let endpoint = address.endpoint(&self.setup, &encoded).with(&parameters);
        (endpoint.curl(&format!("{}\n", body.trim_end()), variable), notes)
    }
}
