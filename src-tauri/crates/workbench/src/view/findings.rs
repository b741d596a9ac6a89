//! The Problems pane: the findings of the tool on show, and the others by rule.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_lint::{FixId, LintFinding, Rule, Standing};
use toolroom_model::catalog::Dialect;
use toolroom_model::target::Target;
use toolroom_model::tool::ToolId;
use toolroom_schema::Severity;

use super::Context;
use crate::session::findings::PastedRequest;

const MOST_LISTED: usize = 100;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct FindingsView {
    /// Errors and warnings.
    count: usize,
    /// How many a safe fix fixes.
    safe: usize,
    own: Vec<FindingGroup>,
    others: Vec<FindingGroup>,
    /// A rule, and the tool that it is silenced for, if only one.
    silenced: Vec<(String, Option<(ToolId, String)>)>,
    prefix: String,
    /// Those that the findings are for, whether they were chosen or are the usual ones.
    targets: Vec<Target>,
    /// How each target takes the whole project. It is absent until targets are chosen and judged.
    standings: Option<Vec<Standing>>,
    chosen: Vec<Target>,
    pasted: Option<PastedView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct PastedView {
    error: String,
    /// The findings are only those that explain the error.
    explained: bool,
    groups: Vec<FindingGroup>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FindingGroup {
    key: String,
    rule: &'static Rule,
    severity: Severity,
    count: usize,
    /// Empty while it is folded.
    listed: Vec<FindingView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FindingView {
    tool: Option<ToolId>,
    name: Option<String>,
    pointer: Option<String>,
    message: String,
    place: Option<String>,
    targets: Vec<Target>,
    /// A limit of a host or a client has a source of its own.
    source: Option<&'static str>,
    rewritten: Vec<Dialect>,
    fixes: Vec<FixView>,
    other: Option<ToolId>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FixView {
    id: FixId,
    title: String,
}

pub(super) fn build(context: Context, shown: Option<ToolId>) -> FindingsView {
    let findings = context.findings();
    let (own, others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| shown.is_some() && finding.tool_id == shown);
    let project = &context.project.document.project;
    let by_tool = project
        .all_tools()
        .flat_map(|tool| tool.silenced.iter().map(|rule| (rule.clone(), Some((tool.id, tool.name.clone())))));
    let targets = toolroom_lint::targets_of(project);
    let is_judged = !project.targets.is_empty() && context.figures.findings.is_some();
    FindingsView {
        count: findings.iter().filter(|finding| finding.severity != Severity::Advice).count(),
        safe: findings.iter().filter(|finding| finding.safe_fix().is_some()).count(),
        own: groups(&own, |_| true),
        others: groups(&others, |key| {
            context.project.options.findings.unfolded_group.as_deref() == Some(key)
        }),
        silenced: project.silenced.iter().map(|rule| (rule.clone(), None)).chain(by_tool).collect(),
        prefix: project.prefix.clone(),
        standings: is_judged.then(|| Standing::of(findings, &targets)),
        targets,
        chosen: project.targets.clone(),
        pasted: context.project.pasted.as_ref().map(pasted),
    }
}

fn pasted(PastedRequest { findings, error }: &PastedRequest) -> PastedView {
    let causes = toolroom_lint::explaining(findings, error);
    let listed = if causes.is_empty() { findings } else { &causes };
    let mut groups = groups(&Vec::from_iter(listed), |_| true);
    // Its tools may have been edited or left out since, so the fixes are offered with the project's own findings.
    for finding in groups.iter_mut().flat_map(|group| &mut group.listed) {
        (finding.tool, finding.other, finding.fixes) = (None, None, Vec::new());
    }
    PastedView { error: error.clone(), explained: !causes.is_empty(), groups }
}

fn groups(findings: &[&Arc<LintFinding>], is_unfolded: impl Fn(&str) -> bool) -> Vec<FindingGroup> {
    let mut sorted = BTreeMap::<_, Vec<&LintFinding>>::new();
    findings
        .iter()
        .for_each(|finding| sorted.entry((finding.severity, finding.rule)).or_default().push(finding));
    let group = |((severity, name), members): ((Severity, &str), Vec<&LintFinding>)| {
        let key = format!("{severity} {name}");
        let listed = members
            .iter()
            .take(if is_unfolded(&key) { MOST_LISTED } else { 0 })
            .map(|finding| view(finding))
            .collect();
        Some(FindingGroup {
            key,
            rule: toolroom_lint::rules().iter().find(|rule| rule.name == name)?,
            severity,
            count: members.len(),
            listed,
        })
    };
    sorted.into_iter().filter_map(group).collect()
}

fn view(finding: &LintFinding) -> FindingView {
    let LintFinding {
        tool_id,
        tool,
        pointer,
        message,
        place,
        targets,
        source,
        rewritten,
        dialects,
        fixes,
        other,
        ..
    } = finding.clone();
    FindingView {
        tool: tool_id,
        name: tool,
        pointer,
        message,
        place,
        targets,
        source: source.filter(|_| dialects.is_empty()),
        rewritten,
        fixes: fixes
            .into_iter()
            .map(|fix| FixView { id: FixId::of(finding, &fix), title: fix.title })
            .collect(),
        other,
    }
}
