//! Takes a source's changes into a project, by a three-way merge against the tools as they were imported.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use toolroom_formats::diff;
use toolroom_formats::diff::Difference;
use toolroom_json::{Error, Ordered, bail, pointer};
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::{Clash, Project, ProjectEdit, Source, ToolEdit};

use crate::merge::merge;

/// The place of a conflict over a tool's name. Any other is a pointer into its schema, or a path among its
/// [`fields`] such as `description` or `options/callers`.
const NAME: &str = "name";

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
    let all = [base, &mine, theirs];
    let fields = merge(all.map(fields).each_ref(), &mut conflicts);
    conflicts.iter_mut().for_each(|at| *at = at.split_off(1));
    let schema = Ordered(merge(all.map(|tool| &tool.schema.0), &mut conflicts));
    project.tools[position] = Arc::new(Tool { schema, ..with_fields(&mine, fields)? });
    if theirs.name != base.name && theirs.name != mine.name {
        if mine.name == base.name && project.tool_named(&theirs.name).is_none() {
            rename(project, mine.id, &theirs.name)?;
        } else {
            conflicts.push(NAME.to_owned());
        }
    }
    let name = project.tools[position].name.clone();
    Ok(Refreshed { name, theirs: diff::changes(base, theirs), mine: diff::changes(base, &mine), conflicts })
}

/// What a source says of a tool, besides its name and its schema.
fn fields(Tool { description, options, examples, provided, extras, .. }: &Tool) -> Value {
    json!({"description": description, "options": options, "examples": examples, "provided": provided, "extras": extras})
}

fn with_fields(tool: &Tool, mut fields: Value) -> Result<Tool, Error> {
    fields[NAME] = tool.name.as_str().into();
    let Tool { description, options, examples, provided, extras, .. } = serde_json::from_value(fields)
        .map_err(|why| Error::new(format!("`{}` cannot be merged: {why}", tool.name)))?;
    Ok(Tool { description, options, examples, provided, extras, ..tool.clone() })
}

fn rename(project: &mut Project, tool: ToolId, name: &str) -> Result<(), Error> {
    project.apply(&ProjectEdit::Tool { tool, edit: ToolEdit::Rename { name: name.to_owned() } }).map(drop)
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
    if at == NAME {
        let id = tool.id;
        return rename(project, id, &theirs.name);
    }
    let tool = Arc::make_mut(tool);
    if at.is_empty() || at.starts_with('/') {
        return take(&mut tool.schema.0, &theirs.schema, at);
    }
    let mut own = fields(tool);
    take(&mut own, &fields(theirs), &format!("/{at}"))?;
    *tool = with_fields(tool, own)?;
    Ok(())
}

/// Makes `mine` have what `theirs` has at a pointer, or lack it likewise.
fn take(mine: &mut Value, theirs: &Value, at: &str) -> Result<(), Error> {
    if let (Some(own), Some(value)) = (mine.pointer_mut(at), theirs.pointer(at)) {
        own.clone_from(value);
        return Ok(());
    }
    let (parent, key) = pointer::split(at).unwrap_or_default();
    let Some(Value::Object(members)) = mine.pointer_mut(parent) else {
        bail!("The tool no longer has `{parent}`")
    };
    match theirs.pointer(at) {
        Some(value) => members.insert(key, value.clone()),
        None => members.shift_remove(&key),
    };
    Ok(())
}

#[cfg(test)]
mod tests {
    use toolroom_formats::import::import;
    use toolroom_model::tool::Callers;

    use super::*;

    /// A project that imported `first`, was edited, and is refreshed from `second`.
    fn refreshed(first: &str, edit: fn(&mut Tool), second: &str) -> (Project, Vec<Arc<Tool>>, Vec<String>) {
        let mut project = import(first, None).unwrap().project;
        let mut imported = project.tools.clone();
        let mut source = Source { tools: vec![imported[0].name.clone()], ..Source::default() };
        edit(Arc::make_mut(&mut project.tools[0]));
        let listed = import(second, None).unwrap().project.tools;
        let (report, _) = refresh_source(&mut source, &mut project, &mut imported, &listed).unwrap();
        (project, imported, report.iter().flat_map(|tool| tool.describe("There")).collect())
    }

    #[test]
    fn options_examples_and_other_fields_are_merged_one_by_one() {
        let edit = |tool: &mut Tool| {
            tool.options.cache = true;
            tool.examples.push(r#"{"a": 2}"#.to_owned());
            tool.extras.values_mut().for_each(|extras| extras.0["title"] = "Mine".into());
        };
        let (project, _, printed) = refreshed(
            "{name: 'f', input_schema: {}, input_examples: [{a: 1}], title: 'F'}",
            edit,
            "{name: 'f', input_schema: {}, input_examples: [{a: 3}], title: 'F', icons: [], strict: true}",
        );
        let tool = &project.tools[0];
        assert!(tool.options.cache && tool.options.strict);
        assert_eq!(tool.examples, [r#"{"a": 2}"#, r#"{"a": 3}"#]);
        assert_eq!(**tool.extras.values().next().unwrap(), json!({"title": "Mine", "icons": []}));
        assert_eq!(
            printed,
            [
                "There, `f`: Strict is on.",
                "There, `f`: Its examples differ.",
                "There, `f`: Its other fields differ."
            ]
        );
    }

    #[test]
    fn what_both_changed_is_said_to_stay_and_can_be_taken() {
        let edit = |tool: &mut Tool| {
            (tool.name, tool.options.callers) = ("mine".to_owned(), Callers::Both);
            tool.schema.0["anyOf"][0]["title"] = "Mine".into();
        };
        let (mut project, imported, printed) = refreshed(
            "{name: 'f', description: 'F.', input_schema: {anyOf: [{type: 'object'}, {}]}}",
            edit,
            "{name: 'g', description: 'F.', input_schema: {anyOf: [{type: 'object', title: 'G'}, {title: 'H'}]}, allowed_callers: ['code_execution']}",
        );
        assert_eq!(
            project.tools[0].schema["anyOf"],
            json!([{"type": "object", "title": "Mine"}, {"title": "H"}])
        );
        for at in ["options/callers", "/anyOf/0/title", "name"] {
            assert!(
                printed.contains(&format!("Both sides changed `{at}` of `mine`. Your version stays.")),
                "{at}"
            );
            take_theirs(&mut project, &imported, "mine", at).unwrap();
        }
        assert!(project.tools[0].sends_as(&imported[0]));
    }
}
