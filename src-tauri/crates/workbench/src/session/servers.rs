//! The project's use of MCP servers: signing in to them, loading their tools, and running a call on one.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::StepId;
use toolroom_model::tool::{Answer, Remote};
use toolroom_project::Clash;
use toolroom_runtime::document::{NewsKind, ViewName};
use toolroom_runtime::locked::Locked;
use toolroom_runtime::mcp::SignIn;
use toolroom_runtime::server::{Instructions, Secrets, Server};
use toolroom_runtime::sources::{Reading, Way};
use toolroom_runtime::tasks::Task;
use toolroom_runtime::{files, mcp};

use super::{OpenProject, Session, news, preview, run_on, sources, step};
use crate::app::{App, Status, servers};

/// It has no `Debug`, since a server may come with secrets.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ServerIntent {
    /// `was` is its id, unless it is new. In place of a command or an address, a whole config may be pasted.
    Save {
        server: Box<Server>,
        was: Option<String>,
    },
    AddFromConfig {
        path: PathBuf,
    },
    /// Adds the servers at these positions of the config that an import has put on show.
    AddOffered {
        picked: Vec<usize>,
    },
    Delete {
        id: String,
    },
    /// `shown` is what the user saw.
    Allow {
        id: String,
        shown: String,
    },
    /// Starts it afresh, and takes in its tools.
    Load {
        id: String,
    },
    /// Signs in through the browser, and then loads its tools.
    SignIn {
        id: String,
    },
    SignOut {
        id: String,
    },
    /// Stops waiting for a server's tools or for a sign-in.
    Cancel,
    /// Appends its instructions to the project's system prompt.
    UseInstructions {
        id: String,
    },
    /// Shows a server's traffic in the Wire pane. No id means the request again.
    ShowTraffic {
        id: Option<String>,
    },
    /// `call` is a position among the last reply's calls. The press is the approval.
    Run {
        call: usize,
    },
    Trust {
        call: usize,
        trusted: bool,
    },
    Distrust {
        id: String,
    },
}

/// What servers are doing for this project.
#[derive(Default)]
pub(crate) struct RemoteWork {
    /// By the conversation's id.
    pub(crate) calls: HashMap<String, RemoteCall>,
    pub(crate) connecting: Option<Connecting>,
    /// The id of the server whose traffic the Wire pane shows.
    pub(crate) traffic_shown: Option<String>,
}

/// A server that the user is waiting for.
pub(crate) struct Connecting {
    pub(crate) server: String,
    pub(crate) stage: Stage,
    _task: Task,
}

pub(crate) enum Stage {
    PreparingSignIn,
    SigningIn { page: String },
    LoadingTools,
}

/// A call that a server is running, or has failed to.
pub(crate) struct RemoteCall {
    /// The reply, and the call's position in it.
    pub(crate) place: (StepId, usize),
    pub(super) tool: String,
    pub(crate) failure: Option<String>,
    _task: Task,
}

/// Gives the id of a server that was saved.
pub(crate) fn handle(session: &mut Locked<Session>, intent: ServerIntent) -> Result<Option<String>, Error> {
    let Session { app, project, .. } = &mut **session;
    match intent {
        ServerIntent::Save { server, .. } if server.target.trim_start().starts_with('{') => {
            return Ok(servers::add_all(app, mcp::from_config(&server.target, None)?));
        }
        ServerIntent::Save { server, was } => {
            let id = servers::save(app, *server, was.as_deref())?;
            project.remote.connecting.take_if(|connecting| connecting.server == id);
            return Ok(Some(id));
        }
        ServerIntent::AddFromConfig { path } => {
            let text = session.unlocked(|| files::read_text(&path))?;
            let found = mcp::from_config(&text, Some(&path)).map_err(files::at(&path))?;
            return Ok(servers::add_all(&mut session.app, found));
        }
        ServerIntent::AddOffered { picked } => {
            let picked = preview::picked_servers(project, &picked)?;
            project.preview = None;
            return Ok(servers::add_all(app, (picked, Vec::new())));
        }
        ServerIntent::Delete { id } => {
            servers::replace(app, Some(&id), None)?;
            project.remote.connecting.take_if(|connecting| connecting.server == id);
        }
        ServerIntent::Allow { id, shown } => {
            servers::change(app, &id, |server| server.allowed = Some(shown))?
        }
        ServerIntent::Load { id } => load_tools(project, app, id)?,
        ServerIntent::SignIn { id } => begin_sign_in(project, app, id)?,
        ServerIntent::SignOut { id } => servers::sign_out(app, &id)?,
        ServerIntent::Cancel => project.remote.connecting = None,
        ServerIntent::UseInstructions { id } => use_instructions(project, app, &id)?,
        ServerIntent::ShowTraffic { id } => project.remote.traffic_shown = id,
        ServerIntent::Run { call } => run_call(project, app, call)?,
        ServerIntent::Trust { call, trusted } => {
            let Remote { server, name } = remote_of(project, app, call)?;
            servers::change(app, &server, |server| {
                server.trusted.retain(|known| *known != name);
                server.trusted.extend(trusted.then_some(name));
            })?;
        }
        ServerIntent::Distrust { id } => servers::change(app, &id, |server| server.trusted.clear())?,
    }
    Ok(None)
}

/// Shows `stage` while `work` runs, and then goes on with `next`. A failure of either becomes the server's status.
fn wait_for<T: Send + 'static>(
    project: &mut OpenProject,
    (id, stage): (String, Stage),
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
    next: impl FnOnce(&mut OpenProject, &mut App, String, T) -> Result<(), Error> + Send + 'static,
) {
    let server = id.clone();
    let task = project.spawn(work, move |project, app, outcome| {
        project.remote.connecting = None;
        if let Err(why) = outcome.flatten().and_then(|value| next(project, app, id.clone(), value)) {
            app.servers.statuses.insert(id, why.into());
        }
    });
    project.remote.connecting = Some(Connecting { server, stage, _task: task });
}

fn begin_sign_in(project: &mut OpenProject, app: &mut App, id: String) -> Result<(), Error> {
    let (server, traffic) =
        (app.preferences().server(&id)?.clone(), servers::session(app, &id).traffic.clone());
    app.servers.statuses.remove(&id);
    let begin = async move { SignIn::begin(&server, &Secrets::new(), &traffic).await };
    wait_for(project, (id, Stage::PreparingSignIn), begin, |project, _, id, sign_in| {
        let stage = Stage::SigningIn { page: sign_in.page().to_owned() };
        wait_for(project, (id, stage), sign_in.finish(), |project, app, id, ()| {
            servers::change(app, &id, |server| server.signed_in = true)?;
            load_tools(project, app, id)
        });
        Ok(())
    });
    Ok(())
}

fn load_tools(project: &mut OpenProject, app: &mut App, id: String) -> Result<(), Error> {
    let (server, known) = (app.preferences().server(&id)?.clone(), project.document.sources.clone());
    let read = sources::reading(project, app, Some(server.id.clone()));
    let work = async move { read(Way::of_server(server), known).await };
    wait_for(project, (id, Stage::LoadingTools), work, take_tools);
    Ok(())
}

/// The first time, all of them come in.
fn take_tools(project: &mut OpenProject, app: &mut App, id: String, reading: Reading) -> Result<(), Error> {
    let before = project.document.project.tools.len();
    let instructions = reading.way.server().and_then(|server| server.instructions.clone());
    if instructions != app.preferences().server(&id)?.instructions {
        servers::change(app, &id, |server| server.instructions = instructions)?;
    }
    let notes = if reading.is_known(&project.document.sources) {
        let mut report = sources::merge(project, |document| reading.refresh(document))?;
        let notes = std::mem::take(&mut report.notes);
        project.sources.watching.mark_read(&report.source);
        project.preview = (!report.tools.is_empty()).then(|| sources::show(project, app, report));
        notes
    } else {
        project.edit(|OpenProject { document, trees, .. }| {
            document.selection.view = ViewName::Design;
            Ok(reading.add(document, trees, Clash::Rename)?.1)
        })?
    };
    let added = project.document.project.tools.len() - before;
    let listed = names::counted(reading.imported.project.tools.len(), "tool");
    let revision = reading.listing.map(|listing| listing.revision).unwrap_or_default();
    let summary = format!("It speaks MCP {revision} and lists {listed}; {added} came in.");
    let lines: Vec<_> = [summary].into_iter().chain(notes).collect();
    app.servers.statuses.insert(id, Status::Worked { message: lines.join("\n"), models: Vec::new() });
    Ok(())
}

fn use_instructions(project: &mut OpenProject, app: &App, id: &str) -> Result<(), Error> {
    let Some(Instructions { text, .. }) = &app.preferences().server(id)?.instructions else {
        bail!("This server gives no instructions")
    };
    project.edit(|OpenProject { document, .. }| {
        let system = &mut document.project.system;
        let gap = if system.is_empty() { "" } else { "\n\n" };
        *system = format!("{system}{gap}{text}").into();
        Ok(())
    })
}

fn remote_of(project: &OpenProject, app: &App, call: usize) -> Result<Remote, Error> {
    let setup = project.shown_setup(app);
    let call = step::call_to_answer(project, &setup, call)?;
    let remote = setup.tool_for(&call).and_then(|tool| tool.remote.clone());
    remote.ok_or_else(|| Error::new(format!("`{}` is not from a server", call.name)))
}

pub(super) fn run_call(project: &mut OpenProject, app: &mut App, index: usize) -> Result<(), Error> {
    let (call, remote) = (step::waiting_call(project, index)?, remote_of(project, app, index)?);
    if let Some(problem) = call.problem {
        bail!("This call must not be run. {problem}");
    }
    let shown = project.document.conversation();
    let (id, place) = (shown.id.clone(), (shown.cursor.at(), index));
    if project.remote.calls.get(&id).is_some_and(|running| running.failure.is_none()) {
        bail!("A call is already running. Stop it first");
    }
    let (server, settings) = (app.preferences().server(&remote.server)?.clone(), app.settings.clone());
    let (session, arguments) = (
        servers::session(app, &server.id),
        toolroom_dialect::restored_arguments(&project.shown_setup(app), &call),
    );
    let work = async move { session.call(&server, &settings.preferences, &remote.name, &arguments).await };
    news::forget(project, &id);
    let conversation = id.clone();
    let task = project.spawn(work, move |project, app, outcome| {
        let Some(running) = project.remote.calls.remove(&id) else { return };
        match outcome.flatten().and_then(|answer| take_answer(project, &id, place, answer)) {
            Ok(()) => {
                news::tell(project, &id, NewsKind::Arrival, String::new());
                run_on::resume(project, app, &id);
            }
            Err(why) => {
                news::tell(
                    project,
                    &id,
                    NewsKind::Failure,
                    format!("The call to `{}` failed. {why}.", running.tool),
                );
                project.running_on.remove(&id);
                project.remote.calls.insert(id, RemoteCall { failure: Some(why.to_string()), ..running });
            }
        }
    });
    project
        .remote
        .calls
        .insert(conversation, RemoteCall { place, tool: call.name, failure: None, _task: task });
    Ok(())
}

/// A result that takes the place of one that was written is a step for undo, which brings that one back.
fn take_answer(
    project: &mut OpenProject,
    id: &str,
    (reply, call): (StepId, usize),
    answer: Answer,
) -> Result<(), Error> {
    let (position, tree) = (project.document.position(id)?, &project.trees[id]);
    let there = project.document.conversations[position].cursor.moved_to(tree, reply);
    let written = there.written(tree).and_then(|draft| draft.answer(call));
    let replaces_text = written.is_some_and(|written| !written.text.is_empty());
    let change = |OpenProject { document, trees, .. }: &mut OpenProject| {
        document.conversations[position].cursor.answer_at(&trees[id], reply, call, answer)
    };
    if replaces_text { project.edit(change) } else { project.receive(change) }
}
