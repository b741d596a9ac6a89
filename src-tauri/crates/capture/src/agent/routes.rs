//! The variables that point the SDKs at a proxy, and where the requests for each go from there.
//!
//! Each variable has a path of its own on the proxy. A variable hides whatever address the agent would have found for
//! itself, as in a `.env` file, so a request goes to an address that nobody chose only if its key shows that it was meant to.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toolroom_json::{Error, bail};
use toolroom_model::catalog::{self, Dialect, Host};
use toolroom_model::secret::{self, Credential};

/// npm's `AzureOpenAI` reads the first before the second.
pub(super) const OPENAI_VARIABLE: &str = "OPENAI_BASE_URL";
pub(super) const AZURE_VARIABLE: &str = "AZURE_OPENAI_ENDPOINT";
/// The one that AWS's own SDKs read.
pub(super) const BEDROCK_VARIABLE: &str = "AWS_ENDPOINT_URL_BEDROCK_RUNTIME";
/// It begins the `Authorization` header of a request that is signed with IAM keys.
const AWS_SIGNATURE: &str = "AWS4-";
const SIGNED: &str =
    "The request is signed with AWS credentials, and its signature covers the proxy's address";

/// The variables that an agent would have had without Toolroom, less the empty ones.
pub type Variables = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Table {
    variables: Vec<Variable>,
    /// The variables that show that an agent uses a host, or has one of a few other things.
    pub(super) signs: BTreeMap<String, Vec<String>>,
    /// What a client must be told in order to behave as it does without a proxy.
    pub(super) settings: Variables,
    /// What switches off the frameworks' uploads of traces and telemetry, which follow no base URL.
    pub(super) uploads_off: Variables,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variable {
    name: String,
    host: String,
    /// What the SDKs expect the address to end in.
    #[serde(default)]
    ending: String,
    /// A framework reads this variable before that other one.
    overrides: Option<String>,
    /// It is redirected only to keep an offline agent offline.
    #[serde(default)]
    offline_only: bool,
    /// The SDK picks an address by region, so the host's own address may not be the one that the agent meant.
    #[serde(default)]
    regional: bool,
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/base_urls.json")).expect("the table is valid")
});

/// One variable's way through the proxy.
#[derive(Clone, Debug)]
pub struct Route {
    pub variable: &'static str,
    /// What the variable holds after the proxy's own address.
    pub path: String,
    pub host: &'static Host,
    upstream: Upstream,
    /// Where the requests of an Azure client go, if that client would not have read this variable but for Toolroom.
    azure: Option<String>,
    /// The `.env` files that give this variable an address.
    files: Vec<Variables>,
}

#[derive(Clone, Debug, PartialEq)]
enum Upstream {
    Offline,
    /// The user named this address.
    Named(String),
    /// The variable held this address.
    Held(String),
    /// Nobody chose an address, so it is the provider's own, for the provider's own keys.
    Provider,
}

impl Route {
    /// `named` is the user's upstream for one dialect's provider. A variable whose provider has no one address is
    /// redirected only if it was set.
    pub(super) fn online(named: Option<(Dialect, &str)>, earlier: &Variables) -> Vec<Self> {
        let route = |variable: &'static Variable| {
            let route = Self::of(variable).filter(|_| !variable.offline_only)?;
            let named = named.filter(|(dialect, _)| dialect.home_host().id == route.host.id);
            let held = earlier.get(&variable.name).or_else(|| earlier.get(variable.overrides.as_ref()?));
            let upstream = match (named, held) {
                (Some((_, url)), _) => Upstream::Named(url.to_owned()),
                (_, Some(url)) => Upstream::Held(url.clone()),
                _ if variable.regional || route.host.base_url.contains('{') => return None,
                _ => Upstream::Provider,
            };
            let endpoint =
                earlier.get(AZURE_VARIABLE).filter(|_| route.variable == OPENAI_VARIABLE && held.is_none());
            let azure = endpoint.map(|endpoint| format!("{}/openai", endpoint.trim_end_matches('/')));
            Some(Self { upstream, azure, ..route })
        };
        TABLE.variables.iter().filter_map(route).collect()
    }

    pub fn offline() -> Vec<Self> {
        TABLE.variables.iter().filter_map(Self::of).collect()
    }

    fn of(variable: &'static Variable) -> Option<Self> {
        let path = format!("/{}{}", variable.name.to_lowercase().replace('_', "-"), variable.ending);
        let host = catalog::host(&variable.host)?;
        Some(Self {
            variable: &variable.name,
            path,
            host,
            upstream: Upstream::Offline,
            azure: None,
            files: Vec::new(),
        })
    }

    pub(super) fn with_files(self, files: &[Variables]) -> Self {
        let is_address = |url: &String| url.starts_with("http") && !url.contains('$');
        let files =
            files.iter().filter(|file| file.get(self.variable).is_some_and(is_address)).cloned().collect();
        Self { files, ..self }
    }

    pub(super) fn is_offline(&self) -> bool {
        self.upstream == Upstream::Offline
    }

    pub(super) fn is_named(&self) -> bool {
        matches!(self.upstream, Upstream::Named(_))
    }

    /// The address that its variable held, if requests go there.
    pub(super) fn held(&self) -> Option<&str> {
        if let Upstream::Held(url) = &self.upstream { Some(url) } else { None }
    }

    pub(super) fn is_bedrock(&self) -> bool {
        self.host.id.starts_with("bedrock")
    }

    /// Where a request goes, or why it goes nowhere. `rest` is its path and query after this route's own.
    pub fn target(&self, rest: &str, credentials: &[Credential]) -> Result<String, Error> {
        let upstream = match (&self.upstream, &self.azure) {
            (Upstream::Offline, _) => {
                bail!(
                    "Toolroom is offline, and answers only the requests for a model's reply that it can read"
                )
            }
            (_, Some(azure)) if is_for_azure(rest, credentials) => azure,
            (Upstream::Named(url) | Upstream::Held(url), _) => url,
            (Upstream::Provider, _) => match self.address_beside(credentials) {
                Some(url) => url,
                None => self.check_issuer(credentials).map(|()| &self.host.base_url)?,
            },
        };
        if is_signed(credentials) && is_at_aws(upstream) {
            bail!(
                "{SIGNED}, so AWS would refuse it. Toolroom cannot record such a request. Run the agent without {}, \
                 and import its log, or answer it offline or with “Play the model”",
                self.variable
            );
        }
        Ok(joined(upstream.trim_end_matches('/'), rest))
    }

    /// What the user should know of a request that goes on, and may well be refused there.
    pub fn caution(credentials: &[Credential]) -> Option<String> {
        is_signed(credentials).then(|| format!("{SIGNED}. A server that checks signatures will refuse it."))
    }

    /// The address in the `.env` file that holds the request's keys. They show that the agent has loaded that file.
    fn address_beside(&self, credentials: &[Credential]) -> Option<&String> {
        let keys = passed_keys(credentials);
        let holds_all =
            |file: &&Variables| keys.iter().all(|key| file.values().any(|value| *value == key.value));
        let mut addresses = self.files.iter().filter(holds_all).filter_map(|file| file.get(self.variable));
        addresses.next().filter(|first| !keys.is_empty() && addresses.all(|other| other == *first))
    }

    /// A request without a key is refused too, since its words were meant for some other server.
    fn check_issuer(&self, credentials: &[Credential]) -> Result<(), Error> {
        let keys = passed_keys(credentials);
        let provider = &self.host.label;
        let mut issuers = keys.iter().map(|key| (&key.name, secret::issuer(&key.value)));
        let fault = match issuers.find(|(_, issuer)| issuer.is_none_or(|host| host.id != self.host.id)) {
            Some((name, Some(issuer))) => format!("the key in `{name}` is {}'s", issuer.label),
            Some((name, None)) => format!("the key in `{name}` is not recognisably {provider}'s"),
            None if keys.is_empty() => "it has no key".to_owned(),
            None => return Ok(()),
        };
        let flag = match self.host.dialects[0] {
            dialect if dialect.home_host().id == Dialect::COMPATIBLE.home_host().id => String::new(),
            dialect => format!(" --dialect {}", dialect.name()),
        };
        bail!(
            "Toolroom did not send this request to {provider}, because {fault}. Name the server that it is meant \
             for: give `toolroom record` the option `--upstream URL{flag}`, or in the window press “Variables…” and \
             then “Send one provider's requests to another server”"
        )
    }
}

/// A cookie for the proxy's address came from the upstream, and a proxy's own header is not passed on.
fn passed_keys(credentials: &[Credential]) -> Vec<&Credential> {
    credentials.iter().filter(|one| !["cookie", "proxy-authorization"].contains(&&*one.name)).collect()
}

fn is_signed(credentials: &[Credential]) -> bool {
    credentials.iter().any(|one| one.name == "authorization" && one.value.starts_with(AWS_SIGNATURE))
}

fn is_for_azure(rest: &str, credentials: &[Credential]) -> bool {
    rest.split(['?', '&']).skip(1).any(|pair| pair.starts_with("api-version="))
        && (rest.starts_with("/deployments/") || credentials.iter().any(|one| one.name == "api-key"))
}

/// Some SDKs put the API's version in the path, and others expect it in the address.
fn joined(upstream: &str, rest: &str) -> String {
    let is_version = |segment: &str| {
        segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    match upstream.rsplit_once('/') {
        Some((base, last))
            if is_version(last) && !base.ends_with('/') && rest.split('/').take(3).any(is_version) =>
        {
            format!("{base}{rest}")
        }
        _ => format!("{upstream}{rest}"),
    }
}

/// Whether an address is one of AWS's own.
pub(super) fn is_at_aws(url: &str) -> bool {
    let host =
        url.split('/').nth(2).and_then(|authority| authority.split([':', '?']).next()).unwrap_or_default();
    [".amazonaws.com", ".amazonaws.com.cn", ".api.aws"].iter().any(|end| host.to_lowercase().ends_with(end))
}
