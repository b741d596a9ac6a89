//! An edit changes which values are accepted only in the way that it says.

use proptest::prelude::*;
use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_project::Project;
use toolroom_testing::seeded;

use crate::{SchemaEdit, check, cycles, nullable};

const AT: &str = "/properties/a";

/// A tool's schema whose parameter `a` is `schema`.
fn with(schema: &Value) -> Value {
    json!({"type": "object", "properties": {"a": schema}, "$defs": {
        "Count": {"type": "integer", "minimum": 1},
        "Note": {"type": ["string", "null"], "default": "x"}}})
}

fn apply(root: &Value, mut edit: Value) -> Value {
    edit["at"] = edit.get("at").cloned().unwrap_or(json!(AT));
    serde_json::from_value::<SchemaEdit>(edit).unwrap().apply(root).unwrap().0
}

/// The parameter after these edits.
fn edited(schema: Value, edits: &[Value]) -> Value {
    edits.iter().fold(with(&schema), |root, edit| apply(&root, edit.clone()))["properties"]["a"].take()
}

fn kind(kind: &str) -> Value {
    json!({"type": "setKind", "kind": kind})
}

fn add_choice(text: &str) -> Value {
    json!({"type": "setValue", "keyword": "enum", "index": null, "text": text})
}

#[test]
fn a_nullable_choice_keeps_null_among_its_values() {
    let (text, expected) =
        (json!({"type": ["string", "null"]}), json!({"type": ["string", "null"], "enum": ["a", "b", null]}));
    assert_eq!(edited(text.clone(), &[kind("choice"), add_choice("a"), add_choice("b")]), expected);
    assert_eq!(edited(text.clone(), &[add_choice("a"), add_choice("b")]), expected);
    let all = json!({"type": "setKeyword", "keyword": "enum", "text": r#"["a", "b"]"#});
    assert_eq!(edited(text.clone(), &[all]), expected);
    let remove = |index: usize| json!({"type": "removeValue", "keyword": "enum", "index": index});
    assert_eq!(edited(expected.clone(), &[remove(0), remove(0)]), text);
    assert_eq!(edited(expected, &[remove(2)]), json!({"type": "string", "enum": ["a", "b"]}));
}

#[test]
fn a_type_with_null_beside_an_enum_without_it_is_not_nullable_until_it_is_made_so() {
    let written = json!({"type": ["string", "null"], "enum": ["a"]});
    assert!(!nullable::is_nullable(&written));
    assert_eq!(
        edited(written, &[json!({"type": "setNullable", "nullable": true})])["enum"],
        json!(["a", null])
    );
}

#[test]
fn a_new_type_keeps_null_and_the_default_wherever_they_came_from() {
    let optional = json!({"anyOf": [{"type": "string"}, {"type": "null"}], "default": null});
    assert_eq!(
        edited(optional.clone(), &[kind("integer")]),
        json!({"type": ["integer", "null"], "default": null})
    );
    assert_eq!(
        edited(optional, &[kind("list")]),
        json!({"type": ["array", "null"], "items": {"type": "string"}, "default": null})
    );
    assert_eq!(
        edited(json!({"$ref": "#/$defs/Note"}), &[kind("string")]),
        json!({"type": ["string", "null"], "default": "x"})
    );
    assert_eq!(
        edited(
            json!({"type": ["string", "null"], "default": null}),
            &[json!({"type": "setReference", "target": "/$defs/Count"})]
        ),
        json!({"anyOf": [{"$ref": "#/$defs/Count"}, {"type": "null"}], "default": null})
    );
}

#[test]
fn a_rename_follows_into_examples_saved_results_and_checks() {
    let project = |top: &str, inner: &str| {
        let stop = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}, "required": [name]});
        let schema = json!({"type": "object", "properties": {
            top: {"type": "array", "items": {"anyOf": [{"$ref": "#/$defs/Stop"}, {"type": "null"}]}, "default": [{inner: "Ayr"}]},
            "other": stop("town")}, "$defs": {"Stop": stop(inner)}});
        let example =
            format!(r#"{{"{top}": [{{"{inner}": "Hull"}}, null], "other": {{"town": "Ayr"}}, "n": 1e3}}"#);
        let saved = json!({"name": "Hull", "when": {top: [{inner: "Hull"}]}, "answer": {"outcome": "result", "text": "6"}});
        let tool = json!({"name": "route", "schema": schema, "examples": [example], "results": [saved]});
        let check =
            json!({"prompt": "Hull?", "expect": format!(r#"route({top} = [{{"{inner}": "Hull"}}])"#)});
        Project::parse(&json!({"format": 1, "tools": [tool], "checks": [check]}).to_string()).unwrap().0
    };
    let mut renamed = project("stops", "town");
    for (at, name) in [("/properties/stops", "legs"), ("/$defs/Stop/properties/town", "port")] {
        let edit = json!({"type": "schema", "edit": {"type": "rename", "at": at, "name": name}});
        renamed
            .apply(&serde_json::from_value(json!({"type": "tool", "tool": 1, "edit": edit})).unwrap())
            .unwrap();
    }
    assert_eq!(renamed.to_text(), project("legs", "port").to_text());
}

#[test]
fn a_rename_in_one_part_of_an_all_of_reaches_the_whole_object() {
    let object = |name: &str| json!({"allOf": [{"properties": {name: {}}}], "required": [name]});
    let rename = json!({"type": "rename", "at": "/properties/a/allOf/0/properties/b", "name": "c"});
    assert_eq!(edited(object("b"), &[rename]), object("c"));
}

#[test]
fn only_references_that_lead_back_to_themselves_are_recursive() {
    let text = r##"{name: "f", input_schema: {properties: {tree: {$ref: "#/$defs/Tree"}, again: {$ref: "#"}},
        $defs: {Tree: {items: {$ref: "#/$defs/Tree"}, not: {$ref: "#/$defs/Leaf"}}, Leaf: {}}}}"##;
    let found = cycles::recursive_references(&import(text, None).unwrap().project.tools[0].schema);
    assert_eq!(found, ["/properties/again", "/$defs/Tree/items"].map(str::to_owned).into());
}

fn any_schema() -> impl Strategy<Value = Value> {
    let leaves = json!([{"type": "string"}, {"type": ["string", "null"]}, {"type": "integer", "minimum": 1}, {"type": "null"},
        {"enum": ["x", 1]}, {"enum": ["x", null]}, {"type": ["string", "null"], "enum": ["x"]}, {"const": "x"}, {}, true,
        {"type": ["string", "null"], "enum": ["x", null]}, {"$ref": "#/$defs/Count"}, {"$ref": "#/$defs/Note", "description": "D"},
        {"type": "string", "not": {"const": "x"}}, {"type": ["integer", "string", "null"]}]);
    prop::sample::select(leaves.as_array().unwrap().clone()).prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|items| json!({"type": "array", "items": items})),
            inner.clone().prop_map(|b| json!({"type": "object", "properties": {"b": b}, "required": ["b"]})),
            inner.clone().prop_map(|one| json!({"anyOf": [one, {"type": "null"}], "default": null})),
            (prop::sample::select(vec!["anyOf", "oneOf", "allOf"]), prop::collection::vec(inner, 1..3))
                .prop_map(|(keyword, variants)| json!({keyword: variants})),
        ]
    })
}

/// Null comes first.
fn values() -> Vec<Value> {
    let plain = json!([null, "x", "y", 0, 1, true, [], {}]).as_array().unwrap().clone();
    let nested = plain.iter().flat_map(|value| [json!([value]), json!({"b": value})]);
    plain.iter().cloned().chain(nested).collect()
}

/// Whether `root` accepts each of the values for the parameter `name`.
fn verdicts(root: &Value, name: &str) -> Vec<bool> {
    let validator = check::compile(root, jsonschema::Draft::Draft202012, false).unwrap();
    values().into_iter().map(|value| validator.is_valid(&json!({name: value}))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 160, ..seeded() })]

    #[test]
    fn an_edit_changes_which_values_are_accepted_only_in_the_way_that_it_says(schema in any_schema()) {
        let root = with(&schema);
        let before = verdicts(&root, "a");
        let after = |edit: Value| verdicts(&apply(&root, edit), "a");

        let mut neutral = vec![
            json!({"type": "setDescription", "text": "New."}), json!({"type": "extract"}),
            json!({"type": "setKeyword", "keyword": "title", "text": "T"}), json!({"type": "setRequired", "required": true}),
            json!({"type": "rename", "at": "/$defs/Count", "name": "Tally"}), json!({"type": "duplicate"}),
        ];
        if crate::Kind::of(&schema).variants_keyword().is_none() {
            neutral.extend(["anyOf", "oneOf", "allOf"].map(kind));
        }
        for edit in neutral {
            prop_assert_eq!(&after(edit.clone()), &before, "{}", edit);
        }
        prop_assert_eq!(&verdicts(&apply(&root, json!({"type": "rename", "name": "z"})), "z"), &before);

        let with_null = after(json!({"type": "setNullable", "nullable": true}));
        prop_assert!(with_null[0] && with_null[1..] == before[1..], "allowing null");
        let without_null = after(json!({"type": "setNullable", "nullable": false}));
        prop_assert!(without_null[1..] == before[1..], "forbidding null");

        let says_null = before[0] && nullable::is_nullable(&schema) && schema["type"] != "null";
        let retypings = ["string", "integer", "choice", "object", "list", "map"].map(kind);
        for edit in retypings.into_iter().chain([json!({"type": "setReference", "target": "/$defs/Count"})]) {
            let accepts_null = after(edit.clone())[0];
            prop_assert!(if accepts_null { before[0] } else { !says_null }, "{}", edit);
        }
        if crate::kind::types(&schema).contains(&"string") {
            let (with_y, is_choice) = (after(add_choice("y")), schema.get("enum").is_some());
            for ((value, was), is) in values().iter().zip(&before).zip(with_y) {
                prop_assert_eq!(is, value == "y" || *was && (is_choice || value.is_null()), "choosing y: {}", value);
            }
        }
    }
}
