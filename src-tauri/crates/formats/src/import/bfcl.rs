//! Cases of the Berkeley Function Calling Leaderboard. Each becomes a check that is offered its own functions.

use std::collections::HashMap;
use std::sync::Arc;

use toolroom_json::{Error, Json, names};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Content, Reply, Step};
use toolroom_model::tool::Tool;
use toolroom_project::check::{Check, Expect, ExpectedCall, Match};
use toolroom_project::check_tool_count;

use super::{Imported, tool};

pub(super) fn is_case(element: &Json) -> bool {
    element.has("question") && matches!(element["function"], Json::Array(_))
}

pub(super) fn read(cases: &[Json], Imported { project, notes, .. }: &mut Imported) -> Result<(), Error> {
    let (mut known, mut unanswered) = (HashMap::<String, Arc<Tool>>::new(), 0);
    for (case, number) in cases.iter().zip(1..) {
        let mut offer = Vec::new();
        for function in case["function"].items() {
            let read = tool::function(function, Some(Dialect::COMPATIBLE), &mut Vec::new())
                .map_err(|why| why.within(format!("Case {number}")))?;
            toolroom_schema::refs::check_limits(&read.schema)?;
            // Different cases may give the same name to different functions.
            let is_other =
                |other: &Arc<Tool>| (&other.description, &other.schema) != (&read.description, &read.schema);
            let name = names::free(&read.name, |name| known.get(name).is_some_and(is_other));
            notes.extend((name != read.name).then(|| format!("Another `{}` is named `{name}`.", read.name)));
            offer.push((read.name.clone(), name.clone()));
            known.entry(name.clone()).or_insert_with(|| {
                let tool = Arc::new(Tool { id: project.next_id(), name, ..read });
                project.tools.push(tool.clone());
                tool
            });
        }
        check_tool_count(project.tools.len())?;
        let renamed = offer.iter().map(|(old, new)| (old.as_str(), new.as_str())).collect();
        match check(case) {
            Some(check) => project.checks.push(Arc::new(Check {
                offer: offer.iter().map(|(_, name)| name.clone()).collect(),
                ..check.with_names(&renamed)
            })),
            None => unanswered += 1,
        }
    }
    notes.push("BFCL's types have JSON Schema's names now.".to_owned());
    notes.extend((unanswered > 0).then(|| {
        format!(
            "Only the functions are read of {} without one turn and a `ground_truth` of calls.",
            names::counted(unanswered, "case")
        )
    }));
    Ok(())
}

fn check(case: &Json) -> Option<Check> {
    let [turn] = case["question"].items() else { return None };
    let wanted = |call: &Json| {
        let (tool, arguments) = call.members().first()?;
        let like = |(name, options): &(String, Json)| {
            (name.clone(), Match::Like(options.items().iter().map(Json::to_value).collect()))
        };
        Some(ExpectedCall { tool: tool.clone(), arguments: arguments.members().iter().map(like).collect() })
    };
    let truth = case
        .get("ground_truth")
        .or(case["id"].text().contains("irrelevance").then_some(&case["ground_truth"]))?;
    let expect =
        Expect { calls: Some(truth.items().iter().map(wanted).collect::<Option<_>>()?), ..Expect::default() };
    let (last, before) = turn.items().split_last()?;
    let mut check = Check {
        name: case["id"].text().to_owned(),
        prompt: last["content"].text().to_owned(),
        expect,
        ..Check::default()
    };
    for message in before {
        let text = message["content"].text();
        match message["role"].text() {
            "system" => check.system = Some(text.into()),
            "assistant" => check.history.push(Step::Reply(Reply {
                blocks: vec![Content::Text(text.to_owned()).into()],
                ..Reply::default()
            })),
            _ => check.history.push(Step::question(text)),
        }
    }
    Some(check)
}
