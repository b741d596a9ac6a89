//! Works out the conversations, their marks and the tools' traffic from a recording's events.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_dialect::{Kept, ProviderState, is_queued};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Call, Reply, Step, StepId, Stop};
use toolroom_model::setup::{Alteration, Setup};
use toolroom_tokens::Counter;

use super::file::{Event, Exchanges, Header, Summary};
use super::{Author, Conversation, ExchangeId, Keep, Place, Read, Reader, Request, Response, Turn, parse};
use crate::marks::title;
use crate::matching::{AgentRequest, Position, Threads};
use crate::traffic::{Traffic, has_invalid_arguments};

pub(super) struct Sorter {
    pub(super) conversations: Vec<Conversation>,
    pub(super) reader: Reader,
    threads: Threads,
    keep: Keep,
    /// The requests for a reply. Once one has it, it stays only if the user can still edit that.
    asked: HashMap<ExchangeId, Asked>,
    /// Those among them that have no reply yet.
    waiting: HashSet<ExchangeId>,
    /// The other requests that have no response yet, if that can bear on a conversation.
    others: HashMap<ExchangeId, Other>,
    /// The requests that run in the background, by the provider's id.
    queued: HashMap<String, ExchangeId>,
    /// The log's number for the conversation that is being added.
    logged: Option<usize>,
    tally: Summary,
    /// Absent unless the traffic is counted. It has the calls of each model's reply, until their results come.
    calls: Option<HashMap<(usize, StepId), Calls>>,
}

/// The id and the tool of each call in a reply.
type Calls = Vec<(String, String)>;

struct Asked {
    request: Request<()>,
    dialect: Dialect,
    /// After its history as it went on.
    at: Position,
    setup: Arc<Setup>,
    kept: Kept,
    /// Its position among its conversation's turns.
    turn: usize,
}

enum Other {
    /// It asks for the reply to this request, which ran in the background.
    Fetches(ExchangeId),
    AddsItems(Request),
}

impl Sorter {
    pub(super) fn new(models: Models, keep: Keep) -> Self {
        Self {
            conversations: Vec::new(),
            reader: Reader::new(models),
            threads: Threads::default(),
            keep,
            asked: HashMap::new(),
            waiting: HashSet::new(),
            others: HashMap::new(),
            queued: HashMap::new(),
            logged: None,
            tally: Summary::default(),
            calls: None,
        }
    }

    pub(super) fn counting_traffic(self) -> Self {
        Self { calls: Some(HashMap::new()), ..self }
    }

    pub(super) fn sorted(mut self, exchanges: &Exchanges) -> Self {
        for event in &exchanges.events {
            self.add(&exchanges.whole(event));
        }
        self
    }

    pub(super) fn summary(&self, header: &Header) -> Summary {
        Summary {
            title: self.conversations.first().map(|first| first.title.clone()).unwrap_or_default(),
            started: header.started,
            log: header.log.clone(),
            conversations: self.conversations.len(),
            ..self.tally.clone()
        }
    }

    pub(super) fn add(&mut self, event: &Event) -> Option<Place> {
        match event {
            Event::Request(id, request) => self.add_request(*id, request),
            Event::Altered(id, body, why) => self.alter(*id, body, why),
            Event::Response(id, response) => match self.others.remove(id) {
                Some(Other::Fetches(queued)) => self.add_fetched(queued, response),
                Some(Other::AddsItems(request)) => {
                    let bodies =
                        parse(&request.body).zip(parse(&response.body)).filter(|_| response.is_success());
                    bodies
                        .iter()
                        .for_each(|(asked, given)| self.reader.state.add_items(&request.path, asked, given));
                    None
                }
                None => self.add_response(*id, response),
            },
            Event::Reply(id, reply) => self.add_reply(*id, Reply::clone(reply), None),
            Event::Left(id) => {
                self.waiting.remove(id);
                self.asked.remove(id);
                self.others.remove(id);
                None
            }
        }
    }

    fn add_request(&mut self, id: ExchangeId, request: &Request) -> Option<Place> {
        self.tally.requests += 1;
        let Some(sent) = request.sent() else {
            let fetches = request.segments().find_map(|segment| self.queued.get(segment));
            let adds_items = request.method == "POST" && ProviderState::takes_items_at(&request.path);
            let other = fetches.map(|&queued| Other::Fetches(queued));
            let other = other.or_else(|| adds_items.then(|| Other::AddsItems(request.clone())));
            self.others.extend(other.map(|other| (id, other)));
            return None;
        };
        let (dialect, logged) = (sent.dialect, request.logged.as_ref());
        let Read { request: read, kept, left_out, .. } = self.reader.read(sent, logged);
        let (from, known) = self.find(&read, logged.map(|logged| logged.conversation));
        if from.thread == self.conversations.len() {
            // A guardrail judges the last question.
            let title = title(&read.history[if read.is_verdict() { read.history.len() - 1 } else { 0 }..]);
            self.conversations.push(Conversation { title, ..Conversation::default() });
        }
        // The calls in a guardrail's history are another agent's, and count there.
        if !read.is_verdict() {
            self.count_history(&read, from, known, logged.is_some_and(|logged| !logged.lacks_tools));
        }
        let conversation = &mut self.conversations[from.thread];
        conversation.is_retold |= logged.is_some_and(|logged| !logged.is_verbatim);
        conversation.has_left_out |= !left_out.is_empty();
        let tree = Some(&mut conversation.tree).filter(|_| self.keep == Keep::Everything);
        let at = self.threads.extend(tree, from, &read, known);
        let (setup, turn) = (self.threads.shared(&read.setup), conversation.turns.len());
        if self.keep == Keep::Everything {
            let (after, is_rewritten) = (at.step, at.is_rewritten);
            conversation.turns.push(Turn {
                exchange: id,
                after,
                reply: None,
                setup: setup.clone(),
                is_rewritten,
            });
        }
        let asked = Asked { request: request.with_body(()), dialect, at, setup, kept, turn };
        let place = asked.place(at.step, None);
        self.asked.insert(id, asked);
        self.waiting.insert(id);
        Some(place)
    }

    /// Where a request goes on from, and how many steps of its history are there. A log has said which conversation it is of.
    fn find(&mut self, request: &AgentRequest, logged: Option<usize>) -> (Position, usize) {
        let goes_on = logged.is_some() && logged == self.logged;
        if logged.is_some() {
            // It has each reply right after its request, so one that has not come never will.
            for unanswered in self.waiting.drain().filter_map(|id| self.asked.remove(&id)) {
                self.threads.remember_unanswered(unanswered.at);
            }
            if !goes_on {
                self.threads.forget_histories();
            }
        }
        self.logged = logged;
        let is_busy = |at: &Position| self.waiting.iter().any(|id| self.asked[id].at.is_at(at));
        let found = self.threads.claim(request, is_busy);
        found.unwrap_or_else(|| (Position::start(self.conversations.len() - usize::from(goes_on)), 0))
    }

    fn alter(&mut self, id: ExchangeId, body: &[u8], why: &[Alteration]) -> Option<Place> {
        let asked = self.asked.get_mut(&id)?;
        let Read { request: read, kept, .. } =
            self.reader.read(asked.request.with_body(body.to_vec()).sent()?, None);
        let setup = Setup { alterations: why.to_vec(), ..Setup::clone(&read.setup) };
        (asked.setup, asked.kept) = (self.threads.shared(&Arc::new(setup)), kept);
        let Conversation { tree, turns, .. } = &mut self.conversations[asked.at.thread];
        if let [before @ .., results @ Step::Results { .. }] = &read.history[..] {
            let step = Threads::add_beside(tree, asked.at.step, before.last(), results);
            asked.at = self.threads.redirect(asked.at, step);
        }
        if let Some(turn) = turns.get_mut(asked.turn) {
            (turn.after, turn.setup) = (asked.at.step, asked.setup.clone());
        }
        Some(asked.place(asked.at.step, None))
    }

    fn add_response(&mut self, id: ExchangeId, response: &Response) -> Option<Place> {
        let asked = self.asked.get(&id)?;
        let read = response.read(asked.dialect);
        if asked.kept.is_background && parse(&response.body).is_some_and(|body| is_queued(&body)) {
            self.queued.extend(read.id.map(|provider_id| (provider_id, id)));
            return None;
        }
        let provider_id = read.id.clone();
        let mut reply = read.into_reply();
        reply.origin.take_if(|_| response.author == Author::User);
        self.add_reply(id, reply, provider_id)
    }

    /// A fetch that failed says nothing about the request that it asked after.
    fn add_fetched(&mut self, queued: ExchangeId, response: &Response) -> Option<Place> {
        let is_reply = !response.read(self.asked.get(&queued)?.dialect).is_foreign;
        let is_news = response.is_success() && is_reply && self.waiting.contains(&queued);
        is_news.then(|| self.add_response(queued, response)).flatten()
    }

    fn add_reply(&mut self, id: ExchangeId, mut reply: Reply, provider_id: Option<String>) -> Option<Place> {
        let asked = self.asked.remove(&id)?;
        self.waiting.remove(&id);
        let Asked { request: Request { logged, .. }, at, setup, kept, .. } = &asked;
        let mut ids = Vec::new();
        if reply.stop != Stop::Failed {
            self.reader.state.add_reply(kept, asked.dialect, provider_id.as_deref(), &reply);
            ids.extend(kept.conversation.clone());
        }
        ids.extend(logged.as_ref().and_then(|logged| logged.reply_id.clone()).or(provider_id.clone()));
        logged.iter().for_each(|logged| logged.correct_reply(&mut reply, setup));
        let step = Step::Reply(reply.clone());
        let conversation = &mut self.conversations[at.thread];
        let tree = Some(&mut conversation.tree).filter(|_| self.keep == Keep::Everything);
        let after = self.threads.add_reply(tree, *at, setup, reply, ids);
        conversation.turns.get_mut(asked.turn).into_iter().for_each(|turn| turn.reply = Some(after.step));
        self.mark(at.thread, &step, setup, logged.as_ref().is_none_or(|logged| !logged.lacks_tools));
        if let Some((calls, reply)) =
            self.calls.as_mut().zip(step.reply().filter(|reply| reply.origin.is_some()))
        {
            let own = count_reply(&mut self.tally.traffic, reply, setup);
            calls.extend((!own.is_empty()).then_some(((after.thread, after.step), own)));
        }
        let place = asked.place(after.step, provider_id);
        if self.keep == Keep::Everything && logged.is_none() {
            self.asked.insert(id, asked);
        }
        Some(place)
    }

    /// Marks and counts the steps after the first `known`. Its earlier replies may have been another agent's, with other tools.
    fn count_history(&mut self, request: &AgentRequest, from: Position, known: usize, has_all_tools: bool) {
        let AgentRequest { setup, history, .. } = request;
        history[known..].iter().for_each(|step| self.mark(from.thread, step, setup, has_all_tools));
        let Some(calls) = &mut self.calls else { return };
        let mut calls = calls.remove(&(from.thread, from.step)).unwrap_or_default();
        // The agent's copy of that reply may give its calls other ids.
        if let Some(reply) = known.checked_sub(1).and_then(|before| history[before].reply()) {
            calls.iter_mut().zip(reply.calls()).for_each(|((id, _), call)| id.clone_from(&call.id));
        }
        for step in &history[known..] {
            match step {
                Step::Reply(reply) => calls = count_reply(&mut self.tally.traffic, reply, setup),
                Step::Results { results } => {
                    for result in results {
                        let Some((_, tool)) = calls.iter().find(|(id, _)| *id == result.call) else {
                            continue;
                        };
                        let tokens = Counter::default().result(tool, &result.answer, setup).tokens;
                        self.tally.traffic.add_result(tool, &result.answer, tokens);
                    }
                }
                _ => {}
            }
        }
    }

    fn mark(&mut self, conversation: usize, step: &Step, setup: &Setup, has_all_tools: bool) {
        let marks = &mut self.conversations[conversation].marks;
        let before = (marks.has_error, marks.has_invalid_call);
        marks.add(step, setup, has_all_tools);
        self.tally.with_errors += usize::from(marks.has_error != before.0);
        self.tally.with_invalid_calls += usize::from(marks.has_invalid_call != before.1);
    }
}

impl Asked {
    fn place(&self, step: StepId, provider_id: Option<String>) -> Place {
        Place { conversation: self.at.thread, step, setup: self.setup.clone(), provider_id }
    }
}

fn count_reply(traffic: &mut Traffic, reply: &Reply, setup: &Setup) -> Calls {
    let tool = |call: &Call| setup.tool_for(call).map_or(&call.name, |tool| &tool.name).clone();
    if !reply.blocks.is_empty() {
        traffic.add_reply(reply.calls().map(|call| (tool(call), has_invalid_arguments(call, setup))));
    }
    reply.calls().map(|call| (call.id.clone(), tool(call))).collect()
}
