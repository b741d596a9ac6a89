use serde_json::{Value, json};
use toolroom_model::catalog::Dialect;
use toolroom_model::request::Request;
use toolroom_project::Project;
use toolroom_testing::{message, setup, shared};

use super::{Language, code};

const LANGUAGES: [Language; 4] = [Language::Python, Language::Typescript, Language::Rust, Language::Curl];

fn exported(tools: &Value, question: &str, dialect: Dialect, language: Language) -> String {
    let project = Project::parse(&json!({"format": 1, "tools": tools}).to_string()).unwrap().0;
    code(&Request { setup: &setup(&project, dialect), steps: &shared(&[message(question)]) }, language)
        .unwrap()
        .0
}

#[test]
fn every_dialect_has_a_program_in_every_language_and_text_stays_text() {
    let awkward = "{{ 7 * 7 }} {% raw %} \u{1b}[2J \r \u{7} \u{9b} \u{202e}";
    let tools = json!([{"name": "get_tide", "description": awkward, "schema": {"type": "object"},
        "results": [{"name": "High", "answer": {"text": awkward}}]}]);
    for (dialect, language) in
        Dialect::ALL.into_iter().flat_map(|dialect| LANGUAGES.map(|language| (dialect, language)))
    {
        let program = exported(&tools, awkward, dialect, language);
        assert_eq!(program.matches("{{ 7 * 7 }} {% raw %}").count(), 3, "{program}");
        assert!(program.contains("The reply is not whole"), "{program}");
        assert!(!program.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{program}");
    }
}

#[test]
fn the_shell_gets_a_control_character_as_its_bytes() {
    assert_eq!(super::literal::shell("a\u{1b}'b\u{9b}\n"), "'a'$'\\x1b'''\\''b'$'\\xc2\\x9b''\n'");
}

#[test]
fn no_tool_or_definition_hides_a_name_that_the_program_uses() {
    let definitions = ["NotImplementedError", "Omit", "RegExp"];
    let schema = json!({
        "type": "object",
        "properties": Value::from_iter(definitions.map(|name| (name.to_lowercase(), json!({"$ref": format!("#/$defs/{name}")})))),
        "$defs": Value::from_iter(definitions.map(|name| (name, json!({"type": "object", "properties": {}})))),
    });
    let tools = json!(["map", "tuple", "map_2"].map(|name| json!({"name": name, "schema": schema})));
    let python = exported(&tools, "Hi", Dialect::Anthropic, Language::Python);
    for declared in [
        "def map_2(",
        "def tuple_2(",
        "def map_2_2(",
        "class NotImplementedError_2(",
        "class NotImplementedError_4(",
    ] {
        assert!(python.contains(declared), "{declared}: {python}");
    }
    let typescript = exported(&tools, "Hi", Dialect::Anthropic, Language::Typescript);
    assert!(typescript.contains("const Omit_2 =") && typescript.contains("const RegExp_2 ="), "{typescript}");
}

#[test]
fn a_strict_tool_takes_null_for_what_is_left_out_where_the_dialect_sends_it() {
    let schema = json!({"type": "object", "required": ["port"], "$defs": {"Day": {"type": "integer"}},
        "properties": {"port": {"type": "string"}, "day": {"$ref": "#/$defs/Day"}}});
    let tools = json!([{"name": "get_tide", "options": {"strict": true}, "schema": schema}]);
    let python = |dialect| exported(&tools, "Hi", dialect, Language::Python);
    assert!(python(Dialect::OpenaiResponses).contains("    port: str\n    day: int | None = None\n"));
    assert!(python(Dialect::Anthropic).contains("    port: str\n    day: int = None\n"));
}
