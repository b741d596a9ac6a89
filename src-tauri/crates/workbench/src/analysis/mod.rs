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

use std::collections::BTreeSet;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use snapshot::Snapshot;
use toolroom_runtime::STACK_BYTES;
use toolroom_runtime::tasks::Window;

use crate::app::Caches;
use crate::session::Session;

pub(crate) use figures::{AnalysisKind, AnalysisResults, NextRun};

/// Work that is shorter than this is over long before the next key.
const SLOW: Duration = Duration::from_millis(50);
/// This is longer than the usual time between two keys of one word.
const PAUSE: Duration = Duration::from_millis(250);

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
        let worker =
            Worker { snapshots: received, shared: shared.clone(), caches, window, slow: BTreeSet::new() };
        let thread = std::thread::Builder::new().name("analysis".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(move || worker.run()).expect("a thread can be started");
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

/// The analysis thread's own state.
struct Worker {
    snapshots: Receiver<Arc<Snapshot>>,
    shared: Arc<Mutex<Shared>>,
    caches: Arc<Mutex<Caches>>,
    window: Window,
    /// The figures that took longer than [`SLOW`] the last time.
    slow: BTreeSet<AnalysisKind>,
}

impl Worker {
    fn run(mut self) {
        toolroom_tokens::warm_up();
        while let Ok(snapshot) = self.snapshots.recv() {
            let mut newer = self.work_on(&snapshot, Duration::ZERO);
            // Keys come faster than their figures. Slow work would be dropped again, and meanwhile delay the next key.
            while let Some(snapshot) = newer {
                newer = self.work_on(&snapshot, PAUSE);
            }
        }
    }

    /// Works out the stale figures, and waits for `pause` before the first slow one. A newer snapshot ends that early,
    /// and is returned.
    fn work_on(&mut self, snapshot: &Arc<Snapshot>, mut pause: Duration) -> Option<Arc<Snapshot>> {
        let is_latest =
            |shared: &Shared| shared.latest.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, snapshot));
        for figure in AnalysisKind::ALL {
            let Some(mut figures) = Some(self.shared.lock())
                .filter(|shared| is_latest(shared))
                .map(|shared| shared.figures.clone())
            else {
                break;
            };
            if !figures.stale.contains(&figure) {
                continue;
            }
            if self.slow.contains(&figure)
                && let Ok(newer) = self.snapshots.recv_timeout(take(&mut pause))
            {
                return Some(newer);
            }
            let (mut caches, start) = (self.caches.lock(), Instant::now());
            // After a bug in one figure the others still arrive, and that one stays marked as stale.
            let worked = catch_unwind(AssertUnwindSafe(|| figures.refresh(figure, snapshot, &mut caches)));
            drop(caches);
            self.slow.remove(&figure);
            self.slow.extend((start.elapsed() > SLOW).then_some(figure));
            let mut shared = self.shared.lock();
            if worked.is_ok() && is_latest(&shared) {
                shared.figures = figures;
                self.window.request_sync();
            }
        }
        self.snapshots.try_iter().last()
    }
}
