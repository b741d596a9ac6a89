//! Judges a write by what the source gives before and after it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_formats::diff;
use toolroom_formats::diff::Difference;
use toolroom_json::{Error, Ordered};
use toolroom_model::tool::Tool;
use toolroom_schema::refs;

use crate::merge;

/// One source's tools, under the names that it gives them.
pub struct Versions<'a> {
    pub imported: &'a [Arc<Tool>],
    /// `imported`, with the edits that were written.
    pub written: &'a [Arc<Tool>],
    /// The source may have changed since the import, so this is what `after` is held against.
    pub before: &'a [Arc<Tool>],
    pub after: &'a [Arc<Tool>],
}

#[derive(Debug, PartialEq)]
pub enum ReadBack {
    /// It differs in just what was written.
    AsWritten,
    /// Nothing that was written shows, as when the source runs a build.
    Unchanged,
    Wrong(Vec<Mismatch>),
}

/// A tool that the source does not give as it should.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    pub tool: String,
    pub how: String,
}

impl Versions<'_> {
    pub fn judge(&self) -> Result<ReadBack, Error> {
        let [imported, written, before, after] = [self.imported, self.written, self.before, self.after]
            .map(|tools| tools.iter().map(|tool| (&tool.name, tool)).collect::<HashMap<_, _>>());
        let mismatch = |tool: &Tool, how: &str| Mismatch { tool: tool.name.clone(), how: how.to_owned() };
        let new = self.after.iter().filter(|tool| !before.contains_key(&tool.name));
        let mut mismatches: Vec<_> = new.map(|tool| mismatch(tool, "It is new")).collect();
        let mut has_changed = !mismatches.is_empty();
        for was in self.before {
            let Some(is) = after.get(&was.name) else {
                mismatches.push(mismatch(was, "It is gone"));
                has_changed = true;
                continue;
            };
            let (base, wanted) = imported.get(&was.name).zip(written.get(&was.name)).unwrap_or((&was, &was));
            let expected = merge::merge([base, wanted, was], &mut Vec::new())?;
            // What the source changes by itself, such as a time in a description, may differ on every run.
            let asked: HashSet<_> =
                differences(base, wanted).into_iter().map(|change| change.pointer).collect();
            let drifting: HashSet<_> =
                differences(base, was).into_iter().map(|change| change.pointer).collect();
            let counts =
                |change: &Difference| asked.contains(&change.pointer) || !drifting.contains(&change.pointer);
            has_changed |= differences(was, is).iter().any(counts);
            let found = differences(&expected, is).into_iter().find(counts);
            mismatches.extend(found.map(|Difference { message, pointer, .. }| {
                match pointer.filter(|at| !at.is_empty()) {
                    Some(at) => mismatch(was, &format!("{message} at {at}")),
                    None => mismatch(was, &message),
                }
            }));
        }
        Ok(match (mismatches.is_empty(), has_changed) {
            (true, _) => ReadBack::AsWritten,
            (false, false) => ReadBack::Unchanged,
            (false, true) => ReadBack::Wrong(mismatches),
        })
    }
}

/// The differences that are more than a matter of order, or of where a definition stands.
fn differences(old: &Tool, new: &Tool) -> Vec<Difference> {
    let inlined = |tool: &Tool| Tool { schema: Ordered(refs::inline(&tool.schema)), ..tool.clone() };
    let old = inlined(old);
    diff::changes(&old, &merge::in_order_of(&old, &inlined(new)))
}

#[cfg(test)]
mod tests {
    use toolroom_formats::import::import;

    use super::*;

    /// `a` was reworded from “A.” to “New.”. Each list has the descriptions of `a` and `b`.
    fn judged(before: [&str; 2], after: [&str; 2]) -> ReadBack {
        let tools = |[a, b]: [&str; 2]| {
            let text = format!("[{{name: 'a', description: '{a}'}}, {{name: 'b', description: '{b}'}}]");
            import(&text, None).unwrap().project.tools
        };
        let [imported, written, before, after] = [["A.", "B."], ["New.", "B."], before, after].map(tools);
        Versions { imported: &imported, written: &written, before: &before, after: &after }.judge().unwrap()
    }

    #[test]
    fn only_what_was_asked_for_may_differ() {
        let wrong = |tool: &str| {
            ReadBack::Wrong(vec![Mismatch {
                tool: tool.to_owned(),
                how: "The description is reworded".to_owned(),
            }])
        };
        assert_eq!(judged(["A.", "B."], ["New.", "B."]), ReadBack::AsWritten);
        assert_eq!(judged(["A.", "B."], ["A.", "B."]), ReadBack::Unchanged);
        assert_eq!(judged(["A.", "B."], ["New.", "New."]), wrong("b"));
        assert_eq!(judged(["A.", "B."], ["NEW.", "B."]), wrong("a"));
    }

    #[test]
    fn what_the_source_changes_by_itself_is_not_blamed_on_the_write() {
        assert_eq!(judged(["A.", "At six."], ["New.", "At seven."]), ReadBack::AsWritten);
        assert_eq!(judged(["A.", "At six."], ["A.", "At seven."]), ReadBack::Unchanged);
    }
}
