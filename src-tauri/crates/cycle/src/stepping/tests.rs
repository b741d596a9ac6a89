use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::log::Log;
use toolroom_model::conversation::*;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::Project;
use toolroom_testing::{setup, tide_project};

use super::*;
use crate::review::review_call;

struct Desk {
    project: Project,
    tree: Tree,
    cursor: Cursor,
}

impl Desk {
    fn new() -> Self {
        Self { project: tide_project(), tree: Tree::default(), cursor: Cursor::default() }
    }

    /// At step 3, with two calls waiting.
    fn with_two_calls() -> Self {
        let mut desk = Self::new();
        desk.write(json!({"type": "setText", "text": "Tides?"})).press();
        let call = |port: &str| json!({"type": "addCall", "name": "get_tide", "arguments": format!(r#"{{"port": "{port}"}}"#)});
        desk.write(call("A")).write(call("B")).press();
        desk
    }

    fn finished() -> Self {
        let mut desk = Self::with_two_calls();
        desk.write(json!({"type": "setResult", "call": 0, "text": "high"}))
            .write(json!({"type": "setOutcome", "call": 1, "outcome": "decline"}));
        desk.press().press().write(json!({"type": "setText", "text": "High at A."})).press();
        desk
    }

    fn setup(&self) -> Arc<Setup> {
        setup(&self.project, Dialect::Anthropic)
    }

    fn write(&mut self, edit: Value) -> &mut Self {
        let mut draft = self.cursor.draft(&self.tree);
        draft.apply(&serde_json::from_value(edit).unwrap(), &self.setup()).unwrap();
        self.cursor.set_draft(&self.tree, draft);
        self
    }

    fn press(&mut self) -> &mut Self {
        let setup = self.setup();
        self.cursor.advance(&mut self.tree, &setup).unwrap();
        self
    }

    fn step(&self) -> Option<usize> {
        self.cursor.progress(&self.tree).current
    }
}

/// The body of the request that each reply answered.
fn sent(tree: &Tree) -> Vec<String> {
    let body = |id| {
        Some(
            toolroom_lint::encode(&Request {
                setup: tree.step(id)?.reply()?.setup.as_ref()?,
                steps: &tree.steps(tree.parent(id)),
            })
            .body,
        )
    };
    (1..=tree.newest()).filter_map(body).collect()
}

#[test]
fn the_five_steps_go_back_and_forward_one_press_each_without_branching() {
    let mut desk = Desk::finished();
    assert_eq!(desk.step(), None);
    for expected in [5, 4, 3, 2, 1] {
        desk.cursor.back(&desk.tree);
        assert_eq!(desk.step(), Some(expected));
    }
    let start = desk.cursor.clone();
    for expected in [Some(2), Some(3), Some(4), Some(5), None] {
        desk.cursor.forward(&desk.tree);
        assert_eq!(desk.step(), expected);
    }
    desk.cursor = start;
    desk.press().press().press().press().press();
    assert_eq!((desk.step(), desk.tree.leaves()), (None, vec![4]));
}

#[test]
fn a_direct_answer_skips_steps_3_and_4_and_a_follow_up_starts_again() {
    let mut desk = Desk::new();
    desk.write(json!({"type": "setText", "text": "Hi"}))
        .press()
        .write(json!({"type": "setText", "text": "Hello"}))
        .press();
    assert_eq!(
        desk.cursor.progress(&desk.tree).phases,
        [Phase::Done, Phase::Done, Phase::Skipped, Phase::Skipped, Phase::Done]
    );
    desk.write(json!({"type": "setText", "text": "And?"}));
    assert_eq!(desk.step(), Some(1));
}

#[test]
fn calls_at_step_5_go_back_to_step_3_with_fresh_ids() {
    let mut desk = Desk::finished();
    desk.cursor.retry(&desk.tree, 4);
    desk.write(json!({"type": "addCall", "name": "get_tide"})).press();
    assert_eq!((desk.step(), desk.cursor.progress(&desk.tree).rounds), (Some(3), 2));
    assert_eq!(desk.tree.step(5).unwrap().reply().unwrap().calls().next().unwrap().id, "call_3");
}

#[test]
fn fault_missing_result() {
    let text = r#"{"messages": [{"role": "user", "content": "Tides at two harbours?"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "get_tide", "input": {"port": "A"}},
                                          {"type": "tool_use", "id": "t2", "name": "get_tide", "input": {"port": "B"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "high"}]}]}"#;
    let mut desk = Desk::new();
    let setup = desk.setup();
    desk.cursor =
        Cursor::replay(&mut desk.tree, toolroom_formats::import::import(text, None).unwrap().steps, &setup);
    let held = desk.cursor.advance(&mut desk.tree, &setup).unwrap_err();
    assert_eq!(
        held.to_string(),
        "`get_tide` (t2) has no result yet. Give it a result, an error or a decline"
    );
    desk.write(json!({"type": "setOutcome", "call": 1, "outcome": "decline"})).press().press();
    let body: Value = serde_json::from_str(
        &toolroom_lint::encode(&Request { setup: &setup, steps: &desk.tree.steps(3) }).body,
    )
    .unwrap();
    assert_eq!(
        body["messages"][2],
        json!({"role": "user", "content": [
        {"type": "tool_result", "tool_use_id": "t1", "content": "high"},
        {"type": "tool_result", "tool_use_id": "t2", "content": "Action declined by user"}]})
    );
}

#[test]
fn an_empty_result_counts_and_an_empty_error_does_not() {
    let mut desk = Desk::with_two_calls();
    desk.write(json!({"type": "setResult", "call": 0, "text": ""}))
        .write(json!({"type": "setOutcome", "call": 1, "outcome": "error"}));
    assert_eq!(desk.cursor.draft(&desk.tree).lacking(), Some(1));
}

#[test]
fn half_written_results_survive_going_back() {
    let mut desk = Desk::with_two_calls();
    desk.write(json!({"type": "setResult", "call": 1, "text": "lo"}));
    desk.cursor.back(&desk.tree);
    desk.cursor.forward(&desk.tree);
    assert_eq!(&*desk.cursor.draft(&desk.tree).answer(1).unwrap().text, "lo");
}

/// The third invariant's guard.
#[test]
fn earlier_requests_read_the_same_after_any_edit() {
    let mut desk = Desk::finished();
    let before = sent(&desk.tree);
    let tool = |edit: Value| json!({"type": "tool", "tool": 1, "edit": edit});
    for edit in [
        tool(
            json!({"type": "schema", "edit": {"type": "rename", "at": "/properties/port", "name": "harbour"}}),
        ),
        tool(json!({"type": "rename", "name": "tide"})),
        json!({"type": "setSystem", "text": "Be long."}),
        json!({"type": "setSettings", "settings": {"toolChoice": "any"}}),
        json!({"type": "deleteTool", "tool": 1}),
    ] {
        desk.project.apply(&serde_json::from_value(edit).unwrap()).unwrap();
        desk.cursor.edit(&desk.tree, 2);
        desk.press();
        assert_eq!(sent(&desk.tree)[..2], before);
    }
    assert_eq!(desk.tree.leaves().len(), 6);
    let reopened = Log::parse(&Log::default().catch_up("Tides", &desk.tree)).unwrap();
    assert_eq!(sent(&reopened.tree), sent(&desk.tree));
}

#[test]
fn the_log_stores_a_tool_once_however_often_it_is_sent_or_reopened() {
    let mut desk = Desk::finished();
    let mut text = Log::default().catch_up("Tides", &desk.tree);
    desk.cursor.edit(&desk.tree, 4);
    desk.write(json!({"type": "setText", "text": "Other words."})).press();
    let more = Log::parse(&text).unwrap().log.catch_up("Tides", &desk.tree);
    text += &more;
    assert_eq!((text.matches("Next high tide.").count(), more.lines().count()), (1, 1));
}

#[test]
fn a_torn_last_line_costs_that_line_and_any_other_broken_line_is_named() {
    let text = Log::default().catch_up("Tides", &Desk::finished().tree);
    let torn = Log::parse(&text[..text.len() - 9]).unwrap();
    assert_eq!((torn.torn, torn.tree.newest()), (true, 3));
    let broken = Log::parse(&text.replacen(r#"{"step""#, r#"<"step""#, 1)).err().unwrap();
    assert_eq!(broken.to_string(), "expected value at line 2, column 1");
}

#[test]
fn a_call_is_reviewed_as_unknown_malformed_or_cut_off() {
    let setup = Desk::new().setup();
    let review = |name: &str, arguments: &str, problem: Option<&str>| {
        let call = Call {
            name: name.into(),
            arguments: arguments.into(),
            problem: problem.map(Into::into),
            ..Call::default()
        };
        review_call(&call, &Request { setup: &setup, steps: &[] })
            .into_iter()
            .map(|finding| finding.rule)
            .collect::<Vec<_>>()
    };
    assert_eq!(review("get_tide", r#"{"port": "A"}"#, None), [""; 0]);
    assert_eq!(review("get_tide", "{}", None), ["invalid-arguments"]);
    assert_eq!(review("get_wind", "{}", None), ["unknown-tool"]);
    assert_eq!(review("get_tide", r#"{"port": "#, None), ["malformed-json"]);
    assert_eq!(review("get_tide", "{}", Some("Cut off")), ["incomplete-call"]);
}

#[test]
fn a_search_finds_deferred_tools_and_makes_them_callable() {
    let mut desk = Desk::new();
    desk.project.tool_mut(1).unwrap().options.defer = true;
    desk.write(json!({"type": "setText", "text": "Tides?"})).press();
    let offered = |desk: &Desk| {
        Request { setup: &desk.setup(), steps: &desk.tree.steps(desk.cursor.at()) }
            .offers(&desk.project.tools[0])
    };
    desk.write(json!({"type": "search", "query": "invoices"})).press();
    assert!(!offered(&desk));
    desk.cursor.retry(&desk.tree, 2);
    desk.write(json!({"type": "search", "query": "high tides"})).press();
    assert!(offered(&desk));
}

#[test]
fn an_abandoned_edit_stays_in_its_own_branch() {
    let mut desk = Desk::new();
    let text = |text: &str| json!({"type": "setText", "text": text});
    desk.write(text("One")).press();
    desk.cursor.edit(&desk.tree, 1);
    desk.write(text("Two")).press();
    desk.cursor.edit(&desk.tree, 1);
    desk.write(text("One, half edi"));
    // This is how a file without `edits` holds the same state.
    let older = json!({"at": 0, "leaf": 1, "drafts": {"0": {"message": {"text": "One, half edi"}}}});
    let reopened = serde_json::to_value(&desk.cursor).unwrap();
    for stored in [reopened, older] {
        let mut cursor: Cursor = serde_json::from_value(stored).unwrap();
        for (leaf, question) in [(2, "Two"), (1, "One, half edi")] {
            cursor.visit(&desk.tree, leaf);
            cursor.back(&desk.tree);
            assert_eq!(cursor.draft(&desk.tree), Draft::question(question));
        }
    }
}

#[test]
fn a_call_that_must_not_be_run_is_offered_its_mistakes_as_an_error() {
    let cases = [
        ("get_tide", r#"{"port": "A"}"#, false),
        ("get_tide", r#"{"port": "#, true),
        ("get_tide", r#"{"port": 1}"#, true),
        ("get_wind", "{}", true),
    ];
    for (name, arguments, is_error) in cases {
        let mut desk = Desk::new();
        desk.write(json!({"type": "setText", "text": "Tides?"})).press();
        desk.write(json!({"type": "addCall", "name": name, "arguments": arguments})).press();
        let (mut draft, steps) = (desk.cursor.draft(&desk.tree), desk.tree.steps(desk.cursor.at()));
        draft.use_suggestion(&Request { setup: &desk.setup(), steps: &steps }).unwrap();
        assert_eq!(draft.answer(0).unwrap().is_error(), is_error, "{name} {arguments}");
    }
}

#[test]
fn neither_the_pencil_nor_retry_overwrites_an_unfinished_edit() {
    let mut desk = Desk::finished();
    desk.cursor.edit(&desk.tree, 4);
    assert!(desk.cursor.unfinished(&desk.tree).is_empty());
    desk.write(json!({"type": "setText", "text": "Half writ"}));
    for again in [Cursor::edit, Cursor::retry] {
        desk.cursor.visit(&desk.tree, 4);
        assert_eq!(desk.cursor.unfinished(&desk.tree)[0].instead_of, Some(4));
        again(&mut desk.cursor, &desk.tree, 4);
        assert!(matches!(desk.cursor.draft(&desk.tree), Draft::Reply { text, .. } if text == "Half writ"));
    }
}
