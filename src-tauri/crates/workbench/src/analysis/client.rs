//! The tool on show, beside what an MCP client makes of it.

use std::sync::Arc;

use serde::Serialize;
use toolroom_model::target::{ClientChange, Target, server_name};
use toolroom_model::tool::{Answer, Tool, ToolId};

use super::snapshot::Snapshot;
use crate::app::Caches;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct ClientView {
    client: Target,
    tool: ToolId,
    written: ToolText,
    seen: ToolText,
    /// Why the model does not get the tool at all, if it does not.
    omitted: Option<String>,
    changes: Vec<ClientChange>,
    /// The model finds the tool from its code, as a declaration.
    declared: bool,
    source: Option<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct ToolText {
    name: String,
    description: String,
    /// It is empty where the description declares the parameters.
    schema: String,
    /// They are counted for the project's model, so that the two sides compare.
    tokens: Option<i64>,
}

/// It is absent unless a tool that MCP can carry is on show.
pub(super) fn build(snapshot: &Snapshot, caches: &mut Caches) -> Option<ClientView> {
    let (project, client) = (&snapshot.document.project, snapshot.options.findings.client?);
    let is_shown =
        |tool: &&Arc<Tool>| Some(tool.id) == snapshot.document.selection.tool && tool.provided.is_none();
    let tool = project.tools.iter().find(is_shown)?;
    let seen = client.rewrite(tool, server_name(&project.prefix, tool));
    let mut text = |tool: &Arc<Tool>| ToolText {
        name: tool.name.clone(),
        description: tool.description.clone(),
        schema: tool.json_text(),
        tokens: caches.counter.tool(tool, snapshot.setup()).map(|component| component.tokens),
    };
    let (written, mut as_seen) = (text(tool), text(&Arc::new(seen.tool)));
    if let Some(declaration) = &seen.declaration {
        // It reaches the model in the result of a search.
        let found = Answer { text: declaration.as_str().into(), ..Answer::default() };
        let tokens = Some(caches.counter.result(&as_seen.name, &found, snapshot.setup()).tokens);
        as_seen = ToolText { description: declaration.clone(), schema: String::new(), tokens, ..as_seen };
    }
    Some(ClientView {
        client,
        tool: tool.id,
        written,
        seen: as_seen,
        declared: seen.declaration.is_some(),
        omitted: seen.omitted,
        changes: seen.changes,
        source: client.rewriting_source(),
    })
}
