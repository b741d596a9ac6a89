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

fn longest(dialect: Dialect) -> usize {
    if dialect == Dialect::OpenaiChat { 64 } else { 128 }
}

fn allows(dialect: Dialect, c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-') || GOOGLE.contains(&dialect) && matches!(c, '.' | ':')
}

fn starts_badly(name: &str, dialect: Dialect) -> bool {
    GOOGLE.contains(&dialect) && !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// A name that `dialect` takes, unless it takes this one. It leaves room for a number at the end.
pub(in crate::lint) fn for_dialect(name: &str, dialect: Dialect) -> Option<String> {
    if name.len() <= longest(dialect)
        && name.chars().all(|c| allows(dialect, c))
        && !starts_badly(name, dialect)
    {
        return None;
    }
    let lead = starts_badly(name, dialect).then_some('_');
    Some(
        lead.into_iter()
            .chain(name.chars().map(|c| if allows(dialect, c) { c } else { '_' }))
            .take(longest(dialect) - 6)
            .collect(),
    )
}

fn check(subject: &Subject, report: &mut Report) {
    let (own, prefix) = (&subject.tool.name, subject.prefix);
    let name = format!("{prefix}{own}");
    let complaint = |dialect| match name.chars().find(|&c| !allows(dialect, c)) {
        _ if subject.is_output => None,
        Some(c) => Some(format!("A tool's name cannot hold `{c}`")),
        None if starts_badly(&name, dialect) => {
            Some("A tool's name must start with a letter or `_`".to_owned())
        }
        None if name.len() > longest(dialect) => {
            let with = if prefix.is_empty() { String::new() } else { format!(" with the prefix `{prefix}`") };
            Some(format!(
                "The name has {} characters{with}, and the most is {}",
                name.len(),
                longest(dialect)
            ))
        }
        None => None,
    };
    let portable = ALL.iter().fold(own.clone(), |name, &dialect| for_dialect(&name, dialect).unwrap_or(name));
    for (message, dialects) in
        by_message(ALL.iter().filter_map(|&dialect| Some((complaint(dialect)?, dialect))))
    {
        report.error(&dialects, None, message).fix((portable != *own).then(|| Fix::rename(portable.clone())));
    }
}
