use toolroom_json::Json;

use super::decode::{OUTPUT_ONLY, blocks};
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    reader.output_limit(body.any(&["max_completion_tokens", "max_tokens"]));
    reader.sampling(body);
    reader.parallel_calls(&body["parallel_tool_calls"]);
    reader.effort(&body["reasoning_effort"]);
    reader.tool_choice(&body["function_call"]);
    let format = &body["response_format"]["json_schema"];
    reader.output(format, &format["schema"], &[&body["response_format"]["type"]]);
    for message in reader.account.items(&body["messages"]) {
        let content = &message["content"];
        match reader.account.text(&message["role"]) {
            "system" | "developer" => reader.system(content),
            "user" => reader.message(content),
            "assistant" => read_reply(message, reader),
            "tool" => {
                let call = reader.account.text(&message["tool_call_id"]);
                reader.repeated_name(call, &message["name"]);
                reader.result(call, content, false)
            }
            "function" => match reader.waiting_call(reader.account.text(&message["name"])) {
                Some(call) => reader.result(&call, content, false),
                None => reader.unknown_role(message),
            },
            _ => reader.unknown_role(message),
        }
    }
}

fn read_reply(message: &Json, reader: &mut RequestReader) {
    blocks(message).into_iter().for_each(|block| reader.block(&Json::Null, block));
    for (key, value) in message.members() {
        if key != "content" && !OUTPUT_ONLY.contains(&key.as_str()) {
            reader.account.take(value);
        }
    }
    let thinking = message["content"].items().iter().filter(|part| part["type"].text() == "thinking");
    thinking.for_each(|part| _ = reader.account.take(part));
    // The blocks have the text. This names the parts that are something else.
    reader.text(&message["content"]);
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
    if element["custom"].is_object() {
        return Some(vec![ToolEntry::Provided(element.clone())]);
    }
    let function = Some(&element["function"]).filter(|function| function.is_object())?;
    Some(vec![
        ToolEntry::Function(function.clone()),
        ToolEntry::Beside(element.without(&["type", "function"])),
    ])
}
