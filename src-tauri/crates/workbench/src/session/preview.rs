//! What dialogs show before anything changes: an import to pick from, a fix as a diff, a comparison.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_formats::diff;
use toolroom_formats::diff::{Diff, Line};
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, names};
use toolroom_lint::{FixId, FixesId, LintFinding, Scope, Standing};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::Project;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::server::Server;
use toolroom_runtime::{input, mcp};
use toolroom_sync::links::Report;
use toolroom_tokens::Counter;

use super::findings::{self, Gap};
use super::{OpenProject, Session};
use crate::app::App;

/// What to look at.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Subject {
    Fix {
        fix: FixId,
    },
    Fixes {
        fixes: FixesId,
    },
    SafeFixes,
    /// The descriptions that are missing, in one tool or in all.
    Undescribed {
        tool: Option<ToolId>,
    },
    Grid,
    Pair {
        tools: [ToolId; 2],
    },
    /// From another set of tools, or else since the import.
    Changes {
        path: Option<PathBuf>,
    },
}

/// It is worked out once, since the project does not change under a dialog.
pub(crate) struct Preview {
    pub(crate) content: Arc<PreviewContent>,
    on_accept: OnAccept,
}

enum OnAccept {
    Nothing,
    Import(Vec<Imported>),
    /// They still hold their secrets.
    AddServers(Vec<Server>),
    /// From the first to the second.
    Change(Box<[Project; 2]>),
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum PreviewContent {
    Import {
        tools: Vec<OfferedTool>,
        checks: usize,
        steps: usize,
        notes: Vec<String>,
    },
    /// An MCP client's config was given in place of tools.
    Servers {
        servers: Vec<OfferedServer>,
        notes: Vec<String>,
    },
    /// `tokens` are those of the next request, before and after.
    Change {
        title: String,
        lines: Vec<Line>,
        tokens: [i64; 2],
    },
    /// A row without a tool is about all of them together.
    Grid {
        rows: Vec<(Option<ToolId>, String, Vec<Standing>)>,
    },
    Undescribed {
        gaps: Vec<Gap>,
    },
    Pair {
        tools: Vec<ComparedTool>,
    },
    Refreshed {
        /// What the user calls the source.
        label: String,
        #[serde(flatten)]
        report: Report,
    },
    Changes {
        since: String,
        diff: Diff,
    },
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct OfferedTool {
    name: String,
    description: String,
    tokens: Option<i64>,
    /// Absent if the project has no tool of its name.
    differs: Option<bool>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct OfferedServer {
    name: String,
    /// Its command or address, with a placeholder for each secret.
    target: String,
    /// Whether the settings have a server of this name.
    is_known: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct ComparedTool {
    id: ToolId,
    name: String,
    description: String,
    schema: String,
}

impl From<PreviewContent> for Preview {
    fn from(content: PreviewContent) -> Self {
        Self { content: Arc::new(content), on_accept: OnAccept::Nothing }
    }
}

pub(crate) fn of(session: &mut Locked<Session>, subject: Subject) -> Result<Preview, Error> {
    let Session { app, project: open, .. } = &**session;
    let mut project = open.document.project.clone();
    let lint = |project: &Project| app.caches.lock().linter.lint(project, Scope::default());
    Ok(match subject {
        Subject::Fix { fix } => {
            let title = fix.apply(&lint(&project), &mut project)?;
            propose(open, app, title, project)
        }
        Subject::Fixes { fixes } => {
            let (title, _) = fixes.title_and_count(&lint(&project));
            let fixed = app.caches.lock().linter.fix_alike(&mut project, &fixes);
            if fixed.is_empty() {
                bail!("Those findings are gone");
            }
            propose(open, app, format!("{title} ({})", names::counted(fixed.len(), "place")), project)
        }
        Subject::Undescribed { tool } => {
            PreviewContent::Undescribed { gaps: findings::gaps(&project, &lint(&project), tool)? }.into()
        }
        Subject::SafeFixes => {
            let fixed = app.caches.lock().linter.fix_safely(&mut project, Scope::default());
            let fixed = names::counted(fixed.len(), "finding");
            propose(open, app, format!("Fix {fixed} without changing which arguments are valid"), project)
        }
        Subject::Grid => grid(&project, &lint(&project)).into(),
        Subject::Pair { tools } => {
            let compared = |tool: &Arc<Tool>| ComparedTool {
                id: tool.id,
                name: tool.name.clone(),
                description: tool.description.clone(),
                schema: tool.json_text(),
            };
            PreviewContent::Pair {
                tools: tools.iter().filter_map(|id| project.tool(*id)).map(compared).collect(),
            }
            .into()
        }
        Subject::Changes { path } => {
            let (since, old) = match path {
                Some(path) => (
                    path.display().to_string(),
                    session.unlocked(|| input::import_file(&path, None))?.project.tools,
                ),
                None => ("the import".to_owned(), open.document.imported.to_vec()),
            };
            let Session { app, project: open, .. } = &**session;
            let diff = diff::diff(&old, &project.tools, &open.setup(app), &mut app.caches.lock().counter);
            PreviewContent::Changes { since, diff }.into()
        }
    })
}

/// The change from the open project to `changed`, as a diff that can be accepted.
pub(super) fn propose(open: &OpenProject, app: &App, title: String, changed: Project) -> Preview {
    let both = [open.document.project.clone(), changed];
    let tokens = both.each_ref().map(|project| {
        let setup = app.settings.setup(project);
        let request = Request {
            setup: &setup,
            steps: &open.document.conversation().cursor.history(open.tree(), &setup),
        };
        app.caches.lock().counter.count(&request).total
    });
    let content = PreviewContent::Change { title, lines: diff::lines(&both[0], &both[1]), tokens };
    Preview { content: Arc::new(content), on_accept: OnAccept::Change(Box::new(both)) }
}

/// The project as `change` would leave it.
pub(super) fn proposed_project(open: &OpenProject, change: Option<&Preview>) -> Result<Project, Error> {
    match change.map(|preview| &preview.on_accept) {
        Some(OnAccept::Change(both)) if both[0] == open.document.project => {
            open.document.check_unfinished_json(&both[1]).map(|()| both[1].clone())
        }
        _ => bail!("The project has changed since. Ask for the change again"),
    }
}

/// What each tool of the imports would cost.
pub(super) fn tokens_of(imports: &[Imported], setup: &Setup, counter: &mut Counter) -> Vec<Option<i64>> {
    let counted = imports.iter().flat_map(|imported| counter.tools(&imported.project.tools, setup));
    counted.map(|counted| Some(counted?.tokens)).collect()
}

/// The tools of an import, for the user to pick from. Several files have one of `imports` each.
pub(super) fn of_import(open: &OpenProject, imports: Vec<Imported>, tokens: Vec<Option<i64>>) -> Preview {
    let tools: Vec<_> = imports.iter().flat_map(|imported| &imported.project.tools).cloned().collect();
    let (differs, mut earlier) = (open.document.project.differs_from(&tools), HashMap::new());
    let offered = tools.iter().zip(differs).zip(tokens).map(|((tool, differs), tokens)| OfferedTool {
        name: tool.name.clone(),
        description: tool.description.lines().next().unwrap_or_default().chars().take(200).collect(),
        tokens,
        differs: differs.or(earlier.insert(&tool.name, tool).map(|namesake| !namesake.sends_as(tool))),
    });
    let content = PreviewContent::Import {
        tools: offered.collect(),
        checks: imports.iter().map(|imported| imported.project.checks.len()).sum(),
        steps: imports.iter().map(|imported| imported.steps.len()).sum(),
        notes: imports.iter().flat_map(|imported| &imported.notes).cloned().collect(),
    };
    Preview { content: Arc::new(content), on_accept: OnAccept::Import(imports) }
}

/// The import on show, with only the tools at the `picked` positions.
pub(super) fn picked_import(open: &OpenProject, picked: &[usize]) -> Result<Vec<Imported>, Error> {
    let Some(OnAccept::Import(imports)) = open.preview.as_ref().map(|preview| &preview.on_accept) else {
        bail!("No import is on show")
    };
    let (mut chosen, picked, mut positions) = (imports.clone(), HashSet::<_>::from_iter(picked), 0..);
    for Imported { project, notes, .. } in &mut chosen {
        notes.clear();
        project.tools.retain(|_| positions.next().is_some_and(|position| picked.contains(&position)));
    }
    Ok(chosen)
}

/// The servers of a client's config, for the user to pick from. `path` is where the text came from.
pub(super) fn of_client_config(app: &App, text: &str, path: Option<&Path>) -> Result<Preview, Error> {
    let (servers, notes) = mcp::from_config(text, path)?;
    let offered = |server: &Server| {
        let mut shown = server.clone();
        OfferedServer {
            is_known: app.preferences().server(&server.id).is_ok(),
            target: shown.take_secrets().map_or_else(|why| why.to_string(), |_| shown.target),
            name: shown.id,
        }
    };
    let content = PreviewContent::Servers { servers: servers.iter().map(offered).collect(), notes };
    Ok(Preview { content: Arc::new(content), on_accept: OnAccept::AddServers(servers) })
}

/// The servers at the `picked` positions of the config on show.
pub(super) fn picked_servers(open: &OpenProject, picked: &[usize]) -> Result<Vec<Server>, Error> {
    let Some(OnAccept::AddServers(servers)) = open.preview.as_ref().map(|preview| &preview.on_accept) else {
        bail!("No config is on show")
    };
    Ok(picked.iter().filter_map(|&index| servers.get(index).cloned()).collect())
}

fn grid(project: &Project, findings: &[Arc<LintFinding>]) -> PreviewContent {
    let targets = toolroom_lint::targets_of(project);
    let mut by_tool = HashMap::<_, Vec<_>>::new();
    findings.iter().for_each(|finding| by_tool.entry(finding.tool_id).or_default().push(finding));
    let tools = project
        .all_tools()
        .filter(|tool| !tool.off && tool.provided.is_none())
        .map(|tool| (Some(tool.id), tool.name.clone()));
    let row = |(id, name)| (id, name, Standing::of(by_tool.remove(&id).unwrap_or_default(), &targets));
    let together = (None, "All together".to_owned(), Standing::of(findings, &targets));
    PreviewContent::Grid { rows: [together].into_iter().chain(tools.map(row)).collect() }
}
