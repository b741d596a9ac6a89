//! GPT sees tools as TypeScript, with descriptions as comments above a field and constraints as comments after it.

use serde_json::{Value, json};
use toolroom_json::{Json, pointer};
use toolroom_model::tool::Tool;
use toolroom_schema::{kind, refs, walk};

use crate::rendering::Rendering;

/// The keywords that are shown in a comment after a field.
const REMARKED: [&str; 12] = [
    "default",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
];
/// The keywords that an output schema is shown without.
const UNSHOWN: [&str; 11] = [
    "required",
    "additionalProperties",
    "$schema",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];

pub(crate) fn tool(tool: &Tool) -> Rendering {
    let schema = refs::inline(&tool.schema);
    let mut out = Rendering::default();
    out.description(|out| out.push(&comment(&tool.description)));
    out.push(&format!("type {} = (", tool.name));
    if properties(&schema).next().is_some() {
        out.push(&format!("_: {}", notes(&schema)));
        object(&mut out, &schema, "");
    }
    out.push(") => any;\n\n");
    // Its opening slashes share a token with the end of the line before.
    out.with_overhead("leading comment", !tool.description.trim().is_empty())
}

/// On Chat Completions, GPT-4 reads a list of types as a union whose every variant repeats the description.
pub(crate) fn tool_with_repeated_descriptions(written: &Tool) -> Rendering {
    let mut expanded = written.clone();
    walk::each_mut(&mut expanded.schema.0, &mut |schema| {
        let (Some(types @ [_, _, ..]), Some(description)) =
            (schema["type"].as_array().map(Vec::as_slice), schema.get("description"))
        else {
            return;
        };
        let variant = |name: &Value| match name.as_str() {
            Some("null") => json!({"type": name, "description": description}),
            _ => {
                let mut variant = schema.clone();
                variant["type"] = name.clone();
                variant
            }
        };
        *schema = json!({"description": description, "anyOf": Vec::from_iter(types.iter().map(variant))});
    });
    tool(&expanded)
}

pub(crate) fn output(format: &Tool) -> Rendering {
    let mut schema = format.schema.0.clone();
    walk::each_mut(&mut schema, &mut |schema| {
        schema
            .as_object_mut()
            .into_iter()
            .for_each(|keywords| keywords.retain(|keyword, _| !UNSHOWN.contains(&keyword.as_str())));
    });
    let mut out = Rendering::default();
    for text in [&format.name, &format.description, &schema.to_string()] {
        out.push(text);
        out.special("");
    }
    out
}

/// A call's arguments or its result, after the function's name.
pub(crate) fn addressed(name: &str, text: &str) -> Rendering {
    let mut out = Rendering::from(&*format!("functions.{name}"));
    out.special("");
    out.push_fields(text);
    out
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub(crate) fn comment(text: &str) -> String {
    text.trim().lines().map(|line| format!("// {}", line.trim()).trim_end().to_owned() + "\n").collect()
}

/// The comments above a schema. A title is one too, so the titles that Pydantic adds cost tokens.
fn notes(schema: &Value) -> String {
    let comments =
        ["title", "description"].map(|keyword| comment(schema[keyword].as_str().unwrap_or_default()));
    let examples: String = schema["examples"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|example| format!("// - {example}\n"))
        .collect();
    comments.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("//\n")
        + if examples.is_empty() { "" } else { "// Examples:\n" }
        + &examples
}

/// The comment after a schema, with the space before it.
fn remarks(schema: &Value) -> String {
    let remark = |keyword: &str| {
        Some(match (keyword, schema.get(keyword)?) {
            ("pattern", Value::String(pattern)) => format!("pattern: /{pattern}/"),
            (_, value) => format!("{keyword}: {}", Json::from(value).spaced()),
        })
    };
    let remarks: Vec<_> = REMARKED.into_iter().filter_map(remark).collect();
    if remarks.is_empty() { String::new() } else { format!(" // {}", remarks.join(", ")) }
}

fn has_comments(schema: &Value) -> bool {
    !notes(schema).is_empty() || !remarks(schema).is_empty()
}

/// A type goes on one line unless something in it has a comment.
fn is_tall(schema: &Value) -> bool {
    properties(schema).next().is_some() && !notes(schema).is_empty()
        || walk::children(schema).iter().any(|child| has_comments(child.schema) || is_tall(child.schema))
}

fn type_of(out: &mut Rendering, schema: &Value, at: &str) {
    let union = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .find_map(|keyword| Some((keyword, schema[keyword].as_array()?)));
    if let Some((keyword, variants)) = union {
        let tall = variants.len() > 1 && is_tall(schema);
        for (index, variant) in variants.iter().enumerate() {
            out.push(&if tall { format!("\n{} | ", notes(variant)) } else { " | ".repeat(index.min(1)) });
            type_of(out, variant, &format!("{at}/{keyword}/{index}"));
            out.push(&remarks(variant));
        }
        return out.push(if tall { "\n" } else { "" });
    }
    if let Some(values) =
        schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref))
    {
        return out.push(&values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | "));
    }
    let mut types = kind::types(schema);
    if types.is_empty() {
        types.push(if schema.get("properties").is_some() { "object" } else { "any" });
    }
    types.extend((schema["nullable"] == true).then_some("null"));
    for (index, name) in types.into_iter().enumerate() {
        out.push(if index == 0 { "" } else { " | " });
        match name {
            "object" if properties(schema).next().is_some() => object(out, schema, at),
            "object" if schema["additionalProperties"].is_object() => {
                out.push("{ [key: string]: ");
                type_of(out, &schema["additionalProperties"], &format!("{at}/additionalProperties"));
                out.push(" }");
            }
            "array" => {
                let items = &schema["items"];
                let tall = has_comments(items) || is_tall(items);
                out.push(&if tall { format!("Array<\n{}", notes(items)) } else { String::new() });
                type_of(out, items, &format!("{at}/items"));
                out.push(&if tall { format!("{}\n>", remarks(items)) } else { "[]".to_owned() });
            }
            "integer" => out.push("number"),
            other => out.push(other),
        }
    }
}

fn object(out: &mut Rendering, schema: &Value, at: &str) {
    let (tall, required) = (is_tall(schema), kind::required_names(schema));
    out.push(if tall { "{\n" } else { "{" });
    for (index, (name, property)) in properties(schema).enumerate() {
        let at = pointer::join(&format!("{at}/properties"), name);
        out.parameter(name, &at, |out| {
            out.push(&notes(property));
            out.push(match (tall, index) {
                (true, _) => "",
                (false, 0) => " ",
                (false, _) => ", ",
            });
            out.push(&format!("{name}{}: ", if required.contains(name.as_str()) { "" } else { "?" }));
            type_of(out, property, &at);
            if tall {
                out.push(&format!(",{}\n", remarks(property)));
            }
        });
    }
    out.push(if tall { "}" } else { " }" });
}
