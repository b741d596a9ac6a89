//! The picker of a log's conversations. A log may take a while to read, so that happens in the background.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_capture::logs::{Filter, Listing, Summary, Taken};
use toolroom_json::{Error, bail};
use toolroom_project::Clash;
use toolroom_runtime::document::ViewName;
use toolroom_runtime::input;
use toolroom_runtime::input::Log;
use toolroom_runtime::store::recordings::{self, Removed};
use toolroom_runtime::tasks::{Task, blocking};

use super::OpenProject;
use super::history::WrittenFiles;
use crate::app::App;

/// Of the conversations that pass the filter, so many of the latest are listed.
const MOST_LISTED: usize = 200;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum LogIntent {
    Filter {
        filter: Filter,
    },
    /// `picked` has the numbers of conversations.
    Import {
        picked: Vec<usize>,
        clash: Clash,
    },
    Close,
}

pub(crate) struct Picker {
    log: Log,
    listing: Option<Arc<Listing>>,
    /// The reading that is under way. Dropping it stops the thread that reads.
    reading: Option<(Task, Arc<()>)>,
    pub(crate) view: Arc<LogView>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct LogView {
    format: &'static str,
    is_reading: bool,
    failure: Option<String>,
    total: usize,
    /// How many pass the filter. `conversations` has the latest of those, newest first.
    passing: usize,
    conversations: Vec<Summary>,
    /// The tools that any conversation calls.
    called: BTreeSet<String>,
    /// The project has a tool of the same name as one of the log's, with another definition.
    has_clash: bool,
    notes: Vec<String>,
}

/// Files that are dropped together arrive one by one, so a log joins the one on show.
pub(super) fn open(project: &mut OpenProject, log: Log) {
    let log = match &project.log_picker {
        Some(earlier) => log.after(&earlier.log),
        None => log,
    };
    let wanted = Arc::new(());
    let read = log.only_while(&wanted);
    let task = project.spawn(blocking(move || read.list()), |project, _, listing| {
        let own = &project.document.project;
        let Some(picker) = &mut project.log_picker else { return };
        let Some(listing) = picker.end_reading(listing.flatten().flatten()) else { return };
        let view = Arc::make_mut(&mut picker.view);
        view.total = listing.conversations.len();
        view.called = listing.conversations.iter().flat_map(|one| &one.marks.called).cloned().collect();
        view.has_clash = own.differs_from(&listing.tools).contains(&Some(true));
        view.notes.clone_from(&listing.notes);
        picker.listing = Some(Arc::new(listing));
        picker.filter(&Filter::default());
    });
    let view = Arc::new(LogView { format: log.format_name(), is_reading: true, ..LogView::default() });
    project.log_picker = Some(Picker { log, listing: None, reading: Some((task, wanted)), view });
}

pub(crate) fn handle(project: &mut OpenProject, intent: LogIntent) -> Result<(), Error> {
    match intent {
        LogIntent::Filter { filter } => {
            project.log_picker.iter_mut().for_each(|picker| picker.filter(&filter))
        }
        LogIntent::Import { picked, clash } => import(project, picked, clash)?,
        LogIntent::Close => project.log_picker = None,
    }
    Ok(())
}

fn import(project: &mut OpenProject, picked: Vec<usize>, clash: Clash) -> Result<(), Error> {
    let Some(Picker { log, listing: Some(listing), .. }) = &project.log_picker else {
        bail!("No log is on show")
    };
    let wanted = Arc::new(());
    let (log, listing) = (log.only_while(&wanted), listing.clone());
    let Some(folder) = project.saver.folder().map(Path::to_owned) else {
        bail!("The project has no folder yet")
    };
    let take = move || {
        let taken = log.take(&listing, &picked, &folder)?;
        let is_empty = taken.recording.conversations().is_empty();
        let file =
            LogFile { id: taken.id.clone(), folder, removed: Mutex::new(None), is_taken: is_empty.into() };
        recordings::add(&file.folder, &taken).map(|()| (taken, (!is_empty).then(|| Arc::new(file))))
    };
    let task = project.spawn(blocking(take), move |project, app, taken| {
        let added = taken.flatten().flatten().and_then(|taken| add(project, app, taken, clash));
        project.log_picker.take_if(|picker| picker.end_reading(added).is_some());
    });
    if let Some(picker) = &mut project.log_picker {
        picker.reading = Some((task, wanted));
        Arc::make_mut(&mut picker.view).is_reading = true;
    }
    Ok(())
}

fn add(
    project: &mut OpenProject,
    app: &mut App,
    (mut taken, file): (Taken, Option<Arc<LogFile>>),
    clash: Clash,
) -> Result<(), Error> {
    let add = |OpenProject { document, trees, .. }: &mut OpenProject| {
        document.selection.view = ViewName::Step;
        input::add_log(document, trees, &mut taken, clash).inspect(|_| document.forget_typed_json())
    };
    let (summary, mut notes) = match file {
        Some(file) => project
            .edit_with_files(file.clone(), add)
            .inspect(|_| file.is_taken.store(true, Ordering::Relaxed))?,
        None => project.edit(add)?,
    };
    project.options.show_next_request();
    notes.insert(0, format!("Added {summary}."));
    app.notify_of(&notes);
    Ok(())
}

/// The recording that an import has written.
struct LogFile {
    folder: PathBuf,
    id: String,
    /// What it held, while the import is undone.
    removed: Mutex<Option<Removed>>,
    /// Until the project has taken the import, it can still be stopped or refused.
    is_taken: AtomicBool,
}

impl WrittenFiles for LogFile {
    fn undo(&self) -> Result<String, Error> {
        *self.removed.lock() = Some(recordings::remove(&self.folder, &self.id)?);
        Ok("The log's recording is removed.".to_owned())
    }

    fn redo(&self) -> Result<String, Error> {
        self.removed.lock().take().map(|removed| removed.put_back(&self.folder)).transpose()?;
        Ok("The log's recording is back.".to_owned())
    }
}

impl Drop for LogFile {
    fn drop(&mut self) {
        if !*self.is_taken.get_mut() {
            let (folder, id) = (self.folder.clone(), self.id.clone());
            std::thread::spawn(move || drop(recordings::remove(&folder, &id)));
        }
    }
}

impl Picker {
    /// Shows a failure in the dialog.
    fn end_reading<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        let view = Arc::make_mut(&mut self.view);
        (self.reading, view.is_reading) = (None, false);
        view.failure = outcome.as_ref().err().map(|why| format!("{why}."));
        outcome.ok()
    }

    fn filter(&mut self, filter: &Filter) {
        let Some(listing) = &self.listing else { return };
        let passing = || listing.conversations.iter().rev().filter(|one| filter.passes(one));
        let view = Arc::make_mut(&mut self.view);
        (view.passing, view.conversations) =
            (passing().count(), passing().take(MOST_LISTED).cloned().collect());
    }
}
