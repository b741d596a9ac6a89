use toolroom_json::Json;

use super::read::member;
use crate::layout::{Layout, Part};

pub(super) const LAYOUT: Layout = Layout {
    history: "messages",
    content: "content",
    calls: None,
    part,
    wrappers: &["toolSpec"],
    schema_at: &[&["inputSchema", "json"]],
};

fn part(block: &Json) -> Option<Part<'_>> {
    match member(block) {
        ("toolUse", call) => Some(Part::Call {
            id: &call["toolUseId"],
            name: &call["name"],
            arguments: &call["input"],
            is_signed: false,
        }),
        ("toolResult", result) => Some(Part::Result {
            call: &result["toolUseId"],
            name: &Json::Null,
            content: &result["content"],
            is_error: result["status"].text() == "error",
        }),
        _ => None,
    }
}
