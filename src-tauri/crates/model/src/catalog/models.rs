//! The model table: windows, prices and what each model refuses.

use serde::{Deserialize, Serialize};

use super::{Dialect, Feature, built_in};

/// One model. Prices are US dollars per million tokens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Model {
    pub id: String,
    /// The most tokens that a request can have. OpenAI states a window that holds the longest reply too.
    pub window: Option<u32>,
    pub output_limit: Option<u32>,
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    pub cache_read_price: Option<f64>,
    /// For the cache's shortest lifetime. Absent where writing costs nothing extra.
    pub cache_write_price: Option<f64>,
    /// A shorter prefix is not cached.
    pub cache_minimum: Option<u32>,
    pub surcharge: Option<Surcharge>,
    pub refuses: Vec<Feature>,
    /// The efforts that its dialect has and it does not take.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refuses_efforts: Vec<String>,
    /// The thinking modes that it does not take: `disabled`, `adaptive` or `budget`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refuses_thinking: Vec<String>,
}

impl Model {
    fn multiply_prices(&mut self, factor: f64) {
        let prices = [
            &mut self.input_price,
            &mut self.output_price,
            &mut self.cache_read_price,
            &mut self.cache_write_price,
        ];
        // Rounding keeps 3 times 1.1 from being shown as 3.3000000000000003.
        prices.into_iter().flatten().for_each(|price| *price = (*price * factor * 1e9).round() / 1e9);
    }
}

/// What prices are multiplied by in a request of more than `above` tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Surcharge {
    pub(crate) above: u32,
    pub(crate) input: f64,
    pub(crate) output: f64,
}

/// The built-in table, with the user's rows laid over it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Models {
    /// The day on which the built-in rows were last checked.
    pub date: String,
    defaults: std::collections::HashMap<Dialect, String>,
    /// What whole generations refuse, whether or not they have a row, by how their ids start. `$` ends an id.
    refused_by_prefix: std::collections::BTreeMap<Feature, Vec<String>>,
    price_changes: Vec<PriceChange>,
    regions: Vec<Region>,
    pub rows: Vec<Model>,
}

/// Bedrock's ids that keep a request in one part of the world cost more than its global ones, by a factor.
#[derive(Clone, Debug, Deserialize)]
struct Region {
    /// How those ids start.
    prefixes: Vec<String>,
    factor: f64,
    /// The built-in rows at its prices. The user's own prices hold as they are.
    #[serde(skip)]
    rows: Vec<Model>,
}

/// An announced change, by which all of a model's prices are multiplied.
#[derive(Clone, Debug, Deserialize)]
struct PriceChange {
    model: String,
    /// The first day, as `2027-01-31`.
    from: String,
    factor: f64,
}

impl Models {
    /// The table with the prices of the day on which it was checked.
    pub fn with(overrides: &[Model]) -> Self {
        Self::on("", overrides)
    }

    /// The table with the prices of `day`, which is written as `2027-01-31`.
    pub fn on(day: &str, overrides: &[Model]) -> Self {
        let mut table: Self = built_in(include_str!("../../data/models.json"));
        for change in table.price_changes.iter().filter(|change| change.from.as_str() <= day) {
            for row in table.rows.iter_mut().filter(|row| row.id == change.model) {
                row.multiply_prices(change.factor);
            }
        }
        for region in &mut table.regions {
            let is_built_in = |row: &&Model| overrides.iter().all(|own| own.id != row.id);
            region.rows = table.rows.iter().filter(is_built_in).cloned().collect();
            region.rows.iter_mut().for_each(|row| row.multiply_prices(region.factor));
        }
        for model in overrides {
            match table.rows.iter_mut().find(|row| row.id == model.id) {
                Some(row) => row.clone_from(model),
                None => table.rows.push(model.clone()),
            }
        }
        table
    }

    /// A model that is not in the table still works; nothing is known to be refused.
    pub fn find(&self, id: &str) -> Option<&Model> {
        if let Some(own) = self.rows.iter().find(|row| row.id == id) {
            return Some(own);
        }
        let (plain, hosted) = (plain_id(id), id.rsplit('/').next().unwrap_or(id));
        let is_in = |region: &&Region| region.prefixes.iter().any(|prefix| hosted.starts_with(prefix));
        let regional = self.regions.iter().filter(is_in).flat_map(|region| &region.rows);
        regional.chain(&self.rows).find(|row| row.id == plain)
    }

    /// What the model's row says that it refuses, and what its generation does.
    pub(crate) fn refused_by(&self, id: &str) -> Vec<Feature> {
        let mut refused = self.find(id).map(|row| row.refuses.clone()).unwrap_or_default();
        let ended = format!("{}$", plain_id(id));
        for (feature, starts) in &self.refused_by_prefix {
            if starts.iter().any(|start| ended.starts_with(start)) && !refused.contains(feature) {
                refused.push(*feature);
            }
        }
        refused
    }

    /// One default model for each provider.
    pub fn one_of_each_provider(&self) -> impl Iterator<Item = &str> {
        let usual = Dialect::ALL
            .into_iter()
            .filter(|&dialect| Dialect::for_model(self.default_for(dialect)) == dialect);
        usual.map(|dialect| self.default_for(dialect))
    }

    pub(crate) fn default_for(&self, dialect: Dialect) -> &str {
        &self.defaults[&dialect]
    }
}

/// The id without a host's prefix or a release date: `anthropic.claude-x-20260101` is `claude-x`.
pub fn plain_id(id: &str) -> String {
    let id = id.rsplit('/').next().unwrap_or(id).to_lowercase();
    let id = ["anthropic.", "openai.", "amazon."]
        .iter()
        .find_map(|maker| id.rsplit_once(maker))
        .map_or(&*id, |(_, own)| own);
    let id = id.split('@').next().unwrap_or(id);
    // Bedrock ends Nova's and some of Claude's ids with a version of its own, such as `-v1:0`.
    let id = id
        .split_once("-v1")
        .filter(|_| id.starts_with("claude") || id.starts_with("nova"))
        .map_or(id, |(own, _)| own);
    let is_date =
        |rest: &str| rest.starts_with("-20") && rest.bytes().filter(u8::is_ascii_digit).count() >= 8;
    let end = id.match_indices('-').map(|(at, _)| at).find(|&at| is_date(&id[at..])).unwrap_or(id.len());
    let id = id[..end].trim_end_matches("-latest");
    // OpenRouter writes Claude's versions with a dot.
    if id.starts_with("claude") { id.replace('.', "-") } else { id.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_found_under_each_hosts_id_for_it() {
        let models = Models::with(&[]);
        for (id, row) in [
            ("us.openai.gpt-6-sol", "gpt-6-sol"),
            ("openai/gpt-5.4-2026-03-05", "gpt-5.4"),
            ("global.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
            ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
            ("anthropic/claude-sonnet-4.6", "claude-sonnet-4-6"),
        ] {
            assert_eq!(models.find(id).unwrap().id, row);
        }
    }

    /// The figures are those of litellm's table on 2026-12-31.
    #[test]
    fn a_regional_id_costs_more_unless_the_user_has_set_the_price() {
        let price = |id, own: &[Model]| Models::with(own).find(id).unwrap().input_price.unwrap();
        for (id, expected) in [
            ("global.anthropic.claude-sonnet-4-6", 3.0),
            ("eu.anthropic.claude-sonnet-4-6", 3.3),
            ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5", 5.5),
            ("us-gov.anthropic.claude-opus-5", 6.0),
            ("us.openai.gpt-6-sol", 2.2),
        ] {
            assert_eq!(price(id, &[]), expected, "{id}");
        }
        let own = Model { id: "claude-opus-5".into(), input_price: Some(4.0), ..Model::default() };
        assert_eq!(price("us.anthropic.claude-opus-5", &[own]), 4.0);
    }

    #[test]
    fn a_window_is_what_the_request_alone_can_fill() {
        let window = |id| Models::with(&[]).find(id).unwrap().window;
        assert_eq!(["gpt-5", "gpt-6.2-sol"].map(window), [272_000, 922_000].map(Some));
    }

    #[test]
    fn an_announced_price_holds_from_its_day_unless_the_user_has_set_one() {
        let price = |day, own: &[Model]| Models::on(day, own).find("gemini-3.8-flash").unwrap().input_price;
        let own = Model { id: "gemini-3.8-flash".into(), input_price: Some(0.5), ..Model::default() };
        assert_eq!(
            [price("2026-12-31", &[]), price("2027-01-01", &[]), price("2027-01-01", &[own])],
            [0.75, 1.5, 0.5].map(Some)
        );
    }
}
