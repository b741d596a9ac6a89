//! Works out what is derived from a project (counts, findings, Budget, the body and the code) on a thread
//! of its own, so that an edit is answered at once.
//!
//! Each figure is a function of a [`Snapshot`]. A newer snapshot drops the work on an older one, and
//! until its own figure is ready the last one stays on show, marked as stale.

pub(crate) mod budget;
pub(crate) mod client;
pub(crate) mod code;
pub(crate) mod counts;
mod figures;
mod icicle;
pub(crate) mod job;
mod snapshot;
pub(crate) mod totals;
pub(crate) mod trimmer;
pub(crate) mod wire;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use parking_lot::Mutex;
use snapshot::Snapshot;
use toolroom_runtime::STACK_BYTES;
use toolroom_runtime::tasks::Window;

use crate::app::Caches;
use crate::session::Session;

pub(crate) use figures::{AnalysisKind, AnalysisResults, NextRun};

/// The handle of the analysis thread, which ends when this is dropped.
pub(crate) struct Analysis {
    snapshots: Sender<Arc<Snapshot>>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    latest: Option<Arc<Snapshot>>,
    figures: AnalysisResults,
}

impl Analysis {
    pub(crate) fn start(caches: Arc<Mutex<Caches>>, window: Window) -> Self {
        let ((snapshots, received), shared) = (mpsc::channel(), Arc::<Mutex<Shared>>::default());
        let published = shared.clone();
        let thread = std::thread::Builder::new().name("analysis".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(move || work(&received, &published, &caches, &window)).expect("a thread can be started");
        Self { snapshots, shared }
    }

    /// Starts work on the session as it is now, if that has changed, and gives the figures so far.
    pub(crate) fn figures(&self, session: &Session) -> AnalysisResults {
        let Shared { latest, figures } = &mut *self.shared.lock();
        if !latest.as_ref().is_some_and(|snapshot| snapshot.is_of(session)) {
            let snapshot = Arc::new(Snapshot::of(session));
            figures.outdate(latest.as_deref(), &snapshot);
            *latest = Some(snapshot.clone());
            drop(self.snapshots.send(snapshot));
        }
        figures.clone()
    }
}

fn work(
    snapshots: &Receiver<Arc<Snapshot>>,
    shared: &Mutex<Shared>,
    caches: &Mutex<Caches>,
    window: &Window,
) {
    toolroom_tokens::warm_up();
    for snapshot in snapshots {
        let is_latest =
            |shared: &Shared| shared.latest.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, &snapshot));
        for figure in AnalysisKind::ALL {
            let Some(mut figures) =
                Some(shared.lock()).filter(|shared| is_latest(shared)).map(|shared| shared.figures.clone())
            else {
                break;
            };
            if !figures.stale.contains(&figure) {
                continue;
            }
            // After a bug in one figure the others still arrive, and that one stays marked as stale.
            let worked =
                catch_unwind(AssertUnwindSafe(|| figures.refresh(figure, &snapshot, &mut caches.lock())));
            let mut shared = shared.lock();
            if worked.is_ok() && is_latest(&shared) {
                shared.figures = figures;
                window.request_sync();
            }
        }
    }
}
