use std::collections::HashMap;

use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "repeated-call-id",
    group: Group::Request,
    title: "Two calls with one id",
    reason: "A result names its call by the id, so an id must mean one call. Anthropic and Bedrock refuse a \
        repeat in one message. Other providers may accept one, and then pair the results wrongly.",
    source: Some("The providers' error messages, 2026-12"),
    examples: [
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}, {type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}, {type: "tool_result", tool_use_id: "a", content: "7"}]}]}"#,
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}, {type: "tool_use", id: "b", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}, {type: "tool_result", tool_use_id: "b", content: "7"}]}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    let refuses = !pasted.among(&[CLAUDE, BEDROCK].concat()).is_empty();
    let mut latest_calls = HashMap::new();
    for message in &pasted.messages {
        for (path, id) in message.calls().filter_map(|(path, call)| Some((path, call.id.as_ref()?))) {
            if let Some((earlier, its_message)) = latest_calls.insert(id, (path, &message.path)) {
                // Anthropic has been recorded taking an id again in a later message.
                let severity =
                    if refuses && *its_message == message.path { Severity::Error } else { Severity::Warning };
                let words = format!("The id `{id}` is already that of the call at `{earlier}`");
                report.add(severity, &pasted.among(ALL), None, words).at_place(path);
            }
        }
    }
}
