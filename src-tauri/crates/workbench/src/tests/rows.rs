//! The ids that the page keys its rows by.

use super::*;

impl TestWindow {
    fn with_schema(schema: Value) -> Self {
        let window = Self::new();
        window.design_edit(json!({"type": "addTool"}));
        window.schema_edit(json!({"type": "replace", "text": schema.to_string()}));
        window
    }

    fn design_edit(&self, edit: Value) {
        self.send(json!({"type": "design", "intent": {"type": "project", "edit": edit}}));
    }

    fn schema_edit(&self, edit: Value) {
        let tool = self.view("/tool/id");
        self.design_edit(json!({"type": "tool", "tool": tool, "edit": {"type": "schema", "edit": edit}}));
    }

    fn row_ids(&self, list: &str) -> Vec<Value> {
        self.view(list).as_array().unwrap().iter().map(|row| row["id"].clone()).collect()
    }

    /// Makes a change, undoes it and redoes it. `origins` has the index that each row had before, or -1 for a new one.
    #[track_caller]
    fn keeps_ids(&self, list: &str, origins: &[isize], change: impl FnOnce()) {
        let before = self.row_ids(list);
        change();
        let after = self.row_ids(list);
        let origin = |id| before.iter().position(|old| old == id).map_or(-1, |index| index as isize);
        assert_eq!(after.iter().map(origin).collect::<Vec<_>>(), origins);
        self.send(json!({"type": "undo"}));
        assert_eq!(self.row_ids(list), before);
        self.send(json!({"type": "redo"}));
        assert_eq!(self.row_ids(list), after);
    }
}

const OUTLINE: &str = "/tool/body/outline/children";

#[test]
fn a_parameter_keeps_its_id_through_a_rename_a_move_an_insertion_and_an_undo() {
    let window =
        TestWindow::with_schema(json!({"type": "object", "properties": {"a": {}, "0": {}, "1": {}}}));
    for (edit, origins) in [
        (json!({"type": "rename", "at": "/properties/a", "name": "parameter"}), &[0, 1, 2][..]),
        (json!({"type": "move", "at": "/properties/parameter", "to": 2}), &[1, 2, 0]),
        (json!({"type": "rename", "at": "/properties/parameter", "name": "z"}), &[0, 1, 2]),
        (json!({"type": "addProperty", "at": ""}), &[0, 1, 2, -1]),
        (json!({"type": "duplicate", "at": "/properties/0"}), &[0, -1, 1, 2, 3]),
        (json!({"type": "remove", "at": "/properties/0"}), &[1, 2, 3, 4]),
    ] {
        window.keeps_ids(OUTLINE, origins, || window.schema_edit(edit));
    }
}

#[test]
fn equal_options_are_told_apart_and_their_values_go_with_them() {
    let option = json!({"enum": ["a", "b", "c"]});
    let window = TestWindow::with_schema(json!({"anyOf": [option, option, {"enum": ["d"]}]}));
    window.keeps_ids(&format!("{OUTLINE}/1/chips/0/values"), &[0, 2], || {
        window.schema_edit(json!({"type": "removeValue", "at": "/anyOf/1", "keyword": "enum", "index": 1}))
    });
    let values = window.row_ids(&format!("{OUTLINE}/1/chips/0/values"));
    for (edit, origins) in [
        (json!({"type": "duplicate", "at": "/anyOf/0"}), &[0, -1, 1, 2][..]),
        (json!({"type": "remove", "at": "/anyOf/0"}), &[1, 2, 3]),
        (json!({"type": "move", "at": "/anyOf/1", "to": 9}), &[0, 2, 1]),
    ] {
        window.keeps_ids(OUTLINE, origins, || window.schema_edit(edit));
    }
    assert_eq!(window.row_ids(&format!("{OUTLINE}/2/chips/0/values")), values);
}

#[test]
fn a_refused_rename_moves_no_id() {
    let window = TestWindow::with_schema(json!({"properties": {"a": {}, "b": {}}}));
    let before = window.row_ids(OUTLINE);
    let edit = json!({"type": "schema", "edit": {"type": "rename", "at": "/properties/a", "name": "b"}});
    let edit = json!({"type": "tool", "tool": window.view("/tool/id"), "edit": edit});
    let update = window.attempt(json!({"type": "design", "intent": {"type": "project", "edit": edit}}));
    assert!(update.refusal.is_some());
    assert_eq!(window.row_ids(OUTLINE), before);
}

#[test]
fn the_items_and_keys_of_arguments_keep_their_ids() {
    let window =
        TestWindow::with_schema(json!({"type": "object", "additionalProperties": {"type": "array"}}));
    let tool = window.view("/tool/id");
    let edit = |edit: Value| {
        window
            .send(json!({"type": "design", "intent": {"type": "tryArguments", "tool": tool, "edit": edit}}));
    };
    edit(json!({"type": "replace", "text": r#"{"0": [], "1": [7, 7, 7], "2": []}"#}));
    let keys = "/tool/body/trial/form/control/fields";
    window.keeps_ids(keys, &[1, 2], || edit(json!({"type": "remove", "at": "/0"})));
    window.keeps_ids(keys, &[0, 1], || edit(json!({"type": "renameKey", "at": "/1", "name": "x"})));
    let items = format!("{keys}/0/control/items");
    window.keeps_ids(&items, &[0, 2], || edit(json!({"type": "remove", "at": "/x/1"})));
}

#[test]
fn checks_keep_their_ids_until_the_file_changes_them() {
    let window = TestWindow::new();
    window.project(json!({"type": "new"}));
    window.design_edit(
        json!({"type": "addChecks", "text": "Tide? => no call\nWind? => no call\nRain? => no call"}),
    );
    window.send(json!({"type": "showView", "view": "check"}));
    window
        .keeps_ids("/check/rows", &[0, 2], || window.design_edit(json!({"type": "deleteCheck", "check": 1})));
    let before = window.row_ids("/check/rows");
    window.workbench.flush().unwrap();
    window.change_outside("Tide?", "Fog?");
    window.send(json!({"type": "showView", "view": "check"}));
    window.wait_until(|| window.view("/check/rows/0/prompt") == "Fog?");
    assert!(window.row_ids("/check/rows").iter().all(|id| !before.contains(id)));
}

#[test]
fn the_calls_being_written_keep_their_ids() {
    let window = TestWindow::new();
    window.step(json!({"type": "newConversation"}));
    window.write("Tides?");
    window.step(json!({"type": "advance"}));
    let write = |edit: Value| drop(window.step(json!({"type": "write", "edit": edit})));
    (0..3).for_each(|_| write(json!({"type": "addCall", "name": "get_tide", "arguments": "{}"})));
    window.keeps_ids("/step/composer/calls", &[0, 2], || write(json!({"type": "removeCall", "call": 1})));
}
