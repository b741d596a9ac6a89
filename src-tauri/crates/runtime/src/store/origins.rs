//! `imported.json` and `sources.json` together: where the tools came from. A command and a window may both change
//! them, and the two changes are joined tool by tool.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use toolroom_json::Error;
use toolroom_model::tool::Tool;
use toolroom_project::Source;

use super::{imported, sources};
use crate::document::Document;
use crate::{files, merge};

pub(super) const FILES: [&str; 2] = [imported::FILE, sources::FILE];

#[derive(Clone, Default, PartialEq)]
struct Origins {
    imported: Arc<[Arc<Tool>]>,
    sources: Vec<Source>,
}

/// The two files as they were last read or written.
#[derive(Clone, Default)]
pub(super) struct Known {
    origins: Origins,
    fingerprint: u64,
}

/// What someone else did to the two files.
#[derive(Clone)]
pub struct OriginsChange {
    before: Origins,
    pub(super) after: Known,
}

impl Origins {
    fn of(document: &Document) -> Self {
        Self { imported: document.imported.clone(), sources: document.sources.clone() }
    }
}

impl OriginsChange {
    /// The document keeps what it has changed itself.
    pub fn apply_to(&self, document: &mut Document) {
        Origins { imported: document.imported, sources: document.sources } =
            self.joined_with(&Origins::of(document));
    }

    fn joined_with(&self, mine: &Origins) -> Origins {
        let all = [&self.before, mine, &self.after.origins];
        let tool_key = |tool: &Arc<Tool>| (tool.name.clone(), tool.link.clone(), tool.remote.clone());
        Origins {
            imported: merge::by_key(all.map(|one| &one.imported[..]), tool_key).into(),
            sources: merge::by_key(all.map(|one| &one.sources[..]), |source| source.name.clone()),
        }
    }
}

impl Known {
    /// Reads both into `document`, and links its tools to them. One that cannot be read gets a note.
    pub(super) fn read(folder: &Path, document: &mut Document, notes: &mut Vec<String>) -> Self {
        let fingerprint = fingerprint(folder);
        match imported::read(folder) {
            Ok(tools) => document.imported = tools.into(),
            Err(why) => notes.push(format!(
                "{why}. The file is left as it is. Until it is fixed, imports are not recorded, and what has changed since them cannot be shown."
            )),
        }
        match sources::read(folder) {
            Ok(sources) => document.sources = sources,
            Err(why) => notes.push(format!(
                "{why}. The file is left as it is, and no source can be refreshed until it is fixed."
            )),
        }
        document.links().mend();
        Self { origins: Origins::of(document), fingerprint }
    }

    /// A file that cannot be read counts as unchanged.
    pub(super) fn outside_change(&self, folder: &Path) -> Option<OriginsChange> {
        let fingerprint = fingerprint(folder);
        if fingerprint == self.fingerprint {
            return None;
        }
        let before = self.origins.clone();
        let origins = Origins {
            imported: imported::read(folder).map_or_else(|_| before.imported.clone(), Arc::from),
            sources: sources::read(folder).unwrap_or_else(|_| before.sources.clone()),
        };
        Some(OriginsChange { before, after: Self { origins, fingerprint } })
    }

    /// Says why if a part of `document` belongs in a file that [`Self::save`] would leave untouched.
    pub(super) fn check_room_for(&self, folder: &Path, document: &Document) -> Result<(), Error> {
        if self.origins.imported != document.imported {
            imported::read(folder)?;
        }
        if self.origins.sources != document.sources {
            sources::read(folder)?;
        }
        Ok(())
    }

    /// A file that cannot be read is left untouched, since it may be from a newer Toolroom.
    pub(super) fn save(&mut self, folder: &Path, document: &Document) -> Result<(), Error> {
        let now = Origins::of(document);
        if now == self.origins {
            return Ok(());
        }
        let outside = self.outside_change(folder);
        let joined = outside.as_ref().map_or_else(|| now.clone(), |change| change.joined_with(&now));
        if now.imported != self.origins.imported && imported::read(folder).is_ok() {
            imported::write(folder, &joined.imported)?;
        }
        if now.sources != self.origins.sources && sources::read(folder).is_ok() {
            sources::write(folder, &joined.sources)?;
        }
        self.origins = now;
        if outside.is_none() {
            self.fingerprint = fingerprint(folder);
        }
        Ok(())
    }
}

fn fingerprint(folder: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    FILES.map(|name| files::read_own(&folder.join(name)).ok()).hash(&mut hasher);
    hasher.finish()
}
