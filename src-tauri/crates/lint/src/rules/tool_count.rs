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

const MOST: [(Dialect, usize); 2] = [(Dialect::OpenaiChat, 128), (Dialect::GoogleGenerate, 512)];

fn check(set: &Set, report: &mut Report) {
    for (dialect, _) in MOST {
        if let Some(message) = too_many(dialect, set.custom().count()) {
            report.error(&[dialect], None, message);
        }
    }
}

/// Says so if `dialect` does not take this many custom tools.
pub(crate) fn too_many(dialect: Dialect, count: usize) -> Option<String> {
    let (_, most) = MOST.into_iter().find(|&(own, most)| own == dialect && count > most)?;
    Some(format!("There are {count} tools, and {dialect} takes {most}"))
}
