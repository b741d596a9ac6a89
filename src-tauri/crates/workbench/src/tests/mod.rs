mod agents;
mod checks;
mod figures;
mod files;
mod loopback;
mod model;
mod projects;
mod recordings;
mod renames;
mod replies;
mod rows;
mod run_on;
mod saving;
mod servers;
mod several_agents;
mod sources;
mod undo;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use toolroom_runtime::store::Store;

use crate::*;

/// A workbench whose tasks run only while a test waits, so that the test says when it saves.
struct TestWindow {
    workbench: Workbench,
    requests: Arc<Mutex<Vec<WindowRequest>>>,
    home: PathBuf,
    runtime: tokio::runtime::Runtime,
    _folders: Vec<Arc<TempDir>>,
}

impl TestWindow {
    fn new() -> Self {
        let home = Arc::new(TempDir::new().unwrap());
        Self { _folders: vec![home.clone()], ..Self::start(home.path(), None).unwrap() }
    }

    fn start(home: &Path, input: Option<&Path>) -> Result<Self, AlreadyOpen> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let heard = requests.clone();
        let on_request = move |request| heard.lock().push(request);
        let workbench = Workbench::start(Home::within(home), input, runtime.handle().clone(), on_request)?;
        Ok(Self { workbench, requests, home: home.to_owned(), runtime, _folders: Vec::new() })
    }

    /// Quits, and starts again with the same settings.
    fn restarted(self) -> Self {
        self.workbench.flush().unwrap();
        let Self { workbench, home, runtime, _folders, .. } = self;
        drop((workbench, runtime));
        Self { _folders, ..Self::start(&home, None).unwrap() }
    }

    /// The project as another user would find it, while this window stays open.
    fn reopened(&self) -> Self {
        self.workbench.flush().unwrap();
        let home = Arc::new(TempDir::new().unwrap());
        let other = Self::start(home.path(), Some(&self.path(""))).unwrap();
        Self { _folders: [&self._folders[..], &[home]].concat(), ..other }
    }

    fn attempt(&self, intent: Value) -> Update {
        self.workbench.dispatch(serde_json::from_value(intent).unwrap())
    }

    fn send(&self, intent: Value) -> Update {
        let update = self.attempt(intent);
        assert_eq!(update.refusal, None);
        update
    }

    fn project(&self, intent: Value) -> Update {
        self.send(json!({"type": "project", "intent": intent}))
    }

    fn recording(&self, intent: Value) -> Update {
        self.send(json!({"type": "recording", "intent": intent}))
    }

    fn step(&self, intent: Value) -> Update {
        self.send(json!({"type": "step", "intent": intent}))
    }

    fn write(&self, text: &str) {
        self.step(json!({"type": "write", "edit": {"type": "setText", "text": text}}));
    }

    fn set_system(&self, text: &str) {
        self.send(json!({"type": "design", "intent": {"type": "project", "edit": {"type": "setSystem", "text": text}}}));
    }

    fn view(&self, pointer: &str) -> Value {
        let view = json!(self.send(json!({"type": "hello"})).patch)[0]["value"].take();
        view.pointer(pointer).cloned().unwrap_or_default()
    }

    /// Lets background work run until `is_done`.
    #[track_caller]
    fn wait_until(&self, is_done: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_done() {
            assert!(Instant::now() < deadline, "it never happened");
            self.runtime.block_on(async { tokio::time::sleep(Duration::from_millis(5)).await });
        }
    }

    /// A part of the view, once no figure is stale.
    fn figure(&self, pointer: &str) -> Value {
        self.wait_until(|| self.view("/stale") == json!([]));
        self.view(pointer)
    }

    fn session(&self) -> parking_lot::MutexGuard<'_, Session> {
        self.workbench.session.lock()
    }

    fn system(&self) -> String {
        self.session().project.document.project.system.to_string()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.session().project.saver.folder().unwrap().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn change_outside(&self, from: &str, to: &str) {
        fs::write(self.path("toolroom.json"), self.read("toolroom.json").replace(from, to)).unwrap();
    }
}
