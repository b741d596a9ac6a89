//! The steps of a conversation. A step never changes once it is taken.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Json, is_default};

use crate::catalog::Model;
use crate::setup::{Provider, Setup};
use crate::tool::{Answer, Image, Tool};

/// One turn of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Step {
    Message {
        text: Arc<str>,
        /// They follow the text.
        #[serde(default, skip_serializing_if = "is_default")]
        images: Vec<Image>,
    },
    /// An instruction that the application gave in mid-conversation, in the system's role.
    System {
        text: Arc<str>,
    },
    Reply(Reply),
    /// One for each call of the reply before. They travel together.
    Results {
        results: Vec<ToolResult>,
    },
    /// Tools added and removed in mid-conversation, by name.
    Tools {
        added: Vec<String>,
        removed: Vec<String>,
    },
}

impl Step {
    /// A user's message without images.
    pub fn question(text: &str) -> Self {
        Self::Message { text: text.into(), images: Vec::new() }
    }

    /// Whether both are the same results, in whatever order.
    pub fn has_results_of(&self, other: &Self) -> bool {
        let (Self::Results { results: own }, Self::Results { results: others }) = (self, other) else {
            return false;
        };
        own.len() == others.len() && own.iter().all(|result| others.contains(result))
    }

    /// The text of a user's message.
    pub fn message(&self) -> Option<&str> {
        if let Self::Message { text, .. } = self { Some(text) } else { None }
    }

    pub fn reply(&self) -> Option<&Reply> {
        if let Self::Reply(reply) = self { Some(reply) } else { None }
    }
}

/// What the model said, or what the user wrote in its place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub blocks: Vec<Block>,
    pub stop: Stop,
    /// Why it stopped, for any stop but calls and done.
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Option<Usage>,
    /// Who wrote the blocks' raw forms. Absent when the user played the model.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<Provider>,
    /// The code container that a programmatic call is waiting in.
    #[serde(skip_serializing_if = "is_default")]
    pub container: Option<String>,
    /// The token with which a paused reply goes on.
    #[serde(skip_serializing_if = "is_default")]
    pub continuation: Option<String>,
    /// The tools and settings of the request that it answers.
    #[serde(skip)]
    pub setup: Option<Arc<Setup>>,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Calls,
    #[default]
    Done,
    CutOff,
    Refused,
    Paused,
    Failed,
}

/// The provider's own counts. `input` includes `cached` and `written`, and `output` includes `thinking`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: u32,
    pub cached: u32,
    /// Written to the cache.
    #[serde(default, skip_serializing_if = "is_default")]
    pub written: u32,
    /// The part of `written` that is cached for an hour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub written_for_hour: u32,
    pub output: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub thinking: u32,
    /// Read in further requests that the provider made for its own tools. It is billed, and is not in `input`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra_input: u32,
    /// Written in those requests, and not in `output`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra_output: u32,
    /// The part of `extra_input` and `extra_output` that an advisor took, which is billed at its own prices.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advisor: Option<AdvisorUsage>,
}

/// What the model that a reply consulted has read and written. The fields are those of a reply's own usage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AdvisorUsage {
    pub input: u32,
    pub cached: u32,
    pub written: u32,
    pub written_for_hour: u32,
    pub output: u32,
}

impl From<AdvisorUsage> for Usage {
    fn from(AdvisorUsage { input, cached, written, written_for_hour, output }: AdvisorUsage) -> Self {
        Self { input, cached, written, written_for_hour, output, ..Self::default() }
    }
}

/// What writing to the cache for an hour costs, over the price of input.
const HOUR_CACHE_FACTOR: f64 = 2.0;

impl Usage {
    /// What the request cost on `model`, if that has prices. An advisor's part is not in it.
    pub fn cost(&self, model: &Model) -> Option<f64> {
        let advisor = self.advisor.unwrap_or_default();
        let extra_input = f64::from(self.extra_input.saturating_sub(advisor.input));
        let extra_output = f64::from(self.extra_output.saturating_sub(advisor.output));
        let (full, read, written) = (model.input_price?, f64::from(self.cached), f64::from(self.written));
        let hour = f64::from(self.written_for_hour.min(self.written));
        let input = (f64::from(self.input) + extra_input - read - written) * full
            + read * model.cache_read_price.unwrap_or(full)
            + (written - hour) * model.cache_write_price.unwrap_or(full)
            + hour * full * HOUR_CACHE_FACTOR;
        let long = model.surcharge.filter(|long| self.input > long.above);
        let (on_input, on_output) = long.map_or((1.0, 1.0), |long| (long.input, long.output));
        let output = f64::from(self.output) + extra_output;
        Some((input * on_input + output * model.output_price? * on_output) / 1e6)
    }
}

/// One part of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
pub struct Block {
    #[serde(flatten)]
    pub content: Content,
    /// The part as the provider sent it, as JSON text. It goes back unchanged to that provider alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub raw: Option<String>,
}

/// What a block means, in any dialect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Content {
    Text(String),
    /// Empty where the provider hides or encrypts it.
    Thinking(String),
    Call(Call),
    /// A call that the provider ran itself, or its result. It asks for no answer.
    Server {
        name: String,
        detail: String,
    },
    /// A search among the deferred tools.
    Search {
        query: String,
        found: Vec<String>,
    },
    /// A block of a type that Toolroom does not know.
    Unknown(String),
}

/// A request from the model that the caller must answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Call {
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: CallKind,
    pub name: String,
    /// The set of provider-defined tools that `name` is one of.
    #[serde(skip_serializing_if = "is_default")]
    pub toolset: Option<String>,
    /// As received, even when malformed.
    pub arguments: String,
    /// The arguments are plain text by design, not JSON.
    #[serde(skip_serializing_if = "is_default")]
    pub freeform: bool,
    /// Why it must not be run.
    #[serde(skip_serializing_if = "is_default")]
    pub problem: Option<String>,
}

/// What a call is to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CallKind {
    #[default]
    Custom,
    ProviderDefined,
    /// The provider asks before it runs a tool on a remote MCP server.
    Approval,
}

/// The answer to one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolResult {
    /// The call's id.
    pub call: String,
    pub answer: Answer,
}

impl Content {
    /// Something that the provider ran. Only the start of it is kept here; the raw form has the rest.
    pub fn server(name: &str, detail: &Json) -> Self {
        const SHOWN: usize = 2000;
        let mut detail = detail.spaced();
        if detail.len() > SHOWN {
            detail.truncate(detail.floor_char_boundary(SHOWN));
            detail.push('…');
        }
        Self::Server { name: name.to_owned(), detail }
    }
}

impl Block {
    pub fn new(content: Content, raw: &Json) -> Self {
        Self { content, raw: Some(raw.compact()) }
    }

    pub fn call(&self) -> Option<&Call> {
        if let Content::Call(call) = &self.content { Some(call) } else { None }
    }

    pub fn raw(&self) -> Option<Json> {
        Json::parse(self.raw.as_ref()?).ok()
    }
}

impl From<Content> for Block {
    fn from(content: Content) -> Self {
        Self { content, raw: None }
    }
}

impl Reply {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.iter().filter_map(Block::call)
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.blocks
            .iter_mut()
            .filter_map(|block| if let Content::Call(call) = &mut block.content { Some(call) } else { None })
    }

    /// The project's name for the tool of one of its calls. That differs from the call's own for a provider's tool,
    /// and for a tool in a client's form.
    pub fn tool_name<'a>(&'a self, call: &'a Call) -> &'a str {
        let own = |setup: &'a Arc<Setup>| Some(setup.own_names.of(&setup.tool_for(call)?.name));
        self.setup.as_ref().and_then(own).unwrap_or(&call.name)
    }

    pub fn text(&self) -> String {
        self.blocks
            .iter()
            .filter_map(
                |block| if let Content::Text(text) = &block.content { Some(text.as_str()) } else { None },
            )
            .collect()
    }

    /// This reply with the text and calls of `written`, unless those are the same. Its thinking, its calls' ids and
    /// the calls that did not change stay as the provider sent them, since it may check them in the next request.
    pub fn edited_to(&self, written: &Self) -> Option<Self> {
        let is_same = |a: &Call, b: &Call| (&a.name, &a.arguments) == (&b.name, &b.arguments);
        let mut own = self.blocks.iter().filter_map(|block| Some((block, block.call()?)));
        let rewritten = written.blocks.iter().filter_map(|block| match &block.content {
            Content::Text(_) => Some(block.clone()),
            Content::Call(call) => Some(match own.next() {
                Some((block, own)) if is_same(own, call) => block.clone(),
                Some((_, own)) => Content::Call(Call { id: own.id.clone(), ..call.clone() }).into(),
                None => block.clone(),
            }),
            _ => None,
        });
        let others =
            self.blocks.iter().filter(|block| !matches!(block.content, Content::Text(_) | Content::Call(_)));
        let edited = Self {
            blocks: others.cloned().chain(rewritten).collect(),
            origin: self.origin.clone(),
            ..written.clone()
        };
        (edited.text().trim() != self.text().trim() || !edited.calls().eq(self.calls())).then_some(edited)
    }

    /// Whether a tool search in this reply found the tool.
    pub(crate) fn found(&self, tool: &str) -> bool {
        self.blocks.iter().any(|block| matches!(&block.content, Content::Search { found, .. } if found.iter().any(|name| name == tool)))
    }

    /// Makes up an id for each call that has none, or has one twice in this reply.
    pub fn name_calls(&mut self, history: &[Arc<Step>]) {
        let earlier = history.iter().filter_map(|step| step.reply()).flat_map(Self::calls);
        let taken: HashSet<_> = earlier.chain(self.calls()).map(|call| call.id.clone()).collect();
        let mut fresh = (1..).map(|number| format!("call_{number}")).filter(|id| !taken.contains(id));
        let mut own = HashSet::new();
        for call in self.calls_mut() {
            if call.id.is_empty() || !own.insert(call.id.clone()) {
                call.id = fresh.next().unwrap_or_default();
            }
        }
    }
}

impl Provider {
    /// A provider at one address, which it knows only by a hash. A reply's raw parts then stop going back
    /// once the address is another server's.
    pub fn with_address_hash(self, hash: &str) -> Self {
        Self { server: Some(format!("{}#{hash}", self.server.unwrap_or_default())), ..self }
    }

    /// The provider as it stands in replies that were stored without a hash.
    fn without_address_hash(&self) -> Self {
        let name = self.server.as_deref().and_then(|server| server.split('#').next());
        Self { server: name.filter(|name| !name.is_empty()).map(str::to_owned), ..self.clone() }
    }

    /// Whether the reply came from this provider, so that its raw parts may go back.
    pub fn wrote(&self, reply: &Reply) -> bool {
        let unspecific =
            |origin: &Self| self.dialect == origin.dialect && (self.host.is_none() || origin.host.is_none());
        reply.origin.as_ref().is_some_and(|origin| {
            self == origin || unspecific(origin) || self.without_address_hash() == *origin
        })
    }
}

impl Setup {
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
}
