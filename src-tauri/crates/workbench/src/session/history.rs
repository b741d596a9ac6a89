//! One undo stack for everything that the user does.
//!
//! A step is the document on both sides of one edit. Undo carries the difference back into the document as it is
//! now, so what arrived meanwhile is never touched.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use toolroom_json::{Error, bail};
use toolroom_runtime::document::Document;
use toolroom_runtime::locked::Locked;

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
    files: Option<Arc<dyn WrittenFiles>>,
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

    pub(super) fn record(
        &mut self,
        before: Document,
        after: Document,
        field: Option<String>,
        files: Option<Arc<dyn WrittenFiles>>,
    ) {
        static RECORDED: AtomicU64 = AtomicU64::new(0);
        let is_same_run = self
            .typing
            .take()
            .is_some_and(|(last, when)| Some(last) == field && when.elapsed() < TYPING_PAUSE);
        let to = match self.past.pop_back_if(|_| is_same_run) {
            Some(run) => before.carry(&run.from, &run.to),
            None => before,
        };
        self.past.push_back(Change { id: RECORDED.fetch_add(1, Ordering::Relaxed), from: after, to, files });
        if self.past.len() > DEPTH {
            self.past.pop_front();
        }
        self.future.clear();
        self.typing = field.map(|field| (field, Instant::now()));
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

/// With `only`, it takes back that change or nothing.
pub(crate) fn undo(session: &mut Locked<Session>, only: Option<ChangeId>) -> Result<(), Error> {
    if only.is_some_and(|id| session.project.history.latest() != Some(id)) {
        bail!("Other changes have been made since. Undo those first");
    }
    go(session, Direction::Undo, only.is_some())
}

pub(crate) fn redo(session: &mut Locked<Session>) -> Result<(), Error> {
    go(session, Direction::Redo, false)
}

/// An edit that a reply has built on, such as the question that it answers, can no longer be taken back. It is passed
/// over, unless it is the `only` one that is wanted.
fn go(session: &mut Locked<Session>, direction: Direction, only: bool) -> Result<(), Error> {
    let mut has_passed_over = false;
    session.project.history.end_typing();
    while let Some(change) = session.project.history.stacks(direction)[0].pop_back() {
        if let Some(files) = &change.files {
            let notice = session
                .unlocked(|| if direction == Direction::Undo { files.undo() } else { files.redo() })?;
            session.app.notices.push(notice);
        }
        if let Some(opposite) = make(&mut session.project, change) {
            session.project.history.stacks(direction)[1].push_back(opposite);
            return Ok(());
        }
        has_passed_over = true;
        if only {
            break;
        }
    }
    if has_passed_over {
        bail!("Nothing was changed, because a reply has built on that edit");
    }
    Ok(())
}

/// Gives the change that leads back again, unless nothing was left to change.
fn make(project: &mut OpenProject, change: Change) -> Option<Change> {
    let mut made = project.document.carry(&change.from, &change.to);
    made.tidy(&mut project.trees);
    made.keep_replies_in_reach(&project.trees);
    let mut left = Document { selection: made.selection.clone(), ..project.document.clone() };
    if made == left && change.files.is_none() {
        return None;
    }
    left.selection = change.from.selection;
    project.document = made.clone();
    project.options.show_next_request();
    saving::save_soon(project);
    Some(Change { id: change.id, from: made, to: left, files: change.files })
}
