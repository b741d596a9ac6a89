//! What providers keep between requests, so that a request which only refers to it can be read whole.
//!
//! Checked against openai 3.77.0 and anthropic 2.25.0, the Python SDKs, on 2026-12-31.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

use crate::SentRequest;

/// The fields that name an earlier reply in place of the history, or that ask for this one to be kept.
const REFERENCES: [&str; 5] =
    ["previous_response_id", "previous_interaction_id", "conversation", "thread", "background"];
/// Only the request that creates one of Anthropic's threads sends these.
const OF_THREAD: [&str; 2] = ["system", "tools"];

/// What the replies so far have left with their provider, apart from the histories themselves.
#[derive(Default)]
pub struct ProviderState {
    /// The items of OpenAI's replies as JSON, by their ids.
    items: HashMap<String, String>,
    /// The items that were put into a conversation since its last reply.
    added: HashMap<String, Vec<Json>>,
    /// The system prompt and the tools of a thread as JSON, by the id of each of its replies.
    threads: HashMap<String, Arc<str>>,
    distinct_threads: HashSet<Arc<str>>,
}

/// What a request asks its provider to keep with the reply.
#[derive(Clone, Default)]
pub struct Kept {
    thread: Option<Arc<str>>,
    /// The id of OpenAI's conversation, by which a later request follows this reply.
    pub conversation: Option<String>,
    /// The response may only say that the request is queued, and a later request then fetches the reply.
    pub is_background: bool,
}

impl SentRequest {
    /// The provider's id of the reply or conversation that it follows, if it names one in place of the history.
    pub fn follows(&self) -> Option<String> {
        let reply = self.body.any(&["previous_response_id", "previous_interaction_id"]).as_str();
        let reply = reply.or(self.body["thread"]["previous_message_id"].as_str());
        reply.map(str::to_owned).or_else(|| self.conversation())
    }

    /// The id of the conversation to which the provider adds this request and its reply.
    pub fn conversation(&self) -> Option<String> {
        let conversation = &self.body["conversation"];
        conversation.get("id").unwrap_or(conversation).as_str().map(str::to_owned)
    }
}

impl ProviderState {
    /// Makes `request` whole but for the history that it [follows](SentRequest::follows), and leaves it no reference.
    pub fn resolve(&mut self, request: &mut SentRequest) -> Kept {
        let (conversation, is_background) = (request.conversation(), request.body["background"].is_true());
        let is_thread = request.body.has("thread");
        self.fill_in(request);
        let thread = is_thread.then(|| {
            let own = request.body.members().iter().filter(|(key, _)| OF_THREAD.contains(&key.as_str()));
            let text: Arc<str> = Json::Object(own.cloned().collect()).compact().into();
            self.distinct_threads.get(&text).cloned().unwrap_or_else(|| {
                self.distinct_threads.insert(text.clone());
                text
            })
        });
        Kept { thread, conversation, is_background }
    }

    /// The same, for a request that has been resolved before.
    pub fn fill_in(&self, request: &mut SentRequest) {
        let thread = request.follows().and_then(|id| Json::parse(self.threads.get(&id)?).ok());
        let added = request.conversation().and_then(|id| self.added.get(&id));
        let body = &mut request.body;
        for (key, value) in thread.iter().flat_map(Json::members) {
            if !body.has(key) {
                body.set(key, value.clone());
            }
        }
        if let Some(added) = added {
            let input = [added, body["input"].items()].concat();
            body.set("input", input);
        }
        let Json::Object(members) = body else { return };
        members.retain(|(key, _)| !REFERENCES.contains(&key.as_str()));
        let inputs = members.iter_mut().filter(|(key, _)| key == "input");
        for item in inputs.flat_map(|(_, input)| input.items_mut()) {
            let is_reference = item["type"].text() == "item_reference" || item.members().len() == 1;
            let stored = self.items.get(item["id"].text()).filter(|_| is_reference);
            if let Some(stored) = stored.and_then(|text| Json::parse(text).ok()) {
                *item = stored;
            }
        }
    }

    /// `id` is the provider's for `reply`, which has its blocks as they came in `dialect`.
    pub fn add_reply(&mut self, kept: &Kept, dialect: Dialect, id: Option<&str>, reply: &Reply) {
        self.threads.extend(id.map(str::to_owned).zip(kept.thread.clone()));
        if let Some(conversation) = &kept.conversation {
            self.added.remove(conversation);
        }
        if dialect == Dialect::OpenaiResponses {
            let items = reply
                .blocks
                .iter()
                .filter_map(|block| Some((block.raw()?["id"].as_str()?.to_owned(), block.raw.clone()?)));
            self.items.extend(items);
        }
    }

    /// Whether a POST to `path` may put items into a conversation.
    pub fn takes_items_at(path: &str) -> bool {
        path.split(['/', '?']).any(|segment| segment == "conversations")
    }

    /// Takes the bodies of such a POST and of its response.
    pub fn add_items(&mut self, path: &str, request: &Json, response: &Json) {
        let named = path.split(['/', '?']).skip_while(|segment| *segment != "conversations").nth(1);
        let id = named.filter(|_| path.contains("/items")).or(response["id"].as_str());
        if let Some(id) = id.filter(|_| request.has("items")) {
            self.added.entry(id.to_owned()).or_default().extend_from_slice(request["items"].items());
        }
    }
}

/// Whether the body of a response says that the reply is still to come.
pub fn is_queued(body: &Json) -> bool {
    matches!(body["status"].text(), "queued" | "in_progress")
}
