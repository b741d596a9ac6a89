//! Finds a request among those of the recordings.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use toolroom_json::Error;
use toolroom_model::catalog::{Dialect, Models};

use super::difference::{self, Difference};
use super::form::{Form, Hashes};
use super::{Found, Miss, Nearness, Options, Origin, Written, changed_dates, require_same_numbers};
use crate::recording::{Author, Event, Exchanges, PartId, Recording, Request, Response, parse};
use crate::volatile::{Renewals, Volatile};

/// So many of the likeliest requests are compared in full, to find the nearest.
const COMPARED: usize = 16;

pub(super) struct Recordings {
    /// Newest first.
    sources: Vec<Source>,
    /// Each different set of patterns, with its finder.
    volatiles: Vec<(Vec<String>, Volatile)>,
    exact: bool,
    used: HashSet<Choice>,
    /// What the replies so far have left with their provider, by the id that a later request names.
    given: HashMap<String, Given>,
}

/// A recording, and an exchange in its index.
type Choice = (usize, usize);

struct Source {
    id: String,
    exchanges: Exchanges,
    volatile: usize,
    /// A recording is indexed only when the newer ones do not have a request.
    index: OnceCell<Index>,
}

#[derive(Default)]
struct Index {
    /// Those that the agent got a response to, in order.
    entries: Vec<Entry>,
    by_frame: HashMap<u64, Vec<usize>>,
}

struct Entry {
    /// Its position among all the requests, from 1.
    number: usize,
    request: Request<PartId>,
    response: Response<PartId>,
    follows: Option<String>,
    earlier: Option<u64>,
    hashes: Hashes,
}

#[derive(Clone)]
struct Given {
    /// That of the recorded request.
    key: u64,
    renewals: Renewals,
}

/// How a request is tied to what the provider keeps.
struct Ties {
    follows: Option<String>,
    conversation: Option<String>,
    dialect: Option<Dialect>,
}

impl Recordings {
    pub(super) fn new(recordings: Vec<(String, Exchanges)>, options: &Options) -> Result<Self, Error> {
        let (mut sources, mut volatiles) = (Vec::new(), Vec::<(Vec<String>, _)>::new());
        for (id, exchanges) in recordings.into_iter().rev() {
            let patterns = [&exchanges.header.ignore[..], &options.ignore].concat();
            let volatile =
                volatiles.iter().position(|(known, _)| *known == patterns).unwrap_or(volatiles.len());
            if volatile == volatiles.len() {
                volatiles.push((patterns.clone(), Volatile::new(&patterns).map_err(|why| why.within(&id))?));
            }
            sources.push(Source { id, exchanges, volatile, index: OnceCell::new() });
        }
        Ok(Self { sources, volatiles, exact: options.exact, used: HashSet::new(), given: HashMap::new() })
    }

    pub(super) fn hosts(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().flat_map(|source| source.exchanges.requests()).map(|(_, request)| &*request.host)
    }

    /// The logs' conversations that can answer only by their steps, oldest first.
    pub(super) fn retold(&self) -> Vec<Written> {
        let logs = self.sources.iter().rev().filter(|source| source.exchanges.header.log.is_some());
        let all = logs.flat_map(|log| Recording::conversations_in(&log.exchanges, Models::with(&[])));
        let retold = all.filter(|one| one.is_retold && !one.has_left_out);
        retold.map(|one| Written { title: one.title, tree: one.tree, origin: Origin::Own }).collect()
    }

    pub(super) fn answer(&mut self, request: &Request, now: u64) -> Result<Found, Miss> {
        let ties = Ties::of(request, |id| self.given.contains_key(id));
        let given = ties.follows.as_ref().and_then(|id| self.given.get(id)).cloned();
        let form = |(_, volatile): &(_, Volatile)| {
            Form::of(request, ties.follows.as_deref(), given.as_ref().map(|given| given.key), volatile)
        };
        let forms: Vec<_> = self.volatiles.iter().map(form).collect();
        let choice = self.choose(request, &forms)?;
        let (source, entry) = (&self.sources[choice.0], self.entry(choice));
        let (recorded, sent) = (self.form(choice), &forms[source.volatile]);
        let (values, mut renewals) =
            (recorded.values_beside(sent), given.map(|given| given.renewals).unwrap_or_default());
        let volatile = &self.volatiles[source.volatile].1;
        require_same_numbers(&values, volatile, now, &self.name(choice))?;
        let dates = changed_dates(&recorded.body_values_beside(sent), volatile);
        renewals.add(&values);
        let response = entry.response.with_body(renewals.apply(source.exchanges.bytes(entry.response.body)));
        let left = Given { key: entry.hashes.key(), renewals };
        self.given.extend(ties.left_by(request, &response).into_iter().map(|id| (id, left.clone())));
        self.used.insert(choice);
        let differences = difference::in_wording(&recorded, sent).iter().map(Difference::in_words).collect();
        Ok(Found { response, is_renewed: values.iter().any(|(old, new)| old != new), differences, dates })
    }

    /// The very same request comes first, then one that differs only in what may, and last one that was worded otherwise.
    /// An older recording comes before a newer one only if it has more of the request's own values.
    fn choose(&self, request: &Request, forms: &[Form]) -> Result<Choice, Miss> {
        let (mut alike, mut reworded) = (Vec::new(), None);
        for (number, source) in self.sources.iter().enumerate() {
            let sent = &forms[source.volatile].hashes;
            let Some(framed) = self.index(number).by_frame.get(&sent.frame) else { continue };
            let framed: Vec<_> = framed.iter().map(|&entry| (number, entry)).collect();
            let worded = framed.iter().copied().filter(|&one| self.entry(one).hashes.wording == sent.wording);
            let same = worded.clone().filter(|&one| self.entry(one).hashes.values == sent.values);
            if let Some(choice) = self.next_of(same, sent) {
                return Ok(choice);
            }
            alike.extend(
                self.next_of(worded, sent).map(|choice| (Reverse(self.shared(choice, sent)), choice)),
            );
            reworded.get_or_insert((framed, &forms[source.volatile]));
        }
        let Some((framed, sent)) = reworded else { return Err(self.nearest(request, forms)) };
        let wordings: HashSet<_> = framed.iter().map(|&one| self.entry(one).hashes.wording).collect();
        let is_allowed = wordings.len() == 1 && !self.exact;
        let only = || self.next_of(framed.iter().copied().filter(|_| is_allowed), &sent.hashes);
        alike.into_iter().min().map(|(_, choice)| choice).or_else(only).ok_or_else(|| {
            let why = match wordings.len() {
                1 => "It is worded otherwise than its recording, which --exact refuses".to_owned(),
                count => format!(
                    "{count} recorded requests differ from it only in their wording, so any could be its own"
                ),
            };
            let diff = self.closest(framed.iter().copied(), forms).unwrap_or_default();
            Miss::new(Nearness::SameAgent, format!("{why}. The nearest is {diff}"))
        })
    }

    /// Of those with the most of the request's own values, repeats come in the recorded order, and then the last stands.
    fn next_of(&self, choices: impl Iterator<Item = Choice>, sent: &Hashes) -> Option<Choice> {
        choices.max_by_key(|&choice| {
            let is_new = !self.used.contains(&choice);
            (self.shared(choice, sent), is_new.then_some(Reverse(choice)))
        })
    }

    /// How many of the values that may differ do not.
    fn shared(&self, choice: Choice, sent: &Hashes) -> usize {
        self.entry(choice).hashes.values.iter().zip(&sent.values).filter(|(old, new)| old == new).count()
    }

    fn name(&self, choice: Choice) -> String {
        format!("request {} of `{}`", self.entry(choice).number, self.sources[choice.0].id)
    }

    fn nearest(&self, request: &Request, forms: &[Form]) -> Miss {
        let mut ranked = Vec::new();
        for (number, source) in self.sources.iter().enumerate() {
            let sent = &forms[source.volatile].hashes;
            let items: HashSet<_> = sent.history.iter().collect();
            let entries = self.index(number).entries.iter().enumerate();
            for (index, Entry { hashes, .. }) in entries.filter(|(_, entry)| entry.hashes.route == sent.route)
            {
                let shared = hashes.history.iter().filter(|item| items.contains(item)).count();
                let apart = hashes.history.len().max(sent.history.len()).saturating_sub(shared);
                let is_same_agent = hashes.agent == sent.agent;
                if is_same_agent || shared > 0 {
                    let is_used = self.used.contains(&(number, index));
                    ranked.push((
                        (!is_same_agent, apart, hashes.wording != sent.wording),
                        is_used,
                        (number, index),
                    ));
                }
            }
        }
        ranked.sort_unstable();
        let best = ranked.first().map(|(rank, ..)| *rank);
        let likeliest =
            ranked.iter().take_while(|(rank, ..)| Some(*rank) == best).map(|(.., choice)| *choice);
        let unknown_agent = "No recorded request has its model, tools and output schema";
        match (best, self.closest(likeliest, forms)) {
            (Some((false, ..)), Some(diff)) => Miss::new(
                Nearness::SameAgent,
                format!("No recorded request is the same. The nearest is {diff}"),
            ),
            (_, Some(diff)) => {
                Miss::new(Nearness::OtherAgent, format!("{unknown_agent}. The nearest is {diff}"))
            }
            _ if self.sources.is_empty() => {
                Miss::new(Nearness::NothingAlike, "The project has no recording.")
            }
            _ if request.sent().is_some() => Miss::new(Nearness::NothingAlike, format!("{unknown_agent}.")),
            _ => Miss::new(Nearness::NothingAlike, "No recorded request is like it."),
        }
    }

    /// Names the one that differs least, and lists how.
    fn closest(&self, choices: impl Iterator<Item = Choice>, forms: &[Form]) -> Option<String> {
        let differences = |choice: Choice| {
            let (recorded, sent) = (self.form(choice), &forms[self.sources[choice.0].volatile]);
            let mut found = difference::in_frame(&recorded, sent);
            found.extend(difference::in_wording(&recorded, sent));
            (choice, found)
        };
        let compared = choices.take(COMPARED).map(differences);
        let (choice, found) =
            compared.min_by_key(|(_, found)| found.iter().map(Difference::size).sum::<usize>())?;
        let name = self.name(choice);
        Some(match found.is_empty() {
            true => format!("{name}, which went on from another reply."),
            false => format!("{name}:{}", difference::listed(&found)),
        })
    }

    fn index(&self, source: usize) -> &Index {
        let Source { exchanges, volatile, index, .. } = &self.sources[source];
        index.get_or_init(|| Index::of(exchanges, &self.volatiles[*volatile].1))
    }

    fn entry(&self, (source, entry): Choice) -> &Entry {
        &self.index(source).entries[entry]
    }

    fn form(&self, choice: Choice) -> Form {
        let (Source { exchanges, volatile, .. }, entry) = (&self.sources[choice.0], self.entry(choice));
        let request = entry.request.with_body(exchanges.bytes(entry.request.body));
        Form::of(&request, entry.follows.as_deref(), entry.earlier, &self.volatiles[*volatile].1)
    }
}

impl Index {
    fn of(exchanges: &Exchanges, volatile: &Volatile) -> Self {
        let mut responses = HashMap::new();
        for event in &exchanges.events {
            match event {
                Event::Response(id, response) if response.author != Author::Toolroom => {
                    responses.insert(*id, response)
                }
                Event::Left(id) => responses.remove(id),
                _ => None,
            };
        }
        let (mut index, mut keys) = (Self::default(), HashMap::<String, u64>::new());
        for ((id, stored), number) in exchanges.requests().zip(1..) {
            let is_verbatim = stored.logged.as_ref().is_none_or(|logged| logged.is_verbatim);
            let Some(&response) = responses.get(&id).filter(|_| is_verbatim) else { continue };
            let request = stored.with_body(exchanges.bytes(stored.body));
            let ties = Ties::of(&request, |id| keys.contains_key(id));
            let earlier = ties.follows.as_ref().and_then(|id| keys.get(id)).copied();
            let hashes = Form::of(&request, ties.follows.as_deref(), earlier, volatile).hashes;
            let left = ties.left_by(&request, &response.with_body(exchanges.bytes(response.body)));
            keys.extend(left.into_iter().map(|id| (id, hashes.key())));
            index.by_frame.entry(hashes.frame).or_default().push(index.entries.len());
            let (request, response, follows) = (stored.clone(), response.clone(), ties.follows);
            index.entries.push(Entry { number, request, response, follows, earlier, hashes });
        }
        index
    }
}

impl Ties {
    /// A request for anything but a reply may name an id in its path.
    fn of(request: &Request, is_known: impl Fn(&str) -> bool) -> Self {
        match request.sent() {
            Some(sent) => Self {
                follows: sent.follows(),
                conversation: sent.conversation(),
                dialect: Some(sent.dialect),
            },
            None => {
                let follows = request.segments().rfind(|segment| is_known(segment)).map(str::to_owned);
                Self { follows, conversation: None, dialect: None }
            }
        }
    }

    /// The ids by which a later request can go on from this exchange.
    fn left_by(&self, request: &Request, response: &Response) -> Vec<String> {
        if request.method != "POST" || !response.is_success() {
            return Vec::new();
        }
        let own = match self.dialect {
            Some(dialect) => response.read(dialect).id,
            None => parse(&response.body).and_then(|body| Some(body["id"].as_str()?.to_owned())),
        };
        own.into_iter().chain(self.conversation.clone()).filter(|id| !id.is_empty()).collect()
    }
}
