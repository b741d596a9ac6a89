use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "name-style",
    group: Group::Advice,
    title: "A name that does not say what it does",
    reason: "The model chooses by the name first. One verb and one noun say what is done, and to what.",
    source: None,
    examples: [
        r#"{name: "search", input_schema: {type: "object", properties: {}}}"#,
        r#"{name: "search_orders", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let words = words(&subject.tool.name);
    let joins = |three: &[String]| is_verb(&three[0]) && three[1] == "and" && is_verb(&three[2]);
    let message = match &words[..] {
        [only] if is_verb(only) => format!("`{only}` does not say what it acts on"),
        [only] => format!("`{only}` does not say what it does"),
        _ if words.windows(3).any(joins) => {
            "The name joins two actions. Two tools may be easier to choose between".to_owned()
        }
        _ => return,
    };
    report.advice(None, message);
}
