//! Cuts padding, which is wording that a model can probably do without. Only descriptions and examples change, so
//! the same arguments stay valid.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroom_json::pointer;
use toolroom_lint::words::key_words;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

use crate::noise::Cleaned;

/// A sentence that stands in this many places is repeated.
const REPEATS: usize = 3;
/// A sentence with fewer words is the same as another only under the same parameter name.
const WORDS_TO_STAND_ALONE: usize = 6;
/// In characters.
const LONG_EXAMPLE: usize = 200;
/// These say only what a schema's `type` or `enum` does.
const TYPE_WORDS: &str = "string text number integer boolean array list object value one either type must";

/// A kind of padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Padding {
    Restated,
    Repeated,
    LongExamples,
}

impl Padding {
    pub(crate) const ALL: [Self; 3] = [Self::Restated, Self::Repeated, Self::LongExamples];

    pub fn title(self) -> &'static str {
        match self {
            Self::Restated => "Drop descriptions that restate the schema",
            Self::Repeated => "Say repeated text once",
            Self::LongExamples => "Drop long examples",
        }
    }

    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Self::Restated => "It removes sentences that say no more than a parameter's name, type or enum.",
            Self::Repeated => "A sentence that stands in three places or more stays only in the first.",
            Self::LongExamples => "It removes examples of more than 200 characters.",
        }
    }

    /// A tool that has no such padding, is off or is a provider's own stays the same `Arc`.
    pub(crate) fn cut(self, tools: &[Arc<Tool>]) -> Vec<Arc<Tool>> {
        let is_sent = |tool: &Tool| !tool.off && tool.provided.is_none();
        let mut repetition = Repetition::default();
        if self == Self::Repeated {
            tools.iter().filter(|tool| is_sent(tool)).for_each(|tool| repetition.count(tool));
        }
        let cut = |tool: &Arc<Tool>| {
            let shorter = is_sent(tool).then(|| match self {
                Self::Restated => without_sentences(tool, |sentence| restates(sentence, tool)),
                Self::Repeated => without_sentences(tool, |sentence| repetition.is_echo(sentence, tool)),
                Self::LongExamples => without_long_examples(tool),
            });
            shorter.filter(|shorter| shorter != &**tool).map_or_else(|| tool.clone(), Arc::new)
        };
        tools.iter().map(cut).collect()
    }
}

/// The tools without noise or padding of any kind, which is all that can be cut without a model.
pub fn shortened(tools: &[Arc<Tool>]) -> Vec<Arc<Tool>> {
    let clean = |tool: &Arc<Tool>| Cleaned::of(tool).map_or_else(|| tool.clone(), |cleaned| cleaned.tool);
    Padding::ALL
        .into_iter()
        .fold(tools.iter().map(clean).collect(), |tools: Vec<_>, padding| padding.cut(&tools))
}

/// A sentence of a description that could go.
struct Sentence<'a> {
    text: &'a str,
    /// The name and the schema of the parameter, or nothing for the tool's own description.
    parameter: Option<(&'a str, &'a Value)>,
}

/// Lists, code and the first sentence of the tool's own description always stay.
fn without_sentences(tool: &Tool, mut drops: impl FnMut(&Sentence) -> bool) -> Tool {
    let mut shorter = tool.clone();
    for (at, text) in tool.descriptions() {
        let name = at.as_deref().and_then(pointer::split).map(|(_, name)| name).unwrap_or_default();
        let parameter = at.as_ref().and_then(|at| Some((name.as_str(), tool.schema.pointer(at)?)));
        let stays = |&(index, sentence): &(usize, &str)| {
            let text = sentence.trim();
            at.is_none() && index == 0 || text.contains(['\n', '{']) || !drops(&Sentence { text, parameter })
        };
        let kept: String =
            sentences(text).into_iter().enumerate().filter(stays).map(|(_, kept)| kept).collect();
        if kept != text {
            shorter.set_description(at.as_deref(), kept.trim_end());
        }
    }
    shorter
}

/// Each has the white space that follows it. A full stop after a digit, as in a list, or after “e.g” ends nothing.
fn sentences(text: &str) -> Vec<&str> {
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

#[derive(Default)]
struct Repetition {
    counts: HashMap<(String, String), usize>,
    said: HashSet<(String, String)>,
}

impl Repetition {
    /// There is none in a deferred tool, which the model may see without the others.
    fn key(sentence: &Sentence, tool: &Tool) -> Option<(String, String)> {
        let is_short = sentence.text.split_whitespace().count() < WORDS_TO_STAND_ALONE;
        let name = sentence.parameter.filter(|_| is_short).map_or("", |(name, _)| name);
        (!tool.options.defer).then(|| (name.to_owned(), sentence.text.trim_end_matches('.').to_owned()))
    }

    fn count(&mut self, tool: &Tool) {
        without_sentences(tool, |sentence| {
            Self::key(sentence, tool).into_iter().for_each(|key| *self.counts.entry(key).or_default() += 1);
            false
        });
    }

    fn is_echo(&mut self, sentence: &Sentence, tool: &Tool) -> bool {
        Self::key(sentence, tool)
            .is_some_and(|key| self.counts.get(&key) >= Some(&REPEATS) && !self.said.insert(key))
    }
}

fn without_long_examples(tool: &Tool) -> Tool {
    static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r"\b(?:Examples?|For example|Example usage):";
        Regex::new(&format!(
            r"(?s)\s*(?:{lead}\s*```.*?```|<example>.*?</example>|{lead}\s*[^\n]+(?:\n[^\n]+)*)"
        ))
        .expect("the pattern is valid")
    });
    let is_long = |text: &str| text.chars().count() > LONG_EXAMPLE;
    let mut shorter = tool.clone();
    for (at, text) in tool.descriptions() {
        let kept = EXAMPLE
            .replace_all(text, |found: &Captures| if is_long(&found[0]) { "" } else { &found[0] }.to_owned());
        if kept != text {
            shorter.set_description(at.as_deref(), kept.trim());
        }
    }
    shorter.examples.retain(|example| !is_long(example));
    walk::each_mut(&mut shorter.schema.0, &mut |schema| {
        let is_long_example = |keyword: &str, value: &Value| {
            matches!(keyword, "examples" | "example") && is_long(&value.to_string())
        };
        schema
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|keyword, value| !is_long_example(keyword, value)));
    });
    shorter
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
        let cut = Padding::Restated.cut(&[padded]);
        assert_eq!(texts(&cut[0]), ["Get the tide.", "Find it with `find_port`.", "Not a day", "港口"]);
        assert_eq!(cut[0].schema["properties"]["unit"], json!({"enum": ["m", "ft"]}));
    }

    #[test]
    fn repeated_text_stays_in_its_first_place_and_in_a_deferred_tool() {
        let said = "Tides. Ask the harbour master first, e.g. By radio.";
        let mut tools = vec![tool(said, json!({"port": {"description": "Port code"}})); 4];
        Arc::make_mut(&mut tools[3]).options.defer = true;
        tools.push(tool("Tides.", json!({"from": {"description": "Port code"}})));
        let cut = Padding::Repeated.cut(&tools);
        let whole = vec![said, "Port code"];
        let expected = [whole.clone(), vec!["Tides."], vec!["Tides."], whole, vec!["Tides.", "Port code"]];
        assert_eq!(cut.iter().map(|tool| texts(tool)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn only_long_examples_go() {
        let long = "x".repeat(LONG_EXAMPLE + 1);
        let description = format!("Tides.\n\nExample:\n```\n{long}\n\n```\n\nExample: Hull\n\nBe careful.");
        let padded =
            tool(&description, json!({"examples": {"examples": [long]}, "port": {"examples": ["Hull"]}}));
        let cut = Padding::LongExamples.cut(&[padded]);
        assert_eq!(cut[0].description, "Tides.\n\nExample: Hull\n\nBe careful.");
        assert_eq!(cut[0].schema["properties"], json!({"examples": {}, "port": {"examples": ["Hull"]}}));
    }
}
