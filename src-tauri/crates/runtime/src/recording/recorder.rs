//! One run of an agent as it is recorded, with its file and the tools that it has brought to the project.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use toolroom_capture::agent::Received;
use toolroom_capture::recording::{self, Keep, Place, Recording, Request, Response, Summary};
use toolroom_json::{Error, bail};
use toolroom_model::catalog::Models;
use toolroom_model::setup::Alteration;
use toolroom_project::Project;

use super::without_private_text;
use crate::proxy::RequestId;
use crate::store::recordings;

/// It does no I/O itself: its [`Writer`] does. See [`recording::Recorder`] for what each event gives.
pub struct Recorder {
    inner: recording::Recorder,
    writer: Writer,
    /// The names of the tools that have joined. A tool that the user deletes does not come back.
    joined: HashSet<String>,
}

/// Writes what its recorder has taken so far, from any thread.
#[derive(Clone)]
pub struct Writer(Arc<Shared>);

struct Shared {
    id: String,
    /// The new lines, and the summary after them. It is never held while a file is written.
    queued: Mutex<(String, Summary)>,
    file: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// How many bytes of the file stay. The summary follows them.
    length: u64,
    /// The lines that a write has failed on, to try again.
    unwritten: String,
    is_lost: bool,
}

impl Recorder {
    pub fn new(models: Models, keep: Keep) -> Self {
        Self::ignoring(Vec::new(), models, keep)
    }

    /// `ignore` has the patterns of text that may differ when the recording is replayed.
    pub(super) fn ignoring(ignore: Vec<String>, models: Models, keep: Keep) -> Self {
        let (id, mut header) = recordings::begin();
        header.ignore = ignore;
        let writer = Writer(Arc::new(Shared { id, queued: Mutex::default(), file: Mutex::default() }));
        Self { inner: recording::Recorder::new(header, models, keep), writer, joined: HashSet::new() }
    }

    pub fn id(&self) -> &str {
        &self.writer.0.id
    }

    pub fn recording(&self) -> &Recording {
        self.inner.recording()
    }

    pub fn summary(&self) -> Summary {
        self.inner.summary()
    }

    pub fn writer(&self) -> Writer {
        self.writer.clone()
    }

    pub fn request(&mut self, id: RequestId, request: Request) -> Option<Place> {
        self.record(|inner| inner.request(id, request))
    }

    pub fn alter(
        &mut self,
        id: RequestId,
        received: &Received,
        body: Option<&str>,
        why: Vec<Alteration>,
    ) -> Option<Place> {
        self.record(|inner| inner.alter(id, received, body, why))
    }

    pub fn response(&mut self, id: RequestId, response: Response) -> Option<Place> {
        self.record(|inner| inner.response(id, response))
    }

    pub fn left(&mut self, id: RequestId) {
        self.record(|inner| inner.left(id));
    }

    fn record<T>(&mut self, event: impl FnOnce(&mut recording::Recorder) -> T) -> T {
        let outcome = event(&mut self.inner);
        let mut queued = self.writer.0.queued.lock();
        queued.0 += &self.inner.take_lines();
        queued.1 = self.inner.summary();
        outcome
    }

    /// Gives `add` a request's new tools, if it has any, with its model and settings. A request without tools brings
    /// nothing, since it is often a guardrail's. What could not be added is new again in the next request.
    pub fn join_tools<E>(
        &mut self,
        received: &Received,
        add: impl FnOnce(Project) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut project = Project { output: None, ..received.project.clone() };
        project.tools.retain(|tool| !self.joined.contains(&tool.name));
        if project.tools.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = project.tools.iter().map(|tool| tool.name.clone()).collect();
        add(without_private_text(project))?;
        self.joined.extend(names);
        Ok(())
    }
}

impl Writer {
    /// `folder` is the project's. After an error the lines are tried again, unless the file has gone.
    pub fn flush(&self, folder: &Path) -> Result<(), Error> {
        let (Shared { id, queued, .. }, mut file) = (&*self.0, self.0.file.lock());
        let (lines, summary) = {
            let mut queued = queued.lock();
            (std::mem::take(&mut queued.0), queued.1.clone())
        };
        if file.is_lost || lines.is_empty() && file.unwritten.is_empty() {
            return Ok(());
        }
        file.unwritten += &lines;
        file.is_lost = !recordings::extend(folder, id, file.length, [&file.unwritten, &summary.line()])?;
        let written = std::mem::take(&mut file.unwritten);
        file.length += written.len() as u64;
        if file.is_lost {
            bail!(
                "The file of the recording `{id}` has been moved or changed, so nothing more is added to it"
            );
        }
        Ok(())
    }
}
