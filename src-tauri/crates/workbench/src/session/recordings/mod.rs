//! The project's recordings in the window. The folder is the truth, so what `toolroom record` adds appears by itself.
//! A recording is read only while it is open, on show or searched, and the document has a copy of just the
//! conversations that are on show, wait for the user, or hold the user's own steps.

mod keeping;
mod shelf;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use toolroom_capture::agent_names::agent_names;
use toolroom_capture::recording::{self, Recording};
use toolroom_capture::search::Query;
use toolroom_cycle::stepping::Cursor;
use toolroom_json::{Error, bail};
use toolroom_model::conversation::StepId;
use toolroom_project::Edited;
use toolroom_runtime::document::{ViewName, is_recording, recorded_in};
use toolroom_runtime::locked::Locked;
use toolroom_runtime::tasks::{Task, blocking};

use super::agent::Agent;
use super::{OpenProject, Session, saving};
use crate::app::App;

pub(super) use keeping::{warn_if_shown, warning_for_checks};
pub(crate) use shelf::Shelf;
use shelf::Wanted;

/// How often the folder is looked at.
const WATCH_INTERVAL: Duration = Duration::from_secs(1);
/// A search waits for a pause this long in the typing.
const TYPING_PAUSE: Duration = Duration::from_millis(120);

/// `run` is the id of a recording, and `id` that of a conversation.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum RecordingIntent {
    SetOpen {
        run: String,
        open: bool,
    },
    Search {
        text: String,
    },
    /// Lists more of a run's conversations, or without a run more rows of the sidebar's own.
    ShowMore {
        run: Option<String>,
    },
    /// Gives the recording a name, so that git does not ignore it.
    Keep {
        run: String,
    },
    /// The same for a recording of an earlier release, which becomes an ordinary conversation.
    KeepConversation {
        id: String,
    },
    Delete {
        run: String,
    },
    /// Makes a recorded conversation's system prompt the project's.
    UseSystemPrompt {
        id: String,
    },
}

#[derive(Default)]
pub(crate) struct Recordings {
    pub(crate) shelf: Arc<Shelf>,
    /// The runs whose conversations are listed.
    pub(crate) open: BTreeSet<String>,
    pub(crate) search: String,
    /// The ids of the document's conversations that the search has found.
    pub(crate) found: HashSet<String>,
    /// How often “Show more” has been pressed in each list.
    pub(crate) extended: HashMap<Option<String>, u32>,
    /// The names of the agents in each conversation of the run that is being recorded.
    pub(crate) live_agents: Vec<Vec<String>>,
    /// It differs after anything was recorded or read, and after a change to a waiting request.
    pub(crate) revision: u64,
    /// The conversation on show and the revision, as of the last [`keep_up`].
    followed: (String, u64),
    /// The id in that conversation of each step of the recorded one.
    step_ids: Vec<StepId>,
    watching: Option<Watch>,
    /// The shelf may be behind a change that the window itself has made.
    is_behind: bool,
}

struct Watch {
    wanted: Wanted,
    _task: Task,
    /// Dropping it stops the thread that reads.
    _alive: Arc<()>,
}

/// The recorded conversation that the one on show is a copy of.
#[derive(Clone, Copy)]
pub(super) struct Original<'a> {
    pub(super) recording: &'a Recording,
    pub(super) number: usize,
    step_ids: &'a [StepId],
}

impl<'a> Original<'a> {
    pub(super) fn turns(&self) -> &'a [recording::Turn] {
        self.recording.conversations().get(self.number).map_or(&[], |conversation| &conversation.turns)
    }

    /// Whether this step of the copy was recorded, and is not the user's own.
    pub(super) fn has(&self, id: StepId) -> bool {
        self.step_ids.contains(&id)
    }

    /// The copy's id for a recorded step.
    pub(super) fn id_of(&self, step: StepId) -> Option<StepId> {
        self.step_ids.get(step).copied()
    }
}

impl Recordings {
    /// Whether something that the sidebar should show is still being read.
    pub(crate) fn is_loading(&self) -> bool {
        self.is_behind || self.watching.as_ref().is_some_and(|watch| watch.wanted != self.shelf.wanted)
    }

    /// Call this after changing a recording's file, so that the list does not wait for its next look.
    pub(super) fn look_again(&mut self) {
        (self.watching, self.is_behind) = (None, true);
    }

    /// The run that is being recorded is taken from its recorder, which is ahead of its file.
    pub(crate) fn get<'a>(&'a self, agent: Option<&'a Agent>, run: &str) -> Option<&'a Recording> {
        let live = agent.map(Agent::recorder).filter(|recorder| recorder.id() == run);
        live.map(|recorder| recorder.recording())
            .or_else(|| Some(&self.shelf.loaded(run)?.as_ref().ok()?.recording))
    }
}

impl OpenProject {
    pub(super) fn original(&self) -> Option<Original<'_>> {
        let id = &self.document.conversation().id;
        let (run, number) = recorded_in(id).filter(|_| self.recordings.followed.0 == *id)?;
        let recording = self.recordings.get(self.agent.as_ref(), run)?;
        Some(Original { recording, number, step_ids: &self.recordings.step_ids })
    }
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: RecordingIntent) -> Result<Edited, Error> {
    let OpenProject { recordings, document, trees, .. } = &mut session.project;
    match intent {
        RecordingIntent::SetOpen { run, open: true } => drop(recordings.open.insert(run)),
        RecordingIntent::SetOpen { run, open: false } => drop(recordings.open.remove(&run)),
        RecordingIntent::Search { text } => {
            let query = Query::new(&text);
            let found = (document.conversations.iter()).filter(|one| {
                query.as_ref().is_some_and(|query| query.finds([&*one.title], &trees[&one.id]))
            });
            recordings.found = found.map(|one| one.id.clone()).collect();
            text.trim().clone_into(&mut recordings.search);
            recordings.extended.clear();
        }
        RecordingIntent::ShowMore { run } => *recordings.extended.entry(run).or_default() += 1,
        RecordingIntent::Keep { run } => return keeping::keep(session, &run),
        RecordingIntent::KeepConversation { id } => {
            return keeping::keep_conversation(&mut session.project, &id);
        }
        RecordingIntent::Delete { run } => return keeping::delete(session, &run),
        RecordingIntent::UseSystemPrompt { id } => {
            show(session, id)?;
            return keeping::use_system_prompt(&mut session.project);
        }
    }
    Ok(Edited::default())
}

/// Shows any conversation. A recorded one opens at its end, unless the user was writing in it or has gone on from it.
pub(crate) fn show(session: &mut Locked<Session>, id: String) -> Result<(), Error> {
    let mut end = None;
    if let Some((run, number)) = recorded_in(&id) {
        load(session, run);
        let OpenProject { recordings, agent, document, trees, .. } = &mut session.project;
        match recordings.get(agent.as_ref(), run).and_then(|found| found.conversations().get(number)) {
            Some(recorded) => {
                let ids = document.open_recorded(trees, run, number, recorded);
                let leaf = document.conversations[document.position(&id)?].cursor.leaf();
                end = end_of(recorded, &ids).filter(|_| ids.contains(&leaf));
            }
            None if document.position(&id).is_ok() => {}
            None => match recordings.shelf.loaded(run) {
                Some(Err(why)) => return Err(why.clone()),
                _ => bail!("That recording is no longer in the project"),
            },
        }
    } else if is_recording(&id) {
        end = session.project.trees.get(&id).map(|tree| Cursor::at_end(tree).at());
    }
    let project = &mut session.project;
    let is_new = project.document.selection.conversation != id;
    project.select(|selection| {
        selection.conversation = id;
        if selection.view != ViewName::Budget {
            selection.view = ViewName::Step;
        }
    });
    let shown = project.document.conversation_mut();
    if let Some(end) = end.filter(|_| is_new && !shown.cursor.has_drafts()) {
        shown.cursor.visit(&project.trees[&shown.id], end);
    }
    Ok(())
}

/// The copy's step at which the agent's last request, or its reply, ends.
fn end_of(recorded: &recording::Conversation, ids: &[StepId]) -> Option<StepId> {
    recorded.turns.last().map(|turn| ids[turn.reply.unwrap_or(turn.after)])
}

/// Reads a recording now, unless the window has it. Nothing but the agent's traffic can change the project meanwhile.
fn load(session: &mut Locked<Session>, run: &str) {
    let Session { app, project, .. } = &**session;
    if project.recordings.get(project.agent.as_ref(), run).is_some() {
        return;
    }
    let (shelf, settings, mut wanted) =
        (project.recordings.shelf.clone(), app.settings.clone(), wanted(project));
    wanted.runs.insert(run.to_owned());
    if let Some(shelf) = session.unlocked(|| shelf.read(&wanted, &settings.models, || true)) {
        take_shelf(&mut session.project, shelf);
    }
}

fn wanted(OpenProject { recordings, document, agent, saver, .. }: &OpenProject) -> Wanted {
    let is_on_show = matches!(document.selection.view, ViewName::Step | ViewName::Budget);
    let shown = recorded_in(&document.selection.conversation).map(|(run, _)| run);
    let shown = shown.filter(|run| is_on_show || recordings.shelf.loaded(run).is_some());
    let is_live = |run: &str| agent.as_ref().is_some_and(|agent| agent.recorder().id() == run);
    let runs = recordings.open.iter().map(String::as_str).chain(shown).filter(|run| !is_live(run));
    Wanted {
        folder: saver.folder().map(Into::into).unwrap_or_default(),
        runs: runs.map(str::to_owned).collect(),
        search: recordings.search.clone(),
    }
}

/// Call this before the view is built.
pub(crate) fn keep_up(project: &mut OpenProject, app: &App) {
    let now = (project.document.selection.conversation.clone(), project.recordings.revision);
    if project.recordings.followed != now {
        follow_shown(project);
        close_copies(project);
        let live = project.agent.as_ref().map(|agent| agent.recorder().recording().conversations());
        if project.recordings.followed.1 != now.1 {
            project.recordings.live_agents = live.map(agent_names).unwrap_or_default();
        }
        project.recordings.followed = now;
    }
    let wanted = wanted(project);
    if project.saver.folder().is_some()
        && project.recordings.watching.as_ref().is_none_or(|watch| watch.wanted != wanted)
    {
        watch(project, app, wanted);
    }
}

/// Gives the copy on show the steps that its recording has gained, and goes on to them if the user was at the end.
fn follow_shown(project: &mut OpenProject) {
    let OpenProject { recordings, agent, document, trees, .. } = project;
    let id = document.selection.conversation.clone();
    recordings.step_ids.clear();
    let Some((run, number)) = recorded_in(&id) else { return };
    if recordings.followed.0 != id && !recordings.followed.0.is_empty() {
        recordings.open.insert(run.to_owned());
    }
    let Some(recorded) =
        recordings.get(agent.as_ref(), run).and_then(|found| found.conversations().get(number))
    else {
        return;
    };
    let before = trees.get(&id).map_or(0, |tree| tree.newest());
    let ids = document.open_recorded(trees, run, number, recorded);
    let (cursor, end) = (&mut document.conversation_mut().cursor, end_of(recorded, &ids));
    recordings.step_ids = ids;
    if let Some(end) = end.filter(|&end| end > before) {
        if cursor.at() == cursor.leaf() && !cursor.has_drafts() {
            cursor.visit(&trees[&id], end);
        }
        saving::save_soon(project);
    }
}

/// Drops the copies that are not needed, so that the document stays small however long an agent runs.
fn close_copies(project: &mut OpenProject) {
    let is_idle = |id: &str| {
        !project.waits_in(id) && project.agent.as_ref().is_none_or(|agent| agent.waiting_in(id).is_none())
    };
    let copies =
        project.document.conversations.iter().map(|known| &known.id).filter(|id| recorded_in(id).is_some());
    for id in copies.filter(|id| is_idle(id)).cloned().collect::<Vec<_>>() {
        close(project, &id);
    }
}

/// Says whether the copy was dropped, which it is not while it is on show or holds anything of the user's.
fn close(project: &mut OpenProject, id: &str) -> bool {
    let OpenProject { recordings, agent, document, trees, .. } = project;
    let recorded = recorded_in(id)
        .and_then(|(run, number)| recordings.get(agent.as_ref(), run)?.conversations().get(number));
    let is_closed = recorded.is_some_and(|recorded| document.close_recorded(trees, id, recorded));
    if is_closed {
        trees.remove(id);
        saving::save_soon(project);
    }
    is_closed
}

/// Waits until the folder has something else than the shelf, or reads at once what has just come to be wanted.
fn watch(project: &mut OpenProject, app: &App, wanted: Wanted) {
    let (shelf, settings, alive) = (project.recordings.shelf.clone(), app.settings.clone(), Arc::new(()));
    let is_urgent = project.recordings.is_behind;
    let mut pause = match &shelf.wanted {
        known if known.search != wanted.search => TYPING_PAUSE,
        known if *known != wanted || is_urgent => Duration::ZERO,
        _ => WATCH_INTERVAL,
    };
    let (asked, is_alive) = (wanted.clone(), Arc::downgrade(&alive));
    let read = move || shelf.read(&asked, &settings.models, || is_alive.strong_count() > 0);
    let change = async move {
        loop {
            tokio::time::sleep(std::mem::replace(&mut pause, WATCH_INTERVAL)).await;
            let changed = blocking(read.clone()).await.ok().flatten();
            if changed.is_some() || is_urgent {
                return changed;
            }
        }
    };
    let task = project.spawn(change, |project, app, changed| {
        changed.into_iter().flatten().for_each(|shelf| take_shelf(project, shelf));
        (project.recordings.watching, project.recordings.is_behind) = (None, false);
        keep_up(project, app);
    });
    project.recordings.watching = Some(Watch { wanted, _task: task, _alive: alive });
}

fn take_shelf(project: &mut OpenProject, shelf: Shelf) {
    // `record --name` puts another run in a recording's place, and the copy on show must not keep the old one's steps.
    let id = std::mem::take(&mut project.document.selection.conversation);
    let started = |shelf: &Shelf| Some(shelf.listed(recorded_in(&id)?.0)?.summary.as_ref().ok()?.started);
    let is_replaced =
        started(&project.recordings.shelf).zip(started(&shelf)).is_some_and(|(old, new)| old != new);
    let is_closed = is_replaced && close(project, &id);
    let OpenProject { recordings, document, trees, .. } = project;
    (recordings.shelf, recordings.watching, recordings.revision) =
        (Arc::new(shelf), None, recordings.revision + 1);
    if let Some((run, number)) = recorded_in(&id).filter(|_| is_closed)
        && let Some(recorded) = recordings.get(None, run).and_then(|found| found.conversations().get(number))
    {
        document.open_recorded(trees, run, number, recorded);
    }
    document.selection.conversation = id;
    document.tidy(trees);
}
