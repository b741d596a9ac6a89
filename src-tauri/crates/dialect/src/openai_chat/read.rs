use toolroom_json::Json;

use super::decode::blocks;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    reader.parsed.settings.output_limit = body.any(&["max_completion_tokens", "max_tokens"]).as_u32();
    reader.sampling(body);
    reader.effort(&body["reasoning_effort"]);
    let format = &body["response_format"]["json_schema"];
    reader.output(format, &format["schema"]);
    for message in body["messages"].items() {
        let content = &message["content"];
        match message["role"].text() {
            "system" | "developer" => reader.system(content),
            "user" => reader.message(content),
            "assistant" => blocks(message).into_iter().for_each(|block| reader.block(block)),
            "tool" => reader.result(message["tool_call_id"].text(), content, false),
            role => match reader.waiting_call(message["name"].text()).filter(|_| role == "function") {
                Some(call) => reader.result(&call, content, false),
                None => reader.unknown_role(role, content),
            },
        }
    }
    let read = [
        "max_completion_tokens",
        "max_tokens",
        "reasoning_effort",
        "response_format",
        "messages",
        "functions",
        "function_call",
        "temperature",
        "top_p",
        "parallel_tool_calls",
    ];
    if !format["schema"].is_object() {
        reader.keep_rest(&["response_format"], &body["response_format"], &[]);
    }
    if body.has("function_call") {
        reader.tool_choice(&body["function_call"]);
    }
    reader.keep_rest(&[], body, &read);
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    let messages = body.get("messages")?;
    let is_own =
        |message: &Json| message.has("tool_calls") || matches!(message["role"].text(), "tool" | "developer");
    let is_typical = messages.first()["role"].text() == "system"
        || messages.items().iter().any(is_own)
        || body["tools"].items().iter().any(|tool| tool.has("function"));
    Some(if is_typical { Likeness::Likely } else { Likeness::Possible })
}

pub(super) fn tools(element: &Json, _: bool) -> Option<Vec<ToolEntry>> {
    element["function"].is_object().then(|| vec![ToolEntry::Function(element["function"].clone())])
}
