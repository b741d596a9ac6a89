use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::Part;
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::{Image, Tool};

use crate::anthropic;
use crate::body::{Node, node, number};
use crate::encoder::{Answered, Encoder, Level, parts};

pub(super) fn encode(e: &mut Encoder) -> Node {
    let (setup, settings) = (e.setup, &e.setup.settings);
    let system = e.system().map(|text| {
        let blocks = [Some(object! {"text": text}), breakpoint(e, settings.cache_system, false)];
        blocks.into_iter().flatten().collect::<Vec<_>>()
    });
    let format = setup.output.as_ref().map(|output| {
        // Here the schema is a string of JSON.
        let schema = Json::from(&output.schema).compact();
        let named =
            object! {"name": output.name.as_str(), "description": output.described(), "schema": schema};
        object! {"type": "json_schema", "structure": object! {"jsonSchema": named}}
    });
    // Converse has no thinking mode of its own, and hands this field on to the model.
    let is_claude = Dialect::for_model(&setup.model) == Dialect::Anthropic;
    let thinking = if is_claude { settings.thinking() } else { settings.thinking };
    node! {
        "inferenceConfig": node! {"maxTokens": settings.output_limit,
    "temperature": number(settings.temperature),
    "topP": number(settings.top_p),}.unless_empty(),
        "additionalModelRequestFields": node! {"thinking": thinking.map(anthropic::thinking)}.unless_empty(),
        "outputConfig": node! {"effort": settings.effort.as_deref(), "textFormat": Node::maybe(Part::Output, format)}.unless_empty(),
        "system": Node::maybe(Part::System, system),
        "toolConfig": tool_config(e),
        "messages": Node::List(messages(e)),
    }
}

/// A breakpoint is an item of its own, after the last item that it covers.
fn breakpoint(e: &Encoder, wanted: bool, is_in_history: bool) -> Option<Json> {
    wanted
        .then(|| object! {"cachePoint": object! {"type": "default", "ttl": e.cache_lifetime(is_in_history)}})
}

fn tool_config(e: &mut Encoder) -> Node {
    let mut tools = Vec::new();
    for (index, tool) in e.tools_as_they_stand() {
        tools.push(e.declared(index, declare));
        tools.extend(breakpoint(e, tool.options.cache, false).map(Node::from));
    }
    if tools.is_empty() && e.request.steps.iter().any(|step| matches!(**step, Step::Results { .. })) {
        e.note(Level::Refused, "Bedrock refuses calls and results in a request that has no tools.");
    }
    let choice = e.choice(!tools.is_empty()).and_then(|choice| match choice {
        ToolChoice::Tool(name) => Some(object! {"tool": object! {"name": name.as_str()}}),
        ToolChoice::None => {
            e.cannot_carry("a tool choice of none, so the model may still call a tool");
            None
        }
        _ => Some(object! {"any": Json::EMPTY}),
    });
    node! {"tools": Node::some(tools), "toolChoice": choice}.unless_empty()
}

fn declare(e: &mut Encoder, tool: &Tool) -> Json {
    if let Some(provided) = &tool.provided {
        return Json::from(&provided.definition);
    }
    let spec = object! {
        "name": tool.name.as_str(),
        "description": tool.described(),
        "inputSchema": object! {"json": &tool.schema},
        "strict": tool.options.strict.then_some(true),
    };
    object! {"toolSpec": e.with_extras(tool, spec)}
}

fn messages(e: &mut Encoder) -> Vec<Node> {
    let mut turns: Vec<(&str, Vec<Node>)> = Vec::new();
    for (index, step) in e.request.steps.iter().enumerate() {
        let (role, blocks) = match &**step {
            Step::Message { text, images } => {
                let own = parts(text, images, text_block, image);
                ("user", own.into_iter().map(|part| Node::Marked(Part::Item(index, 0), part)).collect())
            }
            Step::System { .. } => {
                e.cannot_carry_system_message();
                continue;
            }
            Step::Reply(reply) => ("assistant", e.reply(index, reply, block)),
            Step::Results { results } => ("user", e.results(index, results, result)),
            Step::Tools { .. } => continue,
        };
        match turns.last_mut() {
            _ if blocks.is_empty() => {
                e.note(Level::Dropped, "A turn with nothing in it is left out, since Bedrock refuses one.")
            }
            // The roles must alternate, so a question after results joins their message.
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }
    if let Some((_, blocks)) = turns.last_mut() {
        blocks.extend(breakpoint(e, e.setup.settings.cache_history, true).map(Node::from));
    }
    turns.into_iter().map(|(role, blocks)| node! {"role": role, "content": Node::List(blocks)}).collect()
}

fn block(e: &mut Encoder, _: Part, content: &Content) -> Vec<Json> {
    match content {
        // Bedrock refuses blank text, although models write it before a call.
        Content::Text(text) if text.trim().is_empty() => Vec::new(),
        Content::Text(text) => vec![object! {"text": text.as_str()}],
        Content::Call(call) => {
            let call = object! {"toolUseId": e.id(&call.id), "name": call.name.as_str(), "input": e.object_arguments(call)};
            vec![object! {"toolUse": call}]
        }
        _ => {
            e.cannot_carry("a tool search");
            Vec::new()
        }
    }
}

fn result(e: &mut Encoder, Answered { result, id, .. }: Answered) -> Json {
    let answer = &result.answer;
    let text = if answer.is_error() { e.error_text(&answer.text) } else { &answer.text };
    let content = parts(text, &answer.images, text_block, image);
    // Only some models take a status, so a success goes without one.
    object! {"toolResult": object! {"toolUseId": id, "content": content, "status": answer.is_error().then_some("error")}}
}

fn text_block(text: &str) -> Json {
    object! {"text": text}
}

fn image(image: &Image) -> Json {
    let format = image.media_type.trim_start_matches("image/");
    object! {"image": object! {"format": format, "source": object! {"bytes": &*image.data}}}
}
