//! Where a log's readers put what they find, and what they leave out.

use indexmap::{IndexMap, IndexSet};
use toolroom_json::names;

use crate::logs::exchange::{Exchange, Notes};

/// A log may have any number of kinds of records and of fields, and a note only needs the first of them.
const MOST_NAMED: usize = 200;

pub(super) struct Found<'a> {
    take: &'a mut dyn FnMut(Exchange),
    pub(super) notes: Notes,
    /// How many things are left out whole, by the word for one and by what follows that word.
    skipped: IndexMap<(&'static str, String), usize>,
    /// The paths of the fields that are left out of what is read.
    unread: IndexSet<String>,
}

impl<'a> Found<'a> {
    pub(super) fn new(take: &'a mut dyn FnMut(Exchange)) -> Self {
        Self { take, notes: Notes::default(), skipped: IndexMap::new(), unread: IndexSet::new() }
    }

    pub(super) fn add(&mut self, exchange: Exchange) {
        (self.take)(exchange);
    }

    /// Counts something that is left out whole, such as a "span" "that is no request".
    pub(super) fn skip(&mut self, thing: &'static str, kind: &str) {
        const MOST_KINDS: usize = 12;
        let key = (thing, kind.to_owned());
        let is_named = self.skipped.len() < MOST_KINDS || self.skipped.contains_key(&key);
        *self
            .skipped
            .entry(if is_named { key } else { (thing, "of other kinds".to_owned()) })
            .or_default() += 1;
    }

    pub(super) fn skip_other_request(&mut self) {
        self.skip("request", "to an API that Toolroom does not read");
    }

    /// Names fields that are left out. Their paths start at `place`.
    pub(super) fn leave_out(&mut self, place: &str, paths: Vec<String>) {
        let room = MOST_NAMED.saturating_sub(self.unread.len());
        self.unread.extend(paths.iter().take(room).map(|path| format!("{place}{path}")));
    }

    pub(super) fn into_notes(self) -> Notes {
        let Self { mut notes, skipped, unread, .. } = self;
        let counted = |((thing, kind), count): ((&str, String), usize)| {
            format!("{} {kind}", names::counted(count, thing))
        };
        if !skipped.is_empty() {
            notes.add(format!("Left out {}.", Vec::from_iter(skipped.into_iter().map(counted)).join(", ")));
        }
        if !unread.is_empty() {
            notes.add(format!(
                "These fields of the log are left out: {}.",
                names::listed_fully(&Vec::from_iter(unread))
            ));
        }
        notes
    }
}
