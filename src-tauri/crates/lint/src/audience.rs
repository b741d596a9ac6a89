//! Decides which of the chosen targets a finding concerns.
//!
//! Most rules name dialects. A host or a client is concerned if it follows one of those dialects, or if
//! the finding holds in every dialect, as a mistake in a schema does.

use std::sync::Arc;

use serde::Serialize;
use toolroom_model::catalog::Dialect;
use toolroom_model::target::{Target, TargetKind};
use toolroom_project::Project;
use toolroom_schema::Severity;

use crate::LintFinding;

/// Who findings are for.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Audience {
    pub(crate) targets: Vec<Target>,
    /// It is empty if the project names none.
    pub(crate) model: String,
    /// What a host puts before each name.
    pub(crate) prefix: String,
}

/// The project's own targets. If it has none, they are the usual dialects and the project's own.
pub fn targets_of(project: &Project) -> Vec<Target> {
    let usual: Vec<_> = Dialect::USUAL.into_iter().chain(project.dialect).map(Target::from).collect();
    Target::in_order(if project.targets.is_empty() { &usual } else { &project.targets })
}

impl Audience {
    /// `chosen` overrides the project's targets unless it is empty.
    pub(crate) fn of(project: &Project, chosen: &[Target]) -> Self {
        let targets = if chosen.is_empty() { targets_of(project) } else { Target::in_order(chosen) };
        Self { targets, model: project.model.clone().unwrap_or_default(), prefix: project.prefix.clone() }
    }

    /// Fills in the targets of each finding, and drops the findings and dialects that concern none.
    pub(crate) fn narrow(&self, findings: &mut Vec<LintFinding>) {
        for finding in findings.iter_mut().filter(|finding| finding.targets.is_empty()) {
            let named = std::mem::take(&mut finding.dialects);
            let is_universal = named.len() == Dialect::ALL.len();
            let mut reached = Vec::new();
            for &target in self.targets.iter().filter(|target| !target.is_exempt_from(finding.rule)) {
                let is_named = |dialect: &&Dialect| match finding.follows_maker && !is_universal {
                    true => dialect
                        .held_to(&self.model, Some(target.id()))
                        .iter()
                        .any(|judge| named.contains(judge)),
                    false => named.contains(*dialect),
                };
                let known = reached.len();
                let named = target.dialects().iter().filter(is_named).copied();
                reached.extend(named.filter(|&dialect| finding.spares != Some(dialect)));
                finding.targets.extend((is_universal || reached.len() > known).then_some(target));
            }
            finding.dialects = Dialect::ALL.into_iter().filter(|dialect| reached.contains(dialect)).collect();
        }
        findings.retain(|finding| !finding.targets.is_empty());
    }
}

/// How one target takes a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    #[default]
    Fine,
    Warned,
    /// It is refused as written, and accepted as Toolroom sends it.
    Rewritten,
    Refused,
}

impl Standing {
    /// The worst that `findings` mean for each of `targets`.
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Arc<LintFinding>>, targets: &[Target]) -> Vec<Self> {
        let mut standings = vec![Self::Fine; targets.len()];
        for finding in findings {
            let concerned =
                standings.iter_mut().zip(targets).filter(|(_, target)| finding.targets.contains(target));
            for (standing, &target) in concerned {
                *standing = (*standing).max(match finding.severity {
                    Severity::Error if is_rewritten(finding, target) => Self::Rewritten,
                    Severity::Error => Self::Refused,
                    Severity::Warning => Self::Warned,
                    Severity::Advice => Self::Fine,
                });
            }
        }
        standings
    }
}

/// A client sends its own requests, so Toolroom's rewriting never helps there.
fn is_rewritten(finding: &LintFinding, target: Target) -> bool {
    let mut refusing =
        target.dialects().iter().filter(|dialect| finding.dialects.contains(dialect)).peekable();
    target.kind() != TargetKind::Client
        && refusing.peek().is_some()
        && refusing.all(|dialect| finding.rewritten.contains(dialect))
}
