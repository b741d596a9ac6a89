//! A project's tools as an MCP server on standard input and output.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::Value;
use toolroom_json::Error;
use toolroom_model::tool::{Answer, Outcome, Tool, to_mcp};
use toolroom_project::Project;
use toolroom_schema::arguments;

use super::agents::Registration;
use super::live;
use crate::home::Home;
use crate::{input, store};

struct Served {
    home: Home,
    /// A project's folder is read again for each request, so that an edit needs no restart.
    folder: Option<PathBuf>,
    /// Absent for a file of tools, and where Toolroom's own folder cannot be written.
    registration: Option<Registration>,
    /// What is served if there is no folder.
    from_file: Project,
}

/// Serves `project`, which was read from `path`, until the agent leaves.
pub async fn serve(home: Home, path: &Path, project: Project) -> Result<(), Error> {
    let folder = store::folder_of(path);
    let registration = folder.as_ref().and_then(|folder| Registration::new(&home, folder).ok());
    let served = Served { home, folder, registration, from_file: project };
    served.listed().map_err(|error| Error::new(error.message))?;
    let running = served
        .serve(rmcp::transport::stdio())
        .await
        .map_err(|error| Error::new(format!("No agent connected: {error}")))?;
    running.waiting().await.map(drop).map_err(|error| Error::new(error.to_string()))
}

impl Served {
    /// The project's folder, which “Save as” in the window may have changed.
    fn folder(&self) -> Option<PathBuf> {
        self.registration.as_ref().and_then(Registration::project).or_else(|| self.folder.clone())
    }

    /// Waits for a result from the window. A call that is waiting during “Save as” moves with the project.
    async fn ask_window(&self, tool: &Tool, given: &str) -> Option<Answer> {
        loop {
            let folder = self.folder()?;
            let answer = live::ask(&self.home, &folder, &tool.name, given).await;
            if answer.is_some() || self.folder() == Some(folder) {
                return answer;
            }
        }
    }

    fn tools(&self) -> Result<Vec<Arc<Tool>>, ErrorData> {
        let read = self.folder().map(|folder| input::import_file(&folder, None)).transpose();
        let read = read.map_err(|why| ErrorData::internal_error(why.to_string(), None))?;
        let project = read.as_ref().map_or(&self.from_file, |imported| &imported.project);
        Ok(project.tools.iter().filter(|tool| !tool.off && tool.provided.is_none()).cloned().collect())
    }

    fn listed(&self) -> Result<ListToolsResult, ErrorData> {
        let listed: ListToolsResult = serde_json::from_str(&to_mcp(&self.tools()?))
            .map_err(|error| ErrorData::internal_error(format!("A tool is not valid MCP: {error}"), None))?;
        Ok(ListToolsResult::with_all_items(listed.tools))
    }

    async fn answer(&self, tool: &Tool, given: &str) -> Answer {
        if let Some(mistakes) = arguments::as_error_result(&arguments::validate(&tool.schema, given)) {
            return Answer::plain(Outcome::Error, &mistakes);
        }
        let by_hand = self.ask_window(tool, given).await;
        let lacking = || {
            Answer::plain(Outcome::Error, &format!("{} has no saved result for these arguments.", tool.name))
        };
        by_hand.or_else(|| Some(tool.saved_for(given)?.answer.clone())).unwrap_or_else(lacking)
    }
}

impl ServerHandler for Served {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("toolroom", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.listed()
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("There is no tool named {}", call.name), None);
        let tool = self.tools()?.into_iter().find(|tool| tool.name == call.name).ok_or_else(unknown)?;
        let given = Value::from(call.arguments.unwrap_or_default()).to_string();
        let answer = context
            .ct
            .run_until_cancelled(self.answer(&tool, &given))
            .await
            .ok_or_else(|| ErrorData::internal_error("The call was cancelled", None))?;
        let images = answer.images.iter().map(|image| ContentBlock::image(&*image.data, &image.media_type));
        let content = [ContentBlock::text(&*answer.text)].into_iter().chain(images).collect();
        // A client refuses a result that lacks the structure which the tool promises.
        let structured = arguments::exact_object(&answer.text)
            .ok()
            .filter(|_| tool.output_schema().is_some() && answer.outcome == Outcome::Result);
        let is_error = answer.outcome == Outcome::Error
            || answer.outcome == Outcome::Decline && tool.output_schema().is_some();
        let mut result =
            if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
        result.structured_content = structured.map(Value::from);
        Ok(result.into())
    }
}
