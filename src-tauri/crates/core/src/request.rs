//! A request before it takes the form of a dialect: tools and settings, and the history.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::catalog::{self, Feature, Host, Models};
use crate::conversation::{Block, Call, Reply, Step};
use crate::dialect::Dialect;
use crate::is_default;
use crate::project::Project;
use crate::tool::Tool;

/// Whether the model may, must or must not call a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ToolChoice {
    #[default]
    Auto,
    Any,
    None,
    Tool(String),
}

impl ToolChoice {
    pub(crate) fn is_forced(&self) -> bool {
        matches!(self, Self::Any | Self::Tool(_))
    }
}

/// How Claude thinks, where a request says so apart from the effort.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Thinking {
    Disabled,
    Adaptive,
    Budget(u32),
}

/// A project's request settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
}

impl Settings {
    pub(crate) fn thinking(&self) -> Option<Thinking> {
        self.thinking.or(self.effort.as_ref().map(|_| Thinking::Adaptive))
    }
}

/// Who a request is for, or who wrote a reply. It holds no address.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

    /// Whether the reply came from this provider, so that its raw parts may go back.
    pub(crate) fn wrote(&self, reply: &Reply) -> bool {
        let unspecific =
            |origin: &Self| self.dialect == origin.dialect && (self.host.is_none() || origin.host.is_none());
        reply.origin.as_ref().is_some_and(|origin| self == origin || unspecific(origin))
    }

    pub(crate) fn is_vertex(&self) -> bool {
        self.host().is_some_and(|host| host.vertex)
    }

    pub(crate) fn host(&self) -> Option<&'static Host> {
        catalog::host(self.host.as_deref()?)
    }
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
    pub(crate) refuses: Vec<Feature>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) most_output: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    // A conversation's log stores these three once each, and refers to them by number.
    #[serde(skip)]
    pub system: Arc<str>,
    #[serde(skip)]
    pub tools: Vec<Arc<Tool>>,
    #[serde(skip)]
    pub output: Option<Arc<Tool>>,
}

impl Setup {
    /// `provider` and `model` override the project's own. What neither names follows from the other.
    pub fn of(project: &Project, models: &Models, provider: Option<Provider>, model: Option<&str>) -> Self {
        let model = model.or(project.model.as_deref());
        let own = || project.dialect.or(model.map(Dialect::for_model)).unwrap_or(Dialect::Anthropic);
        let provider = provider.unwrap_or_else(|| Provider::speaking(own()));
        let model = model.unwrap_or(models.default_for(provider.dialect));
        let known = models.find(model);
        Self {
            provider,
            model: model.to_owned(),
            stream: false,
            refuses: known.map(|known| known.refuses.clone()).unwrap_or_default(),
            most_output: known.and_then(|known| known.output_limit),
            settings: project.settings.clone(),
            system: project.system.clone(),
            tools: project.tools.iter().filter(|tool| !tool.off).cloned().collect(),
            output: project.output.clone().filter(|output| !output.off),
        }
    }

    /// The same tools and settings for another dialect. Another provider's model gives way to that dialect's default.
    pub fn in_dialect(&self, dialect: Dialect, models: &Models) -> Self {
        let model = Some(self.model.as_str()).filter(|_| self.provider.dialect.home() == dialect.home());
        self.retargeted(Some(Provider::speaking(dialect)), model, models)
    }

    /// The same tools and settings for another model, in that model's dialect.
    pub(crate) fn on_model(&self, model: &str, models: &Models) -> Self {
        self.retargeted((model == self.model).then(|| self.provider.clone()), Some(model), models)
    }

    fn retargeted(&self, provider: Option<Provider>, model: Option<&str>, models: &Models) -> Self {
        let Self { provider, model, refuses, most_output, .. } =
            Self::of(&Project::default(), models, provider, model);
        Self { provider, model, refuses, most_output, ..self.clone() }
    }

    /// Whether tools can be added and removed in mid-conversation.
    pub fn changes_tools(&self) -> bool {
        let lacked = self.provider.host().map_or(&[][..], |host| &host.lacks);
        !matches!(self.provider.dialect, Dialect::OpenaiChat | Dialect::GoogleGenerate)
            && !self.refuses.iter().chain(lacked).any(|feature| *feature == Feature::ToolChanges)
    }

    /// The tool that a call is to.
    pub fn tool_for(&self, call: &Call) -> Option<&Arc<Tool>> {
        let offers = |tool: &Tool| {
            let Some(offer) = tool.provided.as_ref().and_then(|provided| provided.offer()) else {
                return false;
            };
            let in_toolset = |toolset: &String| offer.id.strip_suffix("_toolset") == Some(toolset);
            call.toolset.as_ref().map_or_else(|| offer.calls.contains_key(&call.name), in_toolset)
        };
        self.tools
            .iter()
            .find(|tool| call.toolset.is_none() && tool.name == call.name)
            .or_else(|| self.tools.iter().find(|tool| offers(tool)))
    }

    /// Whether both send the same system prompt and tools.
    pub(crate) fn same_prefix(&self, other: &Self) -> bool {
        self.system == other.system && same_tools(&self.tools, &other.tools)
    }

    pub(crate) fn sends_as(&self, other: &Self) -> bool {
        (&self.provider, &self.model, &self.settings) == (&other.provider, &other.model, &other.settings)
            && self.same_prefix(other)
            && same_tools(self.output.as_slice(), other.output.as_slice())
    }
}

pub(crate) fn same_tools(a: &[Arc<Tool>], b: &[Arc<Tool>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.sends_as(b))
}

/// One request: the model remembers nothing, so this is all that it sees.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub setup: &'a Setup,
    pub steps: &'a [Arc<Step>],
}

/// A component of a request. Dialects mark where each stands, and counters say what each costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    System,
    /// By its index in the setup.
    Tool(usize),
    Output,
    /// A message, a block of a reply or a result: the step's index, and its own within the step.
    Item(usize, usize),
}

impl<'a> Request<'a> {
    /// The request that the last of `steps` answered, if that is a reply.
    pub fn answered_by(steps: &'a [Arc<Step>]) -> Option<Self> {
        let (last, before) = steps.split_last()?;
        Some(Self { setup: last.reply()?.setup.as_ref()?, steps: before })
    }

    /// Tells of each part whether it is new, or was in the request before this one as it is now.
    pub fn novelty(&self) -> impl Fn(Part) -> bool {
        let last_reply = self.steps.iter().rposition(|step| step.reply().is_some());
        let before = last_reply.and_then(|index| Self::answered_by(&self.steps[..=index]));
        let sent: HashMap<_, _> =
            before.iter().flat_map(|before| &before.setup.tools).map(|tool| (&tool.name, tool)).collect();
        let now = self.setup;
        move |part| {
            before.is_none_or(|before| match part {
                Part::System => before.setup.system != now.system,
                Part::Tool(index) => {
                    !sent.get(&now.tools[index].name).is_some_and(|then| then.sends_as(&now.tools[index]))
                }
                Part::Output => !same_tools(before.setup.output.as_slice(), now.output.as_slice()),
                Part::Item(step, _) => step >= before.steps.len(),
            })
        }
    }

    /// The call with this id in the last reply before `step`, and its block.
    pub(crate) fn call(&self, step: usize, id: &str) -> Option<(&'a Call, &'a Block)> {
        let reply = self.steps[..step].iter().rev().find_map(|step| step.reply())?;
        reply.blocks.iter().find_map(|block| Some((block.call().filter(|call| call.id == id)?, block)))
    }

    /// Whether a step adds this tool before any removes it, so that it starts out hidden.
    pub(crate) fn arrives_later(&self, tool: &Tool) -> bool {
        self.changes_to(tool).next() == Some(true)
    }

    /// Whether the last step to name this tool removed it.
    pub fn was_removed(&self, tool: &Tool) -> bool {
        self.changes_to(tool).last() == Some(false)
    }

    /// Whether the model can see this tool now: not removed, and if deferred, found or added.
    pub fn offers(&self, tool: &Tool) -> bool {
        let found = || self.steps.iter().filter_map(|step| step.reply()).any(|reply| reply.found(&tool.name));
        self.changes_to(tool).last().unwrap_or_else(|| !tool.options.defer || found())
    }

    /// True for each step that adds the tool, and false for each that removes it.
    fn changes_to(&self, tool: &Tool) -> impl Iterator<Item = bool> {
        self.steps.iter().filter_map(|step| match &**step {
            Step::Tools { added, .. } if added.contains(&tool.name) => Some(true),
            Step::Tools { removed, .. } if removed.contains(&tool.name) => Some(false),
            _ => None,
        })
    }
}
