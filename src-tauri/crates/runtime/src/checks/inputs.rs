//! The input tokens of each check's first request.

use std::sync::Arc;

use toolroom_model::Memo;
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::Setup;
use toolroom_project::check::Check;
use toolroom_tokens::{Counter, Kind};

use super::ConnectedModel;

/// Our estimate of a request's input tokens.
pub(crate) fn input_of(request: &Request, counter: &mut Counter) -> u32 {
    u32::try_from(counter.estimate(request).total).unwrap_or_default()
}

/// The input tokens of a request.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub(super) total: u32,
    /// Those up to the last breakpoint among the tools and the system prompt, if they are enough to be cached.
    pub(super) cacheable: u32,
}

impl Input {
    fn of(request: &Request, counter: &mut Counter) -> Self {
        let (count, setup) = (counter.estimate(request), request.setup);
        let after_system = setup.settings.cache_system && !setup.system.is_empty();
        let last_tool = setup.tools.iter().rposition(|tool| tool.options.cache);
        let is_cached = |part: Option<Part>| match part {
            Some(Part::Tool(index)) => after_system || Some(index) <= last_tool,
            Some(Part::System) => after_system,
            _ => false,
        };
        let parts: i64 =
            count.components.iter().filter(|one| is_cached(one.part)).map(|one| one.tokens).sum();
        let cacheable = u32::try_from(parts + count.of(&[Kind::Preamble])).unwrap_or_default();
        let minimum = setup.row.0.as_ref().and_then(|row| row.cache_minimum);
        let is_enough = parts > 0
            && toolroom_dialect::takes_breakpoints(setup)
            && minimum.is_some_and(|least| cacheable >= least);
        let total = u32::try_from(count.total).unwrap_or_default();
        Self { total, cacheable: if is_enough { cacheable.min(total) } else { 0 } }
    }
}

/// Remembers the counts while the tools and models stay the same, so that a key in one prompt counts only that.
#[derive(Default)]
pub struct InputCounts {
    setups: Vec<Setup>,
    /// By the position of the setup.
    counts: Memo<Check, usize, Input>,
}

impl InputCounts {
    /// A count for each check on the first model, then for each on the second, and so on.
    pub(super) fn count(
        &mut self,
        checks: &[Arc<Check>],
        under_test: &[ConnectedModel],
        counter: &mut Counter,
    ) -> Vec<Input> {
        let setups = || under_test.iter().map(|model| &model.setup);
        if !self.setups.iter().eq(setups()) {
            *self = Self { setups: setups().cloned().collect(), counts: Memo::default() };
        }
        self.counts.sweep();
        let pairs =
            under_test.iter().enumerate().flat_map(|model| checks.iter().map(move |check| (model, check)));
        let count = |((position, model), check): ((usize, &ConnectedModel), &Arc<Check>)| {
            self.counts.get(check, position, || {
                let (setup, steps) = check.start(&model.for_check(check).setup);
                Input::of(&Request { setup: &setup, steps: &steps }, counter)
            })
        };
        pairs.map(count).collect()
    }
}
