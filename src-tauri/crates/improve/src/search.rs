//! The rounds of an improvement. It does no I/O: it is told each [`Event`], and names the [`Work`] that is still
//! missing. Replaying the events of a stored improvement therefore resumes it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_eval::{Grade, Mark, Trial};
use toolroom_json::{Json, object};
use toolroom_model::conversation::Reply;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use crate::neighbours::Neighbours;
use crate::plan::{Goal, ImprovePlan, MOST_ROUNDS};
use crate::question;
use crate::rewrite::{Evidence, GROWTH, Rewrite, RewriteRequest};

/// For tokens, the round in which the writer is asked. The one before needs no model, and the one after repairs.
const SHORTENING_ROUND: usize = 2;
const MOST_PROMPTS_SHOWN: usize = 10;
const MOST_RIVALS: usize = 3;

/// One run of checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    /// The training checks, on the tools of this round. Round 0 has the tools as they were.
    Training(usize),
    HeldOutBefore,
    HeldOutAfter,
}

/// Something that was paid for, as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    Trial {
        stage: Stage,
        check: usize,
        outcome: TrialOutcome,
        cost: Option<f64>,
    },
    Rewrite {
        round: usize,
        tool: String,
        rewrite: Result<Rewrite, String>,
        cost: Option<f64>,
    },
    /// The user has put the improvement away.
    Closed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TrialOutcome {
    #[serde(flatten)]
    pub(crate) grade: Grade,
    called: Vec<String>,
}

impl TrialOutcome {
    /// A reply that cannot be graded has not passed. Leaving it out would hide a rewrite that makes a model ramble.
    pub(crate) fn score(&self) -> f64 {
        f64::from(self.grade.mark == Mark::Passed)
    }
}

/// What must be done before the improvement can go on.
pub enum Work {
    /// The checks at these positions, on `project`. The stage has `total` in all.
    Trials {
        stage: Stage,
        project: Box<Project>,
        checks: Vec<usize>,
        total: usize,
    },
    Rewrites {
        requests: Vec<RewriteRequest>,
        total: usize,
    },
}

impl Work {
    pub fn describe(&self) -> String {
        match self {
            Self::Trials { stage: Stage::Training(0), .. } => {
                "Running the training checks on the tools as they are".to_owned()
            }
            Self::Trials { stage: Stage::Training(round), .. } => {
                format!("Running the training checks on round {round} of at most {MOST_ROUNDS}")
            }
            Self::Trials { stage: Stage::HeldOutAfter, .. } => {
                "Running the held-out checks on the best round".to_owned()
            }
            Self::Trials { stage: Stage::HeldOutBefore, .. } => {
                "Running the held-out checks on the tools as they are".to_owned()
            }
            Self::Rewrites { .. } => "Asking the writer for new descriptions".to_owned(),
        }
    }
}

/// A version of the tools, and how each check of one stage came out on it.
#[derive(Clone)]
pub(crate) struct Tried<'a> {
    pub(crate) tools: Vec<Arc<Tool>>,
    pub(crate) outcomes: Vec<(&'a Check, &'a TrialOutcome)>,
}

impl<'a> Tried<'a> {
    /// The tools that were called in a trial that passed.
    pub(crate) fn rightly_called(&self) -> HashSet<&'a str> {
        let passed = self.outcomes.iter().filter(|(_, outcome)| outcome.grade.mark == Mark::Passed);
        passed.flat_map(|&(_, outcome)| &outcome.called).map(String::as_str).collect()
    }

    fn rate(&self) -> f64 {
        self.outcomes.iter().map(|(_, outcome)| outcome.score()).sum::<f64>() / self.outcomes.len() as f64
    }
}

/// The runs that a verdict rests on.
pub(crate) struct Evaluation<'a> {
    /// The training checks on the best round.
    pub(crate) training: Tried<'a>,
    /// The held-out checks, before and after.
    pub(crate) held_out: [Tried<'a>; 2],
}

/// An improvement so far.
pub struct Improvement {
    pub plan: Arc<ImprovePlan>,
    outcomes: HashMap<(Stage, usize), TrialOutcome>,
    /// By the tool's name and the round.
    pub(crate) rewrites: BTreeMap<(String, usize), Result<Rewrite, String>>,
    /// In US dollars, where the models have prices.
    pub cost: Option<f64>,
    pub is_closed: bool,
}

impl Improvement {
    pub fn new(plan: ImprovePlan) -> Self {
        Self {
            plan: Arc::new(plan),
            outcomes: HashMap::new(),
            rewrites: BTreeMap::new(),
            cost: None,
            is_closed: false,
        }
    }

    pub fn add(&mut self, event: Event) {
        let cost = match event {
            Event::Trial { stage, check, outcome, cost } => {
                self.outcomes.insert((stage, check), outcome);
                cost
            }
            Event::Rewrite { round, tool, rewrite, cost } => {
                self.rewrites.insert((tool, round), rewrite);
                cost
            }
            Event::Closed => return self.is_closed = true,
        };
        self.cost = cost.map(|cost| cost + self.cost.unwrap_or_default()).or(self.cost);
    }

    /// `trial` has the check's position as its number, and was run with `setup`.
    pub fn trial_event(stage: Stage, trial: &Trial, setup: &Setup) -> Event {
        let outcome =
            TrialOutcome { grade: trial.grade.clone(), called: trial.called(&setup.own_names).concat() };
        Event::Trial { stage, check: trial.trial, outcome, cost: trial.cost }
    }

    /// `setup` is that of the model under test, for which the rewrite's tokens are counted.
    pub fn rewrite_event(
        &self,
        request: &RewriteRequest,
        reply: &Reply,
        cost: Option<f64>,
        setup: &Setup,
        counter: &mut Counter,
    ) -> Event {
        let prompts: Vec<_> =
            self.plan.training.iter().map(|&at| self.plan.project.checks[at].question()).collect();
        let rewrite = request.vet(reply, self.plan.request.goal, &prompts, setup, counter);
        Event::Rewrite { round: request.round, tool: request.tool.name.clone(), rewrite, cost }
    }

    /// The prompts that have been run, on either side of the split.
    pub fn used_prompts(&self) -> impl Iterator<Item = &str> {
        self.outcomes.keys().filter_map(|&(_, check)| Some(self.plan.project.checks.get(check)?.question()))
    }

    /// There is none once the improvement has finished.
    pub fn next(&self) -> Option<Work> {
        self.evaluation().err()
    }

    /// Requests like those that the writer will get, and the most times that each is sent.
    pub fn most_rewrites(&self) -> (Vec<RewriteRequest>, usize) {
        let untried = Tried { tools: self.plan.project.tools.clone(), outcomes: Vec::new() };
        let rounds = if self.plan.request.goal == Goal::Accuracy { MOST_ROUNDS } else { 1 };
        (self.requests(1, &self.plan.eligible(), &untried.tools, &untried), rounds)
    }

    /// The most tokens that the rounds can add to a request of `input` tokens.
    pub fn most_growth(&self, input: u32) -> u32 {
        match self.plan.request.goal {
            Goal::Accuracy => input / 2 + GROWTH as u32 * self.plan.eligible().len() as u32,
            Goal::Tokens => 0,
        }
    }

    /// Generously, the tokens that the prompts and their mistakes can add to a request to the writer.
    pub fn most_evidence(&self) -> u32 {
        const FOR_A_MISTAKE: usize = 100;
        let prompts = self.plan.training.iter().map(|&at| self.plan.project.checks[at].question().len());
        let mut sizes: Vec<_> = prompts.map(|bytes| bytes + FOR_A_MISTAKE).collect();
        sizes.sort_unstable();
        sizes.iter().rev().take(3 * MOST_PROMPTS_SHOWN).sum::<usize>().try_into().unwrap_or(u32::MAX)
    }

    /// There is none if no round did well enough on the training checks.
    pub(crate) fn evaluation(&self) -> Result<Option<Evaluation<'_>>, Work> {
        let original = self.original()?;
        let training = match self.plan.request.goal {
            Goal::Accuracy => self.most_accurate(&original)?,
            Goal::Tokens => self.shortest(&original)?,
        };
        let mut winner = training.tools.clone();
        if self.plan.keeps_uncalled {
            let expected: HashSet<_> =
                training.outcomes.iter().flat_map(|(check, _)| check.expect.tools()).collect();
            restore(&mut winner, &original.tools, &(&expected - &training.rightly_called()));
        }
        if winner == original.tools {
            return Ok(None);
        }
        let after = self.tried(Stage::HeldOutAfter, winner)?;
        Ok(Some(Evaluation {
            training,
            held_out: [self.tried(Stage::HeldOutBefore, original.tools)?, after],
        }))
    }

    /// The training checks on the tools as they were.
    pub(crate) fn original(&self) -> Result<Tried<'_>, Work> {
        self.tried(Stage::Training(0), self.plan.project.tools.clone())
    }

    /// The positions of the tools that may be cut, and of those that may not because the model never called them
    /// rightly. No check could show what a cut does to such a tool.
    pub(crate) fn to_cut(&self, original: &Tried) -> (Vec<usize>, Vec<usize>) {
        let mut allowed = original.rightly_called();
        allowed.extend(self.plan.project.uncovered_tools().into_iter().map(|tool| tool.name.as_str()));
        let is_cut = |&at: &usize| !self.plan.keeps_uncalled || allowed.contains(&*original.tools[at].name);
        self.plan.eligible().into_iter().partition(is_cut)
    }

    /// The pass rate on the training checks in each round that was run, from round 0 on.
    pub(crate) fn training_rates(&self) -> Vec<Option<f64>> {
        (0..=MOST_ROUNDS)
            .map(|round| Some(self.tried(Stage::Training(round), Vec::new()).ok()?.rate()))
            .collect()
    }

    /// Each round rewrites the tools that had a part in a failure of the best version so far.
    fn most_accurate<'a>(&'a self, original: &Tried<'a>) -> Result<Tried<'a>, Work> {
        let mut best = original.clone();
        for round in 1..=MOST_ROUNDS {
            let failed = best.outcomes.iter().filter(|(_, outcome)| outcome.grade.mark == Mark::Failed);
            let (involved, mut at_fault) = (involved_in(failed), self.plan.eligible());
            at_fault.retain(|&position| involved.contains(&*best.tools[position].name));
            let candidate = self.rewritten(round, &at_fault, &best.tools, &best)?;
            if candidate != best.tools {
                let tried = self.tried(Stage::Training(round), candidate)?;
                best = if tried.rate() > best.rate() { tried } else { best };
            }
        }
        Ok(best)
    }

    /// A round holds if it loses at most half the tolerance, since the held-out interval must fit in the rest. After
    /// one that does not, the tools that had a part in its losses get their text back.
    fn shortest<'a>(&'a self, original: &Tried<'a>) -> Result<Tried<'a>, Work> {
        let shortened: HashMap<_, _> = self.plan.shortened.iter().map(|tool| (&tool.name, tool)).collect();
        let (positions, _) = self.to_cut(original);
        let mut candidate = original.tools.clone();
        for &position in &positions {
            if let Some(shorter) = shortened.get(&candidate[position].name) {
                candidate[position] = worded_as(&candidate[position], shorter);
            }
        }
        let mut winner = original.clone();
        for round in 1..=MOST_ROUNDS {
            if round == SHORTENING_ROUND {
                candidate = self.rewritten(round, &positions, &candidate, original)?;
            }
            if candidate == winner.tools {
                continue;
            }
            let tried = self.tried(Stage::Training(round), candidate.clone())?;
            if (original.rate() - tried.rate()) * 100.0 <= self.plan.tolerance / 2.0 {
                winner = tried;
                continue;
            }
            let lost = tried
                .outcomes
                .iter()
                .zip(&original.outcomes)
                .filter(|(now, then)| now.1.score() < then.1.score());
            restore(&mut candidate, &winner.tools, &involved_in(lost.map(|(now, _)| now)));
        }
        Ok(winner)
    }

    fn tried(&self, stage: Stage, tools: Vec<Arc<Tool>>) -> Result<Tried<'_>, Work> {
        let ImprovePlan { project, training, held_out, .. } = &*self.plan;
        let positions = if matches!(stage, Stage::Training(_)) { training } else { held_out };
        let checks: Vec<_> =
            positions.iter().copied().filter(|&at| !self.outcomes.contains_key(&(stage, at))).collect();
        if !checks.is_empty() {
            let project = Box::new(Project { tools, ..project.clone() });
            return Err(Work::Trials { stage, project, checks, total: positions.len() });
        }
        let outcomes =
            positions.iter().map(|&at| (&*project.checks[at], &self.outcomes[&(stage, at)])).collect();
        Ok(Tried { tools, outcomes })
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

    fn requests(
        &self,
        round: usize,
        positions: &[usize],
        tools: &[Arc<Tool>],
        tried: &Tried,
    ) -> Vec<RewriteRequest> {
        let current = Project { tools: tools.to_vec(), ..Project::default() };
        let neighbours = Neighbours::in_project(&current);
        let request = |&position: &usize| {
            let (tool, goal) = (&tools[position], self.plan.request.goal);
            let (mut evidence, confused) = evidence(tool, tried);
            let mut rivals: Vec<_> = neighbours.of(tool).collect();
            rivals.sort_by_key(|rival| !confused.contains(&*rival.name));
            evidence.rivals =
                rivals.into_iter().take(MOST_RIVALS).map(|rival| question::summary(rival)).collect();
            evidence.tried = (1..round).filter_map(|earlier| self.attempt(tool, earlier)).collect();
            RewriteRequest::new(goal, round, [&self.plan.project.tools[position], tool], evidence)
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
fn restore(tools: &mut [Arc<Tool>], earlier: &[Arc<Tool>], names: &HashSet<&str>) {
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

/// The prompts that concern `tool`, and the tools that it was confused with.
fn evidence<'a>(tool: &Tool, tried: &Tried<'a>) -> (Evidence, HashSet<&'a str>) {
    let (mut evidence, mut confused) = (Evidence::default(), HashSet::new());
    for trial @ (check, outcome) in &tried.outcomes {
        let (prompt, is_expected) = (check.question(), check.expect.tools().any(|name| name == tool.name));
        let (list, shown) = match outcome.grade.mark {
            Mark::Passed if is_expected => (&mut evidence.handled, Json::from(prompt)),
            Mark::Failed if is_expected => {
                (&mut evidence.missed, object! {"prompt": prompt, "mistake": outcome.grade.reason.as_deref()})
            }
            Mark::Failed if outcome.called.contains(&tool.name) => (
                &mut evidence.wrongly_taken,
                object! {"prompt": prompt, "expected": check.expect.to_string()},
            ),
            _ => continue,
        };
        list.extend((list.len() < MOST_PROMPTS_SHOWN).then_some(shown));
        confused.extend(involved_in([trial].into_iter()));
    }
    (evidence, confused)
}
