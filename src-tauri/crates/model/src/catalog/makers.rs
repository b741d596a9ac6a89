//! Whose rules a tool must meet when a router such as OpenRouter passes it on to the maker of the model.

use std::sync::LazyLock;

use super::{Dialect, built_in, host};

/// The id of the host, and of the target, that routes by the start of a model's id.
const ROUTER: &str = "openrouter";

impl Dialect {
    /// The dialect whose rules for schemas hold when tools go to `model` in this dialect. That is another
    /// one for a routed id such as `anthropic/claude-opus-5`. There is none if `via`, the id of a host or
    /// a target, is the router and the maker's rules are not known.
    pub fn rules_for(self, model: &str, via: Option<&str>) -> Option<Self> {
        static MAKERS: LazyLock<Vec<(String, Dialect)>> =
            LazyLock::new(|| built_in(include_str!("../../data/makers.json")));
        if !model.contains('/') || !host(ROUTER).is_some_and(|router| router.dialects.contains(&self)) {
            return Some(self);
        }
        let maker = MAKERS.iter().find(|(start, _)| model.starts_with(start));
        maker.map(|(_, dialect)| *dialect).or((via != Some(ROUTER)).then_some(self))
    }
}
