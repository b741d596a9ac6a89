//! Gives links to the tools that lack them: those of a project that 0.2 or earlier stored, and those written by hand.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_model::tool::{Link, Tool};
use toolroom_project::Source;

use super::{Links, is_numbered, matched, positions};

impl Links<'_> {
    /// It changes no link that is there. It always gives the same links for the same files, so they need not be saved.
    pub fn mend(&mut self) {
        self.add_servers();
        self.link_imported();
        self.link_tools();
    }

    /// A server used to be known only from the `remote` of its tools.
    fn add_servers(&mut self) {
        let mut known: HashSet<_> = self.sources.iter().filter_map(|source| source.server.clone()).collect();
        for tool in self.project.tools.clone() {
            let Some(remote) = tool.remote.as_ref().filter(|_| self.is_free(&tool)) else { continue };
            if known.insert(remote.server.clone()) {
                let name = tool.link.as_ref().map_or(&remote.server, |link| &link.source).clone();
                let index =
                    self.register(&Source { name, server: Some(remote.server.clone()), ..Source::default() });
                let listed = self.imported.iter().filter_map(|base| base.remote.as_ref());
                self.sources[index].tools =
                    listed.filter(|own| own.server == remote.server).map(|own| own.name.clone()).collect();
            }
        }
    }

    fn link_on_server(&self, tool: &Tool) -> Option<Link> {
        let remote = tool.remote.as_ref()?;
        Some(
            self.sources
                .iter()
                .find(|source| source.server.as_ref() == Some(&remote.server))?
                .link(&remote.name),
        )
    }

    fn link_imported(&mut self) {
        let known = positions(self.imported);
        let in_files = self.sources.iter().filter(|source| source.server.is_none());
        let links =
            in_files.flat_map(|source| source.tools.iter().map(move |name| (name, source.link(name))));
        let mut open: HashMap<_, _> = links.filter(|(_, link)| !known.contains_key(link)).collect();
        let mut imported = self.imported.to_vec();
        for base in imported.iter_mut().filter(|base| base.link.is_none()) {
            let link =
                if base.remote.is_some() { self.link_on_server(base) } else { open.remove(&base.name) };
            let Some(link) = link else { continue };
            // A server's tool was kept under the server's name for it, even where a clash had numbered it here.
            let is_numbered_copy =
                |tool: &&Arc<Tool>| tool.remote == base.remote && is_numbered(&tool.name, &base.name);
            let numbered = self.project.tools.iter().filter(|_| base.remote.is_some()).find(is_numbered_copy);
            let has_clashed =
                self.project.tool_named(&base.name).is_some_and(|other| other.remote != base.remote);
            let name = numbered.filter(|_| has_clashed).map_or(&base.name, |tool| &tool.name).clone();
            *base = Arc::new(Tool { name, link: Some(link), ..Tool::clone(base) });
        }
        if imported[..] != self.imported[..] {
            *self.imported = imported.into();
        }
    }

    fn link_tools(&mut self) {
        let mut claimed: HashSet<_> = positions(&self.project.tools).into_keys().collect();
        let has_had_links = !claimed.is_empty();
        for position in 0..self.project.tools.len() {
            let tool = &self.project.tools[position];
            let link =
                self.link_on_server(tool).filter(|link| tool.link.is_none() && claimed.insert(link.clone()));
            if link.is_some() {
                Arc::make_mut(&mut self.project.tools[position]).link = link;
            }
        }
        let is_unclaimed = |base: &Tool| {
            base.remote.is_none() && base.link.as_ref().is_none_or(|link| !claimed.contains(link))
        };
        if self.imported.iter().all(|base| base.link.is_none() || !is_unclaimed(base)) {
            return;
        }
        for (base, position) in
            matched(self.imported, is_unclaimed, &self.project.tools, |tool| tool.link.is_none())
        {
            let (base, tool) = (&self.imported[base], &mut self.project.tools[position]);
            // Once a project stores links, a tool that merely resembles a deleted one is another tool.
            if base.link.is_some() && (tool.name == base.name || !has_had_links) {
                Arc::make_mut(tool).link.clone_from(&base.link);
            }
        }
    }
}
