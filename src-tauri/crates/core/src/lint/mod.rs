//! Findings about tools: what a provider will refuse, what is risky, and what could be better.
//!
//! Findings judge a tool as it is written, since the user's own code will send it so. Each rule is one file
//! under `rules`, and `docs/rules.md` is generated from them.

pub(crate) mod convert;
mod fix;
mod rule;
mod rules;
#[cfg(test)]
mod tests;
mod words;

use std::sync::Arc;

pub use fix::Fix;
pub use rule::Rule;
use rule::{Check, Group, Report, Set, Subject};
use rules::RULES;
use serde::Serialize;

use ts_rs::TS;

use crate::catalog::Models;
use crate::conversation::Step;
use crate::dialect::Dialect;
use crate::import::Mended;
use crate::project::Project;
use crate::request::{Provider, Request, Setup};
use crate::tool::{Tool, ToolId};
use crate::{Finding, Memo, Refusal, Severity};

/// A fix can uncover another finding. None needs more rounds than this.
const ROUNDS: usize = 12;

/// One finding.
#[derive(Clone, Serialize)]
pub struct Problem {
    pub rule: &'static str,
    pub severity: Severity,
    pub tool: Option<String>,
    /// Into the tool's schema.
    pub pointer: Option<String>,
    pub dialects: Vec<Dialect>,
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
}

/// What is judged beside the project.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// Judge every tool as if it were strict.
    pub strict: bool,
    /// The request's history, to judge it and the settings too. The window has its notes for those.
    pub history: Option<History<'a>>,
}

/// The history of a request.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub steps: &'a [Arc<Step>],
    pub models: &'a Models,
    pub mended: &'a Mended,
}

/// Remembers each tool's findings, so that after an edit only that tool and the rules about the whole set run.
#[derive(Default)]
pub struct Linter {
    own: Memo<Tool, (bool, bool, String), Arc<Judged>>,
    /// How many tools have been judged.
    judged: usize,
}

struct Judged {
    problems: Vec<Arc<Problem>>,
    profile: words::Profile,
}

pub fn rules() -> &'static [&'static Rule] {
    RULES
}

impl Linter {
    /// Errors first, and otherwise in the order of the tools. Tools that are switched off are left out.
    pub fn lint(&mut self, project: &Project, scope: Scope) -> Vec<Arc<Problem>> {
        let mut judge = |tool: &Arc<Tool>, is_output| {
            self.own.get(tool, (scope.strict, is_output, project.prefix.clone()), || {
                self.judged += 1;
                let subject =
                    Subject::new(tool, scope.strict || tool.options.strict, is_output, &project.prefix);
                let mut problems = subject.judge(|rule| !is_output || rule.group != Group::Advice);
                convert::mark_rewritten(&subject, &mut problems);
                Arc::new(Judged {
                    problems: problems.into_iter().map(Arc::new).collect(),
                    profile: words::Profile::of(tool),
                })
            })
        };
        let on: Vec<_> =
            project.tools.iter().filter(|tool| !tool.off).map(|tool| (&**tool, judge(tool, false))).collect();
        let output =
            project.output.iter().filter(|output| !output.off).map(|output| (&**output, judge(output, true)));
        let mut problems = Vec::new();
        for (tool, judged) in on.iter().cloned().chain(output) {
            problems.extend(
                judged
                    .problems
                    .iter()
                    .filter(|problem| !tool.silenced.iter().any(|rule| rule == problem.rule))
                    .cloned(),
            );
        }
        let set =
            Set { project, scope, tools: on.iter().map(|(tool, judged)| (*tool, &judged.profile)).collect() };
        let mut together = Vec::new();
        for rule in RULES {
            if let Check::Set(check) = rule.check {
                check(&set, &mut Report::new(rule, None, &mut together));
            }
        }
        problems.extend(together.into_iter().map(Arc::new));
        problems.retain(|problem| !project.silenced.iter().any(|rule| rule == problem.rule));
        problems.sort_by_key(|problem| problem.severity);
        self.own.sweep();
        problems
    }

    /// Applies every fix that keeps the meaning, for findings about `dialects`. Gives those that it mended.
    pub fn fix_safely(
        &mut self,
        project: &mut Project,
        scope: Scope,
        dialects: &[Dialect],
    ) -> Result<Vec<Arc<Problem>>, Refusal> {
        let mut mended = Vec::new();
        for _ in 0..ROUNDS {
            let mut problems = self.lint(project, scope);
            problems.retain(|problem| problem.concerns(dialects) && problem.safe_fix().is_some());
            if problems.is_empty() {
                break;
            }
            // The innermost first, since a fix can move what is inside its schema.
            problems.sort_by(|a, b| b.pointer.cmp(&a.pointer));
            for problem in problems {
                problem.safe_fix().iter().try_for_each(|fix| fix.apply(project, problem.tool_id))?;
                mended.push(problem);
            }
        }
        Ok(mended)
    }
}

/// The project with its tools as `dialect` gets them from Toolroom.
pub fn converted(project: &Project, dialect: Dialect, models: &Models) -> Project {
    let written = Setup::of(project, models, Some(Provider::speaking(dialect)), None);
    let Setup { tools, output, settings, .. } =
        Arc::unwrap_or_clone(convert::Conversion::of(&Request { setup: &written, steps: &[] }).setup);
    Project { tools, output, settings, ..project.clone() }
}

/// How one dialect takes a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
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
    /// For each of [`Dialect::ALL`].
    pub fn of<'a>(problems: impl IntoIterator<Item = &'a Arc<Problem>>) -> [Self; 5] {
        let mut standings = [Self::Fine; 5];
        for problem in problems {
            for (standing, dialect) in
                standings.iter_mut().zip(Dialect::ALL).filter(|(_, dialect)| problem.concerns(&[*dialect]))
            {
                *standing = (*standing).max(match problem.severity {
                    Severity::Error if problem.rewritten.contains(&dialect) => Self::Rewritten,
                    Severity::Error => Self::Refused,
                    Severity::Warning => Self::Warned,
                    Severity::Advice => Self::Fine,
                });
            }
        }
        standings
    }
}

impl Problem {
    /// For marking it in the schema, if it is about the schema.
    pub fn finding(&self) -> Option<Finding> {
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
