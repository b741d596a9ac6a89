//! An agent that is recorded, paused and answered. What it gets is what the view shows.

use super::loopback::{AgentRequest, Loopback};
use super::*;

fn agent(intent: Value) -> Value {
    json!({"type": "agent", "intent": intent})
}

fn write(edit: Value) -> Value {
    json!({"type": "step", "intent": {"type": "write", "edit": edit}})
}

/// Starts the proxy with `model` behind it.
pub(super) fn connect(window: &TestWindow, model: &Loopback, pause: &str, play: bool) {
    window.send(agent(json!({"type": "connect", "upstream": ["openai-chat", model.url]})));
    set_controls(window, pause, play);
}

fn set_controls(window: &TestWindow, pause: &str, play: bool) {
    let controls = json!({"pause": {"type": pause}, "play": play, "useEdits": false});
    window.send(agent(json!({"type": "setControls", "controls": controls})));
}

fn connected(pause: &str, play: bool) -> (TestWindow, Loopback) {
    let (window, model) = (TestWindow::new(), Loopback::model());
    window.project(json!({"type": "new"}));
    connect(&window, &model, pause, play);
    (window, model)
}

/// Presses a button of the waiting bar, and gives the refusal.
pub(super) fn press(window: &TestWindow, mut intent: Value) -> Option<String> {
    intent["request"] = window.view("/agent/waiting/0/id");
    window.attempt(agent(intent)).refusal
}

fn go_on(window: &TestWindow) {
    assert_eq!(press(window, json!({"type": "continue"})), None);
}

fn question() -> Vec<Value> {
    vec![json!({"role": "user", "content": "Tide at Hull?"})]
}

/// A history with a round of calls for each result.
fn history(results: &[&str]) -> Vec<Value> {
    let round = |(index, result): (usize, &&str)| {
        let call = json!({"id": format!("c{index}"), "type": "function", "function": {"name": "get_tide", "arguments": "{}"}});
        [
            json!({"role": "assistant", "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": call["id"], "content": result}),
        ]
    };
    question().into_iter().chain(results.iter().enumerate().flat_map(round)).collect()
}

fn wait_for(window: &TestWindow, state: &str) {
    window.wait_until(|| window.view("/agent/waiting/0/on") == state);
}

fn paused_at_reply(window: &TestWindow) -> AgentRequest {
    let request = AgentRequest::send(window, &question());
    go_on(window);
    wait_for(window, "pausedReply");
    request
}

#[test]
fn its_conversation_and_tools_are_recorded_and_can_be_kept() {
    let (window, model) = connected("never", false);
    let call = AgentRequest::send(&window, &question()).reply(&window);
    let result = json!({"role": "tool", "tool_call_id": "c1", "content": "At six."});
    let answer = AgentRequest::send(&window, &[question(), vec![call, result]].concat()).reply(&window);
    assert_eq!(answer["content"], "High tide is at six.");
    assert_eq!(model.requests.lock().len(), 2);
    assert_eq!(window.view("/sidebar/tools/0/name"), "get_tide");

    window.recording(json!({"type": "keep", "run": window.view("/sidebar/runs/0/id")}));
    window.send(agent(json!({"type": "disconnect"})));
    assert_eq!(window.view("/agent"), Value::Null);
    window.workbench.flush().unwrap();
    assert!(window.read("recordings/tide-at-hull.jsonl").contains("High tide is at six."));
}

#[test]
fn a_reply_whose_only_call_was_removed_never_goes_back_with_it() {
    let (window, _model) = connected("everyStep", false);
    let request = paused_at_reply(&window);
    window.send(write(json!({"type": "removeCall", "call": 0})));
    assert_eq!(press(&window, json!({"type": "continue"})).unwrap(), "Write the model's text, or add a call");
    window.write("I will not.");
    go_on(&window);
    let reply = request.reply(&window);
    assert_eq!((&reply["content"], &reply["tool_calls"]), (&json!("I will not."), &Value::Null));
}

#[test]
fn only_the_held_step_can_be_changed_and_it_stays_on_show() {
    let (window, model) = connected("everyStep", false);
    let request = AgentRequest::send(&window, &history(&["First.", "Second."]));
    window.send(write(json!({"type": "setResult", "call": 0, "text": "Mine."})));
    window.send(json!({"type": "undo"}));
    assert_eq!(window.view("/agent/waiting/0/isBeingWritten"), true);
    window.send(json!({"type": "redo"}));
    let shown = window.figure("/step");
    for intent in [
        json!({"type": "edit", "step": 1}),
        json!({"type": "edit", "step": 3}),
        json!({"type": "retry", "step": 2}),
        json!({"type": "back"}),
        json!({"type": "forward"}),
        json!({"type": "advance"}),
        json!({"type": "runOn"}),
        json!({"type": "switchBranch", "leaf": 3}),
        json!({"type": "compare", "leaves": [3, 5]}),
        json!({"type": "deleteConversation", "id": window.view("/selection/conversation")}),
    ] {
        let refusal = window.attempt(json!({"type": "step", "intent": intent})).refusal;
        assert!(refusal.is_some_and(|why| why.starts_with("The agent is waiting")), "{intent}");
        assert_eq!(window.figure("/step"), shown, "{intent}");
    }
    set_controls(&window, "never", false);
    go_on(&window);
    request.reply(&window);
    assert_eq!(model.requests.lock()[0]["messages"], json!(history(&["First.", "Mine."])));
}

#[test]
fn a_paused_question_and_results_that_do_not_match_their_calls_go_on_as_they_are() {
    let mut unmatched = history(&["First."]);
    unmatched[2]["tool_call_id"] = "another".into();
    for messages in [question(), unmatched] {
        let (window, model) = connected("everyStep", false);
        let _request = AgentRequest::send(&window, &messages);
        assert_eq!(window.view("/agent/waiting/0/isBeingWritten"), false);
        assert!(window.attempt(write(json!({"type": "setText", "text": "Unseen."}))).refusal.is_some());
        go_on(&window);
        wait_for(&window, "pausedReply");
        assert_eq!(model.requests.lock()[0]["messages"], json!(messages));
    }
}

#[test]
fn an_edit_to_a_paused_reply_is_there_when_the_agent_asks_again() {
    let (window, model) = connected("everyStep", false);
    let first = paused_at_reply(&window);
    window.write("Let me look.");
    first.give_up(&window);
    let second = AgentRequest::send(&window, &question());
    assert_eq!(window.view("/step/composer/text"), "Let me look.");
    assert_eq!(press(&window, json!({"type": "provoke", "fault": "rateLimit"})), None);
    assert_eq!(second.reply(&window), Value::Null);

    let third = AgentRequest::send(&window, &question());
    assert_eq!(window.view("/step/composer/text"), "Let me look.");
    go_on(&window);
    let reply = third.reply(&window);
    assert_eq!((&reply["content"], &reply["tool_calls"][0]["id"]), (&json!("Let me look."), &json!("c1")));
    assert_eq!(model.requests.lock().len(), 1);
}

#[test]
fn a_reply_that_was_not_edited_is_asked_for_again() {
    let (window, model) = connected("everyStep", false);
    paused_at_reply(&window).give_up(&window);
    let again = paused_at_reply(&window);
    go_on(&window);
    assert_eq!(again.reply(&window)["tool_calls"][0]["id"], "c1");
    assert_eq!(model.requests.lock().len(), 2);
}

#[test]
fn the_providers_reply_is_shown_in_place_of_what_was_played_before_asking_it() {
    let (window, _model) = connected("everyStep", true);
    let request = AgentRequest::send(&window, &question());
    go_on(&window);
    window.write("Half a thought");
    assert_eq!(press(&window, json!({"type": "forward"})), None);
    wait_for(&window, "pausedReply");
    assert_eq!(window.view("/step/composer/text"), "");
    go_on(&window);
    assert_eq!(request.reply(&window)["tool_calls"][0]["id"], "c1");
}

#[test]
fn the_user_plays_the_model_and_provokes_faults() {
    let (window, model) = connected("never", true);
    let request = AgentRequest::send(&window, &question());
    for fault in ["parallelCalls", "unknownTool"] {
        assert_eq!(press(&window, json!({"type": "provoke", "fault": fault})), None);
    }
    go_on(&window);
    let calls = request.reply(&window)["tool_calls"].clone();
    let names: Vec<_> = calls.as_array().unwrap().iter().map(|call| &call["function"]["name"]).collect();
    assert_eq!(names, ["get_tide", "get_tide", "unknown_tool"]);
    assert!(model.requests.lock().is_empty());
}
