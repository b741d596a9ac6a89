use toolroom_json::{Json, object};
use toolroom_model::setup::ToolChoice;

use super::decode::block;
use crate::anthropic;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

/// The type and the value of a block or an event.
pub(super) fn member(union: &Json) -> (&str, &Json) {
    let present = union.members().iter().find(|(_, value)| !value.is_null());
    present.map_or(("", &Json::Null), |(key, value)| (key, value))
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    let mut blocks = body.get("messages")?.items().iter().flat_map(|message| message["content"].items());
    let is_own = ["modelId", "toolConfig", "inferenceConfig"].iter().any(|key| body.has(key))
        || blocks.any(|block| !block.has("type") && matches!(member(block).0, "toolUse" | "toolResult"));
    let is_untyped = |blocks: &Json| blocks.first().has("text") && !blocks.first().has("type");
    let is_typical = is_untyped(&body["messages"].first()["content"]) && !body.has("model");
    (is_own || is_typical).then_some(Likeness::Certain)
}

pub(super) fn tools(element: &Json, _: bool) -> Option<Vec<ToolEntry>> {
    Some(vec![match member(element) {
        ("toolSpec", spec) => {
            let mut declaration = spec.clone();
            declaration.set("inputSchema", spec["inputSchema"]["json"].clone());
            ToolEntry::Function(declaration)
        }
        ("systemTool", _) => ToolEntry::Provided(element.clone()),
        ("cachePoint", _) => ToolEntry::Breakpoint,
        _ => return None,
    }])
}

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    let (config, own_fields, output) =
        (&body["inferenceConfig"], &body["additionalModelRequestFields"], &body["outputConfig"]);
    reader.parsed.model = body["modelId"].as_str().map(str::to_owned);
    let settings = &mut reader.parsed.settings;
    settings.output_limit = config["maxTokens"].as_u32();
    settings.tool_choice = match member(&body["toolConfig"]["toolChoice"]) {
        ("any", _) => ToolChoice::Any,
        ("tool", tool) => ToolChoice::Tool(tool["name"].text().to_owned()),
        _ => ToolChoice::Auto,
    };
    let (system, is_cached) = without_breakpoints(&body["system"]);
    settings.cache_system = is_cached;
    reader.sampling(config);
    let prefix = body["toolConfig"]["tools"].items().iter().chain(body["system"].items());
    let history = body["messages"].items().iter().flat_map(|message| message["content"].items());
    reader.cache_lifetimes(prefix.map(|item| &item["cachePoint"]), history.map(|item| &item["cachePoint"]));
    anthropic::read_thinking(&["additionalModelRequestFields", "thinking"], &own_fields["thinking"], reader);
    reader.effort(&output["effort"]);
    let format = &output["textFormat"]["structure"]["jsonSchema"];
    match format["schema"].as_str().map(Json::parse) {
        Some(Ok(schema)) => reader.output(format, &schema),
        Some(Err(error)) => {
            reader.leave_out(format!("the output format, whose schema is not JSON ({error})"))
        }
        None => {}
    }
    reader.system(&system.into());
    body["messages"].items().iter().for_each(|message| read_message(message, reader));
    reader.keep_rest(&["inferenceConfig"], config, &["maxTokens", "temperature", "topP"]);
    reader.keep_rest(&["additionalModelRequestFields"], own_fields, &["thinking"]);
    let read = [
        "modelId",
        "messages",
        "system",
        "toolConfig",
        "inferenceConfig",
        "additionalModelRequestFields",
        "outputConfig",
    ];
    reader.keep_rest(&[], body, &read);
}

/// The blocks other than breakpoints, and whether there was one.
fn without_breakpoints(blocks: &Json) -> (Vec<Json>, bool) {
    let kept: Vec<_> = blocks.items().iter().filter(|block| !block.has("cachePoint")).cloned().collect();
    let had_one = kept.len() < blocks.items().len();
    (kept, had_one)
}

fn read_message(message: &Json, reader: &mut RequestReader) {
    let (blocks, is_cached) = without_breakpoints(&message["content"]);
    reader.parsed.settings.cache_history |= is_cached;
    match message["role"].text() {
        "assistant" => blocks.iter().for_each(|item| reader.block(block(item))),
        "user" => {
            let (results, rest): (Vec<_>, Vec<_>) =
                blocks.into_iter().partition(|block| block.has("toolResult"));
            for result in results.iter().map(|block| &block["toolResult"]) {
                let parts: Vec<_> = result["content"].items().iter().map(typed_part).collect();
                reader.result(result["toolUseId"].text(), &parts.into(), result["status"].text() == "error");
            }
            reader.message(&Vec::from_iter(rest.iter().map(typed_part)).into());
        }
        "system" => reader.system(&blocks.into()),
        role => reader.unknown_role(role, &blocks.into()),
    }
}

/// A part of a message or a result with a `type`, as the other dialects write it.
fn typed_part(part: &Json) -> Json {
    match member(part) {
        ("text", text) => object! {"type": "text", "text": text.text()},
        ("json", value) => object! {"type": "text", "text": value.compact()},
        ("image", image) => object! {
            "type": "image",
            "media_type": format!("image/{}", image["format"].text()),
            "data": image["source"]["bytes"].as_str(),
        },
        ("searchResult", found) => {
            let mut part = found.clone();
            part.set("type", "search_result");
            part
        }
        (kind, _) => object! {"type": kind},
    }
}
