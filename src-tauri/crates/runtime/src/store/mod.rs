//! A project's folder. It writes only what changed, and never over something that it has not read.

mod aside;
mod conversations;
mod imported;
mod sources;
mod workspace;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolroom_json::{Error, bail};
use toolroom_model::conversation::log::Log;
use toolroom_model::tool::Tool;
use toolroom_project::{Project, Source};

use crate::document::{Document, Trees};
use crate::files;
use crate::files::at;

pub(crate) use conversations::{SingleConversation, has_recordings};
pub(crate) use sources::read as read_sources;

pub const PROJECT_FILE: &str = "toolroom.json";
pub(crate) const RUNS_FOLDER: &str = "runs";

/// A new project gets these, unless its folder has its own. A review then shows each edit once.
const GIT_FILES: [(&str, &str); 2] = [
    (".gitignore", "/workspace.json\n/workspace.other.json\n/toolroom.unsaved*.json\n"),
    (".gitattributes", "/imported.json linguist-generated\n"),
];

pub struct Store {
    pub folder: PathBuf,
    /// `toolroom.json` as it was last read or written, and what that meant.
    known: (Vec<u8>, Project),
    conversations: conversations::Files,
    workspace: String,
    imported: Arc<[Arc<Tool>]>,
    sources: Vec<Source>,
    aside: aside::Aside,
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
    Changed { bytes: Vec<u8>, project: Box<Project> },
    Unreadable(Error),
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

/// Whatever Toolroom saved it opens again, so the limit on the size of an input does not apply.
pub fn read_project(path: &Path) -> Result<(Project, Vec<String>), Error> {
    parse(path, &std::fs::read(path).map_err(at(path))?)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<(Project, Vec<String>), Error> {
    files::decode(bytes).and_then(|text| Project::parse(&text)).map_err(at(path))
}

impl Store {
    /// Reads a project. This writes nothing, starts nothing and contacts nothing.
    pub fn open(folder: &Path) -> Result<Opened, Error> {
        let path = folder.join(PROJECT_FILE);
        if !path.exists() {
            bail!("{} is not a project: it has no {PROJECT_FILE}", folder.display());
        }
        let bytes = std::fs::read(&path).map_err(at(&path))?;
        let (project, mut notes) = parse(&path, &bytes)?;
        let mut document = Document { project: project.clone(), ..Document::default() };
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
        let mut trees = Trees::new();
        let conversations = conversations::Files::read(folder, &mut document, &mut trees, &mut notes);
        workspace::restore(folder, &mut document, &mut trees, &mut notes);
        document.tidy(&mut trees);
        for name in files::names_in(folder).into_iter().filter(|name| aside::is_aside(name)) {
            notes.push(format!(
                "{name} holds edits that clashed with a change made outside. Open it to see its tools."
            ));
        }
        let workspace = workspace::text(&document)?;
        let store = Self {
            folder: folder.to_owned(),
            known: (bytes, project),
            imported: document.imported.clone(),
            sources: document.sources.clone(),
            conversations,
            workspace,
            aside: Default::default(),
        };
        Ok(Opened { store, document, trees, notes })
    }

    /// Writes a new project into `folder`, which may hold other things but no project.
    pub fn create(folder: &Path, document: &Document, trees: &Trees) -> Result<Self, Error> {
        if folder.join(PROJECT_FILE).exists() {
            bail!("{} already holds a project. Choose another folder", folder.display());
        }
        if workspace::read(folder).is_err() {
            return Err(in_the_way(folder, workspace::FILE));
        }
        std::fs::create_dir_all(folder).map_err(at(folder))?;
        let (known, conversations, workspace, imported, sources) = Default::default();
        let mut store = Self {
            folder: std::path::absolute(folder).map_err(at(folder))?,
            known,
            imported,
            sources,
            conversations,
            workspace,
            aside: Default::default(),
        };
        store.overwrite_project(&document.project)?;
        store.save_rest(document, trees)?;
        for (name, text) in GIT_FILES.into_iter().filter(|(name, _)| !folder.join(name).exists()) {
            files::replace(&folder.join(name), text)?;
        }
        Ok(store)
    }

    /// Writes the project into `folder`, with the runs and whatever else its old folder has that is not in the document.
    pub fn copy(
        old: Option<&Path>,
        folder: &Path,
        document: &Document,
        trees: &Trees,
    ) -> Result<Self, Error> {
        let is_taken =
            |name: &&str| folder.join(name).is_file() || !files::names_in(&folder.join(name)).is_empty();
        let taken =
            [workspace::FILE, imported::FILE, conversations::FOLDER, RUNS_FOLDER].into_iter().find(is_taken);
        if let Some(name) = taken.filter(|_| !folder.join(PROJECT_FILE).exists()) {
            return Err(in_the_way(folder, name));
        }
        let store = Self::create(folder, document, trees)?;
        if let Some(old) = old {
            files::copy_folder(&old.join(RUNS_FOLDER), &folder.join(RUNS_FOLDER), |_| true)?;
            conversations::copy_unopened(old, folder, trees)?;
        }
        Ok(store)
    }

    pub fn outside_change(&self) -> Option<ExternalChange> {
        let path = self.folder.join(PROJECT_FILE);
        let bytes = match std::fs::read(&path) {
            Ok(bytes) if bytes == self.known.0 => return None,
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Some(ExternalChange::Unreadable(at(&path)("It has been deleted or moved")));
            }
            Err(error) => return Some(ExternalChange::Unreadable(at(&path)(error))),
        };
        Some(parse(&path, &bytes).map_or_else(ExternalChange::Unreadable, |(project, _)| {
            ExternalChange::Changed { bytes, project: Box::new(project) }
        }))
    }

    /// Takes the file as it now is for the last one known.
    pub fn acknowledge(&mut self, bytes: Vec<u8>, project: Project) {
        self.known = (bytes, project);
    }

    pub fn has_saved(&self, project: &Project) -> bool {
        self.known.1 == *project
    }

    /// The caller has seen that there is no outside change. A file that says the same is left as it is laid out.
    pub fn save_project(&mut self, project: &Project) -> Result<(), Error> {
        if !self.has_saved(project) {
            self.overwrite_project(project)?;
        }
        self.aside.remove()
    }

    pub fn overwrite_project(&mut self, project: &Project) -> Result<(), Error> {
        if !self.folder.exists() {
            std::fs::create_dir_all(&self.folder).map_err(at(&self.folder))?;
            (self.conversations, self.workspace, self.imported, self.sources) = Default::default();
        }
        let text = project.to_text();
        files::replace(&self.folder.join(PROJECT_FILE), &text)?;
        self.known = (text.into_bytes(), project.clone());
        Ok(())
    }

    pub fn save_aside(&mut self, project: &Project) -> Result<(), Error> {
        if self.has_saved(project) { Ok(()) } else { self.aside.write(&self.folder, project) }
    }

    /// The name of the file that holds the window's version during a clash.
    pub fn aside_name(&self) -> Option<String> {
        self.aside.name()
    }

    /// The conversations, the drafts and the selection.
    pub fn save_rest(&mut self, document: &Document, trees: &Trees) -> Result<(), Error> {
        self.conversations.save(&self.folder, document, trees)?;
        if self.imported != document.imported {
            imported::write(&self.folder, &self.imported, &document.imported)?;
            self.imported = document.imported.clone();
        }
        if self.sources != document.sources {
            sources::write(&self.folder, &self.sources, &document.sources)?;
            self.sources.clone_from(&document.sources);
        }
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
        let has_other_files = files::names_in(&self.store.folder).iter().any(|name| {
            ![PROJECT_FILE, imported::FILE, sources::FILE, workspace::FILE, conversations::FOLDER]
                .contains(&&**name)
                && GIT_FILES.iter().all(|(own, _)| own != name)
        });
        let log = |trees: &Trees, id: &String| trees.get(id).map(|tree| Log::default().catch_up("", tree));
        !has_other_files
            && self.notes.is_empty()
            && *document == Document { selection: document.selection.clone(), ..self.document.clone() }
            && trees.keys().all(|id| log(trees, id) == log(&self.trees, id))
    }
}

fn in_the_way(folder: &Path, name: &str) -> Error {
    Error::new(format!(
        "{} already has `{name}`, which a project would replace or take for its own. Choose another folder",
        folder.display()
    ))
}
