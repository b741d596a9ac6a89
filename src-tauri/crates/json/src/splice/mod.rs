//! Changes stretches of a text, such as JSON, and leaves every other byte as it is.

mod list;
mod value;

use std::ops::Range;

pub use list::List;
pub use value::edited;

use crate::Place;

/// Stretches of one text, each with what takes its place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Splices(pub Vec<(Range<usize>, String)>);

impl Splices {
    pub fn one(bytes: Range<usize>, text: String) -> Self {
        Self(vec![(bytes, text)])
    }

    pub fn replace(&mut self, bytes: Range<usize>, text: String) {
        self.0.push((bytes, text));
    }

    fn remove(&mut self, bytes: Range<usize>) {
        self.replace(bytes, String::new());
    }

    /// Each entry goes with the comma after it. Those at the end go with the comma before them.
    pub fn remove_entries(&mut self, container: &Place, goes: impl Fn(usize) -> bool) {
        let entries = &container.entries;
        let Some(last) = entries.last() else { return };
        let Some(last_kept) = (0..entries.len()).rfind(|&index| !goes(index)) else {
            return self.remove(container.bytes.start + 1..container.bytes.end - 1);
        };
        for index in (0..last_kept).filter(|&index| goes(index)) {
            self.remove(entries[index].bytes().start..entries[index + 1].bytes().start);
        }
        if last_kept + 1 < entries.len() {
            self.remove(entries[last_kept].bytes().end..last.bytes().end);
        }
    }

    /// Splices that start at one byte are made in their order. Where two remove the same bytes, those go once.
    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(bytes, _)| bytes.start);
        let (mut out, mut done) = (String::new(), 0);
        for (bytes, new) in &self.0 {
            out.extend([&text[done..bytes.start.max(done)], new]);
            done = done.max(bytes.end);
        }
        out + &text[done..]
    }
}
