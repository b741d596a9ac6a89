//! The changes that an improvement proposes, how they did, and taking them into a project.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use toolroom_eval::{Judgement, Mark, Verdict};
use toolroom_formats::diff;
use toolroom_formats::diff::ToolDiff;
use toolroom_json::{Error, bail, names};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::{Project, Rename};
use toolroom_tokens::Counter;

use crate::plan::Goal;
use crate::rounds::worded_as;
use crate::search::{Evaluation, Improvement};

/// New descriptions, and how they did on the held-out checks. Each pair is before and after.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub round: usize,
    pub tools: Vec<ToolDiff>,
    /// The estimate for all the tools that are sent.
    pub tokens: [i64; 2],
    /// What those tokens cost in 1,000 requests without caching, in US dollars.
    pub cost_per_thousand: Option<[f64; 2]>,
    pub held_out: usize,
    pub rates: [f64; 2],
    #[serde(flatten)]
    pub judgement: Judgement,
    /// How many of the held-out prompts an earlier improvement has run.
    pub reused: usize,
    /// The changed tools that no passing trial called in their new form.
    pub untested: Vec<String>,
    /// The parameters of the changed tools, as `tool.parameter`, whose value no check expects.
    pub untested_parameters: Vec<String>,
    /// Whether it can be taken without a look. Calls must have tested every change, and the verdict must be better for
    /// accuracy, or rule out a drop beyond the tolerance for tokens.
    pub recommended: bool,
    #[serde(skip)]
    #[cfg_attr(feature = "codegen", ts(skip))]
    changes: Vec<[Arc<Tool>; 2]>,
}

/// How a project's tool stands to a proposal for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ToolStatus {
    Open,
    Accepted,
    /// It was edited or deleted since.
    Outdated,
}

impl Improvement {
    pub(crate) fn proposal(&self, evaluation: &Evaluation, setup: &Setup, counter: &mut Counter) -> Proposal {
        let Evaluation { round, training, held_out: [before, after] } = evaluation;
        let pairs = before.outcomes.iter().zip(&after.outcomes).map(|((_, then), (_, now))| [*then, *now]);
        let graded = pairs.filter(|pair| pair.iter().any(|outcome| outcome.grade.mark != Mark::Ungraded));
        let scores: Vec<_> = graded.map(|pair| pair.map(|outcome| outcome.score())).collect();
        let judgement =
            Judgement::of(&Vec::from_iter(scores.iter().map(|[then, now]| now - then)), self.plan.tolerance);
        let rates =
            [0, 1].map(|side| scores.iter().map(|pair| pair[side]).sum::<f64>() / scores.len().max(1) as f64);
        let [old, new] =
            [before, after].map(|run| Vec::from_iter(run.tools.iter().filter(|tool| !tool.off).cloned()));
        let diff = diff::diff(&old, &new, setup, counter);
        let changes: Vec<_> =
            old.into_iter().zip(new).filter(|(old, new)| old != new).map(<[_; 2]>::from).collect();
        let called = &training.rightly_called() | &after.rightly_called();
        let changed = changes.iter().map(|[_, new]| &new.name);
        let untested: Vec<_> = changed.filter(|name| !called.contains(name.as_str())).cloned().collect();
        let is_allowed = match self.plan.request.goal {
            Goal::Accuracy => judgement.verdict == Verdict::Better,
            Goal::Tokens => judgement.rules_out_a_drop() && diff.after < diff.before,
        };
        let recommended = is_allowed && untested.is_empty() && !after.rightly_called().is_empty();
        let expected =
            training.outcomes.iter().chain(&after.outcomes).flat_map(|(check, _)| &check.expect.calls);
        let pinned: HashSet<_> = (expected.flatten())
            .flat_map(|call| call.arguments.iter().map(|(name, _)| format!("{}.{name}", call.tool)))
            .collect();
        let parameters = changes.iter().flat_map(|[_, new]| {
            let names = new.schema["properties"].as_object().into_iter().flatten();
            names.map(|(name, _)| format!("{}.{name}", new.name))
        });
        Proposal {
            round: *round,
            untested_parameters: parameters.filter(|name| !pinned.contains(name)).collect(),
            tools: diff.tools,
            tokens: [diff.before, diff.after],
            cost_per_thousand: None,
            held_out: scores.len(),
            rates,
            judgement,
            reused: 0,
            untested,
            recommended,
            changes,
        }
    }
}

impl Proposal {
    pub(crate) fn summary(&self) -> String {
        let ([before, after], [then, now]) = (self.tokens, self.rates.map(|rate| (rate * 100.0).round()));
        let share = ((after - before).abs() as f64 * 100.0 / before.max(1) as f64).round();
        let direction = if after > before { "more" } else { "fewer" };
        format!(
            "The tools take {share}% {direction} tokens. On {} that the writer never saw, the pass rate went from {then}% to {now}%.",
            names::counted(self.held_out, "check")
        )
    }

    pub(crate) fn notes(&self, planned: usize) -> impl Iterator<Item = String> {
        let reused = (self.reused > 0).then(|| {
            format!(
                "An earlier improvement has used {} of the held-out checks. Trying again until one passes flatters it, so confirm this on new checks.",
                self.reused
            )
        });
        let ungraded = (planned > self.held_out).then(|| {
            format!(
                "Left out {} that could be graded neither before nor after.",
                names::counted(planned - self.held_out, "held-out check")
            )
        });
        let untested = (!self.untested.is_empty()).then(|| {
            format!(
                "No check passed with a call to {} as rewritten, so this proposal is not recommended.",
                names::listed(&self.untested)
            )
        });
        let arguments = (!self.untested_parameters.is_empty()).then(|| {
            format!(
                "No check expects a value for {}, so nothing tested what the new wording does to those arguments.",
                names::listed(&self.untested_parameters)
            )
        });
        [untested, arguments, reused, ungraded].into_iter().flatten()
    }

    /// By the name that the tool had when the proposal was made. `renames` are those that `project` has had.
    pub fn statuses(&self, project: &Project, renames: &[Rename]) -> BTreeMap<String, ToolStatus> {
        let status =
            |change| find(change, project, renames).map_or(ToolStatus::Outdated, |(status, ..)| status);
        self.changes.iter().map(|change| (change[0].name.clone(), status(change))).collect()
    }

    /// `project` with the proposed texts of the tools that `is_taken` names. One that was edited since is refused.
    pub fn applied(
        &self,
        project: &Project,
        renames: &[Rename],
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Project, Error> {
        let mut changed = project.clone();
        for change @ [old, _] in self.changes.iter().filter(|[old, _]| is_taken(&old.name)) {
            let Some((_, position, new)) = find(change, project, renames) else {
                bail!("`{}` has changed since the proposal was made", old.name)
            };
            changed.tools[position] = worded_as(&project.tools[position], &new);
        }
        Ok(changed)
    }
}

/// The status and the position of a changed tool, and its new form under today's names, unless it is outdated.
fn find(
    change: &[Arc<Tool>; 2],
    project: &Project,
    renames: &[Rename],
) -> Option<(ToolStatus, usize, Arc<Tool>)> {
    let find_as = |[old, new]: [Arc<Tool>; 2]| {
        let position = project.tools.iter().position(|tool| tool.name == old.name)?;
        let now = &project.tools[position];
        let has_texts_of = |version: &Tool| {
            (&now.description, &now.schema, &now.examples)
                == (&version.description, &version.schema, &version.examples)
        };
        match [has_texts_of(&old), has_texts_of(&new)] {
            [true, _] => Some((ToolStatus::Open, position, new)),
            [_, true] => Some((ToolStatus::Accepted, position, new)),
            _ => None,
        }
    };
    let renamed = |tool| Project { tools: vec![tool], ..Project::default() }.renamed(renames).tools.remove(0);
    find_as(change.clone()).or_else(|| find_as(change.clone().map(renamed)))
}
