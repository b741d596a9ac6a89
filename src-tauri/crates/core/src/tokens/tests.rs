use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::*;
use crate::catalog::{Models, plain_id};
use crate::dialect::Dialect;
use crate::import::import;
use crate::project::Project;
use crate::request::{Provider, Setup};
use crate::testing::{calls, message, outside, records, results, shared, tide_project};

const MODELS: [&str; 6] =
    ["claude-opus-5", "claude-haiku-4-5", "gpt-6.2-sol", "gemini-4-neon", "gemini-2.5-flash", "granite"];

fn count(counter: &mut Counter, project: &Project, model: &str, steps: &[Arc<Step>]) -> Count {
    let request = Request { setup: &Setup::of(project, &Models::with(&[]), None, Some(model)), steps };
    counter.count(&request, &request.encode())
}

fn round(result: &str) -> Vec<Arc<Step>> {
    shared(&[
        message("Tides?"),
        calls(&[("a", "get_tide", r#"{"port": "A"}"#)]),
        results(&[("a", Outcome::Result, result)]),
    ])
}

fn assert_adds_up(total: u32, parts: &[Component]) {
    assert_eq!(parts.iter().map(|part| part.tokens).sum::<u32>(), total);
    parts
        .iter()
        .filter(|part| !part.children.is_empty())
        .for_each(|part| assert_adds_up(part.tokens, &part.children));
}

#[test]
fn parts_add_up_at_every_level_and_the_preamble_comes_once() {
    let mut project = tide_project();
    let nested = json!({"name": "plan", "description": "Plans é 😀.", "input_schema": {"type": "object", "properties": {
        "stops": {"type": "array", "items": {"$ref": "#/$defs/Stop"}}, "n": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 1}},
        "$defs": {"Stop": {"type": "object", "properties": {"town": {"type": "string", "description": "Where."}, "next": {"$ref": "#/$defs/Stop"}}}}}});
    project.add_tools(&import(&nested.to_string(), None).unwrap().project.tools).unwrap();
    for model in MODELS {
        let count = count(&mut Counter::default(), &project, model, &round("high"));
        assert_adds_up(count.total, &count.components);
        assert!(count.components.iter().filter(|part| part.kind == Kind::Preamble).count() <= 1);
        let plan = count.components.iter().find(|part| part.name == "plan").unwrap();
        let counted = |name: &str| plan.children.iter().any(|part| part.name == name && part.tokens > 0);
        assert!(counted("description") && counted("stops") && counted("n"), "{model}");
    }
}

#[test]
fn fault_budget_ignores_tools() {
    let (mut project, mut counter) = (tide_project(), Counter::default());
    let with = count(&mut counter, &project, "claude-opus-5", &round("high"));
    project.tool_mut(1).unwrap().off = true;
    let without = count(&mut counter, &project, "claude-opus-5", &round("high"));
    let standing: u32 = with
        .components
        .iter()
        .filter(|part| matches!(part.kind, Kind::Preamble | Kind::Tool))
        .map(|part| part.tokens)
        .sum();
    assert!(standing > 286);
    assert_eq!(with.total - without.total, standing);
}

#[test]
fn only_what_changed_is_counted_again() {
    let (mut project, mut counter, steps) =
        (tide_project(), Counter::default(), round(&"high ".repeat(1000)));
    project.apply(&crate::project::ProjectEdit::AddTool).unwrap();
    count(&mut counter, &project, "claude-opus-5", &steps);
    let first = counter.tokenized;
    project.tool_mut(2).unwrap().description.push('x');
    count(&mut counter, &project, "claude-opus-5", &steps);
    assert_eq!((first, counter.tokenized), (6, 7));
}

#[test]
fn a_model_that_was_never_measured_says_so() {
    let note = |model| count(&mut Counter::default(), &tide_project(), model, &[]).accuracy;
    assert!(note("claude-haiku-4-5-20251001").measured);
    assert!(note("claude-opus-5-6").note.ends_with("Its hidden preamble is a guess."));
    assert_eq!((note("granite").measured, note("granite").error), (false, None));
}

#[test]
fn a_megabyte_of_spaces_and_special_tokens_count_as_text() {
    let tokens =
        |text: &str| rendering::Rendering::from(text.to_owned()).count(Kind::Message, "", 1.0, 0).tokens;
    assert_eq!(tokens("<|endoftext|>"), 7);
    assert!(tokens(&" ".repeat(1 << 20)) > 1000);
}

/// Prints the table in `docs/tokens.md`, and holds the errors that the product states to it.
#[test]
fn the_stated_errors_are_the_measured_ones() {
    let Some(folder) = outside("exchanges") else { return };
    let (models, mut counter) = (Models::with(&[]), Counter::default());
    let mut by_family: BTreeMap<&str, (Vec<f64>, BTreeSet<String>)> = BTreeMap::new();
    for dialect in Dialect::ALL {
        for record in records(&folder, dialect)
            .iter()
            .filter(|record| record["countable"].is_true() && record.has("tool_group"))
        {
            let imported = import(&record["request"].compact(), Some(dialect)).unwrap();
            let setup = Setup::of(
                &imported.project,
                &models,
                Some(Provider::speaking(dialect)),
                record["model"].as_str(),
            );
            let request = Request { setup: &setup, steps: &shared(&imported.steps) };
            let (ours, theirs) = (
                f64::from(counter.count(&request, &request.encode()).total),
                f64::from(record["input_tokens"].as_u32().unwrap()),
            );
            let (errors, ids) = by_family.entry(&Family::of(&setup).name).or_default();
            errors.push((ours - theirs).abs() / theirs * 100.0);
            ids.insert(plain_id(&setup.model));
        }
    }
    let mut stale = Vec::new();
    for (name, (mut errors, ids)) in by_family {
        errors.sort_by(f64::total_cmp);
        let at =
            |share: f64| (errors[((errors.len() - 1) as f64 * share).round() as usize] * 10.0).round() / 10.0;
        println!("| {name} | {} | {}% | {}% |", errors.len(), at(0.5), at(0.95));
        let family = family::families().iter().find(|family| family.name == name).unwrap();
        if family.error != Some((at(0.5), at(0.95))) || !ids.iter().eq(&family.measured) {
            stale.push(json!({"name": name, "measured": ids, "error": [at(0.5), at(0.95)]}));
        }
    }
    assert!(stale.is_empty(), "data/token-costs.json should say {}", json!(stale));
}
