//! Thinking that is sent back with the history is billed again as input.

use std::collections::HashSet;

use toolroom_model::conversation::{Block, Content, Reply};
use toolroom_model::request::{Part, Request};

use crate::Kind;
use crate::family::Estimator;
use crate::rendering::Rendering;
use crate::style::Style;

/// What clients send for a call that Gemini did not write, as text and in base64.
const STAND_INS: [&str; 4] = [
    "skip_thought_signature_validator",
    "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=",
    "context_engineering_is_the_way_to_go",
    "Y29udGV4dF9lbmdpbmVlcmluZ19pc190aGVfd2F5X3RvX2dv",
];

/// What the thinking of one reply costs each time that it is billed again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resent {
    pub(crate) tokens: i64,
    /// The provider has said how many tokens it was. Otherwise they are those of its text, which may be a summary.
    pub(crate) is_known: bool,
    /// It goes back inside a signature, and nothing says how long it was.
    pub(crate) is_in_signature_only: bool,
}

/// One entry for each step of a request whose body has these `parts`.
pub(crate) fn resent(request: &Request, parts: &[Part], estimator: &Estimator) -> Vec<Resent> {
    let (style, in_body) = (estimator.family.style, HashSet::<_>::from_iter(parts));
    let of_reply = |step: usize, reply: &Reply| {
        let blocks = reply.blocks.iter().enumerate();
        let sent =
            blocks.filter(|(index, _)| in_body.contains(&Part::Item(step, *index))).map(|(_, block)| block);
        let texts: Vec<_> = (sent.clone())
            .filter_map(
                |block| if let Content::Thinking(text) = &block.content { Some(&**text) } else { None },
            )
            .collect();
        // Gemini's thinking goes back in the signature of a call or a text, and not always in a block of its own.
        let is_signed = style == Style::Gemini && sent.clone().any(is_signed);
        let is_sent = is_signed || !texts.is_empty();
        match reply.usage.map(|usage| usage.thinking) {
            _ if !(is_sent && estimator.family.bills_thinking && request.setup.provider.wrote(reply)) => {
                Resent::default()
            }
            None | Some(0) if style == Style::Claude => {
                let text = Rendering::from(&*texts.concat());
                Resent { tokens: estimator.component(Kind::Thinking, "", &text).tokens, ..Resent::default() }
            }
            None => Resent { is_in_signature_only: is_signed, ..Resent::default() },
            Some(reported) => Resent { tokens: reported.into(), is_known: reported > 0, ..Resent::default() },
        }
    };
    let steps = request.steps.iter().enumerate();
    steps.map(|(index, step)| step.reply().map(|reply| of_reply(index, reply)).unwrap_or_default()).collect()
}

/// Whether the block has a signature that the model wrote. The stand-ins that Google accepts hold no thinking.
fn is_signed(block: &Block) -> bool {
    let raw = block.raw().unwrap_or_default();
    let holders = [&raw, &raw["extra_content"]["google"]];
    let mut signatures = holders
        .into_iter()
        .filter_map(|holder| holder.any(&["thoughtSignature", "thought_signature"]).as_str());
    signatures.any(|signature| !STAND_INS.contains(&signature))
}
