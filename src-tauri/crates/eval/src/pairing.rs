//! Finds each check among those of an earlier run. A stored run has no ids, and a name says nothing of what was
//! measured, so two checks are the same if they ask and expect the same. That holds through renames.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};
use toolroom_formats::diff;
use toolroom_json::Json;
use toolroom_model::conversation::{Reply, Step};
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::{Check, Expect, ExpectedCall, Match};
use toolroom_schema::walk;

/// A tool or a parameter that has another name than in the earlier run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Rename {
    /// The tool whose parameter it is. Absent where a tool itself was renamed.
    pub tool: Option<String>,
    pub from: String,
    pub to: String,
}

pub struct Pairing {
    /// For each check, the position of the same one in the earlier project.
    pub earlier: Vec<Option<usize>>,
    pub renames: BTreeSet<Rename>,
}

pub fn pair_checks(then: &Project, now: &Project) -> Pairing {
    let mut unpaired = HashMap::<_, Vec<_>>::new();
    for (position, check) in then.checks.iter().enumerate() {
        unpaired.entry(check.prompt.as_str()).or_default().push(position);
    }
    let tools = renamed_tools(then, now, &unpaired);
    let renamed = |check: &Arc<Check>| match tools.is_empty() {
        true => check.clone(),
        false => Arc::new(check.with_names(&tools)),
    };
    let old_checks: Vec<_> = then.checks.iter().map(renamed).collect();
    let rename = |(from, to): (&&str, &&str)| Rename { tool: None, from: (*from).into(), to: (*to).into() };
    let mut pairing =
        Pairing { earlier: vec![None; now.checks.len()], renames: tools.iter().map(rename).collect() };

    let parameters_of = |name: &str| {
        let old_name = tools.iter().find(|(_, new)| **new == name).map_or(name, |(old, _)| old);
        Some(Parameters::between(then.tool_named(old_name)?, now.tool_named(name)?))
    };
    // A check that is unchanged must not lose its counterpart to one that only resembles it.
    for follows_parameters in [false, true] {
        for (check, found) in now.checks.iter().zip(&mut pairing.earlier).filter(|(_, found)| found.is_none())
        {
            let Some(candidates) = unpaired.get_mut(check.prompt.as_str()) else { continue };
            let is_same = |&position: &usize| {
                let old = &old_checks[position];
                if !asks_the_same(old, check) {
                    return false;
                }
                if !follows_parameters {
                    return (&old.expect, &old.history) == (&check.expect, &check.history);
                }
                if !is_same_history(&old.history, &check.history, parameters_of) {
                    return false;
                }
                let renames = renames_between(&old.expect, &check.expect, parameters_of);
                renames.map(|renames| pairing.renames.extend(renames)).is_some()
            };
            *found = candidates.iter().position(is_same).map(|index| candidates.remove(index));
        }
    }
    pairing
}

fn asks_the_same(old: &Check, new: &Check) -> bool {
    let Check { name: _, written_by: _, expect: _, history: _, system, offer, request, prompt } = new;
    (&old.prompt, &old.offer, &old.system, &old.request) == (prompt, offer, system, request)
}

/// Whether two histories differ only in the names of parameters that were renamed.
fn is_same_history<'a>(
    old: &[Step],
    new: &[Step],
    parameters_of: impl Fn(&str) -> Option<Parameters<'a>>,
) -> bool {
    let mut renamed = old.to_vec();
    for (old, new) in renamed.iter_mut().zip(new) {
        let (Step::Reply(old), Step::Reply(new)) = (old, new) else { continue };
        let calls = old.blocks.iter_mut().zip(&new.blocks).filter(|(old, _)| old.call().is_some());
        calls.for_each(|(old, new)| old.raw.clone_from(&new.raw));
        for (old, new) in old.calls_mut().zip(new.calls()).filter(|(old, new)| old.arguments != new.arguments)
        {
            if let [Ok(before), Ok(after)] = [&old.arguments, &new.arguments].map(|text| Json::parse(text))
                && let Some(parameters) = parameters_of(&new.name)
                && parameters.renames(&before.to_value(), &after.to_value()).is_some()
            {
                old.arguments.clone_from(&new.arguments);
            }
        }
    }
    renamed == new
}

/// The new name of each tool that is gone, where a new tool resembles it or has taken its place in a check.
fn renamed_tools<'a>(
    then: &'a Project,
    now: &'a Project,
    by_prompt: &HashMap<&str, Vec<usize>>,
) -> HashMap<&'a str, &'a str> {
    let [old_names, new_names] = [then, now]
        .map(|project| project.tools.iter().map(|tool| tool.name.as_str()).collect::<HashSet<_>>());
    let (mut gone, mut added) = (&old_names - &new_names, &new_names - &old_names);
    let mut renamed = HashMap::new();
    if gone.is_empty() || added.is_empty() {
        return renamed;
    }
    let alike = diff::match_with_renames(&then.tools, &now.tools).into_iter().zip(&now.tools);
    let alike = alike.filter_map(|(old, new)| Some((then.tools[old?].name.as_str(), new.name.as_str())));
    let in_checks = now.checks.iter().flat_map(|check| {
        let same_prompt = by_prompt.get(check.prompt.as_str()).map_or(&[][..], Vec::as_slice);
        same_prompt
            .iter()
            .flat_map(move |&position| tools_named(&then.checks[position]).zip(tools_named(check)))
    });
    for (old, new) in alike.chain(in_checks) {
        if gone.contains(old) && added.remove(new) {
            gone.remove(old);
            renamed.insert(old, new);
        }
    }
    renamed
}

fn tools_named(check: &Check) -> impl Iterator<Item = &str> {
    let called = check.history.iter().filter_map(Step::reply).flat_map(Reply::calls).map(|call| &call.name);
    check
        .expect
        .tools()
        .chain(check.expect.never.iter().chain(&check.offer).chain(called).map(String::as_str))
}

/// The renames of parameters that make one expectation of the other, if nothing else differs.
fn renames_between<'a>(
    old: &Expect,
    new: &Expect,
    parameters_of: impl Fn(&str) -> Option<Parameters<'a>>,
) -> Option<Vec<Rename>> {
    let without_arguments = |expect: &Expect| {
        let mut bare = expect.clone();
        bare.calls.iter_mut().flatten().for_each(|call| call.arguments.clear());
        bare
    };
    if without_arguments(old) != without_arguments(new) {
        return None;
    }
    let mut renames = Vec::new();
    for (old, new) in old.calls.iter().flatten().zip(new.calls.iter().flatten()) {
        let found = parameters_of(&new.tool)?.renames(&arguments(old), &arguments(new))?;
        renames.extend(found.into_iter().map(|[from, to]| Rename { tool: Some(new.tool.clone()), from, to }));
    }
    Some(renames)
}

/// An object with the tests of each argument, so that one walk compares names at every depth.
fn arguments(call: &ExpectedCall) -> Value {
    let mut all = HashMap::<_, Vec<_>>::new();
    for (name, test) in &call.arguments {
        all.entry(name.clone()).or_default().push(match test {
            Match::Equal(value) => json!(["=", value]),
            Match::OneOf(values) => json!(["in", values]),
            Match::Pattern(pattern) => json!(["~", pattern]),
            Match::Like(values) => json!(["like", values]),
        });
    }
    call.arguments.iter().filter_map(|(name, _)| Some((name.clone(), all.remove(name)?))).collect()
}

/// For each name of a property at any depth, how many more times a tool's schema has it than it had.
struct Parameters<'a>(HashMap<&'a str, i32>);

impl<'a> Parameters<'a> {
    fn between(old: &'a Tool, new: &'a Tool) -> Self {
        let mut counts = HashMap::new();
        for (tool, step) in [(old, -1), (new, 1)] {
            let objects = walk::all(&tool.schema).into_iter();
            for name in objects.filter_map(|(_, schema)| schema["properties"].as_object()).flat_map(Map::keys)
            {
                *counts.entry(name.as_str()).or_default() += step;
            }
        }
        Self(counts)
    }

    fn gained(&self, name: &str) -> i32 {
        self.0.get(name).copied().unwrap_or_default()
    }

    /// The old and new names that make `old` into `new`. Only a name that is gone can have become one that is new.
    fn renames(&self, old: &Value, new: &Value) -> Option<Vec<[String; 2]>> {
        let mut found = Vec::new();
        match (old, new) {
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                for (old, new) in old.iter().zip(new) {
                    found.extend(self.renames(old, new)?);
                }
            }
            (Value::Object(old), Value::Object(new)) if old.len() == new.len() => {
                let mut added: Vec<_> =
                    new.keys().filter(|name| !old.contains_key(*name) && self.gained(name) > 0).collect();
                for (name, value) in old {
                    if let Some(kept) = new.get(name) {
                        found.extend(self.renames(value, kept)?);
                        continue;
                    }
                    let fits =
                        |(index, to): (usize, &&String)| Some((index, self.renames(value, &new[*to])?));
                    let (index, within) =
                        added.iter().enumerate().find_map(fits).filter(|_| self.gained(name) < 0)?;
                    found.push([name.clone(), added.remove(index).clone()]);
                    found.extend(within);
                }
            }
            _ if old == new => {}
            _ => return None,
        }
        Some(found)
    }
}
