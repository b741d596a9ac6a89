use toolroom_dialect::NameRules;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "tool-name",
    group: Group::Provider,
    title: "A name that is refused",
    reason: "Anthropic and OpenAI take letters, digits, `_` and `-`. Google also takes `.` and `:`, and wants \
        a letter or `_` first. Chat Completions allows 64 characters and the others 128. A host's prefix \
        counts.",
    source: Some("The providers' SDK types and error messages, 2026-12"),
    examples: [
        r#"{name: "garden.water", input_schema: {type: "object", properties: {}}}"#,
        r#"{name: "garden_water", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn limits(dialect: Dialect) -> &'static NameRules {
    &toolroom_dialect::capabilities(dialect).names
}

fn check(subject: &Subject, report: &mut Report) {
    let (own, prefix) = (&subject.tool.name, subject.prefix);
    let name = format!("{prefix}{own}");
    let complaint = |dialect| match name.chars().find(|&c| !limits(dialect).allows(c)) {
        _ if subject.is_output => None,
        Some(c) => Some(format!("A tool's name cannot hold `{c}`")),
        None if limits(dialect).starts_badly(&name) => {
            Some("A tool's name must start with a letter or `_`".to_owned())
        }
        None if name.len() > limits(dialect).longest => {
            let with = if prefix.is_empty() { String::new() } else { format!(" with the prefix `{prefix}`") };
            Some(format!(
                "The name has {} characters{with}, and the most is {}",
                name.len(),
                limits(dialect).longest
            ))
        }
        None => None,
    };
    let portable =
        ALL.iter().fold(own.clone(), |name, &dialect| limits(dialect).replacement(&name).unwrap_or(name));
    for (message, dialects) in
        by_message(ALL.iter().filter_map(|&dialect| Some((complaint(dialect)?, dialect))))
    {
        report.error(&dialects, None, message).fix((portable != *own).then(|| Fix::rename(portable.clone())));
    }
}
