//! The window beside other programs that write the same files. In these tests, as in all, touching a file under the
//! session's lock panics.

use toolroom_project::Clash;
use toolroom_runtime::{input, sources};

use super::*;

fn design(window: &TestWindow, intent: Value) -> Update {
    window.send(json!({"type": "design", "intent": intent}))
}

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "input_schema": {"type": "object"}})
}

/// A file of one tool, imported as the command line does it.
fn import_outside(window: &TestWindow, name: &str) -> PathBuf {
    let path = window.home.join(format!("{name}.json"));
    fs::write(&path, tool(name, "Old.").to_string()).unwrap();
    input::import_into(vec![input::import_file(&path, None).unwrap()], Clash::Rename, &window.path(""))
        .unwrap();
    path
}

#[test]
fn what_apply_records_outlasts_the_windows_next_import() {
    let window = TestWindow::new();
    let source = import_outside(&window, "theirs");
    window.change_outside("Old.", "New.");
    window.workbench.flush().unwrap();
    let (home, folder) = (Home::within(&window.home), window.path(""));
    toolroom_runtime::runtime()
        .unwrap()
        .block_on(sources::apply(&home, &folder, Some(&source), false))
        .unwrap();
    design(&window, json!({"type": "importText", "text": tool("mine", "Mine.").to_string()}));
    window.workbench.flush().unwrap();
    assert_eq!(window.view("/project/saving/type"), "saved");
    let on_disk = Store::open(&window.path("")).unwrap().document;
    for document in [on_disk, window.session().project.document.clone()] {
        let descriptions: Vec<_> = document.imported.iter().map(|tool| &tool.description).collect();
        assert_eq!(descriptions, ["New.", "Mine."]);
        assert_eq!(document.sources[0].tools, ["theirs"]);
    }
}

#[test]
fn no_import_is_lost_while_the_window_saves_again_and_again() {
    let window = TestWindow::new();
    let folder = window.path("");
    let commands = std::thread::spawn(move || {
        for number in 0..30 {
            let text = tool(&format!("t{number}"), "").to_string();
            let imported = toolroom_formats::import::import(&text, None).unwrap();
            input::import_into(vec![imported], Clash::Rename, &folder).unwrap();
        }
    });
    let mut key = 0;
    while !commands.is_finished() {
        key += 1;
        window.set_system(&key.to_string());
        window.workbench.flush().unwrap();
        window.project(json!({"type": "resolve", "mine": false}));
    }
    commands.join().unwrap();
    window.workbench.flush().unwrap();
    let on_disk = Store::open(&window.path("")).unwrap().document;
    assert_eq!((on_disk.project.tools.len(), on_disk.imported.len()), (31, 30));
}

#[test]
fn opening_and_looking_around_leave_an_earlier_format_as_it_is() {
    let window = TestWindow::new();
    let files = [
        ("toolroom.json", r#"{"format": 1, "tools": [{"name": "a"}]}"#),
        ("conversations/untitled.jsonl", ""),
    ];
    let folder = window.home.join("old");
    fs::create_dir_all(folder.join("conversations")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    window.project(json!({"type": "open", "path": folder}));
    window.workbench.flush().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    window.send(json!({"type": "showView", "view": "step"}));
    window.workbench.flush().unwrap();
    assert_eq!(files.map(|(name, _)| window.read(name)), files.map(|(_, text)| text));
}

#[test]
fn large_files_are_read_in_the_background_in_the_order_of_their_dropping() {
    let window = TestWindow::new();
    for (name, text) in [
        ("large", tool("large", &"word ".repeat(60_000)).to_string()),
        ("broken", "{".to_owned()),
        ("small", tool("small", "").to_string()),
    ] {
        fs::write(window.home.join(name), text).unwrap();
        design(&window, json!({"type": "importFile", "path": window.home.join(name)}));
    }
    window.set_system("Typed meanwhile");
    assert_eq!(window.view("/project/importing"), "large");
    window.wait_until(|| window.session().project.importing.current().is_none());
    assert!(window.send(json!({"type": "sync"})).notices[1].contains("broken"));
    let project = window.session().project.document.project.clone();
    assert_eq!(
        Vec::from_iter(project.tools.iter().map(|tool| &tool.name)),
        ["get_weather", "large", "small"]
    );
    assert_eq!(&*project.system, "Typed meanwhile");
}

#[test]
fn each_intent_that_names_a_file_reads_it() {
    let window = TestWindow::new();
    let write = |name: &str, bytes: &[u8]| {
        fs::write(window.home.join(name), bytes).unwrap();
        window.home.join(name)
    };
    let tools = write("tools.json", tool("other", "").to_string().as_bytes());
    window.send(json!({"type": "preview", "of": {"type": "changes", "path": tools}}));
    assert!(window.view("/preview").to_string().contains("other"));

    let config = write("mcp.json", br#"{"mcpServers": {"tides": {"command": "tides"}}}"#);
    window.send(json!({"type": "server", "intent": {"type": "addFromConfig", "path": config}}));
    assert!(fs::read_to_string(window.home.join("settings.json")).unwrap().contains("tides"));

    window.step(json!({"type": "addImage", "path": write("a.gif", b"GIF89a")}));
    window.step(json!({"type": "advance"}));
    window.step(
        json!({"type": "write", "edit": {"type": "addCall", "name": "get_weather", "arguments": "{}"}}),
    );
    window.step(json!({"type": "advance"}));
    window.step(json!({"type": "useFile", "call": 0, "path": write("result.txt", b"From a file")}));
    let project = &window.session().project;
    let (cursor, tree) = (&project.document.conversation().cursor, project.tree());
    assert!(format!("{:?}", tree.steps(cursor.at())[0]).contains("image/gif"));
    assert_eq!(&*cursor.draft(tree).answer(0).unwrap().text, "From a file");
}

#[test]
fn a_change_to_the_settings_keeps_what_another_program_changed() {
    let window = TestWindow::new();
    let home = Home::within(&window.home);
    let theirs = |preferences: &mut toolroom_runtime::settings::Preferences| {
        preferences.remember(Path::new("theirs"));
        preferences.replies_from = Some("theirs".to_owned());
        Ok(())
    };
    home.update(theirs).unwrap();
    window.project(json!({"type": "openExample", "id": "ticket"}));
    for preferences in [home.preferences().unwrap(), window.session().app.preferences().clone()] {
        let recent = Vec::from_iter(preferences.recent.iter().filter_map(|folder| folder.file_name()));
        assert_eq!(recent, ["ticket", "weather", "theirs"]);
        assert_eq!(preferences.replies_from.as_deref(), Some("theirs"));
    }
}

#[test]
fn settings_that_cannot_be_read_are_left_alone_and_get_the_change_once_they_are_fixed() {
    let window = TestWindow::new();
    let path = window.home.join("settings.json");
    let zoom = |zoom: u32| window.attempt(json!({"type": "rememberLayout", "layout": {"zoom": zoom}}));
    fs::write(&path, "{").unwrap();
    assert!(zoom(110).notices[0].contains("No change to the settings is saved"));
    assert!(zoom(120).refusal.unwrap().contains("settings.json"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "{");
    fs::write(&path, "{}").unwrap();
    window.send(json!({"type": "sync"}));
    assert!(fs::read_to_string(&path).unwrap().contains(r#""zoom": 110"#));
}

/// Writes the files and drops them together.
fn drop_files(window: &TestWindow, files: &[(&str, String)]) {
    let write = |(name, text): &(&str, String)| {
        fs::write(window.home.join(name), text).unwrap();
        window.home.join(name)
    };
    design(window, json!({"type": "importFiles", "paths": Vec::from_iter(files.iter().map(write))}));
}

fn tool_names(window: &TestWindow) -> Vec<String> {
    window.session().project.document.project.tools.iter().map(|tool| tool.name.clone()).collect()
}

fn log_of(questions: impl Iterator<Item = String>) -> String {
    questions
        .map(|text| format!("{}\n", json!({"request": {"messages": [{"role": "user", "content": text}]}})))
        .collect()
}

#[test]
fn files_that_are_dropped_together_are_one_import_and_one_undo_step() {
    let window = TestWindow::new();
    let list = |names: [&str; 2]| json!(names.map(|name| tool(name, ""))).to_string();
    drop_files(&window, &[("one", list(["a", "b"])), ("broken", "{".to_owned()), ("two", list(["c", "d"]))]);
    assert!(window.view("/preview/notes/0").as_str().unwrap().contains("broken"));
    design(&window, json!({"type": "importPicked", "picked": [0, 2, 3], "clash": "rename"}));
    assert_eq!(tool_names(&window), ["get_weather", "a", "c", "d"]);
    window.send(json!({"type": "undo"}));
    assert_eq!(tool_names(&window), ["get_weather"]);
}

#[test]
fn tools_that_are_dropped_with_logs_come_in_with_the_conversations() {
    let window = TestWindow::new();
    let messages = json!([{"role": "user", "content": "R"}]).to_string();
    drop_files(
        &window,
        &[
            ("log", log_of(["Q".to_owned()].into_iter())),
            ("tools", tool("a", "").to_string()),
            ("list", messages),
        ],
    );
    window.wait_until(|| window.view("/log/total") == 2);
    design(&window, json!({"type": "log", "intent": {"type": "import", "picked": [0, 1], "clash": "skip"}}));
    window.wait_until(|| window.session().project.log_picker.is_none());
    assert_eq!(tool_names(&window), ["get_weather", "a"]);
}

#[test]
fn a_log_opens_as_a_project_and_its_picker_reaches_every_conversation() {
    let window = TestWindow::new();
    let path = window.home.join("log.jsonl");
    fs::write(&path, log_of((0..250).map(|number| format!("Berth {number:03}?")))).unwrap();
    window.project(json!({"type": "open", "path": path}));
    window.wait_until(|| window.view("/log/total") == 250);
    let listed = || window.view("/log/conversations").as_array().unwrap().len();
    assert_eq!((listed(), tool_names(&window).len()), (200, 0));
    design(&window, json!({"type": "log", "intent": {"type": "listMore"}}));
    assert_eq!(listed(), 250);
    let filter = json!({"words": "007 berth", "tool": null, "error": false, "invalidCall": false});
    design(&window, json!({"type": "log", "intent": {"type": "filter", "filter": filter}}));
    assert_eq!(window.view("/log/passing"), json!([7]));
}
