use toolroom_model::conversation::{Unpaired, unpaired};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "unpaired-call",
    group: Group::Request,
    title: "A call without a result, or a result without a call",
    reason: "Every call needs one result, in the very next turn.",
    source: Some("The providers' error messages, 2026-12"),
    examples: [
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: "Well?"}]}"#,
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}]}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    for Unpaired { message, .. } in set.scope.history.iter().flat_map(|history| unpaired(history.steps)) {
        report.error(ALL, None, message.trim_end_matches('.'));
    }
}
