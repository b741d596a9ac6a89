//! What a finished improvement found, and taking its changes into a project.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use toolroom_eval::{Judgement, Mark, Verdict};
use toolroom_formats::diff;
use toolroom_formats::diff::ToolDiff;
use toolroom_json::{Error, bail, names};
use toolroom_model::catalog::Models;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_tokens::Counter;

use crate::plan::Goal;
use crate::search::{Evaluation, Improvement, worded_as};

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Conclusion {
    pub goal: Goal,
    /// The result in plain words.
    pub summary: String,
    pub notes: Vec<String>,
    /// Absent if no round did well enough on the training checks. The held-out ones were then not run.
    pub proposal: Option<Proposal>,
    /// For the tools as they were, and then for each round that changed any. The winner's figure flatters it.
    pub training_rates: Vec<Option<f64>>,
    /// The tools that no check covers, and that were therefore not rewritten.
    pub left_alone: Vec<String>,
    /// What the improvement itself cost, in US dollars.
    pub spent: Option<f64>,
}

/// New descriptions, and how they did on the held-out checks. Each pair is before and after.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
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
    /// It was edited, renamed or deleted since.
    Outdated,
}

impl Improvement {
    /// There is none until it has finished. `used` has the prompts that earlier improvements ran.
    pub fn conclusion(
        &self,
        used: &HashSet<String>,
        models: &Models,
        counter: &mut Counter,
    ) -> Option<Conclusion> {
        let (plan, runs) = (&self.plan, self.evaluation().ok()?);
        let setup = plan.project.setup(models, None, Some(&plan.model.model));
        let mut proposal = runs.as_ref().map(|runs| self.proposal(runs, &setup, counter));
        let mut notes = Vec::from_iter(plan.uncovered_note());
        if let (Some(proposal), Some(Evaluation { held_out: [before, after], .. })) = (&mut proposal, &runs) {
            let price = models.find(&setup.model).and_then(|model| model.input_price);
            proposal.cost_per_thousand =
                price.map(|price| proposal.tokens.map(|tokens| tokens as f64 * price / 1e3));
            proposal.reused =
                before.outcomes.iter().filter(|(check, _)| used.contains(check.question())).count();
            notes.extend(proposal.notes(before.outcomes.len()));
            if after.rightly_called().is_empty() {
                notes.push(
                    "No held-out check passed with a call, so the verdict says nothing of calls.".to_owned(),
                );
            }
        }
        let original = self.original().ok()?;
        let (cut, uncalled) = self.to_cut(&original);
        if plan.request.goal == Goal::Tokens && !uncalled.is_empty() {
            let tools: Vec<_> = uncalled.iter().map(|&position| &original.tools[position].name).collect();
            notes.push(format!(
                "No training check passed with a call to {}, so no cut there could be tested.",
                names::listed(&tools)
            ));
        }
        notes.extend(self.refusal_notes());
        let training_rates = self.training_rates();
        let summary = match (&proposal, plan.request.goal) {
            (Some(proposal), _) => proposal.summary(),
            (None, Goal::Accuracy) if training_rates[0] == Some(1.0) => {
                "Every training check passes already, so there is nothing to learn from.".to_owned()
            }
            (None, Goal::Tokens) if cut.is_empty() => {
                "The model called no tool rightly, so there is no proposal.".to_owned()
            }
            (None, _) if training_rates[1..].iter().all(Option::is_none) => {
                "No description was changed, so there is no proposal.".to_owned()
            }
            (None, Goal::Accuracy) => {
                "No rewrite did better on the training checks, so there is no proposal.".to_owned()
            }
            (None, Goal::Tokens) => {
                "Every cut did worse on the training checks, so there is no proposal.".to_owned()
            }
        };
        let (goal, left_alone) = (plan.request.goal, plan.left_alone());
        Some(Conclusion { goal, summary, notes, proposal, training_rates, left_alone, spent: self.cost })
    }

    fn proposal(&self, evaluation: &Evaluation, setup: &Setup, counter: &mut Counter) -> Proposal {
        let Evaluation { training, held_out: [before, after] } = evaluation;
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
        Proposal {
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

    fn refusal_notes(&self) -> Vec<String> {
        let mut refused = BTreeMap::<_, Vec<_>>::new();
        for ((tool, _), rewrite) in &self.rewrites {
            rewrite.as_ref().err().into_iter().for_each(|why| refused.entry(why).or_default().push(tool));
        }
        let note = |(why, mut tools): (&String, Vec<&String>)| {
            tools.dedup();
            format!("{why} for {}, and was refused.", names::listed(&tools))
        };
        refused.into_iter().map(note).collect()
    }
}

impl Proposal {
    fn summary(&self) -> String {
        let ([before, after], [then, now]) = (self.tokens, self.rates.map(|rate| (rate * 100.0).round()));
        let share = ((after - before).abs() as f64 * 100.0 / before.max(1) as f64).round();
        let direction = if after > before { "more" } else { "fewer" };
        format!(
            "The tools take {share}% {direction} tokens. On {} that the writer never saw, the pass rate went from {then}% to {now}%.",
            names::counted(self.held_out, "check")
        )
    }

    fn notes(&self, planned: usize) -> impl Iterator<Item = String> {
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
        [untested, reused, ungraded].into_iter().flatten()
    }

    /// By the tool's name.
    pub fn statuses(&self, project: &Project) -> BTreeMap<String, ToolStatus> {
        let status = |[old, new]: &[Arc<Tool>; 2]| {
            let is = |version: &Tool| {
                project.tool_named(&old.name).is_some_and(|now| {
                    (&now.description, &now.schema, &now.examples)
                        == (&version.description, &version.schema, &version.examples)
                })
            };
            let status = match (is(old), is(new)) {
                (true, _) => ToolStatus::Open,
                (_, true) => ToolStatus::Accepted,
                _ => ToolStatus::Outdated,
            };
            (old.name.clone(), status)
        };
        self.changes.iter().map(status).collect()
    }

    /// `project` with the proposed texts of the tools that `is_taken` names. One that was edited since is refused.
    pub fn applied(&self, project: &Project, is_taken: impl Fn(&str) -> bool) -> Result<Project, Error> {
        let (mut changed, statuses) = (project.clone(), self.statuses(project));
        for [_, new] in self.changes.iter().filter(|[_, new]| is_taken(&new.name)) {
            match changed.tools.iter_mut().find(|tool| tool.name == new.name) {
                Some(tool) if statuses[&new.name] != ToolStatus::Outdated => *tool = worded_as(tool, new),
                _ => bail!("`{}` has changed since the proposal was made", new.name),
            }
        }
        Ok(changed)
    }
}
