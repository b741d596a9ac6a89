//! Makes a recording, an event at a time. The command line, the window and the import of a log all use it.

use toolroom_json::Error;
use toolroom_model::catalog::Models;
use toolroom_model::setup::Alteration;

use super::file::{Event, Exchanges, Header, Line, Summary};
use super::parts::{PartId, Splitter};
use super::sorting::Sorter;
use super::{ExchangeId, Place, Recording, Request, Response};
use crate::agent::Received;

/// What stays in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Everything,
    /// No body and no step, so the recording's conversations have only their titles and marks.
    Summary,
}

pub struct Recorder {
    recording: Recording,
    keep: Keep,
    splitter: Splitter,
    /// The lines that the caller has yet to take.
    lines: String,
}

impl Recorder {
    pub fn new(header: Header, models: Models, keep: Keep) -> Self {
        let lines = Line::Recording(header.clone()).text();
        let sorter = Sorter::new(models, keep).counting_traffic();
        let recording = Recording { exchanges: Exchanges::new(header), sorter };
        Self { recording, keep, splitter: Splitter::default(), lines }
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn into_recording(self) -> Recording {
        self.recording
    }

    pub fn summary(&self) -> Summary {
        self.recording.sorter.summary(&self.recording.exchanges.header)
    }

    /// Gives the place after its history, if it asks for a model's reply.
    pub fn request(&mut self, id: ExchangeId, request: Request) -> Option<Place> {
        self.add(&Event::Request(id, request))
    }

    /// `body` goes on in place of the agent's, and without one an earlier alteration is taken back. Results that
    /// differ from the agent's own become a branch beside them, which its later requests follow.
    pub fn alter(
        &mut self,
        id: ExchangeId,
        received: &Received,
        body: Option<&str>,
        why: Vec<Alteration>,
    ) -> Option<Place> {
        self.add(&Event::Altered(id, received.blanked(body), why))
    }

    /// Gives the place of the reply that it brings, which is to an earlier request if that ran in the background.
    pub fn response(&mut self, id: ExchangeId, response: Response) -> Option<Place> {
        self.add(&Event::Response(id, response))
    }

    /// The agent stopped waiting, so whatever response there was is not replayed.
    pub fn left(&mut self, id: ExchangeId) {
        self.add(&Event::Left(id));
    }

    /// The lines to add to the file since the last call. The summary is not among them.
    pub fn take_lines(&mut self) -> String {
        std::mem::take(&mut self.lines)
    }

    pub(crate) fn add(&mut self, event: &Event) -> Option<Place> {
        let stored = event.with_bodies(|body| self.splitter.add(body));
        for line in self.splitter.fresh.drain(..).map(Line::Part).chain([Line::Event(stored)]) {
            self.lines += &line.text();
            if self.keep == Keep::Everything {
                self.recording
                    .exchanges
                    .add(line)
                    .expect("a body is within its limit, and its parts come first");
            }
        }
        self.recording.sorter.add(event)
    }
}

/// Holds events until their order is known, with each distinct part once.
pub(crate) struct Spool(Splitter, Exchanges);

impl Spool {
    pub(crate) fn new() -> Self {
        Self(Splitter::default(), Exchanges::new(Header::new(0)))
    }

    pub(crate) fn put(&mut self, event: &Event) -> Result<Event<PartId>, Error> {
        let stored = event.with_bodies(|body| self.0.add(body));
        self.0.fresh.drain(..).try_for_each(|part| self.1.add(Line::Part(part))).map(|()| stored)
    }

    pub(crate) fn get(&self, event: &Event<PartId>) -> Event {
        self.1.whole(event)
    }
}
