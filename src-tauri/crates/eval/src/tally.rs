//! A run of checks × models × repeats, as figures. It keeps a mark for each trial and nothing else of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::is_default;
use toolroom_model::conversation::{Step, Stop};
use toolroom_model::setup::OwnNames;
use toolroom_project::Project;
use toolroom_project::check::Check;

use crate::confusion::{Confusion, Matrix, ToolScore};
use crate::judgement::interval_by_check;
use crate::{Grade, Mark};

/// What a run is of. The project is as it was then.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub project: Project,
    pub models: Vec<Candidate>,
    pub repeats: usize,
}

/// A model, and the connection that it is asked through.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The connection's name.
    pub connection: String,
    /// The connection's id, which outlasts a rename. Older runs and a bare address have none.
    #[serde(default, rename = "connectionId", skip_serializing_if = "Option::is_none")]
    pub connection_id: Option<String>,
    pub model: String,
    /// The user named no model, so a check with its own request went to that request's.
    #[serde(default, rename = "ownModels", skip_serializing_if = "is_default")]
    pub own_models: bool,
}

impl Candidate {
    /// The model that `check` goes to.
    pub fn model_for<'a>(&'a self, check: &'a Check) -> &'a str {
        check.request.as_ref().filter(|_| self.own_models).map_or(&self.model, |own| &own.model)
    }

    /// Ids are not compared, since a run may come from someone whose connection has only the same name.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.connection == other.connection && self.model == other.model
    }
}

impl Plan {
    /// Whether both run the same checks on the same tools and models, as often.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        self.project.runs_as(&other.project)
            && self.repeats == other.repeats
            && self.models.len() == other.models.len()
            && self
                .models
                .iter()
                .zip(&other.models)
                .all(|(own, other)| own.is_same_as(other) && own.own_models == other.own_models)
    }

    /// What to call each model. It names all that the checks go to, and the connection if another has that model too.
    pub fn labels(&self) -> Vec<String> {
        let label = |candidate @ Candidate { model, connection, .. }: &Candidate| {
            let asked: BTreeSet<_> =
                self.project.checks.iter().map(|check| candidate.model_for(check)).collect();
            let name = if asked.is_empty() { model.clone() } else { Vec::from_iter(asked).join(" + ") };
            let is_shared =
                self.models.iter().any(|other| other.model == *model && other.connection != *connection);
            if is_shared { format!("{name} on {connection}") } else { name }
        };
        self.models.iter().map(label).collect()
    }

    pub fn trials(&self) -> usize {
        self.project.checks.len() * self.models.len() * self.repeats
    }

    /// A trial's check and model. Every check has its first turn before any has its second.
    pub fn place(&self, trial: usize) -> (usize, usize) {
        (trial / self.models.len() % self.project.checks.len(), trial % self.models.len())
    }
}

/// One trial, as it is stored.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub trial: usize,
    #[serde(flatten)]
    pub grade: Grade,
    /// In US dollars, where the model has prices and the provider has said what was used.
    pub cost: Option<f64>,
    /// What followed the prompt.
    pub steps: Vec<Arc<Step>>,
}

impl Trial {
    /// Whether it lacks a grade only because a request failed. A reply that was cut off, or a call without a saved
    /// result, follows from the run's own plan, so that trial would be paid for again to no end.
    fn is_worth_repeating(&self) -> bool {
        let last = self.steps.last().and_then(|step| step.reply());
        self.grade.mark == Mark::Ungraded
            && last.is_none_or(|reply| matches!(reply.stop, Stop::Failed | Stop::Paused))
    }

    /// For each reply, the project's names of the tools that it called.
    pub fn called(&self, names: &OwnNames) -> Vec<Vec<String>> {
        let replies = self.steps.iter().filter_map(|step| step.reply());
        replies.map(|reply| reply.calls().map(|call| names.of(&call.name).to_owned()).collect()).collect()
    }
}

/// One check on one model.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Cell {
    pub passed: u32,
    pub failed: u32,
    pub ungraded: u32,
    /// Why the first one failed, or else why one could not be graded.
    pub reason: Option<String>,
}

impl Cell {
    /// Of the graded trials.
    pub fn rate(&self) -> Option<f64> {
        let graded = self.passed + self.failed;
        (graded > 0).then(|| f64::from(self.passed) / f64::from(graded))
    }
}

/// One model over all checks.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Score {
    /// As [`Plan::labels`] calls it.
    pub model: String,
    pub passed: u32,
    pub failed: u32,
    pub ungraded: u32,
    /// Of the graded trials.
    pub rate: Option<f64>,
    /// Wilson's at 95% with the check as the unit, so that it speaks of new prompts like these.
    pub interval_by_check: Option<[f64; 2]>,
    pub input: u64,
    pub output: u64,
    pub cost: Option<f64>,
    pub confusion: Vec<Confusion>,
    pub confused_pairs: Vec<Confusion>,
    pub tools: Vec<ToolScore>,
}

/// The figures so far.
pub struct Tally {
    pub plan: Arc<Plan>,
    marks: Vec<Option<Mark>>,
    /// For each trial, whether it is still to be run, or to be run again.
    open: Vec<bool>,
    /// By check, then by model.
    pub cells: Vec<Vec<Cell>>,
    spent: Vec<Score>,
    /// By model.
    matrices: Vec<Matrix>,
    own_names: OwnNames,
}

impl Tally {
    pub fn new(plan: Plan) -> Self {
        Self {
            marks: vec![None; plan.trials()],
            open: vec![true; plan.trials()],
            cells: vec![vec![Cell::default(); plan.models.len()]; plan.project.checks.len()],
            spent: plan.labels().into_iter().map(|model| Score { model, ..Score::default() }).collect(),
            matrices: vec![Matrix::default(); plan.models.len()],
            own_names: plan.project.own_names(),
            plan: Arc::new(plan),
        }
    }

    /// The trials that resuming would run.
    pub fn open_trials(&self) -> impl Iterator<Item = usize> {
        (0..self.open.len()).filter(|&trial| self.open[trial])
    }

    /// How many trials have been run, and how many of those are graded.
    pub fn progress(&self) -> (usize, usize) {
        let cells = || self.cells.iter().flatten();
        let graded: u32 = cells().map(|cell| cell.passed + cell.failed).sum();
        ((graded + cells().map(|cell| cell.ungraded).sum::<u32>()) as usize, graded as usize)
    }

    pub fn cost(&self) -> f64 {
        self.spent.iter().filter_map(|score| score.cost).fold(0.0, |sum, cost| sum + cost)
    }

    pub fn add(&mut self, finished: &Trial) {
        let Trial { trial, grade, cost, steps } = finished;
        if !matches!(self.marks.get(*trial), Some(None | Some(Mark::Ungraded))) {
            return;
        }
        self.open[*trial] = finished.is_worth_repeating();
        let (check, model) = self.plan.place(*trial);
        let (cell, spent) = (&mut self.cells[check][model], &mut self.spent[model]);
        cell.ungraded -= u32::from(self.marks[*trial].replace(grade.mark).is_some());
        if cell.failed == 0 && (grade.reason.is_some() || cell.ungraded == 0) {
            cell.reason.clone_from(&grade.reason);
        }
        *match grade.mark {
            Mark::Passed => &mut cell.passed,
            Mark::Failed => &mut cell.failed,
            Mark::Ungraded => &mut cell.ungraded,
        } += 1;
        for usage in steps.iter().filter_map(|step| step.reply()?.usage) {
            (spent.input, spent.output) = (
                spent.input + u64::from(usage.input) + u64::from(usage.extra_input),
                spent.output + u64::from(usage.output) + u64::from(usage.extra_output),
            );
        }
        spent.cost = cost.map(|cost| cost + spent.cost.unwrap_or_default()).or(spent.cost);
        if grade.mark != Mark::Ungraded {
            self.matrices[model]
                .add(&self.plan.project.checks[check].expect, &finished.called(&self.own_names));
        }
    }

    pub fn scores(&self) -> Vec<Score> {
        let score = |(model, spent): (usize, &Score)| {
            let sum = |part: fn(&Cell) -> u32| self.cells.iter().map(|row| part(&row[model])).sum::<u32>();
            let (passed, failed, ungraded) =
                (sum(|cell| cell.passed), sum(|cell| cell.failed), sum(|cell| cell.ungraded));
            let rate = (passed + failed > 0).then(|| f64::from(passed) / f64::from(passed + failed));
            let rates: Vec<_> = self.cells.iter().filter_map(|row| row[model].rate()).collect();
            let matrix = &self.matrices[model];
            Score {
                passed,
                failed,
                ungraded,
                rate,
                interval_by_check: rate.map(|_| interval_by_check(&rates, f64::from(passed + failed))),
                confusion: matrix.cells(),
                confused_pairs: matrix.confused_pairs(),
                tools: matrix.tool_scores(),
                ..spent.clone()
            }
        };
        self.spent.iter().enumerate().map(score).collect()
    }
}
