//! Thinking that is sent back with the history is billed again as input.

use std::collections::HashSet;

use toolroom_model::conversation::{Content, Reply};
use toolroom_model::request::{Part, Request};

use crate::Kind;
use crate::family::Estimator;
use crate::rendering::Rendering;
use crate::style::Style;

/// What the thinking of one reply costs each time that it is billed again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resent {
    pub(crate) tokens: i64,
    /// The provider has said how many tokens it was. Otherwise they are those of its text, which may be a summary.
    pub(crate) is_known: bool,
}

/// One entry for each step of a request whose body has these `parts`.
pub(crate) fn resent(request: &Request, parts: &[Part], estimator: &Estimator) -> Vec<Resent> {
    let (style, in_body) = (estimator.family.style, HashSet::<_>::from_iter(parts));
    let of_reply = |step: usize, reply: &Reply| {
        let sent =
            reply.blocks.iter().enumerate().filter(|(index, _)| in_body.contains(&Part::Item(step, *index)));
        let texts: Vec<_> = sent
            .filter_map(
                |(_, block)| if let Content::Thinking(text) = &block.content { Some(&**text) } else { None },
            )
            .collect();
        // Gemini's thinking goes back in the signature of a call, and not always in a block of its own.
        let is_sent = if style == Style::Gemini { reply.calls().next().is_some() } else { !texts.is_empty() };
        match reply.usage.map_or(0, |usage| usage.thinking) {
            _ if !(is_sent && estimator.family.bills_thinking && request.setup.provider.wrote(reply)) => {
                Resent::default()
            }
            0 if style == Style::Claude => {
                let text = Rendering::from(&*texts.concat());
                Resent { tokens: estimator.component(Kind::Thinking, "", &text).tokens, is_known: false }
            }
            reported => Resent { tokens: reported.into(), is_known: reported > 0 },
        }
    };
    let steps = request.steps.iter().enumerate();
    steps.map(|(index, step)| step.reply().map(|reply| of_reply(index, reply)).unwrap_or_default()).collect()
}
