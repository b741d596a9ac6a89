//! The view as the page has it, and the patch that makes it the next one.

use std::mem::take;

use serde_json::value::RawValue;

use super::View;
use super::sidebar::ToolItem;
use super::tool_table::ToolRow;
use crate::patch::{self, PatchOperation};

/// The lists that have a row for each tool are kept apart, since a key changes one row of perhaps thousands.
pub(crate) struct SentView {
    tools: Vec<ToolItem>,
    tool_table: Vec<ToolRow>,
    /// With those lists empty.
    rest: Box<RawValue>,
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
        patch
    }

    fn of(mut view: View) -> Self {
        let (tools, tool_table) = (take(&mut view.sidebar.tools), take(&mut view.tool_table));
        Self { tools, tool_table, rest: patch::text_of(&view) }
    }
}
