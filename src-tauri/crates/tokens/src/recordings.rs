//! The recorded requests that the counter is fitted to and judged by.

use std::sync::Arc;

use toolroom_formats::import::import;
use toolroom_json::{Json, JsonText};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_model::setup::{Provider, Setup};
use toolroom_testing::{records, shared, shared_data};

use crate::{Count, Counter};

/// A request as it was read, with what the reading left out.
pub(crate) struct Read {
    pub(crate) setup: Setup,
    steps: Vec<Arc<Step>>,
    left_out: Vec<String>,
}

impl Read {
    /// A record has a `request` or tools, and perhaps a `dialect`.
    pub(crate) fn of(record: &Json, model: &str, models: &Models) -> Option<Self> {
        let dialect = record["dialect"].as_str().map(|name| name.parse::<Dialect>().unwrap());
        let imported = import(&record["request"].text_or_json(), dialect).ok()?;
        let setup = imported.project.setup(models, dialect.map(Provider::speaking), Some(model));
        Some(Self { setup, steps: shared(&imported.steps), left_out: imported.left_out })
    }

    pub(crate) fn request(&self) -> Request<'_> {
        Request { setup: &self.setup, steps: &self.steps }
    }

    pub(crate) fn count(&self, counter: &mut Counter) -> Count {
        counter.count(&self.request()).lacking(&self.left_out)
    }
}

/// Each record, with the name of its set.
pub(crate) fn all() -> Vec<(&'static str, Json)> {
    let mut found = Vec::new();
    for record in Dialect::ALL.into_iter().flat_map(|dialect| records(&shared_data("exchanges"), dialect)) {
        if record["countable"].is_true() {
            found.push(("exchanges", record));
        } else if adds_or_searches_tools(&record) {
            found.push(("added tools", record));
        }
    }
    for set in ["agents", "bedrock-converse", "languages"] {
        let text = std::fs::read_to_string(shared_data(&format!("large/{set}.jsonl"))).unwrap();
        found.extend(text.lines().map(|line| (set, JsonText::stored(line).unwrap().json())));
    }
    found
}

/// A search in the reply itself is left out, since its usage then counts what was found too.
fn adds_or_searches_tools(record: &Json) -> bool {
    let request = &record["request"];
    let mut items = request["tools"].items().iter().chain(request["input"].items());
    record["host"].text() == "api.openai.com"
        && record["input_tokens"].as_u32().is_some()
        && items.any(|item| matches!(item["type"].text(), "additional_tools" | "tool_search" | "namespace"))
        && !record.any(&["sse", "response"]).compact().contains("tool_search_output")
}
