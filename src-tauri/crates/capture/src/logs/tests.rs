//! The real packages' samples are read in `tests/cli/logs.test.ts`. These are the shapes that they do not show.

use serde_json::{Value, json};
use toolroom_model::conversation::{Step, Tree};
use toolroom_model::tool::Outcome;

use super::{Destination, Filter, Format, Listing, Taken};
use crate::recording::Header;

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn list(text: &str) -> Listing {
    Listing::of(Format::of(&mut text.as_bytes()).unwrap(), &mut text.as_bytes()).unwrap()
}

pub(crate) fn anew() -> Destination {
    Destination { id: "log".to_owned(), header: Header::new(0), known: Default::default() }
}

pub(crate) fn take(text: &str) -> Taken {
    let listing = list(text);
    listing.take(&mut text.as_bytes(), &Vec::from_iter(0..listing.conversations.len()), anew()).unwrap()
}

/// Each branch of each conversation, as one line.
fn branches(text: &str) -> Vec<String> {
    let said = |step: &Step| match step {
        Step::Message { text, .. } => text.to_string(),
        Step::Reply(reply) => {
            let calls = reply.calls().map(|call| format!("{}{}", call.name, call.arguments));
            reply.text() + &calls.collect::<String>() + reply.detail.as_deref().unwrap_or_default()
        }
        Step::Results { results } => {
            let mark = |outcome| if outcome == Outcome::Error { "!" } else { "=" };
            results
                .iter()
                .map(|result| format!("{}{}", mark(result.answer.outcome), result.answer.text))
                .collect()
        }
        _ => String::new(),
    };
    let branch =
        |tree: &Tree, leaf| Vec::from_iter(tree.steps(leaf).iter().map(|step| said(step))).join(" > ");
    let taken = take(text);
    taken
        .recording
        .conversations()
        .iter()
        .map(|one| &one.tree)
        .flat_map(|tree| tree.leaves().into_iter().map(|leaf| branch(tree, leaf)))
        .collect()
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn calling(arguments: &str) -> Value {
    json!({"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "tide", "arguments": arguments}}]})
}

fn request(description: &str, messages: &[Value]) -> Value {
    let schema = json!({"type": "object", "properties": {"port": {"type": "string"}}});
    let tool = json!({"type": "function", "function": {"name": "tide", "description": description, "parameters": schema}});
    json!({"model": "m", "messages": messages, "tools": [tool]})
}

fn pair(messages: &[Value], reply: &Value) -> Value {
    json!({"request": request("Tides.", messages), "response": {"choices": [{"message": reply}]}})
}

fn cycle() -> [Value; 3] {
    [user("Q"), calling("{}"), json!({"role": "tool", "tool_call_id": "c", "content": "6"})]
}

#[test]
fn what_import_reads_is_no_log() {
    let one = request("Tides.", &cycle());
    let reply = json!({"role": "assistant", "model": "m", "content": [{"type": "text", "text": "A"}]});
    let tools = lines(&[one["tools"][0].clone(), one["tools"][0].clone()]);
    for text in [
        one.to_string(),
        format!("{one:#}\nThat is all."),
        reply.to_string(),
        tools,
        format!("requests = [\n  {one},\n  {one},\n]"),
        format!("```json\n{one}\n{one}\n```"),
    ] {
        assert!(Format::of(&mut text.as_bytes()).is_none(), "{text}");
    }
}

#[test]
fn requests_without_replies_that_extend_one_history_are_one_conversation() {
    let text = lines(&[request("", &cycle()[..1]), request("", &[user("Other")]), request("", &cycle())]);
    assert_eq!(branches(&text), ["Other", "Q > tide{} > =6"]);
}

#[test]
fn a_reply_may_be_on_the_line_after_its_request_and_a_retry_is_a_branch() {
    let asked = request("", &cycle()[..1]);
    let text = lines(&[
        asked.clone(),
        json!({"error": {"message": "Busy"}}),
        asked,
        json!({"choices": [{"message": calling("{}")}]}),
    ]);
    assert_eq!(branches(&text), ["Q > Busy", "Q > tide{}"]);
}

#[test]
fn a_response_that_is_no_reply_is_not_taken_for_a_failure() {
    let text = json!({"request": request("", &[user("Q")]), "response": {"input_tokens": 9}}).to_string();
    assert_eq!(branches(&text), ["Q"]);
    assert!(take(&text).imported.notes[0].contains("could not be read as a model's reply"));
}

#[test]
fn fine_tuning_examples_that_ask_the_same_stay_apart() {
    let text = lines(&["{}", "{ }"].map(|arguments| request("", &[user("Q"), calling(arguments)])));
    assert_eq!(take(&text).recording.conversations().len(), 2);
}

#[test]
fn a_log_with_the_newest_request_first_reads_the_same() {
    let mut records = [pair(&cycle()[..1], &calling("{}")), pair(&cycle(), &json!({"content": "A"}))];
    (records[0]["timestamp"], records[1]["timestamp"]) =
        (json!("2026-01-01T10:00"), json!("2026-01-01T10:01"));
    records.reverse();
    assert_eq!(branches(&lines(&records)), ["Q > tide{} > =6 > A"]);
}

#[test]
fn a_line_that_was_cut_short_costs_only_itself() {
    let [first, second] = ["Q", "R"].map(|question| pair(&[user(question)], &calling("{}")).to_string());
    let text = format!("\u{feff}{first}\r\n\r\n{}\r\n{second}", &second[..40]);
    assert_eq!(branches(&text), ["Q > tide{}", "R > tide{}"]);
    assert_eq!(list(&text).notes, ["Left out 1 record that could not be read as JSON, starting at line 3."]);
}

#[test]
fn the_filters_find_a_tool_an_error_and_an_invalid_call() {
    let listing = list(&lines(&[
        pair(&[user("text")], &json!({"content": "A"})),
        pair(&[user("valid")], &calling(r#"{"port": "Hull"}"#)),
        pair(&[user("wrong")], &calling(r#"{"port": 7}"#)),
        pair(&[user("malformed")], &calling(r#"{"port"#)),
        json!({"request": request("", &[user("failed")]), "response": {"status_code": 500, "body": "Down"}}),
    ]));
    let titles =
        |filter: Filter| Vec::from_iter(filter.passing(listing.conversations.iter()).map(|one| &*one.title));
    assert_eq!(
        titles(Filter { tool: Some("tide".into()), ..Filter::default() }),
        ["valid", "wrong", "malformed"]
    );
    assert_eq!(titles(Filter { invalid_call: true, ..Filter::default() }), ["wrong", "malformed"]);
    assert_eq!(titles(Filter { words: "TIDE form".into(), ..Filter::default() }), ["malformed"]);
    assert_eq!(titles(Filter { error: true, ..Filter::default() }), ["failed"]);
}

#[test]
fn equal_tools_arrive_once_and_an_earlier_definition_is_switched_off() {
    let text =
        lines(&[("Old", "P"), ("New", "Q"), ("New", "R")].map(|(said, asked)| request(said, &[user(asked)])));
    let tools = take(&text).imported.project.tools;
    let found = Vec::from_iter(tools.iter().map(|tool| (&*tool.name, &*tool.description, tool.off)));
    assert_eq!(found, [("tide", "New", false), ("tide_2", "Old", true)]);
}

#[test]
fn a_log_that_changed_after_it_was_listed_is_refused() {
    let text = lines(&[request("", &[user("Q")]), request("", &[user("R")])]);
    let outcome = list(&text).take(&mut &text.as_bytes()[..text.len() / 2], &[0], anew());
    assert!(outcome.err().unwrap().to_string().contains("has changed"));
}

#[test]
fn a_bare_list_is_read_in_each_dialect_and_in_the_frameworks_shapes() {
    let lists = [
        json!(cycle()),
        json!([user("Q"), {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "tide", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "6"}]}]),
        json!([user("Q"), {"type": "function_call", "call_id": "c", "name": "tide", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": "6"}]),
        json!([{"role": "user", "parts": [{"text": "Q"}]}, {"role": "model", "parts": [{"functionCall": {"name": "tide", "args": {}}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "tide", "response": {"output": "6"}}}]}]),
        json!([user("Q"), {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "c", "toolName": "tide", "input": {}}]},
            {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c", "output": {"type": "json", "value": 6}}]}]),
        json!([{"type": "human", "content": "Q"}, {"type": "ai", "content": "", "tool_calls": [{"id": "c", "name": "tide", "args": {}}]},
            {"type": "tool", "tool_call_id": "c", "content": "6"}]),
    ];
    for list in lists {
        assert_eq!(branches(&format!("{list:#}")), ["Q > tide{} > =6"], "{list}");
    }
}

#[test]
fn numbered_attributes_are_read_in_the_order_of_their_numbers() {
    let openinference = json!({
        "openinference.span.kind": "LLM",
        "llm.input_messages.10.message.role": "user",
        "llm.input_messages.10.message.contents.0.message_content.text": "R",
        "llm.input_messages.2.message.role": "user",
        "llm.input_messages.2.message.content": "Q",
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "tide",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": "{}",
        "llm.tools.0.tool.json_schema": request("", &[])["tools"][0].to_string(),
    });
    let openllmetry = json!({
        "gen_ai.prompt.10.role": "user", "gen_ai.prompt.10.content": "R",
        "gen_ai.prompt.2.role": "user", "gen_ai.prompt.2.content": "Q",
        "gen_ai.completion.0.role": "assistant",
        "gen_ai.completion.0.tool_calls.0.name": "tide", "gen_ai.completion.0.tool_calls.0.arguments": "{}",
        "llm.request.functions.0.name": "tide", "llm.request.functions.0.parameters": r#"{"type": "object"}"#,
    });
    for attributes in [openinference, openllmetry] {
        let text = json!({"attributes": attributes}).to_string();
        assert_eq!(branches(&text), ["Q > R > tide{}"]);
        assert_eq!(take(&text).imported.project.tools[0].name, "tide");
    }
}

#[test]
fn messages_that_an_exporter_cut_short_are_left_out_and_a_count_may_have_a_point() {
    let whole = json!([{"role": "user", "parts": [{"type": "text", "content": "Q"}]}]).to_string();
    let text = lines(&[&whole[..30], &whole[..]].map(|messages| {
        json!({"attributes": {"gen_ai.input.messages": messages, "gen_ai.output.messages": [calling("{}")],
            "gen_ai.usage.input_tokens": 410.0, "gen_ai.usage.output_tokens": "7"}})
    }));
    assert_eq!(branches(&text), ["Q > tide{}"]);
    assert!(list(&text).notes[0].contains("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"));
    let usage =
        take(&text).recording.conversations()[0].tree.step(2).unwrap().reply().unwrap().usage.unwrap();
    assert_eq!((usage.input, usage.output), (410, 7));
}

#[test]
fn a_downloaded_langfuse_trace_is_read_from_its_outer_list() {
    let generation = |name, input: Value, output: Value| {
        json!({"type": "GENERATION", "traceId": "t", "name": name, "model": "gpt-5", "input": input, "output": output,
            "usageDetails": {"input": 5, "input_cached_tokens": 7, "output": 2, "total": 14},
            "metadata": json!({"tools": [r#"{"type": "function", "name": "tide", "inputSchema": {"type": "object"}}"#]}).to_string()})
    };
    let calls = json!(json!([{"toolCallId": "c", "toolName": "tide", "input": "{}"}]).to_string());
    let text = json!({
        "trace": {"observations": [generation("ai.generateText.doGenerate", Value::Null, Value::Null)]},
        "observations": [
            generation("ai.generateText", json!(r#"{"prompt": "Q"}"#), calls.clone()),
            generation("ai.generateText.doGenerate", json!(json!([user("Q")]).to_string()), calls),
        ],
    })
    .to_string();
    assert_eq!(branches(&text), ["Q > tide{}"]);
    let taken = take(&text);
    let usage = taken.recording.conversations()[0].tree.step(2).unwrap().reply().unwrap().usage.unwrap();
    assert_eq!((usage.input, usage.cached, usage.output, taken.imported.project.tools.len()), (12, 7, 2, 1));
}

#[test]
fn claude_code_keeps_parallel_calls_together_a_subagent_apart_and_a_retyped_question_as_a_branch() {
    let asks = |id, parent: Value, content: Value| json!({"type": "user", "uuid": id, "parentUuid": parent, "message": {"role": "user", "content": content}});
    let says = |id, parent, reply, block: Value| json!({"type": "assistant", "uuid": id, "parentUuid": parent, "message": {"id": reply, "content": [block]}});
    let call = |id| json!({"type": "tool_use", "id": id, "name": id, "input": {}});
    let result = |id| json!([{"type": "tool_result", "tool_use_id": id, "content": id}]);
    let text = lines(&[
        json!({"type": "summary"}),
        asks("1", Value::Null, json!("Q")),
        says("2", "1", "m1", call("a")),
        asks("s1", Value::Null, json!("Sub")),
        asks("3", json!("2"), result("a")),
        says("s2", "s1", "m2", json!({"type": "text", "text": "Done"})),
        says("4", "3", "m1", call("b")),
        asks("5", json!("4"), result("b")),
        says("6", "5", "m3", json!({"type": "text", "text": "A"})),
        asks("7", json!("6"), json!("Typo")),
        asks("8", json!("6"), json!("R")),
    ]);
    assert_eq!(branches(&text), ["Sub > Done", "Q > a{}b{} > =a=b > A > Typo", "Q > a{}b{} > =a=b > A > R"]);
}

#[test]
fn a_conversation_that_came_out_empty_is_not_listed() {
    let unreadable = json!({"messages": [{"speaker": "Ada", "says": "Q"}]});
    let text = lines(&[unreadable.clone(), request("", &[user("R")])]);
    assert_eq!(branches(&text), ["R"]);
    assert_eq!(list(&text).notes, ["Left out 1 request in which no message could be read."]);
    let text = lines(&[unreadable.clone(), unreadable]);
    let refusal = Listing::of(Format::of(&mut text.as_bytes()).unwrap(), &mut text.as_bytes()).err().unwrap();
    assert!(refusal.to_string().contains("a message without a role"), "{refusal}");
}
