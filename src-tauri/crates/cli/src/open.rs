//! `toolroom open`. The window is a program of its own, so that this one starts without a webview.

use std::path::Path;

use anyhow::{Result, bail};
use toolroom_runtime::child::{StopSignals, own_program};

use crate::verdict::Verdict;

/// The exit codes of a program that Ctrl+C or SIGTERM has ended.
const STOPPED: [u8; 2] = [130, 143];

pub(crate) async fn window(input: Option<&Path>) -> Result<Verdict> {
    let arguments = input.map_or_else(Vec::new, |input| vec![Path::new("--"), input]);
    let window = own_program("toolroom-desktop", arguments);
    match window.run_attached(&mut StopSignals::listen()?).await? {
        code if code == 0 || STOPPED.contains(&code) => Ok(Verdict::Exited(code)),
        code => bail!("The window ended with exit code {code}"),
    }
}
