use toolroom_model::target::Loss;
use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "client-drops-descriptions",
    group: Group::Target,
    title: "A client drops all of a tool's descriptions",
    reason: "Past a size, the client sends the schema without any description, and tells nobody. The model then \
        knows each parameter only by its name and type. Shorten the schema, or split the tool.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "Five thousand letters…"}}}} for codex"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "A port."}}}} for codex"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (target, source, change) in subject.client_changes() {
        if change.loss == Some(Loss::Descriptions) {
            report.for_target(
                *target,
                Severity::Warning,
                source,
                change.pointer.as_deref(),
                change.message.clone(),
            );
        }
    }
}
