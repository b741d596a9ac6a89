//! Works out the Budget view's figures, and keeps what the next edit will leave unchanged.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolroom_json::Error;
use toolroom_model::Memo;
use toolroom_model::catalog::Models;
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_model::tool::Tool;
use toolroom_tokens::{Count, Counter, LastEstimate};

use crate::noise::Cleaned;
use crate::oversized::{Candidate, ResultKey};
use crate::padding::Padding;
use crate::trim::{RunFilter, Trim, Trimmed};

/// Works out charges, forecasts and savings. Make a new one for each state of the project.
pub struct Calculator<'a> {
    pub(crate) models: &'a Models,
    pub(crate) counter: &'a mut Counter,
    pub(crate) memos: &'a mut Memos,
    /// The estimates of the calculator before this one. Those that are not asked for again are dropped with it.
    earlier: FxHashMap<Purpose, LastEstimate>,
}

/// What one [`Calculator`] leaves for the next.
#[derive(Default)]
pub struct Memos {
    estimates: FxHashMap<Purpose, LastEstimate>,
    /// A hash of all that a provider's cache sees of each tool.
    pub(crate) fingerprints: Memo<Tool, (), u64>,
    pub(crate) cleaned: Memo<Tool, (), Option<Arc<Cleaned>>>,
    pub(crate) unpadded: Memo<Tool, Padding, Option<Arc<Tool>>>,
    pub(crate) deferred: Memo<Tool, (), Arc<Tool>>,
    /// Each deferred tool as it is when it is sent in full.
    pub(crate) loaded: Memo<Tool, (), Arc<Tool>>,
    pub(crate) trims: Memo<str, ResultKey, Arc<[Candidate]>>,
    /// Each reply as it is on the branch of a trimmed result.
    pub(crate) copies: Memo<Step, (), Arc<Step>>,
    /// The last trim that was asked for, with the text that it was made of and its outcome.
    last_trim: Option<(Trim, Arc<str>, Result<Trimmed, Error>)>,
}

impl Memos {
    /// What `trim` leaves of `text`. Accepting a trim that was previewed does not run its filter a second time.
    pub fn trimmed(&mut self, trim: &Trim, text: &Arc<str>, run_filter: RunFilter) -> Result<Trimmed, Error> {
        self.last_trim.take_if(|(known, of, _)| known != trim || !Arc::ptr_eq(of, text));
        let (.., outcome) =
            self.last_trim.get_or_insert_with(|| (trim.clone(), text.clone(), trim.apply(text, run_filter)));
        outcome.clone()
    }
}

/// Why a request is counted. Each purpose meets nearly the same request again after an edit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// The requests as they were sent, from the step with this index on.
    Sent(usize),
    /// The same requests as they would be sent now: the model, whether the history is cached, and the first step.
    Resent(String, bool, usize),
    /// The next request as it is.
    Next,
    /// The next request after one of the savings.
    WithoutNoise,
    WithoutPadding(Padding),
    WithoutIdleTools,
    WithDeferredTools,
    /// By the trim's rank.
    Trimmed(usize),
    /// The next request without the tools that are ticked.
    WithoutTicked,
}

impl<'a> Calculator<'a> {
    pub fn new(models: &'a Models, counter: &'a mut Counter, memos: &'a mut Memos) -> Self {
        memos.fingerprints.sweep();
        memos.cleaned.sweep();
        memos.unpadded.sweep();
        memos.deferred.sweep();
        memos.loaded.sweep();
        memos.trims.sweep();
        memos.copies.sweep();
        Self { models, counter, earlier: std::mem::take(&mut memos.estimates), memos }
    }

    /// A request is counted as the footer would count it. Only for one that is sent again in the middle of a
    /// conversation do the provider's figures for the later ones say nothing.
    pub(crate) fn count(&mut self, purpose: Purpose, request: &Request) -> Count {
        let is_resent = matches!(purpose, Purpose::Resent(..));
        let last = self.memos.estimates.entry(purpose);
        let last = last.or_insert_with_key(|purpose| self.earlier.remove(purpose).unwrap_or_default());
        let estimate = self.counter.estimate_after(last, request);
        if is_resent {
            self.counter.calibrated(request, estimate)
        } else {
            self.counter.corrected(request, estimate)
        }
    }

    pub(crate) fn fingerprint(&mut self, tool: &Arc<Tool>) -> u64 {
        self.memos.fingerprints.get(tool, (), || crate::change::fingerprint(tool))
    }
}
