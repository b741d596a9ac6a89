use toolroom_dialect::pasted::BlockKind;
use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "empty-content",
    group: Group::Request,
    title: "An empty message or block",
    reason: "Anthropic and Bedrock refuse blank text, an empty message and an error result without content. \
        Gemini refuses a message without parts and an empty part, and OpenAI an empty list of calls.",
    source: Some("The providers' error messages, 2026-12"),
    examples: [
        r#"{messages: [{role: "assistant", content: [{type: "text", text: ""}, {type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}]}]}"#,
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}]}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    let need_text = pasted.among(&[CLAUDE, BEDROCK].concat());
    for (index, (message, item)) in pasted.items().enumerate() {
        let is_prefill = index + 1 == pasted.messages.len() && message.role == "assistant";
        if message.is_empty && !is_prefill && message.role != "system" {
            let dialects = [&need_text[..], &pasted.among(&[Dialect::GoogleGenerate])].concat();
            report.error(&dialects, None, "This message has no content").at_place(&message.path);
        }
        if message.has_empty_call_list {
            report
                .error(&pasted.among(OPENAI), None, "`tool_calls` is an empty list. Leave it out")
                .at_place(&message.path);
        }
        let has_substance = ["content", "tool_calls", "function_call", "refusal", "audio"]
            .iter()
            .any(|field| !item[field].is_null());
        if message.role == "assistant" && !has_substance {
            report
                .add(
                    set.severity_at_home(),
                    &pasted.among(&[Dialect::OpenaiChat]),
                    None,
                    "This message has neither content nor calls",
                )
                .at_place(&message.path);
        }
        for block in message.blocks.iter().filter(|block| matches!(block.kind, BlockKind::Empty)) {
            report
                .error(&pasted.among(&[Dialect::GoogleGenerate]), None, "This part has nothing in it")
                .at_place(&block.path);
        }
        let only_blanks =
            message.blocks.iter().all(|block| matches!(block.kind, BlockKind::Text { is_blank: true, .. }));
        for block in &message.blocks {
            let (severity, words) = match block.kind {
                BlockKind::Text { is_empty: true, .. } => (Severity::Error, "This text block is empty"),
                // Claude itself sometimes writes white space before a call, and that is not always refused.
                BlockKind::Text { is_blank: true, .. } => (
                    if only_blanks { Severity::Error } else { Severity::Warning },
                    "This text is only white space",
                ),
                BlockKind::Result { is_empty_error: true } => {
                    (Severity::Error, "This result is an error, so it needs content")
                }
                _ => continue,
            };
            report.add(severity, &need_text, None, words).at_place(&block.path);
        }
    }
}
