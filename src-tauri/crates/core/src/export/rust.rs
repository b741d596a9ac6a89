//! Rust. No provider has an SDK for it, so this posts JSON with reqwest and checks arguments with jsonschema.

use super::literal::{Names, visible};
use super::{Program, section};
use crate::json::Json;

const CODE: &str = include_str!("code/rust.txt");

pub(super) fn write(program: &Program) -> String {
    let (mut names, endpoint) = (Names::default(), &program.endpoint);
    let headers: Vec<_> = endpoint.headers.iter().map(|(name, value)| (*name, value.as_str())).collect();
    let mut parts = vec![
        section(CODE, "head").to_owned(),
        format!(
            "const ADDRESS: &str = {:?};\nconst PATH: &str = {:?};\nconst HEADERS: &[(&str, &str)] = &{headers:?};\n\
             /// The variable that holds the key, its header, and what goes before it.\n\
             const KEY: (&str, &str, &str) = {:?};\nconst QUESTION: &str = {:?};\nconst REQUEST: &str = {};",
            program.dialect.home_host().base_url,
            endpoint.url,
            (program.key_variable(), endpoint.key_header.0, endpoint.key_header.1),
            program.question,
            raw(&program.request.pretty())
        ),
    ];
    let mut table = String::new();
    for handler in &program.handlers {
        let function = names.take(&format!("handle_{}", handler.name.to_lowercase()), "");
        let body = handler.result.as_ref().map_or_else(
            || "Err(\"This tool is not written yet.\".into())".to_owned(),
            |result| format!("Ok({result:?}.to_owned())"),
        );
        parts.push(format!("fn {function}(_arguments: &Value) -> Outcome<String> {{\n    {body}\n}}"));
        table += &format!(
            "    ({:?}, {}, {function}),\n",
            handler.name,
            raw(&Json::from(&handler.schema).spaced())
        );
    }
    parts.push(format!("/// Each tool's name, its schema and its handler.\nconst TOOLS: &[(&str, &str, Handler)] = &[\n{table}];"));
    parts.extend(["answer", program.dialect.name(), "main"].map(|name| section(CODE, name).to_owned()));
    parts.join("\n\n") + "\n"
}

/// A raw string. Inside JSON's own strings a `#` after a quote is escaped, so nothing can end it early.
fn raw(json: &str) -> String {
    format!("r#\"{}\"#", visible(json).replace("\"#", "\"\\u0023"))
}
