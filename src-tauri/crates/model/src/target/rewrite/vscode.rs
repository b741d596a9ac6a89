//! What VS Code's Copilot does to a tool for every model. It does more for `gpt-4*` and for Gemini.

use serde_json::Value;
use toolroom_schema::walk;

use super::Rewritten;

pub(super) fn rewrite(seen: &mut Rewritten) {
    if seen.tool.description.is_empty() {
        "<empty>".clone_into(&mut seen.tool.description);
    }
    for keyword in ["oneOf", "anyOf", "allOf", "not", "if", "then", "else"] {
        if seen.tool.schema.0.as_object_mut().and_then(|root| root.shift_remove(keyword)).is_some() {
            seen.loses(
                &*format!("/{keyword}"),
                format!("VS Code deletes `{keyword}` at the top of a schema"),
            );
        }
    }
    walk::each_mut(&mut seen.tool.schema.0, &mut |schema| {
        if let (Value::Array(names), Some(properties)) = (&schema["required"], schema.get("properties")) {
            let known =
                names.iter().filter(|name| name.as_str().is_some_and(|name| properties.get(name).is_some()));
            schema["required"] = known.cloned().collect();
        }
    });
}
