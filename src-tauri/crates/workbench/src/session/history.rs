//! One undo stack for everything, of snapshots that share what did not change.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use toolroom_json::{Error, bail};
use toolroom_runtime::document::Document;

use super::{OpenProject, saving};

const DEPTH: usize = 500;
/// A pause in typing this long starts a new undo step.
const TYPING_PAUSE: Duration = Duration::from_secs(2);

/// No two changes have the same id, even in different projects.
pub(crate) type ChangeId = u64;

#[derive(Default)]
pub(crate) struct History {
    past: VecDeque<Change>,
    future: Vec<Change>,
    /// The field that was typed in last, and when.
    typing: Option<(String, Instant)>,
}

#[derive(Clone)]
struct Change {
    id: ChangeId,
    before: Document,
    after: Document,
}

impl History {
    /// The change that undo would take back.
    pub(crate) fn latest(&self) -> Option<ChangeId> {
        self.past.back().map(|change| change.id)
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub(super) fn record(&mut self, before: Document, after: Document, field: Option<String>) {
        static RECORDED: AtomicU64 = AtomicU64::new(0);
        let is_same_run = self
            .typing
            .take()
            .is_some_and(|(last, when)| Some(last) == field && when.elapsed() < TYPING_PAUSE);
        let before = self.past.pop_back_if(|_| is_same_run).map_or(before, |run| run.before);
        self.past.push_back(Change { id: RECORDED.fetch_add(1, Ordering::Relaxed), before, after });
        if self.past.len() > DEPTH {
            self.past.pop_front();
        }
        self.future.clear();
        self.typing = field.map(|field| (field, Instant::now()));
    }

    pub(super) fn end_typing(&mut self) {
        self.typing = None;
    }
}

/// With `only`, it takes back that change or nothing.
pub(crate) fn undo(project: &mut OpenProject, only: Option<ChangeId>) -> Result<(), Error> {
    if only.is_some_and(|id| project.history.latest() != Some(id)) {
        bail!("Other changes have been made since. Undo those first");
    }
    if let Some(change) = project.history.past.pop_back() {
        restore(project, change.before.clone(), |_| false);
        project.history.future.push(change);
    }
    Ok(())
}

pub(crate) fn redo(project: &mut OpenProject) {
    if let Some(change) = project.history.future.pop() {
        restore(project, change.after.clone(), |id| change.before.position(id).is_ok());
        project.history.past.push_back(change);
    }
}

/// A model's replies were paid for, so going back never puts one out of reach. A conversation that has
/// one stays even if the snapshot lacks it, unless the user `deleted` it in the change being redone.
fn restore(project: &mut OpenProject, snapshot: Document, deleted: impl Fn(&str) -> bool) {
    let left = std::mem::replace(&mut project.document, snapshot);
    for conversation in left.conversations {
        let id = &conversation.id;
        if project.replies.were_received_in(id) && project.document.position(id).is_err() && !deleted(id) {
            project.document.conversations.push(conversation);
        }
    }
    project.document.keep_replies_in_reach(&project.trees);
    project.history.end_typing();
    project.options.show_next_request();
    saving::save_soon(project);
}
