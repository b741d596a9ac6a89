//! A log's words reach git only when the user keeps them, and the user is told.

use std::process::Command;

use super::*;

const WARNING: &str = "toolroom.json, which git tracks";

/// A window on a project whose folder had a `.gitignore` of its own, with a log of Alice's on show.
fn with_log() -> TestWindow {
    let window = TestWindow::new();
    let folder = window.home.join("repository");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(".gitignore"), "build/").unwrap();
    fs::write(folder.join("toolroom.json"), r#"{"format": 1}"#).unwrap();
    window.project(json!({"type": "open", "path": folder}));
    let messages =
        json!([{"role": "system", "content": "You serve Alice."}, {"role": "user", "content": "I am Alice"}]);
    let tools = json!([{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}]);
    let calls = json!([{"id": "c", "type": "function", "function": {"name": "find", "arguments": "{}"}}]);
    let choice =
        json!({"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": calls}});
    let request = json!({"model": "gpt-5", "user": "alice", "messages": messages, "tools": tools});
    let text = json!({"request": request, "response": {"choices": [choice]}}).to_string();
    import_log(&window, &text);
    assert!(window.send(json!({"type": "sync"})).notices.concat().contains("git ignores their files"));
    window
}

/// Takes the one conversation of a log.
pub(super) fn import_log(window: &TestWindow, text: &str) {
    window.send(json!({"type": "design", "intent": {"type": "importText", "text": text}}));
    window.wait_until(|| {
        window.session().project.log_picker.as_ref().is_some_and(|picker| json!(picker.view)["total"] == 1)
    });
    let number =
        json!(window.session().project.log_picker.as_ref().unwrap().view)["conversations"][0]["number"]
            .clone();
    let import = json!({"type": "import", "picked": [number], "clash": "rename"});
    window.send(json!({"type": "design", "intent": {"type": "log", "intent": import}}));
    window.wait_until(|| window.session().project.log_picker.is_none());
}

/// The files that git sees and that name Alice.
fn in_git(window: &TestWindow) -> String {
    window.workbench.flush().unwrap();
    let git = |arguments: &[&str]| {
        Command::new("git").args(arguments).current_dir(window.path("")).output().unwrap()
    };
    assert!(git(&["init"]).status.success());
    String::from_utf8(git(&["grep", "-il", "--untracked", "alice"]).stdout).unwrap()
}

fn told(update: &Update) -> String {
    format!("{} {}", json!(update.output), update.notices.concat())
}

#[test]
fn drafts_offered_checks_an_unsaved_copy_and_a_copy_of_the_project_stay_out_of_git() {
    let window = with_log();
    window.send(json!({"type": "offer", "intent": {"type": "fromConversations"}}));
    assert_eq!(in_git(&window), "");
    assert!(window.read("workspace.json").contains("Alice"));

    fs::write(window.path("conversations/recording.later.jsonl"), "{\"title\": \"Alice\"}\n").unwrap();
    window.project(json!({"type": "saveAs", "path": window.home.join("copy")}));
    assert!(window.path("conversations/recording.later.jsonl").exists());
    fs::write(window.path(".gitignore"), "/workspace.json").unwrap();
    window.change_outside("gpt-5", "gpt-4");
    window.set_system("For Alice");
    assert_eq!(in_git(&window), "");
    assert!(window.read("toolroom.unsaved.json").contains("Alice"));
}

#[test]
fn each_way_into_a_tracked_file_says_so() {
    let step = |intent| json!({"type": "step", "intent": intent});
    let offer = |intent| json!({"type": "offer", "intent": intent});
    let right_call = |intent| json!({"type": "check", "intent": {"type": "rightCall", "intent": intent}});
    let result = json!({"type": "setResult", "call": 0, "text": "Alice's order"});
    for intents in [
        vec![step(json!({"type": "makeCheck", "reply": 2}))],
        vec![offer(json!({"type": "fromConversations"})), offer(json!({"type": "keep", "check": 0}))],
        vec![
            offer(json!({"type": "fromConversations"})),
            offer(json!({"type": "setPrompt", "check": 0, "text": "Who am I?"})),
            offer(json!({"type": "keepAll"})),
        ],
        vec![right_call(json!({"type": "start", "reply": 2})), right_call(json!({"type": "makeCheck"}))],
        vec![
            step(json!({"type": "write", "edit": result})),
            step(json!({"type": "saveResult", "call": 0, "name": "", "matched": false})),
        ],
    ] {
        let window = with_log();
        let notices: Vec<_> = intents.into_iter().map(|intent| told(&window.send(intent))).collect();
        assert!(notices.last().unwrap().contains(WARNING), "{notices:?}");
        assert_eq!(in_git(&window), "toolroom.json\n");
        let checks = window.session().project.document.project.checks.clone();
        assert!(checks.iter().all(|check| check.system.as_deref() == Some("You serve Alice.")));
    }
}

#[test]
fn a_log_can_give_the_project_its_system_prompt_and_be_kept() {
    let window = with_log();
    let id = window.view("/selection/conversation");
    assert_eq!(window.system(), "");
    assert!(told(&window.recording(json!({"type": "useSystemPrompt", "id": id}))).contains(WARNING));
    assert_eq!(window.system(), "You serve Alice.");
    window.wait_until(|| window.view("/sidebar/isLoading") == false);
    let keep = json!({"type": "keep", "run": window.view("/sidebar/runs/0/id")});
    assert!(told(&window.recording(keep)).contains("git does not ignore"));
    assert_eq!(in_git(&window), "recordings/i-am-alice.jsonl\ntoolroom.json\n");
    window.send(json!({"type": "undo"}));
    assert_eq!(in_git(&window), "toolroom.json\n");
}
