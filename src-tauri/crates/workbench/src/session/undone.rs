//! Says what an undo or a redo has changed, so that the window can show where.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use toolroom_json::pointer;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_runtime::document::{Document, ViewName};
use toolroom_schema::{kind, walk};

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct Undone {
    /// It completes “Undid the change to”.
    subject: String,
    place: Option<Place>,
}

/// A place in the view that is on show afterwards.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Place {
    System,
    ToolName,
    ToolDescription,
    Parameter { pointer: String },
    Check { index: usize },
    Composer,
}

/// What differs in `now`. If that is one tool and Design is on show, the tool is opened.
pub(super) fn show(before: &Document, now: &mut Document) -> Undone {
    let (old, new) = (&before.project, &now.project);
    let old_tools: HashMap<ToolId, _> = old.all_tools().map(|tool| (tool.id, tool)).collect();
    let changed: Vec<_> = new.all_tools().filter(|tool| old_tools.get(&tool.id) != Some(tool)).collect();
    let is_fewer = new.all_tools().count() < old_tools.len();
    let (subject, place) = match changed[..] {
        [tool] if !is_fewer => {
            if now.selection.view == ViewName::Design {
                now.selection.tool = Some(tool.id);
            }
            in_tool(old_tools.get(&tool.id).copied(), tool)
        }
        _ if old.tools != new.tools || old.output != new.output => ("the tools".to_owned(), None),
        _ if old.system != new.system => ("the system prompt".to_owned(), Some(Place::System)),
        _ if old.checks != new.checks => {
            let index = old.checks.iter().zip(&new.checks).take_while(|(old, new)| old == new).count();
            (
                "the checks".to_owned(),
                (new.checks.len() >= old.checks.len()).then_some(Place::Check { index }),
            )
        }
        _ if old != new => ("the project's settings".to_owned(), None),
        _ if before.offered_checks != now.offered_checks => ("the checks under review".to_owned(), None),
        _ if before.tool_drafts != now.tool_drafts => ("what is typed beside this tool".to_owned(), None),
        _ => in_conversations(before, now),
    };
    Undone { subject, place }
}

fn in_tool(old: Option<&Arc<Tool>>, new: &Tool) -> (String, Option<Place>) {
    let name = &new.name;
    match old {
        Some(old) if old.name != *name => (format!("the name of `{name}`"), Some(Place::ToolName)),
        Some(old) if old.schema != new.schema => {
            let pointer = changed_row(&old.schema, &new.schema, "");
            (format!("the parameters of `{name}`"), Some(Place::Parameter { pointer }))
        }
        Some(old) if old.description != new.description => {
            (format!("the description of `{name}`"), Some(Place::ToolDescription))
        }
        _ => (format!("`{name}`"), None),
    }
}

/// The pointer of the innermost subschema of `new`, which is at `at`, that holds the first difference.
fn changed_row(old: &Value, new: &Value, at: &str) -> String {
    for child in walk::children(new) {
        match old.pointer(&child.pointer("")) {
            None => return child.pointer(at),
            Some(was) if was != child.schema => return changed_row(was, child.schema, &child.pointer(at)),
            Some(_) => {}
        }
    }
    let toggled = &kind::required_names(old) ^ &kind::required_names(new);
    match toggled.into_iter().find(|name| new["properties"].get(name).is_some()) {
        Some(name) => pointer::join(&pointer::join(at, "properties"), name),
        None => at.to_owned(),
    }
}

fn in_conversations(before: &Document, now: &Document) -> (String, Option<Place>) {
    let shown = now.conversation();
    match before.position(&shown.id).map(|index| &before.conversations[index]) {
        Ok(old) if old.cursor != shown.cursor => ("this conversation".to_owned(), Some(Place::Composer)),
        _ if before.conversations != now.conversations => ("the conversations".to_owned(), None),
        _ => ("the project's sources".to_owned(), None),
    }
}
