use toolroom_json::Json;

use crate::layout::{Layout, Part};

pub(super) const LAYOUT: Layout = Layout {
    history: "messages",
    content: "content",
    calls: None,
    part,
    wrappers: &[],
    schema_at: &[&["input_schema"]],
};

fn part(block: &Json) -> Option<Part<'_>> {
    let name = &block["name"];
    match block["type"].text() {
        "tool_use" => {
            Some(Part::Call { id: &block["id"], name, arguments: &block["input"], is_signed: false })
        }
        "tool_result" => Some(Part::Result {
            call: &block["tool_use_id"],
            name,
            content: &block["content"],
            is_error: block["is_error"].is_true(),
        }),
        _ => None,
    }
}
