use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "tools-left-out",
    group: Group::Request,
    title: "Calls in a request without tools",
    reason: "Bedrock refuses calls and results in the history of a request that declares no tools, as a \
        request for a summary often does. It also refuses an empty list of tools.",
    source: Some("Bedrock's error messages and botocore 1.45.8, 2026-12"),
    examples: [
        r#"{messages: [{role: "assistant", content: [{toolUse: {toolUseId: "a", name: "f", input: {}}}]}, {role: "user", content: [{toolResult: {toolUseId: "a", content: [{text: "7"}]}}]}]} for bedrock"#,
        r#"{messages: [{role: "assistant", content: [{toolUse: {toolUseId: "a", name: "f", input: {}}}]}, {role: "user", content: [{toolResult: {toolUseId: "a", content: [{text: "7"}]}}]}], toolConfig: {tools: [{toolSpec: {name: "f", inputSchema: {json: {type: "object", properties: {}}}}}]}} for bedrock"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted().filter(|pasted| !pasted.has_tools) else { return };
    let dialects = pasted.among(BEDROCK);
    if let Some((path, _)) = pasted.calls().next() {
        report
            .error(&dialects, None, "With a call in the history, the request needs its tools in `toolConfig`")
            .at_place(path);
    } else if pasted.expects_tools {
        report.error(&dialects, None, "The list of tools is empty. Leave `toolConfig` out");
    }
}
