//! The one reader of an exchange: an address, the body of a request, and the bytes of its response. Pastes, logs, HAR
//! files and the proxy all read through it.

use bytes::Bytes;
use futures_util::{FutureExt, TryStreamExt};
use toolroom_json::{Error, Json, bail, mend_surrogates};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Reply, Stop};
use toolroom_model::setup::Provider;

use crate::decode::{ALTERNATIVES, has_alternatives};
use crate::reader::{self, ParsedRequest};
use crate::{Delivery, Failure, Framing, Stream, decode, dialect_of_request, dialect_of_url, protocol};

/// A request that someone else has written.
/// It has no `Debug`, because the query of its address may hold a key.
pub struct SentRequest {
    pub dialect: Dialect,
    pub body: Json,
    /// It is empty if it is not known.
    address: String,
}

impl SentRequest {
    /// A request whose dialect is known without its address.
    pub fn new(dialect: Dialect, body: Json) -> Self {
        Self { dialect, body, address: String::new() }
    }

    /// A request to `url`, if that is where some dialect asks a model.
    pub fn to(url: &str, body: Json) -> Result<Self, Error> {
        let (Some(dialect), _) = dialect_of_url(url) else {
            bail!("It is not a request for a model's reply")
        };
        if dialect_of_request(&body).is_none() {
            bail!("It is not a request in {dialect}");
        }
        Ok(Self { dialect, body, address: url.to_owned() })
    }

    /// A request whose address is not known. Its response tells dialects apart better than its own shape does.
    pub fn guessed(body: Json, response: &[u8]) -> Option<Self> {
        let guess = dialect_of_request(&body)?;
        Some(Self::new(dialect_of_response(response, Some(guess)).unwrap_or(guess), body))
    }

    /// All that it holds but its tools. Some dialects name the model only in the address.
    pub fn parse(&self) -> ParsedRequest {
        let mut parsed = reader::read(self.dialect, &self.body);
        parsed.model = parsed.model.or_else(|| dialect_of_url(&self.address).1);
        parsed
    }

    /// How it wants its reply.
    pub fn delivery(&self) -> Delivery {
        (protocol(self.dialect).serve.delivery)(&self.address, &self.body)
    }

    /// It is empty if it is not known, and its query may hold a key.
    pub fn address(&self) -> &str {
        &self.address
    }
}

/// What the whole body of a response came to.
pub struct Response {
    pub outcome: Result<Reply, Failure>,
    /// The id by which a later request may refer to the reply.
    pub id: Option<String>,
    /// It is neither a reply, nor a stream, nor an error.
    pub is_foreign: bool,
    /// What it held, and the reply does not.
    pub notes: Vec<String>,
    dialect: Dialect,
    /// What a stream had brought before it failed.
    arrived: Reply,
}

impl Response {
    /// Reads a JSON body, an event stream or AWS's frames. Each text passes through `blank` first, which can take
    /// secrets out of it.
    pub fn read(dialect: Dialect, status: u16, body: &[u8], blank: impl Fn(String) -> String) -> Self {
        let text = || blank(String::from_utf8_lossy(body).into_owned());
        if !(200..300).contains(&status) {
            return Self::failed(dialect, Failure::http(status, &text()));
        }
        let Some(framing) = Framing::of_body(body) else { return Self::of_json(dialect, &text()) };
        let mut stream = Stream::new(dialect);
        let whole = futures_util::stream::iter([Ok(Bytes::copy_from_slice(body.trim_ascii_start()))]);
        let pushed = framing.events(whole).try_for_each(|data| std::future::ready(stream.push(&blank(data))));
        let pushed = pushed.now_or_never().expect("all of the bytes are at hand");
        let outcome = pushed.and_then(|()| stream.finish());
        let arrived = if outcome.is_ok() { Reply::default() } else { stream.so_far() };
        Self { outcome, id: stream.id(), is_foreign: false, notes: stream.notes(), dialect, arrived }
    }

    pub fn failed(dialect: Dialect, failure: Failure) -> Self {
        Self {
            outcome: Err(failure),
            id: None,
            is_foreign: false,
            notes: Vec::new(),
            dialect,
            arrived: Reply::default(),
        }
    }

    fn of_json(dialect: Dialect, text: &str) -> Self {
        let outcome = decode(dialect, text);
        let json = Json::parse(&mend_surrogates(text)).unwrap_or_default();
        // A body may be the list of a stream's events, of which the first has the id.
        let start = json.first();
        let id = start.any(&["response", "interaction"]).get("id").unwrap_or(&start["id"]);
        Self {
            is_foreign: outcome.is_err() && Failure::in_body(start).is_none(),
            notes: Vec::from_iter(json.items().iter().any(has_alternatives).then(|| ALTERNATIVES.to_owned())),
            id: id.as_str().map(str::to_owned),
            outcome,
            dialect,
            arrived: Reply::default(),
        }
    }

    /// Anything but a whole reply becomes one that failed, with whatever had arrived.
    pub fn into_reply(self) -> Reply {
        self.outcome.unwrap_or_else(|failure| Reply {
            stop: Stop::Failed,
            origin: Some(Provider::speaking(self.dialect)),
            detail: Some(failure.message),
            ..self.arrived
        })
    }
}

/// The dialect in which `body` is a reply that says something. `expected` is tried first.
pub fn dialect_of_response(body: &[u8], expected: Option<Dialect>) -> Option<Dialect> {
    let says_something = |dialect: &Dialect| {
        Response::read(*dialect, 200, body, |text| text).outcome.is_ok_and(|reply| !reply.blocks.is_empty())
    };
    expected.into_iter().chain(Dialect::ALL).find(says_something)
}
