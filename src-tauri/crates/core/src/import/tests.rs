use serde_json::{Value, json};

use super::import;
use crate::dialect::Dialect;
use crate::testing::{encode, setup, tide_project};

#[test]
fn a_tool_comes_back_from_every_wrapper() {
    let project = tide_project();
    let listed = crate::tool::to_mcp(&project.tools);
    let mut texts = vec![format!(r#"{{"jsonrpc": "2.0", "id": 1, "result": {listed}}}"#), listed];
    for dialect in Dialect::ALL {
        let setup = setup(&project, dialect);
        let list = crate::request::Request { setup: &setup, steps: &[] }.encode_tools().body;
        let first = serde_json::from_str::<Value>(&list).unwrap()[0].to_string();
        let request = encode(&setup, &[crate::testing::message("Hi")]).body;
        assert_eq!(import(&request, None).unwrap().project.dialect, Some(dialect));
        texts.extend([format!(r#"{{"tools": {list}}}"#), list, first, request]);
    }
    for text in texts {
        let imported = import(&text, None).unwrap();
        assert_eq!((&imported.project.tools, imported.notes), (&project.tools, vec![]), "{text}");
    }
}

#[test]
fn fault_wrapper_chat_vs_responses() {
    let pasted = r#"{"tools": [{"type": "function", "function": {"name": "get_tide", "parameters": {"type": "object"}}}],
        "tool_choice": {"type": "function", "function": {"name": "get_tide"}}}"#;
    let project = import(pasted, None).unwrap().project;
    let body: Value =
        serde_json::from_str(&encode(&setup(&project, Dialect::OpenaiResponses), &[]).body).unwrap();
    assert_eq!(
        (&body["tools"][0]["name"], &body["tool_choice"]),
        (&json!("get_tide"), &json!({"type": "function", "name": "get_tide"}))
    );
}

#[test]
fn json_as_people_type_it_gives_the_same_tool() {
    let typed = "// Tides\r\n[{name: 'get_tide', description: 'Next high tide.', /* schema */ parameters:\r\n\
        {type: 'object', properties: {port: {type: 'string'},}, required: ['port']},},]";
    assert_eq!(import(typed, None).unwrap().project.tools, tide_project().tools);
}

#[test]
fn every_change_on_the_way_in_has_a_note() {
    let text = r#"[{"name": "a", "parameters": {"type": "OBJECT", "maximum": 123456789012345678901}}, {"name": "a"},
        {"type": "mcp", "server_label": "x", "authorization": "hunter2"}]"#;
    let imported = import(text, None).unwrap();
    assert_eq!(
        imported.notes,
        [
            "The types in `a` are now in lower case, as JSON Schema has them.",
            "`a` has no schema, so it takes no parameters.",
            "`authorization` of `mcp` is left out: a project holds no secrets.",
            "`a` is taken, so the new tool is named `a_2`.",
            "At /0/parameters/maximum, 123456789012345678901 cannot be held exactly and becomes 1.2345678901234568e+20.",
        ]
    );
    assert!(!imported.project.to_text().contains("hunter2"));
}

#[test]
fn what_is_not_a_tool_is_refused_with_its_cause_and_place() {
    for (text, cause) in [
        ("", "Expected a JSON value at line 1, column 1"),
        ("[\n{\"name\": \"a\" \"x\": 1}]", "Expected comma at line 2"),
        ("[]", "There are no tools in it"),
        ("7", "This is not a tool"),
        (r#"{"city": "Oslo"}"#, "This is not a tool"),
        (r#"[{"name": "a"}, {"input_schema": {}}]"#, "Tool 2: The tool has no `name`"),
        (r#"{"name": "a", "parameters": []}"#, "The schema of `a` is not a JSON object"),
        (&format!("[{}]", r#"{"name": "a"},"#.repeat(10_001)), "10001 tools is over the limit of 10,000"),
    ] {
        let refusal = import(text, None).unwrap_err().0;
        assert!(refusal.starts_with(cause), "{refusal}");
    }
}
