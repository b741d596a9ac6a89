//! The Step view: the cycle, the transcript, what is being written, and requests under way.

use std::sync::Arc;

use serde::Serialize;
use toolroom_cycle::stepping::{Draft, DraftCall, Progress, Suggestion, Unfinished};
use toolroom_cycle::{review, stepping};
use toolroom_dialect::Failure;
use toolroom_json::Ordered;
use toolroom_model::conversation::{Content, StepId};
use toolroom_model::request::Request;
use toolroom_runtime::document::{Document, NewsKind};
use toolroom_schema::WithId;

use super::Context;
use super::marks::Mark;
use super::right_call::{self, RightCallView};
use super::tool::ArgumentsView;
use super::transcript::{self, BlockView, Branch, Reviews, Turn};
use crate::analysis::counts::{ConversationCounts, RECENT_STEPS};
use crate::app::servers;
use crate::session::replies::SentRequest;
use crate::session::rows::Rows;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct StepView {
    /// The last step taken, or 0.
    at: StepId,
    progress: Progress,
    /// How many steps come before the first of `turns`.
    hidden: usize,
    turns: Vec<Turn>,
    composer: Composer,
    /// What the main button takes while nothing is written.
    suggestion: Option<Suggestion>,
    flights: Vec<FlightView>,
    /// What background work has to say here.
    news: Option<(Mark, String)>,
    /// What is being written differs from a step that was taken here.
    is_editing: bool,
    /// What is half written elsewhere in the conversation.
    unfinished: Vec<UnfinishedView>,
    can_go_forward: bool,
    /// “Run on” has something to go by: a saved result or an allowed tool.
    can_run_on: bool,
    /// Each branch's last step, and this branch's.
    leaves: Vec<StepId>,
    leaf: StepId,
    /// Branches side by side, from where they part.
    compared: Vec<Column>,
    right_call: Option<RightCallView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Composer {
    Message {
        text: Arc<str>,
        images: Vec<WithId<String>>,
        tokens: Option<i64>,
    },
    Reply {
        text: String,
        calls: Vec<WithId<(String, ArgumentsView)>>,
        searches: Vec<WithId<(String, Vec<String>)>>,
        by_hand: bool,
        /// The calls that the model can make now.
        callable: Vec<String>,
        /// Each tool, and whether the model can see it now.
        visible: Vec<(String, bool)>,
        /// A step can add and remove tools, on this model.
        changes_tools: bool,
        has_deferred: bool,
    },
    /// The answers themselves stand with their calls in the last turn.
    Results {
        lacking: Option<usize>,
        confirmed: bool,
    },
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct FlightView {
    model: String,
    connection: String,
    /// What has arrived so far.
    blocks: Vec<BlockView>,
    /// The countdown to the next attempt, in words.
    retry: Option<String>,
    /// And when it happened, in milliseconds since 1970.
    failure: Option<(Failure, f64)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct UnfinishedView {
    after: StepId,
    instead_of: Option<StepId>,
    /// A question, a reply or a result.
    noun: &'static str,
    /// Its first words.
    text: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct Column {
    leaf: StepId,
    turns: Vec<Turn>,
    /// The next request on that branch.
    tokens: Option<i64>,
}

pub(super) fn build(context: Context, reviews: &mut Reviews) -> StepView {
    let Context { app, project, setup, figures } = context;
    let (shown, tree, options) = (project.document.conversation(), project.tree(), &project.options.step);
    let (cursor, path) = (&shown.cursor, tree.path(shown.cursor.at()));
    let counts = figures.counts.as_ref().and_then(|counts| counts.of_conversation(&shown.id));
    let to_answer = project.steps_to_answer(setup);
    let branch = Branch {
        to_answer: to_answer.last().and_then(|step| step.reply()),
        ids: &path,
        request: Request { setup, steps: &cursor.history(tree, setup) },
        counts,
        project,
        connections: &app.preferences().connections,
        result_ids: Rows::Results.ids(&project.document),
    };
    let hidden = path.len().saturating_sub(RECENT_STEPS << options.times_extended.min(20));
    // A failure is about one place in the conversation, but a request under way shows wherever the user goes.
    let is_here = |sent: &&SentRequest| {
        sent.conversation.id == shown.id
            && (sent.failure.is_none()
                || sent.conversation.cursor.at() == cursor.at()
                || !options.compared.is_empty())
    };
    let flights: Vec<_> = project.replies.requests.iter().filter(is_here).map(flight).collect();
    let shows_failure = flights.iter().any(|flight| flight.failure.is_some())
        || project
            .remote
            .calls
            .get(&shown.id)
            .is_some_and(|call| call.failure.is_some() && call.place.0 == cursor.at());
    let news =
        project.document.news.get(&shown.id).filter(|news| news.kind != NewsKind::Failure || !shows_failure);
    let (here, elsewhere): (Vec<_>, Vec<_>) = (cursor.unfinished(tree).into_iter())
        .partition(|one| cursor.written(tree).is_some_and(|written| std::ptr::eq(written, one.draft)));
    StepView {
        news: news.map(|news| (news.kind.into(), news.text.clone())),
        is_editing: here.iter().any(|one| one.instead_of.is_some()),
        unfinished: elsewhere.iter().map(unfinished).collect(),
        at: cursor.at(),
        progress: cursor.progress(tree),
        right_call: right_call::build(project),
        hidden,
        turns: transcript::turns(&branch, hidden, reviews),
        suggestion: stepping::suggest(&cursor.draft(tree), &Request { setup, steps: &to_answer }),
        composer: composer(cursor.draft(tree), &branch, &project.document),
        flights,
        can_run_on: setup.tools.iter().any(|tool| {
            !tool.results.is_empty()
                || tool.remote.as_ref().is_some_and(|remote| servers::trusts(app, remote))
        }),
        can_go_forward: cursor.ahead(tree).is_some(),
        leaves: tree.leaves(),
        leaf: cursor.leaf(),
        compared: columns(context, counts, reviews),
    }
}

fn composer(draft: Draft, branch: &Branch, document: &Document) -> Composer {
    let request = &branch.request;
    let lacking = draft.lacking();
    match draft {
        Draft::Message { text, images } => {
            let tokens =
                branch.tokens(branch.ids.len(), 0).filter(|_| request.steps.len() > branch.ids.len());
            Composer::Message {
                tokens,
                text,
                images: transcript::data_urls(&images, Rows::MessageImages.ids(document)),
            }
        }
        Draft::Results { confirmed, .. } => Composer::Results { lacking, confirmed },
        Draft::Reply { text, calls, searches, by_hand } => {
            let search = |content| {
                if let Content::Search { query, found } = content { Some((query, found)) } else { None }
            };
            let searches: Vec<_> = searches.into_iter().filter_map(search).collect();
            let found = |name: &String| searches.iter().any(|(_, found)| found.contains(name));
            let tools = &request.setup.tools;
            let offered = tools.iter().filter(|tool| request.offers(tool) || found(&tool.name));
            let call_ids = Rows::Calls.ids(document);
            let arguments = |(index, draft): (usize, DraftCall)| {
                let (call, free) = (draft.to_call(request.setup), Ordered::default());
                let schema = request.setup.tool_for(&call).map_or(&free, |tool| &tool.schema);
                let findings = review::review_call(&call, request);
                (
                    draft.name,
                    ArgumentsView::new(
                        schema,
                        &call.arguments,
                        findings,
                        call_ids.inside(&format!("/{index}")),
                    ),
                )
            };
            Composer::Reply {
                text,
                calls: call_ids.label(calls.into_iter().enumerate().map(arguments)),
                callable: offered.flat_map(|tool| stepping::callable(tool)).map(|call| call.name).collect(),
                visible: tools.iter().map(|tool| (tool.name.clone(), request.offers(tool))).collect(),
                searches: Rows::Searches.ids(document).label(searches),
                changes_tools: toolroom_dialect::changes_tools(request.setup),
                has_deferred: tools.iter().any(|tool| tool.options.defer),
                by_hand,
            }
        }
    }
}

fn unfinished(&Unfinished { after, instead_of, draft }: &Unfinished) -> UnfinishedView {
    let (noun, text): (_, &str) = match draft {
        Draft::Message { text, .. } => ("question", text),
        Draft::Reply { text, calls, .. } => {
            ("reply", calls.first().filter(|_| text.is_empty()).map_or(text, |call| &call.name))
        }
        Draft::Results { answers, .. } => {
            ("result", answers.iter().flatten().next().map_or("", |one| &one.text))
        }
    };
    UnfinishedView { after, instead_of, noun, text: text.chars().take(100).collect() }
}

fn flight(flight: &SentRequest) -> FlightView {
    FlightView {
        model: flight.model.clone(),
        connection: flight.connection.clone(),
        blocks: transcript::blocks(&flight.live.so_far(), |_| None),
        retry: flight.live.retry().map(|retry| retry.to_string()),
        failure: flight.failure.clone().map(|(failure, time)| (failure, super::milliseconds(time))),
    }
}

fn columns(
    Context { app, project, setup, .. }: Context,
    counts: Option<&ConversationCounts>,
    reviews: &mut Reviews,
) -> Vec<Column> {
    let (tree, leaves) = (project.tree(), &project.options.step.compared);
    let paths: Vec<_> =
        leaves.iter().filter(|&&leaf| tree.step(leaf).is_some()).map(|&leaf| tree.path(leaf)).collect();
    let Some(first) = paths.first() else { return Vec::new() };
    let shared = (0..first.len() - 1)
        .take_while(|&depth| paths.iter().all(|path| path.get(depth) == Some(&first[depth])))
        .count();
    let column = |path: &Vec<StepId>| {
        let (leaf, own) = (path[path.len() - 1], &path[shared.min(path.len() - 1)..]);
        let branch = Branch {
            ids: path,
            to_answer: None,
            request: Request { setup, steps: &tree.steps(leaf) },
            counts,
            project,
            connections: &app.preferences().connections,
            result_ids: Rows::Results.ids(&project.document),
        };
        let mut turns = transcript::turns(&branch, shared.saturating_sub(2), reviews);
        // Where only results differ, their calls are shown with them.
        turns.retain(|turn| match turn {
            Turn::Reply { id, results, .. } => {
                own.contains(id) || results.is_some_and(|results| own.contains(&results))
            }
            Turn::Message { id, .. } | Turn::System { id, .. } | Turn::Tools { id, .. } => own.contains(id),
        });
        Column { leaf, turns, tokens: counts.and_then(|counts| counts.branches.get(&leaf).copied()) }
    };
    paths.iter().map(column).collect()
}
