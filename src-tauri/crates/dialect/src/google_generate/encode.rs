use serde_json::Value;
use toolroom_json::{Json, object};
use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::Part;
use toolroom_model::tool::{Image, Tool};
use toolroom_schema::{kind, walk};

use crate::body::{Node, node, number};
use crate::encoder::{Answered, Encoder, Level, parts};
use crate::google;

pub(super) fn encode(e: &mut Encoder) -> Node {
    let (setup, settings) = (e.setup, &e.setup.settings);
    let (mut functions, mut tools) = (Vec::new(), Vec::new());
    for (index, tool) in e.tools_as_they_stand() {
        match &tool.provided {
            Some(provided) => tools.push(Node::Marked(Part::Tool(index), Json::from(&provided.definition))),
            None => functions.push(e.declared(index, declare)),
        }
    }
    let config = google::calling_mode(e, !functions.is_empty()).map(|mode| {
        object! {"mode": mode.to_uppercase(), "allowedFunctionNames": google::callable_names(e)}
    });
    // Gemini refuses its own tools beside functions unless their calls come back in the reply.
    let is_mixed = !functions.is_empty() && !tools.is_empty();
    if !functions.is_empty() {
        tools.insert(0, node! {"functionDeclarations": Node::List(functions)});
    }
    node! {
        "continuationToken": google::continuation(e),
        "generationConfig": node! {
            "maxOutputTokens": settings.output_limit,
    "temperature": number(settings.temperature),
    "topP": number(settings.top_p),
            "thinkingConfig": settings.effort.as_ref().map(|effort| object! {"thinkingLevel": effort.to_uppercase()}),
            "responseMimeType": setup.output.as_ref().map(|_| "application/json"),
            "responseJsonSchema": Node::maybe(Part::Output, setup.output.as_ref().map(|output| &output.schema)),
        }.unless_empty(),
        "systemInstruction": Node::maybe(Part::System, e.system().map(|text| object! {"parts": vec![object! {"text": text}]})),
        "tools": Node::some(tools),
        "toolConfig": node! {"functionCallingConfig": config, "includeServerSideToolInvocations": is_mixed.then_some(true)}.unless_empty(),
        "contents": Node::List(contents(e)),
    }
}

fn declare(e: &mut Encoder, tool: &Tool) -> Json {
    let mut function = object! {"name": tool.name.as_str(), "description": tool.described()};
    if tool.options.openapi {
        function.set("parameters", as_openapi(&tool.schema));
    } else {
        function.set("parametersJsonSchema", &tool.schema);
    }
    e.with_extras(tool, function)
}

/// Google's own schema type has `nullable`, and spells each `type` in capitals.
fn as_openapi(schema: &Value) -> Json {
    let mut schema = schema.clone();
    walk::each_mut(&mut schema, &mut |schema| {
        schema.as_object_mut().into_iter().for_each(kind::write_nullable);
        if let Some(Value::String(name)) = schema.get_mut("type") {
            name.make_ascii_uppercase();
        }
    });
    Json::from(&schema)
}

fn contents(e: &mut Encoder) -> Vec<Node> {
    let mut contents = Vec::new();
    for (index, step) in google::history(e).iter().enumerate() {
        let (role, parts) = match &**step {
            Step::Message { text, images } => {
                let own = parts(text, images, |text| object! {"text": text}, image);
                ("user", own.into_iter().map(|part| Node::Marked(Part::Item(index, 0), part)).collect())
            }
            Step::System { .. } => {
                e.cannot_carry_system_message();
                continue;
            }
            Step::Reply(reply) => {
                // Of several parallel calls, only the first is signed.
                let first = reply
                    .blocks
                    .iter()
                    .position(|block| block.call().is_some())
                    .map(|block| Part::Item(index, block));
                let signature = google::stand_in_signature(e, reply);
                (
                    "model",
                    e.reply(index, reply, |e, at, content| {
                        part(e, content, signature.filter(|_| Some(at) == first))
                    }),
                )
            }
            Step::Results { results } => ("user", e.results(index, results, response)),
            Step::Tools { .. } => continue,
        };
        if parts.is_empty() {
            e.note(Level::Dropped, "A turn with nothing in it is left out, since Google refuses one.");
        } else {
            contents.push(node! {"role": role, "parts": Node::List(parts)});
        }
    }
    contents
}

fn part(e: &mut Encoder, content: &Content, signature: Option<&str>) -> Vec<Json> {
    match content {
        Content::Text(text) => vec![object! {"text": text.as_str()}],
        Content::Call(call) => {
            let function =
                object! {"id": e.id(&call.id), "name": call.name.as_str(), "args": e.object_arguments(call)};
            vec![object! {"functionCall": function, "thoughtSignature": signature}]
        }
        _ => {
            e.cannot_carry("a tool search");
            Vec::new()
        }
    }
}

fn image(image: &Image) -> Json {
    object! {"inlineData": object! {"mimeType": image.media_type.as_str(), "data": &*image.data}}
}

fn response(e: &mut Encoder, Answered { result, id, call, raw }: Answered) -> Json {
    let (response, wrapped) = google::response_object(&result.answer);
    if let Some(key) = wrapped {
        e.note(Level::Changed, format!("Google takes a result as an object without `$ref`, so other results go as a string under `{key}`."));
    }
    let images: Vec<_> = result.answer.images.iter().map(image).collect();
    // An id goes back only if the call had one.
    let id = Some(id).filter(|_| raw.is_null() || raw.any(&["functionCall", "function_call"]).has("id"));
    let parts = Some(images).filter(|images| !images.is_empty());
    object! {"functionResponse": object! {"id": id, "name": call.name, "response": response, "parts": parts}}
}
