//! A pasted request is judged as it was pasted, although reading it fixes it.

use serde_json::{Value, json};
use toolroom_formats::import::{Imported, import};
use toolroom_model::catalog::Dialect;
use toolroom_schema::Severity;
use toolroom_testing::{encode, setup};

use super::{judge, judge_for};
use crate::{LintFinding, diagnose, explaining, rules};

fn call(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "get_tide", "input": {}})
}

fn result(id: &str, text: &str) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "content": text})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn to_claude(reply: &[Value], answer: &[Value]) -> Imported {
    let messages = json!([{"role": "user", "content": "Tide?"}, {"role": "assistant", "content": reply}, {"role": "user", "content": answer}]);
    import(&json!({"model": "claude-opus-5", "messages": messages}).to_string(), None).unwrap()
}

fn named(finding: &LintFinding) -> String {
    format!("{} {}", finding.rule, finding.place.as_deref().unwrap_or_default())
}

fn errors(imported: &Imported) -> Vec<String> {
    judge(imported)
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .map(|finding| named(finding))
        .collect()
}

#[test]
fn fault_text_before_result() {
    let pasted = to_claude(&[call("a")], &[text("Be quick."), result("a", "18:04")]);
    assert_eq!(errors(&pasted), ["result-order messages.2.content.0"]);
}

#[test]
fn fault_empty_text_block() {
    let pasted = to_claude(&[text(""), call("a")], &[result("a", "18:04")]);
    assert_eq!(errors(&pasted), ["empty-content messages.1.content.0"]);
    let mut failed = result("a", "");
    assert_eq!(errors(&to_claude(&[call("a")], &[failed.clone()])), [""; 0]);
    failed["is_error"] = true.into();
    assert_eq!(errors(&to_claude(&[call("a")], &[failed])), ["empty-content messages.2.content.0"]);
}

#[test]
fn fault_foreign_call_id() {
    let id = "functions.get_tide:0";
    let pasted = to_claude(&[call(id)], &[result(id, "18:04")]);
    assert_eq!(errors(&pasted), ["call-id messages.1.content.0"]);
    assert!(judge(&pasted)[0].message.contains(id));
}

#[test]
fn fault_duplicate_call_ids() {
    let pasted = to_claude(
        &[call("toolu_1"), call("toolu_1")],
        &[result("toolu_1", "18:04"), result("toolu_1", "15:31")],
    );
    assert_eq!(errors(&pasted), ["repeated-call-id messages.1.content.1"]);
    let body = encode(&setup(&pasted.project, Dialect::OpenaiChat), &pasted.steps).body;
    let messages = serde_json::from_str::<Value>(&body).unwrap()["messages"].take();
    for (index, time) in ["18:04", "15:31"].into_iter().enumerate() {
        let (call, result) = (&messages[1]["tool_calls"][index], &messages[2 + index]);
        assert_eq!((&result["tool_call_id"], &result["content"]), (&call["id"], &json!(time)));
    }
    assert_ne!(messages[2]["tool_call_id"], messages[3]["tool_call_id"]);
}

#[test]
fn a_host_has_limits_of_its_own_on_a_history() {
    let call = json!({"id": "call_1", "type": "function", "function": {"name": "f", "arguments": "{"}});
    let messages = json!([{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "call_1", "content": "7"}, {"role": "user", "content": "And?"}]);
    let pasted = import(&json!({"messages": messages}).to_string(), None).unwrap();
    let places = |target: &str| -> Vec<_> {
        judge_for(&pasted, &[target.parse().unwrap()])
            .iter()
            .filter_map(|finding| finding.place.clone())
            .collect()
    };
    assert_eq!(places("mistral"), ["messages.2", "messages.0.tool_calls.0"]);
    assert_eq!(places("deepseek"), ["messages.0"]);
    assert_eq!(places("vllm"), ["messages.0.tool_calls.0"]);
    assert_eq!(places("openai-chat"), [""; 0]);
}

#[test]
fn a_providers_error_leads_to_its_finding() {
    let calls = [text(""), call("a.1"), call("b.2")];
    let findings = judge(&to_claude(&calls, &[result("a.1", "6"), result("b.2", "7")]));
    let led_to =
        |error| explaining(&findings, error).iter().map(|finding| named(finding)).collect::<Vec<_>>();
    assert_eq!(
        led_to(
            r#"{"error": {"message": "messages.1.content.2.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"}}"#
        ),
        ["call-id messages.1.content.2"]
    );
    assert_eq!(
        led_to("messages: text content blocks must be non-empty"),
        ["empty-content messages.1.content.0"]
    );
    assert_eq!(led_to("Overloaded"), [""; 0]);
    assert!(diagnose::SIGNS.iter().all(|(name, _)| rules().iter().any(|rule| rule.name == *name)));
}
