//! “Run on” always ends.

use super::loopback::Loopback;
use super::*;

#[test]
fn it_stops_at_a_saved_result_without_words_and_the_reply_before_is_saved() {
    for outcome in ["error", "decline"] {
        let (window, model) = (TestWindow::new(), Loopback::model());
        let mut tool = loopback::tide("The tide.", "schema");
        tool["results"] = json!([{"name": "Silent", "answer": {"outcome": outcome, "text": " "}}]);
        window.open_with(json!({"format": 1, "tools": [tool]}));
        model.reply_in(&window);
        window.write("Tide at Hull?");
        window.step(json!({"type": "runOn"}));
        window.wait_until(|| window.session().project.running_on.is_empty());
        assert!(window.view("/step/news").to_string().contains("without words"));
        window.wait_until(|| window.view("/project/saving/type") == "saved");
        assert!(window.read("conversations/conversation.jsonl").contains("Hull\\\"}"));

        let again = window.attempt(json!({"type": "step", "intent": {"type": "runOn"}}));
        assert!(again.refusal.unwrap().contains("without words"));
        assert_eq!(model.requests.lock().len(), 1);
    }
}
