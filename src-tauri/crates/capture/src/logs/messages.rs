//! Rebuilds a request and its reply from a framework's own messages.
//!
//! Traces seldom hold a provider's bodies. Their messages all have a role and parts, under names that differ by
//! framework. This module knows the frameworks' names, and asks the dialects about parts in a provider's own shape.

use toolroom_dialect::{Part, compose};
use toolroom_json::{Json, object};
use toolroom_model::conversation::Usage;

use super::exchange::Exchange;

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

/// Absent unless both the input and the output were counted.
pub(super) fn usage([input, output, cached, written]: [&Json; 4]) -> Option<Usage> {
    Some(Usage {
        input: input.as_count()?,
        output: output.as_count()?,
        cached: cached.as_count().unwrap_or(0),
        written: written.as_count().unwrap_or(0),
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
        let request = compose::request(self.model, sent.messages, sent.tools);
        let body = reply_body(&self.output, &self.finish_reason);
        let mut exchange = Exchange::new(request).answered(None, &body);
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
        |item: &Json| !item.any(&["role", "parts", "tool_calls"]).is_null() || call_or_result(item).is_some();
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
    let finish_reason = finish_reason.first().text().to_lowercase().replace('-', "_");
    compose::reply(
        &written.messages,
        if finish_reason == "max_tokens" { "length" } else { &finish_reason },
        None,
    )
}

#[derive(Default)]
struct Rewritten {
    messages: Vec<Json>,
    tools: Vec<Json>,
    failed_calls: Vec<String>,
}

impl Rewritten {
    fn add(&mut self, message: &Json, usual_role: &str) {
        let role = match message["role"].as_str().unwrap_or(message["type"].text()) {
            "ai" | "model" | "reasoning" => "assistant",
            "human" => "user",
            _ if matches!(call_or_result(message), Some(Part::Call { .. })) => "assistant",
            "" => usual_role,
            role => role,
        };
        let content = message.any(&["parts", "content"]);
        if message.has("tool_call_id") {
            return self.add_part(framework_result(message), &mut Vec::new());
        }
        // Langfuse's handler for LangChain lists the tools' definitions among the messages.
        if role == "tool" && content.is_object() && !content.any(&["function", "name"]).is_null() {
            return self.tools.push(content.clone());
        }
        let is_own_part = content.is_null() && !message.has("role") && !message.has("tool_calls");
        let mut said = Vec::new();
        let mut calls = Vec::new();
        for part in if is_own_part { message.items() } else { content.items() } {
            match call_or_result(part) {
                Some(part) => self.add_part(part, &mut calls),
                None => said.push(spoken(part)),
            }
        }
        // LangChain has a call both among the parts and in this list.
        if calls.is_empty() {
            let listed = message.get("tool_calls").unwrap_or(&message["additional_kwargs"]["tool_calls"]);
            listed.items().iter().for_each(|call| self.add_part(framework_call(call), &mut calls));
        }
        if !said.is_empty() || !calls.is_empty() {
            self.messages.push(compose::message(role, said, calls));
        }
    }

    /// A call joins `calls`, and a result is a message of its own.
    fn add_part(&mut self, part: Part, calls: &mut Vec<Json>) {
        match part {
            Part::Call { id, name, arguments, .. } => calls.push(compose::call(id, name, arguments)),
            Part::Result { call, name, content, is_error } => {
                if is_error {
                    self.failed_calls.push(call.text().to_owned());
                }
                self.messages.push(compose::result(call, name, result_content(content)));
            }
        }
    }
}

/// A call or a result, in a framework's shape or a provider's.
fn call_or_result(part: &Json) -> Option<Part<'_>> {
    match part["type"].as_str() {
        Some("tool_call" | "tool-call") => Some(framework_call(part)),
        Some("tool_call_response" | "tool-result") => Some(framework_result(part)),
        None if part.has("toolName") => Some(framework_call(part)),
        _ => Part::of(part, None),
    }
}

fn framework_call(part: &Json) -> Part<'_> {
    let function = part.get("function").unwrap_or(part);
    Part::Call {
        id: part.any(&["toolCallId", "call_id", "id"]),
        name: function.any(&["toolName", "name"]),
        arguments: function.any(&["arguments", "input", "args"]),
        is_signed: false,
    }
}

fn framework_result(part: &Json) -> Part<'_> {
    let given = part.any(&["response", "result", "output", "content"]);
    // Vercel's SDK wraps a result in an object that says what kind it is.
    let wrapper = if part.has("toolCallId") { given["type"].text() } else { "" };
    let is_flagged = part.any(&["is_error", "isError"]).is_true() || part["status"].text() == "error";
    Part::Result {
        call: part.any(&["tool_call_id", "toolCallId", "call_id", "id"]),
        name: part.any(&["toolName", "name"]),
        content: if wrapper.is_empty() { given } else { given.any(&["value", "reason"]) },
        is_error: is_flagged || wrapper.starts_with("error"),
    }
}

/// A list of text and images stays a list, and any other value becomes text.
fn result_content(value: &Json) -> Json {
    let is_content = |item: &Json| matches!(item["type"].text(), "text" | "image") && !item.has("content");
    match value {
        Json::Null => Json::Null,
        Json::Array(items) if !items.is_empty() && items.iter().all(is_content) => value.clone(),
        _ => value.text_or_json().into(),
    }
}

/// A part that is neither a call nor a result. One that is not text stays as it is, for the dialect to read or name.
fn spoken(part: &Json) -> Json {
    let text = part.as_str().unwrap_or(part.any(&["text", "content", "thinking"]).text());
    match part["type"].as_str() {
        Some("text" | "input_text" | "output_text") => compose::text(text),
        None if part.as_str().is_some() || part.has("text") => compose::text(text),
        Some("reasoning" | "thinking") => compose::thinking(text),
        _ => part.clone(),
    }
}
