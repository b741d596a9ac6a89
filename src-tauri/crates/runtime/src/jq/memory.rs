//! A limit on the memory of this process. It is kept by the allocator, because macOS does not enforce `RLIMIT_AS` and
//! Windows has no such thing. Until a limit is set, nothing is counted.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

static IS_LIMITED: AtomicBool = AtomicBool::new(false);
/// How many more bytes may be allocated.
static ROOM: AtomicIsize = AtomicIsize::new(0);

/// From now on, the process exits when it would hold more than `bytes` beyond what it holds now.
pub(super) fn limit_to(bytes: usize) {
    ROOM.store(bytes.cast_signed(), Relaxed);
    IS_LIMITED.store(true, Relaxed);
}

/// Records that a block changes its size from `old` to `new`. No block is larger than `isize::MAX`.
fn resize(old: usize, new: usize) {
    let growth = new.cast_signed() - old.cast_signed();
    if IS_LIMITED.load(Relaxed) && ROOM.fetch_sub(growth, Relaxed) < growth {
        // Exiting may itself allocate.
        IS_LIMITED.store(false, Relaxed);
        std::process::exit(super::OUT_OF_MEMORY);
    }
}

/// The system's allocator, with the limit. A program that runs filters makes this its `#[global_allocator]`.
pub struct LimitedAllocator;

// SAFETY: every method passes its arguments unchanged to the system's allocator, and none of them unwinds.
unsafe impl GlobalAlloc for LimitedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        resize(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        resize(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        resize(layout.size(), size);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        resize(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}
