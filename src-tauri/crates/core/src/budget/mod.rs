//! What a conversation costs, and how to make it cost less.

mod cache;
mod change;
mod filter;
mod forecast;
mod noise;
mod savings;
#[cfg(test)]
mod tests;
mod trim;

pub use cache::{Charge, charges};
pub use forecast::{Forecast, forecast};
pub use savings::{Remedy, Saving, savings};
use serde::{Deserialize, Serialize};
pub use trim::{Trim, Trimming};
use ts_rs::TS;

use crate::is_default;
use crate::tokens::{Count, Kind};

/// The most tokens that a project allows itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Budgets {
    /// For all the tools that are sent, without the provider's preamble.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Option<u32>,
    /// For any one result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Option<u32>,
}

impl Budgets {
    /// A sentence for each thing in `count` that is over its budget.
    pub fn overruns(&self, count: &Count) -> Vec<String> {
        let over = |what: String, tokens: i64, budget: Option<u32>| {
            let budget = budget.map(i64::from).filter(|&budget| tokens > budget)?;
            Some(format!("{what} {tokens} tokens, {} over the budget of {budget}.", tokens - budget))
        };
        let results = count.components.iter().filter(|component| component.kind == Kind::Result);
        let results = results.filter_map(|result| {
            over(format!("A result of `{}` takes", result.name), result.tokens, self.result)
        });
        over("The tools take".to_owned(), count.of(&[Kind::Tool]), self.tools)
            .into_iter()
            .chain(results)
            .collect()
    }
}
