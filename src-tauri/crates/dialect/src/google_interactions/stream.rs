use toolroom_json::Json;

use crate::decode::{Assembly, PARTIAL};

/// The steps are built from the events, since the last event may leave them out.
pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    match event["event_type"].text() {
        "step.start" => assembly.start("steps", &event["index"], &event["step"], "id"),
        "step.delta" => add_delta(assembly.item("steps", &event["index"]), &event["delta"]),
        "interaction.status_update" => assembly.body.set("status", event["status"].clone()),
        "interaction.completed" => {
            let built = assembly.body.has("steps");
            assembly.body.merge(&event["interaction"].without(if built { &["steps"] } else { &[] }));
            assembly.ended = true;
        }
        "interaction.created" | "interaction.start" | "step.stop" => {}
        kind => assembly.pass_over(kind),
    }
}

fn add_delta(step: &mut Json, delta: &Json) {
    match delta["type"].text() {
        "arguments_delta" => step.entry(PARTIAL).append(delta["arguments"].text()),
        "thought_summary" => add_content(step.entry("summary").list(), &delta["content"]),
        "text_annotation" | "text_annotation_delta" => {
            if let Some(text) = step.entry("content").list().last_mut() {
                text.entry("annotations").list().extend(delta["annotations"].items().iter().cloned());
            }
        }
        _ if step["type"].text() == "model_output" => add_content(step.entry("content").list(), delta),
        _ => step.merge(&delta.without(&["type"])),
    }
}

fn add_content(parts: &mut Vec<Json>, part: &Json) {
    match (parts.last_mut().filter(|last| last.has("text")), part["text"].as_str()) {
        (Some(last), Some(more)) => last.entry("text").append(more),
        _ => parts.push(part.clone()),
    }
}
