//! The places where tools can run: a dialect, a host that serves models, or an MCP client.
//!
//! What each host and client refuses or rewrites is dated data with a source, in `data/targets.json`, so
//! a new host is one row there. A target's id is independent of the host id that a connection stores.

mod limit;
mod rewrite;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use toolroom_json::Error;

use crate::catalog::{Dialect, built_in};

pub use limit::{Bound, Limit, Outcome};
pub use rewrite::{ClientChange, Loss, Rewritten, server_name};

/// One place where tools can run. It is stored and sent as its id.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", ts(type = "string", rename = "TargetId"))]
pub struct Target(&'static Row);

/// The three sorts of target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum TargetKind {
    #[default]
    Dialect,
    Host,
    Client,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Row {
    id: String,
    label: String,
    kind: TargetKind,
    /// The dialects whose own rules hold here too.
    like: Vec<Dialect>,
    /// The lint rules that do not hold here, because it is more lenient or has a limit of its own.
    exempt: Vec<String>,
    limits: Vec<Limit>,
    /// It reads a list of tools with MCP's TypeScript SDK, and so has the limits in `data/mcp_sdk_limits.json` too.
    uses_mcp_sdk: bool,
    /// What a client does to a tool before its model sees it.
    rewriting: Option<rewrite::Rewriting>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let dialect = |dialect: Dialect| Row {
        id: dialect.name().to_owned(),
        label: dialect.to_string(),
        like: vec![dialect],
        ..Row::default()
    };
    let mut others: Vec<Row> = built_in(include_str!("../../data/targets.json"));
    for row in others.iter_mut().filter(|row| row.uses_mcp_sdk) {
        let mut shared: Vec<Limit> = built_in(include_str!("../../data/mcp_sdk_limits.json"));
        shared.iter_mut().for_each(|limit| limit.says = limit.says.replace("{client}", &row.label));
        row.limits.splice(..0, shared);
    }
    Dialect::ALL.into_iter().map(dialect).chain(others).collect()
});

impl Target {
    /// The dialects, then the hosts, then the clients.
    pub fn all() -> impl Iterator<Item = Self> {
        ROWS.iter().map(Self)
    }

    /// `targets` without repeats, in the order of [`Self::all`].
    pub fn in_order(targets: &[Self]) -> Vec<Self> {
        Self::all().filter(|target| targets.contains(target)).collect()
    }

    pub fn id(self) -> &'static str {
        &self.0.id
    }

    pub fn label(self) -> &'static str {
        &self.0.label
    }

    pub fn kind(self) -> TargetKind {
        self.0.kind
    }

    /// The dialects whose rules hold here.
    pub fn dialects(self) -> &'static [Dialect] {
        &self.0.like
    }

    pub fn is_exempt_from(self, rule: &str) -> bool {
        self.0.exempt.iter().any(|name| name == rule)
    }

    pub fn uses_mcp_sdk(self) -> bool {
        self.0.uses_mcp_sdk
    }

    pub fn limits(self) -> &'static [Limit] {
        &self.0.limits
    }
}

impl From<Dialect> for Target {
    fn from(dialect: Dialect) -> Self {
        Self::all().find(|target| target.id() == dialect.name()).expect("each dialect has a row")
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self, Error> {
        Self::all().find(|target| target.id() == id).ok_or_else(|| {
            let ids: Vec<_> = Self::all().map(Self::id).collect();
            Error::new(format!("There is no target `{id}`. The targets are {}", ids.join(", ")))
        })
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Target {}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.id())
    }
}

impl Serialize for Target {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.id())
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(feature = "codegen")]
impl schemars::JsonSchema for Target {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": Self::all().map(Self::id).collect::<Vec<_>>()})
    }
}
