//! The steps of one branch, with each result beside its call.

use std::sync::Arc;

use serde::Serialize;
use toolroom_cycle::review;
use toolroom_cycle::stepping::DraftCall;
use toolroom_model::conversation::{CallKind, Content, Reply, Step, StepId, Stop, Usage};
use toolroom_model::request::Request;
use toolroom_model::setup::{Alteration, Setup};
use toolroom_model::tool::{Answer, Image, Outcome};
use toolroom_model::{Memo, conversation};
use toolroom_runtime::connection::Connection;
use toolroom_schema::{Finding, RowIds, WithId};

use crate::analysis::counts::{ConversationCounts, StepKey};
use crate::session::OpenProject;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Turn {
    Message {
        id: StepId,
        text: Arc<str>,
        images: Vec<WithId<String>>,
        tokens: Option<i64>,
    },
    System {
        id: StepId,
        text: Arc<str>,
        tokens: Option<i64>,
    },
    Reply {
        id: StepId,
        /// Absent when the user played the model.
        model: Option<String>,
        /// It is only in the history of this agent's request, so it is not judged.
        is_anothers: bool,
        /// What Toolroom changed in the agent's request that it answers.
        alterations: Vec<Alteration>,
        blocks: Vec<BlockView>,
        stop: Stop,
        detail: Option<String>,
        usage: Option<Usage>,
        /// Our count of the request that it answered, to set beside the provider's.
        estimate: Option<i64>,
        /// Present where an output format applies; empty if the answer fits it.
        output: Option<Vec<Finding>>,
        /// The step that holds its results, once they are sent.
        results: Option<StepId>,
    },
    Tools {
        id: StepId,
        added: Vec<String>,
        removed: Vec<String>,
    },
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum BlockView {
    Text { text: String, tokens: Option<i64> },
    Thinking { text: String },
    Call(CallView),
    Server { name: String, detail: String },
    Search { query: String, found: Vec<String> },
    Unknown { name: String },
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct CallView {
    /// Its position among the reply's calls.
    index: usize,
    id: String,
    name: String,
    kind: CallKind,
    arguments: String,
    findings: Vec<Finding>,
    tokens: Option<i64>,
    answer: Option<AnswerView>,
    /// The names of its tool's saved results.
    saved: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct AnswerView {
    outcome: Outcome,
    text: Arc<str>,
    images: Vec<WithId<String>>,
    /// An MCP server gave structured content with it.
    structured: bool,
    tokens: Option<i64>,
}

impl AnswerView {
    pub(super) fn new(answer: &Answer, tokens: Option<i64>, image_ids: &RowIds) -> Self {
        Self {
            outcome: answer.outcome,
            text: answer.text.clone(),
            images: data_urls(&answer.images, image_ids),
            structured: answer.structured.is_some(),
            tokens,
        }
    }
}

pub(super) fn data_urls(images: &[Image], ids: &RowIds) -> Vec<WithId<String>> {
    ids.label(images.iter().map(Image::data_url))
}

/// What was found in each reply. That never changes, since neither a reply nor its request does.
#[derive(Default)]
pub(crate) struct Reviews(Memo<Step, bool, Arc<Review>>);

#[derive(Default)]
struct Review {
    calls: Vec<Vec<Finding>>,
    output: Option<Vec<Finding>>,
}

/// One branch of the conversation on show.
pub(super) struct Branch<'a> {
    pub(super) ids: &'a [StepId],
    /// It has the steps of `ids`, and may have the one being written as one more.
    pub(super) request: Request<'a>,
    /// Its last reply under today's names, where that is being answered.
    pub(super) to_answer: Option<&'a Reply>,
    pub(super) counts: Option<&'a ConversationCounts>,
    pub(super) project: &'a OpenProject,
    pub(super) connections: &'a [Connection],
    /// Of the results being written.
    pub(super) result_ids: &'a RowIds,
}

impl Branch<'_> {
    /// The model, and its connection if the user has several.
    fn replier(&self, Setup { model, provider, .. }: &Setup) -> String {
        let own = self.connections.iter().find(|connection| connection.provider() == *provider);
        own.filter(|_| self.connections.len() > 1)
            .map_or_else(|| model.clone(), |own| format!("{model} on {}", own.name))
    }

    /// Of the message, block or result at `item` in the step at `index`.
    pub(super) fn tokens(&self, index: usize, item: usize) -> Option<i64> {
        self.counts?.items.get(&(StepKey::at(self.ids, index), item)).copied()
    }
}

/// A turn for each of the branch's steps but the first `hidden`.
pub(super) fn turns(branch: &Branch, hidden: usize, reviews: &mut Reviews) -> Vec<Turn> {
    reviews.0.sweep();
    let turn = |(index, &id): (usize, &StepId)| match &*branch.request.steps[index] {
        Step::Message { text, images } => Some(Turn::Message {
            id,
            text: text.clone(),
            images: data_urls(images, RowIds::untouched()),
            tokens: branch.tokens(index, 0),
        }),
        Step::System { text } => {
            Some(Turn::System { id, text: text.clone(), tokens: branch.tokens(index, 0) })
        }
        Step::Reply(reply) => Some(reply_turn(reply, branch, index, reviews)),
        Step::Results { .. } => None,
        Step::Tools { added, removed } => {
            Some(Turn::Tools { id, added: added.clone(), removed: removed.clone() })
        }
    };
    branch.ids.iter().enumerate().skip(hidden).filter_map(turn).collect()
}

fn reply_turn(reply: &Reply, branch: &Branch, index: usize, reviews: &mut Reviews) -> Turn {
    let Branch { ids, request: Request { setup, steps }, counts, .. } = *branch;
    let answered = Request::answered_by(&steps[..=index]);
    let is_anothers = branch.project.is_another_agents(ids[index]);
    let review = reviews.0.get(&steps[index], is_anothers, || {
        Arc::new(answered.filter(|_| !is_anothers).map_or_else(Review::default, |request| Review {
            calls: reply.calls().map(|call| review::review_call(call, &request)).collect(),
            output: review::review_output(reply, request.setup),
        }))
    });
    let results = match steps.get(index + 1).map(|step| &**step) {
        Some(Step::Results { results }) => &results[..],
        _ => &[],
    };
    let mut blocks = blocks(reply, |block| branch.tokens(index, block));
    let views = blocks
        .iter_mut()
        .filter_map(|block| if let BlockView::Call(view) = block { Some(view) } else { None });
    for (view, call) in views.zip(reply.calls()) {
        let result = results.iter().enumerate().find(|(_, result)| result.call == call.id);
        view.findings = review.calls.get(view.index).cloned().unwrap_or_default();
        let image_ids = branch.result_ids.inside(&format!("/{}", view.index));
        view.answer = result
            .map(|(at, result)| AnswerView::new(&result.answer, branch.tokens(index + 1, at), image_ids));
        if index + 1 == ids.len() {
            view.saved = (branch.to_answer.and_then(|reply| reply.calls().nth(view.index)))
                .and_then(|call| setup.tool_for(call))
                .iter()
                .flat_map(|tool| &tool.results)
                .map(|saved| saved.name.clone())
                .collect();
        }
    }
    Turn::Reply {
        id: ids[index],
        is_anothers,
        model: answered.filter(|_| reply.origin.is_some()).map(|request| branch.replier(request.setup)),
        blocks,
        alterations: answered.map(|request| request.setup.alterations.clone()).unwrap_or_default(),
        stop: reply.stop,
        detail: reply.detail.clone(),
        usage: reply.usage,
        estimate: counts.and_then(|counts| counts.estimates.get(&ids[index]).copied()),
        output: review.output.clone(),
        results: ids.get(index + 1).copied().filter(|_| !results.is_empty()),
    }
}

pub(super) fn blocks(reply: &Reply, tokens: impl Fn(usize) -> Option<i64>) -> Vec<BlockView> {
    let mut calls = 0..;
    let block = |(at, block): (usize, &conversation::Block)| match block.content.clone() {
        Content::Text(text) => (!text.is_empty()).then(|| BlockView::Text { text, tokens: tokens(at) }),
        Content::Thinking(text) => Some(BlockView::Thinking { text }),
        Content::Call(call) => Some(BlockView::Call(CallView {
            index: calls.next().unwrap_or_default(),
            name: DraftCall::from(&call).name,
            id: call.id,
            kind: call.kind,
            arguments: call.arguments,
            findings: Vec::new(),
            tokens: tokens(at),
            answer: None,
            saved: Vec::new(),
        })),
        Content::Server { name, detail } => Some(BlockView::Server { name, detail }),
        Content::Search { query, found } => Some(BlockView::Search { query, found }),
        Content::Unknown(name) => Some(BlockView::Unknown { name }),
    };
    reply.blocks.iter().enumerate().filter_map(block).collect()
}
