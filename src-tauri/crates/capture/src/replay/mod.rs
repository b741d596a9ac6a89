//! Answers an agent with no provider: each request gets its own reply, or is refused.
//!
//! `recorded` compares a request's whole body with those in the recordings, and serves the provider's own bytes.
//! `written` comes after it, and compares steps with those of conversations that have no exchanges.

mod difference;
mod form;
mod recorded;
#[cfg(test)]
mod tests;
mod written;

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use toolroom_json::Error;

use crate::agent::Received;
use crate::recording::{Exchanges, Request, Response};
use crate::volatile::Volatile;
use recorded::Recordings;
use written::Conversations;
pub use written::{Origin, Written};

#[derive(Clone, Default)]
pub struct Options {
    /// A reworded system prompt or description is refused too.
    pub exact: bool,
    /// Patterns of text that may differ, besides each recording's own.
    pub ignore: Vec<String>,
}

pub struct Replay {
    recordings: Recordings,
    conversations: Conversations,
    pub tally: Tally,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub answered: usize,
    pub refused: usize,
    /// Those among the answered in which a time, a UUID or ignored text was not the recorded one.
    pub renewed: usize,
    /// Each rewording that no recording has tested, in words, and how many of the answered had it.
    pub differences: IndexMap<String, usize>,
    /// Each date in a history that was another, as recorded and as sent. It may have been what was asked about.
    pub dates: IndexSet<(String, String)>,
}

struct Found {
    response: Response,
    is_renewed: bool,
    differences: Vec<String>,
    dates: Vec<(String, String)>,
}

/// Why one kind of source has no reply.
struct Miss {
    nearness: Nearness,
    why: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    NothingAlike,
    OtherQuestion,
    OtherAgent,
    SameQuestion,
    SameAgent,
}

impl Replay {
    /// Both lists are oldest first. A recording comes with its id.
    pub fn new(
        recordings: Vec<(String, Exchanges)>,
        conversations: Vec<Written>,
        options: &Options,
    ) -> Result<Self, Error> {
        Ok(Self {
            recordings: Recordings::new(recordings, options)?,
            conversations: Conversations::new(conversations, options)?,
            tally: Tally::default(),
        })
    }

    /// The ids of the hosts whose exchanges it has.
    pub fn hosts(&self) -> BTreeSet<String> {
        self.recordings.hosts().filter(|host| !host.is_empty()).map(str::to_owned).collect()
    }

    /// Whether it has a conversation that is not tied to one host.
    pub fn serves_any_host(&self) -> bool {
        !self.conversations.is_empty() || self.recordings.hosts().any(str::is_empty)
    }

    /// `received` is the request as it was read, if it asks for a model's reply. A reply that has no recorded bytes gets
    /// `fresh_id`, which is letters and digits that no other has, and the time `now`, in seconds since 1970.
    pub fn answer(
        &mut self,
        request: &Request,
        received: Option<&Received>,
        fresh_id: &str,
        now: u64,
    ) -> Result<Response, Error> {
        let found = self.recordings.answer(request, now).or_else(|recorded| {
            let (Some(received), Some(sent)) = (received, request.sent()) else { return Err(recorded) };
            self.conversations.add_logs(|| self.recordings.retold());
            let written = self.conversations.answer(sent, received, fresh_id, now);
            written.map_err(|written| if written.nearness > recorded.nearness { written } else { recorded })
        });
        let Found { response, is_renewed, differences, dates } = found.map_err(|miss| {
            self.tally.refused += 1;
            Error::new(miss.why)
        })?;
        self.tally.answered += 1;
        self.tally.renewed += usize::from(is_renewed);
        differences.into_iter().for_each(|words| *self.tally.differences.entry(words).or_default() += 1);
        self.tally.dates.extend(dates);
        Ok(response)
    }
}

/// Those of the `values` that are dates and have changed. Each pair is as recorded and as sent.
fn changed_dates(values: &[(String, String)], volatile: &Volatile) -> Vec<(String, String)> {
    values.iter().filter(|(old, new)| old != new && volatile.is_date(new)).cloned().collect()
}

/// Refuses a request in which a number has changed that is no time, though it has the form of one.
fn require_same_numbers(
    values: &[(String, String)],
    volatile: &Volatile,
    now: u64,
    source: &str,
) -> Result<(), Miss> {
    let mut changed = values.iter().filter(|(old, new)| old != new && volatile.is_plain_number(new, now));
    let Some((recorded, sent)) = changed.next().cloned() else { return Ok(()) };
    let place = "a number that is not the present time".to_owned();
    let diff = difference::listed(&[difference::Difference { place, recorded, sent }]);
    Err(Miss::new(
        Nearness::SameAgent,
        format!("No recorded request is the same. The nearest is {source}:{diff}"),
    ))
}

impl Miss {
    fn new(nearness: Nearness, why: impl Into<String>) -> Self {
        Self { nearness, why: why.into() }
    }
}
