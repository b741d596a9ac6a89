//! What the window draws, built afresh after each intent from the session and the figures so far. It takes
//! time in proportion to what is on show, and works out no figure itself.
//!
//! The user's JSON crosses only as text or as ordered rows, never as a value that JavaScript could
//! reorder or round.

mod agent;
mod catalog;
mod check;
mod conversations;
mod findings;
mod improve;
mod marks;
mod mcp;
mod right_call;
mod sent;
mod sidebar;
mod sources;
mod step;
mod tool;
mod tool_table;
mod transcript;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;
use toolroom_budget::Saving;
use toolroom_dialect::Note;
use toolroom_lint::LintFinding;
use toolroom_model::catalog::{Dialect, Model};
use toolroom_model::setup::{Settings, Setup};
use toolroom_model::target::Target;
use toolroom_project::Budgets;
use toolroom_runtime::connection::Connection;
use toolroom_runtime::document::{Selection, ViewName};
use toolroom_runtime::settings::Layout;
use toolroom_schema::Severity;

use crate::analysis::budget::BudgetView;
use crate::analysis::client::ClientView;
use crate::analysis::totals::Totals;
use crate::analysis::trimmer::Trimmer;
use crate::analysis::wire::Wire;
use crate::analysis::{AnalysisKind, AnalysisResults};
use crate::app::{App, Status};
use crate::session::history::ChangeId;
use crate::session::logs::LogView;
use crate::session::preview::PreviewContent;
use crate::session::saving::SaveState;
use crate::session::{OpenProject, Session, ViewOptions, writer};

pub use catalog::Catalog;
pub(crate) use sent::SentView;
pub(crate) use transcript::Reviews;

/// The whole window.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct View {
    project: ProjectView,
    selection: Selection,
    options: ViewOptions,
    /// The figures that are still being worked out. Until then, their last values are here.
    stale: BTreeSet<AnalysisKind>,
    sidebar: sidebar::Sidebar,
    marks: marks::Marks,
    /// The system prompt's text, while it is on show.
    system: Option<Arc<str>>,
    tool: Option<tool::ToolView>,
    step: Option<step::StepView>,
    budget: Option<Arc<BudgetView>>,
    savings: Option<Arc<Vec<Saving>>>,
    /// Empty unless Budget is on show, for a project with many tools.
    tool_table: Vec<tool_table::ToolRow>,
    check: Option<check::CheckView>,
    /// What waits for the user there.
    waiting_in_check: Option<String>,
    mcp: mcp::McpView,
    agent: Option<agent::AgentView>,
    sources: sources::SourcesView,
    trimmer: Option<Arc<Trimmer>>,
    findings: findings::FindingsView,
    /// The tool on show as a client's model sees it.
    client: Option<Arc<ClientView>>,
    preview: Option<Arc<PreviewContent>>,
    log: Option<Arc<LogView>>,
    /// The Code pane's program, while it is open.
    code: Option<Arc<str>>,
    /// About the next request.
    notes: Arc<Vec<Note>>,
    wire: Option<Arc<Wire>>,
    /// Of the request in the Wire and Code panes.
    shown_dialect: Dialect,
    /// How that request differs from the next one.
    shown_caveat: Option<String>,
    totals: Option<Arc<Totals>>,
    /// The provider is being asked for its count.
    counting_exactly: bool,
    /// The project's.
    model: ModelView,
    /// Present while the request on show is an agent's, and so has none of the project's model, prompt and tools.
    agent_setup: Option<agent::AgentSetup>,
    connections: Vec<ConnectionView>,
    /// The name of the connection that was deleted last, which can be brought back.
    deleted_connection: Option<String>,
    replies_from: Option<String>,
    layout: Layout,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ProjectView {
    /// Differs for each project opened.
    serial: u32,
    name: String,
    folder: String,
    /// It is still in Toolroom's own folder.
    unfiled: bool,
    saving: SaveState,
    /// The name of a large file that is being read for an import.
    importing: Option<String>,
    /// The change that Undo would take back.
    latest_change: Option<ChangeId>,
    can_undo: bool,
    can_redo: bool,
    settings: Settings,
    budgets: Budgets,
    /// The client in whose form the tools are sent.
    send_as: Option<Target>,
    typed_checks: Arc<str>,
    recent: Vec<String>,
    /// The other projects in Toolroom's own folder, and when each was changed.
    other_unfiled: Vec<(String, f64)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ModelView {
    id: String,
    dialect: Dialect,
    row: Option<Model>,
    overridden: bool,
    table: Vec<String>,
    table_date: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct ConnectionView {
    connection: Connection,
    status: Option<Status>,
}

/// What each part of the view is built from.
#[derive(Clone, Copy)]
struct Context<'a> {
    app: &'a App,
    project: &'a OpenProject,
    /// The project's own tools and settings, or for Step those of the conversation on show.
    setup: &'a Arc<Setup>,
    figures: &'a AnalysisResults,
}

pub(crate) fn build(
    Session { app, project, .. }: &Session,
    figures: &AnalysisResults,
    reviews: &mut Reviews,
) -> View {
    let (document, preferences, setup) = (&project.document, app.preferences(), &project.setup(app));
    let (context, view) = (Context { app, project, setup, figures }, document.selection.view);
    let agents = project.agents_setup_on_show(app);
    let shown_setup = agents.as_ref().unwrap_or(setup);
    let shown_tool =
        document.selection.tool.filter(|_| view == ViewName::Design).and_then(|id| document.project.tool(id));
    let connection = |connection: &Connection| ConnectionView {
        connection: connection.clone(),
        status: app.connection_statuses.get(&connection.id).cloned(),
    };
    View {
        project: project_view(context),
        selection: document.selection.clone(),
        options: project.options.clone(),
        stale: figures.stale.clone(),
        sidebar: sidebar::build(context),
        marks: marks::build(project),
        system: (view == ViewName::Design && shown_tool.is_none()).then(|| document.project.system.clone()),
        tool: shown_tool.map(|shown| tool::build(context, shown)),
        step: (view == ViewName::Step)
            .then(|| step::build(Context { setup: shown_setup, ..context }, reviews)),
        budget: figures.budget.clone(),
        savings: figures.savings.clone(),
        tool_table: if view == ViewName::Budget { tool_table::build(context) } else { Vec::new() },
        check: (view == ViewName::Check).then(|| check::build(context)),
        waiting_in_check: writer::waiting(project),
        mcp: mcp::build(context),
        agent: agent::build(project),
        sources: sources::build(context),
        trimmer: figures.trimmer.clone(),
        findings: findings::build(context, shown_tool.map(|tool| tool.id)),
        client: figures.client.clone(),
        preview: project.preview.as_ref().map(|preview| preview.content.clone()),
        log: project.log_picker.as_ref().map(|picker| picker.view.clone()),
        code: figures.code.clone(),
        notes: figures.notes.clone().unwrap_or_default(),
        wire: figures.wire.clone(),
        shown_dialect: project.options.wire.shown_dialect(project.tree(), shown_setup),
        shown_caveat: project.options.wire.caveat(project.tree(), shown_setup, app.models()),
        totals: figures.counts.as_ref().map(|counts| counts.totals.clone()),
        counting_exactly: project.exact_counts.asking.is_some(),
        model: model_view(context),
        agent_setup: agents.as_deref().map(agent::AgentSetup::of),
        connections: preferences.connections.iter().map(connection).collect(),
        deleted_connection: app.deleted_connections.last().map(|deleted| deleted.connection.name.clone()),
        layout: preferences.layout,
        replies_from: preferences.replier().map(|connection| connection.id.clone()),
    }
}

fn project_view(Context { app, project, .. }: Context) -> ProjectView {
    let folder = project.saver.folder().unwrap_or(Path::new(""));
    let recent = app.preferences().recent.iter().filter(|known| *known != folder);
    ProjectView {
        serial: project.serial,
        name: folder
            .file_name()
            .map_or_else(|| "untitled".to_owned(), |name| name.to_string_lossy().into_owned()),
        folder: folder.display().to_string(),
        unfiled: folder.starts_with(app.home.projects()),
        saving: project.saver.state.clone(),
        importing: project.importing.current(),
        latest_change: project.history.latest(),
        can_undo: project.history.latest().is_some(),
        can_redo: project.history.can_redo(),
        settings: project.document.project.settings.clone(),
        budgets: project.document.project.budgets,
        send_as: project.document.project.send_as,
        typed_checks: project.document.typed_checks.clone(),
        recent: recent.map(|known| known.display().to_string()).collect(),
        other_unfiled: (app.unfiled.iter().filter(|(known, _)| known != folder))
            .map(|(known, changed)| (known.display().to_string(), milliseconds(*changed)))
            .collect(),
    }
}

/// A time as JavaScript counts it.
fn milliseconds(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as f64
}

fn model_view(Context { app, setup, .. }: Context) -> ModelView {
    let (models, row) = (app.models(), app.models().find(&setup.model));
    // A region's prices are kept under its own id, so that saving them leaves the model's others alone.
    let editable = |row: &Model| {
        let id = if models.rows.contains(row) { &row.id } else { &setup.model };
        Model { id: id.clone(), ..row.clone() }
    };
    ModelView {
        id: setup.model.clone(),
        dialect: setup.provider.dialect,
        row: row.map(editable),
        overridden: row.is_some_and(|row| app.preferences().models.contains(row)),
        table: models.rows.iter().map(|row| row.id.clone()).collect(),
        table_date: models.date.clone(),
    }
}

impl<'a> Context<'a> {
    fn findings(self) -> &'a [Arc<LintFinding>] {
        self.figures.findings.as_deref().unwrap_or_default()
    }

    /// Whether a finding is more than advice, and concerns a chosen target or else the next request's dialect.
    fn is_flagged(self, finding: &LintFinding) -> bool {
        let has_targets = !self.project.document.project.targets.is_empty();
        finding.severity != Severity::Advice
            && (has_targets || finding.concerns(&[self.setup.provider.dialect]))
    }
}
