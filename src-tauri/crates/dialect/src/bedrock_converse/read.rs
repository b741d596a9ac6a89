use toolroom_json::Json;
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
    let key = ["toolSpec", "systemTool", "cachePoint"].into_iter().find(|key| element.has(key))?;
    let entry = match key {
        "toolSpec" => ToolEntry::Function(element[key].clone()),
        "systemTool" => return Some(vec![ToolEntry::Provided(element.clone())]),
        _ => ToolEntry::Breakpoint,
    };
    Some(vec![entry, ToolEntry::Beside(element.without(&[key]))])
}

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    let (config, own_fields, output) =
        (&body["inferenceConfig"], &body["additionalModelRequestFields"], &body["outputConfig"]);
    let (account, settings) = (&reader.account, &mut reader.parsed.settings);
    settings.tool_choice = match member(&body["toolConfig"]["toolChoice"]) {
        ("tool", tool) => ToolChoice::Tool(account.text(&tool["name"]).to_owned()),
        (mode @ ("any" | "auto"), nothing) => {
            account.open(nothing);
            if mode == "any" { ToolChoice::Any } else { ToolChoice::Auto }
        }
        _ => ToolChoice::Auto,
    };
    let history = || body["messages"].items().iter().flat_map(|message| message["content"].items());
    settings.cache_system = body["system"].items().iter().any(|block| block.has("cachePoint"));
    settings.cache_history = history().any(|block| block.has("cachePoint"));
    reader.parsed.model = account.string(&body["modelId"]).map(str::to_owned).or(reader.parsed.model.take());
    reader.output_limit(&config["maxTokens"]);
    reader.sampling(config);
    let prefix = body["toolConfig"]["tools"].items().iter().chain(body["system"].items());
    reader.cache_lifetimes(prefix.map(|item| &item["cachePoint"]), history().map(|item| &item["cachePoint"]));
    anthropic::read_thinking(&["additionalModelRequestFields", "thinking"], &own_fields["thinking"], reader);
    reader.effort(&output["effort"]);
    let format = &output["textFormat"]["structure"]["jsonSchema"];
    match format["schema"].as_str().map(Json::parse) {
        Some(Ok(schema)) => {
            reader.output(format, &schema, &[&format["schema"], &output["textFormat"]["type"]])
        }
        Some(Err(error)) => {
            let what = format!("the output format, whose schema is not JSON ({error})");
            reader.leave_out(&output["textFormat"], what)
        }
        None => {}
    }
    reader.system(&body["system"]);
    reader.account.items(&body["messages"]).iter().for_each(|message| read_message(message, reader));
    for key in ["inferenceConfig", "additionalModelRequestFields", "outputConfig", "toolConfig"] {
        reader.keep_rest(&[key], &body[key]);
    }
}

fn read_message(message: &Json, reader: &mut RequestReader) {
    let content = &message["content"];
    match reader.account.text(&message["role"]) {
        "assistant" => {
            for item in content.items().iter().filter(|item| !item.has("cachePoint")) {
                // Text is the one block that has no raw form.
                if item.is_object() && !item.has("text") {
                    reader.block(item, block(item))
                } else {
                    reader.reply_text(item)
                }
            }
        }
        "user" => {
            for result in
                content.items().iter().map(|block| &block["toolResult"]).filter(|one| one.is_object())
            {
                let (call, status) =
                    (reader.account.text(&result["toolUseId"]), reader.account.text(&result["status"]));
                reader.result_with(call, &Json::Null, &result["content"], status == "error");
            }
            reader.message(content);
        }
        "system" => reader.system(content),
        _ => reader.unknown_role(message),
    }
}
