//! HAR, which browsers and debugging proxies save. Its headers and addresses hold live keys, so of each entry only
//! the bodies are kept, and a key that a body repeats is blanked first.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use toolroom_dialect::Framing;
use toolroom_json::{Account, Json};
use toolroom_model::secret::{Secrets, credentials};

use super::messages::decoded;
use super::{Format, Found, LogReader};
use crate::compression::decompressed;
use crate::logs::exchange::Exchange;

pub(super) static FORMAT: Format = Format {
    name: "a HAR file",
    recognises: |record| matches!(record["log"]["entries"], Json::Array(_)),
    needs_several: false,
    reader: || Box::new(Har),
};

struct Har;

impl LogReader for Har {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found) {
        let mut entries: Vec<_> = record["log"]["entries"].items().iter().collect();
        entries.sort_by_key(|entry| entry["startedDateTime"].text());
        for entry in entries {
            let (request, response) = (&entry["request"], &entry["response"]);
            let secrets = secrets(request);
            let blanked = |text: &str| secrets.blank(text).into_owned();
            let body = Json::parse(&blanked(request["postData"]["text"].text())).unwrap_or_default();
            let Some(exchange) = Exchange::sent_to(request["url"].text(), body) else {
                account.take(entry);
                found.skip_other_request();
                continue;
            };
            let read =
                [&request["postData"], &response["content"], &response["status"], &entry["startedDateTime"]];
            read.into_iter().for_each(|field| _ = account.take(field));
            let reply = content(response);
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

fn content(response: &Json) -> Vec<u8> {
    let (text, encoding) = (response["content"]["text"].text(), response["content"]["encoding"].text());
    if encoding != "base64" {
        return if Framing::of_body(text.as_bytes()) == Some(Framing::Aws) {
            frames_in_text(text)
        } else {
            text.into()
        };
    }
    // Polly keeps a list of the chunks as they came, still compressed.
    let chunks = decoded(&response["content"]["text"]);
    let chunk =
        |chunk: &Json| BASE64_STANDARD.decode(chunk.text().replace(['\r', '\n'], "")).unwrap_or_default();
    let bytes: Vec<_> = chunks.items().iter().flat_map(chunk).collect();
    let mut headers = response["headers"].items().iter();
    let compression = headers.find(|header| header["name"].text().eq_ignore_ascii_case("content-encoding"));
    compression
        .and_then(|header| decompressed(&bytes, &header["value"].text().to_lowercase()).ok())
        .unwrap_or(bytes)
}

/// Some programs save Bedrock's binary stream as if it were text. Latin-1 keeps every byte. Any other decoding spoils
/// the frames' lengths and checksums, but not the type and the JSON of each event, which are then given as a list.
fn frames_in_text(text: &str) -> Vec<u8> {
    let event = |frame: &str| {
        let kind = frame.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let kind = &kind[..kind.find(|c: char| !c.is_ascii_alphabetic())?];
        let mut rest =
            serde_json::Deserializer::from_str(&frame[frame.find('{')?..]).into_iter::<serde_json::Value>();
        Some(serde_json::json!({kind: rest.next()?.ok()?}))
    };
    let latin_1 = text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<_>>>();
    latin_1.unwrap_or_else(|| {
        serde_json::Value::from_iter(text.split(":event-type").skip(1).filter_map(event))
            .to_string()
            .into_bytes()
    })
}

fn secrets(request: &Json) -> Secrets {
    let headers =
        request["headers"].items().iter().map(|header| (header["name"].text(), header["value"].text()));
    Secrets::OF_RECORDING.with(credentials(headers, request["url"].text()).into_iter().map(|one| one.value))
}
