use std::collections::HashSet;

use toolroom_json::Json;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "item-id",
    group: Group::Request,
    title: "An item's id that Responses refuses",
    reason: "An item's `id` is the one that OpenAI gave it, and is not its `call_id`. It can be left out, \
        except from reasoning that OpenAI has stored.",
    source: Some("OpenAI's error messages, 2026-12"),
    examples: [
        r#"{model: "gpt-5", input: [{role: "user", content: "Tide?"}, {type: "function_call", call_id: "a", id: "call_1", name: "f", arguments: "{}"}, {type: "function_call_output", call_id: "a", output: "7"}]}"#,
        r#"{model: "gpt-5", input: [{role: "user", content: "Tide?"}, {type: "function_call", call_id: "a", id: "fc_1", name: "f", arguments: "{}"}, {type: "function_call_output", call_id: "a", output: "7"}]}"#,
    ],
    check: Check::Set(check),
};

/// How the id of each type of item starts.
const STARTS: [(&str, &str); 4] =
    [("message", "msg"), ("function_call", "fc"), ("custom_tool_call", "ctc"), ("reasoning", "rs")];

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted().filter(|pasted| pasted.dialect == Some(Dialect::OpenaiResponses)) else {
        return;
    };
    let (is_unstored, mut seen) = (pasted.body["store"] == Json::Bool(false), HashSet::new());
    for (message, item) in pasted.items() {
        let (Some(id), type_name) = (item["id"].as_str(), item["type"].text()) else { continue };
        let words = match STARTS.iter().find(|(own, _)| *own == type_name) {
            Some((_, start)) if !id.starts_with(start) => {
                format!("The id `{id}` must start with `{start}`, or be left out")
            }
            _ if !seen.insert(id) => format!("An earlier item has the id `{id}` too"),
            _ if is_unstored && type_name == "reasoning" && item["encrypted_content"].is_null() => {
                "With `store: false`, reasoning must come back with its `encrypted_content`".to_owned()
            }
            _ => continue,
        };
        report.add(set.severity_at_home(), &[Dialect::OpenaiResponses], None, words).at_place(&message.path);
    }
}
