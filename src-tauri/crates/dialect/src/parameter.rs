//! The headers and query parameters that the user adds to every request of a connection.

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail};
use toolroom_model::secret::carries_secret;

use crate::endpoint::{Endpoint, segment};

/// One header or query parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct HttpParameter {
    pub place: HttpPlace,
    pub name: String,
    /// A secret's value is in the keychain, and is here only on its way there or to the server.
    pub value: String,
    #[serde(default)]
    pub secret: bool,
}

/// Where in a request a parameter goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum HttpPlace {
    Header,
    Query,
}

impl HttpParameter {
    /// No message quotes the value, nor a name that is malformed, since either may be a secret.
    pub fn check(&self) -> Result<(), Error> {
        let Self { place, name, value, secret } = self;
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.$".contains(c)) {
            bail!("A header or a query parameter needs a name of letters, digits, `-`, `_` and `.`");
        }
        let is_framing =
            ["host", "content-length", "content-type", "transfer-encoding"].contains(&&*name.to_lowercase());
        if *place == HttpPlace::Header && is_framing {
            bail!("Toolroom sets the header `{name}` itself");
        }
        if value.contains(char::is_control) {
            bail!("The value of `{name}` holds a line break or a control character");
        }
        if !secret && carries_secret(name) {
            bail!("`{name}` looks like a secret. Mark it as one, so that it is kept in the keychain");
        }
        Ok(())
    }
}

impl Endpoint {
    /// A header replaces the dialect's own of that name, except that the user's betas join those that a request needs.
    pub fn with(mut self, parameters: &[HttpParameter]) -> Self {
        for HttpParameter { place, name, value, .. } in parameters {
            if *place == HttpPlace::Query {
                let separator = if self.url.contains('?') { '&' } else { '?' };
                self.url += &format!("{separator}{name}={}", segment(value));
                continue;
            }
            let own = self.headers.extract_if(.., |(own, _)| own.eq_ignore_ascii_case(name));
            let betas: Vec<_> =
                own.filter(|(own, _)| own.ends_with("-beta")).map(|(_, betas)| betas).collect();
            self.added_headers.push((name.clone(), [betas, vec![value.clone()]].concat().join(",")));
        }
        self
    }
}
