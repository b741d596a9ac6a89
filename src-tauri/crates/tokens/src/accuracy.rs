//! Guards the counter's accuracy against the providers' own counts of recorded requests.

use std::collections::{BTreeMap, BTreeSet};

use toolroom_formats::import::import;
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::request::Request;
use toolroom_model::setup::{Provider, Setup};
use toolroom_testing::{records, shared, shared_data};

use crate::family::Estimator;
use crate::recordings::{self, Read};
use crate::{Count, Counter};

/// Calls `each` with every countable recorded request that has tools, its tool group and its true count. `model` says
/// as which model a recorded one is counted, or that it is passed over.
fn each_recording(model: impl Fn(&str) -> Option<&str>, mut each: impl FnMut(&Request, &str, u32)) {
    let (folder, models) = (shared_data("exchanges"), Models::with(&[]));
    for dialect in
        Dialect::ALL.into_iter().filter(|dialect| folder.join(format!("{}.jsonl", dialect.name())).exists())
    {
        for record in
            records(&folder, dialect).iter().filter(|one| one["countable"].is_true() && one.has("tool_group"))
        {
            let Some(model) = model(record["model"].text()) else { continue };
            let imported = import(&record["request"].compact(), Some(dialect)).unwrap();
            let setup: Setup =
                imported.project.setup(&models, Some(Provider::speaking(dialect)), Some(model));
            let request = Request { setup: &setup, steps: &shared(&imported.steps) };
            each(&request, record["tool_group"].text(), record["input_tokens"].as_u32().unwrap());
        }
    }
}

fn error(count: &Count, counted: u32) -> f64 {
    (count.total as f64 / f64::from(counted) - 1.0).abs() * 100.0
}

/// The median and the 95th percentile.
fn spread(mut errors: Vec<f64>) -> (f64, f64) {
    errors.sort_by(f64::total_cmp);
    (errors[errors.len() / 2], errors[errors.len() * 95 / 100])
}

/// The figures were fitted on these same requests, so this guards against a change of the code that spoils them.
/// `./x fit` measures the error on tools that the fit has not seen.
#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn recorded_requests_with_tools_are_counted_within_the_stated_error() {
    let (mut counter, mut errors) = (Counter::default(), BTreeMap::<_, Vec<_>>::new());
    // The retired Gemini models billed by rules of their own, which are modelled only roughly.
    each_recording(
        |model| Some(model).filter(|model| !model.starts_with("gemini-2.0")),
        |request, _, counted| {
            errors
                .entry(request.setup.provider.dialect.home())
                .or_default()
                .push(error(&counter.count(request), counted));
        },
    );
    assert_eq!(errors.values().map(Vec::len).collect::<Vec<_>>(), [493, 211, 763]);
    for (provider, errors) in errors {
        let (median, p95) = spread(errors);
        assert!(
            median <= 0.3 && p95 <= 3.0,
            "{provider}: {median:.2}% at the median, {p95:.2}% at the 95th percentile"
        );
    }
}

/// A total that is only a lower bound is outside its error if even that is too high.
#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn in_every_group_at_most_one_request_in_ten_is_outside_its_stated_error() {
    let (mut counter, models, mut groups) =
        (Counter::default(), Models::with(&[]), BTreeMap::<_, Vec<_>>::new());
    for (set, record) in recordings::all() {
        let read = Read::of(&record, record["model"].text(), &models).unwrap();
        let count = read.count(&mut counter);
        let Some((_, stated)) = count.accuracy.error else { continue };
        let short = f64::from(record["input_tokens"].as_u32().unwrap()) - count.total as f64;
        let off = if count.caveat().is_some() { -short } else { short.abs() };
        let group = (set, &Estimator::of(&read.setup).family.name, !read.setup.tools.is_empty());
        groups.entry(group).or_default().push(100.0 * off > stated * count.total as f64);
    }
    assert_eq!(BTreeSet::from_iter(groups.keys().map(|(set, ..)| set)).len(), 5);
    let tally = |(group, own): (_, Vec<bool>)| {
        (group, own.iter().filter(|&&is_outside| is_outside).count(), own.len())
    };
    let failed: Vec<_> =
        groups.into_iter().map(tally).filter(|(_, outside, all)| 10 * outside > *all).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn other_languages_and_agents_with_many_tools_are_counted_closely() {
    let (mut counter, models, all) = (Counter::default(), Models::with(&[]), recordings::all());
    for (wanted, fewest_tools, requests, most) in
        [("languages", 0, 12, (5.0, 15.0)), ("agents", 8, 68, (1.0, 3.0))]
    {
        let error = |(_, record): &(&str, Json)| {
            let read = Read::of(record, record["model"].text(), &models).unwrap();
            (read.setup.tools.len() >= fewest_tools)
                .then(|| error(&read.count(&mut counter), record["input_tokens"].as_u32().unwrap()))
        };
        let errors: Vec<_> = all.iter().filter(|(set, _)| *set == wanted).filter_map(error).collect();
        assert_eq!(errors.len(), requests);
        let (median, p95) = spread(errors);
        assert!(median <= most.0 && p95 <= most.1, "{wanted}: {median:.1} / {p95:.1}");
    }
}

/// Each model is counted as one that the counter has never heard of, and calibrated by its first recorded request.
#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn one_count_calibrates_a_model_that_was_never_measured() {
    for (recorded, unknown, median) in [
        ("claude-sonnet-5", "claude-next", 1.0),
        ("claude-haiku-4-5", "claude-next", 4.5),
        ("gpt-5.4", "gpt-4-next", 12.0),
    ] {
        let (mut plain, mut calibrated) = (Counter::default(), Counter::default());
        let (mut learnt_from, mut before, mut after) = (BTreeMap::new(), Vec::new(), Vec::new());
        each_recording(
            |model| model.starts_with(recorded).then_some(unknown),
            |request, group, counted| {
                let dialect = request.setup.provider.dialect.name();
                if let Some(observed) =
                    calibrated.observe(request, counted).filter(|_| !learnt_from.contains_key(dialect))
                {
                    calibrated.calibrations.add(observed);
                    learnt_from.insert(dialect, group.to_owned());
                } else if learnt_from.get(dialect).is_some_and(|own| own != group) {
                    before.push(error(&plain.count(request), counted));
                    after.push(error(&calibrated.count(request), counted));
                }
            },
        );
        let (before, after) = (spread(before), spread(after));
        // With `--nocapture`, these are the figures that the docs give.
        println!("{recorded}: {before:.1?} before, {after:.1?} after");
        assert!(after.0 <= median && after.1 < before.1, "{recorded}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn providers_own_tools_are_counted_where_their_cost_is_known() {
    let (folder, models, mut counter) = (shared_data("exchanges"), Models::with(&[]), Counter::default());
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for dialect in [Dialect::Anthropic, Dialect::GoogleGenerate] {
        for record in records(&folder, dialect) {
            let (Ok(imported), Some(counted)) =
                (import(&record["request"].compact(), Some(dialect)), record["input_tokens"].as_u32())
            else {
                continue;
            };
            let setup =
                imported.project.setup(&models, Some(Provider::speaking(dialect)), record["model"].as_str());
            let count = counter.count(&Request { setup: &setup, steps: &shared(&imported.steps) });
            for provided in setup.tools.iter().filter_map(|tool| tool.provided.as_ref()) {
                if count.uncounted.is_empty() {
                    errors.entry(provided.type_name().to_owned()).or_default().push(error(&count, counted));
                }
            }
        }
    }
    let spreads: BTreeMap<_, _> =
        errors.into_iter().map(|(tool, errors)| (tool, (errors.len(), spread(errors)))).collect();
    assert!(spreads.len() == 10 && spreads.values().all(|(_, (median, _))| *median < 3.5), "{spreads:#?}");
}
