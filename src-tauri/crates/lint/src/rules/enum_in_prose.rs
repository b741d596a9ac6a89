use std::sync::LazyLock;

use regex::Regex;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "enum-in-prose",
    group: Group::Advice(Consequence::Meaning),
    title: "A fixed set of values in prose",
    reason: "An `enum` can be enforced and checked. A list in a description can only be hoped for.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "One of 'asc' or 'desc'."}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["asc", "desc"]}}}}"#,
    ],
    check: Check::Tool(check),
};

const QUOTED: &str = r#"'[\w-]+'|"[\w-]+"|`[\w-]+`"#;
const LEAD: &str =
    r"(?i:one of|either|(?:valid|possible|allowed|supported) (?:values|options)(?: are)?|options(?: are|:))";

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A remark in brackets after a value, such as `(default)`.
static REMARK: LazyLock<Regex> = LazyLock::new(|| compiled(r" \([^()]*\)"));
static IN_A_SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    let value = format!(r"(?:{QUOTED}|[\w-]+)");
    compiled(&format!(r"{LEAD}:? ({value}(?:(?:, or |, and |, | or | \| ){value})+)\s*(?:[.)]|$)"))
});
static BEFORE_BULLETS: LazyLock<Regex> = LazyLock::new(|| compiled(&format!(r"{LEAD}:?\s*\n")));
static BULLET: LazyLock<Regex> = LazyLock::new(|| compiled(&format!(r"(?m)^\s*[-*] ({QUOTED})")));

fn check(subject: &Subject, report: &mut Report) {
    let is_free_text = |schema: &Value| schema["type"] == "string" && schema.get("enum").is_none();
    for (at, name, schema) in subject.properties().filter(|(.., schema)| is_free_text(schema)) {
        let description = schema["description"].as_str().unwrap_or_default();
        let values = values_in(description);
        // A list of several values, or a default that is none of them, shows that the set is not the whole story.
        let is_whole = !values.iter().any(|value| value == "etc")
            && schema["default"].as_str().is_none_or(|default| values.iter().any(|value| value == default));
        if values.len() > 1 && is_whole && !description.to_lowercase().contains("separated") {
            let fix = Fix::set(Effect::Manual, "Make them an `enum`", &at, "enum", json!(values));
            let message =
                format!("`{name}` takes {}, and only its description says so", names::listed(&values));
            report.advice(&*at, message).fix(fix);
        }
    }
}

fn values_in(description: &str) -> Vec<String> {
    let bare = |value: &str| value.trim_matches(['\'', '"', '`']).to_owned();
    if let Some(lead) = BEFORE_BULLETS.find(description) {
        return BULLET.captures_iter(&description[lead.end()..]).map(|bullet| bare(&bullet[1])).collect();
    }
    let plain = REMARK.replace_all(description, "");
    // After another quoted value, or as an instruction, the list is about something else.
    let is_about_value = |text: &str, start: usize| {
        let before = &text[..start];
        !before.contains(['`', '"'])
            && !words(before).last().is_some_and(|word| is_word_in(word, "use provide pass specify set"))
    };
    let found = [&*plain, description].into_iter().find_map(|text| {
        IN_A_SENTENCE
            .captures(text)
            .filter(|found| found.get(0).is_some_and(|whole| is_about_value(text, whole.start())))
    });
    let pieces = found.iter().flat_map(|found| found[1].split([',', ' ', '|']));
    pieces.filter(|piece| !["", "or", "and"].contains(piece)).map(bare).collect()
}
