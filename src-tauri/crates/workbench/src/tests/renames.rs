//! A rename reaches everything that names the thing.

use super::*;

const CALL: &str = r#"{"port": "Hull"}"#;

fn edit_tool(window: &TestWindow, edit: Value) -> Update {
    window.send(json!({"type": "design", "intent": {"type": "project", "edit": {"type": "tool", "tool": 1, "edit": edit}}}))
}

fn rename_both(window: &TestWindow) {
    edit_tool(window, json!({"type": "rename", "name": "find_flood"}));
    edit_tool(
        window,
        json!({"type": "schema", "edit": {"type": "rename", "at": "/properties/port", "name": "haven"}}),
    );
}

fn write_call(window: &TestWindow) {
    window.write("When?");
    window.step(json!({"type": "advance"}));
    window.step(json!({"type": "write", "edit": {"type": "addCall", "name": "get_tide", "arguments": CALL}}));
}

/// It names `get_tide` and its `port` wherever they can be named.
fn naming_them_everywhere() -> TestWindow {
    let schema = json!({"type": "object", "properties": {"port": {"type": "string"}, "day": {}}, "required": ["port"],
        "propertyOrdering": ["port", "day"], "dependentRequired": {"day": ["port"]}, "examples": [{"port": "Hull"}]});
    let raw =
        json!({"type": "tool_use", "id": "c1", "name": "get_tide", "input": {"port": "Hull"}}).to_string();
    let blocks = json!([{"search": {"query": "sea", "found": ["get_tide"]}},
        {"call": {"id": "c1", "name": "get_tide", "arguments": CALL}, "raw": raw}]);
    let expect = r#"get_tide(port = "Hull")"#;
    let window = TestWindow::new();
    window.open_with(json!({"format": 3,
        "settings": {"toolChoice": {"tool": "get_tide"}, "allowedTools": ["get_tide"]},
        "tools": [{"name": "get_tide", "schema": schema, "examples": [CALL],
            "results": [{"name": "Hull", "when": {"port": "Hull"}, "answer": {"text": "06:00"}}]}],
        "checks": [
            {"prompt": "When?", "expect": expect, "offer": ["get_tide"]},
            {"prompt": "Hello.", "expect": "never get_tide"},
            {"prompt": "Again?", "expect": "no call",
                "history": [{"tools": {"added": ["get_tide"], "removed": []}}, {"reply": {"blocks": blocks, "stop": "calls"}}]},
            {"prompt": "As the agent?", "expect": expect,
                "request": {"model": "gpt-5", "dialect": "openai-chat", "tools": ["get_tide"]}}]}));
    let drafted = window.session().project.document.project.checks[0].clone();
    window.session().project.document.offered_checks.push(drafted);
    window.send(json!({"type": "design", "intent": {"type": "tryArguments", "tool": 1, "edit": {"type": "replace", "text": CALL}}}));
    write_call(&window);
    window
}

/// Each place, and what it holds.
fn places(window: &TestWindow) -> Vec<(&'static str, String)> {
    let document = window.session().project.document.clone();
    let project = json!(document.project);
    let in_project = [
        ("required", "/tools/0/schema/required"),
        ("propertyOrdering", "/tools/0/schema/propertyOrdering"),
        ("dependentRequired", "/tools/0/schema/dependentRequired"),
        ("the schema's examples", "/tools/0/schema/examples"),
        ("input examples", "/tools/0/examples"),
        ("what a saved result matches", "/tools/0/results"),
        ("the forced tool", "/settings/toolChoice"),
        ("the allowed tools", "/settings/allowedTools"),
        ("a check's calls", "/checks/0/expect"),
        ("a check's tools", "/checks/0/offer"),
        ("what a check forbids", "/checks/1/expect"),
        ("a change of tools in a check's history", "/checks/2/history/0"),
        ("a search in a check's history", "/checks/2/history/1/reply/blocks/0"),
        ("a call in a check's history, with its provider's form", "/checks/2/history/1/reply/blocks/1"),
        ("a check made from an agent's request", "/checks/3"),
    ];
    let beside_it = [
        ("checks under review", json!(document.offered_checks).to_string()),
        ("Try arguments", document.tool_drafts[&1].arguments.to_string()),
        ("a half-written call", json!(document.conversation().cursor).to_string()),
    ];
    in_project
        .into_iter()
        .map(|(place, at)| (place, project.pointer(at).unwrap().to_string()))
        .chain(beside_it)
        .collect()
}

#[test]
fn a_rename_reaches_each_of_these_places_and_undo_leaves_them_as_they_were() {
    let window = naming_them_everywhere();
    let before = places(&window);
    rename_both(&window);
    let plain = |text: &str| text.replace(' ', "");
    for ((place, old), (_, new)) in before.iter().zip(places(&window)) {
        assert_ne!(*old, new, "{place}");
        assert_eq!(
            plain(&old.replace("get_tide", "find_flood").replace("port", "haven")),
            plain(&new),
            "{place}"
        );
    }
    (0..2).for_each(|_| drop(window.send(json!({"type": "undo"}))));
    assert_eq!(places(&window), before);
}

#[test]
fn a_check_is_still_paired_with_its_earlier_result() {
    let window = naming_them_everywhere();
    let then = window.session().project.document.project.clone();
    rename_both(&window);
    let pairing = toolroom_eval::pair_checks(&then, &window.session().project.document.project);
    assert_eq!(pairing.earlier, [0, 1, 2, 3].map(Some));
}

#[test]
fn a_draft_that_arrives_after_a_rename_follows_its_undo() {
    let window = naming_them_everywhere();
    rename_both(&window);
    let drafted = json!({"prompt": "Later?", "expect": r#"find_flood(haven = "Hull")"#});
    window.session().project.document.offered_checks.push(serde_json::from_value(drafted).unwrap());
    (0..2).for_each(|_| drop(window.send(json!({"type": "undo"}))));
    let offered = window.session().project.document.offered_checks.clone();
    assert_eq!(
        Vec::from_iter(offered.iter().map(|check| check.expect.to_string())),
        [r#"get_tide(port = "Hull")"#; 2]
    );
}

#[track_caller]
fn finds_its_saved_result(window: &TestWindow) {
    assert_eq!(window.view("/step/turns/1/blocks/0/saved"), json!(["Hull"]));
    assert_eq!(window.view("/step/suggestion/results/0/source"), json!({"type": "saved", "name": "Hull"}));
    window.step(json!({"type": "runOn"}));
    assert_eq!(window.view("/step/turns/1/blocks/0/answer/text"), "06:00");
}

#[test]
fn a_waiting_call_keeps_its_saved_results() {
    let window = naming_them_everywhere();
    window.step(json!({"type": "advance"}));
    rename_both(&window);
    finds_its_saved_result(&window.restarted());
}

#[test]
fn stored_renames_and_news_are_read() {
    let (window, fixture) = (
        TestWindow::new(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/format-3/renamed"),
    );
    let folder = window.home.join("renamed");
    fs::create_dir_all(folder.join("conversations")).unwrap();
    for name in ["toolroom.json", "workspace.json", "conversations/when.jsonl"] {
        fs::copy(fixture.join(name), folder.join(name)).unwrap();
    }
    window.project(json!({"type": "open", "path": folder}));
    assert_eq!(window.view("/marks/conversations"), json!({"when": "stopped"}));
    window.show("step");
    finds_its_saved_result(&window);
}

#[test]
fn the_old_name_is_pointed_out_in_prose() {
    let window = naming_them_everywhere();
    window.set_system("Call get_tide first.");
    let output = edit_tool(&window, json!({"type": "rename", "name": "find_flood"})).output;
    assert_eq!(json!(output)["notice"], "`get_tide` still stands in the system prompt.");
}

#[test]
fn a_check_on_a_parameter_that_is_gone_is_flagged() {
    let window = naming_them_everywhere();
    edit_tool(&window, json!({"type": "schema", "edit": {"type": "remove", "at": "/properties/port"}}));
    window.show("check");
    assert_eq!(window.view("/check/rows/0/flaw"), "`get_tide` has no parameter `port`");
}
