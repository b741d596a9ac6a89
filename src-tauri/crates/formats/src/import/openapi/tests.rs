use serde_json::{Value, json};
use toolroom_json::Error;

use crate::import::{import, import_with_files};

/// A document with one operation, whose required body has this schema.
fn with_body(schema: &Value, components: &Value) -> String {
    let body = json!({"required": true, "content": {"application/json": {"schema": schema}}});
    json!({"openapi": "3.0.3", "paths": {"/pets": {"post": {"requestBody": body}}}, "components": {"schemas": components}}).to_string()
}

fn schema_of(document: &str) -> Value {
    import(document, None).unwrap().project.tools[0].schema.0.clone()
}

fn component(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

#[test]
fn files_in_the_documents_folder_are_followed_and_every_other_reference_has_a_note() {
    let read_file = |path: &str| {
        match path {
        "parts/pet.yaml" => Ok("properties:\n  tag: {$ref: '../tag.json#/Tag'}\n  mate: {$ref: './pet.yaml'}\n  \
            far: {$ref: '../../secret.yaml'}\n  web: {$ref: 'https://example.com/a.json?key=hunter2'}\n  lost: {$ref: lost.yaml}"
            .to_owned()),
        "tag.json" => Ok(r##"{"Tag": {"$ref": "#/Word"}, "Word": {"type": "string", "default": {"$ref": "data"}}}"##.to_owned()),
        "parts/lost.yaml" => Err(Error::new("no such file")),
        other => panic!("{other} must not be read"),
    }
    };
    let document = with_body(&json!({"$ref": "parts/pet.yaml"}), &json!({}));
    let imported = import_with_files(&document, None, Some(&read_file)).unwrap();
    let fields = json!({"tag": {"type": "string", "default": {"$ref": "data"}}, "mate": {"$ref": "#/$defs/pet"}, "far": {}, "web": {}, "lost": {}});
    assert_eq!(
        *imported.project.tools[0].schema,
        json!({"type": "object", "properties": fields, "$defs": {"pet": {"properties": fields}}})
    );
    assert_eq!(
        imported.notes[1..],
        [
            "`../../secret.yaml` is not followed (it is outside the document's folder), so anything is allowed there, in `post_pets`.",
            "`https://example.com/a.json` is not followed (only a relative path is, and no address is ever fetched), so anything is allowed there, in `post_pets`.",
            "`lost.yaml` is not followed (no such file), so anything is allowed there, in `post_pets`.",
        ]
    );
}

#[test]
fn a_paste_follows_no_file_and_says_what_it_leaves_out() {
    let document = "openapi: 3.1.0\npaths:\n  /a: {$ref: a.yaml}\n  /b:\n    get: {$ref: b.yaml}\n    \
        post: {parameters: [{$ref: p.yaml}], requestBody: {$ref: body.yaml}}";
    let notes = import(document, None).unwrap().notes.join("\n");
    for (file, what) in [
        ("a", "the operations of /a are"),
        ("b", "GET /b is"),
        ("p", "a parameter is"),
        ("body", "the body is"),
    ] {
        let note = format!(
            "`{file}.yaml` is not followed (pasted text has no folder; import the file instead), so {what} left out"
        );
        assert!(notes.contains(&note), "{notes}");
    }
}

#[test]
fn a_read_only_field_is_left_out_wherever_it_is_declared() {
    let components = json!({
        "Id": {"type": "string", "readOnly": true},
        "Base": {"properties": {"id": component("Id"), "made": {"allOf": [component("Id")]}, "name": {"type": "string"}}},
    });
    let pet = json!({"allOf": [component("Base"), {"required": ["id", "name"]}], "required": ["made"]});
    assert_eq!(
        schema_of(&with_body(&pet, &components)),
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]})
    );
}

#[test]
fn the_fields_of_an_optional_body_are_optional() {
    let document = with_body(&json!({"properties": {"name": {}}, "required": ["name"]}), &json!({}));
    let imported = import(&document.replace(r#""required":true,"#, ""), None).unwrap();
    assert_eq!(*imported.project.tools[0].schema, json!({"type": "object", "properties": {"name": {}}}));
    assert!(imported.notes[1].starts_with("The body is optional"));
}

#[test]
fn nullable_lets_null_in_beside_any_keyword() {
    let (text, number, nothing) =
        (json!({"type": "string"}), json!({"type": "number"}), json!({"type": "null"}));
    for (mut written, meant) in [
        (
            json!({"allOf": [component("Word")], "description": "A."}),
            json!({"anyOf": [text, nothing], "description": "A."}),
        ),
        (json!({"oneOf": [text, number]}), json!({"oneOf": [text, number, nothing]})),
        (json!({"anyOf": [text, number]}), json!({"anyOf": [text, number, nothing]})),
        (
            json!({"type": "string", "allOf": [text]}),
            json!({"anyOf": [{"type": "string", "allOf": [text]}, nothing]}),
        ),
        (
            json!({"oneOf": [{"type": "string", "nullable": true}, number]}),
            json!({"anyOf": [{"oneOf": [{"type": ["string", "null"]}, number]}, nothing]}),
        ),
        (json!({"description": "A."}), json!({"description": "A."})),
    ] {
        written["nullable"] = true.into();
        let document = with_body(&json!({"properties": {"a": written}}), &json!({"Word": text}));
        assert_eq!(schema_of(&document)["properties"]["a"], meant);
    }
}

#[test]
fn fault_swagger_2() {
    let document = "swagger: '2.0'\npaths:\n  /tides/{port}:\n    put:\n      parameters:\n        \
        - {name: port, in: path, required: true, type: string, description: Where.}\n        \
        - {name: days, in: query, type: array, items: {type: integer}, collectionFormat: csv}\n        \
        - {name: tide, in: body, required: true, schema: {$ref: '#/definitions/Tide'}}\n\
        definitions:\n  Tide: {type: object, required: [height], properties: {height: {type: number, x-nullable: true}}}";
    let properties = json!({
        "port": {"type": "string", "description": "Where."},
        "days": {"type": "array", "items": {"type": "integer"}},
        "height": {"type": ["number", "null"]},
    });
    assert_eq!(
        schema_of(document),
        json!({"type": "object", "properties": properties, "required": ["port", "height"]})
    );
}

#[test]
fn fault_yaml_integer_past_64_bits() {
    let document = with_body(&json!({"properties": {"seed": {"minimum": 7}}}), &json!({}))
        .replace('7', "-9223372036854776001");
    let yaml = format!("---\n{document}");
    let [from_json, from_yaml] = [&document, &yaml].map(|text| import(text, None).unwrap());
    assert_eq!((&from_yaml.project.tools, &from_yaml.notes), (&from_json.project.tools, &from_json.notes));
    assert!(from_yaml.notes[1].contains("-9223372036854776001 cannot be held exactly"));
}
