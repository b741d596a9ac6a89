use proptest::prelude::*;
use serde_json::json;
use toolroom_formats::import::import;
use toolroom_json::object;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Block, Content, Step, Usage};
use toolroom_model::request::Request;
use toolroom_model::setup::Provider;
use toolroom_model::tool::{Image, Outcome};
use toolroom_project::Project;
use toolroom_testing::{calls, message, results, seeded, shared, tide_project};

use crate::*;

const MODELS: [&str; 6] =
    ["claude-opus-5", "claude-haiku-4-5", "gpt-6.2-sol", "gemini-4-neon", "gemini-2.5-flash", "granite"];

fn count(counter: &mut Counter, project: &Project, model: &str, steps: &[Arc<Step>]) -> Count {
    let request = Request { setup: &project.setup(&Models::with(&[]), None, Some(model)), steps };
    counter.count(&request)
}

fn round(result: &str) -> Vec<Arc<Step>> {
    shared(&[
        message("Tides?"),
        calls(&[("a", "get_tide", r#"{"port": "A"}"#)]),
        results(&[("a", Outcome::Result, result)]),
    ])
}

fn assert_adds_up(total: i64, parts: &[Component]) {
    assert_eq!(parts.iter().map(|part| part.tokens).sum::<i64>(), total);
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
    project.add_tools(&import(&nested.to_string(), None).unwrap().project.tools, Default::default()).unwrap();
    for model in MODELS {
        let count = count(&mut Counter::default(), &project, model, &round("high"));
        assert_adds_up(count.total, &count.components);
        assert!(count.components.iter().filter(|part| part.kind == Kind::Preamble).count() <= 1);
        let plan = count.components.iter().find(|part| &*part.name == "plan").unwrap();
        let counted = |name: &str| plan.children.iter().any(|part| &*part.name == name && part.tokens > 0);
        assert!(counted("description") && counted("stops") && counted("n"), "{model}");
    }
}

#[test]
fn fault_budget_ignores_tools() {
    let (mut project, mut counter) = (tide_project(), Counter::default());
    let with = count(&mut counter, &project, "claude-opus-5", &round("high"));
    project.tool_mut(1).unwrap().off = true;
    let without = count(&mut counter, &project, "claude-opus-5", &round("high"));
    let standing: i64 = with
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
    project.apply(&toolroom_project::ProjectEdit::AddTool).unwrap();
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
    assert!(note("claude-opus-5-6").note.contains("Its hidden preamble is a guess."));
    for (known, new) in [
        ("claude-opus-5", "claude-opus-5-6"),
        ("gpt-5", "gpt-6.2-sol"),
        ("gemini-2.5-flash", "gemini-4-neon"),
    ] {
        assert!(!note(new).measured && note(new).error.unwrap().1 > note(known).error.unwrap().1, "{new}");
    }
    assert_eq!((note("granite").measured, note("granite").error), (false, None));
}

#[test]
fn long_runs_special_tokens_emoji_and_cjk_count_as_text() {
    let tokens = |text: &str, model| {
        count(&mut Counter::default(), &Project::default(), model, &shared(&[message(text)]))
            .of(&[Kind::Message])
    };
    assert_eq!(tokens("<|endoftext|>", "gpt-5"), 7);
    for model in ["gpt-5", "claude-opus-5"] {
        assert!(
            tokens(&"a".repeat(1 << 20), model) > 100_000
                && tokens(&format!("{}.", " ".repeat(1 << 20)), model) > 1000
        );
        assert!((1000..20_000).contains(&tokens(&"😀潮".repeat(1000), model)));
    }
}

/// The counts are those of the teachers, which were not taught with these texts.
#[test]
fn any_script_is_counted_near_its_true_size() {
    for (text, true_counts) in [
        ("Возвращает информацию о пользователе организации и его правах доступа", [22, 22, 13]),
        ("返回指定港口下一次涨潮的时间和高度，以及当天的天气预报。", [31, 30, 19]),
        ("指定した港の次の満潮の時刻と高さ、その日の天気予報を返します。", [31, 30, 21]),
        ("지정한 항구의 다음 만조 시각과 높이, 그날의 일기 예보를 반환합니다.", [40, 39, 26]),
        ("चुने हुए बंदरगाह पर अगले ज्वार का समय और ऊँचाई बताता है।", [39, 39, 18]),
        ("يعيد وقت المد التالي وارتفاعه في الميناء المحدد مع توقعات الطقس.", [39, 39, 21]),
        ("Επιστρέφει την ώρα και το ύψος της επόμενης παλίρροιας στο λιμάνι.", [41, 41, 30]),
        ("Trả về thời gian và độ cao của đợt thủy triều tiếp theo tại cảng đã chọn.", [36, 39, 22]),
        ("Gibt Zeitpunkt und Höhe des nächsten Hochwassers im gewählten Hafen zurück.", [29, 41, 16]),
        ("በተመረጠው ወደብ ላይ የሚቀጥለውን ማዕበል ሰዓት እና ከፍታ ይመልሳል።", [54, 54, 28]),
        ("Shipped 🚢 on time ✅, the crew is happy 😀🎉 and the sea is calm 🌊", [33, 39, 21]),
        (
            "     1→def tide(port):\n     2→    if port is None:\n     3→        return 0\n     4→    return TABLE[port]\n",
            [36, 40, 37],
        ),
    ] {
        for (model, true_count) in
            ["claude-haiku-4-5", "claude-opus-5", "gemini-2.5-flash"].into_iter().zip(true_counts)
        {
            let count = count(&mut Counter::default(), &Project::default(), model, &shared(&[message(text)]));
            let tokens = count.of(&[Kind::Message]);
            assert!(
                (tokens - true_count).abs() <= true_count / 5,
                "{model}: {tokens} for {true_count} in {text}"
            );
        }
    }
}

#[test]
fn the_stated_error_widens_with_the_share_of_other_scripts_as_it_is_typed() {
    let (mut project, mut counter) = (tide_project(), Counter::default());
    let mut stated = |more: &str| {
        project.tool_mut(1).unwrap().description.push_str(more);
        count(&mut counter, &project, "claude-opus-5", &[]).accuracy.error.unwrap().1
    };
    let russian = " Возвращает время следующего прилива.";
    let [english, some, mostly] = ["", &russian.repeat(3), &russian.repeat(60)].map(&mut stated);
    assert!(english < some && some < mostly && mostly > 2.0 * english, "{english} {some} {mostly}");
}

#[test]
fn the_fields_of_a_list_add_up_over_its_items() {
    let rows = json!({"rows": vec![json!({"id": 1, "log": "a long line of words that nobody reads"}); 50]});
    for model in MODELS {
        let count = count(&mut Counter::default(), &tide_project(), model, &round(&rows.to_string()));
        let result = count.components.iter().find(|part| part.kind == Kind::Result).unwrap();
        let [id, log, ..] = &result.children[0].children[..] else { panic!("{model}") };
        assert_eq!((id.pointer.as_deref(), log.pointer.as_deref()), (Some("/rows/id"), Some("/rows/log")));
        assert!(log.tokens > 50 * 8 && id.tokens < 50 * 8, "{model}");
    }
}

/// A round whose reply came from `model` with this usage.
fn reported_round(model: &str, usage: Usage) -> Vec<Arc<Step>> {
    let (mut steps, setup) =
        (round("high"), Arc::new(tide_project().setup(&Models::with(&[]), None, Some(model))));
    let mut reply = toolroom_dialect::link_reply(steps[1].reply().unwrap().clone(), &setup, &[]);
    (reply.origin, reply.usage) = (Some(setup.provider.clone()), Some(usage));
    steps[1] = Arc::new(Step::Reply(reply));
    steps
}

#[test]
fn a_replys_usage_anchors_what_came_before_it_on_its_own_model_alone() {
    let (project, steps) =
        (tide_project(), reported_round("claude-opus-5", Usage { input: 1000, ..Usage::default() }));
    let on = |model, steps: &[Arc<Step>]| count(&mut Counter::default(), &project, model, steps);
    let (first, estimated, anchored) =
        (on("claude-opus-5", &steps[..1]), on("claude-opus-5", &round("high")), on("claude-opus-5", &steps));
    assert_eq!((anchored.basis, anchored.total), (Basis::Anchored, 1000 + estimated.total - first.total));
    assert!(anchored.components.last().unwrap().is_unexplained());
    assert_adds_up(anchored.total, &anchored.components);
    assert_eq!(on("claude-sonnet-5", &steps).basis, Basis::Estimate);
}

#[test]
fn gemini_bills_the_thinking_in_a_signature_again_until_the_next_question_or_for_good() {
    for (model, after_a_question) in [("gemini-3.1-pro", 0), ("gemini-3.5-flash", 300)] {
        let mut steps = reported_round(model, Usage { input: 60, thinking: 300, ..Usage::default() });
        let Step::Reply(reply) = Arc::make_mut(&mut steps[1]) else { unreachable!() };
        reply.blocks[0].raw = Some(object! {"thoughtSignature": "AAAA"}.compact());
        let thinking = |steps: &[Arc<Step>]| {
            let count = count(&mut Counter::default(), &tide_project(), model, steps);
            (count.of(&[Kind::Thinking]), count.caveat())
        };
        assert_eq!(thinking(&steps), (300, None));
        steps.push(Arc::new(message("And tomorrow?")));
        assert_eq!(thinking(&steps), (after_a_question, None));
    }
}

#[test]
fn thinking_that_goes_back_is_billed_until_the_next_question_or_for_good() {
    for (model, after_a_question) in
        [("claude-haiku-4-5", 0), ("claude-opus-4-8", 300), ("gpt-5", 0), ("gpt-5.6-sol", 300)]
    {
        let mut steps = reported_round(model, Usage { thinking: 300, ..Usage::default() });
        let Step::Reply(reply) = Arc::make_mut(&mut steps[1]) else { unreachable!() };
        reply.blocks.insert(0, Block::new(Content::Thinking(String::new()), &object! {"type": "thinking"}));
        let thinking = |steps: &[Arc<Step>]| {
            let count = count(&mut Counter::default(), &tide_project(), model, steps);
            (count.of(&[Kind::Thinking]), count.caveat())
        };
        assert_eq!(thinking(&steps), (300, None), "{model}");
        steps.push(Arc::new(message("And tomorrow?")));
        assert_eq!(thinking(&steps), (after_a_question, None), "{model}");
    }
}

#[test]
fn an_image_is_counted_where_its_formula_is_known_and_named_where_it_is_not() {
    // The header of a GIF of 60 by 30 pixels.
    let image = Image { media_type: "image/gif".into(), data: "R0lGODlhPAAeAAAAAAAAAAAA".into() };
    let mut steps = round("high");
    let Step::Results { results } = Arc::make_mut(&mut steps[2]) else { unreachable!() };
    results[0].answer.images.push(image);
    let added = |model| {
        let project = Project { dialect: Some(Dialect::Anthropic), ..tide_project() };
        let [with, without] =
            [&steps, &round("high")].map(|steps| count(&mut Counter::default(), &project, model, steps));
        assert_adds_up(with.total, &with.components);
        (with.total - without.total, with.caveat())
    };
    assert_eq!(added("claude-opus-5"), (9, None));
    assert_eq!(added("granite"), (0, Some("Not counted: images.".to_owned())));
}

#[test]
fn a_reply_calibrates_an_unmeasured_model_for_every_conversation() {
    let (project, question) = (tide_project(), shared(&[message("Tides?")]));
    for (model, learns) in [("claude-opus-5-6", true), ("claude-opus-5", false)] {
        let mut counter = Counter::default();
        let before = count(&mut counter, &project, model, &question).total;
        let steps = reported_round(model, Usage { input: before as u32 + 300, ..Usage::default() });
        counter
            .observe_reply(&steps[..2])
            .into_iter()
            .for_each(|observed| counter.calibrations.add(observed));
        assert!(counter.observe_reply(&steps[..2]).is_none());
        let mut later = Counter::default();
        later.calibrations = serde_json::from_value(json!(counter.calibrations)).unwrap();
        let after = count(&mut later, &project, model, &question);
        assert_adds_up(after.total, &after.components);
        // Each component is scaled and rounded on its own, so a calibrated total can miss its sample by a token.
        let expected = if learns { 299..=301 } else { 0..=0 };
        assert_eq!((after.accuracy.calibrated, expected.contains(&(after.total - before))), (learns, true));
    }
}

#[test]
fn fault_overhead_counted_per_tool() {
    let tools = r#"[{"name": "only_a", "description": "A.", "input_schema": {"type": "object"}}, {"name": "only_b", "input_schema": {"type": "object"}}]"#;
    let mut project = import(tools, None).unwrap().project;
    let (steps, mut counter) = (shared(&[message("hi")]), Counter::default());
    let mut ask = |project: &Project| {
        let setup = project.setup(&Models::with(&[]), Some(Provider::speaking(Dialect::Anthropic)), None);
        let request = Request { setup: &setup, steps: &steps };
        let probes = counter.reported.probes(&request).unwrap();
        for probe in &probes {
            let has = |name| usize::from(probe.counting.body.contains(name));
            counter.reported.learn(probe, [[10, 450], [410, 550]][has("only_a")][has("only_b")]);
        }
        (probes.len(), counter.count(&request))
    };
    let (asked, count) = ask(&project);
    let tools: Vec<_> =
        count.components.iter().filter(|part| part.kind == Kind::Tool).map(|part| part.tokens).collect();
    assert_eq!((asked, count.exact, count.total), (5, true, 550));
    assert_eq!(
        (count.of(&[Kind::Message, Kind::Framing]), count.of(&[Kind::Preamble]), tools),
        (10, 300, vec![100, 140])
    );
    assert_adds_up(count.total, &count.components);
    assert_eq!(ask(&project).0, 0);
    project.system = "Be brief.".into();
    assert_eq!(ask(&project).0, 1);
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 64, ..seeded() })]

    #[test]
    fn a_recount_is_what_a_first_count_would_be(requests in prop::collection::vec((prop::collection::vec(0..6_usize, 0..6), 0..6_usize, 0..4_usize), 1..6)) {
        let list: Vec<_> = (0..6).map(|n| json!({"name": format!("f{n}"), "description": "Tide. ".repeat(n)})).collect();
        let all = import(&json!(list).to_string(), None).unwrap().project;
        let (mut counter, steps) = (Counter::default(), round("high"));
        for (picks, model, length) in requests {
            let project = Project { tools: picks.iter().map(|&pick| all.tools[pick].clone()).collect(), ..all.clone() };
            let [again, first] = [&mut counter, &mut Counter::default()].map(|counter| count(counter, &project, MODELS[model / 2], &steps[..length]));
            prop_assert_eq!(format!("{again:?}"), format!("{first:?}"));
        }
    }

    #[test]
    fn no_character_is_free(character in "[\\pL\\pN\\pS\\pP]", model in prop::sample::select(&MODELS[..])) {
        let text = format!("{character} ").repeat(20);
        let count = count(&mut Counter::default(), &Project::default(), model, &shared(&[message(&text)]));
        prop_assert!((10..=130).contains(&count.of(&[Kind::Message])), "{}", count.total);
    }

    #[test]
    fn parts_add_up_whatever_they_hold(texts in prop::collection::vec("\\PC{0,40}", 5), model in prop::sample::select(&MODELS[..])) {
        let inner = json!({"type": "object", "properties": {&texts[1]: {"description": texts[2], "enum": [texts[3]]}}});
        let tool = json!({"name": "f", "description": texts[0], "input_schema": {"type": "object", "properties": {&texts[4]: {"type": "array", "items": inner}}}});
        let result = json!([{&texts[0]: {&texts[1]: texts[2]}}, {&texts[0]: texts[3]}]).to_string();
        let count = count(&mut Counter::default(), &import(&tool.to_string(), None).unwrap().project, model, &round(&result));
        assert_adds_up(count.total, &count.components);
    }
}
