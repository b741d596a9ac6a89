//! `toolroom record`: an agent's traffic written to a project's folder, or answered from it.

use std::collections::HashSet;
use std::path::Path;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;
use toolroom_capture::agent::{Changes, Outset, Replay, Route};
use toolroom_json::Error;
use toolroom_model::catalog::Dialect;

use super::PRIVACY;
use super::to_folder::FolderRecorder;
use crate::connection::check_address;
use crate::proxy::{Canned, Decision, Event, Proxy};
use crate::settings::Preferences;
use crate::store::Store;
use crate::{proxy, store};

/// A proxy that is recording, or answering offline.
pub struct Recording {
    proxy: Proxy,
    outset: Outset,
    outcome: JoinHandle<Summary>,
}

#[derive(Default)]
pub struct Summary {
    /// The requests for a model's reply.
    pub requests: usize,
    pub conversations: usize,
    /// How many were refused offline, or not written because the recording had stopped.
    pub missed: usize,
}

impl Recording {
    /// `upstream` takes the place of one dialect's provider. `tell` gets each note for the user as it arises.
    pub fn start(
        folder: &Path,
        upstream: Option<(Dialect, &str)>,
        preferences: &Preferences,
        tell: impl Fn(&str) + Send + 'static,
    ) -> Result<Self, Error> {
        upstream.iter().try_for_each(|(_, url)| check_address(url))?;
        store::change_or_create(folder, |_, _| Ok(()))?;
        if !store::has_recordings(folder) {
            tell(PRIVACY);
        }
        let outset = proxy::outset(preferences);
        let (proxy, events) = Proxy::start(Route::online(upstream, &outset.variables), preferences)?;
        let recorder = FolderRecorder::new(folder);
        Ok(Self {
            proxy,
            outset,
            outcome: tokio::task::spawn_blocking(move || recorder.run(events, once_each(tell))),
        })
    }

    /// It contacts nobody and writes nothing.
    pub fn offline(
        folder: &Path,
        preferences: &Preferences,
        tell: impl Fn(&str) + Send + 'static,
    ) -> Result<Self, Error> {
        let store::Opened { document, mut trees, notes, .. } = Store::open(folder)?;
        notes.iter().for_each(|note| tell(note));
        let conversations =
            document.conversations.into_iter().filter_map(|one| Some((one.title, trees.remove(&one.id)?)));
        let (replay, (proxy, events)) =
            (Replay::new(conversations.collect()), Proxy::start(Route::offline(), preferences)?);
        Ok(Self {
            proxy,
            outset: Outset { may_use_any: true, ..proxy::outset(preferences) },
            outcome: tokio::task::spawn_blocking(move || answer_offline(replay, events, once_each(tell))),
        })
    }

    /// The variables that point an agent at the proxy.
    pub fn environment(&self) -> Changes {
        self.proxy.environment(&self.outset)
    }

    /// Stops the proxy, and waits until everything that passed through it is written.
    pub async fn finish(self) -> Result<Summary, Error> {
        drop(self.proxy);
        self.outcome.await.map_err(|error| Error::new(format!("Toolroom failed: {error}")))
    }
}

fn once_each(tell: impl Fn(&str)) -> impl FnMut(String) {
    let mut told = HashSet::new();
    move |note| {
        if !told.contains(&note) {
            tell(&note);
            told.insert(note);
        }
    }
}

fn answer_offline(
    mut replay: Replay,
    mut events: UnboundedReceiver<Event>,
    mut tell: impl FnMut(String),
) -> Summary {
    let mut summary = Summary::default();
    while let Some(event) = events.blocking_recv() {
        let Event::Request { received, decide, .. } = event else { continue };
        summary.requests += 1;
        let found = replay
            .reply_to(&received.request)
            .and_then(|(reply, spot)| Ok((proxy::answer(&received, reply)?, spot)));
        let response = match found {
            Ok(((response, id), spot)) => {
                id.into_iter().for_each(|id| replay.remember(id, spot));
                response
            }
            Err(why) => {
                summary.missed += 1;
                tell(format!("{why}."));
                Canned::error(received.dialect(), 400, &format!("Toolroom is offline. {why}"))
            }
        };
        drop(decide.send(Decision::Respond(response)));
    }
    summary
}
