//! Records an agent's traffic into a project, and answers it from there. The window and `toolroom record` use the same
//! [`Recorder`].

mod offline;
mod online;
mod recorder;

use std::collections::HashSet;

use tokio::task::JoinHandle;
use toolroom_capture::agent::Outset;
use toolroom_formats::import::Imported;
use toolroom_json::Error;
use toolroom_project::{Clash, Project};

use crate::document::{Document, Trees};
use crate::input;
use crate::proxy::Proxy;

pub use offline::replay;
pub use online::{Recorded, name, record};
pub use recorder::{Recorder, Writer};
pub use toolroom_capture::agent::Changes;
pub use toolroom_capture::recording::Keep;
pub use toolroom_capture::replay::{Options, Tally};

/// Said once, before a project gets its first recording or log.
pub const PRIVACY: &str = "Recordings may hold your users' data, so git ignores their files, and their system prompt \
    stays in them. No key is stored. Naming one, keeping one for tests, or making a check from one puts its text in a \
    file that git tracks.";

/// The proxy of `toolroom record`, and the thread that takes its events.
pub struct Running<Outcome> {
    proxy: Proxy,
    outset: Outset,
    outcome: JoinHandle<Outcome>,
}

impl<Outcome> Running<Outcome> {
    /// The variables that point an agent at the proxy.
    pub fn environment(&self) -> Changes {
        self.proxy.environment(&self.outset)
    }

    /// Stops the proxy, and waits until everything that passed through it is dealt with.
    pub async fn finish(self) -> Result<Outcome, Error> {
        drop(self.proxy);
        self.outcome.await.map_err(|error| Error::new(format!("Toolroom failed: {error}")))
    }
}

/// Adds those of an agent's tools whose names are free. What is on show stays.
pub fn add_tools(document: &mut Document, trees: &mut Trees, mut project: Project) -> Result<(), Error> {
    let mut present = document.project.differs_from(&project.tools).into_iter();
    project.tools.retain(|_| present.next() == Some(None));
    let selection = document.selection.clone();
    input::add_import(document, trees, Imported { project, ..Imported::default() }, Clash::Skip)?;
    document.selection = selection;
    Ok(())
}

/// What may join the project of an agent's request. The rest can hold its users' words, and stays in the recording.
pub(crate) fn without_private_text(mut project: Project) -> Project {
    project.system = Default::default();
    project.settings.cache_system = false;
    project.settings.extra_fields.clear();
    project
}

fn once_each(tell: impl Fn(&str)) -> impl FnMut(String) {
    let mut told = HashSet::new();
    move |note| {
        if !told.contains(&note) {
            tell(&note);
            told.insert(note);
        }
    }
}
