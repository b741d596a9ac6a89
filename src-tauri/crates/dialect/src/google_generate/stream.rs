use toolroom_json::Json;

use crate::decode::Assembly;

/// Each event is a partial reply.
pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    assembly.body.merge(&event.without(&["candidates"]));
    assembly.ended |= event["promptFeedback"].has("blockReason");
    let Some(partial) =
        event["candidates"].items().iter().find(|candidate| candidate["index"].as_u32().unwrap_or(0) == 0)
    else {
        return;
    };
    assembly.ended |= partial.has("finishReason");
    let candidate = assembly.item("candidates", &Json::Null);
    candidate.merge(&partial.without(&["content"]));
    let parts = candidate.entry("content").entry("parts").list();
    partial["content"]["parts"].items().iter().for_each(|part| add_part(parts, part));
}

fn add_part(parts: &mut Vec<Json>, part: &Json) {
    // A part with a signature must go back as it came, so it is never joined to another.
    let plain = |part: &Json| part.has("text") && !part.has("thoughtSignature");
    match parts.last_mut() {
        Some(last) if plain(last) && plain(part) && last["thought"] == part["thought"] => {
            last.entry("text").append(part["text"].text())
        }
        Some(last) if last["functionCall"]["willContinue"].is_true() && part.has("functionCall") => {
            continue_call(last.entry("functionCall"), &part["functionCall"]);
        }
        _ if plain(part) && part["text"].text().is_empty() => {}
        _ if part["functionCall"].has("partialArgs") => {
            let mut opened = part.clone();
            continue_call(opened.entry("functionCall"), &part["functionCall"]);
            parts.push(opened);
        }
        _ => parts.push(part.clone()),
    }
}

/// Vertex AI can stream a call's arguments as values at JSONPaths.
fn continue_call(call: &mut Json, fragment: &Json) {
    let mut whole = call.without(&["args", "partialArgs", "willContinue"]);
    let mut arguments = std::mem::take(call.entry("args"));
    for piece in fragment["partialArgs"].items() {
        let slot = at_path(&mut arguments, piece["jsonPath"].text());
        match piece["stringValue"].as_str() {
            Some(more) => slot.append(more),
            None => *slot = piece.any(&["numberValue", "boolValue"]).clone(),
        }
    }
    whole.merge(&toolroom_json::object! {"args": arguments, "willContinue": fragment["willContinue"].is_true().then_some(true)});
    *call = whole;
}

/// The value at a path such as `$.stops[0].town`, made if it is absent.
fn at_path<'a>(root: &'a mut Json, path: &str) -> &'a mut Json {
    let tokens = path.trim_start_matches('$').split(['.', '[']).filter(|token| !token.is_empty());
    tokens.take(toolroom_json::limits::NESTING).fold(root, |value, token| {
        match token.strip_suffix(']').map(str::parse) {
            Some(Ok(index)) => value.item(index),
            _ => value.entry(token.trim_matches([']', '\'', '"'])),
        }
    })
}
