//! The Budget view.

use serde::Serialize;
use toolroom_budget::{Calculator, Called, Charge, Forecast, Saving};
use toolroom_model::request::Request;
use toolroom_tokens::Count;

use super::icicle::{self, Slice};
use super::snapshot::Snapshot;
use crate::app::Caches;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct BudgetView {
    slices: Vec<Slice>,
    /// The chosen tool as the model reads it, where the model's way of rendering is known.
    rendering: Option<String>,
    charges: Vec<Charge>,
    /// The current model's first.
    forecasts: Vec<Forecast>,
    /// The models that the user has set beside it.
    compared: Vec<String>,
    ticked: Option<Ticked>,
}

/// The tools that are ticked in the table.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct Ticked {
    tools: usize,
    /// What switching them off takes from the next request.
    tokens: i64,
}

pub(super) fn build(snapshot: &Snapshot, count: &Count, caches: &mut Caches) -> BudgetView {
    let request = &snapshot.next_request();
    let (Request { setup, steps }, models) = (*request, &snapshot.settings.models);
    let (document, project) = (&snapshot.document, &snapshot.document.project);
    let ids = snapshot.tree().path(document.conversation().cursor.at());
    let compared = snapshot
        .settings
        .preferences
        .compared_models
        .clone()
        .unwrap_or_else(|| models.one_of_each_provider().map(str::to_owned).collect());
    let forecast =
        std::iter::once(&setup.model).chain(compared.iter().filter(|model| **model != setup.model));
    let mut calculator = Calculator::new(models, &mut caches.counter, &mut caches.budget);
    let ticked = &snapshot.options.budget.ticked;
    BudgetView {
        slices: icicle::build(
            request,
            if snapshot.whole_branch().is_some() { &[] } else { &ids },
            count,
            snapshot.is_agents(),
            snapshot.options.budget.rendered,
        ),
        rendering: snapshot
            .options
            .budget
            .rendered
            .and_then(|id| match snapshot.is_agents() {
                true => setup.tools.iter().find(|tool| tool.id == id),
                false => project.tool(id),
            })
            .and_then(|tool| toolroom_tokens::rendering(tool, setup)),
        charges: calculator.charges(steps, setup),
        forecasts: forecast.map(|model| calculator.forecast(steps, setup, model)).collect(),
        compared,
        ticked: (!ticked.is_empty()).then(|| Ticked {
            tools: ticked.len(),
            tokens: calculator.saved_without(project, &snapshot.project_request(), ticked),
        }),
    }
}

/// They are a figure of their own, since each is tried on a copy and the chart need not wait for that.
pub(super) fn savings(snapshot: &Snapshot, caches: &mut Caches) -> Vec<Saving> {
    let (document, recorded) = (&snapshot.document, &snapshot.shelf.traffic);
    let called = Called::in_trees(snapshot.conversations()).and(recorded.called(), recorded.replies);
    let ids = snapshot.tree().path(document.conversation().cursor.at());
    let mut calculator = Calculator::new(&snapshot.settings.models, &mut caches.counter, &mut caches.savings);
    calculator.savings(&document.project, &snapshot.project_request(), &ids, &called)
}
