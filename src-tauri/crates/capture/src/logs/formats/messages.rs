//! Rewrites a framework's own messages as a dialect's.
//!
//! Traces seldom hold a provider's bodies. Their messages all have a role and parts, under names that differ by
//! framework. This module knows the frameworks' names, and asks the dialects about parts in a provider's own shape.

use std::collections::VecDeque;

use toolroom_dialect::{Part, compose};
use toolroom_json::{Account, Json};

/// The value that a string holds as JSON, however many times it was encoded. Any other value stays as it is.
pub(super) fn decoded(value: &Json) -> Json {
    let inner = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[', '"']));
    inner.and_then(|text| Json::parse(text).ok()).map_or_else(|| value.clone(), |inner| decoded(&inner))
}

/// Whether any of these messages is in a shape that no provider takes.
pub(super) fn are_a_frameworks(messages: &Json) -> bool {
    let is_frameworks_part = |part: &Json| part.has("toolCallId") || part.has("type") && part.has("value");
    messages.items().iter().any(|message| {
        message["parts"].first().has("type")
            || message["content"].items().iter().any(is_frameworks_part)
            || !message.has("role") && role_of(message).is_some()
            || message.has("additional_kwargs")
            || message["role"].text() == "tool" && !message.has("tool_call_id") && !message.has("parts")
    })
}

/// LangChain wraps a message's fields when it serialises one.
pub(super) fn fields_of(message: &Json) -> &Json {
    Some(message.any(&["kwargs", "data"])).filter(|inner| inner.has("content")).unwrap_or(message)
}

/// The role of a message, by the dialects' name for it. A mere part has none.
pub(super) fn role_of(message: &Json) -> Option<&str> {
    // LangChain names a message by its type, or by the path of its class.
    let class = message["id"].items().last().filter(|_| message.has("lc")).unwrap_or(&message["type"]);
    let written = fields_of(message)["role"].as_str();
    let name = written.unwrap_or(class.text()).to_lowercase();
    match name.trim_end_matches("chunk").trim_end_matches("message") {
        "ai" | "model" | "assistant" => Some("assistant"),
        "human" | "user" => Some("user"),
        "system" | "developer" => Some("system"),
        "tool" => Some("tool"),
        // smolagents has these two for calls and results that are written as text.
        "tool-call" if written.is_some() => Some("assistant"),
        "tool-response" => Some("user"),
        _ => written,
    }
}

/// Whether it is a part of a message, and not data that happens to stand where one could.
pub(super) fn is_part(part: &Json) -> bool {
    let is_text = part.has("text") && (part.members().len() == 1 || part["type"].text().ends_with("text"));
    is_text
        || matches!(part["type"].text(), "reasoning" | "thinking")
        || !part.has("role") && call_or_result(part).is_some()
}

#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) messages: Vec<Json>,
    /// The definitions that stood among the messages.
    pub(super) tools: Vec<Json>,
    pub(super) failed_calls: Vec<String>,
    /// The paths of what the messages had besides.
    pub(super) unread: Vec<String>,
    /// The id and the name of each call that has no result yet.
    waiting: VecDeque<(Json, Json)>,
}

impl Rewritten {
    /// Adds a message, or a part that stands in place of one.
    pub(super) fn add(&mut self, whole: &Json, usual_role: &str) {
        let (account, message, role) = (Account::of(whole), fields_of(whole), role_of(whole));
        let given = message.any(&["parts", "content"]);
        let encoded = Some(decoded(given)).filter(|inner| given.as_str().is_some() && are_parts(inner));
        let has_own_parts =
            encoded.as_ref().unwrap_or(given).items().iter().any(|part| call_or_result(part).is_some());
        let is_result = matches!(role, Some("tool" | "function"));
        if is_result && !message.has("tool_call_id") && is_definition(given) {
            // Langfuse's handler for LangChain lists the tools' definitions among the messages.
            self.tools.push(account.take(given).clone());
        } else if message.has("tool_call_id") || is_result && !has_own_parts {
            self.add_part(framework_result(message), message, &account, &mut Vec::new());
        } else if role.is_none() && !message.has("tool_calls") && (given.is_null() || message.has("type")) {
            self.add_turn(usual_role, whole, &Json::Null, &account);
        } else {
            encoded.iter().for_each(|_| _ = account.take(given));
            self.add_turn(role.unwrap_or(usual_role), encoded.as_ref().unwrap_or(given), message, &account);
        }
        for key in ["role", "type", "lc", "finish_reason"] {
            [whole, message].into_iter().for_each(|fields| _ = account.take(&fields[key]));
        }
        self.unread.extend(account.rest());
    }

    fn add_turn(&mut self, role: &str, parts: &Json, message: &Json, account: &Account) {
        let (mut said, mut calls) = (Vec::new(), Vec::new());
        for part in parts.items() {
            // LLaMA-Factory has a call as a string.
            let inner = (part["type"].text() == "tool_call").then(|| decoded(account.take(&part["value"])));
            match inner
                .as_ref()
                .filter(|inner| inner.is_object())
                .map(framework_call)
                .or_else(|| call_or_result(part))
            {
                Some(read) => self.add_part(read, part, account, &mut calls),
                None => said.extend(spoken(part, account)),
            }
        }
        // LangChain may have one call among the parts and in several of these lists.
        let older = &message["additional_kwargs"];
        let lists = [&message["tool_calls"], &message["invalid_tool_calls"], &older["tool_calls"]];
        for list in lists.into_iter().chain([&message["function_call"], &older["function_call"]]) {
            let known: Vec<_> = calls.iter().map(|call| call["id"].clone()).collect();
            for call in list.items() {
                if known.is_empty() || call.has("id") && !known.contains(&call["id"]) {
                    self.add_part(framework_call(call), call, account, &mut calls);
                } else {
                    account.take(call);
                }
            }
        }
        let is_models = !calls.is_empty() || said.iter().any(|part| part.has("thinking"));
        if is_models || !said.is_empty() {
            self.messages.push(compose::message(if is_models { "assistant" } else { role }, said, calls));
        }
    }

    /// A call joins `calls`, and a result is a message of its own. `part` is what it was read from.
    fn add_part(&mut self, read: Part, part: &Json, account: &Account, calls: &mut Vec<Json>) {
        let status = part.get("toolResult").unwrap_or(part).any(&["is_error", "isError", "status"]);
        [&part["type"], &part["output"]["type"], status].into_iter().for_each(|flag| _ = account.take(flag));
        match read {
            Part::Call { id, name, arguments, .. } => {
                // A call that never got a result must not take that of a later reply.
                if calls.is_empty() && self.messages.last().is_none_or(|last| !last.has("tool_calls")) {
                    self.waiting.clear();
                }
                self.waiting.push_back((id.clone(), name.clone()));
                calls.push(compose::call(account.take(id), account.take(name), account.take(arguments)));
            }
            Part::Result { call, name, content, is_error } => {
                let (call, name, content) = (account.take(call), account.take(name), account.take(content));
                match self.for_each_call(content).filter(|_| call.is_null()) {
                    Some(all) => all
                        .iter()
                        .for_each(|one| self.add_result(call, &one["name"], &one["content"], is_error)),
                    None => self.add_result(call, name, content, is_error),
                }
            }
        }
    }

    /// Data sets may answer all the calls of a reply in one message, with a list that names each call's tool.
    fn for_each_call(&self, content: &Json) -> Option<Vec<Json>> {
        let text = (self.waiting.len() > 1).then(|| content.first().get("value").unwrap_or(content))?;
        let Json::Array(all) = decoded(text) else { return None };
        let answers = |(one, (_, name)): (&Json, &(Json, Json))| one["name"] == *name && one.has("content");
        (all.len() == self.waiting.len() && all.iter().zip(&self.waiting).all(answers)).then_some(all)
    }

    /// A result without an id answers the first call that waits, of its tool if it names one.
    fn add_result(&mut self, call: &Json, name: &Json, content: &Json, is_error: bool) {
        let answers = |(id, tool): &(Json, Json)| match call.text() {
            "" => name.is_null() || tool == name,
            _ => id == call,
        };
        let waited = self.waiting.iter().position(answers).and_then(|position| self.waiting.remove(position));
        let (call, name) = waited.unwrap_or_else(|| (call.clone(), name.clone()));
        self.failed_calls.extend(is_error.then(|| call.text().to_owned()));
        self.messages.push(compose::result(&call, &name, result_content(content)));
    }
}

fn are_parts(list: &Json) -> bool {
    matches!(list, Json::Array(parts) if !parts.is_empty() && parts.iter().all(is_part))
}

fn is_definition(content: &Json) -> bool {
    let function = content.get("function").unwrap_or(content);
    function.has("name")
        && (content.has("function") || !content.any(&["parameters", "input_schema"]).is_null())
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
    let given = part.any(&["response", "result", "output", "content", "parts"]);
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
pub(super) fn result_content(value: &Json) -> Json {
    let as_part = |item: &Json| match (item["type"].text(), item.members()) {
        ("text", [_, _]) => Some(compose::text(item.any(&["text", "content", "value"]).as_str()?)),
        ("text", _) if item.has("text") => Some(item.clone()),
        ("image", _) => Some(item.clone()),
        // These are Bedrock's.
        ("", [(key, inner)]) if key == "text" || key == "json" => Some(compose::text(&inner.text_or_json())),
        _ => None,
    };
    let parts = matches!(value, Json::Array(items) if !items.is_empty())
        .then(|| value.items().iter().map(as_part).collect::<Option<Vec<_>>>());
    match parts.flatten() {
        Some(parts) => parts.into(),
        None if value.is_null() => Json::Null,
        None => value.text_or_json().into(),
    }
}

/// A part that is neither a call nor a result. One that is not text stays as it is, for the dialect to read or name.
fn spoken(part: &Json, account: &Account) -> Option<Json> {
    let words = if part.is_object() { part.any(&["text", "content", "thinking", "value"]) } else { part };
    let is_thought = account.flag(&part["thought"]) == Some(true);
    match (account.string(&part["type"]), words.as_str()) {
        (Some("reasoning" | "thinking"), _) => {
            let pieces = words.items().iter().chain(part["summary"].items());
            let pieces: Vec<_> =
                pieces.map(|piece| account.text(piece.get("text").unwrap_or(piece))).collect();
            Some(compose::thinking(&pieces.join("\n\n")))
        }
        (None, Some(_)) if is_thought => Some(compose::thinking(account.text(words))),
        (None | Some("text" | "input_text" | "output_text"), Some(text)) => {
            (!text.is_empty()).then(|| compose::text(account.text(words)))
        }
        _ if part.is_object() => Some(account.take(part).clone()),
        _ => Some(compose::text(&account.take(part).compact())).filter(|_| !part.is_null()),
    }
}
