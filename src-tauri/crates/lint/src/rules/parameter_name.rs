use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "parameter-name",
    group: Group::Provider,
    title: "A parameter's name that is refused",
    reason: "Anthropic takes 1 to 64 letters, digits, `_`, `.` and `-` in the name of a top-level parameter. \
        For the `parameters` field of generateContent, Google documents only letters, digits and `_`, with no \
        digit first.",
    source: Some("Anthropic's error messages and the types of Google's SDK, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {"ids[]": {type: "string"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {ids: {type: "string"}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let properties = &subject.tool.schema["properties"];
    let is_openapi = subject.tool.options.openapi;
    let for_claude = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    let for_google = |c: char| c.is_ascii_alphanumeric() || c == '_';
    for name in properties.as_object().into_iter().flat_map(Map::keys).filter(|_| !subject.is_output) {
        let (at, fits) = (pointer::join("/properties", name), (1..=64).contains(&name.len()));
        let rename = || {
            let is_kept = |c: char| if is_openapi { for_google(c) } else { for_claude(c) };
            let plain: String = name.chars().map(|c| if is_kept(c) { c } else { '_' }).take(58).collect();
            let plain =
                Some(plain.trim_matches('_')).filter(|plain| !plain.is_empty()).unwrap_or("parameter");
            let lead = if is_openapi && starts_with_digit(plain) { "_" } else { "" };
            let new = names::free(&format!("{lead}{plain}"), |name| properties.get(name).is_some());
            Fix::edit(
                FixKind::Rename,
                format!("Rename it `{new}`"),
                SchemaEdit::Rename { at: at.clone(), name: new },
            )
        };
        if !fits || !name.chars().all(for_claude) {
            let message = format!("`{name}` must be 1 to 64 letters, digits, `_`, `.` or `-`");
            report.error(CLAUDE, &*at, message).fix(rename());
        }
        if is_openapi && (!fits || !name.chars().all(for_google) || starts_with_digit(name)) {
            let message = format!(
                "In `parameters`, `{name}` must be 1 to 64 letters, digits or `_`, with no digit first"
            );
            report.error(&[Dialect::GoogleGenerate], &*at, message).fix(rename());
        }
    }
}

fn starts_with_digit(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}
