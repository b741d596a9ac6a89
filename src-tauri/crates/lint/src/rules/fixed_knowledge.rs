use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "fixed-knowledge",
    group: Group::Advice(Consequence::Tokens),
    title: "A tool that only hands over fixed knowledge",
    reason: "Text that never changes costs a whole round trip to fetch. It belongs in the system prompt or a \
        skill.",
    source: None,
    examples: [
        r#"{name: "get_refund_policy", description: "Our rules for refunds.", input_schema: {type: "object", properties: {}}}"#,
        r#"{name: "get_queue_length", description: "How many callers are waiting.", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let is_fixed = |word: &String| {
        is_word_in(
            word,
            "policy policies guidelines guide instructions documentation docs faq rules glossary handbook",
        )
    };
    if subject.properties().next().is_none() && words(&subject.tool.name).last().is_some_and(is_fixed) {
        report.advice(None, "It takes no arguments, and seems to give the same text each time");
    }
}
