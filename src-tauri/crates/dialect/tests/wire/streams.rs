//! The ways in which compatible servers bend the streaming formats.

use serde_json::{Value, json};
use toolroom_model::catalog::Dialect::*;
use toolroom_model::conversation::{Content, Reply};

use super::streamed;

fn chat(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let events =
        deltas.into_iter().map(|delta| json!({"choices": [{"index": 0, "delta": delta}]}).to_string());
    streamed(OpenaiChat, events.chain(["[DONE]".to_owned()])).unwrap()
}

/// Each call as `id name arguments`.
fn calls(mut reply: Reply) -> Vec<String> {
    reply.name_calls(&[]);
    reply.calls().map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect()
}

/// The calls made of fragments, each an index, an id, a name and arguments.
fn assembled(fragments: &[(Option<u32>, &str, &str, &str)]) -> Vec<String> {
    calls(chat(fragments.iter().map(|(index, id, name, arguments)| {
        json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
    })))
}

const A: &str = r#"{"port": "A"}"#;
const B: &str = r#"{"port": "B"}"#;

#[test]
fn fault_content_as_array() {
    let parts = |text: &str| json!({"content": [{"type": "text", "text": text}]});
    assert_eq!(chat([parts("High at "), json!({"content": "six."})]).text(), "High at six.");
    assert_eq!(
        chat([json!({"content": "High "}), parts("at "), json!({"content": "six."})]).text(),
        "High at six."
    );
}

#[test]
fn thinking_among_the_content_parts_is_kept_apart_from_the_text() {
    let thinking =
        |text: &str| json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]});
    let reply = chat([thinking("Look "), thinking("it up."), json!({"content": "Six."})]);
    let contents: Vec<_> = reply.blocks.into_iter().map(|block| block.content).collect();
    assert_eq!(contents, [Content::Thinking("Look it up.".into()), Content::Text("Six.".into())]);
}

#[test]
fn fault_deltas_same_index() {
    let both = [format!("call_1 f {A}"), format!("call_2 f {B}")];
    for index in [Some(0), None] {
        assert_eq!(assembled(&[(index, "", "f", A), (index, "", "f", B)]), both);
        let opened_first =
            [(index, "", "f", ""), (index, "", "", A), (index, "", "f", ""), (index, "", "", B)];
        assert_eq!(assembled(&opened_first), both);
    }
    let one_id = [(Some(0), "x", "f", A), (Some(0), "x", "g", B)];
    assert_eq!(assembled(&one_id), [format!("x f {A}"), format!("call_1 g {B}")]);
}

#[test]
fn one_call_stays_one_however_its_fragments_are_labelled() {
    let (start, end) = A.split_at(5);
    for fragments in [
        &[(Some(0), "x", "f", start), (Some(0), "y", "", end)][..],
        &[(Some(0), "x", "f", start), (Some(1), "", "", end)],
        &[(Some(0), "", "f", start), (Some(0), "x", "", end)],
        &[(Some(0), "x", "f", start), (Some(0), "x", "f", end), (Some(0), "x", "f", "")],
        &[(Some(0), "x", "f", start), (Some(0), "", "", end), (Some(0), "x", "f", A)],
    ] {
        assert_eq!(assembled(fragments), [format!("x f {A}")], "{fragments:?}");
    }
    let nested = [(Some(0), "x", "f", r#"{"a": [{},"#), (Some(0), "", "f", "{}]}")];
    assert_eq!(assembled(&nested), [r#"x f {"a": [{},{}]}"#]);
}

#[test]
fn interleaved_calls_are_followed_by_index() {
    let fragments =
        [(Some(0), "x", "f", ""), (Some(1), "y", "g", ""), (Some(0), "", "", A), (Some(1), "", "", B)];
    assert_eq!(assembled(&fragments), [format!("x f {A}"), format!("y g {B}")]);
}

#[test]
fn a_call_that_starts_under_a_used_index_replaces_no_other() {
    let anthropic = |id: &str| json!({"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "id": id, "name": "f", "input": {}}});
    let responses = |id: &str| json!({"type": "response.output_item.done", "output_index": 0, "item": {"type": "function_call", "call_id": id, "name": "f", "arguments": {}}});
    let interactions = |id: &str| json!({"event_type": "step.start", "index": 0, "step": {"type": "function_call", "id": id, "name": "f", "arguments": {}}});
    let starts = [
        (Anthropic, anthropic as fn(&str) -> Value),
        (OpenaiResponses, responses),
        (GoogleInteractions, interactions),
    ];
    for (dialect, start) in starts {
        let events = ["x", "x", "y"].map(|id| start(id).to_string()).into_iter().chain(["[DONE]".to_owned()]);
        assert_eq!(calls(streamed(dialect, events).unwrap()), ["x f {}", "y f {}"], "{dialect}");
    }
}

#[test]
fn streamed_reasoning_details_become_whole_blocks() {
    let encrypted = json!({"type": "reasoning.encrypted", "data": "ZW5j", "index": 0});
    let details = [
        json!({"type": "reasoning.text", "text": "Look ", "signature": "", "index": 0}),
        json!({"type": "reasoning.text", "text": "it up.", "index": 0}),
        json!({"type": "reasoning.text", "signature": "SIG", "index": 0}),
        encrypted.clone(),
        encrypted.clone(),
    ];
    let reply = chat(details.map(|detail| json!({"reasoning_details": [detail]})));
    let whole = json!({"type": "reasoning.text", "text": "Look it up.", "signature": "SIG", "index": 0});
    assert_eq!(
        reply.blocks[0].raw().unwrap().to_value(),
        json!({"reasoning_details": [whole, encrypted, encrypted]})
    );
}

#[test]
fn an_empty_finish_reason_does_not_end_a_stream() {
    let chunk = json!({"choices": [{"delta": {"content": "High"}, "finish_reason": ""}]});
    assert_eq!(streamed(OpenaiChat, [chunk]).unwrap_err().message, "The stream ended before the reply did");
}

#[test]
fn thinking_is_in_the_output_count_once_whether_or_not_the_server_put_it_there() {
    let output = |completion: u32| {
        let usage = json!({"prompt_tokens": 10, "completion_tokens": completion, "total_tokens": 45, "completion_tokens_details": {"reasoning_tokens": 30}});
        let body = json!({"choices": [{"message": {}}], "usage": usage});
        toolroom_dialect::decode(OpenaiChat, &body.to_string()).unwrap().usage.unwrap().output
    };
    assert_eq!([output(35), output(5)], [35, 35]);
}

#[test]
fn fault_object_arguments_in_pieces() {
    let whole = r#"{"boat":"Tern","note":"Engine serviced."}"#;
    for (pieces, arguments) in [
        (json!([{"boat": "Tern"}, {"note": "Engine "}, {"note": "serviced."}, ""]), whole),
        (
            json!(["", {"boat": "Tern"}, {"boat": "Tern", "note": "Engine "}, {"note": "Engine serviced."}]),
            whole,
        ),
        (json!([{}, whole]), whole),
        (json!([{"boat": "Tern"}, r#"{"note":"x"}"#]), r#"{"boat":"Tern"}{"note":"x"}"#),
    ] {
        let fragment = |(piece, position): (&Value, usize)| json!({"tool_calls": [{"index": 0, "function": {"name": (position == 0).then_some("f"), "arguments": piece}}]});
        let reply = chat(pieces.as_array().unwrap().iter().zip(0..).map(fragment));
        assert_eq!(reply.calls().all(|call| call.problem.is_none()), arguments == whole);
        assert_eq!(calls(reply), [format!("call_1 f {arguments}")]);
    }
}

#[test]
fn what_a_saved_stream_has_besides_its_reply_is_named() {
    let notes = |dialect, events: &[Value]| {
        let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
        toolroom_dialect::Response::read(dialect, 200, body.as_bytes(), |text| text).notes
    };
    let events = ["message_start", "ping", "tide_delta", "message_stop"].map(|kind| json!({"type": kind}));
    assert_eq!(notes(Anthropic, &events), ["Left out of a streamed reply: the events `tide_delta`."]);
    assert_eq!(notes(OpenaiChat, &[json!({"choices": [{"index": 1}]})]), [toolroom_dialect::ALTERNATIVES]);
}
