use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "call-name",
    group: Group::Request,
    title: "A call's name that is refused",
    reason: "OpenAI and Bedrock hold the name in an earlier call to the rules for a tool's name. A model can \
        invent one that breaks them, and every later request then fails.",
    source: Some("OpenAI's error messages and botocore 1.45.8, 2026-12"),
    examples: [
        r#"{model: "gpt-5", input: [{role: "user", content: "Tide?"}, {type: "function_call", call_id: "a", name: "functions.f", arguments: "{}"}, {type: "function_call_output", call_id: "a", output: "7"}]}"#,
        r#"{model: "gpt-5", input: [{role: "user", content: "Tide?"}, {type: "function_call", call_id: "a", name: "f", arguments: "{}"}, {type: "function_call_output", call_id: "a", output: "7"}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    for dialect in pasted.among(&[OPENAI, BEDROCK].concat()) {
        let rules = &toolroom_dialect::capabilities(dialect).names;
        for (path, call) in pasted.calls() {
            if let Some(c) = call.name.chars().find(|&c| !rules.allows(c)) {
                let words = format!("The name `{}` holds `{c}`, which {dialect} does not take", call.name);
                report.add(set.severity_at_home(), &[dialect], None, words).at_place(path);
            }
        }
    }
}
