//! What holds for any schema.

use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};
use toolroom_dialect::Level;
use toolroom_json::Ordered;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::target::Target;
use toolroom_model::tool::{Tool, ToolOptions};
use toolroom_project::Project;
use toolroom_schema::{Finding, arguments};
use toolroom_testing::{encode, seeded, setup};

use crate::{Linter, Scope, converted};

fn object(inner: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::btree_map("[abc]", (inner, any::<bool>()), 0..3).prop_map(|members| {
        let required: Vec<_> =
            members.iter().filter(|(_, (_, required))| *required).map(|(name, _)| name).collect();
        let properties: Value =
            members.iter().map(|(name, (schema, _))| (name.clone(), schema.clone())).collect();
        json!({"type": "object", "properties": properties, "required": required})
    })
}

fn schema() -> impl Strategy<Value = Value> {
    let leaves = json!([{"type": "string"}, {"type": "integer", "minimum": 1}, {"enum": ["x", 1]}, {"enum": ["x"]}, {"const": "x"}, {"type": "array"},
        {"type": ["string", "null"]}, {"$ref": "#/$defs/N", "description": "N."}, {"type": "string", "format": "uri"}, {"type": "object"},
        {"type": ["string", "null"], "enum": ["x"]}, {"const": "x", "description": "X."}, true, {"type": "string", "anyOf": [{"const": "x"}, {"enum": ["y", 1]}]},
        {}, {"$ref": "#/$defs/N", "minimum": 1}]);
    let nested = prop::sample::select(leaves.as_array().unwrap().clone()).prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            object(inner.clone()),
            inner.clone().prop_map(|item| json!({"type": "array", "items": item})),
            (prop::sample::select(vec!["anyOf", "oneOf", "allOf"]), prop::collection::vec(inner, 1..3))
                .prop_map(|(keyword, all)| json!({keyword: all})),
        ]
    });
    object(nested).prop_map(|mut root| {
        root["$defs"] = json!({"N": {"type": "integer"}});
        root
    })
}

fn samples() -> impl Strategy<Value = Vec<Value>> {
    let members = |inner: BoxedStrategy<Value>| {
        prop::collection::btree_map("[abc]", inner, 0..4).prop_map(Value::from_iter)
    };
    let leaf = prop::sample::select(vec![json!("x"), json!("y"), json!(0), json!(1), json!(null), json!([])]);
    let value = leaf.prop_recursive(2, 6, 2, move |inner| {
        prop_oneof![members(inner.clone()), prop::collection::vec(inner, 1..2).prop_map(Value::from)]
    });
    prop::collection::vec(members(value.boxed()), 24)
}

fn project(schema: Value, [strict, openapi, loosen]: [bool; 3]) -> Project {
    let tool = Tool {
        id: 1,
        schema: Ordered(schema),
        options: ToolOptions { strict, openapi, loosen, ..ToolOptions::default() },
        ..Tool::blank("f".into())
    };
    Project { tools: vec![Arc::new(tool)], ..Project::default() }
}

fn accepts(project: &Project, text: &str) -> bool {
    !arguments::validate(&project.tools[0].schema, text).iter().any(Finding::is_error)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, ..seeded() })]

    #[test]
    fn safe_fixes_settle_and_accept_the_same_arguments(schema in schema(), options: [bool; 3], samples in samples()) {
        let (before, mut linter) = (project(schema, options), Linter::default());
        let mut after = before.clone();
        let targets: Vec<_> = Target::all().collect();
        let scope = Scope { targets: &targets, ..Scope::default() };
        linter.fix_safely(&mut after, scope);
        prop_assert!(linter.lint(&after, scope).iter().all(|finding| finding.safe_fix().is_none()));
        for sample in samples.iter().map(Value::to_string) {
            prop_assert_eq!(accepts(&before, &sample), accepts(&after, &sample), "{}", sample);
        }
    }

    #[test]
    fn conversion_accepts_the_same_arguments_unless_it_says_otherwise(schema in schema(), options: [bool; 3], samples in samples()) {
        let written = project(schema, options);
        for dialect in Dialect::ALL {
            let (sent, setup) = (converted(&written, dialect, &Models::with(&[])), setup(&written, dialect));
            let notes = encode(&setup, &[]).notes;
            let says = |words: &str| notes.iter().any(|note| note.message.contains(words));
            for sample in samples.iter().map(Value::to_string) {
                let (was, is) = (accepts(&written, &sample), accepts(&sent, &sample));
                let maps_back = accepts(&written, &toolroom_dialect::without_stand_ins(&setup, &written.tools[0], &sample));
                prop_assert!(!is || maps_back || notes.iter().any(|note| note.level == Level::Dropped), "{} widens: {}", dialect, sample);
                prop_assert!(!was || is || says("nullable") || says("no other keys"), "{} narrows: {}", dialect, sample);
            }
        }
    }
}
