//! The Design view: changes to the tools and to the project's settings.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use toolroom_formats::import::Imported;
use toolroom_json::{Error, ErrorKind, bail, names};
use toolroom_model::tool::ToolId;
use toolroom_project::{Clash, Edited, ProjectEdit, ToolEdit};
use toolroom_runtime::document::{Document, ViewName};
use toolroom_runtime::input::Opened;
use toolroom_runtime::{files, input};
use toolroom_schema::arguments::ArgumentEdit;
use toolroom_schema::{SchemaEdit, arguments};

use super::findings::PastedRequest;
use super::logs::{self, LogIntent};
use super::{OpenProject, preview, sources};
use crate::app::{App, connections};

/// Each of these is one change for undo.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DesignIntent {
    Project {
        edit: ProjectEdit,
    },
    /// For the connection that replies, or else for the project.
    SetModel {
        model: String,
    },
    /// The JSON tab's whole text, whether or not it is JSON yet.
    TypeJson {
        tool: ToolId,
        text: String,
    },
    DiscardJson {
        tool: ToolId,
    },
    TryArguments {
        tool: ToolId,
        edit: ArgumentEdit,
    },
    ImportText {
        text: String,
    },
    ImportFile {
        path: PathBuf,
    },
    /// Takes the tools at these positions of the import on show.
    ImportPicked {
        picked: Vec<usize>,
        clash: Clash,
    },
    Log {
        intent: LogIntent,
    },
    /// Makes the change on show.
    Accept,
}

pub(crate) fn handle(
    project: &mut OpenProject,
    app: &mut App,
    intent: DesignIntent,
) -> Result<Edited, Error> {
    project.edit_field(intent.field(), |project| {
        let document = &mut project.document;
        match intent {
            DesignIntent::Project { edit } => return edit_project(document, &edit),
            DesignIntent::SetModel { model } => set_model(document, app, model.trim())?,
            DesignIntent::TypeJson { tool, text } => type_json(document, tool, text),
            DesignIntent::DiscardJson { tool } => document.tool_draft(tool).discard_json(),
            DesignIntent::TryArguments { tool, edit } => {
                let draft = document.tool_draft(tool);
                draft.arguments = edit.apply(&draft.arguments)?.into();
            }
            DesignIntent::ImportText { text } => match input::open_text(&text) {
                Err(why) if why.kind == ErrorKind::ClientConfig => {
                    project.preview = Some(preview::of_client_config(app, &text, None)?);
                }
                opened => return offer(project, app, opened?),
            },
            DesignIntent::ImportFile { path } => match input::open_file(&path, None) {
                Err(why) if why.kind == ErrorKind::ClientConfig => {
                    project.preview =
                        Some(preview::of_client_config(app, &files::read_text(&path)?, Some(&path))?);
                }
                Ok(Opened::Code(_)) => sources::open_code(project, app, &path)?,
                opened => return offer(project, app, opened?),
            },
            DesignIntent::ImportPicked { picked, clash } => {
                let chosen = preview::picked_import(project, &picked)?;
                return add_import(project, app, chosen, clash).inspect(|_| project.preview = None);
            }
            DesignIntent::Log { intent } => logs::handle(project, intent)?,
            DesignIntent::Accept => {
                let changed = preview::proposed_project(project, project.preview.as_ref())?;
                project.document.replace_project(changed);
                project.preview = None;
                return Ok(Edited { notice: Some("The change is made.".to_owned()), ..Edited::default() });
            }
        }
        Ok(Edited::default())
    })
}

fn edit_project(document: &mut Document, edit: &ProjectEdit) -> Result<Edited, Error> {
    if let ProjectEdit::Tool { tool, edit: ToolEdit::Schema { .. } | ToolEdit::Definition { .. } } = edit {
        let draft = document.tool_draft(*tool);
        if draft.unapplied.is_some() {
            bail!("The JSON tab has unfinished text. Fix it or discard it first");
        }
        draft.discard_json();
    }
    if let ProjectEdit::Tool { tool, edit: ToolEdit::Schema { edit: SchemaEdit::Infer { sample } } } = edit {
        document.tool_draft(*tool).arguments = arguments::first_in(sample)?.into();
    }
    let Document { project, selection, .. } = document;
    let shown = project.tools.iter().position(|tool| Some(tool.id) == selection.tool);
    let edited = project.apply(edit)?;
    if edited.tool.is_some() {
        (selection.view, selection.tool) = (ViewName::Design, edited.tool);
    } else if let Some(index) = shown.filter(|_| selection.tool.and_then(|id| project.tool(id)).is_none()) {
        // The tool on show was deleted, so the one that took its place is shown.
        selection.tool = project.tools.get(index).or(project.tools.last()).map(|tool| tool.id);
    }
    Ok(edited)
}

fn set_model(document: &mut Document, app: &mut App, model: &str) -> Result<(), Error> {
    if model.is_empty() {
        bail!("Give the model's id");
    }
    if let Some(id) = app.preferences().replier().map(|connection| connection.id.clone()) {
        return connections::set_model(app, &id, model);
    }
    let project = &mut document.project;
    project.model = Some(model.to_owned());
    project.dialect.take_if(|dialect| !dialect.suits(model));
    Ok(())
}

/// Text that cannot be applied yet is kept, and the tool stays as it was.
fn type_json(document: &mut Document, tool: ToolId, text: String) {
    let json = Some(Arc::from(text.as_str()));
    let edit = match document.project.tool(tool).and_then(|tool| tool.provided.as_ref()) {
        Some(_) => ToolEdit::Definition { edit: ArgumentEdit::Replace { text } },
        None => ToolEdit::Schema { edit: SchemaEdit::Replace { text } },
    };
    let unapplied =
        document.project.apply(&ProjectEdit::Tool { tool, edit }).err().map(|why| why.to_string());
    let draft = document.tool_draft(tool);
    (draft.json, draft.unapplied) = (json, unapplied);
}

/// One new tool comes in at once. With more, with a name that is taken, or with a log, the user gets to choose.
fn offer(project: &mut OpenProject, app: &App, opened: Opened) -> Result<Edited, Error> {
    let imported = match opened {
        Opened::Tools(imported) => *imported,
        Opened::Code(reader) => return Err(reader.needs_permission()),
        Opened::Log(log) => {
            logs::open(project, log);
            return Ok(Edited::default());
        }
    };
    let tools = &imported.project.tools;
    if tools.len() <= 1 && !project.document.project.differs_from(tools).contains(&Some(true)) {
        return add_import(project, app, imported, Clash::Rename);
    }
    project.preview = Some(preview::of_import(project, app, imported));
    Ok(Edited::default())
}

fn add_import(
    project: &mut OpenProject,
    app: &App,
    imported: Imported,
    clash: Clash,
) -> Result<Edited, Error> {
    let pasted = PastedRequest::of(&imported, &project.document.project, app.models());
    let document = &mut project.document;
    document.selection.view = match (imported.project.checks.len(), imported.steps.len()) {
        (1.., _) => ViewName::Check,
        (_, 1..) => ViewName::Step,
        _ => ViewName::Design,
    };
    let before = document.clone();
    let (taken, mut notes) = input::add_import(document, &mut project.trees, imported, clash)?;
    before.check_unfinished_json(&document.project)?;
    project.pasted = pasted;
    document.forget_typed_json();
    if taken > 0 || notes.is_empty() {
        notes.insert(0, format!("Added {}.", names::counted(taken, "tool")));
    }
    Ok(Edited { notice: Some(notes.join("\n")), ..Edited::default() })
}

impl DesignIntent {
    /// Names the field, for an edit that comes with each key.
    fn field(&self) -> Option<String> {
        Some(match self {
            Self::Project { edit: ProjectEdit::SetSystem { .. } } => "system".to_owned(),
            Self::Project { edit: ProjectEdit::Tool { tool, edit } } => match edit {
                ToolEdit::SetDescription { .. } => format!("description {tool}"),
                ToolEdit::Schema { edit: SchemaEdit::SetDescription { at, .. } } => {
                    format!("description {tool} at {at}")
                }
                ToolEdit::Definition { edit } => format!("definition {tool} {}", typed_at(edit)?),
                _ => return None,
            },
            Self::Project { edit: ProjectEdit::SetPrompt { check, .. } } => format!("prompt {check}"),
            Self::TypeJson { tool, .. } => format!("json {tool}"),
            Self::TryArguments { tool, edit } => format!("try {tool} {}", typed_at(edit)?),
            _ => return None,
        })
    }
}

/// The pointer of the argument that is being typed, if `edit` comes with each key.
pub(super) fn typed_at(edit: &ArgumentEdit) -> Option<&str> {
    match edit {
        ArgumentEdit::Replace { .. } => Some(""),
        ArgumentEdit::SetString { at, .. } | ArgumentEdit::SetJson { at, .. } => Some(at),
        _ => None,
    }
}
