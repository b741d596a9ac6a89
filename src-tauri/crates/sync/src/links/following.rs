//! Follows a tool that has another name in its source, or is in another source.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_model::tool::Tool;
use toolroom_project::Source;

use super::{Links, imported_versions, is_numbered, matched, named, positions};

impl Links<'_> {
    /// Links tools to their namesakes among `listed`, which have the links of one source. That takes each tool that its
    /// own source no longer has. A source that the user `has_named` for a refresh also takes those that have no source,
    /// and those that their source gave with the same description.
    pub(super) fn adopt(&mut self, listed: &[Arc<Tool>], has_named: bool) {
        let (mut imported, present) = (self.imported.to_vec(), positions(&self.project.tools));
        let known = positions(&imported);
        let is_open = |tool: &&Arc<Tool>| {
            tool.link.as_ref().is_some_and(|link| !known.contains_key(link) && !present.contains_key(link))
        };
        let mut open: HashMap<_, _> =
            listed.iter().filter(is_open).map(|tool| (tool.name.as_str(), tool)).collect();
        for (position, base) in imported_versions(&imported, &self.project.tools).into_iter().enumerate() {
            // Only a first import that was interrupted leaves a project with no imported version at all.
            let stand_in = imported.is_empty().then(|| &self.project.tools[position]);
            let Some(version) = base.map(|base| &imported[base]).or(stand_in).cloned() else { continue };
            let name = version.link.as_ref().map_or(&version.name, |link| &link.name);
            let Some(&theirs) = open.get(name.as_str()) else { continue };
            match self.sources.iter_mut().find(|source| source.name_for(&version).is_some()) {
                Some(old) if !old.tools.contains(name) => {}
                Some(old) if has_named && version.description == theirs.description => {
                    old.ignored.extend(old.tools.extract_if(.., |own| own == name));
                }
                None if has_named => {}
                _ => continue,
            }
            open.remove(name.as_str());
            for own in
                base.map(|base| &mut imported[base]).into_iter().chain([&mut self.project.tools[position]])
            {
                Arc::make_mut(own).link.clone_from(&theirs.link);
            }
            let old = self.sources.iter_mut().filter(|old| old.name_for(&version).is_some());
            let unconfirmed: Vec<_> =
                old.flat_map(|old| old.unconfirmed.extract_if(.., |last| last.name == *name)).collect();
            if let Some(new) = self.sources.iter_mut().find(|new| new.name_for(theirs).is_some()) {
                new.tools.push(name.clone());
                new.unconfirmed.extend(unconfirmed);
            }
        }
        *self.imported = imported.into();
    }

    /// The tools that `source` now lists under another name, as the old name by the new one. Only a name that is gone
    /// and one that was never seen can be paired.
    pub(super) fn renames(&self, source: &Source, listed: &[Arc<Tool>]) -> HashMap<String, String> {
        let names: HashSet<_> = listed.iter().map(|tool| tool.name.as_str()).collect();
        let all = self.project.tools.iter().chain(self.imported.iter());
        let known: HashSet<_> = all.filter_map(|tool| source.name_for(tool)).collect();
        let is_new = |name: &str| names.contains(name) && !known.contains(name);
        let mut renamed = HashMap::new();
        for tool in &self.project.tools {
            let Some(old) = source.name_for(tool).filter(|old| !names.contains(old)) else { continue };
            // After a clash, 0.2 kept only the numbered name, and took the source's own for an ignored tool.
            let is_stem = |stem: &&String| is_numbered(old, stem) && self.project.tool_named(stem).is_some();
            // The code may have followed a rename that was made here.
            let mut likely = [&tool.name].into_iter().chain(source.ignored.iter().filter(is_stem));
            if let Some(new) = likely.find(|name| is_new(name)) {
                renamed.insert(new.clone(), old.to_owned());
            }
        }
        let has_just_gone = |base: &Tool| {
            source.name_for(base).is_some_and(|old| {
                !names.contains(old)
                    && source.tools.iter().any(|had| had == old)
                    && renamed.values().all(|other| other != old)
            })
        };
        let is_unseen = |tool: &Tool| {
            is_new(&tool.name) && !source.ignored.contains(&tool.name) && !renamed.contains_key(&tool.name)
        };
        for (base, position) in matched(self.imported, has_just_gone, listed, is_unseen) {
            let old = source.name_for(&self.imported[base]).unwrap_or_default();
            renamed.insert(listed[position].name.clone(), old.to_owned());
        }
        renamed
    }

    /// Follows a tool that the source at `index` has renamed.
    pub(super) fn move_link(&mut self, index: usize, old: &str, new: &str) {
        let source = &mut self.sources[index];
        for earlier in source.unconfirmed.iter_mut().filter(|earlier| earlier.name == old) {
            *earlier = named(earlier, new);
        }
        source.tools.iter_mut().filter(|name| *name == old).for_each(|name| new.clone_into(name));
        let (from, to, server) = (Some(source.link(old)), Some(source.link(new)), source.server.clone());
        self.change_all(|tool| tool.link == from, |tool| tool.link.clone_from(&to));
        // A copy of a server's tool has no link, and still runs there.
        self.change_all(
            |tool| {
                tool.remote.as_ref().is_some_and(|on| Some(&on.server) == server.as_ref() && on.name == old)
            },
            |tool| tool.remote.iter_mut().for_each(|on| new.clone_into(&mut on.name)),
        );
    }
}
