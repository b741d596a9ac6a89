//! One undo stack for everything that the user does.
//!
//! A step is the document on both sides of one edit. Undo carries the difference back into the document as it is
//! now, so what arrived meanwhile is never touched.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use toolroom_json::{Error, bail};
use toolroom_model::conversation::{StepId, Tree};
use toolroom_project::Rename;
use toolroom_runtime::document::{Document, Trees, is_recording};
use toolroom_runtime::locked::Locked;

use super::undone::{self, Undone};
use super::{OpenProject, Session, saving};

const DEPTH: usize = 500;
/// A pause in typing this long starts a new undo step.
const TYPING_PAUSE: Duration = Duration::from_secs(2);

/// No two changes have the same id, even in different projects.
pub(crate) type ChangeId = u64;

/// Files that an edit wrote besides the project's own.
///
/// Both methods run off the session's lock, before the document changes, and give the notice to show. They write every
/// file or none. After an error the edit leaves the history, so that it does not block those before it.
pub(crate) trait WrittenFiles: Send + Sync {
    fn undo(&self) -> Result<String, Error>;
    fn redo(&self) -> Result<String, Error>;
}

#[derive(Default)]
pub(crate) struct History {
    past: VecDeque<Change>,
    future: VecDeque<Change>,
    /// The field that was typed in last, and when.
    typing: Option<(String, Instant)>,
}

/// Undoing or redoing it leads from `from` to `to`.
struct Change {
    id: ChangeId,
    from: Document,
    to: Document,
    steps: Option<StepsChange>,
    /// Those that lie between the two.
    renames: Vec<Rename>,
    files: Option<Arc<dyn WrittenFiles>>,
}

/// Takes back steps that the user wrote, so that they do not stay as a branch, or puts them back.
struct StepsChange {
    conversation: String,
    /// How many steps its tree has before.
    from: StepId,
    to: Tree,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Undo,
    Redo,
}

impl History {
    /// The change that undo would take back.
    pub(crate) fn latest(&self) -> Option<ChangeId> {
        self.past.back().map(|change| change.id)
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub(super) fn end_typing(&mut self) {
        self.typing = None;
    }

    /// The stack that a change is taken from, and the one that it then goes on.
    fn stacks(&mut self, direction: Direction) -> [&mut VecDeque<Change>; 2] {
        match direction {
            Direction::Undo => [&mut self.past, &mut self.future],
            Direction::Redo => [&mut self.future, &mut self.past],
        }
    }
}

/// Makes an undo step of the edit that has just changed the document from `before`, in which the conversation on show
/// had `newest` steps.
pub(super) fn record(
    project: &mut OpenProject,
    (before, newest): (Document, StepId),
    field: Option<String>,
    files: Option<Arc<dyn WrittenFiles>>,
) {
    static RECORDED: AtomicU64 = AtomicU64::new(0);
    let OpenProject { history, document, trees, .. } = project;
    let conversation = before.conversation().id.clone();
    // An agent's conversation keeps every step, since the agent may have been given it.
    let grown =
        trees.get(&conversation).filter(|tree| tree.newest() > newest && !is_recording(&conversation));
    let steps = grown.map(|tree| StepsChange { conversation, from: tree.newest(), to: tree.as_of(newest) });
    let renames = reversed(document.renames.get(before.renames.len()..).unwrap_or_default());
    let is_same_run = history
        .typing
        .take()
        .is_some_and(|(last, when)| Some(last) == field && when.elapsed() < TYPING_PAUSE);
    let to = match history.past.pop_back_if(|_| is_same_run) {
        Some(run) => before.carry(&run.from, &run.to),
        None => before,
    };
    let id = RECORDED.fetch_add(1, Ordering::Relaxed);
    history.past.push_back(Change { id, from: document.clone(), to, steps, renames, files });
    if history.past.len() > DEPTH {
        history.past.pop_front();
    }
    history.future.clear();
    history.typing = field.map(|field| (field, Instant::now()));
    saving::save_soon(project);
}

/// With `only`, it takes back that change or nothing.
pub(crate) fn undo(session: &mut Locked<Session>, only: Option<ChangeId>) -> Result<Option<Undone>, Error> {
    if only.is_some_and(|id| session.project.history.latest() != Some(id)) {
        bail!("Other changes have been made since. Undo those first");
    }
    go(session, Direction::Undo, only.is_some())
}

pub(crate) fn redo(session: &mut Locked<Session>) -> Result<Option<Undone>, Error> {
    let OpenProject { history, trees, .. } = &mut session.project;
    let steps = history.future.back().and_then(|change| change.steps.as_ref());
    if steps.is_some_and(|steps| !steps.starts_from(trees)) {
        history.future.clear();
        bail!("There is nothing to redo, because a reply has taken the place of the step that was undone");
    }
    go(session, Direction::Redo, false)
}

/// An edit that a reply has built on, such as the question that it answers, can no longer be taken back. It is passed
/// over, unless it is the `only` one that is wanted.
fn go(session: &mut Locked<Session>, direction: Direction, only: bool) -> Result<Option<Undone>, Error> {
    let mut has_passed_over = false;
    session.project.history.end_typing();
    while let Some(change) = session.project.history.stacks(direction)[0].pop_back() {
        if let Some(files) = &change.files {
            let notice = session
                .unlocked(|| if direction == Direction::Undo { files.undo() } else { files.redo() })?;
            session.app.notices.push(notice);
            session.project.recordings.look_again();
        }
        if let Some((opposite, undone)) = make(&mut session.project, change) {
            session.project.history.stacks(direction)[1].push_back(opposite);
            return Ok(Some(undone));
        }
        has_passed_over = true;
        if only {
            break;
        }
    }
    if has_passed_over {
        bail!(
            "Nothing was changed: a reply stays, and so does what it answers. Press Back to go to an earlier step"
        );
    }
    Ok(None)
}

/// Gives the change that leads back again, unless nothing was left to change.
fn make(project: &mut OpenProject, change: Change) -> Option<(Change, Undone)> {
    let Change { id, from, to, steps, renames, files } = change;
    let mut made = project.document.carry(&from, &to);
    let steps = steps.and_then(|steps| steps.make(project, &made));
    made.follow_undone_renames(&project.document, &to, &renames);
    made.tidy(&mut project.trees);
    made.keep_replies_in_reach(&project.trees);
    let mut left = Document { selection: made.selection.clone(), ..project.document.clone() };
    if made == left && files.is_none() {
        return None;
    }
    let undone = undone::show(&left, &mut made);
    left.selection = from.selection;
    project.document = made.clone();
    project.options.show_next_request();
    saving::save_soon(project);
    Some((Change { id, from: made, to: left, steps, renames: reversed(&renames), files }, undone))
}

fn reversed(renames: &[Rename]) -> Vec<Rename> {
    renames.iter().rev().map(Rename::reversed).collect()
}

impl StepsChange {
    fn starts_from(&self, trees: &Trees) -> bool {
        trees.get(&self.conversation).is_some_and(|tree| tree.newest() == self.from)
    }

    /// Gives the change that leads back again. Steps stay, as a branch, if others have followed them or are about to.
    fn make(self, project: &mut OpenProject, document: &Document) -> Option<Self> {
        let Self { conversation, to, from } = &self;
        let cursor = &document.conversations[document.position(conversation).ok()?].cursor;
        if to.newest() < *from {
            if !self.starts_from(&project.trees) || project.waits_in(conversation) || !cursor.fits(to) {
                return None;
            }
            // A failure was about a step that is gone.
            project.replies.cancel_in(conversation);
            project.remote.calls.remove(conversation);
        }
        let from = self.to.newest();
        let to = project.trees.insert(self.conversation.clone(), self.to)?;
        Some(Self { conversation: self.conversation, from, to })
    }
}
