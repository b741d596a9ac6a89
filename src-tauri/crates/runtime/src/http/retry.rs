//! Retries a failure to connect and the statuses that the providers document as transient, with the back-off
//! of their own SDKs. Any other request may have been billed, so it is never sent twice.

use std::fmt;
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::HeaderMap;
use toolroom_dialect::{Failure, Retries};
use toolroom_model::catalog::Dialect;

use super::RequestProgress;

/// OpenAI's SDK gives up on a longer wait, and a person at a window would too.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// A wait before the next attempt.
#[derive(Clone, PartialEq)]
pub struct Retry {
    cause: String,
    attempt: u32,
    attempts: u32,
    until: Instant,
}

impl fmt::Display for Retry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.until.saturating_duration_since(Instant::now()).as_secs_f32().ceil();
        let cause = self.cause.trim_end_matches('.');
        write!(out, "{cause}. Attempt {} of {} in {seconds} s.", self.attempt, self.attempts)
    }
}

/// Why one attempt failed, and whether another is worth making.
pub(super) struct FailedAttempt {
    pub(super) failure: Failure,
    is_retryable: bool,
    /// How long the server asked us to wait.
    retry_after: Option<Duration>,
}

impl From<Failure> for FailedAttempt {
    fn from(failure: Failure) -> Self {
        Self::new(failure, false)
    }
}

impl FailedAttempt {
    pub(super) fn new(failure: Failure, is_retryable: bool) -> Self {
        Self { failure, is_retryable, retry_after: None }
    }

    /// The server may have the request, and has not refused it.
    fn may_be_billed(&self) -> bool {
        self.failure.status.is_none() && !self.is_retryable
    }

    /// Reads what a response with an error status says about trying again.
    pub(super) fn from_response(failure: Failure, headers: &HeaderMap) -> Self {
        let header = |name| headers.get(name)?.to_str().ok();
        let number = |name| header(name)?.parse::<f64>().ok();
        let seconds = number("retry-after-ms")
            .map(|ms| ms / 1000.0)
            .or(number("retry-after"))
            .or_else(|| failure.retry_delay());
        let until_date =
            || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
        let retry_after =
            seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until_date);
        let is_retryable = header("x-should-retry")
            .and_then(|value| value.parse().ok())
            .unwrap_or_else(|| failure.is_transient());
        Self { failure, is_retryable, retry_after }
    }
}

pub(super) async fn with_retries<T, F: Future<Output = Result<T, FailedAttempt>>>(
    dialect: Dialect,
    progress: &RequestProgress,
    attempt: impl Fn() -> F,
) -> Result<T, Failure> {
    let Retries { attempts, first_wait, longest_wait } = toolroom_dialect::retries(dialect);
    let (mut number, mut backoff) = (1, first_wait);
    loop {
        let outcome = attempt().await;
        *progress.may_be_billed.lock() = outcome.as_ref().err().is_none_or(FailedAttempt::may_be_billed);
        let failed = match outcome {
            Ok(response) => return Ok(response),
            Err(failed) => failed,
        };
        let wait = failed.retry_after.unwrap_or_else(|| {
            Duration::from_secs_f64(longest_wait.min(backoff) * (1.0 - 0.25 * fastrand::f64()))
        });
        if !failed.is_retryable || number == attempts || wait > LONGEST_WAIT {
            return Err(failed.failure);
        }
        (number, backoff) = (number + 1, backoff * 2.0);
        tracing::info!(attempt = number, ?wait, "A request will be tried again");
        let until = Instant::now() + wait;
        count_down(progress, Retry { cause: failed.failure.message, attempt: number, attempts, until }).await;
    }
}

/// Waits, and tells the watcher each second so that it can show the time that is left.
async fn count_down(progress: &RequestProgress, retry: Retry) {
    let until = retry.until;
    *progress.retry.lock() = Some(retry);
    while let Some(left) = until.checked_duration_since(Instant::now()) {
        (progress.changed)();
        tokio::time::sleep(left.min(Duration::from_secs(1))).await;
    }
    *progress.retry.lock() = None;
    (progress.changed)();
}
