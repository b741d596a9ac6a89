//! Removes noise, which is schema text that costs tokens and tells the model nothing. The same arguments stay valid.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;
use toolroom_json::Ordered;
use toolroom_model::tool::Tool;
use toolroom_schema::{refs, walk};

/// The keywords whose meaning depends on the draft. In a schema without them, `$schema` decides nothing.
const DRAFT_BOUND: [&str; 11] = [
    "$ref",
    "$id",
    "id",
    "additionalItems",
    "prefixItems",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
    "unevaluatedItems",
    "minContains",
];

/// A tool without its noise.
pub(crate) struct Cleaned {
    pub(crate) tool: Arc<Tool>,
    /// The kinds of noise that it had, in words for the user.
    pub(crate) removed: BTreeSet<&'static str>,
}

impl Cleaned {
    /// There is none for a tool that has no noise.
    pub(crate) fn of(tool: &Tool) -> Option<Self> {
        let mut removed = BTreeSet::new();
        let schema = Ordered(without_noise(tool, &mut removed)?);
        Some(Self { tool: Arc::new(Tool { schema, ..tool.clone() }), removed })
    }
}

/// The tool's schema without its noise, if it has any. The kinds of noise are added to `removed`.
pub(crate) fn without_noise(tool: &Tool, removed: &mut BTreeSet<&'static str>) -> Option<Value> {
    let mut schema = tool.schema.0.clone();
    let mut note = |what, done: bool| removed.extend(done.then_some(what));
    note("definitions that nothing refers to", refs::remove_unused_definitions(&mut schema));
    let draft = schema["$schema"].as_str().unwrap_or_default();
    let is_bound = |(_, schema): &(String, &Value)| {
        schema["items"].is_array() || DRAFT_BOUND.iter().any(|key| schema.get(key).is_some())
    };
    let says_nothing = draft.contains("/2020-12/")
        || draft.contains("/draft-07/") && !walk::all(&schema).iter().any(is_bound);
    note("`$schema`", says_nothing && remove(&mut schema, "$schema"));
    let mut clean = |name: &str, schema: &mut Value| {
        let repeats = |text: &Value| {
            text.as_str().is_some_and(|text| {
                letters(text) == letters(name) || letters(text) == letters(name) + "arguments"
            })
        };
        note("titles that repeat a name", repeats(&schema["title"]) && remove(schema, "title"));
        note("empty descriptions", schema["description"] == "" && remove(schema, "description"));
    };
    clean(&tool.name, &mut schema);
    walk::each_mut(&mut schema, &mut |schema| {
        for keyword in ["properties", "$defs", "definitions"] {
            let members = schema.get_mut(keyword).and_then(Value::as_object_mut).into_iter().flatten();
            members.for_each(|(name, member)| clean(name, member));
        }
    });
    (schema != *tool.schema).then_some(schema)
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn remove(schema: &mut Value, keyword: &str) -> bool {
    schema.as_object_mut().and_then(|keywords| keywords.shift_remove(keyword)).is_some()
}
