//! What the caller should check before acting on a reply.

mod invented;

use toolroom_json::names;
use toolroom_model::conversation::{Call, CallKind, Reply, Stop};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_schema::{Finding, arguments};

pub(crate) use invented::invented;

/// What is wrong with a call, judged by the request that it answers.
pub fn review_call(call: &Call, request: &Request) -> Vec<Finding> {
    if call.kind == CallKind::Approval || call.freeform && call.problem.is_none() {
        return Vec::new();
    }
    let tool = request.setup.tool_for(call);
    let any = serde_json::json!({});
    let schema = tool.filter(|tool| tool.provided.is_none()).map_or(&any, |tool| &tool.schema);
    let mut found = arguments::validate(schema, &toolroom_dialect::restored_arguments(request.setup, call));
    // A call that was cut short is incomplete, not mistaken: a missing field would be the wrong thing to say.
    if let Some(problem) =
        call.problem.as_ref().filter(|problem| found.iter().all(|finding| finding.message != **problem))
    {
        return vec![Finding::error("incomplete-call", "", problem)];
    }
    match tool {
        None if call.kind == CallKind::ProviderDefined => {}
        None => {
            let known: Vec<_> = request.setup.tools.iter().map(|tool| &tool.name).collect();
            let offered = if known.is_empty() {
                "There are no tools".to_owned()
            } else {
                format!("The tools are {}", names::listed(&known))
            };
            found.insert(
                0,
                Finding::error(
                    "unknown-tool",
                    "",
                    format!("There is no tool named `{}`. {offered}", call.name),
                ),
            );
        }
        Some(tool) if request.was_removed(tool) => {
            found.insert(
                0,
                Finding::error(
                    "unknown-tool",
                    "",
                    format!("`{}` was removed earlier in the conversation", call.name),
                ),
            );
        }
        Some(_) => {}
    }
    let made_up =
        |id| Finding::warning("invented-id", "", format!("`{id}` appears nowhere earlier: made up?"));
    found.extend(invented(&call.arguments, request).into_iter().map(made_up));
    found
}

/// How a final answer breaks the output format. None where no format applies to this reply.
pub fn review_output(reply: &Reply, setup: &Setup) -> Option<Vec<Finding>> {
    let output = setup.output.as_ref().filter(|_| reply.stop == Stop::Done)?;
    Some(match reply.text() {
        text if text.trim().is_empty() => vec![Finding::error("malformed-json", "", "The answer is empty")],
        text => {
            arguments::validate(&output.schema, &toolroom_dialect::without_stand_ins(setup, output, &text))
        }
    })
}
