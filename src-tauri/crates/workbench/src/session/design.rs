//! The Design view: changes to the tools and to the project's settings.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use toolroom_json::{Error, bail};
use toolroom_model::tool::ToolId;
use toolroom_project::{Clash, Edited, ProjectEdit, ToolEdit};
use toolroom_runtime::document::{Document, ViewName};
use toolroom_runtime::locked::Locked;
use toolroom_schema::arguments::ArgumentEdit;
use toolroom_schema::{SchemaEdit, arguments};

use super::logs::{self, LogIntent};
use super::rows::{self, Rows};
use super::{OpenProject, Session, importing, preview};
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
    /// Files that were dropped together, which are one import.
    ImportFiles {
        paths: Vec<PathBuf>,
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

pub(crate) fn handle(session: &mut Locked<Session>, intent: DesignIntent) -> Result<Edited, Error> {
    let Session { app, project, .. } = &mut **session;
    let field = intent.field();
    match intent {
        DesignIntent::Project { edit } => {
            if let ProjectEdit::SetPrompt { check, .. } | ProjectEdit::SetExpectation { check, .. } = edit {
                let id = Rows::Checks.ids(&project.document).of(check);
                project.checks.edited.retain(|known| *known != id);
                project.checks.edited.push(id);
            }
            return project.edit_field(field, |project| edit_project(&mut project.document, &edit));
        }
        DesignIntent::SetModel { model } => {
            project.edit(|project| set_model(&mut project.document, app, model.trim()))?
        }
        DesignIntent::TypeJson { tool, text } => project.edit_field(field, |project| {
            type_json(&mut project.document, tool, text);
            Ok(())
        })?,
        DesignIntent::DiscardJson { tool } => project.edit(|project| {
            project.document.tool_draft(tool).discard_json();
            Ok(())
        })?,
        DesignIntent::TryArguments { tool, edit } => {
            project.edit_field(field, |OpenProject { document, .. }| {
                let before = document.tool_draft(tool).arguments.clone();
                edit.move_ids(&before, Rows::TriedArguments(tool).ids_mut(document));
                document.tool_draft(tool).arguments = edit.apply(&before)?.into();
                Ok(())
            })?
        }
        DesignIntent::ImportText { text } => return importing::import_text(session, text),
        DesignIntent::ImportFile { path } => return importing::import_files(session, vec![path]),
        DesignIntent::ImportFiles { paths } => return importing::import_files(session, paths),
        DesignIntent::ImportPicked { picked, clash } => {
            let chosen = preview::picked_import(project, &picked)?;
            return importing::add(project, app, chosen, clash).inspect(|_| project.preview = None);
        }
        DesignIntent::Log { intent } => logs::handle(project, intent)?,
        DesignIntent::Accept => {
            let changed = preview::proposed_project(project, project.preview.as_ref())?;
            project.edit(|project| {
                project.document.replace_project(changed);
                Ok(())
            })?;
            project.preview = None;
            return Ok(Edited { notice: Some("The change is made.".to_owned()), ..Edited::default() });
        }
    }
    Ok(Edited::default())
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
    if let ProjectEdit::Tool { tool, edit: ToolEdit::Rename { name } } = edit
        && document.project.tool(*tool).is_some_and(|own| own.name != name.trim())
    {
        document.links().pin(*tool);
    }
    rows::follow_project_edit(document, edit);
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

impl DesignIntent {
    /// Names the field, for an edit that comes with each key.
    fn field(&self) -> Option<String> {
        Some(match self {
            Self::Project { edit: ProjectEdit::SetSystem { .. } } => "system".to_owned(),
            Self::Project { edit: ProjectEdit::SetInstructions { .. } } => "instructions".to_owned(),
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
