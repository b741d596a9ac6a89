//! Figures arrive after the edit that they follow from.

use super::*;

#[test]
fn an_edit_is_answered_while_the_analysis_is_busy_and_its_figures_are_marked_as_stale() {
    let window = TestWindow::new();
    window.send(json!({"type": "showTool", "tool": null}));
    let before = window.figure("/sidebar/systemTokens");
    let caches = window.session().app.caches.clone();
    let busy = caches.lock();
    ["One.", "One, two and three."].into_iter().for_each(|text| window.set_system(text));
    assert_eq!(window.view("/system"), "One, two and three.");
    assert_eq!(window.view("/sidebar/systemTokens"), before);
    assert_eq!(window.view("/stale"), json!(["counts", "findings", "notes", "traffic"]));
    drop(busy);
    let after = window.figure("/sidebar/systemTokens");
    assert_ne!(after, before);
    assert_eq!(after, window.reopened().figure("/sidebar/systemTokens"));
}

#[test]
fn another_projects_figures_are_never_shown() {
    let window = TestWindow::new();
    assert_ne!(window.figure("/totals"), Value::Null);
    let caches = window.session().app.caches.clone();
    let _busy = caches.lock();
    window.project(json!({"type": "openExample", "id": "ticket"}));
    assert_eq!((window.view("/totals"), window.view("/sidebar/tools/0/tokens")), (Value::Null, Value::Null));
}

#[test]
fn a_closed_pane_is_not_worked_out() {
    let window = TestWindow::new();
    assert_eq!((window.figure("/wire"), window.figure("/budget")), (Value::Null, Value::Null));
    window.send(json!({"type": "wire", "intent": {"type": "showWire", "open": true}}));
    assert_eq!(window.figure("/wire/total"), window.figure("/totals/total"));
}
