//! What the command line calls INPUT: a project folder, a file that can be imported, or `-`.

mod log;
mod repeats;
mod several;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolroom_capture::logs::Taken;
use toolroom_cycle::stepping::Cursor;
use toolroom_dialect::pasted::Repairs;
use toolroom_formats::import::{Imported, Places, as_json, import, import_with_files};
use toolroom_json::{Error, ErrorKind, bail, names};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation;
use toolroom_model::conversation::{Next, Step, Tree};
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::Tool;
use toolroom_project::{Clash, Project, Rename, Source};

use crate::document::{Document, Trees, recorded_id, title_for};
use crate::reader::ToolCommand;
use crate::recording::without_private_text;
use crate::store::{PROJECT_FILE, Store, change_folder, change_or_create};
use crate::{files, store};

pub use log::Log;
pub use several::{Several, add_imports};

/// A project, from wherever it came.
pub struct Input {
    pub project: Project,
    /// Whether it was read from a project folder.
    pub is_folder: bool,
    /// A request's history as it came. A project's may rightly stand between a call and its result, so it has none.
    pub written: Vec<Arc<Step>>,
    pub repairs: Repairs,
    /// For a project, its tools as they were imported.
    pub imported: Arc<[Arc<Tool>]>,
    /// For a project, the latest renames that were made in the window.
    pub renames: Arc<Vec<Rename>>,
    pub notes: Vec<String>,
    /// See [`Imported::left_out`].
    pub left_out: Vec<String>,
    /// The conversation that was last open, or a request's history.
    conversation: (Cursor, Tree),
}

impl Input {
    pub fn read(path: &Path, from: Option<Dialect>) -> Result<Self, Error> {
        if let Some(folder) = store::folder_of(path) {
            let mut opened = Store::open_as_shown(&folder)?;
            let shown = opened.document.conversation().clone();
            let conversation = (shown.cursor, opened.trees.remove(&shown.id).unwrap_or_default());
            return Ok(Self {
                project: opened.document.project,
                is_folder: true,
                written: Vec::new(),
                repairs: Repairs::default(),
                imported: opened.document.imported,
                renames: opened.document.renames,
                notes: opened.notes,
                left_out: Vec::new(),
                conversation,
            });
        }
        import_file(path, from).map(Self::of)
    }

    pub fn of(Imported { project, steps, notes, left_out, repairs, .. }: Imported) -> Self {
        let (mut tree, written) = (Tree::default(), steps.iter().cloned().map(Arc::new).collect());
        let cursor = Cursor::replay(&mut tree, steps, &own_setup(&project));
        Self {
            project,
            is_folder: false,
            written,
            repairs,
            imported: Arc::default(),
            renames: Arc::default(),
            notes,
            left_out,
            conversation: (cursor, tree),
        }
    }

    /// `provider` and `model` override the input's own.
    pub fn setup(&self, models: &Models, provider: Option<Provider>, model: Option<&str>) -> Setup {
        self.project.setup(models, provider, model)
    }

    /// The history of the next request, as the window's footer counts it. A `question` follows a request's
    /// history; in a project it starts a conversation of its own.
    pub fn history(&self, setup: &Arc<Setup>, question: Option<&str>) -> Result<Vec<Arc<Step>>, Error> {
        let (cursor, tree) = &self.conversation;
        let Some(question) = question else { return Ok(cursor.history(tree, setup)) };
        if question.trim().is_empty() {
            bail!("The question is empty");
        }
        let mut steps = if self.is_folder { Vec::new() } else { tree.steps(cursor.at()) };
        if let Next::Results(_) = conversation::next(&steps) {
            bail!("The request ends with calls that have no results, so no question can follow yet");
        }
        steps.push(Arc::new(Step::question(question)));
        Ok(steps)
    }
}

/// What a file or a paste holds.
pub enum Opened {
    Tools(Box<Imported>),
    Log(Log),
    /// A source file, whose tools only a run can give.
    Code(ToolCommand),
}

/// Reads anything importable but a log, a project included.
pub fn import_file(path: &Path, from: Option<Dialect>) -> Result<Imported, Error> {
    match open_file(path, from)? {
        Opened::Tools(imported) => Ok(*imported),
        Opened::Code(reader) => Err(reader.needs_permission().within(path.display())),
        Opened::Log(log) => {
            bail!("{}: This is {}. Import it into a project first", path.display(), log.format_name())
        }
    }
}

pub fn open_file(path: &Path, from: Option<Dialect>) -> Result<Opened, Error> {
    let path = &file_of(path);
    if store::is_project_file(path)
        && let Ok((project, notes)) = store::read_project(path)
    {
        return Ok(Opened::Tools(Box::new(Imported { project, notes, ..Imported::default() })));
    }
    if let Some(log) = Log::in_file(path) {
        return Ok(Opened::Log(log));
    }
    let text = files::read_text(path)?;
    let beside = |relative: &str| read_beside(path, relative);
    let read_tools = || import_with_files(&text, from, (path != Path::new("-")).then_some(&beside));
    match (log_or_tools(&text, read_tools), source_at(path)) {
        // A request or a set of checks is not where its tools are defined.
        (Ok(Opened::Tools(imported)), Some(source))
            if imported.steps.is_empty() && imported.project.checks.is_empty() =>
        {
            Ok(Opened::Tools(Box::new(imported.coming_from(source))))
        }
        (Err(why), _) => {
            ToolCommand::of_file(path).map(Opened::Code).ok_or_else(|| why.within(path.display()))
        }
        (opened, _) => opened,
    }
}

/// Standard input and a pipe cannot be read again, so they are no source.
pub fn source_at(path: &Path) -> Option<Source> {
    let path = dunce::canonicalize(path)
        .ok()
        .filter(|real| (real.is_file() || real.is_dir()) && path != Path::new("-"))?;
    Some(Source { name: path.file_name()?.to_str()?.to_owned(), path: Some(path), ..Source::default() })
}

pub fn open_text(text: &str) -> Result<Opened, Error> {
    log_or_tools(text, || import(text, None))
}

fn log_or_tools(text: &str, read_tools: impl FnOnce() -> Result<Imported, Error>) -> Result<Opened, Error> {
    if let Some(log) = Log::in_text(text) {
        return Ok(Opened::Log(log));
    }
    match read_tools() {
        // A log that was printed by Python, or copied with its fence, is not JSON as it stands.
        Err(why) if why.kind == ErrorKind::Invalid => {
            as_json(text).and_then(|json| Log::in_text(&json)).map(Opened::Log).ok_or(why)
        }
        imported => Ok(Opened::Tools(Box::new(imported?))),
    }
}

/// The text of a file in the folder of `document`. A symbolic link may not lead out of that folder.
fn read_beside(document: &Path, relative: &str) -> Result<String, Error> {
    let folder =
        std::path::absolute(document).and_then(|document| dunce::canonicalize(document.with_file_name("")));
    match folder.and_then(|folder| Ok((dunce::canonicalize(folder.join(relative))?, folder))) {
        Ok((file, folder)) if file.starts_with(&folder) && file.is_file() => files::read_text(&file),
        Ok(_) => bail!("it is not a file inside the document's folder"),
        Err(error) => bail!("{}", error.kind()),
    }
}

/// Makes a project in `folder`, or adds to the one there. Gives how many tools were taken, and notes.
pub fn import_into(
    imports: Vec<Imported>,
    clash: Clash,
    folder: &Path,
) -> Result<(usize, Vec<String>), Error> {
    let imports = repeats::without_those_in(folder, imports)?;
    change_or_create(folder, |document, trees| add_imports(document, trees, imports, clash))
}

/// The same for what was picked from a log, and for the `others` that came with it. Gives what was added, in words,
/// and notes.
pub fn import_log_into(
    mut taken: Taken,
    others: Vec<Imported>,
    clash: Clash,
    folder: &Path,
) -> Result<(String, Vec<String>), Error> {
    let others = repeats::without_those_in(folder, others)?;
    let added =
        change_or_create(folder, |document, trees| add_log(document, trees, &mut taken, others, clash))?;
    store::recordings::add(folder, &taken).map(|()| added)
}

/// Fixes `project`, which was read from `path`, and saves it there. `fix` and this give how many fixes were made.
/// A project's folder is fixed as it is by now. Of any other file, only the schemas that differ are touched.
pub fn fix_in_place(
    path: &Path,
    project: &mut Project,
    fix: impl FnOnce(&mut Project) -> usize,
) -> Result<usize, Error> {
    if let Some(folder) = store::folder_of(path) {
        return change_folder(&folder, |document, _| {
            let count = fix(&mut document.project);
            project.clone_from(&document.project);
            Ok(count)
        });
    }
    let read = project.clone();
    let count = fix(project);
    if count > 0 {
        save_fixed(path, &read, project)?;
    }
    Ok(count)
}

fn save_fixed(path: &Path, read: &Project, fixed: &Project) -> Result<(), Error> {
    let text = std::fs::read_to_string(path).ok();
    let body = text.as_deref().map(|text| text.trim_start_matches('\u{feff}'));
    let (Some(text), Some(body), Some(places)) = (&text, body, body.and_then(Places::of)) else {
        bail!("Only a project or a JSON file in UTF-8 can be fixed in place. Import it into a project first");
    };
    files::replace(
        path,
        &format!("{}{}", &text[..text.len() - body.len()], places.with_schemas(read, fixed)?),
    )
}

/// The file that holds the tools of `path`.
pub fn file_of(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(PROJECT_FILE) } else { path.to_owned() }
}

pub fn new_document(
    Imported { project, steps, notes, source, .. }: Imported,
) -> Result<(Document, Trees, Vec<String>), Error> {
    let (mut document, mut trees) = (Document::default(), Trees::new());
    add_history(&mut document, &mut trees, steps, &project);
    document.links().take(
        source.as_ref(),
        &Project { checks: Vec::new(), ..project.clone() },
        Clash::Rename,
    )?;
    document.project = Project { tools: std::mem::take(&mut document.project.tools), ..project };
    document.project.take_ids_from(&Project::default());
    document.selection.tool = document.project.tools.first().map(|tool| tool.id);
    document.tidy(&mut trees);
    Ok((document, trees, notes))
}

/// Adds the tools and the history. The rest of a request is taken only by a project that has nothing yet.
pub fn add_import(
    document: &mut Document,
    trees: &mut Trees,
    Imported { project, steps, mut notes, source, .. }: Imported,
    clash: Clash,
) -> Result<(usize, Vec<String>), Error> {
    if document.project == Project::default() {
        document.project = project.without_tools();
    } else if ![Project::default(), document.project.without_tools()].contains(&project.without_tools()) {
        notes.push(
            "The project keeps its own model, system prompt and settings; those of the import are left out."
                .to_owned(),
        );
    }
    let (taken, about_names) = document.links().take(source.as_ref(), &project, clash)?;
    notes.extend(about_names);
    document.selection.tool = taken.first().map(|tool| tool.id).or(document.selection.tool);
    match repeats::conversation_with(document, trees, &steps, &project) {
        Some(id) => {
            document.selection.conversation = id;
            notes.push(repeats::ALREADY_HERE.to_owned());
        }
        None => add_history(document, trees, steps, &project),
    }
    Ok((taken.len(), notes))
}

/// Adds the `others` that came with a log and then its tools, and shows its last conversation. Gives what was added,
/// in words, and notes. The recording itself is written by [`store::recordings::add`].
pub fn add_log(
    document: &mut Document,
    trees: &mut Trees,
    Taken { imported, id, recording, repeated, .. }: &mut Taken,
    others: Vec<Imported>,
    clash: Clash,
) -> Result<(String, Vec<String>), Error> {
    let (tools_of_others, mut notes) = add_imports(document, trees, others, clash)?;
    let (mut imported, conversations) = (std::mem::take(imported), recording.conversations());
    // A log repeats the project's own tools as a matter of course, so that gets no note. One that has been imported
    // before has had its say on those that differ.
    let is_repeat = conversations.is_empty() && clash == Clash::Rename;
    let mut differs = document.project.differs_from(&imported.project.tools).into_iter();
    imported.project.tools.retain(|_| differs.next().flatten().is_none_or(|differs| differs && !is_repeat));
    imported.project = without_private_text(imported.project);
    let (tools, own_notes) = add_import(document, trees, imported, clash)?;
    notes.extend(own_notes);
    if *repeated > 0 {
        notes.push(format!(
            "Left out {} that the project already has.",
            names::counted(*repeated, "conversation")
        ));
    }
    if let Some((number, last)) = conversations.iter().enumerate().next_back() {
        document.open_recorded(trees, id, number, last);
        document.selection.conversation = recorded_id(id, number);
    }
    let added = [(conversations.len(), "conversation"), (tools_of_others + tools, "tool")]
        .map(|(count, what)| names::counted(count, what));
    Ok((added.join(" and "), notes))
}

fn add_history(document: &mut Document, trees: &mut Trees, steps: Vec<Step>, project: &Project) {
    if !steps.is_empty() {
        document.start_conversation(trees, &title_for(&steps), Some((steps, &own_setup(project))));
    }
}

pub(crate) fn own_setup(project: &Project) -> Arc<Setup> {
    Arc::new(project.setup(&Models::with(&[]), None, None))
}
