//! MCP in the window: the user's servers, calls that one could run, and an agent's calls that wait.

use serde::Serialize;
use toolroom_model::conversation;
use toolroom_model::conversation::Next;
use toolroom_runtime::mcp::TrafficEntry;
use toolroom_runtime::mcp::live::WaitingCall;
use toolroom_runtime::server::Server;

use super::Context;
use crate::app::{Status, servers};
use crate::session::servers::Stage;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct McpView {
    servers: Vec<ServerView>,
    /// For each call that waits for a result, if its tool is from a server.
    calls: Vec<Option<RemoteCallView>>,
    /// Absent while “Answer live” is off.
    live: Option<Vec<LiveCall>>,
    /// The id and the traffic of the server that the Wire pane shows, if it shows one.
    traffic: Option<(String, Vec<TrafficEntry>)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ServerView {
    server: Server,
    /// What the user must see before it runs, unless that is allowed.
    unseen: Option<String>,
    status: Option<Status>,
    /// How many of the project's tools are from it.
    tools: usize,
    /// What the project's tools call it.
    link: String,
    is_connecting: bool,
    /// The page at which the user must finish signing in.
    sign_in_page: Option<String>,
    asks_for_sign_in: bool,
    tools_changed: bool,
    has_traffic: bool,
    /// Whether the system prompt holds its instructions.
    instructions_in_use: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct RemoteCallView {
    /// The server's name.
    server: String,
    allowed: bool,
    hints: Vec<&'static str>,
    trusted: bool,
    running: bool,
    failure: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct LiveCall {
    call: WaitingCall,
    /// Each saved result's name and text.
    saved: Vec<(String, String)>,
}

pub(super) fn build(context: Context) -> McpView {
    let Context { app, project: open, .. } = context;
    let project = &open.document.project;
    let live = |call: WaitingCall| {
        let saved = project.tool_named(&call.tool).into_iter().flat_map(|tool| &tool.results);
        LiveCall {
            saved: saved.map(|saved| (saved.name.clone(), saved.answer.text.to_string())).collect(),
            call,
        }
    };
    McpView {
        servers: app.preferences().servers.iter().map(|one| server(one, context)).collect(),
        calls: calls(context),
        live: open.serving.as_ref().map(|serving| serving.waiting().into_iter().map(live).collect()),
        traffic: open
            .remote
            .traffic_shown
            .as_ref()
            .and_then(|id| Some((id.clone(), app.servers.sessions.get(id)?.traffic.entries()))),
    }
}

fn server(server: &Server, Context { app, project: open, .. }: Context) -> ServerView {
    let project = &open.document.project;
    let connecting = open.remote.connecting.as_ref().filter(|connecting| connecting.server == server.id);
    let (waiting_for, sign_in_page) = connecting
        .map(|connecting| match &connecting.stage {
            Stage::PreparingSignIn => ("Looking for its sign-in page…", None),
            Stage::SigningIn { page } => {
                ("Waiting for you to sign in with your browser…", Some(page.clone()))
            }
            Stage::LoadingTools if server.is_remote() => ("Asking for its tools…", None),
            Stage::LoadingTools => {
                ("Starting it… That can take minutes if it must be downloaded first.", None)
            }
        })
        .unzip();
    let traffic = app.servers.sessions.get(&server.id).map(|session| &session.traffic);
    let link = app.preferences().link_name(server, project);
    ServerView {
        server: Server { name: server.name().to_owned(), ..server.clone() },
        unseen: (!server.is_allowed()).then(|| server.shown()),
        status: waiting_for
            .map(|message| Status::Busy { message })
            .or_else(|| app.servers.statuses.get(&server.id).cloned()),
        tools: project
            .tools
            .iter()
            .filter(|tool| tool.remote.as_ref().is_some_and(|remote| remote.server == link))
            .count(),
        link,
        is_connecting: connecting.is_some(),
        sign_in_page: sign_in_page.flatten(),
        asks_for_sign_in: traffic.is_some_and(|traffic| traffic.asks_for_sign_in()),
        tools_changed: traffic.is_some_and(|traffic| traffic.tools_changed()),
        has_traffic: traffic.is_some(),
        instructions_in_use: server
            .instructions
            .as_ref()
            .is_some_and(|given| project.system.contains(&given.text)),
    }
}

fn calls(Context { app, project, setup, .. }: Context) -> Vec<Option<RemoteCallView>> {
    let shown = project.document.conversation();
    let steps = project.steps_to_answer(setup);
    let Next::Results(reply) = conversation::next(&steps) else { return Vec::new() };
    let one = |(index, call)| {
        let tool = setup.tool_for(call)?;
        let remote = tool.remote.as_ref()?;
        let calling =
            project.remote.calls.get(&shown.id).filter(|calling| calling.place == (shown.cursor.at(), index));
        let server = app.preferences().server(&remote.server).ok();
        Some(RemoteCallView {
            server: server.map_or(&*remote.server, Server::name).to_owned(),
            allowed: server.is_some_and(Server::is_allowed),
            hints: tool.hints(),
            trusted: servers::trusts(app, remote),
            running: calling.is_some_and(|calling| calling.failure.is_none()),
            failure: calling.and_then(|calling| calling.failure.clone()),
        })
    };
    reply.calls().enumerate().map(one).collect()
}
