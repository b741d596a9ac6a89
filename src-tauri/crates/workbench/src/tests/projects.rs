//! A project keeps all of its own things, and only those.

use super::*;

fn save_as(window: &TestWindow, folder: &Path) -> Update {
    window.attempt(json!({"type": "project", "intent": {"type": "saveAs", "path": folder}}))
}

fn import(window: &TestWindow, name: &str) {
    let text = json!({"name": name, "input_schema": {"type": "object"}}).to_string();
    window.send(json!({"type": "design", "intent": {"type": "importText", "text": text}}));
    window.workbench.flush().unwrap();
}

#[test]
fn save_as_takes_the_runs_the_pin_and_unread_conversations_and_goes_on_answering_live() {
    let window = TestWindow::new();
    let kept = ["runs/1.jsonl", "runs/pinned.json", "conversations/conflicted.jsonl"];
    fs::create_dir(window.path("runs")).unwrap();
    kept.iter().for_each(|name| fs::write(window.path(name), name).unwrap());
    window.send(json!({"type": "serve", "intent": {"type": "setAnsweringLive", "on": true}}));
    assert_eq!(save_as(&window, &window.home.join("copy")).refusal, None);
    assert_eq!(window.view("/project/name"), "copy");
    assert_eq!(kept.map(|name| window.read(name)), kept);
    assert_eq!(window.view("/mcp/live"), json!([]));
}

#[test]
fn save_as_writes_over_nothing_in_the_new_folder() {
    let window = TestWindow::new();
    for name in ["workspace.json", "imported.json", "runs/1.jsonl", "conversations/theirs.jsonl"] {
        let folder = TempDir::new().unwrap();
        let theirs = folder.path().join(name);
        fs::create_dir_all(theirs.parent().unwrap()).unwrap();
        fs::write(&theirs, "{}").unwrap();
        assert!(save_as(&window, folder.path()).refusal.unwrap().contains(name.split('/').next().unwrap()));
        assert_eq!(fs::read_to_string(theirs).unwrap(), "{}");
        assert!(!folder.path().join("toolroom.json").exists());
    }
}

#[test]
fn a_new_project_or_an_example_has_none_of_an_earlier_copys_drafts() {
    let window = TestWindow::new();
    for intent in [json!({"type": "new"}), json!({"type": "openExample", "id": "weather"})] {
        window.project(intent.clone());
        window.send(json!({"type": "showView", "view": "step"}));
        let (first, fresh) = (window.path(""), window.view("/step/composer/text"));
        window.write("A draft of the first copy");
        window.project(intent);
        window.send(json!({"type": "showView", "view": "step"}));
        assert_ne!(window.path(""), first);
        assert_eq!(window.view("/step/composer/text"), fresh);
    }
}

#[test]
fn a_second_clash_leaves_the_first_ones_file() {
    let mut window = TestWindow::new();
    for (theirs, mine) in [("weather", "First"), ("Theirs", "Second")] {
        window.change_outside(theirs, "Theirs again");
        window.set_system(mine);
        window = window.restarted();
    }
    assert!(window.read("toolroom.unsaved.json").contains("First"));
    assert!(window.read("toolroom.unsaved_2.json").contains("Second"));
    assert_eq!(window.send(json!({"type": "sync"})).notices.len(), 2);
}

#[test]
fn a_side_file_that_cannot_be_read_is_not_lost() {
    for theirs in [r#"{"format": 99, "tools": []}"#, "<<<<<<< HEAD"] {
        let window = TestWindow::new();
        ["imported.json", "workspace.json"]
            .iter()
            .for_each(|name| fs::write(window.path(name), theirs).unwrap());
        let window = window.restarted();
        import(&window, "new_tool");
        assert_eq!([window.read("imported.json"), window.read("workspace.other.json")], [theirs; 2]);
    }
}

#[test]
fn an_import_keeps_what_the_command_line_imported_meanwhile() {
    let window = TestWindow::new();
    fs::write(window.path("imported.json"), r#"{"format": 1, "tools": [{"name": "theirs"}]}"#).unwrap();
    import(&window, "mine");
    let imported = Store::open(&window.path("")).unwrap().document.imported;
    assert_eq!(imported.iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["mine", "theirs"]);
}

#[test]
fn a_folder_that_is_removed_and_restored_is_still_watched() {
    let window = TestWindow::new();
    let (folder, text) = (window.path(""), window.read("toolroom.json"));
    fs::remove_dir_all(&folder).unwrap();
    window.wait_until(|| window.view("/project/saving/type") == "clash");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("toolroom.json"), text).unwrap();
    window.wait_until(|| window.view("/project/saving/type") == "saved");
    window.change_outside("You answer", "Theirs");
    window.wait_until(|| window.system().starts_with("Theirs"));
}

#[test]
fn one_window_owns_a_project_and_comes_to_the_front_when_another_asks_for_it() {
    let first = TestWindow::new();
    let folder = first.path("");
    assert!(TestWindow::start(&first.home, Some(&folder)).is_err());
    first.wait_until(|| first.requests.lock().contains(&WindowRequest::Raise));

    first.project(json!({"type": "openExample", "id": "ticket"}));
    let second = TestWindow::start(&first.home, Some(&folder)).unwrap();
    let refusal =
        first.attempt(json!({"type": "project", "intent": {"type": "open", "path": folder}})).refusal;
    assert!(refusal.unwrap().contains("open in another window"));
    first.project(json!({"type": "openExample", "id": "weather"}));
    assert_ne!(first.path(""), second.path(""));
}

#[test]
fn a_project_over_the_limit_for_an_input_opens_everywhere() {
    let window = TestWindow::new();
    let padding = " ".repeat(toolroom_json::limits::FILE_BYTES);
    fs::write(window.path("toolroom.json"), window.read("toolroom.json") + &padding).unwrap();
    assert_eq!(toolroom_runtime::input::import_file(&window.path(""), None).unwrap().project.tools.len(), 1);
}

#[test]
fn a_notices_undo_takes_back_its_own_change_or_nothing() {
    let window = TestWindow::new();
    let delete = || window.step(json!({"type": "deleteConversation", "id": "two-cities-at-once"})).change;
    let undo = |only| window.attempt(json!({"type": "undo", "only": only})).refusal;
    assert_eq!(undo(delete()), None);
    let change = delete();
    window.set_system("Later");
    assert!(undo(change).is_some());
    assert_eq!(window.system(), "Later");
    window.project(json!({"type": "openExample", "id": "ticket"}));
    window.set_system("Elsewhere");
    assert!(undo(change).is_some());
}
