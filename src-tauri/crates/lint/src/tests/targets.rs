//! Findings for hosts and clients, and the providers' rules that came from the same reports.

use serde_json::{Value, json};
use toolroom_formats::import::{Imported, import};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::setup::Provider;
use toolroom_schema::Severity;
use toolroom_schema::Severity::{Advice, Error, Warning};
use toolroom_testing::{encode, setup};

use super::judge_for;
use crate::{Linter, Scope};

fn tool(properties: Value) -> Value {
    json!({"name": "do_thing", "description": "Use when asked.", "input_schema": {"type": "object", "properties": properties}})
}

fn strict(properties: Value) -> Value {
    let mut tool = tool(properties);
    tool["strict"] = true.into();
    tool["input_schema"]["required"] = json!(["a"]);
    tool["input_schema"]["additionalProperties"] = false.into();
    tool
}

fn read(input: &Value) -> Imported {
    import(&input.to_string(), None).unwrap()
}

/// The severity and the pointer of each error and warning for one target.
fn found(input: &Value, target: &str) -> Vec<(Severity, String)> {
    let findings = judge_for(&read(input), &[target.parse().unwrap()]);
    let serious = findings.iter().filter(|finding| finding.severity != Advice);
    serious.map(|finding| (finding.severity, finding.pointer.clone().unwrap_or_default())).collect()
}

#[track_caller]
fn check(input: &Value, target: &str, expected: &[(Severity, &str)]) {
    let expected: Vec<_> = expected.iter().map(|(severity, at)| (*severity, (*at).to_owned())).collect();
    assert_eq!(found(input, target), expected, "{target}");
}

fn fixed_safely(input: &Value, target: &str) -> Value {
    let mut project = read(input).project;
    Linter::default()
        .fix_safely(&mut project, Scope { targets: &[target.parse().unwrap()], ..Scope::default() });
    project.tools[0].schema.0.clone()
}

#[test]
fn fault_object_without_properties() {
    let input = json!({"name": "who_am_i", "input_schema": {"type": "object"}});
    ["openai-chat", "openai-responses", "azure"]
        .iter()
        .for_each(|target| check(&input, target, &[(Error, "")]));
    check(&input, "anthropic", &[]);
    assert_eq!(fixed_safely(&input, "openai-chat"), json!({"type": "object", "properties": {}}));
}

#[test]
fn fault_pattern_unicode_property() {
    let with = |pattern| tool(json!({"name": {"type": "string", "pattern": pattern}}));
    check(&with(r"^\p{L}+$"), "openai-responses", &[(Error, "/properties/name/pattern")]);
    check(&with(r"^\\p{2}$"), "openai-responses", &[]);
}

#[test]
fn fault_empty_string_enum() {
    let input = tool(json!({"colour": {"type": "string", "enum": ["", "red"]}}));
    check(&input, "google-generate", &[(Warning, "/properties/colour/enum/0")]);
    let openapi = json!({"functionDeclarations": [{"name": "f", "parameters": input["input_schema"]}]});
    check(&openapi, "vertex", &[(Error, "/properties/colour/enum/0")]);
}

#[test]
fn fault_boolean_property_schema() {
    let input = tool(json!({"value": true}));
    check(&input, "claude-code", &[(Warning, "/properties/value")]);
    check(&input, "gemini-cli", &[(Error, "/properties/value")]);
    assert_eq!(fixed_safely(&input, "claude-code")["properties"], json!({"value": {}}));
}

#[test]
fn fault_description_cut_by_client() {
    let mut input = tool(json!({}));
    input["description"] = format!("{}Up to here.Never pass a future date.", "x".repeat(4085)).into();
    let findings = judge_for(&read(&input), &["claude-code".parse().unwrap()]);
    assert_eq!((findings[0].severity, findings[0].rule), (Warning, "client-rewrite"));
    assert!(findings[0].message.ends_with("Up to here.”. The model never sees the last 25 characters"));
    check(&input, "codex", &[]);
}

#[test]
fn fault_bedrock_empty_description() {
    let schema = json!({"json": {"type": "object", "properties": {}}});
    let empty =
        json!({"tools": [{"toolSpec": {"name": "ping_buoy", "description": "", "inputSchema": schema}}]});
    check(&empty, "bedrock", &[(Error, "")]);
    check(&empty, "bedrock-converse", &[(Error, "")]);
    check(
        &json!({"tools": [{"toolSpec": {"name": "ping_buoy", "inputSchema": schema}}]}),
        "bedrock",
        &[(Warning, "")],
    );
}

#[test]
fn fault_llama_cpp_large_max_length() {
    let nested = |most: u32| {
        tool(
            json!({"report": {"type": "object", "properties": {"body": {"type": "string", "maxLength": most}}}}),
        )
    };
    check(&nested(2000), "llama-cpp", &[(Warning, "/properties/report/properties/body/maxLength")]);
    check(&nested(1999), "llama-cpp", &[]);
}

#[test]
fn fault_xai_slash_in_enum() {
    let input = tool(json!({"type": {"type": "string", "enum": ["image/png", "image/svg+xml"]}}));
    check(&input, "xai", &[(Error, "/properties/type/enum")]);
    check(&input, "mistral", &[]);
}

#[test]
fn a_mistake_in_a_schema_concerns_every_target_and_a_providers_rule_only_those_that_follow_it() {
    let input = tool(json!({"a": {"type": "strng"}, "b": {"type": "array"}}));
    let targets = ["ollama", "azure", "anthropic"].map(|id| id.parse().unwrap());
    let findings = judge_for(&read(&input), &targets);
    let of = |rule| serde_json::to_value(findings.iter().find(|finding| finding.rule == rule)).unwrap();
    assert_eq!(of("invalid-schema")["targets"], json!(["anthropic", "azure", "ollama"]));
    assert_eq!(of("array-without-items")["targets"], json!(["azure"]));
    assert_eq!(of("array-without-items")["dialects"], json!(["openai-responses", "openai-chat"]));
}

#[test]
fn a_limit_that_is_unconfirmed_is_a_warning_that_says_so() {
    let mut input = tool(json!({}));
    input["description"] = "Long. ".repeat(200).into();
    let findings = judge_for(&read(&input), &["azure".parse().unwrap()]);
    assert!(findings[0].severity == Warning && findings[0].message.ends_with("This is unconfirmed"));
}

#[test]
fn claudes_strict_takes_no_any_of_beside_a_type() {
    let input = strict(json!({"a": {"type": "string", "anyOf": [{"format": "date"}, {"format": "time"}]}}));
    check(&input, "anthropic", &[(Error, "/properties/a/anyOf")]);
    assert_eq!(
        fixed_safely(&input, "anthropic")["properties"]["a"],
        json!({"anyOf": [{"type": "string", "format": "date"}, {"type": "string", "format": "time"}]})
    );
}

#[test]
fn nullable_is_refused_from_claude_5_6_on() {
    let tools = [strict(json!({"a": {"type": "string", "nullable": true}}))];
    for (model, severity) in
        [("claude-opus-5-6", Error), ("claude-sonnet-4-5-20250929", Warning), ("claude-opus-5", Warning)]
    {
        let request = json!({"model": model, "messages": [], "tools": tools});
        check(&request, "anthropic", &[(severity, "/properties/a/nullable")]);
        let body = encode(&setup(&read(&request).project, Dialect::Anthropic), &[]).body;
        assert_eq!(body.contains("nullable"), severity == Warning);
    }
}

#[test]
fn a_long_enum_has_a_limit_on_its_characters_only_past_250_values() {
    let with = |count| {
        strict(
            json!({"a": {"type": "string", "enum": (0..count).map(|n| format!("{n:070}")).collect::<Value>()}}),
        )
    };
    check(&with(251), "openai-chat", &[(Error, "/properties/a/enum")]);
    check(&with(250), "openai-chat", &[]);
}

#[test]
fn a_hyphen_in_a_parameters_name_is_refused_only_under_parameters() {
    let schema = json!({"type": "object", "properties": {"from-port": {"type": "string"}}});
    let under = |field: &str| json!({"functionDeclarations": [{"name": "f", field: schema}]});
    check(&under("parameters"), "google-generate", &[(Error, "/properties/from-port")]);
    check(&under("parametersJsonSchema"), "google-generate", &[]);
}

#[test]
fn behind_openrouter_the_rules_are_those_of_the_models_maker() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "integer", "minimum": 1}}, "additionalProperties": false});
    let tools =
        json!([{"type": "function", "function": {"name": "f", "strict": true, "parameters": schema}}]);
    for (model, expected) in [
        ("openai/gpt-5.4", &[(Error, "/properties/a")][..]),
        ("anthropic/claude-opus-5", &[(Error, "/properties/a/minimum")]),
        ("meta-llama/llama-4-scout", &[]),
    ] {
        let request = json!({"model": model, "messages": [], "tools": tools});
        check(&request, "openrouter", expected);
        let provider =
            Provider { host: Some("openrouter".into()), ..Provider::speaking(Dialect::OpenaiChat) };
        let body = encode(&read(&request).project.setup(&Models::with(&[]), Some(provider), None), &[]).body;
        assert_eq!(body.contains("\"null\""), model.starts_with("openai/"), "{model}");
    }
}
