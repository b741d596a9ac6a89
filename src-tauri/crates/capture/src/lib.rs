//! An outside agent's conversations. [`agent`] reads and answers its requests, [`logs`] reads its logs, [`matching`]
//! sorts both into conversations, and [`traffic`] says how the tools were used. This crate knows nothing of sockets.

pub mod agent;
pub mod logs;
pub mod matching;
#[cfg(test)]
mod tests;
pub mod traffic;
