//! Makes exchanges of the spans of one trace. A span seldom tells all: several may describe one request, an agent's
//! span may have the tools, and a tool's span may have the only copy of a result.

use std::collections::{HashMap, HashSet, VecDeque};

use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Call, Reply, Step};

use super::{Kind, Span, bodies};
use crate::logs::exchange::{Exchange, failure};
use crate::logs::formats::Found;
use crate::logs::formats::generation::{Generation, as_messages, fill};
use crate::logs::formats::messages::Rewritten;

/// A result that comes without its call answers one of so many replies before it.
const LOOKED_BACK: usize = 100;
const INHERITED: &str =
    "Where a request's span lacks the system prompt or the tools, those of the span around it stand in.";
const GOES_ON: &str = "Some requests were traced without their messages. Each is taken to go on from the one before \
    it, and to be part of the same reply if no tool ran in between.";
const WITHOUT_CALLS: &str = "Some requests were traced without the calls that their results answer. Each is taken to \
    go on from the reply that made those calls, with that reply's history in place of its own.";
const FROM_TOOL_SPAN: &str = "A result that no traced request sent is taken from its tool's span.";

/// `spans` are in the order in which they began.
pub(super) fn read(id: &str, mut spans: Vec<Span>, found: &mut Found) {
    let around = enclosing(&spans);
    let mut requests = best_accounts(&spans, &around);
    join_those_without_messages(&mut spans, &mut requests, found);
    for &index in &requests {
        inherit(&mut spans, index, &around, found);
    }
    let mut trace = Trace { runs: Runs::of(&spans), spans, asked: Vec::new(), used_runs: 0 };
    requests.into_iter().for_each(|index| trace.ask(index, &format!("{id}/{index}"), found));
    trace.finish(found);
}

/// For each span, the one around it. A tool or an agent starts afresh, so nothing counts as being around it.
fn enclosing(spans: &[Span]) -> Vec<Option<usize>> {
    let positions: HashMap<_, _> =
        spans.iter().map(|span| &span.id).zip(0..).filter(|(id, _)| !id.is_empty()).collect();
    let is_inside = |span: &&Span| !matches!(span.traced.kind, Some(Kind::Tool | Kind::Agent));
    spans.iter().map(|span| positions.get(&Some(span).filter(is_inside)?.parent).copied()).collect()
}

fn ancestors(around: &[Option<usize>], index: usize) -> impl Iterator<Item = usize> {
    // A damaged trace may have a circle.
    const DEEPEST: usize = 64;
    std::iter::successors(around[index], |&outer| around[outer]).take(DEEPEST)
}

impl Span {
    /// 2 if it has messages, 1 if it has only their text, and else 0.
    fn detail(&self) -> u8 {
        let messages = self.traced.generation.messages.items();
        u8::from(!messages.is_empty()) + u8::from(messages.iter().any(Json::is_object))
    }
}

/// Each layer that a request passes may have a span for it. Of those, the innermost that has the most detail is read.
fn best_accounts(spans: &[Span], around: &[Option<usize>]) -> Vec<usize> {
    let is_request = |index: &usize| spans[*index].traced.kind == Some(Kind::Request);
    let requests = || (0..spans.len()).filter(is_request);
    let bettered_by = |inner: usize| {
        ancestors(around, inner).filter(move |&outer| spans[outer].detail() <= spans[inner].detail())
    };
    let repeated: HashSet<_> = requests().flat_map(bettered_by).collect();
    let is_best = |index: &usize| is_request(index) && !repeated.contains(index);
    requests()
        .filter(|index| is_best(index) && !ancestors(around, *index).any(|outer| is_best(&outer)))
        .collect()
}

fn inherit(spans: &mut [Span], index: usize, around: &[Option<usize>], found: &mut Found) {
    // Only a provider's own body is kept as the input, and what that lacks was not sent.
    if !spans[index].traced.input.is_null() {
        return;
    }
    for outer in ancestors(around, index) {
        let Generation { system, tools, .. } = &spans[outer].traced.generation;
        let own = &spans[index].traced.generation;
        let system = (!own.has_system() && !system.is_null()).then(|| system.clone());
        let tools = (own.tools.items().is_empty() && !tools.items().is_empty()).then(|| tools.clone());
        if system.is_some() || tools.is_some() {
            found.notes.add(INHERITED);
        }
        fill(&mut spans[index].traced.generation.system, system.into());
        fill(&mut spans[index].traced.generation.tools, tools.into());
    }
}

/// Takes out of `requests` those that have no messages, unless they have a reply and go on from another.
fn join_those_without_messages(spans: &mut [Span], requests: &mut Vec<usize>, found: &mut Found) {
    let mut last: Option<usize> = None;
    requests.retain(|&index| {
        let span = &spans[index];
        if span.detail() > 0 {
            last = Some(index);
            return true;
        }
        let is_sibling = |&before: &usize| !span.parent.is_empty() && spans[before].parent == span.parent;
        let Some(before) = last.filter(is_sibling).filter(|_| !span.traced.generation.output.is_null())
        else {
            span.traced.advice.iter().for_each(|advice| found.notes.add(advice.without_content));
            return false;
        };
        found.notes.add(GOES_ON);
        if spans[before..index].iter().any(|between| between.traced.kind == Some(Kind::Tool)) {
            last = Some(index);
            return true;
        }
        let said =
            [before, index].into_iter().flat_map(|one| as_messages(&spans[one].traced.generation.output));
        let whole = |part: Json| if part.is_object() { part.without(&["finish_reason"]) } else { part };
        spans[before].traced.generation.output = Vec::from_iter(said.map(whole)).into();
        false
    });
}

/// The tools' spans that no call has claimed yet.
#[derive(Default)]
struct Runs {
    by_call: HashMap<String, VecDeque<usize>>,
    by_tool: HashMap<String, VecDeque<usize>>,
}

impl Runs {
    fn of(spans: &[Span]) -> Self {
        let mut runs = Self::default();
        for (index, span) in spans.iter().enumerate().filter(|(_, span)| span.traced.kind == Some(Kind::Tool))
        {
            match span.traced.call.text() {
                "" => runs.by_tool.entry(span.traced.tool.as_str().unwrap_or(&span.name).to_owned()),
                call => runs.by_call.entry(call.to_owned()),
            }
            .or_default()
            .push_back(index);
        }
        runs
    }

    /// The span that ran a call of the request at `request`.
    fn claim(&mut self, call: &Call, request: usize) -> Option<usize> {
        let by_call = self.by_call.get_mut(&call.id).and_then(VecDeque::pop_front);
        by_call.or_else(|| {
            let runs = self.by_tool.get_mut(&call.name)?;
            std::iter::from_fn(|| runs.pop_front()).find(|&run| run > request)
        })
    }
}

/// An exchange, with the id of each call in its reply and the span that ran it.
struct Asked {
    span: usize,
    exchange: Exchange,
    calls: Vec<(String, Option<usize>)>,
}

/// A framework and the SDK under it may each trace a request, and not know of one another. Two that overlap in time
/// are one if this holds.
fn say_the_same(one: &Exchange, other: &Exchange) -> bool {
    let said = |exchange: &Exchange| {
        let reply = exchange.reply.as_ref()?;
        let calls = reply.calls().map(|call| (call.name.clone(), Json::parse(&call.arguments).ok()));
        Some((reply.text(), Vec::from_iter(calls)))
    };
    let asked = |exchange: &Exchange| {
        Vec::from_iter(exchange.request.parse().steps.iter().map(|step| step.message().map(str::to_owned)))
    };
    said(one).is_some() && said(one) == said(other) && asked(one) == asked(other)
}

struct Trace {
    spans: Vec<Span>,
    runs: Runs,
    asked: Vec<Asked>,
    /// How many results were taken from tools' spans.
    used_runs: usize,
}

impl Trace {
    /// Reads the request at `index`. `name` stands for its reply's id if that has none.
    fn ask(&mut self, index: usize, name: &str, found: &mut Found) {
        let before = self.follow(index, found).map(|position| &self.asked[position].exchange);
        let follows = before.and_then(|before| before.reply_id.clone());
        let span = &mut self.spans[index];
        // Anthropic keeps the system prompt with a thread, and the other providers want it again.
        let generation = &mut span.traced.generation;
        if !generation.has_system() && Dialect::for_model(generation.model.text()) == Dialect::Anthropic {
            generation.system = before.map(|before| before.request.parse().system.to_string()).into();
        }
        let advice = span.traced.advice.map_or("", |advice| advice.without_tools);
        let as_sent = bodies::as_sent(&span.traced);
        let Some(mut exchange) =
            as_sent.or_else(|| std::mem::take(&mut span.traced.generation).rebuild(advice, found))
        else {
            return;
        };
        found.leave_out("", std::mem::take(&mut span.unread));
        span.traced.note.into_iter().for_each(|note| found.notes.add(note));
        if let Some(error) = &span.error
            && exchange.reply.as_ref().is_none_or(|reply| reply.blocks.is_empty())
        {
            exchange.reply = Some(failure(error));
        }
        exchange.reply_id.get_or_insert_with(|| name.to_owned());
        exchange.follows = exchange.follows.or(follows);
        let exchange = exchange.at(&span.time);
        let twin = self.asked.pop_if(|last| {
            self.spans[index].time.text() < self.spans[last.span].end.text()
                && say_the_same(&last.exchange, &exchange)
        });
        let mut twins_runs = twin.into_iter().flat_map(|twin| twin.calls).map(|(_, run)| run);
        let mut run_of = |call: &Call| twins_runs.next().flatten().or_else(|| self.runs.claim(call, index));
        let calls = exchange
            .reply
            .iter()
            .flat_map(Reply::calls)
            .map(|call| (call.id.clone(), run_of(call)))
            .collect();
        self.asked.push(Asked { span: index, exchange, calls });
    }

    /// A request may have no messages, or results without their calls, because the provider keeps the history or
    /// because the trace lacks some of it. This cuts its messages down to what is new, and gives the position of
    /// the request that they follow.
    fn follow(&mut self, index: usize, found: &mut Found) -> Option<usize> {
        let messages = self.spans[index].traced.generation.messages.items();
        if messages.is_empty() {
            let results = self.results_of(self.asked.len().checked_sub(1)?, &HashSet::new(), found);
            self.spans[index].traced.generation.messages = results.into();
            return Some(self.asked.len() - 1);
        }
        let mut sent = Rewritten::default();
        messages.iter().for_each(|message| sent.add(message, "user"));
        let is_result = |message: &&Json| matches!(message["role"].text(), "tool" | "function");
        let mut results: Vec<_> = sent.messages.iter().rev().take_while(is_result).cloned().collect();
        let id = results.first()?["tool_call_id"].text().to_owned();
        if sent.messages.iter().any(|message| message.has("tool_calls")) {
            return None;
        }
        let asks =
            |(_, asked): &(usize, &Asked)| asked.calls.iter().any(|(call, _)| id.is_empty() || *call == id);
        let (position, before) = self.asked.iter().enumerate().rev().take(LOOKED_BACK).find(asks)?;
        results.truncate(before.calls.len());
        results.reverse();
        for (result, (call, _)) in results.iter_mut().zip(&before.calls) {
            let call = result.get("tool_call_id").cloned().unwrap_or(call.as_str().into());
            let is_error = sent.failed_calls.iter().any(|failed| failed == call.text());
            result.merge(&object! { "role": "tool", "tool_call_id": call, "is_error": is_error });
        }
        let system = sent.messages.iter().filter(|message| message["role"].text() == "system").cloned();
        let new: Vec<_> = system.chain(results).collect();
        if new.len() < sent.messages.len() {
            found.notes.add(WITHOUT_CALLS);
        }
        self.spans[index].traced.generation.messages = new.into();
        Some(position)
    }

    /// The results that tools' spans have for the calls of one reply, but for those that are `answered`.
    fn results_of(&mut self, asked: usize, answered: &HashSet<String>, found: &mut Found) -> Vec<Json> {
        let result = |(call, run): &(String, Option<usize>)| {
            let Span { traced, error, .. } =
                &self.spans[run.filter(|_| !call.is_empty() && !answered.contains(call))?];
            let content =
                if traced.output.is_null() { error.as_deref()?.into() } else { traced.output.clone() };
            Some(
                object! { "role": "tool", "tool_call_id": call.as_str(), "content": content, "is_error": error.is_some() },
            )
        };
        let results: Vec<_> = self.asked[asked].calls.iter().filter_map(result).collect();
        self.used_runs += results.len();
        if !results.is_empty() {
            found.notes.add(FROM_TOOL_SPAN);
        }
        results
    }

    /// Gives out the exchanges, and after them the results that none of them has.
    fn finish(mut self, found: &mut Found) {
        let has_failed =
            |(_, run): &&(String, Option<usize>)| run.is_some_and(|run| self.spans[run].error.is_some());
        let failed: HashSet<_> = self
            .asked
            .iter()
            .flat_map(|asked| &asked.calls)
            .filter(has_failed)
            .map(|(call, _)| call.clone())
            .collect();
        let mut answered = HashSet::new();
        for Asked { exchange, .. } in &mut self.asked {
            for step in exchange.request.parse().steps {
                let Step::Results { results } = step else { continue };
                let calls = results.into_iter().map(|result| result.call);
                answered
                    .extend(calls.inspect(|call| exchange.failed_calls.extend(failed.get(call).cloned())));
            }
        }
        let mut last_results = Vec::new();
        for position in 0..self.asked.len() {
            let messages = Json::from(self.results_of(position, &answered, found));
            let Exchange { request, reply_id, time, .. } = &self.asked[position].exchange;
            if !messages.items().is_empty() {
                let results =
                    Generation { model: request.body["model"].clone(), messages, ..Generation::default() };
                let (follows, time) = (reply_id.clone(), time.clone());
                last_results.extend(results.rebuild("", found).map(|exchange| Exchange {
                    follows,
                    time,
                    ..exchange
                }));
            }
        }
        (self.asked.len() + self.used_runs..self.spans.len())
            .for_each(|_| found.skip("span", "besides those of the requests"));
        self.asked
            .into_iter()
            .map(|asked| asked.exchange)
            .chain(last_results)
            .for_each(|exchange| found.add(exchange));
    }
}
