//! A recording's file: JSON Lines of a header, parts and events in the order in which they came, and a summary.

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, ErrorKind, bail, is_default};
use toolroom_model::conversation::Reply;
use toolroom_model::setup::Alteration;

use super::exchange::{ExchangeId, Request, Response};
use super::parts::{Part, PartId, Parts};
use crate::traffic::Traffic;

const FORMAT: u32 = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line {
    Recording(Header),
    Part(Part),
    Event(Event<PartId>),
    Summary(Summary),
}

/// The first line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    format: u32,
    /// In milliseconds since 1970.
    pub started: u64,
    /// The patterns of text that may change from run to run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore: Vec<String>,
    /// The name of the format of the log that it was taken from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log: Option<String>,
    /// A hash of each conversation in that log, by which it is known when it comes again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fingerprints: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Event<Body = Vec<u8>> {
    Request(ExchangeId, Request<Body>),
    /// What went on in place of the agent's body, and why.
    Altered(ExchangeId, Body, Vec<Alteration>),
    /// If an exchange has several, the agent got the last.
    Response(ExchangeId, Response<Body>),
    /// A log has what the model said, and not the provider's body.
    Reply(ExchangeId, Box<Reply>),
    /// The agent stopped waiting, and got no response.
    Left(ExchangeId),
}

/// The last line, which is all that a list of recordings needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Summary {
    /// That of its first conversation.
    pub title: String,
    /// These two are the header's.
    pub started: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub log: Option<String>,
    pub requests: usize,
    pub conversations: usize,
    /// How many of the conversations have each mark.
    pub with_errors: usize,
    pub with_invalid_calls: usize,
    pub traffic: Traffic,
}

/// What a file holds.
pub struct Exchanges {
    pub header: Header,
    parts: Parts,
    pub(crate) events: Vec<Event<PartId>>,
}

impl Line {
    pub(super) fn text(&self) -> String {
        serde_json::to_string(self).expect("a line has only string keys") + "\n"
    }
}

impl Header {
    pub fn new(started: u64) -> Self {
        Self { format: FORMAT, started, ignore: Vec::new(), log: None, fingerprints: Vec::new() }
    }

    pub fn in_line(line: &[u8]) -> Result<Self, Error> {
        match serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)) {
            Ok(Line::Recording(header)) if header.format > FORMAT => Err(Error::of(
                ErrorKind::NewerFormat,
                "A newer Toolroom made this recording. Update Toolroom",
            )),
            Ok(Line::Recording(header)) => Ok(header),
            Ok(_) => bail!("It is not a recording, whose first line would have the field `recording`"),
            Err(error) => Err(unreadable(line, 1, &error)),
        }
    }
}

impl Summary {
    pub fn in_line(line: &[u8]) -> Option<Self> {
        if let Line::Summary(summary) = serde_json::from_slice(line).ok()? { Some(summary) } else { None }
    }

    pub fn line(self) -> String {
        Line::Summary(self).text()
    }
}

impl<Body> Event<Body> {
    pub(super) fn with_bodies<New>(&self, mut new: impl FnMut(&Body) -> New) -> Event<New> {
        match self {
            Self::Request(id, request) => Event::Request(*id, request.with_body(new(&request.body))),
            Self::Altered(id, body, why) => Event::Altered(*id, new(body), why.clone()),
            Self::Response(id, response) => Event::Response(*id, response.with_body(new(&response.body))),
            Self::Reply(id, reply) => Event::Reply(*id, reply.clone()),
            Self::Left(id) => Event::Left(*id),
        }
    }

    fn body(&self) -> Option<&Body> {
        match self {
            Self::Request(_, Request { body, .. })
            | Self::Altered(_, body, _)
            | Self::Response(_, Response { body, .. }) => Some(body),
            Self::Reply(..) | Self::Left(_) => None,
        }
    }
}

impl Exchanges {
    pub(super) fn new(header: Header) -> Self {
        Self { header, parts: Parts::default(), events: Vec::new() }
    }

    /// A last line that is cut short is left out, since it may be being written.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
        let mut lines = lines.filter(|(line, _)| !line.trim_ascii().is_empty()).peekable();
        let mut exchanges = Self::new(Header::in_line(lines.next().map_or(&[][..], |(line, _)| line))?);
        while let Some((line, number)) = lines.next() {
            match serde_json::from_slice(line) {
                Ok(line) => exchanges.add(line).map_err(|why| why.at(number, None))?,
                Err(error) if error.is_eof() && lines.peek().is_none() => {}
                Err(error) => return Err(unreadable(line, number, &error)),
            }
        }
        Ok(exchanges)
    }

    pub(super) fn add(&mut self, line: Line) -> Result<(), Error> {
        match line {
            Line::Recording(_) => bail!("A second recording starts in the file"),
            Line::Part(part) => self.parts.add(part)?,
            Line::Event(event) => {
                event.body().map(|&body| self.parts.size(body)).transpose()?;
                self.events.push(event);
            }
            Line::Summary(_) => {}
        }
        Ok(())
    }

    pub(crate) fn bytes(&self, part: PartId) -> Vec<u8> {
        self.parts.bytes(part)
    }

    pub(crate) fn whole(&self, event: &Event<PartId>) -> Event {
        event.with_bodies(|&part| self.bytes(part))
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = (ExchangeId, &Request<PartId>)> {
        self.events.iter().filter_map(|event| {
            if let Event::Request(id, request) = event { Some((*id, request)) } else { None }
        })
    }

    /// The request as it went on.
    pub(super) fn sent_on(&self, id: ExchangeId) -> Option<Request> {
        let (_, request) = self.requests().find(|(own, _)| *own == id)?;
        let altered = self.events.iter().rev().find_map(|event| match event {
            Event::Altered(own, body, _) if *own == id => Some(*body),
            _ => None,
        });
        Some(request.with_body(self.bytes(altered.unwrap_or(request.body))))
    }
}

fn unreadable(line: &[u8], number: usize, error: &serde_json::Error) -> Error {
    if line.starts_with(b"<<<<<<< ") {
        return Error::new("There is an unresolved merge conflict").at(number, None);
    }
    let cause = error.to_string();
    Error::new(cause.split(" at line ").next().unwrap_or_default()).at(number, Some(error.column()))
}
