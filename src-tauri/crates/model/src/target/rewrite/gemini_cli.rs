//! Gemini CLI writes a nullable type as OpenAPI does, and adds one parameter of its own to every tool.

use serde_json::{Value, json};
use toolroom_schema::{kind, walk};

use super::Rewritten;

/// The client's own words, which the model reads and the user pays for with each tool.
const WAIT: &str = "Set to true to wait for all previously requested tools in this turn to complete before starting. \
    Set to false (or omit) to run in parallel. Use true when this tool depends on the output of previous tools.";

pub(super) fn rewrite(seen: &mut Rewritten) {
    let root = &mut seen.tool.schema.0;
    walk::each_mut(root, &mut |schema| {
        if let [only, "null"] | ["null", only] = kind::types(schema)[..] {
            schema["type"] = only.into();
            schema["nullable"] = true.into();
        }
    });
    let properties = root.as_object_mut().map(|root| root.entry("properties").or_insert_with(|| json!({})));
    if let Some(Value::Object(properties)) = properties {
        properties.insert("wait_for_previous".to_owned(), json!({"type": "boolean", "description": WAIT}));
        seen.notes("Gemini CLI adds the parameter `wait_for_previous` to every tool");
    }
}
