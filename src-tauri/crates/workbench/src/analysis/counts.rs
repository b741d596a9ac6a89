//! Token counts, kept by what they are about. Ids outlast an edit where positions would not, so a stale
//! count never stands beside the wrong tool or step.

use std::collections::HashMap;
use std::sync::Arc;

use toolroom_model::conversation::{Step, StepId};
use toolroom_model::request::{Part, Request};
use toolroom_model::tool::ToolId;
use toolroom_runtime::document::ViewName;
use toolroom_tokens::{Component, Count, Counter};

use super::snapshot::Snapshot;
use super::totals::{self, Totals};
use crate::app::Caches;

/// Of a longer history, this many steps show until more are asked for.
pub(crate) const RECENT_STEPS: usize = 60;

pub(crate) struct Counts {
    /// Of the next request.
    pub(super) next: Count,
    pub(crate) totals: Arc<Totals>,
    /// This and the tools are the project's, even while an agent's request is on show.
    pub(crate) system: i64,
    pub(crate) tools: HashMap<ToolId, ToolCount>,
    /// Absent unless the Step view is on show.
    conversation: Option<(String, ConversationCounts)>,
}

/// What a tool costs when it is sent.
pub(crate) struct ToolCount {
    pub(crate) component: Component,
    /// Whether those tokens are in the next request.
    pub(crate) is_sent: bool,
}

#[derive(Default)]
pub(crate) struct ConversationCounts {
    /// Each message, block and result, by its step and its position there.
    pub(crate) items: HashMap<(StepKey, usize), i64>,
    /// By reply, our count of the request that it answered.
    pub(crate) estimates: HashMap<StepId, i64>,
    /// By the last step of a compared branch, the next request on it.
    pub(crate) branches: HashMap<StepId, i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum StepKey {
    Taken(StepId),
    /// The step being written after this one.
    DraftAfter(StepId),
}

impl StepKey {
    /// Of the step at `index` in a history that has the steps of `path`, and perhaps a draft after them.
    pub(crate) fn at(path: &[StepId], index: usize) -> Self {
        path.get(index)
            .map_or_else(|| Self::DraftAfter(path.last().copied().unwrap_or(0)), |&id| Self::Taken(id))
    }
}

impl Counts {
    pub(crate) fn of_conversation(&self, id: &str) -> Option<&ConversationCounts> {
        self.conversation.as_ref().filter(|(own, _)| own == id).map(|(_, counts)| counts)
    }
}

pub(super) fn build(snapshot: &Snapshot, caches: &mut Caches) -> Counts {
    let (request, document) = (snapshot.next_request(), &snapshot.document);
    caches.calibrate(&snapshot.settings.preferences.calibrations);
    let counter = &mut caches.counter;
    let next = counter.count(&request);
    let projects = snapshot.is_agents().then(|| counter.count(&snapshot.project_request()));
    let projects = projects.as_ref().unwrap_or(&next);
    Counts {
        totals: Arc::new(totals::build(snapshot, &next)),
        system: projects
            .components
            .iter()
            .filter(|one| one.part == Some(Part::System))
            .map(|one| one.tokens)
            .sum(),
        tools: tools(snapshot, projects, counter),
        conversation: (document.selection.view == ViewName::Step)
            .then(|| (document.conversation().id.clone(), conversation(snapshot, &next, counter))),
        next,
    }
}

/// A tool that is sent has its figure from the request's count, which may be the provider's own.
fn tools(snapshot: &Snapshot, next: &Count, counter: &mut Counter) -> HashMap<ToolId, ToolCount> {
    let setup = snapshot.project_request().setup;
    let sent = |component: &Component| {
        let tool = match component.part? {
            Part::Tool(index) => &setup.tools[index],
            Part::Output => setup.output.as_ref()?,
            _ => return None,
        };
        Some((tool.id, ToolCount { component: component.clone(), is_sent: true }))
    };
    let mut counts: HashMap<_, _> = next.components.iter().filter_map(sent).collect();
    let left_out: Vec<_> = snapshot
        .document
        .project
        .all_tools()
        .filter(|tool| !counts.contains_key(&tool.id))
        .cloned()
        .collect();
    for (tool, component) in left_out.iter().zip(counter.tools(&left_out, setup)) {
        counts.extend(component.map(|component| (tool.id, ToolCount { component, is_sent: false })));
    }
    counts
}

fn conversation(snapshot: &Snapshot, next: &Count, counter: &mut Counter) -> ConversationCounts {
    let (tree, mut counts) = (snapshot.tree(), ConversationCounts::default());
    for &leaf in snapshot.options.step.compared.iter().filter(|&&leaf| tree.step(leaf).is_some()) {
        let request = Request { setup: snapshot.setup(), steps: &tree.steps(leaf) };
        let count = counter.count(&request);
        counts.add_branch(&tree.path(leaf), request.steps, &count, counter);
        counts.branches.insert(leaf, count.total);
    }
    let path = tree.path(snapshot.document.conversation().cursor.at());
    match snapshot.whole_branch() {
        Some(whole) => {
            counts.add_branch(&path, whole.steps, &counter.count(&whole), counter);
            // The model read other steps than these, so they give no estimate to set beside the provider's count.
            counts.estimates.clear();
        }
        None => counts.add_branch(&path, snapshot.next_request().steps, next, counter),
    }
    counts
}

impl ConversationCounts {
    fn add_branch(&mut self, path: &[StepId], steps: &[Arc<Step>], count: &Count, counter: &mut Counter) {
        for (part, tokens) in by_part(count) {
            if let Part::Item(step, index) = part {
                self.items.insert((StepKey::at(path, step), index), tokens);
            }
        }
        // Each estimate counts a whole request, which for all of a long history would take its square.
        for (index, &id) in path.iter().enumerate().skip(path.len().saturating_sub(RECENT_STEPS)) {
            if steps[index].reply().is_some_and(|reply| reply.usage.is_some()) {
                self.estimates.extend(counter.answered(&steps[..=index]).map(|tokens| (id, tokens)));
            }
        }
    }
}

pub(super) fn by_part(count: &Count) -> HashMap<Part, i64> {
    let mut parts = HashMap::new();
    for component in count.components.iter() {
        component.part.into_iter().for_each(|part| *parts.entry(part).or_default() += component.tokens);
    }
    parts
}
