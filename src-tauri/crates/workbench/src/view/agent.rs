//! The connected agent: how to point one here, and what it is waiting for.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use serde::Serialize;
use toolroom_model::catalog::Dialect;
use toolroom_model::setup::Setup;
use toolroom_runtime::proxy;
use toolroom_runtime::proxy::RequestId;

use crate::session::OpenProject;
use crate::session::agent::{Controls, Hold, PendingRequest};

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct AgentView {
    variables: Vec<(String, String)>,
    privacy: &'static str,
    upstream: Option<(Dialect, String)>,
    /// A dialect of each provider that can be given an upstream, the most common first.
    providers: Vec<Dialect>,
    controls: Controls,
    /// How many requests for a model's reply have arrived.
    received: u32,
    /// What to try, or why some requests were not recorded.
    notes: Vec<String>,
    /// Those that wait for the user come first, and otherwise the oldest. A conversation shows its first.
    waiting: Vec<WaitingRequest>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct WaitingRequest {
    id: RequestId,
    conversation: String,
    /// In milliseconds since 1970.
    since: u64,
    on: WaitingOn,
    /// The draft on show is what the agent will get.
    is_being_written: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum WaitingOn {
    Provider,
    PausedRequest,
    PausedReply,
    Playing,
}

/// What an agent's request has besides its history.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct AgentSetup {
    model: String,
    dialect: Dialect,
    system: Arc<str>,
    tools: Vec<String>,
    /// The name of its output schema.
    output: Option<String>,
}

impl AgentSetup {
    pub(super) fn of(setup: &Setup) -> Self {
        Self {
            model: setup.model.clone(),
            dialect: setup.provider.dialect,
            system: setup.system.clone(),
            tools: setup.tools.iter().map(|tool| tool.name.clone()).collect(),
            output: setup.output.as_ref().map(|output| output.name.clone()),
        }
    }
}

pub(super) fn build(project: &OpenProject) -> Option<AgentView> {
    let (agent, shown) = (project.agent.as_ref()?, project.document.conversation());
    let waiting = |(&id, request): (&RequestId, &PendingRequest)| WaitingRequest {
        id,
        conversation: request.conversation.clone(),
        since: request.arrived.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64),
        on: match request.hold {
            None => WaitingOn::Provider,
            Some(Hold::Request(_)) => WaitingOn::PausedRequest,
            Some(Hold::Reply(..)) => WaitingOn::PausedReply,
            Some(Hold::Playing(..)) => WaitingOn::Playing,
        },
        is_being_written: request.conversation == shown.id
            && request.draft_after(project) == Some(shown.cursor.at()),
    };
    let mut providers = vec![Dialect::COMPATIBLE];
    for dialect in Dialect::ALL {
        if providers.iter().all(|known| known.home() != dialect.home()) {
            providers.push(dialect);
        }
    }
    let mut pending: Vec<_> = agent.pending.iter().collect();
    pending.sort_by_key(|(_, request)| request.hold.is_none());
    let nothing = (agent.received == 0).then(|| proxy::NOTHING_ARRIVED.to_owned());
    Some(AgentView {
        variables: agent.environment(),
        privacy: toolroom_runtime::recording::PRIVACY,
        providers,
        upstream: agent.upstream.clone(),
        controls: agent.controls.clone(),
        received: agent.received,
        notes: nothing.into_iter().chain(agent.notes.clone()).collect(),
        waiting: pending.into_iter().map(waiting).collect(),
    })
}
