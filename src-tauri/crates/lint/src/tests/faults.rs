//! Faults that people have reported in other products.

use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_cycle::review::review_call;
use toolroom_formats::import::{Imported, import};
use toolroom_model::catalog::Dialect;
use toolroom_model::catalog::Dialect::*;
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_schema::Severity;
use toolroom_testing::{calls, encode, setup};

use super::judge;
use crate::{FixId, LintFinding};

fn tool(schema: Value) -> Imported {
    import(&json!({"name": "do_thing", "input_schema": schema}).to_string(), None).unwrap()
}

fn with(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn strict(mut schema: Value, required: &[&str]) -> Imported {
    (schema["required"], schema["additionalProperties"]) = (json!(required), json!(false));
    let mut imported = tool(schema);
    imported.project.tool_mut(1).unwrap().options.strict = true;
    imported
}

/// In generateContent's `parameters`.
fn openapi(schema: Value) -> Imported {
    import(&json!({"functionDeclarations": [{"name": "do_thing", "parameters": schema}]}).to_string(), None)
        .unwrap()
}

fn troubles(imported: &Imported) -> Vec<Arc<LintFinding>> {
    judge(imported).into_iter().filter(|finding| finding.severity != Severity::Advice).collect()
}

fn errors(imported: &Imported) -> Vec<(String, Vec<Dialect>)> {
    let found = troubles(imported).into_iter().filter(|finding| finding.severity == Severity::Error);
    found.map(|finding| (finding.pointer.clone().unwrap_or_default(), finding.dialects.clone())).collect()
}

fn at(pointer: &str, dialects: &[Dialect]) -> (String, Vec<Dialect>) {
    (pointer.to_owned(), dialects.to_vec())
}

/// The first finding's fix whose title has these words, applied.
fn fixed(imported: &Imported, words: &str) -> Imported {
    let (finding, mut copy) = (troubles(imported).remove(0), imported.clone());
    finding
        .fixes
        .iter()
        .find(|fix| fix.title.contains(words))
        .unwrap()
        .apply(&mut copy.project, finding.tool_id)
        .unwrap();
    copy
}

/// The first tool's declaration, and the notes.
fn sent(imported: &Imported, dialect: Dialect) -> (Value, String) {
    let encoded = crate::encode_tools(&Request { setup: &setup(&imported.project, dialect), steps: &[] });
    let first = serde_json::from_str::<Value>(&encoded.body).unwrap()[0].take();
    let inner = first.pointer("/functionDeclarations/0").or(first.get("function"));
    (inner.unwrap_or(&first).clone(), encoded.notes.iter().map(|note| format!("{note}\n")).collect())
}

fn accepts(imported: &Imported, dialect: Dialect, arguments: &str) -> bool {
    let step = calls(&[("c", "do_thing", arguments)]);
    let call = step.reply().unwrap().calls().next().unwrap();
    review_call(call, &Request { setup: &setup(&imported.project, dialect), steps: &[] }).is_empty()
}

#[test]
fn fault_array_no_items() {
    let imported = tool(with(json!({"labels": {"type": "array"}})));
    assert_eq!(errors(&imported), [at("/properties/labels", &[OpenaiResponses, OpenaiChat])]);
    assert_eq!(
        fixed(&imported, "allows anything").project.tools[0].schema["properties"]["labels"]["items"],
        json!({})
    );
    assert_eq!(troubles(&imported)[0].rewritten, [OpenaiResponses, OpenaiChat]);
}

#[test]
fn fault_root_anyof() {
    let mut schema = with(json!({"barcode": {"type": "string"}, "postcode": {"type": "string"}}));
    schema["anyOf"] = json!([{"required": ["barcode"]}, {"required": ["postcode"]}]);
    let imported = tool(schema.clone());
    assert_eq!(errors(&imported), [at("/anyOf", &[Anthropic, OpenaiResponses, OpenaiChat])]);
    assert_eq!(sent(&imported, Anthropic).0["input_schema"], schema);
    let loosened = fixed(&imported, "only when sending");
    let (declaration, notes) = sent(&loosened, Anthropic);
    assert!(declaration["input_schema"]["description"].as_str().unwrap().contains("barcode"));
    assert!(declaration["input_schema"].get("anyOf").is_none() && notes.contains("no longer enforced"));
    assert!(!accepts(&loosened, Anthropic, "{}"));
}

#[test]
fn fault_defs_ref() {
    let mut schema = with(json!({"pickup": {"anyOf": [{"$ref": "#/$defs/Stop"}, {"type": "string"}]}}));
    schema["$defs"] = json!({"Stop": with(json!({"town": {"type": "string"}}))});
    assert_eq!(sent(&tool(schema.clone()), GoogleGenerate).0["parametersJsonSchema"], schema);
    assert_eq!(errors(&tool(schema.clone())), []);
    let imported = openapi(schema.clone());
    let (declaration, notes) = sent(&imported, GoogleGenerate);
    assert_eq!(
        declaration["parameters"]["properties"]["pickup"]["anyOf"][0]["properties"]["town"]["type"],
        "STRING"
    );
    assert!(notes.contains("each reference's target in its place"));
    assert_eq!(*imported.project.tools[0].schema, schema);
}

#[test]
fn fault_ref_into_properties() {
    let imported = openapi(with(
        json!({"start": with(json!({"grid": {"type": "string"}})), "stops": {"type": "array", "items": {"$ref": "#/properties/start"}}}),
    ));
    let properties = &sent(&imported, GoogleGenerate).0["parameters"]["properties"];
    assert_eq!(properties["stops"]["items"], properties["start"]);
    let project =
        crate::converted(&imported.project, GoogleGenerate, &toolroom_model::catalog::Models::with(&[]));
    assert_eq!(errors(&Imported { project, ..Imported::default() }), []);
}

#[test]
fn fault_integer_enum() {
    let imported = openapi(with(json!({"speed": {"type": "integer", "enum": [2, 4, 8]}})));
    assert_eq!(errors(&imported), [at("/properties/speed/enum", &[GoogleGenerate])]);
    assert!(sent(&imported, GoogleGenerate).1.contains("sent as `parametersJsonSchema`"));
    assert_eq!(
        [r#"{"speed": 4}"#, r#"{"speed": "4"}"#, r#"{"speed": 3}"#].map(|text| accepts(
            &imported,
            GoogleGenerate,
            text
        )),
        [true, false, false]
    );
}

#[test]
fn fault_enum_without_type() {
    let imported = openapi(with(json!({"leaf": {"enum": ["green", "black"]}})));
    assert_eq!(errors(&imported), [at("/properties/leaf", &[GoogleGenerate])]);
    assert_eq!(troubles(&imported)[0].safe_fix().unwrap().title, "Add `type: string`");
}

#[test]
fn fault_type_list_and_const() {
    let imported =
        openapi(with(json!({"folder": {"type": ["string", "null"]}, "mode": {"const": "append"}})));
    assert_eq!(
        errors(&imported),
        [at("/properties/folder/type", &[GoogleGenerate]), at("/properties/mode/const", &[GoogleGenerate])]
    );
    assert_eq!(
        sent(&imported, GoogleGenerate).0["parameters"]["properties"],
        json!({"folder": {"type": "STRING", "nullable": true}, "mode": {"enum": ["append"], "type": "STRING"}})
    );
}

#[test]
fn fault_format_uri_openai_and_google() {
    let schema = with(json!({"link": {"type": "string", "format": "uri"}}));
    let imported = strict(schema.clone(), &["link"]);
    assert_eq!(errors(&imported), [at("/properties/link/format", &[OpenaiResponses, OpenaiChat])]);
    assert_eq!(
        fixed(&imported, "into the description").project.tools[0].schema["properties"]["link"]["description"],
        "(format: uri)"
    );
    assert!(troubles(&tool(schema.clone())).is_empty());
    let [warning] = &troubles(&openapi(schema))[..] else { panic!("not one finding") };
    assert_eq!((warning.severity, &warning.dialects[..]), (Severity::Warning, &[GoogleGenerate][..]));
    assert!(warning.source.unwrap().contains("2025"));
}

#[test]
fn fault_strict_open_map() {
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let mut imported = strict(with(json!({"prefs": map})), &["prefs"]);
    assert_eq!(sent(&imported, OpenaiChat).0["parameters"]["properties"]["prefs"], map);
    assert_eq!(
        (errors(&fixed(&imported, "strict off")), errors(&fixed(&imported, "list of keys"))),
        (vec![], vec![])
    );
    imported.project.make_strict();
    let (declaration, notes) = sent(&imported, OpenaiResponses);
    assert!(
        declaration["strict"] == false
            && declaration["parameters"]["properties"]["prefs"] == map
            && notes.contains("Strict is left off")
    );
}

#[test]
fn a_map_that_becomes_a_list_keeps_null_and_its_default() {
    let map = json!({"type": ["object", "null"], "additionalProperties": {"type": "string"}, "default": {"a": "b"}});
    let fixed = fixed(&strict(with(json!({"prefs": map})), &["prefs"]), "list of keys");
    let list = &fixed.project.tools[0].schema["properties"]["prefs"];
    assert_eq!(
        (&list["type"], &list["default"]),
        (&json!(["array", "null"]), &json!([{"key": "a", "value": "b"}]))
    );
}

#[test]
fn a_schema_still_needs_a_type_once_it_is_nullable() {
    let mut imported = strict(with(json!({"anything": {"description": "Any value."}})), &[]);
    let findings = judge(&imported);
    let finding = |rule| findings.iter().find(|finding| finding.rule == rule).unwrap();
    assert_eq!(finding("missing-type").rewritten, []);
    let optional = finding("strict-optional");
    FixId::of(optional, &optional.fixes[0]).apply(&findings, &mut imported.project).unwrap();
    assert_eq!(
        errors(&imported),
        [at("/properties/anything/anyOf/0", &[Anthropic, OpenaiResponses, OpenaiChat])]
    );
}

#[test]
fn references_follow_what_many_fixes_move_at_once() {
    let list = json!({"type": "array", "items": {"type": "string"}, "not": {"const": []}});
    let inside = json!({"$ref": "#/properties/tags/items"});
    let imported = strict(with(json!({"tags": list, "first": inside, "last": inside})), &["last"]);
    let properties = sent(&imported, OpenaiChat).0["parameters"]["properties"].take();
    let moved = json!({"$ref": "#/properties/tags/anyOf/0/items"});
    assert_eq!((&properties["first"]["anyOf"][0], &properties["last"]), (&moved, &moved));
}

#[test]
fn fault_strict_optional() {
    let imported = strict(
        with(json!({"flavour": {"type": "string"}, "size": {"type": "string", "enum": ["cup", "bowl"]}})),
        &["flavour"],
    );
    assert_eq!(errors(&imported), [at("/properties/size", &[OpenaiResponses, OpenaiChat])]);
    let (declaration, notes) = sent(&imported, OpenaiChat);
    assert_eq!(
        declaration["parameters"]["properties"]["size"],
        json!({"type": ["string", "null"], "enum": ["cup", "bowl", null]})
    );
    assert!(notes.contains("null means left out") && sent(&imported, Anthropic).1.is_empty());
    assert_eq!(
        [OpenaiChat, Anthropic].map(|dialect| accepts(
            &imported,
            dialect,
            r#"{"flavour": "pea", "size": null}"#
        )),
        [true, false]
    );
}

#[test]
fn fault_strict_request_budget() {
    let schema = json!({"type": "object", "properties": {"unit": {"type": "string"}, "site": {"type": "string"}}, "additionalProperties": false});
    let tools: Value = (0..21)
        .map(|n| json!({"name": format!("read_gauge_{n}"), "input_schema": schema, "strict": true}))
        .collect();
    let found = troubles(&import(&tools.to_string(), None).unwrap());
    let messages: Vec<_> = found
        .iter()
        .filter(|finding| finding.concerns(&[Anthropic]) && finding.tool.is_none())
        .map(|finding| &finding.message)
        .collect();
    assert!(
        messages.len() == 2
            && messages[0].contains("21 of 20 strict tools")
            && messages[1].contains("42 of 24 optional")
    );
}

#[test]
fn fault_name_with_dot() {
    let imported = import("[{name: 'garden.water'}, {name: 'garden_water'}]", None).unwrap();
    assert_eq!(errors(&imported), [at("", &[Anthropic, OpenaiResponses, OpenaiChat])]);
    assert_eq!(fixed(&imported, "Rename").project.tools[0].name, "garden_water_2");
    assert_eq!(
        [Anthropic, GoogleGenerate].map(|dialect| sent(&imported, dialect).0["name"].take()),
        ["garden_water_2", "garden.water"]
    );
    let setup = setup(&imported.project, Anthropic);
    let reply = toolroom_dialect::link_reply(
        calls(&[("c", "garden_water_2", "{}")]).reply().unwrap().clone(),
        &setup,
        &[],
    );
    assert_eq!(reply.calls().next().unwrap().name, "garden.water");
    assert!(!encode(&setup, &[Step::Reply(reply)]).body.contains("garden.water"));
}

#[test]
fn fault_name_too_long_after_prefix() {
    let mut imported = import("{name: 'list_overdue_pallet_inspections_by_loading_bay'}", None).unwrap();
    assert_eq!(errors(&imported), []);
    imported.project.prefix = "mcp__warehouse_operations__".into();
    assert_eq!(errors(&imported), [at("", &[OpenaiChat])]);
    assert!(troubles(&imported)[0].message.contains("73 characters"));
}

#[test]
fn fault_property_named_like_keyword() {
    let text = json!({"type": "string"});
    let inner = json!({"type": "object", "properties": {"const": text}, "default": {"const": "x"}});
    let imported = openapi(with(json!({"pattern": text, "title": text, "type": text, "properties": inner})));
    assert!(troubles(&imported).is_empty());
    for dialect in Dialect::ALL {
        let declaration = sent(&imported, dialect).0.to_string().to_lowercase();
        assert!(declaration.contains(&imported.project.tools[0].schema.to_string()), "{declaration}");
    }
}

#[test]
fn fault_required_names_nothing() {
    let item =
        json!({"type": "object", "properties": {"size": {"type": "string"}}, "required": ["size", "weight"]});
    let imported = tool(with(json!({"boxes": {"type": "array", "items": item}})));
    assert_eq!(
        errors(&imported),
        [at("/properties/boxes/items/required/1", &[GoogleInteractions, GoogleGenerate])]
    );
    assert!(
        troubles(&fixed(&imported, "to the properties")).is_empty()
            && troubles(&fixed(&imported, "Take it out")).is_empty()
    );
}
