//! Claude sees each tool as JSON with spaces, keywords and all, and calls as XML.

use serde_json::Value;
use toolroom_json::{Json, pointer, quote};
use toolroom_model::tool::Tool;
use toolroom_schema::walk::Holds;
use toolroom_schema::{refs, walk};

use crate::rendering::Rendering;

pub(crate) fn tool(tool: &Tool, [open, close]: [&str; 2]) -> Rendering {
    let mut out = Rendering::default();
    out.push(open);
    out.push(r#"{"description": "#);
    out.description(|out| out.push(&quote(&tool.description)));
    out.push(&format!(r#", "name": {}, "parameters": "#, quote(&tool.name)));
    schema(&mut out, &tool.schema, "");
    out.push("}");
    out.push(close);
    tool.examples.iter().for_each(|example| out.push(example));
    out
}

pub(crate) fn output(format: &Tool) -> Rendering {
    let mut out = Rendering::default();
    schema(&mut out, &refs::inline(&format.schema), "");
    out
}

pub(crate) fn call(name: &str, arguments: &Json) -> String {
    let parameter = |(key, value): &(String, Json)| {
        format!(
            "<parameter name=\"{key}\">{}</parameter>\n",
            value.as_str().map_or_else(|| value.spaced(), str::to_owned)
        )
    };
    format!(
        "<invoke name=\"{name}\">\n{}</invoke>",
        arguments.members().iter().map(parameter).collect::<String>()
    )
}

fn schema(out: &mut Rendering, value: &Value, at: &str) {
    let Value::Object(keywords) = value else { return out.push(&Json::from(value).spaced()) };
    out.push("{");
    for (index, (keyword, value)) in keywords.iter().enumerate() {
        out.push(&format!("{}{}: ", if index == 0 { "" } else { ", " }, quote(keyword)));
        let at = pointer::join(at, keyword);
        match (walk::holds(keyword, value), value) {
            (Some(Holds::Map), Value::Object(members)) => {
                out.push("{");
                for (index, (name, member)) in members.iter().enumerate() {
                    let at = pointer::join(&at, name);
                    out.parameter(name, &at, |out| {
                        out.push(&format!("{}{}: ", if index == 0 { "" } else { ", " }, quote(name)));
                        schema(out, member, &at);
                    });
                }
                out.push("}");
            }
            (Some(Holds::List), Value::Array(items)) => {
                out.push("[");
                for (index, item) in items.iter().enumerate() {
                    out.push(if index == 0 { "" } else { ", " });
                    schema(out, item, &pointer::join(&at, index));
                }
                out.push("]");
            }
            (Some(Holds::One), _) => schema(out, value, &at),
            _ => out.push(&Json::from(value).spaced()),
        }
    }
    out.push("}");
}
