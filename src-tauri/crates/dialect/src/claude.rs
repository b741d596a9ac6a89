//! What Claude refuses among the settings, whoever hosts it.

use toolroom_model::catalog;
use toolroom_model::setup::{Setup, Thinking};

use crate::encoder::{Encoder, Level};

const LEAST_BUDGET: u32 = 1024;

pub(crate) fn predict(e: &mut Encoder) {
    let setup = e.setup;
    let (settings, model) = (&setup.settings, &setup.model);
    let Some(version) = catalog::claude_version(model) else { return };
    let thinks = matches!(settings.thinking, Some(Thinking::Adaptive | Thinking::Budget(_)));
    let sampling = match (settings.temperature, settings.top_p) {
        _ if refuses_sampling(setup) => Some("takes neither `temperature` nor `top_p`"),
        (Some(_), Some(_)) if version >= (4, 1) => Some("takes `temperature` or `top_p`, and not both"),
        (Some(temperature), _) if !(0.0..=1.0).contains(&temperature) => {
            Some("takes a `temperature` from 0 to 1")
        }
        (Some(temperature), _) if thinks && temperature != 1.0 => {
            Some("takes only a `temperature` of 1 while it thinks")
        }
        _ => None,
    };
    let thinking = match settings.thinking {
        Some(Thinking::Budget(budget)) if budget < LEAST_BUDGET => {
            Some("needs a thinking budget of at least 1,024 tokens")
        }
        Some(Thinking::Budget(budget)) if settings.output_limit.is_some_and(|most| most <= budget) => {
            Some("needs an output limit above its thinking budget, unless thinking is interleaved")
        }
        Some(Thinking::Budget(_)) if settings.tool_choice.is_forced() && !setup.tools.is_empty() => {
            Some("takes no thinking budget beside a tool choice that forces a call")
        }
        _ => None,
    };
    for refusal in sampling.into_iter().chain(thinking) {
        e.note(Level::Refused, format!("{model} {refusal}."));
    }
}

/// From 4.7 on, Claude takes only the default values, in every version of the API.
pub(crate) fn refuses_sampling(Setup { settings, model, .. }: &Setup) -> bool {
    catalog::claude_version(model) >= Some((4, 7))
        && (settings.temperature.is_some_and(|temperature| temperature != 1.0)
            || settings.top_p.is_some_and(|top_p| top_p < 0.99))
}
