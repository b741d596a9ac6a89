//! The provider's side of a dialect: replies and errors written for an agent, and edits to its requests.

use toolroom_json::{Error, Json};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Block, Content, Reply, Stop, Usage};
use toolroom_model::tool::Answer;

use crate::{Framing, Protocol, frames};

/// What each dialect's folder provides for standing in for its provider.
pub(crate) struct Serve {
    pub(crate) body: fn(&Outgoing) -> Json,
    /// The events of a stream that comes to that body.
    pub(crate) events: fn(Json, &Outgoing) -> Vec<Json>,
    /// How a request with this address and body wants its reply.
    pub(crate) delivery: fn(&str, &Json) -> Delivery,
    pub(crate) error: fn(u16, &str) -> Json,
    /// Whether an item of the history, or a part of one, is a call's result.
    pub(crate) is_result: fn(&Json) -> bool,
    pub(crate) set_result: fn(&mut Json, &Answer),
}

/// How a reply travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    Whole,
    /// Server-sent events. Each is named by this field of its data, and some streams end with a word of their own.
    Events {
        named_by: Option<&'static str>,
        last: Option<&'static str>,
    },
    /// The events as one JSON array.
    Array,
    /// AWS's binary frames. Each event is its payload under its type.
    Frames,
    /// The same frames, each with one event of the model's own in Base64, as Bedrock's `InvokeModel` streams.
    Chunks,
}

/// A reply on its way to an agent.
pub struct Outgoing<'a> {
    pub dialect: Dialect,
    pub reply: &'a Reply,
    /// The body of the request that it answers.
    pub request: &'a Json,
    pub model: &'a str,
    /// Letters and digits that no other reply has.
    pub id: &'a str,
    /// In seconds since 1970.
    pub created: u64,
}

/// The body of a response.
#[derive(Debug, PartialEq)]
pub struct Written {
    pub media_type: &'static str,
    pub body: Vec<u8>,
}

impl Outgoing<'_> {
    pub fn write(&self, delivery: Delivery) -> Result<Written, Error> {
        let serve = &crate::protocol(self.dialect).serve;
        let events = || (serve.events)((serve.body)(self), self);
        let json = |body: Json| Written { media_type: "application/json", body: body.compact().into() };
        Ok(match delivery {
            Delivery::Whole => json((serve.body)(self)),
            Delivery::Array => json(Json::Array(events())),
            Delivery::Events { named_by, last } => {
                let event = |data: &Json| {
                    let name = named_by.map(|field| format!("event: {}\n", data[field].text()));
                    format!("{}data: {}\n\n", name.unwrap_or_default(), data.compact())
                };
                let last = last.map(|last| format!("data: {last}\n\n"));
                let text: String = events().iter().map(event).chain(last).collect();
                Written { media_type: Framing::ServerSent.media_type(), body: text.into() }
            }
            Delivery::Frames => {
                let events = events();
                let members = events.iter().flat_map(Json::members);
                let body = frames::write(members.map(|(kind, payload)| (kind.clone(), payload.compact())))?;
                Written { media_type: Framing::Aws.media_type(), body }
            }
            Delivery::Chunks => {
                let body = frames::write(events().iter().map(frames::chunk))?;
                Written { media_type: Framing::Aws.media_type(), body }
            }
        })
    }

    /// The id by which the agent may refer to this reply in a later request.
    pub fn provider_id(&self) -> Option<String> {
        (crate::protocol(self.dialect).serve.body)(self)["id"].as_str().map(str::to_owned)
    }

    /// Each block as the provider sent it, if it did so in this dialect, or else as `rebuild` writes it.
    pub(crate) fn items(&self, rebuild: impl Fn(usize, &Content) -> Option<Json>) -> Vec<Json> {
        let is_own = self.reply.origin.as_ref().is_some_and(|origin| origin.dialect == self.dialect);
        let item = |(index, block): (usize, &Block)| {
            block.raw().filter(|_| is_own).or_else(|| rebuild(index, &block.content))
        };
        self.reply.blocks.iter().enumerate().filter_map(item).collect()
    }

    /// The arguments of the call with this id as they were written, which a stream can carry even if malformed.
    pub(crate) fn arguments_text(&self, id: &Json, parsed: &Json) -> String {
        let call = self.reply.calls().find(|call| call.id == id.text());
        call.map_or_else(
            || parsed.compact(),
            |call| toolroom_schema::arguments::or_empty_object(&call.arguments).to_owned(),
        )
    }

    /// A reply that was written by hand used no tokens.
    pub(crate) fn usage(&self) -> Usage {
        self.reply.usage.unwrap_or_default()
    }

    /// The dialect's word for why the reply ended.
    pub(crate) fn stop(&self, [done, calls, cut_off, refused]: [&'static str; 4]) -> &'static str {
        match self.reply.stop {
            Stop::CutOff => cut_off,
            Stop::Refused => refused,
            _ if self.reply.calls().next().is_some() => calls,
            _ => done,
        }
    }
}

/// The arguments for a dialect that carries them as an object.
pub(crate) fn object_arguments(arguments: &str) -> Json {
    Json::parse(arguments).ok().filter(Json::is_object).unwrap_or(Json::EMPTY)
}

/// For a dialect that streams when the body says so.
pub(crate) fn streams_if_asked(
    body: &Json,
    named_by: Option<&'static str>,
    last: Option<&'static str>,
) -> Delivery {
    if body["stream"].is_true() { Delivery::Events { named_by, last } } else { Delivery::Whole }
}

/// The body of an error, as this dialect's SDKs expect it.
pub fn error_body(dialect: Dialect, status: u16, message: &str) -> String {
    (crate::protocol(dialect).serve.error)(status, message).compact()
}

/// Gives each result of a request its new answer, in order. Without one a result stays as it is. Says whether
/// the request has exactly that many results.
pub fn set_results(dialect: Dialect, body: &mut Json, answers: &[Option<&Answer>]) -> bool {
    let Protocol { serve, layout, .. } = crate::protocol(dialect);
    let mut results = Vec::new();
    for item in body.entry(layout.history).items_mut() {
        if (serve.is_result)(item) {
            results.push(item);
        } else if item.has(layout.content) {
            let parts = item.entry(layout.content).items_mut();
            results.extend(parts.iter_mut().filter(|part| (serve.is_result)(part)));
        }
    }
    let fits = results.len() == answers.len();
    for (result, answer) in results.into_iter().zip(answers) {
        answer.iter().for_each(|answer| (serve.set_result)(result, answer));
    }
    fits
}
