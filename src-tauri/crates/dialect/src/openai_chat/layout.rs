use toolroom_json::Json;

use crate::layout::{Layout, Part};

pub(super) const LAYOUT: Layout = Layout {
    history: "messages",
    content: "content",
    calls: Some("tool_calls"),
    part,
    wrappers: &["function"],
    schema_at: &[&["parameters"]],
};

fn part(item: &Json) -> Option<Part<'_>> {
    let function = &item["function"];
    if function.is_object() {
        return Some(Part::Call {
            id: &item["id"],
            name: &function["name"],
            arguments: &function["arguments"],
            is_signed: false,
        });
    }
    (item["role"].text() == "tool").then(|| Part::Result {
        call: &item["tool_call_id"],
        name: &item["name"],
        content: &item["content"],
        is_error: false,
    })
}
