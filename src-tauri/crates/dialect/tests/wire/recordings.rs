//! Against real exchanges with the providers.

use base64::prelude::*;
use toolroom_json::{Json, JsonText};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{CallKind, Content, Reply, Step};
use toolroom_testing::{encode, records, setup, shared_data, tide_project};

use super::streamed;
use toolroom_dialect::Failure;

fn decode(record: &Json, dialect: Dialect) -> Result<Reply, Failure> {
    match record["sse"].as_str() {
        Some(sse) => streamed(dialect, sse.lines().filter_map(|line| line.strip_prefix("data:"))),
        None => toolroom_dialect::decode(dialect, &record["response"].compact()),
    }
}

fn mismatch(record: &Json, dialect: Dialect) -> Option<String> {
    let reply = match decode(record, dialect) {
        Ok(reply) => reply,
        Err(failure) => return Some(failure.message),
    };
    // The records leave out Responses' provider-defined calls and approvals.
    let calls: Vec<_> = reply
        .calls()
        .filter(|call| dialect != Dialect::OpenaiResponses || call.kind == CallKind::Custom)
        .collect();
    let same = calls.len() == record["calls"].items().len()
        && calls.iter().zip(record["calls"].items()).all(|(ours, theirs)| {
            let arguments = match Json::parse(toolroom_schema::arguments::or_empty_object(&ours.arguments)) {
                Ok(parsed) if !ours.freeform => parsed,
                _ => ours.arguments.as_str().into(),
            };
            ours.id == theirs["id"].text()
                && ours.name == theirs["name"].text()
                && arguments.to_value() == theirs["arguments"].to_value()
        });
    let input = reply.usage.map(|usage| usage.input);
    (!same)
        .then(|| format!("calls {calls:?}"))
        .or((input != record["input_tokens"].as_u32()).then(|| format!("input {input:?}")))
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_recorded_reply_decodes_to_its_calls_and_its_input_count() {
    let folders = (shared_data("exchanges"), shared_data("responses"));
    let (mut decoded, mut wrong) = (0, Vec::new());
    for dialect in Dialect::ALL {
        for record in [&folders.0, &folders.1].into_iter().flat_map(|folder| records(folder, dialect)) {
            if record["status"].as_u32() == Some(200) && record["endpoint"].text() == "generate" {
                decoded += 1;
                wrong.extend(
                    mismatch(&record, dialect)
                        .map(|what| format!("{} {}: {what}", dialect.name(), record["id"].text())),
                );
            }
        }
    }
    println!("{decoded} replies");
    // This record has status 200, but its stream is a quota error, which is what it decodes to.
    let no_reply = "openai-responses e4c9f6d26ca063cb: You exceeded your current quota";
    assert!(matches!(&wrong[..], [only] if only.starts_with(no_reply)), "{}", wrong.join("\n"));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_recorded_reply_goes_back_as_it_came() {
    let folder = shared_data("exchanges");
    for (dialect, came, goes) in [
        (Dialect::Anthropic, "/content", "/messages/0/content"),
        (Dialect::OpenaiResponses, "/output", "/input"),
        (Dialect::GoogleInteractions, "/steps", "/input"),
        (Dialect::GoogleGenerate, "/candidates/0/content/parts", "/contents/0/parts"),
    ] {
        let setup = setup(&tide_project(), dialect);
        for record in records(&folder, dialect) {
            let response = record["response"].to_value();
            let Some(parts) = response.pointer(came).filter(|parts| parts.get(0).is_some()) else { continue };
            let stored = serde_json::to_string(&Step::Reply(decode(&record, dialect).unwrap())).unwrap();
            let body = Json::parse(&encode(&setup, &[serde_json::from_str(&stored).unwrap()]).body)
                .unwrap()
                .to_value();
            assert_eq!(body.pointer(goes).unwrap().to_string(), parts.to_string(), "{}", record["id"].text());
        }
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_whole_converse_reply_decodes_to_its_text_its_calls_and_its_input_count() {
    let whole = converse_records("output");
    assert_eq!(whole.len(), 142);
    for record in whole {
        let (reply, id) = (decode(&record, Dialect::BedrockConverse).unwrap(), record["id"].text());
        let blocks = record["response"]["output"]["message"]["content"].items();
        let uses = blocks.iter().filter_map(|block| block.get("toolUse"));
        let theirs = uses
            .filter(|own| own["type"].text() != "server_tool_use")
            .map(|own| (own["toolUseId"].text(), own["name"].text(), own["input"].compact()));
        let ours = reply.calls().map(|call| (&*call.id, &*call.name, call.arguments.clone()));
        assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs), "{id}");
        assert_eq!(reply.text(), String::from_iter(blocks.iter().map(|block| block["text"].text())), "{id}");
        assert_eq!(reply.usage.map(|usage| usage.input), record["input_tokens"].as_u32(), "{id}");
        assert!(!reply.blocks.iter().any(|block| matches!(block.content, Content::Unknown(_))), "{id}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_recorded_error_gives_the_providers_own_words() {
    let folder = shared_data("exchanges");
    for record in Dialect::ALL.into_iter().flat_map(|dialect| records(&folder, dialect)) {
        if let (Some(status @ 400..), Some(said)) =
            (record["status"].as_u32(), record["response"].first()["error"]["message"].as_str())
        {
            assert!(Failure::http(status as u16, &record["response"].compact()).message.contains(said));
        }
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_converse_stream_decodes_to_its_input_count_and_to_calls_of_its_tools() {
    let (streams, mut calls) = (converse_records("eventstream_base64"), 0);
    for record in &streams {
        let frames = BASE64_STANDARD.decode(record["response"]["eventstream_base64"].text()).unwrap();
        let response = toolroom_dialect::Response::read(Dialect::BedrockConverse, 200, &frames, |text| text);
        let (reply, id) = (response.outcome.unwrap(), record["id"].text());
        assert_eq!(reply.usage.map(|usage| usage.input), record["input_tokens"].as_u32(), "{id}");
        assert!(!reply.blocks.is_empty(), "{id}");
        let tools = record["request"]["toolConfig"]["tools"].items();
        for call in reply.calls() {
            let is_declared = tools.iter().any(|tool| tool["toolSpec"]["name"].text() == call.name);
            assert!(is_declared && Json::parse(&call.arguments).unwrap().is_object(), "{id}");
            calls += 1;
        }
    }
    assert!(streams.len() == 31 && calls > 0, "{} streams, {calls} calls", streams.len());
}

/// The recordings of Converse whose response has this field.
fn converse_records(field: &str) -> Vec<Json> {
    let text = std::fs::read_to_string(shared_data("large/bedrock-converse.jsonl")).unwrap();
    let records = text.lines().map(|line| JsonText::stored(line).unwrap().json());
    records.filter(|record| record["response"].has(field)).collect()
}
