//! The dialog “Should have called…”.

use serde::Serialize;

use super::tool::ArgumentsView;
use crate::session::OpenProject;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct RightCallView {
    choices: Vec<String>,
    /// Both are absent if the model should have called no tool.
    tool: Option<String>,
    arguments: Option<ArgumentsView>,
    /// What the check will expect. It is absent while the arguments are not a JSON object.
    expects: Option<String>,
}

pub(super) fn build(project: &OpenProject) -> Option<RightCallView> {
    let call = project.checks.right_call.as_ref()?;
    Some(RightCallView {
        choices: call.choices.iter().map(|tool| tool.name.clone()).collect(),
        tool: call.tool.as_ref().map(|tool| tool.name.clone()),
        arguments: call
            .schema()
            .map(|schema| ArgumentsView::new(&schema, &call.arguments, call.findings(), &call.row_ids)),
        expects: call.expect().ok().map(|expect| expect.to_string()),
    })
}
