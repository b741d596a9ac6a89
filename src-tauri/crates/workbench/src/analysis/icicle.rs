//! A request's tokens as a tree, with the way to each part's editor.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_json::names;
use toolroom_model::conversation::{Step, StepId};
use toolroom_model::request::{Part, Request};
use toolroom_model::tool::ToolId;
use toolroom_tokens::{Component, Count};

use super::totals::Tone;

/// A result that is a map can have thousands of fields. Beyond this many, the smallest become one slice.
const MOST_CHILDREN: usize = 200;
/// Beyond this many tools, none is wide enough for a label, so the chart first divides them into bands.
const MOST_UNBANDED: usize = 30;
const BANDS: i64 = 5;
/// Among bands, a tool with less than one part in this many is too thin for its parameters to be drawn.
const THINNEST_WITH_PARTS: i64 = 200;

/// A part of the request. Its children, if it has any, add up to it.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Slice {
    /// It stands for several components, and is not one itself.
    is_group: bool,
    /// Empty for all the components of one tone.
    name: Arc<str>,
    tone: Tone,
    tokens: i64,
    editor: Option<Editor>,
    children: Vec<Slice>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
enum Editor {
    System,
    Tool {
        tool: ToolId,
        pointer: Arc<str>,
    },
    /// No step means the one being written.
    Step {
        step: Option<StepId>,
    },
    Result {
        reply: StepId,
        call: usize,
    },
}

/// The user has zoomed in on the tool `chosen`.
pub(super) fn build(
    request: &Request,
    ids: &[StepId],
    count: &Count,
    is_agents: bool,
    chosen: Option<ToolId>,
) -> Vec<Slice> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for component in count.components.iter() {
        groups.entry(Tone::of(component)).or_default().push(component);
    }
    // An agent's prompt has no editor, and nor has a tool that the project lacks.
    let exists =
        |editor: &Editor| !is_agents || !matches!(editor, Editor::System | Editor::Tool { tool: 0, .. });
    let editor = |component: &Component| editor(component.part?, request, ids).filter(exists);
    let group = |(tone, members): (Tone, Vec<&Component>)| match members[..] {
        [only] if !matches!(tone, Tone::Tools | Tone::User | Tone::Model | Tone::Results) => {
            Slice { name: Arc::default(), ..slice(only, tone, editor(only)) }
        }
        _ => Slice {
            is_group: true,
            name: Arc::default(),
            tone,
            tokens: members.iter().map(|member| member.tokens).sum(),
            editor: None,
            children: match tone {
                Tone::Tools if members.len() > MOST_UNBANDED => bands(members, &editor, chosen),
                _ => largest(members, MOST_CHILDREN, tone, &editor),
            },
        },
    };
    groups.into_iter().map(group).collect()
}

fn editor(part: Part, Request { setup, steps }: &Request, ids: &[StepId]) -> Option<Editor> {
    Some(match part {
        Part::System => Editor::System,
        Part::Tool(index) => Editor::Tool { tool: setup.tools[index].id, pointer: Arc::default() },
        Part::Output => Editor::Tool { tool: setup.output.as_ref()?.id, pointer: Arc::default() },
        Part::Item(step, index) => match &*steps[step] {
            Step::Results { results } => {
                let before = step.checked_sub(1)?;
                Editor::Result {
                    reply: *ids.get(before)?,
                    call: steps[before].reply()?.calls().position(|call| call.id == results[index].call)?,
                }
            }
            _ => Editor::Step { step: ids.get(step).copied() },
        },
    })
}

fn slice(component: &Component, tone: Tone, editor: Option<Editor>) -> Slice {
    let editor = match (editor, &component.pointer) {
        (Some(Editor::Tool { tool, .. }), Some(pointer)) => {
            Some(Editor::Tool { tool, pointer: pointer.clone() })
        }
        (editor, _) => editor,
    };
    let children = largest(component.children.iter().collect(), MOST_CHILDREN, tone, &|_| editor.clone());
    Slice { is_group: false, name: component.name.clone(), tone, tokens: component.tokens, editor, children }
}

/// A slice for each of the largest components, in order of size, and one for all the others together.
fn largest(
    mut components: Vec<&Component>,
    most: usize,
    tone: Tone,
    editor: &dyn Fn(&Component) -> Option<Editor>,
) -> Vec<Slice> {
    components.sort_by_key(|component| -component.tokens);
    let shown = if components.len() > most { most.saturating_sub(1) } else { components.len() };
    let (shown, rest) = components.split_at(shown);
    let others = (!rest.is_empty()).then(|| Slice {
        is_group: true,
        name: names::counted(rest.len(), "smaller part").into(),
        tone,
        tokens: rest.iter().map(|component| component.tokens).sum(),
        editor: None,
        children: Vec::new(),
    });
    shown.iter().map(|component| slice(component, tone, editor(component))).chain(others).collect()
}

/// Runs of tools in order of size, each with about the same share of the tokens. They share one limit on slices.
fn bands(
    mut tools: Vec<&Component>,
    editor: &dyn Fn(&Component) -> Option<Editor>,
    chosen: Option<ToolId>,
) -> Vec<Slice> {
    tools.sort_by_key(|tool| -tool.tokens);
    let total = tools.iter().map(|tool| tool.tokens).sum::<i64>().max(1);
    let (mut bands, mut before) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for tool in tools {
        bands.entry((before * BANDS / total).min(BANDS - 1)).or_default().push(tool);
        before += tool.tokens;
    }
    let hides_parts = |slice: &&mut Slice| {
        slice.tokens * THINNEST_WITH_PARTS < total
            && matches!(slice.editor, Some(Editor::Tool { tool, .. }) if Some(tool) != chosen)
    };
    let mut room = MOST_CHILDREN;
    let band = |(number, tools): (i64, Vec<&Component>)| {
        let most = room;
        room = room.saturating_sub(tools.len());
        let mut band = Slice {
            is_group: true,
            name: format!("{} {}", if number == 0 { "Largest" } else { "Next" }, tools.len()).into(),
            tone: Tone::Tools,
            tokens: tools.iter().map(|tool| tool.tokens).sum(),
            editor: None,
            children: largest(tools, most, Tone::Tools, editor),
        };
        band.children.iter_mut().filter(hides_parts).for_each(|tool| tool.children.clear());
        band
    };
    bands.into_iter().map(band).collect()
}
