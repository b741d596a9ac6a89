use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "call-id",
    group: Group::Request,
    title: "A call's id that is refused",
    reason: "A history that began with another provider keeps that provider's ids. Anthropic takes letters, \
        digits, `_` and `-`. Bedrock also takes `.` and `:`, and 64 characters. Chat Completions takes \
        40 characters, and Responses 64. Toolroom's own request replaces such an id.",
    source: Some("The providers' error messages and botocore 1.45.8, 2026-12"),
    examples: [
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "functions.f:0", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "functions.f:0", content: "7"}]}]}"#,
        r#"{messages: [{role: "assistant", content: [{type: "tool_use", id: "a", name: "f", input: {}}]}, {role: "user", content: [{type: "tool_result", tool_use_id: "a", content: "7"}]}]}"#,
    ],
    check: Check::Set(check),
};

/// For each dialect, the punctuation that it takes if it limits the characters, and the greatest length.
const LIMITS: [(Dialect, Option<&str>, usize); 4] = [
    (Dialect::Anthropic, Some("_-"), usize::MAX),
    (Dialect::OpenaiResponses, None, 64),
    (Dialect::OpenaiChat, None, 40),
    (Dialect::BedrockConverse, Some("_-.:"), 64),
];

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    for (path, id) in pasted.calls().filter_map(|(path, call)| Some((path, call.id.as_ref()?))) {
        for (dialect, punctuation, most) in
            LIMITS.into_iter().filter(|(dialect, ..)| set.is_bound_for(*dialect))
        {
            let is_foreign =
                |c: &char| punctuation.is_some_and(|taken| !c.is_ascii_alphanumeric() && !taken.contains(*c));
            let message = match (id.chars().find(is_foreign), id.chars().count()) {
                (_, 0) => "The call's id is empty".to_owned(),
                (Some(c), _) => format!("The id `{id}` holds `{c}`, which {dialect} does not take"),
                (_, length) if length > most => {
                    format!("The id `{id}` has {length} characters, and {dialect} takes {most}")
                }
                _ => continue,
            };
            // Another dialect would meet the id only if the history were carried over to it.
            let severity = if pasted.dialect == Some(dialect) { Severity::Error } else { Severity::Warning };
            report.add(severity, &[dialect], None, message).at_place(path);
        }
    }
}
