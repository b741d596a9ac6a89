//! Checks: a prompt, or a conversation so far, with what should happen. `eval` grades them.

mod coverage;
mod expect;
mod request;
mod table;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_cycle::stepping;
use toolroom_json::{is_default, names};
use toolroom_model::conversation;
use toolroom_model::conversation::{Content, Next, Reply, Step};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_schema::arguments;

pub use coverage::Coverage;
pub use expect::{Expect, ExpectedCall, MOST_REPLIES, Match};
pub use request::{OwnRequest, RequestTool};
pub use table::{from_lines, from_table};

/// One check.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Check {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Replaces the project's system prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub system: Option<Arc<str>>,
    /// Only these tools are sent. None means all that are on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offer: Vec<String>,
    /// The agent's request that it was made from. It is sent in place of the project's model, settings and tools.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request: Option<OwnRequest>,
    /// What comes before the prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: Vec<Step>,
    /// Empty where the history ends with results.
    #[serde(default)]
    pub prompt: String,
    pub expect: Expect,
    /// The model that drafted it.
    #[serde(default, rename = "writtenBy", skip_serializing_if = "is_default")]
    pub written_by: Option<String>,
}

/// As for a tool, this spares comparing two `Arc`s of one check.
impl Eq for Check {}

impl Check {
    /// That the model does again what it did in the last of `steps`, if that is a reply.
    pub fn repeating(steps: &[Arc<Step>]) -> Option<Self> {
        let (last, before) = steps.split_last()?;
        let unbound = |step: &Arc<Step>| match Step::clone(step) {
            Step::Reply(reply) => Step::Reply(Reply { setup: None, usage: None, ..reply }),
            other => other,
        };
        let mut history: Vec<_> = before.iter().map(unbound).collect();
        let prompt =
            match history.pop_if(|step| matches!(step, Step::Message { images, .. } if images.is_empty())) {
                Some(Step::Message { text, .. }) => text.to_string(),
                _ => String::new(),
            };
        let check = Self { history, prompt, expect: Expect::repeating(last.reply()?), ..Self::default() };
        let own_names = last.reply()?.setup.iter().flat_map(|setup| setup.own_names.pairs());
        Some(check.with_names(&own_names.collect()))
    }

    /// That the model does what `expect` says in place of the last of `steps`, if that is a reply. The check keeps
    /// that reply's system prompt where it is not the project's `system`, or it would ask something else.
    pub fn correcting(steps: &[Arc<Step>], expect: Expect, system: &str) -> Option<Self> {
        let own = steps.last()?.reply()?.setup.as_ref().map(|setup| setup.system.clone());
        Some(Self { expect, system: own.filter(|own| **own != *system), ..Self::repeating(steps)? })
    }

    /// What tells it from other checks, also between runs.
    pub fn label(&self) -> String {
        match (&*self.name, &*self.prompt) {
            ("", "") => format!("After {}: {}", names::counted(self.history.len(), "step"), self.question()),
            ("", label) | (label, _) => label.to_owned(),
        }
    }

    /// What the user said last.
    pub fn question(&self) -> &str {
        let mut messages = self.history.iter().rev().filter_map(Step::message);
        if self.prompt.trim().is_empty() { messages.next().unwrap_or_default() } else { &self.prompt }
    }

    /// With the names under which `setup` sends the tools.
    pub fn as_sent(&self, setup: &Setup) -> Cow<'_, Self> {
        let sent: HashMap<_, _> = setup.own_names.pairs().map(|(sent, own)| (own, sent)).collect();
        if sent.is_empty() { Cow::Borrowed(self) } else { Cow::Owned(self.with_names(&sent)) }
    }

    /// The first request: `setup` with this check's own tools and system prompt, and its history. For a check with
    /// its own request, `setup` is that request's.
    pub fn start(&self, setup: &Setup) -> (Arc<Setup>, Vec<Arc<Step>>) {
        let (sent, mut setup) = (self.as_sent(setup), setup.clone());
        setup.tools.retain(|tool| sent.offer.is_empty() || sent.offer.contains(&tool.name));
        setup.system = self.system.clone().unwrap_or(setup.system);
        // The tools of an earlier reply are not kept, so its thinking must count as stale.
        let unknown = Arc::new(Setup { tools: Vec::new(), ..setup.clone() });
        let bound = |step: &Step| match step.clone() {
            Step::Reply(reply) => Step::Reply(Reply { setup: Some(unknown.clone()), ..reply }),
            other => other,
        };
        let prompt = (!self.prompt.trim().is_empty()).then(|| Step::question(&self.prompt));
        (Arc::new(setup), sent.history.iter().map(bound).chain(prompt).map(Arc::new).collect())
    }

    /// Why it cannot pass in a project with these tools, whatever a model does.
    pub fn flaw(&self, tools: &[Arc<Tool>]) -> Option<String> {
        let tools =
            self.request.as_ref().map_or_else(|| tools.iter().collect(), |own| own.tools_among(tools));
        let is_sent = |name: &String| {
            let offered = tools
                .iter()
                .filter(|tool| !tool.off && (self.offer.is_empty() || self.offer.contains(&tool.name)));
            offered.into_iter().any(|tool| {
                tool.name == *name
                    || tool.provided.is_some()
                        && stepping::callable(tool).iter().any(|call| call.name == *name)
            })
        };
        let missing =
            self.expect.calls.iter().flatten().map(|wanted| &wanted.tool).find(|name| !is_sent(name));
        let misspelt = self.expect.never.iter().find(|name| tools.iter().all(|tool| tool.name != **name));
        let last: Vec<_> = self.history.last().cloned().map(Arc::new).into_iter().collect();
        match missing.or(misspelt) {
            Some(name) => Some(format!("`{name}` is not among the tools that are sent")),
            None if self.prompt.trim().is_empty() && conversation::next(&last) != Next::Reply => {
                Some("It needs a prompt".to_owned())
            }
            None => self.expect.calls.iter().flatten().find_map(|wanted| {
                let tool = tools.iter().find(|tool| tool.name == wanted.tool && tool.provided.is_none())?;
                let is_agents =
                    |name: &str| self.request.as_ref().is_some_and(|own| own.adds(&tool.name, name));
                let mut given = wanted.arguments.iter().filter(|(name, _)| !is_agents(name));
                let unknown = given
                    .find_map(|(name, test)| arguments::unknown_name(name, test.values()?, &tool.schema))?;
                Some(format!("`{}` has no parameter `{unknown}`", tool.name))
            }),
        }
    }

    /// Whether this name means a tool that only its own request has, so that the project's namesake is another.
    pub fn has_own_tool(&self, name: &str) -> bool {
        self.request.as_ref().is_some_and(|own| own.owns(name))
    }

    /// Follows the project's tools to their new names.
    pub fn with_names(&self, renamed: &HashMap<&str, &str>) -> Self {
        let mut check = self.clone();
        check.request.iter_mut().for_each(|own| own.rename(renamed));
        let called = check.history.iter_mut().flat_map(tools_named);
        let wanted = check.expect.calls.iter_mut().flatten().map(|wanted| &mut wanted.tool);
        for name in wanted.chain(&mut check.expect.never).chain(&mut check.offer).chain(called) {
            if let Some(new) = renamed.get(name.as_str()).filter(|_| !self.has_own_tool(name)) {
                (*new).clone_into(name);
            }
        }
        check
    }
}

/// The names of the tools that a step calls, finds, adds or removes.
fn tools_named(step: &mut Step) -> Vec<&mut String> {
    match step {
        Step::Reply(reply) => (reply.blocks.iter_mut())
            .flat_map(|block| match &mut block.content {
                Content::Call(call) => std::slice::from_mut(&mut call.name),
                Content::Search { found, .. } => found.as_mut_slice(),
                _ => &mut [],
            })
            .collect(),
        Step::Tools { added, removed } => added.iter_mut().chain(removed).collect(),
        _ => Vec::new(),
    }
}
