//! Which conversation each request and reply belongs to, and which of an agent's tools are new.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_capture::agent::Received;
use toolroom_capture::matching::{AgentRequest, Position, Threads};
use toolroom_model::conversation::{Reply, StepId, Tree};
use toolroom_model::setup::Setup;
use toolroom_project::Project;

use super::without_private_text;
use crate::document::{new_recording_id, title_for};

/// Where a recorder's conversations are kept.
pub trait Conversations {
    type Error;

    /// No request goes on in a conversation that has been deleted.
    fn has(&self, id: &str) -> bool;
    fn start(&mut self, id: String, title: String);
    fn add_to<T>(&mut self, id: &str, add: impl FnOnce(&mut Tree) -> T) -> Result<T, Self::Error>;
}

#[derive(Default)]
pub struct Recorder {
    threads: Threads,
    /// The id of each conversation, by its number among the threads.
    ids: Vec<String>,
    /// The names of the tools that have joined. A tool that the user deletes does not come back.
    joined: Option<HashSet<String>>,
}

impl Recorder {
    /// Gives `add` what a request brings to the project, if anything: its new tools, and with the first its model.
    /// What could not be added is new again in the next request.
    pub fn join_tools<E>(
        &mut self,
        received: &Received,
        add: impl FnOnce(Project) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut project = received.project.clone();
        if let Some(joined) = &self.joined {
            project.tools.retain(|tool| !joined.contains(&tool.name));
            if project.tools.is_empty() {
                return Ok(());
            }
        }
        let names: Vec<_> = project.tools.iter().map(|tool| tool.name.clone()).collect();
        add(without_private_text(project))?;
        self.joined.get_or_insert_default().extend(names);
        Ok(())
    }

    /// Gives the position after its history. `is_waiting` says whether another request awaits its reply somewhere.
    pub fn add_request<To: Conversations>(
        &mut self,
        to: &mut To,
        request: &AgentRequest,
        is_waiting: impl Fn(&Position) -> bool,
    ) -> Result<Position, To::Error> {
        let found = self.threads.find(request, |thread| to.has(&self.ids[thread]), is_waiting);
        let (from, known) = found.unwrap_or_else(|| {
            to.start(self.ids.push_mut(new_recording_id()).clone(), title_for(&request.history));
            (Position::start(self.ids.len() - 1), 0)
        });
        to.add_to(&self.ids[from.thread], |tree| self.threads.extend(tree, from, request, known))
    }

    pub fn add_reply<To: Conversations>(
        &mut self,
        to: &mut To,
        at: Position,
        setup: &Arc<Setup>,
        reply: Reply,
        provider_id: Option<String>,
    ) -> Result<StepId, To::Error> {
        to.add_to(&self.ids[at.thread], |tree| {
            self.threads.add_reply(tree, at, setup, reply, provider_id).step
        })
    }

    /// See [`Threads::redirect`].
    pub fn redirect(&mut self, at: Position, step: StepId) -> Position {
        self.threads.redirect(at, step)
    }

    /// The id of the conversation that `at` is in.
    pub fn conversation(&self, at: Position) -> &str {
        &self.ids[at.thread]
    }

    pub(super) fn conversation_count(&self) -> usize {
        self.ids.len()
    }
}
