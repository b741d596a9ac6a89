//! Ranks findings by their consequence, and folds those that repeat.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;
use toolroom_schema::Severity;

use crate::rules::RULES;
use crate::{LintFinding, Rule};

/// What comes of leaving a finding as it is, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Consequence {
    /// It is refused or cannot work. In a warning, it may be.
    Refused,
    /// The model is not told what the author meant.
    Meaning,
    Tokens,
    Style,
}

/// The findings of one rule that are equally grave.
pub struct Fold<'a> {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub consequence: Consequence,
    pub members: Vec<&'a LintFinding>,
}

/// `findings` are in the linter's order.
pub fn folded<'a>(findings: impl IntoIterator<Item = &'a LintFinding>) -> Vec<Fold<'a>> {
    let findings = Vec::from_iter(findings);
    let fold = |members: &[&'a LintFinding]| {
        let (severity, consequence, position) = members[0].rank();
        Fold { rule: RULES[position], severity, consequence, members: members.to_vec() }
    };
    findings.chunk_by(|a, b| a.rank() == b.rank()).map(fold).collect()
}

impl<'a> Fold<'a> {
    /// Each thing that is said, as the findings that say it, one for each place. The most repeated comes first.
    pub fn statements(&self) -> Vec<Vec<&'a LintFinding>> {
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for &finding in &self.members {
            alike.entry((&finding.message, &finding.targets, &finding.rewritten)).or_default().push(finding);
        }
        let mut statements: Vec<_> = alike.into_values().collect();
        statements.sort_by_key(|places| Reverse(places.len()));
        statements
    }
}
