use toolroom_model::target::server_name;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "client-rewrite",
    group: Group::Target,
    title: "A client changes what the model sees",
    reason: "An MCP client renames each tool, and may cut its description or drop parts of its schema without \
        telling anyone. The model chooses and calls by what is left.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", minimum: 1}}}} for codex"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", description: "At least 1."}}}} for codex"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for &target in subject.targets.iter().filter(|_| !subject.is_output) {
        let Some(source) = target.rewriting_source() else { continue };
        for change in target.rewrite(subject.tool, server_name(subject.prefix, subject.tool)).changes {
            if let Some(severity) = change.severity {
                report.for_target(target, severity, source, change.pointer.as_deref(), change.message);
            }
        }
    }
}
