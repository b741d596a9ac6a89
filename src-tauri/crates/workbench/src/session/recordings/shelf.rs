//! What the window has read of the project's recordings. Reading happens off the session's lock.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use toolroom_capture::agent_names::agent_names;
use toolroom_capture::recording::Recording;
use toolroom_capture::search::Query;
use toolroom_capture::traffic::Traffic;
use toolroom_json::Error;
use toolroom_model::catalog::Models;
use toolroom_runtime::store::recordings::{self, Listed};

/// What there is to read besides the list.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Wanted {
    pub(super) folder: PathBuf,
    /// The ids of the recordings whose conversations are needed.
    pub(super) runs: BTreeSet<String>,
    /// A search needs them all.
    pub(super) search: String,
}

#[derive(Clone, Default)]
pub(crate) struct Shelf {
    pub(super) wanted: Wanted,
    /// Oldest first.
    pub(crate) list: Arc<[Listed]>,
    /// Of all of them together.
    pub(crate) traffic: Traffic,
    loaded: HashMap<String, (Listed, Result<Arc<Loaded>, Error>)>,
    /// By recording, the numbers of the conversations that the search has found.
    pub(crate) found: HashMap<String, Vec<usize>>,
}

pub(crate) struct Loaded {
    pub(crate) recording: Recording,
    /// The names of each conversation's agents.
    pub(crate) agents: Vec<Vec<String>>,
}

impl Shelf {
    pub(crate) fn loaded(&self, run: &str) -> Option<&Result<Arc<Loaded>, Error>> {
        self.loaded.get(run).map(|(_, loaded)| loaded)
    }

    pub(crate) fn listed(&self, run: &str) -> Option<&Listed> {
        self.list.iter().find(|listed| listed.id == run)
    }

    /// The shelf as the folder has it now, unless nothing has changed or it is no longer wanted. Only the files that
    /// have changed are read.
    pub(super) fn read(
        &self,
        wanted: &Wanted,
        models: &Models,
        is_wanted: impl Fn() -> bool,
    ) -> Option<Self> {
        let list = recordings::list(&wanted.folder, &self.list);
        if *list == *self.list && *wanted == self.wanted {
            return None;
        }
        let (query, mut loaded, mut found) = (Query::new(&wanted.search), HashMap::new(), HashMap::new());
        for listed in list.iter().filter(|listed| query.is_some() || wanted.runs.contains(&listed.id)) {
            if !is_wanted() {
                return None;
            }
            let load = || {
                let recording = recordings::load(&wanted.folder, &listed.id, models)?;
                Ok(Arc::new(Loaded { agents: agent_names(recording.conversations()), recording }))
            };
            let known = self.loaded.get(&listed.id).filter(|(known, _)| known == listed);
            let outcome = known.map_or_else(load, |(_, outcome)| outcome.clone());
            if let (Some(query), Ok(one)) = (&query, &outcome) {
                let name = if listed.is_named { listed.id.as_str() } else { "" };
                found
                    .insert(listed.id.clone(), query.among(name, one.recording.conversations(), &one.agents));
            }
            loaded.insert(listed.id.clone(), (listed.clone(), outcome));
        }
        let mut traffic = Traffic::default();
        list.iter().flat_map(|listed| &listed.summary).for_each(|summary| traffic.add(&summary.traffic));
        Some(Self { wanted: wanted.clone(), list: list.into(), traffic, loaded, found })
    }
}
