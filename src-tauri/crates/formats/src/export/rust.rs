//! Rust. No provider has an SDK for it, so the program posts JSON with reqwest and checks arguments with jsonschema.

use std::collections::HashSet;

use minijinja::{Value, context};
use toolroom_json::{Error, Json};

use super::identifier::Identifiers;
use super::literal::visible;
use super::template::Template;
use super::{Handler, Program};

pub(super) fn write(program: &Program) -> Result<String, Error> {
    let template = Template { program: include_str!("templates/rust.jinja"), dialect: program.code.rust };
    let reserved: HashSet<_> = template.words().collect();
    let mut names = Identifiers::avoiding(&reserved);
    let tool = |handler: &Handler| {
        context! {
            name => handler.name.as_str(),
            function => names.take(&format!("handle_{}", handler.name.to_lowercase()), ""),
            schema => raw_string(&Json::from(&handler.schema).spaced()),
            result => handler.result.as_deref(),
        }
    };
    let context = context! {
        headers => format!("{:?}", program.endpoint.headers),
        question => program.question.as_str(),
        request => raw_string(&program.request.pretty()),
        tools => program.handlers.iter().map(tool).collect::<Value>(),
        ..program.http_context()
    };
    template.render(|text| format!("{text:?}"), context)
}

/// A JSON text as a raw string. A `#` after a quote is escaped within the JSON, so that nothing ends the string early.
fn raw_string(json: &str) -> String {
    format!("r#\"{}\"#", visible(json).replace("\"#", "\"\\u0023"))
}
