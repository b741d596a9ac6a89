use toolroom_model::catalog;
use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "missing-signature",
    group: Group::Request,
    title: "A call without its thought signature",
    reason: "Gemini 3 signs the first call of each reply, and needs that signature back until the user speaks \
        again.",
    source: Some("Google's guide to thought signatures and its error messages, 2026-12"),
    examples: [
        r#"{model: "gemini-3-pro", contents: [{role: "model", parts: [{functionCall: {name: "f"}}]}, {parts: [{functionResponse: {name: "f", response: {}}}]}]}"#,
        r#"{model: "gemini-3-pro", contents: [{role: "model", parts: [{functionCall: {name: "f"}, thoughtSignature: "c2ln"}]}, {parts: [{functionResponse: {name: "f", response: {}}}]}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    // The model's name is in the address, so a pasted body often lacks it.
    let severity = match set.project.model.as_deref().map(catalog::plain_id) {
        Some(model) if model.starts_with("gemini-3") => Severity::Error,
        Some(_) => return,
        None => Severity::Warning,
    };
    let turn = pasted.messages.iter().rposition(|message| message.is_question()).unwrap_or(0);
    let mut is_first = true;
    for message in &pasted.messages[turn..] {
        let Some((path, call)) = message.calls().next() else {
            is_first |= message.has_results();
            continue;
        };
        if std::mem::take(&mut is_first) && !call.is_signed {
            let words = "Gemini 3 needs this call's `thoughtSignature` back";
            report.add(severity, &pasted.among(&[Dialect::GoogleGenerate]), None, words).at_place(path);
        }
    }
}
