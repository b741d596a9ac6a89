//! What a captured request holds is counted, or is named as left out of the total.

use serde_json::{Value, json};
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};

use crate::recordings::Read;
use crate::{Count, Counter, Kind};

fn count(dialect: &str, model: &str, request: Value) -> Count {
    let record = Json::from(&json!({"dialect": dialect, "request": request}));
    Read::of(&record, model, &Models::with(&[])).unwrap().count(&mut Counter::default())
}

fn on_responses(tools: Value, later: &[Value]) -> Count {
    let input = [&[json!({"role": "user", "content": "Tide?"})][..], later].concat();
    count("openai-responses", "gpt-5.4", json!({"tools": tools, "input": input}))
}

fn function(name: &str, is_deferred: bool) -> Value {
    let port =
        json!({"type": "string", "description": "The harbour, by its full name in English. ".repeat(10)});
    json!({"type": "function", "name": name, "description": "The next high tide.", "defer_loading": is_deferred,
        "parameters": {"type": "object", "properties": {"port": port}}})
}

fn namespace(members: &[Value]) -> Value {
    json!({"type": "namespace", "name": "sea", "description": "About the sea.", "tools": members})
}

fn tool(count: &Count, name: &str) -> i64 {
    assert_eq!(count.caveat(), None);
    count
        .components
        .iter()
        .filter(|own| own.kind == Kind::Tool && &*own.name == name)
        .map(|own| own.tokens)
        .sum()
}

fn whole_function() -> i64 {
    tool(&on_responses(json!([function("tide", false)]), &[]), "tide")
}

#[test]
fn a_tool_that_is_added_later_counts_once_and_brings_a_preamble() {
    let added =
        [json!({"type": "additional_tools", "role": "developer", "tools": [function("tide", false)]})];
    for listed in [json!([]), json!([{"type": "tool_search"}, function("tide", true)])] {
        let count = on_responses(listed, &added);
        assert_eq!(tool(&count, "tide"), whole_function());
        assert!((80..130).contains(&(count.total - on_responses(json!([]), &[]).total - whole_function())));
    }
}

#[test]
fn an_added_tool_that_another_dialect_leaves_out_costs_nothing_there() {
    let input = json!([{"type": "additional_tools", "tools": [function("tide", false), namespace(&[])]}]);
    let (record, models) =
        (Json::from(&json!({"request": {"input": input}, "dialect": "openai-responses"})), Models::with(&[]));
    let mut read = Read::of(&record, "claude-opus-5", &models).unwrap();
    read.setup = read.setup.in_dialect(Dialect::Anthropic, &models);
    let count = read.count(&mut Counter::default());
    let tools = count.components.iter().filter(|own| own.kind == Kind::Tool).map(|own| &*own.name);
    assert_eq!(Vec::from_iter(tools), ["tide"]);
}

#[test]
fn a_namespace_costs_its_visible_tools_and_a_custom_tool_its_grammar() {
    let cost = |members: &[Value]| tool(&on_responses(json!([namespace(members)]), &[]), "sea");
    assert!((1..30).contains(&(cost(&[function("tide", false)]) - whole_function())));
    assert_eq!(cost(&[function("tide", true)]), cost(&[]));
    let custom = |format| {
        tool(&on_responses(json!([{"type": "custom", "name": "sql", "format": format}]), &[]), "sql")
    };
    let grammar = json!({"type": "grammar", "syntax": "lark", "definition": " rule".repeat(50)});
    assert!(custom(json!({"type": "text"})) > 5);
    assert_eq!(custom(grammar) - custom(json!({"type": "text"})), 50);
}

#[test]
fn a_hosted_search_is_billed_with_its_list_until_everything_is_found() {
    let tools = json!([{"type": "tool_search"}, function("tide", true)]);
    let before = on_responses(tools.clone(), &[]);
    assert!(tool(&before, "tool_search") > 300 && (5..15).contains(&tool(&before, "tide")));
    let output = |found| json!({"type": "tool_search_output", "execution": "server", "tools": [found]});
    let after = on_responses(tools, &[output(function("tide", true))]);
    assert_eq!((tool(&after, "tool_search"), tool(&after, "tide")), (0, whole_function()));
    let grouped = namespace(&[function("tide", true)]);
    let in_namespace = on_responses(json!([{"type": "tool_search"}, grouped]), &[output(grouped.clone())]);
    assert!(in_namespace.of(&[Kind::Result]) - after.of(&[Kind::Result]) > whole_function());
}

#[test]
fn a_clients_search_costs_its_own_definition_and_lists_nothing() {
    let search = json!({"type": "tool_search", "execution": "client", "description": " word".repeat(50)});
    let count = on_responses(json!([search, function("tide", true)]), &[]);
    assert!((50..100).contains(&tool(&count, "tool_search")) && tool(&count, "tide") == 0);
}

#[test]
fn an_async_tool_makes_the_total_a_lower_bound() {
    let mut tool = function("tide", false);
    tool["async"] = true.into();
    assert_eq!(
        on_responses(json!([tool]), &[]).caveat().unwrap(),
        "Not counted: the instructions for async tools."
    );
}

#[test]
fn a_signature_without_usage_makes_the_total_a_lower_bound() {
    let caveat = |signature: &str| {
        let contents = json!([
            {"role": "user", "parts": [{"text": "Tide?"}]},
            {"role": "model", "parts": [{"functionCall": {"name": "tide"}, "thoughtSignature": signature}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "tide", "response": {"at": 7}}}]},
        ]);
        count("google-generate", "gemini-3.5-flash", json!({"contents": contents})).caveat()
    };
    assert_eq!(caveat("AAAA").unwrap(), "Not counted: thinking that is sent back.");
    assert_eq!(caveat("skip_thought_signature_validator"), None);
}

#[test]
fn a_search_result_is_counted_and_what_reading_leaves_out_is_named() {
    let with = |part: Value| {
        let messages = json!([
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "a", "name": "find", "input": {}}}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [part]}}]},
        ]);
        let count = count("bedrock-converse", "us.amazon.nova-2-lite-v1:0", json!({"messages": messages}));
        (count.of(&[Kind::Result]), count.caveat())
    };
    let found = |cites: bool| {
        let content = json!([{"text": " tide".repeat(100)}]);
        with(
            json!({"searchResult": {"title": "Tides", "source": "almanac", "content": content, "citations": {"enabled": cites}}}),
        )
    };
    assert!(matches!(found(false), (101..115, None)));
    assert_eq!(found(true).1.unwrap(), "Not counted: the instructions for `citations` of search results.");
    assert_eq!(
        with(json!({"document": {"name": "a"}})).1.unwrap(),
        "Not counted: a part of type `document`."
    );
}
