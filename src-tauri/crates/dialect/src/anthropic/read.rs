use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::setup::Thinking;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    let settings = &mut reader.parsed.settings;
    settings.one_call = reader.account.flag(&body["tool_choice"]["disable_parallel_tool_use"]) == Some(true);
    settings.cache_history = body.has("cache_control");
    settings.cache_system = body["system"].items().iter().any(|block| block.has("cache_control"));
    reader.output_limit(&body["max_tokens"]);
    reader.sampling(body);
    thinking(&["thinking"], &body["thinking"], reader);
    reader.effort(&body["output_config"]["effort"]);
    let format = body["output_config"].get("format").unwrap_or(&body["output_format"]);
    reader.output(format, &format["schema"], &[&format["type"]]);
    reader.keep_rest(&["output_config"], &body["output_config"]);
    reader.system(&body["system"]);
    reader.cache_lifetimes(
        body["system"].items().iter().map(|block| &block["cache_control"]),
        [&body["cache_control"]].into_iter(),
    );
    for message in reader.account.items(&body["messages"]) {
        let content = &message["content"];
        match (reader.account.text(&message["role"]), content) {
            ("assistant", Json::String(_)) => reader.reply_text(content),
            ("assistant", _) => content.items().iter().for_each(|item| reader.block(item, block(item))),
            ("user", _) => {
                let results = content.items().iter().filter(|item| item["type"].text() == "tool_result");
                results.for_each(|result| read_result(result, reader));
                reader.message(content);
            }
            ("system", _) => reader.system(content),
            _ => reader.unknown_role(message),
        }
    }
}

fn read_result(result: &Json, reader: &mut RequestReader) {
    let account = &reader.account;
    // The call has the toolset's name too.
    [&result["type"], &result["toolset_name"]].into_iter().for_each(|implied| _ = account.take(implied));
    let (call, is_error) = (account.text(&result["tool_use_id"]), account.flag(&result["is_error"]));
    reader.result(call, &result["content"], is_error == Some(true));
}

/// `path` leads to `thinking` from the body.
pub(crate) fn thinking(path: &[&str], thinking: &Json, reader: &mut RequestReader) {
    let mode = match thinking["type"].text() {
        "enabled" => reader.account.count(&thinking["budget_tokens"]).map(Thinking::Budget),
        "adaptive" => Some(Thinking::Adaptive),
        "disabled" => Some(Thinking::Disabled),
        _ => None,
    };
    reader.parsed.settings.thinking = mode.inspect(|_| _ = reader.account.take(&thinking["type"]));
    reader.keep_rest(path, thinking);
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    let mut blocks = body.get("messages")?.items().iter().flat_map(|message| message["content"].items());
    let is_typical = body.has("system")
        || body["tools"].items().iter().any(|tool| tool.has("input_schema"))
        || blocks.any(|block| matches!(block["type"].text(), "tool_use" | "tool_result"));
    if is_typical { Some(Likeness::Likely) } else { Likeness::by_model(body, Dialect::Anthropic) }
}

pub(super) fn tools(element: &Json, _: bool) -> Option<Vec<ToolEntry>> {
    element.has("input_schema").then(|| vec![ToolEntry::Function(element.clone())])
}
