use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_model::catalog::Dialect::BedrockConverse;
use toolroom_model::conversation::{Step, Stop, Usage};
use toolroom_model::request::Request;
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::Outcome;
use toolroom_project::Project;
use toolroom_testing::{calls, encode, message, results, setup, shared, tide_project};

use toolroom_dialect::{Address, Level, Stream};

fn body(project: &Project, steps: &[Step]) -> Value {
    serde_json::from_str(&encode(&setup(project, BedrockConverse), steps).body).unwrap()
}

#[test]
fn a_request_comes_back_from_an_import_as_it_was() {
    let breakpoint = json!({"cachePoint": {"type": "default"}});
    let schema = json!({"type": "object", "properties": {}, "additionalProperties": false});
    let image = json!({"image": {"format": "png", "source": {"bytes": "AAAA"}}});
    let request = json!({
        "inferenceConfig": {"maxTokens": 2000},
        "additionalModelRequestFields": {"thinking": {"type": "enabled", "budget_tokens": 1024}},
        "outputConfig": {"effort": "low", "textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"name": "tide", "schema": schema.to_string()}}}},
        "system": [{"text": "Be brief."}, breakpoint],
        "toolConfig": {
            "tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": schema}, "strict": true}}, breakpoint, {"systemTool": {"name": "nova_grounding"}}],
            "toolChoice": {"tool": {"name": "f"}},
        },
        "messages": [
            {"role": "user", "content": [{"text": "Tides?"}]},
            {"role": "assistant", "content": [
                {"reasoningContent": {"reasoningText": {"text": "Look.", "signature": "c2ln"}}},
                {"toolUse": {"toolUseId": "a", "name": "f", "input": {}}},
                {"toolUse": {"toolUseId": "b", "name": "f", "input": {}}},
            ]},
            {"role": "user", "content": [
                {"toolResult": {"toolUseId": "a", "content": [{"text": "Six."}, image]}},
                {"toolResult": {"toolUseId": "b", "content": [{"text": "No port."}], "status": "error"}},
                {"text": "And tomorrow?"},
                breakpoint,
            ]},
        ],
    });
    let imported = import(&request.to_string(), None).unwrap();
    assert_eq!((imported.project.dialect, imported.notes), (Some(BedrockConverse), vec![]));
    assert_eq!(body(&imported.project, &imported.steps), request);
}

#[test]
fn a_stream_gives_the_reply_that_a_plain_body_does() {
    let delta = |index: u32, delta: Value| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta, "p": "abc"}});
    let usage = json!({"inputTokens": 12, "outputTokens": 57, "cacheReadInputTokens": 1000, "cacheWriteInputTokens": 200});
    let events = [
        json!({"messageStart": {"role": "assistant"}}),
        delta(0, json!({"reasoningContent": {"text": "Look "}})),
        delta(0, json!({"reasoningContent": {"text": "it up."}})),
        delta(0, json!({"reasoningContent": {"signature": "c2ln"}})),
        delta(1, json!({"text": "One "})),
        delta(1, json!({"text": "moment."})),
        json!({"contentBlockStart": {"contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "a", "name": "f"}}}}),
        delta(2, json!({"toolUse": {"input": "{\"port\""}})),
        delta(2, json!({"toolUse": {"input": ":\"Hull\"}"}})),
        json!({"messageStop": {"stopReason": "tool_use"}}),
        json!({"metadata": {"usage": usage}}),
    ];
    let content = json!([
        {"reasoningContent": {"reasoningText": {"text": "Look it up.", "signature": "c2ln"}}},
        {"text": "One moment."},
        {"toolUse": {"toolUseId": "a", "name": "f", "input": {"port": "Hull"}}},
    ]);
    let plain =
        json!({"output": {"message": {"content": content}}, "stopReason": "tool_use", "usage": usage});
    let mut stream = Stream::new(BedrockConverse);
    for event in &events {
        assert_eq!(stream.finish().is_ok(), event.get("metadata").is_some());
        stream.push(&event.to_string()).unwrap();
    }
    let reply = stream.finish().unwrap();
    assert_eq!(reply, toolroom_dialect::decode(BedrockConverse, &plain.to_string()).unwrap());
    assert_eq!(reply.stop, Stop::Calls);
    assert_eq!(
        reply.usage,
        Some(Usage { input: 1212, cached: 1000, written: 200, output: 57, ..Usage::default() })
    );
    assert_eq!(body(&tide_project(), &[Step::Reply(reply)])["messages"][0]["content"], content);
}

#[test]
fn each_stop_reason_of_the_service_model_is_known() {
    for (stop, reasons) in [
        (Stop::Done, ["end_turn", "stop_sequence"]),
        (Stop::CutOff, ["max_tokens", "model_context_window_exceeded"]),
        (Stop::Refused, ["guardrail_intervened", "content_filtered"]),
        (Stop::Failed, ["malformed_model_output", "malformed_tool_use"]),
    ] {
        for reason in reasons {
            assert_eq!(
                toolroom_dialect::decode(BedrockConverse, &json!({"stopReason": reason}).to_string())
                    .unwrap()
                    .stop,
                stop
            );
        }
    }
}

#[test]
fn what_bedrock_lacks_or_refuses_is_noted() {
    let notes = |project: &Project, steps: &[Step]| -> Vec<_> {
        let notes = encode(&setup(project, BedrockConverse), steps).notes;
        notes.into_iter().map(|note| (note.level, note.message)).collect()
    };
    let round = [calls(&[("a", "get_tide", "{}")]), results(&[("a", Outcome::Error, " ")])];
    assert_eq!(
        notes(&Project::default(), &round),
        [
            (Level::Refused, "Bedrock refuses calls and results in a request that has no tools.".to_owned()),
            (
                Level::Changed,
                "An error without text would be refused, so it is sent as “The call failed.”".to_owned()
            ),
        ]
    );
    let mut project = tide_project();
    project.settings.tool_choice = ToolChoice::None;
    assert_eq!(notes(&project, &[])[0].0, Level::Dropped);
    assert_eq!(body(&project, &[])["toolConfig"].get("toolChoice"), None);
}

#[test]
fn the_model_is_one_segment_of_the_path() {
    let model = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.amazon.nova-pro-v1:0";
    let setup = setup(&Project { model: Some(model.into()), ..tide_project() }, BedrockConverse);
    let endpoint = Address { provider: &setup.provider, base_url: "", token: false }
        .endpoint(&setup, &encode(&setup, &[]));
    assert_eq!(endpoint.url.matches('/').count(), 3);
    assert_eq!(endpoint.key_header, ("authorization", "Bearer "));
    assert_eq!(
        toolroom_dialect::dialect_of_url(&endpoint.url),
        (Some(BedrockConverse), Some(model.to_owned()))
    );
}

#[test]
fn a_count_names_the_model_without_its_region() {
    let mut project = Project { model: Some("us.anthropic.claude-opus-5".into()), ..tide_project() };
    project.settings.output_limit = Some(100);
    let counting = toolroom_lint::counting(&Request {
        setup: &setup(&project, BedrockConverse),
        steps: &shared(&[message("Hi")]),
    })
    .unwrap();
    assert_eq!(counting.path, "/model/anthropic.claude-opus-5/count-tokens");
    let counted: Value = serde_json::from_str(&counting.body).unwrap();
    let fields: Vec<_> = counted["input"]["converse"].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["system", "toolConfig", "messages"]);
}
