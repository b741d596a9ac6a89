//! A project's folder. It writes only what changed, and never over something that it has not read.

mod conversations;
mod workspace;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolroom_core::project::Project;
use toolroom_core::tool::Tool;
use toolroom_core::{Refusal, refuse};

use crate::document::{Document, Trees};
use crate::files::{self, at};

pub(crate) const PROJECT_FILE: &str = "toolroom.json";
/// Holds the window's version of the project while `toolroom.json` cannot be replaced.
pub(crate) const ASIDE_FILE: &str = "toolroom.unsaved.json";

/// The tools as they were imported, in the same format.
const IMPORTED_FILE: &str = "imported.json";

pub(crate) struct Store {
    pub(crate) folder: PathBuf,
    /// `toolroom.json` as it was last read or written, and what that meant.
    known: (Vec<u8>, Project),
    conversations: conversations::Files,
    workspace: String,
    imported: Arc<[Arc<Tool>]>,
    wrote_aside: bool,
}

/// A project as it was read.
pub(crate) struct Opened {
    pub(crate) store: Store,
    pub(crate) document: Document,
    pub(crate) trees: Trees,
    pub(crate) notes: Vec<String>,
}

/// What someone else did to `toolroom.json`.
pub(crate) enum Outside {
    Changed { bytes: Vec<u8>, project: Box<Project> },
    Unreadable(Refusal),
}

/// The project folder that `path` is, or is the main file of.
pub(crate) fn folder_of(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    if path.is_dir() {
        Some(path)
    } else {
        path.parent().filter(|_| path.ends_with(PROJECT_FILE)).map(Path::to_owned)
    }
}

fn parse(path: &Path, bytes: &[u8]) -> Result<(Project, Vec<String>), Refusal> {
    files::decode(bytes).and_then(|text| Project::parse(&text)).map_err(at(path))
}

impl Store {
    /// Reads a project. This writes nothing, starts nothing and contacts nothing.
    pub(crate) fn open(folder: &Path) -> Result<Opened, Refusal> {
        let path = folder.join(PROJECT_FILE);
        if !path.exists() {
            refuse!("{} is not a project: it has no {PROJECT_FILE}", folder.display());
        }
        let bytes = std::fs::read(&path).map_err(at(&path))?;
        let (project, mut notes) = parse(&path, &bytes)?;
        let mut document = Document { project: project.clone(), ..Document::default() };
        let imported = folder.join(IMPORTED_FILE);
        match std::fs::read(&imported).ok().map(|bytes| parse(&imported, &bytes)) {
            Some(Ok((project, _))) => document.imported = project.tools.into(),
            Some(Err(why)) => {
                notes.push(format!("{why}. What has changed since the import cannot be shown."))
            }
            None => {}
        }
        let mut trees = Trees::new();
        let conversations = conversations::Files::read(folder, &mut document, &mut trees, &mut notes);
        workspace::restore(folder, &mut document, &mut trees, &mut notes);
        document.tidy(&mut trees);
        if folder.join(ASIDE_FILE).exists() {
            notes.push(format!(
                "{ASIDE_FILE} holds edits that clashed with a change made outside. Open it to see its tools."
            ));
        }
        let workspace = workspace::text(&document)?;
        let store = Self {
            folder: folder.to_owned(),
            known: (bytes, project),
            imported: document.imported.clone(),
            conversations,
            workspace,
            wrote_aside: false,
        };
        Ok(Opened { store, document, trees, notes })
    }

    /// Writes a new project into `folder`, which may hold other things but no project.
    pub(crate) fn create(folder: &Path, document: &Document, trees: &Trees) -> Result<Self, Refusal> {
        if folder.join(PROJECT_FILE).exists() {
            refuse!("{} already holds a project. Choose another folder", folder.display());
        }
        std::fs::create_dir_all(folder).map_err(at(folder))?;
        let (known, conversations, workspace, imported) = Default::default();
        let mut store = Self {
            folder: std::path::absolute(folder).map_err(at(folder))?,
            known,
            imported,
            conversations,
            workspace,
            wrote_aside: false,
        };
        store.overwrite_project(&document.project)?;
        store.save_rest(document, trees)?;
        Ok(store)
    }

    pub(crate) fn outside_change(&self) -> Option<Outside> {
        let path = self.folder.join(PROJECT_FILE);
        let bytes = match std::fs::read(&path) {
            Ok(bytes) if bytes == self.known.0 => return None,
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Some(Outside::Unreadable(at(&path)("It has been deleted or moved")));
            }
            Err(error) => return Some(Outside::Unreadable(at(&path)(error))),
        };
        Some(parse(&path, &bytes).map_or_else(Outside::Unreadable, |(project, _)| Outside::Changed {
            bytes,
            project: Box::new(project),
        }))
    }

    /// Takes the file as it now is for the last one known.
    pub(crate) fn acknowledge(&mut self, bytes: Vec<u8>, project: Project) {
        self.known = (bytes, project);
    }

    pub(crate) fn has_saved(&self, project: &Project) -> bool {
        self.known.1 == *project
    }

    /// The caller has seen that there is no outside change. A file that says the same is left as it is laid out.
    pub(crate) fn save_project(&mut self, project: &Project) -> Result<(), Refusal> {
        if !self.has_saved(project) {
            self.overwrite_project(project)?;
        }
        if std::mem::take(&mut self.wrote_aside) {
            let aside = self.folder.join(ASIDE_FILE);
            std::fs::remove_file(&aside)
                .or_else(|error| if aside.exists() { Err(at(&aside)(error)) } else { Ok(()) })?;
        }
        Ok(())
    }

    pub(crate) fn overwrite_project(&mut self, project: &Project) -> Result<(), Refusal> {
        if !self.folder.exists() {
            std::fs::create_dir_all(&self.folder).map_err(at(&self.folder))?;
            (self.conversations, self.workspace, self.imported) = Default::default();
        }
        let text = project.to_text();
        files::replace(&self.folder.join(PROJECT_FILE), &text)?;
        self.known = (text.into_bytes(), project.clone());
        Ok(())
    }

    pub(crate) fn save_aside(&mut self, project: &Project) -> Result<(), Refusal> {
        let (path, text) = (self.folder.join(ASIDE_FILE), project.to_text());
        // Writing wakes the watcher, which would lead here again.
        if !self.has_saved(project) && std::fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            files::replace(&path, &text)?;
            self.wrote_aside = true;
        }
        Ok(())
    }

    /// The conversations, the drafts and the place.
    pub(crate) fn save_rest(&mut self, document: &Document, trees: &Trees) -> Result<(), Refusal> {
        self.conversations.save(&self.folder, document, trees)?;
        if self.imported != document.imported {
            let mut project = Project::default();
            project.tools = document.imported.to_vec();
            files::replace(&self.folder.join(IMPORTED_FILE), &project.to_text())?;
            self.imported = document.imported.clone();
        }
        let text = workspace::text(document)?;
        if text != self.workspace {
            files::replace(&self.folder.join(workspace::FILE), &text)?;
            self.workspace = text;
        }
        Ok(())
    }
}
