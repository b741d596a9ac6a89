use toolroom_schema::arguments;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "provider-tool-options",
    group: Group::Schema,
    title: "Wrong options on a provider's tool",
    reason: "A provider's own tool takes only the options that the provider defines.",
    source: None,
    examples: [
        r#"{type: "web_search_20260318", name: "web_search", max_uses: "three"}"#,
        r#"{type: "web_search_20260318", name: "web_search", max_uses: 3}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let Some((provided, offer)) =
        subject.tool.provided.as_ref().and_then(|provided| Some((provided, provided.offer()?)))
    else {
        return;
    };
    // The gallery knows the current versions of a tool, and a provider may still take others.
    for finding in arguments::validate(&offer.options, &subject.tool.json_text()) {
        report.warning(&[provided.dialect], &*finding.pointer, finding.message);
    }
}
