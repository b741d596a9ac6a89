use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "list-without-paging",
    group: Group::Advice(Consequence::Tokens),
    title: "A list with no paging",
    reason: "A result is sent again with every later request, so one long list is paid for many times.",
    source: None,
    examples: [
        r#"{name: "list_orders", input_schema: {type: "object", properties: {email: {type: "string"}}}}"#,
        r#"{name: "list_orders", input_schema: {type: "object", properties: {email: {type: "string"}, limit: {type: "integer"}}}}"#,
    ],
    check: Check::Tool(check),
};

const PAGING: &str =
    "limit max page cursor offset count top first last after before size since head tail n num k token";

fn check(subject: &Subject, report: &mut Report) {
    let lists = words(&subject.tool.name).iter().any(|word| is_word_in(word, "list search"));
    let pages =
        subject.properties().any(|(_, name, _)| words(name).iter().any(|word| is_word_in(word, PAGING)));
    // A list that takes no arguments is usually a short, fixed one.
    if lists && !pages && subject.properties().next().is_some() {
        report.advice("", "It gives a list, and nothing limits its length");
    }
}
