//! The requests that Toolroom makes of an MCP server: listing its tools, and calling one.

use std::sync::Arc;

use rmcp::model::{CallToolRequestParams, CallToolResult, ClientRequest, ContentBlock, SubscriptionFilter};
use rmcp::service::ServiceError;
use serde_json::json;
use toolroom_formats::import::import;
use toolroom_json::{Error, bail, limits};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Image, Outcome, Tool};
use toolroom_schema::arguments;
use toolroom_tokens::{Counter, Kind};

use super::connect::{Service, Supervisor, connect};
use super::traffic::Traffic;
use crate::server::{Instructions, Secrets, Server};
use crate::settings::Preferences;

const MOST_PAGES: usize = 1000;

/// Toolroom's dealings with one server, which stays running between calls.
pub struct Session {
    /// Empty before the first request, and after a failure.
    client: tokio::sync::Mutex<Option<Client>>,
    pub traffic: Arc<Traffic>,
}

/// What a server says of itself and its tools.
pub struct Listing {
    pub(crate) name: String,
    pub revision: String,
    pub instructions: String,
    pub tools: Vec<Arc<Tool>>,
    /// What the user should know about how the tools were read.
    pub notes: Vec<String>,
}

/// A server's instructions with what they would cost as the system prompt on `setup`'s model, unless it has none.
pub fn count_instructions(text: &str, setup: &Setup) -> Option<Instructions> {
    let text = Some(text.trim()).filter(|text| !text.is_empty())?;
    let mut setup = setup.clone();
    (setup.system, setup.tools) = (text.into(), Vec::new());
    let tokens = Counter::default().count(&Request { setup: &setup, steps: &[] }).of(&[Kind::System]);
    Some(Instructions {
        text: text.to_owned(),
        tokens: tokens.try_into().unwrap_or_default(),
        model: setup.model,
    })
}

impl Session {
    /// `changed` is called whenever there is new traffic.
    pub fn new(changed: impl Fn() + Send + Sync + 'static) -> Self {
        Self { client: Default::default(), traffic: Arc::new(Traffic::new(changed)) }
    }

    /// Starts the server, and lists its tools. Secrets that are not in `typed` come from the keychain.
    pub async fn load(
        &self,
        server: &Server,
        typed: &Secrets,
        preferences: &Preferences,
    ) -> Result<Listing, Error> {
        let mut kept = self.client.lock().await;
        let (client, listing) = Client::start(server, typed, preferences, &self.traffic).await?;
        self.traffic.mark_tools_loaded();
        *kept = Some(client);
        Ok(listing)
    }

    /// Calls a tool, and starts the server first unless it is still running.
    pub async fn call(
        &self,
        server: &Server,
        preferences: &Preferences,
        tool: &str,
        arguments: &str,
    ) -> Result<Answer, Error> {
        // The client is out of the session while it works, so that a failure or Stop ends the server.
        let mut kept = self.client.lock().await;
        let running = match kept.take() {
            Some(mut client) => client.is_running().await.then_some(client),
            None => None,
        };
        let mut client = match running {
            Some(client) => client,
            None => Client::start(server, &Secrets::new(), preferences, &self.traffic).await?.0,
        };
        client.call(tool, arguments).await.inspect(|_| *kept = Some(client))
    }
}

struct Client {
    service: Service,
    supervisor: Supervisor,
}

impl Client {
    async fn start(
        server: &Server,
        typed: &Secrets,
        preferences: &Preferences,
        traffic: &Arc<Traffic>,
    ) -> Result<(Self, Listing), Error> {
        if !server.is_allowed() {
            bail!("`{}` has not been allowed as it now stands. See it under MCP servers", server.name());
        }
        let resolved = server.resolve(typed).await?;
        resolved.secrets.iter().for_each(|secret| traffic.add_secret(secret));
        let (service, supervisor) = connect(server, &resolved, &preferences.key_variables(), traffic).await?;
        let mut client = Self { service, supervisor };
        let listing = client.list().await?;
        client.subscribe_to_changes();
        tracing::info!(
            remote = server.is_remote(),
            tools = listing.tools.len(),
            "An MCP server is connected"
        );
        Ok((client, listing))
    }

    async fn list(&mut self) -> Result<Listing, Error> {
        let Self { service, supervisor } = self;
        supervisor.traffic.take_tools();
        let parsed = supervisor.answer(service.list_all_tools_with_max_pages(MOST_PAGES)).await?.items;
        let listed = match supervisor.traffic.take_tools() {
            written if written.len() == parsed.len() => json!({"tools": written}),
            _ => json!({"tools": parsed}),
        };
        let hide = |text: String| supervisor.traffic.hide_secrets(text);
        let imported =
            if parsed.is_empty() { Default::default() } else { import(&hide(listed.to_string()), None)? };
        let about = service.peer_info();
        let about = about.as_deref();
        Ok(Listing {
            name: about
                .and_then(|about| about.server_info.as_ref())
                .map_or("server", |info| &info.name)
                .to_owned(),
            revision: about.map(|about| about.protocol_version.to_string()).unwrap_or_default(),
            instructions: hide(about.and_then(|about| about.instructions.clone()).unwrap_or_default()),
            tools: imported.project.tools,
            notes: imported.notes.into_iter().chain(supervisor.stray_output()).collect(),
        })
    }

    fn has_handshake(&self) -> bool {
        self.service.peer_info().is_none_or(|about| about.protocol_version.has_initialize())
    }

    /// From 2026-07-28 on, a server tells only those who ask that its tools have changed. The traffic notices
    /// the notifications as they pass, so they are only drained here.
    fn subscribe_to_changes(&self) {
        let announces =
            self.service.peer_info().and_then(|about| about.capabilities.tools.as_ref()?.list_changed);
        if self.has_handshake() || announces != Some(true) {
            return;
        }
        let (peer, mut filter) = (self.service.peer().clone(), SubscriptionFilter::new());
        filter.tools_list_changed = Some(true);
        tokio::spawn(async move {
            let Ok(mut subscription) = peer.listen(filter).await else { return };
            while let Ok(Some(_)) = subscription.next().await {}
        });
    }

    /// A call is never sent twice, since it may have had its effect. So this is found out beforehand.
    async fn is_running(&mut self) -> bool {
        if self.service.is_transport_closed() {
            return false;
        }
        if let Some(process) = &mut self.supervisor.process {
            return process.exit_status().is_none();
        }
        // A server at an address may have been restarted, and have forgotten the handshake.
        let ping = ClientRequest::PingRequest(Default::default());
        !self.has_handshake() || self.supervisor.answer(self.service.send_request(ping)).await.is_ok()
    }

    /// An error that the server gives for the call becomes an error result.
    async fn call(&mut self, name: &str, given: &str) -> Result<Answer, Error> {
        let request =
            CallToolRequestParams::new(name.to_owned()).with_arguments(arguments::exact_object(given)?);
        let calling = async {
            match self.service.call_tool(request).await {
                Err(ServiceError::McpError(error)) => {
                    Ok(CallToolResult::error(vec![ContentBlock::text(error.message)]))
                }
                outcome => outcome,
            }
        };
        let result = self.supervisor.answer(calling).await?;
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in result.content {
            match block {
                ContentBlock::Text(text) => texts.push(text.text),
                ContentBlock::Image(image) => {
                    images.push(Image { media_type: image.mime_type, data: image.data.into() })
                }
                other => texts.push(json!(other).to_string()),
            }
        }
        let structured = result.structured_content.map(|value| value.to_string());
        texts.extend(structured.clone().filter(|_| texts.is_empty()));
        let kept = |text: String| -> Result<Arc<str>, Error> {
            limits::check_size("The result", text.len(), limits::RESULT_BYTES)?;
            Ok(self.supervisor.traffic.hide_secrets(text).into())
        };
        Ok(Answer {
            outcome: if result.is_error == Some(true) { Outcome::Error } else { Outcome::Result },
            text: kept(texts.join("\n"))?,
            images,
            structured: structured.map(kept).transpose()?,
        })
    }
}
