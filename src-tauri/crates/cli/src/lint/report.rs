//! Findings for people, for GitHub's annotations and as SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use toolroom_core::dialect::Dialect;
use toolroom_core::import::Places;
use toolroom_core::lint::{self, Problem};
use toolroom_core::{Severity, names};

/// Of each rule's warnings and advice. Every error is listed.
const MOST_LISTED: usize = 8;

pub(super) fn for_people(problems: &[Problem]) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    problems
        .iter()
        .for_each(|problem| groups.entry((problem.severity, problem.rule)).or_default().push(problem));
    let mut text = String::new();
    for ((severity, name), members) in groups {
        let rule = lint::rules().iter().find(|rule| rule.name == name);
        text += &format!("{severity}[{name}]: {}\n", rule.map_or("", |rule| rule.title));
        let listed = if severity == Severity::Error { members.len() } else { MOST_LISTED };
        members.iter().take(listed).for_each(|problem| text += &format!("  {}\n", sentence(problem)));
        text.extend(
            (members.len() > listed)
                .then(|| format!("  and {} more, which --json lists\n", members.len() - listed)),
        );
        text.extend(
            members
                .iter()
                .find_map(|problem| problem.safe_fix())
                .map(|fix| format!("  --fix: {}\n", fix.title)),
        );
        text.extend(members[0].source.map(|source| format!("  Source: {source}\n")));
        text.push('\n');
    }
    let count = |severity| problems.iter().filter(|problem| problem.severity == severity).count();
    let (errors, warnings) = (
        names::counted(count(Severity::Error), "error"),
        names::counted(count(Severity::Warning), "warning"),
    );
    text + &format!(
        "{errors}, {warnings} and {} of advice.\n",
        names::counted(count(Severity::Advice), "piece")
    )
}

fn sentence(problem: &Problem) -> String {
    let list =
        |dialects: &[Dialect]| dialects.iter().map(|dialect| dialect.name()).collect::<Vec<_>>().join(", ");
    let place = [&problem.tool, &problem.pointer]
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .cloned()
        .collect::<Vec<_>>();
    let mut text = if place.is_empty() {
        problem.message.clone()
    } else {
        format!("{}: {}", place.join(" "), problem.message)
    };
    text.extend((problem.severity != Severity::Advice).then(|| format!(" ({})", list(&problem.dialects))));
    text.extend(
        (!problem.rewritten.is_empty())
            .then(|| format!(". Toolroom's own request rewrites it for {}", list(&problem.rewritten))),
    );
    text
}

fn line(problem: &Problem, places: Option<&Places>) -> Option<usize> {
    places?.line(problem.tool.as_ref()?, problem.pointer.as_deref())
}

/// Workflow commands. A line break in a user's text would start one of its own, so it is escaped.
pub(super) fn github(problems: &[Problem], path: &Path, places: Option<&Places>) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
    let command = |problem: &Problem| {
        let level = if problem.severity == Severity::Advice {
            "notice".to_owned()
        } else {
            problem.severity.to_string()
        };
        let line = line(problem, places).map(|line| format!(",line={line}")).unwrap_or_default();
        format!("::{level} file={file}{line},title={}::{}\n", problem.rule, data(&sentence(problem)))
    };
    problems.iter().map(command).collect()
}

pub(super) fn sarif(problems: &[Problem], path: &Path, places: Option<&Places>) -> Value {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let uri = utf8_percent_encode(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED)
        .to_string();
    let result = |problem: &Problem| {
        let mut place = json!({"artifactLocation": {"uri": uri}});
        if let Some(line) = line(problem, places) {
            place["region"] = json!({"startLine": line});
        }
        let level =
            if problem.severity == Severity::Advice { json!("note") } else { json!(problem.severity) };
        json!({"ruleId": problem.rule, "level": level, "message": {"text": sentence(problem)}, "locations": [{"physicalLocation": place}]})
    };
    let rules: Vec<_> = (lint::rules().iter())
        .map(|rule| json!({"id": rule.name, "shortDescription": {"text": rule.title}, "fullDescription": {"text": rule.reason}}))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "toolroom", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": problems.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
