//! Two runs: what changed in the tools, which checks flipped, whether that is a real difference, and what could
//! not be compared.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use toolroom_formats::diff;
use toolroom_formats::diff::ToolDiff;
use toolroom_json::names;
use toolroom_model::setup::Setup;
use toolroom_project::Project;
use toolroom_tokens::Counter;

use crate::{Judgement, Pairing, Rename, Tally, pair_checks};

/// How a run differs from an earlier one.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub tools: Vec<ToolDiff>,
    /// The system prompt or the settings differ too.
    pub other_changes: bool,
    pub shifts: Vec<ModelComparison>,
    /// The renames that the checks were followed through.
    pub renames: Vec<Rename>,
    pub left_out: Vec<LeftOut>,
}

/// One model, over the checks that both runs graded.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ModelComparison {
    /// Then and now. They differ only where each run has one model.
    pub models: [String; 2],
    pub checks: usize,
    /// The mean of the checks' pass rates, then and now.
    pub rates: [f64; 2],
    /// The checks that mostly failed and now mostly pass, and the other way round.
    #[serde(rename = "mended")]
    pub fixed: Vec<String>,
    pub broken: Vec<String>,
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// The checks, or the models, that count in no verdict for one reason.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct LeftOut {
    pub why: Omission,
    /// How many there are and why, such as “2 checks only in this run”.
    pub summary: String,
    /// The model on which the checks were not graded. Absent where it holds for all.
    pub model: Option<String>,
    pub names: Vec<String>,
}

/// Why something is left out of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    Edited,
    Added,
    Removed,
    Ungraded,
    AddedModel,
    RemovedModel,
}

impl LeftOut {
    fn new(why: Omission, model: Option<String>, names: Vec<String>) -> Self {
        let (noun, reason) = match why {
            Omission::Edited => ("check", "edited between the runs"),
            Omission::Added => ("check", "only in this run"),
            Omission::Removed => ("check", "only in the earlier run"),
            Omission::Ungraded => ("check", "that a run did not grade"),
            Omission::AddedModel => ("model", "only in this run"),
            Omission::RemovedModel => ("model", "only in the earlier run"),
        };
        let on = model.as_ref().map(|model| format!(" on {model}")).unwrap_or_default();
        Self { why, summary: format!("{} {reason}{on}", names::counted(names.len(), noun)), model, names }
    }
}

/// `tolerance` is in percentage points.
pub fn compare(old: &Tally, new: &Tally, tolerance: f64, setup: &Setup, counter: &mut Counter) -> Comparison {
    let (then, now) = (&old.plan, &new.plan);
    let Pairing { earlier, renames } = pair_checks(&then.project, &now.project);
    let mut left_out = unpaired_checks(&then.project, &now.project, &earlier);
    let mut shifts = Vec::new();
    let mut added_models = Vec::new();
    let mut removed_models: Vec<_> = then.labels().into_iter().map(Some).collect();
    let only = (then.models.len() == 1 && now.models.len() == 1).then_some(0);
    for (is, label) in now.labels().into_iter().enumerate() {
        let Some(was) = then.models.iter().position(|other| other.is_same_as(&now.models[is])).or(only)
        else {
            added_models.push(label);
            continue;
        };
        removed_models[was] = None;
        let (mut graded, mut ungraded) = (Vec::new(), Vec::new());
        for ((check, row), position) in now.project.checks.iter().zip(&new.cells).zip(&earlier) {
            let Some(position) = *position else { continue };
            match old.cells[position][was].rate().zip(row[is].rate()) {
                Some(rates) => graded.push((check.label(), rates.into())),
                None => ungraded.push(check.label()),
            }
        }
        left_out.push(LeftOut::new(Omission::Ungraded, Some(label.clone()), ungraded));
        if !graded.is_empty() {
            shifts.push(ModelComparison::new([then.labels().swap_remove(was), label], &graded, tolerance));
        }
    }
    left_out.push(LeftOut::new(Omission::AddedModel, None, added_models));
    left_out.push(LeftOut::new(Omission::RemovedModel, None, removed_models.into_iter().flatten().collect()));
    left_out.retain(|group| !group.names.is_empty());
    let [before, after] = [then, now]
        .map(|plan| plan.project.tools.iter().filter(|tool| !tool.off).cloned().collect::<Vec<_>>());
    Comparison {
        tools: diff::diff(&before, &after, setup, counter).tools,
        other_changes: !then.project.without_tools().sends_as(&now.project.without_tools()),
        shifts,
        renames: renames.into_iter().collect(),
        left_out,
    }
}

impl ModelComparison {
    /// `checks` has each one's label, and its pass rates then and now.
    fn new(models: [String; 2], checks: &[(String, [f64; 2])], tolerance: f64) -> Self {
        let flipped = |to: bool| {
            let flipped = checks.iter().filter(|(_, rates)| rates.map(|rate| rate > 0.5) == [!to, to]);
            flipped.map(|(label, _)| label.clone()).collect()
        };
        let mean =
            |side: usize| checks.iter().map(|(_, rates)| rates[side]).sum::<f64>() / checks.len() as f64;
        let changes: Vec<_> = checks.iter().map(|(_, [then, now])| now - then).collect();
        Self {
            models,
            checks: checks.len(),
            rates: [0, 1].map(mean),
            fixed: flipped(true),
            broken: flipped(false),
            judgement: Judgement::of(&changes, tolerance),
        }
    }
}

/// A check without a counterpart was edited if the earlier run has another such check with its label.
fn unpaired_checks(then: &Project, now: &Project, earlier: &[Option<usize>]) -> Vec<LeftOut> {
    let paired: HashSet<_> = earlier.iter().flatten().collect();
    let gone = then.checks.iter().enumerate().filter(|(position, _)| !paired.contains(position));
    let mut removed: Vec<_> = gone.map(|(_, check)| check.label()).collect();
    let mut unclaimed = HashMap::<_, usize>::new();
    removed.iter().for_each(|label| *unclaimed.entry(label.clone()).or_default() += 1);
    let mut claim = |label: &String| {
        unclaimed.get_mut(label).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let new = now.checks.iter().zip(earlier).filter(|(_, position)| position.is_none());
    let (edited, added) = new.map(|(check, _)| check.label()).partition(&mut claim);
    removed.retain(claim);
    let groups = [(Omission::Edited, edited), (Omission::Added, added), (Omission::Removed, removed)];
    groups.map(|(why, names)| LeftOut::new(why, None, names)).into()
}
