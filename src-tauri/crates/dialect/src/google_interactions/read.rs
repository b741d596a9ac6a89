use toolroom_json::Json;
use toolroom_model::catalog::Dialect;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::Likeness;

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    let config = &body["generation_config"];
    reader.tool_choice(&config["tool_choice"]);
    reader.sampling(config);
    reader.output_limit(&config["max_output_tokens"]);
    reader.effort(&config["thinking_level"]);
    let format = body["response_format"].first();
    reader.output(&Json::Null, &format["schema"], &[&format["type"], &format["mime_type"]]);
    reader.system(&body["system_instruction"]);
    reader.account.items(&body["input"]).iter().for_each(|step| read_step(step, reader));
    reader.keep_rest(&["generation_config"], config);
}

fn read_step(step: &Json, reader: &mut RequestReader) {
    let content = &step["content"];
    match (step["type"].text(), step["role"].text()) {
        ("function_result", _) => {
            let account = &reader.account;
            let (call, is_error) = (account.text(&step["call_id"]), account.flag(&step["is_error"]));
            reader.repeated_name(call, &step["name"]);
            reader.result(call, &step["result"], is_error == Some(true))
        }
        ("user_input", _) | (_, "user") => {
            let results = content.items().iter().filter(|part| part["type"].text() == "function_result");
            results.for_each(|result| read_step(result, reader));
            reader.message(content);
        }
        (_, "model") => reader.reply_text(content),
        ("system_input", _) => reader.leave_out(step, "a change of tools in mid-conversation".to_owned()),
        ("" | "text" | "image" | "audio" | "video" | "document", _) => reader.message(step),
        _ => reader.block(step, block(step)),
    }
    [&step["type"], &step["role"]].into_iter().for_each(|read| _ = reader.account.take(read));
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    let input = body.get("input").filter(|input| !input.is_null())?;
    let is_own =
        |step: &Json| matches!(step["type"].text(), "user_input" | "model_output" | "function_result");
    let is_typical =
        body.has("generation_config") || body.has("system_instruction") || input.items().iter().any(is_own);
    if is_typical { Some(Likeness::Likely) } else { Likeness::by_model(body, Dialect::GoogleInteractions) }
}
