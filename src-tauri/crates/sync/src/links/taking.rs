//! Brings tools into a project, and records what each was and where it came from.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_json::Error;
use toolroom_model::tool::Tool;
use toolroom_project::{Clash, Project, Source};

use super::{Links, imported_versions, positions, tagged};

impl Links<'_> {
    /// Adds the tools and checks of `other`. `source.ignored` names all that the source lists, picked or not. It gives
    /// the tools that were taken, and notes.
    pub fn take(
        &mut self,
        source: Option<&Source>,
        other: &Project,
        clash: Clash,
    ) -> Result<(Vec<Arc<Tool>>, Vec<String>), Error> {
        let Some(source) = source else {
            // Another project's links name its own sources.
            let tools =
                other.tools.iter().map(|tool| Arc::new(Tool { link: None, ..Tool::clone(tool) })).collect();
            return self.add(&Project { tools, ..other.clone() }, clash).inspect(|_| self.mend());
        };
        let index = self.register(source);
        let own = self.sources[index].clone();
        let listed: Vec<_> = other.tools.iter().map(|tool| tagged(&own, tool)).collect();
        self.adopt(&listed, false);
        let present = positions(&self.project.tools);
        let (known, tools): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|tool| present.contains_key(&own.link(&tool.name)));
        let (mut taken, mut notes) = self.add(&Project { tools, ..other.clone() }, clash)?;
        match clash {
            Clash::Rename => notes.extend(self.merge_again(index, &known)?),
            Clash::Skip => notes.extend(known.iter().map(|tool| already_here(&tool.name))),
            Clash::Replace => {
                let here = |tool: &Arc<Tool>| {
                    super::named(tool, &self.project.tools[present[&own.link(&tool.name)]].name)
                };
                let tools = known.iter().map(here).collect();
                let (replaced, about_them) = self.add(&Project { tools, ..Project::default() }, clash)?;
                taken.extend(replaced);
                notes.extend(about_them);
            }
        }
        let listed: Vec<_> = source.ignored.iter().chain(other.tools.iter().map(|tool| &tool.name)).collect();
        self.record_listed(index, listed.into_iter().chain(&own.tools));
        self.drop_unused_sources();
        Ok((taken, notes))
    }

    /// Adds tools that have their links, if they have a source, and remembers them as imported.
    pub(super) fn add(
        &mut self,
        other: &Project,
        clash: Clash,
    ) -> Result<(Vec<Arc<Tool>>, Vec<String>), Error> {
        let twins = self.link_twins(&other.tools);
        let (taken, notes) = self.project.absorb(other, clash)?;
        // A pasted tool that replaces a linked one is an edit to it.
        let links: HashSet<_> = other.tools.iter().map(|tool| &tool.link).collect();
        self.remember(
            twins.into_iter().chain(taken.iter().filter(|tool| links.contains(&tool.link)).cloned()),
        );
        Ok((taken, notes))
    }

    /// Gives those of `tools` that the project already has just so, without a source or an imported version. An
    /// import that was interrupted leaves such tools.
    fn link_twins(&mut self, tools: &[Arc<Tool>]) -> Vec<Arc<Tool>> {
        let versions = imported_versions(self.imported, &self.project.tools);
        let by_name: HashMap<_, _> =
            self.project.tools.iter().map(|tool| tool.name.clone()).zip(0..).collect();
        let mut twins = Vec::new();
        for tool in tools {
            let Some(&position): Option<&usize> = by_name.get(&tool.name) else { continue };
            let own = &self.project.tools[position];
            if own.sends_as(tool)
                && self.is_free(own)
                && (tool.link.is_some() || versions[position].is_none())
            {
                let own = Arc::make_mut(&mut self.project.tools[position]);
                (own.link, own.remote) = (tool.link.clone(), tool.remote.clone().or(own.remote.take()));
                twins.push(tool.clone());
            }
        }
        twins
    }

    /// Takes `tools` for imported versions. Each replaces the one with its link, or else its namesake if no tool is
    /// linked to that.
    pub(super) fn remember(&mut self, tools: impl IntoIterator<Item = Arc<Tool>>) {
        let (mut imported, claimed) = (self.imported.to_vec(), positions(&self.project.tools));
        let by_link = positions(&imported);
        let is_unclaimed = |base: &Tool| base.link.as_ref().is_none_or(|link| !claimed.contains_key(link));
        let unclaimed = imported.iter().enumerate().filter(|(_, base)| is_unclaimed(base));
        let mut by_name: HashMap<_, _> = unclaimed.map(|(index, base)| (base.name.clone(), index)).collect();
        for tool in tools {
            let earlier = tool.link.as_ref().and_then(|link| by_link.get(link).copied());
            let Some(index) = earlier.or_else(|| by_name.remove(&tool.name)) else {
                imported.push(tool);
                continue;
            };
            let old = std::mem::replace(&mut imported[index], tool);
            for source in self.sources.iter_mut().filter(|_| earlier.is_none()) {
                let Some(name) = source.name_for(&old) else { continue };
                source.tools.retain(|own| own != name);
                source.ignored.push(name.to_owned());
            }
        }
        *self.imported = imported.into();
    }

    /// Records what the source at `index` has: its imported tools, and the others as ignored.
    pub(super) fn record_listed<'a>(&mut self, index: usize, listed: impl Iterator<Item = &'a String>) {
        let (source, known, mut seen) = (&mut self.sources[index], positions(self.imported), HashSet::new());
        let listed = listed.filter(|name| seen.insert(*name)).cloned();
        let (tools, mut ignored): (Vec<_>, Vec<_>) =
            listed.partition(|name| known.contains_key(&source.link(name)));
        // One that was left out stays so through an absence.
        let is_absent = |name: &&String| !seen.contains(name) && !known.contains_key(&source.link(name));
        ignored.extend(source.ignored.iter().filter(is_absent).cloned());
        (source.tools, source.ignored) = (tools, ignored);
    }
}

pub(super) fn already_here(name: &str) -> String {
    format!("`{name}` is already in the project.")
}
