//! Undo is for what the user did, and background work belongs to its conversation.

use std::sync::mpsc::{self, Sender};

use super::loopback::{AgentRequest, Loopback, tide};
use super::*;

/// A window whose `get_tide` has a saved result, and a model that does what it is sent, one request at a time:
/// `call` or `answer`.
fn connected() -> (TestWindow, Sender<&'static str>) {
    let (window, (orders, ordered)) = (TestWindow::new(), mpsc::channel());
    let mut tool = tide("The tide.", "schema");
    tool["results"] = json!([{"name": "Six", "answer": {"text": "06:00"}}]);
    window.open_with(json!({"format": 3, "tools": [tool]}));
    let model = Loopback::new(move |_| {
        let call =
            json!({"id": "c1", "type": "function", "function": {"name": "get_tide", "arguments": "{}"}});
        let (message, reason) = match ordered.recv().ok()? {
            "call" => (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls"),
            _ => (json!({"role": "assistant", "content": "At six."}), "stop"),
        };
        Some(json!({"choices": [{"message": message, "finish_reason": reason}]}))
    });
    model.reply_in(&window);
    (window, orders)
}

impl TestWindow {
    pub(super) fn open_with(&self, project: Value) {
        let folder = self.home.join("tides");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("toolroom.json"), project.to_string()).unwrap();
        self.project(json!({"type": "open", "path": folder}));
        self.show("step");
    }

    pub(super) fn show(&self, view: &str) {
        self.send(json!({"type": "showView", "view": view}));
    }

    fn ask(&self, question: &str) {
        self.write(question);
        self.step(json!({"type": "advance"}));
        self.step(json!({"type": "ask", "targets": []}));
    }

    fn undo(&self) -> Value {
        json!(self.send(json!({"type": "undo"})).output)
    }

    fn wait_for_steps(&self, conversation: &str, count: usize) {
        self.wait_until(|| self.session().project.trees[conversation].newest() == count);
    }
}

#[test]
fn undo_takes_back_the_typing_around_a_reply_and_never_the_reply() {
    let (window, model) = connected();
    window.ask("When?");
    window.send(json!({"type": "showTool", "tool": null}));
    window.set_system("Be");
    model.send("answer").unwrap();
    window.wait_for_steps("conversation", 2);
    window.set_system("Be brief.");
    window.show("step");

    assert_eq!(window.undo()["place"], json!({"type": "system"}));
    // On a slow machine the two keys are two steps.
    while !window.system().is_empty() {
        window.undo();
    }
    assert_eq!(window.view("/selection/view"), "design");
    assert!(window.attempt(json!({"type": "undo"})).refusal.unwrap().contains("a reply stays"));
    while window.view("/project/canRedo") == true {
        window.send(json!({"type": "redo"}));
    }
    window.show("step");
    assert_eq!((window.system(), window.view("/step/at")), ("Be brief.".to_owned(), json!(2)));
}

#[test]
fn a_recorded_tool_outlasts_every_undo_and_redo() {
    let window = TestWindow::new();
    let (before, add) =
        (window.view("/sidebar/tools"), json!({"type": "project", "edit": {"type": "addTool"}}));
    let before = before.as_array().unwrap().len();
    window.send(json!({"type": "design", "intent": add}));
    window.undo();
    window.set_system("Mine.");
    window.send(json!({"type": "design", "intent": add}));
    window.undo();
    agents::connect(&window, &Loopback::model(), "everyStep", true);
    let _request = AgentRequest::send(&window, &[json!({"role": "user", "content": "Tide?"})]);
    for (intent, added) in
        [("redo", &["new_tool", "get_tide"][..]), ("undo", &["get_tide"]), ("undo", &["get_tide"])]
    {
        window.send(json!({"type": intent}));
        let tools = window.session().project.document.project.tools.clone();
        assert_eq!(Vec::from_iter(tools[before..].iter().map(|tool| &tool.name)), added);
    }
    assert_ne!(window.system(), "Mine.");
}

#[test]
fn an_undone_question_is_neither_the_title_nor_a_branch() {
    let (window, _model) = connected();
    window.write("Mistyped");
    window.step(json!({"type": "advance"}));
    window.workbench.flush().unwrap();
    window.undo();
    window.send(json!({"type": "redo"}));
    assert_eq!(window.view("/step/turns/0/text"), "Mistyped");
    window.undo();
    window.write("When?");
    window.step(json!({"type": "advance"}));
    let window = window.restarted();
    assert_eq!(window.view("/step/leaves"), json!([1]));
    assert_eq!(window.session().project.document.conversation().title, "When?");
    assert!(!window.read("conversations/conversation.jsonl").contains("Mistyped"));
}

#[test]
fn undo_opens_the_tool_and_names_the_row_that_it_changed() {
    let (window, _model) = connected();
    window.send(json!({"type": "showTool", "tool": null}));
    let edit = json!({"type": "schema", "edit": {"type": "setRequired", "at": "/properties/port", "required": true}});
    window.send(json!({"type": "design", "intent": {"type": "project", "edit": {"type": "tool", "tool": 1, "edit": edit}}}));
    assert_eq!(window.undo()["place"], json!({"type": "parameter", "pointer": "/properties/port"}));
    assert_eq!(window.view("/tool/name"), "get_tide");
}

#[test]
fn run_on_goes_on_out_of_sight_through_anothers_failure_and_both_leave_a_mark() {
    let (window, model) = connected();
    window.write("When?");
    window.step(json!({"type": "runOn"}));
    model.send("call").unwrap();
    window.wait_for_steps("conversation", 3);
    window.step(json!({"type": "newConversation"}));
    assert_eq!(window.view("/marks/conversations"), json!({"conversation": "busy"}));
    model.send("call").unwrap();
    window.wait_for_steps("conversation", 5);
    let broken = Loopback::new(|_| Some(json!({"error": {"message": "Out of order"}})));
    let connection = json!({"id": "", "name": "broken", "host": "compatible", "dialect": "openai-chat", "key": {"in": "none"},
        "baseUrl": broken.url, "token": false, "stream": false, "timeoutSeconds": 60});
    window.send(
        json!({"type": "connection", "intent": {"type": "save", "connection": connection, "test": false}}),
    );
    window.write("And tomorrow?");
    window.step(json!({"type": "advance"}));
    window.step(json!({"type": "ask", "targets": [{"connection": "broken", "model": null}]}));
    window.show("design");
    window.wait_until(|| window.view("/marks/step") == "failed");
    ["call", "answer"].into_iter().for_each(|order| model.send(order).unwrap());
    window.wait_for_steps("conversation", 8);

    let window = window.restarted();
    assert_eq!(
        window.view("/marks/conversations"),
        json!({"conversation": "arrived", "conversation_2": "failed"})
    );
    window.show("step");
    assert!(window.view("/step/news/1").to_string().contains("Out of order"));
    window.send(json!({"type": "showConversation", "id": "conversation"}));
    window.show("design");
    assert_eq!(window.view("/marks/conversations"), json!({}));
}

#[test]
fn stop_says_what_had_arrived() {
    let (window, model) = connected();
    let stop = || json!(window.step(json!({"type": "stop"})).output)["notice"].clone();
    window.write("When?");
    window.step(json!({"type": "runOn"}));
    ["call", "call"].into_iter().for_each(|order| model.send(order).unwrap());
    window.wait_for_steps("conversation", 5);
    assert_eq!(stop(), "Stopped. The 2 replies that had arrived stay.");
    window.step(json!({"type": "ask", "targets": []}));
    assert_eq!(stop(), "Stopped. Nothing was added to the conversation.");
}

#[test]
fn every_unfiled_project_is_listed() {
    let window = TestWindow::new();
    for number in 0..12 {
        window.project(json!({"type": "new"}));
        window.set_system(&format!("Project {number}"));
    }
    assert_eq!(window.restarted().view("/project/otherUnfiled").as_array().unwrap().len(), 12);
}

#[test]
fn a_tool_that_a_command_adds_beside_the_window_is_no_undo_step() {
    let (window, _model) = connected();
    window.set_system("Mine.");
    window.workbench.flush().unwrap();
    let mut stored: Value = serde_json::from_str(&window.read("toolroom.json")).unwrap();
    stored["tools"].as_array_mut().unwrap().push(json!({"name": "get_wind", "schema": {"type": "object"}}));
    fs::write(window.path("toolroom.json"), stored.to_string()).unwrap();
    window.wait_until(|| window.view("/sidebar/tools/1/name") == "get_wind");
    window.undo();
    assert_eq!((window.system(), window.view("/sidebar/tools/1/name")), (String::new(), json!("get_wind")));
}
