//! Answers an agent from a project's conversations, with no provider.

use std::collections::HashMap;

use toolroom_json::Error;
use toolroom_model::conversation::{Reply, Step, StepId, Stop, Tree};

use crate::matching::{AgentRequest, comparable};

/// A difference is quoted up to this many characters on each side of where it begins.
const QUOTED: usize = 80;

pub struct Replay {
    /// Each conversation's title and steps.
    conversations: Vec<(String, Tree)>,
    /// The replies given so far, by the provider's id that the agent was told.
    given: HashMap<String, RecordedStep>,
}

/// A step of one conversation.
#[derive(Clone, Copy)]
pub struct RecordedStep(usize, StepId);

impl Replay {
    pub fn new(conversations: Vec<(String, Tree)>) -> Self {
        Self { conversations, given: HashMap::new() }
    }

    /// The reply that follows the same history. Among several, one to the same system prompt comes first, and
    /// then the newest. Without any, the refusal names the first difference from the closest conversation.
    pub fn reply_to(&self, request: &AgentRequest) -> Result<(&Reply, RecordedStep), Error> {
        let mut places: Vec<_> = match &request.follows {
            Some(id) => self.given.get(id).copied().into_iter().collect(),
            None => (0..self.conversations.len()).map(|index| RecordedStep(index, 0)).collect(),
        };
        for (index, step) in request.history.iter().enumerate() {
            let wanted = comparable(step, index.checked_sub(1).map(|before| &request.history[before]));
            let next: Vec<_> = self.after(&places).collect();
            places = next.iter().copied().filter(|&place| self.comparable(place) == wanted).collect();
            if places.is_empty() {
                return Err(self.difference(index + 1, &wanted.join(", "), &next));
            }
        }
        let replies = self.after(&places).filter_map(|place| Some((self.step(place)?.reply()?, place)));
        let has_same_system =
            |reply: &Reply| reply.setup.as_ref().is_some_and(|setup| setup.system == request.setup.system);
        let best = replies
            .filter(|(reply, _)| reply.stop != Stop::Failed)
            .max_by_key(|(reply, _)| has_same_system(reply));
        best.ok_or_else(|| match places.last() {
            Some(&RecordedStep(index, _)) => Error::new(format!(
                "“{}” has this history, but no reply after it",
                self.conversations[index].0
            )),
            None => Error::new("The request follows no reply that was given offline"),
        })
    }

    /// Lets a later request name this reply in place of its history.
    pub fn remember(&mut self, id: String, place: RecordedStep) {
        self.given.insert(id, place);
    }

    fn after(&self, places: &[RecordedStep]) -> impl Iterator<Item = RecordedStep> {
        places.iter().flat_map(|&RecordedStep(index, id)| {
            self.conversations[index].1.children(id).map(move |child| RecordedStep(index, child))
        })
    }

    fn step(&self, RecordedStep(index, id): RecordedStep) -> Option<&Step> {
        self.conversations[index].1.step(id).map(|step| &**step)
    }

    fn comparable(&self, place @ RecordedStep(index, id): RecordedStep) -> Vec<String> {
        let before = self.step(RecordedStep(index, self.conversations[index].1.parent(id)));
        self.step(place).map(|step| comparable(step, before)).unwrap_or_default()
    }

    fn difference(&self, number: usize, wanted: &str, candidates: &[RecordedStep]) -> Error {
        let shared = |known: &str| wanted.chars().zip(known.chars()).take_while(|(a, b)| a == b).count();
        let known = candidates
            .iter()
            .map(|&place| (self.comparable(place).join(", "), &self.conversations[place.0].0));
        let closest = known.max_by_key(|(known, _)| shared(known));
        let start = closest.as_ref().map_or(0, |(known, _)| shared(known).saturating_sub(QUOTED));
        let quote = |text: &str| {
            let (before, after) = (start > 0, text.chars().count() > start + 2 * QUOTED);
            let part: String = text.chars().skip(start).take(2 * QUOTED).collect();
            format!("{}{part}{}", if before { "…" } else { "" }, if after { "…" } else { "" })
        };
        let instead = match closest {
            Some((known, title)) => format!("“{title}” has {}", quote(&known)),
            None => "no conversation has a step".to_owned(),
        };
        Error::new(format!(
            "No conversation matches. At step {number} the request has {}, where {instead}",
            quote(wanted)
        ))
    }
}
