//! The view as the page has it, and the patch that makes it the next one.

use std::mem::take;
use std::sync::Arc;

use serde_json::value::RawValue;
use toolroom_dialect::Note;
use toolroom_schema::Finding;

use super::View;
use super::sidebar::ToolItem;
use super::tool::ToolBody;
use super::tool_table::ToolRow;
use crate::patch::{self, PatchOperation};

/// The parts that grow with the project or with one schema are kept apart, since a key changes little or none of them.
pub(crate) struct SentView {
    tools: Vec<ToolItem>,
    tool_table: Vec<ToolRow>,
    notes: Arc<Vec<Note>>,
    /// Absent while no tool is on show.
    schema: Option<SchemaParts>,
    /// With those parts empty.
    rest: Box<RawValue>,
}

#[derive(Default)]
struct SchemaParts {
    body: Option<ToolBody>,
    json: String,
    findings: Vec<Finding>,
}

impl SentView {
    /// Makes `view` the one that was `sent`. A page that has none gets it whole.
    pub(crate) fn advance(sent: &mut Option<Self>, view: View) -> Vec<PatchOperation> {
        let Some(old) = sent.take() else {
            let whole = PatchOperation::Replace { path: String::new(), value: patch::text_of(&view) };
            *sent = Some(Self::of(view));
            return vec![whole];
        };
        let new = sent.insert(Self::of(view));
        let mut patch = patch::between(&old.rest, &new.rest);
        patch.extend(patch::between_rows("/sidebar/tools", &old.tools, &new.tools));
        patch.extend(patch::between_rows("/toolTable", &old.tool_table, &new.tool_table));
        patch.extend(patch::between_rows("/notes", &old.notes, &new.notes));
        if let Some(new) = &new.schema {
            let old = old.schema.unwrap_or_default();
            patch.extend(patch::between_values("/tool/body", &old.body, &new.body));
            patch.extend(patch::between_values("/tool/json", &old.json, &new.json));
            patch.extend(patch::between_rows("/tool/findings", &old.findings, &new.findings));
        }
        patch
    }

    fn of(mut view: View) -> Self {
        let (tools, tool_table) = (take(&mut view.sidebar.tools), take(&mut view.tool_table));
        let schema = view.tool.as_mut().map(|tool| SchemaParts {
            body: tool.body.take(),
            json: take(&mut tool.json),
            findings: take(&mut tool.findings),
        });
        Self { tools, tool_table, notes: take(&mut view.notes), schema, rest: patch::text_of(&view) }
    }
}
