use toolroom_json::{Json, object};
use toolroom_model::catalog::Feature;
use toolroom_model::conversation::{Content, Reply, Step};
use toolroom_model::request::Part;
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::{Image, Tool};

use crate::CHAT_WRAPPER;
use crate::body::{Node, node, number};
use crate::encoder::{Answered, Encoder, content, typed_text};

pub(super) fn encode(e: &mut Encoder) -> Node {
    let (setup, settings) = (e.setup, &e.setup.settings);
    let declared = e.tools_as_they_stand();
    let tools: Vec<_> = declared.iter().map(|(index, _)| e.declared(*index, declare)).collect();
    let choice = tool_choice(e, !tools.is_empty());
    let format = setup.output.as_ref().map(|output| {
        let named = object! {"name": output.name.as_str(), "description": output.described(), "schema": &output.schema, "strict": output.options.strict};
        object! {"type": "json_schema", "json_schema": named}
    });
    let older_name = e.host_lacks(Feature::MaxCompletionTokens);
    node! {
        "model": setup.model.as_str(),
        "stream": setup.stream.then_some(true),
        "stream_options": setup.stream.then(|| object! {"include_usage": true}),
        "max_completion_tokens": settings.output_limit.filter(|_| !older_name),
        "max_tokens": settings.output_limit.filter(|_| older_name),
    "temperature": number(settings.temperature),
    "top_p": number(settings.top_p),
        "reasoning_effort": settings.effort.as_deref(),
        "response_format": Node::maybe(Part::Output, format),
        "tools": Node::some(tools),
        "tool_choice": choice,
        "parallel_tool_calls": (settings.one_call && !declared.is_empty()).then_some(false),
        "messages": Node::List(messages(e)),
    }
}

fn tool_choice(e: &Encoder, has_tools: bool) -> Option<Json> {
    let named = |name: &str| object! {"type": "function", "function": object! {"name": name}};
    let allowed: Vec<_> = e.allowed_tools().iter().map(|tool| named(&tool.name)).collect();
    Some(match e.choice(has_tools) {
        choice if !allowed.is_empty() => {
            let mode = if choice.is_some() { "required" } else { "auto" };
            object! {"type": "allowed_tools", "allowed_tools": object! {"mode": mode, "tools": allowed}}
        }
        Some(ToolChoice::Tool(name)) => named(name),
        Some(ToolChoice::None) => "none".into(),
        Some(_) => "required".into(),
        None => return None,
    })
}

fn declare(e: &mut Encoder, tool: &Tool) -> Json {
    if let Some(provided) = &tool.provided {
        return Json::from(&provided.definition);
    }
    let function = object! {
        "name": tool.name.as_str(),
        "description": tool.described(),
        "parameters": &tool.schema,
        "strict": tool.options.strict.then_some(true),
    };
    let mut wrapper = object! {"type": "function", "function": e.with_extras(tool, function)};
    wrapper.merge(&tool.extras_for(CHAT_WRAPPER));
    wrapper
}

fn messages(e: &mut Encoder) -> Vec<Node> {
    let mut messages: Vec<_> = e
        .system()
        .map(|text| Node::Marked(Part::System, object! {"role": "system", "content": text}))
        .into_iter()
        .collect();
    for (index, step) in e.request.steps.iter().enumerate() {
        let whole = |message| Node::Marked(Part::Item(index, 0), message);
        match &**step {
            Step::Message { text, images } => messages
                .push(whole(object! {"role": "user", "content": content(text, images, typed_text, image)})),
            Step::System { text } => messages.push(whole(object! {"role": "system", "content": &**text})),
            Step::Reply(reply) => messages.push(assistant(e, index, reply)),
            Step::Results { results } => messages.extend(e.results(index, results, result)),
            Step::Tools { .. } => {}
        }
    }
    messages
}

fn image(image: &Image) -> Json {
    object! {"type": "image_url", "image_url": object! {"url": image.data_url()}}
}

/// One message holds the whole reply: its text, its calls, and whatever else the server put there.
fn assistant<'a>(e: &mut Encoder<'a>, step: usize, reply: &'a Reply) -> Node {
    let mut members = vec![("role".to_owned(), Node::from("assistant"))];
    let (mut calls, mut text) = (Vec::new(), None);
    for (index, block, raw) in e.blocks(step, reply) {
        let part = Part::Item(step, index);
        match (&block.content, raw) {
            (Content::Call(call), raw) => {
                let function = object! {"name": call.name.as_str(), "arguments": call.arguments.as_str()};
                let mut entry =
                    raw.unwrap_or_else(|| object! {"id": "", "type": "function", "function": function});
                entry.set("id", e.id(&call.id));
                calls.push(Node::Marked(part, entry));
            }
            (Content::Text(_), _) => drop(text.get_or_insert(part)),
            (_, Some(fields)) => members.extend(
                fields.members().iter().map(|(key, value)| (key.clone(), Node::Marked(part, value.clone()))),
            ),
            (_, None) => e.cannot_carry("a tool search"),
        }
    }
    let content = text.map_or_else(
        || Node::from(calls.is_empty().then_some("")),
        |part| Node::Marked(part, reply.text().into()),
    );
    members.extend([("content".to_owned(), content), ("tool_calls".to_owned(), Node::some(calls))]);
    Node::map(members)
}

fn result(e: &mut Encoder, Answered { result, id, .. }: Answered) -> Json {
    e.no_error_flag(result);
    if !result.answer.images.is_empty() {
        e.cannot_carry("an image in a result");
    }
    object! {"role": "tool", "tool_call_id": id, "content": &*result.answer.text}
}
