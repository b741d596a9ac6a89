use toolroom_json::{Json, object};

use crate::decode::{Assembly, PARTIAL};

/// An event is its payload under its type, as the AWS SDKs hand it out. Only calls and results have a start event.
pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    let (kind, event) = super::read::member(event);
    match kind {
        "contentBlockStart" => block(assembly, event).merge(&event["start"]),
        "contentBlockDelta" => add_delta(block(assembly, event), &event["delta"]),
        "messageStop" => {
            assembly.body.set("stopReason", event["stopReason"].clone());
            assembly.ended = true;
        }
        "metadata" => assembly.body.set("usage", event["usage"].clone()),
        "messageStart" | "contentBlockStop" => {}
        _ => assembly.pass_over(kind),
    }
}

fn block<'a>(assembly: &'a mut Assembly, event: &Json) -> &'a mut Json {
    let blocks = assembly.body.entry("output").entry("message").entry("content");
    let next = blocks.items().len();
    blocks.item(*assembly.slots.entry(event["contentBlockIndex"].compact()).or_insert(next))
}

fn add_delta(block: &mut Json, delta: &Json) {
    match super::read::member(delta) {
        ("text", more) if block.has("citationsContent") => {
            block.entry("citationsContent").entry("content").item(0).entry("text").append(more.text())
        }
        ("text", more) => block.entry("text").append(more.text()),
        ("citation", citation) => {
            if !block.has("citationsContent") {
                *block = object! {"citationsContent": object! {"content": vec![object! {"text": block["text"].text()}]}};
            }
            block.entry("citationsContent").entry("citations").list().push(citation.clone());
        }
        ("toolUse", more) => block.entry("toolUse").entry(PARTIAL).append(more["input"].text()),
        ("toolResult", parts) => {
            block.entry("toolResult").entry("content").list().extend(parts.items().iter().cloned())
        }
        ("reasoningContent", more) if more.has("redactedContent") => {
            block.entry("reasoningContent").merge(more)
        }
        ("reasoningContent", more) => {
            let reasoning = block.entry("reasoningContent").entry("reasoningText");
            // The text is required even where only a signature comes.
            reasoning.entry("text").append(more["text"].text());
            more["signature"].as_str().into_iter().for_each(|more| reasoning.entry("signature").append(more));
        }
        (kind, more) => block.entry(kind).merge(more),
    }
}
