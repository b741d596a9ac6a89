//! Toolroom's window: the only crate that knows Tauri. It passes intents to the engine, and does what
//! only a desktop can: menus, file dialogs and the clipboard.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod closing;
mod commands;
mod menu;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use clap::Parser;
use tauri::{AppHandle, Emitter, Manager, WebviewWindow, WindowEvent};
use toolroom_runtime::home::Home;
use toolroom_runtime::jq::LimitedAllocator;
use toolroom_runtime::tasks::WindowRequest;
use toolroom_workbench::Workbench;

/// A workbench for designing LLM tools.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A project folder, a file of tools, a request body, or - for standard input
    input: Option<PathBuf>,
}

#[global_allocator]
static ALLOCATOR: LimitedAllocator = LimitedAllocator;

fn main() -> ExitCode {
    toolroom_runtime::jq::run_if_child();
    // Left alone, glibc keeps freed blocks of up to 32 MB for each thread, so a large result would stay many times over.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter, and no other thread of ours has started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
    let outcome = toolroom_runtime::child::run_command_line_if_asked().map_err(Into::into);
    match outcome.and_then(|()| run(Arguments::parse())) {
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
    let (home, runtime) = (Home::find()?, toolroom_runtime::runtime()?);
    toolroom_runtime::log::start(&home, "window");
    let (handle, page) = (runtime.handle().clone(), Arc::new(OnceLock::<AppHandle>::new()));
    tauri::async_runtime::set(handle.clone());
    // A page that misses this has not loaded yet, and will ask for everything.
    let told = page.clone();
    let on_request = move |request| told.get().into_iter().for_each(|app| serve(app, request));
    // The project is read while the window is made.
    let starting =
        runtime.spawn_blocking(move || Workbench::start(home, input.as_deref(), handle, on_request));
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
            page.get_or_init(|| app.handle().clone());
            match tauri::async_runtime::block_on(starting)? {
                Ok(workbench) => app.manage(workbench),
                Err(already_open) => {
                    eprintln!("{already_open}.");
                    std::process::exit(0)
                }
            };
            // Shown before it has its menus and its last size, it would be laid out and painted twice.
            Ok(app.webview_windows().values().try_for_each(WebviewWindow::show)?)
        })
        .menu(menu::build)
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
            commands::show_log,
            commands::zoom,
            closing::close
        ])
        .run(tauri::generate_context!())?;
    Ok(())
}

fn serve(app: &AppHandle, request: WindowRequest) {
    match request {
        WindowRequest::Sync => drop(app.emit("stale", ())),
        WindowRequest::Raise => {
            for window in app.webview_windows().values() {
                drop(window.unminimize().and_then(|()| window.set_focus()));
            }
        }
    }
}

/// The window shows nothing else, whatever is dropped on it or clicked in it.
fn is_own_page(url: &tauri::Url) -> bool {
    url.scheme() == "tauri"
        || url.host_str() == Some(if tauri::is_dev() { "localhost" } else { "tauri.localhost" })
}
