//! The Problems pane: the findings of the tool on show, and the others by rule.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use toolroom_lint::{ChecklistPoint, FixId, FixesId, Fold, LintFinding, Rule, Standing};
use toolroom_model::catalog::Dialect;
use toolroom_model::target::Target;
use toolroom_model::tool::ToolId;
use toolroom_schema::Severity;

use super::Context;
use crate::session::findings::PastedRequest;

/// Of what one group says, and of the places of each statement.
const MOST_LISTED: usize = 50;
const MOST_PLACES: usize = 20;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct FindingsView {
    /// The groups of errors and warnings.
    count: usize,
    /// How many a safe fix fixes.
    safe: usize,
    own: Vec<FindingGroup>,
    others: Vec<FindingGroup>,
    /// Of the tool on show.
    checklist: Vec<ChecklistPoint>,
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
    /// Of its places.
    count: usize,
    /// Empty while it is folded.
    listed: Vec<FindingView>,
    /// How many statements are not listed.
    unlisted: usize,
    /// Each kind of fix that several findings have.
    fixes: Vec<FixesView>,
    /// Writing descriptions settles some of it.
    describes: bool,
}

/// One statement, and where it holds.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FindingView {
    message: String,
    targets: Vec<Target>,
    /// A limit of a host or a client has a source of its own.
    source: Option<&'static str>,
    rewritten: Vec<Dialect>,
    places: Vec<PlaceView>,
    /// How many places are not listed.
    unlisted: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct PlaceView {
    tool: Option<ToolId>,
    name: Option<String>,
    pointer: Option<String>,
    place: Option<String>,
    fixes: Vec<FixView>,
    other: Option<ToolId>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FixView {
    id: FixId,
    title: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FixesView {
    id: FixesId,
    title: String,
    count: usize,
}

pub(super) fn build(context: Context, shown: Option<ToolId>) -> FindingsView {
    let findings = context.findings();
    let (own, others): (Vec<_>, Vec<_>) =
        findings.iter().map(Arc::as_ref).partition(|finding| shown.is_some() && finding.tool_id == shown);
    let unfolded = context.project.options.findings.unfolded_group.as_deref();
    let folds = toolroom_lint::folded(findings.iter().map(Arc::as_ref));
    let project = &context.project.document.project;
    let by_tool = project
        .all_tools()
        .flat_map(|tool| tool.silenced.iter().map(|rule| (rule.clone(), Some((tool.id, tool.name.clone())))));
    let targets = toolroom_lint::targets_of(project);
    let is_judged = !project.targets.is_empty() && context.figures.findings.is_some();
    FindingsView {
        count: folds.iter().filter(|fold| fold.severity != Severity::Advice).count(),
        safe: findings.iter().filter(|finding| finding.safe_fix().is_some()).count(),
        own: groups(own, |fold| unfolded_group(fold, findings, shown)),
        others: groups(others, |fold| match folded_group(fold) {
            group if Some(&*group.key) == unfolded => unfolded_group(fold, findings, None),
            group => group,
        }),
        checklist: shown
            .and_then(|id| project.tool(id))
            .map(|tool| toolroom_lint::checklist(project, tool))
            .unwrap_or_default(),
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
    let mut groups = groups(listed.iter().map(Arc::as_ref), |fold| FindingGroup {
        describes: false,
        ..unfolded_group(fold, &[], None)
    });
    // Its tools may have been edited or left out since, so the fixes are offered with the project's own findings.
    for place in groups.iter_mut().flat_map(|group| &mut group.listed).flat_map(|finding| &mut finding.places)
    {
        (place.tool, place.other, place.fixes) = (None, None, Vec::new());
    }
    PastedView { error: error.clone(), explained: !causes.is_empty(), groups }
}

fn groups<'a>(
    findings: impl IntoIterator<Item = &'a LintFinding>,
    group: impl Fn(&Fold) -> FindingGroup,
) -> Vec<FindingGroup> {
    toolroom_lint::folded(findings).iter().map(group).collect()
}

fn folded_group(Fold { rule, severity, consequence, members }: &Fold) -> FindingGroup {
    FindingGroup {
        key: format!("{severity} {consequence:?} {}", rule.name),
        rule,
        severity: *severity,
        count: members.len(),
        listed: Vec::new(),
        unlisted: 0,
        fixes: Vec::new(),
        describes: false,
    }
}

/// Its fixes reach those of `all` the findings that are in `tool`, or else every one.
fn unfolded_group(fold: &Fold, all: &[Arc<LintFinding>], tool: Option<ToolId>) -> FindingGroup {
    let (statements, mut kinds) = (fold.statements(), HashSet::new());
    let offered = fold.members.iter().flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)));
    let fixes = offered.filter(|(_, fix)| kinds.insert(fix.kind)).map(|(finding, fix)| {
        let id = FixesId::like(finding, fix, tool);
        let (title, count) = id.title_and_count(all);
        FixesView { id, title, count }
    });
    FindingGroup {
        listed: statements.iter().take(MOST_LISTED).map(|alike| statement(alike)).collect(),
        unlisted: statements.len().saturating_sub(MOST_LISTED),
        fixes: fixes.filter(|fixes| fixes.count > 1).collect(),
        describes: fold.members.iter().any(|finding| finding.wants_description),
        ..folded_group(fold)
    }
}

fn statement(alike: &[&LintFinding]) -> FindingView {
    let place = |finding: &&LintFinding| PlaceView {
        tool: finding.tool_id,
        name: finding.tool.clone(),
        pointer: finding.pointer.clone(),
        place: finding.place.clone(),
        fixes: finding
            .fixes
            .iter()
            .map(|fix| FixView { id: FixId::of(finding, fix), title: fix.title.clone() })
            .collect(),
        other: finding.other,
    };
    let first = alike[0];
    FindingView {
        message: first.message.clone(),
        targets: first.targets.clone(),
        source: first.source.filter(|_| first.dialects.is_empty()),
        rewritten: first.rewritten.clone(),
        places: alike.iter().take(MOST_PLACES).map(place).collect(),
        unlisted: alike.len().saturating_sub(MOST_PLACES),
    }
}
