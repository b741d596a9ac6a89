//! MCP in the window: the user's servers, calls that one could run, and an agent's calls that wait.

use serde::Serialize;
use toolroom_core::conversation::{self, Next};
use toolroom_core::remote;
use ts_rs::TS;

use super::Priced;
use crate::mcp::Server;
use crate::mcp::live::Waiting;
use crate::workbench::{Bench, Probe};

#[derive(Serialize, TS)]
pub(super) struct McpView {
    servers: Vec<ServerView>,
    /// For each call that waits for a result, if its tool is from a server.
    calls: Vec<Option<RemoteCall>>,
    /// Absent while “Answer live” is off.
    live: Option<Vec<LiveCall>>,
}

#[derive(Serialize, TS)]
struct ServerView {
    server: Server,
    /// What the user must see before it runs, unless that is allowed.
    unseen: Option<String>,
    state: Option<Probe>,
    /// How many of the project's tools are from it.
    tools: usize,
}

#[derive(Serialize, TS)]
struct RemoteCall {
    server: String,
    allowed: bool,
    hints: Vec<&'static str>,
    trusted: bool,
    running: bool,
    failure: Option<String>,
}

#[derive(Serialize, TS)]
struct LiveCall {
    call: Waiting,
    /// Each saved result's name and text.
    saved: Vec<(String, String)>,
}

pub(super) fn build(bench: &Bench, next: &Priced) -> McpView {
    let project = &bench.document.project;
    let server = |server: &Server| {
        let loading = bench
            .servers
            .listing
            .as_ref()
            .filter(|(id, _)| *id == server.id)
            .map(|_| Probe::Busy { message: "Asking for its tools…" });
        ServerView {
            server: server.clone(),
            unseen: (!server.is_allowed()).then(|| server.shown()),
            state: loading.or_else(|| bench.servers.states.get(&server.id).cloned()),
            tools: project
                .tools
                .iter()
                .filter(|tool| tool.remote.as_ref().is_some_and(|remote| remote.server == server.id))
                .count(),
        }
    };
    let live = |call: Waiting| {
        let saved = project.tool_named(&call.tool).into_iter().flat_map(|tool| &tool.results);
        LiveCall {
            saved: saved.map(|saved| (saved.name.clone(), saved.answer.text.to_string())).collect(),
            call,
        }
    };
    McpView {
        servers: bench.preferences.servers.iter().map(server).collect(),
        calls: calls(bench, next),
        live: bench.serving.as_ref().map(|serving| serving.waiting().into_iter().map(live).collect()),
    }
}

fn calls(bench: &Bench, next: &Priced) -> Vec<Option<RemoteCall>> {
    let shown = bench.document.conversation();
    let last = Vec::from_iter(bench.tree().step(shown.cursor.at()).cloned());
    let Next::Results(reply) = conversation::next(&last) else { return Vec::new() };
    let one = |(index, call)| {
        let tool = next.request.setup.tool_for(call)?;
        let remote = tool.remote.as_ref()?;
        let calling = bench
            .servers
            .calling
            .as_ref()
            .filter(|calling| calling.place == (shown.id.clone(), shown.cursor.at(), index));
        Some(RemoteCall {
            server: remote.server.clone(),
            allowed: bench.preferences.server(&remote.server).is_ok_and(Server::is_allowed),
            hints: remote::hints(tool),
            trusted: bench.trusts(remote),
            running: calling.is_some_and(|calling| calling.failure.is_none()),
            failure: calling.and_then(|calling| calling.failure.clone()),
        })
    };
    reply.calls().enumerate().map(one).collect()
}
