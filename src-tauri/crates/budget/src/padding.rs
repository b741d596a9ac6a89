//! Cuts padding, which is wording that a tool says twice. Only descriptions change, so the same arguments stay valid.
//!
//! Checks of tool choice cannot see what a cut does to arguments, and a model may load tools one at a time. So each
//! tool is cut by itself, and no description loses its last sentence.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroom_json::pointer;
use toolroom_lint::words::key_words;
use toolroom_model::tool::Tool;

use crate::noise::Cleaned;

/// A shorter sentence, such as “Optional.”, means something else in each place where it stands.
const WORDS_TO_STAND_ALONE: usize = 6;
/// These say only what a schema's `type` or `enum` does.
const TYPE_WORDS: &str = "string text number integer boolean array list object value one either type must";

/// A kind of padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Padding {
    Restated,
    Repeated,
}

impl Padding {
    pub(crate) const ALL: [Self; 2] = [Self::Restated, Self::Repeated];

    pub fn title(self) -> &'static str {
        match self {
            Self::Restated => "Drop sentences that restate the schema",
            Self::Repeated => "Say repeated text once in each tool",
        }
    }

    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Self::Restated => {
                "It removes sentences that say no more than a parameter's name, type or enum, where the description has others."
            }
            Self::Repeated => {
                "It removes a sentence from a tool's description if it stands earlier there, or in one of its parameters."
            }
        }
    }

    /// There is none for a tool that has no such padding, is off or is a provider's own.
    pub(crate) fn cut(self, tool: &Tool) -> Option<Arc<Tool>> {
        let shorter = (!tool.off && tool.provided.is_none()).then(|| match self {
            Self::Restated => without_sentences(tool, |sentence| restates(sentence, tool)),
            Self::Repeated => {
                let in_parameters =
                    tool.descriptions().into_iter().skip(1).flat_map(|(_, text)| sentences(text));
                let mut said: HashSet<_> = in_parameters.map(wording).collect();
                without_sentences(tool, |Sentence { text, parameter }| {
                    parameter.is_none()
                        && text.split_whitespace().count() >= WORDS_TO_STAND_ALONE
                        && !said.insert(wording(text))
                })
            }
        });
        shorter.filter(|shorter| shorter != tool).map(Arc::new)
    }
}

/// The tool without noise or padding of any kind, which is all that can be cut without a model.
pub fn shortened(tool: &Arc<Tool>) -> Arc<Tool> {
    let clean = Cleaned::of(tool).map_or_else(|| tool.clone(), |cleaned| cleaned.tool);
    Padding::ALL.into_iter().fold(clean, |tool, padding| padding.cut(&tool).unwrap_or(tool))
}

/// A sentence of a description that could go.
struct Sentence<'a> {
    text: &'a str,
    /// The name and the schema of the parameter, or nothing for the tool's own description.
    parameter: Option<(&'a str, &'a Value)>,
}

fn wording(sentence: &str) -> String {
    sentence.trim().trim_end_matches('.').to_owned()
}

/// Lists, code and the first sentence of the tool's own description always stay.
fn without_sentences(tool: &Tool, mut drops: impl FnMut(&Sentence) -> bool) -> Tool {
    let mut shorter = tool.clone();
    for (at, text) in tool.descriptions() {
        let name = at.as_deref().and_then(pointer::split).map(|(_, name)| name).unwrap_or_default();
        let parameter = at.as_ref().and_then(|at| Some((name.as_str(), tool.schema.pointer(at)?)));
        let stays = |&(index, sentence): &(usize, &str)| {
            let text = sentence.trim();
            !drops(&Sentence { text, parameter }) || at.is_none() && index == 0 || text.contains(['\n', '{'])
        };
        let kept: String =
            sentences(text).into_iter().enumerate().filter(stays).map(|(_, kept)| kept).collect();
        if kept != text && !kept.trim().is_empty() {
            shorter.set_description(at.as_deref(), kept.trim_end());
        }
    }
    shorter
}

/// Each has the white space that follows it. A full stop after a digit, as in a list, or after “e.g” ends nothing.
pub fn sentences(text: &str) -> Vec<&str> {
    static END: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\p{L}\p{L}|[)'`\x22])[.!?]\s+(\p{Lu})").expect("the pattern is valid")
    });
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(next) = END.captures_at(text, start).and_then(|end| end.get(1)) {
        found.push(&text[start..next.start()]);
        start = next.start();
    }
    found.push(&text[start..]);
    found
}

fn restates(sentence: &Sentence, tool: &Tool) -> bool {
    let Some((name, schema)) = sentence.parameter else { return false };
    let options = format!("{} {}", schema["enum"], schema["items"]["enum"]).replace("null", "");
    let known: BTreeSet<_> =
        [name, &tool.name, &options, TYPE_WORDS].into_iter().flat_map(key_words).collect();
    let said = key_words(sentence.text);
    !said.is_empty() && said.is_subset(&known)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use toolroom_json::Ordered;

    use super::*;

    fn tool(description: &str, properties: Value) -> Arc<Tool> {
        let schema = Ordered(json!({"type": "object", "properties": properties}));
        Arc::new(Tool { name: "get_tide".into(), description: description.into(), schema, ..Tool::default() })
    }

    fn texts(tool: &Tool) -> Vec<&str> {
        tool.descriptions().into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn a_sentence_goes_only_if_it_says_no_more_than_the_schema() {
        let padded = tool(
            "Get the tide.",
            json!({
                "port_id": {"type": "string", "description": "The ID of the port. Find it with `find_port`."},
                "unit": {"enum": ["m", "ft"], "description": "Unit: one of 'm' or 'ft'"},
                "day": {"type": "string", "description": "Not a day"},
                "description": {"type": "string", "description": "港口"},
            }),
        );
        assert_eq!(
            texts(&Padding::Restated.cut(&padded).unwrap()),
            ["Get the tide.", "Find it with `find_port`.", "Unit: one of 'm' or 'ft'", "Not a day", "港口"]
        );
    }

    #[test]
    fn a_repeated_sentence_stays_once_in_the_tool_and_in_every_parameter() {
        let (ask, only) = ("Ask the harbour master first, by radio.", "Only used when the port is open.");
        let properties = json!({"from": {"description": only}, "to": {"description": only}});
        let padded = tool(&format!("Tides. {ask} {only} {ask}"), properties);
        assert_eq!(texts(&Padding::Repeated.cut(&padded).unwrap()), [&format!("Tides. {ask}"), only, only]);
    }

    #[test]
    fn examples_stay_however_long() {
        let long = "x".repeat(1000);
        let whole =
            tool(&format!("Tides.\n\nExample:\n```\n{long}\n```"), json!({"port": {"examples": [long]}}));
        assert_eq!(shortened(&whole), whole);
    }
}
