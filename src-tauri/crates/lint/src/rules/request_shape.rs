use toolroom_schema::Severity;

use super::prelude::*;
use crate::sdk_types;

pub(super) static RULE: Rule = Rule {
    name: "request-shape",
    group: Group::Request,
    title: "An item that the provider's types do not allow",
    reason: "Each message, block and tool of a pasted request is held to the types in its provider's SDK. A \
        field that is missing or of the wrong type is an error. One that the types do not know is a \
        warning, since the service may be newer than they are.",
    source: Some(
        "The types of anthropic 2.25.0, openai 3.76.1, google-genai 3.12.0 and botocore 1.45.8, 2026-12",
    ),
    examples: [
        r#"{model: "gpt-5", input: [{role: "user", content: "Tide?"}, {type: "function_call", call_id: "a", arguments: "{}"}, {type: "function_call_output", call_id: "a", output: "7"}]}"#,
        r#"{model: "gpt-5", input: [{role: "user", content: "Tide?"}, {type: "function_call", call_id: "a", name: "f", arguments: "{}"}, {type: "function_call_output", call_id: "a", output: "7"}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some((pasted, dialect)) = set.pasted().and_then(|pasted| Some((pasted, pasted.dialect?))) else {
        return;
    };
    let at_home = set.severity_at_home();
    for mismatch in sdk_types::mismatches(&pasted.body, dialect) {
        let severity = if mismatch.is_certain { at_home } else { Severity::Warning };
        report.add(severity, &[dialect], None, mismatch.message).at_place(&mismatch.path);
    }
}
