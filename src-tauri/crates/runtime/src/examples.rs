//! The example projects. Each opens as a copy of the user's own.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolroom_cycle::stepping::Draft;
use toolroom_json::Error;
use toolroom_model::conversation::Step;
use toolroom_project::Project;

use crate::document::{Document, Trees, ViewName};
use crate::input::own_setup;

/// One example on offer.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Example {
    pub id: &'static str,
    pub label: &'static str,
    hint: &'static str,
    #[serde(skip)]
    text: &'static str,
}

/// The first one opens on the first launch.
pub const EXAMPLES: [Example; 3] = [
    Example {
        id: "weather",
        label: "Weather lookup",
        hint: "One tool and one question",
        text: include_str!("../data/weather.json"),
    },
    Example {
        id: "ticket",
        label: "Support ticket",
        hint: "Choices, lists and a nested object",
        text: include_str!("../data/ticket.json"),
    },
    Example {
        id: "support-desk",
        label: "Support desk",
        hint: "Common design flaws to find",
        text: include_str!("../data/support-desk.json"),
    },
];

#[derive(Deserialize)]
struct ExampleFile {
    project: Value,
    conversations: Vec<Script>,
}

#[derive(Deserialize)]
struct Script {
    title: String,
    #[serde(default)]
    steps: Vec<Step>,
    /// A question that is typed and not yet packaged.
    question: Option<String>,
}

impl Example {
    pub fn build(&self) -> Result<(Document, Trees), Error> {
        let text = self.text.replace("\"ORDER_HISTORY\"", &json!(order_history()).to_string());
        let source: ExampleFile =
            serde_json::from_str(&text).map_err(|error| Error::new(error.to_string()))?;
        let (project, _) = Project::parse(&source.project.to_string())?;
        let (setup, mut trees) = (own_setup(&project), Trees::new());
        let mut document = Document { project, ..Document::default() };
        for script in source.conversations {
            document.start_conversation(&mut trees, &script.title, Some((script.steps, &setup)));
            if let Some(question) = script.question {
                let conversation = document.conversation_mut();
                conversation.cursor.set_draft(&trees[&conversation.id], Draft::question(&question));
            }
        }
        document.selection.view = ViewName::Step;
        document.selection.tool = document.project.tools.first().map(|tool| tool.id);
        document.selection.conversation.clear();
        document.tidy(&mut trees);
        Ok((document, trees))
    }
}

/// About 200 KB: what a tool gives when it passes on an API's whole answer.
fn order_history() -> String {
    let order = |n: usize| {
        let (month, day) = (1 + n % 12, 1 + n % 28);
        let event = |(hour, what): (usize, &str)| json!({"at": format!("2026-{month:02}-{day:02}T{:02}:00:00Z", 8 + hour), "event": what, "actor": "fulfilment"});
        json!({
            "order_id": (88_000 + n).to_string(),
            "status": if n % 9 == 4 { "returned" } else { "delivered" },
            "total": 12 + n * 7 % 90,
            "items": [{"sku": format!("MUG-{:02}", 1 + n % 20), "quantity": 1 + n % 3}],
            "audit_log": (["placed", "paid", "packed", "shipped"].into_iter().enumerate().map(event).collect::<Vec<_>>()),
        })
    };
    format!("{:#}", json!({"customer_id": "C-1042", "orders": (0..287).map(order).collect::<Vec<_>>()}))
}
