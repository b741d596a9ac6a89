//! The hold on the engine's state. Typing and a connected agent wait for it, so no file is touched meanwhile.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use parking_lot::{Mutex, MutexGuard};

thread_local! {
    static IS_HELD: Cell<bool> = const { Cell::new(false) };
}

/// The state, locked. In a debug build, `files` panics on this thread for as long as it is.
pub struct Locked<'a, State>(MutexGuard<'a, State>);

impl<'a, State> Locked<'a, State> {
    pub fn new(state: &'a Mutex<State>) -> Self {
        let guard = state.lock();
        IS_HELD.set(true);
        Self(guard)
    }

    /// Lets go of the state for the time of `work`. Background work may change it meanwhile.
    pub fn unlocked<T>(&mut self, work: impl FnOnce() -> T) -> T {
        IS_HELD.set(false);
        let outcome = MutexGuard::unlocked(&mut self.0, work);
        IS_HELD.set(true);
        outcome
    }
}

impl<State> Deref for Locked<'_, State> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl<State> DerefMut for Locked<'_, State> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.0
    }
}

impl<State> Drop for Locked<'_, State> {
    fn drop(&mut self) {
        IS_HELD.set(false);
    }
}

#[track_caller]
pub(crate) fn assert_unlocked() {
    debug_assert!(!IS_HELD.get(), "a file is touched under the engine's lock");
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "under the engine's lock"]
    fn a_file_is_touched_only_while_the_state_is_let_go() {
        let (state, path) = (Mutex::new(()), std::path::Path::new("absent"));
        let mut locked = Locked::new(&state);
        let stamp = locked.unlocked(|| std::panic::catch_unwind(|| crate::files::stamp(path)));
        assert!(matches!(stamp, Ok(None)));
        crate::files::stamp(path);
    }
}
