//! A project's tools as an MCP server on standard input and output.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, RoleServer, SubscriptionContext};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::watch;
use toolroom_json::Error;
use toolroom_model::tool::{Answer, Outcome, Tool, to_mcp};
use toolroom_project::Project;
use toolroom_schema::arguments;

use super::agents::Registration;
use super::live;
use crate::home::Home;
use crate::{input, store};

/// How often the project's file is looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

struct Served {
    home: Home,
    /// A project's folder is read again for each request, so that an edit needs no restart.
    folder: Option<PathBuf>,
    /// Absent for a file of tools, and where Toolroom's own folder cannot be written.
    registration: Option<Registration>,
    /// What is served if there is no folder.
    from_file: Project,
    /// Marked each time that the list of tools has changed.
    changes: watch::Receiver<()>,
}

/// Serves `project`, which was read from `path`, until the agent leaves.
pub async fn serve(home: Home, path: &Path, project: Project) -> Result<(), Error> {
    let folder = store::folder_of(path);
    let registration = folder.as_ref().and_then(|folder| Registration::new(&home, folder).ok());
    let (mark_changed, changes) = watch::channel(());
    let served = Arc::new(Served { home, folder, registration, from_file: project, changes });
    let mut saved = served.last_saved();
    let mut listed = served.listed().map_err(|error| Error::new(error.message))?;
    let running = (served.clone().serve(rmcp::transport::stdio()).await)
        .map_err(|error| Error::new(format!("No agent connected: {error}")))?;
    let agent = running.peer().clone();
    let announce_changes = async {
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            if std::mem::replace(&mut saved, served.last_saved()) == saved {
                continue;
            }
            // A file that is half edited by hand is no change yet.
            let Some(now) = served.listed().ok().filter(|now| *now != listed) else { continue };
            listed = now;
            // From 2026-07-28 on, only an agent that listens is told.
            mark_changed.send_replace(());
            if agent.peer_info().is_some_and(|about| about.protocol_version.has_initialize()) {
                drop(agent.notify_tool_list_changed().await);
            }
        }
    };
    tokio::select! {
        ended = running.waiting() => ended.map(drop).map_err(|error| Error::new(error.to_string())),
        never = announce_changes => never,
    }
}

impl Served {
    /// The project's folder, which “Save as” in the window may have changed.
    fn folder(&self) -> Option<PathBuf> {
        self.registration.as_ref().and_then(Registration::project).or_else(|| self.folder.clone())
    }

    /// Differs whenever the project may have changed.
    fn last_saved(&self) -> Option<(SystemTime, u64)> {
        let about = std::fs::metadata(self.folder()?.join(store::PROJECT_FILE)).ok()?;
        Some((about.modified().ok()?, about.len()))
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
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("toolroom", env!("CARGO_PKG_VERSION")))
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        // rmcp keeps only what the capabilities offer.
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.changes.clone();
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                changed = changes.changed() => match changed {
                    Ok(()) => drop(subscription.sink().notify_tool_list_changed().await),
                    Err(_) => return Ok(()),
                },
            }
        }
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
        Ok(as_result(&tool, &answer).into())
    }
}

fn as_result(tool: &Tool, answer: &Answer) -> CallToolResult {
    let structured = match tool.structured_content(answer) {
        Ok(structured) => structured,
        Err(why) => {
            let message = format!("Toolroom cannot serve the saved result of {}. {why}.", tool.name);
            return CallToolResult::error(vec![ContentBlock::text(message)]);
        }
    };
    let images = answer.images.iter().map(|image| ContentBlock::image(&*image.data, &image.media_type));
    let content = [ContentBlock::text(&*answer.text)].into_iter().chain(images).collect();
    // A client refuses a result that lacks the structure which the tool promises, unless it is an error.
    let is_error = answer.is_error() || answer.outcome == Outcome::Decline && tool.output_schema().is_some();
    let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = structured;
    result
}
