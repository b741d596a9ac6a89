use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "split-results",
    group: Group::Request,
    title: "Parallel results in several messages",
    reason: "The results of one reply belong in one message. Gemini refuses them apart, and Claude learns \
        from it to stop calling in parallel. Toolroom sends them together.",
    source: Some("Google's error messages and Anthropic's guide to parallel calls, 2026-12"),
    examples: [
        r#"{contents: [{role: "model", parts: [{functionCall: {name: "f"}}, {functionCall: {name: "g"}}]}, {parts: [{functionResponse: {name: "f", response: {}}}]}, {parts: [{functionResponse: {name: "g", response: {}}}]}]}"#,
        r#"{contents: [{role: "model", parts: [{functionCall: {name: "f"}}, {functionCall: {name: "g"}}]}, {parts: [{functionResponse: {name: "f", response: {}}}, {functionResponse: {name: "g", response: {}}}]}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    if set.scope.history.is_some_and(|history| history.repairs.split_results) {
        let message = "The results of one reply are split over several messages";
        report.error(&[Dialect::GoogleGenerate], None, message);
        report.warning(CLAUDE, None, message);
    }
}
