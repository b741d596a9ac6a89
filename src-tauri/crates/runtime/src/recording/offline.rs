//! `toolroom record --offline`: an agent answered from a project's folder. It contacts nobody and writes nothing.

use std::path::Path;

use tokio::sync::mpsc::UnboundedReceiver;
use toolroom_capture::agent::{Outset, Route};
use toolroom_capture::recording::Exchanges;
use toolroom_capture::replay::{Options, Origin, Replay, Tally, Written};
use toolroom_json::{Error, bail, names};
use toolroom_model::catalog::{self, Dialect};

use super::{Running, once_each};
use crate::document::{Conversation, is_recording, recorded_in};
use crate::proxy::{self, Canned, Decision, Event, Proxy};
use crate::settings::Preferences;
use crate::store::{self, Store, recordings};

/// With a `name`, only that recording answers. `tell` gets each note for the user as it arises.
pub fn replay(
    folder: &Path,
    name: Option<&str>,
    options: &Options,
    preferences: &Preferences,
    tell: impl Fn(&str) + Send + 'static,
) -> Result<Running<Tally>, Error> {
    store::require_project(folder)?;
    let replay = match name {
        Some(name) => Replay::new(vec![(name.to_owned(), named(folder, name)?)], Vec::new(), options)?,
        None => Replay::new(all_recordings(folder, &tell), conversations(folder, &tell)?, options)?,
    };
    let outset = Outset {
        recorded: replay.hosts(),
        may_use_any: replay.serves_any_host(),
        ..proxy::outset(preferences)
    };
    let (proxy, events) = Proxy::start(Route::offline(), preferences)?;
    let outcome = tokio::task::spawn_blocking(move || answer_all(events, replay, once_each(tell)));
    Ok(Running { proxy, outset, outcome })
}

fn named(folder: &Path, name: &str) -> Result<Exchanges, Error> {
    let named = recordings::list(folder, &[]).into_iter().filter(|one| one.is_named || one.id == name);
    match &named.map(|one| one.id).collect::<Vec<_>>()[..] {
        ids if ids.iter().any(|id| id == name) => recordings::read(folder, name),
        [] => bail!(
            "{} has no recording named `{name}`. Make it with --name, and without --offline",
            folder.display()
        ),
        others => {
            bail!("{} has no recording named `{name}`. It has {}", folder.display(), names::listed(others))
        }
    }
}

/// Oldest first.
fn all_recordings(folder: &Path, tell: impl Fn(&str)) -> Vec<(String, Exchanges)> {
    let read = |id: String| match recordings::read(folder, &id) {
        Ok(exchanges) => Some((id, exchanges)),
        Err(why) => {
            tell(&format!("{why}. That recording does not answer."));
            None
        }
    };
    let mut all: Vec<_> = recordings::ids(folder).into_iter().filter_map(read).collect();
    all.sort_by_cached_key(|(id, exchanges)| (exchanges.header.started, id.clone()));
    all
}

fn conversations(folder: &Path, tell: impl Fn(&str)) -> Result<Vec<Written>, Error> {
    let store::Opened { document, mut trees, notes, .. } = Store::open(folder)?;
    notes.iter().for_each(|note| tell(note));
    let written = |Conversation { id, title, .. }| {
        let origin = match recorded_in(&id) {
            Some(_) => Origin::Copy,
            None if is_recording(&id) => Origin::Recorded,
            None => Origin::Own,
        };
        Some(Written { title, tree: trees.remove(&id)?, origin })
    };
    Ok(document.conversations.into_iter().filter_map(written).collect())
}

fn answer_all(
    mut events: UnboundedReceiver<Event>,
    mut replay: Replay,
    mut tell: impl FnMut(String),
) -> Tally {
    while let Some(event) = events.blocking_recv() {
        match event {
            Event::Request { request, received, decide, .. } => {
                let (id, now) = proxy::fresh_identity();
                let canned = replay.answer(&request, received.as_deref(), &id, now).map_or_else(
                    |why| {
                        let path = request.path.split('?').next().unwrap_or_default();
                        tell(format!("Refused {} {path}. {why}", request.method));
                        let of_host =
                            || catalog::host(&request.host).map_or(Dialect::DEFAULT, |host| host.dialects[0]);
                        let dialect = received.as_ref().map_or_else(of_host, |received| received.dialect());
                        Canned::error(dialect, 400, &format!("Toolroom is offline. {why}"))
                    },
                    Canned::from,
                );
                drop(decide.send(Decision::Respond(canned)));
            }
            Event::Unrecorded { note } => {
                replay.tally.refused += 1;
                tell(note);
            }
            Event::Note { note } => tell(note),
            Event::Reply { .. } | Event::Left { .. } => {}
        }
    }
    replay.tally
}
