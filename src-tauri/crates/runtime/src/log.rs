//! The log that a bug report can include. The window and the command line append to one file for each day.
//!
//! An event at `info` or above holds only numbers and Toolroom's own words. Error messages can quote the user's
//! text, so they are logged at `debug`. Libraries are never logged, since they make no such promise about keys.

use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::home::Home;

const FILES_KEPT: usize = 7;

/// Starts logging for this process, at the level that `TOOLROOM_LOG` names or else at `info`.
/// If the file cannot be opened, Toolroom works without a log.
pub fn start(home: &Home, program: &'static str) {
    let named = std::env::var("TOOLROOM_LOG").ok().filter(|level| !level.is_empty());
    let level = named.and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    if level == LevelFilter::OFF {
        return;
    }
    let Some(file) = open_file(home) else { return };
    let lines = tracing_subscriber::fmt::layer().with_writer(file).log_internal_errors(false);
    let own_crates = Targets::new().with_target("toolroom", level);
    if tracing_subscriber::registry().with(own_crates).with(lines).try_init().is_ok() {
        log_panics();
        let (version, os) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        tracing::info!(program, version, os, process = std::process::id(), "Toolroom started");
    }
}

fn open_file(home: &Home) -> Option<RollingFileAppender> {
    std::fs::create_dir_all(home.logs()).ok()?;
    RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("toolroom")
        .filename_suffix("log")
        .max_log_files(FILES_KEPT)
        .build(home.logs())
        .ok()
}

fn log_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!(at = panic.location().map(tracing::field::display), "Toolroom panicked");
        tracing::debug!(cause = ?panic.payload_as_str());
        print(panic);
    }));
}
