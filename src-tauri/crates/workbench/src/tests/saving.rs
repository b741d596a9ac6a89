//! Editing, undo and saving.

use super::*;

#[test]
fn every_example_opens_at_step_1_and_opening_it_again_makes_no_copy() {
    let window = TestWindow::new();
    for example in toolroom_runtime::examples::EXAMPLES.iter().chain(&toolroom_runtime::examples::EXAMPLES) {
        window.project(json!({"type": "openExample", "id": example.id}));
        assert_eq!(
            (window.view("/project/name"), window.view("/step/progress/current")),
            (json!(example.id), json!(1))
        );
        let project = window.session().project.document.project.clone();
        assert!(project.tools.iter().all(|tool| tool.schema_mistake().is_none()));
    }
    let project = window.session().project.document.project.clone();
    let oversized = project.tool_named("lookup_customer").unwrap().results[0].answer.text.len();
    assert_eq!(oversized / 10_000, 20, "{oversized} bytes");
}

#[test]
fn a_run_of_keys_is_undone_as_one_and_a_refusal_is_no_step() {
    let window = TestWindow::new();
    let before = window.system();
    ["a", "ab", "abc"].into_iter().for_each(|text| window.set_system(text));
    let refused = window.attempt(json!({"type": "design", "intent": {"type": "importText", "text": "{"}}));
    assert!(refused.refusal.is_some());
    window.send(json!({"type": "undo"}));
    assert_eq!((window.system(), window.view("/project/canUndo")), (before, json!(false)));
    window.send(json!({"type": "redo"}));
    assert_eq!(window.system(), "abc");
}

#[test]
fn text_that_is_not_json_yet_survives_a_restart_and_holds_off_visual_edits() {
    let window = TestWindow::new();
    window.send(json!({"type": "showTool", "tool": 1}));
    window.send(json!({"type": "design", "intent": {"type": "typeJson", "tool": 1, "text": "{\"type\": "}}));
    let window = window.reopened();
    assert_eq!(window.view("/tool/json"), "{\"type\": ");
    let add = json!({"type": "tool", "tool": 1, "edit": {"type": "schema", "edit": {"type": "addProperty", "at": ""}}});
    let refusal =
        window.attempt(json!({"type": "design", "intent": {"type": "project", "edit": add}})).refusal;
    assert!(refusal.unwrap().contains("unfinished text"));
}

#[test]
fn when_both_sides_changed_both_are_kept_until_the_user_chooses() {
    for mine in [true, false] {
        let window = TestWindow::new();
        window.change_outside("You answer", "Theirs");
        window.set_system("Mine");
        window.workbench.flush().unwrap();
        assert_eq!(window.view("/project/saving/type"), "clash");
        assert!(fs::read_to_string(window.path("toolroom.json")).unwrap().contains("Theirs"));
        assert!(fs::read_to_string(window.path("toolroom.unsaved.json")).unwrap().contains("Mine"));

        window.project(json!({"type": "resolve", "mine": mine}));
        assert_eq!(window.reopened().system() == "Mine", mine);
        assert!(!window.path("toolroom.unsaved.json").exists());
        window.send(json!({"type": "undo"}));
        assert_eq!(window.system() == "Mine", !mine);
    }
}

#[test]
fn a_project_file_that_became_unreadable_is_not_written_over() {
    let window = TestWindow::new();
    window.change_outside("  \"system\"", "<<<<<<< HEAD\n  \"system\"");
    window.set_system("Mine");
    window.workbench.flush().unwrap();
    assert!(window.view("/project/saving/message").as_str().unwrap().contains("merge conflict at line 3"));
    assert!(fs::read_to_string(window.path("toolroom.json")).unwrap().contains("<<<<<<<"));
}

#[test]
fn a_torn_conversation_loses_its_last_line_and_can_be_added_to() {
    let window = TestWindow::new();
    let path = window.path("conversations/two-cities-at-once.jsonl");
    let text = fs::read(&path).unwrap();
    fs::write(&path, &text[..text.len() - 20]).unwrap();
    let window = window.reopened();
    let notices = window.send(json!({"type": "showConversation", "id": "two-cities-at-once"})).notices;
    assert!(notices[0].contains("cut short"));
    assert_eq!(window.view("/step/progress/current"), 5);
    window.step(json!({"type": "write", "edit": {"type": "setText", "text": "Seville."}}));
    window.step(json!({"type": "advance"}));
    assert_eq!(window.reopened().view("/step/turns/2/blocks/0/text"), "Seville.");
}

#[test]
fn typing_that_never_pauses_is_saved_all_the_same() {
    let window = TestWindow::new();
    let path = window.path("toolroom.json");
    let saved = (0..1500).any(|key| {
        window.set_system(&format!("Key {key}"));
        window.runtime.block_on(async { tokio::time::sleep(std::time::Duration::from_millis(20)).await });
        fs::read_to_string(&path).unwrap().contains("Key ")
    });
    assert!(saved);
}

#[test]
fn a_deleted_conversation_comes_back_with_undo_even_after_a_save() {
    let window = TestWindow::new();
    let path = window.path("conversations/two-cities-at-once.jsonl");
    let before = fs::read(&path).unwrap();
    window.step(json!({"type": "deleteConversation", "id": "two-cities-at-once"}));
    window.workbench.flush().unwrap();
    assert!(!path.exists());
    window.send(json!({"type": "undo"}));
    window.workbench.flush().unwrap();
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn fault_bigint_argument_in_the_saved_file_and_the_view() {
    let window = TestWindow::new();
    let arguments = r#"{"ledger_id":8123456789012345679}"#;
    window.step(json!({"type": "advance"}));
    window
        .step(json!({"type": "write", "edit": {"type": "addCall", "name": "nope", "arguments": arguments}}));
    window.step(json!({"type": "advance"}));
    let call = window.reopened().view("/step/turns/1/blocks/0");
    assert_eq!(
        (&call["arguments"], &call["findings"][0]["rule"]),
        (&json!(arguments), &json!("unknown-tool"))
    );
}

#[test]
fn a_key_in_an_address_or_in_place_of_a_variable_is_refused() {
    let window = TestWindow::new();
    for (url, variable) in
        [("https://h/v1?key=sk-1", "KEY"), ("https://u:sk-1@h/v1", "KEY"), ("https://h/v1", "sk-1")]
    {
        let connection = json!({"id": "", "name": "n", "host": "compatible", "dialect": "openai-chat", "baseUrl": url,
            "key": {"in": "environment", "variable": variable}, "token": false, "stream": true, "timeoutSeconds": 5});
        let refusal =
            window.attempt(json!({"type": "connection", "intent": {"type": "save", "connection": connection, "test": false}})).refusal;
        assert!(!refusal.unwrap().contains("sk-1"));
    }
    assert_eq!(window.view("/connections"), json!([]));
}

/// Edits and saves until it is killed, and prints each round that the view shows as saved.
#[test]
#[ignore = "the test below starts it"]
fn victim() {
    let Some(home) = std::env::var_os("VICTIM_HOME") else { return };
    let window = TestWindow::start(Path::new(&home), None).unwrap();
    for round in window.system().parse().unwrap_or(0) + 1..u32::MAX {
        window.set_system(&round.to_string());
        window.step(json!({"type": "retry", "step": 1}));
        window.step(json!({"type": "write", "edit": {"type": "setText", "text": format!("Round {round}.")}}));
        window.step(json!({"type": "advance"}));
        println!("saving");
        window.workbench.flush().unwrap();
        assert_eq!(window.view("/project/saving/type"), "saved");
        println!("{round}");
    }
}

#[test]
fn killed_200_times_while_it_saves_a_project_opens_with_all_that_was_shown_as_saved() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let (first, mut random, mut shown) = (TestWindow::new(), fastrand::Rng::with_seed(2026), 0);
    let (home, folder, _kept) = (first.home.clone(), first.path(""), first._folders.clone());
    drop(first);
    for _ in 0..200 {
        let mut victim = Command::new(std::env::current_exe().unwrap());
        victim.args(["victim", "--ignored", "--nocapture", "--quiet"]).env("VICTIM_HOME", &home);
        let mut victim = victim.stdout(Stdio::piped()).spawn().unwrap();
        let mut saves = random.u8(1..3);
        for line in BufReader::new(victim.stdout.take().unwrap()).lines().map(Result::unwrap) {
            shown = line.parse().unwrap_or(shown);
            if line == "saving" && saves > 0 {
                saves -= 1;
                if saves == 0 {
                    std::thread::sleep(std::time::Duration::from_micros(random.u64(..6000)));
                    victim.kill().unwrap();
                }
            }
        }
        assert!(saves == 0 && !victim.wait().unwrap().success());
        let opened = Store::open(&folder).unwrap();
        let tree = &opened.trees[&opened.document.conversation().id];
        let has_step =
            (1..=tree.newest()).any(|id| format!("{:?}", tree.step(id)).contains(&format!("Round {shown}.")));
        assert!(
            shown == 0 || has_step && opened.document.project.system.parse::<u32>().unwrap() >= shown,
            "round {shown}: {:?}",
            opened.notes
        );
    }
    assert!(shown > 50);
}

#[test]
fn no_name_leads_out_of_the_projects_folder() {
    let window = TestWindow::new();
    let request = json!({"messages": [{"role": "user", "content": "../../../escape"}], "tools": [{"name": "../../escape"}]});
    window.send(json!({"type": "design", "intent": {"type": "importText", "text": request.to_string()}}));
    window.workbench.flush().unwrap();
    assert!(window.path("conversations/escape.jsonl").exists());
    let workspace = json!({"conversation": "../out", "cursors": [["../out", {}]]});
    fs::write(window.path("workspace.json"), workspace.to_string()).unwrap();
    assert!(!window.reopened().view("/sidebar/conversations").to_string().contains("../out"));
}
