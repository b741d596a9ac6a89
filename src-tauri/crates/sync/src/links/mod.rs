//! What ties a project's tools to their sources.
//!
//! A tool and its imported version hold the same [`Link`], which names a source and the tool's name there. The imported
//! version has the name that the tool was given here, so a name that a clash has numbered is no edit. A tool that was
//! pasted or recorded has no source, and is paired with its imported version by name.

mod following;
mod mending;
mod refresh;
mod taking;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_formats::diff;
use toolroom_json::{Error, names};
use toolroom_model::tool::{Link, Remote, Tool, ToolId};
use toolroom_project::{Project, Source};

pub use refresh::{Refreshed, Report};

/// The three parts of a document that links tie together. After an error they may be half changed.
pub struct Links<'a> {
    pub project: &'a mut Project,
    pub imported: &'a mut Arc<[Arc<Tool>]>,
    pub sources: &'a mut Vec<Source>,
}

/// A tool and its imported version, both under the name that their source has, unless the user has renamed the tool.
#[derive(Clone)]
pub struct Pair {
    pub imported: Arc<Tool>,
    pub tool: Arc<Tool>,
}

/// Each of `tools` that has an imported version.
pub fn pairs(imported: &[Arc<Tool>], tools: &[Arc<Tool>]) -> Vec<Pair> {
    let pair = |(tool, base): (&Arc<Tool>, Option<usize>)| {
        let base = &imported[base?];
        let name = base.link.as_ref().map_or(&base.name, |link| &link.name);
        let tool = if tool.name == base.name { named(tool, name) } else { tool.clone() };
        Some(Pair { imported: named(base, name), tool })
    };
    tools.iter().zip(imported_versions(imported, tools)).filter_map(pair).collect()
}

/// For each of `tools`, the position of its imported version. Only those without a link are matched by their looks.
fn imported_versions(imported: &[Arc<Tool>], tools: &[Arc<Tool>]) -> Vec<Option<usize>> {
    let mut linked = positions(imported);
    let mut found: Vec<_> = tools.iter().map(|tool| linked.remove(tool.link.as_ref()?)).collect();
    let unlinked = |tool: &Tool| tool.link.is_none();
    for (base, position) in matched(imported, unlinked, tools, unlinked) {
        found[position] = Some(base);
    }
    found
}

/// Matches some of `old` with some of `new` by name or likeness, and gives the positions of each match.
fn matched(
    old: &[Arc<Tool>],
    is_open_old: impl Fn(&Tool) -> bool,
    new: &[Arc<Tool>],
    is_open_new: impl Fn(&Tool) -> bool,
) -> Vec<(usize, usize)> {
    let open = |tools: &[Arc<Tool>], is_open: &dyn Fn(&Tool) -> bool| -> (Vec<usize>, Vec<Arc<Tool>>) {
        tools.iter().cloned().enumerate().filter(|(_, tool)| is_open(tool)).unzip()
    };
    let ((old_positions, old), (new_positions, new)) = (open(old, &is_open_old), open(new, &is_open_new));
    let found = diff::match_with_renames(&old, &new).into_iter().zip(new_positions);
    found.filter_map(|(index, position)| Some((old_positions[index?], position))).collect()
}

/// Of two tools with one link, as when one was copied in an editor, the first has it.
fn positions(tools: &[Arc<Tool>]) -> HashMap<Link, usize> {
    tools.iter().enumerate().rev().filter_map(|(index, tool)| Some((tool.link.clone()?, index))).collect()
}

fn named(tool: &Arc<Tool>, name: &str) -> Arc<Tool> {
    if tool.name == name {
        tool.clone()
    } else {
        Arc::new(Tool { name: name.to_owned(), ..Tool::clone(tool) })
    }
}

/// A tool as `source` lists it, with its link.
fn tagged(source: &Source, tool: &Tool) -> Arc<Tool> {
    let remote = source.server.clone().map(|server| Remote { server, name: tool.name.clone() });
    Arc::new(Tool { link: Some(source.link(&tool.name)), remote, ..tool.clone() })
}

/// Whether `name` is what a clash makes of `stem`, as `search_2` is of `search`.
fn is_numbered(name: &str, stem: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(own, number)| own == stem && number.parse::<u32>().is_ok())
}

/// The names in `source` of the tools that it has and the project lacks, whether they were left out or deleted.
pub fn untaken(source: &Source, project: &Project) -> Vec<String> {
    let taken: HashSet<_> = project.tools.iter().filter_map(|tool| source.name_for(tool)).collect();
    source
        .tools
        .iter()
        .chain(&source.ignored)
        .filter(|name| !taken.contains(name.as_str()))
        .cloned()
        .collect()
}

impl Links<'_> {
    /// Its tools stay, and keep their imported versions.
    pub fn forget(&mut self, name: &str) {
        let Some(source) = self.sources.extract_if(.., |source| source.name == name).next() else { return };
        self.change_all(|tool| source.name_for(tool).is_some(), |tool| tool.link = None);
        let is_on_it =
            |tool: &Tool| tool.remote.as_ref().is_some_and(|on| Some(&on.server) == source.server.as_ref());
        self.change_all(is_on_it, |tool| tool.remote = None);
    }

    /// Makes `new` the source of the tools that came from the one named `old`, as when its file has moved.
    pub fn relocate(&mut self, old: &str, new: &Source) {
        let is_taken = |name: &str| name != old && self.sources.iter().any(|other| other.name == name);
        let name = names::free(&new.name, is_taken);
        let Some(source) = self.sources.iter_mut().find(|source| source.name == old) else { return };
        let before = source.clone();
        *source = Source {
            name: name.clone(),
            path: new.path.clone(),
            server: new.server.clone(),
            code: new.code.clone(),
            ..before.clone()
        };
        self.change_all(
            |tool| before.name_for(tool).is_some(),
            |tool| tool.link.iter_mut().for_each(|link| link.source.clone_from(&name)),
        );
    }

    /// Call this before a tool is renamed. If only its name ties it to its imported version, both get a link.
    pub fn pin(&mut self, id: ToolId) {
        let Some(tool) = self.project.tool(id).filter(|tool| tool.link.is_none()) else { return };
        let (name, known) = (tool.name.clone(), positions(self.imported));
        let link = Link { source: String::new(), name: name.clone() };
        let is_namesake = |tool: &Tool| tool.link.is_none() && tool.name == name;
        if !known.contains_key(&link) && self.imported.iter().any(|base| is_namesake(base)) {
            self.change_all(is_namesake, |tool| tool.link = Some(link.clone()));
        }
    }

    /// Takes `written` for the imported version of the tool that [`pairs`] gave as `was`. Unless the source
    /// `is_confirmed` to give it, what the source last gave is kept, so that no refresh takes that for a change.
    pub fn record_written(&mut self, was: &Arc<Tool>, written: &Tool, is_confirmed: bool) {
        let is_it = |base: &Tool| base.link == was.link && (was.link.is_some() || base.name == was.name);
        let with_text = |base: &Arc<Tool>| Arc::new(Tool { name: base.name.clone(), ..written.clone() });
        *self.imported = self
            .imported
            .iter()
            .map(|base| if is_it(base) { with_text(base) } else { base.clone() })
            .collect();
        let Some(source) = self.sources.iter_mut().find(|source| source.name_for(was).is_some()) else {
            return;
        };
        if is_confirmed {
            source.unconfirmed.retain(|earlier| earlier.name != was.name);
        } else if source.unconfirmed.iter().all(|earlier| earlier.name != was.name) {
            source.unconfirmed.push(Arc::new(was.as_sent()));
        }
    }

    /// The position of `source`, which is added if the project does not have it yet.
    fn register(&mut self, source: &Source) -> usize {
        let Some(index) = self.sources.iter().position(|known| known.is(source)) else {
            let name = names::free(&source.name, |name| self.sources.iter().any(|other| other.name == name));
            self.sources.push(Source { name, tools: Vec::new(), ignored: Vec::new(), ..source.clone() });
            return self.sources.len() - 1;
        };
        let code = &mut self.sources[index].code;
        *code = code.take().or_else(|| source.code.clone());
        index
    }

    fn drop_unused_sources(&mut self) {
        self.sources.retain(|source| self.imported.iter().any(|base| source.name_for(base).is_some()));
    }

    /// Whether no source of the project defines `tool`.
    fn is_free(&self, tool: &Tool) -> bool {
        self.sources.iter().all(|source| source.name_for(tool).is_none())
    }

    /// Changes the chosen ones among the tools and among their imported versions.
    fn change_all(&mut self, is_chosen: impl Fn(&Tool) -> bool, change: impl Fn(&mut Tool)) {
        let mut imported = self.imported.to_vec();
        for tool in self.project.tools.iter_mut().chain(&mut imported).filter(|tool| is_chosen(tool)) {
            change(Arc::make_mut(tool));
        }
        *self.imported = imported.into();
    }

    fn position_of(&self, name: &str) -> Result<usize, Error> {
        let found = self.project.tools.iter().position(|tool| tool.name == name);
        found.ok_or_else(|| Error::new(format!("The project has no tool `{name}`")))
    }
}
