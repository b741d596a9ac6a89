//! Codex's session logs, which it calls rollouts. They have the items of OpenAI's Responses API, one to a line.

use toolroom_dialect::SentRequest;
use toolroom_json::{Account, Json, object};
use toolroom_model::catalog::Dialect;

use super::{Format, Found, LogReader};
use crate::logs::exchange::Exchange;

pub(super) static FORMAT: Format = Format {
    name: "a Codex log",
    recognises: |line| line.has("payload") && matches!(line["type"].text(), "session_meta" | "response_item"),
    needs_several: false,
    reader: || Box::<Rollout>::default(),
};

const WITHOUT_TOOLS: &str = "Codex does not log the definitions of its own tools, so their calls cannot be checked. \
    `toolroom record` gets them.";

#[derive(Default)]
struct Rollout {
    /// How many replies there have been, in all the sessions of the file.
    replies: usize,
    session: Session,
}

#[derive(Default)]
struct Session {
    /// The request without its input.
    request: Json,
    /// The developer's messages before the first reply, which every request has.
    preamble: Vec<Json>,
    last_reply: Option<String>,
    /// What has come since that reply.
    input: Vec<Json>,
    /// A request whose reply may still get more items, and that reply.
    open: Option<(Exchange, Json)>,
    /// The running total, which tells a new count from one that is repeated.
    total: Json,
    /// Older versions log a reply's count before the reply.
    early_usage: Json,
    time: Json,
}

impl LogReader for Rollout {
    fn read(&mut self, line: &Json, account: &Account, found: &mut Found) {
        let take = |value: &Json| account.take(value).clone();
        let payload = &line["payload"];
        match line["type"].text() {
            "session_meta" => {
                self.finish(found);
                let instructions =
                    payload["base_instructions"].get("text").unwrap_or(&payload["instructions"]);
                self.session.request =
                    object! { "instructions": take(instructions), "tools": take(&payload["dynamic_tools"]) };
            }
            "turn_context" => self.session.request.set("model", take(&payload["model"])),
            "event_msg" if payload["type"].text() == "token_count" => {
                self.session.add_usage(&account.take(payload)["info"])
            }
            "compacted" => {
                found.notes.add("Codex compacted the history. It is shown whole, as it was before.")
            }
            "response_item" => {
                self.session.time = line["timestamp"].clone();
                self.add_item(
                    account.take(payload).without(&["internal_chat_message_metadata_passthrough"]),
                    found,
                );
            }
            _ => {}
        }
        if account.has_read(line) {
            [&line["type"], &line["timestamp"]].into_iter().for_each(|field| _ = account.take(field));
        }
    }

    fn expects(&self, line: &Json) -> bool {
        line.has("payload") && line.has("type")
    }

    fn finish(&mut self, found: &mut Found) {
        let mut session = std::mem::take(&mut self.session);
        session.close_reply(found);
        if !session.input.is_empty() {
            found.add(session.next_request());
        }
    }
}

impl Rollout {
    fn add_item(&mut self, item: Json, found: &mut Found) {
        let session = &mut self.session;
        let is_input = item["type"].text().ends_with("_output") || item["role"].text() == "user";
        if matches!(item["role"].text(), "developer" | "system") {
            return match session.last_reply {
                None => session.preamble.push(item),
                Some(_) => found.notes.add("The developer's messages in mid-conversation are left out."),
            };
        }
        if is_input {
            return session.input.push(item);
        }
        if session.open.is_none() || !session.input.is_empty() {
            session.close_reply(found);
            self.replies += 1;
            let exchange = Exchange { reply_id: Some(self.replies.to_string()), ..session.next_request() };
            session.last_reply.clone_from(&exchange.reply_id);
            session.open = Some((exchange, object! { "usage": std::mem::take(&mut session.early_usage) }));
        }
        if let Some((_, reply)) = &mut session.open {
            reply.entry("output").list().push(item);
        }
    }
}

impl Session {
    fn next_request(&mut self) -> Exchange {
        let mut request = self.request.clone();
        request.set("input", [self.preamble.clone(), std::mem::take(&mut self.input)].concat());
        // A name that no reply has keeps a session apart from another that starts with the same question.
        let follows = Some(self.last_reply.clone().unwrap_or_default());
        let exchange = Exchange::new(SentRequest::new(Dialect::for_model("gpt"), request)).at(&self.time);
        Exchange { follows, about_missing_tools: Some(WITHOUT_TOOLS), ..exchange }
    }

    fn close_reply(&mut self, found: &mut Found) {
        if let Some((exchange, reply)) = self.open.take() {
            found.add(Exchange { reply_id: exchange.reply_id.clone(), ..exchange.answered(None, &reply) });
        }
    }

    fn add_usage(&mut self, info: &Json) {
        let (last, total) = (&info["last_token_usage"], &info["total_token_usage"]);
        if last.is_null() || *total == self.total {
            return;
        }
        self.total = total.clone();
        let usage = object! {
            "input_tokens": last["input_tokens"].as_count(),
            "input_tokens_details": object! { "cached_tokens": last["cached_input_tokens"].as_count() },
            "output_tokens": last["output_tokens"].as_count(),
            "output_tokens_details": object! { "reasoning_tokens": last["reasoning_output_tokens"].as_count() },
        };
        match &mut self.open {
            Some((_, reply)) if !reply.has("usage") => reply.set("usage", usage),
            _ => self.early_usage = usage,
        }
    }
}
