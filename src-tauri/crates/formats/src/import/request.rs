//! Makes a project and a history of a request, wherever it came from: a paste, a log or the proxy.

use std::sync::Arc;

use toolroom_dialect::{SentRequest, dialect_of_request};
use toolroom_json::Error;
use toolroom_project::Project;

use super::{BadTool, Imported, add_tools, listed_tools, normalise};

impl Imported {
    /// The tools of a request. They are read apart from the rest, because an agent repeats them in every request.
    pub fn tools_of(request: &SentRequest) -> Result<Self, Error> {
        let mut imported = Self::default();
        let tools =
            listed_tools(&request.body, Some(request.dialect), None, BadTool::IsLeftOut, &mut imported)?;
        add_tools(tools, &mut imported)?;
        Ok(imported)
    }

    /// Adds all of a request but its tools.
    pub fn with_request(mut self, request: &SentRequest) -> Self {
        let mut parsed = request.parse();
        self.notes.append(&mut parsed.notes);
        if let Some(output) = &mut parsed.output {
            normalise::normalise(output, false, &mut self.notes);
        }
        self.project = Project {
            dialect: dialect_of_request(&request.body).map(|_| request.dialect),
            model: parsed.model,
            system: parsed.system,
            settings: parsed.settings,
            output: parsed.output.map(Arc::new),
            ..self.project
        };
        self.project.take_ids_from(&Project::default());
        self.steps = parsed.steps;
        self.left_out = parsed.left_out;
        self.repairs.split_results = parsed.split_results;
        self
    }

    /// Refuses an output format that is past its limit.
    pub fn check_limits(&self) -> Result<(), Error> {
        match &self.project.output {
            Some(output) => toolroom_schema::refs::check_limits(&output.schema),
            None => Ok(()),
        }
    }
}
