//! Marks on whatever is busy, has news or holds something half written, wherever the user is.

use std::collections::BTreeMap;

use serde::Serialize;
use toolroom_model::tool::ToolId;
use toolroom_runtime::document::{Conversation, NewsKind, ViewName};

use crate::session::OpenProject;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct Marks {
    /// By the conversation's id.
    conversations: BTreeMap<String, Mark>,
    /// The tools whose JSON tab has unfinished text.
    tools: Vec<ToolId>,
    /// For the tabs of those views, while another is on show.
    step: Option<Mark>,
    check: Option<Mark>,
}

/// From the least pressing to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) enum Mark {
    Unfinished,
    Arrived,
    Busy,
    Stopped,
    Failed,
}

impl From<NewsKind> for Mark {
    fn from(kind: NewsKind) -> Self {
        match kind {
            NewsKind::Arrival => Self::Arrived,
            NewsKind::Stop => Self::Stopped,
            NewsKind::Failure => Self::Failed,
        }
    }
}

pub(super) fn build(project: &OpenProject) -> Marks {
    let (document, view) = (&project.document, project.document.selection.view);
    let mark = |Conversation { id, cursor, .. }: &Conversation| {
        if view == ViewName::Step && *id == document.selection.conversation {
            return None;
        }
        let news = document.news.get(id).filter(|news| !news.is_seen).map(|news| news.kind.into());
        let is_busy = project.waits_in(id)
            || project.agent.as_ref().is_some_and(|agent| agent.waiting_in(id).is_some());
        let unfinished = || (!cursor.unfinished(&project.trees[id]).is_empty()).then_some(Mark::Unfinished);
        Some((id.clone(), news.max(is_busy.then_some(Mark::Busy)).or_else(unfinished)?))
    };
    let conversations: BTreeMap<_, _> = document.conversations.iter().filter_map(mark).collect();
    let step = conversations.values().copied().max().filter(|&mark| mark > Mark::Unfinished);
    let checks = &project.checks;
    let has_halted = checks.shown.as_ref().is_some_and(|shown| shown.halted.is_some());
    let ended = checks.is_unseen.then_some(if has_halted { Mark::Stopped } else { Mark::Arrived });
    let unapplied = document.tool_drafts.iter().filter(|(_, draft)| draft.unapplied.is_some());
    Marks {
        conversations,
        tools: unapplied.map(|(id, _)| *id).collect(),
        step: step.filter(|_| view != ViewName::Step),
        check: checks.running.as_ref().map(|_| Mark::Busy).or(ended).filter(|_| view != ViewName::Check),
    }
}
