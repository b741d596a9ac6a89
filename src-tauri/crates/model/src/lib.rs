//! What a request is made of: tools, a setup and a conversation, with the dated tables of models, hosts and MCP
//! clients, and what is a secret. It knows the dialects by name only, and nothing of their wire formats.

pub mod catalog;
pub mod conversation;
mod memo;
pub mod ranking;
pub mod request;
pub mod secret;
pub mod setup;
pub mod target;
pub mod tool;

pub use memo::Memo;
