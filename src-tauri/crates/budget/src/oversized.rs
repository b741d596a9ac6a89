//! Finds the results that are too large, and measures a few trims of each.

use std::sync::Arc;

use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Step, StepId};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Outcome};
use toolroom_project::Project;
use toolroom_tokens::{Component, Counter, Kind};

use crate::calculator::Calculator;
use crate::jq::run_jq;
use crate::remedy::Remedy;
use crate::savings::Saving;
use crate::trim::{Trim, Trimming};

/// A result with more tokens than this is oversized, unless the project has a budget of its own.
const OVERSIZED: u32 = 2000;

/// What a result's trims depend on besides its text: the model, the dialect, the tool, the outcome and the budget.
pub(crate) type ResultKey = (String, Dialect, String, Outcome, u32);

/// A trim that is worth suggesting, and the tokens that it saves.
pub(crate) struct MeasuredTrim {
    title: String,
    trim: Trim,
    saved: i64,
}

impl Calculator<'_> {
    pub(crate) fn on_oversized_results(
        &mut self,
        project: &Project,
        request: &Request,
        ids: &[StepId],
    ) -> Vec<Saving> {
        let (setup, limit) = (request.setup, project.budgets.result.unwrap_or(OVERSIZED));
        let mut found = Vec::new();
        for (pair, &id) in request.steps.windows(2).zip(ids) {
            let (Step::Reply(reply), Step::Results { results }) = (&*pair[0], &*pair[1]) else { continue };
            for (position, call) in reply.calls().enumerate() {
                let Some(result) = results.iter().find(|result| result.call == call.id) else { continue };
                let answer = &result.answer;
                let key =
                    (setup.model.clone(), setup.provider.dialect, call.name.clone(), answer.outcome, limit);
                let trims = self.memos.trims.get(&answer.text, key, || {
                    measure_trims(&call.name, answer, limit.into(), setup, self.counter)
                });
                found.extend(trims.iter().map(|MeasuredTrim { title, trim, saved }| Saving {
                    title: title.clone(),
                    detail: format!(
                        "In a result of `{}`, which goes again with every later request.",
                        call.name
                    ),
                    tokens: *saved,
                    remedy: Remedy::Trim {
                        trimming: Trimming { reply: id, call: position, trim: trim.clone() },
                    },
                }));
            }
        }
        found
    }
}

/// The trims that save at least a tenth of a result that is over `limit`.
fn measure_trims(
    tool: &str,
    answer: &Answer,
    limit: i64,
    setup: &Setup,
    counter: &mut Counter,
) -> Arc<[MeasuredTrim]> {
    let without_images = Answer { images: Vec::new(), ..answer.clone() };
    let before = counter.result(tool, &without_images, setup).tokens;
    if before <= limit {
        return Arc::default();
    }
    let candidates = candidates(&counter.fields(answer, setup));
    // No candidate has a filter, so jq never runs here.
    let measure = |(title, trim): (String, Trim)| {
        let trimmed = Answer::plain(answer.outcome, &trim.apply(&answer.text, run_jq).ok()?.text);
        Some(MeasuredTrim { title, trim, saved: before - counter.result(tool, &trimmed, setup).tokens })
    };
    candidates.into_iter().filter_map(measure).filter(|measured| measured.saved * 10 >= before).collect()
}

fn candidates(result: &Component) -> Vec<(String, Trim)> {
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
