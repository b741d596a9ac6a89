//! The project's tools and conversations, as lists.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_runtime::document::is_recording;
use toolroom_schema::Severity;

use super::Context;
use crate::session::OpenProject;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Sidebar {
    system_tokens: Option<i64>,
    tools: Vec<ToolItem>,
    output: Option<ToolItem>,
    conversations: Vec<ConversationItem>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct ToolItem {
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

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ConversationItem {
    is_recording: bool,
    id: String,
    title: String,
    /// None once the model has answered.
    step: Option<usize>,
}

pub(super) fn build(context: Context) -> Sidebar {
    let (OpenProject { document, trees, .. }, counts) = (context.project, context.figures.counts.as_deref());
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
        conversations: (document.conversations.iter())
            .map(|known| ConversationItem {
                id: known.id.clone(),
                is_recording: is_recording(&known.id),
                title: known.title.clone(),
                step: known.cursor.progress(&trees[&known.id]).current,
            })
            .collect(),
    }
}
