use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "unused-definitions",
    group: Group::Advice(Consequence::Tokens),
    title: "Definitions that nothing refers to",
    reason: "They are sent with every request, and say nothing about the arguments. A generator that copies \
        every definition of an API into each tool leaves them.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}, $defs: {Port: {type: "object", properties: {name: {type: "string", description: "The name that is on the chart, in the language of the country."}, country: {type: "string", description: "The two letters of its ISO code."}}}}}}"#,
        r##"{name: "get_tide", input_schema: {type: "object", properties: {a: {$ref: "#/$defs/Port"}}, $defs: {Port: {type: "object", properties: {name: {type: "string", description: "The name that is on the chart, in the language of the country."}, country: {type: "string", description: "The two letters of its ISO code."}}}}}}"##,
    ],
    check: Check::Tool(check),
};

/// Less than this is not worth a finding, and may be a definition that is still being written.
const FEWEST_BYTES: usize = 200;

fn check(subject: &Subject, report: &mut Report) {
    let root = &*subject.tool.schema;
    let Some(table) = ["$defs", "definitions"].into_iter().find(|table| root.get(table).is_some()) else {
        return;
    };
    let mut pruned = root.clone();
    if refs::remove_unused_definitions(&mut pruned)
        && root.to_string().len() >= pruned.to_string().len() + FEWEST_BYTES
    {
        let fix =
            Fix::tool(FixKind::RemoveKeyword, Effect::Manual, "Remove the unused definitions", |tool| {
                refs::remove_unused_definitions(&mut tool.schema.0);
            });
        report.advice(&*pointer::join("", table), "It has definitions that nothing refers to").fix(fix);
    }
}
