//! A Bash script, with curl and jq.

use minijinja::{Value, context};
use toolroom_json::{Error, Json};

use super::literal::{shell, visible};
use super::template::Template;
use super::{Handler, Program};

pub(super) fn write(program: &Program) -> Result<String, Error> {
    let template = Template { program: include_str!("templates/curl.jinja"), dialect: program.code.curl };
    let schema = |handler: &Handler| (handler.name.clone(), Json::from(&handler.schema));
    let tool =
        |handler: &Handler| context! { name => handler.name.as_str(), result => handler.result.as_deref() };
    let headers = program.endpoint.headers.iter().map(|(name, value)| format!("{name}: {value}"));
    let context = context! {
        headers => headers.collect::<Value>(),
        question => program.question.as_str(),
        request => visible(&program.request.pretty()),
        schemas => visible(&Json::Object(program.handlers.iter().map(schema).collect()).spaced()),
        tools => program.handlers.iter().map(tool).collect::<Value>(),
        ..program.http_context()
    };
    template.render(shell, context)
}
