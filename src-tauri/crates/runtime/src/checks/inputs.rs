//! The input tokens of each check's first request.

use std::sync::Arc;

use toolroom_model::Memo;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::ConnectedModel;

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
    /// A count for each check on the first model, then for each on the second, and so on.
    pub(super) fn count(
        &mut self,
        checks: &[Arc<Check>],
        under_test: &[ConnectedModel],
        counter: &mut Counter,
    ) -> Vec<u32> {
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
                input_of(&Request { setup: &setup, steps: &steps }, counter)
            })
        };
        pairs.map(count).collect()
    }
}
