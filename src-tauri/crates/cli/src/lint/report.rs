//! Findings for people, for GitHub's annotations and as SARIF 2.1.0.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use toolroom_formats::import::Places;
use toolroom_json::names;
use toolroom_lint::LintFinding;
use toolroom_model::catalog::Dialect;
use toolroom_schema::Severity;

use crate::terminal::one_line;

/// Of each rule's warnings and advice. Every error is listed.
const MOST_LISTED: usize = 8;

pub(super) fn for_people(findings: &[LintFinding]) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    findings
        .iter()
        .for_each(|finding| groups.entry((finding.severity, finding.rule)).or_default().push(finding));
    let mut text = String::new();
    for ((severity, name), members) in groups {
        let rule = toolroom_lint::rules().iter().find(|rule| rule.name == name);
        text += &format!("{severity}[{name}]: {}\n", rule.map_or("", |rule| rule.title));
        let listed = if severity == Severity::Error { members.len() } else { MOST_LISTED };
        members
            .iter()
            .take(listed)
            .for_each(|finding| text += &format!("  {}\n", one_line(sentence(finding))));
        text.extend(
            (members.len() > listed)
                .then(|| format!("  and {} more, which --json lists\n", members.len() - listed)),
        );
        text.extend(
            members
                .iter()
                .find_map(|finding| finding.safe_fix())
                .map(|fix| format!("  --fix: {}\n", fix.title)),
        );
        let sources: BTreeSet<_> = members.iter().take(listed).filter_map(|finding| finding.source).collect();
        text.extend(sources.iter().map(|source| format!("  Source: {source}\n")));
        text.push('\n');
    }
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let (errors, warnings) = (
        names::counted(count(Severity::Error), "error"),
        names::counted(count(Severity::Warning), "warning"),
    );
    text + &format!(
        "{errors}, {warnings} and {} of advice.\n",
        names::counted(count(Severity::Advice), "piece")
    )
}

fn sentence(finding: &LintFinding) -> String {
    let list =
        |dialects: &[Dialect]| dialects.iter().map(|dialect| dialect.name()).collect::<Vec<_>>().join(", ");
    let place = [&finding.tool, &finding.pointer, &finding.place]
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .cloned()
        .collect::<Vec<_>>();
    let mut text = if place.is_empty() {
        finding.message.clone()
    } else {
        format!("{}: {}", place.join(" "), finding.message)
    };
    let targets: Vec<_> = finding.targets.iter().map(|target| target.id()).collect();
    text.extend((finding.severity != Severity::Advice).then(|| format!(" ({})", targets.join(", "))));
    text.extend(
        (!finding.rewritten.is_empty())
            .then(|| format!(". Toolroom's own request rewrites it for {}", list(&finding.rewritten))),
    );
    text
}

fn line(finding: &LintFinding, places: Option<&Places>) -> Option<usize> {
    places?.line(finding.tool.as_ref()?, finding.pointer.as_deref())
}

/// Workflow commands. A line break in a user's text would start one of its own, so it is escaped.
pub(super) fn github(findings: &[LintFinding], path: &Path, places: Option<&Places>) -> Vec<String> {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &LintFinding| {
        let level = if finding.severity == Severity::Advice {
            "notice".to_owned()
        } else {
            finding.severity.to_string()
        };
        let line = line(finding, places).map(|line| format!(",line={line}")).unwrap_or_default();
        format!("::{level} file={file}{line},title={}::{}", finding.rule, data(&sentence(finding)))
    };
    findings.iter().map(command).collect()
}

pub(super) fn sarif(findings: &[LintFinding], path: &Path, places: Option<&Places>) -> Value {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let uri = utf8_percent_encode(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED)
        .to_string();
    let result = |finding: &LintFinding| {
        let mut place = json!({"artifactLocation": {"uri": uri}});
        if let Some(line) = line(finding, places) {
            place["region"] = json!({"startLine": line});
        }
        let level =
            if finding.severity == Severity::Advice { json!("note") } else { json!(finding.severity) };
        json!({"ruleId": finding.rule, "level": level, "message": {"text": sentence(finding)}, "locations": [{"physicalLocation": place}]})
    };
    let rules: Vec<_> = (toolroom_lint::rules().iter())
        .map(|rule| json!({"id": rule.name, "shortDescription": {"text": rule.title}, "fullDescription": {"text": rule.reason}}))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "toolroom", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
