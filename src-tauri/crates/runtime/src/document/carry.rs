//! Makes one change again, or takes it back, in a document that has gone on since. That is what undo and redo do.
//!
//! Each function takes three versions: `from` and `to` are the two sides of the change, and `now` is the present. Only
//! what differs between the first two is touched, and where the present differs there too, the present stands. So
//! whatever arrived after the change stays, without having to be known here.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use toolroom_json::names;
use toolroom_model::tool::Tool;
use toolroom_project::Project;

use super::{Conversation, Document};

/// A struct whose `$plain` fields are each carried whole. Every field must be named, so none can be forgotten.
macro_rules! carried {
    ($all:ident, $kind:ident { $($plain:ident),* ; $($field:ident: $value:expr),* $(,)? }) => {
        $kind { $($plain: value($all.map(|one| &one.$plain)),)* $($field: $value,)* }
    };
}

impl Document {
    /// This document with the change from `from` to `to` made in it. It shows what `to` shows.
    pub fn carry(&self, from: &Self, to: &Self) -> Self {
        if self == from {
            return to.clone();
        }
        let mut now = self.clone();
        make_way(&mut now.project, &from.project, &to.project);
        let all = [from, to, &now];
        let imported_key = |tool: &Arc<Tool>| (tool.name.clone(), tool.link.clone());
        let drafts = all.map(|one| Vec::from_iter(one.tool_drafts.clone()));
        carried!(all, Document {
            typed_checks, writer_work, renames, news;
            project: project(all.map(|one| &one.project)),
            imported: by_key(all.map(|one| &one.imported[..]), imported_key, value).into(),
            sources: by_key(all.map(|one| &one.sources[..]), |source| source.name.clone(), value),
            conversations: by_key(all.map(|one| &one.conversations[..]), |one| one.id.clone(), conversation),
            tool_drafts: BTreeMap::from_iter(by_key(drafts.each_ref().map(Vec::as_slice), |(id, _)| *id, value)),
            offered_checks: list(all.map(|one| &one.offered_checks[..])),
            selection: to.selection.clone(),
            row_ids: to.row_ids.clone(),
        })
    }
}

fn project(all: [&Project; 3]) -> Project {
    carried!(all, Project {
        schema, format, model, dialect, system, settings, budgets, targets, send_as, client_tools, new_renames, prefix, silenced,
        output, instructions;
        tools: by_key(all.map(|one| &one.tools[..]), |tool| tool.id, tool),
        checks: list(all.map(|one| &one.checks[..])),
    })
}

fn tool(all @ [from, to, now]: [&Arc<Tool>; 3]) -> Arc<Tool> {
    if from == to || from == now {
        return value(all);
    }
    Arc::new(carried!(all, Tool {
        id, name, description, off, options, schema, provided, extras, silenced, breakpoint, remote, link;
        examples: list(all.map(|one| &one.examples[..])),
        results: list(all.map(|one| &one.results[..])),
    }))
}

fn conversation(all @ [from, to, now]: [&Conversation; 3]) -> Conversation {
    let Some(cursor) = now.cursor.carry(&from.cursor, &to.cursor) else { return now.clone() };
    carried!(all, Conversation { id, title; cursor: cursor })
}

/// A tool that arrived may have taken the id or the name that the change gives back to another. It then gets a free
/// one, unless it is that very tool, recorded again.
fn make_way(now: &mut Project, from: &Project, to: &Project) {
    let known: HashMap<_, _> = from.all_tools().map(|tool| (tool.id, &tool.name)).collect();
    let mut free_id = now.next_id().max(to.next_id());
    let mut taken: HashSet<_> = now.tools.iter().chain(&to.tools).map(|tool| tool.name.clone()).collect();
    let returning: Vec<_> = to.all_tools().filter(|tool| known.get(&tool.id) != Some(&&tool.name)).collect();
    now.tools.retain_mut(|arrived| {
        if known.contains_key(&arrived.id) {
            return true;
        }
        if let Some(namesake) = returning.iter().find(|tool| tool.name == arrived.name) {
            if namesake.sends_as(arrived) {
                return false;
            }
            let name = names::free(&arrived.name, |name| taken.contains(name));
            taken.insert(name.clone());
            Arc::make_mut(arrived).name = name;
        }
        if returning.iter().any(|tool| tool.id == arrived.id) {
            Arc::make_mut(arrived).id = free_id;
            free_id += 1;
        }
        true
    });
}

fn value<T: Clone + PartialEq>([from, to, now]: [&T; 3]) -> T {
    if from == now { to } else { now }.clone()
}

/// A list whose items have keys. `item` carries one that all three have.
fn by_key<T: Clone + PartialEq, Key: Eq + Hash>(
    all @ [from, to, now]: [&[T]; 3],
    key: impl Fn(&T) -> Key,
    item: impl Fn([&T; 3]) -> T,
) -> Vec<T> {
    if from == to || from == now {
        return if from == to { now } else { to }.to_vec();
    }
    let [in_from, in_to, in_now] =
        all.map(|items| items.iter().map(|item| (key(item), item)).collect::<HashMap<_, _>>());
    let wanted = to.iter().filter_map(|new| match (in_from.get(&key(new)), in_now.get(&key(new))) {
        (Some(&old), present) => present.map(|&present| item([old, new, present])),
        (None, present) => Some(present.copied().unwrap_or(new).clone()),
    });
    // An item that the change removes stays too, if something has arrived in it.
    let arrived =
        now.iter().filter(|&one| !in_to.contains_key(&key(one)) && in_from.get(&key(one)) != Some(&one));
    wanted.chain(arrived.cloned()).collect()
}

/// A list whose items have no keys. The change is the stretch between what `from` and `to` start and end with alike.
fn list<T: Clone + PartialEq>([from, to, now]: [&[T]; 3]) -> Vec<T> {
    if let Some(arrived) = now.strip_prefix(from) {
        return [to, arrived].concat();
    }
    let start = from.iter().zip(to).take_while(|(old, new)| old == new).count();
    let end =
        from[start..].iter().rev().zip(to[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (mut items, mut place) = (now.to_vec(), start);
    for old in from[start..from.len() - end].iter().rev() {
        if let Some(index) = items.iter().position(|item| item == old) {
            items.remove(index);
            place = index;
        }
    }
    let place = place.min(items.len());
    items.splice(place..place, to[start..to.len() - end].iter().cloned());
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_what_arrived_wherever_it_stands() {
        let cases = [
            ["abc", "ac", "abcxy", "acxy"],
            ["", "ab", "x", "abx"],
            ["abc", "aBc", "xabc", "xaBc"],
            ["abc", "", "axbc", "x"],
            ["abc", "abc", "xab", "xab"],
        ];
        for [from, to, now, wanted] in cases {
            assert_eq!(list([from, to, now].map(str::as_bytes)), wanted.as_bytes(), "{from} {to} {now}");
        }
    }

    fn with_tools(tools: &[(u32, &str, &str)]) -> Document {
        let tool = |&(id, name, description): &(u32, &str, &str)| {
            Arc::new(Tool { id, description: description.to_owned(), ..Tool::blank(name.to_owned()) })
        };
        let project = Project { tools: tools.iter().map(tool).collect(), ..Project::default() };
        Document { project, ..Document::default() }
    }

    #[test]
    fn a_deleted_tool_comes_back_beside_one_that_took_its_id_or_its_name() {
        let (deleted, before) = (with_tools(&[(1, "a", "")]), with_tools(&[(1, "a", ""), (2, "b", "mine")]));
        let cases: [(_, &[_]); 3] = [
            ((2, "c", ""), &[(1, "a", ""), (2, "b", "mine"), (3, "c", "")]),
            ((2, "b", "new"), &[(1, "a", ""), (2, "b", "mine"), (3, "b_2", "new")]),
            ((2, "b", "mine"), &[(1, "a", ""), (2, "b", "mine")]),
        ];
        for (arrived, wanted) in cases {
            let now = with_tools(&[(1, "a", ""), arrived]);
            let undone = now.carry(&deleted, &before);
            assert_eq!(undone.project, with_tools(wanted).project);
        }
    }
}
