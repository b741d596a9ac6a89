//! A request and a response as they were, less their secrets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toolroom_dialect::{Comparable, SentRequest, dialect_of_url, rewrite_response};
use toolroom_json::{Json, is_default, mend_surrogates};
use toolroom_model::catalog::Dialect;
use toolroom_model::secret::{Secrets, credentials};

use crate::agent::Route;

/// The headers of a response by which an SDK knows how to read it. No other is stored.
const KEPT_HEADERS: [&str; 3] = ["content-type", "x-amzn-errortype", "x-should-retry"];

/// Numbers the exchanges of one recording.
pub type ExchangeId = u64;

/// In a file, its body is the number of a part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<Body = Vec<u8>> {
    /// The id of the host whose route it took. A log does not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: String,
    pub method: String,
    /// With its query. It is empty if a log does not have it.
    pub path: String,
    pub body: Body,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) logged: Option<Logged>,
}

/// What a log says of a request beside its body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Logged {
    /// The requests of one conversation stand together, and have the same number.
    pub(crate) conversation: usize,
    pub(crate) dialect: Dialect,
    /// The log's own names for the reply that it follows, and for its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) follows: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) reply_id: Option<String>,
    /// The log has the address and both bodies as they went over the wire.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) is_verbatim: bool,
    /// The body was put together from a framework's own messages, so no provider saw it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) is_rebuilt: bool,
    /// The model may have been offered tools that the body lacks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) lacks_tools: bool,
    /// The ids of calls whose results are errors, where the body has no way to say so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) failed_calls: Vec<String>,
}

/// Its body is not compressed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Response<Body = Vec<u8>> {
    pub status: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, String>,
    pub body: Body,
    #[serde(default, skip_serializing_if = "is_default")]
    pub author: Author,
}

/// Who wrote a response.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Author {
    #[default]
    Provider,
    /// The user played the model, or edited its reply.
    User,
    /// The proxy refused the request or could not send it on. That is never replayed.
    Toolroom,
}

impl Request {
    /// The keys that the body's own fields hold, as for an MCP server, are added to `secrets`.
    pub fn new(route: &Route, method: &str, path: &str, body: &[u8], secrets: &mut Secrets) -> Self {
        add_keys_in(parse(body).unwrap_or_default(), secrets);
        Self {
            host: route.host.id.clone(),
            method: method.to_owned(),
            path: without_keys(path, secrets),
            body: blanked(body, secrets),
            logged: None,
        }
    }

    /// What it asks of a model, if it asks for a reply.
    pub(crate) fn sent(&self) -> Option<SentRequest> {
        match &self.logged {
            Some(logged) if self.path.is_empty() => {
                Some(SentRequest::new(logged.dialect, parse(&self.body)?))
            }
            _ if self.method != "POST" || dialect_of_url(&self.path).0.is_none() => None,
            _ => SentRequest::to(&self.path, parse(&self.body)?).ok(),
        }
    }
}

impl<Body> Request<Body> {
    pub(crate) fn with_body<New>(&self, body: New) -> Request<New> {
        let Self { host, method, path, logged, .. } = self;
        Request {
            host: host.clone(),
            method: method.clone(),
            path: path.clone(),
            body,
            logged: logged.clone(),
        }
    }

    /// Those of its path, which may name something that an earlier response made.
    pub(crate) fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.split('?').next().unwrap_or_default().split('/')
    }
}

impl Response {
    pub fn new<'a>(
        status: u16,
        headers: impl IntoIterator<Item = (&'a str, &'a str)>,
        body: &[u8],
        secrets: &Secrets,
    ) -> Self {
        let headers = headers.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned()));
        let find = |text: &str| {
            Vec::from_iter(secrets.places(text).into_iter().map(|at| (at, secrets.mark.to_owned())))
        };
        Self {
            status,
            headers: headers.filter(|(name, _)| KEPT_HEADERS.contains(&name.as_str())).collect(),
            body: blanked(&rewrite_response(body, find), secrets),
            author: Author::Provider,
        }
    }

    pub fn by(self, author: Author) -> Self {
        Self { author, ..self }
    }

    pub(crate) fn read(&self, dialect: Dialect) -> toolroom_dialect::Response {
        toolroom_dialect::Response::read(dialect, self.status, &self.body, |text| text)
    }
}

impl<Body> Response<Body> {
    pub(crate) fn with_body<New>(&self, body: New) -> Response<New> {
        Response { status: self.status, headers: self.headers.clone(), body, author: self.author }
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

pub(crate) fn parse(body: &[u8]) -> Option<Json> {
    let text = std::str::from_utf8(body).ok()?;
    Json::parse(&mend_surrogates(text.trim_start_matches('\u{feff}'))).ok()
}

/// A body need not be text.
pub(crate) fn blanked(body: &[u8], secrets: &Secrets) -> Vec<u8> {
    let mut out = Vec::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        out.extend_from_slice(secrets.blank(chunk.valid()).as_bytes());
        out.extend_from_slice(chunk.invalid());
    }
    out
}

/// The path and the query of an address.
pub(crate) fn without_keys(address: &str, secrets: &Secrets) -> String {
    let path = match address.split_once("://") {
        Some((scheme, rest)) if !scheme.contains('/') => &rest[rest.find('/').unwrap_or(rest.len())..],
        _ => address,
    };
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let is_harmless = |pair: &&str| !pair.is_empty() && credentials([], &format!("?{pair}")).is_empty();
    let query = Vec::from_iter(query.split('&').filter(is_harmless)).join("&");
    secrets.blank(if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }).into_owned()
}

/// The history and the schemas are the user's data, in which a field may be called `key` and be none.
pub(crate) fn add_keys_in(body: Json, secrets: &mut Secrets) {
    fn add(value: &Json, secrets: &mut Secrets) {
        let fields =
            value.members().iter().filter_map(|(name, field)| Some((name.as_str(), field.as_str()?)));
        let address = value.as_str().filter(|text| text.starts_with("http")).unwrap_or_default();
        credentials(fields, address).iter().for_each(|credential| secrets.add(&credential.value));
        match value {
            Json::Array(items) => items.iter().for_each(|item| add(item, secrets)),
            _ => {
                let is_data = |name: &str| ["properties", "$defs", "input_examples"].contains(&name);
                let inner = value.members().iter().filter(|(name, _)| !is_data(name));
                inner.for_each(|(_, member)| add(member, secrets));
            }
        }
    }
    let parts = Comparable::of(body);
    parts.caller.iter().chain([&parts.rest]).for_each(|value| add(value, secrets));
}
