//! Nothing of an input is lost in silence: each leaf of it is in the export, or is named in a note.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};
use toolroom_json::{Json, JsonText};
use toolroom_model::catalog::Dialect;
use toolroom_model::request::Request;
use toolroom_model::tool::to_mcp;
use toolroom_testing::{encode, setup, shared_data};

use super::{Imported, import};
use crate::export::left_out_of_mcp;

/// These say what kind of thing an object is or where it stands, and an export may say that by its shape.
const MARKERS: [&str; 3] = ["type", "role", "index"];
/// These mean nothing in a request without tools.
const FOR_TOOLS: [&str; 2] = ["tool_choice", "parallel_tool_calls"];
/// These say how a reply travels, which the connection decides.
const TRANSPORT: [&str; 3] = ["stream", "stream_options", "store"];
/// A request without one of these means the same.
const DEFAULTS: [(&str, &str); 15] = [
    ("strict", "false"),
    ("defer_loading", "false"),
    ("allowed_callers", "direct"),
    ("tool_choice", "auto"),
    ("function_call", "auto"),
    ("mode", "auto"),
    ("parallel_tool_calls", "true"),
    ("disable_parallel_tool_use", "false"),
    ("is_error", "false"),
    ("status", "success"),
    ("status", "completed"),
    ("detail", "auto"),
    ("ttl", "5m"),
    ("enabled", "false"),
    ("nullable", "false"),
];

/// Calls `visit` with each leaf that says something, and with the keys and types on the way to it.
fn each_leaf<'a>(value: &'a Json, way: &mut Vec<&'a str>, visit: &mut dyn FnMut(&[&'a str], &Json)) {
    match value {
        Json::Array(items) => items.iter().for_each(|item| each_leaf(item, way, visit)),
        Json::Object(members) => {
            for (key, member) in members {
                way.extend([value["type"].text(), key]);
                each_leaf(member, way, visit);
                way.truncate(way.len() - 2);
            }
        }
        Json::Null => {}
        Json::String(text) if text.trim().is_empty() => {}
        _ => visit(way, value),
    }
}

fn plain(leaf: &Json) -> String {
    match leaf {
        Json::Number(digits) => digits.parse::<f64>().unwrap().to_string(),
        Json::String(text) if text.starts_with('{') => {
            Json::parse(text).map_or(text.clone(), |json| json.compact())
        }
        // Mistral's word for it.
        Json::String(text) if text.eq_ignore_ascii_case("any") => "required".to_owned(),
        _ => leaf.text_or_json().trim().to_lowercase(),
    }
}

/// The paths of the leaves of `input` that are neither in `export` nor in `notes`.
fn lost(input: &Json, export: &str, notes: &str) -> Vec<String> {
    let (mut values, mut flags, mut texts) = (HashSet::new(), HashSet::new(), String::new());
    let mut keep = |way: &[&str], leaf: &Json| {
        flags.insert((way.last().map(|key| key.to_lowercase().replace('_', "")), plain(leaf)));
        values.insert(plain(leaf));
        texts.extend([leaf.text(), "\n"]);
    };
    each_leaf(&JsonText::stored(export).unwrap().json(), &mut Vec::new(), &mut keep);
    let named: HashSet<_> = notes
        .split('`')
        .skip(1)
        .step_by(2)
        .filter_map(|path| path.trim_end_matches("[]").rsplit('.').next())
        .collect();
    let mut lost = Vec::new();
    each_leaf(input, &mut Vec::new(), &mut |way, leaf| {
        let (key, value) = (*way.last().unwrap(), plain(leaf));
        // Texts are joined, and a result that was an object may be the text of one.
        let is_in_text = || texts.contains(leaf.text_or_json().trim()) || texts.contains(&leaf.compact());
        let is_exported = match leaf {
            Json::Bool(_) => {
                flags.contains(&(Some(key.to_lowercase().replace('_', "")), value.clone()))
                    || texts.contains(&format!("\"{key}\":{value}"))
            }
            _ => values.contains(&value) || is_in_text(),
        };
        let is_implied = MARKERS.contains(&key)
            || TRANSPORT.contains(&way[1])
            || FOR_TOOLS.contains(&way[1]) && input["tools"].items().is_empty()
            || DEFAULTS.contains(&(key, &value));
        if !(is_exported || is_implied || way.iter().any(|name| named.contains(name))) {
            lost.push(way.iter().skip(1).step_by(2).copied().collect::<Vec<_>>().join("."));
        }
    });
    lost
}

/// Imports `input`, exports it in its own form, and gives what is lost on the way. No dialect means MCP.
fn lost_on_the_way(input: &Json, dialect: Option<Dialect>, is_request: bool) -> Vec<String> {
    let Imported { project, steps, mut notes, .. } =
        match import(&input.compact(), dialect.filter(|_| is_request)) {
            Ok(imported) => imported,
            Err(why) => return vec![format!("refused: {why}")],
        };
    let Some(dialect) = dialect else {
        notes.extend(left_out_of_mcp(&project.tools));
        return lost(input, &to_mcp(&project.tools), &notes.join(" "));
    };
    let setup = setup(&project, dialect);
    let encoded = match is_request {
        true => encode(&setup, &steps),
        false => toolroom_lint::encode_tools(&Request { setup: &setup, steps: &[] }),
    };
    notes.extend(encoded.notes.iter().map(|note| note.message.clone()));
    // Some dialects have the model in the address.
    let input = input.get("generateContentRequest").unwrap_or(input);
    let input = if input.is_object() { &input.without(&["model", "modelId"]) } else { input };
    lost(input, &encoded.body, &notes.join(" "))
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_tool_list_and_request_imports_and_each_leaf_is_exported_or_noted() {
    let (mut losses, mut count) = (BTreeMap::<_, Vec<_>>::new(), 0);
    let files = ["tools", "exchanges", "large"]
        .into_iter()
        .flat_map(|folder| shared_data(folder).read_dir().unwrap());
    for path in files.map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let is_lines = path.extension().is_some_and(|extension| extension == "jsonl");
        for record in if is_lines { text.lines().collect() } else { vec![&*text] } {
            let record = JsonText::stored(record).unwrap().json();
            let dialect = record["dialect"].as_str().map(|name| name.parse::<Dialect>().unwrap());
            for place in lost_on_the_way(record.any(&["request", "tools"]), dialect, record.has("request")) {
                losses.entry(place).or_default().push(record["id"].text().to_owned());
            }
            count += 1;
        }
    }
    let listed: Vec<_> =
        losses.iter().map(|(place, ids)| format!("{place}: {} times, as in {}", ids.len(), ids[0])).collect();
    assert!(listed.is_empty() && count > 5000, "{}", listed.join("\n"));
}

fn imported(input: &Value) -> Imported {
    import(&input.to_string(), None).unwrap()
}

#[test]
fn a_field_that_no_reader_knows_is_named_wherever_it_stands() {
    let text = json!({"type": "text", "text": "Q", "odd": 1});
    for (request, named) in [
        (
            json!({"messages": [{"role": "user", "content": [text], "name": "Ada"}]}),
            "`messages[].content[].odd` and `messages[].name`",
        ),
        (
            json!({"system": [text], "messages": [], "tool_choice": {"type": "any", "odd": 1}}),
            "`system[].odd` and `tool_choice.odd`",
        ),
        (
            json!({"input": [{"type": "function_call_output", "call_id": "c", "output": "6", "odd": 1}]}),
            "`input[].odd`",
        ),
        (
            json!({"contents": [{"parts": [{"text": "Q", "odd": 1}]}], "config": {"odd": 1}}),
            "`contents[].parts[].odd` and `config.odd`",
        ),
        (json!({"input": [{"type": "user_input", "content": [text]}]}), "`input[].content[].odd`"),
        (
            json!({"modelId": "m", "messages": [{"role": "user", "content": [{"text": "Q"}], "odd": 1}]}),
            "`messages[].odd`",
        ),
    ] {
        assert_eq!(imported(&request).notes, [format!("Left out of the request: {named}.")]);
    }
}

#[test]
fn a_setting_of_the_wrong_type_or_without_a_form_goes_back_as_it_came() {
    let request = json!({"input": "Q", "max_output_tokens": "90", "tool_choice": {"type": "web_search"}});
    let kept = &imported(&request).project.settings.extra_fields[&Dialect::OpenaiResponses];
    assert_eq!(*kept, r#"{"max_output_tokens": "90", "tool_choice": {"type": "web_search"}}"#);
}

#[test]
fn what_stands_beside_a_function_is_kept_or_named() {
    let function = json!({"name": "a", "parameters": {"type": "object"}, "defer_loading": "yes"});
    let tool = json!({"type": "function", "function": function, "strict": true, "cache_control": {"type": "ephemeral"}});
    let Imported { project, notes, .. } = imported(&tool);
    assert_eq!(
        notes,
        [
            "Left out of `a`: `defer_loading`.",
            "Left out of `a`, where it stands beside the definition and not in it: `strict`."
        ]
    );
    let body: Value = serde_json::from_str(&encode(&setup(&project, Dialect::OpenaiChat), &[]).body).unwrap();
    assert_eq!(body["tools"][0]["cache_control"], tool["cache_control"]);
}

#[test]
fn a_providers_unusual_tool_does_not_refuse_the_list() {
    let (flat, google) =
        (json!({"type": "function", "name": "a"}), json!({"functionDeclarations": [{"name": "a"}]}));
    for (list, name, dialect) in [
        (
            json!([{"type": "custom", "name": "note", "format": {"type": "text"}}]),
            "note",
            Dialect::OpenaiResponses,
        ),
        (json!([{"type": "namespace", "name": "crm", "tools": [flat]}]), "crm", Dialect::OpenaiResponses),
        (json!([{"type": "custom", "custom": {"name": "note"}}]), "note", Dialect::OpenaiChat),
        (json!([flat, {"type": "tomorrows_tool"}]), "tomorrows_tool", Dialect::OpenaiResponses),
        (json!([{"type": "sonar_20270101", "name": "sonar"}]), "sonar", Dialect::Anthropic),
        (json!([{"google_search": {}}]), "google_search", Dialect::GoogleGenerate),
        (json!([{"googleSearchRetrieval": {}}]), "googleSearchRetrieval", Dialect::GoogleGenerate),
        (json!([google, {"tomorrowsTool": {}}]), "tomorrowsTool", Dialect::GoogleGenerate),
    ] {
        let last = imported(&list).project.tools.pop().unwrap();
        let provided = last.provided.as_ref().unwrap();
        assert_eq!(
            (&*last.name, provided.dialect, Some(&*provided.definition)),
            (name, dialect, list.as_array().unwrap().last())
        );
    }
}

#[test]
fn googles_schema_keeps_its_meaning() {
    let properties = json!({
        "berth": {"type": "INTEGER", "format": "enum", "enum": ["101", "102"]},
        "side": {"anyOf": [{"type": "STRING"}, {"type": "INTEGER"}], "nullable": true},
        "ref": {"ref": "#/defs/boat"},
    });
    let parameters =
        json!({"type": "OBJECT", "properties": properties, "defs": {"boat": {"type": "STRING"}}});
    let tools =
        imported(&json!({"functionDeclarations": [{"name": "a", "parameters": parameters}]})).project.tools;
    let meant = json!({
        "berth": {"type": "integer", "enum": [101, 102]},
        "side": {"anyOf": [{"type": "string"}, {"type": "integer"}, {"type": "null"}]},
        "ref": {"$ref": "#/$defs/boat"},
    });
    assert_eq!(
        *tools[0].schema,
        json!({"type": "object", "properties": meant, "$defs": {"boat": {"type": "string"}}})
    );
}

#[test]
fn an_operations_marks_examples_and_other_bodies_are_kept_or_named() {
    let parameter = json!({"name": "port", "in": "query", "schema": {"type": "string"}, "example": "Hull", "deprecated": true, "style": "form"});
    let content = json!({"multipart/form-data": {"schema": {"properties": {"chart": {}}}}, "application/json": {"schema": {"properties": {"day": {}}}}});
    let operation = json!({"deprecated": true, "tags": ["a"], "parameters": [parameter], "requestBody": {"content": content}});
    let Imported { project, notes, .. } =
        imported(&json!({"openapi": "3.1.0", "paths": {"/a": {"post": operation, "query": operation}}}));
    assert_eq!(
        project.tools[0].schema["properties"],
        json!({"port": {"type": "string", "deprecated": true, "examples": ["Hull"]}, "day": {}})
    );
    assert!(notes[0].ends_with("as are `parameters[].style`, `query` and `tags`."), "{notes:?}");
    assert!(
        notes[1].contains("`multipart/form-data` has another schema") && notes[2].contains("`deprecated`"),
        "{notes:?}"
    );
}

#[test]
fn a_result_over_the_limit_costs_only_itself() {
    let result = |id, text: &str| json!({"role": "tool", "tool_call_id": id, "content": text});
    let Imported { steps, notes, .. } =
        imported(&json!({"messages": [result("a", &"x".repeat(17 << 20)), result("b", "6")]}));
    let kept = [
        ("a", Default::default(), "[A result of 17825792 bytes is left out.]"),
        ("b", Default::default(), "6"),
    ];
    assert_eq!(steps, [toolroom_testing::results(&kept)]);
    assert!(notes[0].starts_with("The result of `a` is over the limit of 16 MiB"));
}

#[test]
fn a_log_that_is_not_read_is_named_with_what_to_bring_instead() {
    for (text, seems) in [
        (
            r#"{"data": [{"traceID": "1", "spans": [{}]}]}"#,
            "Jaeger's own JSON, which Toolroom does not read. Export it as OTLP",
        ),
        (r#"[{"conversations": [{"from": "human"}], "tools": "[]"}]"#, "ShareGPT's format"),
        (r#"{"sessionId": "1", "projectHash": "2", "messages": [{"type": "user"}]}"#, "Gemini CLI"),
        ("interactions:\n- request: {body: !!binary /w==}", "a VCR cassette"),
        (r#"{"messages": [{"from": "human"}]}"#, "Neither a tool nor a message can be read from it"),
    ] {
        let refusal = import(text, None).unwrap_err().to_string();
        assert!(refusal.contains(seems), "{refusal}");
    }
}

#[test]
fn the_notes_of_an_exported_list_are_true_of_that_list() {
    let tool = json!({"name": "a", "input_schema": {"type": "object"}, "strict": true, "input_examples": [{}], "odd": 1});
    let project = imported(&tool).project;
    for dialect in [Dialect::GoogleGenerate, Dialect::GoogleInteractions] {
        let encoded = toolroom_lint::encode_tools(&Request { setup: &setup(&project, dialect), steps: &[] });
        let notes = Vec::from_iter(encoded.notes.iter().map(ToString::to_string)).join("\n");
        assert!(
            notes.contains("dropped: Strict is not in this list")
                && notes.contains("`odd`")
                && !notes.contains("is sent as"),
            "{notes}"
        );
    }
    let lost = ["`odd`", "examples", "strict"]
        .map(|what| format!("MCP has no place for {what}, so that is left out of `a`."));
    assert_eq!(left_out_of_mcp(&project.tools), lost);
}
