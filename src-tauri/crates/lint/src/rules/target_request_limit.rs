use toolroom_dialect::pasted::{Call, Message, Pasted};
use toolroom_model::setup::ToolChoice;
use toolroom_model::target::{Bound, Limit};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "target-request-limit",
    group: Group::Target,
    title: "A limit of a host or a client on a whole request",
    reason: "A host or an MCP client can limit the number of tools, the tool choice and the history more than \
        the model's own maker does. Each finding gives its own source.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}} × 101 for windsurf"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}} × 100 for windsurf"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    for (target, limit) in limits(set.targets) {
        if let Some(message) = of_the_tools(set, limit) {
            report
                .for_target(target, limit.severity(), &limit.source, None, message)
                .leading_to(consequence_of(limit));
        }
        for (path, message) in set.pasted().map(|pasted| of_the_history(pasted, limit)).unwrap_or_default() {
            report
                .for_target(target, limit.severity(), &limit.source, None, message)
                .leading_to(consequence_of(limit))
                .at_place(path);
        }
    }
}

fn of_the_tools(set: &Set, limit: &Limit) -> Option<String> {
    match &limit.bound {
        Bound::ToolCount { most } => limit.over(set.custom().count(), *most),
        Bound::TotalSize { most } => {
            limit.over(set.tools.iter().map(|(_, summary)| summary.schema_bytes).sum(), *most)
        }
        Bound::ToolChoice { failing } => {
            let choice = match set.project.settings.tool_choice {
                ToolChoice::Auto => "auto",
                ToolChoice::Any => "any",
                ToolChoice::None => "none",
                ToolChoice::Tool(_) => "tool",
            };
            failing.iter().any(|name| name == choice).then(|| limit.message(choice))
        }
        Bound::NoTools => set.pasted().filter(|pasted| pasted.expects_tools).map(|_| limit.message("")),
        _ => None,
    }
}

/// The path and the message of each place where the history breaks `limit`.
fn of_the_history<'a>(pasted: &'a Pasted, limit: &Limit) -> Vec<(&'a str, String)> {
    let in_calls = |breach: &dyn Fn(&Call) -> Option<String>| {
        pasted.calls().filter_map(|(path, call)| Some((path, breach(call)?))).collect()
    };
    let in_messages = |breach: &dyn Fn(usize, &Message) -> Option<String>| {
        let all = pasted.messages.iter().enumerate();
        all.filter_map(|(index, message)| Some((message.path.as_str(), breach(index, message)?))).collect()
    };
    let when = |is_broken: bool| is_broken.then(|| limit.message(""));
    match &limit.bound {
        Bound::CallId { pattern } => {
            in_calls(&|call| call.id.as_ref().filter(|id| !pattern.is_match(id)).map(|id| limit.message(id)))
        }
        Bound::AnyCallId => in_calls(&|call| when(call.id.is_some())),
        Bound::MalformedArguments => in_calls(&|call| when(call.has_malformed_arguments)),
        Bound::CallsInMessage { most } => {
            in_messages(&|_, message| limit.over(message.calls().count(), *most))
        }
        Bound::UserAfterResult => in_messages(&|index, message| {
            when(message.role == "user" && index > 0 && pasted.messages[index - 1].role == "tool")
        }),
        Bound::FieldWithCalls { field } => in_messages(&|_, message| {
            when(message.calls().next().is_some() && !message.fields.contains(field))
        }),
        Bound::UnknownField { known } => in_messages(&|_, message| {
            message.fields.iter().find(|field| !known.contains(field)).map(|field| limit.message(field))
        }),
        _ => Vec::new(),
    }
}
