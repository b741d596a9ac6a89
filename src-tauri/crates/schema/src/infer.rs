//! Infers a schema from sample arguments.

use serde_json::{Map, Value, json};
use toolroom_json::{Error, Json, bail};

use crate::formats::format_of;

/// A longer value is data rather than an example, and would be paid for in every request.
const LONGEST_EXAMPLE: usize = 60;

/// `sample` is one object of arguments, or a list of them. A field is required if there are several objects and each
/// has a value for it. One object cannot show what may be left out.
pub(crate) fn infer(sample: &Json) -> Result<Value, Error> {
    let samples: Vec<_> = sample.items().iter().collect();
    if samples.is_empty() || !samples.iter().all(|sample| sample.is_object()) {
        bail!(r#"A sample is an object of arguments, such as {{"city": "Oslo"}}, or a list of such objects"#);
    }
    Ok(covering(&samples))
}

/// The narrowest plain schema that all the values fit.
fn covering(values: &[&Json]) -> Value {
    let mut types = Vec::new();
    for name in values.iter().map(|value| type_name(value)) {
        if !types.contains(&name) {
            types.push(name);
        }
    }
    if types.contains(&"number") {
        types.retain(|name| *name != "integer");
    }
    types.sort_by_key(|name| *name == "null");
    let mut schema = match types[..] {
        // Null alone says nothing about what the value is when it is there.
        [] | ["null"] => return json!({}),
        [one] => json!({"type": one}),
        _ => json!({"type": types}),
    };
    let mut formats = values.iter().filter_map(|value| value.as_str()).map(format_of);
    if let Some(Some(format)) = formats.next().filter(|first| formats.all(|other| other == *first)) {
        schema["format"] = format.into();
    }
    if let Some(example) = values.iter().find(|value| is_example(value)) {
        schema["examples"] = json!([example.to_value()]);
    }
    if types.contains(&"array") {
        let arrays = values.iter().filter(|value| matches!(value, Json::Array(_)));
        schema["items"] = covering(&arrays.flat_map(|array| array.items()).collect::<Vec<_>>());
    }
    if types.contains(&"object") {
        let objects: Vec<_> = values.iter().filter(|value| value.is_object()).collect();
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (name, _) in objects.iter().flat_map(|object| object.members()) {
            if !properties.contains_key(name) {
                let seen: Vec<_> = objects.iter().filter_map(|object| object.get(name)).collect();
                let given = seen.iter().filter(|value| !value.is_null()).count();
                required.extend((given == objects.len() && given > 1).then_some(name.as_str()));
                properties.insert(name.clone(), covering(&seen));
            }
        }
        schema["properties"] = properties.into();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
    }
    schema
}

fn is_example(value: &Json) -> bool {
    matches!(value, Json::String(text) | Json::Number(text) if (1..=LONGEST_EXAMPLE).contains(&text.len()))
}

fn type_name(value: &Json) -> &'static str {
    match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(digits) if digits.contains(['.', 'e', 'E']) => "number",
        Json::Number(_) => "integer",
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    }
}
