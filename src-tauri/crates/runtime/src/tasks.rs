//! Background work that ends by changing shared state, and the way to tell the window about it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::{AbortHandle, JoinError};
use toolroom_json::Error;

use crate::locked::Locked;

/// What the engine asks of the window that hosts it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowRequest {
    /// Something changed in the background, so the page should ask for the view again.
    Sync,
    /// Someone tried to open this window's project elsewhere, so it should come to the front.
    Raise,
}

/// The window, as background work sees it.
#[derive(Clone)]
pub struct Window {
    send: Arc<dyn Fn(WindowRequest) + Send + Sync>,
    is_asked_to_sync: Arc<AtomicBool>,
}

impl Window {
    pub fn new(send: impl Fn(WindowRequest) + Send + Sync + 'static) -> Self {
        Self { send: Arc::new(send), is_asked_to_sync: Arc::default() }
    }

    /// Asks only once, however much changes before the page reads the view.
    pub fn request_sync(&self) {
        if !self.is_asked_to_sync.swap(true, Ordering::SeqCst) {
            (self.send)(WindowRequest::Sync);
        }
    }

    /// Call this just before reading the view, so that any later change asks again.
    pub fn mark_synced(&self) {
        self.is_asked_to_sync.store(false, Ordering::SeqCst);
    }

    pub fn raise(&self) {
        (self.send)(WindowRequest::Raise);
    }
}

/// Locks the state, if it still exists, and calls the function with it.
type Access<State> = dyn Fn(&mut dyn FnMut(&mut State)) + Send + Sync;

/// Starts background work whose outcome is applied to a `State`.
pub struct Tasks<State> {
    runtime: Handle,
    access: Arc<Access<State>>,
    pub window: Window,
}

/// Work that is under way. Dropping this stops it, and its outcome is then never applied.
#[must_use = "dropping a task stops it"]
pub struct Task {
    /// Absent once the task is detached.
    abort: Option<AbortHandle>,
    is_cancelled: Arc<AtomicBool>,
}

impl<State: Send + 'static> Tasks<State> {
    pub fn new(state: Weak<Mutex<State>>, runtime: Handle, window: Window) -> Self {
        let access = move |apply: &mut dyn FnMut(&mut State)| {
            if let Some(state) = state.upgrade() {
                apply(&mut Locked::new(&state));
            }
        };
        Self { runtime, access: Arc::new(access), window }
    }

    /// Tasks that apply their outcomes to one part of the state.
    pub fn for_part<Part: 'static>(&self, part: fn(&mut State) -> &mut Part) -> Tasks<Part> {
        let whole = self.access.clone();
        let access = move |apply: &mut dyn FnMut(&mut Part)| whole(&mut |state| apply(part(state)));
        Tasks { runtime: self.runtime.clone(), access: Arc::new(access), window: self.window.clone() }
    }

    /// Runs `work` at once, where it can open sockets and start work of its own.
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = self.runtime.enter();
        work()
    }

    /// Changes the state from within background work that goes on afterwards.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        let mut change = Some(change);
        (self.access)(&mut |state| change.take().into_iter().for_each(|change| change(state)));
        self.window.request_sync();
    }

    /// Runs `work` without the lock, and then `finish` with it. A panic in `work` reaches `finish` as a
    /// refusal, so that nothing is left waiting.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        finish: impl FnOnce(&mut State, Result<T, Error>) + Send + 'static,
    ) -> Task {
        let running = self.runtime.spawn(work);
        let task = Task { abort: Some(running.abort_handle()), is_cancelled: Arc::default() };
        let (tasks, is_cancelled) = (self.clone(), task.is_cancelled.clone());
        self.runtime.spawn(async move {
            let mut pending = match running.await {
                Err(error) if error.is_cancelled() => return,
                outcome => Some((finish, outcome.map_err(crashed))),
            };
            tokio::task::spawn_blocking(move || {
                (tasks.access)(&mut |state| {
                    // The task may have been dropped while this waited for the lock.
                    if let Some((finish, outcome)) = pending.take_if(|_| !is_cancelled.load(Ordering::SeqCst))
                    {
                        finish(state, outcome);
                        tasks.window.request_sync();
                    }
                });
            });
        });
        task
    }
}

impl<State> Clone for Tasks<State> {
    fn clone(&self) -> Self {
        Self { runtime: self.runtime.clone(), access: self.access.clone(), window: self.window.clone() }
    }
}

impl Task {
    /// Lets the work run to its end with nothing holding it.
    pub fn detach(mut self) {
        self.abort = None;
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if let Some(abort) = &self.abort {
            self.is_cancelled.store(true, Ordering::SeqCst);
            abort.abort();
        }
    }
}

/// Runs `work`, which may block, on a thread where that holds up nothing else.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(crashed)
}

fn crashed(error: JoinError) -> Error {
    Error::new(format!("Toolroom failed: {error}"))
}
