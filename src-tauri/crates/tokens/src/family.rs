//! Families of models that count alike. `families.json` says what is known of each, and
//! `fitted.json`, which `./x fit` writes, holds the other fixed costs and the errors.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, built_in, plain_id};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

use crate::doubt::{Accuracy, Doubt, Makeup, Subject};
use crate::rendering::Rendering;
use crate::style::Style;
use crate::vocabulary::Vocabulary;
use crate::{Component, Kind};

type Costs = HashMap<String, i64>;

/// The bytes of a file that `./x fit` writes. The fit scores its figures by running the counter on them.
macro_rules! fitted_file {
    ($name:literal) => {{
        let file: &'static [u8] = include_bytes!(concat!("../data/", $name));
        #[cfg(test)]
        let file = $crate::fitting::stand_in($name).unwrap_or(file);
        file
    }};
}
pub(crate) use fitted_file;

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
    pub(crate) vocabulary: Vocabulary,
    /// Its own vocabulary is not known, so the fit allows for a wider error on unfamiliar text.
    #[serde(default)]
    #[cfg_attr(not(test), expect(dead_code, reason = "only the fit reads it"))]
    pub(crate) borrows_vocabulary: bool,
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
    costs: Costs,
    doubt: Option<Doubt>,
}

/// By the name of the family.
static FITTED: LazyLock<HashMap<String, Fitted>> =
    LazyLock::new(|| built_in(&String::from_utf8_lossy(fitted_file!("fitted.json"))));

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
    /// Whether thinking that is sent back is still billed after the next question.
    pub(crate) keeps_thinking: bool,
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
        let keeps_thinking = family.keeps_thinking.fit(&id) || asks_to_keep_thinking(setup);
        let is_older = family.older.prefixes.fit(&id);
        Self { family, key: 2 * position + usize::from(is_older), id, keeps_thinking, is_older }
    }

    pub(crate) fn is_measured(&self) -> bool {
        let doubt = FITTED.get(&self.family.name).and_then(|fitted| fitted.doubt.as_ref());
        doubt.is_some_and(|doubt| doubt.covers(&self.id))
    }

    pub(crate) fn known(&self, overhead: &str) -> Option<i64> {
        [self.id.as_str(), "*"].into_iter().find_map(|id| self.family.known.get(id)?.get(overhead).copied())
    }

    pub(crate) fn provided(&self, tool: &Tool) -> Option<Component> {
        let tokens = self.family.provided.get(tool.provided.as_ref()?.type_name())?;
        Some(Component::leaf(Kind::Tool, &tool.name, *tokens))
    }

    pub(crate) fn component(&self, kind: Kind, name: &str, rendering: &Rendering) -> Component {
        rendering.count(kind, name, self.family.vocabulary, self.overhead(rendering))
    }

    /// The tokens of a rendering that its text does not show.
    pub(crate) fn overhead(&self, rendering: &Rendering) -> i64 {
        let fitted = |name: &str| FITTED.get(&self.family.name)?.costs.get(name).copied();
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

    pub(crate) fn accuracy(&self, model: &str, total: i64, makeup: Makeup) -> Accuracy {
        let Family { name, known, .. } = self.family;
        let is_preamble_guessed = !known.is_empty() && !known.contains_key(&self.id);
        let subject = Subject { family: name, model, plain_id: &self.id, is_preamble_guessed, total, makeup };
        Accuracy::of(FITTED.get(name).and_then(|fitted| fitted.doubt.as_ref()), &subject)
    }
}

/// Anthropic's context editing can keep the thinking of every turn, and Claude Code asks for that.
fn asks_to_keep_thinking(setup: &Setup) -> bool {
    let fields = setup.settings.extra_fields.get(&setup.provider.dialect);
    let fields = fields.and_then(|fields| Json::parse(fields).ok()).unwrap_or_default();
    let keeps_all = |edit: &Json| {
        edit["type"].text().starts_with("clear_thinking")
            && [&edit["keep"], &edit["keep"]["type"]].map(Json::text).contains(&"all")
    };
    fields["context_management"]["edits"].items().iter().any(keeps_all)
}
