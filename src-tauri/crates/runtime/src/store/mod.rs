//! A project's folder. It writes only what changed, under the folder's lock, and never over something that it has
//! not read.

mod aside;
mod change;
mod conversations;
mod create;
mod git;
mod imported;
mod origins;
pub mod recordings;
mod sources;
mod workspace;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use toolroom_json::{Error, bail};
use toolroom_model::conversation::log::Log;
use toolroom_project::{Project, Source};

use crate::document::{Document, Trees, is_recording};
use crate::files;
use crate::files::{Stamp, at};
use crate::folder_lock::FolderLock;

pub(crate) use change::{change_folder, change_or_create};
pub use origins::OriginsChange;

pub const PROJECT_FILE: &str = "toolroom.json";
pub(crate) const RUNS_FOLDER: &str = "runs";
/// Where a document is saved.
const OWN_NAMES: [&str; 5] =
    [PROJECT_FILE, workspace::FILE, imported::FILE, sources::FILE, conversations::FOLDER];

#[derive(Default)]
pub struct Store {
    pub folder: PathBuf,
    known: ProjectFile,
    origins: origins::Known,
    conversations: conversations::Files,
    workspace: String,
    aside: aside::Aside,
}

/// `toolroom.json` as it was read or written, and what that meant.
#[derive(Clone, Default)]
pub struct ProjectFile {
    bytes: Vec<u8>,
    pub project: Project,
}

/// A project as it was read.
pub struct Opened {
    pub store: Store,
    pub document: Document,
    pub trees: Trees,
    pub notes: Vec<String>,
}

/// What someone else did to `toolroom.json`.
pub enum ExternalChange {
    Changed(Box<ProjectFile>),
    Unreadable(Error),
}

/// How the folder stands after a window has saved into it, or looked at it.
pub struct SaveReport {
    pub written: Result<(), Error>,
    /// The project as this store last read or wrote it.
    pub known: Project,
    pub outside: Option<ExternalChange>,
    pub outside_origins: Option<OriginsChange>,
    /// The name of the file that holds the window's version during a clash.
    pub aside: Option<String>,
}

/// The project folder that `path` is, or is the main file of.
pub fn folder_of(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    if path.is_dir() {
        Some(path)
    } else {
        path.parent().filter(|_| path.ends_with(PROJECT_FILE)).map(Path::to_owned)
    }
}

/// Whether `path` has the name of a file in which Toolroom saves a project.
pub(crate) fn is_project_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == PROJECT_FILE || name == imported::FILE || aside::is_aside(&name)
}

/// They differ once any file that a command may rewrite has changed.
pub fn stamps(folder: &Path) -> [Stamp; 3] {
    [PROJECT_FILE, imported::FILE, sources::FILE].map(|name| files::stamp(&folder.join(name)))
}

pub fn read_project(path: &Path) -> Result<(Project, Vec<String>), Error> {
    parse(path, &files::read_own(path).map_err(at(path))?)
}

/// Unlike opening the project, this refuses a `sources.json` that cannot be read.
pub(crate) fn read_sources(folder: &Path) -> Result<Vec<Source>, Error> {
    let opened = Store::open_without_conversations(folder)?;
    sources::read(folder).map(|_| opened.document.sources)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<(Project, Vec<String>), Error> {
    files::decode(bytes).and_then(|text| Project::parse(&text)).map_err(at(path))
}

pub(crate) fn require_project(folder: &Path) -> Result<(), Error> {
    if !folder.join(PROJECT_FILE).exists() {
        bail!("{} is not a project: it has no {PROJECT_FILE}", folder.display());
    }
    Ok(())
}

impl Store {
    /// Reads a project. This writes nothing, starts nothing and contacts nothing.
    pub fn open(folder: &Path) -> Result<Opened, Error> {
        Self::open_with(folder, conversations::ids(folder))
    }

    /// The same for a command that only reads, and needs no conversation but the one that was last on show.
    /// A recording's history belongs with its agent's tools and not with the project's, so it is never taken.
    pub(crate) fn open_as_shown(folder: &Path) -> Result<Opened, Error> {
        let (shown, mut ids) = (workspace::shown(folder), conversations::ids(folder));
        let shows_recording = shown.as_deref().is_some_and(is_recording);
        ids.retain(|id| !shows_recording && !is_recording(id));
        let first = ids.iter().position(|id| Some(id) == shown.as_ref()).unwrap_or(0);
        Self::open_with(folder, ids.drain(first..).take(1).collect())
    }

    fn open_with(folder: &Path, conversations: Vec<String>) -> Result<Opened, Error> {
        let mut opened = Self::open_without_conversations(folder)?;
        let Opened { store, document, trees, notes } = &mut opened;
        store.conversations = conversations::Files::read(folder, conversations, document, trees, notes);
        workspace::restore(folder, document, trees, notes);
        document.tidy(trees);
        store.workspace = workspace::text(document)?;
        for name in files::names_in(folder).into_iter().filter(|name| aside::is_aside(name)) {
            notes.push(format!(
                "{name} holds edits that clashed with a change made outside. Open it to see its tools."
            ));
        }
        Ok(opened)
    }

    fn open_without_conversations(folder: &Path) -> Result<Opened, Error> {
        require_project(folder)?;
        let path = folder.join(PROJECT_FILE);
        let bytes = files::read_own(&path).map_err(at(&path))?;
        let (project, mut notes) = parse(&path, &bytes)?;
        let mut document = Document { project, ..Document::default() };
        let origins = origins::Known::read(folder, &mut document, &mut notes);
        // Links that were worked out just now are no reason to save.
        let known = ProjectFile { bytes, project: document.project.clone() };
        let store = Self { folder: folder.to_owned(), known, origins, ..Self::default() };
        Ok(Opened { store, document, trees: Trees::new(), notes })
    }

    /// Saves what changed. If someone else has changed `toolroom.json`, this version goes to a file beside it.
    pub fn save(&mut self, document: &Document, trees: &Trees) -> SaveReport {
        self.report_after(|store| {
            if store.is_project_as_known() {
                store.save_project(&document.project)?;
                store.aside.remove()?;
            } else if store.known.project != document.project {
                store.aside.write(&store.folder, &document.project)?;
            }
            store.save_rest(document, trees)
        })
    }

    /// Finds what others have changed, and writes nothing.
    pub fn look(&mut self) -> SaveReport {
        self.report_after(|_| Ok(()))
    }

    /// Takes the files as they were reported for the last ones known.
    pub fn acknowledge(&mut self, project: Option<ProjectFile>, origins: Option<OriginsChange>) {
        if let Some(file) = project {
            self.known = file;
        }
        if let Some(change) = origins {
            self.origins = change.after;
        }
    }

    /// Writes over a `toolroom.json` that cannot be read, or brings back a folder that is gone.
    pub fn overwrite_project(&mut self, project: &Project) -> Result<(), Error> {
        if !self.folder.exists() {
            std::fs::create_dir_all(&self.folder).map_err(at(&self.folder))?;
            *self = Self { folder: self.folder.clone(), ..Self::default() };
        }
        let _lock = FolderLock::take(&self.folder)?;
        self.write_project(project)
    }

    fn report_after(&mut self, write: impl FnOnce(&mut Self) -> Result<(), Error>) -> SaveReport {
        let lock = self.folder.exists().then(|| FolderLock::take(&self.folder)).transpose();
        let written = lock.as_ref().map_err(Error::clone).and_then(|_| write(self));
        SaveReport {
            written,
            known: self.known.project.clone(),
            outside: self.project_change(),
            outside_origins: self.origins.outside_change(&self.folder),
            aside: self.aside.name(),
        }
    }

    fn is_project_as_known(&self) -> bool {
        files::read_own(&self.folder.join(PROJECT_FILE)).is_ok_and(|bytes| bytes == self.known.bytes)
    }

    fn project_change(&self) -> Option<ExternalChange> {
        let path = self.folder.join(PROJECT_FILE);
        let bytes = match files::read_own(&path) {
            Ok(bytes) if bytes == self.known.bytes => return None,
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Some(ExternalChange::Unreadable(at(&path)("It has been deleted or moved")));
            }
            Err(error) => return Some(ExternalChange::Unreadable(at(&path)(error))),
        };
        Some(parse(&path, &bytes).map_or_else(ExternalChange::Unreadable, |(project, _)| {
            ExternalChange::Changed(Box::new(ProjectFile { bytes, project }))
        }))
    }

    /// A file that says the same is left as it is laid out, and in its own format.
    fn save_project(&mut self, project: &Project) -> Result<(), Error> {
        if self.known.project == *project { Ok(()) } else { self.write_project(project) }
    }

    fn write_project(&mut self, project: &Project) -> Result<(), Error> {
        let text = project.to_text();
        files::replace(&self.folder.join(PROJECT_FILE), &text)?;
        self.known = ProjectFile { bytes: text.into_bytes(), project: project.clone() };
        Ok(())
    }

    /// The conversations, where the tools came from, the drafts and the selection.
    fn save_rest(&mut self, document: &Document, trees: &Trees) -> Result<(), Error> {
        self.conversations.save(&self.folder, document, trees)?;
        self.origins.save(&self.folder, document)?;
        let text = workspace::text(document)?;
        if text != self.workspace {
            workspace::write(&self.folder, &text)?;
            self.workspace = text;
        }
        Ok(())
    }
}

impl Opened {
    /// Whether the folder holds this document with these steps and nothing more. What is on show may differ.
    pub fn holds_only(&self, document: &Document, trees: &Trees) -> bool {
        let is_own = |name: &str| {
            OWN_NAMES.contains(&name) || [git::IGNORE_FILE, git::ATTRIBUTES_FILE].contains(&name)
        };
        let has_other_files = files::names_in(&self.store.folder).iter().any(|name| !is_own(name));
        let log = |trees: &Trees, id: &String| trees.get(id).map(|tree| Log::default().catch_up("", tree));
        !has_other_files
            && self.notes.is_empty()
            && *document == Document { selection: document.selection.clone(), ..self.document.clone() }
            && trees.keys().all(|id| log(trees, id) == log(&self.trees, id))
    }
}

#[cfg(test)]
mod tests {
    use toolroom_model::conversation::{Step, Tree};

    use super::*;

    #[test]
    fn a_command_takes_no_history_from_a_recording() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path();
        change_or_create(folder, |_, _| Ok(())).unwrap();
        let mut tree = Tree::default();
        tree.append(0, Step::question("Q"));
        std::fs::create_dir_all(folder.join(conversations::FOLDER)).unwrap();
        for id in ["recording.a", "tides"] {
            let file = folder.join(conversations::FOLDER).join(format!("{id}.jsonl"));
            std::fs::write(file, Log::default().catch_up(id, &tree)).unwrap();
        }
        let taken = |shown: &str| {
            std::fs::write(folder.join(workspace::FILE), format!(r#"{{"conversation": "{shown}"}}"#))
                .unwrap();
            let Opened { document, trees, .. } = Store::open_as_shown(folder).unwrap();
            let id = &document.conversation().id;
            (trees[id].newest() > 0).then(|| id.clone())
        };
        assert_eq!(taken("recording.a"), None);
        assert_eq!(["tides", "gone"].map(|shown| taken(shown).unwrap()), ["tides", "tides"]);
    }
}
