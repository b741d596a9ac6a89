use toolroom_json::Json;

use crate::layout::{Layout, Part};

pub(super) const LAYOUT: Layout = Layout {
    history: "contents",
    content: "parts",
    calls: None,
    part,
    wrappers: &["functionDeclarations", "function_declarations"],
    schema_at: &[&["parameters"], &["parametersJsonSchema"], &["parameters_json_schema"]],
};

fn part(part: &Json) -> Option<Part<'_>> {
    // A whole message with a `function_call` is in the older form of Chat Completions.
    let call = part.any(&["functionCall", "function_call"]);
    if call.is_object() && !part.has("role") {
        let is_signed = !part.any(&["thoughtSignature", "thought_signature"]).is_null();
        return Some(Part::Call {
            id: &call["id"],
            name: &call["name"],
            arguments: &call["args"],
            is_signed,
        });
    }
    let result = part.any(&["functionResponse", "function_response"]);
    result.is_object().then(|| Part::Result {
        call: &result["id"],
        name: &result["name"],
        content: &result["response"],
        is_error: false,
    })
}
