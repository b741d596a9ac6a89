//! The window's side of `toolroom serve`: the config for an agent, and answering its calls by hand.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use toolroom_json::{Error, bail, limits};
use toolroom_model::tool::{Answer, Outcome};
use toolroom_runtime::child;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::mcp::agents;
use toolroom_runtime::mcp::live::{Inbox, POLL_INTERVAL, WaitingCall};
use toolroom_runtime::tasks::Task;

use super::Session;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ServeIntent {
    SetAnsweringLive {
        on: bool,
    },
    /// Answers an agent's call.
    Answer {
        id: String,
        outcome: Outcome,
        text: String,
    },
}

pub(crate) struct Serving {
    inbox: Arc<Inbox>,
    /// As they were when the inbox was last looked at.
    waiting: Arc<Mutex<Vec<WaitingCall>>>,
    _watching: Task,
}

impl Serving {
    pub(crate) fn waiting(&self) -> Vec<WaitingCall> {
        self.waiting.lock().clone()
    }
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: ServeIntent) -> Result<(), Error> {
    match intent {
        ServeIntent::SetAnsweringLive { on } => set_answering_live(session, on),
        ServeIntent::Answer { id, outcome, text } => {
            let Some(serving) = &session.project.serving else { bail!("“Answer live” is off") };
            let (inbox, waiting) = (serving.inbox.clone(), serving.waiting.clone());
            limits::check_size("The result", text.len(), limits::RESULT_BYTES)?;
            let call = session.unlocked(|| inbox.find(&id))?;
            let answer = Answer::plain(outcome, &text);
            if let Some(tool) = session.project.document.project.tool_named(&call.tool) {
                tool.structured_content(&answer)?;
            }
            session.unlocked(|| inbox.answer(&call, &answer))?;
            waiting.lock().retain(|other| *other != call);
            Ok(())
        }
    }
}

/// After “Save as”, moves “Answer live” and the agents that are running from `old_folder` to the project's new one.
pub(super) fn follow_project(session: &mut Locked<Session>, old_folder: Option<&Path>) -> Result<(), Error> {
    // The old inbox stays open until the agents have moved, or a waiting call would get a saved result.
    let old = session.project.serving.take();
    set_answering_live(session, old.is_some())?;
    let Some((from, to)) = old_folder.zip(session.project.saver.folder().map(Path::to_owned)) else {
        return Ok(());
    };
    let home = session.app.home.clone();
    if session.unlocked(|| agents::redirect(&home, from, &to))? > 0 || old.is_some() {
        session.app.notices.push(
            "An agent that is running now uses this copy, but its config still names the old folder. Copy the new one from “Serve to an agent”.".to_owned(),
        );
    }
    Ok(())
}

fn set_answering_live(session: &mut Locked<Session>, on: bool) -> Result<(), Error> {
    session.project.serving = None;
    let Some(folder) = session.project.saver.folder().filter(|_| on).map(Path::to_owned) else {
        return Ok(());
    };
    let home = session.app.home.clone();
    let inbox = Arc::new(session.unlocked(|| Inbox::open(&home, &folder))?);
    let (project, waiting) = (&mut session.project, Arc::new(Mutex::new(Vec::new())));
    let (watched, shown, window) = (Arc::downgrade(&inbox), waiting.clone(), project.tasks.window.clone());
    let watch = async move {
        while let Some(now) = watched.upgrade().map(|inbox| inbox.waiting()) {
            if std::mem::replace(&mut *shown.lock(), now.clone()) != now {
                window.request_sync();
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    project.serving = Some(Serving { inbox, waiting, _watching: project.spawn(watch, |_, _, _| ()) });
    Ok(())
}

/// What an agent needs in order to start `toolroom serve` on this folder.
pub(crate) fn agent_config(folder: &Path) -> String {
    let (command, mut arguments) = child::command_line();
    let path = folder.to_string_lossy();
    arguments.extend(["serve", &path]);
    let mut entry = json!({"command": command.to_string_lossy(), "args": arguments});
    // An agent starts its servers with few variables, and these say where the window is found.
    for name in ["TOOLROOM_HOME", "XDG_DATA_HOME"] {
        if let Ok(value) = std::env::var(name) {
            entry["env"][name] = value.into();
        }
    }
    format!(
        "{:#}\n",
        json!({"mcpServers": {folder.file_name().unwrap_or_default().to_string_lossy(): entry}})
    )
}
