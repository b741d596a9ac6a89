//! The shapes that real logs have, each as small as it can be.

use std::io::Write;

use base64::prelude::*;
use serde_json::{Value, json};
use toolroom_dialect::{Framing, declared_tools};
use toolroom_model::conversation::Step;

use super::Format;
use crate::logs::exchange::Exchange;

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Each exchange as one line, and the notes.
fn read(text: &str) -> (Vec<String>, String) {
    let mut exchanges = Vec::new();
    let format = Format::of(&mut text.as_bytes()).unwrap();
    let notes = format.read(&mut text.as_bytes(), &mut |exchange| exchanges.push(told(exchange))).unwrap();
    (exchanges, notes.into_vec().join("\n"))
}

/// `…` marks a request that follows a reply, and the number of tools and the system prompt come before the steps.
fn told(Exchange { request, reply, follows, failed_calls, .. }: Exchange) -> String {
    let parsed = request.parse();
    let said = |step: &Step| match step {
        Step::Message { text, .. } => text.to_string(),
        Step::Reply(reply) => {
            reply.calls().fold(reply.text(), |said, call| said + &call.name + &call.arguments)
        }
        Step::Results { results } => results.iter().fold(String::new(), |said, result| {
            said + if failed_calls.contains(&result.call) { "!" } else { "=" } + &result.answer.text
        }),
        _ => String::new(),
    };
    let steps: Vec<_> = parsed.steps.iter().chain(&reply.map(Step::Reply)).map(said).collect();
    let tools = declared_tools(&request.body).items().len();
    format!("{}{tools} [{}] {}", if follows.is_some() { "… " } else { "" }, parsed.system, steps.join(" > "))
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn calling() -> Value {
    json!({"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "tide", "arguments": "{}"}}]})
}

fn tide() -> Value {
    json!({"name": "tide", "parameters": {"type": "object"}})
}

fn pair(question: &str) -> String {
    json!({"request": {"messages": [user(question)]}, "response": {"choices": [{"message": calling()}]}})
        .to_string()
}

/// Spans begin in the order of their ids.
fn span(id: u32, parent: u32, attributes: &Value) -> Value {
    json!({"traceId": "t", "spanId": id.to_string(), "parentSpanId": parent.to_string(), "startTimeUnixNano": id, "attributes": attributes})
}

fn observation(input: &Value, output: &Value, attributes: &Value) -> String {
    let metadata = json!({"attributes": attributes}).to_string();
    json!({"type": "GENERATION", "traceId": "t", "input": input.to_string(), "output": output.to_string(), "metadata": metadata}).to_string()
}

#[test]
fn an_observation_has_its_tools_and_its_system_prompt_in_the_convention_inside_it() {
    let (asked, none) = (json!([user("Q")]), json!({}));
    let call = json!({"type": "function_call", "call_id": "c", "name": "tide", "arguments": "{}"});
    let config = json!({"system_instruction": "S", "tools": [{"function_declarations": [tide()]}]});
    let pydantic =
        json!({"function_tools": [{"name": "tide", "parameters_json_schema": {}, "kind": "function"}]});
    for text in [
        observation(
            &asked,
            &calling(),
            &json!({"gen_ai.tool.definitions": json!([tide()]).to_string(), "gen_ai.system_instructions": r#"[{"type": "text", "content": "S"}]"#}),
        ),
        observation(
            &asked,
            &json!({"object": "response", "instructions": "S", "tools": [tide()], "output": [call]}),
            &none,
        ),
        observation(
            &json!({"config": config, "contents": [{"role": "user", "parts": [{"text": "Q"}]}]}),
            &json!({"content": {"role": "model", "parts": [{"function_call": {"name": "tide", "args": {}}}]}}),
            &none,
        ),
        observation(
            &json!([{"role": "system", "content": "S"}, user("Q")]),
            &json!({"message": calling()}),
            &json!({"model_request_parameters": pydantic}),
        ),
        observation(
            &json!("system: S\nuser: Q"),
            &json!([{"role": "assistant", "content": calling()["tool_calls"].to_string()}]),
            &json!({"llm.tools.0.tool.json_schema": tide().to_string()}),
        ),
    ] {
        assert_eq!(read(&text).0, ["1 [S] Q > tide{}"], "{text}");
    }
}

#[test]
fn of_the_spans_of_one_request_the_innermost_with_messages_is_read() {
    let chat = |question: Value| json!({"gen_ai.operation.name": "chat", "gen_ai.input.messages": question, "gen_ai.output.messages": "A"});
    let spans = [
        span(1, 0, &chat(json!([user("outer")]))),
        span(2, 1, &chat(json!([user("inner")]))),
        span(3, 2, &chat(json!("user: as text"))),
        span(4, 3, &json!({"gen_ai.operation.name": "chat"})),
        span(5, 1, &json!({"gen_ai.operation.name": "execute_tool"})),
        span(6, 5, &chat(json!([user("within a tool")]))),
    ];
    let text = json!({"batches": [{"instrumentationLibrarySpans": [{"spans": spans}]}]}).to_string();
    let (exchanges, notes) = read(&text);
    assert_eq!(exchanges, ["0 [] inner > A", "0 [] within a tool > A"]);
    assert_eq!(notes, "Left out 4 spans besides those of the requests.");
}

#[test]
fn two_spans_that_say_the_same_at_the_same_time_are_one_request() {
    let chat = json!({"gen_ai.input.messages": [user("Q")], "gen_ai.output.messages": "A"});
    let mut spans = [1, 2, 5].map(|id| span(id, 0, &chat));
    spans[0]["endTimeUnixNano"] = 4.into();
    assert_eq!(read(&lines(&spans)).0, ["0 [] Q > A", "0 [] Q > A"]);
}

#[test]
fn messages_may_be_events_and_the_tools_on_the_agents_span_that_ends_last() {
    let event = |name: &str, key: &str, blocks: Value| json!({"name": format!("gen_ai.{name}"), "attributes": {key: blocks.to_string()}});
    let mut chat = span(2, 1, &json!({"gen_ai.operation.name": "chat", "gen_ai.request.seed": 7}));
    chat["events"] = json!([
        event("user.message", "content", json!([{"text": "Q"}])),
        event(
            "assistant.message",
            "content",
            json!([{"toolUse": {"toolUseId": "c", "name": "tide", "input": {}}}])
        ),
        event(
            "tool.message",
            "content",
            json!([{"toolResult": {"toolUseId": "c", "status": "error", "content": [{"text": "6"}]}}])
        ),
        event("choice", "message", json!([{"text": "A"}])),
    ]);
    let agent = json!({"gen_ai.operation.name": "invoke_agent", "gen_ai.system_instructions": "S", "gen_ai.tool.definitions": [tide()]});
    let (exchanges, notes) = read(&lines(&[chat, span(1, 0, &agent)]));
    assert_eq!(exchanges, ["1 [S] Q > tide{} > !6 > A"]);
    assert!(notes.contains("those of the span around it") && notes.contains("`gen_ai.request`"), "{notes}");
}

#[test]
fn a_result_follows_its_call_wherever_the_trace_has_it() {
    let chat = |sent: Value, said: Value| json!({"gen_ai.operation.name": "chat", "gen_ai.input.messages": sent, "gen_ai.output.messages": said});
    let asked = span(1, 9, &chat(json!([user("Q")]), calling()));
    let ran = span(2, 9, &json!({"gen_ai.tool.name": "tide", "gen_ai.tool.call.result": "6"}));
    for (sent, second) in [
        (
            Some(
                json!([{"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "7"}]}]),
            ),
            "… 0 [] =7 > A",
        ),
        (Some(json!([user("Q"), {"role": "tool", "content": "7"}])), "… 0 [] =7 > A"),
        (Some(json!([user("Q"), calling(), {"role": "tool", "content": "7"}])), "0 [] Q > tide{} > =7 > A"),
        (Some(Value::Null), "… 0 [] =6 > A"),
        (None, "… 0 [] =6"),
    ] {
        let answered = sent.map(|sent| span(3, 9, &chat(sent, json!("A"))));
        let text = lines(&Vec::from_iter([asked.clone(), ran.clone()].into_iter().chain(answered)));
        assert_eq!(read(&text).0, ["0 [] Q > tide{}", second]);
    }
}

#[test]
fn nodes_console_exporter_is_read_among_the_programs_own_output() {
    let text = r#"Listening on :3000 {
{
  traceId: 't',
  traceState: undefined,
  duration: NaN,
  resource: { attributes: [Object] },
  timestamp: 1767225600000000,
  attributes: {
    'gen_ai.input.messages': `[{"role":"user","content":"It's {"}]`,
    'gen_ai.output.messages': 'A\x07\n' +
      "B's"
  }
}
Done.
"#;
    assert_eq!(read(text).0, ["0 [] It's { > A\u{7}\nB's"]);
}

#[test]
fn anthropics_own_trace_says_which_variable_to_set() {
    let text = span(1, 0, &json!({"gen_ai.operation.name": "chat", "anthropic.request.id": "r"})).to_string();
    assert!(read(&text).1.contains("ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content"));
}

#[test]
fn a_bad_line_costs_only_itself_wherever_it_stands() {
    let (first, second) = (pair("Q"), pair("R"));
    let cuts = (1..first.len()).flat_map(|at| [&first[..at], &first[at..]]);
    for bad in cuts.chain(["Agent 1.0 is starting", "[INFO] ready {", "\u{0}\u{0}"]) {
        for text in [format!("{bad}\n{first}\n{second}\n"), format!("{first}\n{bad}\n{second}")] {
            let (exchanges, notes) = read(&text);
            assert_eq!(exchanges, ["0 [] Q > tide{}", "0 [] R > tide{}"], "{text}");
            assert!(notes.starts_with("Left out 1 record"), "{text}: {notes}");
        }
    }
}

#[test]
fn a_line_over_the_limit_and_half_an_emoji_do_not_refuse_the_log() {
    let text = format!("{}\n{}", "x".repeat((64 << 20) + 9), pair("R").replace('R', r"\ud83d"));
    let (exchanges, notes) = read(&text);
    assert_eq!(
        (&*exchanges[0], &*notes),
        ("0 [] \u{fffd} > tide{}", "Line 1 is left out, since it is over the limit of 64 MiB.")
    );
}

#[test]
fn records_of_another_format_are_read_and_any_other_is_counted() {
    let claude = json!({"type": "user", "uuid": "1", "parentUuid": null, "cwd": "/a", "message": user("P")});
    let text = lines(&[claude, json!({"type": "summary"}), json!({"odd": 1})]) + &pair("Q");
    let (exchanges, notes) = read(&text);
    assert_eq!(exchanges, ["0 [] Q > tide{}", "… 0 [] P"]);
    assert_eq!(
        notes,
        "Left out 1 record of the type `summary`, 1 record with neither a request nor its response.\n\
         These fields of the log are left out: `cwd`."
    );
}

#[test]
fn langchains_history_keeps_an_invalid_call_in_each_of_its_forms() {
    let call = json!({"id": "c", "function": {"name": "tide", "arguments": "\"Hull\""}});
    let fields = [
        ("human", json!({"content": "Q"})),
        (
            "ai",
            json!({"content": "", "additional_kwargs": {"tool_calls": [call]}, "tool_calls": [], "invalid_tool_calls": [{"id": "c", "name": "tide", "args": "\"Hull\""}]}),
        ),
        ("tool", json!({"content": "6", "tool_call_id": "c"})),
    ];
    let flat = fields.clone().map(|(kind, mut fields)| {
        fields["type"] = kind.into();
        fields
    });
    let in_data = fields.clone().map(|(kind, fields)| json!({"type": kind, "data": fields}));
    let by_class = fields.map(
        |(kind, fields)| json!({"lc": 1, "id": ["langchain", format!("{kind}Message")], "kwargs": fields}),
    );
    for list in [flat, in_data, by_class] {
        assert_eq!(read(&json!(list).to_string()).0, ["0 [] Q > tide\"Hull\" > =6"], "{list:?}");
    }
}

#[test]
fn a_data_set_may_have_its_parts_its_calls_and_its_tools_in_strings() {
    let part = |kind: &str, value: &str| json!({"type": kind, "value": value});
    let call = part("tool_call", r#"{"name": "tide", "arguments": {}}"#);
    let results = part("text", r#"[{"name": "tide", "content": "6"}, {"name": "tide", "content": "7"}]"#);
    let messages = json!([
        {"role": "user", "content": [part("text", "Q")]},
        {"role": "assistant", "content": [part("reasoning", "Hm."), call, call]},
        {"role": "tool", "content": [results]},
    ]);
    let example = json!({"messages": messages, "tools": json!([tide()]).to_string()});
    assert_eq!(read(&lines(&[example.clone(), example])).0[0], "1 [] Q > tide{}tide{} > =6=7");
}

#[test]
fn a_har_may_have_bedrocks_binary_stream_as_text() {
    let frame = |kind: &str, payload: Value| {
        format!(
            "\0\0\0\u{fffd}\u{fffd}{{\u{b}:event-type\u{7}\0\u{11}{kind}\r:message-type\u{7}\0\u{5}event{payload}\u{fffd}}}"
        )
    };
    let stream = frame("contentBlockDelta", json!({"contentBlockIndex": 0, "delta": {"text": "Å"}}))
        + &frame("messageStop", json!({"stopReason": "end_turn"}));
    assert_eq!(Framing::of_body(stream.as_bytes()), Some(Framing::Aws));
    let body = json!({"messages": [{"role": "user", "content": [{"text": "Q"}]}]}).to_string();
    let request = json!({"url": "https://a.example/model/m/converse-stream", "postData": {"text": body}});
    let har = json!({"log": {"entries": [{"request": request, "response": {"status": 200, "content": {"text": stream}}}]}});
    assert_eq!(read(&har.to_string()).0, ["0 [] Q > Å"]);
}

#[test]
fn a_har_may_have_a_reply_in_compressed_chunks() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(gzip, "{}", json!({"choices": [{"message": calling()}]})).unwrap();
    let chunks =
        Value::from_iter(gzip.finish().unwrap().chunks(10).map(|chunk| BASE64_STANDARD.encode(chunk)));
    let body = json!({"messages": [user("Q")]}).to_string();
    let entry = json!({
        "request": {"url": "https://a.example/v1/chat/completions", "postData": {"text": body}},
        "response": {"headers": [{"name": "Content-Encoding", "value": "gzip"}], "content": {"encoding": "base64", "text": chunks.to_string()}},
    });
    assert_eq!(read(&json!({"log": {"entries": [entry]}}).to_string()).0, ["0 [] Q > tide{}"]);
}
