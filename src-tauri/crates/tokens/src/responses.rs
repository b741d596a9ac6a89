//! The tools that only OpenAI's Responses API has: those that take free text, namespaces, and tool search.

use serde_json::Value;
use toolroom_json::Ordered;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Block, CallKind, Content};
use toolroom_model::request::Request;
use toolroom_model::tool::Tool;

use crate::gpt;
use crate::rendering::Rendering;

const SEARCH: &str = "tool_search";

/// The definition of a tool that is not a function, and yet is rendered from what the request says of it.
pub(crate) fn definition(tool: &Tool) -> Option<&Value> {
    let provided = tool.provided.as_ref().filter(|provided| provided.dialect == Dialect::OpenaiResponses)?;
    let is_shown = match provided.type_name() {
        SEARCH => provided.definition["execution"] == "client",
        other => matches!(other, "custom" | "namespace"),
    };
    is_shown.then_some(&provided.definition.0)
}

/// Whether it is the search that OpenAI runs. That one lists what it can find, and a client's own does not.
pub(crate) fn is_hosted_search(tool: &Tool) -> bool {
    tool.is_search_in(Dialect::OpenaiResponses) && definition(tool).is_none()
}

/// Whether the request has a hosted search with something left to find. Otherwise the search is not in the prompt.
pub(crate) fn is_searching(request: &Request) -> bool {
    let is_deferred = |definition: &Value| {
        definition["defer_loading"] == true
            || members(definition).any(|member| member["defer_loading"] == true)
    };
    let is_hidden = |tool: &Tool| match &tool.provided {
        Some(provided) => is_deferred(&provided.definition) && !request.found(tool),
        None => tool.options.defer && !request.offers(tool),
    };
    request.setup.tool_search().is_some_and(|tool| is_hosted_search(tool))
        && request.setup.tools.iter().any(|tool| is_hidden(tool))
}

/// Whether the block asks for a search, whoever runs it.
pub(crate) fn is_search_call(block: &Block) -> bool {
    match &block.content {
        Content::Call(call) => call.kind == CallKind::ProviderDefined && call.name == SEARCH,
        Content::Server { name, .. } => name == SEARCH,
        _ => false,
    }
}

pub(crate) fn search_call(block: &Block) -> Rendering {
    let arguments = block.raw().map(|raw| raw["arguments"].compact()).unwrap_or_default();
    Rendering::from(&*arguments).with_overhead("search call", true)
}

/// What a search gave. The request's own functions among that are left out, since they count as its tools.
pub(crate) fn found(block: &Block, request: &Request) -> Rendering {
    let is_own = |found: &Value| {
        request.setup.tools.iter().any(|tool| tool.provided.is_none() && found["name"] == *tool.name)
    };
    let (mut out, raw) = (Rendering::default(), block.raw().unwrap_or_default().to_value());
    for definition in members(&raw).filter(|found| found["type"] != "function" || !is_own(found)) {
        write(&mut out, definition, true);
    }
    out.with_overhead("found tools", true)
}

/// A deferred function, as a hosted search lists it.
pub(crate) fn listed(tool: &Tool) -> Rendering {
    let mut out = Rendering::from(&*format!("- {}: ", tool.name));
    out.description(|out| out.push(&tool.description));
    out.push("\n");
    out
}

pub(crate) fn defined(definition: &Value) -> Rendering {
    let mut out = Rendering::default();
    write(&mut out, definition, false);
    out
}

fn members(definition: &Value) -> impl Iterator<Item = &Value> {
    definition["tools"].as_array().into_iter().flatten()
}

fn write(out: &mut Rendering, definition: &Value, is_found: bool) {
    let name = definition["name"].as_str().unwrap_or(SEARCH);
    let description = definition["description"].as_str().unwrap_or_default();
    match definition["type"].as_str().unwrap_or_default() {
        _ if definition["defer_loading"] == true && !is_found => {}
        "namespace" => {
            out.push(&format!("## {name}\n\n{}namespace {name} {{\n\n", gpt::comment(description)));
            members(definition).for_each(|member| write(out, member, is_found));
            out.push(&format!("}} // namespace {name}\n\n"));
        }
        "custom" => {
            out.push(&format!("{}type {name} = (FREEFORM) => any;\n\n", gpt::comment(description)));
            out.push(definition["format"]["definition"].as_str().unwrap_or_default());
            out.overheads.push(("custom tool", 1));
        }
        kind => {
            let schema = Ordered(definition["parameters"].clone());
            let function = Tool {
                name: name.to_owned(),
                description: description.to_owned(),
                schema,
                ..Tool::default()
            };
            out.append(&gpt::tool(&function).with_overhead("client's search", kind == SEARCH));
        }
    }
}
