//! The bodies of requests, one to a record. A reply stands beside its request or in the next record. OpenAI's
//! fine-tuning files are this too: each line is a request whose history ends with the reply to learn.

use toolroom_json::Json;

use super::{Format, Found, LogReader};
use crate::logs::exchange::{Exchange, dialect_of_reply};
use crate::logs::messages::decoded;

pub(super) static WITH_REPLIES: Format = Format {
    name: "a log of requests and responses",
    recognises: |record| is_request(&body(record.any(&REQUEST))),
    needs_several: false,
    reader: || Box::<Requests>::default(),
};

pub(super) static BARE: Format = Format {
    name: "a file of requests",
    recognises: is_request,
    needs_several: true,
    reader: || Box::<Requests>::default(),
};

const REQUEST: [&str; 3] = ["request", "request_body", "requestBody"];
const RESPONSE: [&str; 3] = ["response", "response_body", "responseBody"];

fn is_request(body: &Json) -> bool {
    matches!(body.any(&["messages", "contents"]), Json::Array(_)) || body.has("input") && body.has("model")
}

/// A request or a response may be its body, or have its body beside its address and headers.
fn body(message: &Json) -> Json {
    decoded(Some(message.any(&["body", "body_raw", "sse"])).filter(|body| !body.is_null()).unwrap_or(message))
}

#[derive(Default)]
struct Requests {
    /// The last record, if it was a request without a reply.
    waiting: Option<Json>,
}

impl LogReader for Requests {
    fn read(&mut self, record: &Json, found: &mut Found) {
        let has_response = !record.any(&RESPONSE).is_null() || record.has("sse");
        if is_request(record) || !record.any(&REQUEST).is_null() {
            self.finish(found);
            if has_response { add(record, record, found) } else { self.waiting = Some(record.clone()) }
        } else if let Some(request) = self.waiting.take_if(|_| has_response || is_reply(record)) {
            add(&request, record, found);
        } else {
            found.notes.add("Records that are neither a request nor its response are left out.");
        }
    }

    fn finish(&mut self, found: &mut Found) {
        if let Some(request) = self.waiting.take() {
            add(&request, &Json::Null, found);
        }
    }
}

fn is_reply(record: &Json) -> bool {
    record.has("error") || dialect_of_reply(record).is_some()
}

/// The first of `keys` in a record, or else the record itself.
fn part<'a>(record: &'a Json, keys: &[&str]) -> &'a Json {
    Some(record.any(keys)).filter(|part| !part.is_null()).unwrap_or(record)
}

fn add(asking: &Json, answering: &Json, found: &mut Found) {
    let (request, response) = (part(asking, &REQUEST), part(answering, &RESPONSE));
    let (mut sent, reply) = (body(request), body(response));
    // Where the log's own fields stand beside the request's, they must not be kept as extra fields of the body.
    let own = ["url", "headers", "status", "status_code", "sse", "timestamp", "time"];
    sent = sent.without(&[&own[..], &RESPONSE].concat());
    if !sent.has("model") && asking.has("model") {
        sent.set("model", asking["model"].clone());
    }
    let status =
        [response, answering].into_iter().find_map(|one| one.any(&["status_code", "status"]).as_u32());
    let exchange = match [request, asking].into_iter().find_map(|one| one["url"].as_str()) {
        Some(url) => Exchange::sent_to(url, sent),
        None => Exchange::guessed(sent, &reply),
    };
    match exchange {
        // A time that is a number could be in any unit.
        Some(exchange) => found.add(Exchange {
            time: asking.any(&["timestamp", "time"]).as_str().map(str::to_owned),
            ..exchange.answered(status, &reply)
        }),
        None => found.notes.add("Requests that do not ask a model for a reply are left out."),
    }
}
