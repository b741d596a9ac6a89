use proptest::prelude::*;
use serde_json::{Value, json};
use toolroom_json::pointer;
use toolroom_testing::{seeded, shared_data};

use crate::{SchemaEdit, check, refs, walk};

fn apply(schema: &Value, edit: Value) -> Value {
    serde_json::from_value::<SchemaEdit>(edit).unwrap().apply(schema).unwrap().0
}

/// Compares as text, so key order counts.
#[track_caller]
fn check(before: Value, edit: Value, after: Value) {
    assert_eq!(apply(&before, edit).to_string(), after.to_string());
}

fn refusal(schema: Value, edit: Value) -> String {
    serde_json::from_value::<SchemaEdit>(edit).unwrap().apply(&schema).unwrap_err().to_string()
}

#[test]
fn fault_visual_edit_lossy() {
    let schema = |title: Value| {
        json!({"type": "object", "properties": {
        "title": title,
        "crate": {"type": "object", "properties": {"depth": {"type": "integer", "enum": [10, 20]}}, "additionalProperties": false},
        "code": {"type": "string", "pattern": "^[A-Z]{3}$", "x-owner": "stores"}}, "$defs": {"Spare": {"type": "string"}}})
    };
    let after = schema(json!({"type": "string", "description": "Its name."}));
    check(
        schema(json!({"type": "string"})),
        json!({"type": "setDescription", "at": "/properties/title", "text": "Its name."}),
        after.clone(),
    );
    let outline = serde_json::to_value(crate::outline::outline(&after, crate::RowIds::untouched())).unwrap();
    assert_eq!(
        outline["children"][2]["chips"][1],
        json!({"keyword": "x-owner", "values": [{"id": "#0", "value": "stores"}], "list": false})
    );
}

#[test]
fn fault_visual_edit_reorders() {
    check(
        json!({"properties": {"zone": {}, "10": {}, "2": {}}, "required": ["zone"]}),
        json!({"type": "rename", "at": "/properties/zone", "name": "area"}),
        json!({"properties": {"area": {}, "10": {}, "2": {}}, "required": ["area"]}),
    );
}

#[test]
fn fault_editor_injects_type() {
    let defs = json!({"Shade": {"type": "string", "enum": ["chalk", "slate"]}});
    check(
        json!({"properties": {"shade": {"$ref": "#/$defs/Shade"}}, "$defs": defs}),
        json!({"type": "setRequired", "at": "/properties/shade", "required": true}),
        json!({"properties": {"shade": {"$ref": "#/$defs/Shade"}}, "$defs": defs, "required": ["shade"]}),
    );
}

#[test]
fn a_rename_follows_into_references_and_rules_but_not_into_data_or_lookalikes() {
    let schema = |name: &str, reference: &str| {
        json!({
        "properties": {name: {"properties": {"a": {}}}, "ab": {"$ref": "#/properties/ab"}, "c": {"$ref": reference, "const": {"$ref": "#/properties/a"}}},
        "anyOf": [{"required": [name]}], "dependentRequired": {name: ["c"], "c": [name]}, "examples": [{name: 1}]})
    };
    check(
        schema("a", "#/properties/a/properties/a"),
        json!({"type": "rename", "at": "/properties/a", "name": "x/y z"}),
        schema("x/y z", "#/properties/x~1y%20z/properties/a"),
    );
}

#[test]
fn a_rename_on_to_a_sibling_is_refused() {
    let edit = json!({"type": "rename", "at": "/properties/a", "name": "b"});
    assert_eq!(refusal(json!({"properties": {"a": {}, "b": {}}}), edit), "There is already one named `b`");
}

#[test]
fn references_follow_a_variant_that_moves() {
    check(
        json!({"anyOf": [{"const": 0}, {"const": 1}], "not": {"$ref": "#/anyOf/0"}}),
        json!({"type": "move", "at": "/anyOf/0", "to": 1}),
        json!({"anyOf": [{"const": 1}, {"const": 0}], "not": {"$ref": "#/anyOf/1"}}),
    );
}

#[test]
fn a_new_type_keeps_what_applies_and_names_what_it_removes() {
    let edit: SchemaEdit =
        serde_json::from_value(json!({"type": "setKind", "at": "", "kind": "integer"})).unwrap();
    let (after, edited) = edit
        .apply(&json!({"type": ["string", "null"], "pattern": "^1", "enum": ["10", "ten", null], "x-a": 1}))
        .unwrap();
    assert_eq!(after.to_string(), r#"{"type":["integer","null"],"enum":[10,null],"x-a":1}"#);
    assert_eq!(edited.notice.unwrap(), "Removed pattern, part of enum, which the new type cannot have.");
}

#[test]
fn a_list_or_a_union_holds_what_the_parameter_was() {
    let before = json!({"type": "string", "description": "D", "maxLength": 3});
    let held = json!({"type": "string", "maxLength": 3});
    check(
        before.clone(),
        json!({"type": "setKind", "at": "", "kind": "list"}),
        json!({"type": "array", "description": "D", "items": held}),
    );
    check(
        before.clone(),
        json!({"type": "setKind", "at": "", "kind": "map"}),
        json!({"type": "object", "description": "D", "additionalProperties": held}),
    );
    check(
        before,
        json!({"type": "setKind", "at": "", "kind": "oneOf"}),
        json!({"oneOf": [held], "description": "D"}),
    );
}

#[test]
fn nullable_goes_on_and_comes_off_without_a_trace() {
    let nullable = |on| json!({"type": "setNullable", "at": "", "nullable": on});
    for (plain, with_null) in [
        (json!({"type": "string", "enum": ["a"]}), json!({"type": ["string", "null"], "enum": ["a", null]})),
        (
            json!({"$ref": "#/$defs/A", "description": "D"}),
            json!({"anyOf": [{"$ref": "#/$defs/A"}, {"type": "null"}], "description": "D"}),
        ),
        (
            json!({"oneOf": [{"const": 1}, {"const": 2}]}),
            json!({"oneOf": [{"const": 1}, {"const": 2}, {"type": "null"}]}),
        ),
    ] {
        check(plain.clone(), nullable(true), with_null.clone());
        check(with_null, nullable(false), plain);
    }
}

#[test]
fn extracting_a_definition_leaves_a_reference() {
    check(
        json!({"properties": {"home_town": {"type": "string", "description": "D"}}}),
        json!({"type": "extract", "at": "/properties/home_town"}),
        json!({"properties": {"home_town": {"$ref": "#/$defs/HomeTown", "description": "D"}}, "$defs": {"HomeTown": {"type": "string"}}}),
    );
}

#[test]
fn values_are_read_in_the_type_of_their_schema() {
    let add =
        |text: &str| json!({"type": "setValue", "at": "", "keyword": "enum", "index": null, "text": text});
    assert_eq!(apply(&json!({"type": "string"}), add("10"))["enum"], json!(["10"]));
    assert_eq!(apply(&json!({"type": "integer"}), add("10"))["enum"], json!([10]));
    assert_eq!(apply(&json!({}), add(r#"{"a": true}"#))["enum"], json!([{"a": true}]));
    assert_eq!(refusal(json!({"type": "integer"}), add("ten")), "`ten` is not an integer");
    assert!(refusal(json!({}), add("123456789012345678901")).contains("cannot be held exactly"));
}

#[test]
fn a_schema_is_inferred_from_several_samples() {
    check(
        json!({}),
        json!({"type": "infer", "sample": r#"[{"n": 1, "tags": [{"k": "a"}], "note": null}, {"n": 1.5, "note": "x"}]"#}),
        json!({"type": "object", "properties": {
            "n": {"type": "number", "examples": [1]},
            "tags": {"type": "array", "items": {"type": "object", "properties": {"k": {"type": "string", "examples": ["a"]}}}},
            "note": {"type": ["string", "null"], "examples": ["x"]}}, "required": ["n"]}),
    );
}

#[test]
fn one_sample_gives_formats_and_examples_and_requires_nothing() {
    check(
        json!({}),
        json!({"type": "infer", "sample": r#"{"day": "2026-03-01", "to": ["a@b.org", "nobody"], "now": true}"#}),
        json!({"type": "object", "properties": {
            "day": {"type": "string", "format": "date", "examples": ["2026-03-01"]},
            "to": {"type": "array", "items": {"type": "string", "examples": ["a@b.org"]}},
            "now": {"type": "boolean"}}}),
    );
}

#[test]
fn each_mistake_is_found_at_its_place() {
    let schema = json!({"type": "object", "properties": {
        "a": {"type": "strng"}, "b": {"$ref": "#/$defs/Gone"}, "c": {"$ref": "file:///etc/hostname"}, "d": {"pattern": "("}}});
    let found: Vec<_> =
        check::findings(&schema).into_iter().map(|finding| (finding.rule, finding.pointer)).collect();
    let expected = [
        ("invalid-schema", "a/type"),
        ("dangling-reference", "b/$ref"),
        ("remote-reference", "c/$ref"),
        ("invalid-schema", "d/pattern"),
    ];
    assert_eq!(found, expected.map(|(rule, at)| (rule, format!("/properties/{at}"))));
}

#[test]
fn references_that_double_at_each_level_are_refused() {
    let level = |n: usize| {
        (
            n.to_string(),
            json!({"allOf": [{"$ref": format!("#/$defs/{}", n + 1)}, {"$ref": format!("#/$defs/{}", n + 1)}]}),
        )
    };
    let schema = json!({"$ref": "#/$defs/0", "$defs": (0..40).map(level).collect::<Value>()});
    assert!(refs::check_limits(&schema).unwrap_err().to_string().contains("100,000 nodes"));
    assert!(refs::check_limits(&json!({"properties": {"next": {"$ref": "#"}}})).is_ok());
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_real_mcp_tool_shows_every_subschema_and_exports_unchanged() {
    fn rows(row: &Value) -> usize {
        1 + row["children"].as_array().unwrap().iter().map(rows).sum::<usize>()
    }
    let folder = shared_data("tools");
    let mut seen = 0;
    for entry in std::fs::read_dir(folder)
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("mcp-"))
    {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let imported = toolroom_formats::import::import(&text, None).unwrap();
        let (project, _) = toolroom_project::Project::parse(&imported.project.to_text()).unwrap();
        let [before, after] = [text, toolroom_model::tool::to_mcp(&project.tools)]
            .map(|text| toolroom_json::Json::parse(&text).unwrap());
        assert_eq!(before.to_value(), after.to_value());
        for (index, tool) in project.tools.iter().enumerate() {
            assert_eq!(
                before["tools"].items()[index]["inputSchema"],
                after["tools"].items()[index]["inputSchema"]
            );
            let outline = crate::outline::outline(&tool.schema, crate::RowIds::untouched());
            assert_eq!(rows(&serde_json::to_value(outline).unwrap()), walk::all(&tool.schema).len());
            assert_eq!(check::findings(&tool.schema), [], "{}", tool.name);
            seen += 1;
        }
    }
    assert_eq!(seen, 206);
}

fn any_schema() -> impl Strategy<Value = Value> {
    let leaves = vec![
        json!({"type": "string", "x-note": [1.0, {"2": 1, "1": 2}]}),
        json!({"enum": [1, "1", null]}),
        json!(true),
        json!(false),
        json!({}),
        json!({"maximum": u64::MAX, "type": ["integer", "null"]}),
        json!({"$ref": "#/$defs/Kept"}),
        json!({"type": 7, "items": 1}),
    ];
    let inner = prop::sample::select(leaves).prop_recursive(3, 12, 3, |inner| {
        let names = prop::sample::select(vec!["10", "2", "a/b", "type", "~", "é"]);
        prop_oneof![
            prop::collection::vec((names, inner.clone()), 1..4).prop_map(
                |members| json!({"properties": members.into_iter().collect::<Value>(), "type": "object"})
            ),
            inner.clone().prop_map(|items| json!({"type": "array", "items": items})),
            prop::collection::vec(inner, 1..3).prop_map(|variants| json!({"anyOf": variants})),
        ]
    });
    (inner.clone(), inner).prop_map(|(a, b)| json!({"type": "object", "properties": {"b": a, "a": b}, "$defs": {"Kept": {"type": "string"}}}))
}

proptest! {
    #![proptest_config(seeded())]

    /// The first invariant's guard. The engine's tests show that undo restores every byte.
    #[test]
    fn an_edit_changes_only_its_target(schema in any_schema(), target: prop::sample::Index, edit: prop::sample::Index) {
        let places: Vec<_> = walk::all(&schema).into_iter().map(|(at, _)| at).filter(|at| pointer::below(at, "/properties").is_some()).collect();
        let at = target.get(&places);
        let kinds = ["string", "integer", "choice", "object", "list", "map", "null", "any", "anyOf", "allOf"];
        let mut edits: Vec<_> = kinds.iter().map(|kind| json!({"type": "setKind", "kind": kind})).collect();
        edits.extend([
            json!({"type": "setDescription", "text": "new"}), json!({"type": "setNullable", "nullable": true}),
            json!({"type": "setNullable", "nullable": false}), json!({"type": "addProperty"}), json!({"type": "addVariant"}),
            json!({"type": "setKeyword", "keyword": "title", "text": "T"}), json!({"type": "setReference", "target": "/$defs/Kept"}),
        ]);
        let mut edit = edit.get(&edits).clone();
        edit["at"] = at.as_str().into();
        let mut after = apply(&schema, edit);
        *after.pointer_mut(at).unwrap() = schema.pointer(at).unwrap().clone();
        prop_assert_eq!(after.to_string(), schema.to_string());
    }
}

#[test]
fn a_new_definition_leaves_null_with_the_parameter() {
    check(
        json!({"properties": {"zip": {"type": ["string", "null"], "maxLength": 5, "default": null}}}),
        json!({"type": "extract", "at": "/properties/zip"}),
        json!({"properties": {"zip": {"anyOf": [{"$ref": "#/$defs/Zip"}, {"type": "null"}], "default": null}},
            "$defs": {"Zip": {"type": "string", "maxLength": 5}}}),
    );
}

#[test]
fn a_typed_value_gets_the_type_that_variants_references_and_choices_allow() {
    let nothing = json!({"type": "null"});
    let cases = [
        (json!({"anyOf": [{"type": "string"}, nothing]}), json!("10115")),
        (json!({"oneOf": [{"$ref": "#/$defs/Zip"}, nothing]}), json!("10115")),
        (json!({"allOf": [{"$ref": "#/$defs/Zip"}]}), json!("10115")),
        (json!({"enum": ["10115", "20095"]}), json!("10115")),
        (json!({"anyOf": [{"type": "integer"}, nothing]}), json!(10115)),
        (json!({"anyOf": [{"type": "string"}, {}]}), json!(10115)),
    ];
    for (zip, wanted) in cases {
        let schema = json!({"properties": {"zip": zip}, "$defs": {"Zip": {"type": "string"}}});
        let edit =
            json!({"type": "setKeyword", "at": "/properties/zip", "keyword": "default", "text": "10115"});
        assert_eq!(apply(&schema, edit)["properties"]["zip"]["default"], wanted, "{schema}");
    }
}

#[test]
fn a_deleted_parameter_leaves_every_list_of_names() {
    check(
        json!({"properties": {"a": {}, "b": {}, "c": {}}, "required": ["a"], "propertyOrdering": ["b", "a", "c"],
            "dependentRequired": {"a": ["b"], "b": ["a"], "c": ["a", "b"]}, "dependentSchemas": {"a": {}},
            "dependencies": {"b": ["a"]}}),
        json!({"type": "remove", "at": "/properties/a"}),
        json!({"properties": {"b": {}, "c": {}}, "propertyOrdering": ["b", "c"], "dependentRequired": {"c": ["b"]}}),
    );
}

#[test]
fn a_discriminator_follows_its_definitions_and_its_property() {
    let pets = |cat: &str, [first, second, told]: [&str; 3]| {
        let reference = format!("#/$defs/{cat}");
        json!({"oneOf": [{"$ref": reference}, {"$ref": "#/$defs/Dog"}],
            "discriminator": {"propertyName": told, "mapping": {"cat": reference, "dog": "#/$defs/Dog"}},
            "$defs": {cat: {"properties": {first: {}}}, "Dog": {"properties": {second: {}}}}})
    };
    let rename = |at: &str, name: &str| json!({"type": "rename", "at": at, "name": name});
    check(pets("Cat", ["kind"; 3]), rename("/$defs/Cat", "Lynx"), pets("Lynx", ["kind"; 3]));
    let halfway = pets("Cat", ["sort", "kind", "kind"]);
    check(pets("Cat", ["kind"; 3]), rename("/$defs/Cat/properties/kind", "sort"), halfway.clone());
    check(halfway, rename("/$defs/Dog/properties/kind", "sort"), pets("Cat", ["sort"; 3]));
}
