//! Remembers work by the identity of what it was done on.
//!
//! Tools, steps and texts are shared through `Arc` and replaced when edited, so the address says
//! whether one changed. That is all it takes for only what changed to be counted again.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// Values of `V`, each worked out from one `Arc<T>` and one `K`.
pub struct Memo<T: ?Sized, K, V> {
    /// The `Weak` keeps the address from being reused while its entry stands.
    entries: FxHashMap<(usize, K), (Weak<T>, V)>,
    /// How many entries were left by the last sweep.
    kept: usize,
}

impl<T: ?Sized, K, V> Default for Memo<T, K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), kept: 0 }
    }
}

impl<T: ?Sized, K: Eq + Hash, V: Clone> Memo<T, K, V> {
    pub fn get(&mut self, of: &Arc<T>, key: K, work: impl FnOnce() -> V) -> V {
        let address = Arc::as_ptr(of).cast::<()>().addr();
        self.entries.entry((address, key)).or_insert_with(|| (Arc::downgrade(of), work())).1.clone()
    }

    /// Forgets what nothing holds any more. That visits every entry, so it waits until they have grown by an eighth.
    pub fn sweep(&mut self) {
        if self.entries.len() > self.kept + self.kept / 8 {
            self.entries.retain(|_, (of, _)| of.strong_count() > 0);
            self.kept = self.entries.len();
        }
    }
}
