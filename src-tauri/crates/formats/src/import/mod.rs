//! Reads tools from text, in whatever wrapper they come. Nothing is dropped without a note.

#[cfg(test)]
mod accounting_tests;
mod bfcl;
mod client_config;
mod curl;
mod literal;
mod normalise;
mod openapi;
mod other_files;
mod places;
mod request;
#[cfg(test)]
mod splice_tests;
#[cfg(test)]
mod tests;
mod text;
mod tool;
mod yaml;

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_dialect::pasted::{Pasted, Repairs};
use toolroom_dialect::{Response, SentRequest, declared_tools, tool_entries, tool_list};
use toolroom_json::{Account, Error, ErrorKind, Json, bail, limits, names};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Step;
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::Tool;
use toolroom_project::{Clash, Project, Source, check, check_tool_count};

pub use client_config::client_servers;
pub use literal::printed;
pub use openapi::operation_name;
pub use places::Places;

/// What a text held.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// The tools. A request brings its model, system prompt and settings too.
    pub project: Project,
    /// A request's history.
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
    /// What a request held for the model to read, and the project and the steps do not. A note says so too.
    pub left_out: Vec<String>,
    /// Mistakes that importing has fixed, and that a provider would have refused.
    pub repairs: Repairs,
    /// The file or the command that can be read again for its changes.
    pub source: Option<Source>,
}

impl Imported {
    /// Until they are taken into a project, all its tools count as ignored.
    pub fn coming_from(self, source: Source) -> Self {
        let ignored = self.project.tools.iter().map(|tool| tool.name.clone()).collect();
        Self { source: Some(Source { ignored, ..source }), ..self }
    }
}

/// Gives the text of a file, by its path from the folder of the document that refers to it.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<String, Error>;

/// Reads tools, a request, a reply, an OpenAPI document, checks or a project file. `from` settles which dialect a
/// request is in.
pub fn import(text: &str, from: Option<Dialect>) -> Result<Imported, Error> {
    import_with_files(text, from, None)
}

/// The same for the text of a file, which may refer to others beside it.
pub fn import_with_files(
    text: &str,
    from: Option<Dialect>,
    read_file: Option<ReadFile>,
) -> Result<Imported, Error> {
    limits::check_size("The input", text.len(), limits::FILE_BYTES)?;
    let mut imported = Imported::default();
    if let Some(checks) = check::from_table(text, &mut imported.notes) {
        imported.project.checks = checks?.into_iter().map(Arc::new).collect();
        return Ok(imported);
    }
    read_document(text, from, read_file, imported)
        .map_err(|why| other_files::table_without_prompts(text).unwrap_or(why))
}

/// Text in any form that [`import`] reads, as plain JSON.
pub fn as_json(text: &str) -> Option<String> {
    Some(text::read(text, &mut Vec::new()).ok()?.json.compact())
}

fn read_document(
    text: &str,
    from: Option<Dialect>,
    read_file: Option<ReadFile>,
    mut imported: Imported,
) -> Result<Imported, Error> {
    let document = text::read(text, &mut imported.notes)?;
    let whole = &document.json;
    if whole["format"].as_u32().is_some() {
        let (project, notes) = match Project::parse(text) {
            // A pasted project may be in a fence or have comments, which reading the document has taken off.
            Err(why) if why.kind == ErrorKind::Invalid => Project::parse(&whole.pretty()),
            parsed => parsed,
        }?;
        return Ok(Imported { project, notes, ..imported });
    }
    let body = ["result", "generateContentRequest"]
        .into_iter()
        .map(|key| &whole[key])
        .find(|inner| inner.is_object())
        .unwrap_or(whole);
    other_files::refuse_if_other_log(body)?;
    let from = from.or(document.dialect);
    let dialect = toolroom_dialect::dialect_of_request(body).map(|guess| from.unwrap_or(guess));
    imported.repairs.pasted = Pasted::of(body, dialect);
    let in_manifest = body["contributes"]["languageModelTools"].items();
    let tools = if bfcl::is_case(body.first()) {
        bfcl::read(body.items(), &mut imported).map(|()| Vec::new())?
    } else if !body.any(&["openapi", "swagger"]).is_null() {
        openapi::read(body.to_value(), read_file, &mut imported.notes)?
    } else if !in_manifest.is_empty() {
        imported.notes.extend(note_on_envelope(
            body,
            &body["contributes"]["languageModelTools"],
            "the manifest",
        ));
        let read = |element| tool::of_framework(element, "modelDescription", &mut imported.notes);
        in_manifest.iter().map(read).collect::<Result<_, _>>()?
    } else if let Some(reply) = reply_without_tools(body, from).filter(|_| dialect.is_none()) {
        return Ok(reply);
    } else {
        listed_tools(body, dialect, from, BadTool::IsRefused, &mut imported)?
    };
    add_tools(tools, &mut imported)?;
    if let Some(dialect) = dialect.or_else(|| body.has("tool_choice").then_some(Dialect::COMPATIBLE)) {
        imported = imported.with_request(&SentRequest::new(dialect, body.clone()));
        imported.check_limits()?;
    } else if !tool_list(body).is_null() {
        imported.notes.extend(note_on_envelope(body, tool_list(body), "what is around the tools"));
    }
    if !std::ptr::eq(body, whole) {
        imported.notes.extend(note_on_envelope(whole, body, "the envelope"));
    }
    let project = &mut imported.project;
    project.model = project.model.take().or(document.model);
    if project.tools.is_empty() && dialect.is_none() && project.settings.tool_choice == ToolChoice::Auto {
        bail!("There are no tools in it");
    }
    let messages = body["messages"].items();
    if project.tools.is_empty() && !messages.is_empty() && !messages.iter().any(|message| message.has("role"))
    {
        bail!("Neither a tool nor a message can be read from it: none of its `messages` has a `role`");
    }
    if body["nextCursor"].as_str().is_some() {
        imported.notes.push("This is one page of a longer list: it has a `nextCursor`.".to_owned());
    }
    // The history keeps every digit; only schemas become values.
    let in_history =
        |at: &str| ["/messages/", "/input/", "/contents/"].iter().any(|start| at.starts_with(start));
    let losses = document.losses.iter().filter(|(at, _)| !in_history(at));
    imported.notes.extend(losses.map(|(at, loss)| format!("At {at}, {loss}.")));
    let mut said = HashSet::new();
    imported.notes.retain(|note| said.insert(note.clone()));
    Ok(imported)
}

/// Names what `outer` has besides `inner`, and besides what JSON-RPC and paging need.
fn note_on_envelope(outer: &Json, inner: &Json, what: &str) -> Option<String> {
    let account = Account::of(outer);
    let id = if outer.has("jsonrpc") { &outer["id"] } else { inner };
    [inner, &outer["jsonrpc"], id, &outer["nextCursor"]].into_iter().for_each(|read| _ = account.take(read));
    let rest = account.rest();
    (!rest.is_empty()).then(|| format!("Left out of {what}: {}.", names::listed_fully(&rest)))
}

/// A provider's reply becomes a conversation of one step. One that repeats its request's tools is read for those.
fn reply_without_tools(body: &Json, from: Option<Dialect>) -> Option<Imported> {
    let model = body.any(&["model", "modelVersion"]).as_str();
    let is_counted = !body.any(&["usage", "usageMetadata", "usage_metadata"]).is_null();
    let text =
        ((model.is_some() || is_counted) && tool_list(body).items().is_empty()).then(|| body.compact())?;
    let dialect = toolroom_dialect::dialect_of_response(text.as_bytes(), from)?;
    let Response { outcome, mut notes, .. } = Response::read(dialect, 200, text.as_bytes(), |text| text);
    let note =
        "This is a model's reply. It declares no tools, so what it says becomes a conversation of its own.";
    notes.insert(0, note.to_owned());
    Some(Imported {
        project: Project { dialect: Some(dialect), model: model.map(str::to_owned), ..Project::default() },
        steps: vec![Step::Reply(outcome.ok()?)],
        notes,
        ..Imported::default()
    })
}

/// What becomes of a list with an element that is no tool. A file can be mended, and a request that was sent cannot.
#[derive(Clone, Copy)]
enum BadTool {
    IsRefused,
    IsLeftOut,
}

fn listed_tools(
    body: &Json,
    dialect: Option<Dialect>,
    from: Option<Dialect>,
    bad_tool: BadTool,
    Imported { notes, repairs, .. }: &mut Imported,
) -> Result<Vec<Tool>, Error> {
    if dialect.is_none() && !matches!(tool_list(body), Json::Array(_)) {
        client_config::refuse_if_config(body)?;
        other_files::refuse_if_known(body)?;
    }
    let declared = declared_tools(body);
    let listed = match &*declared {
        Json::Null if dialect.is_some() => &Json::Null,
        Json::Null => body,
        listed => listed,
    };
    check_tool_count(listed.items().len())?;
    let likely =
        listed.items().iter().find_map(|element| tool_entries(element, None)).map(|(dialect, _)| dialect);
    let mut read = tool::Listed::default();
    for (index, element) in listed.items().iter().enumerate() {
        let numbered = |why: Error| {
            if listed.items().len() > 1 { why.within(format!("Tool {}", index + 1)) } else { why }
        };
        match (tool::read(element, [dialect.or(from), likely], &mut read, notes).map_err(numbered), bad_tool)
        {
            (Err(why), BadTool::IsLeftOut) => {
                notes.push(format!("One of a request's tools is left out. {why}."))
            }
            (outcome, _) => outcome?,
        }
    }
    repairs.schema_fields = read.schema_fields;
    Ok(read.tools)
}

fn add_tools(tools: Vec<Tool>, imported: &mut Imported) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for tool in &tools {
        toolroom_schema::refs::check_limits(&tool.schema)
            .map_err(|why| why.within(format!("`{}`", tool.name)))?;
        if tool.provided.is_none() && !seen.insert(&tool.name) {
            imported.repairs.repeated.push(tool.name.clone());
        }
    }
    let tools: Vec<_> = tools.into_iter().map(Arc::new).collect();
    let (_, notes) = imported.project.add_tools(&tools, Clash::Rename)?;
    imported.notes.extend(notes);
    Ok(())
}
