//! Takes a source's changes into a project, by a three-way merge against the tools as they were imported.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};
use toolroom_formats::diff;
use toolroom_formats::diff::Difference;
use toolroom_json::{Error, Ordered, bail, pointer};
use toolroom_model::tool::Tool;
use toolroom_project::{Clash, Project, ProjectEdit, Source, ToolEdit};

/// The place of a conflict in the tool's own description. Any other is a pointer into its schema.
const DESCRIPTION: &str = "description";

/// One tool after a refresh.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Refreshed {
    pub name: String,
    pub theirs: Vec<Difference>,
    pub mine: Vec<Difference>,
    /// The places that both sides changed. The user's version stands there.
    pub conflicts: Vec<String>,
}

impl Refreshed {
    pub(crate) fn whole(name: &str, theirs: Difference) -> Self {
        Self { name: name.to_owned(), theirs: vec![theirs], mine: Vec::new(), conflicts: Vec::new() }
    }

    /// A sentence for each change and each conflict. `place` is like "On the server".
    pub fn describe(&self, place: &str) -> Vec<String> {
        let name = &self.name;
        let theirs = self.theirs.iter().map(|change| format!("{place}, `{name}`: {}.", change.message));
        let conflicts = self
            .conflicts
            .iter()
            .map(|at| format!("Both sides changed `{at}` of `{name}`. Your version stays."));
        theirs.chain(conflicts).collect()
    }
}

/// Takes in the tools that it has now, and brings `imported` up to date. It also gives notes.
pub fn refresh_source(
    source: &mut Source,
    project: &mut Project,
    imported: &mut Vec<Arc<Tool>>,
    listed: &[Arc<Tool>],
) -> Result<(Vec<Refreshed>, Vec<String>), Error> {
    let mut edited = vec![None; imported.len()];
    for (position, base) in diff::match_with_renames(imported, &project.tools).into_iter().enumerate() {
        base.into_iter().for_each(|base| edited[base] = Some(position));
    }
    let own: Vec<_> =
        (0..imported.len()).filter(|&index| source.tools.contains(&imported[index].name)).collect();
    let bases: Vec<_> = own.iter().map(|&index| imported[index].clone()).collect();
    let (match_with_renames, mut report, mut new) =
        (diff::match_with_renames(&bases, listed), Vec::new(), Vec::new());
    source.tools.clear();
    for (theirs, base) in listed.iter().zip(&match_with_renames) {
        let Some(index) = base.map(|base| own[base]) else {
            new.extend((!source.ignored.contains(&theirs.name)).then(|| theirs.clone()));
            continue;
        };
        let (base, mut theirs) = (imported[index].clone(), theirs.clone());
        // If the source's name for it is another tool's here, it keeps the one that it was given.
        let is_taken = |name: &str| {
            project
                .tool_named(name)
                .is_some_and(|other| edited[index].is_none_or(|own| project.tools[own].id != other.id))
        };
        if theirs.name != base.name && is_taken(&theirs.name) {
            Arc::make_mut(&mut theirs).name.clone_from(&base.name);
        }
        // A tool that the user has deleted stays so.
        if let Some(position) = edited[index] {
            report.push(merge_tool(project, position, &base, &theirs)?);
        }
        source.tools.push(theirs.name.clone());
        imported[index] = theirs;
    }
    for gone in
        (0..own.len()).rev().filter(|&base| !match_with_renames.contains(&Some(base))).map(|base| own[base])
    {
        let stays = Difference::whole("The source no longer has it. It stays in the project", true);
        report.extend(edited[gone].map(|position| Refreshed::whole(&project.tools[position].name, stays)));
        imported.remove(gone);
    }
    let (added, notes) = project.add_tools(&new, Clash::Rename)?;
    report.extend(added.iter().map(|tool| Refreshed::whole(&tool.name, Difference::new_tool(tool))));
    source.tools.extend(added.iter().map(|tool| tool.name.clone()));
    imported.extend(added);
    report.retain(|tool| !tool.theirs.is_empty());
    Ok((report, notes))
}

/// Takes what changed from `base` to `theirs` into the project's tool at `position`.
pub(crate) fn merge_tool(
    project: &mut Project,
    position: usize,
    base: &Tool,
    theirs: &Tool,
) -> Result<Refreshed, Error> {
    let (mine, mut conflicts) = (project.tools[position].clone(), Vec::new());
    let mut merged = |at, part: fn(&Tool) -> Value| {
        merge([base, &mine, theirs].map(|tool| Some(part(tool))), at, &mut conflicts).unwrap_or_default()
    };
    let description = merged(DESCRIPTION, |tool| tool.description.as_str().into());
    let mut tool = Tool {
        description: description.as_str().unwrap_or_default().to_owned(),
        schema: Ordered(merged("", |tool| tool.schema.0.clone())),
        extras: theirs.extras.clone(),
        ..Tool::clone(&mine)
    };
    if mine.options == base.options {
        tool.options = theirs.options;
    }
    if (&mine.examples, &mine.provided) == (&base.examples, &base.provided) {
        (tool.examples, tool.provided) = (theirs.examples.clone(), theirs.provided.clone());
    }
    project.tools[position] = Arc::new(tool);
    if mine.name == base.name && project.tool_named(&theirs.name).is_none() {
        project.apply(&ProjectEdit::Tool {
            tool: mine.id,
            edit: ToolEdit::Rename { name: theirs.name.clone() },
        })?;
    }
    let name = project.tools[position].name.clone();
    Ok(Refreshed { name, theirs: diff::changes(base, theirs), mine: diff::changes(base, &mine), conflicts })
}

/// Settles a conflict in the source's favour. After a refresh, `imported` has the source's version.
pub fn take_theirs(project: &mut Project, imported: &[Arc<Tool>], name: &str, at: &str) -> Result<(), Error> {
    let match_with_renames = diff::match_with_renames(imported, &project.tools);
    let Some((tool, base)) =
        project.tools.iter_mut().zip(match_with_renames).find(|(tool, _)| tool.name == name)
    else {
        bail!("`{name}` is no longer in the project")
    };
    let linked = imported.iter().find(|theirs| theirs.remote.is_some() && theirs.remote == tool.remote);
    let Some(theirs) = linked.or(base.map(|base| &imported[base])) else {
        bail!("`{name}` has no imported version")
    };
    let tool = Arc::make_mut(tool);
    match pointer::split(at) {
        None if at == DESCRIPTION => tool.description.clone_from(&theirs.description),
        None => tool.schema.clone_from(&theirs.schema),
        Some((parent, key)) => match (tool.schema.0.pointer_mut(parent), theirs.schema.pointer(at)) {
            (Some(Value::Object(parent)), Some(value)) => drop(parent.insert(key, value.clone())),
            (Some(Value::Object(parent)), None) => drop(parent.shift_remove(&key)),
            _ => bail!("`{name}` no longer has `{parent}`"),
        },
    }
    Ok(())
}

/// A three-way merge. `None` is a member that is absent.
fn merge([base, mine, theirs]: [Option<Value>; 3], at: &str, conflicts: &mut Vec<String>) -> Option<Value> {
    let ordered = |value: &Option<Value>| value.clone().map(Ordered);
    if ordered(&mine) == ordered(&base) {
        return theirs;
    }
    match (base, mine, theirs) {
        (base, mine, theirs) if theirs == base || theirs == mine => mine,
        (base, Some(Value::Object(mine)), Some(Value::Object(theirs))) => {
            let base = base.unwrap_or_default();
            let keys = mine.keys().chain(theirs.keys().filter(|key| !mine.contains_key(*key)));
            let member = |key: &String| {
                Some((
                    key.clone(),
                    merge(
                        [base.get(key), mine.get(key), theirs.get(key)].map(Option::<&Value>::cloned),
                        &pointer::join(at, key),
                        conflicts,
                    )?,
                ))
            };
            Some(keys.filter_map(member).collect::<Map<_, _>>().into())
        }
        (base, Some(Value::Array(mine)), Some(Value::Array(theirs)))
            if at.ends_with("/required") || at.ends_with("/enum") =>
        {
            let was_there = |value: &Value| {
                base.as_ref().and_then(Value::as_array).is_some_and(|all| all.contains(value))
            };
            let kept = mine.iter().filter(|value| theirs.contains(value) || !was_there(value));
            Some(
                kept.chain(theirs.iter().filter(|value| !mine.contains(value) && !was_there(value)))
                    .cloned()
                    .collect(),
            )
        }
        (_, mine, _) => {
            conflicts.push(at.to_owned());
            mine
        }
    }
}
