use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use toolroom_json::JsonText;
use toolroom_schema::walk;
use toolroom_testing::setup;

use super::declared::Part;
use super::*;
use crate::import::import;

fn between(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| import(text, None).unwrap().project);
    let found = diff(
        &old.tools,
        &new.tools,
        &setup(&new, toolroom_model::catalog::Dialect::Anthropic),
        &mut Counter::default(),
    );
    assert_eq!(
        found.after - found.before,
        found.tools.iter().map(|tool| tool.after - tool.before).sum::<i64>()
    );
    found
        .tools
        .iter()
        .flat_map(|tool| &tool.changes)
        .map(|change| format!("{}{}", if change.breaking { "! " } else { "" }, change.message))
        .collect()
}

#[test]
fn what_narrows_breaks_and_what_widens_does_not() {
    let narrow = "{name: 'f', parameters: {properties: {a: {type: 'integer', maximum: 5, enum: [1, 2]}, b: {$ref: '#/$defs/B'}}, required: ['a'], $defs: {B: {minLength: 2}}}}";
    let wide = "{name: 'f', parameters: {properties: {a: {type: 'number', maximum: 9, enum: [1, 2, 3]}, b: {description: 'B.'}, c: {}}}}";
    assert!(between(narrow, wide).iter().all(|change| !change.starts_with('!')));
    assert_eq!(
        between(wide, narrow),
        [
            "! `a` is now required",
            "! `c` is gone",
            "! `type` was `\"number\"`, and is `\"integer\"`",
            "! `maximum` was `9`, and is `5`",
            "! `enum` loses `3`",
            "! `minLength` is new: `2`",
            "`description` is gone",
        ]
    );
}

#[test]
fn tools_are_added_removed_renamed_and_reordered() {
    let old = "[{name: 'a', description: 'A.'}, {name: 'b', description: 'B.'}, {name: 'c'}, {name: 'd'}]";
    assert_eq!(between(old, old), [""; 0]);
    assert_eq!(
        between(
            old,
            "[{name: 'z', description: 'A.'}, {name: 'd'}, {name: 'c'}, {name: 'n', description: 'N.'}]"
        ),
        [
            "! It was named `a`",
            "The tools change order here, which loses a cache",
            "It is new",
            "! It is gone"
        ]
    );
}

fn schema(text: &str) -> Value {
    JsonText::lenient(text).unwrap().json().to_value()
}

/// `marked` has `<old|new>` where the two schemas differ. Gives the breaking changes.
fn breaking(marked: &str) -> Vec<String> {
    let marks = regex::Regex::new(r"<(.*?)\|(.*?)>").unwrap();
    let [old, new] = ["$1", "$2"].map(|side| schema(&marks.replace_all(marked, side)));
    let found = schemas::changes(&old, &new);
    found.into_iter().filter(|change| change.breaking).map(|change| change.message).collect()
}

#[test]
fn a_change_that_is_shown_to_keep_every_call_valid_is_safe() {
    for marked in [
        "{properties: {a: {type: 'string'}<|, b: {type: 'integer'}>}}",
        "{properties: {a: {properties: {b: {}}}<|, b: {type: 'integer'}>}, additionalProperties: false}",
        "{properties: {a: {}<|, b: {type: 'integer'}>}, allOf: [{required: ['a']}], unevaluatedProperties: false}",
        "{properties: {a: {}, b: {}}, required: ['a'<, 'b'|>]}",
        "{enum: ['a'<|, 'b'>], <maxLength: 1|maxLength: 2>}",
        "{<const: 1|enum: [1.0, 2], type: 'integer'>}",
        "{type: 'number', <exclusiveMinimum: 0, multipleOf: 4|minimum: 0, multipleOf: 2>}",
        "{type: 'array'<|, items: {}, minItems: 0>}",
        "{anyOf: [<{type: 'null'}, {properties: {a: {}}}|{properties: {a: {title: 'A'}}}, {type: 'null'}>]}",
        "{oneOf: [<{required: ['a']}, {required: ['b']}|{required: ['b'], title: 'B'}, {required: ['a']}>]}",
        "{oneOf: [{type: 'string', maxLength: <1|2>}, {type: 'null'}<|, {type: 'integer'}>]}",
        "{oneOf: [{type: 'object', properties: {k: {const: 1}}, required: ['k']}<|, {properties: {k: {const: 2}}}>]}",
        "{<type: ['string', 'null']|anyOf: [{type: 'string'}, {type: 'null'}]>}",
        "{not: {enum: [1<, 2|>]}}",
        "{<patternProperties: {'^x': {type: 'string'}}|>}",
        "{<if: {type: 'string'}, |>then: {maxLength: 1}}",
        "{properties: {next: {$ref: '#'}, size: {maximum: <1|2>}}}",
        "{properties: {a: {$ref: '#/$defs/<A|B>'}}, $defs: {<A|B>: {type: 'string'}}}",
        "{<$schema: 'http://json-schema.org/draft-07/schema#', |>properties: {a: {pattern: '^a'}}}",
    ] {
        assert_eq!(breaking(marked), [""; 0], "{marked}");
    }
}

#[test]
fn any_other_change_is_breaking_and_gets_the_blame() {
    const WHOLE: &str = "It cannot be shown";
    for (marked, blamed) in [
        (
            "{<patternProperties: {'^x': {}}, |>additionalProperties: false, title: <'A'|'B'>}",
            "`patternProperties` is gone",
        ),
        ("{<prefixItems: [{type: 'string'}], |>items: {type: 'integer'}}", "`prefixItems` is gone"),
        ("{<if: {properties: {a: {}}}, |>unevaluatedProperties: false}", "`if` is gone"),
        ("{if: {<type: 'string'|>}, then: {const: 'a'}}", "`if` was"),
        ("{contains: {type: 'string'}<, minContains: 0|>}", "`minContains` is gone"),
        ("{contains: {<type: 'string'|>}, maxContains: 1}", WHOLE),
        ("{not: {<type: 'string'|>}}", "`not` was"),
        ("{oneOf: [{<type: 'string'|>}, {type: 'null'}]}", "`oneOf` "),
        ("{type: 'string'<, nullable: true|>}", "`nullable` is gone"),
        ("{maximum: <9007199254740993|9007199254740992>}", "`maximum` was"),
        ("{properties: {a: {$ref: '#/$defs/A'}}, $defs: {A: {type: <'number'|'integer'>}}}", "`type` was"),
        ("{properties: {a: {$ref: '#/$defs/A', maximum: 9}}, $defs: {A: {maximum: <5|4>}}}", WHOLE),
        ("{properties: {a: {$ref: '#/$defs/A'}}, $defs: {A: <true|false>}}", WHOLE),
        ("{properties: {<|a: {type: 'integer'}>}, additionalProperties: {type: 'string'}}", "`a` is new"),
        ("{properties: {<|a: {type: 'integer'}>}, required: ['a']}", "`a` is new"),
        ("{allOf: [{properties: {a: {}}}, {properties: {<|a: {type: 'integer'}>}}]}", WHOLE),
        ("{anyOf: [{properties: {<a: {}|>}}<|, {type: 'null'}>]}", "`anyOf` "),
        (
            "{<$schema: 'http://json-schema.org/draft-07/schema#', |>dependentRequired: {a: ['b']}}",
            "`$schema` is gone",
        ),
    ] {
        let found = breaking(marked);
        assert!(found.len() == 1 && found[0].starts_with(blamed), "{marked}: {found:?}");
    }
}

const NAMES: [&str; 3] = ["a", "b", "x"];

fn any_keyword(inner: BoxedStrategy<Value>) -> BoxedStrategy<(&'static str, Value)> {
    let plain = schema(
        "[{type: 'object'}, {type: 'array'}, {type: 'integer'}, {type: 'number'}, {type: ['string', 'null']}, {const: 1},
        {enum: [1, 'a']}, {enum: [1, 2, 'a', null]}, {const: {a: 1}}, {minimum: 1}, {minimum: 2}, {exclusiveMinimum: 1},
        {maximum: 1}, {exclusiveMaximum: 2}, {multipleOf: 2}, {minLength: 2}, {maxLength: 1}, {pattern: '^a'},
        {minItems: 1}, {maxItems: 1}, {uniqueItems: true}, {minContains: 0}, {maxContains: 1}, {maxProperties: 1},
        {required: ['a']}, {required: ['a', 'b']}, {dependentRequired: {a: ['b']}}, {description: 'Words.'},
        {additionalProperties: false}, {unevaluatedProperties: false}, {items: false}, {unevaluatedItems: false},
        {items: {$ref: '#'}}, {properties: {a: {$ref: '#/$defs/A'}}}, {additionalProperties: {$ref: '#/$defs/A'}}]",
    );
    let plain: &'static [Value] = plain.as_array().unwrap().clone().leak();
    let entry = |one: &'static Value| {
        one.as_object().unwrap().iter().map(|(key, value)| (key.as_str(), value.clone()))
    };
    let one = [
        "not",
        "if",
        "then",
        "else",
        "items",
        "contains",
        "additionalProperties",
        "unevaluatedProperties",
        "propertyNames",
    ];
    let members = prop::collection::vec((select(&NAMES[..]), inner.clone()), 1..3).prop_map(Value::from_iter);
    let list = prop::collection::vec(inner.clone(), 1..4).prop_map(Value::from);
    prop_oneof![
        6 => select(plain.iter().flat_map(entry).collect::<Vec<_>>()),
        3 => (select(one.to_vec()), inner),
        3 => (select(vec!["properties", "properties", "patternProperties", "dependentSchemas"]), members),
        3 => (select(vec!["anyOf", "oneOf", "allOf", "prefixItems"]), list),
    ]
    .boxed()
}

fn any_schema(depth: u32) -> BoxedStrategy<Value> {
    let inner = match depth {
        0 => select(vec![json!({}), json!({"type": "integer"}), json!({"type": "string"}), json!(false)])
            .boxed(),
        _ => any_schema(depth - 1),
    };
    prop::collection::vec(any_keyword(inner), 1..4).prop_map(Value::from_iter).boxed()
}

/// Plain values, and containers of them to a depth of two.
fn arguments() -> Vec<Value> {
    let within = |values: &[Value]| {
        let mut found = vec![json!([]), json!({})];
        for first in values {
            found.extend(NAMES.map(|name| json!({name: first})).into_iter().chain([json!([first])]));
            for second in [json!(1), json!("a"), json!(null)] {
                found.extend([
                    json!([first, second]),
                    json!({"a": first, "b": second}),
                    json!({"x": first, "a": second}),
                ]);
            }
        }
        found
    };
    let plain = schema("[null, true, 0, 1, 1.5, 2, 3, '', 'a', 'ab', 'b']").as_array().unwrap().clone();
    let nested = schema("[[], {}, [1], ['a', 1], {a: 1}, {a: 'a'}, {b: 1}, {x: 'a'}, {a: 1, b: 'a'}]");
    [within(&plain), within(nested.as_array().unwrap()), plain].concat()
}

/// Whether a caller of `schema` has reason to send each member of `value`.
fn is_provided_for<'a>(schema: &Value, value: &'a Value, path: &[Part<'a>]) -> bool {
    let inside = |part, value| is_provided_for(schema, value, &[path, &[part]].concat());
    match value {
        Value::Array(items) => items.iter().all(|item| inside(Part::Item, item)),
        Value::Object(members) => members.iter().all(|(name, value)| {
            declared::provides_for(schema, path, name) && inside(Part::Member(name), value)
        }),
        _ => true,
    }
}

#[test]
fn after_a_safe_change_the_validator_accepts_every_argument_that_it_did() {
    let edit = (any::<[Index; 2]>(), 0..4, any_keyword(any_schema(0)));
    let cases = (any_schema(1), any_schema(0), prop::collection::vec(edit, 1..3));
    let (arguments, safe) = (arguments(), std::cell::Cell::new(0));
    let config = ProptestConfig { cases: 1500, ..toolroom_testing::seeded() };
    proptest!(config, |((mut old, definition, edits) in cases)| {
        old["$defs"] = json!({"A": definition});
        let mut new = old.clone();
        for ([place, which], kind, (keyword, value)) in edits {
            let places: Vec<_> = walk::all(&new).into_iter().filter(|(_, one)| one.is_object()).map(|(at, _)| at).collect();
            let keywords = new.pointer_mut(place.get::<String>(&places)).unwrap().as_object_mut().unwrap();
            let own: Vec<_> = keywords.keys().filter(|key| *key != "$defs").cloned().collect();
            match kind {
                0 | 1 if !own.is_empty() => drop(keywords.shift_remove(which.get(&own))),
                2 if let Some(list) = keywords.values_mut().find_map(Value::as_array_mut) => list.rotate_left(1),
                _ => drop(keywords.insert(keyword.to_owned(), value)),
            }
        }
        if old != new && schemas::changes(&old, &new).iter().all(|change| !change.breaking) {
            safe.set(safe.get() + 1);
            let [was, is] = [&old, &new].map(|schema| jsonschema::draft202012::new(schema).unwrap());
            let is_broken = |value: &&Value| was.is_valid(value) && !is.is_valid(value) && is_provided_for(&old, value, &[]);
            prop_assert_eq!(arguments.iter().find(is_broken), None, "from {} to {}", old, new);
        }
    });
    assert!(safe.get() > 300, "only {} changes were safe", safe.get());
}
