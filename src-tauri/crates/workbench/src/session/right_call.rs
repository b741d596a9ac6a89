//! “Should have called…”: the call that a reply ought to have been, while the user writes it, and the check
//! that is made from it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use toolroom_capture::traffic::has_invalid_arguments;
use toolroom_json::{Error, bail};
use toolroom_model::conversation::{Step, StepId};
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::check::{Check, Expect};
use toolroom_schema::arguments::ArgumentEdit;
use toolroom_schema::{Finding, RowIds, arguments};

use super::{OpenProject, recordings};
use crate::app::App;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum RightCallIntent {
    /// For a reply of the conversation on show.
    Start {
        reply: StepId,
    },
    /// No tool means that the model should have called none.
    Choose {
        tool: Option<ToolId>,
    },
    EditArguments {
        edit: ArgumentEdit,
    },
    MakeCheck,
    Cancel,
}

pub(crate) struct RightCall {
    /// The history down to the reply that was wrong.
    steps: Vec<Arc<Step>>,
    pub(crate) tool: Option<Arc<Tool>>,
    /// Only those that matter. The check leaves any other free.
    pub(crate) arguments: String,
    pub(crate) row_ids: RowIds,
}

impl RightCall {
    /// The tool's schema, in which any argument may be left out.
    pub(crate) fn schema(&self) -> Option<Value> {
        let mut schema = Value::clone(&self.tool.as_ref()?.schema);
        schema.as_object_mut()?.shift_remove("required");
        Some(schema)
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        let schema = self.schema().filter(|_| !self.arguments.trim().is_empty());
        schema.map(|schema| arguments::validate(&schema, &self.arguments)).unwrap_or_default()
    }

    pub(crate) fn expect(&self) -> Result<Expect, Error> {
        Expect::calling(self.tool.as_ref().map(|tool| (tool.name.as_str(), self.arguments.as_str())))
    }

    /// Lowest for the tool that the user most likely wants: one that was called wrongly, or else one that was not called.
    fn rank(&self, tool: &Tool) -> u8 {
        let Some(reply) = self.steps.last().and_then(|step| step.reply()) else { return 0 };
        match reply.calls().find(|call| call.name == tool.name) {
            Some(call) if reply.setup.as_ref().is_some_and(|setup| has_invalid_arguments(call, setup)) => 0,
            None => 1,
            Some(_) => 2,
        }
    }
}

/// The tools that a check can expect a call to.
pub(crate) fn choices(project: &OpenProject) -> impl Iterator<Item = &Arc<Tool>> {
    project.document.project.tools.iter().filter(|tool| !tool.off && tool.provided.is_none())
}

pub(super) fn handle(project: &mut OpenProject, app: &mut App, intent: RightCallIntent) -> Result<(), Error> {
    match intent {
        RightCallIntent::Start { reply } => {
            let mut call = RightCall {
                steps: project.tree().steps(reply),
                tool: None,
                arguments: String::new(),
                row_ids: RowIds::default(),
            };
            call.tool = choices(project).min_by_key(|tool| call.rank(tool)).cloned();
            project.checks.right_call = Some(call);
        }
        RightCallIntent::Choose { tool } => {
            let tool = tool.and_then(|id| project.document.project.tool(id)).cloned();
            let call = being_written(project)?;
            (call.tool, call.arguments) = (tool, String::new());
        }
        RightCallIntent::EditArguments { edit } => {
            let call = being_written(project)?;
            let edited = edit.apply(&call.arguments)?;
            edit.move_ids(&call.arguments, &mut call.row_ids);
            call.arguments = edited;
        }
        RightCallIntent::MakeCheck => make_check(project, app)?,
        RightCallIntent::Cancel => project.checks.right_call = None,
    }
    Ok(())
}

fn being_written(project: &mut OpenProject) -> Result<&mut RightCall, Error> {
    let Some(call) = &mut project.checks.right_call else { bail!("No call is being written") };
    Ok(call)
}

fn make_check(project: &mut OpenProject, app: &mut App) -> Result<(), Error> {
    let system = project.document.project.system.clone();
    let call = being_written(project)?;
    let Some(check) = Check::correcting(&call.steps, call.expect()?, &system) else {
        bail!("A check is made from a reply")
    };
    let notice = recordings::warn_if_shown(project, format!("Made a check that expects `{}`.", check.expect));
    project.edit(|project| {
        project.document.project.checks.push(check.into());
        Ok(())
    })?;
    project.checks.right_call = None;
    app.notices.push(notice);
    Ok(())
}
