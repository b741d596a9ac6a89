use serde_json::{Value, json};
use toolroom_model::catalog::Dialect;
use toolroom_model::catalog::Dialect::*;
use toolroom_model::conversation::{CallKind, Content, Next, Reply, Step, Stop, next};
use toolroom_model::request::Request;
use toolroom_testing::{calls, setup, shared, tide_project};

use super::streamed;
use toolroom_dialect::{Culprit, Failure, Stream};

fn decode(dialect: Dialect, body: Value) -> Reply {
    toolroom_dialect::decode(dialect, &body.to_string()).unwrap()
}

fn named_arguments(reply: &Reply) -> Vec<(&str, &str)> {
    reply.calls().map(|call| (call.name.as_str(), call.arguments.as_str())).collect()
}

#[test]
fn each_stop_reason_leads_to_the_right_next_step() {
    let chat =
        |reason: &str, message: Value| json!({"choices": [{"finish_reason": reason, "message": message}]});
    let gemini = |reason: &str| json!({"candidates": [{"finishReason": reason}]});
    let incomplete = |reason: &str| json!({"output": [], "status": "incomplete", "incomplete_details": {"reason": reason}});
    for (dialect, body, stop) in [
        (Anthropic, json!({"content": [], "stop_reason": "end_turn"}), Stop::Done),
        (Anthropic, json!({"content": [], "stop_reason": "pause_turn"}), Stop::Paused),
        (Anthropic, json!({"content": [], "stop_reason": "refusal"}), Stop::Refused),
        (Anthropic, json!({"content": [], "stop_reason": "model_context_window_exceeded"}), Stop::CutOff),
        (Anthropic, json!({"content": [], "stop_reason": "schema_enforcement_failed"}), Stop::Failed),
        (OpenaiResponses, incomplete("max_output_tokens"), Stop::CutOff),
        (OpenaiResponses, incomplete("content_filter"), Stop::Refused),
        (OpenaiResponses, json!({"output": [], "status": "failed", "error": {"message": "x"}}), Stop::Failed),
        (OpenaiChat, chat("length", json!({})), Stop::CutOff),
        (OpenaiChat, chat("stop", json!({"refusal": "No."})), Stop::Refused),
        (GoogleInteractions, json!({"status": "requires_continuation"}), Stop::Paused),
        (GoogleInteractions, json!({"status": "incomplete"}), Stop::CutOff),
        (GoogleGenerate, gemini("MALFORMED_FUNCTION_CALL"), Stop::Failed),
        (GoogleGenerate, gemini("SAFETY"), Stop::Refused),
        (GoogleGenerate, json!({"promptFeedback": {"blockReason": "OTHER"}}), Stop::Refused),
    ] {
        let reply = decode(dialect, body);
        assert_eq!((reply.stop, reply.detail.is_some()), (stop, stop != Stop::Done));
        assert_eq!(
            next(&shared(&[Step::Reply(reply)])),
            if stop == Stop::Paused { Next::Reply } else { Next::Nothing }
        );
    }
}

#[test]
fn fault_truncated_as_empty() {
    let call = |id: &str| json!({"type": "tool_use", "id": id, "name": "write_poem", "input": {}});
    let reply = decode(Anthropic, json!({"stop_reason": "max_tokens", "content": [call("t0"), call("t1")]}));
    let problems: Vec<_> = reply.calls().map(|call| call.problem.as_deref()).collect();
    assert_eq!(problems, [None, Some("Cut off by the output limit. Retry with a higher one")]);
}

#[test]
fn fault_deltas_no_index() {
    let chunk = |fragment: Value| json!({"choices": [{"delta": {"tool_calls": [fragment]}}]}).to_string();
    let reply = streamed(
        OpenaiChat,
        [
            chunk(json!({"id": "a", "function": {"name": "get_tide", "arguments": r#"{"port":"#}})),
            chunk(json!({"function": {"arguments": r#""A"}"#}})),
            chunk(json!({"id": "b", "function": {"name": "get_wind", "arguments": "{}"}})),
            "[DONE]".to_owned(),
        ],
    );
    assert_eq!(named_arguments(&reply.unwrap()), [("get_tide", r#"{"port":"A"}"#), ("get_wind", "{}")]);
}

#[test]
fn overlapping_blocks_without_input_are_followed_by_index() {
    let start = |index, name: &str| json!({"type": "content_block_start", "index": index, "content_block": {"type": "tool_use", "id": name, "name": name}});
    let delta = |index, text: &str| json!({"type": "content_block_delta", "index": index, "delta": {"type": "input_json_delta", "partial_json": text}});
    let events = [
        start(0, "a"),
        start(1, "b"),
        delta(0, r#"{"n": "#),
        json!({"type": "new_kind"}),
        delta(0, "1e3}"),
        json!({"type": "message_stop"}),
    ];
    assert_eq!(named_arguments(&streamed(Anthropic, events).unwrap()), [("a", r#"{"n": 1e3}"#), ("b", "{}")]);
}

#[test]
fn a_stream_shows_what_has_arrived_and_fails_if_it_is_dropped_corrupt_or_an_error() {
    let mut stream = Stream::new(OpenaiResponses);
    stream.push(r#"{"type": "response.output_item.added", "item": {"type": "function_call", "call_id": "c", "name": "f", "arguments": ""}}"#).unwrap();
    stream
        .push(r#"{"type": "response.function_call_arguments.delta", "item_id": "c", "delta": "{\"a"}"#)
        .unwrap();
    assert_eq!(named_arguments(&stream.so_far()), [("f", r#"{"a"#)]);
    assert_eq!(stream.finish().unwrap_err().message, "The stream ended before the reply did");
    assert!(stream.push("{oops").unwrap_err().message.starts_with("An event is not JSON"));
    assert_eq!(
        stream.push(r#"{"type": "error", "message": "Overloaded"}"#).unwrap_err().message,
        "Overloaded"
    );
}

#[test]
fn server_calls_ask_for_no_result_and_the_other_kinds_do() {
    let reply = decode(
        OpenaiResponses,
        json!({"status": "completed", "output": [
        {"type": "web_search_call", "id": "ws_1"}, {"type": "shell_call", "call_id": "c1", "action": {}},
        {"type": "mcp_approval_request", "id": "ap_1", "name": "pay", "arguments": "{}"}, {"type": "novelty"}]}),
    );
    assert_eq!(
        reply.calls().map(|call| (call.id.as_str(), call.kind)).collect::<Vec<_>>(),
        [("c1", CallKind::ProviderDefined), ("ap_1", CallKind::Approval)]
    );
    assert!(matches!(
        (&reply.blocks[0].content, &reply.blocks[3].content),
        (Content::Server { .. }, Content::Unknown(_))
    ));
}

#[test]
fn an_error_is_mapped_to_what_it_names() {
    let tool = |pointer: &str| Some(Culprit::Tool { name: "get_tide".into(), pointer: pointer.into() });
    for (dialect, said, culprit) in [
        (
            Anthropic,
            "tools.0.custom.input_schema.properties: Property keys should match pattern",
            tool("/properties"),
        ),
        (
            OpenaiChat,
            "Invalid schema for function 'get_tide': In context=('properties', 'port'), array schema missing items.",
            tool("/properties/port"),
        ),
        (
            GoogleGenerate,
            "Unknown name at 'tools[0].function_declarations[0].parameters.properties[0].value': Cannot find field.",
            tool("/properties/port"),
        ),
        (
            OpenaiResponses,
            "No tool output found for function call call_7.",
            Some(Culprit::Call { id: "call_7".into() }),
        ),
        (Anthropic, "Overloaded", None),
    ] {
        let request = Request {
            setup: &setup(&tide_project(), dialect),
            steps: &shared(&[calls(&[("call_7", "get_tide", "{}")])]),
        };
        let failure = Failure::http(400, &json!({"error": {"message": said}}).to_string());
        assert_eq!(failure.blame(&request, &toolroom_lint::encode(&request)).culprit, culprit);
    }
}

#[test]
fn fault_strict_grammar_too_large() {
    let body = r#"{"type":"error","error":{"type":"invalid_request_error","message":"compiled grammar too large (mock)"}}"#;
    let failure = Failure::http(400, body);
    assert_eq!((failure.body.as_str(), failure.is_transient()), (body, false));
    assert!(failure.advice.unwrap().ends_with("Make fewer tools strict."));
}
