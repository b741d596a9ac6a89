//! HAR, which browsers and debugging proxies save. Its headers and addresses hold live keys, so of each entry only
//! the bodies are kept, and a key that a body repeats is blanked first.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use toolroom_json::Json;
use toolroom_model::secret::{Secrets, credentials};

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
            let blanked = |text: &str| secrets.blank(text).into_owned();
            let body = Json::parse(&blanked(request["postData"]["text"].text())).unwrap_or_default();
            let Some(exchange) = Exchange::sent_to(request["url"].text(), body) else { continue };
            let reply = content(&response["content"]);
            if reply.is_empty() {
                found
                    .notes
                    .add("Some responses have no content. Save the HAR with content to get their replies.");
            }
            let mut exchange =
                exchange.answered_with(response["status"].as_u32(), &reply, |text| blanked(&text));
            // A stream has a key in pieces.
            exchange.reply = exchange.reply.and_then(|reply| Some(secrets.blank_within(reply).ok()?.0));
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

fn secrets(request: &Json) -> Secrets {
    let headers =
        request["headers"].items().iter().map(|header| (header["name"].text(), header["value"].text()));
    Secrets::OF_RECORDING.with(credentials(headers, request["url"].text()).into_iter().map(|one| one.value))
}
