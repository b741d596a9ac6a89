//! OpenAI's batch files. The requests are in one file and the responses in another, and `custom_id` joins them.

use indexmap::IndexMap;
use toolroom_dialect::SentRequest;
use toolroom_json::{Account, Json, object};
use toolroom_model::catalog::Dialect;

use super::{Format, Found, LogReader};
use crate::logs::exchange::{Exchange, dialect_of_reply};

pub(super) static FORMAT: Format = Format {
    name: "an OpenAI batch file",
    recognises: |record| record.has("custom_id") && !record.any(&["body", "response", "error"]).is_null(),
    needs_several: false,
    reader: || Box::<Batch>::default(),
};

/// The lines that wait for their other halves. They are kept as text, which is several times smaller.
#[derive(Default)]
struct Batch(IndexMap<String, String>);

impl LogReader for Batch {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found) {
        let response = &record["response"];
        let fields = ["method", "url", "body", "error"].map(|key| &record[key]);
        fields
            .into_iter()
            .chain([&response["body"], &response["status_code"]])
            .for_each(|field| _ = account.take(field));
        let id = account.take(&record["custom_id"]).text_or_json();
        match self.0.swap_remove(&id).and_then(|line| Json::parse(&line).ok()) {
            Some(other) if other.has("body") && !record.has("body") => join(&other, record, found),
            Some(other) if record.has("body") && !other.has("body") => join(record, &other, found),
            // The ids of another batch start again.
            repeated => {
                repeated.iter().for_each(|other| add_half(other, found));
                self.0.insert(id, record.compact());
            }
        }
    }

    fn finish(&mut self, found: &mut Found) {
        self.0.values().filter_map(|line| Json::parse(line).ok()).for_each(|line| add_half(&line, found));
    }
}

fn add_half(line: &Json, found: &mut Found) {
    found.notes.add(
        "A batch keeps its requests and its responses in two files. To get both, join them into one, as with \
         `cat input.jsonl output.jsonl`.",
    );
    if line.has("body") { join(line, &Json::Null, found) } else { join(&Json::Null, line, found) }
}

fn join(input: &Json, output: &Json, found: &mut Found) {
    let response = &output["response"];
    let reply = if output.has("error") {
        object! { "error": output["error"].clone() }
    } else {
        response["body"].clone()
    };
    let exchange = if input.is_null() {
        let dialect = dialect_of_reply(&reply).or(reply.has("error").then_some(Dialect::COMPATIBLE));
        dialect.map(|dialect| {
            Exchange::new(SentRequest::new(dialect, object! { "model": reply["model"].clone() }))
        })
    } else {
        Exchange::sent_to(input["url"].text(), input["body"].clone())
    };
    match exchange {
        Some(exchange) => found.add(exchange.answered(response["status_code"].as_u32(), &reply)),
        None => found.skip_other_request(),
    }
}
