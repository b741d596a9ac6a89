//! A run's results for people, and as JSON.

use serde_json::{Value, json};
use toolroom_eval::{Cell, Comparison, Rename, Tally};
use toolroom_json::names;
use toolroom_runtime::checks::Spending;

const MOST_PAIRS: usize = 5;

pub(super) struct Report<'a> {
    pub(super) number: Option<u32>,
    pub(super) tally: &'a Tally,
    pub(super) spending: Spending,
    /// With the run of this number.
    pub(super) comparison: Option<(u32, Comparison)>,
}

fn percent(rate: f64) -> String {
    format!("{:.1}%", rate * 100.0)
}

impl Report<'_> {
    /// Each check's label and its cell, for one model.
    fn column(&self, model: usize) -> impl Iterator<Item = (String, &Cell)> {
        self.tally
            .plan
            .project
            .checks
            .iter()
            .zip(&self.tally.cells)
            .map(move |(check, row)| (check.label(), &row[model]))
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (model, score) in self.tally.scores().iter().enumerate() {
            for (label, Cell { passed, failed, ungraded, reason }) in
                self.column(model).filter(|(_, cell)| cell.failed + cell.ungraded > 0)
            {
                let verdict = if *failed > 0 {
                    format!("failed {failed} of {}", passed + failed)
                } else {
                    format!("{ungraded} not graded")
                };
                lines.extend([
                    format!("{label}: {verdict}"),
                    format!("  {}", reason.as_deref().unwrap_or_default()),
                ]);
            }
            let rate = score.rate.zip(score.interval_by_check).map(|(rate, [low, high])| {
                format!(", {} (95% interval {} to {})", percent(rate), percent(low), percent(high))
            });
            let cost = score.cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
            lines.push(format!(
                "{}: {} of {} passed{}. {} tokens in, {} out{cost}.",
                score.model,
                score.passed,
                score.passed + score.failed,
                rate.unwrap_or_default(),
                score.input,
                score.output
            ));
            lines.extend(score.confused_pairs.iter().take(MOST_PAIRS).map(|pair| {
                format!(
                    "  chose {} for {}: {}",
                    pair.chosen,
                    pair.expected,
                    names::counted(pair.count as usize, "time")
                )
            }));
        }
        lines.extend(self.spending.note());
        if let Some((earlier, comparison)) = &self.comparison {
            lines.extend(compared(*earlier, comparison));
        }
        let uncovered = self.uncovered();
        lines.extend(
            (!uncovered.is_empty()).then(|| format!("No check covers {}.", names::listed(&uncovered))),
        );
        lines
    }

    fn uncovered(&self) -> Vec<&String> {
        self.tally.plan.project.uncovered_tools().into_iter().map(|tool| &tool.name).collect()
    }

    pub(super) fn json(&self) -> Value {
        let checks = self.tally.plan.project.checks.iter().zip(&self.tally.cells);
        let checks: Vec<_> = checks
            .map(|(check, row)| json!({"name": check.label(), "expect": check.expect, "results": row}))
            .collect();
        let (against, comparison) =
            self.comparison.as_ref().map(|(number, comparison)| (number, comparison)).unzip();
        json!({"run": self.number, "models": self.tally.scores(), "checks": checks, "against": against, "comparison": comparison, "uncovered": self.uncovered(), "setAside": self.spending.set_aside})
    }
}

fn compared(earlier: u32, comparison: &Comparison) -> Vec<String> {
    let mut lines = Vec::new();
    for shift in &comparison.shifts {
        let [then, now] = shift.rates.map(percent);
        lines.push(format!(
            "{} Against run {earlier}, {} went from {then} to {now} on {}.",
            shift.judgement.summary,
            shift.models[1],
            names::counted(shift.checks, "check")
        ));
        lines.extend(shift.fixed.iter().map(|label| format!("  now passes: {label}")));
        lines.extend(shift.broken.iter().map(|label| format!("  now fails: {label}")));
    }
    for Rename { tool, from, to } in &comparison.renames {
        let place = tool.as_ref().map(|tool| format!(" in `{tool}`")).unwrap_or_default();
        lines.push(format!("The comparison takes `{to}`{place} for what was `{from}`."));
    }
    for group in &comparison.left_out {
        lines.push(format!("The comparison with run {earlier} leaves out {}:", group.summary));
        lines.extend(group.names.iter().map(|name| format!("  {name}")));
    }
    lines
}
