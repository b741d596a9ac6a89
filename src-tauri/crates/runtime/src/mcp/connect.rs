//! Reaches a server and shakes hands with it, in the 2026-07-28 revision or in an older one.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{AuthClient, StreamableHttpClientTransport, Transport};
use toolroom_json::{Error, bail};

use super::http::HttpClient;
use super::oauth;
use super::process::Process;
use super::traffic::{Recorded, Traffic};
use crate::http::Clients;
use crate::server::{Resolved, Server};

/// A command gets this long to start, on top of its time-out, since `npx` or `uvx` may first download it.
const START_ALLOWANCE: Duration = Duration::from_secs(180);
/// A server that fails gets this long for its last output and its exit status to arrive.
const LAST_OUTPUT: Duration = Duration::from_millis(150);

static CLIENTS: Clients = Clients::with_redirects_within_server();

pub(super) type Service = RunningService<RoleClient, ClientConfig>;

/// Holds requests to a server's time-out, and explains a failure with what its process has written.
pub(super) struct Supervisor {
    pub(super) process: Option<Process>,
    pub(super) traffic: Arc<Traffic>,
    pub(super) timeout: Duration,
    has_timed_out: bool,
    /// False if the user sends credentials in a header, so that signing in would not be the remedy.
    can_sign_in: bool,
}

/// `withheld` names the variables that a command must not get, besides the providers' keys.
pub(super) async fn connect(
    server: &Server,
    resolved: &Resolved,
    withheld: &[String],
    traffic: &Arc<Traffic>,
) -> Result<(Service, Supervisor), Error> {
    let mut supervisor = Supervisor {
        process: None,
        traffic: traffic.clone(),
        timeout: Duration::from_secs(server.timeout_seconds.into()),
        has_timed_out: false,
        can_sign_in: !resolved.variables.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization")),
    };
    let probe = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: None,
    };
    let service = match supervisor.start(server, resolved, withheld, probe).await {
        // An older server may die on the probe, or answer it with an error that names no request.
        Err(_) if !supervisor.has_timed_out && !traffic.asks_for_sign_in() => {
            tracing::info!("An MCP server failed the probe, and is started again with the older handshake");
            supervisor.start(server, resolved, withheld, ClientLifecycleMode::Initialize).await?
        }
        outcome => outcome?,
    };
    Ok((service, supervisor))
}

impl Supervisor {
    async fn start(
        &mut self,
        server: &Server,
        resolved: &Resolved,
        withheld: &[String],
        mode: ClientLifecycleMode,
    ) -> Result<Service, Error> {
        if !server.is_remote() {
            // The process of an earlier attempt may hold a port or a lock that the new one needs.
            self.process = None;
            let (process, (messages, input)) = Process::start(resolved, withheld, &self.traffic).await?;
            self.process = Some(process);
            return self.shake_hands(AsyncRwTransport::new_client(messages, input), mode).await;
        }
        let url = resolved.address()?;
        let client = CLIENTS.reaching(&url).map_err(|failure| Error::new(failure.message))?.clone();
        let client = HttpClient { client, traffic: self.traffic.clone() };
        let config = http_config(&url, resolved)?;
        if !server.signed_in {
            return self.shake_hands(StreamableHttpClientTransport::with_client(client, config), mode).await;
        }
        let client = AuthClient::new(client, oauth::restore(server, url, &self.traffic).await?);
        self.shake_hands(StreamableHttpClientTransport::with_client(client, config), mode).await
    }

    async fn shake_hands(
        &mut self,
        transport: impl Transport<RoleClient> + 'static,
        mode: ClientLifecycleMode,
    ) -> Result<Service, Error> {
        let is_process = self.process.is_some();
        let transport = Recorded { transport, traffic: self.traffic.clone(), records_received: !is_process };
        let own =
            ClientConfig::new(Default::default(), Implementation::new("toolroom", env!("CARGO_PKG_VERSION")))
                .with_protocol_version(ProtocolVersion::V_2025_11_25);
        let timeout = self.timeout + if is_process { START_ALLOWANCE } else { Duration::ZERO };
        self.within(timeout, own.serve_with_lifecycle(transport, mode)).await
    }

    /// Waits for the answer to a request.
    pub(super) async fn answer<T, E: std::error::Error>(
        &mut self,
        request: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Error> {
        self.within(self.timeout, request).await
    }

    async fn within<T, E: std::error::Error>(
        &mut self,
        timeout: Duration,
        request: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Error> {
        let cause = match tokio::time::timeout(timeout, request).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(_)) if self.can_sign_in && self.traffic.asks_for_sign_in() => {
                "The server asks you to sign in".to_owned()
            }
            Ok(Err(error)) => format!("The server failed: {}", root_cause(&error)),
            Err(_) => {
                self.has_timed_out = true;
                format!("The server did not answer in {} s", timeout.as_secs())
            }
        };
        Err(self.explain(cause).await)
    }

    async fn explain(&mut self, mut cause: String) -> Error {
        let (mut exit_code, mut stderr) = (None, String::new());
        if let Some(process) = &mut self.process {
            tokio::time::sleep(LAST_OUTPUT).await;
            if let Some(status) = process.exit_status() {
                (cause, exit_code) = (format!("The server ended with {status}"), status.code());
            }
            process.output.lock().stderr.trim().clone_into(&mut stderr);
        }
        tracing::warn!(exit_code, timed_out = self.has_timed_out, "An MCP server failed");
        let stderr = (!stderr.is_empty()).then(|| format!("Its standard error:\n{stderr}"));
        let lines: Vec<_> = [cause + "."].into_iter().chain(self.stray_output()).chain(stderr).collect();
        let message = self.traffic.hide_secrets(lines.join("\n"));
        tracing::debug!(cause = ?message);
        Error::new(message)
    }

    /// A note on what the process has printed that is not MCP, if there is any.
    pub(super) fn stray_output(&self) -> Option<String> {
        let stray = self.process.as_ref()?.output.lock().stray.trim().to_owned();
        let note = format!("It printed this among its messages, where only MCP belongs:\n{stray}");
        (!stray.is_empty()).then(|| self.traffic.hide_secrets(note))
    }
}

/// rmcp wraps a transport's error in the names of its own types, which say nothing to a user.
fn root_cause(error: &dyn std::error::Error) -> String {
    let root = std::iter::successors(Some(error), |&error| error.source()).last();
    let text = root.map(ToString::to_string).unwrap_or_default();
    text.rsplit_once("] error: ").map_or(&*text, |(_, own)| own).to_owned()
}

fn http_config(url: &Url, server: &Resolved) -> Result<StreamableHttpClientTransportConfig, Error> {
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    for (name, value) in &server.variables {
        let (Ok(header), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            bail!("The header `{name}` holds a character that HTTP does not allow");
        };
        value.set_sensitive(true);
        config.custom_headers.insert(header, value);
    }
    Ok(config)
}
