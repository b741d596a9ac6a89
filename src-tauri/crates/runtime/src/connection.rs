//! A connection: a dialect, an address and where its key is. It is the user's, never a project's.

use reqwest::Url;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toolroom_dialect::{Address, HttpParameter, HttpPlace};
use toolroom_json::{Error, bail};
use toolroom_model::catalog;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::setup::{Provider, Setup};
use toolroom_project::Project;

const COMPATIBLE: &str = "compatible";

/// One server that can reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    /// Names its key in the keychain, and outlasts a rename. Empty until it is saved.
    pub id: String,
    pub name: String,
    pub host: String,
    pub dialect: Dialect,
    pub base_url: String,
    /// Absent means the project's.
    pub model: Option<String>,
    pub key: KeySource,
    /// The secret is an OAuth or Entra token, not an API key.
    pub token: bool,
    pub stream: bool,
    /// How long the server may be silent.
    pub timeout_seconds: u32,
    /// Headers and query parameters for every request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<HttpParameter>,
}

/// Where a connection's key is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "in", rename_all = "camelCase")]
pub enum KeySource {
    None,
    Keychain,
    Environment { variable: String },
}

/// A model to ask. Without one it is the connection's own.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct ModelChoice {
    pub connection: String,
    pub model: Option<String>,
}

impl Connection {
    /// The name of a connection that is not saved.
    pub(crate) const DIRECT: &str = "direct";

    /// A connection to a server that is known only by its dialect and address.
    pub fn direct(dialect: Dialect, base_url: &str, key: KeySource) -> Result<Self, Error> {
        let connection = Self {
            id: String::new(),
            name: Self::DIRECT.to_owned(),
            host: COMPATIBLE.to_owned(),
            dialect,
            base_url: base_url.to_owned(),
            model: None,
            key,
            token: false,
            stream: true,
            timeout_seconds: 300,
            parameters: Vec::new(),
        };
        connection.check().map(|()| connection)
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.name.trim().is_empty() {
            bail!("A connection needs a name");
        }
        if !catalog::host(&self.host).is_some_and(|host| host.dialects.contains(&self.dialect)) {
            bail!("That kind of server does not speak {}", self.dialect);
        }
        check_address(&self.base_url)?;
        let is_name = |name: &str| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && name.starts_with(|c: char| !c.is_ascii_digit())
        };
        if let KeySource::Environment { variable } = &self.key
            && !is_name(variable)
        {
            bail!("Give the name of an environment variable, such as OPENAI_API_KEY, and not the key itself");
        }
        if self.timeout_seconds == 0 {
            bail!("The time-out must be at least a second");
        }
        let mut seen = std::collections::HashSet::new();
        for parameter in &self.parameters {
            parameter.check()?;
            if !seen.insert(self.entry(parameter)) {
                bail!("`{}` is given twice", parameter.name);
            }
        }
        Ok(())
    }

    /// Whether it names no model, and is to a server of the user's own, which would not know a provider's default.
    pub fn needs_model(&self) -> bool {
        self.model.is_none() && catalog::host(&self.host).is_some_and(|host| host.key_variable.is_none())
    }

    /// A compatible server may be a gateway to the project's own model, but a local one has no use for that name.
    pub fn lacks_model(&self) -> bool {
        self.needs_model() && self.host != COMPATIBLE
    }

    /// The same server in `dialect`, if its kind of host is known to speak that too.
    pub fn preferring(&self, dialect: Dialect) -> Self {
        let host = catalog::host(&self.host).filter(|_| self.host != COMPATIBLE);
        let speaks = host.is_some_and(|host| host.dialects.contains(&dialect));
        Self { dialect: if speaks { dialect } else { self.dialect }, ..self.clone() }
    }

    /// False where it cannot have the `model` that an agent asked in `dialect`. A maker has only its own, and a local
    /// server would answer in the name of a provider's model with whatever it has loaded.
    pub fn may_serve(&self, model: &str, dialect: Dialect, models: &Models) -> bool {
        match catalog::host(&self.host) {
            _ if self.host == COMPATIBLE || self.model.as_deref() == Some(model) => true,
            Some(host) if host.key_variable.is_none() => models.find(model).is_none(),
            Some(host) if host.id == self.dialect.home() => {
                self.dialect.suits(model) && (dialect.home() == host.id || models.find(model).is_some())
            }
            _ => true,
        }
    }

    pub fn provider(&self) -> Provider {
        let server = (self.host == COMPATIBLE).then(|| self.id.clone());
        Provider { dialect: self.dialect, host: Some(self.host.clone()), server }
            .with_address_hash(&self.address_hash())
    }

    /// Tells one address from another in a project, and is too short to give the address back.
    fn address_hash(&self) -> String {
        let address = Url::parse(&self.base_url).map_or_else(|_| self.base_url.clone(), String::from);
        Sha256::digest(address.trim_end_matches('/'))[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn address<'a>(&'a self, provider: &'a Provider) -> Address<'a> {
        Address { provider, base_url: &self.base_url, token: self.token }
    }

    /// The project's tools and settings as they go to this server. `model` overrides every other.
    pub fn setup(&self, project: &Project, models: &Models, model: Option<&str>) -> Setup {
        let mut setup = project.setup(models, Some(self.provider()), model.or(self.model.as_deref()));
        setup.stream = self.stream;
        setup
    }

    /// The name in the keychain of a secret parameter's value.
    pub fn entry(&self, parameter: &HttpParameter) -> String {
        match parameter.place {
            HttpPlace::Header => format!("{} header {}", self.id, parameter.name.to_lowercase()),
            HttpPlace::Query => format!("{} query {}", self.id, parameter.name),
        }
    }

    /// The names of all that it keeps in the keychain.
    pub fn entries(&self) -> Vec<String> {
        let secrets = self.parameters.iter().filter(|parameter| parameter.secret);
        let key = (self.key == KeySource::Keychain).then(|| self.id.clone());
        key.into_iter().chain(secrets.map(|parameter| self.entry(parameter))).collect()
    }

    /// Its parameters with a word to replace where each secret would be, for a curl command.
    pub fn shown_parameters(&self) -> Vec<HttpParameter> {
        let shown = |one: &HttpParameter| HttpParameter {
            value: if one.secret { "SECRET".to_owned() } else { one.value.clone() },
            ..one.clone()
        };
        self.parameters.iter().map(shown).collect()
    }

    /// The variable that stands for the key in a curl command.
    pub fn key_variable(&self) -> Option<&str> {
        match &self.key {
            KeySource::None => None,
            KeySource::Environment { variable } => Some(variable),
            KeySource::Keychain => {
                catalog::host(&self.host).and_then(|host| host.key_variable.as_deref()).or(Some("API_KEY"))
            }
        }
    }
}

pub fn check_address(base_url: &str) -> Result<(), Error> {
    if let Some((_, rest)) = base_url.split_once('{') {
        bail!("Replace {{{}}} in the address with your own", rest.split('}').next().unwrap_or_default());
    }
    let Some(url) = Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
        bail!("The address must be like https://host/v1");
    };
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query().is_some()
        || url.fragment().is_some()
    {
        bail!(
            "The address may hold no password and no query: it is shown and stored, and a key must not be. Add a query parameter under More"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use toolroom_model::conversation::Step;
    use toolroom_model::request::Request;

    use super::*;

    #[test]
    fn a_signature_goes_back_only_to_the_address_that_sent_it() {
        let thinking = r#"{"content": [{"type": "thinking", "thinking": "", "signature": "SIG"}]}"#;
        for host in [COMPATIBLE, "anthropic"] {
            let at = |url: &str| Connection {
                id: "mine".to_owned(),
                host: host.to_owned(),
                ..Connection::direct(Dialect::Anthropic, url, KeySource::None).unwrap()
            };
            let goes = |origin: &Provider, url: &str| {
                let mut reply = toolroom_dialect::decode(Dialect::Anthropic, thinking).unwrap();
                reply.origin = Some(origin.clone());
                let setup = at(url).setup(&Project::default(), &Models::with(&[]), None);
                toolroom_lint::encode(&Request { setup: &setup, steps: &[Arc::new(Step::Reply(reply))] })
                    .body
                    .contains("SIG")
            };
            let origin = at("https://one.example/v1").provider();
            assert!(!serde_json::to_string(&origin).unwrap().contains("example"));
            assert!(goes(&origin, "https://ONE.example:443/v1/"));
            assert!(
                !goes(&origin, "https://two.example/v1") && !goes(&origin, "https://one.example/other/v1")
            );
            let without_hash = Provider { server: (host == COMPATIBLE).then(|| "mine".to_owned()), ..origin };
            assert!(goes(&without_hash, "https://one.example/v1"));
        }
    }
}
