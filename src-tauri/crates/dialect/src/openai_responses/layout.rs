use toolroom_json::Json;

use crate::layout::{Layout, Part};

pub(super) const LAYOUT: Layout = Layout {
    history: "input",
    content: "content",
    calls: None,
    part,
    // A namespace holds a list of tools.
    wrappers: &["tools"],
    schema_at: &[&["parameters"]],
};

fn part(item: &Json) -> Option<Part<'_>> {
    let id = item.any(&["call_id", "id"]);
    let name = &item["name"];
    match item["type"].text() {
        "function_call" => Some(Part::Call { id, name, arguments: &item["arguments"], is_signed: false }),
        "function_call_output" => {
            Some(Part::Result { call: id, name, content: &item["output"], is_error: false })
        }
        _ => None,
    }
}
