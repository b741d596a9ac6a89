//! The hash table of a vocabulary. The build script fills it, and the tokenizer reads it.

pub(crate) const EMPTY: u32 = u32::MAX;

/// Where a token may stand, in order, in a table whose size is a power of two. The hash is FNV-1a, which is
/// the same on the machine that builds and on the one that runs.
pub(crate) fn probe(bytes: &[u8], size: usize) -> impl Iterator<Item = usize> + use<> {
    let hash =
        bytes.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let first = (hash ^ (hash >> 16)) as usize & (size - 1);
    (first..first + size).map(move |slot| slot & (size - 1))
}
