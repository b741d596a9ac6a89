//! Recording into a project's folder, with only the latest conversations in memory.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;
use toolroom_capture::agent::Received;
use toolroom_capture::matching::Position;
use toolroom_json::Error;
use toolroom_model::conversation::{Reply, Tree};
use toolroom_model::setup::Setup;

use super::recorder::{Conversations, Recorder};
use super::{Summary, add_tools};
use crate::proxy::{Decision, Event, RequestId};
use crate::store::{SingleConversation, change_folder};

/// So many conversations stay in memory. An earlier one is read again if its agent comes back to it.
const MOST_OPEN: usize = 32;

pub(super) struct FolderRecorder {
    recorder: Recorder,
    files: ConversationFiles,
    waiting: HashMap<RequestId, (Position, Arc<Setup>)>,
}

struct ConversationFiles {
    folder: PathBuf,
    /// The one used last is at the back.
    open: VecDeque<SingleConversation>,
}

impl FolderRecorder {
    pub(super) fn new(folder: &Path) -> Self {
        let files = ConversationFiles { folder: folder.to_owned(), open: VecDeque::new() };
        Self { recorder: Recorder::default(), files, waiting: HashMap::new() }
    }

    pub(super) fn run(
        mut self,
        mut events: UnboundedReceiver<Event>,
        mut tell: impl FnMut(String),
    ) -> Summary {
        let (mut summary, mut has_stopped) = (Summary::default(), false);
        while let Some(event) = events.blocking_recv() {
            let written = match event {
                Event::Request { id, received, decide } => {
                    drop(decide.send(Decision::Forward { body: None, hold: false }));
                    summary.requests += 1;
                    let written =
                        if has_stopped { Ok(()) } else { self.add_request(id, &received, &mut tell) };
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
                Event::Note { note } => {
                    tell(note);
                    Ok(())
                }
            };
            if let Err(why) = written {
                has_stopped = true;
                tell(format!("The recording has stopped, and the agent goes on without it. {why}."));
            }
        }
        Summary { conversations: self.recorder.conversation_count(), ..summary }
    }

    fn add_request(
        &mut self,
        id: RequestId,
        received: &Received,
        tell: &mut impl FnMut(String),
    ) -> Result<(), Error> {
        let is_waiting = |at: &Position| self.waiting.values().any(|(other, _)| other == at);
        let at = self.recorder.add_request(&mut self.files, &received.request, is_waiting)?;
        self.waiting.insert(id, (at, received.request.setup.clone()));
        let joined = self.recorder.join_tools(received, |tools| {
            change_folder(&self.files.folder, |document, trees| add_tools(document, trees, tools))
        });
        if let Err(why) = joined {
            tell(format!(
                "The agent's tools were not added to the project, and the recording goes on. {why}."
            ));
        }
        Ok(())
    }

    fn add_reply(&mut self, id: RequestId, reply: Reply, provider_id: Option<String>) -> Result<(), Error> {
        let Some((at, setup)) = self.waiting.remove(&id) else { return Ok(()) };
        self.recorder.add_reply(&mut self.files, at, &setup, reply, provider_id).map(drop)
    }
}

impl Conversations for ConversationFiles {
    type Error = Error;

    fn has(&self, _: &str) -> bool {
        true
    }

    fn start(&mut self, id: String, title: String) {
        self.open.push_back(SingleConversation::new(id, title));
    }

    fn add_to<T>(&mut self, id: &str, add: impl FnOnce(&mut Tree) -> T) -> Result<T, Error> {
        let open = self.open.iter().rposition(|open| open.id == id).and_then(|index| self.open.remove(index));
        let mut conversation = open.map_or_else(|| SingleConversation::read(&self.folder, id), Ok)?;
        let outcome = add(&mut conversation.tree);
        conversation.save(&self.folder)?;
        self.open.push_back(conversation);
        self.open.drain(..self.open.len().saturating_sub(MOST_OPEN));
        Ok(outcome)
    }
}
