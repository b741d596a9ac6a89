//! An outside agent that is connected to the window: its requests are recorded, and can be paused or answered here.

mod guard;
mod holding;
mod traffic;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use toolroom_capture::agent::{Outset, Received};
use toolroom_capture::recording::Place;
use toolroom_dialect::StandIns;
use toolroom_json::{Error, bail};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Step, StepId};
use toolroom_model::setup::Setup;
use toolroom_runtime::connection::check_address;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::proxy::{Proxy, RequestId};
use toolroom_runtime::recording::{Keep, Recorder};
use toolroom_runtime::tasks::Task;

use super::saving::{self, Saver};
use super::{OpenProject, Session};
use crate::app::App;

pub(crate) use guard::check_allowed;
pub(crate) use holding::{Fault, Hold};

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum AgentIntent {
    /// Starts the proxy, unless it is running. `upstream` takes the place of one dialect's provider.
    Connect {
        upstream: Option<(Dialect, String)>,
    },
    Disconnect,
    SetControls {
        controls: Controls,
    },
    /// Lets the agent go on with what is written where it is held.
    Continue {
        request: RequestId,
    },
    /// Sends a request on to its provider, instead of playing the model.
    Forward {
        request: RequestId,
    },
    Provoke {
        request: RequestId,
        fault: Fault,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Controls {
    pause: Pause,
    /// The user writes each reply, and no provider is asked.
    play: bool,
    /// The project's descriptions replace the agent's.
    use_edits: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
enum Pause {
    #[default]
    Never,
    EveryStep,
    /// At a call to this tool, and at its result.
    Tool {
        name: String,
    },
}

pub(crate) struct Agent {
    proxy: Proxy,
    pub(crate) upstream: Option<(Dialect, String)>,
    pub(crate) controls: Controls,
    /// The requests that have no response yet, oldest first.
    pub(crate) pending: BTreeMap<RequestId, PendingRequest>,
    pub(crate) received: u32,
    /// About the requests that passed without being recorded.
    pub(crate) notes: Vec<String>,
    recorder: Recorder,
    /// The results that the user wrote in place of the agent's.
    edited: Vec<Arc<Step>>,
    /// The held replies that the agent never got, each with its conversation. The user may have edited them.
    unsent: Vec<(String, StepId)>,
    /// The replies that the user wrote, which the provider does not know.
    stand_ins: StandIns,
    listening: Option<Task>,
}

pub(crate) struct PendingRequest {
    received: Box<Received>,
    pub(crate) conversation: String,
    /// After its history, with the step's id in the document's copy.
    position: Place,
    /// As it went, or will go, to the provider.
    pub(super) setup: Arc<Setup>,
    /// What went on in place of the agent's own body.
    altered: Option<String>,
    pub(crate) arrived: SystemTime,
    /// Absent while the provider has it.
    pub(crate) hold: Option<Hold>,
}

impl Agent {
    /// The request that a conversation shows: the oldest that is held there, or else the oldest.
    pub(crate) fn waiting_in(&self, conversation: &str) -> Option<(RequestId, &PendingRequest)> {
        let own = self.pending.iter().filter(|(_, request)| request.conversation == conversation);
        own.min_by_key(|(_, request)| request.hold.is_none()).map(|(&id, request)| (id, request))
    }

    pub(crate) fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    fn remember_unsent(&mut self, request: &PendingRequest) {
        self.unsent.extend(request.held_reply().map(|reply| (request.conversation.clone(), reply)));
    }

    pub(crate) fn environment(&self) -> Vec<(String, String)> {
        self.proxy.environment(&Outset::default()).set
    }
}

/// Brings each held step back into view, after an undo or a change from outside.
pub(crate) fn keep_held_on_show(project: &mut OpenProject) {
    drop(with_agent(project, |_, _| Ok(())));
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: AgentIntent) -> Result<(), Error> {
    let Session { app, project, .. } = &mut **session;
    project.recordings.revision += 1;
    match intent {
        AgentIntent::Connect { upstream } => connect(project, app, upstream)?,
        AgentIntent::Disconnect => {
            project.agent = None;
            // The run is listed from its file from now on. If that cannot be written, the window says so.
            drop(saving::save_now(session));
            session.project.recordings.look_again();
        }
        AgentIntent::SetControls { controls } => with_agent(project, |agent, _| {
            agent.controls = controls;
            Ok(())
        })?,
        AgentIntent::Continue { request } => {
            with_agent(project, |agent, project| holding::go_on(agent, project, app, request))?
        }
        AgentIntent::Forward { request } => {
            with_agent(project, |agent, project| match holding::pending(agent, request)?.hold {
                Some(Hold::Request(_)) => bail!("That request is paused. Send it on first"),
                _ => traffic::forward(agent, project, app, request),
            })?
        }
        AgentIntent::Provoke { request, fault } => {
            with_agent(project, |agent, project| holding::provoke(agent, project, app, request, fault))?
        }
    }
    Ok(())
}

/// If `run` is being recorded, lets later requests start another, and gives its title.
pub(super) fn end_run(project: &mut OpenProject, app: &App, run: &str) -> Result<Option<String>, Error> {
    let Some(agent) = project.agent.as_mut().filter(|agent| agent.recorder.id() == run) else {
        return Ok(None);
    };
    if !agent.pending.is_empty() {
        bail!("The agent is waiting in this run. Let it have its reply first");
    }
    let ended = std::mem::replace(&mut agent.recorder, new_recorder(&mut project.saver, app));
    (agent.edited, agent.unsent) = Default::default();
    project.recordings.revision += 1;
    Ok(Some(ended.summary().title))
}

fn new_recorder(saver: &mut Saver, app: &App) -> Recorder {
    let recorder = Recorder::new(app.models().clone(), Keep::Everything);
    saver.recordings.push(recorder.writer());
    recorder
}

/// The agent is taken out of the project meanwhile, so that both can be changed. Whatever is then held is put on show.
fn with_agent(
    project: &mut OpenProject,
    work: impl FnOnce(&mut Agent, &mut OpenProject) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(mut agent) = project.agent.take() else { bail!("No agent is connected") };
    let outcome = work(&mut agent, project);
    holding::show(&agent, project);
    project.agent = Some(agent);
    outcome
}

fn connect(project: &mut OpenProject, app: &App, upstream: Option<(Dialect, String)>) -> Result<(), Error> {
    let upstream =
        upstream.map(|(dialect, url)| (dialect, url.trim().to_owned())).filter(|(_, url)| !url.is_empty());
    upstream.iter().try_for_each(|(_, url)| check_address(url))?;
    // The window's own variables say nothing about the shell in which the agent runs.
    let routes = Outset::default().routes(upstream.as_ref().map(|(dialect, url)| (*dialect, &**url)));
    if let Some(agent) = &mut project.agent {
        agent.proxy.reroute(routes);
        agent.upstream = upstream;
        return Ok(());
    }
    let (proxy, events) = project.tasks.enter(|| Proxy::start(routes, app.preferences()))?;
    let recorder = new_recorder(&mut project.saver, app);
    project.agent = Some(Agent {
        proxy,
        upstream,
        controls: Controls::default(),
        pending: BTreeMap::new(),
        received: 0,
        notes: Vec::new(),
        recorder,
        edited: Vec::new(),
        unsent: Vec::new(),
        stand_ins: StandIns::default(),
        listening: Some(traffic::listen(project, events)),
    });
    Ok(())
}
