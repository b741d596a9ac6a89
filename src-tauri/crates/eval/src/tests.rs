use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Content, Reply, Step, Stop};
use toolroom_model::tool::{Answer, Outcome, SavedResult, Tool};
use toolroom_project::Project;
use toolroom_project::check::{Check, Expect, from_lines, from_table};
use toolroom_testing::{calls, setup, shared_data, tide_project};

use crate::judgement::{interval_by_check, wilson};
use crate::*;

fn made(made: &[(&str, String)]) -> Step {
    calls(&made.iter().map(|(name, arguments)| ("c", *name, arguments.as_str())).collect::<Vec<_>>())
}

fn said(text: &str, stop: Stop) -> Step {
    Step::Reply(Reply { blocks: vec![Content::Text(text.into()).into()], stop, ..Reply::default() })
}

fn grade(project: &Project, expect: &Expect, replies: &[Step]) -> Grade {
    let check = Check { prompt: "Tide?".into(), expect: expect.clone(), ..Check::default() };
    let (mut trial, mut replies) =
        (RunningTrial::new(&check, &setup(project, Dialect::Anthropic)), replies.iter());
    loop {
        match trial.advance() {
            Some(grade) => return grade,
            None => trial.add_reply(replies.next().unwrap().reply().unwrap().clone()),
        }
    }
}

#[test]
fn a_model_that_never_answers_fails_after_ten_replies() {
    let mistaken = made(&[("get_tide", "{}".into())]);
    for reply in [mistaken, said("", Stop::Paused)] {
        let grade = grade(&tide_project(), &"answer six".parse().unwrap(), &vec![reply; 10]);
        assert_eq!(grade, Grade::failed("There is no answer after 10 replies".into()));
    }
}

#[test]
fn an_expectation_reads_as_people_type_it_and_prints_as_it_reads() {
    let plain = r#"get_tide(port = "New York", day in ["mon", 2], "a b" ~ "^x\\)", id = 8123456789012345679), "valid"; never cancel; valid; answer "six; or so""#;
    let typed = r#" get_tide( port=New York,day IN ['mon',2], 'a b'~"^x\\)", id==8123456789012345679 ) , "valid"();Valid; never cancel; answer “six; or so”; "#;
    assert_eq!([plain, typed].map(|text| text.parse::<Expect>().unwrap().to_string()), [plain; 2]);
    for (text, cause) in [
        ("f(a)", "Expected `=`, `in` or `~` at `)`"),
        ("f g", "Expected `;` or the end at `g`"),
        ("f(a = [1)", "Expected a value"),
        ("f(a ~ '(')", "`(` is not a regular"),
        ("f(a = 1", "Expected `,` or `)` at the end"),
    ] {
        let refusal = text.parse::<Expect>().unwrap_err().to_string();
        assert!(refusal.starts_with(cause), "{refusal}");
    }
}

#[test]
fn each_kind_of_expectation_passes_the_right_reply_and_fails_the_wrong_one() {
    let tides = |ports: &[Value]| {
        made(&ports.iter().map(|port| ("get_tide", json!({"port": port}).to_string())).collect::<Vec<_>>())
    };
    let ([a, b], text) = ([json!("A"), json!("B")], said("Hi", Stop::Done));
    for (expect, right, wrong) in [
        ("get_tide", tides(&[json!("A")]), tides(&[a.clone(), b.clone()])),
        ("no call", text.clone(), tides(&[json!("A")])),
        ("never get_tide", text.clone(), tides(&[json!("A")])),
        ("valid", tides(&[json!("A")]), tides(&[json!(7)])),
        ("get_tide(port = 7)", tides(&[json!(7.0)]), tides(&[json!("7")])),
        ("get_tide(port ~ '^H')", tides(&[json!("Hull")]), made(&[("get_tide", "{}".into())])),
        ("get_tide(port in ['A', 'B']), get_tide(port = A)", tides(&[a, b.clone()]), tides(&[b.clone(), b])),
        ("answer hi", text, said("Bye", Stop::Done)),
    ] {
        let marks =
            [right, wrong].map(|reply| grade(&tide_project(), &expect.parse().unwrap(), &[reply]).mark);
        assert_eq!(marks, [Mark::Passed, Mark::Failed], "{expect}");
    }
}

#[test]
fn an_answer_is_reached_through_the_saved_result_that_matches() {
    let (mut project, expect) = (tide_project(), "get_tide; answer six".parse().unwrap());
    let replies = [made(&[("get_tide", r#"{"port": "Hull"}"#.into())]), said("At six.", Stop::Done)];
    assert_eq!(grade(&project, &expect, &replies).mark, Mark::Ungraded);
    for (name, when) in [("any", ""), ("Goole", "{port: 'Goole'}"), ("Hull", "{port: 'Hull'}")] {
        let mut saved =
            SavedResult { name: name.into(), when: None, answer: Answer::plain(Outcome::Result, name) };
        saved.match_on(when).unwrap();
        project.tool_mut(1).unwrap().results.push(saved);
    }
    assert_eq!(grade(&project, &expect, &replies).mark, Mark::Passed);
    let chosen = [r#"{"port": "Hull", "day": 1}"#, r#"{"port": "Hove"}"#]
        .map(|given| project.tools[0].saved_for(given).unwrap().name.as_str());
    assert_eq!(chosen, ["Hull", "any"]);
    assert_eq!(grade(&project, &expect, &[said("At s", Stop::CutOff)]).mark, Mark::Ungraded);
}

/// The first or the last acceptable value, with the options of an object's fields chosen likewise.
fn pick(options: &Value, last: bool) -> Option<Value> {
    fn concrete(value: &Value, last: bool) -> Value {
        match value {
            Value::Object(fields) => {
                fields.iter().filter_map(|(key, options)| Some((key.clone(), pick(options, last)?))).collect()
            }
            Value::Array(items) => items.iter().map(|item| concrete(item, last)).collect(),
            other => other.clone(),
        }
    }
    let all = options.as_array().unwrap();
    if last { all.last() } else { all.first() }
        .filter(|value| *value != "")
        .map(|value| concrete(value, last))
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_bfcl_case_passes_its_own_answers_and_fails_wrong_ones() {
    let folder = shared_data("bfcl");
    let mut cases = 0;
    for path in
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        let text = std::fs::read_to_string(&path).unwrap();
        let project = Project::parse(&import(&text, None).unwrap().project.to_text()).unwrap().0;
        for (line, check) in text.lines().zip(&project.checks) {
            let truth = serde_json::from_str::<Value>(line).unwrap()["ground_truth"].take();
            let names = check.expect.calls.iter().flatten().map(|wanted| wanted.tool.as_str());
            let answer = |last| -> Vec<(&str, Value)> {
                let arguments = |call: &Value| {
                    call.as_object()
                        .unwrap()
                        .values()
                        .flat_map(|all| all.as_object().unwrap())
                        .filter_map(|(name, options)| Some((name.clone(), pick(options, last)?)))
                        .collect()
                };
                names.clone().zip(truth.as_array().unwrap().iter().map(arguments)).collect()
            };
            let mark = |answer: Vec<(&str, Value)>| {
                grade(
                    &project,
                    &check.expect,
                    &[made(
                        &answer
                            .iter()
                            .rev()
                            .map(|(name, given)| (*name, given.to_string()))
                            .collect::<Vec<_>>(),
                    )],
                )
                .mark
            };
            assert_eq!(
                (check.flaw(&project.tools), mark(answer(false)), mark(answer(true))),
                (None, Mark::Passed, Mark::Passed),
                "{}",
                check.name
            );
            let mut wrong = vec![[answer(false), vec![(&*check.offer[0], json!({}))]].concat()];
            for (index, (_, given)) in answer(false).iter().enumerate() {
                let mut changed =
                    |change: &dyn Fn(&mut (&str, Value))| change(&mut wrong.push_mut(answer(false))[index]);
                changed(&|call| call.0 = "other");
                for name in given.as_object().unwrap().keys() {
                    changed(&|call| call.1[name] = json!("wrong value"));
                    changed(&|call| call.1["made_up"] = json!(1));
                }
            }
            wrong.into_iter().for_each(|answer| assert_eq!(mark(answer), Mark::Failed, "{}", check.name));
            cases += 1;
        }
    }
    assert_eq!(cases, 230);
}

#[test]
fn bfcl_compares_strings_loosely_and_lets_only_an_optional_argument_go() {
    let expect = r#"get_tide(port like ["New York, NY"], days like ["", 2])"#.parse().unwrap();
    let marks = [r#"{"port": "new-york ny"}"#, r#"{"days": 2}"#]
        .map(|given| grade(&tide_project(), &expect, &[made(&[("get_tide", given.into())])]).mark);
    assert_eq!(marks, [Mark::Passed, Mark::Failed]);
}

#[test]
fn lines_and_spreadsheets_give_the_same_checks() {
    let lines = from_lines("Tide, a => b? => get_tide(port = \"=>\")\r\n\r\nHi => no call").unwrap();
    for table in [
        "prompt,expect\n\"Tide, a => b?\",\"get_tide(port = '=>')\"\nHi,no call\n",
        "\u{feff}sep=;\r\nQuestion ;Tool;Arguments;\r\nTide, a => b?;get_tide;\"{\"\"port\"\": \"\"=>\"\"}\";\r\nHi;;;\r\n;;;\r\n",
        "Expected\tPrompt\nget_tide(port = =>)\tTide, a => b?\nNo call\tHi",
    ] {
        assert_eq!(from_table(table, &mut Vec::new()).unwrap().unwrap(), lines, "{table}");
    }
    assert!(from_lines("a => f\nb").unwrap_err().to_string().starts_with("Line 2: Write the prompt"));
    assert!(
        import("prompt,expect\nHi, you,no call", None)
            .unwrap_err()
            .to_string()
            .starts_with("Row 2: It has more cells")
    );
}

#[test]
fn a_table_is_found_under_a_title_and_in_a_fence() {
    let table = "prompt,expect\nHi,no call\n";
    for (above, below, noted) in [
        ("Support checks,\r\n,\r\n", "", true),
        ("# Exported: 2026-03-04\n", "", true),
        ("```csv\n", "```\n", false),
        ("Here they are:\n\n```csv\n", "```\nAnything else?", true),
    ] {
        let imported = import(&format!("{above}{table}{below}"), None).unwrap();
        assert_eq!(imported.project.checks, import(table, None).unwrap().project.checks, "{above}");
        assert_eq!(imported.notes == ["The text around the table is left out."], noted, "{above}");
    }
    let why = |text| import(text, None).unwrap_err().to_string();
    assert_eq!(why("Title,\nprompt,expect\n,\n,no call"), "Row 4: It has no prompt");
    assert_eq!(why("prompt,expect\n"), "There are no checks under its heading");
    for tool in [
        "name: f\ndescription: >\n  input, tool\nparameters: {}",
        "{name: 'f', parameters: {enum: [\n\"input\", \"tool\"\n]}}",
    ] {
        assert_eq!(import(tool, None).unwrap().project.tools[0].name, "f");
    }
}

#[test]
fn a_failed_request_is_no_wrong_answer_and_is_run_again() {
    let project = Project {
        checks: from_lines("a => get_tide").unwrap().into_iter().map(Arc::new).collect(),
        ..tide_project()
    };
    let mut tally = Tally::new(Plan {
        project,
        models: vec![Candidate { model: "m".into(), ..Candidate::default() }],
        repeats: 2,
    });
    let finished = |trial, mark, name| Trial {
        trial,
        grade: Grade { mark, reason: None },
        cost: None,
        steps: vec![Arc::new(made(&[(name, String::new())]))],
    };
    tally.add(&finished(0, Mark::Passed, "get_tide"));
    tally.add(&Trial { steps: Vec::new(), ..finished(1, Mark::Ungraded, "") });
    assert_eq!((tally.scores()[0].rate, Vec::from_iter(tally.open_trials())), (Some(1.0), vec![1]));
    tally.add(&finished(1, Mark::Failed, "get_wind"));
    let score = tally.scores().remove(0);
    assert_eq!((score.rate, score.ungraded), (Some(0.5), 0));
    assert_eq!(
        score.confusion.iter().map(|one| (&*one.expected, &*one.chosen)).collect::<Vec<_>>(),
        [("get_tide", "get_tide"), ("get_tide", "get_wind")]
    );
}

#[test]
fn the_statistics_agree_with_values_worked_out_by_hand() {
    let close = |a: f64, b: f64| assert!((a - b).abs() < 5e-4, "{a} is not {b}");
    wilson(0.8, 10.0).into_iter().zip([0.4902, 0.9433]).for_each(|(end, known)| close(end, known));
    // Eight checks fixed and one broken: twice (1 + 9) / 2⁹.
    close(Judgement::of(&[&[1.0; 8][..], &[-1.0, 0.0]].concat(), 5.0).p_by_check, 20.0 / 512.0);
    close(Judgement::of(&[0.0], 5.0).p_by_check, 1.0);
}

/// For each of `groups`, so many checks whose passes out of `repeats` went from the first number to the second.
fn rates(groups: &[(u32, u32, usize)], repeats: f64) -> (Vec<f64>, Vec<f64>) {
    let each = groups
        .iter()
        .flat_map(|&(before, after, checks)| vec![(f64::from(before), f64::from(after)); checks]);
    each.map(|(before, after)| ((after - before) / repeats, after / repeats)).unzip()
}

#[test]
fn a_verdict_counts_checks_and_not_trials() {
    let rounded = |pair: [f64; 2]| pair.map(|end| (end * 1000.0).round() / 1000.0);
    let (changes, after) = rates(&[(5, 5, 8), (0, 5, 2), (0, 0, 2)], 5.0);
    let few = Judgement::of(&changes, 5.0);
    assert_eq!(
        (few.verdict, few.p_by_check, rounded(few.gain_interval)),
        (Verdict::TooFew, 0.5, [-0.175, 0.484])
    );
    assert_eq!(
        few.summary,
        "Too few checks to tell. It needs about 25 more. A drop of up to 17 points could have gone unseen."
    );
    assert_eq!(rounded(interval_by_check(&after, 60.0)), [0.552, 0.953]);

    let (changes, after) = rates(
        &[(3, 3, 16), (0, 3, 4), (1, 3, 3), (2, 3, 2), (0, 2, 1), (3, 2, 1), (3, 1, 1), (0, 0, 2)],
        3.0,
    );
    let better = Judgement::of(&changes, 5.0);
    assert_eq!(
        (better.verdict, better.p_by_check, rounded(better.gain_interval)),
        (Verdict::Better, 0.015625, [0.013, 0.394])
    );
    assert_eq!(rounded(interval_by_check(&after, 90.0)), [0.748, 0.956]);

    let verdict = |change, checks, tolerance| Judgement::of(&vec![change; checks], tolerance).verdict;
    assert_eq!(
        [verdict(1.0, 1, 5.0), verdict(1.0, 5, 5.0), verdict(-1.0, 6, 5.0)],
        [Verdict::TooFew, Verdict::TooFew, Verdict::Worse]
    );
    assert_eq!(
        [verdict(0.0, 71, 5.0), verdict(0.0, 72, 5.0), verdict(0.0, 36, 10.0)],
        [Verdict::TooFew, Verdict::NoDifference, Verdict::NoDifference]
    );
    assert_eq!((verdict(0.0, 0, 5.0), checks_to_rule_out(5.0)), (Verdict::TooFew, 72));
    assert_eq!(Judgement::of(&[0.0; 54], 5.0).more_checks, Some(18));
}

/// Most checks always pass or always fail, and the rewrite draws 30% of them afresh with no true gain.
#[test]
fn a_useless_rewrite_is_accepted_at_most_one_time_in_twenty() {
    const DRAWS: usize = 1500;
    let mut random = fastrand::Rng::with_seed(2026);
    for (checks, repeats) in [(12, 5), (30, 3), (20, 5), (80, 1)] {
        let mut by_check = 0;
        for _ in 0..DRAWS {
            let mut pair = || {
                let mut p_value = || [0.0, 0.0, 0.5, 1.0, 1.0, 1.0, 1.0][random.usize(..7)];
                let (before, redrawn) = (p_value(), p_value());
                [before, if random.f64() < 0.3 { redrawn } else { before }].map(|p_value| {
                    let passed = (0..repeats).filter(|_| random.f64() < p_value).count() as u32;
                    Cell { passed, failed: repeats - passed, ..Cell::default() }
                })
            };
            let pairs: Vec<_> = (0..checks).map(|_| pair()).collect();
            let changes: Vec<_> =
                pairs.iter().map(|[old, new]| new.rate().unwrap() - old.rate().unwrap()).collect();
            by_check +=
                usize::from(matches!(Judgement::of(&changes, 5.0).verdict, Verdict::Better | Verdict::Worse));
        }
        println!("{checks} × {repeats}: {by_check} of {DRAWS}");
        assert!(by_check * 20 <= DRAWS, "{checks} × {repeats}: {by_check}");
    }
}

#[test]
fn a_look_up_is_no_failure_where_a_check_allows_several_steps() {
    let mut project = tide_project();
    project.tool_mut(1).unwrap().results.push(SavedResult {
        name: "Any".into(),
        when: None,
        answer: Answer::plain(Outcome::Result, "6"),
    });
    project.tools.push(Arc::new(Tool { id: 2, name: "find".into(), ..Tool::clone(&project.tools[0]) }));
    let call = |names: &[&str]| {
        made(&names.iter().map(|name| (*name, r#"{"port": "Hull"}"#.to_owned())).collect::<Vec<_>>())
    };
    let (find, tide, done) = (call(&["find"]), call(&["get_tide"]), said("Six.", Stop::Done));
    for (expect, replies, reason) in [
        ("get_tide(port = Hull) within 2 steps", vec![&find, &tide], None),
        ("get_tide within 2", vec![&find, &find], Some("In 2 steps it did not call `get_tide`")),
        (
            "get_tide(port = Goole) within 3",
            vec![&tide, &done],
            Some("In 2 steps it did not call `get_tide(port = \"Goole\")`"),
        ),
        ("find, get_tide within 3", vec![&tide, &find], None),
        ("find then get_tide", vec![&tide, &find, &find, &tide], None),
        (
            "find then get_tide",
            vec![&call(&["find", "get_tide"]), &done],
            Some("In 2 steps it did not call `get_tide` in its turn"),
        ),
        ("get_tide within 2; never find", vec![&find], Some("It called `find`, which it never should")),
        ("get_tide within 1; answer six", vec![&tide, &find, &done], None),
    ] {
        let replies: Vec<_> = replies.into_iter().cloned().collect();
        assert_eq!(grade(&project, &expect.parse().unwrap(), &replies).reason.as_deref(), reason, "{expect}");
    }
    let printed =
        |text: &str| text.parse::<Expect>().map_or_else(|why| why.to_string(), |expect| expect.to_string());
    assert_eq!(printed("then THEN within within 3;valid"), "then then within within 3 steps; valid");
    assert!(printed("a, b then c").starts_with("Put either"));
    assert!(printed("a then b within 1").starts_with("Expected a number of steps from 2 to 10"));
}

#[test]
fn precision_and_recall_follow_from_the_choices() {
    let mut matrix = crate::confusion::Matrix::default();
    for (expect, replies) in
        [("a", &["a"][..]), ("a", &["b"]), ("a", &["b"]), ("no call", &["a"]), ("b within 2", &["a", "b"])]
    {
        matrix.add(
            &expect.parse().unwrap(),
            &replies.iter().map(|name| vec![(*name).to_owned()]).collect::<Vec<_>>(),
        );
    }
    let scores: Vec<_> =
        matrix.tool_scores().into_iter().map(|one| (one.tool, one.precision, one.recall)).collect();
    assert_eq!(scores, [("a".into(), Some(0.5), Some(1.0 / 3.0)), ("b".into(), Some(1.0 / 3.0), Some(1.0))]);
    let pairs: Vec<_> = matrix.confused_pairs().into_iter().map(|pair| (pair.expected, pair.count)).collect();
    assert_eq!(pairs, [("a".into(), 2), ("no call".into(), 1)]);
}

/// One trial of each check on one model. `mark` is given the check's prompt.
fn run_of(tools: Value, checks: &str, mark: impl Fn(&str) -> Option<Mark>) -> Tally {
    let mut project = import(&tools.to_string(), None).unwrap().project;
    project.checks = from_lines(checks).unwrap().into_iter().map(Arc::new).collect();
    let models = vec![Candidate { model: "m".into(), ..Candidate::default() }];
    let mut tally = Tally::new(Plan { project: project.clone(), models, repeats: 1 });
    for (trial, check) in project.checks.iter().enumerate() {
        if let Some(mark) = mark(&check.prompt) {
            tally.add(&Trial { trial, grade: Grade { mark, reason: None }, cost: None, steps: Vec::new() });
        }
    }
    tally
}

fn compared(old: &Tally, new: &Tally) -> Value {
    let setup = setup(&new.plan.project, Dialect::Anthropic);
    json!(compare(old, new, 5.0, &setup, &mut toolroom_tokens::Counter::default()))
}

#[test]
fn a_comparison_follows_renamed_tools_and_parameters_at_any_depth() {
    let tool = |name: &str, [port, at, hour]: [&str; 3]| {
        let properties = json!({port: {}, "day": {}, at: {"properties": {hour: {}, "day": {}}}});
        json!({"name": name, "description": name.repeat(3), "input_schema": {"properties": properties}})
    };
    let other = json!({"name": "other", "input_schema": {}});
    let old = run_of(
        json!([tool("tide", ["port", "at", "hour"]), other]),
        "a => tide(port = Hull, day = 1)\nb => tide(at = {hour: 6, day: 1}); never other\nc => never tide",
        |_| Some(Mark::Passed),
    );
    let new = run_of(
        json!([other, tool("water", ["harbour", "when", "h"])]),
        "a => water(day = 1, harbour = Hull)\nb => water(when = {h: 6, day: 1}); never other\nc => never water",
        |prompt| Some(if prompt == "c" { Mark::Passed } else { Mark::Failed }),
    );
    let comparison = compared(&old, &new);
    assert_eq!(comparison["leftOut"], json!([]));
    assert_eq!(comparison["shifts"][0]["broken"], json!(["a", "b"]));
    let parameter = |from, to| json!({"tool": "water", "from": from, "to": to});
    assert_eq!(
        comparison["renames"],
        json!([
            {"tool": null, "from": "tide", "to": "water"},
            parameter("at", "when"),
            parameter("hour", "h"),
            parameter("port", "harbour"),
        ])
    );
}

#[test]
fn a_comparison_names_each_check_that_it_leaves_out() {
    let tools = |port: &str| json!([{"name": "tide", "input_schema": {"properties": {port: {}, "day": {}}}}]);
    let old = run_of(
        tools("port"),
        "same => tide\nvalue => tide(port = Hull)\nmoved => tide(day = 1)\ngone => tide\nlate => tide",
        |_| Some(Mark::Passed),
    );
    let new = run_of(
        tools("harbour"),
        "same => tide\nvalue => tide(harbour = Goole)\nmoved => tide(harbour = 1)\nnew => tide\nlate => tide",
        |prompt| (prompt != "late").then_some(Mark::Passed),
    );
    let comparison = compared(&old, &new);
    assert_eq!((&comparison["shifts"][0]["checks"], &comparison["renames"]), (&json!(1), &json!([])));
    let groups = comparison["leftOut"].as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(groups.map(|group| json!([group["why"], group["names"]]))),
        json!([
            ["edited", ["value", "moved"]],
            ["added", ["new"]],
            ["removed", ["gone"]],
            ["ungraded", ["late"]]
        ])
    );
}

#[test]
fn only_a_trial_whose_request_failed_is_open_again() {
    let mut tally = run_of(json!([{"name": "t"}]), "a => t\nb => t\nc => t\nd => t", |_| None);
    let lasts =
        [None, Some(said("", Stop::Failed)), Some(said("", Stop::CutOff)), Some(made(&[("t", "{}".into())]))];
    for (trial, last) in lasts.into_iter().enumerate() {
        let steps = Vec::from_iter(last.map(Arc::new));
        tally.add(&Trial { trial, grade: Grade::ungraded(String::new()), cost: None, steps });
    }
    assert_eq!(Vec::from_iter(tally.open_trials()), [0, 1]);
}
