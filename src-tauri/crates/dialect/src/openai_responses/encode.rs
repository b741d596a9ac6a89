use toolroom_json::{Json, object};
use toolroom_model::conversation::{Call, CallKind, Content, Step};
use toolroom_model::request::Part;
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::{Callers, Image, Outcome, Provided, Tool};

use super::PROVIDER_DEFINED;
use crate::body::{Node, node, number};
use crate::encoder::{Answered, Encoder, Level, content, made_up_id, parts};

pub(super) fn encode(e: &mut Encoder) -> Node {
    let (setup, settings) = (e.setup, &e.setup.settings);
    let mut declared = e.tools();
    // A tool that a step adds is declared there. If it is deferred too, a search must be able to find it before then.
    let can_search = setup.tool_search().is_some();
    declared.retain(|(_, tool)| !e.request.arrives_later(tool) || can_search && tool.options.defer);
    let tools: Vec<_> = declared.iter().map(|(index, _)| e.declared(*index, declare)).collect();
    let choice = tool_choice(e, !tools.is_empty());
    let format = setup.output.as_ref().map(|output| {
        object! {
            "type": "json_schema",
            "name": output.name.as_str(),
            "description": output.described(),
            "schema": &output.schema,
            "strict": output.options.strict,
        }
    });
    // Only a content part can carry a breakpoint, so a cached system prompt goes as a message.
    let system = e.system();
    let cached_system = system.filter(|_| settings.cache_system && crate::takes_breakpoints(e.setup));
    let first = cached_system.map(|text| Node::Marked(Part::System, cached_message("developer", text, &[])));
    node! {
        "model": setup.model.as_str(),
        "store": false,
        "stream": setup.stream.then_some(true),
        "max_output_tokens": settings.output_limit,
        "temperature": number(settings.temperature),
        "top_p": number(settings.top_p),
        "reasoning": settings.effort.as_deref().map(|effort| object! {"effort": effort}),
        "text": node! {"format": Node::maybe(Part::Output, format)}.unless_empty(),
        "instructions": Node::maybe(Part::System, system.filter(|_| cached_system.is_none())),
        "tools": Node::some(tools),
        "tool_choice": choice,
        "parallel_tool_calls": (settings.one_call && !declared.is_empty()).then_some(false),
        "input": Node::List(first.into_iter().chain(input(e)).collect()),
    }
}

fn tool_choice(e: &mut Encoder, has_tools: bool) -> Option<Json> {
    let allowed: Vec<_> =
        e.allowed_tools().iter().map(|tool| reference(&tool.name, tool.provided.as_ref())).collect();
    Some(match e.choice(has_tools) {
        choice if !allowed.is_empty() => {
            let mode = if choice.is_some() { "required" } else { "auto" };
            object! {"type": "allowed_tools", "mode": mode, "tools": allowed}
        }
        Some(ToolChoice::Tool(name)) => reference(
            name,
            e.named(std::slice::from_ref(name)).first().and_then(|tool| tool.provided.as_ref()),
        ),
        Some(ToolChoice::None) => "none".into(),
        Some(_) => "required".into(),
        None => return None,
    })
}

/// How a tool choice names a tool.
fn reference(name: &str, provided: Option<&Provided>) -> Json {
    match provided.map(|provided| (provided.type_name(), &provided.definition)) {
        None => object! {"type": "function", "name": name},
        Some(("custom", _)) => object! {"type": "custom", "name": name},
        Some(("mcp", definition)) => object! {"type": "mcp", "server_label": &definition["server_label"]},
        Some((type_name, _)) => object! {"type": type_name},
    }
}

fn input_text(text: &str) -> Json {
    object! {"type": "input_text", "text": text}
}

fn input_image(image: &Image) -> Json {
    object! {"type": "input_image", "image_url": image.data_url()}
}

/// Unlike one in a result, an image in a message must say how closely it is to be looked at.
fn message_image(image: &Image) -> Json {
    let mut part = input_image(image);
    part.set("detail", "auto");
    part
}

fn cached_message(role: &str, text: &str, images: &[Image]) -> Json {
    let mut parts = parts(text, images, input_text, message_image);
    parts
        .last_mut()
        .into_iter()
        .for_each(|last| last.set("prompt_cache_breakpoint", object! {"mode": "explicit"}));
    object! {"role": role, "content": parts}
}

fn declare(e: &mut Encoder, tool: &Tool) -> Json {
    let mut declaration = match &tool.provided {
        Some(provided) => Json::from(&provided.definition),
        None => object! {
            "type": "function",
            "name": tool.name.as_str(),
            "description": tool.described(),
            "parameters": &tool.schema,
            // Left out, it would mean strict where possible, and optional parameters would become required.
            "strict": tool.options.strict,
        },
    };
    declaration.merge(&object! {
        "defer_loading": tool.options.defer.then_some(true),
        "allowed_callers": match tool.options.callers {
            Callers::Direct => None,
            Callers::Code => Some(vec!["programmatic"]),
            Callers::Both => Some(vec!["direct", "programmatic"]),
        },
    });
    e.with_extras(tool, declaration)
}

fn input(e: &mut Encoder) -> Vec<Node> {
    let steps = e.request.steps;
    let last_message = steps.iter().rposition(|step| matches!(**step, Step::Message { .. }));
    let cached = last_message.filter(|_| e.setup.settings.cache_history && crate::takes_breakpoints(e.setup));
    let mut items = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let whole = |item| Node::Marked(Part::Item(index, 0), item);
        match &**step {
            Step::Message { text, images } if cached == Some(index) => {
                items.push(whole(cached_message("user", text, images)))
            }
            Step::Message { text, images } => items.push(whole(
                object! {"role": "user", "content": content(text, images, input_text, message_image)},
            )),
            Step::System { text } => items.push(whole(object! {"role": "system", "content": &**text})),
            Step::Reply(reply) => items.extend(e.reply(index, reply, item)),
            Step::Results { results } => items.extend(e.results(index, results, output)),
            Step::Tools { added, removed } => items.push(whole(tool_changes(e, added, removed))),
        }
    }
    items
}

fn is_provider_defined(call: &Call) -> bool {
    call.kind == CallKind::ProviderDefined
        && call.toolset.is_none()
        && PROVIDER_DEFINED.contains(&call.name.as_str())
}

fn item(e: &mut Encoder, part: Part, content: &Content) -> Vec<Json> {
    match content {
        Content::Text(text) => vec![object! {"role": "assistant", "content": text.as_str()}],
        Content::Call(call) if is_provider_defined(call) => {
            let mut item = object! {
                "type": format!("{}_call", call.name),
                // The types of these two demand an item id.
                "id": match call.name.as_str() {
                    "computer" => Some(made_up_id("cu", part)),
                    "local_shell" => Some(made_up_id("lsh", part)),
                    _ => None,
                },
                "call_id": e.id(&call.id),
                "status": "completed",
            };
            item.merge(&e.object_arguments(call));
            vec![item]
        }
        Content::Call(call) => vec![object! {
            "type": "function_call",
            "call_id": e.id(&call.id),
            "name": call.name.as_str(),
            "arguments": call.arguments.as_str(),
        }],
        Content::Search { query, found } => {
            let tools: Vec<_> = e.named(found).iter().map(|tool| declare(e, tool)).collect();
            vec![
                object! {"type": "tool_search_call", "execution": "server", "arguments": object! {"query": query.as_str()}},
                object! {"type": "tool_search_output", "execution": "server", "tools": tools},
            ]
        }
        _ => Vec::new(),
    }
}

fn output(e: &mut Encoder, Answered { result, id, call, raw }: Answered) -> Json {
    let (answer, text) = (&result.answer, &*result.answer.text);
    let succeeded = answer.outcome == Outcome::Result;
    let kind = raw["type"].as_str().map_or_else(
        || {
            if is_provider_defined(&call) {
                format!("{}_call", call.name)
            } else {
                "function_call".to_owned()
            }
        },
        str::to_owned,
    );
    let mut item =
        object! {"type": format!("{kind}_output"), "call_id": id.as_str(), "caller": raw["caller"].clone()};
    match kind.as_str() {
        "mcp_approval_request" => {
            let reason = Some(text).filter(|text| !succeeded && !text.is_empty());
            return object! {"type": "mcp_approval_response", "approval_request_id": id, "approve": succeeded, "reason": reason};
        }
        "local_shell_call" => return object! {"type": "local_shell_call_output", "id": id, "output": text},
        "tool_search_call" => {
            let named: Vec<_> =
                text.split([',', ' ', '\n']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
            let tools: Vec<_> = e.named(&named).iter().map(|tool| declare(e, tool)).collect();
            if tools.len() < named.len() {
                e.note(
                    Level::Dropped,
                    "The result of a tool search is a list of tools, so any other `output` is left out.",
                );
            }
            return object! {"type": "tool_search_output", "execution": "client", "call_id": id, "tools": tools};
        }
        "shell_call" => {
            let (stdout, stderr) = if succeeded { (text, "") } else { ("", text) };
            let outcome = object! {"type": "exit", "exit_code": u32::from(!succeeded)};
            item.set("output", vec![object! {"stdout": stdout, "stderr": stderr, "outcome": outcome}]);
        }
        "apply_patch_call" => {
            item.merge(&object! {"status": if succeeded { "completed" } else { "failed" }, "output": text})
        }
        "computer_call" => {
            if answer.images.len() != 1 || !text.is_empty() {
                e.note(Level::Dropped, "The result of a computer call is one screenshot and nothing else.");
            }
            let checks = &raw["pending_safety_checks"];
            if succeeded && !checks.items().is_empty() {
                e.note(Level::Changed, "Giving a computer call a result acknowledges its pending safety checks. Decline it otherwise.");
                item.set("acknowledged_safety_checks", checks.clone());
            }
            item.set("output", object! {"type": "computer_screenshot", "image_url": answer.images.first().map(|image| image.data_url())});
        }
        _ => {
            e.no_error_flag(result);
            item.set("output", content(text, &answer.images, input_text, input_image));
        }
    }
    item
}

fn tool_changes(e: &mut Encoder, added: &[String], removed: &[String]) -> Json {
    let added: Vec<_> =
        e.named(added).iter().map(|tool| declare(e, tool).without(&["defer_loading"])).collect();
    if removed.is_empty() {
        return object! {"type": "additional_tools", "role": "developer", "tools": added};
    }
    let add: Vec<_> = added.into_iter().map(|definition| object! {"definition": definition}).collect();
    let remove: Vec<_> = e
        .named(removed)
        .iter()
        .map(|tool| object! {"type": "function", "name": tool.name.as_str()})
        .collect();
    object! {"type": "configuration_update", "tools": object! {"add": Some(add).filter(|add| !add.is_empty()), "remove": remove}}
}
