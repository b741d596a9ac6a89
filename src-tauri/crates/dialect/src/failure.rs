//! A request that gave no reply, and the tool, field or call that the provider blames.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use toolroom_json::{Json, pointer};
use toolroom_model::request::{Part, Request};
use toolroom_model::tool::Tool;

use crate::Encoded;

/// Why there is no reply. The conversation is as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    pub status: Option<u16>,
    /// Everything that the provider sent.
    pub body: String,
    /// What to try.
    pub advice: Option<&'static str>,
    pub culprit: Option<Culprit>,
}

/// What a provider's error names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Culprit {
    /// `pointer` is into the tool's schema.
    Tool {
        name: String,
        pointer: String,
    },
    Call {
        id: String,
    },
}

impl std::fmt::Display for Culprit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Tool { name, pointer } if pointer.is_empty() => write!(out, "It names the tool `{name}`."),
            Self::Tool { name, pointer } => write!(out, "It names `{pointer}` in the tool `{name}`."),
            Self::Call { id } => write!(out, "It names the call `{id}`."),
        }
    }
}

impl Failure {
    pub fn new(message: String, body: &str) -> Self {
        Self { message, body: body.to_owned(), ..Self::default() }
    }

    pub(crate) fn malformed_stream(cause: impl std::fmt::Display) -> Self {
        Self::new(format!("The event stream is malformed: {cause}"), "")
    }

    /// An HTTP error, whatever its body is.
    pub fn http(status: u16, body: &str) -> Self {
        let said = Json::parse(body).ok().and_then(|json| message(json.first()));
        let message = said.unwrap_or_else(|| match body.trim_start().chars().next() {
            Some('<') => "The server sent a web page, not an API error".to_owned(),
            _ => body.lines().next().unwrap_or("The server gave no reason").chars().take(300).collect(),
        });
        let advice = advice(status, &body.to_lowercase());
        Self { status: Some(status), advice, ..Self::new(format!("HTTP {status}: {message}"), body) }
    }

    /// An error that stands where a reply or an event should.
    pub(crate) fn in_body(body: &Json) -> Option<Self> {
        let is_error = body.has("error") || body["type"].text() == "error";
        is_error.then(|| {
            Self::new(
                message(body).unwrap_or_else(|| "The provider reported an error".to_owned()),
                &body.pretty(),
            )
        })
    }

    /// The message with its advice.
    pub fn advised(&self) -> String {
        format!("{}. {}", self.message.trim_end_matches('.'), self.advice.unwrap_or_default())
            .trim_end()
            .to_owned()
    }

    /// Whether asking again can help. A spent quota or spend cap does not clear by waiting.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, Some(408 | 409 | 429 | 500..)) && !is_spent(&self.body.to_lowercase())
    }

    /// The wait in seconds that Google asks for in the body of a 429.
    pub fn retry_delay(&self) -> Option<f64> {
        let body = Json::parse(&self.body).ok()?;
        body.first()["error"]["details"]
            .items()
            .iter()
            .find_map(|detail| detail["retryDelay"].text().strip_suffix('s')?.parse().ok())
    }

    /// Finds what the error names in the request that caused it.
    pub fn blame(mut self, request: &Request, encoded: &Encoded) -> Self {
        let param =
            Json::parse(&self.body).map(|body| body["error"]["param"].text().to_owned()).unwrap_or_default();
        let said = format!("{} {param}", self.message);
        let words: Vec<_> = said.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).collect();
        let call = request
            .steps
            .iter()
            .filter_map(|step| step.reply())
            .flat_map(|reply| reply.calls())
            .find(|call| words.contains(&call.id.as_str()));
        let tool = named_tool(&said, request, encoded)
            .map(|tool| Culprit::Tool { name: tool.name.clone(), pointer: named_field(&said, tool) });
        self.culprit = tool.or(call.map(|call| Culprit::Call { id: call.id.clone() }));
        self
    }
}

fn message(body: &Json) -> Option<String> {
    let error = &body["error"];
    let said =
        [&error["message"], error, &body["message"], &body["detail"]].into_iter().find_map(Json::as_str)?;
    // OpenRouter nests the upstream provider's own error.
    Some(
        error["metadata"]["raw"]
            .as_str()
            .map_or_else(|| said.to_owned(), |upstream| format!("{said}: {upstream}")),
    )
}

fn is_spent(body: &str) -> bool {
    ["insufficient_quota", "quota_exceeded", "spend limit", "spend cap", "usage limit"]
        .iter()
        .any(|sign| body.contains(sign))
}

fn advice(status: u16, body: &str) -> Option<&'static str> {
    Some(match status {
        400 if ["grammar", "too complex", "too many states"].iter().any(|sign| body.contains(sign)) => {
            "The strict schemas are too much together, which nothing can foresee offline. Make fewer tools strict."
        }
        400 if body.contains("api key") => "Check the connection's key.",
        401 | 403 => "Check the connection's key.",
        404 => "Check the model's name and the connection's address.",
        300..400 => "Redirects are not followed, so that a key goes nowhere else. Give the final address.",
        429 if is_spent(body) => "The quota is spent; waiting will not help.",
        429 | 529 => "The provider is busy. Try again shortly.",
        _ => return None,
    })
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn named_tool<'a>(said: &str, request: &Request<'a>, encoded: &Encoded) -> Option<&'a Tool> {
    static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"function_?[dD]eclarations\[(\d+)\]"));
    static POSITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\btools[.\[](\d+)"));
    let tools = &request.setup.tools;
    let mut sent = encoded
        .spans
        .iter()
        .filter_map(|(part, _)| if let Part::Tool(index) = part { Some(&*tools[*index]) } else { None });
    let position = |pattern: &Regex| pattern.captures(said)?[1].parse::<usize>().ok();
    let quoted = |tool: &&Tool| {
        ['\'', '"', '`'].iter().any(|quote| said.contains(&format!("{quote}{}{quote}", tool.name)))
    };
    match (position(&FUNCTION), position(&POSITION)) {
        (Some(index), _) => sent.filter(|tool| tool.provided.is_none()).nth(index),
        (_, Some(index)) => sent.nth(index),
        _ => sent.find(quoted),
    }
}

/// As far as the error's path leads into the tool's schema.
fn named_field(said: &str, tool: &Tool) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"context=\(([^)]*)\)|(?:input_schema|parameters(?:_json_schema)?)([.\[][^\s:']*)")
    });
    let path =
        PATH.captures(said).and_then(|found| found.get(1).or(found.get(2))).map_or("", |path| path.as_str());
    let (mut at, mut schema) = (String::new(), &*tool.schema);
    for token in path.split(['.', '[', ']', ',', ' ', '\'']).filter(|token| !token.is_empty()) {
        // Google names a property by its position, and then says `value`.
        let by_position = |index: usize| {
            schema
                .get(index)
                .map(|item| (token, item))
                .or_else(|| schema.as_object()?.iter().nth(index).map(|(k, v)| (k.as_str(), v)))
        };
        match schema.get(token).map(|member| (token, member)).or_else(|| by_position(token.parse().ok()?)) {
            Some((key, member)) => (at, schema) = (pointer::join(&at, key), member),
            None if token == "value" => {}
            None => break,
        }
    }
    at
}
