use toolroom_schema::{check, contradictions};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "output-schema",
    group: Group::Schema,
    title: "A mistake in an output schema",
    reason: "A client checks each result against the tool's output schema, so one that is invalid or that \
        nothing satisfies fails every call. Before its revision of 2026-07-28, MCP also needs an object at \
        the top.",
    source: None,
    examples: [
        r#"{name: "get_tide", inputSchema: {type: "object", properties: {}}, outputSchema: {type: "array", items: {type: "number"}}}"#,
        r#"{name: "get_tide", inputSchema: {type: "object", properties: {}}, outputSchema: {type: "object", properties: {heights: {type: "array", items: {type: "number"}}}}}"#,
    ],
    check: Check::Tool(check),
};

/// Where MCP, Responses and generateContent keep it.
const FIELDS: [&str; 3] = ["outputSchema", "output_schema", "responseJsonSchema"];

fn check(subject: &Subject, report: &mut Report) {
    let extras = subject.tool.extras.values();
    let given = extras
        .flat_map(|extras| FIELDS.into_iter().filter_map(move |field| Some((field, extras.get(field)?))));
    for (field, schema) in given.filter(|(_, schema)| !schema.is_null()) {
        for finding in check::findings(schema).into_iter().chain(contradictions::findings(schema)) {
            report
                .add(finding.severity, ALL, None, finding.message)
                .at_place(&format!("{field}{}", finding.pointer));
        }
    }
    // A client among the targets has a limit of its own that says this.
    let has_client = subject.targets.iter().any(|target| target.uses_mcp_sdk());
    if subject.tool.output_schema().is_some_and(|schema| schema["type"] != "object") && !has_client {
        let message = "Without `type: object` here, an MCP client on the TypeScript SDK loses the server's whole list of tools";
        report.warning(ALL, None, message).leading_to(Consequence::Refused).at_place("outputSchema");
    }
}
