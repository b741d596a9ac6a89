//! An improvement so far. It does no I/O: it is told each [`Event`], and names the [`Work`] that is still
//! missing. Replaying the events of a stored improvement therefore resumes it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_eval::{Grade, Mark, Trial};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::Reply;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use crate::evidence::MOST_PROMPTS_SHOWN;
use crate::plan::{Goal, ImprovePlan, MOST_ROUNDS};
use crate::rewrite::{Doubt, GROWTH, Rewrite, RewriteRequest};
use crate::rounds::{Round, best, restore};

/// One run of checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    /// The training checks, on the tools of this round. Round 0 has the tools as they were.
    Training(usize),
    HeldOutBefore,
    /// The held-out checks on the best round.
    HeldOutAfter,
    /// The held-out checks on another round, which the user chose.
    HeldOutRound(usize),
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
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        doubts: Vec<Doubt>,
        cost: Option<f64>,
    },
    /// The user wants this round proposed.
    Chosen {
        round: usize,
    },
    /// The user has put the improvement away.
    Closed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TrialOutcome {
    #[serde(flatten)]
    pub(crate) grade: Grade,
    pub(crate) called: Vec<String>,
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
            Self::Trials { stage: Stage::HeldOutRound(round), .. } => {
                format!("Running the held-out checks on round {round}")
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

    pub(crate) fn rate(&self) -> f64 {
        self.outcomes.iter().map(|(_, outcome)| outcome.score()).sum::<f64>() / self.outcomes.len() as f64
    }
}

/// The runs that a verdict rests on.
pub(crate) struct Evaluation<'a> {
    pub(crate) round: usize,
    /// The training checks on that round.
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
    pub(crate) doubts: Vec<Doubt>,
    /// The rounds that the user has asked for in place of the best. The last one counts.
    chosen: Vec<usize>,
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
            doubts: Vec::new(),
            chosen: Vec::new(),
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
            Event::Rewrite { round, tool, rewrite, doubts, cost } => {
                self.doubts.extend(doubts);
                self.rewrites.insert((tool, round), rewrite);
                cost
            }
            Event::Chosen { round } => return self.chosen.push(round),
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
        let doubts = request.doubts(reply);
        Event::Rewrite { round: request.round, tool: request.tool.name.clone(), rewrite, doubts, cost }
    }

    /// Asks for `round` to be judged on the held-out checks and proposed, whether or not it was kept.
    pub fn choice_event(&self, round: usize) -> Result<Event, Error> {
        let Ok(rounds) = self.rounds() else { bail!("The rounds have not all been run yet. Resume first") };
        match rounds.iter().find(|known| known.number == round) {
            Some(known) if self.proposed_tools(known, &rounds).is_some() => Ok(Event::Chosen { round }),
            Some(_) => bail!("Round {round} has no change to propose"),
            None => bail!("There is no round {round} that changed a tool"),
        }
    }

    /// How many different rounds the held-out checks have been run on.
    pub(crate) fn rounds_judged(&self) -> usize {
        let is_after = |stage: &&Stage| matches!(stage, Stage::HeldOutAfter | Stage::HeldOutRound(_));
        self.outcomes.keys().map(|(stage, _)| stage).filter(is_after).collect::<HashSet<_>>().len()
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
        let rounds = self.rounds()?;
        let best = best(&rounds);
        let chosen = rounds.iter().find(|round| Some(&round.number) == self.chosen.last()).unwrap_or(best);
        let Some(tools) = self.proposed_tools(chosen, &rounds) else { return Ok(None) };
        let round = chosen.number;
        let stage = if round == best.number { Stage::HeldOutAfter } else { Stage::HeldOutRound(round) };
        let after = self.tried(stage, tools)?;
        let before = self.tried(Stage::HeldOutBefore, self.plan.project.tools.clone())?;
        Ok(Some(Evaluation { round, training: chosen.tried.clone(), held_out: [before, after] }))
    }

    /// The tools of `round` as they would be proposed, unless that changes nothing. Any but the best of `all` is
    /// the user's own choice, and is taken whole.
    pub(crate) fn proposed_tools(&self, round: &Round, all: &[Round]) -> Option<Vec<Arc<Tool>>> {
        let tried = &round.tried;
        let (mut tools, original) = (tried.tools.clone(), &self.plan.project.tools);
        if self.plan.keeps_uncalled && round.number == best(all).number {
            let expected: HashSet<_> =
                tried.outcomes.iter().flat_map(|(check, _)| check.expect.tools()).collect();
            restore(&mut tools, original, &(&expected - &tried.rightly_called()));
        }
        Some(tools).filter(|tools| tools != original)
    }

    /// The training checks on the tools as they were.
    pub(crate) fn original(&self) -> Result<Tried<'_>, Work> {
        self.tried(Stage::Training(0), self.plan.project.tools.clone())
    }

    pub(crate) fn tried(&self, stage: Stage, tools: Vec<Arc<Tool>>) -> Result<Tried<'_>, Work> {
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
}
