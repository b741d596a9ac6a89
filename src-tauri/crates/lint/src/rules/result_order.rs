use toolroom_dialect::pasted::Block;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "result-order",
    group: Group::Request,
    title: "Something before the results",
    reason: "In the message that answers calls, Claude needs the results first. Text or an image may \
        follow them.",
    source: Some("Anthropic's error messages, 2026-12"),
    examples: [
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "text", text: "Hurry."}, {type: "tool_result", tool_use_id: "a", content: "7"}]}]}"#,
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}, {type: "text", text: "Hurry."}]}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    for message in &pasted.messages {
        let Some(last_result) = message.blocks.iter().rposition(Block::is_result) else { continue };
        if let Some(early) = message.blocks[..last_result].iter().find(|block| !block.is_result()) {
            let words = "This block comes before a result, and the results must come first in their message";
            report.error(&set.pasted_for_claude(), None, words).at_place(&early.path);
        }
    }
}
