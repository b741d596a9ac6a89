//! Claude Code's session logs. Each line names the line before it, and a reply has a line for each of its blocks.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroom_dialect::SentRequest;
use toolroom_json::{Account, Json, object};
use toolroom_model::catalog::Dialect;

use super::{Format, Found, LogReader};
use crate::logs::exchange::{Exchange, failure};

pub(super) static FORMAT: Format = Format {
    name: "a Claude Code log",
    recognises: |line| line.has("uuid") && line.get("parentUuid").is_some(),
    needs_several: false,
    reader: || Box::<Session>::default(),
};

const WITHOUT_TOOLS: &str = "This log does not define the tools that are called, so their calls cannot be checked. \
    Newer versions of Claude Code log them, and `toolroom record` gets them from any version.";

/// A place in a conversation is named by the id of the reply before it, or else by its first line.
#[derive(Default)]
struct Session {
    /// The place that each line is at.
    places: HashMap<String, String>,
    /// At each place, the user's lines that no reply has answered yet.
    unanswered: IndexMap<String, Vec<Json>>,
    /// The replies that may still get more blocks, each with its request, by the reply's id.
    open: IndexMap<String, (Exchange, Json)>,
    /// The system prompts and tools that newer versions log, by their hashes.
    shapes: HashMap<String, Json>,
    /// The id of the latest line.
    latest: String,
    /// The latest request without its messages.
    request: Json,
}

impl LogReader for Session {
    fn read(&mut self, line: &Json, account: &Account, found: &mut Found) {
        let (kind, id) = (line["type"].text(), line["uuid"].text());
        let read: &[_] = match kind {
            "user" | "assistant" => {
                &["type", "uuid", "parentUuid", "message", "timestamp", "isApiErrorMessage"]
            }
            "api-request-shape" | "api-request" => &["type", "shapeHash", "shape", "params"],
            _ => &[],
        };
        read.iter().for_each(|key| _ = account.take(&line[key]));
        if kind == "api-request-shape" {
            self.shapes.insert(line["shapeHash"].text().to_owned(), line["shape"].clone());
        } else if kind == "api-request" {
            self.request = self.shapes.get(line["shapeHash"].text()).cloned().unwrap_or_default();
            self.request.merge(&line["params"].without(&["betas"]));
        }
        // A resumed session starts with copies of the earlier one's lines.
        if id.is_empty() || self.places.contains_key(id) {
            return;
        }
        // A reply or a result cannot start a conversation, so without its parent it follows the line before it.
        let before = self.places.get(&self.latest).filter(|_| kind == "assistant" || has_results(line));
        let mut place =
            self.places.get(line["parentUuid"].text()).or(before).map_or(id, String::as_str).to_owned();
        id.clone_into(&mut self.latest);
        match kind {
            "user" => self.add_user_line(&place, line, found),
            "assistant" => place = self.add_reply_line(place, line, found),
            "attachment" => {
                account.take(line);
                found.notes.add("The reminders that Claude Code attaches to a message are left out.")
            }
            _ => {}
        }
        self.places.insert(id.to_owned(), place);
    }

    fn expects(&self, line: &Json) -> bool {
        line["type"].text().starts_with("api-request")
    }

    fn finish(&mut self, found: &mut Found) {
        std::mem::take(&mut self.open).into_values().for_each(|open| close(open, found));
        for (place, lines) in std::mem::take(&mut self.unanswered) {
            found.add(self.exchange(place, &lines));
        }
    }
}

impl Session {
    fn add_user_line(&mut self, place: &str, line: &Json, found: &mut Found) {
        let earlier = self.unanswered.get(place).map_or(&[][..], Vec::as_slice);
        // A question that is taken back and asked anew has the same parent, and the first stays as a branch.
        let replaced =
            earlier.iter().position(|one| !has_results(one) && one["parentUuid"] == line["parentUuid"]);
        if let Some(position) = replaced {
            let (abandoned, kept) = (self.exchange(place.to_owned(), earlier), earlier[..position].to_vec());
            self.close_reply(place, found);
            found.add(abandoned);
            self.unanswered.insert(place.to_owned(), kept);
        }
        self.unanswered.entry(place.to_owned()).or_default().push(line.without(&["toolUseResult"]));
    }

    /// Gives the place after the reply.
    fn add_reply_line(&mut self, place: String, line: &Json, found: &mut Found) -> String {
        let message = &line["message"];
        let id = message["id"].as_str().unwrap_or(line["uuid"].text()).to_owned();
        if let Some((_, reply)) = self.open.get_mut(&id).filter(|_| place == id) {
            reply.entry("content").list().extend_from_slice(message["content"].items());
            reply.merge(&message.without(&["content"]));
            return id;
        }
        self.close_reply(&place, found);
        self.close_reply(&id, found);
        // A reply that Claude Code wrote itself has the model `<synthetic>`.
        if let Some(model) = message["model"].as_str().filter(|model| !model.starts_with('<')) {
            self.request.set("model", model);
        }
        let lines = self.unanswered.swap_remove(&place).unwrap_or_default();
        let mut exchange = self.exchange(place, &lines).at(&line["timestamp"]);
        if line["isApiErrorMessage"].is_true() {
            exchange.reply = Some(failure(message["content"].first()["text"].text()));
        }
        self.open.insert(id.clone(), (Exchange { reply_id: Some(id.clone()), ..exchange }, message.clone()));
        id
    }

    fn close_reply(&mut self, id: &str, found: &mut Found) {
        if let Some(open) = self.open.swap_remove(id) {
            close(open, found);
        }
    }

    fn exchange(&self, place: String, lines: &[Json]) -> Exchange {
        // The results of one reply have a line each, and were sent in one message.
        let (results, others): (Vec<_>, Vec<_>) = lines.iter().partition(|line| has_results(line));
        let blocks: Vec<_> =
            results.iter().flat_map(|line| line["message"]["content"].items()).cloned().collect();
        let answers = (!blocks.is_empty()).then(|| object! { "role": "user", "content": blocks });
        let mut request = self.request.clone();
        request.set(
            "messages",
            Vec::from_iter(answers.into_iter().chain(others.iter().map(|line| line["message"].clone()))),
        );
        let about_missing_tools = (!request.has("tools")).then_some(WITHOUT_TOOLS);
        let exchange = Exchange {
            follows: Some(place),
            about_missing_tools,
            ..Exchange::new(SentRequest::new(Dialect::for_model("claude"), request))
        };
        exchange.at(lines.last().map_or(&Json::Null, |line| &line["timestamp"]))
    }
}

fn has_results(line: &Json) -> bool {
    line["message"]["content"].items().iter().any(|block| block.has("tool_use_id"))
}

fn close((exchange, reply): (Exchange, Json), found: &mut Found) {
    let reply_id = exchange.reply_id.clone();
    found.add(if exchange.reply.is_some() {
        exchange
    } else {
        Exchange { reply_id, ..exchange.answered(None, &reply) }
    });
}
