//! Kinds of refusal: schemas that nothing satisfies, other drafts, the SDKs' types, order, and Claude on a host.

use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_model::catalog::Dialect;
use toolroom_schema::Severity;
use toolroom_testing::{encode, setup};

use super::judge_for;

/// Each error and warning of these rules, as its severity, its rule and its place.
fn found(input: &Value, target: &str, rules: &str) -> Vec<String> {
    let targets: Vec<_> = target.split_whitespace().map(|id| id.parse().unwrap()).collect();
    let findings = judge_for(&import(&input.to_string(), None).unwrap(), &targets);
    let wanted = findings
        .iter()
        .filter(|one| one.severity != Severity::Advice && (rules.is_empty() || rules.contains(one.rule)));
    let place = |one: &crate::LintFinding| one.place.clone().or(one.pointer.clone()).unwrap_or_default();
    wanted.map(|one| format!("{} {} {}", one.severity, one.rule, place(one)).trim_end().to_owned()).collect()
}

fn taking(parameter: &Value) -> Value {
    let schema =
        json!({"type": "object", "properties": {"a": parameter}, "$defs": {"Word": {"type": "string"}}});
    json!({"name": "book_berth", "description": "Reserve a place.", "input_schema": schema})
}

#[test]
fn what_nothing_satisfies_is_an_error_at_its_keyword() {
    let closed =
        |name: &str| json!({"properties": {name: {}}, "required": [name], "additionalProperties": false});
    for (schema, keyword) in [
        (json!({"type": "array", "items": {"type": "integer"}, "enum": [1, 2]}), "/enum"),
        (json!({"anyOf": [{"type": "string"}, {"type": "null", "enum": ["port"]}]}), "/anyOf/1/enum"),
        (json!({"type": "integer", "enum": ["1"]}), "/enum"),
        (json!({"type": "string", "enum": []}), "/enum"),
        (json!({"type": "string", "const": 1}), "/const"),
        (json!({"const": "a", "enum": ["b"]}), "/const"),
        (json!({"type": "number", "minimum": 2, "maximum": 1}), "/minimum"),
        (json!({"type": "number", "exclusiveMinimum": 1, "maximum": 1}), "/exclusiveMinimum"),
        (json!({"type": "integer", "minimum": 0.1, "maximum": 0.9}), "/minimum"),
        (json!({"type": "integer", "minimum": 1, "maximum": 9, "multipleOf": 10}), "/minimum"),
        (json!({"type": "string", "minLength": 3, "maxLength": 2}), "/minLength"),
        (json!({"type": "array", "items": {"enum": [1]}, "uniqueItems": true, "minItems": 2}), "/minItems"),
        (json!({"type": "object", "required": ["b"], "additionalProperties": false}), "/required"),
        (json!({"type": "object", "properties": {"b": false}, "required": ["b"]}), "/required"),
        (json!({"allOf": [closed("b"), closed("c")]}), ""),
        (json!({"$ref": "#/$defs/Word", "type": "object"}), "/type"),
        (json!({"type": "object", "anyOf": [{"type": "string"}, {"type": "null"}]}), "/anyOf"),
        (json!({"oneOf": [{"type": "string"}, {"type": "string"}]}), "/oneOf"),
    ] {
        let expected = [format!("error unsatisfiable /properties/a{keyword}")];
        assert_eq!(found(&taking(&schema), "", "unsatisfiable"), expected, "{schema}");
    }
}

#[test]
fn what_something_satisfies_is_no_error() {
    for schema in [
        json!({"type": "number", "minimum": 1, "maximum": 1}),
        json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}),
        json!({"type": "integer", "minimum": -9007199254740991_i64, "maximum": 9007199254740991_i64}),
        json!({"type": "number", "enum": [1, 2.5]}),
        json!({"type": "string", "nullable": true, "enum": ["a", null]}),
        json!({"anyOf": [{"not": {}}, {"type": "string"}]}),
        json!({"not": {"minimum": 2, "maximum": 1}}),
        json!({"allOf": [{"type": "number"}, {"type": "integer"}]}),
    ] {
        assert_eq!(found(&taking(&schema), "", "unsatisfiable"), [""; 0], "{schema}");
    }
    let partly = taking(&json!({"type": "string", "enum": ["a", null]}));
    assert_eq!(found(&partly, "", "unsatisfiable"), ["warning unsatisfiable /properties/a/enum"]);
}

#[test]
fn a_draft_7_tuple_is_refused_where_draft_2020_is_read_and_is_converted_for_sending() {
    let mut tool = taking(&json!({"type": "array", "items": [{"type": "number"}], "additionalItems": false}));
    tool["input_schema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    for target in ["anthropic", "openai-chat", "bedrock", "foundry"] {
        assert_eq!(found(&tool, target, ""), ["error schema-draft /properties/a/items"], "{target}");
    }
    assert_eq!(found(&tool, "claude-code", ""), ["error target-limit /properties/a/items"]);
    assert_eq!(found(&tool, "vscode google-generate", ""), [""; 0]);
    let project = import(&tool.to_string(), None).unwrap().project;
    let body: Value = serde_json::from_str(&encode(&setup(&project, Dialect::Anthropic), &[]).body).unwrap();
    assert_eq!(
        body["tools"][0]["input_schema"]["properties"]["a"],
        json!({"type": "array", "prefixItems": [{"type": "number"}], "items": false})
    );
}

#[test]
fn an_output_schema_is_judged_too() {
    let giving = |output| json!({"name": "f", "inputSchema": {"type": "object", "properties": {}}, "outputSchema": output});
    let list = giving(json!({"type": "array", "items": {}}));
    assert_eq!(found(&list, "", ""), ["warning output-schema outputSchema"]);
    assert_eq!(found(&list, "cursor", ""), ["error target-limit"]);
    let broken = giving(
        json!({"type": "object", "properties": {"a": {"type": "int"}, "b": {"minimum": 2, "maximum": 1}}}),
    );
    assert_eq!(
        found(&broken, "", ""),
        [
            "error output-schema outputSchema/properties/a/type",
            "error output-schema outputSchema/properties/b/minimum"
        ]
    );
}

#[test]
fn a_root_without_a_type_concerns_each_target_in_its_own_way() {
    let tool = json!({"name": "f", "description": "Find it.", "parameters": {"properties": {}, "additionalProperties": false}});
    assert_eq!(found(&tool, "openai-chat", ""), ["warning root-not-object /type"]);
    assert_eq!(found(&tool, "bedrock", ""), ["error root-not-object /type"]);
    ["deepseek", "vscode"]
        .iter()
        .for_each(|target| assert_eq!(found(&tool, target, ""), ["error target-limit"]));
    assert_eq!(found(&tool, "google-generate", ""), [""; 0]);
}

#[test]
fn the_items_of_responses_are_held_to_the_sdks_types_and_to_their_order() {
    let reasoning = json!({"type": "reasoning", "id": "rs_1", "summary": []});
    let call = json!({"type": "function_call", "call_id": "a", "name": "f", "arguments": "{}"});
    let with = |item: &Value, field: &str, value: Option<Value>| {
        let mut item = item.as_object().unwrap().clone();
        item.shift_remove(field);
        item.extend(value.map(|value| (field.to_owned(), value)));
        Value::from(item)
    };
    let said = |role, kind| json!({"role": role, "content": [{"type": kind, "text": "Hm."}]});
    for (first, second, expected) in [
        (reasoning.clone(), call.clone(), None),
        (
            with(&reasoning, "status", Some(Value::Null)),
            call.clone(),
            Some("warning request-shape input.1.status"),
        ),
        (with(&reasoning, "summary", None), call.clone(), Some("error request-shape input.1")),
        (reasoning.clone(), with(&call, "name", None), Some("error request-shape input.2")),
        (reasoning.clone(), with(&call, "name", Some("".into())), Some("error request-shape input.2")),
        (
            reasoning.clone(),
            with(&call, "arguments", Some(json!({}))),
            Some("error request-shape input.2.arguments"),
        ),
        (reasoning.clone(), with(&call, "id", Some("call_1".into())), Some("error item-id input.2")),
        (said("user", "text"), call.clone(), Some("error request-shape input.1.content.0.type")),
        (said("assistant", "input_text"), call.clone(), Some("error item-order input.1")),
        (said("assistant", "output_text"), call.clone(), None),
        (json!({"type": "telepathy"}), call.clone(), Some("warning request-shape input.1.type")),
    ] {
        let result = json!({"type": "function_call_output", "call_id": "a", "output": "7"});
        let request =
            json!({"model": "gpt-5", "input": [{"role": "user", "content": "Tide?"}, first, second, result]});
        assert_eq!(found(&request, "", ""), Vec::from_iter(expected), "{request}");
    }
    let lone = json!({"model": "gpt-5", "input": [reasoning, {"role": "user", "content": "Tide?"}]});
    assert_eq!(found(&lone, "", ""), ["error item-order input.0"]);
}

#[test]
fn a_compatible_server_gets_a_warning_where_openai_gets_an_error() {
    let asking =
        |model| json!({"model": model, "messages": [{"role": "user", "content": [{"text": "Tide?"}]}]});
    assert_eq!(found(&asking("gpt-4o"), "", "request-shape"), ["error request-shape messages.0.content.0"]);
    assert_eq!(found(&asking("qwen3"), "", "request-shape"), ["warning request-shape messages.0.content.0"]);
}

#[test]
fn text_before_thinking_is_the_only_finding_for_that_request() {
    let thinking = json!({"type": "thinking", "thinking": "Look it up.", "signature": "c2ln"});
    let reply = json!({"role": "assistant", "content": [{"type": "text", "text": "One moment."}, thinking, {"type": "text", "text": "B4"}]});
    let user = json!({"role": "user", "content": "Where?"});
    let request = json!({"model": "claude-sonnet-4-5", "max_tokens": 4000, "thinking": {"type": "enabled", "budget_tokens": 2000}, "messages": [user, reply, user]});
    assert_eq!(found(&request, "", ""), ["error item-order messages.1.content.0"]);
}

#[test]
fn gemini_takes_either_case_and_no_other_providers_roles() {
    let call =
        json!({"role": "model", "parts": [{"function_call": {"name": "f"}, "thought_signature": "c2ln"}]});
    let result = |response| json!({"role": "user", "parts": {"functionResponse": {"name": "f", "response": response}}});
    let user = json!({"role": "user", "parts": [{"text": "Tide?"}]});
    let judged = |contents| found(&json!({"contents": contents}), "", "request-shape item-order");
    assert_eq!(judged(json!([user, call, result(json!({}))])), [""; 0]);
    assert_eq!(judged(json!([call, result(json!({}))])), ["error item-order contents.0.parts.0"]);
    assert_eq!(
        judged(json!([user, call, result(json!([7]))])),
        ["error request-shape contents.2.parts.0.functionResponse.response"]
    );
    assert_eq!(
        judged(json!([user, {"role": "assistant", "parts": [{"text": "Six."}]}, user])),
        ["error request-shape contents.1.role"]
    );
}

#[test]
fn claude_on_bedrock_is_held_to_claudes_rules_and_nova_is_not() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "array", "items": {"type": "string"}, "maxItems": 3}}});
    let spec =
        json!({"name": "f", "description": "Find it.", "strict": true, "inputSchema": {"json": schema}});
    let asking = |model: &str, cache_points: usize| {
        let point =
            json!({"role": "user", "content": [{"text": "Tide?"}, {"cachePoint": {"type": "default"}}]});
        let messages = vec![point; cache_points];
        json!({"modelId": model, "messages": messages, "inferenceConfig": {"temperature": 0.2}, "toolConfig": {"tools": [{"toolSpec": spec}]}})
    };
    assert_eq!(
        found(&asking("us.anthropic.claude-opus-4-7", 5), "bedrock", ""),
        [
            "error strict-open-object",
            "error strict-keyword /properties/a/maxItems",
            "error cache-point messages.4.content.1",
            "error request-setting"
        ]
    );
    assert_eq!(found(&asking("us.amazon.nova-pro-v1:0", 1), "bedrock", ""), [""; 0]);
}
