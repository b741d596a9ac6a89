//! Toolroom's effects: files, settings, keys, HTTP, and the open workbench behind the window.
//! It knows nothing of Tauri or of the terminal.

#[cfg(test)]
mod bindings;
mod connection;
mod document;
mod examples;
pub mod files;
pub mod http;
pub mod input;
mod keys;
mod settings;
mod store;
mod view;
mod workbench;

pub use connection::{Connection, KeySource};
pub use examples::EXAMPLES;
pub use settings::{Home, Preferences};
pub use view::Catalog;
pub use workbench::{Intent, Update, Workbench};
