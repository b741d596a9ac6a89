//! What a list of conversations says of each, so that the one that went wrong can be found.

use serde::Serialize;
use toolroom_model::conversation::{Step, Stop};
use toolroom_model::setup::Setup;

use crate::traffic::has_invalid_arguments;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    /// The names of the tools that were called.
    pub called: Vec<String>,
    /// A request failed, or a result is an error.
    pub has_error: bool,
    /// A call has arguments that are malformed or fail the schema, or is to a tool that was not offered.
    pub has_invalid_call: bool,
}

impl Marks {
    /// `has_all_tools` says that those of `setup` are all that the model was offered for this step.
    pub(crate) fn add(&mut self, step: &Step, setup: &Setup, has_all_tools: bool) {
        if let Step::Results { results } = step {
            self.has_error |= results.iter().any(|result| result.answer.is_error());
        }
        let Some(reply) = step.reply() else { return };
        self.has_error |= reply.stop == Stop::Failed;
        for call in reply.calls() {
            if !self.called.contains(&call.name) {
                self.called.push(call.name.clone());
            }
            self.has_invalid_call = self.has_invalid_call
                || has_all_tools && setup.tool_for(call).is_none()
                || has_invalid_arguments(call, setup);
        }
    }
}

/// The start of the first question. Coding agents put their own context before it, often between tags, so this is
/// the last plain message before the first reply.
pub(crate) fn title(history: &[Step]) -> String {
    const LONGEST: usize = 80;
    let opening = history.iter().take_while(|step| step.reply().is_none());
    let texts: Vec<_> = opening.filter_map(|step| step.message().map(str::trim)).collect();
    let question = texts.iter().rfind(|text| !text.starts_with('<')).or(texts.last());
    let line = question.and_then(|text| text.lines().next()).unwrap_or("A conversation without a question");
    line.chars().take(LONGEST).collect()
}
