use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_model::catalog::Models;
use toolroom_model::conversation::{Call, Content, Reply, Step, ToolResult, Tree};
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Outcome};

use super::*;
use crate::recording::tests::*;
use crate::recording::{Author, Recording};

const CASES: [&str; 2] = ["0b7e6f2a-1c1d-4e6f-9a3b-5d2c8e7f1a90", "9f1c2d3e-4a5b-4c6d-8e7f-0a1b2c3d4e5f"];

fn recorded(pairs: &[(&Value, &str)]) -> Run {
    let mut run = Run::new();
    for (body, text) in pairs {
        run.exchange(CHAT, body, &completion(&says(text)));
    }
    run
}

fn replay_with(runs: impl IntoIterator<Item = Run>, options: &Options) -> Replay {
    let recordings = runs.into_iter().zip(1..).map(|(run, number)| (format!("run-{number}"), run.stored()));
    Replay::new(recordings.collect(), Vec::new(), options).unwrap()
}

fn replay(run: Run) -> Replay {
    replay_with([run], &Options::default())
}

impl Replay {
    fn body(&mut self, path: &str, body: &Value) -> Result<String, String> {
        let id = format!("fresh{}", self.tally.answered);
        let response = self.answer(&request(path, body), received(path, body).as_ref(), &id, 1);
        response.map(|response| String::from_utf8(response.body).unwrap()).map_err(|why| why.to_string())
    }

    /// The reply's text and its calls' arguments, or the refusal.
    fn text_at(&mut self, path: &str, body: &Value) -> String {
        let said = |text: String| {
            let reply =
                response(200, &text.into()).read(received(path, body).unwrap().dialect()).into_reply();
            reply.text() + &reply.calls().map(|call| &*call.arguments).collect::<String>()
        };
        self.body(path, body).map_or_else(|why| why, said)
    }

    fn text(&mut self, body: &Value) -> String {
        self.text_at(CHAT, body)
    }
}

fn with(mut body: Value, pointer: &str, value: Value) -> Value {
    let (outer, key) = pointer.rsplit_once('/').unwrap();
    body.pointer_mut(outer).unwrap()[key] = value;
    body
}

fn guardrail(name: &str, question: &str) -> Value {
    let format = json!({"type": "json_schema", "json_schema": {"name": name, "schema": {"type": "object", "required": [name]}}});
    json!({"model": "small", "response_format": format, "messages": [user(question)]})
}

#[test]
fn one_question_for_three_purposes_gets_three_replies_even_when_one_is_reworded() {
    let asked = [chat("Be brief.", &[user("Q")]), guardrail("title", "Q"), guardrail("safe", "Q")];
    let run = || recorded(&[(&asked[0], "Six."), (&asked[1], "Title"), (&asked[2], "Safe")]);
    let mut offline = replay(run());
    assert_eq!([2, 0, 1].map(|index| offline.text(&asked[index])), ["Safe", "Six.", "Title"]);
    let reworded = chat("Be very brief.", &[user("Q")]);
    let reworded =
        with(reworded, "/tools/0/function/parameters/properties/port/description", "A harbour.".into());
    assert_eq!(offline.text(&reworded), "Six.");
    assert_eq!(
        Vec::from_iter(offline.tally.differences.keys()),
        [
            "the description of `port` in `tide` had “A port.”, and now has “A harbour.”",
            "the system prompt had “Be brief.”, and now has “Be very brief.”"
        ]
    );
    let mut exact = replay_with([run()], &Options { exact: true, ..Options::default() });
    assert!(exact.text(&reworded).contains("--exact refuses. The nearest is request 1 of `run-1`"));
    assert_eq!((exact.text(&asked[0]), exact.tally.refused), ("Six.".to_owned(), 1));
}

#[test]
fn a_rewording_that_could_be_of_two_requests_is_refused() {
    let [french, german, dutch] = ["French", "German", "Dutch"].map(|into| chat(into, &[user("Q")]));
    let mut offline = replay(recorded(&[(&french, "Oui"), (&german, "Ja")]));
    assert!(offline.text(&dutch).starts_with("2 recorded requests differ from it only in their wording"));
}

#[test]
fn repeats_come_in_order_from_the_newest_recording_that_has_them_and_the_last_stands() {
    let [first, second] = ["Q", "R"].map(|question| chat("", &[user(question)]));
    let runs =
        [recorded(&[(&first, "Old"), (&second, "Only")]), recorded(&[(&first, "Tern"), (&first, "Skua")])];
    let mut offline = replay_with(runs, &Options::default());
    assert_eq!(
        [&first, &second, &first, &first].map(|body| offline.text(body)),
        ["Tern", "Only", "Skua", "Skua"]
    );
}

#[test]
fn anything_else_is_refused_with_a_diff_against_the_same_agent() {
    let document =
        |data: &str| json!({"role": "user", "content": [{"type": "file", "file": {"file_data": data}}]});
    let own = with(
        chat("", &[document("AAAA"), calls("a", "{}"), result("a", "At six.")]),
        "/model",
        "gpt-4o-2024-08-06".into(),
    );
    let mut offline = replay(recorded(&[(&guardrail("safe", "Q"), "Safe"), (&own, "Six.")]));
    for (pointer, value, diff) in [
        (
            "/messages/3/content",
            json!("At seven."),
            "messages[2].content\n  - recorded: At six.\n  + sent:     At seven.",
        ),
        (
            "/messages/3/is_error",
            json!(true),
            "messages[2].is_error\n  - recorded: (nothing)\n  + sent:     true",
        ),
        ("/messages/1/content/0/file/file_data", json!("BBBB"), "file_data\n  - recorded: AAAA"),
        ("/temperature", json!(0), "temperature"),
        ("/model", json!("gpt-4o-2024-11-20"), "recorded: gpt-4o-2024-08-06"),
        (
            "/tools/0/function/name",
            json!("tides"),
            "No recorded request has its model, tools and output schema",
        ),
        ("/tools/0/function/parameters/properties/port/type", json!("number"), "properties.port.type"),
    ] {
        let refusal = offline.text(&with(own.clone(), pointer, value));
        assert!(refusal.contains("request 2 of `run-1`") && refusal.contains(diff), "{refusal}");
    }
    assert_eq!((offline.tally.answered, offline.tally.refused), (0, 7));
    assert_eq!(offline.text(&with(own, "/user", "another".into())), "Six.");
}

#[test]
fn times_uuids_and_ignored_text_may_differ_and_the_reply_gets_the_new_ones_even_in_pieces() {
    let asking = |case: &str, time: &str, code: &str| {
        chat(&format!("It is {time}."), &[user(&format!("{case} {code}"))])
    };
    let event = |text: &str| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}}]}));
    let stream =
        [&CASES[0][..5], &CASES[0][5..], " at 2026-12-31 10:00:00, as ", "AB", "12."].map(event).concat()
            + "data: [DONE]\n\n";
    let mut run = Run::new();
    run.exchange(CHAT, &asking(CASES[0], "2026-12-31 10:00:00", "AB12"), &stream.clone().into());
    let mut offline =
        replay_with([run], &Options { ignore: vec![r"[A-Z]{2}\d\d".into()], ..Options::default() });
    assert_eq!(
        offline.text(&asking(CASES[1], "2027-01-02 09:30:00", "XY99")),
        format!("{} at 2027-01-02 09:30:00, as XY99.", CASES[1])
    );
    assert_eq!(offline.body(CHAT, &asking(CASES[0], "2026-12-31 10:00:00", "AB12")), Ok(stream));
    assert_eq!((offline.tally.renewed, offline.tally.differences.len()), (1, 0));
}

#[test]
fn a_uuid_that_stays_the_same_gets_its_own_reply_and_made_up_call_ids_may_differ() {
    let [first, second] = CASES.map(|case| chat("", &[user(case)]));
    let parallel = |[a, b]: [&str; 2], is_reversed: bool| {
        let (mut both, mut results) = (calls(a, "{}"), [result(a, "6"), result(b, "7")]);
        both["tool_calls"].as_array_mut().unwrap().push(calls(b, "{}")["tool_calls"][0].clone());
        results.rotate_left(usize::from(is_reversed));
        chat("", &[&[user("Q"), both], &results[..]].concat())
    };
    let mut offline =
        replay(recorded(&[(&first, "Sent"), (&second, "Lost"), (&parallel(["a", "b"], false), "Both")]));
    assert_eq!(
        [&second, &first, &parallel(["x", "w"], true)].map(|body| offline.text(body)),
        ["Lost", "Sent", "Both"]
    );
}

#[test]
fn a_request_that_follows_a_reply_gets_what_followed_that_one_even_where_ids_repeat() {
    let opening = |question: &str| json!({"model": "m", "input": question});
    let next = json!({"model": "m", "previous_response_id": "r", "input": "And?"});
    let mut run = Run::new();
    for (question, answer) in [("Q", "For Q"), (CASES[0], CASES[0])] {
        run.exchange(RESPONSES, &opening(question), &output("r", "A"));
        run.exchange(RESPONSES, &next, &output("s", answer));
    }
    let mut offline = replay(run);
    assert!(offline.text_at(RESPONSES, &next).contains("which went on from another reply"));
    let asked = [&opening(CASES[1]), &next, &opening("Q"), &next];
    assert_eq!(asked.map(|body| offline.text_at(RESPONSES, body)), ["A", CASES[1], "A", "For Q"]);
}

#[test]
fn every_route_and_every_error_is_replayed_but_not_what_the_agent_never_got_from_a_provider() {
    let (mut run, asked) = (Run::new(), chat("", &[user("Q")]));
    run.exchange("GET /v1/models", &Value::Null, &json!({"data": []}));
    run.exchange("/embeddings", &json!({"input": ["Hull"]}), &json!([0.5]));
    let [unreachable, abandoned, busy] = [0; 3].map(|_| run.ask(CHAT, &asked));
    run.recorder.response(unreachable, response(502, &"No upstream".into()).by(Author::Toolroom));
    run.recorder.response(abandoned, response(200, &completion(&says("Never seen"))));
    run.recorder.left(abandoned);
    run.recorder.response(busy, response(429, &"Busy".into()));
    let mut offline = replay(run);
    assert_eq!(offline.body("GET /models", &Value::Null).unwrap(), r#"{"data":[]}"#);
    assert_eq!(offline.body("/embeddings", &json!({"input": ["Hull"]})).unwrap(), "[0.5]");
    assert!(
        offline.body("/embeddings", &json!({"input": ["Goole"]})).unwrap_err().contains("+ sent:     Goole")
    );
    assert_eq!(offline.answer(&request(CHAT, &asked), None, "", 0).unwrap().status, 429);
}

/// A call, its result and the answer, as the user has played them.
fn by_hand(outcome: Outcome, answer: &str) -> Written {
    let setup = Some(Arc::new(Setup::new(&Models::with(&[]), None, None)));
    let reply = |content: Content| {
        Step::Reply(Reply { blocks: vec![content.into()], setup: setup.clone(), ..Reply::default() })
    };
    let call = Call { id: "a".into(), name: "tide".into(), arguments: "{}".into(), ..Call::default() };
    let results = vec![ToolResult { call: "a".into(), answer: Answer::plain(outcome, "6") }];
    let mut tree = Tree::default();
    for step in [
        Step::question("Q"),
        reply(Content::Call(call)),
        Step::Results { results },
        reply(Content::Text(answer.into())),
    ] {
        tree.append(tree.newest(), step);
    }
    Written { title: answer.to_owned(), tree, origin: Origin::Own }
}

fn written() -> Replay {
    Replay::new(
        Vec::new(),
        vec![by_hand(Outcome::Error, "Sorry."), by_hand(Outcome::Result, "Six.")],
        &Options::default(),
    )
    .unwrap()
}

#[test]
fn a_written_conversation_answers_and_error_flags_and_attachments_count() {
    let anthropic = |question: Value, is_error: bool| {
        let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "x", "name": "tide", "input": {}}]});
        let result = json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "x", "content": "6", "is_error": is_error}]});
        json!({"model": "claude", "messages": [{"role": "user", "content": question}, call, result]})
    };
    let mut offline = written();
    assert_eq!(
        [true, false].map(|is_error| offline.text_at("/v1/messages", &anthropic("Q".into(), is_error))),
        ["Sorry.", "Six."]
    );
    let document = json!([{"type": "document", "source": {"type": "url", "url": "https://example.com/a.pdf"}}, {"type": "text", "text": "Q"}]);
    assert!(offline.body("/v1/messages", &anthropic(document, false)).is_err());
    let refusal = offline.text(&chat("", &[user("Q"), calls("a", "{}"), result("a", "7")]));
    assert!(
        refusal.contains("step 3 of “Sorry.”\n  - recorded: the result “6”\n  + sent:     the result “7”"),
        "{refusal}"
    );
    assert!(
        offline
            .text(&guardrail("safe", "Q"))
            .contains("no reply after that for its model, tools and output schema")
    );
}

#[test]
fn a_written_conversation_answers_through_wrappers_namespaces_and_references() {
    let mut offline = written();
    for wrapped in
        [json!({"result": "6"}), json!({"return_value": 6}), json!({"name": "tide", "content": "6"})]
    {
        let parts = [
            ("user", json!({"text": "Q"})),
            ("model", json!({"functionCall": {"name": "tide", "args": {}}})),
            ("user", json!({"functionResponse": {"name": "tide", "response": wrapped}})),
        ];
        let contents = parts.map(|(role, part)| json!({"role": role, "parts": [part]}));
        assert_eq!(offline.text_at("/models/g:generateContent", &json!({"contents": contents})), "Six.");
    }
    let tools =
        json!([{"type": "namespace", "name": "sea", "tools": [{"type": "function", "name": "tide"}]}]);
    let first: Value =
        serde_json::from_str(&offline.body(RESPONSES, &json!({"tools": tools, "input": "Q"})).unwrap())
            .unwrap();
    let (call, result) =
        (&first["output"][0], json!({"type": "function_call_output", "call_id": "a", "output": "6"}));
    assert_eq!(call["namespace"], "sea");
    for next in [
        json!({"previous_response_id": first["id"], "input": [result]}),
        json!({"input": [user("Q"), {"type": "item_reference", "id": call["id"]}, result]}),
    ] {
        assert_eq!(offline.text_at(RESPONSES, &next), "Six.");
    }
}

#[test]
fn an_earlier_releases_recording_answers_only_its_own_agent_and_in_order() {
    let (own, guard) = (chat("Be brief.", &[user("Q")]), guardrail("safe", "Q"));
    let recording = Recording::of(
        recorded(&[(&own, "Tern"), (&own, "Skua"), (&guard, "Safe")]).stored(),
        Models::with(&[]),
    );
    let as_before = |one: &crate::recording::Conversation| Written {
        title: "Q".into(),
        tree: one.tree.clone(),
        origin: Origin::Recorded,
    };
    let mut offline = Replay::new(
        Vec::new(),
        recording.conversations().iter().map(as_before).collect(),
        &Options::default(),
    )
    .unwrap();
    assert_eq!(
        [&own, &guard, &chat("Be short.", &[user("Q")])].map(|body| offline.text(body)),
        ["Tern", "Safe", "Skua"]
    );
    assert_eq!(offline.tally.differences.len(), 1);
    assert!(offline.body(CHAT, &guardrail("title", "Q")).is_err());
}

#[test]
fn a_log_answers_with_its_own_bytes_where_it_has_them_and_else_by_its_steps() {
    let (asked, reply) = (chat("", &[user("Q")]), format!("{:#}", completion(&says("Six."))));
    let har = json!({"log": {"entries": [{
        "request": {"url": "https://api.example/v1/chat/completions", "postData": {"text": asked.to_string()}},
        "response": {"status": 200, "content": {"text": reply}},
    }]}});
    let offline = |log: Value| {
        let stored = Exchanges::parse(crate::logs::tests::take(&log.to_string()).text.as_bytes()).unwrap();
        Replay::new(vec![("log".to_owned(), stored)], Vec::new(), &Options::default()).unwrap()
    };
    assert_eq!(offline(har).body(CHAT, &asked), Ok(reply));
    assert_eq!(offline(json!([user("Q"), says("Six.")])).text(&asked), "Six.");
}

#[test]
fn a_request_keeps_to_its_own_case_when_it_is_repeated_or_is_in_an_older_recording() {
    let asking = |time: &str, case: usize| chat(&format!("It is {time}."), &[user(CASES[case])]);
    let (first, second) = ((&asking("10:00", 0), "Sent"), (&asking("10:00", 1), "Lost"));
    for runs in [vec![recorded(&[first, second])], vec![recorded(&[first]), recorded(&[second])]] {
        let mut offline = replay_with(runs, &Options::default());
        assert_eq!([0, 0, 1].map(|case| offline.text(&asking("11:30", case))), ["Sent", "Sent", "Lost"]);
    }
}

#[test]
fn a_long_number_may_differ_only_if_it_is_the_present_time_or_is_ignored() {
    const NOW: u64 = 1_798_744_424;
    let asking = |number: &str| chat("", &[user(&format!("Look up {number}, please."))]);
    let answer = |number: &str, ignore: &[&str]| {
        let options = Options { ignore: ignore.iter().map(ToString::to_string).collect(), exact: false };
        let mut offline = replay_with([recorded(&[(&asking("1712345678"), "Shipped")])], &options);
        let answered = offline.answer(&request(CHAT, &asking(number)), None, "", NOW);
        answered.map(|response| response.status).map_err(|why| why.to_string())
    };
    for same in ["1712345678", "1798744420", "1798744420.25", "1798744420123"] {
        assert_eq!(answer(same, &[]), Ok(200), "{same}");
    }
    for other in ["1712345679", "1950000000.50", "1612345678901"] {
        let refusal = answer(other, &[]).unwrap_err();
        assert!(refusal.contains(&format!("- recorded: 1712345678\n  + sent:     {other}")), "{refusal}");
        assert_eq!(answer(other, &[r"\d[\d.]+"]), Ok(200), "{other}");
    }
}

#[test]
fn a_date_that_changed_in_the_history_is_listed_and_one_in_the_prompt_is_not() {
    let asking =
        |today: &str, day: &str| chat(&format!("Today is {today}."), &[user(&format!("Tides on {day}?"))]);
    let mut offline = replay(recorded(&[(&asking("2026-12-30", "2027-03-04"), "At six.")]));
    assert_eq!(offline.text(&asking("2026-12-31", "2027-07-09")), "At six.");
    assert_eq!(Vec::from_iter(offline.tally.dates), [("2027-03-04".to_owned(), "2027-07-09".to_owned())]);
}
