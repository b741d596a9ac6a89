//! Counts from a provider's count endpoint, which gives only totals.
//!
//! Each tool is counted alone beside a one-word question, so an edit or a step needs only its own count
//! again. Two tools together, less each alone, leave the preamble, which is then counted once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_dialect::Counting;
use toolroom_json::Error;
use toolroom_model::conversation::{Next, Step};
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::{Settings, Setup};
use toolroom_model::tool::{Tool, ToolOptions};
use toolroom_model::{Memo, conversation};

use crate::family::Estimator;
use crate::piece::{self, Piece};
use crate::{Basis, Component, Count, Kind};

/// The counts that one server has given, each under a hash of the request.
#[derive(Default, Serialize, Deserialize)]
pub struct Reported {
    counts: HashMap<u64, u32>,
    #[serde(skip)]
    alone: Memo<Tool, u64, u64>,
}

/// One request to the count endpoint.
pub struct Probe {
    key: u64,
    pub counting: Counting,
}

fn key(setup: &Setup, body: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&setup.provider, &setup.model, body).hash(&mut hasher);
    hasher.finish()
}

/// Calls `then` with a request that has only `tools` and a one-word question.
fn with_only<T>(tools: &[&Arc<Tool>], setup: &Setup, then: impl FnOnce(&Request) -> T) -> T {
    let plain = |tool: &&Arc<Tool>| {
        Arc::new(Tool {
            options: ToolOptions { strict: tool.options.strict, ..ToolOptions::default() },
            ..tool.as_sent()
        })
    };
    let (system, settings) = (Arc::default(), Settings::default());
    let setup =
        Setup { tools: tools.iter().map(plain).collect(), system, settings, output: None, ..setup.clone() };
    then(&Request { setup: &setup, steps: &[Arc::new(Step::question("Hi"))] })
}

fn key_of(request: &Request) -> u64 {
    key(request.setup, &toolroom_lint::encode(request).body)
}

/// The functions that the body lists and the model sees whole, and their parts.
fn sent_tools<'a>(request: &Request<'a>) -> (Vec<&'a Arc<Tool>>, Vec<Part>) {
    let tool = |(part, piece)| match (part, piece) {
        (Part::Tool(_), Piece::Tool(_, tool)) => Some((tool, part)),
        _ => None,
    };
    piece::all(request, &toolroom_lint::outline(request).parts).into_iter().filter_map(tool).unzip()
}

impl Reported {
    /// The requests that the count endpoint has not answered yet. The whole request is asked for only when a provider would take it.
    pub fn probes(&self, request: &Request) -> Result<Vec<Probe>, Error> {
        let probe = |request: &Request| {
            Ok(Probe { key: key_of(request), counting: toolroom_lint::counting(request)? })
        };
        let (tools, _) = sent_tools(request);
        let sets =
            (!tools.is_empty()).then_some(&[][..]).into_iter().chain(tools.chunks(1)).chain(tools.get(..2));
        let parts = sets.map(|set| with_only(set, request.setup, probe));
        let whole = (conversation::next(request.steps) == Next::Reply).then(|| probe(request));
        // An endpoint that cannot take the whole request, as with server tools, can still count the custom tools.
        let whole = whole.filter(|whole| whole.is_ok() || tools.is_empty());
        let mut probes: Vec<Probe> = whole.into_iter().chain(parts).collect::<Result<_, Error>>()?;
        let mut asked = std::collections::HashSet::new();
        probes.retain(|probe| !self.counts.contains_key(&probe.key) && asked.insert(probe.key));
        Ok(probes)
    }

    pub fn learn(&mut self, probe: &Probe, tokens: u32) {
        self.counts.insert(probe.key, tokens);
    }

    /// Puts what is known into `count`, and says whether its total is now exact.
    pub(crate) fn correct(&mut self, request: &Request, count: &mut Count) -> bool {
        if self.counts.is_empty() {
            return false;
        }
        let whole = self.counts.get(&key_of(request)).copied();
        // A reply's usage is a better anchor than counts of the tools alone.
        if whole.is_some()
            || request.steps.iter().all(|step| step.reply().is_none_or(|reply| reply.usage.is_none()))
        {
            self.correct_tools(request, count);
        }
        let Some(whole) = whole else { return false };
        count.settle(whole.into(), Basis::Exact);
        count.uncounted.clear();
        true
    }

    fn correct_tools(&mut self, request: &Request, count: &mut Count) -> Option<()> {
        let (setup, (tools, parts)) = (request.setup, sent_tools(request));
        let known = |key| self.counts.get(&key).map(|&tokens| i64::from(tokens));
        let none = known(with_only(&[], setup, key_of))?;
        self.alone.sweep();
        let mut added = |tool| {
            Some(known(self.alone.get(tool, key(setup, ""), || with_only(&[tool], setup, key_of)))? - none)
        };
        let alone: Vec<_> = tools.iter().map(|tool| added(tool)).collect();
        let estimator = Estimator::of(setup);
        let assumed = with_only(&[], setup, |plain| {
            estimator.component(Kind::Preamble, "", &estimator.family.style.preamble(plain.setup)).tokens
        });
        let preamble = match alone[..] {
            [a, b, ..] => a? + b? - (known(with_only(&tools[..2], setup, key_of))? - none),
            // One tool cannot be told from the preamble.
            [only] => assumed.min(only?),
            [] => return None,
        };
        let components = Arc::make_mut(&mut count.components);
        // The preamble is known now, so what calibration made of it goes.
        components.retain(|component| !component.is_unexplained());
        let by_part: HashMap<_, _> = parts.into_iter().zip(&alone).collect();
        for tool in components.iter_mut() {
            if let Some(Some(alone)) = tool.part.and_then(|part| by_part.get(&part)) {
                tool.resize(alone - preamble);
            }
        }
        match components.first_mut().filter(|first| first.kind == Kind::Preamble) {
            Some(first) => first.tokens += preamble - assumed,
            None if preamble != 0 => {
                components.insert(0, Component::leaf(Kind::Preamble, "hidden preamble", preamble))
            }
            None => {}
        }
        count.total = count.components.iter().map(|component| component.tokens).sum();
        count.basis = if alone.contains(&None) { Basis::Estimate } else { Basis::Tools };
        Some(())
    }
}
