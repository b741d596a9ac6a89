//! “Should have called…”: the call that a reply ought to have been, while the user writes it, and the check
//! that is made from it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use toolroom_capture::traffic::has_invalid_arguments;
use toolroom_json::{Error, bail};
use toolroom_model::conversation::StepId;
use toolroom_model::tool::Tool;
use toolroom_project::check::Expect;
use toolroom_schema::arguments::ArgumentEdit;
use toolroom_schema::{Finding, RowIds, arguments};

use super::OpenProject;
use super::reply_checks::Subject;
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
        tool: Option<String>,
    },
    EditArguments {
        edit: ArgumentEdit,
    },
    MakeCheck,
    Cancel,
}

pub(crate) struct RightCall {
    /// The reply that was wrong.
    subject: Subject,
    pub(crate) choices: Vec<Arc<Tool>>,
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
        let Some(reply) = self.subject.steps.last().and_then(|step| step.reply()) else { return 0 };
        match reply.calls().find(|call| call.name == tool.name) {
            Some(call) if reply.setup.as_ref().is_some_and(|setup| has_invalid_arguments(call, setup)) => 0,
            None => 1,
            Some(_) => 2,
        }
    }
}

pub(super) fn handle(project: &mut OpenProject, app: &mut App, intent: RightCallIntent) -> Result<(), Error> {
    match intent {
        RightCallIntent::Start { reply } => {
            let subject = Subject::new(project, reply)?;
            let mut call = RightCall {
                choices: subject.tools(project),
                subject,
                tool: None,
                arguments: String::new(),
                row_ids: RowIds::default(),
            };
            call.tool = call.choices.iter().min_by_key(|tool| call.rank(tool)).cloned();
            project.checks.right_call = Some(call);
        }
        RightCallIntent::Choose { tool } => {
            let call = being_written(project)?;
            call.tool = call.choices.iter().find(|choice| Some(&choice.name) == tool.as_ref()).cloned();
            call.arguments.clear();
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
    let expect = being_written(project)?.expect()?;
    if let Some(call) = project.checks.right_call.take() {
        app.notices.push(project.edit(|project| call.subject.add_check(project, Some(expect)))?);
    }
    Ok(())
}
