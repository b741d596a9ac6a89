//! An agent's conversation has that agent's own model, prompt and tools, and so has a check that is made from it.

use super::agents::{connect, press};
use super::loopback::{AgentRequest, Loopback};
use super::*;

fn messages() -> Vec<Value> {
    vec![
        json!({"role": "system", "content": "You are the pilot."}),
        json!({"role": "user", "content": "Tide?"}),
    ]
}

/// A project of another model, prompt and tool, with one reply of the agent's on show.
fn recorded() -> (TestWindow, Loopback) {
    let (window, model) = (TestWindow::new(), Loopback::model());
    window.project(json!({"type": "new"}));
    window.set_system("You run the harbour.");
    edit(&window, json!({"type": "addTool"}));
    connect(&window, &model, "never", false);
    AgentRequest::send(&window, &messages()).reply(&window);
    (window, model)
}

fn edit(window: &TestWindow, edit: Value) {
    window.send(json!({"type": "design", "intent": {"type": "project", "edit": edit}}));
}

fn reword(window: &TestWindow) {
    let tool = window.view("/sidebar/tools/1/id");
    edit(
        window,
        json!({"type": "tool", "tool": tool, "edit": {"type": "setDescription", "text": "Reworded."}}),
    );
}

fn copied_body(window: &TestWindow) -> Value {
    let copied = json!(window.send(json!({"type": "copy", "what": {"type": "body"}})).output);
    serde_json::from_str(copied["text"].as_str().unwrap()).unwrap()
}

fn right_call(window: &TestWindow, intent: Value) -> Update {
    window.send(json!({"type": "check", "intent": {"type": "rightCall", "intent": intent}}))
}

#[test]
fn it_is_counted_and_continued_with_its_own_setup_also_after_a_restart() {
    let (window, model) = recorded();
    let total = window.figure("/totals/total");
    reword(&window);
    window.set_system("You run the harbour, and the lock beside it.");
    window.send(json!({"type": "showView", "view": "step"}));
    let window = window.restarted();
    window.wait_until(|| window.view("/sidebar/isLoading") == false);
    assert_eq!(window.figure("/totals/total"), total);
    assert_eq!(copied_body(&window), model.requests.lock()[0]);

    model.reply_in(&window);
    window.step(json!({"type": "retry", "step": 2}));
    window.step(json!({"type": "ask", "targets": []}));
    window.wait_until(|| window.view("/step/at") == 3);
    let requests = model.requests.lock().clone();
    for field in ["model", "tools", "messages"] {
        assert_eq!(requests[1][field], requests[0][field]);
    }
}

#[test]
fn a_check_made_from_it_sends_its_request_with_the_edits_to_its_tools() {
    let (window, model) = recorded();
    right_call(&window, json!({"type": "start", "reply": 2}));
    assert_eq!(window.view("/step/rightCall/choices"), json!(["get_tide"]));
    right_call(&window, json!({"type": "makeCheck"}));
    reword(&window);
    model.reply_in(&window);
    window.send(json!({"type": "showView", "view": "check"}));
    window.send(json!({"type": "check", "intent": {"type": "run"}}));
    window.wait_until(|| window.view("/check/run/scores/0/passed") == 3);
    assert_eq!(window.view("/check/run/scores/0/model"), "gpt-5");
    let mut requests = model.requests.lock().clone();
    requests[0]["tools"][0]["function"]["description"] = "Reworded.".into();
    for field in ["model", "tools", "messages"] {
        assert_eq!(requests[1][field], requests[0][field]);
    }
}

#[test]
fn wire_has_a_waiting_request_as_it_goes_on() {
    let (window, model) = recorded();
    reword(&window);
    window.send(json!({"type": "showView", "view": "step"}));
    let controls = json!({"pause": {"type": "everyStep"}, "play": false, "useEdits": true});
    window.send(json!({"type": "agent", "intent": {"type": "setControls", "controls": controls}}));
    let call = json!({"id": "c1", "type": "function", "function": {"name": "get_tide", "arguments": r#"{"port":"Hull"}"#}});
    let round = [
        json!({"role": "assistant", "tool_calls": [call]}),
        json!({"role": "tool", "tool_call_id": "c1", "content": "At six."}),
    ];
    let _request = AgentRequest::send(&window, &[&messages()[..], &round].concat());
    window.step(json!({"type": "write", "edit": {"type": "setResult", "call": 0, "text": "At nine."}}));
    let shown = copied_body(&window);
    assert_eq!(shown["messages"][3]["content"], "At nine.");
    assert_eq!(shown["tools"][0]["function"]["description"], "Reworded.");
    assert_eq!(press(&window, json!({"type": "continue"})), None);
    window.wait_until(|| model.requests.lock().len() == 2);
    assert_eq!(model.requests.lock()[1], shown);
}

#[test]
fn only_the_conversation_on_show_stays_in_the_document_and_a_long_run_is_listed_in_part() {
    let (window, _model) = recorded();
    for number in 0..60 {
        AgentRequest::send(&window, &[json!({"role": "user", "content": format!("Tide {number}?")})])
            .reply(&window);
    }
    let run = window.view("/sidebar/runs/0");
    assert_eq!((run["conversations"].as_array().unwrap().len(), &run["hidden"]), (51, &json!(10)));
    assert_eq!(window.session().project.trees.len(), 2);
}

#[test]
fn a_log_without_definitions_offers_the_tools_that_it_calls() {
    let window = TestWindow::new();
    window.project(json!({"type": "new"}));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/logs/codex.jsonl");
    super::recordings::import_log(&window, &fs::read_to_string(path).unwrap());
    let turns = window.view("/step/turns");
    let reply = &turns.as_array().unwrap().iter().find(|turn| turn["type"] == "reply").unwrap()["id"];
    right_call(&window, json!({"type": "start", "reply": reply}));
    assert_eq!(window.view("/step/rightCall/choices"), json!(["get_tide"]));
    let made = right_call(&window, json!({"type": "makeCheck"}));
    assert!(made.notices.concat().contains("does not define `get_tide`"));
    let project = window.session().project.document.project.clone();
    assert_eq!(project.checks[0].flaw(&project.tools), None);
}
