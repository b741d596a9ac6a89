use toolroom_json::{Json, object};
use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::Part;
use toolroom_model::tool::{Image, Tool};

use crate::body::{Node, node, number};
use crate::encoder::{Answered, Encoder, content, made_up_id, parts, typed_text};
use crate::google;

pub(super) fn encode(e: &mut Encoder) -> Node {
    let (setup, settings) = (e.setup, &e.setup.settings);
    let mut declared = e.tools();
    declared.retain(|(_, tool)| !e.request.arrives_later(tool));
    let tools: Vec<_> = declared.iter().map(|(index, _)| e.declared(*index, declare)).collect();
    let choice = match (google::calling_mode(e, !tools.is_empty()), google::callable_names(e)) {
        (Some(mode), Some(names)) => {
            object! {"allowed_tools": object! {"mode": mode, "tools": names}}
        }
        (mode, _) => mode.into(),
    };
    let format = setup
        .output
        .as_ref()
        .map(|output| object! {"type": "text", "mime_type": "application/json", "schema": &output.schema});
    node! {
        "model": setup.model.as_str(),
        "store": false,
        "stream": setup.stream.then_some(true),
        "continuation_token": google::continuation(e),
        "generation_config": node! {
            "tool_choice": choice,
            "max_output_tokens": settings.output_limit,
    "temperature": number(settings.temperature),
    "top_p": number(settings.top_p),
            "thinking_level": settings.effort.as_deref(),
        }.unless_empty(),
        "response_format": Node::maybe(Part::Output, format),
        "system_instruction": Node::maybe(Part::System, e.system()),
        "tools": Node::some(tools),
        "input": Node::List(input(e)),
    }
}

fn declare(e: &mut Encoder, tool: &Tool) -> Json {
    let mut declaration = match &tool.provided {
        Some(provided) => Json::from(&provided.definition),
        None => {
            object! {"type": "function", "name": tool.name.as_str(), "description": tool.described(), "parameters": &tool.schema}
        }
    };
    declaration.merge(&object! {"defer_loading": tool.options.defer.then_some(true)});
    e.with_extras(tool, declaration)
}

fn image(image: &Image) -> Json {
    object! {"type": "image", "mime_type": image.media_type.as_str(), "data": &*image.data}
}

fn said(kind: &str, text: &str, images: &[Image]) -> Json {
    object! {"type": kind, "content": parts(text, images, typed_text, image)}
}

fn input(e: &mut Encoder) -> Vec<Node> {
    let mut steps = Vec::new();
    for (index, step) in google::history(e).iter().enumerate() {
        match &**step {
            Step::System { .. } => e.cannot_carry_system_message(),
            Step::Message { text, images } => {
                steps.push(Node::Marked(Part::Item(index, 0), said("user_input", text, images)))
            }
            Step::Reply(reply) => {
                steps.extend(
                    google::stand_in_signature(e, reply)
                        .map(|signature| object! {"type": "thought", "signature": signature}.into()),
                );
                steps.extend(e.reply(index, reply, model_step));
            }
            Step::Results { results } => steps.extend(e.results(index, results, result)),
            Step::Tools { added, removed } => {
                let (added, removed) = (definitions(e, added), definitions(e, removed));
                steps.push(Node::Marked(
                    Part::Item(index, 0),
                    object! {"type": "system_input", "added_tools": added, "removed_tools": removed},
                ));
            }
        }
    }
    steps
}

fn definitions(e: &mut Encoder, names: &[String]) -> Option<Vec<Json>> {
    let tools: Vec<_> =
        e.named(names).iter().map(|tool| declare(e, tool).without(&["defer_loading"])).collect();
    Some(tools).filter(|tools| !tools.is_empty())
}

fn model_step(e: &mut Encoder, part: Part, content: &Content) -> Vec<Json> {
    match content {
        Content::Text(text) => vec![said("model_output", text, &[])],
        Content::Call(call) => {
            vec![
                object! {"type": "function_call", "id": e.id(&call.id), "name": call.name.as_str(), "arguments": e.object_arguments(call)},
            ]
        }
        Content::Search { found, .. } => {
            let id = made_up_id("search", part);
            vec![
                object! {"type": "tool_search_call", "id": id.as_str(), "arguments": object! {"function_names": found.clone()}},
                object! {"type": "tool_search_result", "call_id": id, "result": definitions(e, found)},
            ]
        }
        _ => Vec::new(),
    }
}

fn result(_: &mut Encoder, Answered { result, id, call, .. }: Answered) -> Json {
    let parts = content(&result.answer.text, &result.answer.images, typed_text, image);
    object! {"type": "function_result", "call_id": id, "name": call.name, "is_error": result.answer.is_error().then_some(true), "result": parts}
}
