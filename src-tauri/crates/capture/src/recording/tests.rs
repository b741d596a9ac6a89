use serde_json::{Value, json};
use toolroom_model::conversation::{Stop, Tree};
use toolroom_model::secret::Secrets;
use toolroom_model::setup::Alteration;

use super::*;
use crate::agent::{Received, Route};

pub(crate) const CHAT: &str = "/chat/completions";
pub(crate) const RESPONSES: &str = "/responses";

/// An agent's run as it is recorded.
pub(crate) struct Run {
    pub(crate) recorder: Recorder,
    requests: u64,
}

/// A path may start with its method.
pub(crate) fn request(path: &str, body: &Value) -> Request {
    let (method, path) = path.split_once(' ').unwrap_or(("POST", path));
    let (body, mut secrets) =
        (if body.is_null() { String::new() } else { body.to_string() }, Secrets::OF_RECORDING);
    Request::new(&Route::offline()[0], method, path, body.as_bytes(), &mut secrets)
}

pub(crate) fn received(path: &str, body: &Value) -> Option<Received> {
    Received::read(path, &body.to_string(), Secrets::OF_RECORDING, &Models::with(&[])).ok()
}

/// A string is the body itself.
pub(crate) fn response(status: u16, body: &Value) -> Response {
    let body = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
    Response::new(status, [], body.as_bytes(), &Secrets::OF_RECORDING)
}

impl Run {
    pub(crate) fn new() -> Self {
        Self { recorder: Recorder::new(Header::new(0), Models::with(&[]), Keep::Everything), requests: 0 }
    }

    pub(crate) fn ask(&mut self, path: &str, body: &Value) -> ExchangeId {
        self.requests += 1;
        self.recorder.request(self.requests, request(path, body));
        self.requests
    }

    pub(crate) fn exchange(&mut self, path: &str, body: &Value, reply: &Value) -> Option<Place> {
        let id = self.ask(path, body);
        self.recorder.response(id, response(200, reply))
    }

    pub(crate) fn stored(mut self) -> Exchanges {
        Exchanges::parse(self.recorder.take_lines().as_bytes()).unwrap()
    }

    /// Each branch of each conversation, which must be the same once the file is read.
    fn outline(self) -> Vec<Vec<String>> {
        let outline = |recording: &Recording| {
            Vec::from_iter(recording.conversations().iter().map(|one| branches(&one.tree)))
        };
        let live = outline(self.recorder.recording());
        assert_eq!(outline(&Recording::of(self.stored(), Models::with(&[]))), live);
        live
    }
}

fn branches(tree: &Tree) -> Vec<String> {
    let said = |step: &Arc<Step>| match &**step {
        Step::Reply(reply) if reply.stop == Stop::Failed => "failed".to_owned(),
        Step::Reply(reply) => {
            reply.text() + &reply.calls().map(|call| format!("{}()", call.name)).collect::<String>()
        }
        Step::Results { results } => {
            results.iter().map(|result| format!("={}", result.answer.text)).collect()
        }
        step => step.message().unwrap_or_default().to_owned(),
    };
    tree.leaves()
        .into_iter()
        .map(|leaf| Vec::from_iter(tree.steps(leaf).iter().map(said)).join(" > "))
        .collect()
}

pub(crate) fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub(crate) fn says(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

pub(crate) fn calls(id: &str, arguments: &str) -> Value {
    json!({"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": {"name": "tide", "arguments": arguments}}]})
}

pub(crate) fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

pub(crate) fn chat(system: &str, messages: &[Value]) -> Value {
    let schema =
        json!({"type": "object", "properties": {"port": {"type": "string", "description": "A port."}}});
    let tool = json!({"type": "function", "function": {"name": "tide", "description": "The next tide.", "parameters": schema}});
    json!({"model": "m", "tools": [tool], "messages": ([&[json!({"role": "system", "content": system})], messages].concat())})
}

pub(crate) fn completion(message: &Value) -> Value {
    json!({"id": "r", "choices": [{"message": message}]})
}

pub(crate) fn output(id: &str, text: &str) -> Value {
    let item = json!({"id": format!("msg_{id}"), "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]});
    json!({"id": id, "status": "completed", "output": [item]})
}

#[test]
fn every_byte_of_any_body_comes_back() {
    let long = "é\"\\{[".repeat(90);
    let list =
        json!({"messages": Vec::from_iter((0..300).map(|n| user(&format!("{n} {long}")))), "n": [1, 2]});
    let bodies = [
        list.to_string().into_bytes(),
        format!(" {list:#}\r\n").into_bytes(),
        list.to_string().as_bytes()[..5001].to_vec(),
        format!("data: {list}\n\n: \"ping\n\ndata: [DONE]\n\n").into_bytes(),
        r#"{"a" : "\ud83d", "a": 1.0e400}"#.into(),
        "[".repeat(100_000).into(),
        format!("{{\"{long}\\").into(),
        vec![0, 0, 255, b'\n'],
        Vec::new(),
    ];
    let mut run = Run::new();
    for (body, id) in bodies.iter().zip(0..) {
        run.recorder.request(id, Request { body: body.clone(), ..Request::default() });
    }
    let stored = run.stored();
    assert!(stored.requests().map(|(_, request)| stored.bytes(request.body)).eq(bodies));
}

#[test]
fn a_file_that_is_cut_or_damaged_loses_its_last_line_or_names_the_place() {
    let mut run = Run::new();
    run.exchange(CHAT, &chat("", &[user("Tide? 潮")]), &completion(&says("Six.")));
    let text = run.recorder.take_lines();
    let second = text.find('\n').unwrap() + 1;
    assert!((second..text.len()).all(|end| Exchanges::parse(&text.as_bytes()[..end]).is_ok()));
    let refusal = |lines: &str| {
        Exchanges::parse(format!("{}{lines}", &text[..second]).as_bytes()).err().unwrap().to_string()
    };
    assert_eq!(refusal("{\"part\":{\"joined\":[1]}}\n"), "There is no part 1 before this line at line 2");
    assert_eq!(refusal("<<<<<<< HEAD\n"), "There is an unresolved merge conflict at line 2");
    let doubling: String =
        (1..60).map(|part| format!("{{\"part\":{{\"joined\":[{part},{part}]}}}}\n")).collect();
    assert!(refusal(&format!("{{\"part\":{{\"joined\":[]}}}}\n{doubling}")).contains("over the limit"));
}

#[test]
fn keys_are_blanked_in_the_address_in_the_bodys_fields_and_across_a_stream() {
    let server = json!({"url": "https://mcp.example/?token=0123456789abcdef", "authorization_token": "planted-token-1"});
    let body = json!({"mcp_servers": [server], "messages": [{"role": "user", "content": [{"key": "an-ordinary-value"}]}]});
    let asked = request("/v1/messages?key=short&beta=true", &body);
    let text = String::from_utf8(asked.body).unwrap();
    assert_eq!((&*asked.path, text.matches("[key]").count()), ("/v1/messages?beta=true", 2));
    assert!(text.contains("an-ordinary-value"));
    let pieces = ["sk-proj-0123456789", "abcdefghijklmnop", " it is."]
        .map(|text| format!("data: {}\n\n", json!({"content": text})));
    let kept = String::from_utf8(response(200, &pieces.concat().into()).body).unwrap();
    assert_eq!(
        kept,
        ["[key]", "", " it is."].map(|text| format!("data: {}\n\n", json!({"content": text}))).concat()
    );
}

#[test]
fn a_history_that_is_resent_in_another_form_is_one_conversation_and_a_retry_is_a_branch() {
    let mut run = Run::new();
    run.exchange(CHAT, &chat("At 1", &[user("Q")]), &completion(&calls("a", r#"{"x": 1, "y": 2}"#)));
    let second = chat("At 2", &[user("Q"), calls("renamed", r#"{"y":2,"x":1}"#), result("renamed", "6")]);
    let failed = run.ask(CHAT, &second);
    run.recorder.response(failed, response(429, &json!({"error": {"message": "Busy"}})));
    run.exchange(CHAT, &second, &completion(&says("A")));
    let summary = run.recorder.summary();
    assert_eq!((summary.requests, summary.with_errors, summary.traffic.replies), (3, 1, 2));
    assert_eq!(json!(summary.traffic)["uses"]["tide"]["results"], 1);
    assert_eq!(run.outline(), [["Q > tide() > =6 > failed", "Q > tide() > =6 > A"]]);
}

#[test]
fn agents_that_ask_the_same_stay_apart_by_their_setup_or_by_asking_at_once() {
    let mut run = Run::new();
    let (first, mut other) = (chat("One", &[user("Q")]), chat("One", &[user("Q")]));
    other["model"] = "small".into();
    let asked = [&first, &first, &other, &chat("Two", &[user("Q")])].map(|body| run.ask(CHAT, body));
    for id in asked {
        run.recorder.response(id, response(200, &completion(&calls("a", "{}"))));
    }
    let second = chat("", &[user("Q"), calls("a", "{}"), result("a", "6")]);
    let numbers = asked.map(|_| run.exchange(CHAT, &second, &completion(&says("A"))).unwrap().conversation);
    assert_eq!(numbers, [3, 2, 1, 0]);
}

#[test]
fn a_sliding_window_or_a_time_in_the_first_message_is_one_conversation_and_is_stored_once() {
    const TURNS: usize = 40;
    let filler = "word ".repeat(200);
    for has_window in [true, false] {
        let (mut run, mut history) = (Run::new(), Vec::new());
        for turn in 0..TURNS {
            history.push(user(&format!("{turn} {filler}")));
            let mut sent =
                history[history.len().saturating_sub(if has_window { 7 } else { usize::MAX })..].to_vec();
            if !has_window {
                sent[0] = user(&format!("It is 10:00:{turn:02}."));
            }
            run.exchange(
                CHAT,
                &chat("", &sent),
                &completion(history.push_mut(says(&format!("{filler} {turn}")))),
            );
        }
        let recording = run.recorder.recording();
        let [conversation] = recording.conversations() else { panic!("it is split") };
        let last = conversation.turns.last().unwrap();
        assert_eq!((conversation.tree.leaves(), last.is_rewritten), (vec![2 * TURNS], true));
        let read = recording.history(0, last);
        assert!(if has_window { read.len() == 7 } else { read[0].message() == Some("It is 10:00:39.") });
        assert!(run.recorder.take_lines().len() < 2 * json!(history).to_string().len());
    }
}

#[test]
fn a_thread_goes_on_from_the_reply_that_it_names_with_the_prompt_and_tools_that_it_began_with() {
    let mut run = Run::new();
    let message = |id: &str, text: &str| json!({"id": id, "type": "message", "content": [{"type": "text", "text": text}]});
    let tools = json!([{"name": "tide", "input_schema": {"type": "object"}}]);
    for (id, question) in [("m1", "Q"), ("m2", "R")] {
        let body = json!({"model": "claude", "system": question, "tools": tools, "thread": {"type": "create"}, "messages": [user(question)]});
        run.exchange("/v1/messages", &body, &message(id, "A"));
    }
    for (earlier, id) in [("m1", "m3"), ("m3", "m4")] {
        let body = json!({"model": "claude", "thread": {"type": "continue", "previous_message_id": earlier}, "messages": [user(id)]});
        let setup = run.exchange("/v1/messages", &body, &message(id, "B")).unwrap().setup;
        assert_eq!((&*setup.system, setup.tools.len()), ("Q", 1));
    }
    assert_eq!(run.outline(), [["Q > A > m3 > B > m4 > B"], ["R > A"]]);
}

#[test]
fn each_kind_of_state_that_openai_keeps_is_followed() {
    let mut run = Run::new();
    run.exchange(RESPONSES, &json!({"model": "m", "input": "Previous"}), &output("r1", "A"));
    run.exchange("/conversations", &json!({"items": [user("Added")]}), &json!({"id": "conv_1"}));
    run.exchange(
        RESPONSES,
        &json!({"model": "m", "conversation": "conv_1", "input": "Kept"}),
        &output("r2", "A"),
    );
    run.exchange(RESPONSES, &json!({"model": "m", "input": [user("Referred")]}), &output("r3", "A"));
    let queued = json!({"id": "r4", "status": "queued", "output": []});
    assert!(
        run.exchange(RESPONSES, &json!({"model": "m", "background": true, "input": "Slow"}), &queued)
            .is_none()
    );
    assert!(run.exchange("GET /responses/r4", &Value::Null, &queued).is_none());
    for _ in 0..2 {
        run.exchange("GET /responses/r4", &Value::Null, &output("r4", "A"));
    }
    for next in [
        json!({"previous_response_id": "r1", "input": "On"}),
        json!({"conversation": {"id": "conv_1"}, "input": "On"}),
        json!({"input": [user("Referred"), {"type": "item_reference", "id": "msg_r3"}, user("On")]}),
        json!({"previous_response_id": "r4", "input": "On"}),
    ] {
        run.exchange(RESPONSES, &next, &output("later", "B"));
    }
    let expected =
        ["Previous", "Added > Kept", "Referred", "Slow"].map(|start| [format!("{start} > A > On > B")]);
    assert_eq!(run.outline(), expected);
}

#[test]
fn an_edited_result_and_an_edited_reply_stand_beside_the_originals() {
    let mut run = Run::new();
    let history = |text| vec![user("Q"), calls("a", "{}"), result("a", text)];
    let (own, edited) = (chat("", &history("6")), chat("", &history("7")).to_string());
    let id = run.ask(CHAT, &own);
    run.recorder.alter(id, &received(CHAT, &own).unwrap(), Some(&edited), vec![Alteration::EditedResult]);
    run.recorder.response(id, response(200, &completion(&says("Seven."))));
    run.recorder.response(id, response(200, &completion(&says("Mine."))).by(Author::User));
    run.exchange(
        CHAT,
        &chat("", &[history("6"), vec![says("Mine."), user("R")]].concat()),
        &completion(&says("B")),
    );
    let recording = run.recorder.recording();
    let conversation = &recording.conversations()[0];
    assert_eq!(recording.body(&conversation.turns[0]), Some(edited));
    let mut copy = Tree::default();
    copy.append(0, Step::question("My own"));
    let ids = conversation.copy_into(&mut copy);
    assert_eq!((&ids[..3], conversation.copy_into(&mut copy)), (&[0, 2, 3][..], ids.clone()));
    assert_eq!(
        run.outline(),
        [["Q > tide() > =6", "Q > tide() > =7 > Seven.", "Q > tide() > =7 > Mine. > R > B"]]
    );
}

#[test]
fn a_guardrail_with_its_agents_history_is_a_conversation_of_its_own() {
    let said = |role: &str, text: &str| json!({"role": role, "content": text});
    let reply =
        |text: &str| json!({"choices": [{"message": said("assistant", text), "finish_reason": "stop"}]});
    let tools = json!([{"type": "function", "function": {"name": "get_tide"}}]);
    let format =
        json!({"type": "json_schema", "json_schema": {"name": "verdict", "schema": {"type": "object"}}});
    let history = [said("user", "Tide?"), said("assistant", "Six."), said("user", "Wind?")];
    let mut run = Run::new();
    run.exchange(CHAT, &json!({"model": "m", "tools": tools, "messages": history[..1]}), &reply("Six."));
    let guarded = run.exchange(
        CHAT,
        &json!({"model": "m", "response_format": format, "messages": history}),
        &reply("{}"),
    );
    let next =
        run.exchange(CHAT, &json!({"model": "m", "tools": tools, "messages": history}), &reply("Calm."));
    assert_eq!([guarded, next].map(|place| place.unwrap().conversation), [1, 0]);
    assert_eq!(run.recorder.summary().traffic.replies, 3);
}
