//! How models have used each tool, in the conversations of a project.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_cycle::review::review_call;
use toolroom_model::Memo;
use toolroom_model::conversation::{Call, Reply, Step, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, Tool};
use toolroom_tokens::Counter;

/// The replies that a model wrote, on every branch. Those that the user played are no evidence, and do not count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traffic {
    pub replies: usize,
    /// By the tool's name.
    uses: BTreeMap<String, ToolTraffic>,
}

/// How one tool was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ToolTraffic {
    /// All the replies that were looked at.
    replies: usize,
    pub calls: usize,
    /// Calls whose arguments were malformed, or failed the schema that the model was sent.
    invalid: usize,
    results: usize,
    /// Results that were errors.
    errors: usize,
    /// Of all the results together, as the project's model would count them, or in a recording its own.
    result_tokens: i64,
    largest_result: i64,
}

/// What is remembered of each step, so that typing in a tool judges and counts nothing again.
#[derive(Default)]
pub struct Memos {
    invalid: Memo<Step, usize, bool>,
    /// By the model and the result's position.
    tokens: Memo<Step, (String, usize), i64>,
}

/// Whether a call's arguments are malformed, or fail the schema that `setup` has for its tool.
pub fn has_invalid_arguments(call: &Call, setup: &Setup) -> bool {
    let findings = review_call(call, &Request { setup, steps: &[] });
    findings.iter().any(|finding| ["invalid-arguments", "malformed-json"].contains(&finding.rule))
}

fn by_model(step: &Step) -> Option<&Reply> {
    step.reply().filter(|reply| reply.origin.is_some() && !reply.blocks.is_empty())
}

impl Traffic {
    /// Results are counted for `setup`'s model.
    pub fn of<'a>(
        trees: impl Iterator<Item = &'a Tree>,
        setup: &Setup,
        counter: &mut Counter,
        memos: &mut Memos,
    ) -> Self {
        let mut traffic = Self::default();
        for tree in trees {
            for (id, step) in (1..=tree.newest()).filter_map(|id| Some((id, tree.step(id)?))) {
                if let Some(reply) = by_model(step) {
                    traffic.add_calls(step, reply, memos);
                } else if let Some(reply) = tree.step(tree.parent(id)).and_then(|before| by_model(before)) {
                    traffic.add_results(step, reply, setup, counter, memos);
                }
            }
        }
        memos.invalid.sweep();
        memos.tokens.sweep();
        traffic
    }

    /// Absent if no model has replied yet, and for a tool that the provider runs itself, which gets no calls.
    pub fn of_tool(&self, tool: &Tool) -> Option<ToolTraffic> {
        let used =
            self.uses.get(&tool.name).copied().or(tool.provided.is_none().then(ToolTraffic::default))?;
        (self.replies > 0).then_some(ToolTraffic { replies: self.replies, ..used })
    }

    /// The names of the tools that were called.
    pub fn called(&self) -> impl Iterator<Item = &str> {
        self.uses.keys().map(String::as_str)
    }

    pub fn add(&mut self, other: &Self) {
        self.replies = self.replies.saturating_add(other.replies);
        for (name, more) in &other.uses {
            let used = self.uses.entry(name.clone()).or_default();
            used.calls = used.calls.saturating_add(more.calls);
            used.invalid = used.invalid.saturating_add(more.invalid);
            used.results = used.results.saturating_add(more.results);
            used.errors = used.errors.saturating_add(more.errors);
            used.result_tokens = used.result_tokens.saturating_add(more.result_tokens);
            used.largest_result = used.largest_result.max(more.largest_result);
        }
    }

    /// Takes the tool of each of its calls, and whether the arguments were invalid.
    pub(crate) fn add_reply(&mut self, calls: impl Iterator<Item = (String, bool)>) {
        self.replies += 1;
        for (tool, is_invalid) in calls {
            let used = self.uses.entry(tool).or_default();
            used.calls += 1;
            used.invalid += usize::from(is_invalid);
        }
    }

    pub(crate) fn add_result(&mut self, tool: &str, answer: &Answer, tokens: i64) {
        let used = self.uses.entry(tool.to_owned()).or_default();
        used.results += 1;
        used.errors += usize::from(answer.is_error());
        used.result_tokens += tokens;
        used.largest_result = used.largest_result.max(tokens);
    }

    fn add_calls(&mut self, step: &Arc<Step>, reply: &Reply, memos: &mut Memos) {
        self.add_reply(reply.calls().enumerate().map(|(index, call)| {
            let judge = || reply.setup.as_ref().is_some_and(|setup| has_invalid_arguments(call, setup));
            (reply.tool_name(call).to_owned(), memos.invalid.get(step, index, judge))
        }));
    }

    fn add_results(
        &mut self,
        step: &Arc<Step>,
        reply: &Reply,
        setup: &Setup,
        counter: &mut Counter,
        memos: &mut Memos,
    ) {
        let Step::Results { results } = &**step else { return };
        let calls: HashMap<_, _> = reply.calls().map(|call| (&call.id, call)).collect();
        for (index, result) in results.iter().enumerate() {
            let Some(call) = calls.get(&result.call) else { continue };
            let count = || counter.result(&call.name, &result.answer, setup).tokens;
            let tokens = memos.tokens.get(step, (setup.model.clone(), index), count);
            self.add_result(reply.tool_name(call), &result.answer, tokens);
        }
    }
}
