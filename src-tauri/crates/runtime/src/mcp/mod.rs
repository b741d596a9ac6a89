//! MCP in both directions: Toolroom as a client of the user's servers, and as a server of a project's tools.

pub mod agents;
mod client;
mod config;
mod connect;
mod http;
pub mod live;
mod oauth;
mod process;
mod redirect;
mod serve;
mod traffic;

pub use client::{Listing, Session, count_instructions};
pub use config::from_config;
pub use oauth::SignIn;
pub use serve::serve;
pub use traffic::TrafficEntry;
