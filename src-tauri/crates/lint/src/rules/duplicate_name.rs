use std::collections::HashSet;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "duplicate-name",
    group: Group::Provider,
    title: "Two tools with one name",
    reason: "A call names its tool, so a name must mean one tool.",
    source: Some("The providers' error messages, 2026-12"),
    examples: [
        r#"{"format": 1, "tools": [{"name": "f", "schema": {"type": "object"}}, {"name": "f", "schema": {"type": "object"}}]}"#,
        r#"[{name: "f"}, {name: "g"}]"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let mut seen = HashSet::new();
    let renamed =
        set.scope.history.iter().flat_map(|history| &history.repairs.repeated).map(|name| (name, None));
    for (name, tool) in set
        .custom()
        .filter(|tool| !seen.insert(&tool.name))
        .map(|tool| (&tool.name, Some(tool)))
        .chain(renamed)
    {
        let message = format!("There are two tools named `{name}`");
        match tool.and_then(|tool| report.about(tool)) {
            Some(mut report) => _ = report.error(ALL, None, message).fix(Fix::rename(name.clone())),
            None => _ = report.error(ALL, None, message),
        }
    }
}
