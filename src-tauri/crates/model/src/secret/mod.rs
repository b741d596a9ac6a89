//! What is a secret: which names hold one, which variables hold a provider's key, whose key a value is, and how a
//! secret is blanked. Every child process, recorder and reader asks here, and keeps no list of its own.

mod blanking;
mod keys;
mod names;
#[cfg(test)]
mod tests;

pub use blanking::{Blanked, Secrets};
pub use keys::{holds_key, issuer, key_variables};
pub use names::{Credential, carries_secret, credentials, may_be_secret, names_a_secret, remove_secrets};

/// Anything shorter is a stand-in for a server that needs no key, and could be an ordinary word.
pub const SHORTEST: usize = 12;
