//! Findings for people, as JSON, for GitHub's annotations and as SARIF 2.1.0.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use toolroom_formats::import::Places;
use toolroom_json::names;
use toolroom_lint::{Fold, LintFinding};
use toolroom_model::catalog::Dialect;
use toolroom_project::Project;
use toolroom_schema::Severity;

use crate::terminal::one_line;

/// Of each rule's warnings and advice. Every error is listed, with all its places.
const MOST_LISTED: usize = 8;
const MOST_PLACES: usize = 3;

/// A tool's name, and the questions of the design checklist that it leaves open.
pub(super) type OpenPoints = (String, Vec<&'static str>);

pub(super) fn open_points(project: &Project) -> Vec<OpenPoints> {
    let tools = project.tools.iter().filter(|tool| !tool.off).map(|tool| {
        let open = toolroom_lint::checklist(project, tool).into_iter().filter(|point| !point.met);
        (tool.name.clone(), open.map(|point| point.question).collect::<Vec<_>>())
    });
    tools.filter(|(_, open)| !open.is_empty()).collect()
}

pub(super) fn for_people(findings: &[LintFinding], checklist: Option<&[OpenPoints]>) -> String {
    let folds = toolroom_lint::folded(findings);
    let mut text: String = folds.iter().map(section).collect();
    if let Some(checklist) = checklist.filter(|checklist| !checklist.is_empty()) {
        text += "The design checklist\n";
        text.extend(
            checklist.iter().map(|(tool, open)| format!("  {}: {}\n", one_line(tool), open.join(" "))),
        );
        text.push('\n');
    }
    let counted = |severity, noun| {
        let own = folds.iter().filter(|fold| fold.severity == severity);
        names::counted(own.map(|fold| fold.statements().len()).sum(), noun)
    };
    let (errors, warnings) = (counted(Severity::Error, "error"), counted(Severity::Warning, "warning"));
    text + &format!("{errors}, {warnings} and {} of advice.\n", counted(Severity::Advice, "piece"))
}

fn section(fold: &Fold) -> String {
    let (statements, is_error) = (fold.statements(), fold.severity == Severity::Error);
    let mut lines = Vec::new();
    for alike in statements.iter().take(if is_error { usize::MAX } else { MOST_LISTED }) {
        if let [only] = alike[..] {
            lines.push(sentence(only));
            continue;
        }
        let shown = alike.iter().take(if is_error { usize::MAX } else { MOST_PLACES });
        let mut places: Vec<_> = shown.map(|finding| place(finding)).collect();
        let more = alike.len() - places.len();
        places.extend((more > 0).then(|| format!("and {more} more")));
        lines.extend([statement(alike[0]), format!("  in {} places: {}", alike.len(), places.join(", "))]);
    }
    let unlisted = statements.len().saturating_sub(MOST_LISTED);
    lines.extend((unlisted > 0 && !is_error).then(|| format!("and {unlisted} more, which --json lists")));
    lines.extend(
        fold.members.iter().find_map(|finding| finding.safe_fix()).map(|fix| format!("--fix: {}", fix.title)),
    );
    let sources: BTreeSet<_> = fold.members.iter().filter_map(|finding| finding.source).collect();
    lines.extend(sources.iter().map(|source| format!("Source: {source}")));
    let lines: String = lines.into_iter().map(|line| format!("  {}\n", one_line(line))).collect();
    format!("{}[{}]: {}\n{lines}\n", fold.severity, fold.rule.name, fold.rule.title)
}

/// `findings` has one entry for each place, and `folded` one for each thing that is said.
pub(super) fn as_json(findings: &[LintFinding], checklist: Option<&[OpenPoints]>) -> Value {
    let place = |finding: &&LintFinding| json!({"tool": finding.tool, "pointer": finding.pointer, "place": finding.place});
    let entry = |alike: Vec<&LintFinding>| {
        let LintFinding { rule, severity, consequence, message, targets, .. } = alike[0];
        let places: Value = alike.iter().map(place).collect();
        json!({"rule": rule, "severity": severity, "consequence": consequence, "message": message, "targets": targets, "places": places})
    };
    let folded: Value =
        toolroom_lint::folded(findings).iter().flat_map(Fold::statements).map(entry).collect();
    let mut report = json!({"findings": findings, "folded": folded});
    if let Some(checklist) = checklist {
        report["checklist"] =
            checklist.iter().map(|(tool, open)| json!({"tool": tool, "open": open})).collect();
    }
    report
}

fn place(finding: &LintFinding) -> String {
    let parts = [&finding.tool, &finding.pointer, &finding.place].into_iter().flatten();
    parts.filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(" ")
}

fn statement(finding: &LintFinding) -> String {
    let list =
        |dialects: &[Dialect]| dialects.iter().map(|dialect| dialect.name()).collect::<Vec<_>>().join(", ");
    let (mut text, targets) = (finding.message.clone(), finding.targets.iter().map(|target| target.id()));
    text.extend(
        (finding.severity != Severity::Advice).then(|| format!(" ({})", Vec::from_iter(targets).join(", "))),
    );
    text.extend(
        (!finding.rewritten.is_empty())
            .then(|| format!(". Toolroom's own request rewrites it for {}", list(&finding.rewritten))),
    );
    text
}

fn sentence(finding: &LintFinding) -> String {
    match place(finding) {
        place if place.is_empty() => statement(finding),
        place => format!("{place}: {}", statement(finding)),
    }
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
