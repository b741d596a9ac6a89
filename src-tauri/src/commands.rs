//! What the page can call. Every change to a project is an intent, declared in the engine.

use std::path::PathBuf;

use parking_lot::Mutex;
use serde::Deserialize;
use tauri::{AppHandle, Manager, State, WebviewWindow};
use tauri_plugin_dialog::DialogExt;
use toolroom_runtime::child;
use toolroom_runtime::home::Home;
use toolroom_workbench::{Catalog, Intent, Update, Workbench};

/// Off the main thread, and with a panic turned into an error, so that the page never waits for ever.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    tauri::async_runtime::spawn_blocking(work).await.map_err(|error| format!("Toolroom failed: {error}"))
}

#[tauri::command]
pub(crate) async fn dispatch(app: AppHandle, intent: Intent) -> Result<Update, String> {
    blocking(move || app.state::<Workbench>().dispatch(intent)).await
}

#[tauri::command]
pub(crate) async fn catalog() -> Catalog {
    Catalog::default()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Wanted {
    File,
    Folder,
    NewFolder,
}

/// Asks for a path with the system's dialog. Gives none if the user cancels.
#[tauri::command]
pub(crate) async fn pick(
    window: WebviewWindow,
    wanted: Wanted,
    title: String,
) -> Result<Option<PathBuf>, String> {
    let dialog = window.dialog().file().set_parent(&window).set_title(title);
    let picked = blocking(move || match wanted {
        Wanted::File => dialog.blocking_pick_file(),
        Wanted::Folder => dialog.blocking_pick_folder(),
        Wanted::NewFolder => dialog.set_file_name("my-tools").blocking_save_file(),
    });
    picked.await?.map(|path| path.into_path().map_err(|error| error.to_string())).transpose()
}

/// Kept open, since on X11 what was copied lasts only as long as its owner.
#[derive(Default)]
pub(crate) struct Clipboard(Mutex<Option<arboard::Clipboard>>);

/// The page's own clipboard API refuses text that had to be fetched after the click.
#[tauri::command]
pub(crate) async fn copy(clipboard: State<'_, Clipboard>, text: String) -> Result<(), String> {
    let mut held = clipboard.0.lock();
    let opened = held.take().map_or_else(arboard::Clipboard::new, Ok);
    opened
        .and_then(|opened| held.insert(opened).set_text(text))
        .map_err(|error| format!("Nothing was copied: {error}"))
}

/// In the user's browser. Any other kind of address could start a program.
#[tauri::command]
pub(crate) async fn open_link(url: tauri::Url) -> Result<(), String> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err("Only web addresses are opened".to_owned());
    }
    child::open(url.as_str()).await.map_err(|error| format!("No browser could be opened: {error}"))
}

/// Opens the folder of the log in the file manager. It returns the path too, since a desktop may have none.
#[tauri::command]
pub(crate) async fn show_log() -> Result<PathBuf, String> {
    let folder = Home::find().map_err(|error| error.to_string())?.logs();
    drop(child::open(&folder).await);
    Ok(folder)
}

#[tauri::command]
pub(crate) async fn zoom(window: WebviewWindow, percent: u32) -> Result<(), String> {
    window.set_zoom(f64::from(percent.clamp(50, 200)) / 100.0).map_err(|error| error.to_string())
}
