//! Which tool a model chose where which was expected.

use std::collections::BTreeMap;

use serde::Serialize;
use toolroom_project::check::Expect;

const NO_CALL: &str = "no call";

/// How often one tool was chosen where another, or the same, was expected.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Confusion {
    pub expected: String,
    pub chosen: String,
    pub count: u32,
}

/// How well a model chose one tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct ToolScore {
    pub tool: String,
    pub expected: u32,
    pub chosen: u32,
    /// Of the times that it was chosen, the share in which it was expected.
    pub precision: Option<f64>,
    /// Of the times that it was expected, the share in which it was chosen.
    pub recall: Option<f64>,
}

/// The confusion matrix of one model, by the expected tool and the chosen one.
#[derive(Clone, Default)]
pub(crate) struct Matrix(BTreeMap<(String, String), u32>);

impl Matrix {
    /// `replies` has the names of the tools that each reply of one trial called.
    pub(crate) fn add(&mut self, expect: &Expect, replies: &[Vec<String>]) {
        let Some(wanted) = &expect.calls else { return };
        let judged = replies.iter().filter(|calls| !calls.is_empty()).take(expect.span().unwrap_or(1));
        let chosen = judged.flatten().map(String::as_str).collect();
        for (expected, chosen) in paired(wanted.iter().map(|one| one.tool.as_str()).collect(), chosen) {
            // A look-up on the way to the expected calls is no mistake.
            if expect.span().is_none() || expected != NO_CALL {
                *self.0.entry((expected.to_owned(), chosen.to_owned())).or_default() += 1;
            }
        }
    }

    pub(crate) fn cells(&self) -> Vec<Confusion> {
        let cell = |((expected, chosen), &count): (&(String, String), &u32)| Confusion {
            expected: expected.clone(),
            chosen: chosen.clone(),
            count,
        };
        self.0.iter().map(cell).collect()
    }

    /// The cells off the diagonal, the largest first.
    pub(crate) fn confused_pairs(&self) -> Vec<Confusion> {
        let mut pairs = self.cells();
        pairs.retain(|pair| pair.expected != pair.chosen);
        pairs.sort_by_key(|pair| std::cmp::Reverse(pair.count));
        pairs
    }

    /// The tool with the most mistakes comes first.
    pub(crate) fn tool_scores(&self) -> Vec<ToolScore> {
        let mut totals = BTreeMap::<&str, [u32; 3]>::new();
        for ((expected, chosen), count) in &self.0 {
            totals.entry(expected).or_default()[0] += count;
            totals.entry(chosen).or_default()[1] += count;
            totals.entry(chosen).or_default()[2] += if expected == chosen { *count } else { 0 };
        }
        totals.remove(NO_CALL);
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|(_, [expected, chosen, right])| std::cmp::Reverse(expected + chosen - 2 * right));
        let score = |(tool, [expected, chosen, right]): (&str, [u32; 3])| {
            let share = |whole: u32| (whole > 0).then(|| f64::from(right) / f64::from(whole));
            ToolScore {
                tool: tool.to_owned(),
                expected,
                chosen,
                precision: share(chosen),
                recall: share(expected),
            }
        };
        totals.into_iter().map(score).collect()
    }
}

/// Equal names with each other, then the rest in order, and what is over with no call.
fn paired<'a>(mut expected: Vec<&'a str>, mut chosen: Vec<&'a str>) -> Vec<(&'a str, &'a str)> {
    let mut pairs = Vec::new();
    expected.retain(|name| {
        chosen
            .iter()
            .position(|other| other == name)
            .map(|at| pairs.push((*name, chosen.remove(at))))
            .is_none()
    });
    let rest = expected.len().max(chosen.len()).max(usize::from(pairs.is_empty()));
    pairs.extend(
        (0..rest).map(|at| (*expected.get(at).unwrap_or(&NO_CALL), *chosen.get(at).unwrap_or(&NO_CALL))),
    );
    pairs
}
