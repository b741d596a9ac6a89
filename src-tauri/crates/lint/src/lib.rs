//! Findings about tools, and their fixes. [`encode`] is here too, because a request is converted for its dialect by
//! those same fixes. This crate knows nothing of files or of token counts.
//!
//! Findings judge a tool as it is written, since the user's own code will send it so. Each rule is one file
//! under `rules`, and `docs/rules.md` is generated from them.

mod audience;
mod checklist;
mod convert;
mod diagnose;
mod encode;
mod fix;
mod fold;
mod rule;
mod rules;
mod sdk_types;
mod summary;
#[cfg(test)]
mod tests;
pub mod words;

use std::sync::Arc;

use audience::Audience;
use indexmap::IndexMap;
use rule::{Check, Group, Report, Set, Subject};
use rules::RULES;
use serde::Serialize;
use summary::ToolSummary;
use toolroom_dialect::pasted::Repairs;
use toolroom_model::Memo;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::target::{Target, TargetKind};
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::Project;
use toolroom_schema::{Finding, Severity};

pub use audience::{Standing, targets_of};
pub use checklist::{ChecklistPoint, checklist};
pub(crate) use convert::conversion;
pub use diagnose::explaining;
pub use encode::{counting, encode, encode_tools, outline, refusal};
pub use fix::{Fix, FixId, FixKind, FixesId};
pub use fold::{Consequence, Fold, folded};
pub use rule::Rule;

/// A fix can uncover another finding. None needs more rounds than this.
const ROUNDS: usize = 12;

/// What a rule has found: in which tool, for which targets, and how to fix it.
#[derive(Clone, Serialize)]
pub struct LintFinding {
    pub rule: &'static str,
    pub severity: Severity,
    pub consequence: Consequence,
    pub tool: Option<String>,
    /// It points into the tool's schema.
    pub pointer: Option<String>,
    /// The message or the block of a pasted request, such as `messages.2.content.0`, or a place in a tool's
    /// output schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// It is empty for a limit that a host or a client has of its own.
    pub dialects: Vec<Dialect>,
    pub targets: Vec<Target>,
    pub message: String,
    /// The dialects in which Toolroom's own request is rewritten, so that it is not refused.
    pub rewritten: Vec<Dialect>,
    /// Where a provider's rule comes from, and when that was.
    pub source: Option<&'static str>,
    pub fixes: Vec<Fix>,
    /// The other tool, in a finding about two.
    #[serde(skip)]
    pub other: Option<ToolId>,
    #[serde(skip)]
    pub tool_id: Option<ToolId>,
    /// Writing a description at its pointer settles it, or one for the tool if it has no pointer.
    #[serde(skip)]
    pub wants_description: bool,
    /// It is a rule of the model's maker, which also holds behind a router.
    #[serde(skip)]
    follows_maker: bool,
    /// A host's dialect in which the maker's model has been recorded taking this.
    #[serde(skip)]
    spares: Option<Dialect>,
    /// The position of its rule in the list of rules.
    #[serde(skip)]
    position: usize,
}

/// How a project is judged.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// Every tool is judged as if it were strict.
    pub strict: bool,
    /// They override the project's own targets, unless there are none.
    pub targets: &'a [Target],
    /// With this, the request's history and settings are judged too.
    pub history: Option<History<'a>>,
}

/// The history of a request.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub steps: &'a [Arc<Step>],
    pub models: &'a Models,
    pub repairs: &'a Repairs,
}

/// Remembers each tool's findings, so that after an edit only that tool and the rules about the whole set run.
#[derive(Default)]
pub struct Linter {
    /// The key says whether the tool is judged as strict, whether it is the output format, and for whom.
    own: Memo<Tool, (bool, bool, Arc<Audience>), Arc<ToolFindings>>,
    /// How many tools have been judged.
    judged: usize,
}

struct ToolFindings {
    findings: Vec<Arc<LintFinding>>,
    summary: ToolSummary,
}

pub fn rules() -> &'static [&'static Rule] {
    RULES
}

impl Linter {
    /// The gravest come first, and within a rule the order is that of the tools. Tools that are switched off are left out.
    pub fn lint(&mut self, project: &Project, scope: Scope) -> Vec<Arc<LintFinding>> {
        let audience = Arc::new(Audience::of(project, scope.targets));
        let mut judge = |tool: &Arc<Tool>, is_output| {
            self.own.get(tool, (scope.strict, is_output, audience.clone()), || {
                self.judged += 1;
                let subject = Subject::new(tool, scope.strict || tool.options.strict, is_output, &audience);
                let mut findings =
                    subject.judge(|rule| !is_output || !matches!(rule.group, Group::Advice(_)));
                audience.narrow(&mut findings);
                convert::mark_rewritten(&subject, &mut findings);
                Arc::new(ToolFindings {
                    findings: findings.into_iter().map(Arc::new).collect(),
                    summary: ToolSummary::of(tool),
                })
            })
        };
        let on: Vec<_> =
            project.tools.iter().filter(|tool| !tool.off).map(|tool| (&**tool, judge(tool, false))).collect();
        let output =
            project.output.iter().filter(|output| !output.off).map(|output| (&**output, judge(output, true)));
        let mut findings = Vec::new();
        for (tool, judged) in on.iter().cloned().chain(output) {
            let is_enabled =
                |finding: &&Arc<LintFinding>| !tool.silenced.iter().any(|rule| rule == finding.rule);
            findings.extend(judged.findings.iter().filter(is_enabled).cloned());
        }
        let tools = on.iter().map(|(tool, judged)| (*tool, &judged.summary)).collect();
        let (set, mut together) = (Set { project, scope, targets: &audience.targets, tools }, Vec::new());
        for (position, rule) in RULES.iter().enumerate() {
            if let Check::Set(check) = rule.check {
                check(&set, &mut Report::new(position, None, &mut together));
            }
        }
        audience.narrow(&mut together);
        findings.extend(together.into_iter().map(Arc::new));
        findings.retain(|finding| !project.silenced.iter().any(|rule| rule == finding.rule));
        findings.sort_by_key(|finding| finding.rank());
        self.own.sweep();
        findings
    }

    /// Judges the tools as Toolroom sends them to each target, and not as they are written.
    pub fn lint_converted(
        &mut self,
        project: &Project,
        scope: Scope,
        models: &Models,
    ) -> Vec<Arc<LintFinding>> {
        let repairs = Repairs::default();
        let history = scope.history.map(|history| History { repairs: &repairs, ..history });
        let mut merged = IndexMap::<_, LintFinding>::new();
        for target in Audience::of(project, scope.targets).targets {
            let dialect = target.dialects().last().filter(|_| target.kind() != TargetKind::Client);
            let sent =
                dialect.map_or_else(|| project.clone(), |&dialect| converted(project, dialect, models));
            for finding in self.lint(&sent, Scope { targets: &[target], history, ..scope }) {
                let LintFinding { rule, severity, tool, pointer, place, message, .. } =
                    LintFinding::clone(&finding);
                let add_target = |known: &mut LintFinding| {
                    known.targets.push(target);
                    known.dialects = Dialect::ALL
                        .into_iter()
                        .filter(|one| known.concerns(&[*one]) || finding.concerns(&[*one]))
                        .collect();
                };
                merged
                    .entry((rule, severity, tool, pointer, place, message))
                    .and_modify(add_target)
                    .or_insert_with(|| LintFinding::clone(&finding));
            }
        }
        merged.sort_by_key(|_, finding| finding.rank());
        merged.into_values().map(Arc::new).collect()
    }

    /// Applies every fix that keeps the meaning, and returns the findings that it fixed.
    pub fn fix_safely(&mut self, project: &mut Project, scope: Scope) -> Vec<Arc<LintFinding>> {
        self.fix_each(project, scope, &LintFinding::safe_fix)
    }

    /// Applies every fix of one kind, and returns the findings that it fixed.
    pub fn fix_alike(&mut self, project: &mut Project, fixes: &FixesId) -> Vec<Arc<LintFinding>> {
        self.fix_each(project, Scope::default(), &|finding| fixes.among(finding))
    }

    fn fix_each(&mut self, project: &mut Project, scope: Scope, pick: fix::Pick) -> Vec<Arc<LintFinding>> {
        let mut fixed = Vec::new();
        for _ in 0..ROUNDS {
            let findings = self.lint(project, scope);
            let applied = fix::apply_to_project(project, &findings, pick);
            if applied.is_empty() {
                break;
            }
            fixed.extend(applied);
        }
        fixed
    }
}

/// The project with its tools as `dialect` gets them from Toolroom.
fn converted(project: &Project, dialect: Dialect, models: &Models) -> Project {
    let written = project.as_written().setup(models, Some(Provider::speaking(dialect)), None);
    let Setup { tools, output, settings, .. } =
        Arc::unwrap_or_clone(conversion(&Request { setup: &written, steps: &[] }).setup);
    Project { tools, output, settings, ..project.clone() }
}

impl LintFinding {
    fn rank(&self) -> (Severity, Consequence, usize) {
        (self.severity, self.consequence, self.position)
    }

    /// The finding as the JSON tab marks it, if it is about the schema.
    pub fn in_schema(&self) -> Option<Finding> {
        let mut finding = Finding::error(self.rule, self.pointer.as_ref()?, &self.message);
        finding.severity = self.severity;
        Some(finding)
    }

    pub fn concerns(&self, dialects: &[Dialect]) -> bool {
        self.dialects.iter().any(|dialect| dialects.contains(dialect))
    }

    pub fn safe_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.is_safe())
    }
}
