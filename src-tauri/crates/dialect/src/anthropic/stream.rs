use toolroom_json::Json;

use crate::decode::{Assembly, grow};

/// Blocks are followed by index, since llama.cpp opens parallel calls before it closes any.
pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    let delta = &event["delta"];
    match event["type"].text() {
        "message_start" => {
            assembly.body = event["message"].clone();
            assembly.body.entry("content").list();
        }
        "content_block_start" => assembly.start("content", &event["index"], &event["content_block"], "id"),
        "content_block_delta" => {
            let block = assembly.item("content", &event["index"]);
            match delta.get("citation") {
                Some(citation) => block.entry("citations").list().push(citation.clone()),
                None => grow(block, delta, &["type"]),
            }
        }
        "message_delta" => {
            assembly.body.merge(delta);
            if event.has("usage") {
                assembly.body.entry("usage").merge(&event["usage"]);
            }
        }
        "message_stop" => assembly.ended = true,
        "ping" | "content_block_stop" => {}
        kind => assembly.pass_over(kind),
    }
}
