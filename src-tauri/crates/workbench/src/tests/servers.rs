//! An MCP server that is allowed, loaded, refreshed and called.

use super::loopback::{Loopback, tide};
use super::*;

fn send(window: &TestWindow, intent: Value) -> Update {
    window.send(json!({"type": "server", "intent": intent}))
}

/// Saves it in the settings as `tides`.
fn save(window: &TestWindow, server: &Loopback) {
    let server = json!({"id": "tides", "target": server.url, "variables": "", "timeoutSeconds": 60, "allowed": null, "trusted": []});
    send(window, json!({"type": "save", "server": server, "was": null}));
}

pub(super) fn add(window: &TestWindow, server: &Loopback) {
    save(window, server);
    send(window, json!({"type": "allow", "id": "tides", "shown": window.view("/mcp/servers/0/unseen")}));
}

pub(super) fn load(window: &TestWindow) {
    send(window, json!({"type": "load", "id": "tides"}));
    window.wait_until(|| window.view("/mcp/servers/0/isConnecting") == false);
}

fn loaded(result: Value) -> (TestWindow, Loopback, Arc<Mutex<Value>>) {
    let (window, tools) =
        (TestWindow::new(), Arc::new(Mutex::new(json!([tide("The tide.", "inputSchema")]))));
    let server = Loopback::mcp(tools.clone(), result);
    window.project(json!({"type": "new"}));
    add(&window, &server);
    load(&window);
    (window, server, tools)
}

/// Goes to a call of the server's tool that waits for its result.
fn make_call(window: &TestWindow) {
    window.step(json!({"type": "stepWithCall", "tool": window.view("/sidebar/tools/0/id")}));
}

fn calls(server: &Loopback) -> usize {
    server.requests.lock().iter().filter(|request| request["method"] == "tools/call").count()
}

#[test]
fn nothing_reaches_a_server_before_it_is_allowed() {
    let (window, server) = (TestWindow::new(), Loopback::mcp(Arc::new(Mutex::new(json!([]))), json!({})));
    save(&window, &server);
    load(&window);
    assert_eq!(window.view("/mcp/servers/0/status/type"), "failed");
    assert!(server.requests.lock().is_empty());
}

#[test]
fn a_second_load_takes_its_changes_and_keeps_the_edits() {
    let (window, _server, tools) = loaded(json!({}));
    let edit = json!({"type": "tool", "tool": window.view("/sidebar/tools/0/id"), "edit": {"type": "setDescription", "text": "Mine."}});
    window.send(json!({"type": "design", "intent": {"type": "project", "edit": edit}}));
    tools.lock()[0]["inputSchema"]["required"] = json!(["port"]);
    load(&window);
    assert_eq!(window.view("/preview/tools/0/theirs/0/message"), "`port` is now required");
    send(&window, json!({"type": "useInstructions", "id": "tides"}));
    send(&window, json!({"type": "delete", "id": "tides"}));

    let window = window.restarted();
    let tool = window.session().project.document.project.tools[0].clone();
    assert_eq!((&*tool.description, &tool.schema["required"]), ("Mine.", &json!(["port"])));
    assert_eq!(window.system(), "Ask for the port.");
    assert_eq!(window.view("/mcp/servers"), json!([]));
}

#[test]
fn a_call_runs_at_a_press_and_under_run_on_only_while_its_tool_is_trusted() {
    let (window, server, _) = loaded(json!({"content": [{"type": "text", "text": "At six."}]}));
    let has_result = || window.view("/step/turns").to_string().contains("At six.");
    let run_on = || window.attempt(json!({"type": "step", "intent": {"type": "runOn"}})).refusal;
    make_call(&window);
    assert!(run_on().unwrap().contains("no saved result"));
    send(&window, json!({"type": "trust", "call": 0, "trusted": true}));
    assert_eq!(run_on(), None);
    window.wait_until(has_result);

    send(&window, json!({"type": "distrust", "id": "tides"}));
    make_call(&window);
    assert!(run_on().is_some());
    send(&window, json!({"type": "run", "call": 0}));
    window.wait_until(has_result);
    assert_eq!(calls(&server), 2);
}

#[test]
fn run_on_calls_a_tool_once_even_if_its_error_has_no_words() {
    let (window, server, _) = loaded(json!({"content": [{"type": "text", "text": " "}], "isError": true}));
    make_call(&window);
    send(&window, json!({"type": "trust", "call": 0, "trusted": true}));
    window.step(json!({"type": "runOn"}));
    window.wait_until(|| window.session().project.running_on.is_empty() || calls(&server) > 1);
    assert!(window.view("/step/news").to_string().contains("without words"));
    assert_eq!(calls(&server), 1);
}
