//! The most that Toolroom takes in. Input past a limit is refused at once, with the limit's name.

use crate::bail;

const MIB: usize = 1024 * 1024;

/// Bytes in a file or a paste.
pub const FILE_BYTES: usize = 64 * MIB;
/// Bytes in one tool result.
pub const RESULT_BYTES: usize = 16 * MIB;
/// Bytes in a request of an agent's that is recorded.
pub const REQUEST_BYTES: usize = 64 * MIB;
/// Bytes in one reply from a provider.
pub const REPLY_BYTES: usize = 64 * MIB;
pub const TOOLS: usize = 10_000;
/// Conversations taken from a log at once.
pub const CONVERSATIONS: usize = 10_000;
pub const NESTING: usize = 100;
/// Subschemas in one tool once its references are expanded.
pub const EXPANDED_NODES: usize = 100_000;
/// Levels in one tool once its references are expanded. Bounds the recursion of every schema reader.
pub const EXPANDED_DEPTH: usize = 500;

/// Refuses `what` if its size is over `limit`.
pub fn check_size(what: &str, bytes: usize, limit: usize) -> Result<(), crate::Error> {
    if bytes > limit {
        bail!(OverLimit: "{what} is over the limit of {} MiB", limit / MIB);
    }
    Ok(())
}
