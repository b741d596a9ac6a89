//! Toolroom's window: the only crate that knows Tauri. It passes intents to the engine, and does what
//! only a desktop can: menus, file dialogs and the clipboard.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod closing;
mod commands;
mod menu;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tauri::{Emitter, Manager, WindowEvent};
use toolroom_engine::{Home, Workbench};

/// A workbench for designing LLM tools.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A project folder, a file of tools, a request body, or - for standard input
    input: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(Arguments { input }: Arguments) -> Result<(), Box<dyn Error>> {
    let unset = |variable| std::env::var_os(variable).is_none_or(|value| value.is_empty());
    if cfg!(target_os = "linux") && unset("DISPLAY") && unset("WAYLAND_DISPLAY") {
        return Err(
            "There is no display to open a window on. The `toolroom` command works without one".into()
        );
    }
    let (home, runtime) = (Home::find()?, toolroom_engine::runtime()?);
    let handle = runtime.handle().clone();
    tauri::async_runtime::set(handle.clone());
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_window_state::Builder::new().build())
        .plugin(
            tauri::plugin::Builder::<tauri::Wry>::new("stay")
                .on_navigation(|_, url| is_own_page(url))
                .build(),
        )
        .manage(commands::Clipboard::default())
        .manage(closing::Closing::default())
        .setup(move |app| {
            let window = app.handle().clone();
            // A page that misses this has not loaded yet, and will ask for everything.
            let stale = move || drop(window.emit("stale", ()));
            let start = || Workbench::start(home, input.as_deref(), handle.clone(), stale);
            let workbench = std::thread::scope(|scope| {
                let starting = std::thread::Builder::new().stack_size(toolroom_engine::STACK_BYTES);
                starting.spawn_scoped(scope, start).map(std::thread::ScopedJoinHandle::join)
            })?;
            app.manage(workbench.map_err(|_| "The workbench failed to start")?);
            Ok(menu::install(app.handle())?)
        })
        .on_menu_event(|app, event| menu::chosen(app, event.id().as_ref()))
        .on_window_event(|window, event| {
            if let WindowEvent::CloseRequested { api, .. } = event {
                api.prevent_close();
                closing::request(window.app_handle());
            }
        })
        .invoke_handler(tauri::generate_handler![
            commands::dispatch,
            commands::catalog,
            commands::pick,
            commands::copy,
            commands::open_link,
            commands::zoom,
            closing::close
        ])
        .run(tauri::generate_context!())?;
    Ok(())
}

/// The window shows nothing else, whatever is dropped on it or clicked in it.
fn is_own_page(url: &tauri::Url) -> bool {
    url.scheme() == "tauri"
        || url.host_str() == Some(if tauri::is_dev() { "localhost" } else { "tauri.localhost" })
}
