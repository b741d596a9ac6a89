//! What a path needs next, and where its calls and results do not pair up.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_json::names;

use super::step::{Reply, Step, Stop};

/// What must be supplied for a conversation to go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next<'a> {
    /// The first question.
    Message,
    Reply,
    /// A result for each call of this reply.
    Results(&'a Reply),
    /// The model has answered. A follow-up question may come.
    Nothing,
}

pub fn next(steps: &[Arc<Step>]) -> Next<'_> {
    match steps.last().map(|step| &**step) {
        None => Next::Message,
        Some(Step::Reply(reply)) if reply.calls().next().is_some() => Next::Results(reply),
        Some(Step::Reply(reply)) if reply.stop != Stop::Paused => Next::Nothing,
        Some(_) => Next::Reply,
    }
}

/// A turn with a call that has no result, or with a result that has no call.
pub struct Unpaired {
    pub message: String,
    /// The calls are the latest, so their results can still be added.
    pub is_pending: bool,
}

pub fn unpaired(steps: &[Arc<Step>]) -> Vec<Unpaired> {
    let calls = |index: Option<usize>| -> Vec<_> {
        index
            .and_then(|index| steps.get(index)?.reply())
            .into_iter()
            .flat_map(Reply::calls)
            .map(|call| &call.id)
            .collect()
    };
    let results = |index: usize| match steps.get(index).map(|step| &**step) {
        Some(Step::Results { results }) => results.iter().map(|result| &result.call).collect(),
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    for index in 0..=steps.len() {
        let (asked, answered) = (calls(index.checked_sub(1)), results(index));
        let (open, stray) = (missing_from(&answered, &asked), missing_from(&asked, &answered));
        if !open.is_empty() {
            let message =
                format!("Every call needs a result; there is none yet for {}.", names::listed(&open));
            found.push(Unpaired {
                message,
                is_pending: index + usize::from(!answered.is_empty()) == steps.len(),
            });
        }
        if !stray.is_empty() {
            let message = format!(
                "A result needs its call in the turn before; there is none for {}.",
                names::listed(&stray)
            );
            found.push(Unpaired { message, is_pending: false });
        }
    }
    found
}

fn missing_from<'a>(present: &[&String], ids: &[&'a String]) -> Vec<&'a String> {
    let present: HashSet<_> = present.iter().copied().collect();
    ids.iter().copied().filter(|id| !present.contains(id)).collect()
}
