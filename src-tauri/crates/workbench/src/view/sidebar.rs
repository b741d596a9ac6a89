//! The project's tools and conversations, as lists.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_schema::Severity;

use super::Context;
use super::conversations::{self, Conversations};
use crate::session::OpenProject;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Sidebar {
    system_tokens: Option<i64>,
    pub(super) tools: Vec<ToolItem>,
    output: Option<ToolItem>,
    #[serde(flatten)]
    conversations: Conversations,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct ToolItem {
    id: ToolId,
    name: String,
    off: bool,
    /// What sets it apart from a plain custom tool.
    tag: Option<&'static str>,
    /// What it costs when it is sent.
    tokens: Option<i64>,
    /// Whether those tokens are in the next request.
    counted: bool,
    worst: Option<Severity>,
}

pub(super) fn build(context: Context) -> Sidebar {
    let (OpenProject { document, .. }, counts) = (context.project, context.figures.counts.as_deref());
    // Errors come first, so they are put in last.
    let flagged = context.findings().iter().rev().filter(|finding| context.is_flagged(finding));
    let worst: HashMap<_, _> =
        flagged.filter_map(|finding| Some((finding.tool_id?, finding.severity))).collect();
    let count = |tool: &Tool| counts?.tools.get(&tool.id);
    let item = |tool: &Arc<Tool>| ToolItem {
        id: tool.id,
        name: tool.name.clone(),
        off: tool.off,
        tag: match tool.provided.as_ref().map(|provided| provided.offer()) {
            Some(Some(offer)) if offer.runs_on_server() => Some("server"),
            Some(_) => Some("provider"),
            None => tool.options.defer.then_some("deferred"),
        },
        tokens: count(tool).map(|count| count.component.tokens),
        counted: count(tool).is_some_and(|count| count.is_sent),
        worst: worst.get(&tool.id).copied(),
    };
    Sidebar {
        system_tokens: counts.map(|counts| counts.system),
        tools: document.project.tools.iter().map(item).collect(),
        output: document.project.output.as_ref().map(item),
        conversations: conversations::build(context.project),
    }
}
