//! Asks a run to stop.

use tokio::sync::watch;

/// A run that gets this drops the requests under way, keeps what has arrived, and closes its file.
#[derive(Clone, Default)]
pub struct StopRequest(watch::Sender<bool>);

impl StopRequest {
    pub fn send(&self) {
        self.0.send_replace(true);
    }

    pub fn is_sent(&self) -> bool {
        *self.0.borrow()
    }

    pub(super) async fn sent(&self) {
        // The channel cannot close, since this is its sender.
        drop(self.0.subscribe().wait_for(|&is_sent| is_sent).await);
    }
}
