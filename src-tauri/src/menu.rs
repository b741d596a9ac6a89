//! The native menus. An item's id is the name of one of the page's commands, which does the work.

use tauri::menu::{Menu, MenuBuilder, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Emitter, Wry};
use toolroom_runtime::examples::EXAMPLES;

use crate::closing;

pub(crate) fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let item = |id: &str, label: &str, keys: &str| {
        MenuItem::with_id(app, id, label, true, Some(format!("CmdOrCtrl+{keys}")))
    };
    let examples = EXAMPLES.iter().fold(SubmenuBuilder::new(app, "Open &Example"), |menu, example| {
        menu.text(format!("example:{}", example.id), example.label)
    });
    let file = SubmenuBuilder::new(app, "&File")
        .item(&item("new-project", "&New Project", "N")?)
        .item(&item("open-project", "&Open Project…", "O")?)
        .text("open-file", "Open &File as a Project…")
        .text("open-recent", "Open &Recent…")
        .item(&examples.build()?)
        .separator()
        .item(&item("import", "&Import Tools…", "I")?)
        .text("write-to-code", "&Write to Code…")
        .item(&item("save-as", "Save &As…", "Shift+S")?)
        .separator()
        .item(&item("connections", "&Connections…", ",")?)
        .text("servers", "&MCP Servers…")
        .text("agent", "Connect an A&gent…")
        .text("serve", "&Serve to an Agent…")
        .separator()
        .item(&item("quit", "&Quit", "Q")?);
    let edit = SubmenuBuilder::new(app, "&Edit")
        .item(&item("undo", "&Undo", "Z")?)
        .item(&item("redo", "&Redo", "Shift+Z")?)
        .separator()
        .cut()
        .copy()
        .paste()
        .select_all();
    let view = SubmenuBuilder::new(app, "&View")
        .item(&item("design", "&Design", "1")?)
        .item(&item("step", "&Step", "2")?)
        .item(&item("budget", "&Budget", "3")?)
        .item(&item("check", "Chec&k", "4")?)
        .separator()
        .text("problems", "&Problems")
        .text("wire", "&Wire")
        .text("code", "&Code")
        .text("grid", "Tools by Pro&vider…")
        .text("changes", "C&hanges…")
        .separator()
        .item(&item("toggle-sidebar", "Show or Hide the P&roject", "B")?)
        .item(&item("toggle-inspector", "Show or Hide Problems &and Wire", "J")?)
        .item(&item("zoom-in", "Zoom &In", "=")?)
        .item(&item("zoom-out", "Zoom O&ut", "-")?)
        .item(&item("zoom-reset", "Actua&l Size", "0")?)
        .separator()
        .item(&item("palette", "Search &or Run…", "K")?)
        .item(&item("shortcuts", "Shor&tcuts", "/")?);
    let help = SubmenuBuilder::new(app, "&Help").text("show-log", "Show the &Log");
    let menus = MenuBuilder::new(app);
    #[cfg(target_os = "macos")]
    let menus = menus.item(&SubmenuBuilder::new(app, "Toolroom").about(None).separator().hide().build()?);
    menus.items(&[&file.build()?, &edit.build()?, &view.build()?, &help.build()?]).build()
}

pub(crate) fn chosen(app: &AppHandle, id: &str) {
    if id == "quit" { closing::request(app) } else { drop(app.emit("command", id)) }
}
