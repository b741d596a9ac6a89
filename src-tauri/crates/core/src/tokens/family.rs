//! Families of models that count alike. Their fixed costs and measured errors are data.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::rendering::Rendering;
use super::{Component, Kind, claude, gemini, gpt};
use crate::catalog::{built_in, plain_id};
use crate::conversation::{Answer, Call, Step};
use crate::dialect::Dialect;
use crate::request::{Request, Setup};
use crate::tool::Tool;

/// How far an estimate can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Accuracy {
    /// Whether counts reported for this very model were compared.
    pub measured: bool,
    /// The family's error on recorded requests with tools, in percent: median and 95th percentile.
    pub error: Option<(f64, f64)>,
    /// The same in a sentence.
    pub note: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Style {
    Claude,
    Gpt,
    Gemini,
    GeminiPython,
    /// The declaration as JSON, which is what most open models' chat templates hold.
    Json,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Family {
    pub(super) name: String,
    /// How its models' ids start; `$` marks the end of an id. The first family that fits wins.
    prefixes: Vec<String>,
    /// Set where the dialect changes the count.
    dialect: Option<Dialect>,
    style: Style,
    /// The provider's tokens for each of o200k's.
    scale: f64,
    costs: Costs,
    /// The hidden preamble of each model for which it is known: with a free choice, and a forced one.
    #[serde(default)]
    preambles: HashMap<String, (u32, u32)>,
    #[serde(default)]
    pub(super) measured: Vec<String>,
    pub(super) error: Option<(f64, f64)>,
}

/// Tokens that no rendering shows.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Costs {
    request: u32,
    system: u32,
    user_turn: u32,
    model_turn: u32,
    /// A model's turn that holds calls, with the turn of results after it.
    call_turn: u32,
    /// Once more when that turn holds several calls.
    parallel_turn: u32,
    /// With a free choice, and a forced one.
    preamble: (u32, u32),
    /// Saved when the tools join a system message that is there anyway.
    shared_with_system: u32,
    /// With the tool's name on top. Absent where naming a tool is free.
    named_tool: Option<u32>,
    tool: u32,
    call: u32,
    argument: u32,
    result: u32,
    output: u32,
    effort: u32,
}

pub(super) fn families() -> &'static [Family] {
    static FAMILIES: LazyLock<Vec<Family>> =
        LazyLock::new(|| built_in(include_str!("../../data/token-costs.json")));
    &FAMILIES
}

impl Family {
    pub(super) fn of(setup: &Setup) -> &'static Self {
        let (id, dialect) = (plain_id(&setup.model) + "$", setup.provider.dialect);
        let fits = |family: &&Self| {
            family.dialect.is_none_or(|own| own == dialect)
                && family.prefixes.iter().any(|start| id.starts_with(start))
        };
        families().iter().find(fits).expect("the last family fits every model")
    }

    pub(super) fn accuracy(&self, setup: &Setup) -> Accuracy {
        let (model, family, id) = (&setup.model, &self.name, plain_id(&setup.model));
        let measured = self.measured.contains(&id);
        let note = match self.error {
            Some((median, p95)) if measured => {
                format!(
                    "An estimate. On recorded requests with tools to {family}, half were within {median}% and 95 in 100 within {p95}%."
                )
            }
            Some((median, p95)) => {
                let guess = if self.preambles.is_empty() || self.preambles.contains_key(&id) {
                    ""
                } else {
                    " Its hidden preamble is a guess."
                };
                format!(
                    "An estimate, never measured on {model}. It is counted like {family}, where half of the recorded requests were within {median}% and 95 in 100 within {p95}%; it may be further off.{guess}"
                )
            }
            None => format!("A rough estimate: how {model} renders and tokenizes a request is not known."),
        };
        Accuracy { measured, error: self.error, note }
    }

    pub(super) fn preamble(&self, setup: &Setup) -> u32 {
        let (free, forced) =
            self.preambles.get(&plain_id(&setup.model)).copied().unwrap_or(self.costs.preamble);
        let saved = if setup.system.trim().is_empty() { 0 } else { self.costs.shared_with_system };
        (if setup.settings.tool_choice.is_forced() { forced } else { free }).saturating_sub(saved)
    }

    pub(super) fn naming(&self, tool: &str) -> u32 {
        self.costs.named_tool.map_or(0, |cost| cost + self.text(tool))
    }

    pub(super) fn framing(&self, request: &Request) -> u32 {
        let costs = &self.costs;
        let turn = |step: &Step| match step {
            Step::Message { .. } => costs.user_turn,
            Step::Reply(reply) => match reply.calls().count() {
                0 => costs.model_turn,
                1 => costs.call_turn,
                _ => costs.call_turn + costs.parallel_turn,
            },
            Step::Results { .. } | Step::Tools { .. } => 0,
        };
        let system = if request.setup.system.trim().is_empty() { 0 } else { costs.system };
        let effort = request.setup.settings.effort.as_ref().map_or(0, |_| costs.effort);
        costs.request + system + effort + request.steps.iter().map(|step| turn(step)).sum::<u32>()
    }

    pub(super) fn text(&self, text: &str) -> u32 {
        self.plain(text.to_owned(), 0)
    }

    pub(super) fn tool(&self, tool: &Tool) -> Component {
        let rendering = match self.style {
            Style::Claude => claude::tool(tool, ["<function>", "</function>\n"]),
            Style::Json => claude::tool(tool, [r#"{"type": "function", "function": "#, "}\n"]),
            Style::Gpt => gpt::tool(tool),
            Style::Gemini => gemini::declaration(tool),
            Style::GeminiPython => gemini::python_stub(tool),
        };
        rendering.count(Kind::Tool, &tool.name, self.scale, self.costs.tool)
    }

    /// Gemini and open models hold output to a schema without showing it to the model.
    pub(super) fn output(&self, format: &Tool) -> Component {
        let rendering = match self.style {
            Style::Claude => claude::output(format),
            Style::Gpt => gpt::output(format),
            Style::Gemini | Style::GeminiPython | Style::Json => Rendering::default(),
        };
        rendering.count(Kind::OutputFormat, &format.name, self.scale, self.costs.output)
    }

    pub(super) fn call(&self, call: &Call) -> u32 {
        let arguments = crate::json::Json::parse(&call.arguments).unwrap_or_default();
        let text = match self.style {
            Style::Claude => claude::call(&call.name, &arguments),
            Style::Gpt | Style::Json => {
                return self.text(&format!("functions.{}", call.name))
                    + self.plain(call.arguments.clone(), self.costs.call);
            }
            Style::Gemini => gemini::tagged("call", &call.name, &arguments),
            Style::GeminiPython => gemini::python_call(&call.name, &arguments),
        };
        self.plain(text, self.costs.call + self.costs.argument * arguments.members().len() as u32)
    }

    pub(super) fn result(&self, name: &str, answer: &Answer) -> u32 {
        let response = || crate::dialect::google_generate::response_object(answer).0;
        let text = match self.style {
            Style::Claude | Style::Json => answer.text.to_string(),
            Style::Gpt => {
                return self.text(&format!("functions.{name}"))
                    + self.plain(answer.text.to_string(), self.costs.result);
            }
            Style::Gemini => gemini::tagged("response", name, &response()),
            Style::GeminiPython => format!("{{\"{name}_response\": {}}}", response().spaced()),
        };
        self.plain(text, self.costs.result)
    }

    fn plain(&self, text: String, fixed: u32) -> u32 {
        Rendering::from(text).count(Kind::Message, "", self.scale, fixed).tokens
    }
}
