//! What an improvement is of, and which checks are held out from its writer.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_eval::{Candidate, checks_to_rule_out};
use toolroom_json::names::words;
use toolroom_json::{Error, bail, names};
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::Check;

pub(crate) const MOST_ROUNDS: usize = 3;
const SEED: u64 = 2026;
/// The sign-flip test needs this many changed checks to reach p < 0.05.
const FEWEST_FOR_BETTER: usize = 6;

/// What the descriptions are rewritten for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Goal {
    #[default]
    Accuracy,
    Tokens,
}

/// What the user asks of an improvement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ImproveRequest {
    pub goal: Goal,
    /// Tools that no check covers may be rewritten too.
    pub include_uncovered: bool,
}

/// All that is decided before the first request. The project is as it was then.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImprovePlan {
    pub project: Project,
    pub model: Candidate,
    pub writer: Candidate,
    pub request: ImproveRequest,
    /// In percentage points.
    pub tolerance: f64,
    /// The positions of the checks that the writer learns from.
    pub(crate) training: Vec<usize>,
    pub(crate) held_out: Vec<usize>,
    /// The tools that can be shortened without a model, as they are then.
    pub(crate) shortened: Vec<Tool>,
    /// A tool that the training checks do not show being called keeps its text. A stored plan that lacks this had its
    /// trials run without that rule, and must be replayed so.
    #[serde(default)]
    pub(crate) keeps_uncalled: bool,
}

impl ImprovePlan {
    pub fn new(
        project: &Project,
        [model, writer]: [Candidate; 2],
        request: ImproveRequest,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (training, held_out) = split(&project.checks);
        if training.is_empty() || held_out.is_empty() {
            bail!("Improving needs checks with at least two different prompts, so that some can be held out");
        }
        let project = project.clone();
        let mut plan = Self {
            project,
            model,
            writer,
            request,
            tolerance,
            training,
            held_out,
            shortened: Vec::new(),
            keeps_uncalled: true,
        };
        let eligible = plan.eligible();
        if eligible.is_empty() {
            bail!("No check expects a call to any of the tools, so a rewrite could not be judged");
        }
        if request.goal == Goal::Tokens {
            let shorter = |tool: &Arc<Tool>| Some(toolroom_budget::shortened(tool)).filter(|new| new != tool);
            let changed = eligible.into_iter().filter_map(|position| shorter(&plan.project.tools[position]));
            plan.shortened = changed.map(|tool| tool.as_sent()).collect();
        }
        Ok(plan)
    }

    /// The positions of the tools that may be rewritten.
    pub(crate) fn eligible(&self) -> Vec<usize> {
        let left: HashSet<_> = self.left_alone().into_iter().collect();
        let is_eligible = |tool: &Tool| !tool.off && tool.provided.is_none() && !left.contains(&tool.name);
        (0..self.project.tools.len()).filter(|&position| is_eligible(&self.project.tools[position])).collect()
    }

    pub(crate) fn left_alone(&self) -> Vec<String> {
        let uncovered =
            self.project.uncovered_tools().into_iter().filter(|_| !self.request.include_uncovered);
        uncovered.map(|tool| tool.name.clone()).collect()
    }

    /// The training checks and the held-out ones, each with the most times that they are run.
    pub fn most_trials(&self) -> [(Vec<Arc<Check>>, usize); 2] {
        let checks =
            |positions: &[usize]| positions.iter().map(|&at| self.project.checks[at].clone()).collect();
        [(checks(&self.training), 1 + MOST_ROUNDS), (checks(&self.held_out), 2)]
    }

    /// Whether both have the same project, models and options, whatever was worked out from those.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        self.project.runs_as(&other.project)
            && (&self.project.instructions, self.request, self.tolerance)
                == (&other.project.instructions, other.request, other.tolerance)
            && self.model.is_same_as(&other.model)
            && self.writer.is_same_as(&other.writer)
    }

    /// Whether every position is that of a check, which a file that was edited by hand need not keep to.
    pub fn is_whole(&self) -> bool {
        self.training.iter().chain(&self.held_out).all(|&position| position < self.project.checks.len())
    }

    /// What the user should know before any money is spent.
    pub fn notes(&self) -> Vec<String> {
        let (held_out, tolerance) = (self.held_out.len(), self.tolerance);
        let (fewest, purpose) = match self.request.goal {
            Goal::Accuracy => (FEWEST_FOR_BETTER, "call a rewrite better".to_owned()),
            Goal::Tokens => (
                checks_to_rule_out(tolerance),
                format!("rule out a drop of {tolerance} points when no check changes"),
            ),
        };
        let too_few = (held_out < fewest).then(|| {
            format!(
                "It takes {fewest} held-out checks to {purpose}, and so about {} checks in all.",
                (fewest * 5).div_ceil(2)
            )
        });
        let split = format!(
            "The writer learns from {}, and {held_out} {} held out for the verdict.",
            names::counted(self.training.len(), "check"),
            if held_out == 1 { "is" } else { "are" }
        );
        [Some(split), too_few, self.uncovered_note()].into_iter().flatten().collect()
    }

    pub(crate) fn uncovered_note(&self) -> Option<String> {
        let uncovered: Vec<_> = self.project.uncovered_tools().into_iter().map(|tool| &tool.name).collect();
        let consequence = match (self.request.include_uncovered, uncovered.len()) {
            (_, 0) => return None,
            (true, 1) => "a change to it cannot be recommended",
            (true, _) => "a change to them cannot be recommended",
            (false, 1) => "it is left alone",
            (false, _) => "they are left alone",
        };
        Some(format!("No check covers {}, so {consequence}.", names::listed(&uncovered)))
    }
}

/// Holds out 40% of the checks of each expected tool, and of those that expect none. A prompt that stands twice is
/// taken once, or the writer could see a held-out one.
fn split(checks: &[Arc<Check>]) -> (Vec<usize>, Vec<usize>) {
    let (mut seen, mut groups) = (HashSet::new(), BTreeMap::<_, Vec<_>>::new());
    for (position, check) in checks.iter().enumerate() {
        let question = words(check.question());
        let order = BuildHasherDefault::<DefaultHasher>::new().hash_one((SEED, &question));
        if seen.insert(question) {
            groups.entry(check.expect.tools().next()).or_default().push((order, position));
        }
    }
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for mut group in groups.into_values() {
        group.sort_unstable();
        // What one group is short of through rounding, the next makes up.
        let due = ((training.len() + held_out.len() + group.len()) * 4 + 5) / 10 - held_out.len();
        let mut positions = group.into_iter().map(|(_, position)| position);
        held_out.extend(positions.by_ref().take(due));
        training.extend(positions);
    }
    (training, held_out)
}
