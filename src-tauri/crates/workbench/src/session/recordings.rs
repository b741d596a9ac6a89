//! The ways in which a recording's text gets into a file that git tracks. The user asks for each, and is told.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::Step;
use toolroom_project::Edited;
use toolroom_project::check::Check;
use toolroom_runtime::document::is_recording;
use toolroom_runtime::files;

use super::OpenProject;

const WARNING: &str = "This puts a recording's text in toolroom.json, which git tracks. Look for your users' data before you commit it.";

/// Adds the warning to the notice of something that was made from the conversation on show, if that is a recording.
pub(super) fn warn_if_shown(project: &OpenProject, notice: String) -> String {
    if is_recording(&project.document.conversation().id) { format!("{notice} {WARNING}") } else { notice }
}

/// The warning, if one of `checks` has a message or a system prompt that a recording has.
pub(super) fn warning_for_checks(project: &OpenProject, checks: &[Arc<Check>]) -> Option<String> {
    let mut texts = HashSet::new();
    for check in checks {
        texts.extend(
            check
                .history
                .iter()
                .filter_map(Step::message)
                .chain([&*check.prompt])
                .chain(check.system.as_deref()),
        );
    }
    texts.remove("");
    let is_in_a_check = |step: &Arc<Step>| {
        let system = step.reply().and_then(|reply| reply.setup.as_ref()).map(|setup| &*setup.system);
        step.message().or(system).is_some_and(|text| texts.contains(text))
    };
    let recordings = project.trees.iter().filter(|(id, _)| is_recording(id));
    let mut steps = recordings.flat_map(|(_, tree)| (1..=tree.newest()).filter_map(|id| tree.step(id)));
    (!texts.is_empty() && steps.any(is_in_a_check)).then(|| WARNING.to_owned())
}

pub(super) fn keep_for_tests(project: &mut OpenProject, id: &str) -> Result<Edited, Error> {
    if project.agent.as_ref().is_some_and(|agent| agent.waiting_in(id).is_some()) {
        bail!("The agent is waiting in this conversation. Keep it once it has its reply");
    }
    let index = position(project, id)?;
    project.edit(|OpenProject { document, trees, .. }| {
        let conversation = &mut document.conversations[index];
        conversation.id = names::free(&files::slug(&conversation.title), |id| trees.contains_key(id));
        trees.insert(conversation.id.clone(), trees[id].clone());
        document.selection.conversation.clone_from(&conversation.id);
        let notice = format!(
            "It is now conversations/{}.jsonl, which git does not ignore. Look for your users' data in it, and in its \
             name, before you commit it.",
            conversation.id
        );
        Ok(Edited { notice: Some(notice), ..Edited::default() })
    })
}

/// Takes that of the latest reply.
pub(super) fn use_system_prompt(project: &mut OpenProject, id: &str) -> Result<Edited, Error> {
    position(project, id)?;
    let tree = &project.trees[id];
    let latest = (1..=tree.newest()).rev().filter_map(|step| tree.step(step)?.reply()?.setup.as_ref());
    let Some(system) = latest.map(|setup| setup.system.clone()).find(|system| !system.is_empty()) else {
        bail!("No reply in this recording had a system prompt")
    };
    project.edit(|project| {
        project.document.project.system = system;
        Ok(Edited {
            notice: Some(format!("The project has that system prompt now. {WARNING}")),
            ..Edited::default()
        })
    })
}

fn position(project: &OpenProject, id: &str) -> Result<usize, Error> {
    let found = project.document.position(id).ok().filter(|_| is_recording(id));
    found.ok_or_else(|| Error::new("That recording is no longer in the project"))
}
