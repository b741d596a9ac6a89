//! A reply that was paid for is never lost.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Sender};

use super::*;

const REPLY: &str = "High tide is at six.";

/// A window in a new conversation whose request is on its way. The server replies when it is told to.
fn asking() -> (TestWindow, Sender<()>) {
    let (listener, (release, released)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let connection = json!({"id": "", "name": "test", "host": "compatible", "dialect": "openai-chat", "key": {"in": "none"},
        "baseUrl": format!("http://{}/v1", listener.local_addr().unwrap()), "token": false, "stream": false, "timeoutSeconds": 60});
    std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<_> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
        stream.read_exact(&mut vec![0; length]).unwrap();
        released.recv().unwrap();
        let body = json!({"choices": [{"message": {"role": "assistant", "content": REPLY}, "finish_reason": "stop"}]});
        write!(
            stream.get_mut(),
            "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n{body}"
        )
        .unwrap();
    });
    let window = TestWindow::new();
    window.send(
        json!({"type": "connection", "intent": {"type": "save", "connection": connection, "test": false}}),
    );
    window.send(json!({"type": "connection", "intent": {"type": "setRepliesFrom", "id": "test"}}));
    window.step(json!({"type": "newConversation"}));
    window.write("When is high tide?");
    window.step(json!({"type": "advance"}));
    window.step(json!({"type": "ask", "targets": []}));
    (window, release)
}

fn wait_for_reply(window: &TestWindow, release: &Sender<()>) {
    release.send(()).unwrap();
    window.wait_until(|| window.session().project.replies.requests.is_empty());
}

/// Opens the conversation and presses Forward as often as it can be pressed.
fn reaches_reply(window: &TestWindow) -> bool {
    window.send(json!({"type": "showConversation", "id": "conversation"}));
    while window.view("/step/canGoForward") == true {
        window.step(json!({"type": "forward"}));
    }
    window.view("/step/turns").to_string().contains(REPLY)
}

#[test]
fn it_is_in_reach_after_any_number_of_undos_and_a_restart() {
    for undos in 1..=4 {
        let (window, release) = asking();
        wait_for_reply(&window, &release);
        (0..undos).for_each(|_| drop(window.attempt(json!({"type": "undo"}))));
        assert!(reaches_reply(&window.restarted()), "after {undos}");
    }
}

#[test]
fn a_conversation_that_is_deleted_with_its_reply_stays_deleted_after_redo() {
    let (window, release) = asking();
    wait_for_reply(&window, &release);
    window.step(json!({"type": "deleteConversation", "id": "conversation"}));
    ["undo", "redo"].into_iter().for_each(|intent| drop(window.send(json!({"type": intent}))));
    assert!(!reaches_reply(&window));
}

#[test]
fn it_brings_back_a_conversation_that_was_deleted_meanwhile() {
    let (window, release) = asking();
    window.step(json!({"type": "deleteConversation", "id": "conversation"}));
    window.workbench.flush().unwrap();
    wait_for_reply(&window, &release);
    assert!(window.send(json!({"type": "sync"})).notices[0].contains("is back in the project"));
    assert!(reaches_reply(&window.restarted()));
}

#[test]
fn it_is_saved_in_its_own_project_after_a_switch() {
    for returns_early in [false, true] {
        let (window, release) = asking();
        let (file, open) = (
            window.path("conversations/conversation.jsonl"),
            json!({"type": "open", "path": window.path("")}),
        );
        window.project(json!({"type": "openExample", "id": "ticket"}));
        if returns_early {
            window.project(open.clone());
        }
        release.send(()).unwrap();
        window.wait_until(|| fs::read_to_string(&file).unwrap().contains(REPLY));
        assert_eq!(reaches_reply(&window), returns_early);
        window.project(open);
        assert!(reaches_reply(&window));
    }
}
