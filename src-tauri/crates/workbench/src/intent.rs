//! Every command that the window can give, and the feature that each goes to. The page's TypeScript is
//! generated from these types.

use std::path::Path;

use serde::{Deserialize, Serialize};
use toolroom_dialect::Note;
use toolroom_formats::export;
use toolroom_formats::export::Language;
use toolroom_json::Error;
use toolroom_model::catalog::Dialect;
use toolroom_model::request::Request;
use toolroom_model::setup::Provider;
use toolroom_model::tool::{ToolId, to_mcp};
use toolroom_project::Edited;
use toolroom_runtime::document::ViewName;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::settings::Layout;

use crate::analysis::code;
use crate::app::connections;
use crate::app::connections::ConnectionIntent;
use crate::session::agent::AgentIntent;
use crate::session::budget::BudgetIntent;
use crate::session::check::CheckIntent;
use crate::session::design::DesignIntent;
use crate::session::findings::FindingsIntent;
use crate::session::history::ChangeId;
use crate::session::offered::OfferIntent;
use crate::session::opening::ProjectIntent;
use crate::session::recordings::{self, RecordingIntent};
use crate::session::servers::ServerIntent;
use crate::session::serving::ServeIntent;
use crate::session::sources::SourceIntent;
use crate::session::step::StepIntent;
use crate::session::undone::Undone;
use crate::session::wire::{CodeForm, ShownRequest, WireIntent};
use crate::session::writer::ImproveIntent;
use crate::session::{
    Session, agent, budget, check, design, findings, history, offered, opening, preview, servers, serving,
    sources, step, wire, writer,
};

/// What the user wants. It has no `Debug`, since some intents carry a key.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Intent {
    /// Asks for the whole view, as a page that has just loaded does.
    Hello,
    /// Asks for what has changed in the background.
    Sync,
    /// With `only`, it takes back that change or nothing.
    Undo {
        #[cfg_attr(feature = "codegen", ts(optional))]
        only: Option<ChangeId>,
    },
    Redo,

    ShowView {
        view: ViewName,
    },
    /// No tool means the system prompt.
    ShowTool {
        tool: Option<ToolId>,
    },
    ShowConversation {
        id: String,
    },
    Findings {
        intent: FindingsIntent,
    },
    /// Works out what a dialog shows. No subject closes it.
    Preview {
        of: Option<preview::Subject>,
    },
    RememberLayout {
        layout: Layout,
    },
    Copy {
        what: Export,
    },

    Project {
        intent: ProjectIntent,
    },
    Design {
        intent: DesignIntent,
    },
    Step {
        intent: StepIntent,
    },
    Budget {
        intent: BudgetIntent,
    },
    Check {
        intent: CheckIntent,
    },
    Improve {
        intent: ImproveIntent,
    },
    Offer {
        intent: OfferIntent,
    },
    Wire {
        intent: WireIntent,
    },
    Connection {
        intent: ConnectionIntent,
    },
    Server {
        intent: ServerIntent,
    },
    Serve {
        intent: ServeIntent,
    },
    Agent {
        intent: AgentIntent,
    },
    Recording {
        intent: RecordingIntent,
    },
    Source {
        intent: SourceIntent,
    },
}

/// Something to copy.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Export {
    /// The request that the Wire pane shows.
    Body,
    Curl,
    /// What the Code pane shows.
    Code,
    /// What an agent needs in order to start `toolroom serve`.
    AgentConfig,
    /// One tool or all of them, for a dialect or else for MCP.
    Tools {
        tool: Option<ToolId>,
        dialect: Option<Dialect>,
    },
}

/// What an intent gives back, apart from the change in the view.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Output {
    Edited(Edited),
    Undone(Undone),
    Redone(Undone),
    /// The notes say how the text differs from what the user wrote.
    Exported {
        text: String,
        notes: Vec<String>,
    },
    SavedConnection {
        id: String,
    },
    SavedServer {
        id: String,
    },
}

pub(crate) fn route(session: &mut Locked<Session>, intent: Intent) -> Result<Option<Output>, Error> {
    let Session { app, project, .. } = &mut **session;
    agent::check_allowed(project, &intent)?;
    let edited = |edited| Some(Output::Edited(edited));
    match intent {
        Intent::Hello | Intent::Sync => {}
        Intent::Undo { only } => return Ok(history::undo(session, only)?.map(Output::Undone)),
        Intent::Redo => return Ok(history::redo(session)?.map(Output::Redone)),
        Intent::ShowView { view } => project.select(|selection| selection.view = view),
        Intent::ShowTool { tool } => {
            project.select(|selection| (selection.view, selection.tool) = (ViewName::Design, tool))
        }
        Intent::ShowConversation { id } => recordings::show(session, id)?,
        Intent::Findings { intent } => findings::handle(project, intent),
        Intent::Preview { of } => {
            session.project.preview = of.map(|subject| preview::of(session, subject)).transpose()?
        }
        Intent::RememberLayout { layout } => app.change_preferences(|preferences| {
            preferences.layout = layout;
            Ok(())
        })?,
        Intent::Copy { what } => return export(session, &what).map(Some),
        Intent::Project { intent } => opening::handle(session, intent)?,
        Intent::Design { intent } => return design::handle(session, intent).map(edited),
        Intent::Step { intent } => return step::handle(session, intent).map(edited),
        Intent::Budget { intent } => return budget::handle(project, app, intent).map(edited),
        Intent::Agent { intent } => agent::handle(session, intent)?,
        Intent::Recording { intent } => return recordings::handle(session, intent).map(edited),
        Intent::Source { intent } => return sources::handle(session, intent).map(edited),
        Intent::Improve { intent } => return writer::handle(project, app, intent).map(edited),
        Intent::Offer { intent } => return offered::handle(session, intent).map(edited),
        Intent::Check { intent } => check::handle(project, app, intent)?,
        Intent::Wire { intent } => wire::handle(&mut project.options.wire, intent),
        Intent::Connection { intent } => {
            let saved = connections::handle(app, &project.document.project, intent)?;
            return Ok(saved.map(|id| Output::SavedConnection { id }));
        }
        Intent::Server { intent } => {
            return Ok(servers::handle(session, intent)?.map(|id| Output::SavedServer { id }));
        }
        Intent::Serve { intent } => serving::handle(session, intent)?,
    }
    Ok(None)
}

/// It is made afresh, since what a pane shows may be stale.
fn export(session: &mut Locked<Session>, what: &Export) -> Result<Output, Error> {
    let Session { app, project, .. } = &**session;
    let options = &project.options.wire;
    let shown = || ShownRequest::new(project, app, project.next_request(app));
    let exported =
        |text, notes: &[Note]| Output::Exported { text, notes: notes.iter().map(Note::to_string).collect() };
    let of_shown = |text, notes: &[Note]| {
        let caveat = options.caveat(project.tree(), &project.next_request(app).setup, app.models());
        let notes = caveat.into_iter().chain(notes.iter().map(Note::to_string));
        Output::Exported { text, notes: notes.collect() }
    };
    Ok(match *what {
        Export::Body => {
            let (body, notes) = shown().body();
            of_shown(body, &notes)
        }
        Export::Curl => {
            let (command, notes) = shown().curl(&app.settings);
            of_shown(command, &notes)
        }
        Export::Code => {
            let form = options.code.unwrap_or(CodeForm::Program(Language::Python));
            let (program, notes) =
                code::in_form(form, &shown().request(), &project.document, app.preferences())?;
            if matches!(form, CodeForm::Program(_)) {
                of_shown(program, &notes)
            } else {
                exported(program, &notes)
            }
        }
        Export::AgentConfig => {
            let folder = project.saver.folder().unwrap_or(Path::new("")).to_owned();
            exported(session.unlocked(|| serving::agent_config(&folder)), &[])
        }
        Export::Tools { tool, dialect } => {
            let project = &project.document.project;
            let mut setup = project.as_written().setup(app.models(), dialect.map(Provider::speaking), None);
            // One tool is exported even if it is switched off.
            if let Some(tool) = tool.and_then(|id| project.tool(id)) {
                setup.tools = vec![tool.clone()];
            }
            if dialect.is_none() {
                return Ok(Output::Exported {
                    text: to_mcp(&setup.tools),
                    notes: export::left_out_of_mcp(&setup.tools),
                });
            }
            let encoded = toolroom_lint::encode_tools(&Request { setup: &setup, steps: &[] });
            exported(encoded.body, &encoded.notes)
        }
    })
}
