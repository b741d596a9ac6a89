//! The input tokens of each check's first request.

use std::sync::Arc;

use toolroom_model::Memo;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

/// Our estimate of a request's input tokens.
pub(crate) fn input_of(request: &Request, counter: &mut Counter) -> u32 {
    u32::try_from(counter.estimate(request).total).unwrap_or_default()
}

/// Remembers the counts while the tools and models stay the same, so that a key in one prompt counts only that.
#[derive(Default)]
pub struct InputCounts {
    setups: Vec<Setup>,
    /// By the position of the setup.
    counts: Memo<Check, usize, u32>,
}

impl InputCounts {
    /// A count for each check on the first setup, then for each on the second, and so on.
    pub(super) fn count(
        &mut self,
        checks: &[Arc<Check>],
        setups: Vec<&Setup>,
        counter: &mut Counter,
    ) -> Vec<u32> {
        if !self.setups.iter().eq(setups.iter().copied()) {
            *self = Self { setups: setups.into_iter().cloned().collect(), counts: Memo::default() };
        }
        self.counts.sweep();
        let pairs =
            self.setups.iter().enumerate().flat_map(|setup| checks.iter().map(move |check| (setup, check)));
        let count = |((position, setup), check): ((usize, &Setup), &Arc<Check>)| {
            self.counts.get(check, position, || {
                let (setup, steps) = check.start(setup);
                input_of(&Request { setup: &setup, steps: &steps }, counter)
            })
        };
        pairs.map(count).collect()
    }
}
