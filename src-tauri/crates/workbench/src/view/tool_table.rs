//! Budget's table of tools: what each costs, beside what it is worth.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_eval::ToolScore;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::check::Coverage;

use super::Context;

/// With fewer tools, the chart says it all.
const FEWEST_TOOLS: usize = 6;

#[derive(PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct ToolRow {
    id: ToolId,
    name: String,
    off: bool,
    deferred: bool,
    strict: bool,
    /// In the next request.
    tokens: Option<i64>,
    /// What it would take, if it is off or hidden.
    unsent: Option<i64>,
    /// Absent until the tools have been judged.
    findings: Option<usize>,
    /// How often real models have called it. Absent until one has replied.
    calls: Option<usize>,
    /// How many checks expect it.
    checks: usize,
    /// In the run on show, on its first model.
    score: Option<ToolScore>,
}

pub(super) fn build(context: Context) -> Vec<ToolRow> {
    let (Context { project: open, figures, .. }, project) = (context, &context.project.document.project);
    let tools: Vec<_> = project.tools.iter().filter(|tool| tool.provided.is_none()).collect();
    if tools.len() < FEWEST_TOOLS {
        return Vec::new();
    }
    let mut findings = HashMap::<_, usize>::new();
    for finding in context.findings() {
        *findings.entry(finding.tool_id).or_default() += 1;
    }
    let score = open.checks.shown.as_ref().and_then(|shown| shown.tally.lock().scores().into_iter().next());
    let mut scores: HashMap<_, _> =
        score.into_iter().flat_map(|score| score.tools).map(|one| (one.tool.clone(), one)).collect();
    let coverage = Coverage::of(&project.checks);
    let count = |tool: &Tool| figures.counts.as_ref()?.tools.get(&tool.id);
    let row = |tool: &Arc<Tool>| ToolRow {
        id: tool.id,
        name: tool.name.clone(),
        off: tool.off,
        deferred: tool.options.defer,
        strict: tool.options.strict,
        tokens: count(tool).map(|count| if count.is_sent { count.component.tokens } else { 0 }),
        unsent: count(tool).filter(|count| !count.is_sent).map(|count| count.component.tokens),
        findings: figures.findings.as_ref().map(|_| findings.get(&Some(tool.id)).copied().unwrap_or(0)),
        calls: figures.traffic.as_ref().and_then(|traffic| Some(traffic.of_tool(tool)?.calls)),
        checks: coverage.checks_of(&tool.name),
        score: scores.remove(&tool.name),
    };
    tools.into_iter().map(row).collect()
}
