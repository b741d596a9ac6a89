//! What the command line calls INPUT: a project folder, a file that can be imported, or `-`.

use std::path::Path;
use std::sync::Arc;

use toolroom_core::catalog::Models;
use toolroom_core::conversation::{self, Cursor, Next, Step, Tree};
use toolroom_core::dialect::Dialect;
use toolroom_core::import::{Imported, import};
use toolroom_core::project::Project;
use toolroom_core::request::{Provider, Setup};
use toolroom_core::{Refusal, refuse};

use crate::document::{Document, Trees, title_for};
use crate::files::{self, at};
use crate::store::{self, PROJECT_FILE, Store};

/// A project, from wherever it came.
pub struct Input {
    pub project: Project,
    /// Whether it was read from a project folder.
    is_folder: bool,
    pub notes: Vec<String>,
    /// The conversation that was last open, or a request's history.
    conversation: (Cursor, Tree),
}

impl Input {
    pub fn read(path: &Path, from: Option<Dialect>) -> Result<Self, Refusal> {
        if let Some(folder) = store::folder_of(path) {
            let mut opened = Store::open(&folder)?;
            let shown = opened.document.conversation().clone();
            let conversation = (shown.cursor, opened.trees.remove(&shown.id).unwrap_or_default());
            return Ok(Self {
                project: opened.document.project,
                is_folder: true,
                notes: opened.notes,
                conversation,
            });
        }
        let Imported { project, steps, notes } = import_file(path, from)?;
        let mut tree = Tree::default();
        let cursor = Cursor::replay(&mut tree, steps, &own_setup(&project));
        Ok(Self { project, is_folder: false, notes, conversation: (cursor, tree) })
    }

    /// `provider` and `model` override the input's own.
    pub fn setup(&self, models: &Models, provider: Option<Provider>, model: Option<&str>) -> Setup {
        Setup::of(&self.project, models, provider, model)
    }

    /// The history of the next request, as the window's footer counts it. A `question` follows a request's
    /// history; in a project it starts a conversation of its own.
    pub fn history(&self, setup: &Arc<Setup>, question: Option<&str>) -> Result<Vec<Arc<Step>>, Refusal> {
        let (cursor, tree) = &self.conversation;
        let Some(question) = question else { return Ok(cursor.history(tree, setup)) };
        if question.trim().is_empty() {
            refuse!("The question is empty");
        }
        let mut steps = if self.is_folder { Vec::new() } else { tree.steps(cursor.at()) };
        if let Next::Results(_) = conversation::next(&steps) {
            refuse!("The request ends with calls that have no results, so no question can follow yet");
        }
        steps.push(Arc::new(Step::Message { text: question.into() }));
        Ok(steps)
    }
}

/// Reads anything importable, a project included.
pub(crate) fn import_file(path: &Path, from: Option<Dialect>) -> Result<Imported, Refusal> {
    let in_folder = path.is_dir().then(|| path.join(PROJECT_FILE));
    let path = in_folder.as_deref().unwrap_or(path);
    import(&files::read_text(path)?, from).map_err(at(path))
}

/// Makes a project in `folder`, or adds to the one there. Gives how many tools were added, and notes.
pub fn import_into(
    path: &Path,
    from: Option<Dialect>,
    folder: &Path,
) -> Result<(usize, Vec<String>), Refusal> {
    let imported = import_file(path, from)?;
    if !folder.join(PROJECT_FILE).exists() {
        let (document, trees, notes) = new_document(imported);
        Store::create(folder, &document, &trees)?;
        return Ok((document.project.tools.len(), notes));
    }
    let store::Opened { mut store, mut document, mut trees, .. } = Store::open(folder)?;
    let before = document.project.tools.len();
    let notes = add_import(&mut document, &mut trees, imported)?;
    if store.outside_change().is_some() {
        refuse!("{} changed during the import. Try again", folder.display());
    }
    store.save_project(&document.project)?;
    store.save_rest(&document, &trees)?;
    Ok((document.project.tools.len() - before, notes))
}

pub(crate) fn new_document(Imported { project, steps, notes }: Imported) -> (Document, Trees, Vec<String>) {
    let (mut document, mut trees) = (Document::default(), Trees::new());
    document.place.tool = project.tools.first().map(|tool| tool.id);
    add_history(&mut document, &mut trees, steps, &project);
    document.project = project;
    document.tidy(&mut trees);
    (document, trees, notes)
}

/// Adds the tools and the history. The rest of a request is taken only by a project that has nothing yet.
pub(crate) fn add_import(
    document: &mut Document,
    trees: &mut Trees,
    Imported { project, steps, mut notes }: Imported,
) -> Result<Vec<String>, Refusal> {
    let first_new = document.project.tools.len();
    if document.project == Project::default() {
        document.project = project.clone();
    } else {
        notes.extend(document.project.add_tools(&project.tools)?);
        if ![Project::default(), document.project.without_tools()].contains(&project.without_tools()) {
            notes.push("The project keeps its own model, system prompt and settings; those of the import are left out.".to_owned());
        }
    }
    document.place.tool = document.project.tools.get(first_new).map(|tool| tool.id).or(document.place.tool);
    add_history(document, trees, steps, &project);
    Ok(notes)
}

fn add_history(document: &mut Document, trees: &mut Trees, steps: Vec<Step>, project: &Project) {
    if !steps.is_empty() {
        document.start_conversation(trees, &title_for(&steps), Some((steps, &own_setup(project))));
    }
}

pub(crate) fn own_setup(project: &Project) -> Arc<Setup> {
    Arc::new(Setup::of(project, &Models::with(&[]), None, None))
}
