//! Signs in to an MCP server with OAuth. rmcp does the discovery, the registration, PKCE and the refreshing.
//! This module gives it the keychain to keep tokens in, and receives the browser's redirect.

use std::error::Error as _;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use rmcp::transport::auth::OAuthClientConfig;
use rmcp::transport::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
    StoredCredentials,
};
use serde_json::Value;
use toolroom_json::{Error, bail};

use super::redirect::RedirectListener;
use super::traffic::Traffic;
use crate::keys;
use crate::server::{Secrets, Server};

/// How long the user has for the sign-in page.
const SIGN_IN_TIME: Duration = Duration::from_secs(600);

/// A sign-in that is waiting for the user to visit its page.
pub struct SignIn {
    session: AuthorizationSession,
    page: Url,
    listener: RedirectListener,
    traffic: Arc<Traffic>,
}

impl SignIn {
    /// Finds the server's authorization server, and registers Toolroom with it.
    pub async fn begin(server: &Server, typed: &Secrets, traffic: &Arc<Traffic>) -> Result<Self, Error> {
        if !server.is_remote() || !server.is_allowed() {
            bail!("You can sign in only to a server at an address that you have allowed");
        }
        let resolved = server.resolve(typed).await?;
        resolved.secrets.iter().for_each(|secret| traffic.add_secret(secret));
        // Without a keychain, it is kinder to fail before the user has typed a password.
        keys::fetch(&server.token_entry()).await.map_err(|why| why.within("The tokens could not be kept"))?;
        let failed = |error| explain(&error, traffic);
        let store = KeychainStore::new(server, &resolved.address()?, traffic);
        let mut manager = manager(resolved.address()?, &store).await?;
        let challenge = traffic.challenge();
        let header = challenge.as_ref().map(|challenge| &*challenge.header);
        manager.set_metadata(manager.resolve_metadata_from_challenge(header).await.map_err(failed)?.metadata);
        // Only what the server has asked for. A new token replaces the old one, so it keeps that one's scopes.
        let mut scopes = manager.select_initial_scopes(&[]).await;
        if challenge.is_some_and(|challenge| challenge.wants_more) {
            let stored = store.load().await.map_err(failed)?;
            scopes.extend(stored.map(|stored| stored.granted_scopes).unwrap_or_default());
            scopes.sort();
            scopes.dedup();
        }
        let listener = RedirectListener::bind().await?;
        // rmcp would register by itself, but would not keep the secret that a refresh needs.
        let wanted: Vec<_> = scopes.iter().map(String::as_str).collect();
        let client =
            manager.register_client("Toolroom", listener.address.as_str(), &wanted).await.map_err(failed)?;
        client.client_secret.iter().for_each(|secret| traffic.add_secret(secret));
        manager.set_credential_store(KeychainStore { client_secret: client.client_secret.clone(), ..store });
        let mut request = AuthorizationRequest::new(listener.address.as_str())
            .with_preregistered_client(client.client_id)
            .with_initial_scope_selection()
            .with_scopes(scopes);
        request.client_secret = client.client_secret;
        let session =
            AuthorizationSession::new(manager, request).await.map_err(|(_, error)| failed(error))?;
        // The page is opened in the user's browser, where any other kind of address could start a program.
        let page = Url::parse(session.get_authorization_url()).ok();
        let Some(page) = page.filter(|page| matches!(page.scheme(), "http" | "https")) else {
            bail!("The server's sign-in page is not a web address")
        };
        Ok(Self { session, page, listener, traffic: traffic.clone() })
    }

    /// The page that the user must open in a browser.
    pub fn page(&self) -> &str {
        self.page.as_str()
    }

    /// Waits for the browser to come back, and puts the tokens in the keychain.
    pub async fn finish(self) -> Result<(), Error> {
        let state = parameter(&self.page, "state");
        let is_ours = |redirect: &Url| parameter(redirect, "state") == state;
        let Ok(redirect) = tokio::time::timeout(SIGN_IN_TIME, self.listener.receive(is_ours)).await else {
            bail!("The sign-in was not finished in {} minutes", SIGN_IN_TIME.as_secs() / 60)
        };
        let redirect = redirect?;
        if let Some(error) = parameter(&redirect, "error") {
            bail!("The sign-in was refused: {}", parameter(&redirect, "error_description").unwrap_or(error));
        }
        let exchanged = self.session.handle_callback_url(redirect.as_str()).await;
        tracing::info!(worked = exchanged.is_ok(), "A sign-in to an MCP server ended");
        exchanged.map(drop).map_err(|error| explain(&error, &self.traffic))
    }
}

/// A manager with the tokens of an earlier sign-in, which it refreshes when they expire.
pub(super) async fn restore(
    server: &Server,
    url: Url,
    traffic: &Arc<Traffic>,
) -> Result<AuthorizationManager, Error> {
    let failed = |error| explain(&error, traffic);
    let mut store = KeychainStore::new(server, &url, traffic);
    let stored = store.read().await.map_err(failed)?;
    store.client_secret = stored["client_secret"].as_str().map(str::to_owned);
    let mut manager = manager(url.clone(), &store).await?;
    if manager.initialize_from_store().await.map_err(failed)?
        && let Some((id, secret)) = stored["client_id"].as_str().zip(store.client_secret)
    {
        manager
            .configure_client(OAuthClientConfig::new(id, url).with_client_secret(secret))
            .map_err(failed)?;
    }
    Ok(manager)
}

/// A server's metadata may name private addresses only if the server is inside the user's network itself.
async fn manager(url: Url, store: &KeychainStore) -> Result<AuthorizationManager, Error> {
    let place =
        format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(0));
    let found = tokio::net::lookup_host(place).await;
    let made = match found.is_ok_and(|mut addresses| addresses.any(|address| is_internal(address.ip()))) {
        true => AuthorizationManager::new_allowing_private_addresses(url).await,
        false => AuthorizationManager::new(url).await,
    };
    let mut manager = made.map_err(|error| explain(&error, &store.traffic))?;
    manager.set_credential_store(store.clone());
    Ok(manager)
}

fn is_internal(address: IpAddr) -> bool {
    match address.to_canonical() {
        // VPNs such as Tailscale use 100.64.0.0/10.
        IpAddr::V4(v4) => v4.is_loopback() || v4.is_private() || matches!(v4.octets(), [100, 64..=127, ..]),
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local(),
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn explain(error: &AuthError, traffic: &Traffic) -> Error {
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let detail = match (error, root) {
        (AuthError::RegistrationFailed(why), _) => format!(
            "{why}. If this server takes only apps that it already knows, send a token in an Authorization header"
        ),
        (_, Some(root)) => format!("{error}: {root}"),
        (_, None) => error.to_string(),
    };
    Error::new(traffic.hide_secrets(format!("Toolroom could not sign in. {detail}")))
}

/// Keeps a server's credentials in one entry of the keychain.
#[derive(Clone)]
struct KeychainStore {
    entry: String,
    /// Stored with the tokens, so that they never go to another address.
    address: String,
    /// What the registration gave, if anything. It is stored with the tokens.
    client_secret: Option<String>,
    traffic: Arc<Traffic>,
}

impl KeychainStore {
    fn new(server: &Server, url: &Url, traffic: &Arc<Traffic>) -> Self {
        let address = format!("{}{}", url.origin().ascii_serialization(), url.path());
        Self { entry: server.token_entry(), address, client_secret: None, traffic: traffic.clone() }
    }

    /// An entry that cannot be read is as good as none, since signing in again replaces it.
    async fn read(&self) -> Result<Value, AuthError> {
        let stored = keys::fetch(&self.entry).await.map_err(store_error)?;
        let credentials: Option<Value> = stored.and_then(|text| serde_json::from_str(&text).ok());
        let credentials = credentials.filter(|stored| stored["address"] == self.address).unwrap_or_default();
        self.hide_tokens(&credentials);
        Ok(credentials)
    }

    /// A server may quote a token in an error or a result.
    fn hide_tokens(&self, credentials: &Value) {
        let tokens =
            ["access_token", "refresh_token"].map(|name| credentials["token_response"][name].as_str());
        for token in tokens.into_iter().chain([credentials["client_secret"].as_str()]).flatten() {
            self.traffic.add_secret(token);
        }
    }
}

fn store_error(cause: impl ToString) -> AuthError {
    AuthError::CredentialStoreError(cause.to_string())
}

#[async_trait::async_trait]
impl CredentialStore for KeychainStore {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(serde_json::from_value(self.read().await?).ok())
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let mut credentials = serde_json::to_value(credentials).map_err(store_error)?;
        credentials["address"] = self.address.as_str().into();
        credentials["client_secret"] = self.client_secret.as_deref().into();
        self.hide_tokens(&credentials);
        keys::store(&self.entry, credentials.to_string()).await.map_err(store_error)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        keys::forget(&self.entry).await.map_err(store_error)
    }
}
