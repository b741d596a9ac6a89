//! Reads and writes the files of runs and improvements without the session's lock, in the order that was asked.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use tokio::sync::oneshot;
use toolroom_json::{Error, bail};
use toolroom_runtime::tasks::{Task, blocking};

use super::OpenProject;
use crate::app::App;

#[derive(Default)]
pub(crate) struct RunFiles {
    waiting: VecDeque<Task>,
    /// It closes once the outcome of the last work is applied.
    last_done: Option<oneshot::Receiver<()>>,
}

impl RunFiles {
    pub(crate) fn are_busy(&self) -> bool {
        !self.waiting.is_empty()
    }
}

/// Gives `work` the project's folder once all earlier work has finished, and then gives `finish` its outcome.
/// An error from `finish` becomes a notice.
pub(super) fn in_turn<T: Send + 'static>(
    project: &mut OpenProject,
    work: impl FnOnce(&Path) -> Result<T, Error> + Send + 'static,
    finish: impl FnOnce(&mut OpenProject, &mut App, Result<T, Error>) -> Result<(), Error> + Send + 'static,
) {
    let folder: Option<PathBuf> = project.saver.folder().map(Path::to_owned);
    let (done, receiver) = oneshot::channel();
    let earlier = project.checks.files.last_done.replace(receiver);
    let work = async move {
        if let Some(earlier) = earlier {
            drop(earlier.await);
        }
        let Some(folder) = folder else { bail!("The project has no folder yet") };
        blocking(move || work(&folder)).await.flatten()
    };
    let task = project.spawn(work, move |project, app, outcome| {
        project.checks.files.waiting.pop_front();
        if let Err(why) = finish(project, app, outcome.flatten()) {
            app.notices.push(format!("{why}."));
        }
        drop(done);
    });
    project.checks.files.waiting.push_back(task);
}
