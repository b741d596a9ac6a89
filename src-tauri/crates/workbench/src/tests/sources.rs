//! A file that tools came from: reading it, refreshing from it, and writing back to it.

use super::loopback::tide;
use super::*;

pub(super) fn send(window: &TestWindow, intent: Value) -> Update {
    window.send(json!({"type": "source", "intent": intent}))
}

/// Waits until the project follows a source, and takes its first tool if it is asked to choose.
pub(super) fn pick(window: &TestWindow) {
    let is_offered = || window.view("/preview/type") == "import";
    window.wait_until(|| is_offered() || !window.view("/sources/all/0").is_null());
    if is_offered() {
        let picked = json!({"type": "importPicked", "picked": [0], "clash": "rename"});
        window.send(json!({"type": "design", "intent": picked}));
    }
}

pub(super) fn refresh(window: &TestWindow) {
    window.send(json!({"type": "preview", "of": null}));
    send(window, json!({"type": "refresh", "name": window.view("/sources/all/0/name")}));
    window.wait_until(|| window.view("/preview/type") == "refreshed");
}

fn opened(name: &str, text: &str) -> (TestWindow, PathBuf) {
    let window = TestWindow::new();
    let path = window.home.join(name);
    fs::write(&path, text).unwrap();
    window.project(json!({"type": "new"}));
    window.send(json!({"type": "design", "intent": {"type": "importFile", "path": path}}));
    (window, path)
}

fn imported() -> (TestWindow, PathBuf) {
    let (window, path) = opened("tools.json", &json!([tide("The tide.", "input_schema")]).to_string());
    pick(&window);
    (window, path)
}

fn edit(window: &TestWindow, edit: Value) {
    let edit = json!({"type": "tool", "tool": window.view("/sidebar/tools/0/id"), "edit": edit});
    window.send(json!({"type": "design", "intent": {"type": "project", "edit": edit}}));
}

fn tool(window: &TestWindow) -> Value {
    json!(window.session().project.document.project.tools[0])
}

fn wait_for_stage(window: &TestWindow, stage: &str) {
    window.wait_until(|| window.view("/sources/write/stage/type") == stage);
}

#[test]
fn a_change_is_noticed_and_merged_and_a_conflict_can_be_settled() {
    let (window, path) = imported();
    edit(&window, json!({"type": "setDescription", "text": "Mine."}));
    edit(&window, json!({"type": "setOptions", "options": {"cache": true}}));
    let mut theirs = tide("Theirs.", "input_schema");
    theirs["strict"] = true.into();
    // The watch may begin at any time, so the file changes until it is seen to.
    let writes = std::cell::Cell::new(0);
    window.wait_until(|| {
        fs::write(&path, json!([theirs]).to_string() + &" ".repeat(writes.replace(writes.get() + 1)))
            .unwrap();
        window.view("/sources/all/0/hasChanged") == true
    });
    refresh(&window);
    assert_eq!(window.view("/sources/all/0/hasChanged"), false);
    assert_eq!(window.view("/preview/tools/0/conflicts"), json!(["description"]));
    assert_eq!(tool(&window)["options"], json!({"strict": true, "cache": true}));
    assert_eq!(tool(&window)["description"], "Mine.");
    send(&window, json!({"type": "takeTheirs", "tool": "get_tide", "at": "description"}));
    send(&window, json!({"type": "forget", "name": "tools.json"}));

    let window = window.restarted();
    assert_eq!(tool(&window)["description"], "Theirs.");
    assert_eq!(window.view("/sources/all"), json!([]));
}

#[test]
fn an_edit_is_written_read_again_and_taken_back() {
    let (window, path) = imported();
    let before = fs::read_to_string(&path).unwrap();
    edit(&window, json!({"type": "setDescription", "text": "Mine."}));
    send(&window, json!({"type": "previewWrite", "path": null}));
    wait_for_stage(&window, "proposed");
    assert_eq!(fs::read_to_string(&path).unwrap(), before);
    send(&window, json!({"type": "write"}));
    wait_for_stage(&window, "written");
    assert_eq!(window.view("/sources/write/stage/outcome"), "confirmed");
    assert_eq!(fs::read_to_string(&path).unwrap(), before.replace("The tide.", "Mine."));
    send(&window, json!({"type": "undoWrite"}));
    wait_for_stage(&window, "proposed");
    assert_eq!(fs::read_to_string(&path).unwrap(), before);
    assert_eq!(window.session().project.document.imported[0].description, "The tide.");
    send(&window, json!({"type": "close"}));
    assert_eq!(window.view("/sources/write"), Value::Null);

    for (intent, text) in [("redo", "Mine."), ("undo", "The tide.")] {
        window.send(json!({"type": intent}));
        assert_eq!(fs::read_to_string(&path).unwrap(), before.replace("The tide.", text));
        assert_eq!(window.session().project.document.imported[0].description, text);
    }
}

#[test]
fn code_runs_only_once_it_is_allowed() {
    let code =
        format!("open(__file__ + '.ran', 'w').close()\nTOOLS = [{}]\n", tide("The tide.", "input_schema"));
    let (window, path) = opened("tools.py", &code);
    window.wait_until(|| window.view("/sources/run/ways/0/isRunning") == false);
    assert!(!path.with_extension("py.ran").exists());
    send(&window, json!({"type": "run", "way": 0}));
    pick(&window);
    assert!(path.with_extension("py.ran").exists());

    fs::write(&path, code.replace("The tide.", "Theirs.")).unwrap();
    refresh(&window);
    assert_eq!(tool(&window)["description"], "Theirs.");
}
