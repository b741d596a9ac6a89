use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Content, Step, ToolResult};
use toolroom_model::request::Part;
use toolroom_model::setup::{Thinking, ToolChoice};
use toolroom_model::tool::{Callers, Image, Tool};

use crate::body::{Node, node, number};
use crate::encoder::{Answered, Encoder, Level, content, made_up_id, typed_text};

/// `max_tokens` is required, so there has to be one when the user sets none.
pub(super) const DEFAULT_OUTPUT_LIMIT: u32 = 8192;
/// How Anthropic names code that the model writes, among a tool's callers.
pub const CODE_CALLER: &str = "code_execution_20260120";

pub(super) fn encode(e: &mut Encoder) -> Node {
    let (setup, settings) = (e.setup, &e.setup.settings);
    let declared = e.tools();
    let tools: Vec<_> = declared.iter().map(|(index, _)| e.declared(*index, declare)).collect();
    let system = e.system().map(|text| match breakpoint(e, settings.cache_system, false) {
        Some(control) => vec![object! {"type": "text", "text": text, "cache_control": control}].into(),
        None => Json::from(text),
    });
    let format =
        setup.output.as_ref().map(|output| object! {"type": "json_schema", "schema": &output.schema});
    let last_reply = e
        .request
        .steps
        .iter()
        .rev()
        .find_map(|step| step.reply())
        .filter(|reply| setup.provider.wrote(reply));
    if settings.temperature.or(settings.top_p).is_some()
        && Dialect::for_model(&setup.model) == e.dialect()
        && !crate::claude::refuses_sampling(setup)
    {
        e.note(
            Level::Refused,
            format!("Version {} of Anthropic's API takes neither `temperature` nor `top_p`.", super::VERSION),
        );
    }
    let vertex = setup.provider.is_vertex();
    node! {
        "anthropic_version": vertex.then_some(super::VERSION),
        "model": (!vertex).then_some(setup.model.as_str()),
        "max_tokens": settings.output_limit.unwrap_or(DEFAULT_OUTPUT_LIMIT),
    "temperature": number(settings.temperature),
    "top_p": number(settings.top_p),
        "stream": setup.stream.then_some(true),
        "thinking": settings.thinking().map(thinking),
        "output_config": node! {"effort": settings.effort.as_deref(), "format": Node::maybe(Part::Output, format)}.unless_empty(),
        "cache_control": breakpoint(e, settings.cache_history, true),
        "container": last_reply.and_then(|reply| reply.container.as_deref()),
        "system": Node::maybe(Part::System, system),
        "mcp_servers": Node::some(declared.iter().filter_map(|(_, tool)| mcp_server(tool)).map(Node::from).collect()),
        "tools": Node::some(tools),
        "tool_choice": tool_choice(e, !declared.is_empty()),
        "messages": Node::List(messages(e)),
    }
}

pub(crate) fn thinking(mode: Thinking) -> Json {
    match mode {
        Thinking::Disabled => object! {"type": "disabled"},
        Thinking::Adaptive => object! {"type": "adaptive"},
        Thinking::Budget(tokens) => object! {"type": "enabled", "budget_tokens": tokens},
    }
}

fn breakpoint(e: &Encoder, wanted: bool, is_in_history: bool) -> Option<Json> {
    wanted.then(|| object! {"type": "ephemeral", "ttl": e.cache_lifetime(is_in_history)})
}

fn declare(e: &mut Encoder, tool: &Tool) -> Json {
    let mut declaration = match &tool.provided {
        Some(provided) => {
            provided
                .offer()
                .and_then(|offer| offer.beta.as_deref())
                .into_iter()
                .for_each(|beta| e.beta(beta));
            Json::from(&provided.definition).without(if mcp_server(tool).is_some() { &["url"] } else { &[] })
        }
        None => {
            object! {"name": tool.name.as_str(), "description": tool.described(), "input_schema": &tool.schema}
        }
    };
    if e.only_tools && mcp_server(tool).is_some() {
        e.note_on(
            tool,
            Level::Dropped,
            "The server's `url` is not in this list. A request has it in `mcp_servers`.",
        );
    }
    let examples: Vec<_> = tool.examples.iter().filter_map(|example| Json::parse(example).ok()).collect();
    declaration.merge(&object! {
        "strict": tool.options.strict.then_some(true),
        "input_examples": Some(examples).filter(|examples| !examples.is_empty()),
        "allowed_callers": match tool.options.callers {
            Callers::Direct => None,
            Callers::Code => Some(vec![CODE_CALLER]),
            Callers::Both => Some(vec!["direct", CODE_CALLER]),
        },
        // A tool that a later step adds is declared from the start, hidden.
        "defer_loading": (tool.options.defer || e.request.arrives_later(tool)).then_some(true),
        "cache_control": breakpoint(e, tool.options.cache, false),
    });
    e.with_extras(tool, declaration)
}

/// A remote MCP server is one tool to the user, and two entries on the wire.
fn mcp_server(tool: &Tool) -> Option<Json> {
    let definition =
        &tool.provided.as_ref().filter(|provided| provided.type_name() == "mcp_toolset")?.definition;
    Some(object! {"type": "url", "name": &definition["mcp_server_name"], "url": definition["url"].as_str()?})
}

fn tool_choice(e: &Encoder, has_tools: bool) -> Option<Json> {
    let one_call = (has_tools && e.setup.settings.one_call).then_some(true);
    Some(match e.choice(has_tools) {
        Some(ToolChoice::None) => object! {"type": "none"},
        Some(ToolChoice::Tool(name)) => {
            object! {"type": "tool", "name": name.as_str(), "disable_parallel_tool_use": one_call}
        }
        Some(_) => object! {"type": "any", "disable_parallel_tool_use": one_call},
        None => object! {"type": "auto", "disable_parallel_tool_use": one_call?},
    })
}

fn messages(e: &mut Encoder) -> Vec<Node> {
    let mut messages = Vec::new();
    for (index, step) in e.request.steps.iter().enumerate() {
        let whole = |message| Node::Marked(Part::Item(index, 0), message);
        let (role, blocks) = match &**step {
            Step::Message { text, images } => {
                messages.push(whole(
                    object! {"role": "user", "content": content(text, images, typed_text, image)},
                ));
                continue;
            }
            Step::System { text } => {
                messages.push(whole(object! {"role": "system", "content": &**text}));
                continue;
            }
            Step::Reply(reply) => ("assistant", e.reply(index, reply, block)),
            Step::Results { results } => {
                let blocks = e.results(index, results, result);
                ("user", blocks.into_iter().chain(images_of_errors(e, index, results)).collect())
            }
            Step::Tools { added, removed } => {
                ("system", tool_changes(e, Part::Item(index, 0), added, removed))
            }
        };
        if blocks.is_empty() {
            e.note(Level::Dropped, "A turn with nothing in it is left out, since Anthropic refuses one.");
        } else {
            messages.push(node! {"role": role, "content": Node::List(blocks)});
        }
    }
    messages
}

fn block(e: &mut Encoder, part: Part, content: &Content) -> Vec<Json> {
    match content {
        Content::Text(text) => vec![object! {"type": "text", "text": text.as_str()}],
        Content::Call(call) => vec![object! {
            "type": "tool_use",
            "id": e.id(&call.id),
            "name": call.name.as_str(),
            "toolset_name": call.toolset.as_deref(),
            "input": e.object_arguments(call),
        }],
        Content::Search { query, found } => {
            let id = made_up_id("srvtoolu", part);
            let (name, input) = if e.setup.searches_by_pattern() {
                ("tool_search_tool_regex", object! {"pattern": query.as_str()})
            } else {
                ("tool_search_tool_bm25", object! {"query": query.as_str()})
            };
            let references: Vec<_> = e
                .named(found)
                .iter()
                .map(|tool| object! {"type": "tool_reference", "tool_name": tool.name.as_str()})
                .collect();
            let content = object! {"type": "tool_search_tool_search_result", "tool_references": references};
            vec![
                object! {"type": "server_tool_use", "id": id.as_str(), "name": name, "input": input},
                object! {"type": "tool_search_tool_result", "tool_use_id": id, "content": content},
            ]
        }
        _ => Vec::new(),
    }
}

fn image(image: &Image) -> Json {
    let source = object! {"type": "base64", "media_type": image.media_type.as_str(), "data": &*image.data};
    object! {"type": "image", "source": source}
}

/// Anthropic refuses anything but text in an error, so its images follow the results in the same message.
fn images_of_errors(e: &mut Encoder, step: usize, results: &[ToolResult]) -> Vec<Node> {
    let mut blocks = Vec::new();
    for (index, result) in results.iter().enumerate().filter(|(_, result)| result.answer.is_error()) {
        blocks
            .extend(result.answer.images.iter().map(|one| Node::Marked(Part::Item(step, index), image(one))));
    }
    if !blocks.is_empty() {
        e.note(Level::Changed, "An error can hold only text, so its images are sent after the results.");
    }
    blocks
}

fn result(e: &mut Encoder, Answered { result, id, call, .. }: Answered) -> Json {
    let answer = &result.answer;
    let content = if answer.is_error() {
        e.error_text(&answer.text).into()
    } else {
        content(&answer.text, &answer.images, typed_text, image)
    };
    object! {
        "type": "tool_result",
        "tool_use_id": id,
        "toolset_name": call.toolset,
        "is_error": answer.is_error().then_some(true),
        "content": content,
    }
}

fn tool_changes(e: &mut Encoder, part: Part, added: &[String], removed: &[String]) -> Vec<Node> {
    e.beta("mid-conversation-tool-changes-2026-07-01");
    let mut changes = Vec::new();
    for (kind, names) in [("tool_addition", added), ("tool_removal", removed)] {
        let change = |tool: &Tool| object! {"type": kind, "tool": object! {"type": "tool_reference", "name": tool.name.as_str()}};
        changes.extend(e.named(names).into_iter().map(|tool| Node::Marked(part, change(tool))));
    }
    changes
}
