//! A schema as the TypeScript type that Codex shows its model.

use serde_json::{Map, Value};
use toolroom_schema::{kind, refs};

pub(super) const UNKNOWN: &str = "unknown";
const MOST_BYTES: usize = 16_000;
/// Codex follows this many references in one schema, and each of them twice within itself.
const MOST_REFERENCES: usize = 32;

/// There is no type if it is too long for Codex.
pub(super) fn of(root: &Value) -> Option<String> {
    let written = Writer { root, open: Vec::new(), followed: 0 }.schema(root);
    (written.len() <= MOST_BYTES).then_some(written)
}

struct Writer<'a> {
    root: &'a Value,
    /// The targets of the references that are being written.
    open: Vec<&'a Value>,
    followed: usize,
}

fn listed<'a>(schema: &'a Value, keyword: &str) -> Option<&'a [Value]> {
    schema[keyword].as_array().map(Vec::as_slice).filter(|items| !items.is_empty())
}

impl Writer<'_> {
    fn schema(&mut self, schema: &Value) -> String {
        if schema.get("$ref").is_none() {
            return self.without_reference(schema);
        }
        match [self.target_of(schema), self.without_reference(schema)] {
            [target, own] if own == UNKNOWN => target,
            [target, own] if target == UNKNOWN => own,
            [target, own] => format!("({target}) & ({own})"),
        }
    }

    fn target_of(&mut self, schema: &Value) -> String {
        let has_room = |target: &&Value| {
            self.followed < MOST_REFERENCES
                && self.open.iter().filter(|open| std::ptr::eq(**open, *target)).count() < 2
        };
        let Some(target) = refs::target(schema, self.root).filter(has_room) else {
            return UNKNOWN.to_owned();
        };
        self.followed += 1;
        self.open.push(target);
        let written = self.schema(target);
        self.open.pop();
        written
    }

    /// Only the first of these keywords that the schema has is written.
    fn without_reference(&mut self, schema: &Value) -> String {
        if let Some(values) = schema.get("const").map(std::slice::from_ref).or(listed(schema, "enum")) {
            return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
        }
        if let Some(variants) = listed(schema, "anyOf").or(listed(schema, "oneOf")) {
            return self.each(variants).join(" | ");
        }
        if let Some(parts) = listed(schema, "allOf") {
            let bracketed = |part: String| if part.contains(" | ") { format!("({part})") } else { part };
            return self.each(parts).into_iter().map(bracketed).collect::<Vec<_>>().join(" & ");
        }
        let has_any = |keywords: &[&str]| keywords.iter().any(|keyword| schema.get(keyword).is_some());
        let types = match kind::types(schema) {
            types if !types.is_empty() => types,
            _ if has_any(&["properties", "additionalProperties", "required"]) => vec!["object"],
            _ if has_any(&["items", "prefixItems"]) => vec!["array"],
            _ => return if *schema == false { "never" } else { UNKNOWN }.to_owned(),
        };
        let one = |name| match name {
            "object" => self.object(schema),
            "array" => self.list(schema),
            "integer" => "number".to_owned(),
            name if kind::TYPES.contains(&name) => name.to_owned(),
            _ => UNKNOWN.to_owned(),
        };
        types.into_iter().map(one).collect::<Vec<_>>().join(" | ")
    }

    fn each(&mut self, schemas: &[Value]) -> Vec<String> {
        schemas.iter().map(|schema| self.schema(schema)).collect()
    }

    fn list(&mut self, schema: &Value) -> String {
        match (schema.get("items"), listed(schema, "prefixItems")) {
            (Some(items), _) => format!("Array<{}>", self.schema(items)),
            (None, Some(items)) => format!("[{}]", self.each(items).join(", ")),
            (None, None) => "unknown[]".to_owned(),
        }
    }

    /// It takes one line, unless a property has a description.
    fn object(&mut self, schema: &Value) -> String {
        let mut properties: Vec<_> =
            schema["properties"].as_object().into_iter().flat_map(Map::iter).collect();
        properties.sort_by_key(|(name, _)| *name);
        let (required, mut lines, mut is_described) = (kind::required_names(schema), Vec::new(), false);
        for (name, property) in &properties {
            let description = property["description"].as_str().unwrap_or_default();
            is_described |= !description.is_empty();
            let comment = description.lines().map(str::trim).filter(|line| !line.is_empty());
            lines.extend(comment.map(|line| format!("// {line}")));
            let mark = if required.contains(name.as_str()) { "" } else { "?" };
            lines.push(format!("{}{mark}: {};", key(name), self.schema(property)));
        }
        let others = match schema.get("additionalProperties") {
            Some(Value::Bool(false)) => None,
            Some(others) => Some(self.schema(others)),
            None => properties.is_empty().then(|| UNKNOWN.to_owned()),
        };
        lines.extend(others.map(|others| format!("[key: string]: {others};")));
        match () {
            () if is_described => format!("{{\n  {}\n}}", lines.join("\n  ")),
            () if lines.is_empty() => "{}".to_owned(),
            () => format!("{{ {} }}", lines.join(" ")),
        }
    }
}

/// A name that is no identifier is quoted.
fn key(name: &str) -> String {
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$'));
    if is_identifier { name.to_owned() } else { Value::from(name).to_string() }
}
