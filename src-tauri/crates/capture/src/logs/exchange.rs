//! One request in a log with its reply, as a format finds it and as the dialects read it.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use toolroom_dialect::{Response, SentRequest, declared_tools};
use toolroom_formats::import::Imported;
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Reply, Step, Stop};
use toolroom_model::setup::Provider;
use toolroom_model::tool::{Outcome, Tool};
use toolroom_project::Project;

use crate::matching::AgentRequest;

pub(super) struct Exchange {
    pub(super) request: SentRequest,
    pub(super) reply: Option<Reply>,
    /// There was a response, but it is neither a reply nor an error.
    pub(super) has_unread_response: bool,
    /// What a later request calls this reply.
    pub(super) reply_id: Option<String>,
    /// The id of the reply that this request's history follows, where the history is not sent again.
    pub(super) follows: Option<String>,
    /// As the log writes it: a date in ISO 8601, or nanoseconds since 1970.
    pub(super) time: Option<String>,
    /// The bodies were put together from a framework's own messages, so no provider wrote them.
    pub(super) is_rebuilt: bool,
    /// The ids of calls whose results are errors, where the request has no way to say so.
    pub(super) failed_calls: Vec<String>,
    /// Why a tool that is called may have no definition, for a log that can leave definitions out.
    pub(super) about_missing_tools: Option<&'static str>,
}

/// Sentences about what was left out. Each is said once, and only the first few are kept.
#[derive(Default)]
pub(super) struct Notes(IndexSet<String>);

impl Notes {
    pub(super) fn add(&mut self, note: impl Into<String>) {
        const MOST: usize = 20;
        if self.0.len() < MOST {
            self.0.insert(note.into());
        }
    }

    /// A large log gives many notes about single fields, which must not crowd out the others.
    fn add_minor(&mut self, note: String) {
        const MOST: usize = 6;
        if self.0.len() < MOST {
            self.0.insert(note);
        }
    }

    pub(super) fn into_vec(self) -> Vec<String> {
        self.0.into_iter().collect()
    }
}

impl Exchange {
    pub(super) fn new(mut request: SentRequest) -> Self {
        let follows = request.follows();
        // Matching puts that field to use, so the dialect's reader must not report it as left out.
        if let (Some(id), Json::Object(members)) = (&follows, &mut request.body) {
            members.retain(|(_, value)| value.as_str() != Some(id));
        }
        Self {
            request,
            follows,
            has_unread_response: false,
            reply: None,
            reply_id: None,
            time: None,
            is_rebuilt: false,
            failed_calls: Vec::new(),
            about_missing_tools: None,
        }
    }

    /// A request to `url`, if that is where some dialect asks a model.
    pub(super) fn sent_to(url: &str, request: Json) -> Option<Self> {
        SentRequest::to(url, request).ok().map(Self::new)
    }

    /// A request whose address is not known.
    pub(super) fn guessed(request: Json, reply: &Json) -> Option<Self> {
        SentRequest::guessed(request, reply.text_or_json().as_bytes()).map(Self::new)
    }

    /// Takes a reply's body: a JSON value, a list of events, or the text of either or of an event stream.
    pub(super) fn answered(self, status: Option<u32>, body: &Json) -> Self {
        let text = if body.is_null() { String::new() } else { body.text_or_json() };
        self.answered_with(status, text.as_bytes(), |text| text)
    }

    /// Takes a reply's bytes. Each text in them passes through `blank`.
    pub(super) fn answered_with(
        mut self,
        status: Option<u32>,
        body: &[u8],
        blank: impl Fn(String) -> String,
    ) -> Self {
        // A log has no status, or a zero, where it did not record one.
        let status = status.filter(|status| *status >= 400).and_then(|status| u16::try_from(status).ok());
        let response = Response::read(self.request.dialect, status.unwrap_or(200), body, blank);
        self.has_unread_response = response.is_foreign && !body.is_empty();
        self.reply_id.clone_from(&response.id);
        self.reply = (!response.is_foreign).then(|| response.into_reply());
        self
    }

    pub(super) fn at(self, time: &Json) -> Self {
        Self { time: (!time.is_null()).then(|| time.text_or_json()), ..self }
    }
}

/// A request that got an error stands in its conversation as a reply that failed.
pub(super) fn failure(message: &str) -> Reply {
    Reply { stop: Stop::Failed, detail: Some(message.to_owned()), ..Reply::default() }
}

/// The dialect in which `body` is a reply that says something.
pub(super) fn dialect_of_reply(body: &Json) -> Option<Dialect> {
    toolroom_dialect::dialect_of_response(body.text_or_json().as_bytes(), None)
}

/// An exchange in Toolroom's own terms.
pub(super) struct Turn {
    pub(super) request: AgentRequest,
    pub(super) reply: Option<(Reply, Option<String>)>,
    pub(super) time: Option<String>,
    /// The request's tools are all that the model was offered.
    pub(super) has_all_tools: bool,
}

/// Reads exchanges with the dialects' readers.
pub(super) struct Turns {
    models: Models,
    /// The latest lists of tools as they were written and as they were read, since most requests repeat one.
    tool_lists: VecDeque<(Json, Vec<Arc<Tool>>)>,
    pub(super) notes: Notes,
}

impl Turns {
    pub(super) fn new() -> Self {
        Self { models: Models::with(&[]), tool_lists: VecDeque::new(), notes: Notes::default() }
    }

    pub(super) fn read(&mut self, exchange: Exchange) -> Turn {
        let Exchange { request, mut reply, is_rebuilt, .. } = exchange;
        let project = Project { tools: self.tools(&request), ..Project::default() };
        let Imported { project, steps: mut history, notes, .. } =
            Imported { project, ..Imported::default() }.with_request(&request);
        notes.into_iter().for_each(|note| self.notes.add_minor(note));
        // Recordings are matched by their steps, and those that are stored have none for a change of tools.
        if history.extract_if(.., |step| matches!(step, Step::Tools { .. })).count() > 0 {
            let note = "Tools that came or went in mid-conversation are listed with the others.";
            self.notes.add_minor(note.to_owned());
        }
        if exchange.has_unread_response {
            self.notes.add("Responses that could not be read as a model's reply are left out.");
        }
        let model = project.model.as_deref();
        let provider =
            Provider::speaking(model.filter(|_| is_rebuilt).map_or(request.dialect, Dialect::for_model));
        let setup = Arc::new(project.setup(&self.models, Some(provider.clone()), model));
        if model.is_none() {
            self.notes.add(format!("Where the log names no model, `{}` stands in.", setup.model));
        }
        let mut lacks_a_tool = false;
        let mut settle = |reply: &mut Reply| {
            reply.origin = Some(provider.clone());
            reply.blocks.iter_mut().filter(|_| is_rebuilt).for_each(|block| block.raw = None);
            lacks_a_tool |= reply.calls().any(|call| setup.tool_for(call).is_none());
        };
        reply.iter_mut().for_each(&mut settle);
        for step in &mut history {
            match step {
                Step::Reply(reply) => settle(reply),
                Step::Results { results } => results
                    .iter_mut()
                    .filter(|result| exchange.failed_calls.contains(&result.call))
                    .for_each(|result| result.answer.outcome = Outcome::Error),
                _ => {}
            }
        }
        let without_tools = setup.tools.is_empty().then_some(NO_DEFINITIONS);
        let about_missing_tools = exchange.about_missing_tools.or(without_tools);
        if let Some(note) = about_missing_tools.filter(|_| lacks_a_tool) {
            self.notes.add(note);
        }
        Turn {
            request: AgentRequest { setup, history, follows: exchange.follows },
            reply: reply.map(|reply| (reply, exchange.reply_id)),
            time: exchange.time,
            has_all_tools: about_missing_tools.is_none(),
        }
    }

    fn tools(&mut self, request: &SentRequest) -> Vec<Arc<Tool>> {
        const REMEMBERED: usize = 16;
        let list = &*declared_tools(&request.body);
        if list.items().is_empty() {
            return Vec::new();
        }
        if let Some((_, tools)) = self.tool_lists.iter().find(|(known, _)| known == list) {
            return tools.clone();
        }
        let imported = Imported::tools_of(request).unwrap_or_else(|why| {
            self.notes.add(format!("The tools of a request are left out. {why}."));
            Imported::default()
        });
        let tools = imported.project.tools;
        imported.notes.into_iter().for_each(|note| self.notes.add_minor(note));
        self.tool_lists.truncate(REMEMBERED);
        self.tool_lists.push_front((list.clone(), tools.clone()));
        tools
    }
}

const NO_DEFINITIONS: &str = "Some tools are called but never defined, so their calls cannot be checked. Log each \
                              request's `tools` too, or import the tools on their own.";
