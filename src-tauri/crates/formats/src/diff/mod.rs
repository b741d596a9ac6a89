//! What changed between two sets of tools: in meaning, in tokens, and for whoever calls them.

mod declared;
mod proof;
mod schemas;
mod subschema;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use toolroom_json::Ordered;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_schema::walk;
use toolroom_tokens::Counter;

pub use words::Passage;

/// The difference between two sets.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Diff {
    /// What the tokens are counted for.
    pub model: String,
    pub before: i64,
    pub after: i64,
    pub breaking: bool,
    pub tools: Vec<ToolDiff>,
}

/// One tool that differs.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct ToolDiff {
    pub name: String,
    pub before: i64,
    pub after: i64,
    pub changes: Vec<Difference>,
}

/// One change.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Difference {
    /// Into the schema with its references resolved.
    pub pointer: Option<String>,
    pub message: String,
    /// A call that was valid may no longer be, or may lose an argument.
    pub breaking: bool,
    /// The words of a description that differs, or of a new tool.
    pub words: Vec<Passage>,
}

impl Difference {
    /// About a tool as a whole.
    pub fn whole(message: impl Into<String>, breaking: bool) -> Self {
        Self { pointer: None, message: message.into(), breaking, words: Vec::new() }
    }

    pub fn new_tool(tool: &Tool) -> Self {
        Self { words: words::of_new_tool(tool), ..Self::whole("It is new", false) }
    }

    fn at(pointer: &str, message: impl Into<String>, breaking: bool) -> Self {
        Self { pointer: Some(pointer.to_owned()), ..Self::whole(message, breaking) }
    }
}

/// For each new tool, the position of the old one that it stands for. That is the tool with the same link, or else
/// the one of the same name, or else one that is gone and differs in nothing but its name.
pub(crate) fn counterparts(old: &[Arc<Tool>], new: &[Arc<Tool>]) -> Vec<Option<usize>> {
    let body = |tool: &Tool| (tool.description.clone(), tool.json_text());
    let mut by_link: HashMap<_, _> =
        old.iter().enumerate().rev().filter_map(|(index, tool)| Some((tool.link.as_ref()?, index))).collect();
    let linked: Vec<_> = new.iter().map(|tool| by_link.remove(tool.link.as_ref()?)).collect();
    let taken: HashSet<_> = linked.iter().flatten().copied().collect();
    let open = old.iter().enumerate().filter(|(index, _)| !taken.contains(index));
    let mut unmatched: HashMap<_, _> = open.map(|(index, tool)| (&tool.name, index)).collect();
    let by_name: Vec<_> = new
        .iter()
        .zip(linked)
        .map(|(tool, linked)| linked.or_else(|| unmatched.remove(&tool.name)))
        .collect();
    let mut gone: Vec<_> = unmatched.into_values().collect();
    gone.sort_unstable();
    let mut by_body: HashMap<_, _> = gone.iter().map(|&index| (body(&old[index]), index)).collect();
    new.iter().zip(by_name).map(|(tool, named)| named.or_else(|| by_body.remove(&body(tool)))).collect()
}

/// Like [`counterparts`], but a renamed tool may have changed too. It must resemble exactly one tool that is gone, by
/// having its description, or its parameters and a similar description.
pub fn match_with_renames(old: &[Arc<Tool>], new: &[Arc<Tool>]) -> Vec<Option<usize>> {
    let has_parameters =
        |tool: &Tool| tool.schema["properties"].as_object().is_some_and(|all| !all.is_empty());
    let is_alike = |a: &Tool, b: &Tool| {
        let is_similar = || strsim::sorensen_dice(&a.description, &b.description) >= 0.5;
        a.described().is_some() && a.description == b.description
            || has_parameters(a) && a.schema["properties"] == b.schema["properties"] && is_similar()
    };
    let mut found = counterparts(old, new);
    for (index, tool) in found.iter_mut().zip(new) {
        let is_known = |old: &Tool| old.name == tool.name || old.link.is_some() && old.link == tool.link;
        index.take_if(|&mut index| !is_known(&old[index]) && !is_alike(&old[index], tool));
    }
    let matched: HashSet<_> = found.iter().flatten().copied().collect();
    let mut gone: Vec<_> = (0..old.len()).filter(|index| !matched.contains(index)).collect();
    let unmatched: Vec<_> = (0..new.len()).filter(|&position| found[position].is_none()).collect();
    for &position in &unmatched {
        let alike: Vec<_> =
            gone.iter().copied().filter(|&index| is_alike(&old[index], &new[position])).collect();
        if let [index] = alike[..]
            && unmatched.iter().filter(|&&other| is_alike(&old[index], &new[other])).count() == 1
        {
            found[position] = Some(index);
            gone.retain(|&other| other != index);
        }
    }
    found
}

pub fn diff(old: &[Arc<Tool>], new: &[Arc<Tool>], setup: &Setup, counter: &mut Counter) -> Diff {
    let mut tokens = |tools: &[Arc<Tool>]| -> Vec<_> {
        counter.tools(tools, setup).iter().map(|tool| tool.as_ref().map_or(0, |tool| tool.tokens)).collect()
    };
    let (before, after) = (tokens(old), tokens(new));
    let counterparts = counterparts(old, new);
    let remaining: HashSet<_> = counterparts.iter().flatten().collect();
    let mut tools = Vec::new();
    for ((tool, matched), &after) in new.iter().zip(&counterparts).zip(&after) {
        let changes =
            matched.map_or_else(|| vec![Difference::new_tool(tool)], |index| changes(&old[index], tool));
        tools.push(ToolDiff {
            name: tool.name.clone(),
            before: matched.map_or(0, |index| before[index]),
            after,
            changes,
        });
    }
    tools.extend((0..old.len()).filter(|index| !remaining.contains(index)).map(|index| ToolDiff {
        name: old[index].name.clone(),
        before: before[index],
        after: 0,
        changes: vec![Difference::whole("It is gone", true)],
    }));
    let kept: Vec<_> = counterparts
        .iter()
        .enumerate()
        .filter_map(|(position, index)| Some((position, (*index)?)))
        .filter(|&(position, index)| new[position].name == old[index].name)
        .collect();
    if let Some(pair) = kept.windows(2).find(|pair| pair[0].1 > pair[1].1) {
        tools[pair[0].0]
            .changes
            .push(Difference::whole("The tools change order here, which loses a cache", false));
    }
    tools.retain(|tool| !tool.changes.is_empty());
    let breaking = tools.iter().flat_map(|tool| &tool.changes).any(|change| change.breaking);
    Diff {
        model: setup.model.clone(),
        before: before.iter().sum(),
        after: after.iter().sum(),
        breaking,
        tools,
    }
}

/// One line of a change, with some unchanged ones around it.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum Line {
    Heading(String),
    Same(String),
    Removed(String),
    Added(String),
}

/// What an edit would change in `toolroom.json`, tool by tool.
pub fn lines(old: &Project, new: &Project) -> Vec<Line> {
    let text = |tool: &Tool| serde_json::to_string_pretty(tool).unwrap_or_default();
    let settings = ("Settings".to_owned(), old.without_tools().to_text(), new.without_tools().to_text());
    let pairs = old.tools.iter().zip(&new.tools).filter(|(old, new)| old != new);
    let all = pairs.map(|(old, new)| (old.name.clone(), text(old), text(new))).chain([settings]);
    all.flat_map(|(name, old, new)| text_lines(&name, &old, &new)).collect()
}

/// The lines that differ, in groups that each have `heading`.
pub fn text_lines(heading: &str, old: &str, new: &str) -> Vec<Line> {
    let (found, mut lines) = (TextDiff::from_lines(old, new), Vec::new());
    for group in found.grouped_ops(3) {
        lines.push(Line::Heading(heading.to_owned()));
        lines.extend(group.iter().flat_map(|op| found.iter_changes(op)).map(|change| {
            let text = change.value().trim_end().to_owned();
            match change.tag() {
                ChangeTag::Equal => Line::Same(text),
                ChangeTag::Delete => Line::Removed(text),
                ChangeTag::Insert => Line::Added(text),
            }
        }));
    }
    lines
}

pub fn changes(old: &Tool, new: &Tool) -> Vec<Difference> {
    let mut found = Vec::new();
    found.extend(
        (old.name != new.name).then(|| Difference::whole(format!("It was named `{}`", old.name), true)),
    );
    if old.description != new.description {
        let words = words::between(&old.description, &new.description);
        found.push(Difference { words, ..Difference::whole("The description is reworded", false) });
    }
    let (was, is) = (old.options, new.options);
    for (option, was, is) in [
        ("Strict", was.strict, is.strict),
        ("Deferred loading", was.defer, is.defer),
        ("The cache breakpoint", was.cache, is.cache),
    ] {
        if was != is {
            found.push(Difference::whole(format!("{option} is {}", if is { "on" } else { "off" }), false));
        }
    }
    for (differs, message) in [
        (was.callers != is.callers, "Its allowed callers differ"),
        (old.examples != new.examples, "Its examples differ"),
        (old.provided != new.provided, "Its definition for the provider differs"),
        (old.extras != new.extras, "Its other fields differ"),
    ] {
        found.extend(differs.then(|| Difference::whole(message, false)));
    }
    if old.schema != new.schema && in_keyword_order(&old.schema) != in_keyword_order(&new.schema) {
        found.extend(schemas::changes(&old.schema, &new.schema));
    }
    found
}

/// A framework puts a schema's keywords in its own order, which no edit to the code can change.
fn in_keyword_order(schema: &Ordered) -> Ordered {
    let mut sorted = schema.clone();
    walk::each_mut(&mut sorted.0, &mut |schema| {
        schema.as_object_mut().into_iter().for_each(|keywords| keywords.sort_keys())
    });
    sorted
}
