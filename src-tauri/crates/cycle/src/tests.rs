use std::sync::Arc;

use toolroom_model::catalog::Dialect;
use toolroom_model::setup::Setup;
use toolroom_model::tool::SavedResult;
use toolroom_testing::{calls, message, setup, shared, tide_project};

use crate::*;

const SAVED: &str = r#"{"port": "Hull"}"#;
const SAVED_BUT_INVALID: &str = r#"{"port": 7}"#;
const UNSAVED: &str = r#"{"port": "Hove"}"#;
const UNSAVED_AND_INVALID: &str = "{}";

fn tides() -> Arc<Setup> {
    let mut project = tide_project();
    for when in [SAVED, SAVED_BUT_INVALID] {
        let mut saved =
            SavedResult { name: when.into(), when: None, answer: Answer::plain(Outcome::Result, "saved") };
        saved.match_on(when).unwrap();
        project.tool_mut(1).unwrap().results.push(saved);
    }
    setup(&project, Dialect::Anthropic)
}

/// A cycle whose first reply calls `get_tide` with each of `arguments`.
fn called<R: Results>(arguments: &[&str], limit: u32, results: R) -> Cycle<R> {
    let mut cycle = Cycle::new(tides(), shared(&[message("Tide?")]), Replies::Model { limit }, results);
    assert_eq!(cycle.step(), Action::Request);
    let made: Vec<_> = arguments.iter().map(|given| ("", "get_tide", *given)).collect();
    cycle.add_reply(calls(&made).reply().unwrap().clone());
    cycle
}

fn in_a_word(action: Action) -> String {
    match action {
        Action::Answer(_, answer) if answer.outcome == Outcome::Error => "mistakes".to_owned(),
        Action::Answer(_, answer) => answer.text.to_string(),
        Action::Fetch(_) => "fetch".to_owned(),
        Action::Halt(Halt::NoResult(_)) => "none".to_owned(),
        Action::Halt(Halt::StoppedAt(_)) => "stopped".to_owned(),
        other => format!("{other:?}"),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Fixed,
    FetchesAll,
    FetchesValid,
    StopsAtUnsaved,
}

impl Results for Source {
    fn stops_at(&self, call: &Call, _: Option<&Tool>) -> bool {
        *self == Self::StopsAtUnsaved && call.arguments == UNSAVED
    }

    fn fixed(&self, _: &Call) -> Option<Answer> {
        (*self == Self::Fixed).then(|| Answer::plain(Outcome::Result, "fixed"))
    }

    fn fetches(&self, _: Option<&Tool>, is_valid: bool) -> bool {
        *self == Self::FetchesAll || *self == Self::FetchesValid && is_valid
    }
}

#[test]
fn an_invalid_call_never_gets_a_saved_result_whatever_the_source() {
    fn answers<R: Results>(source: impl Fn() -> R) -> [String; 4] {
        [SAVED, SAVED_BUT_INVALID, UNSAVED, UNSAVED_AND_INVALID]
            .map(|given| in_a_word(called(&[given], 2, source()).step()))
    }
    assert_eq!(answers(|| SavedOnly), ["saved", "mistakes", "none", "mistakes"]);
    assert_eq!(answers(|| Source::FetchesValid), ["saved", "mistakes", "fetch", "mistakes"]);
    assert_eq!(answers(|| Source::FetchesAll), ["saved", "mistakes", "fetch", "fetch"]);
    assert_eq!(answers(|| Source::Fixed), ["fixed"; 4]);
}

#[test]
fn parallel_results_travel_together_and_in_order() {
    let mut cycle = called(&[UNSAVED, SAVED], 2, Source::FetchesAll);
    let Action::Fetch(call) = cycle.step() else { panic!("the first call has no saved result") };
    cycle.add_result(&call, Answer::plain(Outcome::Result, "fetched"));
    assert_eq!([(); 3].map(|()| in_a_word(cycle.step())), ["saved", "SendResults", "Request"]);
    let conversation::Step::Results { results } = &*cycle.request().steps[2] else {
        panic!("results follow calls")
    };
    let sent: Vec<_> = results.iter().map(|result| (&*result.call, &*result.answer.text)).collect();
    assert_eq!(sent, [("call_1", "fetched"), ("call_2", "saved")]);
}

#[test]
fn a_stop_or_the_limit_comes_before_any_call_is_answered() {
    assert_eq!(in_a_word(called(&[SAVED, UNSAVED], 2, Source::StopsAtUnsaved).step()), "stopped");
    assert_eq!(called(&[UNSAVED], 1, Source::FetchesAll).step(), Action::Halt(Halt::RequestLimit));
}

#[test]
fn no_request_is_made_while_the_user_plays_the_model() {
    let mut cycle = Cycle::new(tides(), shared(&[message("Tide?")]), Replies::User, SavedOnly);
    assert_eq!((cycle.step(), cycle.requests()), (Action::Halt(Halt::UsersTurn), 0));
}

#[test]
fn a_call_is_judged_by_the_tool_that_the_model_was_given() {
    let cycle = called(&[SAVED], 2, SavedOnly);
    let mut edited = Setup::clone(&tides());
    Arc::make_mut(&mut edited.tools[0]).schema.0["required"] = serde_json::json!(["port", "day"]);
    let request = Request { setup: &edited, steps: cycle.request().steps };
    assert_eq!(in_a_word(Driver::new(Replies::User).next(&request, Some(0), &SavedOnly)), "saved");
}
