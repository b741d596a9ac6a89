use toolroom_json::Json;

use crate::layout::{Layout, Part};

pub(super) const LAYOUT: Layout = Layout {
    history: "input",
    content: "content",
    calls: None,
    part,
    wrappers: &[],
    schema_at: &[&["parameters"]],
};

fn part(step: &Json) -> Option<Part<'_>> {
    let name = &step["name"];
    match step["type"].text() {
        "function_call" => {
            Some(Part::Call { id: &step["id"], name, arguments: &step["arguments"], is_signed: false })
        }
        "function_result" => Some(Part::Result {
            call: &step["call_id"],
            name,
            content: &step["result"],
            is_error: step["is_error"].is_true(),
        }),
        _ => None,
    }
}
