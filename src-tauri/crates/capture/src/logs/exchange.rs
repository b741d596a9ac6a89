//! One request in a log with its reply, as a format finds it and as the dialects read it.

use indexmap::IndexSet;
use toolroom_dialect::{Delivery, Framing, Response, SentRequest, declared_tools};
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Reply, Step, Stop};
use toolroom_model::secret::Secrets;

use crate::matching::AgentRequest;
use crate::recording::{
    self, Event, ExchangeId, Logged, Read, Reader, Request, add_keys_in, blanked, without_keys,
};

pub(super) struct Exchange {
    pub(super) request: SentRequest,
    pub(super) reply: Option<Reply>,
    /// The status and the body from which the reply was read.
    pub(super) response: Option<(u16, Vec<u8>)>,
    /// What the response held, and the reply does not.
    pub(super) notes: Vec<String>,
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
pub(super) struct Notes {
    said: IndexSet<String>,
    has_more: bool,
}

impl Notes {
    pub(super) fn add(&mut self, note: impl Into<String>) {
        self.add_up_to(30, note.into());
    }

    /// A large log gives many notes about single fields, which must not crowd out the others.
    fn add_minor(&mut self, note: String) {
        self.add_up_to(10, note);
    }

    fn add_up_to(&mut self, most: usize, note: String) {
        if self.said.len() < most {
            self.said.insert(note);
        } else {
            self.has_more |= !self.said.contains(&note);
        }
    }

    pub(super) fn into_vec(self) -> Vec<String> {
        let more = "There are more such notes. To see those of one request, import it on its own.";
        self.said.into_iter().chain(self.has_more.then(|| more.to_owned())).collect()
    }
}

impl Exchange {
    pub(super) fn new(request: SentRequest) -> Self {
        Self {
            follows: request.follows(),
            request,
            response: None,
            notes: Vec::new(),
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
        let response = Response::read(self.request.dialect, status.unwrap_or(200), body, &blank);
        let kept =
            std::str::from_utf8(body).map_or_else(|_| body.to_vec(), |text| blank(text.to_owned()).into());
        self.response = Some((status.unwrap_or(200), kept));
        self.notes.clone_from(&response.notes);
        if response.is_foreign && !body.is_empty() {
            self.notes.push("Responses that could not be read as a model's reply are left out.".to_owned());
        }
        self.reply_id.clone_from(&response.id);
        self.reply = (!response.is_foreign).then(|| response.into_reply());
        self
    }

    pub(super) fn at(self, time: &Json) -> Self {
        Self { time: (!time.is_null()).then(|| time.text_or_json()), ..self }
    }

    /// The exchange as a recording has it. `conversation` is the number of the one that it is in.
    pub(super) fn events(&self, id: ExchangeId, conversation: usize) -> Vec<Event> {
        let mut secrets = Secrets::OF_RECORDING;
        add_keys_in(self.request.body.clone(), &mut secrets);
        let (path, response) = (without_keys(self.request.address(), &secrets), self.own_response(&secrets));
        let is_as_asked = |response: &recording::Response| {
            let is_framed = !matches!(self.request.delivery(), Delivery::Whole | Delivery::Array);
            !response.is_success() || is_framed == Framing::of_body(&response.body).is_some()
        };
        let is_verbatim = !path.is_empty() && response.as_ref().is_some_and(is_as_asked);
        let logged = Some(Logged { is_verbatim, ..self.logged(conversation) });
        let body = blanked(self.request.body.compact().as_bytes(), &secrets);
        let request = Request { host: String::new(), method: "POST".to_owned(), path, body, logged };
        let said = || Some(Event::Reply(id, Box::new(secrets.blank_within(self.reply.clone()?).ok()?.0)));
        let answer = response.map(|response| Event::Response(id, response)).or_else(said);
        [Event::Request(id, request)].into_iter().chain(answer).collect()
    }

    /// The provider's own body, if the log has it and says no more of the reply than that does.
    fn own_response(&self, secrets: &Secrets) -> Option<recording::Response> {
        let (status, body) = self.response.as_ref().filter(|_| !self.is_rebuilt)?;
        let media_type = Framing::of_body(body).map_or("application/json", Framing::media_type);
        let response = recording::Response::new(*status, [("content-type", media_type)], body, secrets);
        (Some(response.read(self.request.dialect).into_reply()) == self.reply).then_some(response)
    }

    fn logged(&self, conversation: usize) -> Logged {
        Logged {
            conversation,
            dialect: self.request.dialect,
            follows: self.follows.clone(),
            reply_id: self.reply_id.clone(),
            is_verbatim: false,
            is_rebuilt: self.is_rebuilt,
            lacks_tools: self.about_missing_tools.is_some()
                || declared_tools(&self.request.body).items().is_empty(),
            failed_calls: self.failed_calls.clone(),
        }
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
    /// With the ids by which a later request may follow it.
    pub(super) reply: Option<(Reply, Vec<String>)>,
    pub(super) time: Option<String>,
    /// The request's tools are all that the model was offered.
    pub(super) has_all_tools: bool,
}

/// Reads exchanges with the dialects' readers.
pub(super) struct Turns {
    reader: Reader,
    pub(super) notes: Notes,
}

impl Turns {
    pub(super) fn new() -> Self {
        Self { reader: Reader::new(Models::with(&[])), notes: Notes::default() }
    }

    pub(super) fn read(&mut self, exchange: Exchange) -> Turn {
        let logged = exchange.logged(0);
        let Exchange { request, reply, reply_id, time, notes: of_response, about_missing_tools, .. } =
            exchange;
        let Read { request, kept, names_model, left_out, notes } = self.reader.read(request, Some(&logged));
        notes.into_iter().for_each(|note| {
            if left_out.is_empty() { self.notes.add_minor(note) } else { self.notes.add(note) }
        });
        reply
            .iter()
            .for_each(|reply| self.reader.state.add_reply(&kept, logged.dialect, reply_id.as_deref(), reply));
        of_response.into_iter().for_each(|note| self.notes.add(note));
        let setup = &request.setup;
        if !names_model {
            self.notes.add(format!("Where the log names no model, `{}` stands in.", setup.model));
        }
        let calls = || request.history.iter().filter_map(Step::reply).chain(&reply).flat_map(Reply::calls);
        let about_missing_tools = about_missing_tools.or(setup.tools.is_empty().then_some(NO_DEFINITIONS));
        if let Some(note) = about_missing_tools.filter(|_| calls().any(|call| setup.tool_for(call).is_none()))
        {
            self.notes.add(note);
        }
        let reply = reply.map(|reply| (reply, reply_id.into_iter().chain(kept.conversation).collect()));
        Turn { request, reply, time, has_all_tools: about_missing_tools.is_none() }
    }
}

const NO_DEFINITIONS: &str = "Some tools are called but never defined, so their calls cannot be checked. Log each \
                              request's `tools` too, or import the tools on their own.";
