use toolroom_dialect::pasted::{Block, BlockKind, Message, Pasted};
use toolroom_json::Json;
use toolroom_model::catalog;
use toolroom_model::setup::Thinking;
use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "item-order",
    group: Group::Request,
    title: "An item in the wrong place",
    reason: "Each provider needs a history in the order in which its model writes one. Thinking opens Claude's \
        message, reasoning is followed by what it led to, a call follows the user's turn, and calls and \
        results stand under their own roles.",
    source: Some("The providers' error messages, 2026-12"),
    examples: [
        r#"{model: "claude-opus-5", messages: [{role: "user", content: "Tide?"}, {role: "assistant", content: [{type: "text", text: "At six."}, {type: "thinking", thinking: "Hm.", signature: "c2ln"}]}, {role: "user", content: "And then?"}]}"#,
        r#"{model: "claude-opus-5", messages: [{role: "user", content: "Tide?"}, {role: "assistant", content: [{type: "thinking", thinking: "Hm.", signature: "c2ln"}, {type: "text", text: "At six."}]}, {role: "user", content: "And then?"}]}"#,
    ],
    check: Check::Set(check),
};

/// A place, what is wrong there, and whether the provider's own service is known to refuse it.
type Fault<'a> = (&'a str, &'static str, bool);

fn check(set: &Set, report: &mut Report) {
    let Some((pasted, dialect)) = set.pasted().and_then(|pasted| Some((pasted, pasted.dialect?))) else {
        return;
    };
    let mut faults = match dialect {
        Dialect::Anthropic => [under_wrong_roles(pasted), opening(pasted, "system")].concat(),
        Dialect::BedrockConverse => [under_wrong_roles(pasted), opening(pasted, "assistant")].concat(),
        Dialect::OpenaiResponses => in_responses(pasted),
        Dialect::GoogleGenerate => call_before_question(pasted),
        Dialect::OpenaiChat | Dialect::GoogleInteractions => Vec::new(),
    };
    if !set.pasted_for_claude().is_empty() {
        faults.extend(thinking(pasted, matches!(set.project.settings.thinking, Some(Thinking::Budget(_)))));
        faults.extend(prefill(pasted, set.model()));
    }
    for (path, message, is_certain) in faults {
        let severity = if is_certain { set.severity_at_home() } else { Severity::Warning };
        report.add(severity, &[dialect], None, message).at_place(path);
    }
}

fn under_wrong_roles(pasted: &Pasted) -> Vec<Fault<'_>> {
    let blocks =
        pasted.messages.iter().flat_map(|message| message.blocks.iter().map(move |block| (message, block)));
    let faults = blocks.filter_map(|(message, block)| {
        let words = match (message.role.as_str(), &block.kind) {
            ("user", BlockKind::Call(_) | BlockKind::Thinking) => {
                "This block can only be in the assistant's message"
            }
            ("assistant", BlockKind::Result { .. }) => "A result can only be in the user's message",
            _ => return None,
        };
        Some((block.path.as_str(), words, true))
    });
    faults.collect()
}

/// Not every model refuses it.
fn opening<'a>(pasted: &'a Pasted, role: &str) -> Vec<Fault<'a>> {
    let first = pasted.messages.first().filter(|message| message.role == role);
    first
        .map(|first| (first.path.as_str(), "The history must start with the user's message", false))
        .into_iter()
        .collect()
}

fn thinking(pasted: &Pasted, has_budget: bool) -> Vec<Fault<'_>> {
    let mut faults = Vec::new();
    for message in pasted.messages.iter().filter(|message| message.role == "assistant") {
        match &message.blocks[..] {
            [first, rest @ ..] if !first.is_thinking() && rest.iter().any(Block::is_thinking) => {
                faults.push((
                    first.path.as_str(),
                    "Where a message has thinking, that must be its first block",
                    true,
                ));
            }
            [.., last] if last.is_thinking() => {
                faults.push((last.path.as_str(), "Thinking cannot be the last block of a message", false))
            }
            _ => {}
        }
    }
    let turn = pasted.messages.iter().rposition(Message::is_question).map_or(0, |question| question + 1);
    let reply = pasted.messages.get(turn).filter(|reply| has_budget && reply.calls().next().is_some());
    if let Some(reply) = reply.filter(|reply| !reply.blocks.iter().any(Block::is_thinking)) {
        faults.push((
            reply.path.as_str(),
            "With a thinking budget, the reply that made these calls must come back with its thinking",
            false,
        ));
    }
    faults
}

fn prefill<'a>(pasted: &'a Pasted, model: &str) -> Option<Fault<'a>> {
    let (last, item) = pasted.items().last().filter(|(last, _)| last.role == "assistant")?;
    // A reply that ends otherwise waits for results, or is sent again after a pause.
    let block = item["content"].items().last()?;
    let text = block.as_str().or(block["text"].as_str())?;
    let words = match () {
        () if catalog::claude_version(model) >= Some((4, 6)) => {
            "From 4.6 on, Claude does not go on from a final assistant message. End with the user's"
        }
        () if text.ends_with(char::is_whitespace) => "A final assistant message cannot end with white space",
        () => return None,
    };
    Some((last.path.as_str(), words, true))
}

fn in_responses(pasted: &Pasted) -> Vec<Fault<'_>> {
    let items: Vec<_> = pasted.items().collect();
    let mut faults = Vec::new();
    for (index, (message, item)) in items.iter().enumerate() {
        let is_models = |(next, item): &(&Message, &Json)| {
            matches!(next.role.as_str(), "assistant" | "") && !item["type"].text().ends_with("_output")
        };
        if item["type"].text() == "reasoning"
            && item.has("id")
            && !items.get(index + 1).is_some_and(is_models)
        {
            faults.push((
                message.path.as_str(),
                "Reasoning must be followed by the message or the call that it led to",
                true,
            ));
        }
        if message.role == "assistant"
            && item["content"].items().iter().any(|part| part["type"].text() == "input_text")
        {
            faults.push((
                message.path.as_str(),
                "The assistant's text must be `output_text`, not `input_text`",
                true,
            ));
        }
    }
    faults
}

fn call_before_question(pasted: &Pasted) -> Vec<Fault<'_>> {
    // A cache can hold the turns before these.
    let is_whole = pasted.body.any(&["cachedContent", "cached_content"]).is_null();
    let opening = pasted.messages.iter().take_while(|message| is_whole && message.role == "model");
    let first = opening.flat_map(Message::calls).take(1);
    first.map(|(path, _)| (path, "A call must come after the user's turn or after a result", true)).collect()
}
