//! The design checklist of one tool. Its points are questions that only the author can answer, so they are no findings.

use serde::Serialize;
use toolroom_json::names::words;
use toolroom_model::tool::Tool;
use toolroom_project::Project;

use crate::words::{is_verb, is_word_in};

/// One point of the checklist.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct ChecklistPoint {
    /// It is silenced by this name, as a rule is.
    pub name: &'static str,
    pub question: &'static str,
    /// The tool shows a sign of it.
    pub met: bool,
}

const WHEN_TO_USE: [&str; 12] = [
    "when ", "use this", "use it", "useful", "use for", "use to", "only ", "instead", "before ", "after ",
    " if ", "prefer",
];

const PAGING: &str =
    "limit max page cursor offset count top first last after before size since head tail n num k token";

/// It is empty for a provider's own tool and for the output format.
pub fn checklist(project: &Project, tool: &Tool) -> Vec<ChecklistPoint> {
    if tool.provided.is_some() || project.output.as_ref().is_some_and(|output| output.id == tool.id) {
        return Vec::new();
    }
    let (name, description) = (words(&tool.name), tool.description.to_lowercase());
    let joins = |three: &[String]| is_verb(&three[0]) && three[1] == "and" && is_verb(&three[2]);
    let has = |keyword: &str| {
        tool.schema.get(keyword).is_some_and(|value| value.as_array().is_none_or(|all| !all.is_empty()))
    };
    let takes_nothing = tool.schema["properties"].as_object().is_none_or(|properties| properties.is_empty());
    let points = [
        ("name-style", "Is the name one verb and a noun?", name.len() > 1 && !name.windows(3).any(joins)),
        (
            "when-to-use",
            "Does the description say when to use it, and when not to?",
            WHEN_TO_USE.iter().any(|cue| description.contains(cue)),
        ),
        (
            "nothing-required",
            "Is each parameter that it cannot work without required?",
            takes_nothing || ["required", "anyOf", "oneOf", "minProperties"].into_iter().any(has),
        ),
    ];
    let parameters =
        tool.schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    let paging = name.iter().any(|word| is_word_in(word, "list search")).then(|| {
        let pages = parameters.flat_map(|name| words(name)).any(|word| is_word_in(&word, PAGING));
        ("list-without-paging", "Can a long list be limited or paged?", pages || takes_nothing)
    });
    let is_silenced = |name: &str| project.silenced.iter().chain(&tool.silenced).any(|rule| rule == name);
    points
        .into_iter()
        .chain(paging)
        .filter(|(name, ..)| !is_silenced(name))
        .map(|(name, question, met)| ChecklistPoint { name, question, met })
        .collect()
}
