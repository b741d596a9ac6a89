//! Tracks which parts of a value a reader has taken, so that what it forgets can be named.
//!
//! Parts are known by their address, so only a part of the value itself counts as taken, never a copy of one. A
//! mistake therefore shows as one name too many in a note, and not as a loss.

use std::cell::RefCell;
use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use crate::Json;

/// A tree of JSON values.
pub trait Branching {
    /// Calls `visit` with each member and its key, or with each item.
    fn each_child(&self, visit: &mut dyn FnMut(Option<&str>, &Self));
    /// Whether it is a number, a boolean or a string that is not empty.
    fn is_leaf(&self) -> bool;
}

impl Branching for Json {
    fn each_child(&self, visit: &mut dyn FnMut(Option<&str>, &Self)) {
        match self {
            Self::Array(items) => items.iter().for_each(|item| visit(None, item)),
            _ => self.members().iter().for_each(|(key, member)| visit(Some(key), member)),
        }
    }

    fn is_leaf(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Number(_)) || !self.text().is_empty()
    }
}

impl Branching for Value {
    fn each_child(&self, visit: &mut dyn FnMut(Option<&str>, &Self)) {
        self.as_array().into_iter().flatten().for_each(|item| visit(None, item));
        self.as_object().into_iter().flatten().for_each(|(key, member)| visit(Some(key), member));
    }

    fn is_leaf(&self) -> bool {
        self.is_boolean() || self.is_number() || self.as_str().is_some_and(|text| !text.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    /// The reader deals with it, and takes what is inside piece by piece.
    Opened,
    Taken,
}

/// What has been read of one value.
pub struct Account<'a, T = Json> {
    whole: &'a T,
    marks: RefCell<HashMap<usize, Mark>>,
}

fn address<T>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}

impl<'a, T: Branching> Account<'a, T> {
    pub fn of(whole: &'a T) -> Self {
        Self { whole, marks: RefCell::default() }
    }

    /// All of `part` is understood, kept as it is, or named in a note of the reader's own.
    pub fn take<'p>(&self, part: &'p T) -> &'p T {
        self.marks.borrow_mut().insert(address(part), Mark::Taken);
        part
    }

    /// The reader deals with `part`, but what is inside it is still to be taken.
    pub fn open<'p>(&self, part: &'p T) -> &'p T {
        self.marks.borrow_mut().entry(address(part)).or_insert(Mark::Opened);
        part
    }

    /// Whether `part`, or anything inside it, has been opened or taken.
    pub fn has_read(&self, part: &T) -> bool {
        let mut is_read = self.mark(part).is_some();
        part.each_child(&mut |_, child| is_read = is_read || self.has_read(child));
        is_read
    }

    /// The paths of all that has not been taken, such as `messages[].name`. Null and what is empty say nothing, so
    /// they are not named.
    pub fn rest(&self) -> Vec<String> {
        self.rest_in(self.whole)
    }

    /// The same for one part, with paths that start there.
    pub fn rest_in(&self, part: &T) -> Vec<String> {
        let mut paths = IndexSet::new();
        self.collect(part, &mut String::new(), &mut paths);
        paths.into_iter().collect()
    }

    fn mark(&self, part: &T) -> Option<Mark> {
        self.marks.borrow().get(&address(part)).copied()
    }

    fn collect(&self, part: &T, path: &mut String, paths: &mut IndexSet<String>) {
        if self.mark(part) == Some(Mark::Taken) {
            return;
        }
        if !path.is_empty() && (part.is_leaf() || !self.has_read(part)) {
            return paths.extend(says_something(part).then(|| path.clone()));
        }
        let length = path.len();
        part.each_child(&mut |key, child| {
            path.extend(key.map_or(["[]", ""], |key| [if length == 0 { "" } else { "." }, key]));
            self.collect(child, path, paths);
            path.truncate(length);
        });
    }
}

fn says_something<T: Branching>(part: &T) -> bool {
    let mut found = part.is_leaf();
    part.each_child(&mut |_, child| found = found || says_something(child));
    found
}

/// Each of these takes a value only if it has the type that is asked for.
impl Account<'_> {
    /// The string, or nothing for any other value.
    pub fn text<'p>(&self, part: &'p Json) -> &'p str {
        self.string(part).unwrap_or_default()
    }

    pub fn string<'p>(&self, part: &'p Json) -> Option<&'p str> {
        part.as_str().inspect(|_| _ = self.take(part))
    }

    pub fn flag(&self, part: &Json) -> Option<bool> {
        matches!(part, Json::Bool(_)).then(|| self.take(part).is_true())
    }

    pub fn count(&self, part: &Json) -> Option<u32> {
        part.as_u32().inspect(|_| _ = self.take(part))
    }

    /// The items of a list, each of which is still to be taken.
    pub fn items<'p>(&self, part: &'p Json) -> &'p [Json] {
        if matches!(part, Json::Array(_)) { self.open(part).items() } else { part.items() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_taken_is_named_once_by_its_outermost_path() {
        let whole = Json::parse(
            r#"{"limit": "9", "on": false, "none": {"a": null, "b": ""}, "far": {"in": 1},
                "list": [{"text": "a", "name": "b"}, {"text": "c", "name": "d"}, {"other": 1}]}"#,
        )
        .unwrap();
        let account = Account::of(&whole);
        assert_eq!((account.count(&whole["limit"]), account.flag(&whole["on"])), (None, Some(false)));
        account.items(&whole["list"]).iter().for_each(|item| _ = account.text(&item["text"]));
        account.take(&whole["far"].clone());
        assert_eq!(account.rest(), ["limit", "far", "list[].name", "list[]"]);
    }
}
