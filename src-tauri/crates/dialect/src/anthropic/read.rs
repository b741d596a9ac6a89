use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Content;
use toolroom_model::setup::Thinking;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    let settings = &mut reader.parsed.settings;
    settings.output_limit = body["max_tokens"].as_u32();
    settings.one_call = body["tool_choice"]["disable_parallel_tool_use"].is_true();
    settings.cache_history = body.has("cache_control");
    settings.cache_system = body["system"].items().iter().any(|block| block.has("cache_control"));
    reader.sampling(body);
    reader.cache_lifetimes(
        body["system"].items().iter().map(|block| &block["cache_control"]),
        [&body["cache_control"]].into_iter(),
    );
    thinking(&["thinking"], &body["thinking"], reader);
    reader.keep_rest(&["output_config"], &body["output_config"], &["effort", "format"]);
    reader.effort(&body["output_config"]["effort"]);
    let format = body["output_config"].get("format").unwrap_or(&body["output_format"]);
    reader.output(format, &format["schema"]);
    reader.system(&body["system"]);
    for message in body["messages"].items() {
        let content = &message["content"];
        match (message["role"].text(), content) {
            ("assistant", Json::String(text)) => reader.block(Content::Text(text.clone()).into()),
            ("assistant", _) => content.items().iter().for_each(|item| reader.block(block(item))),
            ("user", _) => {
                let (results, rest): (Vec<_>, Vec<_>) =
                    content.items().iter().cloned().partition(|item| item["type"].text() == "tool_result");
                for result in &results {
                    reader.result(
                        result["tool_use_id"].text(),
                        &result["content"],
                        result["is_error"].is_true(),
                    );
                }
                reader.message(&rest.into());
            }
            ("system", _) => reader.system(content),
            (role, _) => reader.unknown_role(role, content),
        }
    }
    reader.keep_rest(
        &[],
        body,
        &[
            "max_tokens",
            "temperature",
            "top_p",
            "system",
            "messages",
            "output_config",
            "output_format",
            "cache_control",
            "thinking",
        ],
    );
}

/// `path` leads to `thinking` from the body.
pub(crate) fn thinking(path: &[&str], thinking: &Json, reader: &mut RequestReader) {
    let settings = &mut reader.parsed.settings;
    settings.thinking = match (thinking["type"].text(), thinking["budget_tokens"].as_u32()) {
        ("enabled", Some(budget)) => Some(Thinking::Budget(budget)),
        ("adaptive", _) => Some(Thinking::Adaptive),
        ("disabled", _) => Some(Thinking::Disabled),
        _ => None,
    };
    let understood: &[_] = if settings.thinking.is_some() { &["type", "budget_tokens"] } else { &[] };
    reader.keep_rest(path, thinking, understood);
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
