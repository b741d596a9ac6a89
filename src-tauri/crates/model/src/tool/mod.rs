//! A tool: a name, a description and a JSON Schema, sent again with every request.

mod answer;
mod descriptions;
mod structured;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use toolroom_json::{Error, Json, JsonText, Ordered, bail, is_default, object, same_value};
use toolroom_schema::{Finding, arguments};

use crate::catalog;
use crate::catalog::{Dialect, GalleryTool};

pub use answer::{Answer, Image, Outcome};

/// Follows a tool through renames and moves while its project is open. Never stored.
pub type ToolId = u32;

/// One tool of a project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tool {
    #[serde(skip)]
    pub id: ToolId,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Kept in the project and left out of requests.
    #[serde(default, skip_serializing_if = "is_default")]
    pub off: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: ToolOptions,
    /// Null for a provider's own tool.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema: Ordered,
    #[serde(default, skip_serializing_if = "is_default")]
    pub provided: Option<Provided>,
    /// Sample arguments to show the model, each as JSON text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub examples: Vec<String>,
    /// Imported fields that only one format has, by the format's name. They go back to it alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extras: BTreeMap<String, Ordered>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub results: Vec<SavedResult>,
    /// The rules that say nothing about it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub silenced: Vec<String>,
    /// “Run on” stops at a call to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub breakpoint: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remote: Option<Remote>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub link: Option<Link>,
}

/// JSON has no NaN. This lets two `Arc`s of one tool be equal without a look inside.
impl Eq for Tool {}

/// How a tool is offered to the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolOptions {
    /// The provider holds arguments to the schema.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict: bool,
    /// Hidden from the model until a tool search finds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defer: bool,
    /// A cache breakpoint follows it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cache: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub callers: Callers,
    /// generateContent gets the schema in `parameters`, its subset of OpenAPI, where it fits there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub openapi: bool,
    /// It came with `nullable`, so in `parameters` a type that allows null stands for that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nullable: bool,
    /// A request may move a constraint into the description, or leave strict off, to be accepted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loosen: bool,
}

/// Who may call a tool: the model directly, code that the model writes, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Callers {
    #[default]
    Direct,
    Code,
    Both,
}

/// A server tool or a provider-defined tool, as its own dialect declares it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Provided {
    pub dialect: Dialect,
    pub definition: Ordered,
}

impl Provided {
    /// The tool's type, with its version. generateContent has no `type` and names it by the only key.
    pub fn type_name(&self) -> &str {
        let key = || self.definition.as_object()?.keys().next().map(String::as_str);
        self.definition["type"].as_str().or_else(key).unwrap_or_default()
    }

    /// Its entry in the gallery, if Toolroom knows it.
    pub fn offer(&self) -> Option<&'static GalleryTool> {
        catalog::offer_for(self.dialect, self.type_name())
    }
}

/// Where a call to a tool can run. It names a server in the user's settings, and holds no command or address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub server: String,
    /// The tool's name there.
    pub name: String,
}

/// Where a tool is defined. The tool and its imported version hold the same link, whatever either is named.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// A source's name in `sources.json`. It is empty for a tool that was pasted or recorded, and then renamed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: String,
    /// The tool's name there.
    pub name: String,
}

/// A result kept with its tool, to use again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SavedResult {
    pub name: String,
    /// It answers calls that have these arguments, and any others. Without them it is a fallback.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Option<Ordered>,
    pub answer: Answer,
}

impl SavedResult {
    /// `text` is a JSON object, or blank for any arguments.
    pub fn match_on(&mut self, text: &str) -> Result<(), Error> {
        self.when = match JsonText::lenient(arguments::or_empty_object(text))?.json() {
            Json::Object(members) if members.is_empty() => None,
            object @ Json::Object(_) => Some(Ordered(object.to_value())),
            _ => bail!("Write the arguments as a JSON object, such as {{\"city\": \"Oslo\"}}"),
        };
        Ok(())
    }

    pub fn when_text(&self) -> String {
        self.when.as_ref().map(|when| Json::from(when).spaced()).unwrap_or_default()
    }
}

impl Tool {
    pub fn blank(name: String) -> Self {
        Self { name, schema: Ordered(json!({"type": "object", "properties": {}})), ..Self::default() }
    }

    /// What a server says of it, in words. That is never permission.
    pub fn hints(&self) -> Vec<&'static str> {
        let all = [
            ("readOnlyHint", "only reads"),
            ("destructiveHint", "may destroy data"),
            ("openWorldHint", "reaches outside"),
        ];
        let is_given =
            |hint: &str| self.extras.get("mcp").is_some_and(|extras| extras["annotations"][hint] == true);
        all.into_iter().filter(|(hint, _)| is_given(hint)).map(|(_, words)| words).collect()
    }

    /// Also lets a request give up what strict cannot have.
    pub fn make_strict(&mut self) {
        (self.options.strict, self.options.loosen) = (true, true);
    }

    /// Without what is never sent.
    pub fn as_sent(&self) -> Self {
        Self {
            id: 0,
            results: Vec::new(),
            silenced: Vec::new(),
            breakpoint: false,
            remote: None,
            link: None,
            ..self.clone()
        }
    }

    pub fn sends_as(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        Arc::ptr_eq(self, other) || self.as_sent() == other.as_sent()
    }

    /// Whether it is that dialect's search among the deferred tools.
    pub fn is_search_in(&self, dialect: Dialect) -> bool {
        self.provided
            .as_ref()
            .is_some_and(|own| own.dialect == dialect && own.type_name().starts_with("tool_search"))
    }

    /// The description, unless there is none.
    pub fn described(&self) -> Option<&str> {
        Some(self.description.as_str()).filter(|text| !text.is_empty())
    }

    pub fn extras_for(&self, format: &str) -> Json {
        self.extras.get(format).map(Json::from).unwrap_or_default()
    }

    /// What the JSON tab shows: the schema, or the definition of a provider's own tool.
    pub fn json_text(&self) -> String {
        Json::from(self.provided.as_ref().map_or(&self.schema, |provided| &provided.definition)).pretty()
    }

    /// Of the saved results that match, the first of those that name the most arguments.
    pub fn saved_for(&self, arguments: &str) -> Option<&SavedResult> {
        let given = Json::parse(arguments).unwrap_or_default().to_value();
        let wanted = |saved: &SavedResult| {
            saved
                .when
                .iter()
                .filter_map(|when| when.as_object())
                .flatten()
                .map(|(name, value)| given.get(name).is_some_and(|own| same_value(own, value)))
                .collect::<Vec<_>>()
        };
        self.results
            .iter()
            .filter(|saved| !wanted(saved).contains(&false))
            .min_by_key(|saved| std::cmp::Reverse(wanted(saved).len()))
    }

    /// The schema that its results must fit, if it came from MCP with one.
    pub fn output_schema(&self) -> Option<&serde_json::Value> {
        self.extras.get("mcp")?.get("outputSchema").filter(|schema| !schema.is_null())
    }

    /// The first thing that keeps the schema from judging arguments.
    pub fn schema_mistake(&self) -> Option<Finding> {
        toolroom_schema::check::findings(&self.schema).into_iter().find(Finding::is_error)
    }
}

/// Places a tool's `findings` in the `text` of its JSON tab, and adds those about the text itself.
pub fn findings_in_text(findings: &[Finding], text: &str) -> Vec<Finding> {
    let source = match JsonText::strict(text) {
        Ok(source) => source,
        Err(error) => return vec![Finding::malformed(&error)],
    };
    let losses = source.losses().into_iter().map(|(at, loss)| Finding::warning("inexact", &at, loss));
    Finding::placed_in(findings.iter().cloned().chain(losses).collect(), &source)
}

/// An MCP `tools/list` result, with schemas as they were written. Providers' own tools have no MCP form.
pub fn to_mcp(tools: &[Arc<Tool>]) -> String {
    let entry = |tool: &Arc<Tool>| {
        let mut entry = object! {"name": tool.name.as_str(), "description": tool.described(), "inputSchema": &tool.schema};
        entry.merge(&tool.extras_for("mcp"));
        entry
    };
    let entries: Vec<_> = tools.iter().filter(|tool| tool.provided.is_none()).map(entry).collect();
    object! {"tools": entries}.pretty() + "\n"
}
