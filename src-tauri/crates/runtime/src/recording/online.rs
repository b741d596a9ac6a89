//! `toolroom record`: an agent's traffic written to a project's folder.

use std::path::Path;

use tokio::sync::mpsc::UnboundedReceiver;
use toolroom_capture::agent::Received;
use toolroom_capture::recording::{Keep, Summary};
use toolroom_capture::volatile::Volatile;
use toolroom_json::{Error, bail};
use toolroom_model::catalog::Dialect;

use super::{PRIVACY, Recorder, Running, add_tools, once_each};
use crate::connection::check_address;
use crate::proxy::{self, Decision, Event, Proxy};
use crate::settings::Preferences;
use crate::store::{self, recordings};

pub struct Recorded {
    /// Of what is in the file.
    pub summary: Summary,
    /// The requests that passed without being recorded.
    pub missed: usize,
    id: String,
    has_stopped: bool,
}

/// `upstream` takes the place of one dialect's provider, and `ignore` is kept with the recording. `tell` gets each note
/// for the user as it arises.
pub fn record(
    folder: &Path,
    upstream: Option<(Dialect, &str)>,
    ignore: Vec<String>,
    preferences: &Preferences,
    tell: impl Fn(&str) + Send + 'static,
) -> Result<Running<Recorded>, Error> {
    upstream.iter().try_for_each(|(_, url)| check_address(url))?;
    Volatile::new(&ignore)?;
    store::change_or_create(folder, |_, _| Ok(()))?;
    if !recordings::exist(folder) {
        tell(PRIVACY);
    }
    let outset = proxy::outset(preferences);
    let (proxy, events) = Proxy::start(outset.routes(upstream), preferences)?;
    let (recorder, folder) =
        (Recorder::ignoring(ignore, preferences.models(), Keep::Summary), folder.to_owned());
    let outcome = tokio::task::spawn_blocking(move || take_all(events, recorder, &folder, once_each(tell)));
    Ok(Running { proxy, outset, outcome })
}

/// Makes it the recording of that name, in place of any earlier one.
pub fn name(folder: &Path, recorded: &Recorded, name: &str) -> Result<(), Error> {
    if recorded.has_stopped || recorded.summary.requests == 0 {
        let why = if recorded.has_stopped { "This recording is not whole" } else { "Nothing was recorded" };
        bail!("{why}, so `{name}` is left as it was");
    }
    recordings::replace(folder, &recorded.id, name)
}

fn take_all(
    mut events: UnboundedReceiver<Event>,
    mut recorder: Recorder,
    folder: &Path,
    mut tell: impl FnMut(String),
) -> Recorded {
    let (mut written, mut arrived, mut has_stopped) = (Summary::default(), 0, false);
    while let Some(event) = events.blocking_recv() {
        match event {
            Event::Request { id, request, received, decide } => {
                drop(decide.send(Decision::Forward { body: None, hold: false }));
                arrived += 1;
                if !has_stopped {
                    recorder.request(id, request);
                    received
                        .iter()
                        .for_each(|received| join_tools(&mut recorder, received, folder, &mut tell));
                }
            }
            Event::Reply { id, response, .. } if !has_stopped => drop(recorder.response(id, response)),
            Event::Left { id } if !has_stopped => recorder.left(id),
            Event::Reply { .. } | Event::Left { .. } => {}
            Event::Unrecorded { note } => {
                arrived += 1;
                tell(note);
            }
            Event::Note { note } => tell(note),
        }
        if events.is_empty() && !has_stopped {
            match recorder.writer().flush(folder) {
                Ok(()) => written = recorder.summary(),
                Err(why) => {
                    has_stopped = true;
                    tell(format!("The recording has stopped, and the agent goes on without it. {why}."));
                }
            }
        }
    }
    Recorded {
        missed: arrived - written.requests,
        summary: written,
        id: recorder.id().to_owned(),
        has_stopped,
    }
}

fn join_tools(recorder: &mut Recorder, received: &Received, folder: &Path, tell: &mut impl FnMut(String)) {
    let add = |tools| store::change_folder(folder, |document, trees| add_tools(document, trees, tools));
    if let Err(why) = recorder.join_tools(received, add) {
        tell(format!("The agent's tools were not added to the project, and the recording goes on. {why}."));
    }
}
