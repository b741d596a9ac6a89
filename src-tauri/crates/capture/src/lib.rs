//! An outside agent's traffic. [`agent`] reads and edits its requests, [`logs`] reads its logs, [`recording`] keeps
//! both and works out their conversations, [`replay`] answers from them, and [`traffic`] says how the tools were used.
//! This crate knows nothing of sockets.

pub mod agent;
pub mod agent_names;
pub mod compression;
pub mod logs;
pub mod marks;
pub mod matching;
pub mod recording;
pub mod replay;
pub mod search;
#[cfg(test)]
mod tests;
pub mod traffic;
pub mod volatile;
