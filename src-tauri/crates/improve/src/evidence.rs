//! What the writer is told about one tool. It comes from the training checks alone.

use std::sync::Arc;

use toolroom_eval::Mark;
use toolroom_json::{Json, object};
use toolroom_model::tool::Tool;

use crate::neighbours::Neighbours;
use crate::question;
use crate::search::Tried;

pub(crate) const MOST_PROMPTS_SHOWN: usize = 10;
/// Neighbours fill the list of rivals up to this.
const FEWEST_RIVALS: usize = 3;
const MOST_RIVALS: usize = 6;

#[derive(Default)]
pub(crate) struct Evidence {
    /// Prompts that needed the tool and failed, each with the mistake.
    pub(crate) missed: Vec<Json>,
    /// Prompts for which it was called and should not have been, each with what was expected.
    pub(crate) wrongly_taken: Vec<Json>,
    /// The prompts of those two lists, whose labels the writer may doubt.
    pub(crate) failed: Vec<String>,
    pub(crate) handled: Vec<Json>,
    pub(crate) rivals: Vec<Json>,
    /// Its rewrites in earlier rounds, and what came of them.
    pub(crate) tried: Vec<Json>,
}

impl Evidence {
    pub(crate) fn about(tool: &Tool, tools: &[Arc<Tool>], neighbours: &Neighbours, tried: &Tried) -> Self {
        let mut evidence = Self { rivals: rivals(tool, tools, neighbours, tried), ..Self::default() };
        for (check, outcome) in &tried.outcomes {
            let (prompt, is_expected) =
                (check.question(), check.expect.tools().any(|name| name == tool.name));
            let (list, shown) = match outcome.grade.mark {
                Mark::Passed if is_expected => (&mut evidence.handled, Json::from(prompt)),
                Mark::Failed if is_expected => (
                    &mut evidence.missed,
                    object! {"prompt": prompt, "mistake": outcome.grade.reason.as_deref()},
                ),
                Mark::Failed if outcome.called.contains(&tool.name) => (
                    &mut evidence.wrongly_taken,
                    object! {"prompt": prompt, "expected": check.expect.to_string()},
                ),
                _ => continue,
            };
            if list.len() < MOST_PROMPTS_SHOWN {
                list.push(shown);
                evidence.failed.extend((outcome.grade.mark == Mark::Failed).then(|| prompt.to_owned()));
            }
        }
        evidence
    }
}

/// First the tools that took the most of its prompts, then those whose prompts it took, and then its neighbours.
fn rivals(tool: &Tool, tools: &[Arc<Tool>], neighbours: &Neighbours, tried: &Tried) -> Vec<Json> {
    let failed: Vec<_> =
        tried.outcomes.iter().filter(|(_, outcome)| outcome.grade.mark == Mark::Failed).collect();
    let taken = |from: &Tool, by: &Tool| {
        let is_taken = |expected: Vec<&str>, called: &[String]| {
            called.contains(&by.name) && expected.contains(&&*from.name) && !expected.contains(&&*by.name)
        };
        failed
            .iter()
            .filter(|(check, outcome)| is_taken(check.expect.tools().collect(), &outcome.called))
            .count()
    };
    let counted = tools.iter().map(|other| ([taken(tool, other), taken(other, tool)], other));
    let mut confused: Vec<_> = counted.filter(|(counts, _)| *counts != [0, 0]).collect();
    confused.sort_by_key(|(counts, _)| std::cmp::Reverse(*counts));
    let is_new = |near: &&Arc<Tool>| confused.iter().all(|(_, other)| other.name != near.name);
    let near = neighbours.of(tool).filter(is_new).take(FEWEST_RIVALS.saturating_sub(confused.len()));
    let shown = |([took, _], rival): ([usize; 2], &Arc<Tool>)| {
        let mut summary = question::summary(rival);
        summary.merge(&object! {"missed_prompts_it_took": (took > 0).then_some(took as u32)});
        summary
    };
    confused.iter().copied().take(MOST_RIVALS).chain(near.map(|rival| ([0, 0], rival))).map(shown).collect()
}
