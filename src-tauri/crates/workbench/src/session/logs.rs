//! The picker of a log's conversations. A log may take a while to read, so that happens in the background.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_capture::logs::{Filter, Listing, Summary, Taken};
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail};
use toolroom_project::Clash;
use toolroom_runtime::document::ViewName;
use toolroom_runtime::input;
use toolroom_runtime::input::Log;
use toolroom_runtime::store::recordings::{self, Removed};
use toolroom_runtime::tasks::{Task, blocking};

use super::history::WrittenFiles;
use super::{OpenProject, importing};
use crate::app::App;

/// Of the conversations that pass the filter, so many are listed at a time, from the latest.
const PAGE: usize = 200;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum LogIntent {
    Filter {
        filter: Filter,
    },
    ListMore,
    /// `picked` has the numbers of conversations.
    Import {
        picked: Vec<usize>,
        clash: Clash,
    },
    Close,
}

pub(crate) struct Picker {
    log: Log,
    /// The other files that were dropped with it.
    others: Vec<Imported>,
    filter: Filter,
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
    /// The numbers of those that pass the filter, newest first. `conversations` has the first of them.
    passing: Vec<usize>,
    conversations: Vec<Summary>,
    /// The tools that any conversation calls.
    called: BTreeSet<String>,
    /// The project has a tool of the same name as one of the log's, with another definition.
    has_clash: bool,
    /// How many tools the other files bring.
    other_tools: usize,
    notes: Vec<String>,
}

/// `others` came with the log, and are imported with it. `notes` are about the files that were refused.
pub(super) fn open(project: &mut OpenProject, log: Log, others: Vec<Imported>, notes: Vec<String>) {
    let wanted = Arc::new(());
    let read = log.only_while(&wanted);
    let task = project.spawn(blocking(move || read.list()), |project, app, listing| {
        let listing = listing.flatten().flatten();
        // A log that cannot be read costs only itself.
        if let Err(why) = &listing
            && let Some(picker) = project.log_picker.take_if(|picker| !picker.others.is_empty())
        {
            app.notify_of(&[&picker.view.notes[..], &[format!("{why}.")]].concat());
            return importing::offer_to_pick(project, app, picker.others);
        }
        let own = &project.document.project;
        let Some(picker) = &mut project.log_picker else { return };
        let Some(listing) = picker.end_reading(listing) else { return };
        let view = Arc::make_mut(&mut picker.view);
        view.total = listing.conversations.len();
        view.called = listing.conversations.iter().flat_map(|one| &one.marks.called).cloned().collect();
        let lists = picker.others.iter().map(|one| &one.project.tools).chain([&listing.tools]);
        view.has_clash = lists.flat_map(|tools| own.differs_from(tools)).any(|differs| differs == Some(true));
        view.notes.extend_from_slice(&listing.notes);
        picker.listing = Some(Arc::new(listing));
        picker.list(PAGE);
    });
    let other_tools = others.iter().map(|one| one.project.tools.len()).sum();
    let view = Arc::new(LogView {
        format: log.format_name(),
        is_reading: true,
        other_tools,
        notes,
        ..LogView::default()
    });
    let (filter, reading) = (Filter::default(), Some((task, wanted)));
    project.log_picker = Some(Picker { log, others, filter, listing: None, reading, view });
}

pub(crate) fn handle(project: &mut OpenProject, intent: LogIntent) -> Result<(), Error> {
    match intent {
        LogIntent::Filter { filter } => {
            if let Some(picker) = &mut project.log_picker {
                picker.filter = filter;
                picker.list(PAGE);
            }
        }
        LogIntent::ListMore => project
            .log_picker
            .iter_mut()
            .for_each(|picker| picker.list(picker.view.conversations.len() + PAGE)),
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
    let others = project.log_picker.as_ref().map_or_else(Vec::new, |picker| picker.others.clone());
    let add = |OpenProject { document, trees, .. }: &mut OpenProject| {
        document.selection.view = ViewName::Step;
        input::add_log(document, trees, &mut taken, others, clash).inspect(|_| document.forget_typed_json())
    };
    let (summary, mut notes) = match file {
        Some(file) => project
            .edit_with_files(file.clone(), add)
            .inspect(|_| file.is_taken.store(true, Ordering::Relaxed))?,
        None => project.edit(add)?,
    };
    project.options.show_next_request();
    project.recordings.look_again();
    // The picker has shown some of them.
    notes.retain(|note| project.log_picker.as_ref().is_none_or(|picker| !picker.view.notes.contains(note)));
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

    fn list(&mut self, count: usize) {
        let Some(listing) = &self.listing else { return };
        let passing: Vec<_> = self.filter.passing(listing.conversations.iter().rev()).collect();
        let view = Arc::make_mut(&mut self.view);
        view.passing = passing.iter().map(|one| one.number).collect();
        view.conversations = passing.into_iter().take(count).cloned().collect();
    }
}
