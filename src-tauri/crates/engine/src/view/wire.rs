//! The Wire pane: a request's exact body, cut at its components.

use std::sync::Arc;

use serde::Serialize;
use toolroom_core::conversation::Step;
use toolroom_core::dialect::{Address, Dialect, Note};
use toolroom_core::request::{Part, Request, Setup};
use toolroom_core::tokens::Basis;
use ts_rs::TS;

use super::bill::Tone;
use super::{Caches, Priced};
use crate::workbench::Bench;

#[derive(Serialize, TS)]
pub(super) struct Wire {
    dialect: Dialect,
    model: String,
    /// Put together, their texts are the body, byte for byte.
    stretches: Vec<Stretch>,
    notes: Vec<Note>,
    total: Option<i64>,
    exact: bool,
    /// The components that are not in the body.
    unseen: Vec<(Tone, i64)>,
}

#[derive(Serialize, TS)]
struct Stretch {
    text: String,
    /// Absent for the JSON around the components.
    tone: Option<Tone>,
    tool: Option<String>,
    tokens: Option<i64>,
    /// The request before this one did not have it.
    fresh: bool,
}

/// The request that the pane shows: the next or an earlier one, in its own dialect or another.
pub(crate) struct Shown {
    setup: Arc<Setup>,
    steps: Vec<Arc<Step>>,
}

impl Shown {
    pub(crate) fn by(bench: &Bench) -> Self {
        let tree = bench.tree();
        let earlier = bench
            .lens
            .request
            .and_then(|id| Some((tree.step(id)?.reply()?.setup.clone()?, tree.steps(tree.parent(id)))));
        let (setup, steps) = earlier.unwrap_or_else(|| {
            let setup = bench.setup();
            let steps = bench.document.conversation().cursor.history(tree, &setup);
            (setup, steps)
        });
        let other = bench.lens.dialect.filter(|&dialect| dialect != setup.provider.dialect);
        Self {
            setup: other
                .map_or_else(|| setup.clone(), |dialect| Arc::new(setup.in_dialect(dialect, &bench.models))),
            steps,
        }
    }

    pub(crate) fn request(&self) -> Request<'_> {
        Request { setup: &self.setup, steps: &self.steps }
    }

    /// To the connection that the request is for, or else to the dialect's own host.
    pub(crate) fn curl(&self, bench: &Bench) -> String {
        let (provider, encoded) = (&self.setup.provider, self.request().encode());
        let mut connections = bench.preferences.replier().into_iter().chain(&bench.preferences.connections);
        let host = provider.dialect.home_host();
        let (address, variable) = match connections.find(|connection| connection.provider() == *provider) {
            Some(connection) => (connection.address(provider), connection.key_variable()),
            None => {
                (Address { provider, base_url: &host.base_url, token: false }, host.key_variable.as_deref())
            }
        };
        address.endpoint(&self.setup, &encoded).curl(&encoded.body, variable)
    }
}

pub(super) fn build(bench: &Bench, next: &Priced, caches: &mut Caches) -> Wire {
    if bench.lens.request.is_none() && bench.lens.dialect.is_none() {
        return wire(next);
    }
    let shown = Shown::by(bench);
    wire(&Priced::new(&shown.setup, &shown.steps, caches))
}

fn wire(priced: &Priced) -> Wire {
    let request = &priced.request;
    let mut unshown = priced.by_part.clone();
    let is_new = request.novelty();
    let stretch = |(part, text): (Option<Part>, &str)| Stretch {
        text: text.to_owned(),
        tone: part.map(|part| tone(part, request)),
        tool: if let Some(Part::Tool(index)) = part {
            Some(request.setup.tools[index].name.clone())
        } else {
            None
        },
        // A component that stands in two places has its count at the first.
        tokens: part.and_then(|part| unshown.remove(&part)),
        fresh: part.is_some_and(&is_new),
    };
    let unseen =
        priced.count.iter().flat_map(|count| &count.components).filter(|component| component.part.is_none());
    Wire {
        dialect: request.setup.provider.dialect,
        model: request.setup.model.clone(),
        stretches: priced.encoded.stretches().into_iter().map(stretch).collect(),
        notes: priced.encoded.notes.clone(),
        total: priced.count.as_ref().map(|count| count.total),
        exact: priced.count.as_ref().is_some_and(|count| count.basis == Basis::Exact),
        unseen: unseen.map(|component| (Tone::of(component), component.tokens)).collect(),
    }
}

fn tone(part: Part, request: &Request) -> Tone {
    match part {
        Part::System => Tone::System,
        Part::Tool(_) => Tone::Tools,
        Part::Output => Tone::Output,
        Part::Item(step, _) => match *request.steps[step] {
            Step::Message { .. } => Tone::User,
            Step::Reply(_) => Tone::Model,
            Step::Results { .. } => Tone::Results,
            Step::Tools { .. } => Tone::Tools,
        },
    }
}
