//! What the providers' SDKs and error messages demand beyond the shape of a request.

use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_model::catalog::Dialect::*;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Step, Stop, ToolResult};
use toolroom_model::request::Request;
use toolroom_model::setup::{Thinking, ToolChoice};
use toolroom_model::tool::{Answer, Image, Outcome};
use toolroom_project::Project;
use toolroom_testing::{calls, encode, message, results, setup, shared, tide_project};
use toolroom_tokens::Reported;

use toolroom_dialect::Level;

fn body(project: &Project, dialect: Dialect, steps: &[Step]) -> Value {
    serde_json::from_str(&encode(&setup(project, dialect), steps).body).unwrap()
}

fn refusals(project: &Project, dialect: Dialect) -> Vec<String> {
    let notes = encode(&setup(project, dialect), &[]).notes;
    notes.into_iter().filter(|note| note.level == Level::Refused).map(|note| note.message).collect()
}

fn reply(dialect: Dialect, body: Value) -> Step {
    Step::Reply(toolroom_dialect::decode(dialect, &body.to_string()).unwrap())
}

/// The tide tool beside one of a provider's own.
fn beside(tool: Value, dialect: Dialect) -> Project {
    let mut project = tide_project();
    project
        .absorb(&import(&json!([tool]).to_string(), Some(dialect)).unwrap().project, Default::default())
        .unwrap();
    project
}

#[test]
fn an_error_for_claude_is_never_empty_and_holds_no_image() {
    let images = vec![Image { media_type: "image/png".into(), data: "AAAA".into() }];
    let failed =
        ToolResult { call: "a".into(), answer: Answer { images, ..Answer::plain(Outcome::Error, " ") } };
    let fine = ToolResult { call: "b".into(), answer: Answer::plain(Outcome::Result, "Six") };
    let steps = [calls(&[("a", "f", "{}"), ("b", "f", "{}")]), Step::Results { results: vec![failed, fine] }];
    assert_eq!(
        body(&tide_project(), Anthropic, &steps)["messages"][1]["content"],
        json!([
            {"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": "The call failed."},
            {"type": "tool_result", "tool_use_id": "b", "content": "Six"},
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        ])
    );
    assert_eq!(encode(&setup(&tide_project(), Anthropic), &steps).notes.len(), 2);
}

#[test]
fn no_server_tool_goes_to_anthropics_count_endpoint() {
    let mut project = beside(json!({"type": "web_search_20260318", "name": "web_search"}), Anthropic);
    let probes = |project: &Project| {
        Reported::default()
            .probes(&Request { setup: &setup(project, Anthropic), steps: &shared(&[message("Hi")]) })
    };
    let bodies: Vec<_> = probes(&project).unwrap().into_iter().map(|probe| probe.counting.body).collect();
    assert!(bodies.iter().any(|body| body.contains("get_tide")) && !bodies.concat().contains("web_search"));
    project.tools.remove(0);
    assert!(probes(&project).err().unwrap().to_string().contains("no server tool, such as `web_search`"));
}

#[test]
fn the_providers_own_further_requests_are_counted_and_priced() {
    let iteration =
        |kind: &str, input: u32| json!({"type": kind, "input_tokens": input, "output_tokens": 10});
    let iterations =
        [iteration("message", 100), iteration("compaction", 600), iteration("advisor_message", 300)];
    for (dialect, body, extra_output) in [
        (Anthropic, json!({"content": [], "usage": {"input_tokens": 100, "iterations": iterations}}), 20),
        (
            GoogleGenerate,
            json!({"usageMetadata": {"promptTokenCount": 100, "toolUsePromptTokenCount": 900}}),
            0,
        ),
        (
            GoogleInteractions,
            json!({"steps": [], "usage": {"total_input_tokens": 100, "total_tool_use_tokens": 900}}),
            0,
        ),
    ] {
        let usage = toolroom_dialect::decode(dialect, &body.to_string()).unwrap().usage.unwrap();
        assert_eq!((usage.input, usage.extra_input, usage.extra_output), (100, 900, extra_output));
        let cost = usage.cost(Models::with(&[]).find("claude-haiku-4-5").unwrap()).unwrap();
        let advised = usage.advisor.map(|advisor| (advisor.input, advisor.output));
        let expected = if dialect == Anthropic { (750.0, Some((300, 10))) } else { (1000.0, None) };
        assert_eq!(((cost * 1e6).round(), advised), expected);
    }
}

#[test]
fn a_reply_that_the_server_timed_out_or_paused_is_not_done() {
    let stop = |reason: &str| {
        toolroom_dialect::decode(Anthropic, &json!({"content": [], "stop_reason": reason}).to_string())
            .unwrap()
            .stop
    };
    assert_eq!([stop("server_timeout"), stop("compaction")], [Stop::Failed, Stop::Paused]);
}

#[test]
fn each_dialects_default_model_takes_tools() {
    for dialect in Dialect::ALL {
        assert_eq!(refusals(&tide_project(), dialect), [""; 0]);
    }
}

#[test]
fn a_breakpoint_goes_only_to_gpt_5_6_and_later() {
    let is_sent = |model: &str| {
        let mut project = Project { model: Some(model.into()), ..tide_project() };
        project.settings.cache_system = true;
        body(&project, OpenaiResponses, &[]).to_string().contains("prompt_cache_breakpoint")
    };
    assert_eq!(["gpt-4o", "o3", "gpt-5", "gpt-5.5-pro"].map(is_sent), [false; 4]);
    assert_eq!(["gpt-5.6-sol", "gpt-6-luna"].map(is_sent), [true; 2]);
}

#[test]
fn a_forced_mcp_tool_names_its_server() {
    let mut project = beside(json!({"type": "mcp", "server_label": "docs"}), OpenaiResponses);
    project.settings.tool_choice = ToolChoice::Tool(project.tools[1].name.clone());
    assert_eq!(
        body(&project, OpenaiResponses, &[])["tool_choice"],
        json!({"type": "mcp", "server_label": "docs"})
    );
}

#[test]
fn a_result_acknowledges_safety_checks_and_a_decline_does_not() {
    let checks = json!([{"id": "sc_1", "code": "malicious_instructions"}]);
    let call = json!({"type": "computer_call", "call_id": "c", "pending_safety_checks": checks});
    let acknowledged = |outcome| {
        let steps = [reply(OpenaiResponses, json!({"output": [call]})), results(&[("c", outcome, "")])];
        body(&tide_project(), OpenaiResponses, &steps)["input"][1]["acknowledged_safety_checks"].clone()
    };
    assert_eq!([Outcome::Result, Outcome::Decline].map(acknowledged), [checks.clone(), Value::Null]);
}

#[test]
fn googles_own_tools_beside_functions_ask_for_their_calls_back() {
    let mut project = beside(json!({"googleSearch": {}}), GoogleGenerate);
    assert_eq!(
        body(&project, GoogleGenerate, &[])["toolConfig"],
        json!({"includeServerSideToolInvocations": true})
    );
    project.tools.remove(0);
    assert_eq!(body(&project, GoogleGenerate, &[]).get("toolConfig"), None);
}

#[test]
fn a_continuation_is_the_original_request_with_the_latest_token() {
    let paused = |token: &str| {
        let candidate = json!({"content": {"parts": [{"text": "High "}]}, "finishReason": "CONTINUATION", "continuationToken": token});
        reply(GoogleGenerate, json!({"candidates": [candidate]}))
    };
    let mut expected = body(&tide_project(), GoogleGenerate, &[message("Tide?")]);
    expected["continuationToken"] = "second".into();
    assert_eq!(
        body(&tide_project(), GoogleGenerate, &[message("Tide?"), paused("first"), paused("second")]),
        expected
    );
}

#[test]
fn efforts_and_thinking_modes_are_judged_by_model() {
    let refused = |model: &str, effort: Option<&str>, thinking| {
        let mut project = Project { model: Some(model.into()), ..tide_project() };
        (project.settings.effort, project.settings.thinking) = (effort.map(str::to_owned), thinking);
        refusals(&project, Dialect::for_model(model)).concat()
    };
    assert_eq!(
        refused("gpt-6.2-sol", Some("none"), None),
        "gpt-6.2-sol has no effort `none`; it has low, medium, high, xhigh, max."
    );
    assert_eq!(refused("gpt-6-sol", Some("none"), None), "");
    let budget = Some(Thinking::Budget(2048));
    assert_eq!(
        refused("claude-opus-4-7", None, budget),
        "claude-opus-4-7 does not take the thinking mode `budget`."
    );
    assert_eq!(refused("claude-opus-4-6", None, budget), "");
}
