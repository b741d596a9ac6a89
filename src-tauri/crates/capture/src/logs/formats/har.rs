//! HAR, which browsers and debugging proxies save. Its headers and addresses hold live keys, so of each entry only
//! the bodies are kept, and a key that a body repeats is blanked first.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use toolroom_json::Json;

use super::{Format, Found, LogReader};
use crate::logs::exchange::Exchange;

pub(super) static FORMAT: Format = Format {
    name: "a HAR file",
    recognises: |record| matches!(record["log"]["entries"], Json::Array(_)),
    needs_several: false,
    reader: || Box::new(Har),
};

struct Har;

impl LogReader for Har {
    fn read(&mut self, record: &Json, found: &mut Found) {
        let mut entries: Vec<_> = record["log"]["entries"].items().iter().collect();
        entries.sort_by_key(|entry| entry["startedDateTime"].text());
        for entry in entries {
            let (request, response) = (&entry["request"], &entry["response"]);
            let secrets = secrets(request);
            let blanked =
                |text: &str| secrets.iter().fold(text.to_owned(), |text, key| text.replace(key, "[key]"));
            let body = Json::parse(&blanked(request["postData"]["text"].text())).unwrap_or_default();
            let Some(exchange) = Exchange::sent_to(request["url"].text(), body) else { continue };
            let reply = content(&response["content"]);
            if reply.is_empty() {
                found
                    .notes
                    .add("Some responses have no content. Save the HAR with content to get their replies.");
            }
            let exchange = exchange.answered_with(response["status"].as_u32(), &reply, |text| blanked(&text));
            found.add(exchange.at(&entry["startedDateTime"]));
        }
    }
}

fn content(content: &Json) -> Vec<u8> {
    let text = content["text"].text();
    if content["encoding"].text() != "base64" {
        return text.into();
    }
    BASE64_STANDARD.decode(text).unwrap_or_default()
}

/// The credentials in a request's headers and address. A short one is a placeholder, and may be an ordinary word.
fn secrets(request: &Json) -> Vec<&str> {
    const SHORTEST: usize = 12;
    let headers =
        request["headers"].items().iter().map(|header| (header["name"].text(), header["value"].text()));
    let query = request["url"].text().split(['?', '&']).skip(1).filter_map(|pair| pair.split_once('='));
    let is_secret =
        |name: &str| ["authorization", "key", "token"].iter().any(|end| name.to_lowercase().ends_with(end));
    let values = headers.chain(query).filter(|(name, _)| is_secret(name));
    values.filter_map(|(_, value)| value.split(' ').next_back()).filter(|key| key.len() >= SHORTEST).collect()
}
