//! Everything behind the window: the open project, a module for each feature, the analysis and the views. It knows
//! nothing of Tauri or of the terminal.
//!
//! Rust owns the document: the window sends intents through one ordered queue, and each answer says what changed in
//! the view.
//!
//! Slow work (figures, requests, the keychain, saving) runs in the background and holds up no intent. When
//! it changes something, the window is asked to send [`Intent::Sync`]. An intent that must wait for a file lets go
//! of the session meanwhile, through [`Locked::unlocked`].

mod analysis;
mod app;
#[cfg(all(test, feature = "codegen"))]
mod bindings;
mod intent;
mod patch;
mod session;
#[cfg(test)]
mod tests;
mod view;

use std::path::Path;
use std::sync::Arc;

use intent::Output;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::runtime::Handle;
use toolroom_json::Error;
use toolroom_runtime::home::Home;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::tasks::{Tasks, Window, WindowRequest};

use crate::analysis::Analysis;
use crate::session::history::ChangeId;
use crate::session::{Session, opening, saving};
use crate::view::{Reviews, SentView};

pub use intent::Intent;
pub use session::opening::AlreadyOpen;
pub use view::Catalog;

/// One window's engine.
pub struct Workbench {
    session: Arc<Mutex<Session>>,
    analysis: Analysis,
    window: Window,
    page: Mutex<Page>,
}

/// What is kept from one view to the next.
#[derive(Default)]
struct Page {
    view: Option<SentView>,
    reviews: Reviews,
}

/// The answer to an intent.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Update {
    /// The changes from the view last sent to the view now.
    patch: Vec<patch::PatchOperation>,
    /// Why the intent changed nothing.
    refusal: Option<String>,
    output: Option<Output>,
    /// The change that the intent made, if undo can take it back.
    change: Option<ChangeId>,
    notices: Vec<String>,
}

impl Workbench {
    /// Opens `input`, or else the last project, or else the first example. Unless another window has that
    /// project, whatever goes wrong becomes a notice.
    pub fn start(
        home: Home,
        input: Option<&Path>,
        runtime: Handle,
        on_request: impl Fn(WindowRequest) + Send + Sync + 'static,
    ) -> Result<Self, AlreadyOpen> {
        let window = Window::new(on_request);
        let shared = Arc::new_cyclic(|session| {
            Mutex::new(Session::new(home, Tasks::new(session.clone(), runtime, window.clone())))
        });
        let mut session = Locked::new(&shared);
        let analysis = Analysis::start(session.app.caches.clone(), window.clone());
        opening::open_first(&mut session, input)?;
        opening::list_unfiled(&mut session);
        session::sync_settings(&mut session);
        // The window takes longer to appear, so the first figures are usually ready when its page asks.
        analysis.figures(&session);
        drop(session);
        Ok(Self { session: shared, analysis, window, page: Mutex::default() })
    }

    pub fn dispatch(&self, intent: Intent) -> Update {
        let mut page = self.page.lock();
        let mut session = Locked::new(&self.session);
        if matches!(intent, Intent::Hello) {
            page.view = None;
        }
        // The id of a new connection or server names its secrets, so it must be free in the file as it is now.
        if matches!(intent, Intent::Connection { .. } | Intent::Server { .. })
            || session.app.settings_file.has_failed()
        {
            session::sync_settings(&mut session);
        }
        let (before, settings) = (session.project.history.latest(), session.app.settings.clone());
        let outcome = intent::route(&mut session, intent);
        let change = session.project.history.latest().filter(|&id| Some(id) > before);
        if !Arc::ptr_eq(&settings, &session.app.settings) {
            session::sync_settings(&mut session);
        }
        session::keep_up(&mut session);
        let notices = std::mem::take(&mut session.app.notices);

        self.window.mark_synced();
        let view = view::build(&session, &self.analysis.figures(&session), &mut page.reviews);
        drop(session);
        let patch = SentView::advance(&mut page.view, view);
        let refusal = outcome.as_ref().err().map(Error::to_string);
        Update { patch, refusal, output: outcome.ok().flatten(), change, notices }
    }

    /// Saves now. Says why if something is not on disk.
    pub fn flush(&self) -> Result<(), Error> {
        let _no_intent_under_way = self.page.lock();
        let mut session = Locked::new(&self.session);
        session::sync_settings(&mut session);
        saving::save_all(&mut session)
    }
}
