//! Everything in a request but the history: who it is for, the settings and the tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::is_default;

use crate::catalog;
use crate::catalog::{Dialect, Feature, Host, Model, Models};
use crate::tool::Tool;

/// Whether the model may, must or must not call a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ToolChoice {
    #[default]
    Auto,
    Any,
    None,
    Tool(String),
}

impl ToolChoice {
    pub fn is_forced(&self) -> bool {
        matches!(self, Self::Any | Self::Tool(_))
    }
}

/// How Claude thinks, where a request says so apart from the effort.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Thinking {
    Disabled,
    Adaptive,
    Budget(u32),
}

impl Thinking {
    /// Its name in the model table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Adaptive => "adaptive",
            Self::Budget(_) => "budget",
        }
    }
}

/// The breakpoints that last an hour. A longer-lived one must come before any shorter-lived one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum HourCache {
    /// Those after tools and after the system prompt.
    Prefix,
    All,
}

/// A project's request settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool_choice: ToolChoice,
    /// At most one call in a reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub one_call: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub output_limit: Option<u32>,
    /// How hard to think, in the provider's own words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effort: Option<String>,
    /// Absent means adaptive if there is an effort.
    #[serde(default, skip_serializing_if = "is_default")]
    pub thinking: Option<Thinking>,
    /// A cache breakpoint follows the system prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cache_system: bool,
    /// A cache breakpoint follows the last message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cache_history: bool,
    /// Which breakpoints last an hour. The others last five minutes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hour_cache: Option<HourCache>,
    /// All tools are sent, and the model may call only these. None means any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allowed_tools: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub top_p: Option<f64>,
    /// Fields of the body that Toolroom has no setting for, as the text of a JSON object. They go to their own
    /// dialect alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra_fields: BTreeMap<Dialect, String>,
}

impl Settings {
    /// Follows a tool to its new name.
    pub fn rename_tool(&mut self, old: &str, new: &str) {
        let chosen = if let ToolChoice::Tool(name) = &mut self.tool_choice { Some(name) } else { None };
        for name in self.allowed_tools.iter_mut().chain(chosen).filter(|name| *name == old) {
            new.clone_into(name);
        }
    }

    pub fn thinking(&self) -> Option<Thinking> {
        self.thinking.or(self.effort.as_ref().map(|_| Thinking::Adaptive))
    }
}

/// Who a request is for, or who wrote a reply. It holds no address.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub dialect: Dialect,
    /// The kind of host, once a connection is chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<String>,
    /// Tells apart servers that are known only as compatible.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<String>,
}

impl Provider {
    /// No host in particular.
    pub fn speaking(dialect: Dialect) -> Self {
        Self { dialect, host: None, server: None }
    }

    pub fn is_vertex(&self) -> bool {
        self.host().is_some_and(|host| host.vertex)
    }

    pub fn host(&self) -> Option<&'static Host> {
        catalog::host(self.host.as_deref()?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Alteration {
    /// A result that the user edited took the place of the agent's own.
    EditedResult,
    /// The project's descriptions took the place of the agent's own.
    ProjectDescriptions,
}

/// Everything in a request but the history. A reply keeps the one that it answered, so that later
/// edits never change how an earlier request reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Setup {
    pub provider: Provider,
    pub model: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stream: bool,
    /// What the model table said about the model at the time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refuses: Vec<Feature>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub most_output: Option<u32>,
    #[serde(skip)]
    pub row: ModelRow,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    /// What Toolroom changed in an agent's request on its way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alterations: Vec<Alteration>,
    /// Present where the tools go as an MCP client sends them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub own_names: OwnNames,
    // A conversation's log stores these three once each, and refers to them by number.
    #[serde(skip)]
    pub system: Arc<str>,
    #[serde(skip)]
    pub tools: Vec<Arc<Tool>>,
    #[serde(skip)]
    pub output: Option<Arc<Tool>>,
}

/// The project's name of each tool, by the name under which an MCP client sends it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OwnNames(pub Arc<BTreeMap<String, String>>);

impl OwnNames {
    pub fn of<'a>(&'a self, sent: &'a str) -> &'a str {
        self.0.get(sent).map_or(sent, String::as_str)
    }

    /// Each name as it is sent, and the project's own.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(sent, own)| (sent.as_str(), own.as_str()))
    }
}

/// The model's row in the table, for notes about a request that is still to be sent. It never changes the
/// body, so it is neither stored nor compared.
#[derive(Clone, Debug, Default)]
pub struct ModelRow(pub Option<Arc<Model>>);

impl PartialEq for ModelRow {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Setup {
    /// The dialect whose rules for schemas the tools must meet, if any are known.
    pub fn schema_rules(&self) -> Option<Dialect> {
        self.provider.dialect.rules_for(&self.model, self.provider.host.as_deref())
    }

    /// A setup with no tools and default settings. If the provider or the model is not given, it follows
    /// from the other.
    pub fn new(models: &Models, provider: Option<Provider>, model: Option<&str>) -> Self {
        let usual = || Provider::speaking(model.map_or(Dialect::DEFAULT, Dialect::for_model));
        let provider = provider.unwrap_or_else(usual);
        let model = model.unwrap_or(models.default_for(provider.dialect));
        let known = models.find(model);
        Self {
            provider,
            model: model.to_owned(),
            stream: false,
            refuses: models.refused_by(model),
            row: ModelRow(known.cloned().map(Arc::new)),
            most_output: known.and_then(|known| known.output_limit),
            settings: Settings::default(),
            alterations: Vec::new(),
            own_names: OwnNames::default(),
            system: Arc::default(),
            tools: Vec::new(),
            output: None,
        }
    }

    /// The same tools and settings for another dialect. Another provider's model gives way to that dialect's default.
    pub fn in_dialect(&self, dialect: Dialect, models: &Models) -> Self {
        let model = Some(self.model.as_str()).filter(|_| self.provider.dialect.home() == dialect.home());
        self.retargeted(Some(Provider::speaking(dialect)), model, models)
    }

    /// The same tools and settings for another model, in that model's dialect.
    pub fn on_model(&self, model: &str, models: &Models) -> Self {
        self.retargeted((model == self.model).then(|| self.provider.clone()), Some(model), models)
    }

    /// The same tools and settings for `provider` and `model`, as [`Self::new`] takes those.
    pub fn retargeted(&self, provider: Option<Provider>, model: Option<&str>, models: &Models) -> Self {
        let Self { provider, model, refuses, most_output, row, .. } = Self::new(models, provider, model);
        Self { provider, model, refuses, most_output, row, ..self.clone() }
    }

    /// The tool search that is sent, if there is one. Without it, nothing finds a deferred tool.
    pub fn tool_search(&self) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.is_search_in(self.provider.dialect))
    }

    pub fn searches_by_pattern(&self) -> bool {
        self.tools
            .iter()
            .filter_map(|tool| tool.provided.as_ref())
            .any(|tool| tool.type_name().starts_with("tool_search_tool_regex"))
    }

    /// Whether both send the same system prompt and tools.
    pub fn same_prefix(&self, other: &Self) -> bool {
        self.system == other.system && same_tools(&self.tools, &other.tools)
    }

    /// Whether both are for the same model, with the same settings, system prompt and output format.
    pub fn same_but_for_tools(&self, other: &Self) -> bool {
        (&self.provider, &self.model, &self.refuses, &self.settings, &self.system, &self.output)
            == (&other.provider, &other.model, &other.refuses, &other.settings, &other.system, &other.output)
    }

    pub(crate) fn sends_as(&self, other: &Self) -> bool {
        (&self.provider, &self.model, &self.settings) == (&other.provider, &other.model, &other.settings)
            && self.same_prefix(other)
            && same_tools(self.output.as_slice(), other.output.as_slice())
    }
}

pub fn same_tools(a: &[Arc<Tool>], b: &[Arc<Tool>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.sends_as(b))
}
