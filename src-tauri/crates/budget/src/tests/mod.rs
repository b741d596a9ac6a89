mod forecasts;
mod one_scale;
mod trims;

use std::collections::HashSet;
use std::sync::Arc;

use proptest::prelude::*;
use serde_json::json;
use toolroom_cycle::stepping::{Cursor, Draft};
use toolroom_formats::import::import;
use toolroom_model::catalog::Models;
use toolroom_model::conversation::{Content, Reply, Step, Tree, Usage};
use toolroom_model::request::Request;
use toolroom_model::setup::{Setup, ToolChoice};
use toolroom_model::tool::Outcome;
use toolroom_project::Project;
use toolroom_testing::{calls, message, results, seeded, shared, tide_project};
use toolroom_tokens::Counter;

use crate::*;

fn setup(project: &Project, model: &str) -> Arc<Setup> {
    Arc::new(project.setup(&Models::with(&[]), None, Some(model)))
}

fn long_project() -> Project {
    Project { system: "Mind the tide. ".repeat(1200).into(), ..tide_project() }
}

fn round(first: &Arc<Setup>, result: &str) -> Vec<Arc<Step>> {
    let Step::Reply(reply) = calls(&[("a", "get_tide", "{}")]) else { unreachable!() };
    shared(&[
        message("Tides?"),
        Step::Reply(toolroom_dialect::link_reply(reply, first, &[])),
        results(&[("a", Outcome::Result, result)]),
    ])
}

/// The two requests of a round, with an edit between them.
fn two_requests(mut project: Project, model: &str, edit: impl FnOnce(&mut Project)) -> [Charge; 2] {
    let steps = round(&setup(&project, model), "high");
    edit(&mut project);
    afresh(|calculator| calculator.charges(&steps, &setup(&project, model))).try_into().unwrap()
}

fn afresh<T>(work: impl FnOnce(&mut Calculator) -> T) -> T {
    work(&mut Calculator::new(&Models::with(&[]), &mut Counter::default(), &mut Memos::default()))
}

#[test]
fn each_provider_caches_by_its_own_rule() {
    let [first, second] = two_requests(long_project(), "claude-opus-5", |_| ());
    assert_eq!((first.written, second.read, second.written), (0, 0, 0));

    let mut marked = long_project();
    marked.settings.cache_history = true;
    for (project, model) in [(marked, "claude-opus-5"), (long_project(), "gpt-6.2-sol")] {
        let [first, second] = two_requests(project, model, |_| ());
        assert_eq!((first.read, first.written), (0, first.total));
        assert_eq!((second.read, second.written), (first.total, second.total - first.total));
    }
    let [first, second] = two_requests(long_project(), "gemini-4-neon", |_| ());
    assert_eq!((first.written, second.read, second.written), (0, first.total, 0));
    assert_eq!(two_requests(tide_project(), "gpt-6.2-sol", |_| ())[1].read, 0);
}

#[test]
fn on_claude_a_tool_edit_loses_everything_and_a_tool_choice_only_the_messages() {
    let mut project = long_project();
    (project.settings.cache_system, project.settings.cache_history) = (true, true);
    let [first, second] = two_requests(project.clone(), "claude-opus-5", |project| {
        project.tool_mut(1).unwrap().description.push('!')
    });
    assert_eq!((second.read, second.lost), (0, first.total));
    assert_eq!(second.change.unwrap().message, "`get_tide` has a new description");
    let [first, second] =
        two_requests(project, "claude-opus-5", |project| project.settings.tool_choice = ToolChoice::None);
    assert!(second.read > 4000 && second.read + second.lost == first.total && second.lost > 0);
}

#[test]
fn fault_order_breaks_cache() {
    let schema = |properties| toolroom_json::Ordered(json!({"type": "object", "properties": properties}));
    let mut project = long_project();
    project.tool_mut(1).unwrap().schema = schema(json!({"port": {}, "day": {}}));
    let body = |project: &Project| {
        toolroom_lint::encode(&Request { setup: &setup(project, "gpt-6.2-sol"), steps: &[] }).body
    };
    assert_eq!(body(&project), body(&Project::parse(&project.to_text()).unwrap().0));
    let [_, second] = two_requests(project, "gpt-6.2-sol", |project| {
        project.tool_mut(1).unwrap().schema = schema(json!({"day": {}, "port": {}}))
    });
    assert_eq!(
        (second.read, second.change.unwrap().message.as_str()),
        (0, "`get_tide` has the keys of `/properties` in another order")
    );
}

#[test]
fn a_charge_is_priced_by_the_table() {
    let models = Models::with(&[]);
    let cost = |model, total, caching| {
        let charge = Charge {
            written_for_hour: 0,
            total,
            read: 6000,
            written: 2000,
            output: 100,
            reported: false,
            pending: false,
            change: None,
            lost: 0,
        };
        (charge.cost(models.find(model).unwrap(), caching).unwrap() * 1e6).round()
    };
    assert_eq!(cost("claude-opus-5", 10_000, false), 10_000.0 * 5.0 + 100.0 * 25.0);
    assert_eq!(
        cost("claude-opus-5", 10_000, true),
        2000.0 * 5.0 + 6000.0 * 0.5 + 2000.0 * 6.25 + 100.0 * 25.0
    );
    assert_eq!(cost("gpt-6.2-sol", 300_000, false), 300_000.0 * 2.0 * 2.0 + 100.0 * 10.0 * 1.5);
    let now = setup(&long_project(), "claude-opus-5");
    let on = |model| afresh(|calculator| calculator.forecast(&round(&now, "high"), &now, model));
    assert!(on("claude-opus-5").with_caching.unwrap() < on("claude-opus-5").without_caching.unwrap());
    assert!(on("granite").with_caching.is_none() && on("granite").input > 8000);
}

#[test]
fn noise_goes_and_what_has_meaning_stays() {
    let quiet = |schema: serde_json::Value| {
        let project =
            import(&json!({"name": "get_tide", "input_schema": schema}).to_string(), None).unwrap().project;
        noise::without_noise(&project.tools[0], &mut Default::default())
    };
    let draft7 = "http://json-schema.org/draft-07/schema#";
    let noisy = json!({"$schema": draft7, "title": "get_tideArguments", "type": "object", "$defs": {"Idle": {"$ref": "#/$defs/Idle"}},
        "properties": {"port_id": {"title": "Port Id", "description": ""}, "title": {"title": "The heading", "default": {"title": "default"}}}});
    let left = json!({"type": "object", "properties": {"port_id": {}, "title": {"title": "The heading", "default": {"title": "default"}}}});
    assert_eq!(quiet(noisy), Some(left));
    let meant = json!({"$schema": draft7, "type": "object", "properties": {"a": {"$ref": "#/$defs/A/items"}}, "$defs": {"A": {"items": {"$ref": "#/$defs/B"}}, "B": {}}});
    assert_eq!(quiet(meant), None);
}

#[test]
fn each_saving_is_what_trying_it_saves() {
    let tool = |n| json!({"name": format!("idle_{n}"), "input_schema": {"type": "object", "properties": {"port": {"title": "Port"}}}});
    let mut project = long_project();
    project
        .add_tools(
            &import(&json!((0..12).map(tool).collect::<Vec<_>>()).to_string(), None).unwrap().project.tools,
            Default::default(),
        )
        .unwrap();
    let now = setup(&project, "claude-opus-5");
    let steps = round(
        &now,
        &format!("{:#}", json!({"rows": vec![json!({"id": 1, "log": "word ".repeat(30)}); 100]})),
    );
    let total = |project: &Project| {
        let request = Request { setup: &setup(project, "claude-opus-5"), steps: &steps };
        Counter::default().count(&request).total
    };
    let request = Request { setup: &now, steps: &steps };
    let found = afresh(|calculator| {
        calculator.savings(
            &project,
            &request,
            &[1, 2, 3],
            &Called { tools: HashSet::from(["get_tide"]), replies: 1 },
        )
    });
    assert!(found.is_sorted_by_key(|saving| -saving.tokens));
    for title in [
        "Drop schema text",
        "Switch off 12 tools",
        "Defer 12 tools",
        "Add a cache",
        "Drop the field `log`",
        "Give the first 20",
        "Minify",
    ] {
        let saving = found
            .iter()
            .find(|saving| saving.title.starts_with(title))
            .unwrap_or_else(|| panic!("{title}: {found:?}"));
        if !matches!(saving.remedy, Remedy::Cache | Remedy::Trim { .. }) {
            let mut tried = project.clone();
            crate::apply_remedy(&mut tried, &saving.remedy, now.provider.dialect).unwrap();
            assert_eq!(total(&project) - total(&tried), saving.tokens, "{title}");
        }
    }
}

#[test]
fn budgets_name_what_is_over_them() {
    let now = setup(&tide_project(), "gpt-5");
    let request = Request { setup: &now, steps: &round(&now, "high") };
    let count = Counter::default().count(&request);
    let tools = count.of(&[Kind::Tool]) as u32;
    assert!(crate::overruns(&Budgets { tools: Some(tools), result: Some(50) }, &count).is_empty());
    let over = crate::overruns(&Budgets { tools: Some(tools - 1), result: Some(1) }, &count);
    assert!(over[0].contains("1 over the budget") && over[1].starts_with("A result of `get_tide`"));
}

const MODELS: [&str; 5] = ["claude-opus-5", "gpt-6.2-sol", "gemini-4-neon", "gemini-2.5-flash", "granite"];

/// Four tools: one has noise, one is deferred, and one has a name that most dialects refuse.
fn mixed_project() -> Project {
    let tools = json!([
        {"name": "get_tide", "input_schema": {"type": "object", "properties": {"port": {"title": "Port"}}}},
        {"name": "found", "description": "Hidden at first.", "defer_loading": true, "input_schema": {"type": "object"}},
        {"name": "sea.level", "input_schema": {"type": "object"}},
        {"name": "late", "description": "Comes and goes.", "input_schema": {"type": "object"}},
    ]);
    Project { system: long_project().system, ..import(&tools.to_string(), None).unwrap().project }
}

/// A conversation with one or two steps of some kind for each number.
fn conversation(kinds: &[u8], setup: &Arc<Setup>) -> Vec<Arc<Step>> {
    let reply = |mut reply: Reply| {
        (reply.origin, reply.usage) =
            (Some(setup.provider.clone()), Some(Usage { thinking: 70, ..Usage::default() }));
        Step::Reply(toolroom_dialect::link_reply(reply, setup, &[]))
    };
    let saying = |content: Content| reply(Reply { blocks: vec![content.into()], ..Reply::default() });
    let calling = |both: &[_]| reply(calls(both).reply().unwrap().clone());
    let steps = kinds.iter().flat_map(|kind| match kind {
        0 => vec![saying(Content::Text("At six.".into())), message("And then?")],
        1 => vec![calling(&[("a", "sea.level", "{}")]), results(&[("a", Outcome::Result, r#"{"m": 4}"#)])],
        2 => vec![
            calling(&[("a", "get_tide", r#"{"port": "Hull"}"#), ("b", "late", "{}")]),
            results(&[("a", Outcome::Result, "high"), ("b", Outcome::Error, "no")]),
        ],
        3 => vec![saying(Content::Search { query: "hidden".into(), found: vec!["found".into()] })],
        4 => vec![Step::Tools { added: Vec::new(), removed: vec!["late".into()] }],
        _ => vec![Step::Tools { added: vec!["late".into()], removed: Vec::new() }],
    });
    shared(&std::iter::once(message("Tides?")).chain(steps).collect::<Vec<_>>())
}

fn figures(calculator: &mut Calculator, project: &Project, model: &str, steps: &[Arc<Step>]) -> String {
    let (now, ids) = (setup(project, model), Vec::from_iter(1..=steps.len()));
    let savings = calculator.savings(
        project,
        &Request { setup: &now, steps },
        &ids,
        &Called { tools: HashSet::from(["late"]), replies: 1 },
    );
    let forecasts = MODELS.map(|other| calculator.forecast(steps, &now, other));
    format!("{:?} {forecasts:?} {savings:?}", calculator.charges(steps, &now))
}

#[test]
fn a_result_trimmed_in_mid_conversation_keeps_the_later_steps_and_the_draft() {
    let now = setup(&mixed_project(), "claude-opus-5");
    let mut steps: Vec<_> = conversation(&[1, 0, 2, 0], &now).iter().map(|step| Step::clone(step)).collect();
    steps.pop();
    let mut tree = Tree::default();
    let mut cursor = Cursor::replay(&mut tree, steps, &now);
    cursor.set_draft(&tree, Draft::question("Half a ques"));
    let (before, trimmed) = (cursor.history(&tree, &now), results(&[("a", Outcome::Result, "{}")]));
    assert!(branch_with(&mut cursor, &mut tree, 3, trimmed.clone()));
    let after = cursor.history(&tree, &now);
    assert_eq!(
        (after.len(), &*after[2], after.last(), tree.leaves().len()),
        (before.len(), &trimmed, before.last(), 2)
    );
    for (old, new) in before.iter().zip(&after).skip(3).filter_map(|(old, new)| old.reply().zip(new.reply()))
    {
        assert_eq!((&new.blocks, new.usage, &new.origin), (&old.blocks, None, &None));
    }
}

#[test]
fn a_long_conversation_is_priced_to_its_end() {
    let now = setup(&mixed_project(), "gpt-6.2-sol");
    let steps = conversation(&[2; 400], &now);
    let charges = afresh(|calculator| calculator.charges(&steps, &now));
    let next = Counter::default().count(&Request { setup: &now, steps: &steps }).total;
    assert_eq!((charges.len(), charges[400].total, charges[400].read), (401, next, charges[399].total));
}

#[test]
fn a_key_in_a_description_tokenizes_that_tool_alone() {
    let (mut project, models) = (mixed_project(), Models::with(&[]));
    let (mut counter, mut memos) = (Counter::default(), Memos::default());
    let steps =
        round(&setup(&project, MODELS[0]), &json!(vec![json!({"log": "word ".repeat(30)}); 100]).to_string());
    let [_, second, third] = ['a', 'b', 'c'].map(|key| {
        project.tool_mut(4).unwrap().description.push(key);
        figures(&mut Calculator::new(&models, &mut counter, &mut memos), &project, MODELS[0], &steps);
        counter.tokenized
    });
    assert_eq!(third - second, MODELS.len());
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 24, ..seeded() })]

    #[test]
    fn each_charge_is_the_count_of_its_own_request(kinds in prop::collection::vec(0..6_u8, 0..8), model in prop::sample::select(&MODELS[..])) {
        let now = setup(&mixed_project(), model);
        let steps = conversation(&kinds, &now);
        let lengths = (0..=steps.len()).filter(|&length| steps.get(length).is_none_or(|step| step.reply().is_some()));
        for (charge, length) in afresh(|calculator| calculator.charges(&steps, &now)).iter().zip(lengths) {
            prop_assert_eq!(charge.total, Counter::default().count(&Request { setup: &now, steps: &steps[..length] }).total);
        }
    }

    #[test]
    fn the_figures_after_an_edit_are_those_of_a_fresh_start(
        kinds in prop::collection::vec(0..6_u8, 0..5),
        edits in prop::collection::vec((1..5_u32, 0..5_u8), 1..4),
        model in prop::sample::select(&MODELS[..]),
    ) {
        let (mut project, models) = (mixed_project(), Models::with(&[]));
        let (mut counter, mut memos, steps) = (Counter::default(), Memos::default(), conversation(&kinds, &setup(&project, model)));
        figures(&mut Calculator::new(&models, &mut counter, &mut memos), &project, model, &steps);
        for (id, edit) in edits {
            let tool = project.tool_mut(id).unwrap();
            match edit {
                0 => tool.name.push('x'),
                1 => tool.options.defer ^= true,
                2 => tool.schema.0["description"] = "".into(),
                _ => tool.description.push_str(" More."),
            }
            let again = figures(&mut Calculator::new(&models, &mut counter, &mut memos), &project, model, &steps);
            prop_assert_eq!(again, afresh(|calculator| figures(calculator, &project, model, &steps)));
        }
    }
}
