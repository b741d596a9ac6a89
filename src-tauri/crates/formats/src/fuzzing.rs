//! Our own readers on damaged input: each gives a value or a refusal, and what it gives can be used and kept.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use toolroom_dialect::Stream;
use toolroom_lint::{Linter, Scope};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Step;
use toolroom_model::conversation::log::Log;
use toolroom_model::request::Request;
use toolroom_model::tool::Outcome;
use toolroom_project::Project;
use toolroom_project::check::Expect;
use toolroom_testing::{calls, encode, message, results, seeded, setup, shared, tide_project};
use toolroom_tokens::Counter;

use crate::export;
use crate::export::Language;
use crate::import::import;

const PROJECT: &str = include_str!("../../../../tests/fixtures/format-1/toolroom.json");
const LOG: &str = include_str!("../../../../tests/fixtures/format-1/conversations/tides.jsonl");
const PIECES: [&str; 24] = [
    "null",
    "true",
    "-1",
    "1e999",
    "4294967296",
    "\"\"",
    "[]",
    "{}",
    "[[null]]",
    "{\"$ref\": \"#\"}",
    "{\"type\": [\"null\"]}",
    "\"#/properties\"",
    "\"é😀\"",
    "\"type\"",
    "\"properties\"",
    "\"required\"",
    "\"anyOf\"",
    "\"items\"",
    "\"enum\"",
    "\"object\"",
    "\n",
    "'",
    "\\",
    "é",
];

/// One of `seeds` with a few of its words or values replaced.
fn damaged(seeds: Vec<String>) -> impl Strategy<Value = String> {
    let word = regex::Regex::new(r#""[^"]*"|\{[^{}]*\}|\[[^\[\]]*\]|\w+"#).unwrap();
    let leaf = regex::Regex::new(r#""[^"]*"|\w+"#).unwrap();
    (select(seeds), prop::collection::vec((any::<Index>(), any::<bool>(), select(&PIECES[..])), 1..4))
        .prop_map(move |(mut text, changes)| {
            for (index, whole, piece) in changes {
                let places: Vec<_> =
                    if whole { &word } else { &leaf }.find_iter(&text).map(|found| found.range()).collect();
                if !places.is_empty() {
                    text.replace_range(index.get(&places).clone(), piece);
                }
            }
            text
        })
}

fn inputs() -> Vec<String> {
    let steps = [
        message("Hi"),
        calls(&[("c", "get_tide", r#"{"port": "A"}"#)]),
        results(&[("c", Outcome::Error, "7")]),
    ];
    let others = [
        PROJECT,
        r##"[{"name": "a.b", "strict": true, "input_schema": {"type": "object", "properties": {"a": {"anyOf": [{"$ref": "#/$defs/A"}, {"enum": [1]}]}, "b": {"type": "array", "items": {"const": "x"}, "default": []}}, "required": ["a"], "$defs": {"A": {"type": "object", "properties": {"c": {"type": "string", "pattern": "^a"}}}}}}]"##,
        r##"{"openapi": "3.0.0", "paths": {"/a": {"post": {"parameters": [{"name": "q", "in": "query", "schema": {"type": "string", "nullable": true}}], "requestBody": {"content": {"application/json": {"schema": {"$ref": "#/c/A"}}}}}}}, "c": {"A": {"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#/c/A"}, "b": {"readOnly": true}}}}}"##,
        r#"{"id": "a", "question": [[{"role": "user", "content": "Hi"}]], "function": [{"name": "f", "parameters": {"type": "dict"}}], "ground_truth": [{"f": {"a": [1, ""]}}]}"#,
        "```yaml\n- name: f\n  parameters: &p {type: object}\n- name: g\n  parameters: *p\n```",
        "curl https://h/v1/messages -d @- <<END\n{\"messages\": [], \"tools\": [{\"name\": \"f\"}]}\nEND",
        "prompt,expect\n\"Hi\",f(a = 1); valid\n",
    ];
    Dialect::ALL
        .map(|dialect| encode(&setup(&tide_project(), dialect), &steps).body)
        .into_iter()
        .chain(others.map(str::to_owned))
        .collect()
}

fn streams() -> Vec<String> {
    let seeds = [
        r#"{"type": "message_start", "message": {"type": "message", "content": [], "usage": {"input_tokens": 4, "cache_read_input_tokens": 4}}}
{"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "id": "c", "name": "f", "input": {}}}
{"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": "{}"}}
{"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 1}}
{"type": "message_stop"}"#,
        r#"{"choices": [{"index": 0, "delta": {"content": "a", "tool_calls": [{"index": 0, "id": "c", "function": {"name": "f", "arguments": "{}"}}]}}]}
{"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}], "usage": {"prompt_tokens": 4, "completion_tokens": 1}}"#,
        r#"{"type": "response.output_item.added", "output_index": 0, "item": {"type": "function_call", "call_id": "c", "name": "f", "arguments": ""}}
{"type": "response.function_call_arguments.delta", "output_index": 0, "delta": "{}"}
{"type": "response.completed", "response": {"status": "completed", "output": [], "usage": {"input_tokens": 4, "output_tokens": 1}}}"#,
        r#"{"event_type": "step.start", "index": 0, "step": {"type": "function_call", "id": "c", "name": "f"}}
{"event_type": "step.delta", "index": 0, "delta": {"type": "arguments_delta", "arguments": "{}"}}
{"event_type": "interaction.completed", "interaction": {"status": "requires_action", "usage": {"total_input_tokens": 4}}}"#,
        r#"{"candidates": [{"content": {"parts": [{"text": "a"}, {"functionCall": {"name": "f", "partialArgs": [{"jsonPath": "$.a[0]", "stringValue": "b"}]}}]}, "finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 4, "thoughtsTokenCount": 4}}"#,
    ];
    seeds.map(str::to_owned).into()
}

fn use_everywhere(project: &Project, steps: &[Arc<Step>]) {
    let mut fixed = project.clone();
    Linter::default().fix_safely(
        &mut fixed,
        Scope { targets: &toolroom_model::target::Target::all().collect::<Vec<_>>(), ..Scope::default() },
    );
    project.all_tools().for_each(|tool| {
        let ids = toolroom_schema::RowIds::untouched();
        drop(toolroom_schema::outline::outline(&tool.schema, ids));
        drop(toolroom_schema::arguments::form(&tool.schema, "{}", ids));
    });
    for dialect in Dialect::ALL {
        let request = Request { setup: &setup(project, dialect), steps };
        Counter::default().count(&request);
        export::code(&request, Language::Python).unwrap();
    }
    assert_eq!(Project::parse(&project.to_text()).unwrap().0.to_text(), project.to_text());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn imports(text in damaged(inputs())) {
        if let Ok(imported) = import(&text, None) {
            use_everywhere(&imported.project, &shared(&imported.steps));
        }
    }

    #[test]
    fn conversations(text in damaged(vec![LOG.to_owned()])) {
        if let Ok(loaded) = Log::parse(&text) {
            use_everywhere(&tide_project(), &loaded.tree.steps(loaded.tree.newest()));
            prop_assert_eq!(Log::parse(&Log::default().catch_up("", &loaded.tree)).unwrap().tree.newest(), loaded.tree.newest());
        }
    }

    #[test]
    fn replies(text in damaged(streams())) {
        for dialect in Dialect::ALL {
            let mut stream = Stream::new(dialect);
            let streamed = text.lines().try_for_each(|event| stream.push(event)).and_then(|()| stream.finish());
            for reply in [streamed, toolroom_dialect::decode(dialect, &text)].into_iter().flatten() {
                let step = Step::Reply(reply);
                prop_assert_eq!(serde_json::from_str::<Step>(&serde_json::to_string(&step).unwrap()).unwrap(), step);
            }
        }
    }

    #[test]
    fn expectations(text in damaged(vec![r#"f(a = 1, "b" in ["x"], c ~ "^a", d like [{"e": [1]}]), g; never h; valid; answer "six""#.to_owned()])) {
        if let Ok(expect) = text.parse::<Expect>() {
            prop_assert_eq!(expect.to_string().parse(), Ok(expect));
        }
    }
}
