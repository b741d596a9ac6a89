//! The rounds of an improvement: what each one changes, and whether the training checks let it stay.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_eval::Mark;
use toolroom_json::{Json, object};
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::Check;

use crate::evidence::Evidence;
use crate::neighbours::Neighbours;
use crate::plan::{Goal, MOST_ROUNDS};
use crate::rewrite::RewriteRequest;
use crate::search::{Improvement, Stage, TrialOutcome, Tried, Work};

/// For tokens, the round in which the writer is asked. The one before needs no model, and the one after repairs.
pub(crate) const SHORTENING_ROUND: usize = 2;

pub(crate) struct Round<'a> {
    pub(crate) number: usize,
    pub(crate) tried: Tried<'a>,
    /// Why later rounds do not build on it.
    pub(crate) dropped: Option<String>,
}

/// The last round that was kept. Round 0 always is.
pub(crate) fn best<'a, 'b>(rounds: &'b [Round<'a>]) -> &'b Round<'a> {
    rounds.iter().rfind(|round| round.dropped.is_none()).unwrap_or(&rounds[0])
}

impl Improvement {
    /// Round 0, which has the tools as they were, and each later one that changed any.
    pub(crate) fn rounds(&self) -> Result<Vec<Round<'_>>, Work> {
        let mut rounds = vec![Round { number: 0, tried: self.original()?, dropped: None }];
        match self.plan.request.goal {
            Goal::Accuracy => self.add_accurate_rounds(&mut rounds)?,
            Goal::Tokens => self.add_shorter_rounds(&mut rounds)?,
        }
        Ok(rounds)
    }

    /// Each round rewrites the tools that had a part in a failure of the best version so far.
    fn add_accurate_rounds<'a>(&'a self, rounds: &mut Vec<Round<'a>>) -> Result<(), Work> {
        for number in 1..=MOST_ROUNDS {
            let Round { number: to_beat, tried: best, .. } = best(rounds);
            let failed = best.outcomes.iter().filter(|(_, outcome)| outcome.grade.mark == Mark::Failed);
            let (involved, mut at_fault) = (involved_in(failed), self.plan.eligible());
            at_fault.retain(|&position| involved.contains(&*best.tools[position].name));
            let candidate = self.rewritten(number, &at_fault, &best.tools, best)?;
            if candidate != best.tools {
                let tried = self.tried(Stage::Training(number), candidate)?;
                let dropped = (tried.rate() <= best.rate())
                    .then(|| format!("It passed no more training checks than round {to_beat}."));
                rounds.push(Round { number, tried, dropped });
            }
        }
        Ok(())
    }

    /// A round holds if it loses at most half the tolerance, since the held-out interval must fit in the rest. After
    /// one that does not, the tools that had a part in its losses get their text back.
    fn add_shorter_rounds<'a>(&'a self, rounds: &mut Vec<Round<'a>>) -> Result<(), Work> {
        let shortened: HashMap<_, _> = self.plan.shortened.iter().map(|tool| (&tool.name, tool)).collect();
        let original = rounds[0].tried.clone();
        let (positions, _) = self.to_cut(&original);
        let mut candidate = original.tools.clone();
        for &position in &positions {
            if let Some(shorter) = shortened.get(&candidate[position].name) {
                candidate[position] = worded_as(&candidate[position], shorter);
            }
        }
        for number in 1..=MOST_ROUNDS {
            if number == SHORTENING_ROUND {
                candidate = self.rewritten(number, &positions, &candidate, &original)?;
            }
            let kept = &best(rounds).tried.tools;
            if candidate == *kept {
                continue;
            }
            let tried = self.tried(Stage::Training(number), candidate.clone())?;
            let (loss, most) = ((original.rate() - tried.rate()) * 100.0, self.plan.tolerance / 2.0);
            let dropped = (loss > most).then(|| {
                format!("It lost {loss:.1} points on the training checks, and a round may lose {most}.")
            });
            if dropped.is_some() {
                let pairs = tried.outcomes.iter().zip(&original.outcomes);
                let lost = pairs.filter(|(now, then)| now.1.score() < then.1.score());
                restore(&mut candidate, kept, &involved_in(lost.map(|(now, _)| now)));
            }
            rounds.push(Round { number, tried, dropped });
        }
        Ok(())
    }

    /// The positions of the tools that may be cut, and of those that may not because the model never called them
    /// rightly. No check could show what a cut does to such a tool.
    pub(crate) fn to_cut(&self, original: &Tried) -> (Vec<usize>, Vec<usize>) {
        let mut allowed = original.rightly_called();
        allowed.extend(self.plan.project.uncovered_tools().into_iter().map(|tool| tool.name.as_str()));
        let is_cut = |&at: &usize| !self.plan.keeps_uncalled || allowed.contains(&*original.tools[at].name);
        self.plan.eligible().into_iter().partition(is_cut)
    }

    /// `tools` with this round's rewrites of those at `positions`. The writer learns from `tried`.
    fn rewritten(
        &self,
        round: usize,
        positions: &[usize],
        tools: &[Arc<Tool>],
        tried: &Tried,
    ) -> Result<Vec<Arc<Tool>>, Work> {
        let rewrite = |position: usize| self.rewrites.get(&(tools[position].name.clone(), round));
        let missing: Vec<_> =
            positions.iter().copied().filter(|&position| rewrite(position).is_none()).collect();
        if !missing.is_empty() {
            return Err(Work::Rewrites {
                requests: self.requests(round, &missing, tools, tried),
                total: positions.len(),
            });
        }
        let mut rewritten = tools.to_vec();
        for &position in positions {
            if let Some(Ok(rewrite)) = rewrite(position) {
                rewritten[position] = Arc::new(rewrite.applied_to(&tools[position]));
            }
        }
        Ok(rewritten)
    }

    pub(crate) fn requests(
        &self,
        round: usize,
        positions: &[usize],
        tools: &[Arc<Tool>],
        tried: &Tried,
    ) -> Vec<RewriteRequest> {
        let current = Project { tools: tools.to_vec(), ..Project::default() };
        let neighbours = Neighbours::in_project(&current);
        let request = |&position: &usize| {
            let tool = &tools[position];
            let mut evidence = Evidence::about(tool, tools, &neighbours, tried);
            evidence.tried = (1..round).filter_map(|earlier| self.attempt(tool, earlier)).collect();
            RewriteRequest::new(&self.plan, round, [&self.plan.project.tools[position], tool], evidence)
        };
        positions.iter().map(request).collect()
    }

    /// What came of an earlier rewrite of `tool`, unless that is the one that it has now.
    fn attempt(&self, tool: &Tool, round: usize) -> Option<Json> {
        match self.rewrites.get(&(tool.name.clone(), round))? {
            Ok(rewrite) if rewrite.description == tool.description => None,
            Ok(rewrite) => {
                Some(object! {"description": rewrite.description.as_str(), "outcome": "It did not help"})
            }
            Err(why) => Some(object! {"outcome": why.as_str()}),
        }
    }
}

/// `tool` with the texts and examples of `other`.
pub(crate) fn worded_as(tool: &Tool, other: &Tool) -> Arc<Tool> {
    let Tool { description, schema, examples, .. } = other.clone();
    Arc::new(Tool { description, schema, examples, ..tool.clone() })
}

/// Gives the tools with these `names` the form that they have in `earlier`.
pub(crate) fn restore(tools: &mut [Arc<Tool>], earlier: &[Arc<Tool>], names: &HashSet<&str>) {
    for (tool, earlier) in tools.iter_mut().zip(earlier).filter(|(_, earlier)| names.contains(&*earlier.name))
    {
        *tool = earlier.clone();
    }
}

/// The tools that were expected or called in these trials.
fn involved_in<'a: 'b, 'b>(
    trials: impl Iterator<Item = &'b (&'a Check, &'a TrialOutcome)>,
) -> HashSet<&'a str> {
    trials
        .flat_map(|&(check, outcome)| check.expect.tools().chain(outcome.called.iter().map(String::as_str)))
        .collect()
}
