//! Toolroom's effects, shared by the window and the command line: files, the project store, settings, keys, child
//! processes, HTTP, the proxy, MCP and runs of checks. It knows nothing of intents, views, Tauri or the terminal.

pub mod checks;
pub mod child;
pub mod connection;
pub mod counting;
pub mod document;
pub mod examples;
pub mod files;
mod folder_lock;
pub mod home;
pub mod http;
pub mod improve;
pub mod input;
pub mod jq;
pub mod keys;
pub mod locked;
pub mod log;
pub mod mcp;
mod merge;
pub mod ownership;
pub mod proxy;
pub mod reader;
pub mod recording;
pub mod server;
pub mod settings;
pub mod sources;
pub mod store;
pub mod tasks;

/// A thread's stack must be this large to hold the deepest schema that the limits allow.
pub const STACK_BYTES: usize = 16 << 20;

/// The runtime that both programs run on.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
}
