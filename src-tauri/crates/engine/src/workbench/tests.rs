use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// A workbench whose background work runs only inside `runtime.block_on`, so that a test says when it saves.
struct Desk {
    workbench: Workbench,
    home: Option<Arc<TempDir>>,
    runtime: tokio::runtime::Runtime,
}

impl Desk {
    fn new() -> Self {
        Self::at(Arc::new(TempDir::new().unwrap()))
    }

    fn at(home: Arc<TempDir>) -> Self {
        Self::within(home.path(), Some(home.clone()))
    }

    fn within(path: &Path, home: Option<Arc<TempDir>>) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let workbench = Workbench::start(Home::within(path), None, runtime.handle().clone(), || ());
        Self { workbench, home, runtime }
    }

    fn reopened(&self) -> Self {
        self.workbench.flush().unwrap();
        Self::at(self.home.clone().unwrap())
    }

    fn attempt(&self, intent: Value) -> Update {
        self.workbench.dispatch(serde_json::from_value(intent).unwrap())
    }

    fn send(&self, intent: Value) -> Update {
        let update = self.attempt(intent);
        assert_eq!(update.refusal, None);
        update
    }

    fn step(&self, edit: Value) {
        self.send(json!({"type": "step", "edit": edit}));
    }

    fn set_system(&self, text: &str) {
        self.send(json!({"type": "design", "edit": {"type": "project", "edit": {"type": "setSystem", "text": text}}}));
    }

    fn view(&self, pointer: &str) -> Value {
        self.send(json!({"type": "sync"}));
        self.workbench.0.lock().sent.pointer(pointer).cloned().unwrap_or_default()
    }

    fn system(&self) -> String {
        self.workbench.0.lock().document.project.system.to_string()
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        Path::new(self.view("/project/folder").as_str().unwrap()).join(name)
    }

    fn change_outside(&self, from: &str, to: &str) {
        let path = self.path("toolroom.json");
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
    }
}

#[test]
fn every_example_opens_at_step_1_and_opening_it_again_makes_no_copy() {
    let desk = Desk::new();
    for example in crate::EXAMPLES.iter().chain(&crate::EXAMPLES) {
        desk.send(json!({"type": "openExample", "id": example.id}));
        assert_eq!(
            (desk.view("/project/name"), desk.view("/step/progress/current")),
            (json!(example.id), json!(1))
        );
        let project = desk.workbench.0.lock().document.project.clone();
        assert!(project.tools.iter().all(|tool| tool.schema_mistake().is_none()));
    }
    let project = desk.workbench.0.lock().document.project.clone();
    let oversized = project.tool_named("lookup_customer").unwrap().results[0].answer.text.len();
    assert_eq!(oversized / 10_000, 20, "{oversized} bytes");
}

#[test]
fn a_run_of_keys_is_undone_as_one_and_a_refusal_is_no_step() {
    let desk = Desk::new();
    let before = desk.system();
    ["a", "ab", "abc"].into_iter().for_each(|text| desk.set_system(text));
    let refused = desk.attempt(json!({"type": "design", "edit": {"type": "importText", "text": "{"}}));
    assert!(refused.refusal.is_some());
    desk.send(json!({"type": "undo"}));
    assert_eq!((desk.system(), desk.view("/project/canUndo")), (before, json!(false)));
    desk.send(json!({"type": "redo"}));
    assert_eq!(desk.system(), "abc");
}

#[test]
fn text_that_is_not_json_yet_survives_a_restart_and_holds_off_visual_edits() {
    let desk = Desk::new();
    desk.send(json!({"type": "showTool", "tool": 1}));
    desk.send(json!({"type": "design", "edit": {"type": "typeJson", "tool": 1, "text": "{\"type\": "}}));
    let desk = desk.reopened();
    assert_eq!(desk.view("/tool/json"), "{\"type\": ");
    let add = json!({"type": "tool", "tool": 1, "edit": {"type": "schema", "edit": {"type": "addProperty", "at": ""}}});
    let refusal = desk.attempt(json!({"type": "design", "edit": {"type": "project", "edit": add}})).refusal;
    assert!(refusal.unwrap().contains("unfinished text"));
}

#[test]
fn when_both_sides_changed_both_are_kept_until_the_user_chooses() {
    for mine in [true, false] {
        let desk = Desk::new();
        desk.change_outside("You answer", "Theirs");
        desk.set_system("Mine");
        desk.workbench.flush().unwrap();
        assert_eq!(desk.view("/project/saving/type"), "clash");
        assert!(fs::read_to_string(desk.path("toolroom.json")).unwrap().contains("Theirs"));
        assert!(fs::read_to_string(desk.path("toolroom.unsaved.json")).unwrap().contains("Mine"));

        desk.send(json!({"type": "resolve", "mine": mine}));
        assert_eq!(desk.reopened().system() == "Mine", mine);
        assert!(!desk.path("toolroom.unsaved.json").exists());
        desk.send(json!({"type": "undo"}));
        assert_eq!(desk.system() == "Mine", !mine);
    }
}

#[test]
fn a_project_file_that_became_unreadable_is_not_written_over() {
    let desk = Desk::new();
    desk.change_outside("  \"system\"", "<<<<<<< HEAD\n  \"system\"");
    desk.set_system("Mine");
    desk.workbench.flush().unwrap();
    assert!(desk.view("/project/saving/message").as_str().unwrap().contains("merge conflict at line 3"));
    assert!(fs::read_to_string(desk.path("toolroom.json")).unwrap().contains("<<<<<<<"));
}

#[test]
fn a_torn_conversation_loses_its_last_line_and_can_be_added_to() {
    let desk = Desk::new();
    let path = desk.path("conversations/two-cities-at-once.jsonl");
    let text = fs::read(&path).unwrap();
    fs::write(&path, &text[..text.len() - 20]).unwrap();
    let desk = desk.reopened();
    let notices = desk.send(json!({"type": "showConversation", "id": "two-cities-at-once"})).notices;
    assert!(notices[0].contains("cut short"));
    assert_eq!(desk.view("/step/progress/current"), 5);
    desk.step(json!({"type": "write", "edit": {"type": "setText", "text": "Seville."}}));
    desk.step(json!({"type": "advance"}));
    assert_eq!(desk.reopened().view("/step/turns/2/blocks/0/text"), "Seville.");
}

#[test]
fn typing_that_never_pauses_is_saved_all_the_same() {
    let desk = Desk::new();
    let path = desk.path("toolroom.json");
    let saved = (0..1500).any(|key| {
        desk.set_system(&format!("Key {key}"));
        desk.runtime.block_on(async { tokio::time::sleep(std::time::Duration::from_millis(20)).await });
        fs::read_to_string(&path).unwrap().contains("Key ")
    });
    assert!(saved);
}

#[test]
fn a_deleted_conversation_comes_back_with_undo_even_after_a_save() {
    let desk = Desk::new();
    let path = desk.path("conversations/two-cities-at-once.jsonl");
    let before = fs::read(&path).unwrap();
    desk.step(json!({"type": "deleteConversation", "id": "two-cities-at-once"}));
    desk.workbench.flush().unwrap();
    assert!(!path.exists());
    desk.send(json!({"type": "undo"}));
    desk.workbench.flush().unwrap();
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn fault_bigint_argument_in_the_saved_file_and_the_view() {
    let desk = Desk::new();
    let arguments = r#"{"ledger_id":8123456789012345679}"#;
    desk.step(json!({"type": "advance"}));
    desk.step(json!({"type": "write", "edit": {"type": "addCall", "name": "nope", "arguments": arguments}}));
    desk.step(json!({"type": "advance"}));
    let call = desk.reopened().view("/step/turns/1/blocks/0");
    assert_eq!(
        (&call["arguments"], &call["findings"][0]["rule"]),
        (&json!(arguments), &json!("unknown-tool"))
    );
}

#[test]
fn a_key_in_an_address_or_in_place_of_a_variable_is_refused() {
    let desk = Desk::new();
    for (url, variable) in
        [("https://h/v1?key=sk-1", "KEY"), ("https://u:sk-1@h/v1", "KEY"), ("https://h/v1", "sk-1")]
    {
        let connection = json!({"id": "", "name": "n", "host": "compatible", "dialect": "openai-chat", "baseUrl": url,
            "key": {"in": "environment", "variable": variable}, "token": false, "stream": true, "timeoutSeconds": 5});
        let refusal =
            desk.attempt(json!({"type": "saveConnection", "connection": connection, "test": false})).refusal;
        assert!(!refusal.unwrap().contains("sk-1"));
    }
    assert_eq!(desk.view("/connections"), json!([]));
}

/// Edits and saves until it is killed, and prints each round that the view shows as saved.
#[test]
#[ignore = "the test below starts it"]
fn victim() {
    let Some(home) = std::env::var_os("VICTIM_HOME") else { return };
    let desk = Desk::within(Path::new(&home), None);
    for round in desk.system().parse().unwrap_or(0) + 1..u32::MAX {
        desk.set_system(&round.to_string());
        desk.step(json!({"type": "retry", "step": 1}));
        desk.step(json!({"type": "write", "edit": {"type": "setText", "text": format!("Round {round}.")}}));
        desk.step(json!({"type": "advance"}));
        println!("saving");
        desk.workbench.flush().unwrap();
        assert_eq!(desk.view("/project/saving/type"), "saved");
        println!("{round}");
    }
}

#[test]
fn killed_200_times_while_it_saves_a_project_opens_with_all_that_was_shown_as_saved() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let (first, mut random, mut shown) = (Desk::new(), fastrand::Rng::with_seed(2026), 0);
    let home = first.home.clone().unwrap();
    for _ in 0..200 {
        let mut victim = Command::new(std::env::current_exe().unwrap());
        victim.args(["victim", "--ignored", "--nocapture", "--quiet"]).env("VICTIM_HOME", home.path());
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
        let opened = Store::open(&first.path("")).unwrap();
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
    let desk = Desk::new();
    let request = json!({"messages": [{"role": "user", "content": "../../../escape"}], "tools": [{"name": "../../escape"}]});
    desk.send(json!({"type": "design", "edit": {"type": "importText", "text": request.to_string()}}));
    desk.workbench.flush().unwrap();
    assert!(desk.path("conversations/escape.jsonl").exists());
    let workspace = json!({"conversation": "../out", "cursors": [["../out", {}]]});
    fs::write(desk.path("workspace.json"), workspace.to_string()).unwrap();
    assert!(!desk.reopened().view("/sidebar/conversations").to_string().contains("../out"));
}
