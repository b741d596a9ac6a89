//! The sidebar's conversations and recorded runs. Only the start of a long list is built, so that a key press takes no
//! longer beside thousands of them.

use serde::Serialize;
use toolroom_capture::recording::Summary;
use toolroom_runtime::document::{Conversation, is_recording, recorded_id, recorded_in};

use crate::session::OpenProject;
use crate::session::agent::Agent;

/// A list starts with this many rows, and has four times as many after each “Show more”.
const FIRST_ROWS: usize = 50;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Conversations {
    /// The user's own, and the recordings of earlier releases.
    conversations: Vec<ConversationItem>,
    /// The newest first.
    runs: Vec<RunItem>,
    /// How many of both are left out.
    hidden: usize,
    /// There are enough to search among.
    is_searchable: bool,
    is_loading: bool,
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

#[derive(Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct RunItem {
    id: String,
    title: String,
    /// In milliseconds since 1970.
    started: u64,
    /// Of its conversations.
    count: usize,
    /// The id of its conversation, if it has just one.
    only: Option<String>,
    /// The window is recording it.
    is_live: bool,
    /// Git sees it.
    is_kept: bool,
    is_log: bool,
    has_error: bool,
    has_invalid_call: bool,
    /// Why its file cannot be read.
    refusal: Option<String>,
    /// The conversation on show is one of its own.
    has_shown: bool,
    is_open: bool,
    /// In the order in which they began, while it is open.
    conversations: Vec<RecordedItem>,
    hidden: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct RecordedItem {
    id: String,
    number: usize,
    title: String,
    /// In the order in which they took it. It is empty if the run has only one.
    agents: Vec<String>,
    has_error: bool,
    has_invalid_call: bool,
}

pub(super) fn build(project: &OpenProject) -> Conversations {
    let OpenProject { document, trees, recordings, .. } = project;
    let (shown, is_searching) = (&document.selection.conversation, !recordings.search.is_empty());
    let live =
        project.agent.as_ref().map(Agent::recorder).map(|recorder| (recorder.id(), recorder.summary()));
    let live = live.filter(|(_, summary)| summary.requests > 0);
    let is_live = |run: &str| live.as_ref().is_some_and(|(id, _)| *id == run);
    let stored = recordings.shelf.list.iter().rev().filter(|listed| !is_live(&listed.id));
    let mut runs: Vec<_> = (live.iter().map(|(id, summary)| (*id, false, Ok(summary))))
        .chain(stored.map(|listed| (listed.id.as_str(), listed.is_named, listed.summary.as_deref())))
        .collect();
    // A copy of a recorded conversation stands under its run, unless that has gone.
    let is_own = |known: &&Conversation| {
        recorded_in(&known.id)
            .is_none_or(|(run, _)| !recordings.is_loading() && runs.iter().all(|one| one.0 != run))
    };
    let mut own: Vec<_> = document.conversations.iter().rev().filter(is_own).collect();
    let is_searchable = is_searching || !runs.is_empty() || own.len() > 8;
    if is_searching {
        own.retain(|known| recordings.found.contains(&known.id));
        runs.retain(|(run, ..)| recordings.shelf.found.get(*run).is_some_and(|found| !found.is_empty()));
    }
    let shown_run = recorded_in(shown).map(|(run, _)| run);
    let hidden = cut(project, None, &mut own, |known| known.id == *shown)
        + cut(project, None, &mut runs, |(run, ..)| Some(*run) == shown_run);
    let conversation = |known: &Conversation| ConversationItem {
        id: known.id.clone(),
        is_recording: is_recording(&known.id),
        title: known.title.clone(),
        step: known.cursor.progress(&trees[&known.id]).current,
    };
    let runs = runs.into_iter().map(|(id, is_kept, summary)| {
        let item = RunItem {
            id: id.to_owned(),
            title: id.to_owned(),
            is_kept,
            is_live: is_live(id),
            has_shown: Some(id) == shown_run,
            ..RunItem::default()
        };
        match (summary, recordings.shelf.loaded(id).filter(|_| !is_live(id))) {
            (Err(why), _) | (_, Some(Err(why))) => RunItem { refusal: Some(format!("{why}.")), ..item },
            (Ok(summary), _) => item.summed_up(summary).with_conversations(project),
        }
    });
    Conversations {
        conversations: own.into_iter().rev().map(conversation).collect(),
        runs: runs.collect(),
        hidden,
        is_searchable,
        is_loading: recordings.is_loading(),
    }
}

/// Keeps the start of a list and the row on show. Gives how many are left out.
fn cut<T>(
    project: &OpenProject,
    run: Option<&str>,
    rows: &mut Vec<T>,
    is_shown: impl Fn(&T) -> bool,
) -> usize {
    let times = project.recordings.extended.get(&run.map(str::to_owned)).copied().unwrap_or(0);
    let (most, all, mut positions) =
        (FIRST_ROWS.saturating_mul(4usize.saturating_pow(times)), rows.len(), 0..);
    rows.retain(|row| positions.next() < Some(most) || is_shown(row));
    all - rows.len()
}

impl RunItem {
    fn summed_up(self, summary: &Summary) -> Self {
        Self {
            title: match &*summary.title {
                _ if self.is_kept => self.id.clone(),
                "" => "No request for a model".to_owned(),
                title => title.to_owned(),
            },
            started: summary.started,
            count: summary.conversations,
            only: (summary.conversations == 1).then(|| recorded_id(&self.id, 0)),
            is_log: summary.log.is_some(),
            has_error: summary.with_errors > 0,
            has_invalid_call: summary.with_invalid_calls > 0,
            ..self
        }
    }

    /// A search opens each run at the conversations that it has found.
    fn with_conversations(self, project: &OpenProject) -> Self {
        let (recordings, run) = (&project.recordings, self.id.as_str());
        let found = recordings.shelf.found.get(run).filter(|_| !recordings.search.is_empty());
        if self.count < 2 || found.is_none() && !recordings.open.contains(run) {
            return self;
        }
        let recorded =
            recordings.get(project.agent.as_ref(), run).map_or(&[][..], |found| found.conversations());
        let agents = match recordings.shelf.loaded(run) {
            Some(Ok(loaded)) if !self.is_live => &loaded.agents,
            _ => &recordings.live_agents,
        };
        let mut numbers = found.cloned().unwrap_or_else(|| (0..recorded.len()).collect());
        let shown = recorded_in(&project.document.selection.conversation);
        let hidden = cut(project, Some(run), &mut numbers, |&number| shown == Some((run, number)));
        let item = |number: usize| {
            let one = recorded.get(number)?;
            Some(RecordedItem {
                id: recorded_id(run, number),
                number,
                title: one.title.clone(),
                agents: agents.get(number).cloned().unwrap_or_default(),
                has_error: one.marks.has_error,
                has_invalid_call: one.marks.has_invalid_call,
            })
        };
        let conversations = numbers.into_iter().filter_map(item).collect();
        Self { is_open: true, conversations, hidden, ..self }
    }
}
