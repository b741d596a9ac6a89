//! The bodies of requests, one to a record. A reply stands beside its request or in the next record. OpenAI's
//! fine-tuning files are this too: each line is a request whose history ends with the reply to learn.

use toolroom_json::{Account, Json};

use super::generation::Generation;
use super::messages::{are_a_frameworks, decoded};
use super::{Format, Found, LogReader};
use crate::logs::exchange::{Exchange, dialect_of_reply};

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
const BODY: [&str; 3] = ["body", "body_raw", "sse"];
/// The fields that a log has beside the bodies, and that are read.
const OWN: [&str; 6] = ["url", "status", "status_code", "sse", "timestamp", "time"];
const WITHOUT_TOOLS: &str = "Some tools are called but never defined, so their calls cannot be checked. Put `tools` \
    beside `messages`, or import the tools on their own.";

fn is_request(body: &Json) -> bool {
    matches!(body.any(&["messages", "contents"]), Json::Array(_)) || body.has("input") && body.has("model")
}

/// A request or a response may be its body, or have its body beside its address and headers.
fn body(message: &Json) -> Json {
    decoded(part(message, &BODY))
}

#[derive(Default)]
struct Requests {
    /// The last record, if it was a request without a reply.
    waiting: Option<Json>,
}

impl LogReader for Requests {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found) {
        let (request, response) = (record.any(&REQUEST), record.any(&RESPONSE));
        if is_request(record) || !request.is_null() {
            self.finish(found);
            account.take(part(part(record, &REQUEST), &BODY));
            if has_response(record) {
                add(record, record, found)
            } else {
                self.waiting = Some(record.clone())
            }
        } else if let Some(request) = self.waiting.take() {
            account.take(part(part(record, &RESPONSE), &BODY));
            add(&request, record, found);
        }
        let own = [record, request, response].into_iter().flat_map(|one| OWN.map(|key| &one[key]));
        own.chain([&record["model"], part(response, &BODY)]).for_each(|field| _ = account.take(field));
    }

    fn expects(&self, record: &Json) -> bool {
        let is_response =
            || has_response(record) || record.has("error") || dialect_of_reply(record).is_some();
        is_request(record) || !record.any(&REQUEST).is_null() || self.waiting.is_some() && is_response()
    }

    fn finish(&mut self, found: &mut Found) {
        if let Some(request) = self.waiting.take() {
            add(&request, &Json::Null, found);
        }
    }
}

fn has_response(record: &Json) -> bool {
    !record.any(&RESPONSE).is_null() || record.has("sse")
}

/// The first of `keys` in a record, or else the record itself.
fn part<'a>(record: &'a Json, keys: &[&str]) -> &'a Json {
    Some(record.any(keys)).filter(|part| !part.is_null()).unwrap_or(record)
}

fn add(asking: &Json, answering: &Json, found: &mut Found) {
    let (request, response) = (part(asking, &REQUEST), part(answering, &RESPONSE));
    let (mut sent, reply) = (body(request), body(response));
    // Where the log's own fields stand beside the request's, they must not be kept as extra fields of the body.
    found.leave_out("", Vec::from_iter(sent.has("headers").then(|| "headers".to_owned())));
    sent = sent.without(&[&OWN[..], &RESPONSE, &["headers"]].concat());
    if !sent.has("model") && asking.has("model") {
        sent.set("model", asking["model"].clone());
    }
    // No provider would have answered these, so they are an example in a data set.
    if reply.is_null() && are_a_frameworks(&sent["messages"]) {
        return add_example(&sent, found);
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
        None => found.skip_other_request(),
    }
}

fn add_example(example: &Json, found: &mut Found) {
    let account = Account::of(example);
    let [model, system, messages, tools] =
        ["model", "system", "messages", "tools"].map(|key| account.take(&example[key]).clone());
    found.leave_out("", account.rest());
    let exchange =
        Generation { model, system, messages, tools, ..Generation::default() }.rebuild(WITHOUT_TOOLS, found);
    exchange.into_iter().for_each(|exchange| found.add(exchange));
}
