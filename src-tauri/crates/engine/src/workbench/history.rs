//! One undo stack for everything, of snapshots that share what did not change.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use toolroom_core::Refusal;

use super::{Bench, Lens};
use crate::document::{Document, Place};

const DEPTH: usize = 500;
/// A pause in typing this long starts a new undo step.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct History {
    pub(crate) past: VecDeque<Change>,
    pub(crate) future: VecDeque<Change>,
    /// The field that was typed in last, and when.
    typing: Option<(String, Instant)>,
}

pub(crate) struct Change {
    before: Document,
    after: Document,
}

impl Bench {
    /// Makes a change that undo can take back. If it is refused, the document is as it was.
    pub(super) fn undoably<T>(
        &mut self,
        field: Option<String>,
        change: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let before = self.document.clone();
        let outcome = change(self).inspect_err(|_| self.document = before.clone())?;
        self.document.tidy(&mut self.trees);
        if self.document == before {
            return Ok(outcome);
        }
        let history = &mut self.history;
        let goes_on =
            history.typing.take().is_some_and(|(last, when)| Some(last) == field && when.elapsed() < PAUSE);
        let before = history.past.pop_back_if(|_| goes_on).map_or(before, |run| run.before);
        history.past.push_back(Change { before, after: self.document.clone() });
        if history.past.len() > DEPTH {
            history.past.pop_front();
        }
        history.future.clear();
        history.typing = field.map(|field| (field, Instant::now()));
        self.save_soon();
        Ok(outcome)
    }

    /// Undoes, or with `forward` redoes.
    pub(super) fn travel(&mut self, forward: bool) {
        let History { past, future, typing } = &mut self.history;
        let (from, to) = if forward { (future, past) } else { (past, future) };
        let Some(change) = from.pop_back() else { return };
        self.document = if forward { &change.after } else { &change.before }.clone();
        to.push_back(change);
        *typing = None;
        self.look_afresh();
        self.save_soon();
    }

    /// Goes somewhere else. That is saved, and is not a change to undo.
    pub(super) fn show(&mut self, go: impl FnOnce(&mut Place)) {
        go(&mut self.document.place);
        self.document.tidy(&mut self.trees);
        self.history.typing = None;
        self.look_afresh();
        self.save_soon();
    }

    /// Back to the next request of one branch.
    pub(super) fn look_afresh(&mut self) {
        let Lens { dialect, code, group, turned, .. } = std::mem::take(&mut self.lens);
        self.lens = Lens { dialect, code, group, turned, ..Lens::default() };
    }
}
