//! Estimates a whole request, and after an edit to a tool's wording or schema counts only that tool again.

use std::sync::Arc;

use toolroom_model::catalog::Feature;
use toolroom_model::conversation::{Content, Step, ToolResult};
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

use crate::counter::Counter;
use crate::doubt::Makeup;
use crate::family::Estimator;
use crate::piece::{self, HIDDEN_THINKING, Piece, THINKING};
use crate::thinking::{self, Resent};
use crate::{Basis, Component, Count, Kind, style};

/// When more tools than this have changed, it is quicker to count the request afresh.
const MOST_UPDATED: usize = 16;

/// The last request that was estimated for one purpose, with its estimate. The next request for that purpose
/// usually differs from it by one key in one tool.
#[derive(Default)]
pub struct LastEstimate(Option<Estimate>);

struct Estimate {
    /// The request's setup without its tools, which are in `tools`.
    setup: Setup,
    tools: Vec<Arc<Tool>>,
    steps: Vec<Arc<Step>>,
    /// Whether an edit to a tool can change the history too, by making earlier thinking stale.
    history_follows_tools: bool,
    count: Count,
}

impl LastEstimate {
    pub(crate) fn of(&mut self, request: &Request, counter: &mut Counter) -> Count {
        let updated = self.0.take().and_then(|last| last.updated(request, counter));
        self.0.insert(updated.unwrap_or_else(|| Estimate::new(request, counter))).count.clone()
    }
}

impl Estimate {
    fn new(request: &Request, counter: &mut Counter) -> Self {
        let mut setup = request.setup.clone();
        let mut blocks = request.steps.iter().filter_map(|step| step.reply()).flat_map(|reply| &reply.blocks);
        Self {
            tools: std::mem::take(&mut setup.tools),
            steps: request.steps.to_vec(),
            history_follows_tools: setup.refuses.contains(&Feature::StaleThinking)
                && blocks.any(|block| matches!(block.content, Content::Thinking(_))),
            count: count_afresh(request, counter),
            setup,
        }
    }

    /// The estimate of `request`, if it differs from this one only in what a few tools say.
    fn updated(mut self, Request { setup, steps }: &Request, counter: &mut Counter) -> Option<Self> {
        let same_steps =
            self.steps.len() == steps.len() && self.steps.iter().zip(*steps).all(|(a, b)| same_step(a, b));
        if !same_steps || self.tools.len() != setup.tools.len() || !self.setup.same_but_for_tools(setup) {
            return None;
        }
        let is_edited = |index: &usize| !Arc::ptr_eq(&self.tools[*index], &setup.tools[*index]);
        let edited: Vec<_> = (0..self.tools.len()).filter(is_edited).collect();
        if edited.len() > if self.history_follows_tools { 0 } else { MOST_UPDATED } {
            return None;
        }
        for index in edited {
            self.replace_tool(index, &setup.tools[index], counter)?;
        }
        let Count { total, makeup, .. } = self.count;
        self.count.accuracy = Estimator::of(setup).accuracy(&setup.model, total, makeup);
        Some(self)
    }

    /// Fails if the edit could change how anything else in the request is sent.
    fn replace_tool(&mut self, index: usize, tool: &Arc<Tool>, counter: &mut Counter) -> Option<()> {
        let old = std::mem::replace(&mut self.tools[index], tool.clone());
        if (&old.name, old.options, &old.provided, &old.extras)
            != (&tool.name, tool.options, &tool.provided, &tool.extras)
            || (Request { setup: &self.setup, steps: &self.steps }).arrives_later(tool)
        {
            return None;
        }
        let part = Some(Part::Tool(index));
        let Some(position) = self.count.components.iter().position(|component| component.part == part) else {
            return Some(());
        };
        if tool.options.defer || tool.provided.is_some() {
            return None;
        }
        let alone = Setup { tools: vec![tool.clone()], output: None, ..self.setup.clone() };
        let sent = toolroom_lint::outline(&Request { setup: &alone, steps: &[] }).sent;
        let component = &mut Arc::make_mut(&mut self.count.components)[position];
        // A name that the dialect refuses is replaced by one that depends on the other tools' names.
        let counted = counter
            .plain_tool(&sent.setup.tools[0], &alone, &Estimator::of(&alone))
            .filter(|new| new.name == component.name)?;
        self.count.total += counted.tokens - component.tokens;
        self.count.makeup.unfamiliar += counted.unfamiliar - component.unfamiliar;
        *component = Component { part, ..counted };
        Some(())
    }
}

/// Results that are still being written are a new step each time, though their texts are shared.
fn same_step(a: &Arc<Step>, b: &Arc<Step>) -> bool {
    let same_result = |(a, b): (&ToolResult, &ToolResult)| {
        Arc::ptr_eq(&a.answer.text, &b.answer.text)
            && (&a.call, a.answer.outcome, &a.answer.images) == (&b.call, b.answer.outcome, &b.answer.images)
    };
    Arc::ptr_eq(a, b)
        || match (&**a, &**b) {
            (Step::Results { results: a }, Step::Results { results: b }) => {
                a.len() == b.len() && a.iter().zip(b).all(same_result)
            }
            (a, b) => a.reply().is_none() && a == b,
        }
}

fn count_afresh(written: &Request, counter: &mut Counter) -> Count {
    let (estimator, outline) = (Estimator::of(written.setup), toolroom_lint::outline(written));
    let (request, style) = (&outline.sent.request(), estimator.family.style);
    let (mut components, mut uncounted) = (Vec::new(), Vec::new());
    if piece::has_preamble(&outline.parts) {
        let preamble = estimator.component(Kind::Preamble, "hidden preamble", &style.preamble(request.setup));
        components.extend(Some(preamble).filter(|preamble| preamble.tokens != 0));
    }
    let resent = thinking::resent(request, &outline.parts, &estimator);
    let last_question = request.steps.iter().rposition(|step| matches!(**step, Step::Message { .. }));
    let sends_result_images =
        toolroom_dialect::capabilities(request.setup.provider.dialect).images_in_results;
    let mut last_step = None;
    let pieces = piece::all(request, &outline.parts);
    let adds_tools =
        pieces.iter().any(|(_, piece)| matches!(piece, Piece::Rendered(..) | Piece::Defined(..)));
    for (part, piece) in pieces {
        let step = if let Part::Item(step, _) = part { Some(step) } else { None };
        let is_dropped = estimator.family.bills_thinking && !estimator.keeps_thinking && step < last_question;
        let thinking = step.filter(|_| !is_dropped).map(|step| resent[step]).unwrap_or_default();
        if std::mem::replace(&mut last_step, step) != step {
            if thinking.tokens > 0 {
                let component = Component::leaf(Kind::Thinking, "thinking", thinking.tokens);
                components.push(Component { part: Some(part), ..component });
            }
            uncounted.extend(thinking.is_in_signature_only.then(|| (Some(part), THINKING.into())));
        }
        let mut counted = counter.component(&piece, &estimator);
        let left_out = match (piece, &mut counted) {
            (Piece::Uncounted(THINKING), _) if is_dropped || thinking.is_known => None,
            (Piece::Uncounted(THINKING), _) if thinking.tokens > 0 => Some(HIDDEN_THINKING),
            (Piece::Uncounted(what), _) => Some(what),
            (Piece::Tool(_, tool), _) if is_async(tool, request.setup) => {
                Some("the instructions for async tools")
            }
            (Piece::Provided(_), None) => Some("providers' own tools"),
            (Piece::Message(_, images), Some(message)) => {
                (!counter.add_images(message, images, &estimator)).then_some("images")
            }
            (Piece::Result(_, answer, _), Some(result)) if sends_result_images => {
                (!counter.add_images(result, &answer.images, &estimator)).then_some("images")
            }
            _ => None,
        };
        uncounted.extend(left_out.map(|what| (Some(part), what.into())));
        components.extend(counted.map(|counted| Component { part: Some(part), ..counted }));
    }
    let markers = style.framing(request).map(|rendering| estimator.overhead(&rendering)).sum();
    components.extend((markers != 0).then(|| Component::leaf(Kind::Framing, "turn markers", markers)));
    let total = components.iter().map(|component| component.tokens).sum();
    let unfamiliar = components.iter().map(|component| component.unfamiliar).sum();
    let makeup = Makeup { unfamiliar, adds_tools };
    Count {
        model: request.setup.model.clone(),
        total,
        makeup,
        exact: false,
        basis: Basis::Estimate,
        history: history_tokens(request, &components, &resent, &estimator),
        components: Arc::new(components),
        accuracy: estimator.accuracy(&request.setup.model, total, makeup),
        uncounted,
    }
}

fn is_async(tool: &Tool, setup: &Setup) -> bool {
    tool.extras.get(setup.provider.dialect.name()).is_some_and(|extras| extras["async"] == true)
}

/// For each length of the history, from nothing to all of it, the tokens that it adds to a request.
fn history_tokens(
    request: &Request,
    components: &[Component],
    resent: &[Resent],
    estimator: &Estimator,
) -> Arc<[i64]> {
    let mut own = vec![0; request.steps.len()];
    for component in components.iter().filter(|component| component.kind != Kind::Thinking) {
        if let Some(Part::Item(step, _)) = component.part {
            own[step] += component.tokens;
        }
    }
    let (mut lasting, mut thinking) = (0, 0);
    let up_to = |(index, step): (usize, &Arc<Step>)| {
        let steps = &request.steps[..=index];
        lasting += own[index] + estimator.overhead(&style::turn(steps));
        thinking = match **step {
            Step::Message { .. } if !estimator.keeps_thinking => 0,
            _ => thinking + resent[index].tokens,
        };
        lasting + thinking + estimator.overhead(&style::ending(steps))
    };
    std::iter::once(0).chain(request.steps.iter().enumerate().map(up_to)).collect()
}
