use toolroom_model::target::Loss;
use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "client-rewrite",
    group: Group::Target,
    title: "A client changes what the model sees",
    reason: "An MCP client renames each tool, and may cut its description or drop parts of its schema without \
        telling anyone. The model chooses and calls by what is left.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {description: "A port."}}}} for codex"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "A port."}}}} for codex"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (target, source, change) in subject.client_changes() {
        let severity = match change.loss {
            Some(Loss::Tool) => Severity::Error,
            Some(Loss::Meaning) => Severity::Warning,
            // Other rules report these.
            Some(Loss::Descriptions | Loss::Keyword) | None => continue,
        };
        report.for_target(*target, severity, source, change.pointer.as_deref(), change.message.clone());
    }
}
