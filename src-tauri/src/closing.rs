//! Closing loses nothing: the page sends what is still being typed, the engine saves, and only then
//! does the program end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tauri::{AppHandle, Emitter, Manager};
use toolroom_workbench::Workbench;

use crate::commands::blocking;

/// A page that has not answered by then is taken for dead.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Closing {
    waiting: AtomicBool,
}

/// Asks the page to call [`close`].
pub(crate) fn request(app: &AppHandle) {
    app.state::<Closing>().waiting.store(true, Ordering::SeqCst);
    drop(app.emit("command", "quit"));
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        tokio::time::sleep(PATIENCE).await;
        if app.state::<Closing>().waiting.load(Ordering::SeqCst) {
            drop(close(app, true).await);
        }
    });
}

/// Saves and ends the program. If something cannot be saved it says why and stays, unless `anyway`.
#[tauri::command]
pub(crate) async fn close(app: AppHandle, anyway: bool) -> Result<(), String> {
    app.state::<Closing>().waiting.store(false, Ordering::SeqCst);
    let own = app.clone();
    let saved =
        blocking(move || own.state::<Workbench>().flush().map_err(|why| why.to_string())).await.flatten();
    if saved.is_ok() || anyway {
        app.exit(0);
    }
    saved
}
