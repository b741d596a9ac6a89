//! The Code pane's program.

use toolroom_dialect::Note;
use toolroom_formats::export;
use toolroom_formats::export::{Language, Server};
use toolroom_json::Error;
use toolroom_model::request::Request;
use toolroom_runtime::document::Document;
use toolroom_runtime::settings::Preferences;

use crate::session::wire::CodeForm;

pub(crate) fn in_form(
    form: CodeForm,
    request: &Request,
    document: &Document,
    preferences: &Preferences,
) -> Result<(String, Vec<Note>), Error> {
    match (form, document.selection.tool.and_then(|id| document.project.tool(id))) {
        (CodeForm::Program(language), _) => program(request, language, preferences),
        (CodeForm::Tool(framework), Some(tool)) => Ok((export::tool_code(tool, framework)?, Vec::new())),
        (CodeForm::Tool(_), None) => Err(Error::new("Select a tool to see its code")),
    }
}

/// A program that runs the cycle against the request's connection, or against the dialect's own host if the user
/// has no such connection.
fn program(
    request: &Request,
    language: Language,
    preferences: &Preferences,
) -> Result<(String, Vec<Note>), Error> {
    let mut connections = preferences.replier().into_iter().chain(&preferences.connections);
    let server =
        connections.find(|connection| connection.provider() == request.setup.provider).map(|connection| {
            Server {
                base_url: connection.base_url.clone(),
                key_variable: connection.key_variable().map(str::to_owned),
                token: connection.token,
            }
        });
    export::code_for(request, language, server)
}
