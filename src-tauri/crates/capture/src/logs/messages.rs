//! Rebuilds a request and its reply from a framework's own messages.
//!
//! Traces seldom hold a provider's bodies. Their messages all have a role and parts, under names that differ by
//! framework, so they are rewritten in the one dialect that can say all of it, and that dialect reads them.

use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Usage;

use super::exchange::Exchange;

const CALLS: [&str; 4] = ["tool_call", "tool-call", "tool_use", "function_call"];
const RESULTS: [&str; 4] = ["tool_call_response", "tool-result", "tool_result", "function_call_output"];

const CUT_SHORT: &str = "Some requests are left out because their messages are not whole JSON. If they were cut \
    short, raise `OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT` or the store's own limit.";

/// What a trace says about one request. Each JSON value may be inside a string.
#[derive(Default)]
pub(super) struct Generation {
    pub(super) model: Json,
    pub(super) system: Json,
    pub(super) messages: Json,
    pub(super) tools: Json,
    /// The reply, as text, as a message, or as a list of messages or of calls.
    pub(super) output: Json,
    pub(super) finish_reason: Json,
    pub(super) usage: Option<Usage>,
}

/// The value that a string holds as JSON, however many times it was encoded. Any other value stays as it is.
pub(super) fn decoded(value: &Json) -> Json {
    let inner = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[', '"']));
    inner.and_then(|text| Json::parse(text).ok()).map_or_else(|| value.clone(), |inner| decoded(&inner))
}

/// A count, which may be in a string, or have a decimal point after a stay in a data frame.
pub(super) fn count(value: &Json) -> Option<u32> {
    value.text_or_json().trim_end_matches(".0").parse().ok()
}

/// Absent unless both the input and the output were counted.
pub(super) fn usage([input, output, cached, written]: [&Json; 4]) -> Option<Usage> {
    Some(Usage {
        input: count(input)?,
        output: count(output)?,
        cached: count(cached).unwrap_or(0),
        written: count(written).unwrap_or(0),
        ..Usage::default()
    })
}

impl Generation {
    /// If the messages cannot be read, the error says what to change.
    pub(super) fn rebuild(self, about_missing_tools: &'static str) -> Result<Exchange, &'static str> {
        let (messages, output) = (decoded(&self.messages), decoded(&self.output));
        if [&messages, &output].iter().any(|list| list.text().contains("{\"role\":")) {
            return Err(CUT_SHORT);
        }
        let mut sent = Rewritten::default();
        if !self.system.is_null() {
            sent.add(&object! { "role": "system", "content": decoded(&self.system) }, "system");
        }
        messages.items().iter().for_each(|message| sent.add(message, "user"));
        sent.tools.extend(decoded(&self.tools).items().iter().map(decoded));
        let has_tools = !sent.tools.is_empty();
        let request = object! { "model": self.model, "messages": sent.messages, "tools": sent.tools };
        let body = reply_body(&self.output, &self.finish_reason);
        let mut exchange = Exchange::new(Dialect::COMPATIBLE, request).answered(None, &body);
        exchange.reply.iter_mut().for_each(|reply| reply.usage = self.usage);
        Ok(Exchange {
            is_rebuilt: true,
            failed_calls: sent.failed_calls,
            about_missing_tools: (!has_tools).then_some(about_missing_tools),
            ..exchange
        })
    }
}

fn reply_body(output: &Json, finish_reason: &Json) -> Json {
    let is_message =
        |item: &Json| !item.any(&["role", "parts", "tool_calls", "toolName", "call_id"]).is_null();
    let mut written = Rewritten::default();
    match decoded(output) {
        Json::Null => return Json::Null,
        // Messages that each have a reason for finishing are alternatives, and an agent goes on with the first.
        several if several.first().has("finish_reason") => written.add(several.first(), "assistant"),
        several if several.items().iter().any(is_message) => {
            several.items().iter().for_each(|item| written.add(item, "assistant"))
        }
        _ => written.add(&output.text_or_json().into(), "assistant"),
    }
    let all =
        |key: &str| written.messages.iter().flat_map(|one| one[key].items()).cloned().collect::<Vec<_>>();
    let finish_reason = finish_reason.first().text().to_lowercase().replace('-', "_");
    let choice = object! {
        "message": object! { "content": all("content"), "tool_calls": all("tool_calls") },
        "finish_reason": if finish_reason == "max_tokens" { "length" } else { finish_reason.as_str() },
    };
    object! { "choices": vec![choice] }
}

#[derive(Default)]
struct Rewritten {
    messages: Vec<Json>,
    tools: Vec<Json>,
    failed_calls: Vec<String>,
}

impl Rewritten {
    fn add(&mut self, message: &Json, usual_role: &str) {
        let is_part = |kind: &str| CALLS.contains(&kind) || kind == "reasoning";
        let role = match message["role"].as_str().unwrap_or(message["type"].text()) {
            "ai" | "model" => "assistant",
            "human" => "user",
            kind if is_part(kind) => "assistant",
            "" => usual_role,
            role => role,
        };
        let content = message.any(&["parts", "content"]);
        if message.has("tool_call_id") {
            return self.add_result(message);
        }
        // Langfuse's handler for LangChain lists the tools' definitions among the messages.
        if role == "tool" && content.is_object() && !content.any(&["function", "name"]).is_null() {
            return self.tools.push(content.clone());
        }
        let is_own_part = content.is_null() && !message.has("role") && !message.has("tool_calls");
        let (mut said, mut calls) = (Vec::new(), Vec::<Json>::new());
        for part in if is_own_part { message.items() } else { content.items() } {
            let (kind, part) = kind_of(part);
            let text = || part.as_str().unwrap_or(part.any(&["text", "content", "thinking"]).text());
            match kind {
                _ if CALLS.contains(&kind) => calls.push(call(part)),
                _ if RESULTS.contains(&kind) => self.add_result(part),
                "text" | "input_text" | "output_text" => {
                    said.push(object! { "type": "text", "text": text() })
                }
                "reasoning" | "thinking" => said.push(object! { "type": "thinking", "thinking": text() }),
                _ => said.push(part.clone()),
            }
        }
        // LangChain has a call both among the parts and in this list.
        if calls.is_empty() {
            let listed = message.get("tool_calls").unwrap_or(&message["additional_kwargs"]["tool_calls"]);
            calls.extend(listed.items().iter().map(call));
        }
        if !said.is_empty() || !calls.is_empty() {
            let calls = Some(calls).filter(|calls| !calls.is_empty());
            self.messages.push(object! { "role": role, "content": said, "tool_calls": calls });
        }
    }

    fn add_result(&mut self, part: &Json) {
        let id = part.any(&["tool_call_id", "toolCallId", "tool_use_id", "call_id", "id"]);
        let given = part.any(&["response", "result", "output", "content"]);
        // Vercel's SDK wraps a result in an object that says what kind it is.
        let wrapper = if part.has("toolCallId") { given["type"].text() } else { "" };
        let value = if wrapper.is_empty() { given } else { given.any(&["value", "reason"]) };
        let is_error = part.any(&["is_error", "isError"]).is_true() || part["status"].text() == "error";
        if is_error || wrapper.starts_with("error") {
            self.failed_calls.push(id.text().to_owned());
        }
        let is_content =
            |item: &Json| matches!(item["type"].text(), "text" | "image") && !item.has("content");
        let content = match value {
            Json::Null => Json::Null,
            Json::Array(items) if !items.is_empty() && items.iter().all(is_content) => value.clone(),
            _ => value.text_or_json().into(),
        };
        // Without an id, the dialect pairs a result with a call by the tool's name.
        let role = if id.text().is_empty() { "function" } else { "tool" };
        let name = part.any(&["toolName", "name"]).clone();
        self.messages
            .push(object! { "role": role, "tool_call_id": id.clone(), "name": name, "content": content });
    }
}

/// A part's type, and the object that has its fields. Google's parts have no type, but a key that names it.
fn kind_of(part: &Json) -> (&str, &Json) {
    let call = part.any(&["functionCall", "function_call"]);
    let result = part.any(&["functionResponse", "function_response"]);
    match part["type"].as_str() {
        Some(kind) => (kind, part),
        None if call.is_object() => (CALLS[0], call),
        None if result.is_object() => (RESULTS[0], result),
        None if part.has("toolName") => (CALLS[0], part),
        None if part.as_str().is_some() || part.has("text") => ("text", part),
        None => ("", part),
    }
}

fn call(part: &Json) -> Json {
    let function = part.get("function").unwrap_or(part);
    object! {
        "id": part.any(&["toolCallId", "call_id", "id"]).clone(),
        "type": "function",
        "function": object! {
            "name": function.any(&["toolName", "name"]).clone(),
            "arguments": function.any(&["arguments", "input", "args"]).clone(),
        },
    }
}
