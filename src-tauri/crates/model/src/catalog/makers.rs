//! Whose rules a tool must meet when a host such as OpenRouter or Bedrock passes it on to the maker of the model.

use std::sync::LazyLock;

use super::{Dialect, built_in, host, plain_id};

/// The id of the host, and of the target, that routes by the start of a model's id.
const ROUTER: &str = "openrouter";

impl Dialect {
    /// The dialect whose rules for schemas hold when tools go to `model` in this dialect. That is another
    /// one for Claude on Bedrock, or for a routed id such as `anthropic/claude-opus-5`. There is none if `via`,
    /// the id of a host or a target, is the router and the maker's rules are not known.
    pub fn rules_for(self, model: &str, via: Option<&str>) -> Option<Self> {
        static MAKERS: LazyLock<Vec<(String, Dialect)>> =
            LazyLock::new(|| built_in(include_str!("../../data/makers.json")));
        if self.home_host().any_maker {
            return Some(maker_on_bedrock(model).unwrap_or(self));
        }
        if !model.contains('/') || !host(ROUTER).is_some_and(|router| router.dialects.contains(&self)) {
            return Some(self);
        }
        let maker = MAKERS.iter().find(|(start, _)| model.starts_with(start));
        maker.map(|(_, dialect)| *dialect).or((via != Some(ROUTER)).then_some(self))
    }

    /// [`Self::rules_for`], and this dialect too if its host checks a request before the maker does.
    pub fn held_to(self, model: &str, via: Option<&str>) -> Vec<Self> {
        self.rules_for(model, via).into_iter().chain(self.home_host().any_maker.then_some(self)).collect()
    }

    /// Whether a request for `model` in this dialect goes to the dialect's own service, as far as the id tells.
    /// A compatible server may be more lenient.
    pub fn is_home_of(self, model: &str) -> bool {
        let id = plain_id(model);
        let is_openais = id.starts_with("gpt") && !id.starts_with("gpt-oss")
            || id.strip_prefix('o').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        match self.home() {
            "anthropic" => id.starts_with("claude") && !model.contains('/'),
            "openai" => is_openais && !model.contains('/'),
            _ => true,
        }
    }
}

/// Bedrock's ids name the maker, as `amazon.nova-lite-v1:0` does. For any other id, Bedrock gets its default
/// model, which is Claude.
fn maker_on_bedrock(model: &str) -> Option<Dialect> {
    let is_bedrocks = model.starts_with("arn:")
        || model.split('.').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    match Dialect::for_model(model) {
        _ if !is_bedrocks => Some(Dialect::Anthropic),
        maker => {
            Some(maker).filter(|maker| maker.is_home_of(&plain_id(model)) && *maker != Dialect::COMPATIBLE)
        }
    }
}

/// The version of a Claude model, such as 5 and 6 for `claude-opus-5-6`.
pub fn claude_version(model: &str) -> Option<(u8, u8)> {
    let id = plain_id(model);
    let mut numbers = id.strip_prefix("claude")?.split('-').filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
