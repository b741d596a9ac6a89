//! Finds a request's history among conversations that have only steps: those written by hand, those of a trace, and
//! the recordings of earlier releases. Their replies are written anew in the request's dialect.

use std::collections::{HashMap, HashSet};

use toolroom_dialect::{SentRequest, flags_errors, unwrapped_result};
use toolroom_json::{Error, Json};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Reply, Step, StepId, Stop, Tree};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

use super::difference::{self, Difference};
use super::{Found, Miss, Nearness, Options, changed_dates, require_same_numbers};
use crate::agent::Received;
use crate::matching::{AgentRequest, comparable, hash};
use crate::recording::{Read, Reader, Response};
use crate::volatile::{Renewals, Volatile};

pub struct Written {
    pub title: String,
    pub tree: Tree,
    pub origin: Origin,
}

/// It decides which of a conversation's replies answer, and whom.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Any agent with the same history gets them.
    Own,
    /// An earlier release recorded it, so they go only to the agent that got them then.
    Recorded,
    /// It is a copy of a conversation in a recording, which answers for itself. Only what the user has played counts.
    Copy,
}

pub(super) struct Conversations {
    /// Oldest first.
    all: Vec<Written>,
    has_logs: bool,
    reader: Reader,
    volatile: Volatile,
    exact: bool,
    used: HashSet<(usize, StepId)>,
    /// The replies given so far, by the ids that a later request may follow.
    given: HashMap<String, Way>,
}

/// A way through one conversation that says what the request does.
#[derive(Clone)]
struct Way {
    conversation: usize,
    step: StepId,
    /// Each value that may differ, as the conversation has it and as the request does.
    values: Vec<(String, String)>,
}

/// What a step says, with marks in place of `values`.
struct Said {
    text: String,
    values: Vec<String>,
}

impl Conversations {
    pub(super) fn new(mut all: Vec<Written>, options: &Options) -> Result<Self, Error> {
        all.retain(|one| (1..=one.tree.newest()).any(|id| one.reply(id).is_some()));
        Ok(Self {
            all,
            has_logs: false,
            reader: Reader::new(Models::with(&[])),
            volatile: Volatile::new(&options.ignore)?,
            exact: options.exact,
            used: HashSet::new(),
            given: HashMap::new(),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Their conversations are worked out once, when the first request needs them.
    pub(super) fn add_logs(&mut self, logs: impl FnOnce() -> Vec<Written>) {
        if !std::mem::replace(&mut self.has_logs, true) {
            self.all.splice(..0, logs());
        }
    }

    pub(super) fn answer(
        &mut self,
        sent: SentRequest,
        received: &Received,
        id: &str,
        now: u64,
    ) -> Result<Found, Miss> {
        if self.all.is_empty() {
            return Err(Miss::new(Nearness::NothingAlike, ""));
        }
        let dialect = sent.dialect;
        let Read { request, kept, left_out, .. } = self.reader.read(sent, None);
        let ends = self.follow(&request, kept.conversation.is_some(), dialect)?;
        if let Some(what) = left_out.first() {
            let why =
                format!("It has {what}, which the conversation with its history does not hold. Record it.");
            return Err(Miss::new(Nearness::SameQuestion, why));
        }
        let (way, differences) = self.choose(&ends, &request.setup)?;
        let title = format!("in “{}”", self.all[way.conversation].title);
        require_same_numbers(&way.values, &self.volatile, now, &title)?;
        let dates = changed_dates(&way.values, &self.volatile);
        let reply = self.all[way.conversation].reply(way.step).cloned().unwrap_or_default();
        let unwritten = |why: Error| Miss::new(Nearness::SameAgent, format!("{why}."));
        let (written, provider_id) = received.answer(&reply, id, now).map_err(unwritten)?;
        let mut renewals = Renewals::default();
        renewals.add(&way.values);
        let headers = [("content-type".to_owned(), written.media_type.to_owned())].into();
        let response =
            Response { status: 200, headers, body: renewals.apply(written.body), ..Response::default() };
        self.reader.state.add_reply(
            &kept,
            dialect,
            provider_id.as_deref(),
            &response.read(dialect).into_reply(),
        );
        self.given.extend(provider_id.into_iter().chain(kept.conversation).map(|id| (id, way.clone())));
        self.used.insert((way.conversation, way.step));
        let differences = differences.iter().map(Difference::in_words).collect();
        Ok(Found { response, is_renewed: way.values.iter().any(|(old, new)| old != new), differences, dates })
    }

    /// The ends of the ways that have the request's whole history. A conversation that the provider keeps may be new.
    fn follow(&self, request: &AgentRequest, may_be_new: bool, dialect: Dialect) -> Result<Vec<Way>, Miss> {
        let mut ways = match request.follows.as_ref().map(|id| self.given.get(id)) {
            Some(Some(given)) => vec![given.clone()],
            Some(None) if !may_be_new => {
                return Err(Miss::new(
                    Nearness::OtherQuestion,
                    "It follows no reply that a conversation gave.",
                ));
            }
            _ => Vec::from_iter((0..self.all.len()).map(|conversation| Way {
                conversation,
                step: 0,
                values: Vec::new(),
            })),
        };
        let steps =
            request.history.iter().enumerate().filter(|(_, step)| !matches!(step, Step::Tools { .. }));
        for (index, step) in steps {
            let before = index.checked_sub(1).map(|before| &request.history[before]);
            let forms = [Some(step.clone()), unwrapped(step, dialect)];
            let wanted: Vec<_> =
                forms.iter().flatten().map(|step| self.said(step, before, dialect)).collect();
            let next: Vec<_> = ways.iter().flat_map(|way| self.after(way)).collect();
            let known = |way: &Way| {
                let tree = &self.all[way.conversation].tree;
                Some(self.said(
                    tree.step(way.step)?,
                    tree.step(tree.parent(way.step)).map(|step| &**step),
                    dialect,
                ))
            };
            let taken = |way: &Way| {
                let (known, mut way) = (known(way)?, way.clone());
                let same = wanted.iter().find(|wanted| wanted.text == known.text)?;
                way.values.extend(known.values.into_iter().zip(same.values.iter().cloned()));
                Some(way)
            };
            ways = next.iter().filter_map(taken).collect();
            if ways.is_empty() {
                let differing = |way: &Way| {
                    let place = format!("step {} of “{}”", index + 1, self.all[way.conversation].title);
                    Some(Difference { place, recorded: known(way)?.text, sent: wanted[0].text.clone() })
                };
                let why = match next.iter().filter_map(differing).min_by_key(Difference::size) {
                    Some(nearest) => format!(
                        "No conversation has its history. The nearest differs at{}",
                        difference::listed(&[nearest])
                    ),
                    None => format!("No conversation goes on as far as its step {}.", index + 1),
                };
                let has_begun = index > 0 || request.follows.is_some();
                return Err(Miss::new(
                    if has_begun { Nearness::SameQuestion } else { Nearness::OtherQuestion },
                    why,
                ));
            }
        }
        Ok(ways)
    }

    /// The ways that go one step further. A change of tools is no step here.
    fn after(&self, way: &Way) -> Vec<Way> {
        let tree = &self.all[way.conversation].tree;
        let further = |step: StepId| match tree.step(step).map(|step| &**step) {
            Some(Step::Tools { .. }) => self.after(&Way { step, ..way.clone() }),
            _ => vec![Way { step, ..way.clone() }],
        };
        tree.children(way.step).flat_map(further).collect()
    }

    /// A reply to the same agent comes first, then one to the same wording and values, and then the newest.
    fn choose(&self, ends: &[Way], asking: &Setup) -> Result<(Way, Vec<Difference>), Miss> {
        let mut fitting = Vec::new();
        for way in ends.iter().flat_map(|end| self.after(end)) {
            let written = &self.all[way.conversation];
            let Some(reply) = written.reply(way.step) else { continue };
            let setup = reply.setup.as_deref().unwrap_or(asking);
            let (is_recorded, is_same_agent) =
                (written.origin == Origin::Recorded, is_same_agent(setup, asking));
            if is_same_agent || !is_recorded && suits_output(reply, setup, asking) {
                let differences = self.rewordings(setup, asking);
                let kept = way.values.iter().filter(|(old, new)| old == new).count();
                // Recorded repeats come in order. What the user wrote last takes the place of the earlier.
                let turn = (is_recorded && !self.used.contains(&(way.conversation, way.step)))
                    .then_some(std::cmp::Reverse(way.step));
                let rank = (
                    is_same_agent,
                    differences.is_empty(),
                    setup.system == asking.system,
                    kept,
                    way.conversation,
                    turn,
                );
                fitting.push((rank, way, if is_recorded { differences } else { Vec::new() }));
            }
        }
        let wordings: HashSet<_> =
            fitting.iter().map(|(.., differences)| difference::listed(differences)).collect();
        let Some((_, way, differences)) = fitting.into_iter().max_by_key(|(rank, ..)| *rank) else {
            let title = ends.last().map(|end| &*self.all[end.conversation].title).unwrap_or_default();
            let why = format!(
                "“{title}” has its history, but no reply after that for its model, tools and output schema."
            );
            return Err(Miss::new(Nearness::SameQuestion, why));
        };
        let fault = match wordings.len() {
            _ if differences.is_empty() => return Ok((way, differences)),
            1 if !self.exact => return Ok((way, differences)),
            1 => "It is worded otherwise than its recording, which --exact refuses",
            _ => "Several recorded requests differ from it only in their wording, so any could be its own",
        };
        let (title, diff) = (&self.all[way.conversation].title, difference::listed(&differences));
        Err(Miss::new(Nearness::SameAgent, format!("{fault}. One is in “{title}”:{diff}")))
    }

    fn rewordings(&self, recorded: &Setup, asking: &Setup) -> Vec<Difference> {
        let definition = |tool: &Tool| format!("{} {}", tool.description, Json::from(&tool.schema).compact());
        let tools = recorded.tools.iter().zip(&asking.tools);
        let tools = tools.map(|(old, new)| {
            (format!("the definition of `{}`", old.name), definition(old), definition(new))
        });
        let system = ("the system prompt".to_owned(), recorded.system.to_string(), asking.system.to_string());
        let differing = |(place, old, new): (String, String, String)| {
            let [recorded, sent] =
                [old, new].map(|text| self.volatile.mask(&text, &mut Vec::new()).into_owned());
            (recorded != sent).then_some(Difference { place, recorded, sent })
        };
        [system].into_iter().chain(tools).filter_map(differing).collect()
    }

    fn said(&self, step: &Step, before: Option<&Step>, dialect: Dialect) -> Said {
        let mut parts = comparable(step, before);
        if let Step::Results { results } = step {
            let mut extras = Vec::new();
            for answer in results.iter().map(|result| &result.answer) {
                extras.extend(answer.images.iter().map(|image| format!("the image {:x}", hash(&image.data))));
                extras.extend(
                    (answer.is_error() && flags_errors(dialect))
                        .then(|| format!("“{}” as an error", answer.text.trim())),
                );
            }
            extras.sort();
            parts.extend(extras);
        }
        let mut values = Vec::new();
        Said { text: self.volatile.mask(&parts.join(", "), &mut values).into_owned(), values }
    }
}

impl Written {
    /// The step, if it is a reply that can answer.
    fn reply(&self, id: StepId) -> Option<&Reply> {
        let reply = self.tree.step(id)?.reply()?;
        (reply.stop != Stop::Failed && (self.origin != Origin::Copy || reply.origin.is_none()))
            .then_some(reply)
    }
}

/// The step with its results as the tools gave them, if the agent has wrapped any.
fn unwrapped(step: &Step, dialect: Dialect) -> Option<Step> {
    let Step::Results { results } = step else { return None };
    let mut inner = results.clone();
    for answer in inner.iter_mut().map(|result| &mut result.answer) {
        answer.text = unwrapped_result(dialect, &answer.text).map_or_else(|| answer.text.clone(), Into::into);
    }
    (inner != *results).then_some(Step::Results { results: inner })
}

fn is_same_agent(a: &Setup, b: &Setup) -> bool {
    let outline = |setup: &Setup| {
        let names = Vec::from_iter(setup.tools.iter().map(|tool| tool.name.clone()));
        (setup.model.clone(), names, setup.output.as_ref().map(|output| output.json_text()))
    };
    outline(a) == outline(b)
}

/// Whether a reply that was written under `own` can be what another agent asks for. A guardrail that wants its own JSON
/// often gets the same question as the agent that it guards.
fn suits_output(reply: &Reply, own: &Setup, asking: &Setup) -> bool {
    let has_calls = reply.calls().next().is_some();
    match &asking.output {
        Some(_) if has_calls => reply.calls().all(|call| asking.tool_for(call).is_some()),
        Some(output) => toolroom_schema::arguments::validate(&output.schema, &reply.text()).is_empty(),
        None => has_calls || own.output.is_none(),
    }
}
