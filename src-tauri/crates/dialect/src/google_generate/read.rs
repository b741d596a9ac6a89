use toolroom_json::Json;
use toolroom_model::catalog;
use toolroom_model::catalog::Dialect;

use super::decode::block;
use crate::reader::RequestReader;
use crate::recognise::{Likeness, ToolEntry};

/// Google takes each field in camel case or in snake case. Its SDKs take all but the history in one `config`.
pub(super) fn read(body: &Json, reader: &mut RequestReader) {
    const SCHEMA: [&str; 4] =
        ["responseJsonSchema", "response_json_schema", "responseSchema", "response_schema"];
    let (outer, generation) =
        (body.get("config").unwrap_or(body), body.any(&["generationConfig", "generation_config"]));
    let config = body.get("config").unwrap_or(generation);
    let (tool_config, thinking) =
        (outer.any(&["toolConfig", "tool_config"]), config.any(&["thinkingConfig", "thinking_config"]));
    reader.tool_choice(tool_config.any(&["functionCallingConfig", "function_calling_config"]));
    reader.sampling(config);
    reader.output_limit(config.any(&["maxOutputTokens", "max_output_tokens"]));
    reader.effort(thinking.any(&["thinkingLevel", "thinking_level"]));
    reader.output(
        &Json::Null,
        config.any(&SCHEMA),
        &[config.any(&["responseMimeType", "response_mime_type"])],
    );
    let system = outer.any(&["systemInstruction", "system_instruction"]);
    reader.system(system.get("parts").unwrap_or(system));
    reader.account.take(&system["role"]);
    for content in reader.account.items(&body["contents"]) {
        let parts = content.get("parts").unwrap_or(content);
        if content["role"].text() == "model" {
            parts.items().iter().for_each(|part| reader.block(part, block(part)));
        } else {
            let results =
                parts.items().iter().map(|part| part.any(&["functionResponse", "function_response"]));
            results.filter(|result| result.is_object()).for_each(|result| read_result(result, reader));
            reader.message(parts);
        }
        if matches!(content["role"].text(), "model" | "user" | "function" | "tool") {
            reader.account.take(&content["role"]);
        }
    }
    reader.keep_rest(&["generationConfig", "thinkingConfig"], thinking);
    reader.keep_rest(&["generationConfig"], generation);
    reader.keep_rest(&["toolConfig"], tool_config);
    // Its other fields may be for the SDK alone, so none is sent on.
    reader.account.open(&body["config"]);
}

fn read_result(result: &Json, reader: &mut RequestReader) {
    let waiting = reader.waiting_call(result["name"].text());
    let id = result["id"].as_str().filter(|id| reader.has_call(id));
    let call =
        id.inspect(|_| _ = reader.account.take(&result["id"])).or(waiting.as_deref()).unwrap_or_default();
    let (value, is_error) = match result["response"].members() {
        [(key, text @ Json::String(_))] if key == "output" || key == "error" => (text, key == "error"),
        _ => (&result["response"], false),
    };
    reader.repeated_name(call, &result["name"]);
    reader.result_with(call, value, &result["parts"], is_error);
}

pub(super) fn likeness(body: &Json) -> Option<Likeness> {
    body.has("contents").then_some(Likeness::Certain)
}

/// One element can hold several functions, and names each of Google's own tools by a key.
pub(super) fn tools(element: &Json, is_expected: bool) -> Option<Vec<ToolEntry>> {
    const FUNCTIONS: [&str; 2] = ["functionDeclarations", "function_declarations"];
    /// Older tools, and those of Vertex AI, which the gallery does not have.
    const NOT_OFFERED: [&str; 3] = ["googleSearchRetrieval", "retrieval", "enterpriseWebSearch"];
    let (functions, rest) = (element.any(&FUNCTIONS), element.without(&FUNCTIONS));
    let own: Vec<_> = rest.members().iter().filter(|(_, options)| !options.is_null()).collect();
    let is_other_shape =
        !element.is_object() || ["type", "name", "properties", "function"].iter().any(|key| element.has(key));
    let is_known = |key: &str| {
        let offered = catalog::gallery().iter().filter(|offer| offer.dialect == Dialect::GoogleGenerate);
        let mut known = offered.map(|offer| offer.id.as_str()).chain(NOT_OFFERED);
        known.any(|known| known.eq_ignore_ascii_case(&key.replace('_', "")))
    };
    if functions.is_null() && (is_other_shape || !is_expected && !own.iter().all(|(key, _)| is_known(key))) {
        return None;
    }
    let provided = own.into_iter().map(|member| ToolEntry::Provided(Json::Object(vec![member.clone()])));
    Some(functions.items().iter().cloned().map(ToolEntry::Function).chain(provided).collect())
}
