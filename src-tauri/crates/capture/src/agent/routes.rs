//! The variables that point the SDKs at a proxy, and where the requests for each go from there.
//!
//! Each variable has a path of its own on the proxy, and that path has one upstream. So a request, with its
//! key, can reach only the provider that the agent meant it for.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toolroom_model::catalog;
use toolroom_model::catalog::{Dialect, Host};

/// What an offline agent gets in place of every key.
const PLACEHOLDER_KEY: &str = "toolroom-offline";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Table {
    variables: Vec<Variable>,
    /// The variables for keys, besides each host's own.
    other_keys: Vec<String>,
    /// What a client must be told in order to behave as it does without a proxy.
    settings: BTreeMap<String, String>,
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
    /// Its traffic is in no dialect, so it is redirected only to keep an offline agent offline.
    #[serde(default)]
    offline_only: bool,
    /// The SDK picks an address by region, so the host's own address may not be the one that the agent meant.
    #[serde(default)]
    regional: bool,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/base_urls.json")).expect("the table is valid")
});

/// One variable's way through the proxy.
#[derive(Clone, Debug)]
pub struct Route {
    pub variable: &'static str,
    /// What the variable holds after the proxy's own address.
    pub path: String,
    pub host: &'static Host,
    /// Absent while offline.
    pub upstream: Option<String>,
}

impl Route {
    /// `named` is the user's upstream for one dialect's provider, and `earlier` gives what a variable held before.
    /// A variable whose provider has no one address is redirected only if it was set.
    pub fn online(named: Option<(Dialect, &str)>, earlier: impl Fn(&str) -> Option<String>) -> Vec<Self> {
        let route = |variable: &'static Variable| {
            let route = Self::of(variable).filter(|_| !variable.offline_only)?;
            let named = named
                .filter(|(dialect, _)| dialect.home_host().id == route.host.id)
                .map(|(_, url)| url.to_owned());
            let own =
                Some(route.host.base_url.clone()).filter(|url| !variable.regional && !url.contains('{'));
            let held = || earlier(&variable.name).or_else(|| earlier(variable.overrides.as_ref()?));
            Some(Self { upstream: Some(named.or_else(held).or(own)?), ..route })
        };
        TABLE.variables.iter().filter_map(route).collect()
    }

    pub fn offline() -> Vec<Self> {
        TABLE.variables.iter().filter_map(Self::of).collect()
    }

    fn of(variable: &'static Variable) -> Option<Self> {
        let path = format!("/{}{}", variable.name.to_lowercase().replace('_', "-"), variable.ending);
        Some(Self { variable: &variable.name, path, host: catalog::host(&variable.host)?, upstream: None })
    }

    /// Where a request goes. `rest` is its path and query after this route's own.
    pub fn target(&self, rest: &str) -> Option<String> {
        let is_version = |segment: &str| {
            segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let upstream = self.upstream.as_ref()?.trim_end_matches('/');
        // Some SDKs put the API's version in the path, and others expect it in the address.
        let base = match upstream.rsplit_once('/') {
            Some((base, last))
                if is_version(last) && !base.ends_with('/') && rest.split('/').take(3).any(is_version) =>
            {
                base
            }
            _ => upstream,
        };
        Some(format!("{base}{rest}"))
    }
}

/// The variables to set for an agent, given the proxy's address. `earlier` gives what a variable holds now.
pub fn environment(
    address: &str,
    routes: &[Route],
    earlier: impl Fn(&str) -> Option<String>,
) -> Vec<(String, String)> {
    let mut variables: Vec<_> =
        routes.iter().map(|route| (route.variable.to_owned(), format!("{address}{}", route.path))).collect();
    variables.extend(TABLE.settings.clone().into_iter().filter(|(name, _)| earlier(name).is_none()));
    if routes.iter().all(|route| route.upstream.is_none()) {
        // Each provider's usual variable is always set, so that its SDK starts. Any other is only replaced.
        let is_usual = |host: &&Host| Dialect::ALL.iter().any(|dialect| dialect.home_host().id == host.id);
        let (usual, others): (Vec<_>, Vec<_>) = catalog::hosts().iter().partition(is_usual);
        let others = others.iter().filter_map(|host| host.key_variable.as_ref()).chain(&TABLE.other_keys);
        let keys = usual
            .iter()
            .filter_map(|host| host.key_variable.as_ref())
            .chain(others.filter(|name| earlier(name).is_some()));
        variables
            .extend(keys.map(|name| (name.clone(), PLACEHOLDER_KEY.to_owned())).collect::<BTreeMap<_, _>>());
    }
    if ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].into_iter().any(|name| earlier(name).is_some())
    {
        let exempt =
            earlier("no_proxy").or_else(|| earlier("NO_PROXY")).map(|hosts| hosts + ",").unwrap_or_default();
        variables
            .extend(["NO_PROXY", "no_proxy"].map(|name| (name.to_owned(), format!("{exempt}127.0.0.1"))));
    }
    variables
}
