//! Keeping and deleting recordings. The user asks for each way in which a recording's text gets into a file that git
//! tracks, and is told.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::Step;
use toolroom_project::Edited;
use toolroom_project::check::Check;
use toolroom_runtime::document::{is_recording, recorded_id, recorded_in};
use toolroom_runtime::files;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::store::recordings::{self, Removed};

use crate::session::history::WrittenFiles;
use crate::session::{OpenProject, Session, agent, saving};

const WARNING: &str = "This puts a recording's text in toolroom.json, which git tracks. Look for your users' data before you commit it.";
const BEFORE_COMMITTING: &str =
    "which git does not ignore. Look for your users' data in it, and in its name, before you commit it.";

/// Adds the warning to the notice of something that was made from the conversation on show, if that is a recording.
pub(crate) fn warn_if_shown(project: &OpenProject, notice: String) -> String {
    if is_recording(&project.document.conversation().id) { format!("{notice} {WARNING}") } else { notice }
}

/// The warning, if one of `checks` has an agent's request, or a message or a system prompt that a recording has.
pub(crate) fn warning_for_checks(project: &OpenProject, checks: &[Arc<Check>]) -> Option<String> {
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
    (checks.iter().any(|check| check.request.is_some()) || !texts.is_empty() && steps.any(is_in_a_check))
        .then(|| WARNING.to_owned())
}

pub(super) fn keep(session: &mut Locked<Session>, run: &str) -> Result<Edited, Error> {
    let (folder, title) = finish(session, run)?;
    let name = session.unlocked(|| {
        let name = recordings::free_name(&folder, &title);
        recordings::rename(&folder, run, &name).map(|()| name)
    })?;
    let notice = format!("It is now recordings/{name}.jsonl, {BEFORE_COMMITTING}");
    let project = &mut session.project;
    if project.recordings.open.contains(run) {
        project.recordings.open.insert(name.clone());
    }
    project.recordings.look_again();
    project.edit_with_files(Arc::new(Renamed { folder, old: run.to_owned(), new: name.clone() }), |project| {
        let OpenProject { document, trees, .. } = project;
        for copy in &mut document.conversations {
            let Some((_, number)) = recorded_in(&copy.id).filter(|(own, _)| *own == run) else { continue };
            let old = std::mem::replace(&mut copy.id, recorded_id(&name, number));
            trees.insert(copy.id.clone(), trees[&old].clone());
            if document.selection.conversation == old {
                document.selection.conversation.clone_from(&copy.id);
            }
        }
        Ok(Edited { notice: Some(notice), ..Edited::default() })
    })
}

pub(super) fn delete(session: &mut Locked<Session>, run: &str) -> Result<Edited, Error> {
    let (folder, title) = finish(session, run)?;
    let removed = Mutex::new(Some(session.unlocked(|| recordings::remove(&folder, run))?));
    session.project.recordings.look_again();
    session.project.edit_with_files(Arc::new(Deleted { folder, run: run.to_owned(), removed }), |project| {
        project
            .document
            .conversations
            .retain(|known| recorded_in(&known.id).is_none_or(|(own, _)| own != run));
        Ok(Edited { notice: Some(format!("Deleted the recording “{title}”.")), ..Edited::default() })
    })
}

/// Ends the run if it is being recorded, so that its file is whole. Gives the project's folder and the run's title.
fn finish(session: &mut Locked<Session>, run: &str) -> Result<(PathBuf, String), Error> {
    let Session { app, project, .. } = &mut **session;
    let live = agent::end_run(project, app, run)?;
    let stored = project.recordings.shelf.listed(run).map(|listed| match &listed.summary {
        Ok(summary) if !listed.is_named => summary.title.clone(),
        _ => run.to_owned(),
    });
    let Some((folder, title)) = project.saver.folder().map(Path::to_owned).zip(live.or(stored)) else {
        bail!("That recording is no longer in the project")
    };
    saving::save_now(session)?;
    Ok((folder, title))
}

struct Renamed {
    folder: PathBuf,
    old: String,
    new: String,
}

impl WrittenFiles for Renamed {
    fn undo(&self) -> Result<String, Error> {
        recordings::rename(&self.folder, &self.new, &self.old)
            .map(|()| "Git ignores the recording again.".to_owned())
    }

    fn redo(&self) -> Result<String, Error> {
        recordings::rename(&self.folder, &self.old, &self.new)
            .map(|()| "The recording is kept again.".to_owned())
    }
}

struct Deleted {
    folder: PathBuf,
    run: String,
    /// What its file held, unless the deletion is undone.
    removed: Mutex<Option<Removed>>,
}

impl WrittenFiles for Deleted {
    fn undo(&self) -> Result<String, Error> {
        self.removed.lock().take().map(|removed| removed.put_back(&self.folder)).transpose()?;
        Ok("The recording is back.".to_owned())
    }

    fn redo(&self) -> Result<String, Error> {
        *self.removed.lock() = Some(recordings::remove(&self.folder, &self.run)?);
        Ok("The recording is deleted.".to_owned())
    }
}

pub(super) fn keep_conversation(project: &mut OpenProject, id: &str) -> Result<Edited, Error> {
    let index = project.document.position(id)?;
    project.edit(|OpenProject { document, trees, .. }| {
        let conversation = &mut document.conversations[index];
        conversation.id = names::free(&files::slug(&conversation.title), |id| trees.contains_key(id));
        trees.insert(conversation.id.clone(), trees[id].clone());
        document.selection.conversation.clone_from(&conversation.id);
        let notice = format!("It is now conversations/{}.jsonl, {BEFORE_COMMITTING}", conversation.id);
        Ok(Edited { notice: Some(notice), ..Edited::default() })
    })
}

/// Takes that of the request on show.
pub(super) fn use_system_prompt(project: &mut OpenProject) -> Result<Edited, Error> {
    let system = project.setup_as_sent().map(|setup| setup.system.clone());
    let Some(system) = system.filter(|system| !system.is_empty()) else {
        bail!("That request has no system prompt")
    };
    project.edit(|project| {
        project.document.project.system = system;
        Ok(Edited {
            notice: Some(format!("The project has that system prompt now. {WARNING}")),
            ..Edited::default()
        })
    })
}
