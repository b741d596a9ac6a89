//! Sends the requests that draft checks.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use toolroom_improve::{DraftFilter, DraftRequest};
use toolroom_json::Error;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::Writer;
use crate::checks::{CheckSettings, Dispatcher, Ended, Estimate, Spending, StopRequest};
use crate::store;

pub fn drafting_estimate(requests: &[DraftRequest], writer: &Writer, counter: &mut Counter) -> Estimate {
    writer.estimate(requests.iter().map(|request| &request.question), 1, counter)
}

/// Gives each reply to `filter` as it arrives, so that stopping loses none.
pub async fn draft(
    requests: Vec<DraftRequest>,
    writer: &Writer,
    settings: &CheckSettings,
    filter: &Mutex<DraftFilter>,
    stop: &StopRequest,
    answered: impl Fn(),
) -> Result<Ended, Error> {
    let job = |dispatcher: Arc<Dispatcher>, request: DraftRequest| {
        let writer = writer.clone();
        async move {
            let reply = writer.ask(&dispatcher, &request.question).await;
            let no_reply = reply.as_ref().err().cloned();
            ((request, reply), no_reply)
        }
    };
    settings.can_hold([&*writer.0])?;
    let dispatcher = Dispatcher::new(settings, Spending::default(), None)?;
    let all = dispatcher.each(requests, stop, job, |(request, reply), _| {
        filter.lock().add(&request, reply.as_ref().map_err(ToString::to_string));
        answered();
        Ok(())
    });
    Ok(Ended { halted: all.await?, spending: dispatcher.close()? })
}

/// Adds checks to the project in `folder`, as it is on disk now.
pub fn add_checks(folder: &Path, checks: &[Arc<Check>]) -> Result<(), Error> {
    store::change_folder(folder, |document, _| {
        document.project.checks.extend_from_slice(checks);
        Ok(())
    })
}
