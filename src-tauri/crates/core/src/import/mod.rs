//! Reads tools from text, in whatever wrapper they come. Nothing is dropped without a note.

#[cfg(test)]
mod tests;
mod tool;

use std::sync::Arc;

use crate::conversation::Step;
use crate::dialect::{Dialect, reader};
use crate::json::{Json, Source};
use crate::project::{Project, check_tool_count};
use crate::request::ToolChoice;
use crate::{Refusal, limits, schema};

/// What a text held.
#[derive(Debug, Default)]
pub struct Imported {
    /// The tools; from a request, its model, system prompt and settings too.
    pub project: Project,
    /// A request's history.
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
}

/// Reads a tool, a list of tools, an MCP `tools/list` result, a bare schema, a whole request or a project file.
/// `from` settles which dialect a request is in.
pub fn import(text: &str, from: Option<Dialect>) -> Result<Imported, Refusal> {
    limits::check_size("The input", text.len(), limits::FILE_BYTES)?;
    let source = Source::lenient(text)?;
    let whole = source.json();
    if whole["format"].as_u32().is_some() {
        let (project, notes) = Project::parse(text)?;
        return Ok(Imported { project, steps: Vec::new(), notes });
    }
    let body = ["result", "generateContentRequest"]
        .into_iter()
        .map(|key| &whole[key])
        .find(|inner| inner.is_object())
        .unwrap_or(&whole);
    let dialect = request_dialect(body).map(|guess| from.unwrap_or(guess));
    let mut imported = Imported::default();
    let listed = match body.any(&["tools", "functions"]) {
        Json::Null if dialect.is_some() => &Json::Null,
        Json::Null => body,
        listed => listed,
    };
    check_tool_count(listed.items().len())?;
    let mut tools = Vec::new();
    for (index, element) in listed.items().iter().enumerate() {
        let found = tool::read(element, dialect.or(from), &mut imported.notes);
        tools.extend(found.map_err(|why| {
            Refusal(if listed.items().len() > 1 { format!("Tool {}: {why}", index + 1) } else { why.0 })
        })?);
    }
    for tool in &tools {
        schema::refs::check_limits(&tool.schema).map_err(|why| Refusal(format!("`{}`: {why}", tool.name)))?;
    }
    let project = &mut imported.project;
    imported.notes.extend(project.add_tools(&tools.into_iter().map(Arc::new).collect::<Vec<_>>())?);
    if let Some(dialect) = dialect.or_else(|| body.has("tool_choice").then_some(Dialect::OpenaiChat)) {
        let (steps, notes) = reader::read(dialect, body, project);
        project.dialect = request_dialect(body).map(|_| dialect);
        imported.steps = steps;
        imported.notes.extend(notes);
        if let Some(output) = &mut project.output {
            let output = Arc::make_mut(output);
            schema::refs::check_limits(&output.schema)?;
            tool::lower_types(output, &mut imported.notes);
        }
        project.take_ids_from(&Project::default());
    }
    if project.tools.is_empty() && dialect.is_none() && project.settings.tool_choice == ToolChoice::Auto {
        refuse!("There are no tools in it");
    }
    if body["nextCursor"].as_str().is_some() {
        imported.notes.push("This is one page of a longer list: it has a `nextCursor`.".to_owned());
    }
    // The history keeps every digit; only schemas become values.
    let in_history =
        |at: &str| ["/messages/", "/input/", "/contents/"].iter().any(|start| at.starts_with(start));
    imported.notes.extend(
        source
            .losses()
            .into_iter()
            .filter(|(at, _)| !in_history(at))
            .map(|(at, loss)| format!("At {at}, {loss}.")),
    );
    Ok(imported)
}

/// The dialect that a request body looks like. Anything that is not a request has none.
fn request_dialect(body: &Json) -> Option<Dialect> {
    let home = Dialect::for_model(body["model"].text()).home();
    let any_item = |key: &str, test: &dyn Fn(&Json) -> bool| body[key].items().iter().any(test);
    if body.has("contents") {
        return Some(Dialect::GoogleGenerate);
    }
    if body.has("input") {
        let is_step =
            |item: &Json| matches!(item["type"].text(), "user_input" | "model_output" | "function_result");
        let google = home == "google"
            || body.has("generation_config")
            || body.has("system_instruction")
            || any_item("input", &is_step);
        return Some(if google { Dialect::GoogleInteractions } else { Dialect::OpenaiResponses });
    }
    body.get("messages")?;
    let chat_message =
        |message: &Json| message.has("tool_calls") || matches!(message["role"].text(), "tool" | "developer");
    let claude_block = |message: &Json| {
        message["content"]
            .items()
            .iter()
            .any(|block| matches!(block["type"].text(), "tool_use" | "tool_result"))
    };
    let chat = any_item("tools", &|tool| tool.has("function"))
        || any_item("messages", &chat_message)
        || body["messages"].first()["role"].text() == "system";
    let claude = any_item("tools", &|tool| tool.has("input_schema"))
        || any_item("messages", &claude_block)
        || body.has("system");
    Some(if claude || home == "anthropic" && !chat { Dialect::Anthropic } else { Dialect::OpenaiChat })
}
