//! Finds the results that are too large, and measures a few trims of each.

use std::sync::Arc;

use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Call, Step, StepId};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Outcome};
use toolroom_project::Project;
use toolroom_tokens::{Component, Counter, Kind};

use crate::calculator::{Calculator, Purpose};
use crate::jq::run_jq;
use crate::remedy::Remedy;
use crate::savings::Saving;
use crate::trim::{Trim, Trimming};

/// A result with more tokens than this is oversized, unless the project has a budget of its own.
const OVERSIZED: u32 = 2000;

/// Each trim is counted as a whole request, so only this many of the largest are offered at a time.
const MOST_TRIMS: usize = 12;

/// What a result's trims depend on besides its text: the model, the dialect, the tool and the outcome.
pub(crate) type ResultKey = (String, Dialect, String, Outcome);

/// A trim that is worth suggesting.
#[derive(Clone)]
pub(crate) struct Candidate {
    title: String,
    trim: Trim,
    text: Arc<str>,
    /// How much of the result's tokens it saves.
    share: f64,
}

/// A candidate for one result of the request.
struct Offer<'a> {
    candidate: Candidate,
    /// The index of the reply's step, and the call's position in it.
    reply: usize,
    position: usize,
    call: &'a Call,
    /// About how many tokens it saves.
    size: f64,
}

impl Calculator<'_> {
    pub(crate) fn on_oversized_results(
        &mut self,
        project: &Project,
        request: &Request,
        ids: &[StepId],
    ) -> Vec<Saving> {
        let mut offers = self.offers(request, ids.len(), project.budgets.result.unwrap_or(OVERSIZED));
        offers.sort_by(|a, b| b.size.total_cmp(&a.size));
        let saving = |(rank, Offer { candidate, reply, position, call, .. })| {
            let steps = self.memos.branched(request.steps, reply + 1, &call.id, &candidate.text);
            Saving {
                title: candidate.title,
                detail: format!("In a result of `{}`, which goes again with every later request.", call.name),
                tokens: self.saved(request, Purpose::Trimmed(rank), &Request { steps: &steps, ..*request }),
                remedy: Remedy::Trim {
                    trimming: Trimming { reply: ids[reply], call: position, trim: candidate.trim },
                },
            }
        };
        offers.into_iter().take(MOST_TRIMS).enumerate().map(saving).collect()
    }

    /// For each result that is over `limit`, and whose reply is among the first `taken` steps.
    fn offers<'a>(&mut self, request: &Request<'a>, taken: usize, limit: u32) -> Vec<Offer<'a>> {
        let (setup, mut offers) = (request.setup, Vec::new());
        for (index, pair) in request.steps.windows(2).enumerate().take(taken) {
            let (Step::Reply(reply), Step::Results { results }) = (&*pair[0], &*pair[1]) else { continue };
            for (position, call) in reply.calls().enumerate() {
                let Some(result) = results.iter().find(|result| result.call == call.id) else { continue };
                let answer = Answer { images: Vec::new(), ..result.answer.clone() };
                let tokens = self.counter.result(&call.name, &answer, setup).tokens;
                if tokens <= i64::from(limit) {
                    continue;
                }
                let key = (setup.model.clone(), setup.provider.dialect, call.name.clone(), answer.outcome);
                let found = self
                    .memos
                    .trims
                    .get(&answer.text, key, || worthwhile(&call.name, &answer, tokens, setup, self.counter));
                offers.extend(found.iter().map(|candidate| Offer {
                    size: candidate.share * tokens as f64,
                    candidate: candidate.clone(),
                    reply: index,
                    position,
                    call,
                }));
            }
        }
        offers
    }
}

/// The trims that save at least a tenth of a result of `before` tokens.
fn worthwhile(
    tool: &str,
    answer: &Answer,
    before: i64,
    setup: &Setup,
    counter: &mut Counter,
) -> Arc<[Candidate]> {
    let trims = usual_trims(&counter.fields(answer, setup));
    // None of them has a filter, so jq never runs here.
    let measure = |(title, trim): (String, Trim)| {
        let text = trim.apply(&answer.text, run_jq).ok()?.text;
        let after = counter.result(tool, &Answer { text: text.clone(), ..answer.clone() }, setup).tokens;
        Some(Candidate { title, trim, text, share: 1.0 - after as f64 / before as f64 })
    };
    trims.into_iter().filter_map(measure).filter(|candidate| candidate.share >= 0.1).collect()
}

fn usual_trims(result: &Component) -> Vec<(String, Trim)> {
    fn fields(component: &Component) -> impl Iterator<Item = &Component> {
        component.children.iter().filter(|child| child.kind == Kind::Field)
    }
    // A field that holds nearly everything is the answer itself, so the field to drop is looked for inside it.
    let mut largest = fields(result).max_by_key(|field| field.tokens);
    while let Some(whole) = largest.filter(|field| field.tokens * 10 > result.tokens * 9) {
        largest = fields(whole).max_by_key(|field| field.tokens);
    }
    let without = largest.and_then(|field| {
        Some((
            format!("Drop the field `{}`", field.name),
            Trim { dropped: vec![field.pointer.as_deref()?.to_owned()], ..Trim::default() },
        ))
    });
    let paged = ("Give the first 20 of a long list".to_owned(), Trim { page: Some(20), ..Trim::default() });
    let minified = ("Minify the JSON".to_owned(), Trim { minify: true, ..Trim::default() });
    without.into_iter().chain([paged, minified]).collect()
}
