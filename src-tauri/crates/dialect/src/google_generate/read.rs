use toolroom_json::Json;
use toolroom_model::catalog;
use toolroom_model::catalog::Dialect;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

/// Google takes each field in camel case or in snake case.
pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    const CONFIG: [&str; 2] = ["generationConfig", "generation_config"];
    const TOOL_CONFIG: [&str; 2] = ["toolConfig", "tool_config"];
    const CALLING: [&str; 2] = ["functionCallingConfig", "function_calling_config"];
    const SYSTEM: [&str; 2] = ["systemInstruction", "system_instruction"];
    const LIMIT: [&str; 2] = ["maxOutputTokens", "max_output_tokens"];
    const SCHEMA: [&str; 4] =
        ["responseJsonSchema", "response_json_schema", "responseSchema", "response_schema"];
    let config = body.any(&CONFIG);
    reader.tool_choice(body.any(&TOOL_CONFIG).any(&CALLING));
    reader.sampling(config);
    reader.parsed.settings.output_limit = config.any(&LIMIT).as_u32();
    reader.effort(&config["thinkingConfig"]["thinkingLevel"]);
    reader.output(&Json::Null, config.any(&SCHEMA));
    let system = body.any(&SYSTEM);
    reader.system(system.get("parts").unwrap_or(system));
    for content in body["contents"].items() {
        let parts = content.get("parts").unwrap_or(content).items();
        if content["role"].text() == "model" {
            parts.iter().for_each(|part| reader.block(block(part)));
            continue;
        }
        let mut rest = Vec::new();
        for part in parts {
            match part.any(&["functionResponse", "function_response"]) {
                Json::Null => rest.push(part.clone()),
                result => {
                    let call = reader.waiting_call(result["name"].text());
                    let call = result["id"]
                        .as_str()
                        .filter(|id| reader.has_call(id))
                        .or(call.as_deref())
                        .unwrap_or_default();
                    match result["response"].members() {
                        [(key, text @ Json::String(_))] if key == "output" || key == "error" => {
                            reader.result(call, text, key == "error")
                        }
                        _ => reader.result(call, &result["response"], false),
                    }
                }
            }
        }
        reader.message(&rest.into());
    }
    // With a schema, the encoder writes the media type itself.
    let media_type: &[_] =
        if config.any(&SCHEMA).is_object() { &["responseMimeType", "response_mime_type"] } else { &[] };
    let read =
        [&LIMIT[..], &SCHEMA, media_type, &["temperature", "topP", "top_p", "thinkingConfig"]].concat();
    reader.keep_rest(&["generationConfig"], config, &read);
    reader.keep_rest(&["generationConfig", "thinkingConfig"], &config["thinkingConfig"], &["thinkingLevel"]);
    reader.keep_rest(&["toolConfig"], body.any(&TOOL_CONFIG), &CALLING);
    reader.keep_rest(&[], body, &[&CONFIG[..], &TOOL_CONFIG, &SYSTEM, &["contents"]].concat());
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    body.has("contents").then_some(Likeness::Certain)
}

/// One element can hold several functions, and names each of Google's own tools by a key.
pub(super) fn tools(element: &Json, is_expected: bool) -> Option<Vec<ToolEntry>> {
    const FUNCTIONS: [&str; 2] = ["functionDeclarations", "function_declarations"];
    let (functions, rest) = (element.any(&FUNCTIONS), element.without(&FUNCTIONS));
    let own: Vec<_> = rest.members().iter().filter(|(_, options)| !options.is_null()).collect();
    let is_other_shape =
        !element.is_object() || ["type", "name", "properties", "function"].iter().any(|key| element.has(key));
    let is_known = |key: &str| catalog::offer_for(Dialect::GoogleGenerate, key).is_some();
    if functions.is_null() && (is_other_shape || !is_expected && !own.iter().all(|(key, _)| is_known(key))) {
        return None;
    }
    let provided = own.into_iter().map(|member| ToolEntry::Provided(Json::Object(vec![member.clone()])));
    Some(functions.items().iter().cloned().map(ToolEntry::Function).chain(provided).collect())
}
