use toolroom_json::Json;
use toolroom_model::conversation::Content;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::Likeness;

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    reader.parsed.settings.output_limit = body["max_output_tokens"].as_u32();
    reader.sampling(body);
    reader.effort(&body["reasoning"]["effort"]);
    reader.output(&body["text"]["format"], &body["text"]["format"]["schema"]);
    reader.system(&body["instructions"]);
    for item in body["input"].items() {
        match (item["role"].as_str(), item["type"].text()) {
            _ if item.as_str().is_some() => reader.message(item),
            (_, "configuration_update") if !item.has("tools") => {
                reader.leave_out("a change of settings in mid-conversation".to_owned())
            }
            (_, "additional_tools" | "configuration_update") => {
                reader.tool_changes(&added_tools(item), item["tools"]["remove"].items())
            }
            (Some("system" | "developer"), _) => reader.system(&item["content"]),
            (Some("user"), _) => reader.message(&item["content"]),
            (Some("assistant"), "") => {
                let text = reader.text(&item["content"]);
                reader.block(Content::Text(text).into());
            }
            (_, "mcp_approval_response") => {
                reader.result(item["approval_request_id"].text(), &item["reason"], !item["approve"].is_true())
            }
            (_, kind) if kind.ends_with("_call_output") => {
                reader.result(item.any(&["call_id", "id"]).text(), &item["output"], false)
            }
            (Some("assistant") | None, _) => reader.block(block(item)),
            (Some(role), _) => reader.unknown_role(role, &item["content"]),
        }
    }
    reader.keep_rest(&["reasoning"], &body["reasoning"], &["effort"]);
    let has_schema = body["text"]["format"]["schema"].is_object();
    reader.keep_rest(&["text"], &body["text"], if has_schema { &["format"] } else { &[] });
    reader.keep_rest(
        &[],
        body,
        &[
            "max_output_tokens",
            "temperature",
            "top_p",
            "reasoning",
            "text",
            "instructions",
            "input",
            "parallel_tool_calls",
        ],
    );
}

/// The definitions of the tools that an item of the history adds.
pub(crate) fn added_tools(item: &Json) -> Vec<&Json> {
    match item["type"].text() {
        "additional_tools" => item["tools"].items().iter().collect(),
        "configuration_update" => {
            item["tools"]["add"].items().iter().map(|added| &added["definition"]).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    body.has("input").then_some(Likeness::Possible)
}
