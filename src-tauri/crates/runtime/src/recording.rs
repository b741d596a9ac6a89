//! `toolroom record`: an agent's traffic written to a project's folder, or answered from it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;
use toolroom_capture::agent::{Received, Replay, Route};
use toolroom_capture::matching::{Position, Threads};
use toolroom_formats::import::Imported;
use toolroom_json::Error;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::Reply;
use toolroom_model::setup::Setup;
use toolroom_project::Clash;

use crate::connection::check_address;
use crate::document::{new_recording_id, title_for};
use crate::proxy::{Canned, Decision, Event, Proxy, RequestId};
use crate::store::{PROJECT_FILE, SingleConversation, Store};
use crate::{input, proxy, store};

/// So many conversations stay in memory. An earlier one is read again if its agent comes back to it.
const MOST_OPEN: usize = 32;

/// A proxy that is recording, or answering offline.
pub struct Recording {
    proxy: Proxy,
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
        models: Models,
        tell: impl Fn(&str) + Send + 'static,
    ) -> Result<Self, Error> {
        upstream.iter().try_for_each(|(_, url)| check_address(url))?;
        if folder.join(PROJECT_FILE).exists() {
            store::read_project(&folder.join(PROJECT_FILE))?;
        } else {
            input::import_into(Imported::default(), Clash::Skip, folder)?;
        }
        if !store::has_recordings(folder) {
            tell(proxy::PRIVACY);
        }
        let (proxy, events) = Proxy::start(Route::online(upstream, variable), models)?;
        let recorder = Recorder { folder: folder.to_owned(), ..Recorder::default() };
        Ok(Self {
            proxy,
            outcome: tokio::task::spawn_blocking(move || recorder.run(events, once_each(tell))),
        })
    }

    /// It contacts nobody and writes nothing.
    pub fn offline(
        folder: &Path,
        models: Models,
        tell: impl Fn(&str) + Send + 'static,
    ) -> Result<Self, Error> {
        let store::Opened { document, mut trees, notes, .. } = Store::open(folder)?;
        notes.iter().for_each(|note| tell(note));
        let conversations =
            document.conversations.into_iter().filter_map(|one| Some((one.title, trees.remove(&one.id)?)));
        let (replay, (proxy, events)) =
            (Replay::new(conversations.collect()), Proxy::start(Route::offline(), models)?);
        Ok(Self {
            proxy,
            outcome: tokio::task::spawn_blocking(move || answer_offline(replay, events, once_each(tell))),
        })
    }

    /// The variables that point an agent at the proxy.
    pub fn environment(&self) -> Vec<(String, String)> {
        self.proxy.environment(variable)
    }

    /// Stops the proxy, and waits until everything that passed through it is written.
    pub async fn finish(self) -> Result<Summary, Error> {
        drop(self.proxy);
        self.outcome.await.map_err(|error| Error::new(format!("Toolroom failed: {error}")))
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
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

#[derive(Default)]
struct Recorder {
    folder: PathBuf,
    threads: Threads,
    /// The id of each conversation, by its number among the threads.
    ids: Vec<String>,
    /// The one used last is at the back.
    open: VecDeque<SingleConversation>,
    waiting: HashMap<RequestId, (Position, Arc<Setup>)>,
    joined: input::JoinedTools,
}

impl Recorder {
    fn run(mut self, mut events: UnboundedReceiver<Event>, mut tell: impl FnMut(String)) -> Summary {
        let (mut summary, mut has_stopped) = (Summary::default(), false);
        while let Some(event) = events.blocking_recv() {
            let written = match event {
                Event::Request { id, received, decide } => {
                    drop(decide.send(Decision::Forward { body: None, hold: false }));
                    summary.requests += 1;
                    let written = if has_stopped { Ok(()) } else { self.add_request(id, &received) };
                    summary.missed += usize::from(has_stopped || written.is_err());
                    written
                }
                Event::Reply { id, reply, provider_id, .. } if !has_stopped => {
                    self.add_reply(id, *reply, provider_id)
                }
                Event::Reply { id, .. } | Event::Left { id } => {
                    self.waiting.remove(&id);
                    Ok(())
                }
                Event::Unrecorded { note } => {
                    tell(note);
                    Ok(())
                }
            };
            if let Err(why) = written {
                has_stopped = true;
                tell(format!("The recording has stopped, and the agent goes on without it. {why}."));
            }
        }
        Summary { conversations: self.ids.len(), ..summary }
    }

    fn add_request(&mut self, id: RequestId, received: &Received) -> Result<(), Error> {
        if let Some(tools) = self.joined.new_in(received) {
            input::import_into(tools, Clash::Skip, &self.folder)?;
        }
        let request = &received.request;
        let found =
            self.threads.find(request, |_| true, |at| self.waiting.values().any(|(other, _)| other == at));
        let (from, known) = found.unwrap_or_else(|| {
            let id = self.ids.push_mut(new_recording_id()).clone();
            self.open.push_back(SingleConversation::new(id, title_for(&request.history)));
            (Position::start(self.ids.len() - 1), 0)
        });
        let mut conversation = self.take(from.thread)?;
        let at = self.threads.extend(&mut conversation.tree, from, request, known);
        self.waiting.insert(id, (at, request.setup.clone()));
        self.save(conversation)
    }

    fn add_reply(&mut self, id: RequestId, reply: Reply, provider_id: Option<String>) -> Result<(), Error> {
        let Some((at, setup)) = self.waiting.remove(&id) else { return Ok(()) };
        let mut conversation = self.take(at.thread)?;
        self.threads.add_reply(&mut conversation.tree, at, &setup, reply, provider_id);
        self.save(conversation)
    }

    fn take(&mut self, thread: usize) -> Result<SingleConversation, Error> {
        let id = &self.ids[thread];
        let open =
            self.open.iter().rposition(|open| open.id == *id).and_then(|index| self.open.remove(index));
        open.map_or_else(|| SingleConversation::read(&self.folder, id), Ok)
    }

    fn save(&mut self, mut conversation: SingleConversation) -> Result<(), Error> {
        conversation.save(&self.folder)?;
        self.open.push_back(conversation);
        self.open.drain(..self.open.len().saturating_sub(MOST_OPEN));
        Ok(())
    }
}
