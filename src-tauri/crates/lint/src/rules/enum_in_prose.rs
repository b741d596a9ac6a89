use std::sync::LazyLock;

use regex::Regex;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "enum-in-prose",
    group: Group::Advice,
    title: "A fixed set of values in prose",
    reason: "An `enum` can be enforced and checked. A list in a description can only be hoped for.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "One of 'asc' or 'desc'."}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["asc", "desc"]}}}}"#,
    ],
    check: Check::Tool(check),
};

static LIST: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"(?:'[\w-]+'|"[\w-]+"|`[\w-]+`|[\w-]+)"#;
    let lead =
        r"(?i:one of|either|(?:valid|possible|allowed|supported) (?:values|options)(?: are)?|options are)";
    Regex::new(&format!(r"{lead}:? ({value}(?:(?:, or |, and |, | or | \| ){value})+)\s*(?:[.)]|$)"))
        .expect("the pattern is valid")
});

fn check(subject: &Subject, report: &mut Report) {
    for (at, name, schema) in
        subject.properties().filter(|(.., schema)| schema["type"] == "string" && schema.get("enum").is_none())
    {
        let Some(found) = LIST.captures(schema["description"].as_str().unwrap_or_default()) else { continue };
        let pieces = found[1].split([',', ' ', '|']).filter(|piece| !["", "or", "and"].contains(piece));
        let values: Vec<_> = pieces.map(|piece| piece.trim_matches(['\'', '"', '`'])).collect();
        if !values.contains(&"etc") {
            let fix = Fix::set(Effect::Manual, "Make them an `enum`", &at, "enum", json!(values));
            report
                .advice(
                    &*at,
                    format!("`{name}` takes {}, and only its description says so", names::listed(&values)),
                )
                .fix(fix);
        }
    }
}
