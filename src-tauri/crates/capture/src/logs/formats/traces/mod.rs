//! Traces: trees of spans, of which some are requests to a model.
//!
//! `spans` and `langfuse` take spans out of their envelopes. One span may follow several conventions at once, and an
//! observation of Langfuse holds the attributes of the span that it was made of, so every convention reads every span
//! and each fills in what the others lack. `trace` then makes exchanges of the spans of one trace.

mod bodies;
mod genai;
pub(super) mod langfuse;
mod openinference;
pub(super) mod spans;
mod trace;
mod vercel;

use indexmap::IndexMap;
use toolroom_json::{Account, Json};

use super::Found;
use super::generation::{Generation, fill};

/// The first that knows something is believed.
const CONVENTIONS: [fn(&Attributes) -> Traced; 5] =
    [vercel::read, openinference::read, genai::read, langfuse::read, genai::read_adk];

/// The attributes of one span, with their dotted keys as objects inside one another.
struct Attributes<'a> {
    span_name: &'a str,
    values: &'a Json,
    account: Account<'a>,
}

impl Attributes<'_> {
    fn take(&self, value: &Json) -> Json {
        self.account.take(value).clone()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Request,
    Tool,
    Agent,
    /// It only has requests inside it, though it may look like one.
    Wrapper,
}

/// What to switch on where a convention's spans lack something.
struct Advice {
    without_content: &'static str,
    without_tools: &'static str,
}

/// What a convention finds in a span.
#[derive(Default)]
struct Traced {
    kind: Option<Kind>,
    /// It counts only if the convention knows the kind.
    advice: Option<&'static Advice>,
    generation: Generation,
    /// What the traced function was given, in whatever shape.
    input: Json,
    /// What it gave back. For a tool that is the result.
    output: Json,
    /// The name of the tool that ran, and the id of the call.
    tool: Json,
    call: Json,
    /// Something that the reader of the log must be told.
    note: Option<&'static str>,
}

#[derive(Default)]
struct Span {
    id: String,
    parent: String,
    name: String,
    /// A date in ISO 8601, or nanoseconds since 1970.
    time: Json,
    end: Json,
    error: Option<String>,
    traced: Traced,
    /// The paths of the attributes that no convention knows.
    unread: Vec<String>,
}

impl Span {
    /// Reads `values`, which are its attributes.
    fn with(self, values: &Json) -> Self {
        let attributes = Attributes { span_name: &self.name, values, account: Account::of(values) };
        let mut all = Traced::default();
        for one in CONVENTIONS.map(|read| read(&attributes)) {
            if all.kind.is_none() {
                (all.kind, all.advice) = (one.kind, one.advice);
            }
            all.generation.fill_from(one.generation);
            fill(&mut all.input, one.input);
            fill(&mut all.output, one.output);
            fill(&mut all.tool, one.tool);
            fill(&mut all.call, one.call);
            all.note = all.note.or(one.note);
        }
        let mut unread = Vec::new();
        match all.kind {
            Some(Kind::Request) => {
                unread = attributes.account.rest();
                unread.extend(bodies::fill_in(&mut all));
            }
            Some(Kind::Tool) => (all.generation, all.input) = Default::default(),
            // Its messages repeat those of the requests inside it, so it is kept only for what they may lack.
            _ => {
                all = Traced {
                    kind: all.kind,
                    generation: bodies::shared_by_requests(all),
                    ..Traced::default()
                }
            }
        }
        Self { traced: all, unread, ..self }
    }

    /// About how many bytes it holds.
    fn weight(&self) -> usize {
        const ITSELF: usize = 1024;
        fn weight(value: &Json) -> usize {
            let inner: usize = match value {
                Json::Array(items) => items.iter().map(weight).sum(),
                _ => value.members().iter().map(|(key, member)| key.len() + weight(member)).sum(),
            };
            size_of::<(String, Json)>() + value.text().len() + inner
        }
        let Traced {
            generation: Generation { system, messages, tools, output: reply, .. },
            input,
            output,
            ..
        } = &self.traced;
        ITSELF + [system, messages, tools, reply, input, output].into_iter().map(weight).sum::<usize>()
    }
}

/// The spans of a trace come in any order and over many records, so they wait here until the log ends or until
/// too much is waiting.
#[derive(Default)]
struct Traces {
    /// By their ids, with the weight of each. The first is the one that began first.
    waiting: IndexMap<String, (Vec<Span>, usize)>,
    weight: usize,
}

impl Traces {
    fn add(&mut self, trace: &str, span: Span) {
        let ((spans, weight), more) = (self.waiting.entry(trace.to_owned()).or_default(), span.weight());
        spans.push(span);
        *weight += more;
        self.weight += more;
    }

    fn end_record(&mut self, found: &mut Found) {
        const MOST_WAITING: usize = 32 << 20;
        if self.weight > MOST_WAITING {
            // The latest is likely to be unfinished.
            self.give_up(self.waiting.len().div_ceil(2), found);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        self.give_up(self.waiting.len(), found);
    }

    fn give_up(&mut self, count: usize, found: &mut Found) {
        let mut traces = Vec::new();
        for (id, (mut spans, weight)) in self.waiting.drain(..count) {
            spans.sort_by(|a, b| a.time.text().cmp(b.time.text()));
            self.weight -= weight;
            traces.push((id, spans));
        }
        traces.sort_by_cached_key(|(_, spans)| spans.first().map(|span| span.time.text().to_owned()));
        traces.into_iter().for_each(|(id, spans)| trace::read(&id, spans, found));
    }
}

/// Turns keys such as `llm.tools.0` into objects inside one another, as some stores have already done.
fn nested(flat: &Json) -> Json {
    const DEEPEST: usize = 12;
    let mut root = Json::EMPTY;
    for (key, value) in flat.members() {
        let place = key.splitn(DEEPEST, '.').fold(&mut root, |place, word| place.entry(word));
        if place.is_null() {
            place.clone_from(value);
        }
    }
    root
}

/// The items of a list whose attributes have their positions in their keys.
fn numbered(list: &Json) -> Vec<Json> {
    if let Json::Array(items) = list {
        return items.iter().map(nested).collect();
    }
    let mut items: Vec<_> =
        list.members().iter().filter_map(|(key, item)| Some((key.parse::<usize>().ok()?, item))).collect();
    items.sort_by_key(|(position, _)| *position);
    items.into_iter().map(|(_, item)| item.clone()).collect()
}
