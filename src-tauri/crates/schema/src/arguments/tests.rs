use jsonschema::Draft;
use serde_json::{Value, json};
use toolroom_testing::shared_data;

use super::{ArgumentEdit, form, validate};
use crate::{Severity, walk};

fn messages(schema: Value, arguments: &str) -> Vec<String> {
    validate(&schema, arguments).into_iter().map(|finding| finding.message).collect()
}

fn edited(arguments: &str, edit: Value) -> String {
    serde_json::from_value::<ArgumentEdit>(edit).unwrap().apply(arguments).unwrap()
}

fn fields(schema: &Value, arguments: &str) -> Value {
    serde_json::to_value(form(schema, arguments, crate::RowIds::untouched())).unwrap()["control"]["fields"]
        .take()
}

#[test]
fn messages_name_the_field_in_plain_words() {
    let schema = json!({"required": ["id"], "additionalProperties": false, "properties": {"id": {},
        "items": {"items": {"properties": {"n": {"minimum": 1}, "why": {"enum": ["late", "lost"]}, "ok": {"type": "boolean"}}}}}});
    let mut found = messages(schema, r#"{"items": [{"n": 0, "why": "slow", "ok": "yes"}], "x": 1}"#);
    found.sort();
    assert_eq!(
        found,
        [
            "`id` is required",
            "`items[0].n` must be at least 1",
            "`items[0].ok` must be true or false, not a string",
            r#"`items[0].why` must be one of "late", "lost""#,
            "`x` is not a known field",
        ]
    );
}

#[test]
fn under_any_of_the_nearest_variant_speaks() {
    let pay = |tag: &str, field: &str| json!({"type": "object", "properties": {"by": {"const": tag}}, "required": [field]});
    let schema = json!({"properties": {"pay": {"anyOf": [pay("card", "number"), pay("bank", "iban"), {"type": "null"}]}}});
    assert_eq!(messages(schema.clone(), r#"{"pay": {"by": "bank"}}"#), ["`pay.iban` is required"]);
    assert_eq!(messages(schema.clone(), r#"{"pay": 3}"#), ["`pay` must be an object or null"]);
    assert_eq!(
        messages(schema, r#"{"pay": {}}"#),
        ["`pay` must fit one of the variants: `number` is required, or `iban` is required"]
    );
}

#[test]
fn a_format_mismatch_is_a_warning_in_every_draft() {
    for draft in ["https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#"] {
        let found = validate(
            &json!({"$schema": draft, "properties": {"day": {"format": "date"}}}),
            r#"{"day": "Friday"}"#,
        );
        assert_eq!(
            found.iter().map(|f| (f.severity, f.message.as_str())).collect::<Vec<_>>(),
            [(Severity::Warning, "`day` is not a valid date")]
        );
    }
}

#[test]
fn no_declared_draft_means_2020_12() {
    assert_eq!(
        messages(json!({"prefixItems": [{"type": "string"}]}), "[1]"),
        ["`[0]` must be a string, not an integer"]
    );
}

#[test]
fn fault_unset_optional_sent() {
    let schema = json!({"type": "object", "properties": {"author": {"type": "string"}, "genres": {"type": "array", "items": {"type": "string"}}}});
    let filled = edited("", json!({"type": "setString", "at": "/author", "text": "Okafor"}));
    assert_eq!(filled, r#"{"author": "Okafor"}"#);
    let with = |text: &str| edited(&filled, json!({"type": "setJson", "at": "/genres", "text": text}));
    let states = [filled.clone(), with("null"), with("[]")]
        .map(|arguments| fields(&schema, &arguments)[1]["state"].clone());
    assert_eq!(states, ["absent", "null", "present"]);
    assert_eq!(edited(&with("[]"), json!({"type": "remove", "at": "/genres"})), filled);
}

#[test]
fn fault_form_ignores_ref() {
    let schema = json!({"properties": {"from_day": {"type": "string", "format": "date"}, "to_day": {"$ref": "#/properties/from_day"}}});
    let to_day = &fields(&schema, "{}")[1];
    assert_eq!((&to_day["control"]["type"], &to_day["hint"]), (&json!("string"), &json!("date")));
}

#[test]
fn fault_bigint_argument_in_the_form_and_the_validator() {
    let text =
        edited(r#"{"ledger_id":8123456789012345679}"#, json!({"type": "setJson", "at": "/n", "text": "1e3"}));
    assert_eq!(text, r#"{"ledger_id": 8123456789012345679, "n": 1e3}"#);
    let schema = json!({"properties": {"ledger_id": {"type": "integer", "const": 8123456789012345678_u64}}});
    assert_eq!(fields(&schema, &text)[0]["control"]["chosen"], "8123456789012345679");
    assert_eq!(messages(schema, &text), ["`ledger_id` must be 8123456789012345678"]);
}

#[test]
fn fault_empty_arguments_are_checked_as_an_empty_object() {
    assert_eq!(
        messages(json!({"required": ["a"]}), ""),
        ["`a` is required", "The arguments are empty and are read as `{}`"]
    );
}

#[test]
fn picking_a_variant_shows_that_variant() {
    let variant =
        |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}, "required": [name]});
    let schema =
        json!({"properties": {"to": {"anyOf": [variant("email"), variant("phone"), {"type": "integer"}]}}});
    for index in 0..3 {
        let picked = edited(
            "{}",
            json!({"type": "setJson", "at": "/to", "text": fields(&schema, "{}")[0]["variants"][index]["json"]}),
        );
        assert_eq!(fields(&schema, &picked)[0]["variant"], index);
    }
}

#[test]
fn a_recursive_schema_gives_fields_as_deep_as_the_value() {
    let schema = json!({"type": "object", "properties": {"next": {"$ref": "#"}}});
    let next = &fields(&schema, r#"{"next": {}}"#)[0]["control"]["fields"][0];
    assert_eq!((&next["pointer"], &next["control"]["fields"]), (&json!("/next/next"), &json!([])));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn the_validator_agrees_with_the_json_schema_test_suite() {
    let suite = shared_data("json-schema-suite");
    let (mut agreed, mut remote, mut wrong) = (0, 0, Vec::new());
    for (folder, draft) in [("draft2020-12", Draft::Draft202012), ("draft7", Draft::Draft7)] {
        for file in std::fs::read_dir(suite.join(folder)).unwrap().flatten() {
            let groups: Vec<Value> = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
            for (group, case) in groups
                .iter()
                .flat_map(|group| group["tests"].as_array().unwrap().iter().map(move |case| (group, case)))
            {
                let found = super::validate::check(&group["schema"], &case["data"], draft);
                let names_remote = |(_, schema): &(String, &Value)| {
                    ["$ref", "$id", "$schema"]
                        .iter()
                        .any(|k| schema[k].as_str().is_some_and(|uri| uri.contains("localhost:1234")))
                };
                let unusable = found.iter().any(|finding| finding.rule == "unusable-schema");
                if unusable && walk::all(&group["schema"]).iter().any(names_remote) {
                    remote += 1;
                } else if !unusable && case["valid"] == !found.iter().any(crate::Finding::is_error) {
                    agreed += 1;
                } else {
                    wrong.push(format!(
                        "{folder}: {} / {}: {found:?}",
                        group["description"], case["description"]
                    ));
                }
            }
        }
    }
    println!("{agreed} cases agree; {remote} need a remote document");
    assert_eq!(wrong, [""; 0]);
    assert!(agreed > 2000);
}
