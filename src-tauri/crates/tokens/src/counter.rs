//! Counts a request, and remembers each tool, text and reply so that only what changed is counted again.

use std::sync::Arc;

use toolroom_model::Memo;
use toolroom_model::conversation::{Content, Reply, Step};
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Image, Outcome, Tool};

use crate::calibration::{Calibrations, Correction, Observation, ScaledChildren};
use crate::estimate::LastEstimate;
use crate::exact::Reported;
use crate::family::Estimator;
use crate::image::Formula;
use crate::piece::{Piece, THINKING};
use crate::style::Style;
use crate::{Basis, Component, Count, Kind};

/// The provider's count of an earlier request says little about one that is this many times smaller. The gap between
/// it and our estimate may lie in what is gone, and can be larger than all that is left.
const MOST_SHRUNK: i64 = 2;

/// Counts requests. Every figure that it gives for a model is on one scale, which is calibrated if the model is.
#[derive(Default)]
pub struct Counter {
    /// What a provider's count endpoint has said.
    pub reported: Reported,
    /// What is known of models that no recording covers. The user's settings keep it.
    pub calibrations: Calibrations,
    tools: Memo<Tool, (usize, Kind), Component>,
    listed: Memo<Tool, usize, Component>,
    texts: Memo<str, (usize, Kind, bool), Component>,
    results: Memo<str, (usize, String, Outcome, bool), Component>,
    images: Memo<str, String, Option<i64>>,
    blocks: Memo<Step, (usize, usize), Component>,
    scaled: ScaledChildren,
    /// For each reply and calibration, our estimate of the request that it answered.
    answered: Memo<Step, Option<[u64; 2]>, i64>,
    last: LastEstimate,
    /// How many renderings have been tokenized.
    pub tokenized: usize,
}

impl Counter {
    /// Counts `request` as closely as is known. That is the provider's own count if it has been asked, or else the
    /// last reply's usage with an estimate of what is new.
    pub fn count(&mut self, request: &Request) -> Count {
        let estimate = self.plain_estimate(request);
        self.corrected(request, estimate)
    }

    /// Counts `request` without the provider's figures for it or for the requests before it.
    pub fn estimate(&mut self, request: &Request) -> Count {
        let estimate = self.plain_estimate(request);
        self.calibrated(request, estimate)
    }

    fn plain_estimate(&mut self, request: &Request) -> Count {
        let mut last = std::mem::take(&mut self.last);
        let count = self.estimate_after(&mut last, request);
        self.last = last;
        count
    }

    /// A plain estimate, for a caller that follows several requests from one edit to the next.
    pub fn estimate_after(&mut self, last: &mut LastEstimate, request: &Request) -> Count {
        self.sweep();
        last.of(request, self)
    }

    /// Puts what the provider has counted into an estimate of `request`.
    pub fn corrected(&mut self, request: &Request, count: Count) -> Count {
        let mut count = self.calibrated(request, count);
        if !self.reported.correct(request, &mut count) {
            self.anchor(request, &mut count);
        }
        count
    }

    /// Corrects a plain estimate of `request` by what is known of its model.
    pub fn calibrated(&mut self, request: &Request, mut count: Count) -> Count {
        if let Some(correction) = self.calibrations.of(request.setup) {
            correction.apply(&mut count, &mut self.scaled);
        }
        count
    }

    fn scaled(&mut self, mut component: Component, correction: Option<Correction>) -> Component {
        if let Some(correction) = correction {
            correction.scale(&mut component, &mut self.scaled);
        }
        component
    }

    /// What the provider's count of `request` would add to [`Self::calibrations`].
    pub(crate) fn observe(&mut self, request: &Request, counted: u32) -> Option<Observation> {
        let estimate = self.estimate_after(&mut LastEstimate::default(), request);
        self.calibrations.observe(request.setup, &estimate, counted)
    }

    /// What the usage of the reply that ends `steps` would add to them.
    pub fn observe_reply(&mut self, steps: &[Arc<Step>]) -> Option<Observation> {
        self.observe(&Request::answered_by(steps)?, counted_input(steps.last()?.reply()?)?)
    }

    /// What the count endpoint's answer for `request` would add to them.
    pub fn observe_exact_count(&mut self, request: &Request) -> Option<Observation> {
        let count = Some(self.count(request)).filter(|count| count.basis == Basis::Exact)?;
        self.observe(request, count.total.try_into().ok()?)
    }

    /// The tokens of the text and the calls of each reply in `steps`.
    pub fn replies(&mut self, steps: &[Arc<Step>], setup: &Setup) -> Vec<i64> {
        let estimator = Estimator::of(setup);
        let correction = self.calibrations.of(setup);
        let tokens = |step: &Arc<Step>| {
            let blocks = step.reply()?.blocks.iter().map(|block| &block.content).enumerate();
            let written =
                blocks.filter(|(_, content)| matches!(content, Content::Text(_) | Content::Call(_)));
            let counted = written.filter_map(|(index, content)| {
                let plain = self.component(&Piece::Block(step, index, content), &estimator)?;
                Some(self.scaled(plain, correction))
            });
            Some(counted.map(|block| block.tokens).sum())
        };
        steps.iter().filter_map(tokens).collect()
    }

    /// What a tool costs when it is sent, whether or not `setup` sends it. Most of providers' own tools are not known.
    pub fn tool(&mut self, tool: &Arc<Tool>, setup: &Setup) -> Option<Component> {
        self.tools(std::slice::from_ref(tool), setup).pop().flatten()
    }

    /// What each of many tools costs, as [`Self::tool`] gives it.
    pub fn tools(&mut self, tools: &[Arc<Tool>], setup: &Setup) -> Vec<Option<Component>> {
        let estimator = Estimator::of(setup);
        let correction = self.calibrations.of(setup);
        let one = |tool: &Arc<Tool>| {
            let plain = self.plain_tool(tool, setup, &estimator)?;
            Some(self.scaled(plain, correction))
        };
        tools.iter().map(one).collect()
    }

    pub(crate) fn plain_tool(
        &mut self,
        tool: &Arc<Tool>,
        setup: &Setup,
        estimator: &Estimator,
    ) -> Option<Component> {
        let is_output = setup.output.as_ref().is_some_and(|output| Arc::ptr_eq(output, tool));
        let piece = if is_output { Piece::Tool(Kind::OutputFormat, tool) } else { Piece::of_tool(tool) };
        self.component(&piece, estimator)
    }

    /// What `answer` costs as the result of a call to `name`, by field.
    pub fn result(&mut self, name: &str, answer: &Answer, setup: &Setup) -> Component {
        let estimator = Estimator::of(setup);
        let text = self.component(&Piece::Result(name, answer, false), &estimator);
        let mut result = text.unwrap_or_else(|| Component::leaf(Kind::Result, name, 0));
        if toolroom_dialect::capabilities(setup.provider.dialect).images_in_results {
            self.add_images(&mut result, &answer.images, &estimator);
        }
        self.scaled(result, self.calibrations.of(setup))
    }

    /// Adds images to the message or result that holds them, and says whether all of them could be counted.
    pub(crate) fn add_images(
        &mut self,
        holder: &mut Component,
        images: &[Image],
        estimator: &Estimator,
    ) -> bool {
        let mut is_complete = true;
        for image in images {
            match self
                .images
                .get(&image.data, estimator.id.clone(), || Formula::for_model(&estimator.id)?.tokens(image))
            {
                Some(tokens) => holder.add(Component::leaf(Kind::Image, "image", tokens)),
                None => is_complete = false,
            }
        }
        is_complete
    }

    /// The tokens of the text as it was written, by field. [`Self::result`] can have other fields, since Gemini gets
    /// some results wrapped in a field of its own, or as a string.
    pub fn fields(&mut self, answer: &Answer, setup: &Setup) -> Component {
        let estimator = Estimator::of(setup);
        let written = || estimator.component(Kind::Result, "", &Style::Claude.result("", answer, false));
        let plain = self.texts.get(&answer.text, (estimator.key, Kind::Result, false), written);
        self.scaled(plain, self.calibrations.of(setup))
    }

    /// Our estimate of the request that the last of `steps` answered.
    pub fn answered(&mut self, steps: &[Arc<Step>]) -> Option<i64> {
        let (request, reply) = (Request::answered_by(steps)?, steps.last()?);
        let mut answered = std::mem::take(&mut self.answered);
        let total = answered.get(reply, self.calibrations.of(request.setup).map(Correction::key), || {
            let estimate = LastEstimate::default().of(&request, self);
            self.calibrated(&request, estimate).total
        });
        self.answered = answered;
        Some(total)
    }

    pub(crate) fn component(&mut self, piece: &Piece, estimator: &Estimator) -> Option<Component> {
        let (key, tokenized) = (estimator.key, &mut self.tokenized);
        let mut work = |kind, name: &str| {
            *tokenized += 1;
            estimator.component(kind, name, &piece.render(estimator.family.style))
        };
        Some(match *piece {
            Piece::System(text, followed) => {
                self.texts.get(text, (key, Kind::System, followed), || work(Kind::System, "system prompt"))
            }
            Piece::Instruction(text) => {
                self.texts.get(text, (key, Kind::Message, true), || work(Kind::System, "system message"))
            }
            Piece::Provided(tool) => return estimator.provided(tool),
            Piece::Message(text, _) => {
                self.texts.get(text, (key, Kind::Message, false), || work(Kind::Message, "user"))
            }
            Piece::Tool(kind, tool) => self.tools.get(tool, (key, kind), || work(kind, &tool.name)),
            Piece::Defined(tool, _) => {
                self.tools.get(tool, (key, Kind::Tool), || work(Kind::Tool, &tool.name))
            }
            Piece::Listed(tool) => self.listed.get(tool, key, || work(Kind::Tool, &tool.name)),
            Piece::Rendered(kind, name, _) => work(kind, name),
            Piece::Block(step, index, Content::Call(call)) => {
                self.blocks.get(step, (key, index), || work(Kind::Call, &call.name))
            }
            Piece::Block(step, index, _) => {
                self.blocks.get(step, (key, index), || work(Kind::Message, "model"))
            }
            Piece::Result(name, answer, parallel) => {
                self.results.get(&answer.text, (key, name.to_owned(), answer.outcome, parallel), || {
                    work(Kind::Result, name)
                })
            }
            Piece::Free | Piece::Uncounted(_) => return None,
        })
    }

    /// Adds what the provider counted beyond our estimate in the last request that it answered.
    fn anchor(&mut self, request: &Request, count: &mut Count) {
        let setup = request.setup;
        let provided =
            |setup: &Setup| setup.tools.iter().filter_map(|tool| tool.provided.clone()).collect::<Vec<_>>();
        let usage = |(index, step): (usize, &Arc<Step>)| {
            let reply = step.reply().filter(|reply| setup.provider.wrote(reply))?;
            let then = reply
                .setup
                .as_ref()
                .filter(|then| then.model == setup.model && provided(then) == provided(setup))?;
            Some((index, counted_input(reply).filter(|_| then.tools.is_empty() == setup.tools.is_empty())?))
        };
        let Some((index, counted)) = request.steps.iter().enumerate().rev().find_map(usage) else { return };
        let Some(estimated) = self.answered(&request.steps[..=index]) else { return };
        if count.total * MOST_SHRUNK < estimated {
            return;
        }
        count.settle(count.total + i64::from(counted) - estimated, Basis::Anchored);
        // Providers drop earlier thinking by rules of their own, so it stays in doubt.
        count.uncounted.retain(|(part, what)| {
            what == THINKING || matches!(part, Some(Part::Item(step, _)) if *step >= index)
        });
    }

    fn sweep(&mut self) {
        self.tools.sweep();
        self.listed.sweep();
        self.texts.sweep();
        self.results.sweep();
        self.images.sweep();
        self.blocks.sweep();
        self.scaled.sweep();
        self.answered.sweep();
    }
}

/// The provider's count of the request that a reply answered. There is none if the provider ran tools for the reply,
/// since its usage is then a sum over several hidden requests.
fn counted_input(reply: &Reply) -> Option<u32> {
    let ran_tools = reply
        .blocks
        .iter()
        .any(|block| matches!(block.content, Content::Server { .. } | Content::Search { .. }));
    reply.usage.map(|usage| usage.input).filter(|&input| input > 0 && !ran_tools)
}
