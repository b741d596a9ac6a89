//! Families of models that count alike. `families.json` says what is known of each, and
//! `fitted.json`, which `./x fit` writes, holds the other fixed costs, the weights and the errors.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use toolroom_model::catalog::{Dialect, built_in, plain_id};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

use crate::rendering::Rendering;
use crate::style::Style;
use crate::vocabulary::{Vocabulary, Weights};
use crate::{Component, Kind};

type Costs = HashMap<String, i64>;

/// How far an estimate can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Accuracy {
    /// Whether counts reported for this very model were compared.
    pub measured: bool,
    /// Whether the estimate is corrected by counts of the user's own requests to the model.
    pub calibrated: bool,
    /// In percent: the median and the 95th percentile. Absent where nothing is known.
    pub error: Option<(f64, f64)>,
    /// The same in a sentence.
    pub note: String,
}

/// A set of models, given by how their plain ids start. A `$` marks the end of an id.
#[derive(Default, Deserialize)]
pub(crate) struct Prefixes(Vec<String>);

impl Prefixes {
    pub(crate) fn fit(&self, id: &str) -> bool {
        self.0.iter().any(|prefix| {
            prefix.strip_suffix('$').map_or_else(|| id.starts_with(prefix), |whole| id == whole)
        })
    }
}

/// The older models of a family, which differ from the rest in a few overheads. Each difference is fitted on its own.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Older {
    prefixes: Prefixes,
    overheads: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Family {
    pub(crate) name: String,
    /// A model belongs to the first family that fits it.
    prefixes: Prefixes,
    /// It is set only if the family's count depends on the dialect.
    dialect: Option<Dialect>,
    pub(crate) style: Style,
    pub(crate) vocabulary: String,
    /// Whether thinking that is sent back is known to be billed again, at least until the next question.
    #[serde(default)]
    pub(crate) bills_thinking: bool,
    /// The models that go on billing it after the next question.
    #[serde(default)]
    keeps_thinking: Prefixes,
    #[serde(default)]
    older: Older,
    /// Costs that are given and not fitted, by model. Those under `*` are for every other model.
    #[serde(default)]
    known: HashMap<String, Costs>,
    /// What each of the provider's own tools adds to a request, by its type, where that is published or recorded.
    #[serde(default)]
    provided: Costs,
}

#[derive(Deserialize)]
struct Fitted {
    families: HashMap<String, FittedFamily>,
    weights: HashMap<String, Weights>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FittedFamily {
    costs: Costs,
    /// The models with recorded requests that have tools.
    measured: Vec<String>,
    /// The error on tool sets that the fit had not seen.
    error: Option<(f64, f64)>,
    /// The error to expect of a model that was never measured.
    unmeasured_error: Option<(f64, f64)>,
}

static FITTED: LazyLock<Fitted> = LazyLock::new(|| {
    // `./x fit` scores each fold by running the counter on that fold's figures.
    #[cfg(test)]
    if let Some(path) = std::env::var_os("FITTED") {
        return built_in(&std::fs::read_to_string(path).unwrap());
    }
    built_in(include_str!("../data/fitted.json"))
});

pub(crate) fn families() -> &'static [Family] {
    static FAMILIES: LazyLock<Vec<Family>> =
        LazyLock::new(|| built_in(include_str!("../data/families.json")));
    LazyLock::force(&FITTED);
    &FAMILIES
}

/// Estimates the tokens of a rendering on one model.
pub(crate) struct Estimator {
    pub(crate) family: &'static Family,
    /// Tells apart estimators that can give different counts for one tool or text.
    pub(crate) key: usize,
    pub(crate) id: String,
    vocabulary: Vocabulary,
    is_older: bool,
}

impl Estimator {
    pub(crate) fn of(setup: &Setup) -> Self {
        let id = plain_id(&setup.model);
        let fits = |family: &Family| {
            family.dialect.is_none_or(|own| own == setup.provider.dialect) && family.prefixes.fit(&id)
        };
        let position = families().iter().position(fits).expect("the last family fits every model");
        let family = &families()[position];
        let vocabulary = match FITTED.weights.get(&family.vocabulary) {
            Some(weights) => Vocabulary::Weighed(weights),
            None if family.vocabulary == "cl100k" => Vocabulary::Cl100k,
            None => Vocabulary::O200k,
        };
        let is_older = family.older.prefixes.fit(&id);
        Self { family, key: 2 * position + usize::from(is_older), id, vocabulary, is_older }
    }

    pub(crate) fn keeps_thinking(&self) -> bool {
        self.family.keeps_thinking.fit(&self.id)
    }

    pub(crate) fn known(&self, overhead: &str) -> Option<i64> {
        [self.id.as_str(), "*"].into_iter().find_map(|id| self.family.known.get(id)?.get(overhead).copied())
    }

    pub(crate) fn provided(&self, tool: &Tool) -> Option<Component> {
        let tokens = self.family.provided.get(tool.provided.as_ref()?.type_name())?;
        Some(Component::leaf(Kind::Tool, &tool.name, *tokens))
    }

    pub(crate) fn component(&self, kind: Kind, name: &str, rendering: &Rendering) -> Component {
        rendering.count(kind, name, self.vocabulary, self.overhead(rendering))
    }

    /// The tokens of a rendering that its text does not show.
    pub(crate) fn overhead(&self, rendering: &Rendering) -> i64 {
        let fitted = |name: &str| FITTED.families.get(&self.family.name)?.costs.get(name).copied();
        let cost = |(name, times): (Cow<str>, usize)| {
            self.known(&name).or_else(|| fitted(&name)).unwrap_or(0) * times as i64
        };
        self.overheads(rendering).map(cost).sum()
    }

    /// The name of each cost that is due for a rendering on this model, and how often it is.
    pub(crate) fn overheads(
        &self,
        rendering: &Rendering,
    ) -> impl Iterator<Item = (Cow<'static, str>, usize)> {
        rendering.overheads.iter().flat_map(|&(name, times)| {
            let differs = self.is_older && self.family.older.overheads.iter().any(|own| own == name);
            std::iter::once((name.into(), times))
                .chain(differs.then(|| (format!("{name} on an older model").into(), times)))
        })
    }

    pub(crate) fn accuracy(&self, model: &str) -> Accuracy {
        let (family, fitted) = (&self.family.name, FITTED.families.get(&self.family.name));
        let measured = fitted.is_some_and(|fitted| fitted.measured.contains(&self.id));
        let error = fitted.and_then(|fitted| if measured { fitted.error } else { fitted.unmeasured_error });
        let guessed = !self.family.known.is_empty() && !self.family.known.contains_key(&self.id);
        let note = match error {
            Some((median, p95)) if measured => format!(
                "An estimate. Of recorded requests with tools to {family}, half were within {median}% and 95 in 100 within {p95}%. \
                 They had at most 21 tools; more is an extrapolation."
            ),
            Some((median, p95)) => format!(
                "An estimate, never measured on {model}, and counted like {family}.{} When this provider's last \
                 generation is counted like the one before, half of its requests are within {median}% and 95 in 100 \
                 within {p95}%.",
                if guessed { " Its hidden preamble is a guess." } else { "" }
            ),
            None => format!("A rough estimate: how {model} renders and tokenizes a request is not known."),
        };
        Accuracy { measured, calibrated: false, error, note }
    }
}
