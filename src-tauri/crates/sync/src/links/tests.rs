use serde_json::json;
use toolroom_formats::import::import;
use toolroom_model::tool::Callers;
use toolroom_project::Clash;

use super::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Held {
    project: Project,
    imported: Arc<[Arc<Tool>]>,
    sources: Vec<Source>,
}

const TWO: &str = "[{name: 'a', description: 'Tides.'}, {name: 'b', description: 'Winds.'}]";

fn listed(text: &str) -> Vec<Arc<Tool>> {
    import(text, None).unwrap().project.tools
}

fn file(name: &str) -> Source {
    Source { name: name.to_owned(), path: Some(name.into()), ..Source::default() }
}

fn server() -> Source {
    Source { name: "s".to_owned(), server: Some("s".to_owned()), ..Source::default() }
}

impl Held {
    fn of(source: &Source, text: &str) -> Self {
        let mut held = Self::default();
        held.take(source, text, |_| true);
        held
    }

    fn links(&mut self) -> Links<'_> {
        Links { project: &mut self.project, imported: &mut self.imported, sources: &mut self.sources }
    }

    fn take(&mut self, source: &Source, text: &str, is_picked: fn(&str) -> bool) {
        let mut imported = import(text, None).unwrap().coming_from(source.clone());
        imported.project.tools.retain(|tool| is_picked(&tool.name));
        self.links().take(imported.source.as_ref(), &imported.project, Clash::Rename).unwrap();
    }

    fn refresh(&mut self, source: &Source, text: &str) -> Report {
        self.links().refresh(source, &listed(text)).unwrap()
    }

    fn edit(&mut self, position: usize, name: &str, description: &str) -> &mut Tool {
        let tool = Arc::make_mut(&mut self.project.tools[position]);
        (tool.name, tool.description) = (name.to_owned(), description.to_owned());
        tool
    }

    /// Each tool as its name and description, after those of its imported version.
    fn pairs(&self) -> Vec<String> {
        let show = |Pair { imported, tool }| {
            format!("{} {} > {} {}", imported.name, imported.description, tool.name, tool.description)
        };
        pairs(&self.imported, &self.project.tools).into_iter().map(show).collect()
    }

    /// As 0.2 would have stored it.
    fn without_links(mut self) -> Self {
        self.links().change_all(|_| true, |tool| tool.link = None);
        self.sources.retain(|source| source.server.is_none());
        self
    }
}

#[test]
fn a_link_outlasts_a_rename_on_either_side() {
    for source in [file("f"), server()] {
        let mut held = Held::of(&source, TWO);
        held.edit(0, "mine", "Quite another text.");
        held.edit(1, "b", "Gales.");
        let report = held
            .refresh(&source, "[{name: 'a', description: 'Theirs.'}, {name: 'c', description: 'Winds.'}]");
        assert_eq!(report.tools[0].conflicts, ["description"]);
        assert_eq!(held.pairs(), ["a Theirs. > mine Quite another text.", "c Winds. > c Gales."]);
        assert_eq!(
            held.project.tools[1].remote.as_ref().map(|on| &*on.name),
            source.server.as_ref().map(|_| "c")
        );

        held.refresh(
            &source,
            "[{name: 'mine', description: 'Quite another text.'}, {name: 'c', description: 'Winds.'}]",
        );
        assert_eq!(held.pairs()[0], "mine Quite another text. > mine Quite another text.");
        assert_eq!(held.project.tools.len(), 2);
    }
}

#[test]
fn a_tool_that_is_absent_for_a_while_keeps_its_edit_and_is_no_other_tools_twin() {
    for source in [file("f"), server()] {
        let mut held = Held::of(&source, TWO);
        held.edit(1, "b", "Gales.");
        assert!(held.refresh(&source, "[{name: 'a', description: 'Tides.'}]").tools[0].theirs[0].breaking);
        held.refresh(&source, "[{name: 'a', description: 'Tides.'}, {name: 'c', description: 'Winds.'}]");
        let back = held.refresh(&source, TWO);
        assert_eq!(back.tools[0].theirs[0].message, "It is back");
        assert_eq!(held.pairs(), ["a Tides. > a Tides.", "b Winds. > b Gales.", "c Winds. > c Winds."]);
    }
}

#[test]
fn a_tool_that_moves_to_another_file_takes_its_edit_along() {
    let [only_a, only_b] = ["{name: 'a', description: 'Tides.'}", "{name: 'b', description: 'Winds.'}"];
    for is_missed_first in [true, false] {
        let mut held = Held::of(&file("f"), TWO);
        held.edit(1, "b", "Gales.");
        if is_missed_first {
            held.refresh(&file("f"), only_a);
            held.take(&file("g"), only_b, |_| true);
        } else {
            held.refresh(&file("g"), only_b);
        }
        assert!(held.refresh(&file("f"), only_a).tools.is_empty());
        assert_eq!(held.pairs(), ["a Tides. > a Tides.", "b Winds. > b Gales."]);
        assert_eq!(held.project.tools[1].link, Some(file("g").link("b")));
    }
}

#[test]
fn a_name_that_a_clash_numbered_is_no_edit() {
    for source in [file("g"), server()] {
        let mut held = Held::of(&file("f"), TWO);
        held.take(&source, "{name: 'b', description: 'Fog.'}", |_| true);
        held.refresh(&source, "{name: 'b', description: 'Something else.'}");
        assert_eq!(held.project.tools[2].name, "b_2");
        assert_eq!(held.pairs()[1..], ["b Winds. > b Winds.", "b Something else. > b Something else."]);
    }
}

#[test]
fn tools_that_were_left_out_or_deleted_stay_out_until_they_are_taken() {
    let (source, mut held) = (file("f"), Held::default());
    held.take(&source, TWO, |name| name == "a");
    held.project.tools.clear();
    held.refresh(&source, "{name: 'c'}");
    assert_eq!(held.refresh(&source, TWO).untaken, ["a", "b"]);
    held.take(&source, TWO, |_| true);
    assert_eq!(held.pairs(), ["c  > c ", "a Tides. > a Tides.", "b Winds. > b Winds."]);
    assert!(held.sources[0].ignored.is_empty());
}

#[test]
fn a_second_import_keeps_the_edits_and_makes_no_copies() {
    let mut held = Held::of(&file("f"), TWO);
    held.edit(0, "mine", "Mine.");
    held.take(&file("f"), &TWO.replace("Winds", "Gales"), |_| true);
    assert_eq!(held.pairs(), ["a Tides. > mine Mine.", "b Gales. > b Gales."]);
}

#[test]
fn a_tool_that_was_renamed_past_recognition_is_suggested_and_can_be_linked() {
    let (source, mut held) = (file("f"), Held::of(&file("f"), "{name: 'a', description: 'Tides.'}"));
    held.edit(0, "a", "Tides.").options.cache = true;
    assert_eq!(held.refresh(&source, "{name: 'z', description: 'High water.'}").tools[0].may_be, ["z"]);
    assert!(held.clone().links().relink("z", "a").is_err());
    held.links().relink("a", "z").unwrap();
    assert_eq!(held.pairs(), ["z High water. > z High water."]);
    assert!(held.project.tools[0].options.cache);
    assert!(held.refresh(&source, "{name: 'z', description: 'High water.'}").tools.is_empty());
}

#[test]
fn a_written_edit_stays_until_the_source_has_it() {
    let (source, mut held) = (server(), Held::of(&server(), TWO));
    held.edit(0, "a", "Mine.");
    let Pair { imported, tool } = pairs(&held.imported, &held.project.tools).remove(0);
    held.links().record_written(&imported, &tool, false);
    assert_eq!(held.pairs()[0], "a Mine. > a Mine.");

    let mut unbuilt = held.clone();
    let report = unbuilt.refresh(&source, TWO);
    assert!(report.tools.is_empty() && report.notes[0].contains("does not yet give"));
    assert_eq!(unbuilt.pairs()[0], "a Tides. > a Mine.");

    let mut overtaken = held.clone();
    assert_eq!(
        overtaken.refresh(&source, &TWO.replace("Tides", "Other")).tools[0].conflicts,
        ["description"]
    );
    assert_eq!(overtaken.pairs()[0], "a Other. > a Mine.");

    held.edit(0, "a", "Tides.");
    let report = held.refresh(&source, &TWO.replace("Tides", "Mine"));
    assert!(report.tools.is_empty() && report.notes.is_empty() && held.sources[0].unconfirmed.is_empty());
    assert_eq!(held.pairs()[0], "a Mine. > a Tides.");
}

#[test]
fn the_order_of_keys_is_no_change() {
    let tool =
        |schema: &str, hints: &str| format!("{{name: 'a', inputSchema: {schema}, annotations: {hints}}}");
    let first = tool("{type: 'object', properties: {x: {}, y: {}}, required: ['x', 'y']}", "{a: 1, b: 2}");
    let mut held = Held::of(&server(), &first);
    let before = held.clone();
    let report = held.refresh(
        &server(),
        &tool("{required: ['y', 'x'], properties: {x: {}, y: {}}, type: 'object'}", "{b: 2, a: 1}"),
    );
    assert!(report.tools.is_empty() && report.notes.is_empty());
    assert_eq!(held, before);

    let report = held.refresh(&server(), &first.replace("x: {}, y: {}", "y: {}, x: {}"));
    assert!(report.tools.is_empty() && report.notes[0].contains("another order"));
    assert_eq!(held.project.tools[0].schema["properties"].to_string(), r#"{"y":{},"x":{}}"#);
}

#[test]
fn what_an_earlier_version_stored_gets_its_links() {
    for source in [file("f"), server()] {
        let mut held = Held::of(&source, TWO);
        held.edit(0, "renamed", "Tides.");
        held.edit(1, "b", "Gales.");
        let mut mended = held.clone().without_links();
        mended.links().mend();
        assert_eq!(mended, held);
    }
}

#[test]
fn a_clash_that_an_earlier_version_stored_is_linked_again() {
    let mut held = Held::of(&file("f"), TWO);
    held.take(&file("g"), "{name: 'b', description: 'Fog.'}", |_| true);
    let mut held = held.without_links();
    (held.sources[1].tools, held.sources[1].ignored) = (vec!["b_2".to_owned()], vec!["b".to_owned()]);
    held.links().mend();
    held.refresh(&file("g"), "{name: 'b', description: 'Mist.'}");
    assert_eq!(held.pairs()[1..], ["b Winds. > b Winds.", "b Mist. > b Mist."]);
    assert!(held.sources[1].ignored.is_empty());
}

#[test]
fn a_pasted_tool_keeps_its_imported_version_through_a_rename_and_a_source_can_adopt_it() {
    let mut held = Held::default();
    held.links().take(None, &import(TWO, None).unwrap().project, Clash::Rename).unwrap();
    held.links().pin(1);
    held.edit(0, "mine", "Quite another text.");
    held.refresh(&file("f"), &TWO.replace("Winds", "Gales"));
    assert_eq!(held.pairs(), ["a Tides. > mine Quite another text.", "b Gales. > b Gales."]);
    assert_eq!(held.sources[0].tools, ["a", "b"]);
}

#[test]
fn options_examples_keywords_and_other_fields_are_merged_one_by_one() {
    let first = "{name: 'f', input_schema: {properties: {x: {}, y: {}}, required: ['y']}, input_examples: [{a: 1}], title: 'F'}";
    let mut held = Held::of(&file("f"), first);
    let tool = held.edit(0, "f", "");
    tool.options.cache = true;
    tool.examples.push(r#"{"a": 2}"#.to_owned());
    tool.extras.values_mut().for_each(|extras| extras.0["title"] = "Mine".into());
    tool.schema.0 = json!({"properties": {"x": {"title": "X"}, "y": {}}, "required": ["y", "x"]});
    held.refresh(
        &file("f"),
        "{name: 'f', input_schema: {properties: {x: {type: 'string'}, z: {}}, required: ['z']}, input_examples: [{a: 3}], title: 'F', icons: [], strict: true}",
    );
    let tool = &held.project.tools[0];
    assert!(tool.options.cache && tool.options.strict);
    assert_eq!(tool.examples, [r#"{"a": 2}"#, r#"{"a": 3}"#]);
    assert_eq!(**tool.extras.values().next().unwrap(), json!({"title": "Mine", "icons": []}));
    assert_eq!(
        *tool.schema,
        json!({"properties": {"x": {"title": "X", "type": "string"}, "z": {}}, "required": ["x", "z"]})
    );
}

#[test]
fn what_both_changed_is_said_to_stay_and_can_be_taken() {
    let mut held =
        Held::of(&file("f"), "{name: 'f', description: 'F.', input_schema: {anyOf: [{type: 'object'}, {}]}}");
    let tool = held.edit(0, "mine", "F.");
    tool.options.callers = Callers::Both;
    tool.schema.0["anyOf"][0]["title"] = "Mine".into();
    let report = held.refresh(
        &file("f"),
        "{name: 'g', description: 'F.', input_schema: {anyOf: [{type: 'object', title: 'G'}, {title: 'H'}]}, allowed_callers: ['code_execution']}",
    );
    assert_eq!(
        held.project.tools[0].schema["anyOf"],
        json!([{"type": "object", "title": "Mine"}, {"title": "H"}])
    );
    for at in ["options/callers", "/anyOf/0/title", "name"] {
        let sentence = format!("Both sides changed `{at}` of `mine`. Your version stays.");
        assert!(report.tools[0].describe("f").contains(&sentence), "{at}");
        held.links().take_theirs("mine", at).unwrap();
    }
    assert!(held.project.tools[0].sends_as(&held.imported[0]));
}
