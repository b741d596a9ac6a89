//! A shell script, with curl and jq.

use super::literal::visible;
use super::{Program, section};
use crate::json::Json;

const CODE: &str = include_str!("code/curl.txt");

pub(super) fn write(program: &Program) -> String {
    // A shell's strings cannot hold NUL.
    let quote = |text: &str| format!("'{}'", text.replace('\0', "\\0").replace('\'', r"'\''"));
    let (endpoint, (key_header, before_key)) = (&program.endpoint, program.endpoint.key_header);
    let headers: String = endpoint
        .headers
        .iter()
        .map(|(name, value)| format!("  -H {}\n", quote(&format!("{name}: {value}"))))
        .collect();
    let schemas = Json::Object(
        program.handlers.iter().map(|handler| (handler.name.clone(), Json::from(&handler.schema))).collect(),
    );
    let case = |handler: &super::Handler| {
        let body = handler.result.as_ref().map_or_else(
            || "echo 'This tool is not written yet.' && false".to_owned(),
            |result| format!("printf %s {}", quote(result)),
        );
        format!("    {}) {body} ;;\n", quote(&handler.name))
    };
    let settings = format!(
        "url=${{BASE_URL:-{}}}{}\nheaders=(\n{headers}  -H \"{key_header}: {before_key}${{{}}}\"\n)\nquestion={}\nrequest={}\nschemas={}",
        program.dialect.home_host().base_url,
        quote(&endpoint.url),
        program.key_variable(),
        quote(&program.question),
        quote(&visible(&program.request.pretty())),
        quote(&visible(&schemas.spaced())),
    );
    let handlers = format!(
        "# Gets a tool's name and its arguments, and prints the result. If it fails, that is an error result.\nhandle() {{\n  case $1 in\n{}  esac\n}}",
        program.handlers.iter().map(case).collect::<String>()
    );
    [
        section(CODE, "head"),
        &settings,
        &handlers,
        section(CODE, program.dialect.name()),
        section(CODE, "main"),
    ]
    .join("\n\n")
        + "\n"
}
