//! The server that an exported program talks to, when that is not the dialect's own host.

use minijinja::{Value, context};
use toolroom_dialect::Endpoint;
use toolroom_model::catalog::Host;

/// A connection, as far as a program needs to know it. The key itself is never part of a program.
#[derive(Clone)]
pub struct Server {
    pub base_url: String,
    /// The environment variable from which the program reads the key, if the server needs one.
    pub key_variable: Option<String>,
    /// The secret is a bearer token, not an API key.
    pub token: bool,
}

impl Server {
    pub(super) fn address(&self) -> &str {
        self.base_url.trim_end_matches('/')
    }

    /// Whether an SDK would reach it without being told anything.
    pub(super) fn is(&self, host: &Host) -> bool {
        self.address() == host.base_url && self.key_variable == host.key_variable && !self.token
    }

    /// Some SDKs take the address in two parts: its last segment as the API's version, and the root before that.
    pub(super) fn sdk_context(&self, endpoint: &Endpoint) -> Value {
        let address = self.address();
        let (root, version) =
            address.rsplit_once('/').filter(|(root, _)| !root.ends_with('/')).unwrap_or((address, ""));
        context! {
            address,
            root,
            version,
            key_variable => self.key_variable.as_deref(),
            bearer => endpoint.key_header.0 == "authorization",
        }
    }
}
