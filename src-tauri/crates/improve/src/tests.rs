use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;
use toolroom_budget::{Padding, Remedy};
use toolroom_eval::Candidate;
use toolroom_formats::import::import;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Content, Reply, Step, Stop, Tree};
use toolroom_model::setup::Provider;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::from_lines;
use toolroom_testing::{calls, message, setup, shared_data, tide_project};
use toolroom_tokens::Counter;

use crate::*;

fn said(text: impl ToString) -> Reply {
    Reply { blocks: vec![Content::Text(text.to_string()).into()], ..Reply::default() }
}

fn with_checks(lines: &str) -> Project {
    Project { checks: from_lines(lines).unwrap().into_iter().map(Arc::new).collect(), ..tide_project() }
}

fn model() -> Candidate {
    Candidate { model: "gpt-5".into(), ..Candidate::default() }
}

fn plan(project: &Project, goal: Goal) -> ImprovePlan {
    ImprovePlan::new(project, [model(), model()], ImproveRequest { goal, include_uncovered: true }, 5.0)
        .unwrap()
}

#[test]
fn two_fifths_of_each_tools_checks_are_held_out_and_no_prompt_is_on_both_sides() {
    let lines: String = (0..10).map(|n| format!("Tide {n}? => get_tide\nHello {n} => no call\n")).collect();
    let project = with_checks(&format!("{lines}tide 3 => get_tide"));
    let ImprovePlan { training, held_out, .. } = plan(&project, Goal::Accuracy);
    assert_eq!((training.len(), held_out.len()), (12, 8));
    assert_eq!(held_out.iter().filter(|&&position| position % 2 == 0).count(), 4);
    assert_eq!(plan(&project, Goal::Tokens).held_out, held_out);
}

#[test]
fn tools_with_one_check_each_are_still_split() {
    let lines: String = (0..10).map(|n| format!("Job {n} => tool_{n}\n")).collect();
    assert_eq!(plan(&with_checks(&lines), Goal::Accuracy).held_out.len(), 4);
}

#[test]
fn a_rewrite_is_refused_if_it_quotes_grows_or_is_none() {
    let project = with_checks(
        "When is the next high water at Hull? => get_tide\nIs the next high water at Hull soon? => get_tide",
    );
    let vet = |goal, reply: Reply| {
        let improvement = Improvement::new(plan(&project, goal));
        let (request, setup) = (improvement.most_rewrites().0.remove(0), setup(&project, Dialect::Anthropic));
        match improvement.rewrite_event(&request, &reply, None, &setup, &mut Counter::default()) {
            Event::Rewrite { rewrite, .. } => rewrite.map(|rewrite| rewrite.applied_to(&project.tools[0])),
            _ => unreachable!(),
        }
    };
    let described = |text: &str| said(json!({"description": text}));
    for (goal, reply, why) in [
        (Goal::Accuracy, described("For THE next high water at Hull."), "quoted a prompt"),
        (Goal::Accuracy, described(&"Tides and more tides. ".repeat(40)), "outgrew its cap"),
        (Goal::Tokens, described("The next high tide at a port."), "no shorter"),
        (Goal::Accuracy, described("Next high tide."), "changed nothing"),
        (Goal::Accuracy, described(&"x".repeat(2_500_000)), "far too long"),
        (Goal::Accuracy, described("Tides.\0\u{1b}[2J"), "not plain text"),
        (Goal::Accuracy, described("…"), "no description"),
        (Goal::Accuracy, said("Sorry."), "no JSON object"),
        (Goal::Accuracy, Reply { stop: Stop::CutOff, ..described("Tides.") }, "cut off"),
    ] {
        assert!(vet(goal, reply).unwrap_err().contains(why), "{why}");
    }
    let parameters =
        json!([{"name": "port", "description": "A town."}, {"name": "made_up", "description": "x"}]);
    let fenced = format!(
        "Here:\n```json\n{}\n```",
        json!({"description": "High water.", "parameters": parameters, "name": "other"})
    );
    let tool = vet(Goal::Accuracy, said(fenced)).unwrap();
    assert_eq!((&*tool.name, &*tool.description), ("get_tide", "High water."));
    assert_eq!(tool.schema["properties"], json!({"port": {"type": "string", "description": "A town."}}));
}

#[test]
fn drafts_are_filtered_and_pin_only_what_the_prompt_says() {
    let project = with_checks("High water at Goole? => get_tide");
    let request = DraftPlan::new(&project, model(), 8, false).unwrap().requests(&project, &[], &[]).remove(0);
    let draft = |prompt, arguments| json!({"prompt": prompt, "arguments": arguments});
    let plain = [
        draft("When is high water at Hull?", json!(r#"{"port": "Hull"}"#)),
        draft("Can I sail from the Humber tonight?", json!({"port": "Hull"})),
        draft("Use get_tide for Hull", json!({"port": "Hull"})),
        draft("high water at goole", json!({"port": "Goole"})),
        draft("Tide at dock 7?", json!({"port": 7})),
    ];
    let reply = said(json!({"plain": plain, "no_call": ["What causes tides?", "One too many"]}));
    let mut drafts = Drafts::default();
    drafts.add(DraftFilter::new("writer", project.checks.iter()).read(&request, &reply));
    let kept: Vec<_> = drafts.checks.iter().map(|check| check.expect.to_string()).collect();
    assert_eq!(kept, [r#"get_tide(port = "Hull"); valid"#, "get_tide; valid", "no call"]);
    assert_eq!(drafts.dropped.values().sum::<usize>(), 3);
    let marked = Project { checks: drafts.checks, ..project }.to_text();
    assert!(marked.contains(r#""writtenBy": "writer""#) && marked.contains(r#""format": 3"#));
}

#[test]
fn only_a_real_models_replies_are_offered_as_checks() {
    let (mut tree, project) = (Tree::default(), with_checks("Known? => no call"));
    for (question, tool, is_real) in [
        ("Tide at Hull?", "get_tide", true),
        ("Played?", "get_tide", false),
        ("Known?", "get_tide", true),
        ("Gone?", "other", true),
    ] {
        let reply = calls(&[("c", tool, r#"{"port": "Hull", "day": "today"}"#)]).reply().unwrap().clone();
        let origin = is_real.then(|| Provider::speaking(Dialect::Anthropic));
        let asked = tree.append(0, message(question));
        tree.append(asked, Step::Reply(Reply { origin, stop: Stop::Calls, ..reply }));
    }
    let offered = recorded_checks(&project, &[], [&tree].into_iter(), |check, _| Some(check));
    let lines: Vec<_> = offered.iter().map(|check| format!("{} => {}", check.prompt, check.expect)).collect();
    assert_eq!(lines, [r#"Tide at Hull? => get_tide(port = "Hull"); valid"#]);
    assert_eq!(recorded_checks(&project, &offered, [&tree].into_iter(), |check, _| Some(check)), []);
}

#[test]
fn an_unfinished_improvement_has_no_conclusion() {
    let improvement = Improvement::new(plan(&with_checks("a => get_tide\nb => get_tide"), Goal::Accuracy));
    assert!(matches!(improvement.next(), Some(Work::Trials { stage: Stage::Training(0), total: 1, .. })));
    assert!(improvement.conclusion(&HashSet::new(), &Models::with(&[]), &mut Counter::default()).is_none());
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn cutting_padding_from_real_tools_changes_only_their_wording_and_leaves_every_description() {
    let without_wording = |tool: &Tool| {
        let mut bare = tool.clone();
        tool.descriptions().iter().for_each(|(at, _)| bare.set_description(at.as_deref(), ""));
        bare
    };
    for file in ["mcp-github", "mcp-notion", "mcp-playwright", "mcp-filesystem"] {
        let text = std::fs::read_to_string(shared_data(&format!("tools/{file}.json"))).unwrap();
        let project = import(&text, None).unwrap().project;
        let mut cut = project.clone();
        for padding in [Padding::Restated, Padding::Repeated] {
            toolroom_budget::apply_remedy(&mut cut, &Remedy::Cut { padding }, Dialect::Anthropic).unwrap();
        }
        let described =
            |project: &Project| project.tools.iter().map(|tool| tool.descriptions().len()).sum::<usize>();
        assert_eq!(described(&cut), described(&project), "{file}");
        assert!(
            cut.tools
                .iter()
                .zip(&project.tools)
                .all(|(new, old)| without_wording(new) == without_wording(old)),
            "{file}"
        );
    }
}
