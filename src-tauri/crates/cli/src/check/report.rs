//! A run's results for people, as JSON and as JUnit XML.

use serde_json::{Value, json};
use toolroom_eval::{Cell, Comparison, Tally};
use toolroom_json::names;

const MOST_PAIRS: usize = 5;

pub(super) struct Report<'a> {
    pub(super) number: Option<u32>,
    pub(super) tally: &'a Tally,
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
        for (earlier, shift) in self
            .comparison
            .iter()
            .flat_map(|(earlier, comparison)| comparison.shifts.iter().map(move |shift| (earlier, shift)))
        {
            let [then, now] = shift.rates.map(percent);
            lines.push(format!(
                "{} Against run {earlier}, {} went from {then} to {now} on {}.",
                shift.judgement.summary,
                shift.models[1],
                names::counted(shift.checks, "check")
            ));
            lines.extend(
                shift
                    .fixed
                    .iter()
                    .map(|label| format!("  now passes: {label}"))
                    .chain(shift.broken.iter().map(|label| format!("  now fails: {label}"))),
            );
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
        json!({"run": self.number, "models": self.tally.scores(), "checks": checks, "against": against, "comparison": comparison, "uncovered": self.uncovered()})
    }

    /// A suite for each model, and a case for each check.
    pub(super) fn junit(&self) -> String {
        let mut xml =
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"toolroom\">\n".to_owned();
        for (model, contender) in self.tally.plan.models.iter().enumerate() {
            let kind = |cell: &Cell| match cell {
                Cell { failed: 1.., .. } => Some("failure"),
                Cell { ungraded: 1.., .. } => Some("error"),
                Cell { passed: 0, .. } => Some("skipped"),
                _ => None,
            };
            let [failures, errors, skipped] = ["failure", "error", "skipped"]
                .map(|name| self.column(model).filter(|(_, cell)| kind(cell) == Some(name)).count());
            let (name, tests) = (escaped(&contender.model), self.tally.cells.len());
            xml += &format!(
                "  <testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n"
            );
            for (label, cell) in self.column(model) {
                let inner = kind(cell).map(|kind| {
                    format!("<{kind} message=\"{}\"/>", escaped(cell.reason.as_deref().unwrap_or("Not run")))
                });
                xml += &format!(
                    "    <testcase classname=\"{name}\" name=\"{}\">{}</testcase>\n",
                    escaped(&label),
                    inner.unwrap_or_default()
                );
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}

/// For an attribute. XML cannot hold most control characters at all, so those are spelt out.
fn escaped(text: &str) -> String {
    let one = |c: char| match c {
        '&' | '<' | '>' | '"' | '\n' | '\r' | '\t' => format!("&#{};", u32::from(c)),
        '\0'..'\u{20}' | '\u{fffe}' | '\u{ffff}' => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(one).collect()
}
