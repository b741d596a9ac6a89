//! The words that differ between two texts.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use toolroom_model::tool::Tool;
use toolroom_schema::kind;

/// Texts that take longer than this to compare get a coarser answer.
const LONGEST_SEARCH: Duration = Duration::from_secs(1);

/// A run of words. Without the added ones the passages give the old text, and without the removed ones the new.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum Passage {
    Same(String),
    Removed(String),
    Added(String),
}

pub(super) fn between(old: &str, new: &str) -> Vec<Passage> {
    let diff = TextDiff::configure().timeout(LONGEST_SEARCH).diff_words(old, new);
    let (mut passages, mut removed, mut added) = (Vec::new(), String::new(), String::new());
    let mut changes = diff.iter_all_changes().peekable();
    while let Some(change) = changes.next() {
        let (text, goes_on) =
            (change.value(), changes.peek().is_some_and(|next| next.tag() != ChangeTag::Equal));
        match change.tag() {
            ChangeTag::Delete => removed += text,
            ChangeTag::Insert => added += text,
            // A space between two changes belongs to both, so that a changed phrase reads as one.
            ChangeTag::Equal
                if goes_on && text.trim().is_empty() && !(removed.is_empty() && added.is_empty()) =>
            {
                removed += text;
                added += text;
            }
            ChangeTag::Equal => {
                passages.extend(changed(std::mem::take(&mut removed), std::mem::take(&mut added)));
                match passages.last_mut() {
                    Some(Passage::Same(same)) => *same += text,
                    _ => passages.push(Passage::Same(text.to_owned())),
                }
            }
        }
    }
    passages.extend(changed(removed, added));
    passages
}

fn changed(removed: String, added: String) -> impl Iterator<Item = Passage> {
    let removed = (!removed.is_empty()).then_some(Passage::Removed(removed));
    removed.into_iter().chain((!added.is_empty()).then_some(Passage::Added(added)))
}

/// A new tool's description, and a line for each parameter.
pub(super) fn of_new_tool(tool: &Tool) -> Vec<Passage> {
    let parameter = |(name, schema): (&String, &serde_json::Value)| {
        let mut facts = kind::types(schema);
        facts.push(if kind::is_required(&tool.schema, name) { "required" } else { "optional" });
        let description = schema["description"].as_str().map(|text| format!(": {text}")).unwrap_or_default();
        format!("{name} ({}){description}", facts.join(", "))
    };
    let parameters = tool.schema["properties"].as_object().into_iter().flatten().map(parameter);
    let lines: Vec<_> = tool.described().map(str::to_owned).into_iter().chain(parameters).collect();
    changed(String::new(), lines.join("\n")).collect()
}
