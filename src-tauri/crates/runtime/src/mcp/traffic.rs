//! What has passed between Toolroom and one MCP server lately. The Wire pane shows it, with secrets hidden.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::error::Error;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage, ServerNotification};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use rmcp::transport::streamable_http_client::{AuthRequiredError, InsufficientScopeError};
use serde::Serialize;
use serde_json::Value;
use toolroom_model::secret::Secrets;

/// A longer entry is cut short.
const ENTRY_BYTES: usize = 32 << 10;
/// The oldest entries are dropped to stay within these two.
const TOTAL_BYTES: usize = 512 << 10;
const MOST_ENTRIES: usize = 300;

/// One message, or one line that the server printed.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct TrafficEntry {
    /// Counts from 1, and stays the same when older entries are dropped.
    number: usize,
    kind: TrafficKind,
    text: Arc<str>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum TrafficKind {
    Sent,
    Received,
    Stderr,
    /// A line on standard output that is not an MCP message.
    Stray,
}

pub struct Traffic {
    state: Mutex<State>,
    secrets: Mutex<Secrets>,
    changed: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct State {
    entries: VecDeque<TrafficEntry>,
    /// The tools in the server's replies, exactly as it wrote them. rmcp keeps only the fields that it knows.
    tools: Vec<Value>,
    tools_changed: bool,
    challenge: Option<Challenge>,
}

/// A server's refusal of the latest message for want of an OAuth token.
#[derive(Clone)]
pub(super) struct Challenge {
    /// Its `WWW-Authenticate` header, which may name the scopes to ask for.
    pub(super) header: String,
    /// The token was good, and lacked a scope.
    pub(super) wants_more: bool,
}

impl Traffic {
    /// `changed` is called for every entry, so it must be cheap.
    pub(super) fn new(changed: impl Fn() + Send + Sync + 'static) -> Self {
        Self { state: Mutex::default(), secrets: Mutex::new(Secrets::OF_SERVER), changed: Box::new(changed) }
    }

    pub fn entries(&self) -> Vec<TrafficEntry> {
        self.state.lock().entries.iter().cloned().collect()
    }

    /// Whether the server has said that its tools have changed since they were loaded.
    pub fn tools_changed(&self) -> bool {
        self.state.lock().tools_changed
    }

    /// Whether the server refused the latest message for want of an OAuth token.
    pub fn asks_for_sign_in(&self) -> bool {
        self.challenge().is_some()
    }

    pub(super) fn challenge(&self) -> Option<Challenge> {
        self.state.lock().challenge.clone()
    }

    pub(super) fn keep_tools(&self, message: &Value) {
        if let Some(tools) = message["result"]["tools"].as_array() {
            self.state.lock().tools.extend_from_slice(tools);
        }
    }

    pub(super) fn take_tools(&self) -> Vec<Value> {
        std::mem::take(&mut self.state.lock().tools)
    }

    pub(super) fn mark_tools_loaded(&self) {
        self.state.lock().tools_changed = false;
    }

    pub(super) fn add_secret(&self, secret: &str) {
        self.secrets.lock().add(secret);
    }

    pub(super) fn hide_secrets(&self, text: String) -> String {
        self.secrets.lock().blank(text).into_owned()
    }

    pub(super) fn record(&self, kind: TrafficKind, text: &str) {
        let mut text = self.hide_secrets(text.trim_end().to_owned());
        if text.len() > ENTRY_BYTES {
            let length = text.len();
            text.truncate(text.floor_char_boundary(ENTRY_BYTES));
            text += &format!("… ({length} bytes in all)");
        }
        let mut state = self.state.lock();
        let entries = &mut state.entries;
        let number = entries.back().map_or(1, |last| last.number + 1);
        entries.push_back(TrafficEntry { number, kind, text: text.into() });
        while entries.len() > MOST_ENTRIES
            || entries.iter().map(|entry| entry.text.len()).sum::<usize>() > TOTAL_BYTES
        {
            entries.pop_front();
        }
        drop(state);
        (self.changed)();
    }

    fn record_message(&self, kind: TrafficKind, message: &impl Serialize) {
        self.record(kind, &serde_json::to_string(message).unwrap_or_default());
    }
}

/// A transport that records what passes through it.
pub(super) struct Recorded<T> {
    pub(super) transport: T,
    pub(super) traffic: Arc<Traffic>,
    /// False for a process, whose lines are recorded exactly as it wrote them before rmcp reads them.
    pub(super) records_received: bool,
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Recorded<T> {
    type Error = T::Error;

    fn name() -> Cow<'static, str> {
        T::name()
    }

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.traffic.record_message(TrafficKind::Sent, &message);
        let (sending, traffic) = (self.transport.send(message), self.traffic.clone());
        async move {
            let outcome = sending.await;
            traffic.state.lock().challenge = outcome.as_ref().err().and_then(|error| challenge_in(error));
            outcome
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.transport.receive().await?;
        if let ServerJsonRpcMessage::Notification(notice) = &message
            && matches!(notice.notification, ServerNotification::ToolListChangedNotification(_))
        {
            self.traffic.state.lock().tools_changed = true;
            (self.traffic.changed)();
        }
        if self.records_received {
            self.traffic.record_message(TrafficKind::Received, &message);
        }
        Some(message)
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.transport.close()
    }
}

fn challenge_in(error: &(dyn Error + 'static)) -> Option<Challenge> {
    std::iter::successors(Some(error), |&error| error.source()).find_map(|cause| {
        if let Some(lacking) = cause.downcast_ref::<InsufficientScopeError>() {
            return Some(Challenge { header: lacking.www_authenticate_header.clone(), wants_more: true });
        }
        let header = cause.downcast_ref::<AuthRequiredError>()?.www_authenticate_header.clone();
        Some(Challenge { header, wants_more: false })
    })
}
