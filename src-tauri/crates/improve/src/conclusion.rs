//! What a finished improvement found: each round, the proposal, and what the user should know about it.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use toolroom_json::names;
use toolroom_model::catalog::Models;
use toolroom_model::setup::Setup;
use toolroom_tokens::Counter;

use crate::plan::{Goal, MOST_ROUNDS};
use crate::proposal::Proposal;
use crate::rewrite::Doubt;
use crate::rounds::{Round, SHORTENING_ROUND};
use crate::search::{Evaluation, Improvement};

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
    /// Round 0, which has the tools as they were, and each later one that changed any.
    pub rounds: Vec<RoundSummary>,
    pub mislabelled: Vec<Doubt>,
    /// The tools that no check covers, and that were therefore not rewritten.
    pub left_alone: Vec<String>,
    /// What the improvement itself cost, in US dollars.
    pub spent: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RoundSummary {
    pub round: usize,
    pub about: &'static str,
    /// The estimate for all the tools that are sent.
    pub tokens: i64,
    pub training_rate: f64,
    /// Why later rounds did not build on it.
    pub dropped: Option<String>,
    pub can_be_proposed: bool,
    /// Which of the writer's replies in this round were not used.
    pub notes: Vec<String>,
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
        if self.rounds_judged() > 1 {
            notes.push(format!(
                "The held-out checks have judged {} rounds. Taking the one that did best on them flatters it.",
                self.rounds_judged()
            ));
        }
        let rounds = self.rounds().ok()?;
        let original = &rounds[0].tried;
        let (cut, uncalled) = self.to_cut(original);
        if plan.request.goal == Goal::Tokens && !uncalled.is_empty() {
            let tools: Vec<_> = uncalled.iter().map(|&position| &original.tools[position].name).collect();
            notes.push(format!(
                "No training check passed with a call to {}, so no cut there could be tested.",
                names::listed(&tools)
            ));
        }
        let changed =
            Vec::from_iter(proposal.iter().flat_map(|proposal| &proposal.tools).map(|tool| &*tool.name));
        notes.extend(self.refusals(|tool, _| !changed.contains(&tool)));
        let rate =
            |number| rounds.iter().find(|round| round.number == number).map(|round| round.tried.rate());
        let training_rates: Vec<_> = (0..=MOST_ROUNDS).map(rate).collect();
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
        let mut doubted = HashSet::new();
        Some(Conclusion {
            goal: plan.request.goal,
            summary,
            notes,
            proposal,
            training_rates,
            rounds: rounds.iter().map(|round| self.summarise(round, &rounds, &setup, counter)).collect(),
            mislabelled: self.doubts.iter().filter(|doubt| doubted.insert(&doubt.prompt)).cloned().collect(),
            left_alone: plan.left_alone(),
            spent: self.cost,
        })
    }

    fn summarise(&self, round: &Round, all: &[Round], setup: &Setup, counter: &mut Counter) -> RoundSummary {
        let sent = Vec::from_iter(round.tried.tools.iter().filter(|tool| !tool.off).cloned());
        RoundSummary {
            round: round.number,
            about: match (self.plan.request.goal, round.number) {
                (_, 0) => "As they were",
                (Goal::Accuracy, _) => "Rewritten from the failures",
                (Goal::Tokens, ..SHORTENING_ROUND) => "Without padding, by rule",
                (Goal::Tokens, SHORTENING_ROUND) => "Shortened by the writer",
                (Goal::Tokens, _) => "With the cuts that did harm put back",
            },
            tokens: counter.tools(&sent, setup).iter().flatten().map(|tool| tool.tokens).sum(),
            training_rate: round.tried.rate(),
            dropped: round.dropped.clone(),
            can_be_proposed: self.proposed_tools(round, all).is_some(),
            notes: self.refusals(|_, number| number == round.number),
        }
    }

    /// Says which of the writer's replies were not used, among those of the tools and rounds that are `wanted`.
    fn refusals(&self, wanted: impl Fn(&str, usize) -> bool) -> Vec<String> {
        let mut refused = BTreeMap::<_, Vec<_>>::new();
        for ((tool, _), rewrite) in self.rewrites.iter().filter(|((tool, round), _)| wanted(tool, *round)) {
            rewrite.as_ref().err().into_iter().for_each(|why| refused.entry(why).or_default().push(tool));
        }
        let note = |(why, mut tools): (&String, Vec<&String>)| {
            tools.dedup();
            format!("{why} for {}, and was not used.", names::listed(&tools))
        };
        refused.into_iter().map(note).collect()
    }
}
