use toolroom_json::Json;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry, flat_function};

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    reader.output_limit(&body["max_output_tokens"]);
    reader.sampling(body);
    reader.parallel_calls(&body["parallel_tool_calls"]);
    reader.effort(&body["reasoning"]["effort"]);
    let format = &body["text"]["format"];
    reader.output(format, &format["schema"], &[&format["type"]]);
    reader.system(&body["instructions"]);
    reader.account.items(&body["input"]).iter().for_each(|item| read_item(item, reader));
    reader.keep_rest(&["reasoning"], &body["reasoning"]);
    reader.keep_rest(&["text"], &body["text"]);
}

fn read_item(item: &Json, reader: &mut RequestReader) {
    let (account, content) = (&reader.account, &item["content"]);
    match (account.string(&item["role"]), account.text(&item["type"])) {
        _ if item.as_str().is_some() => reader.message(item),
        (_, "configuration_update") if !item.has("tools") => {
            reader.leave_out(item, "a change of settings in mid-conversation".to_owned())
        }
        (_, "additional_tools" | "configuration_update") => {
            reader.tool_changes(&added_tools(item), item["tools"]["remove"].items())
        }
        (Some("system" | "developer"), _) => reader.system(content),
        (Some("user"), _) => reader.message(content),
        (Some("assistant"), "") => reader.reply_text(content),
        (_, "mcp_approval_response") => {
            let (call, approves) =
                (account.text(&item["approval_request_id"]), account.flag(&item["approve"]));
            reader.result(call, &item["reason"], approves != Some(true))
        }
        (_, kind) if kind.ends_with("_call_output") => {
            // The call has its caller too.
            account.take(&item["caller"]);
            let status =
                Some(&item["status"]).filter(|status| matches!(status.text(), "completed" | "failed"));
            let has_failed = status.is_some_and(|status| account.text(status) == "failed");
            let call = account.text(item.any(&["call_id", "id"]));
            reader.result(call, &item["output"], has_failed)
        }
        (Some("assistant") | None, _) => reader.block(item, block(item)),
        _ => reader.unknown_role(item),
    }
}

/// A tool that takes free text and a namespace of tools have no schema of their own, so they are kept as they are.
pub(super) fn tools(element: &Json, is_expected: bool) -> Option<Vec<ToolEntry>> {
    let is_own = matches!(element["type"].text(), "custom" | "namespace")
        && element.has("name")
        && !element.has("input_schema");
    is_own.then(|| vec![ToolEntry::Provided(element.clone())]).or_else(|| flat_function(element, is_expected))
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
