//! The tool being designed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use toolroom_capture::traffic::ToolTraffic;
use toolroom_lint::Standing;
use toolroom_model::tool::{Tool, ToolId, ToolOptions, findings_in_text};
use toolroom_schema::arguments::Field;
use toolroom_schema::{Finding, Row, RowIds, WithId, arguments, outline};
use toolroom_tokens::{Component, Kind};

use super::Context;
use super::catalog::GalleryEntry;
use super::transcript::AnswerView;
use crate::session::rows::Rows;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolView {
    id: ToolId,
    name: String,
    description: String,
    off: bool,
    /// It is the structured output format, not a tool.
    is_output: bool,
    options: ToolOptions,
    /// The page always gets one. It is absent only where `SentView` keeps it apart.
    #[cfg_attr(feature = "codegen", ts(as = "ToolBody"))]
    pub(super) body: Option<ToolBody>,
    pub(super) json: String,
    /// Why the JSON tab's text is not the tool's yet.
    unapplied: Option<String>,
    /// Placed in `json`.
    pub(super) findings: Vec<Finding>,
    /// How each target takes it, once it has been judged.
    standings: Option<Vec<Standing>>,
    tokens: Option<ToolTokens>,
    /// Absent until a model has replied in some conversation.
    traffic: Option<ToolTraffic>,
    examples: Vec<WithId<String>>,
    /// Each one's name, the arguments that it is for, and its answer.
    results: Vec<WithId<(String, String, AnswerView)>>,
    breakpoint: bool,
    /// The MCP server that it is from.
    server: Option<String>,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum ToolBody {
    Custom {
        outline: Row,
        trial: ArgumentsView,
    },
    /// `offer` is absent for a type that the gallery does not know.
    Provided {
        offer: Option<GalleryEntry>,
        form: Option<Field>,
    },
}

/// Arguments being written: as text, as a form, and what is wrong with them.
#[derive(PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct ArgumentsView {
    text: String,
    /// Absent while the text is not JSON.
    form: Option<Field>,
    findings: Vec<Finding>,
}

impl ArgumentsView {
    pub(super) fn new(schema: &Value, text: &str, findings: Vec<Finding>, ids: &RowIds) -> Self {
        Self { text: text.to_owned(), form: arguments::form(schema, text, ids), findings }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct ToolTokens {
    total: i64,
    description: i64,
    /// By pointer.
    parameters: BTreeMap<String, i64>,
}

pub(super) fn build(context: Context, tool: &Arc<Tool>) -> ToolView {
    let (document, figures) = (&context.project.document, context.figures);
    let draft = document.tool_drafts.get(&tool.id).cloned().unwrap_or_default();
    let json = draft.json.as_deref().map_or_else(|| tool.json_text(), str::to_owned);
    let own = || context.findings().iter().filter(|finding| finding.tool_id == Some(tool.id));
    let found: Vec<_> = own()
        .filter(|finding| context.is_flagged(finding))
        .filter_map(|finding| finding.in_schema())
        .collect();
    let ids = Rows::Definition(tool.id).ids(document);
    let body = match tool.provided.as_ref().map(|provided| provided.offer()) {
        Some(offer) => ToolBody::Provided {
            offer: offer.map(GalleryEntry::from),
            form: offer.and_then(|offer| arguments::form(&offer.options, &tool.json_text(), ids)),
        },
        None => {
            let tried = &draft.arguments;
            let findings =
                if tried.is_empty() { Vec::new() } else { arguments::validate(&tool.schema, tried) };
            ToolBody::Custom {
                outline: outline::outline(&tool.schema, ids),
                trial: ArgumentsView::new(
                    &tool.schema,
                    tried,
                    findings,
                    Rows::TriedArguments(tool.id).ids(document),
                ),
            }
        }
    };
    let is_output = document.project.output.as_ref().is_some_and(|output| output.id == tool.id);
    ToolView {
        id: tool.id,
        name: tool.name.clone(),
        description: tool.description.clone(),
        off: tool.off,
        is_output,
        options: tool.options,
        body: Some(body),
        findings: findings_in_text(&found, &json),
        standings: (figures.findings.is_some() && !tool.off && tool.provided.is_none())
            .then(|| Standing::of(own(), &toolroom_lint::targets_of(&document.project))),
        json,
        unapplied: draft.unapplied,
        tokens: figures
            .counts
            .as_ref()
            .and_then(|counts| counts.tools.get(&tool.id))
            .map(|count| tool_tokens(&count.component)),
        traffic: figures.traffic.as_ref().filter(|_| !is_output).and_then(|traffic| traffic.of_tool(tool)),
        examples: Rows::Examples(tool.id).ids(document).label(tool.examples.iter().cloned()),
        breakpoint: tool.breakpoint,
        server: tool.remote.as_ref().map(|remote| remote.server.clone()),
        results: Rows::SavedResults(tool.id).ids(document).label(tool.results.iter().map(|saved| {
            (saved.name.clone(), saved.when_text(), AnswerView::new(&saved.answer, None, RowIds::untouched()))
        })),
    }
}

fn tool_tokens(tool: &Component) -> ToolTokens {
    let (mut parameters, mut pending) = (BTreeMap::new(), vec![tool]);
    while let Some(component) = pending.pop() {
        parameters.extend(component.pointer.as_deref().map(|pointer| (pointer.to_owned(), component.tokens)));
        pending.extend(component.children.iter());
    }
    let description =
        tool.children.iter().filter(|child| child.kind == Kind::Description).map(|child| child.tokens).sum();
    ToolTokens { total: tool.tokens, description, parameters }
}
