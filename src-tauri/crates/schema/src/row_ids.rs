//! Ids for rows whose data has none, such as the properties of a schema or the items of a list.
//!
//! A row starts with the id of its place. An edit that renames, moves, inserts or removes a row says so here, and the
//! ids move with the rows. Nothing is inferred from content, so equal rows are told apart as well as any others.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;
use toolroom_json::pointer;

/// No two rows of one object or list have the same id.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct RowId(String);

/// A row that has no other place for its id.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct WithId<T> {
    id: RowId,
    value: T,
}

/// The ids of the rows of one object or list, and of the rows inside those. A clone shares what lies deeper.
#[derive(Clone, Debug, Default)]
pub struct RowIds {
    /// By name or index, the rows that an edit has touched.
    touched: BTreeMap<String, Entry>,
    /// Added to the index of any other item, this gives the index that it started with.
    offset: i64,
    inserted: usize,
}

#[derive(Clone, Debug)]
struct Entry {
    id: RowId,
    inside: Arc<RowIds>,
}

/// Ids are not content: two documents that differ only in them are the same, and there is nothing to save or undo.
impl PartialEq for RowIds {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl RowIds {
    /// The ids of rows that no edit has touched.
    pub fn untouched() -> &'static Self {
        static UNTOUCHED: RowIds = RowIds { touched: BTreeMap::new(), offset: 0, inserted: 0 };
        &UNTOUCHED
    }

    /// The id of the row with this name or index.
    pub fn of(&self, place: impl Display) -> RowId {
        let place = place.to_string();
        match (self.touched.get(&place), index_in(&place)) {
            (Some(entry), _) => entry.id.clone(),
            (None, Some(index)) => RowId(format!("#{}", i64::from(index) + self.offset)),
            (None, None) => RowId(format!(".{place}")),
        }
    }

    /// Gives each item of this list its id.
    pub fn label<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<WithId<T>> {
        items.into_iter().enumerate().map(|(index, value)| WithId { id: self.of(index), value }).collect()
    }

    /// The ids of the rows inside the one at a JSON Pointer.
    pub fn inside(&self, at: &str) -> &Self {
        let inner = pointer::tokens(at).try_fold(self, |ids, place| Some(&*ids.touched.get(&place)?.inside));
        inner.unwrap_or(Self::untouched())
    }

    pub fn inside_mut(&mut self, at: &str) -> &mut Self {
        pointer::tokens(at).fold(self, |ids, place| {
            let entry = ids.take(&place);
            Arc::make_mut(&mut ids.touched.entry(place).or_insert(entry).inside)
        })
    }

    /// The id of the row at a JSON Pointer.
    pub(crate) fn at(&self, at: &str) -> RowId {
        pointer::split(at).map(|(holder, place)| self.inside(holder).of(place)).unwrap_or_default()
    }

    /// Follows a change of name. The old name gets the id that the new one had, so no id occurs twice.
    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        if old != new {
            let renamed = self.take(old);
            let displaced = self.take(new);
            self.touched.extend([(new.to_owned(), renamed), (old.to_owned(), displaced)]);
        }
    }

    /// Follows the removal of an item from a list that had `length` of them, if it had that one.
    pub fn remove(&mut self, index: usize, length: usize) {
        if index < length {
            self.take_item(index);
        }
    }

    /// Follows the insertion of an item. One that is added at the end needs no mention.
    pub fn insert(&mut self, index: usize) {
        self.inserted += 1;
        self.put_item(index, Entry { id: RowId(format!("+{}", self.inserted)), inside: Arc::default() });
    }

    pub(crate) fn move_item(&mut self, from: usize, to: usize) {
        let entry = self.take_item(from);
        self.put_item(to, entry);
    }

    /// Follows the replacement of a list that had `length` items, none of which lives on.
    pub fn replace_all(&mut self, length: usize) {
        self.touched.clear();
        self.offset += length as i64;
    }

    fn take(&mut self, place: &str) -> Entry {
        self.touched.remove(place).unwrap_or_else(|| Entry { id: self.of(place), inside: Arc::default() })
    }

    fn take_item(&mut self, index: usize) -> Entry {
        let entry = self.take(&index.to_string());
        self.shift_from(index, -1);
        entry
    }

    fn put_item(&mut self, index: usize, entry: Entry) {
        self.shift_from(index, 1);
        self.touched.insert(index.to_string(), entry);
    }

    /// Moves the items from `first` on. Those before it are written down, since the new offset is not theirs.
    fn shift_from(&mut self, first: usize, by: i64) {
        for place in (0..first).map(|index| index.to_string()) {
            let entry = self.take(&place);
            self.touched.insert(place, entry);
        }
        let shifted = |(place, entry): (String, Entry)| match index_in(&place) {
            Some(index) if index as usize >= first => ((i64::from(index) + by).to_string(), entry),
            _ => (place, entry),
        };
        self.touched = std::mem::take(&mut self.touched).into_iter().map(shifted).collect();
        self.offset -= by;
    }
}

/// A name such as `01` is no index, or it would share its id with `1`.
fn index_in(place: &str) -> Option<u32> {
    place.parse().ok().filter(|index: &u32| index.to_string() == place)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(ids: &RowIds, length: usize) -> Vec<RowId> {
        (0..length).map(|index| ids.of(index)).collect()
    }

    /// Tries every run of `depth` edits, and makes each in a plain list of ids too.
    fn follows_every_run(ids: &RowIds, seen: &[RowId], list: &[RowId], depth: usize) {
        assert_eq!(listed(ids, list.len()), list);
        if depth == 0 {
            return;
        }
        let mut runs = Vec::new();
        for index in 0..list.len() {
            let (mut ids, mut list) = (ids.clone(), list.to_vec());
            for to in 0..list.len() {
                let (mut ids, mut list) = (ids.clone(), list.clone());
                ids.move_item(index, to);
                toolroom_json::names::move_item(&mut list, index, to);
                runs.push((ids, seen.to_vec(), list));
            }
            ids.remove(index, list.len());
            list.remove(index);
            runs.push((ids, seen.to_vec(), list));
        }
        for index in 0..=list.len() {
            let (mut ids, mut list) = (ids.clone(), list.to_vec());
            if index < list.len() {
                ids.insert(index);
            }
            let new = ids.of(index);
            assert!(!seen.contains(&new), "{new:?} was given before");
            list.insert(index, new.clone());
            runs.push((ids, [seen, &[new]].concat(), list));
        }
        runs.iter().for_each(|(ids, seen, list)| follows_every_run(ids, seen, list, depth - 1));
    }

    #[test]
    fn items_keep_their_ids_through_any_edits_and_new_items_get_new_ones() {
        let first = listed(RowIds::untouched(), 3);
        follows_every_run(RowIds::untouched(), &first, &first, 3);
    }

    #[test]
    fn a_renamed_row_takes_the_rows_inside_it_along_and_frees_its_name() {
        let mut ids = RowIds::default();
        ids.inside_mut("/a~1b").remove(0, 2);
        let before = [ids.of("a/b"), ids.at("/a~1b/0")];
        ids.rename("a/b", "1");
        assert_eq!([ids.of("1"), ids.at("/1/0")], before);
        assert!(["a/b", "01", "+1", "0"].iter().all(|other| ids.of(other) != before[0]));
    }
}
