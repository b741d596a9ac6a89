//! Which tools the checks expect a call to.

use std::collections::HashMap;
use std::sync::Arc;

use super::Check;

pub struct Coverage<'a>(HashMap<&'a str, usize>);

impl<'a> Coverage<'a> {
    pub fn of(checks: &'a [Arc<Check>]) -> Self {
        let mut counts = HashMap::new();
        for check in checks {
            let mut tools: Vec<_> = check.expect.tools().filter(|name| !check.has_own_tool(name)).collect();
            tools.sort_unstable();
            tools.dedup();
            tools.into_iter().for_each(|tool| *counts.entry(tool).or_default() += 1);
        }
        Self(counts)
    }

    /// How many checks expect a call to the tool.
    pub fn checks_of(&self, tool: &str) -> usize {
        self.0.get(tool).copied().unwrap_or(0)
    }
}
