//! Holds what a model did against what should happen.

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toolroom_cycle::review;
use toolroom_json::{Json, names, same_value};
use toolroom_model::conversation;
use toolroom_model::conversation::{Call, Next, Reply, Stop};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::check::{Expect, ExpectedCall, Match};
use toolroom_schema::Finding;

/// How one trial came out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mark {
    Passed,
    Failed,
    /// There is nothing to grade, as after a failed request. It counts neither way.
    Ungraded,
}

/// A mark, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub mark: Mark,
    pub reason: Option<String>,
}

impl Grade {
    pub fn ungraded(reason: String) -> Self {
        Self { mark: Mark::Ungraded, reason: Some(reason) }
    }

    pub(crate) fn failed(reason: String) -> Self {
        Self { mark: Mark::Failed, reason: Some(reason) }
    }
}

/// Grades the last of the replies from step `start` on. It returns `None` if only a later reply can decide.
pub(crate) fn grade_replies(
    expect: &Expect,
    &Request { setup, steps }: &Request,
    start: usize,
) -> Option<Grade> {
    let replies: Vec<_> = steps[start..].iter().filter_map(|step| step.reply()).collect();
    let (reply, request) = (*replies.last()?, Request { setup, steps: &steps[..steps.len() - 1] });
    let whole: Vec<_> = replies.iter().copied().filter(|reply| reply.stop != Stop::Paused).collect();
    match reply.stop {
        Stop::CutOff | Stop::Failed => {
            return Some(Grade::ungraded(
                reply.detail.clone().unwrap_or_else(|| "The reply is not whole".to_owned()),
            ));
        }
        Stop::Paused => return None,
        _ => {}
    }
    let (wanted, goes_on) = (expect.calls.as_deref(), conversation::next(steps) != Next::Nothing);
    if expect.span().is_none()
        && let Some(mistake) =
            wanted.filter(|_| whole.len() == 1).and_then(|wanted| unmatched(wanted, reply, setup))
    {
        return Some(Grade::failed(mistake));
    }
    if let Some(mistake) = reply.calls().find_map(|call| forbids(expect, call, &request)) {
        return Some(Grade::failed(mistake));
    }
    if let Some(span) = expect.span()
        && let Some(lacking) = not_yet_called(expect, &whole[..whole.len().min(span)], setup)
    {
        let order = if expect.in_order { " in its turn" } else { "" };
        let steps = names::counted(whole.len(), "step");
        let mistake = format!("In {steps} it did not call `{lacking}`{order}");
        return (!goes_on || whole.len() >= span).then(|| Grade::failed(mistake));
    }
    if !expect.answer.is_empty() && goes_on {
        return None;
    }
    let said = reply.text().to_lowercase();
    Some(match expect.answer.iter().find(|text| !said.contains(&text.to_lowercase())) {
        Some(lacking) => Grade::failed(format!("The answer does not say `{lacking}`")),
        None => Grade { mark: Mark::Passed, reason: None },
    })
}

/// The first of the wanted calls that `replies` lack, where any other calls are allowed.
fn not_yet_called<'a>(expect: &'a Expect, replies: &[&Reply], setup: &Setup) -> Option<&'a ExpectedCall> {
    let wanted = expect.calls.as_deref()?;
    if !expect.in_order {
        let calls: Vec<_> = replies.iter().flat_map(|reply| reply.calls()).collect();
        return unpaired(wanted, &calls, setup).map(|(lacking, _)| lacking);
    }
    let mut later = replies.iter();
    wanted.iter().find(|one| !later.any(|reply| reply.calls().any(|call| fits(one, call, setup))))
}

fn forbids(expect: &Expect, call: &Call, request: &Request) -> Option<String> {
    if expect.never.contains(&call.name) {
        return Some(format!("It called `{}`, which it never should", call.name));
    }
    let invalid =
        expect.valid.then(|| review::review_call(call, request))?.into_iter().find(Finding::is_error)?;
    Some(format!("The call to `{}` is invalid: {}", call.name, invalid.message))
}

/// What is wrong, unless each wanted call can be paired with one that was made.
fn unmatched(wanted: &[ExpectedCall], reply: &Reply, setup: &Setup) -> Option<String> {
    let calls: Vec<_> = reply.calls().collect();
    let mut sides: [Vec<_>; 2] =
        [wanted.iter().map(|one| &one.tool).collect(), calls.iter().map(|call| &call.name).collect()];
    sides.iter_mut().for_each(|side| side.sort());
    if sides[0] != sides[1] {
        let [expected, made] =
            sides.map(|side| if side.is_empty() { "nothing".to_owned() } else { names::listed(&side) });
        return Some(format!("It called {made}, and should call {expected}"));
    }
    let (lacking, spare) = unpaired(wanted, &calls, setup)?;
    mismatch(lacking, &arguments_of(spare?, setup))
}

/// The first wanted call that cannot be paired with one of `calls`, and a call to its tool that is left over.
fn unpaired<'w, 'c>(
    wanted: &'w [ExpectedCall],
    calls: &[&'c Call],
    setup: &Setup,
) -> Option<(&'w ExpectedCall, Option<&'c Call>)> {
    let fitting = |one| (0..calls.len()).filter(|&call| fits(one, calls[call], setup)).collect();
    let (fitting, mut owners) = (wanted.iter().map(fitting).collect::<Vec<_>>(), vec![None; calls.len()]);
    let left = (0..wanted.len())
        .filter(|&one| !pair(one, &fitting, &mut owners, &mut vec![false; calls.len()]))
        .min()?;
    let spare =
        calls.iter().zip(owners).find(|(call, owner)| owner.is_none() && call.name == wanted[left].tool);
    Some((&wanted[left], spare.map(|(call, _)| *call)))
}

fn fits(wanted: &ExpectedCall, call: &Call, setup: &Setup) -> bool {
    call.name == wanted.tool && mismatch(wanted, &arguments_of(call, setup)).is_none()
}

fn arguments_of(call: &Call, setup: &Setup) -> Value {
    Json::parse(&toolroom_dialect::restored_arguments(setup, call)).unwrap_or_default().to_value()
}

/// Finds a call for `one`, moving other pairs along if it must. Taking the first that fits could fail a right answer.
fn pair(one: usize, fitting: &[Vec<usize>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    let free = |&&call: &&usize| {
        !std::mem::replace(&mut tried[call], true)
            && owners[call].is_none_or(|other| pair(other, fitting, owners, tried))
    };
    fitting[one].iter().find(free).map(|&call| owners[call] = Some(one)).is_some()
}

fn mismatch(wanted: &ExpectedCall, given: &Value) -> Option<String> {
    for (name, test) in &wanted.arguments {
        let passes = match (test, given.get(name)) {
            (Match::Like(options), value) => is_like_one(value, options),
            (_, None) => false,
            (Match::Equal(expected), Some(value)) => same_value(value, expected),
            (Match::OneOf(options), Some(value)) => options.iter().any(|option| same_value(value, option)),
            (Match::Pattern(pattern), Some(value)) => {
                Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&Json::from(value).text_or_json()))
            }
        };
        if !passes {
            let is = given.get(name).map_or_else(|| "left out".to_owned(), |value| format!("`{value}`"));
            return Some(format!(
                "In the call to `{}`, `{name}` is {is}, and should be `{test}`",
                wanted.tool
            ));
        }
    }
    let is_closed = wanted.arguments.iter().any(|(_, test)| matches!(test, Match::Like(_)));
    let extra = given
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .find(|key| is_closed && wanted.arguments.iter().all(|(name, _)| name != *key))?;
    Some(format!("The call to `{}` has `{extra}`, which is not expected", wanted.tool))
}

/// As BFCL grades: `""` lets a value be left out, strings are compared loosely, and each field of an object
/// has a list of options of its own.
fn is_like_one(value: Option<&Value>, options: &[Value]) -> bool {
    value.map_or_else(
        || options.contains(&"".into()),
        |value| options.iter().any(|option| is_like(value, option)),
    )
}

fn is_like(value: &Value, option: &Value) -> bool {
    let loose = |text: &str| {
        text.replace([' ', ',', '.', '/', '-', '_', '*', '^'], "").replace('\'', "\"").to_lowercase()
    };
    match (value, option) {
        (Value::String(a), Value::String(b)) => loose(a) == loose(b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_like(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            let fits = |(key, options): (&String, &Value)| {
                is_like_one(
                    a.get(key),
                    options.as_array().map_or(std::slice::from_ref(options), Vec::as_slice),
                )
            };
            a.keys().all(|key| b.contains_key(key)) && b.iter().all(fits)
        }
        _ => same_value(value, option),
    }
}
