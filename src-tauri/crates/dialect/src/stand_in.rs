//! Replies that Toolroom gave an agent in its provider's place. The provider has never seen their ids, so a later
//! request that refers to one must bring what it stands for.

use std::collections::HashMap;

use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Block;

use crate::{Response, SentRequest, protocol};

/// The fields in which a request names the reply that it follows.
const LINKS: [&str; 3] = ["previous_response_id", "previous_interaction_id", "thread"];

#[derive(Default)]
pub struct StandIns {
    /// By the reply's id, the request that it answered, with the reply at the end of its history.
    replies: HashMap<String, Json>,
    /// The replies' items that have an invented id, by that id and without it.
    items: HashMap<String, Json>,
}

impl StandIns {
    /// Remembers that `request` was given the response with this `body`.
    pub fn add(&mut self, mut request: SentRequest, body: &[u8]) {
        let dialect = request.dialect;
        let Response { outcome: Ok(reply), id: Some(id), .. } =
            Response::read(dialect, 200, body, |text| text)
        else {
            return;
        };
        let mut items: Vec<_> = reply.blocks.iter().filter_map(Block::raw).collect();
        match dialect {
            Dialect::OpenaiResponses | Dialect::GoogleInteractions => {}
            Dialect::Anthropic if request.body.has("thread") => {
                items = vec![object! {"role": "assistant", "content": items}]
            }
            _ => return,
        }
        // An item that Toolroom wrote has an id that is made from the reply's.
        let invented = id.rsplit('_').next().unwrap_or(&id);
        for item in items.iter_mut().filter(|item| item["id"].text().contains(invented)) {
            let own = item["id"].text().to_owned();
            *item = item.without(&["id"]);
            self.items.insert(own, item.clone());
        }
        self.fill_in(&mut request);
        let history = [history_of(dialect, &request.body), items].concat();
        request.body.set(protocol(dialect).layout.history, history);
        self.replies.insert(id, request.body);
    }

    pub fn is_empty(&self) -> bool {
        self.replies.is_empty()
    }

    /// Makes a request follow the last reply that its provider knows, and says whether that changed it.
    pub fn fill_in(&self, request: &mut SentRequest) -> bool {
        let earlier = request.follows().and_then(|id| self.replies.get(&id));
        let (dialect, body) = (request.dialect, &mut request.body);
        let (field, mut history) = (protocol(dialect).layout.history, history_of(dialect, body));
        let mut has_changed = false;
        for item in &mut history {
            let Some(whole) = self.items.get(item["id"].text()) else { continue };
            let is_reference = matches!(item["type"].text(), "item_reference" | "") && !item.has("role");
            *item = if is_reference { whole.clone() } else { item.without(&["id"]) };
            has_changed = true;
        }
        if let Some((earlier, link)) = earlier.zip(LINKS.into_iter().find(|link| body.has(link))) {
            // Only the request that creates a thread has its tools and its system prompt.
            let inherited: &[_] =
                if dialect == Dialect::Anthropic { &[link, "system", "tools"] } else { &[link] };
            let mut whole = body.without(&[link]);
            for (key, value) in earlier.members().iter().filter(|(key, _)| inherited.contains(&key.as_str()))
            {
                whole.set(key, value.clone());
            }
            (*body, history) = (whole, [earlier[field].items(), &history].concat());
            has_changed = true;
        }
        if has_changed {
            body.set(field, history);
        }
        has_changed
    }
}

/// A history as a list of items, where it may also be written as a bare question.
fn history_of(dialect: Dialect, body: &Json) -> Vec<Json> {
    let is_part =
        |item: &Json| matches!(item["type"].text(), "text" | "image" | "audio" | "video" | "document");
    let question = |parts: Vec<Json>| vec![object! {"type": "user_input", "content": parts}];
    match (dialect, &body[protocol(dialect).layout.history]) {
        (Dialect::GoogleInteractions, Json::String(text)) => {
            question(vec![object! {"type": "text", "text": &**text}])
        }
        (Dialect::GoogleInteractions, parts) if parts.items().first().is_some_and(is_part) => {
            question(parts.items().to_vec())
        }
        (_, Json::String(text)) => vec![object! {"role": "user", "content": &**text}],
        (_, items) => items.items().to_vec(),
    }
}
