//! Notices when the files that define a source's tools change, so that the window can offer a refresh.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use toolroom_model::tool::Tool;
use toolroom_project::Source;
use toolroom_runtime::sources::Watched;
use toolroom_runtime::tasks::{Task, blocking};

use super::Session;

const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Watching {
    /// The names of the sources that have changed since they were last read.
    pub(crate) changed: BTreeSet<String>,
    watch: Option<Watch>,
}

/// It begins again when a source or an imported version changes. So what a write or its undoing does is no change.
struct Watch {
    sources: Vec<Source>,
    imported: Arc<[Arc<Tool>]>,
    _task: Task,
}

impl Watching {
    /// From now on, only a later change to that source counts.
    pub(super) fn mark_read(&mut self, source: &str) {
        self.changed.remove(source);
        self.watch = None;
    }
}

/// Makes sure that the project's sources, as they now are, are being watched.
pub(crate) fn keep_up(Session { app, project, .. }: &mut Session) {
    let (document, Watching { changed, watch }) = (&project.document, &project.sources.watching);
    let is_writing = project.sources.write_back.as_ref().is_some_and(|shown| shown.is_writing());
    if document.sources.is_empty() || is_writing {
        project.sources.watching.watch = None;
        return;
    }
    if watch
        .as_ref()
        .is_some_and(|watch| watch.sources == document.sources && watch.imported == document.imported)
    {
        return;
    }
    let unchanged: Vec<_> =
        document.sources.iter().filter(|source| !changed.contains(&source.name)).cloned().collect();
    let (imported, settings) = (document.imported.clone(), app.settings.clone());
    let find = move || {
        Vec::from_iter(unchanged.iter().map(|source| Watched::of(source, &imported, &settings.preferences)))
    };
    let change = async move {
        let all = blocking(find).await.unwrap_or_default();
        if all.iter().all(Watched::is_empty) {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(INTERVAL).await;
            let changed: Vec<_> =
                all.iter().filter(|one| one.has_changed()).map(|one| one.source.clone()).collect();
            if !changed.is_empty() {
                return changed;
            }
        }
    };
    let task = project.spawn(change, |project, _, changed| {
        project.sources.watching.changed.extend(changed.unwrap_or_default());
        project.sources.watching.watch = None;
    });
    let (sources, imported) = (document.sources.clone(), document.imported.clone());
    project.sources.watching.watch = Some(Watch { sources, imported, _task: task });
}
