//! Bodies that an agent wrote: finding their components, and freeing them of replies that Toolroom wrote.

use std::sync::Arc;

use toolroom_dialect::{Delivery, Outgoing, SentRequest, StandIns, as_sent};
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Content, Reply};
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::Tool;

fn sent(dialect: Dialect, body: &str) -> SentRequest {
    SentRequest::new(dialect, Json::parse(body).unwrap())
}

#[test]
fn an_agents_body_is_marked_and_stays_as_it_was() {
    let bodies = [
        (
            Dialect::Anthropic,
            r#"{"system": "S", "novel": null, "tools": [{"name": "t", "input_schema": {}}], "messages": [
            {"role": "user", "content": "Q"},
            {"role": "assistant", "content": [{"type": "text", "text": "A"}, {"type": "tool_use", "id": "c", "name": "t", "input": {"n": 1.0}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "R"}]}]}"#,
        ),
        (
            Dialect::OpenaiChat,
            r#"{"tools": [{"type": "function", "function": {"name": "t"}}], "messages": [
            {"role": "system", "content": "S"}, {"role": "user", "content": [{"type": "text", "text": "Q"}]},
            {"role": "assistant", "content": "A", "tool_calls": [{"id": "c", "type": "function", "function": {"name": "t", "arguments": "{}"}}]},
            {"role": "tool", "tool_call_id": "c", "content": "R"}]}"#,
        ),
        (
            Dialect::GoogleGenerate,
            r#"{"systemInstruction": {"parts": [{"text": "S"}]}, "tools": [{"functionDeclarations": [{"name": "t"}]}], "contents": [
            {"role": "user", "parts": [{"text": "Q"}]},
            {"role": "model", "parts": [{"text": "A"}, {"functionCall": {"name": "t", "args": {}}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "t", "response": {"output": "R"}}}]}]}"#,
        ),
    ];
    for (dialect, body) in bodies {
        let request = sent(dialect, body);
        let parsed = request.parse();
        let setup = Setup {
            system: parsed.system,
            tools: vec![Arc::new(Tool::blank("t".to_owned()))],
            ..Setup::new(&Models::with(&[]), Some(Provider::speaking(dialect)), None)
        };
        let steps: Vec<_> = parsed.steps.into_iter().map(Arc::new).collect();
        let encoded = as_sent(&Request { setup: &setup, steps: &steps }, &request.body);
        assert_eq!(Json::parse(&encoded.body).unwrap(), request.body);
        let parts: Vec<_> = encoded.stretches().into_iter().filter_map(|(part, _)| part).collect();
        let items = [(0, 0), (1, 0), (1, 1), (2, 0)].map(|(step, item)| Part::Item(step, item));
        assert!(parts.ends_with(&items) && parts.len() == 6, "{dialect}: {parts:?}");
    }
}

#[test]
fn a_request_that_refers_to_a_written_reply_brings_it_along() {
    let cases = [
        (
            Dialect::OpenaiResponses,
            r#"{"input": "Q", "instructions": "S"}"#,
            r#"{"previous_response_id": "resp_abc123", "input": "Next"}"#,
            r#"{"input": [{"role": "user", "content": "Q"}, {"type": "message", "status": "completed", "role": "assistant",
                "content": [{"type": "output_text", "text": "A", "annotations": []}]}, {"role": "user", "content": "Next"}]}"#,
        ),
        (
            Dialect::OpenaiResponses,
            r#"{"input": "Q"}"#,
            r#"{"input": [{"type": "item_reference", "id": "msg_abc1230"}, {"type": "item_reference", "id": "real"}]}"#,
            r#"{"input": [{"type": "message", "status": "completed", "role": "assistant",
                "content": [{"type": "output_text", "text": "A", "annotations": []}]}, {"type": "item_reference", "id": "real"}]}"#,
        ),
        (
            Dialect::Anthropic,
            r#"{"thread": {"type": "create"}, "system": "S", "messages": [1]}"#,
            r#"{"thread": {"type": "continue", "previous_message_id": "msg_abc123"}, "messages": [2]}"#,
            r#"{"messages": [1, {"role": "assistant", "content": [{"type": "text", "text": "A"}]}, 2],
                "thread": {"type": "create"}, "system": "S"}"#,
        ),
    ];
    for (dialect, first, next, expected) in cases {
        let reply = Reply { blocks: vec![Content::Text("A".to_owned()).into()], ..Reply::default() };
        let (first, mut next, mut stand_ins) =
            (sent(dialect, first), sent(dialect, next), StandIns::default());
        let outgoing =
            Outgoing { dialect, reply: &reply, request: &first.body, model: "m", id: "abc123", created: 0 };
        let written = outgoing.write(Delivery::Whole).unwrap();
        assert!(!stand_ins.fill_in(&mut next));
        stand_ins.add(first, &written.body);
        assert!(stand_ins.fill_in(&mut next));
        assert_eq!(next.body, Json::parse(expected).unwrap());
    }
}
