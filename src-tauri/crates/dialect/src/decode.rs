//! Reads replies. A stream is first put together into the body that a plain reply would have had,
//! so each dialect has one decoder and both ways give the same result.

use std::collections::HashMap;

use toolroom_json::{Json, mend_surrogates, names};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Call, Reply, Stop};
use toolroom_model::setup::Provider;
use toolroom_schema::arguments::or_empty_object;

use crate::Failure;

/// Where streamed arguments collect until their block is decoded.
pub(crate) const PARTIAL: &str = "partial_json";

/// Reads a plain reply. Calls that came without an id have none yet.
pub fn decode(dialect: Dialect, body: &str) -> Result<Reply, Failure> {
    let json = Json::parse(&mend_surrogates(body))
        .map_err(|error| Failure::new(format!("The reply is not JSON: {error}"), body))?;
    // Without `alt=sse`, Google streams as one array of events.
    let Json::Array(events) = &json else { return finish(dialect, &json) };
    let mut stream = Stream::new(dialect);
    events.iter().try_for_each(|event| stream.absorb(event))?;
    stream.finish()
}

fn finish(dialect: Dialect, body: &Json) -> Result<Reply, Failure> {
    let Some(mut reply) = (crate::protocol(dialect).decode)(body) else {
        return Err(Failure::in_body(body)
            .unwrap_or_else(|| Failure::new(format!("This is not a reply in {dialect}"), &body.pretty())));
    };
    settle(&mut reply);
    Ok(Reply { origin: Some(Provider::speaking(dialect)), ..reply })
}

/// Makes the stop agree with the calls, and says of each call that must not be run why not.
fn settle(reply: &mut Reply) {
    let (stop, count) = (reply.stop, reply.calls().count());
    let ends_in_call = reply.blocks.last().is_some_and(|block| block.call().is_some());
    for (index, call) in reply.calls_mut().enumerate() {
        let malformed = Json::parse(or_empty_object(&call.arguments)).err().filter(|_| !call.freeform);
        let cut = stop == Stop::CutOff && (malformed.is_some() || ends_in_call && index + 1 == count);
        call.problem = call.problem.take().or(match stop {
            _ if cut => Some(CUT_OFF.to_owned()),
            Stop::Failed | Stop::Refused => {
                Some("The reply did not complete, so none of its calls may be run".to_owned())
            }
            _ => malformed.map(|error| format!("Malformed JSON: {error}")),
        });
    }
    match stop {
        Stop::Done | Stop::Calls => reply.stop = if count > 0 { Stop::Calls } else { Stop::Done },
        Stop::CutOff => {
            reply.detail.get_or_insert_with(|| "The reply reached the output limit.".to_owned());
        }
        _ => {}
    }
}

pub(crate) const CUT_OFF: &str = "Cut off by the output limit. Retry with a higher one";

pub const ALTERNATIVES: &str = "Where a reply has several alternatives, only the first is kept.";

/// Whether a reply or an event has a choice or a candidate after the first.
pub(crate) fn has_alternatives(body: &Json) -> bool {
    let all = body.any(&["choices", "candidates"]).items();
    all.len() > 1 || all.iter().any(|one| one["index"].as_u32() > Some(0))
}

/// A reply that is still arriving.
pub struct Stream {
    dialect: Dialect,
    assembly: Assembly,
}

/// The body so far.
#[derive(Default)]
pub(crate) struct Assembly {
    pub(crate) body: Json,
    /// The provider has said that the reply is whole.
    pub(crate) ended: bool,
    /// The position of each item, by the index or id that events call it.
    pub(crate) slots: HashMap<String, usize>,
    /// A fragment whose place is known only once the next one has come.
    pub(crate) held: Json,
    /// The types of the events that the dialect does not know.
    unknown: Vec<String>,
    /// An event has had another alternative than the first.
    has_alternatives: bool,
}

impl Assembly {
    pub(crate) fn pass_over(&mut self, kind: &str) {
        const MOST: usize = 10;
        if !kind.is_empty() && self.unknown.len() < MOST && !self.unknown.iter().any(|known| known == kind) {
            self.unknown.push(kind.to_owned());
        }
    }

    /// The item of `body[list]` that events call `key`, added if it is new. No key means the last item.
    pub(crate) fn item(&mut self, list: &str, key: &Json) -> &mut Json {
        let items = self.body.entry(list).list();
        let index = match key {
            Json::Null => items.len().saturating_sub(1),
            key => *self.slots.entry(key.compact()).or_insert(items.len()),
        };
        if index >= items.len() {
            items.resize(index + 1, Json::EMPTY);
        }
        &mut items[index]
    }

    /// Starts an item of `body[list]`. Some servers give every item the same key, or none, so an item
    /// that is already there is replaced only if its member `id` says that it is the same one.
    pub(crate) fn start(&mut self, list: &str, key: &Json, item: &Json, id: &str) {
        let known = self.item(list, key);
        if !known.has("type") || item.has(id) && known[id] == item[id] {
            return known.clone_from(item);
        }
        let items = self.body.entry(list).list();
        self.slots.insert(key.compact(), items.len());
        items.push(item.clone());
    }
}

impl Stream {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, assembly: Assembly::default() }
    }

    /// Takes the data of one server-sent event. An event of an unknown type is passed over; one that
    /// is not JSON is a failure.
    pub fn push(&mut self, data: &str) -> Result<(), Failure> {
        match data.trim() {
            "" => Ok(()),
            "[DONE]" => {
                self.assembly.ended = true;
                Ok(())
            }
            data => match Json::parse(&mend_surrogates(data)) {
                Ok(event) => self.absorb(&event),
                // A log that keeps a stream line by line loses the blank lines that part its events.
                Err(_) if data.contains('\n') => data.lines().try_for_each(|line| self.push(line)),
                Err(error) => Err(Failure::new(format!("An event is not JSON: {error}"), data)),
            },
        }
    }

    fn absorb(&mut self, event: &Json) -> Result<(), Failure> {
        if let Some(failure) = Failure::in_body(event) {
            return Err(failure);
        }
        self.assembly.has_alternatives |= has_alternatives(event);
        (crate::protocol(self.dialect).absorb)(&mut self.assembly, event);
        Ok(())
    }

    /// The provider's id of the reply, once that has arrived.
    pub fn id(&self) -> Option<String> {
        self.assembly.body["id"].as_str().map(str::to_owned)
    }

    /// What the events held, and the reply does not.
    pub(crate) fn notes(&self) -> Vec<String> {
        let Assembly { unknown, has_alternatives, .. } = &self.assembly;
        let of_events = (!unknown.is_empty())
            .then(|| format!("Left out of a streamed reply: the events {}.", names::listed_fully(unknown)));
        of_events.into_iter().chain(has_alternatives.then(|| ALTERNATIVES.to_owned())).collect()
    }

    /// What has arrived, to show.
    pub fn so_far(&self) -> Reply {
        (crate::protocol(self.dialect).decode)(&self.assembly.body).unwrap_or_default()
    }

    pub fn finish(&self) -> Result<Reply, Failure> {
        if !self.assembly.ended {
            return Err(Failure::new(
                "The stream ended before the reply did".to_owned(),
                &self.assembly.body.pretty(),
            ));
        }
        finish(self.dialect, &self.assembly.body)
    }
}

/// For dialects whose arguments are an object: the block as it goes back, and the arguments as received.
pub(crate) fn settle_arguments(block: &Json, key: &str) -> (Json, String) {
    let mut raw = block.without(&[PARTIAL]);
    let arguments = match block[PARTIAL].text() {
        "" if block.has(key) => return (raw, block[key].compact()),
        "" => "{}",
        streamed => streamed,
    };
    raw.set(key, Json::parse(arguments).ok().filter(Json::is_object).unwrap_or(Json::EMPTY));
    (raw, arguments.to_owned())
}

pub(crate) fn call(id: &Json, name: &Json, arguments: String) -> Call {
    Call { id: id.text().to_owned(), name: name.text().to_owned(), arguments, ..Call::default() }
}

/// The text of a string, or of a list of parts that have `text`.
pub(crate) fn joined_text(content: &Json) -> String {
    content.items().iter().map(|part| part.as_str().unwrap_or_else(|| part["text"].text())).collect()
}

/// The sum of the counts that are present.
pub(crate) fn total(usage: &Json, keys: &[&str]) -> u32 {
    keys.iter().filter_map(|key| usage[key].as_count()).fold(0, u32::saturating_add)
}

/// Adds a streamed fragment to an item: strings and lists grow, and other values replace.
pub(crate) fn grow(item: &mut Json, fragment: &Json, except: &[&str]) {
    for (key, value) in fragment.members().iter().filter(|(key, _)| !except.contains(&key.as_str())) {
        match value {
            Json::Null => {}
            Json::String(more) => item.entry(key).append(more),
            Json::Array(more) => item.entry(key).list().extend(more.iter().cloned()),
            other => item.set(key, other.clone()),
        }
    }
}

/// Arguments that travel as a string. A few compatible servers send them as an object instead.
pub(crate) fn string_arguments(arguments: &Json) -> String {
    if arguments.is_null() { String::new() } else { arguments.text_or_json() }
}
