use std::collections::HashSet;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "empty-description",
    group: Group::Provider,
    title: "An empty description",
    reason: "Bedrock takes a tool without a description, and refuses one whose description is an empty \
        string. Many libraries send an empty string when there is none. Toolroom's own request leaves it \
        out.",
    source: Some("The service model of botocore 1.45.8, 2026-12"),
    examples: [
        r#"{tools: [{toolSpec: {name: "f", description: "", inputSchema: {json: {type: "object", properties: {}}}}}]} for bedrock"#,
        r#"{tools: [{toolSpec: {name: "f", description: "The next high tide.", inputSchema: {json: {type: "object", properties: {}}}}}]} for bedrock"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let written_empty: HashSet<_> =
        set.pasted().into_iter().flat_map(|pasted| &pasted.empty_descriptions).collect();
    for tool in set.custom().filter(|tool| tool.description.is_empty()) {
        let Some(mut report) = report.about(tool) else { continue };
        if written_empty.contains(&tool.name) {
            report.error(
                BEDROCK,
                None,
                "The description is an empty string. Write one, or leave the field out",
            );
        } else {
            report.warning(
                BEDROCK,
                None,
                "It has no description, which is refused if your code sends it as an empty string",
            );
        }
    }
}
