//! The Budget view: exact counts, savings and trims.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_budget::{Remedy, Trimming};
use toolroom_cycle::stepping::Cursor;
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::{Call, Step, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Answer, ToolId};
use toolroom_project::Edited;
use toolroom_runtime::connection::Connection;
use toolroom_runtime::tasks::Task;
use toolroom_runtime::{counting, jq, tasks};
use toolroom_tokens::{Counter, Observation};

use super::shown::NextRequest;
use super::{OpenProject, preview, step};
use crate::app::App;

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct BudgetOptions {
    /// The result in the trimmer, and how it would be cut.
    pub(crate) trimming: Option<Trimming>,
    /// The tool that is shown as the model reads it.
    pub(crate) rendered: Option<ToolId>,
    /// The tools that are ticked in the table.
    #[serde(skip)]
    pub(crate) ticked: Vec<ToolId>,
}

#[derive(Default)]
pub(crate) struct ExactCounts {
    /// How often the provider's count endpoint has answered. The counter keeps the answers.
    pub(crate) answers: u32,
    /// Present while it is being asked.
    pub(crate) asking: Option<Task>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum BudgetIntent {
    /// Asks the provider for its count, or stops asking.
    CountExactly,
    /// Chooses the models that are forecast beside the current one.
    CompareModels {
        models: Vec<String>,
    },
    ShowRendering {
        tool: Option<ToolId>,
    },
    /// Asks what switching off these tools would save.
    Tick {
        tools: Vec<ToolId>,
    },
    TrySaving {
        remedy: Remedy,
    },
    /// Opens, changes or closes the trimmer.
    PreviewTrim {
        trimming: Option<Trimming>,
    },
    /// Replaces a result with its trimmed form, on a branch if it was already sent.
    Trim {
        trimming: Trimming,
    },
}

pub(crate) fn handle(
    project: &mut OpenProject,
    app: &mut App,
    intent: BudgetIntent,
) -> Result<Edited, Error> {
    let mut notice = None;
    match intent {
        BudgetIntent::CountExactly if project.exact_counts.asking.is_some() => {
            project.exact_counts.asking = None
        }
        BudgetIntent::CountExactly => count_exactly(project, app)?,
        BudgetIntent::CompareModels { models } => app.change_preferences(|preferences| {
            preferences.compared_models = Some(models);
            Ok(())
        })?,
        BudgetIntent::ShowRendering { tool } => project.options.budget.rendered = tool,
        BudgetIntent::Tick { tools } => project.options.budget.ticked = tools,
        BudgetIntent::TrySaving { remedy } => notice = try_saving(project, app, &remedy)?,
        BudgetIntent::PreviewTrim { trimming } => project.options.budget.trimming = trimming,
        BudgetIntent::Trim { trimming } => notice = project.edit(|project| trim(project, app, &trimming))?,
    }
    Ok(Edited { notice, ..Edited::default() })
}

/// A cut in the wording is shown first. Anything else is done at once, and can be undone.
fn try_saving(project: &mut OpenProject, app: &App, remedy: &Remedy) -> Result<Option<String>, Error> {
    let mut changed = project.document.project.clone();
    toolroom_budget::apply_remedy(&mut changed, remedy, project.setup(app).provider.dialect)?;
    let counted = |tools: &[ToolId]| names::counted(tools.len(), "tool");
    let notice = match remedy {
        Remedy::Cut { padding } => {
            project.preview = Some(preview::propose(project, app, padding.title().to_owned(), changed));
            return Ok(None);
        }
        Remedy::SwitchOff { tools } => {
            let warning = changed.switch_off_warning(tools).map(|warning| format!("\n{warning}"));
            format!("Switched off {}.{}", counted(tools), warning.unwrap_or_default())
        }
        Remedy::SwitchOn { tools } => format!("Switched on {}.", counted(tools)),
        Remedy::Defer { tools } => format!("Deferred {}.", counted(tools)),
        Remedy::MakeStrict { tools } => format!("Made {} strict.", counted(tools)),
        Remedy::DropNoise | Remedy::Cache | Remedy::Trim { .. } => "The saving is applied.".to_owned(),
    };
    project.edit(|project| {
        project.document.replace_project(changed);
        Ok(Some(notice))
    })
}

/// Asks through the connection that replies, or else through one to the model's own provider.
fn count_exactly(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let (next, preferences) = (project.next_request(app), app.preferences());
    let (steps, NextRequest { setup, is_agents, .. }) = (next.steps().to_vec(), next);
    let own = setup.provider.dialect.home_host();
    let serves = |connection: &&Connection| {
        !is_agents || connection.preferring(setup.provider.dialect).dialect == setup.provider.dialect
    };
    let at_home = || preferences.connections.iter().find(|connection| connection.host == own.id);
    let Some(connection) = preferences.replier().filter(serves).or_else(at_home) else {
        bail!("Only the provider can count exactly. Add a connection to {} under “Replies from”", own.label);
    };
    let connection =
        if is_agents { connection.preferring(setup.provider.dialect) } else { connection.clone() };
    let home = app.home.clone();
    let work = async move {
        let counted =
            counting::count_exactly(&home, &connection, Request { setup: &setup, steps: &steps }).await;
        counted.map(|reported| (reported, setup, steps)).map_err(|failure| Error::new(failure.advised()))
    };
    project.exact_counts.asking = Some(project.spawn(work, |project, app, outcome| {
        project.exact_counts.asking = None;
        match outcome.flatten() {
            Ok((reported, setup, steps)) => {
                app.caches.lock().counter.reported = reported;
                project.exact_counts.answers += 1;
                calibrate(project, app, move |counter| {
                    counter.observe_exact_count(&Request { setup: &setup, steps: &steps })
                });
            }
            Err(why) => app.notices.push(format!("There is no exact count. {why}")),
        }
    }));
    Ok(())
}

/// Keeps what `observe` learns about a model in the user's settings. Counting can take a moment, so it is a task.
pub(super) fn calibrate(
    project: &OpenProject,
    app: &App,
    observe: impl FnOnce(&mut Counter) -> Option<Observation> + Send + 'static,
) {
    let caches = app.caches.clone();
    let work = tasks::blocking(move || observe(&mut caches.lock().counter));
    let task = project.spawn(work, |_, app, outcome| {
        let Ok(Some(observed)) = outcome.flatten() else { return };
        let kept = app.change_preferences(|preferences| {
            preferences.calibrations.add(observed);
            Ok(())
        });
        app.notices.extend(kept.err().map(|why| format!("The provider's count could not be kept. {why}.")));
    });
    task.detach();
}

/// The call and result that `trimming` is about, if they are on the cursor's branch. The result may be sent
/// or still being written.
pub(crate) fn result_to_trim(
    cursor: &Cursor,
    tree: &Tree,
    setup: &Arc<Setup>,
    trimming: &Trimming,
) -> Option<(Call, Answer)> {
    let at = tree.path(cursor.at()).iter().position(|&id| id == trimming.reply)?;
    let steps = cursor.history(tree, setup);
    let call = steps[at].reply()?.calls().nth(trimming.call)?;
    let Step::Results { results } = &**steps.get(at + 1)? else { return None };
    Some((call.clone(), results.iter().find(|result| result.call == call.id)?.answer.clone()))
}

fn trim(project: &mut OpenProject, app: &App, trimming: &Trimming) -> Result<Option<String>, Error> {
    project.options.show_next_request();
    let (setup, cursor) = (project.shown_setup(app), &project.document.conversation().cursor);
    let Some((call, answer)) = result_to_trim(cursor, project.tree(), &setup, trimming) else {
        bail!("That result is no longer on this branch")
    };
    let text = app.caches.lock().budget.trimmed(&trimming.trim, &answer.text, jq::run)?.text;
    let sent = project.tree().path(cursor.at()).into_iter().skip_while(|&id| id != trimming.reply).nth(1);
    let Some((id, Step::Results { results })) = sent.and_then(|id| Some((id, &**project.tree().step(id)?)))
    else {
        return step::answer(project, trimming.call, answer.with_text(text)).map(|()| None);
    };
    if text == answer.text {
        bail!("This trim leaves the result as it is");
    }
    let mut results = results.clone();
    results
        .iter_mut()
        .filter(|result| result.call == call.id)
        .for_each(|result| result.answer = result.answer.clone().with_text(text.clone()));
    let has_later_steps = step::with_cursor(project, |cursor, tree| {
        toolroom_budget::branch_with(cursor, tree, id, Step::Results { results })
    });
    let copies = if has_later_steps { ", with copies of the later steps" } else { "" };
    Ok(Some(format!("The trimmed result is on a new branch{copies}.")))
}
