use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "tool-count",
    group: Group::Provider,
    title: "More tools than a request takes",
    reason: "Chat Completions takes 128 tools, and generateContent 512.",
    source: Some("OpenAI's and Google's error messages, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}} × 129"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}} × 128"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let count = set.custom().count();
    for (dialect, most) in [(Dialect::OpenaiChat, 128), (Dialect::GoogleGenerate, 512)]
        .into_iter()
        .filter(|(_, most)| count > *most)
    {
        report.error(&[dialect], None, format!("There are {count} tools, and {dialect} takes {most}"));
    }
}
