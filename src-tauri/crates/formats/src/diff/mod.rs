//! What changed between two sets of tools: in meaning, in tokens, and for whoever calls them.

mod words;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use toolroom_json::{Json, names, pointer};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_schema::{kind, refs, walk};
use toolroom_tokens::Counter;

pub use words::Passage;

/// Keywords that speak to the model and judge no arguments.
const WORDING: [&str; 9] = [
    "description",
    "title",
    "default",
    "examples",
    "example",
    "$comment",
    "deprecated",
    "format",
    "propertyOrdering",
];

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

/// For each new tool, the position of the old one that it stands for. That is the tool of the same name, or else
/// one that is gone and differs in nothing but its name.
pub fn counterparts(old: &[Arc<Tool>], new: &[Arc<Tool>]) -> Vec<Option<usize>> {
    let body = |tool: &Tool| (tool.description.clone(), tool.json_text());
    let mut unmatched: HashMap<_, _> =
        old.iter().enumerate().map(|(index, tool)| (&tool.name, index)).collect();
    let by_name: Vec<_> = new.iter().map(|tool| unmatched.remove(&tool.name)).collect();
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
        index.take_if(|&mut index| old[index].name != tool.name && !is_alike(&old[index], tool));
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
    if old.options.strict != new.options.strict {
        found.push(Difference::whole(
            format!("Strict is {}", if new.options.strict { "on" } else { "off" }),
            false,
        ));
    }
    let rest = |tool: &Tool| {
        (
            tool.options.defer,
            tool.options.cache,
            tool.options.callers,
            tool.examples.clone(),
            tool.provided.clone(),
            tool.extras.clone(),
        )
    };
    found
        .extend((rest(old) != rest(new)).then(|| Difference::whole("Its options or examples differ", false)));
    if old.schema != new.schema {
        let before = found.len();
        compare(&refs::inline(&old.schema), &refs::inline(&new.schema), "", &mut found);
        if found.len() == before {
            found.push(Difference::at("", "The schema is laid out another way, and means the same", false));
        }
    }
    found
}

fn compare(old: &Value, new: &Value, at: &str, found: &mut Vec<Difference>) {
    let keys = |schema: &Value| {
        schema.as_object().into_iter().flat_map(|all| all.keys().cloned()).collect::<Vec<_>>()
    };
    let either = |old: &Value, new: &Value| {
        keys(new)
            .into_iter()
            .chain(keys(old).into_iter().filter(|key| new.get(key).is_none()))
            .collect::<Vec<_>>()
    };
    let (mut inner, own_place) = (Vec::new(), at);
    let mut say = |at: &str, message: String, breaking| {
        let words = match at.strip_suffix("/description").is_some_and(|owner| owner == own_place) {
            true => words::between(
                old["description"].as_str().unwrap_or_default(),
                new["description"].as_str().unwrap_or_default(),
            ),
            false => Vec::new(),
        };
        found.push(Difference { words, ..Difference::at(at, message, breaking) })
    };
    if (old.is_boolean() || new.is_boolean()) && old != new {
        return say(at, format!("The schema was `{old}`, and is `{new}`"), *old != false && *new != true);
    }
    let (was, is) = (&old["properties"], &new["properties"]);
    for name in either(was, is) {
        let (place, required) =
            (pointer::join(&format!("{at}/properties"), &name), kind::is_required(new, &name));
        match (was.get(&name), is.get(&name)) {
            (None, _) => say(
                &place,
                format!("`{name}` is new{}", if required { ", and required" } else { "" }),
                required,
            ),
            (_, None) => say(&place, format!("`{name}` is gone"), true),
            (Some(was), Some(is)) => {
                if required != kind::is_required(old, &name) {
                    say(
                        &place,
                        format!("`{name}` is now {}", if required { "required" } else { "optional" }),
                        required,
                    );
                }
                inner.push((was, is, place));
            }
        }
    }
    for keyword in either(old, new)
        .into_iter()
        .filter(|keyword| keyword != "properties" && old.get(keyword) != new.get(keyword))
    {
        let (was, is, place) = (&old[&keyword], &new[&keyword], pointer::join(at, &keyword));
        let holds = |value| {
            walk::holds(&keyword, value).is_some() && !["not", "if", "oneOf"].contains(&keyword.as_str())
        };
        match (was, is) {
            _ if keyword == "required" => {
                let undeclared =
                    |name: &&str| new["properties"].get(name).is_none() && !kind::is_required(old, name);
                let added: Vec<_> = is
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str)
                    .filter(undeclared)
                    .collect();
                added.iter().for_each(|name| say(&place, format!("`{name}` is now required"), true));
            }
            (Value::Object(_), Value::Object(_))
                if holds(was) && matches!(walk::holds(&keyword, was), Some(walk::Holds::One)) =>
            {
                inner.push((was, is, place))
            }
            (Value::Array(was_all), Value::Array(all)) if holds(was) && was_all.len() == all.len() => {
                inner.extend(
                    was_all
                        .iter()
                        .zip(all)
                        .enumerate()
                        .map(|(index, (was, is))| (was, is, pointer::join(&place, index))),
                );
            }
            _ => {
                let (message, breaking) = describe(&keyword, old, new);
                say(&place, message, breaking);
            }
        }
    }
    inner.into_iter().for_each(|(was, is, at)| compare(was, is, &at, found));
}

/// Where it cannot be told whether a change breaks a call, it is taken to.
fn describe(keyword: &str, old: &Value, new: &Value) -> (String, bool) {
    let short = |value: &Value| {
        Some(Json::from(value).spaced()).filter(|text| text.len() <= 40 && keyword != "description")
    };
    let (was, is) = (old.get(keyword), new.get(keyword));
    let lost = |from: &Value, to: &Value| -> Vec<_> {
        let kept = |value: &&Value| to.as_array().is_some_and(|all| all.contains(value));
        from.as_array()
            .into_iter()
            .flatten()
            .filter(|value| !kept(value))
            .map(|value| Json::from(value).text_or_json())
            .collect()
    };
    let breaking = match (keyword, was, is) {
        _ if WORDING.contains(&keyword) || keyword.starts_with("x-") || keyword == "$schema" => false,
        (_, _, None)
        | ("additionalProperties", _, Some(Value::Bool(true)))
        | ("uniqueItems", _, Some(Value::Bool(false))) => false,
        (_, None, _) => true,
        ("type", ..) => kind::types(old).iter().any(|own| {
            !kind::types(new).iter().any(|other| other == own || (*own, *other) == ("integer", "number"))
        }),
        ("enum" | "anyOf", Some(was), Some(is)) => !lost(was, is).is_empty(),
        (_, Some(was), Some(is)) if keyword.starts_with("min") || keyword == "exclusiveMinimum" => {
            is.as_f64() > was.as_f64()
        }
        (_, Some(was), Some(is)) if keyword.starts_with("max") || keyword == "exclusiveMaximum" => {
            is.as_f64() < was.as_f64()
        }
        _ => true,
    };
    let message = match (was, is) {
        (Some(was), Some(is)) if keyword == "enum" => {
            let parts = [("loses", lost(was, is)), ("gains", lost(is, was))]
                .into_iter()
                .filter(|(_, values)| !values.is_empty());
            let parts: Vec<_> =
                parts.map(|(verb, values)| format!("{verb} {}", names::listed(&values))).collect();
            format!(
                "`enum` {}",
                if parts.is_empty() { "changes order".to_owned() } else { parts.join(", and ") }
            )
        }
        (Some(was), Some(is)) => short(was).zip(short(is)).map_or_else(
            || format!("`{keyword}` differs"),
            |(was, is)| format!("`{keyword}` was `{was}`, and is `{is}`"),
        ),
        (None, is) => format!(
            "`{keyword}` is new{}",
            is.and_then(short).map(|is| format!(": `{is}`")).unwrap_or_default()
        ),
        (_, None) => format!("`{keyword}` is gone"),
    };
    (message, breaking)
}

#[cfg(test)]
mod tests {
    use toolroom_testing::setup;

    use super::*;
    use crate::import::import;

    fn between(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|text| import(text, None).unwrap().project);
        let found = diff(
            &old.tools,
            &new.tools,
            &setup(&new, toolroom_model::catalog::Dialect::Anthropic),
            &mut Counter::default(),
        );
        assert_eq!(
            found.after - found.before,
            found.tools.iter().map(|tool| tool.after - tool.before).sum::<i64>()
        );
        found
            .tools
            .iter()
            .flat_map(|tool| &tool.changes)
            .map(|change| format!("{}{}", if change.breaking { "! " } else { "" }, change.message))
            .collect()
    }

    #[test]
    fn what_narrows_breaks_and_what_widens_does_not() {
        let narrow = "{name: 'f', parameters: {properties: {a: {type: 'integer', maximum: 5, enum: [1, 2]}, b: {$ref: '#/$defs/B'}}, required: ['a'], $defs: {B: {minLength: 2}}}}";
        let wide = "{name: 'f', parameters: {properties: {a: {type: 'number', maximum: 9, enum: [1, 2, 3]}, b: {description: 'B.'}, c: {}}}}";
        assert!(between(narrow, wide).iter().all(|change| !change.starts_with('!')));
        assert_eq!(
            between(wide, narrow),
            [
                "! `a` is now required",
                "! `c` is gone",
                "! `type` was `\"number\"`, and is `\"integer\"`",
                "! `maximum` was `9`, and is `5`",
                "! `enum` loses `3`",
                "! `minLength` is new: `2`",
                "`description` is gone",
            ]
        );
    }

    #[test]
    fn tools_are_added_removed_renamed_and_reordered() {
        let old =
            "[{name: 'a', description: 'A.'}, {name: 'b', description: 'B.'}, {name: 'c'}, {name: 'd'}]";
        assert_eq!(between(old, old), [""; 0]);
        assert_eq!(
            between(
                old,
                "[{name: 'z', description: 'A.'}, {name: 'd'}, {name: 'c'}, {name: 'n', description: 'N.'}]"
            ),
            [
                "! It was named `a`",
                "The tools change order here, which loses a cache",
                "It is new",
                "! It is gone"
            ]
        );
    }
}
