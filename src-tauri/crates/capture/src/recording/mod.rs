//! One run of an agent, or one log: the exchanges as they were, and the conversations that are worked out from them.
//!
//! A [`Recorder`] turns each event into lines of the file, and sorts it as [`Recording::of`] does when that file is
//! read. So a recording reads the same while it is made and afterwards.

mod conversation;
mod exchange;
mod file;
mod parts;
mod reading;
mod recorder;
mod sorting;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use toolroom_model::catalog::Models;
use toolroom_model::conversation::Step;

pub use conversation::{Conversation, Place, Turn};
pub use exchange::{Author, ExchangeId, Request, Response};
pub(crate) use exchange::{Logged, add_keys_in, blanked, parse, without_keys};
pub(crate) use file::Event;
pub use file::{Exchanges, Header, Summary};
pub(crate) use parts::PartId;
pub(crate) use reading::{Read, Reader};
pub(crate) use recorder::Spool;
pub use recorder::{Keep, Recorder};
use sorting::Sorter;

pub struct Recording {
    exchanges: Exchanges,
    sorter: Sorter,
}

impl Recording {
    pub fn of(exchanges: Exchanges, models: Models) -> Self {
        Self { sorter: Sorter::new(models, Keep::Everything).sorted(&exchanges), exchanges }
    }

    pub(crate) fn conversations_in(exchanges: &Exchanges, models: Models) -> Vec<Conversation> {
        Sorter::new(models, Keep::Everything).sorted(exchanges).conversations
    }

    /// In the order in which they began. The position of each is its number.
    pub fn conversations(&self) -> &[Conversation] {
        &self.sorter.conversations
    }

    /// The agent's own body, as it went on. There is none where a log had only a framework's messages.
    pub fn body(&self, turn: &Turn) -> Option<String> {
        let request = self.exchanges.sent_on(turn.exchange)?;
        let is_own = !request.logged.is_some_and(|logged| logged.is_rebuilt);
        String::from_utf8(request.body).ok().filter(|_| is_own)
    }

    /// What the model read in a turn of the conversation with this number.
    pub fn history(&self, conversation: usize, turn: &Turn) -> Vec<Arc<Step>> {
        let as_sent = || {
            let request = self.exchanges.sent_on(turn.exchange)?;
            Some(self.sorter.reader.history(request.sent()?, &turn.setup))
        };
        let on_branch = || Some(self.conversations().get(conversation)?.tree.steps(turn.after));
        turn.is_rewritten.then(as_sent).flatten().or_else(on_branch).unwrap_or_default()
    }
}

impl Summary {
    /// For a file that lacks its last line.
    pub fn of(exchanges: &Exchanges) -> Self {
        let sorter = Sorter::new(Models::with(&[]), Keep::Summary).counting_traffic();
        sorter.sorted(exchanges).summary(&exchanges.header)
    }
}
