use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Content;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::Likeness;

pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    let config = &body["generation_config"];
    reader.tool_choice(&config["tool_choice"]);
    reader.sampling(config);
    reader.parsed.settings.output_limit = config["max_output_tokens"].as_u32();
    reader.effort(&config["thinking_level"]);
    reader.output(&Json::Null, &body["response_format"].first()["schema"]);
    reader.system(&body["system_instruction"]);
    body["input"].items().iter().for_each(|step| read_step(step, reader));
    reader.keep_rest(
        &["generation_config"],
        config,
        &["tool_choice", "temperature", "top_p", "max_output_tokens", "thinking_level"],
    );
    reader.keep_rest(&[], body, &["generation_config", "response_format", "system_instruction", "input"]);
}

fn read_step(step: &Json, reader: &mut RequestReader) {
    match (step["type"].text(), step["role"].text()) {
        ("function_result", _) => {
            reader.result(step["call_id"].text(), &step["result"], step["is_error"].is_true())
        }
        ("user_input", _) | (_, "user") => {
            let (results, rest): (Vec<_>, Vec<_>) = step["content"]
                .items()
                .iter()
                .cloned()
                .partition(|part| part["type"].text() == "function_result");
            results.iter().for_each(|result| read_step(result, reader));
            reader.message(&rest.into());
        }
        (_, "model") => {
            let text = reader.text(&step["content"]);
            reader.block(Content::Text(text).into());
        }
        ("system_input", _) => reader.leave_out("a change of tools in mid-conversation".to_owned()),
        ("" | "text" | "image" | "audio" | "video" | "document", _) => reader.message(step),
        _ => reader.block(block(step)),
    }
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    let input = body.get("input").filter(|input| !input.is_null())?;
    let is_own =
        |step: &Json| matches!(step["type"].text(), "user_input" | "model_output" | "function_result");
    let is_typical =
        body.has("generation_config") || body.has("system_instruction") || input.items().iter().any(is_own);
    if is_typical { Some(Likeness::Likely) } else { Likeness::by_model(body, Dialect::GoogleInteractions) }
}
