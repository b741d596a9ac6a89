//! Tells by one scan whether a large file may define any of some tools. A tool's name is too common a word for that.

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

/// A document with these may hold a tool that has no description, or a part of one.
static STRUCTURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(\$ref|operationId|input_?[sS]chema)["']?\s*:"#).expect("the pattern is valid")
});

/// A few words of each tool's descriptions. There is no pattern if they are too many for one.
pub struct Traces(Option<Regex>);

impl Traces {
    pub fn of(tools: &[Arc<Tool>]) -> Self {
        // Plain words are spelt the same in every kind of string, though a line may break between them.
        let trace = |text: &str| {
            let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && c != ' ');
            let words: Vec<_> = runs.max_by_key(|run| run.len())?.split_whitespace().take(4).collect();
            (words.len() > 1).then(|| words.join(r"\s+"))
        };
        let of_tool = |tool: &Arc<Tool>| {
            let in_schema = || {
                walk::all(&tool.schema)
                    .into_iter()
                    .find_map(|(_, schema)| trace(schema["description"].as_str()?))
            };
            trace(&tool.description).or_else(in_schema)
        };
        let all: Vec<_> = tools.iter().filter_map(of_tool).chain([r"registerTool\(".to_owned()]).collect();
        Self(Regex::new(&format!("(?-u){}", all.join("|"))).ok())
    }

    pub fn are_in(&self, path: &str, bytes: &[u8]) -> bool {
        let is_document = [".json", ".yaml", ".yml"].iter().any(|ending| path.ends_with(ending));
        self.0.as_ref().is_none_or(|traces| traces.is_match(bytes))
            || is_document && STRUCTURE.is_match(bytes)
    }
}
