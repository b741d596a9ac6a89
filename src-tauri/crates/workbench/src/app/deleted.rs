//! Lets the deletion of a connection or a server be undone until Toolroom quits.
//!
//! Its secrets leave the keychain at once, so that a crash leaves none behind. They are held in memory meanwhile.

use tokio::sync::oneshot;
use toolroom_json::Error;
use toolroom_runtime::keys;

use super::App;

/// The secrets of something that was deleted, by their entries in the keychain. They arrive when it has answered.
pub(crate) struct HeldSecrets(oneshot::Receiver<Vec<(String, String)>>);

impl HeldSecrets {
    /// `owner` names what they belong to, for a notice.
    pub(super) fn take(app: &App, owner: &str, entries: Vec<String>) -> Self {
        let (sender, receiver) = oneshot::channel();
        let work = async move {
            let mut held = Vec::new();
            let outcome = async {
                for entry in entries {
                    held.extend(keys::fetch(&entry).await?.map(|secret| (entry.clone(), secret)));
                    keys::forget(&entry).await?;
                }
                Ok(())
            }
            .await;
            drop(sender.send(held));
            outcome
        };
        in_background(app, work, format!("A secret of “{owner}” could not be removed"));
        Self(receiver)
    }

    pub(super) fn put_back(self, app: &App, owner: &str) {
        let work = async move {
            for (entry, secret) in self.0.await.unwrap_or_default() {
                keys::store(&entry, secret).await?;
            }
            Ok(())
        };
        in_background(app, work, format!("A secret of “{owner}” could not be put back"));
    }
}

fn in_background(app: &App, work: impl Future<Output = Result<(), Error>> + Send + 'static, failure: String) {
    let task = app.tasks.spawn(work, move |app, outcome| {
        app.notices.extend(outcome.flatten().err().map(|why| format!("{failure}. {why}.")));
    });
    task.detach();
}
