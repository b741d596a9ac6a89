//! Two runs: what changed in the tools, which checks flipped, and whether that is a real difference.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_formats::diff;
use toolroom_formats::diff::ToolDiff;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use crate::{Cell, Judgement, Tally};

/// How a run differs from an earlier one.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub tools: Vec<ToolDiff>,
    /// The system prompt or the settings differ too.
    pub other_changes: bool,
    pub shifts: Vec<ModelComparison>,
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
    /// How often chance alone gives a difference this large on these very prompts. It counts trials, not checks.
    pub p: f64,
    pub beyond_noise: bool,
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// `tolerance` is in percentage points.
pub fn compare(old: &Tally, new: &Tally, tolerance: f64, setup: &Setup, counter: &mut Counter) -> Comparison {
    let (then, now) = (&old.plan, &new.plan);
    // A check follows a tool through a rename, and is still the same check.
    let renamed = renames(&then.project.tools, &now.project.tools);
    let earlier: Vec<_> =
        then.project.checks.iter().map(|check| Arc::new(check.with_names(&renamed))).collect();
    let rows = now.project.checks.iter().zip(pair_checks(&earlier, &now.project.checks)).zip(&new.cells);
    let rows: Vec<_> =
        rows.filter_map(|((check, was), row)| Some((check.label(), &old.cells[was?], row))).collect();
    let shift = |(is, model): (usize, &crate::Candidate)| {
        let only = (then.models.len() == 1 && now.models.len() == 1).then_some(0);
        let was = then.models.iter().position(|other| other == model).or(only)?;
        let pairs: Vec<_> = rows
            .iter()
            .map(|(label, old, new)| (label, [&old[was], &new[is]]))
            .filter(|(_, pair)| pair.iter().all(|cell| cell.rate().is_some()))
            .collect();
        let rate = |cell: &Cell| cell.rate().unwrap_or_default();
        let changes: Vec<_> = pairs.iter().map(|(_, [old, new])| rate(new) - rate(old)).collect();
        let flipped = |to: bool| {
            pairs
                .iter()
                .filter(|(_, pair)| pair.map(|cell| rate(cell) > 0.5) == [!to, to])
                .map(|(label, _)| (*label).clone())
                .collect()
        };
        let p = p_value(pairs.iter().map(|(_, pair)| *pair));
        (!pairs.is_empty()).then(|| ModelComparison {
            models: [then.labels().swap_remove(was), now.labels().swap_remove(is)],
            checks: pairs.len(),
            rates: [0, 1]
                .map(|side| pairs.iter().map(|(_, pair)| rate(pair[side])).sum::<f64>() / pairs.len() as f64),
            fixed: flipped(true),
            broken: flipped(false),
            p,
            beyond_noise: p < 0.05,
            judgement: Judgement::of(&changes, tolerance),
        })
    };
    let [before, after] = [then, now]
        .map(|plan| plan.project.tools.iter().filter(|tool| !tool.off).cloned().collect::<Vec<_>>());
    Comparison {
        tools: diff::diff(&before, &after, setup, counter).tools,
        other_changes: !then.project.without_tools().sends_as(&now.project.without_tools()),
        shifts: now.models.iter().enumerate().filter_map(shift).collect(),
    }
}

/// The new name of each tool that seems to have been renamed. A name and its description often change
/// together, so a new tool that stands in the place of one that is gone counts too.
fn renames<'a>(old: &'a [Arc<Tool>], new: &'a [Arc<Tool>]) -> HashMap<&'a str, &'a str> {
    let counterparts = diff::counterparts(old, new);
    let rename = |(position, tool): (usize, &'a Arc<Tool>)| {
        let in_its_place = || Some(position).filter(|&same| !counterparts.contains(&Some(same)));
        Some((&*old.get(counterparts[position].or_else(in_its_place)?)?.name, &*tool.name))
    };
    new.iter().enumerate().filter_map(rename).collect()
}

/// For each of `checks`, the position among `earlier` of a check that asks and expects the same. A stored run has
/// no ids, and a name says nothing of what was measured.
pub fn pair_checks(earlier: &[Arc<Check>], checks: &[Arc<Check>]) -> Vec<Option<usize>> {
    let mut by_prompt = HashMap::<_, Vec<_>>::new();
    for (position, check) in earlier.iter().enumerate() {
        by_prompt.entry(&check.prompt).or_default().push(position);
    }
    let pair = |check: &Arc<Check>| {
        let Check { name: _, written_by: _, system, offer, history, prompt, expect } = &**check;
        let is_same = |old: &Check| {
            (&old.expect, &old.offer, &old.system, &old.history) == (expect, offer, system, history)
        };
        let unpaired = by_prompt.get_mut(prompt)?;
        let found = unpaired.iter().position(|&position| is_same(&earlier[position]))?;
        Some(unpaired.remove(found))
    };
    checks.iter().map(pair).collect()
}

/// The exact two-sided test in which each check's passes are dealt at random between the two runs. With one
/// repeat it is McNemar's, and with one check Fisher's with the smaller tail doubled.
pub(crate) fn p_value<'a>(pairs: impl Iterator<Item = [&'a Cell; 2]>) -> f64 {
    let (mut odds, mut seen) = (vec![1.0], 0);
    for [old, new] in pairs {
        let (passed, failed, drawn) =
            (old.passed + new.passed, old.failed + new.failed, new.passed + new.failed);
        let least = drawn.saturating_sub(failed);
        let mut weights = vec![1.0];
        for k in least..drawn.min(passed) {
            let step = f64::from(passed - k) * f64::from(drawn - k)
                / (f64::from(k + 1) * f64::from(failed + k + 1 - drawn));
            weights.push(weights[weights.len() - 1] * step);
        }
        let (total, mut next) = (weights.iter().sum::<f64>(), vec![0.0; odds.len() + weights.len() - 1]);
        for (extra, weight) in weights.iter().enumerate() {
            odds.iter().zip(&mut next[extra..]).for_each(|(odd, sum)| *sum += odd * weight / total);
        }
        (odds, seen) = (next, seen + (new.passed - least) as usize);
    }
    (2.0 * odds[..=seen].iter().sum::<f64>().min(odds[seen..].iter().sum())).min(1.0)
}
