//! One attempt at one HTTP request: the key, the limits on time and size, and errors in plain words.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use reqwest::header::HeaderValue;
use reqwest::{Method, Response, Url};
use toolroom_dialect::{Endpoint, Failure};
use toolroom_json::limits;

use super::retry::FailedAttempt;
use super::{Clients, failure};
use crate::connection::Connection;
use crate::keys::Key;

static CLIENTS: Clients = Clients::without_redirects();

/// Sends requests through one connection, whose key it has fetched.
pub(super) struct Sender {
    pub(super) key: Key,
    /// How long the server may go without making progress.
    pub(super) timeout: Duration,
}

impl Sender {
    pub(super) async fn new(connection: &Connection) -> Result<Self, Failure> {
        connection.check().map_err(failure)?;
        Ok(Self {
            key: Key::of(connection).await.map_err(failure)?,
            timeout: Duration::from_secs(connection.timeout_seconds.into()),
        })
    }

    /// Sends the request once, and returns the response if its status is a success.
    pub(super) async fn attempt(
        &self,
        method: Method,
        endpoint: &Endpoint,
        body: &str,
    ) -> Result<Response, FailedAttempt> {
        let endpoint = endpoint.clone().with(&self.key.parameters);
        let url = Url::parse(&endpoint.url).map_err(failure)?;
        let mut request = CLIENTS.reaching(&url)?.request(method, url).body(body.to_owned());
        for (name, value) in endpoint.all_headers() {
            request = request.header(name, value);
        }
        if let Some(key) = self.key.reveal() {
            let (name, prefix) = endpoint.key_header;
            let mut value = HeaderValue::from_str(&format!("{prefix}{key}"))
                .map_err(|_| failure("The key holds a line break or a control character"))?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        let started = Instant::now();
        let response = self.with_timeout(request.send()).await?.map_err(|error| {
            tracing::warn!(connected = !error.is_connect(), "A request got no response");
            // Once the connection is made, the server may have the request and may bill for it.
            FailedAttempt::new(describe(&error), error.is_connect())
        })?;
        let status = response.status();
        tracing::info!(status = status.as_u16(), bytes_sent = body.len(), after = ?started.elapsed(), "A response began");
        if status.is_success() {
            return Ok(response);
        }
        let headers = response.headers().clone();
        let body = self.text(response).await.unwrap_or_default();
        Err(FailedAttempt::from_response(Failure::http(status.as_u16(), &body), &headers))
    }

    /// Reads a body that is not a stream. All of it must arrive within the time-out, because some servers
    /// send blank lines for as long as they keep a request waiting.
    pub(super) async fn text(&self, response: Response) -> Result<String, Failure> {
        let bytes: Vec<u8> = self.with_timeout(chunks(response).map_ok(Vec::from).try_concat()).await??;
        Ok(self.key.hide_in(String::from_utf8_lossy(&bytes).into_owned()))
    }

    async fn with_timeout<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        tokio::time::timeout(self.timeout, work).await.map_err(|_| self.timed_out())
    }

    pub(super) fn timed_out(&self) -> Failure {
        let seconds = self.timeout.as_secs();
        tracing::warn!(seconds, "A request timed out");
        failure(format!("The server was silent for {seconds} s, not counting pings"))
    }
}

/// The body of a response as it arrives, up to the limit on a reply's size.
pub(crate) fn chunks(response: Response) -> impl Stream<Item = Result<Bytes, Failure>> {
    futures_util::stream::try_unfold((response, 0), |(mut response, size)| async move {
        let Some(chunk) = response.chunk().await.map_err(|error| describe(&error))? else { return Ok(None) };
        let size = size + chunk.len();
        limits::check_size("The reply", size, limits::REPLY_BYTES).map_err(failure)?;
        Ok(Some((chunk, (response, size))))
    })
}

/// Names the root cause, which reqwest's own message leaves out.
pub(crate) fn describe(error: &reqwest::Error) -> Failure {
    let root = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source()).last();
    let what = match error.url() {
        Some(url) if error.is_connect() => format!("Cannot reach {}", url.authority()),
        _ => "The connection broke off".to_owned(),
    };
    failure(format!("{what}: {}", root.map(ToString::to_string).unwrap_or_default()))
}
