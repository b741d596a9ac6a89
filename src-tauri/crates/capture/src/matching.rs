//! Sorts an agent's requests into conversations.
//!
//! An agent sends its whole history with every request. A request that extends a known history joins that
//! conversation, one that repeats it makes a branch, and any other starts a conversation of its own. Steps
//! are compared by what they say, because agents drop thinking, reformat JSON and rename calls.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use toolroom_json::Json;
use toolroom_model::conversation::{Reply, Step, StepId, Stop, Tree};
use toolroom_model::setup::{Setup, same_tools};

/// So many different setups are remembered, for later requests to share.
const SHARED_SETUPS: usize = 16;

/// One request, as an agent sent it.
#[derive(Clone, Debug)]
pub struct AgentRequest {
    pub setup: Arc<Setup>,
    pub history: Vec<Step>,
    /// The provider's id of the reply that `history` follows, where the provider keeps what came before.
    pub follows: Option<String>,
}

/// The place after one step of one conversation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    /// Conversations are numbered by the caller.
    pub thread: usize,
    pub step: StepId,
    chain: Chain,
    /// A reply that was seen arriving is on the way here. Without one, two histories may only look alike.
    is_anchored: bool,
    /// A request ended here whose reply was not seen, as in a log of requests alone.
    is_unanswered: bool,
    /// A hash of the system prompt and the tools' names, which tells apart agents that ask the same.
    agent: u64,
}

/// Hashes of a whole history, without and with the ids of its calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Chain {
    content: u64,
    exact: u64,
}

/// An index of the histories seen so far. The trees themselves are the caller's.
#[derive(Default)]
pub struct Threads {
    /// By [`Chain::content`], oldest first. The flag says that a later request has gone on from there.
    positions: HashMap<u64, Vec<(Position, bool)>>,
    by_reply_id: HashMap<String, Position>,
    setups: Vec<Arc<Setup>>,
}

impl AgentRequest {
    /// The same for requests with the same history.
    pub fn key(&self) -> u64 {
        chains(Chain::default(), &self.history).last().map_or(0, |chain| chain.content)
    }

    /// The [`Self::key`] of the request that the last reply in its history answered.
    pub fn previous_key(&self) -> Option<u64> {
        let last = self.history.iter().rposition(|step| step.reply().is_some())?;
        Some(chains(Chain::default(), &self.history[..last]).last().map_or(0, |chain| chain.content))
    }
}

impl Position {
    /// The start of a conversation that has no steps yet.
    pub fn start(thread: usize) -> Self {
        Self { thread, step: 0, chain: Chain::default(), is_anchored: false, is_unanswered: false, agent: 0 }
    }
}

impl Threads {
    /// Where `request` belongs, and how many steps of its history are there already. `is_open` says which
    /// conversations can still be added to, and `is_busy` where another request is waiting for its reply.
    pub fn find(
        &self,
        request: &AgentRequest,
        is_open: impl Fn(usize) -> bool,
        is_busy: impl Fn(&Position) -> bool,
    ) -> Option<(Position, usize)> {
        if let Some(id) = &request.follows {
            return self.by_reply_id.get(id).filter(|known| is_open(known.thread)).map(|known| (*known, 0));
        }
        let (chains, agent) = (chains(Chain::default(), &request.history), agent_of(&request.setup));
        let known = |index: usize| {
            let all = self.positions.get(&chains[index].content).into_iter().flatten();
            all.filter(|(position, _)| is_open(position.thread))
        };
        // Of agents that do the very same at once, each goes on from a reply that no other has gone on from.
        let unclaimed = request.history.iter().rposition(|step| step.reply().is_some()).and_then(|index| {
            let is_own = |(position, is_continued): &&(Position, bool)| {
                position.is_anchored && !is_continued && position.chain == chains[index]
            };
            Some((known(index).rfind(is_own)?.0, index + 1))
        });
        let longest = (0..chains.len()).rev().filter_map(|index| {
            let is_retry = |position: &Position| {
                index + 1 == chains.len() && position.agent == agent && !is_busy(position)
            };
            let has_reply_next = request.history.get(index + 1).is_some_and(|step| step.reply().is_some());
            let is_sequel =
                |position: &Position| position.is_unanswered && position.agent == agent && has_reply_next;
            let fitting = known(index)
                .map(|(position, _)| *position)
                .filter(|one| one.is_anchored || is_retry(one) || is_sequel(one));
            Some((fitting.max_by_key(|position| position.chain == chains[index])?, index + 1))
        });
        unclaimed.into_iter().chain(longest).next()
    }

    /// Adds the steps of `request` after the first `known` to `tree` at `from`, and gives the position after them.
    pub fn extend(
        &mut self,
        tree: &mut Tree,
        from: Position,
        request: &AgentRequest,
        known: usize,
    ) -> Position {
        let (setup, mut at) = (self.shared(&request.setup), self.go_on(from, request));
        for (index, step) in request.history.iter().enumerate().skip(known) {
            let before = index.checked_sub(1).map(|before| &request.history[before]);
            let stored = match step.clone() {
                Step::Reply(reply) => Step::Reply(toolroom_dialect::link_reply(reply, &setup, &[])),
                step => with_call_ids_of(tree.step(at.step).and_then(|step| step.reply()), before, step),
            };
            at = Position { step: tree.append(at.step, stored), chain: at.chain.then(step, before), ..at };
            self.remember(at);
        }
        at
    }

    /// Adds the reply that the agent got at `at`. `id` is the provider's, by which a later request may refer to it.
    pub fn add_reply(
        &mut self,
        tree: &mut Tree,
        at: Position,
        setup: &Arc<Setup>,
        reply: Reply,
        id: Option<String>,
    ) -> Position {
        let chain = at.chain.then(&Step::Reply(reply.clone()), None);
        let reply = toolroom_dialect::link_reply(reply, &self.shared(setup), &tree.steps(at.step));
        self.remember_reply(Position { step: tree.append(at.step, Step::Reply(reply)), chain, ..at }, id)
    }

    /// From now on, a history that leads to `at` leads to its sibling `step`, which the user wrote in its place.
    pub fn redirect(&mut self, at: Position, step: StepId) -> Position {
        let known = self.positions.get_mut(&at.chain.content).into_iter().flatten();
        known.filter(|(position, _)| *position == at).for_each(|(position, _)| position.step = step);
        Position { step, ..at }
    }

    /// Adds a request and its reply to the conversation `thread`, which it is known to be of, and gives the position
    /// after them.
    pub(crate) fn add_to(
        &mut self,
        thread: usize,
        tree: &mut Tree,
        request: &AgentRequest,
        reply: Option<(Reply, Option<String>)>,
    ) -> Position {
        let (from, known) =
            self.find(request, |own| own == thread, |_| false).unwrap_or((Position::start(thread), 0));
        let at = self.extend(tree, from, request, known);
        match reply {
            Some((reply, id)) => self.add_reply(tree, at, &request.setup, reply, id),
            None => self.remember_unanswered(at),
        }
    }

    /// Sorts a request and its reply for a caller that keeps no trees, so that a step is numbered by its depth. Gives
    /// the conversation, which is `fresh` if it is new, and how many steps of the history were known.
    pub(crate) fn place(
        &mut self,
        fresh: usize,
        request: &AgentRequest,
        reply: Option<&(Reply, Option<String>)>,
    ) -> (usize, usize) {
        let (from, known) = self.find(request, |_| true, |_| false).unwrap_or((Position::start(fresh), 0));
        let mut at = self.go_on(from, request);
        for (index, step) in request.history.iter().enumerate().skip(known) {
            let before = index.checked_sub(1).map(|before| &request.history[before]);
            at = Position { step: at.step + 1, chain: at.chain.then(step, before), ..at };
            self.remember(at);
        }
        let after = match reply {
            Some((reply, id)) => {
                let chain = at.chain.then(&Step::Reply(reply.clone()), None);
                self.remember_reply(Position { step: at.step + 1, chain, ..at }, id.clone())
            }
            None => self.remember_unanswered(at),
        };
        (after.thread, known)
    }

    /// Notes that `request` goes on from a position, and gives that position as the request's own.
    fn go_on(&mut self, from: Position, request: &AgentRequest) -> Position {
        let continued = self.positions.get_mut(&from.chain.content).into_iter().flatten();
        continued
            .filter(|(position, _)| *position == from)
            .for_each(|(_, is_continued)| *is_continued = true);
        Position { agent: agent_of(&request.setup), is_unanswered: false, ..from }
    }

    fn remember_reply(&mut self, after: Position, id: Option<String>) -> Position {
        let after = Position { is_anchored: true, ..after };
        self.remember(after);
        self.by_reply_id.extend(id.map(|id| (id, after)));
        after
    }

    fn remember_unanswered(&mut self, at: Position) -> Position {
        let at = Position { is_unanswered: true, ..at };
        self.remember(at);
        at
    }

    fn remember(&mut self, position: Position) {
        // Nearly every history has one position, and a log can have millions of histories.
        let known = self.positions.entry(position.chain.content).or_insert_with(|| Vec::with_capacity(1));
        known.retain(|(other, _)| (other.thread, other.step) != (position.thread, position.step));
        known.push((position, false));
    }

    /// An equal setup from before, or at least one with the same tools, so that memory does not grow with each request.
    fn shared(&mut self, setup: &Arc<Setup>) -> Arc<Setup> {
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

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn agent_of(setup: &Setup) -> u64 {
    hash((&setup.system, setup.tools.iter().map(|tool| &tool.name).collect::<Vec<_>>()))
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

/// Results that name their calls as `stored` does, where the agent's own copy of that reply has other ids.
fn with_call_ids_of(stored: Option<&Reply>, agents: Option<&Step>, mut step: Step) -> Step {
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
    step
}

#[cfg(test)]
mod tests {
    use toolroom_model::catalog::{Dialect, Models};
    use toolroom_model::conversation::{Call, Content, ToolResult};
    use toolroom_model::setup::Provider;
    use toolroom_model::tool::{Answer, Outcome};

    use super::*;

    impl Threads {
        fn add(
            &mut self,
            trees: &mut Vec<Tree>,
            request: &AgentRequest,
            reply: Option<(Reply, Option<String>)>,
        ) -> Position {
            let thread = self.find(request, |_| true, |_| false).map_or(trees.len(), |(at, _)| at.thread);
            trees.resize_with(trees.len().max(thread + 1), Tree::default);
            self.add_to(thread, &mut trees[thread], request, reply)
        }
    }

    fn request(system: &str, history: &[Step]) -> AgentRequest {
        let setup = Setup { system: system.into(), ..Setup::new(&Models::with(&[]), None, None) };
        AgentRequest { setup: Arc::new(setup), history: history.to_vec(), follows: None }
    }

    fn question() -> Step {
        Step::question("Tide?")
    }

    fn call(id: &str, arguments: &str) -> Reply {
        let call =
            Call { id: id.into(), name: "get_tide".into(), arguments: arguments.into(), ..Call::default() };
        Reply {
            blocks: vec![Content::Call(call).into()],
            origin: Some(Provider::speaking(Dialect::DEFAULT)),
            ..Reply::default()
        }
    }

    fn result(id: &str) -> Step {
        Step::Results {
            results: vec![ToolResult { call: id.into(), answer: Answer::plain(Outcome::Result, "6") }],
        }
    }

    #[test]
    fn a_history_that_is_resent_in_another_form_is_one_conversation_and_a_retry_is_a_branch() {
        let (mut threads, mut trees) = (Threads::default(), Vec::new());
        threads.add(
            &mut trees,
            &request("At 1", &[question()]),
            Some((call("a", r#"{"x": 1, "y": 2}"#), None)),
        );
        let second = request(
            "At 2",
            &[question(), Step::Reply(call("renamed", r#"{"y":2,"x":1}"#)), result("renamed")],
        );
        for _ in 0..2 {
            threads.add(&mut trees, &second, Some((call("b", "{}"), None)));
        }
        assert_eq!((trees.len(), trees[0].leaves()), (1, vec![4, 5]));
        assert_eq!(**trees[0].step(3).unwrap(), result("a"));
    }

    #[test]
    fn agents_that_ask_the_same_stay_apart_by_their_prompt_or_by_asking_at_once() {
        let (mut threads, mut trees) = (Threads::default(), Vec::new());
        let first = threads.add(&mut trees, &request("One", &[question()]), None);
        assert_eq!(threads.add(&mut trees, &request("Two", &[question()]), None).thread, 1);
        assert_eq!(threads.find(&request("One", &[question()]), |_| true, |at| *at == first), None);
        assert_eq!(threads.find(&request("One", &[question()]), |_| true, |_| false), Some((first, 1)));
    }

    #[test]
    fn agents_that_do_the_very_same_each_go_on_in_a_conversation_of_their_own() {
        let (mut threads, mut trees) = (Threads::default(), Vec::new());
        for system in ["One", "Two"] {
            threads.add(&mut trees, &request(system, &[question()]), Some((call("a", "{}"), None)));
        }
        let second = request("", &[question(), Step::Reply(call("a", "{}")), result("a")]);
        assert_eq!([0, 1].map(|_| threads.add(&mut trees, &second, None).thread), [1, 0]);
    }

    #[test]
    fn a_request_that_names_the_reply_before_it_goes_on_from_there() {
        let (mut threads, mut trees) = (Threads::default(), Vec::new());
        threads.add(&mut trees, &request("", &[question()]), Some((call("a", "{}"), Some("resp_1".into()))));
        let second = AgentRequest { follows: Some("resp_1".into()), ..request("", &[result("a")]) };
        let at = threads.add(&mut trees, &second, None);
        assert_eq!(trees[at.thread].path(at.step), [1, 2, 3]);
    }
}
