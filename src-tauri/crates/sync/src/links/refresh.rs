//! Takes a source's changes into a project, by a three-way merge against the tools as they were imported.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use toolroom_formats::diff;
use toolroom_formats::diff::Difference;
use toolroom_json::{Error, bail, names};
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::{Clash, Project, ProjectEdit, Source, ToolEdit};

use super::taking::already_here;
use super::{Links, imported_versions, named, positions, tagged, untaken};
use crate::merge;

/// The place of a conflict over a tool's name.
const NAME: &str = "name";
const MOST_SUGGESTED: usize = 3;

/// What one refresh brought.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS), ts(rename = "RefreshReport"))]
pub struct Report {
    pub source: String,
    /// Those that the source has changed.
    pub tools: Vec<Refreshed>,
    pub notes: Vec<String>,
    /// The source's tools that the project lacks.
    pub untaken: Vec<String>,
}

/// One tool after a refresh.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Refreshed {
    pub name: String,
    pub theirs: Vec<Difference>,
    pub mine: Vec<Difference>,
    /// The places that both sides changed. The user's version stands there.
    pub conflicts: Vec<String>,
    /// If the source no longer has it, the new tools that it may have become.
    pub may_be: Vec<String>,
}

impl Refreshed {
    fn whole(name: &str, theirs: Difference) -> Self {
        Self { name: name.to_owned(), theirs: vec![theirs], ..Self::default() }
    }

    /// A sentence for each change and each conflict.
    pub fn describe(&self, source: &str) -> Vec<String> {
        let name = &self.name;
        let theirs = self.theirs.iter().map(|change| format!("In {source}, `{name}`: {}.", change.message));
        let conflict = |at| format!("Both sides changed `{at}` of `{name}`. Your version stays.");
        theirs.chain(self.conflicts.iter().map(conflict)).collect()
    }
}

impl Links<'_> {
    /// Takes in what `source` lists now. One that is new to the project may take over tools of those names.
    pub fn refresh(&mut self, source: &Source, listed: &[Arc<Tool>]) -> Result<Report, Error> {
        let count = self.sources.len();
        let index = self.register(source);
        let source = self.sources[index].clone();
        let listed: Vec<_> = listed.iter().map(|tool| tagged(&source, tool)).collect();
        self.adopt(&listed, index == count);
        let renamed = self.renames(&source, &listed);
        renamed.iter().for_each(|(new, old)| self.move_link(index, old, new));
        let (present, known) = (positions(&self.project.tools), positions(self.imported));
        let ignored: HashSet<_> = source.ignored.iter().collect();
        let (old, new): (Vec<_>, Vec<_>) = listed.iter().cloned().partition(|tool| {
            tool.link.as_ref().is_some_and(|link| present.contains_key(link) || known.contains_key(link))
        });
        let mut report = self.merge(index, &old, |name| renamed.contains_key(name))?;

        let tools = new.into_iter().filter(|tool| !ignored.contains(&tool.name)).collect();
        let (added, notes) = self.add(&Project { tools, ..Project::default() }, Clash::Rename)?;
        report.notes.extend(notes);
        self.report_absent(&source, &listed, &added, &mut report);
        report
            .tools
            .extend(added.iter().map(|tool| Refreshed::whole(&tool.name, Difference::new_tool(tool))));
        self.record_listed(index, listed.iter().map(|tool| &tool.name));
        let names: HashSet<_> = listed.iter().map(|tool| &tool.name).collect();
        report.untaken = untaken(&self.sources[index], self.project);
        report.untaken.retain(|name| names.contains(name));
        self.drop_unused_sources();
        Ok(report)
    }

    /// For tools that are imported a second time. It gives what happened, in words.
    pub(super) fn merge_again(&mut self, index: usize, listed: &[Arc<Tool>]) -> Result<Vec<String>, Error> {
        let Report { source, tools, notes, .. } = self.merge(index, listed, |_| false)?;
        let unchanged = listed.iter().filter(|_| tools.is_empty()).map(|tool| already_here(&tool.name));
        Ok(tools.iter().flat_map(|tool| tool.describe(&source)).chain(unchanged).chain(notes).collect())
    }

    /// Merges tools that are linked to the source at `index`, and takes them for the imported versions.
    fn merge(
        &mut self,
        index: usize,
        listed: &[Arc<Tool>],
        is_renamed: impl Fn(&str) -> bool,
    ) -> Result<Report, Error> {
        let source = self.sources[index].clone();
        let (present, known) = (positions(&self.project.tools), positions(self.imported));
        let had: HashSet<_> = source.tools.iter().collect();
        let mut report = Report { source: source.name.clone(), ..Report::default() };
        let (mut versions, mut reordered, mut unbuilt) = (Vec::new(), 0, Vec::new());
        for given in listed {
            let link = source.link(&given.name);
            // Without an imported version, every difference is taken for an edit.
            let base = known.get(&link).map_or(given, |&base| &self.imported[base]).clone();
            let position = present.get(&link).copied();
            let is_taken = || {
                let own = position.map(|position| self.project.tools[position].id);
                self.project.tool_named(&given.name).is_some_and(|other| Some(other.id) != own)
            };
            let name = if is_renamed(&given.name) && !is_taken() { &given.name } else { &base.name };
            let mut theirs = Tool { id: base.id, name: name.clone(), ..merge::in_order_of(&base, given) };
            let changes = diff::changes(&base, &theirs);
            if theirs.schema == base.schema && !merge::lists_agree(&base.schema, &given.schema) {
                theirs.schema.clone_from(&given.schema);
                reordered += 1;
            }
            // A tool that the user has deleted stays so.
            if let Some(position) = position {
                let mut refreshed = Refreshed { theirs: changes, ..Refreshed::default() };
                let mut wanted = theirs.clone();
                if let Some(last) = source.unconfirmed.iter().find(|last| last.name == given.name) {
                    // Where the source gives what it did before the write, it has changed nothing.
                    let (last, written) =
                        (named(last, &base.name), Tool { name: name.clone(), ..Tool::clone(&base) });
                    wanted = merge::merge([&last, &written, &theirs], &mut refreshed.conflicts)?;
                    refreshed.theirs =
                        diff::changes(&base, &merge::merge([&last, &theirs, &base], &mut Vec::new())?);
                    if refreshed.conflicts.is_empty()
                        && merge::in_order_of(&wanted, &theirs).as_sent() != wanted.as_sent()
                    {
                        unbuilt.push(name.clone());
                    }
                }
                if known.contains_key(&link) && !had.is_empty() && !had.contains(&given.name) {
                    refreshed.theirs.insert(0, Difference::whole("It is back", false));
                }
                self.merge_into(
                    position,
                    &base,
                    &Tool { remote: given.remote.clone(), ..wanted },
                    &mut refreshed,
                )?;
                report.tools.extend((!refreshed.theirs.is_empty()).then_some(refreshed));
            }
            versions.push(Arc::new(theirs));
        }
        self.remember(versions);
        self.sources[index].unconfirmed.retain(|last| listed.iter().all(|given| given.name != last.name));
        report.notes.extend((reordered > 0).then(|| {
            format!(
                "The parameters or values of {} come in another order, which is taken.",
                names::counted(reordered, "tool")
            )
        }));
        report.notes.extend((!unbuilt.is_empty()).then(|| {
            format!(
                "{} does not yet give what was written to its code for {}. Your edits stay. If it must be built, do that and refresh again.",
                source.name,
                names::listed(&unbuilt)
            )
        }));
        Ok(report)
    }

    /// Takes what changed from `base` to `theirs` into the project's tool at `position`.
    fn merge_into(
        &mut self,
        position: usize,
        base: &Tool,
        theirs: &Tool,
        refreshed: &mut Refreshed,
    ) -> Result<(), Error> {
        let mine = self.project.tools[position].clone();
        let merged = Tool {
            remote: theirs.remote.clone(),
            ..merge::merge([base, &mine, theirs], &mut refreshed.conflicts)?
        };
        if merged != *mine {
            self.project.tools[position] = Arc::new(merged);
        }
        if theirs.name != base.name && theirs.name != mine.name {
            if mine.name == base.name {
                self.rename(mine.id, &theirs.name)?;
            } else {
                refreshed.conflicts.push(NAME.to_owned());
            }
        }
        (refreshed.name, refreshed.mine) =
            (self.project.tools[position].name.clone(), diff::changes(base, &mine));
        Ok(())
    }

    /// A tool that the source lacks keeps its link and its imported version, for when it is back.
    fn report_absent(&self, source: &Source, listed: &[Arc<Tool>], added: &[Arc<Tool>], report: &mut Report) {
        let names: HashSet<_> = listed.iter().map(|tool| tool.name.as_str()).collect();
        let absent = self
            .project
            .tools
            .iter()
            .filter(|tool| source.name_for(tool).is_some_and(|name| !names.contains(name)));
        let (gone, earlier): (Vec<_>, Vec<_>) = absent
            .partition(|tool| source.tools.iter().any(|had| Some(had.as_str()) == source.name_for(tool)));
        for tool in &gone {
            let is_only_pair = gone.len() == 1 && added.len() == 1;
            let likely = added.iter().filter(|new| is_only_pair || shares_a_parameter(tool, new));
            report.tools.push(Refreshed {
                may_be: likely.take(MOST_SUGGESTED).map(|new| new.name.clone()).collect(),
                ..Refreshed::whole(
                    &tool.name,
                    Difference::whole("The source no longer has it. It stays in the project", true),
                )
            });
        }
        let earlier: Vec<_> = earlier.iter().map(|tool| &tool.name).collect();
        report.notes.extend(
            (!earlier.is_empty())
                .then(|| format!("{} still lacks {}.", source.name, names::listed(&earlier))),
        );
    }

    /// Takes the user's word that the tool `old`, which its source no longer has, is the one that came in as `new`.
    pub fn relink(&mut self, old: &str, new: &str) -> Result<Report, Error> {
        let (tool, position) = (self.project.tools[self.position_of(old)?].clone(), self.position_of(new)?);
        let other = self.project.tools[position].clone();
        let names = |(index, source): (usize, &Source)| {
            Some((index, source.name_for(&tool)?, source.name_for(&other)?))
        };
        let Some((index, was, is)) = self.sources.iter().enumerate().find_map(names) else {
            bail!("`{old}` and `{new}` are not from one source")
        };
        if self.sources[index].tools.iter().any(|name| name == was) {
            bail!("{} still has `{was}`", self.sources[index].name);
        }
        let theirs = self.imported.iter().find(|base| base.link == other.link).cloned();
        let Some(theirs) = theirs.filter(|theirs| theirs.sends_as(&other) && other.results.is_empty()) else {
            bail!("`{new}` has edits or saved results of its own, which would be lost")
        };
        self.project.tools.remove(position);
        *self.imported = self.imported.iter().filter(|base| base.link != other.link).cloned().collect();
        self.move_link(index, was, is);
        self.merge(index, &[named(&theirs, is)], |_| true)
    }

    /// Settles a conflict in the source's favour. After a refresh, the imported version is the source's.
    pub fn take_theirs(&mut self, name: &str, at: &str) -> Result<(), Error> {
        let position = self.position_of(name)?;
        let Some(base) = imported_versions(self.imported, &self.project.tools)[position] else {
            bail!("`{name}` has no imported version")
        };
        let (mine, theirs) = (self.project.tools[position].clone(), self.imported[base].clone());
        if at == NAME {
            return self.rename(mine.id, &theirs.name);
        }
        self.project.tools[position] = Arc::new(merge::take(&mine, &theirs, at)?);
        Ok(())
    }

    fn rename(&mut self, tool: ToolId, name: &str) -> Result<(), Error> {
        self.project
            .apply(&ProjectEdit::Tool { tool, edit: ToolEdit::Rename { name: name.to_owned() } })
            .map(drop)
    }
}

fn shares_a_parameter(one: &Tool, other: &Tool) -> bool {
    let mut parameters = one.schema["properties"].as_object().into_iter().flatten();
    parameters.any(|(name, _)| other.schema["properties"].get(name).is_some())
}
