//! A forecast never prices a request that could not work.

use toolroom_model::catalog::Dialect;

use super::*;

fn forecast(project: &Project, steps: &[Arc<Step>], model: &str) -> Forecast {
    afresh(|calculator| calculator.forecast(steps, &setup(project, "claude-opus-5"), model))
}

fn deferred(project: &Project) -> Project {
    let (mut changed, tools) = (project.clone(), project.tools.iter().map(|tool| tool.id).collect());
    apply_remedy(&mut changed, &Remedy::Defer { tools }, Dialect::Anthropic).unwrap();
    changed
}

#[test]
fn deferred_tools_are_priced_in_full_where_no_search_can_find_them() {
    let (project, question) = (tide_project(), shared(&[message("Tides?")]));
    for model in ["gpt-6.2-sol", "gemini-4-neon", "granite"] {
        let [before, after] =
            [&project, &deferred(&project)].map(|project| forecast(project, &question, model));
        assert_eq!((after.input, after.without_caching), (before.input, before.without_caching), "{model}");
        assert!(
            after.notes[0].contains("1 deferred tool sent in full, since the project has no tool search")
        );
    }
    let own = forecast(&deferred(&project), &question, "claude-opus-5");
    let footer = Counter::default()
        .count(&Request { setup: &setup(&deferred(&project), "claude-opus-5"), steps: &question });
    assert_eq!((own.input, own.refusal), (footer.total, None));
}

#[test]
fn a_deferred_tool_that_is_called_without_a_search_is_priced_in_full() {
    let project = deferred(&tide_project());
    let now = setup(&project, "claude-opus-5");
    let steps = round(&now, "high");
    let (priced, footer) = (
        forecast(&project, &steps, "claude-opus-5"),
        Counter::default().count(&Request { setup: &now, steps: &steps }),
    );
    let tool = Counter::default().tool(&project.tools[0], &now).unwrap().tokens;
    assert_eq!(priced.standing, footer.of(&[Kind::Preamble, Kind::System, Kind::Tool]) + tool);
    assert!(priced.notes[0].contains("calls what no search has found"));
}

#[test]
fn what_a_model_would_refuse_has_a_reason_and_no_price() {
    let question = shared(&[message("Tides?")]);
    let refusal = |project: &Project, model| {
        let forecast = forecast(project, &question, model);
        assert_eq!((forecast.with_caching, forecast.without_caching), (None, None));
        forecast.refusal.unwrap()
    };
    let mut forced = tide_project();
    forced.settings.tool_choice = ToolChoice::Any;
    assert_eq!(
        refusal(&forced, "claude-opus-5-6"),
        "claude-opus-5-6 refuses a tool choice that forces a call."
    );
    let long = Project { system: "Mind the tide. ".repeat(70_000).into(), ..tide_project() };
    assert_eq!(refusal(&long, "gpt-5"), "Request 1 is over the window of 272000 tokens.");
    let tool = |n| json!({"name": format!("tool_{n}"), "input_schema": {"type": "object"}});
    let many = import(&json!(Vec::from_iter((0..129).map(tool))).to_string(), None).unwrap().project;
    assert_eq!(refusal(&many, "granite"), "There are 129 tools, and OpenAI Chat takes 128.");
    let mut either = tide_project();
    either.tool_mut(1).unwrap().schema.0 = json!({"type": "string"});
    assert!(refusal(&either, "claude-opus-5").starts_with("`get_tide`: "));
}

#[test]
fn another_model_is_priced_without_an_effort_that_it_lacks() {
    let mut project = tide_project();
    project.settings.effort = Some("high".into());
    let priced = forecast(&project, &shared(&[message("Tides?")]), "claude-haiku-4-5");
    assert!(priced.with_caching.is_some() && priced.notes[0].contains("its own defaults"));
}
