//! Ctrl+C or SIGTERM during a run.

use anyhow::Result;
use toolroom_runtime::checks::StopRequest;
use toolroom_runtime::child::StopSignals;

/// What a shell reports for a program that Ctrl+C ended.
pub(crate) const EXIT_CODE: u8 = 130;

/// The first signal stops the run as the window's Stop does, and a second ends the program.
pub(crate) fn stop_on_signal() -> Result<StopRequest> {
    let mut signals = StopSignals::listen()?;
    let stop = StopRequest::default();
    let heard = stop.clone();
    tokio::spawn(async move {
        signals.wait().await;
        heard.send();
        signals.wait().await;
        std::process::exit(EXIT_CODE.into());
    });
    Ok(stop)
}
