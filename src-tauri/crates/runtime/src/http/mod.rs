//! Talks to providers. It sends the encoded bytes as they are, follows no redirect, and uses no proxy
//! for this machine.

mod clients;
mod events;
mod retry;
mod sender;

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use sender::Sender;
use toolroom_dialect::{Counting, Failure, Framing, ModelPage};
use toolroom_model::conversation::Reply;
use toolroom_model::request::Request;
use toolroom_tokens::Probe;
use tracing::Instrument;

use crate::connection::Connection;

pub(crate) use clients::Clients;
pub use events::decode_saved;
pub use retry::Retry;
pub(crate) use sender::{chunks, describe};

/// A server that never stops giving pages is cut short here.
const MOST_PAGES: usize = 100;
/// How many counts are asked for together.
const CONCURRENT_COUNTS: usize = 4;
/// How often a stream is looked at to see whether its reply still grows.
const STALL_CHECK: Duration = Duration::from_millis(500);

/// The progress of a request that is under way, which the window or the terminal can show.
pub struct RequestProgress {
    stream: Mutex<Option<toolroom_dialect::Stream>>,
    retry: Mutex<Option<Retry>>,
    may_be_billed: Mutex<bool>,
    changed: Box<dyn Fn() + Send + Sync>,
}

impl RequestProgress {
    /// `changed` is called for every event, so it must be cheap.
    pub fn new(changed: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            stream: Mutex::default(),
            retry: Mutex::default(),
            may_be_billed: Mutex::default(),
            changed: Box::new(changed),
        }
    }

    pub fn so_far(&self) -> Reply {
        self.stream.lock().as_ref().map(toolroom_dialect::Stream::so_far).unwrap_or_default()
    }

    pub fn retry(&self) -> Option<Retry> {
        self.retry.lock().clone()
    }

    /// Whether a request that has ended reached a server that did not refuse it.
    pub(crate) fn may_be_billed(&self) -> bool {
        *self.may_be_billed.lock()
    }

    /// Finishes once the reply has not grown for `timeout`. It watches the reply and not the socket, because
    /// a server that is stuck can go on sending pings, comments and empty deltas for ever.
    async fn stalled(&self, timeout: Duration) {
        let (mut seen, mut since) = (self.so_far(), Instant::now());
        while since.elapsed() < timeout {
            tokio::time::sleep(STALL_CHECK).await;
            let now = self.so_far();
            if now != seen {
                (seen, since) = (now, Instant::now());
            }
        }
    }
}

/// Sends one request and reads its reply. Dropping the future stops it.
pub async fn send(
    connection: &Connection,
    request: Request<'_>,
    progress: &RequestProgress,
) -> Result<Reply, Failure> {
    let (setup, encoded) = (request.setup, toolroom_lint::encode(&request));
    let exchange = async {
        let sender = Sender::new(connection).await?;
        let endpoint = connection.address(&setup.provider).endpoint(setup, &encoded);
        let response = retry::with_retries(connection.dialect, progress, || {
            sender.attempt(Method::POST, &endpoint, &encoded.body)
        })
        .await?;
        let content_type = response.headers().get(CONTENT_TYPE);
        let dialect = connection.dialect;
        let Some(framing) = content_type.and_then(|named| Framing::named(named.as_bytes())) else {
            return toolroom_dialect::decode(dialect, &sender.text(response).await?);
        };
        let streamed = events::read(sender::chunks(response), framing, dialect, &sender.key, progress);
        tokio::select! {
            reply = streamed => reply,
            () = progress.stalled(sender.timeout) => Err(sender.timed_out()),
        }
    };
    let span = tracing::info_span!("request", dialect = connection.dialect.name(), host = connection.host);
    let outcome = exchange.instrument(span.clone()).await;
    span.in_scope(|| log_outcome(&outcome));
    let mut reply = outcome.map_err(|failure| failure.blame(&request, &encoded))?;
    reply.origin = Some(setup.provider.clone());
    Ok(reply)
}

fn log_outcome(outcome: &Result<Reply, Failure>) {
    match outcome {
        Ok(reply) => tracing::info!(stop = ?reply.stop, calls = reply.calls().count(), "A reply arrived"),
        Err(failure) => {
            tracing::warn!(status = failure.status, "A request failed");
            // A provider's message can quote the user's text.
            tracing::debug!(cause = ?failure.message);
        }
    }
}

/// Asks a count endpoint for each of `probes`, a few at a time, and gives each answer to `learn`.
pub(crate) async fn count(
    connection: &Connection,
    probes: &[Probe],
    mut learn: impl FnMut(&Probe, u32),
) -> Result<(), Failure> {
    let (sender, provider) = (Sender::new(connection).await?, connection.provider());
    let ask = async |probe: &Probe| {
        let (endpoint, progress) =
            (connection.address(&provider).counting(&probe.counting), RequestProgress::new(|| ()));
        let attempt = || sender.attempt(Method::POST, &endpoint, &probe.counting.body);
        Counting::read(
            &sender.text(retry::with_retries(connection.dialect, &progress, attempt).await?).await?,
        )
    };
    for batch in probes.chunks(CONCURRENT_COUNTS) {
        let answers = futures_util::future::join_all(batch.iter().map(&ask).collect::<Vec<_>>()).await;
        for (probe, answer) in batch.iter().zip(answers) {
            learn(probe, answer?);
        }
    }
    Ok(())
}

/// Lists the models on all of the server's pages. It returns `None` if the server has no such list.
pub async fn list_models(connection: &Connection) -> Result<Option<Vec<String>>, Failure> {
    let (sender, provider) = (Sender::new(connection).await?, connection.provider());
    let (mut ids, mut next) = (Vec::new(), None::<String>);
    for _ in 0..MOST_PAGES {
        let Some(endpoint) = connection.address(&provider).model_list(next.as_deref()) else {
            return Ok(None);
        };
        let response = match sender.attempt(Method::GET, &endpoint, "").await.map_err(|failed| failed.failure)
        {
            // Many compatible servers have only the route that replies.
            Err(Failure { status: Some(404 | 405 | 501), .. }) if next.is_none() => return Ok(None),
            outcome => outcome?,
        };
        let page = ModelPage::parse(&sender.text(response).await?)?;
        ids.extend(page.ids);
        next = page.next;
        if next.is_none() {
            return Ok(Some(ids));
        }
    }
    Err(failure(format!("The list of models has not ended after {MOST_PAGES} pages")))
}

fn failure(message: impl ToString) -> Failure {
    Failure::new(message.to_string(), "")
}
