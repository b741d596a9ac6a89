//! The Wire pane: a request's exact body, cut at its components.

use serde::Serialize;
use toolroom_dialect::{Encoded, Note};
use toolroom_json::names;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Step;
use toolroom_model::request::{Part, Request};
use toolroom_runtime::document::ViewName;
use toolroom_tokens::{Basis, Count};

use super::counts::{self, RECENT_STEPS};
use super::snapshot::Snapshot;
use super::totals::Tone;
use crate::app::Caches;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Wire {
    dialect: Dialect,
    /// With every fold open, their texts are the body, byte for byte.
    stretches: Vec<Stretch>,
    /// Says whose body it is.
    source: &'static str,
    notes: Vec<Note>,
    /// The tokens of the components that an agent's body does not show, as when its provider keeps the history.
    elsewhere: i64,
    total: i64,
    exact: bool,
    /// The components that are not in the body.
    unseen: Vec<(Tone, i64)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct Stretch {
    text: String,
    /// Absent for the JSON around the components.
    tone: Option<Tone>,
    /// It stands before the text, if that can be folded away.
    fold: Option<Fold>,
    tokens: Option<i64>,
    /// The request before this one did not have it.
    fresh: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct Fold {
    key: String,
    label: String,
    open: bool,
}

/// More tools than this in a row start as one line.
const FEW_TOOLS: usize = 8;

pub(super) fn build(snapshot: &Snapshot, caches: &mut Caches) -> Option<Wire> {
    let shown = snapshot.shown_request()?;
    let request = shown.request();
    let (encoded, count) = (shown.encoded(), caches.counter.count(&request));
    let unseen = count.components.iter().filter(|component| component.part.is_none());
    let stretches = stretches(snapshot, &request, &encoded, &count);
    let in_parts: i64 = counts::by_part(&count).values().sum();
    Some(Wire {
        dialect: request.setup.provider.dialect,
        source: shown.source,
        elsewhere: in_parts - stretches.iter().filter_map(|stretch| stretch.tokens).sum::<i64>(),
        stretches,
        total: count.total,
        exact: count.basis == Basis::Exact,
        unseen: unseen.map(|component| (Tone::of(component), component.tokens)).collect(),
        notes: encoded.notes,
    })
}

fn stretches(snapshot: &Snapshot, request: &Request, encoded: &Encoded, count: &Count) -> Vec<Stretch> {
    let (all, selection) = (encoded.stretches(), &snapshot.document.selection);
    let (is_new, mut unshown) = (request.novelty(), counts::by_part(count));
    let fold = |key: String, label: String, usually_open: bool| Fold {
        open: snapshot.options.wire.toggled_folds.contains(&key) != usually_open,
        key,
        label,
    };
    let early = request.steps.len().saturating_sub(RECENT_STEPS);
    let is_early = |(part, _): &(Option<Part>, _)| matches!(part, Some(Part::Item(step, _)) if *step < early);
    let earliest =
        all.iter().position(is_early).unwrap_or(0)..all.iter().rposition(is_early).map_or(0, |last| last + 1);
    let is_tool = |index: usize| matches!(all[index].0, Some(Part::Tool(_)));
    let (positions, mut found): (Vec<_>, _) = ((0..all.len()).collect(), Vec::new());
    for run in positions
        .chunk_by(|&a, &b| is_tool(a) && is_tool(b) || earliest.contains(&a) && earliest.contains(&b))
    {
        let parts = || run.iter().filter_map(|&index| all[index].0);
        let whole = match parts().filter(|&part| is_new(part)).count() {
            _ if earliest.contains(&run[0]) => {
                Some((fold("history".to_owned(), names::counted(early, "earlier step"), false), None, false))
            }
            _ if run.len() <= FEW_TOOLS => None,
            fresh => {
                let changed = if (1..run.len()).contains(&fresh) {
                    format!(", {fresh} changed")
                } else {
                    String::new()
                };
                Some((
                    fold("tools".to_owned(), names::counted(run.len(), "tool") + &changed, false),
                    Some(Tone::Tools),
                    fresh > 0,
                ))
            }
        };
        if let Some((fold, tone, fresh)) = whole {
            let open = fold.open;
            let tokens = parts()
                .filter(|_| !open)
                .filter_map(|part| unshown.remove(&part))
                .reduce(|sum, tokens| sum + tokens);
            found.push(Stretch {
                text: String::new(),
                tone,
                fold: Some(fold),
                tokens,
                fresh: fresh && !open,
            });
            if !open {
                continue;
            }
        }
        for (part, text) in run.iter().map(|&index| all[index]) {
            let tool =
                if let Some(Part::Tool(index)) = part { Some(&request.setup.tools[index]) } else { None };
            let fold = tool.map(|tool| {
                fold(
                    format!("tool {}", tool.name),
                    tool.name.clone(),
                    selection.view == ViewName::Design && selection.tool == Some(tool.id),
                )
            });
            found.push(Stretch {
                text: if fold.as_ref().is_none_or(|fold| fold.open) {
                    text.to_owned()
                } else {
                    String::new()
                },
                tone: part.map(|part| tone(part, request)),
                fold,
                // A component that stands in two places has its count at the first.
                tokens: part.and_then(|part| unshown.remove(&part)),
                fresh: part.is_some_and(&is_new),
            });
        }
    }
    found
}

fn tone(part: Part, request: &Request) -> Tone {
    match part {
        Part::System => Tone::System,
        Part::Tool(_) => Tone::Tools,
        Part::Output => Tone::Output,
        Part::Item(step, _) => match *request.steps[step] {
            Step::Message { .. } => Tone::User,
            Step::System { .. } => Tone::System,
            Step::Reply(_) => Tone::Model,
            Step::Results { .. } => Tone::Results,
            Step::Tools { .. } => Tone::Tools,
        },
    }
}
