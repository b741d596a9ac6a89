//! What a conversation costs, and how to make it cost less: charges, forecasts, savings and the trimmer. It counts
//! with `toolroom-tokens`, and knows nothing of files or of checks.

mod branch;
mod calculator;
mod change;
mod charges;
mod forecast;
mod jq;
mod layout;
mod noise;
mod oversized;
mod padding;
mod paging;
mod prompt_cache;
mod remedy;
mod savings;
#[cfg(test)]
mod tests;
mod trim;
mod workable;

use toolroom_project::Budgets;
use toolroom_tokens::{Count, Kind};

pub use branch::branch_with;
pub use calculator::{Calculator, Memos};
pub use charges::Charge;
pub use forecast::Forecast;
pub use jq::run_jq;
pub use padding::{Padding, sentences, shortened};
pub use remedy::{Remedy, apply_remedy};
pub use savings::{Called, Saving};
pub use trim::{Trim, Trimmed, Trimming};

/// A sentence for each thing in `count` that is over its budget.
pub fn overruns(budgets: &Budgets, count: &Count) -> Vec<String> {
    let over = |what: String, tokens: i64, budget: Option<u32>| {
        let budget = budget.map(i64::from).filter(|&budget| tokens > budget)?;
        Some(format!("{what} {tokens} tokens, {} over the budget of {budget}.", tokens - budget))
    };
    let results = count.components.iter().filter(|component| component.kind == Kind::Result);
    let results = results.filter_map(|result| {
        over(format!("A result of `{}` takes", result.name), result.tokens, budgets.result)
    });
    over("The tools take".to_owned(), count.of(&[Kind::Tool]), budgets.tools)
        .into_iter()
        .chain(results)
        .collect()
}
