//! Sorts an agent's requests into conversations.
//!
//! Most agents send their whole history with every request. A request that extends a known history joins that
//! conversation, one that repeats it makes a branch, and any other starts a conversation of its own. Steps
//! are compared by what they say, because agents drop thinking, reformat JSON and rename calls. An agent that drops or
//! rewrites its earlier steps is followed by the last three.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use toolroom_json::Json;
use toolroom_model::conversation::{Reply, Step, StepId, Stop, Tree};
use toolroom_model::setup::{Setup, same_tools};

use crate::volatile::Volatile;

/// So many different setups are remembered, for later requests to share.
const SHARED_SETUPS: usize = 16;
/// Of the conversations that have one history, so many of the latest are remembered.
const MOST_ALIKE: usize = 256;

/// One request, as an agent sent it.
#[derive(Clone, Debug)]
pub struct AgentRequest {
    pub setup: Arc<Setup>,
    pub history: Vec<Step>,
    /// The provider's id of what `history` follows, where the provider keeps what came before.
    pub follows: Option<String>,
}

/// The place after one step of one conversation.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Position {
    /// Conversations are numbered by the caller.
    pub(crate) thread: usize,
    /// For a caller that keeps no tree, this is the step's depth.
    pub(crate) step: StepId,
    /// The history that led here began otherwise than the way through the tree does.
    pub(crate) is_rewritten: bool,
    chain: Chain,
    /// A reply that was seen arriving is on the way here. Without one, two histories may only look alike.
    is_anchored: bool,
    /// A request ended here whose reply was not seen, as in a log of requests alone.
    is_unanswered: bool,
    /// A hash of all that tells apart agents that ask the same.
    agent: u64,
    /// The last request on the way here had tools.
    has_tools: bool,
    /// The [`ending`] of the request's history.
    ending: u64,
}

/// Hashes of a whole history, without and with the ids of its calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Chain {
    content: u64,
    exact: u64,
}

/// An index of the histories seen so far. The trees themselves are the caller's.
#[derive(Default)]
pub(crate) struct Threads {
    /// By [`Chain::content`], oldest first.
    positions: HashMap<u64, Vec<Position>>,
    /// The replies that no request has gone on from, by what they say and the ending before them.
    unclaimed: HashMap<u64, Vec<Position>>,
    /// By the ids that a request can follow.
    by_id: HashMap<String, Position>,
    setups: Vec<Arc<Setup>>,
}

impl AgentRequest {
    /// The same for requests whose histories end alike.
    pub fn key(&self) -> u64 {
        ending(&self.history)
    }

    /// The [`Self::key`] of the request that the last reply in its history answered.
    pub fn previous_key(&self) -> Option<u64> {
        Some(ending(&self.history[..self.last_reply()?]))
    }

    /// Whether it only asks for a verdict on a question, as a guardrail does.
    pub(crate) fn is_verdict(&self) -> bool {
        let is_at_question = self.history.last().is_some_and(|step| step.message().is_some());
        is_at_question && self.setup.tools.is_empty() && self.setup.output.is_some()
    }

    fn last_reply(&self) -> Option<usize> {
        self.history.iter().rposition(|step| step.reply().is_some())
    }
}

impl Position {
    /// The start of a conversation that has no steps yet.
    pub(crate) fn start(thread: usize) -> Self {
        Self { thread, ..Self::default() }
    }

    pub(crate) fn is_at(&self, other: &Self) -> bool {
        (self.thread, self.step) == (other.thread, other.step)
    }
}

impl Threads {
    /// Where `request` goes on from, and how many steps of its history are there already. `is_busy` says where another
    /// request is waiting for its reply.
    pub(crate) fn claim(
        &mut self,
        request: &AgentRequest,
        is_busy: impl Fn(&Position) -> bool,
    ) -> Option<(Position, usize)> {
        if let Some(id) = &request.follows {
            return self.by_id.get(id).map(|known| (Position { is_rewritten: false, ..*known }, 0));
        }
        let chains = chains(Chain::default(), &request.history);
        let longest = self.longest(request, &chains, is_busy);
        // A guardrail is given the history of the agent that it guards, and is no turn of that conversation.
        if request.is_verdict() && longest.is_some_and(|(position, _)| position.has_tools) {
            return None;
        }
        let Some(last) = request.last_reply() else { return longest };
        let key = hash((ending(&request.history[..last]), comparable(&request.history[last], None)));
        let Some(unclaimed) = self.unclaimed.get_mut(&key) else { return longest };
        // Of agents that do the very same at once, each goes on from a reply that no other has gone on from.
        let own = unclaimed.iter().rfind(|reply| reply.chain == chains[last]).map(|&reply| (reply, last + 1));
        let rewritten = unclaimed
            .last()
            .map(|&reply| (Position { chain: chains[last], is_rewritten: true, ..reply }, last + 1));
        let (from, known) = own.or(longest.filter(|&(_, known)| known > last)).or(rewritten)?;
        unclaimed.retain(|reply| !reply.is_at(&from));
        if unclaimed.is_empty() {
            self.unclaimed.remove(&key);
        }
        if from.is_rewritten {
            self.remember(from);
        }
        Some((from, known))
    }

    /// The end of the longest known history that `request` can be said to go on from.
    fn longest(
        &self,
        request: &AgentRequest,
        chains: &[Chain],
        is_busy: impl Fn(&Position) -> bool,
    ) -> Option<(Position, usize)> {
        let agent = agent_of(&request.setup);
        (0..chains.len()).rev().find_map(|index| {
            let is_retry = |position: &Position| {
                index + 1 == chains.len() && position.agent == agent && !is_busy(position)
            };
            let has_reply_next = request.history.get(index + 1).is_some_and(|step| step.reply().is_some());
            let is_sequel =
                |position: &Position| position.is_unanswered && position.agent == agent && has_reply_next;
            let known = self.positions.get(&chains[index].content)?;
            let fitting = known.iter().filter(|one| one.is_anchored || is_retry(one) || is_sequel(one));
            Some((*fitting.max_by_key(|position| position.chain == chains[index])?, index + 1))
        })
    }

    /// Adds the steps of `request` after the first `known` to `tree` at `from`, and gives the position after them.
    pub(crate) fn extend(
        &mut self,
        mut tree: Option<&mut Tree>,
        from: Position,
        request: &AgentRequest,
        known: usize,
    ) -> Position {
        let (setup, agent, ending) = (self.shared(&request.setup), agent_of(&request.setup), request.key());
        let mut at =
            Position { agent, ending, has_tools: !setup.tools.is_empty(), is_unanswered: false, ..from };
        for (index, step) in request.history.iter().enumerate().skip(known) {
            let before = index.checked_sub(1).map(|before| &request.history[before]);
            at.step = match (tree.as_deref_mut(), step) {
                (None, _) => at.step + 1,
                (Some(tree), Step::Reply(reply)) => tree
                    .append(at.step, Step::Reply(toolroom_dialect::link_reply(reply.clone(), &setup, &[]))),
                (Some(tree), _) => append(tree, at.step, before, step),
            };
            at.chain = at.chain.then(step, before);
            self.remember(at);
        }
        at
    }

    /// Adds the reply that the agent got at `at`. A later request may follow it by any of `ids`.
    pub(crate) fn add_reply(
        &mut self,
        tree: Option<&mut Tree>,
        at: Position,
        setup: &Arc<Setup>,
        reply: Reply,
        ids: Vec<String>,
    ) -> Position {
        let said = Step::Reply(reply.clone());
        let step = tree.map_or(at.step + 1, |tree| {
            let needs_ids = reply.calls().any(|call| call.id.is_empty());
            let history = if needs_ids { tree.steps(at.step) } else { Vec::new() };
            tree.append(at.step, Step::Reply(toolroom_dialect::link_reply(reply, setup, &history)))
        });
        let after = Position { step, chain: at.chain.then(&said, None), is_anchored: true, ..at };
        self.remember(after);
        push_latest(self.unclaimed.entry(hash((at.ending, comparable(&said, None)))).or_default(), after);
        self.by_id.extend(ids.into_iter().map(|id| (id, after)));
        after
    }

    /// Adds `results` as a sibling of the step `beside`. `before` is the agent's own copy of the reply that they answer.
    pub(crate) fn add_beside(
        tree: &mut Tree,
        beside: StepId,
        before: Option<&Step>,
        results: &Step,
    ) -> StepId {
        append(tree, tree.parent(beside), before, results)
    }

    /// From now on, a history that leads to `at` leads to its sibling `step`, which the user wrote in its place.
    pub(crate) fn redirect(&mut self, at: Position, step: StepId) -> Position {
        let known = self.positions.get_mut(&at.chain.content).into_iter().flatten();
        known.filter(|position| position.is_at(&at)).for_each(|position| position.step = step);
        Position { step, ..at }
    }

    /// A request ended at `at`, and its reply will not be seen.
    pub(crate) fn remember_unanswered(&mut self, at: Position) {
        self.remember(Position { is_unanswered: true, ..at });
    }

    /// No later request goes on from any so far.
    pub(crate) fn forget_histories(&mut self) {
        *self = Self { setups: std::mem::take(&mut self.setups), ..Self::default() };
    }

    fn remember(&mut self, position: Position) {
        push_latest(self.positions.entry(position.chain.content).or_default(), position);
    }

    /// An equal setup from before, or at least one with the same tools, so that memory does not grow with each request.
    pub(crate) fn shared(&mut self, setup: &Arc<Setup>) -> Arc<Setup> {
        let mut own = Setup::clone(setup);
        if let Some(known) = self.setups.iter().rfind(|known| same_tools(&known.tools, &own.tools)) {
            own.tools.clone_from(&known.tools);
        }
        if let Some(known) = self.setups.iter().find(|known| ***known == own) {
            return known.clone();
        }
        self.setups.drain(..self.setups.len().saturating_sub(SHARED_SETUPS));
        self.setups.push_mut(Arc::new(own)).clone()
    }
}

impl Chain {
    fn then(self, step: &Step, before: Option<&Step>) -> Self {
        let content = comparable(step, before);
        let ids: Vec<_> = step.reply().into_iter().flat_map(Reply::calls).map(|call| &call.id).collect();
        Self { content: hash((self.content, &content)), exact: hash((self.exact, &content, ids)) }
    }
}

fn chains(start: Chain, history: &[Step]) -> Vec<Chain> {
    let befores = std::iter::once(None).chain(history.iter().map(Some));
    let next = |chain: &mut Chain, (step, before)| {
        *chain = chain.then(step, before);
        Some(*chain)
    };
    history.iter().zip(befores).scan(start, next).collect()
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn push_latest(known: &mut Vec<Position>, position: Position) {
    known.retain(|other| !other.is_at(&position));
    known.drain(..(known.len() + 1).saturating_sub(MOST_ALIKE));
    // Nearly every history has one position, and a log can have millions of histories.
    known.reserve_exact(1);
    known.push(position);
}

/// A hash of the last two steps, without their times and UUIDs.
fn ending(history: &[Step]) -> u64 {
    let said =
        |index: usize| comparable(&history[index], index.checked_sub(1).map(|before| &history[before]));
    let said = (history.len().saturating_sub(2)..history.len()).flat_map(said);
    hash(Vec::from_iter(said.map(|text| hash(Volatile::default().mask(&text, &mut Vec::new())))))
}

fn agent_of(setup: &Setup) -> u64 {
    let names = Vec::from_iter(setup.tools.iter().map(|tool| &tool.name));
    hash((&setup.model, &setup.system, names, setup.output.as_ref().map(|output| output.json_text())))
}

/// What a step says, in a form that an agent's resending leaves as it is. `before` is the step before it.
pub(crate) fn comparable(step: &Step, before: Option<&Step>) -> Vec<String> {
    match step {
        Step::Message { text, images } => {
            let images = images.iter().map(|image| format!("the image {:x}", hash(&image.data)));
            [format!("the message “{}”", text.trim())].into_iter().chain(images).collect()
        }
        Step::System { text } => vec![format!("the system message “{}”", text.trim())],
        Step::Reply(reply) => {
            let text = Some(reply.text()).filter(|text| !text.trim().is_empty());
            let calls = reply.calls().map(|call| {
                format!(
                    "the call {} {}",
                    call.name,
                    canonical(toolroom_schema::arguments::or_empty_object(&call.arguments))
                )
            });
            let failure =
                (reply.stop == Stop::Failed && reply.blocks.is_empty()).then(|| "a failure".to_owned());
            text.map(|text| format!("the model's text “{}”", text.trim()))
                .into_iter()
                .chain(calls)
                .chain(failure)
                .collect()
        }
        Step::Results { results } => {
            let calls: Vec<_> = before.and_then(Step::reply).into_iter().flat_map(Reply::calls).collect();
            let mut results: Vec<_> = results.iter().collect();
            results.sort_by_key(|result| calls.iter().position(|call| call.id == result.call));
            results.iter().map(|result| format!("the result “{}”", canonical(&result.answer.text))).collect()
        }
        Step::Tools { added, removed } => vec![format!("the tools {added:?} added and {removed:?} removed")],
    }
}

/// JSON with its keys sorted and no white space, or any other text trimmed.
fn canonical(text: &str) -> String {
    let Ok(json) = Json::parse(text) else { return text.trim().to_owned() };
    let mut value = json.to_value();
    value.sort_all_objects();
    value.to_string()
}

/// Results get the ids that their calls have in `tree`, where `agents`, its own copy of that reply, has others.
fn append(tree: &mut Tree, parent: StepId, agents: Option<&Step>, step: &Step) -> StepId {
    let (mut step, stored) = (step.clone(), tree.step(parent).and_then(|step| step.reply()));
    if let (Step::Results { results }, Some(stored), Some(agents)) =
        (&mut step, stored, agents.and_then(Step::reply))
    {
        for result in results {
            if let Some((_, call)) = agents.calls().zip(stored.calls()).find(|(own, _)| own.id == result.call)
            {
                result.call.clone_from(&call.id);
            }
        }
    }
    tree.append(parent, step)
}
