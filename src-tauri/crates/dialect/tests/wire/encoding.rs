use serde_json::{Value, json};
use toolroom_model::catalog::Dialect;
use toolroom_model::catalog::Dialect::*;
use toolroom_model::conversation::Step;
use toolroom_model::setup::{Provider, Setup, ToolChoice};
use toolroom_model::tool::Outcome;
use toolroom_project::Project;
use toolroom_testing::{calls, encode, message, results, setup, tide_project};

use toolroom_dialect::{Address, Level};

fn body(project: &Project, dialect: Dialect, steps: &[Step]) -> Value {
    serde_json::from_str(&encode(&setup(project, dialect), steps).body).unwrap()
}

fn notes(setup: &Setup, steps: &[Step], level: Level) -> Vec<String> {
    encode(setup, steps)
        .notes
        .into_iter()
        .filter(|note| note.level == level)
        .map(|note| note.message)
        .collect()
}

fn reply(dialect: Dialect, body: Value) -> Step {
    Step::Reply(toolroom_dialect::link_reply(
        toolroom_dialect::decode(dialect, &body.to_string()).unwrap(),
        &setup(&tide_project(), dialect),
        &[],
    ))
}

fn on(host: &str, project: &Project) -> Setup {
    let dialect = toolroom_model::catalog::host(host).unwrap().dialects[0];
    Setup {
        provider: Provider { dialect, host: Some(host.into()), server: None },
        ..Setup::clone(&setup(project, dialect))
    }
}

#[test]
fn a_parallel_round_with_an_error_in_each_dialect() {
    let steps = [
        message("Tides?"),
        calls(&[("a", "get_tide", r#"{"port":"A"}"#), ("b", "get_tide", "{}")]),
        results(&[("a", Outcome::Result, "high"), ("b", Outcome::Error, "no port")]),
    ];
    let skip = "skip_thought_signature_validator";
    let function = |id, arguments| json!({"id": id, "type": "function", "function": {"name": "get_tide", "arguments": arguments}});
    for (dialect, key, expected) in [
        (
            Anthropic,
            "messages",
            json!([{"role": "user", "content": "Tides?"},
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "get_tide", "input": {"port": "A"}}, {"type": "tool_use", "id": "b", "name": "get_tide", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "high"}, {"type": "tool_result", "tool_use_id": "b", "is_error": true, "content": "no port"}]}]),
        ),
        (
            OpenaiResponses,
            "input",
            json!([{"role": "user", "content": "Tides?"},
            {"type": "function_call", "call_id": "a", "name": "get_tide", "arguments": r#"{"port":"A"}"#}, {"type": "function_call", "call_id": "b", "name": "get_tide", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "high"}, {"type": "function_call_output", "call_id": "b", "output": "no port"}]),
        ),
        (
            OpenaiChat,
            "messages",
            json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Tides?"},
            {"role": "assistant", "tool_calls": [function("a", r#"{"port":"A"}"#), function("b", "{}")]},
            {"role": "tool", "tool_call_id": "a", "content": "high"}, {"role": "tool", "tool_call_id": "b", "content": "no port"}]),
        ),
        (
            GoogleInteractions,
            "input",
            json!([{"type": "user_input", "content": [{"type": "text", "text": "Tides?"}]}, {"type": "thought", "signature": skip},
            {"type": "function_call", "id": "a", "name": "get_tide", "arguments": {"port": "A"}}, {"type": "function_call", "id": "b", "name": "get_tide", "arguments": {}},
            {"type": "function_result", "call_id": "a", "name": "get_tide", "result": "high"}, {"type": "function_result", "call_id": "b", "name": "get_tide", "is_error": true, "result": "no port"}]),
        ),
        (
            GoogleGenerate,
            "contents",
            json!([{"role": "user", "parts": [{"text": "Tides?"}]},
            {"role": "model", "parts": [{"functionCall": {"id": "a", "name": "get_tide", "args": {"port": "A"}}, "thoughtSignature": skip}, {"functionCall": {"id": "b", "name": "get_tide", "args": {}}}]},
            {"role": "user", "parts": [{"functionResponse": {"id": "a", "name": "get_tide", "response": {"output": "high"}}}, {"functionResponse": {"id": "b", "name": "get_tide", "response": {"error": "no port"}}}]}]),
        ),
    ] {
        assert_eq!(body(&tide_project(), dialect, &steps)[key], expected);
        let encoded = encode(&setup(&tide_project(), dialect), &steps);
        assert_eq!(encoded.stretches().into_iter().map(|(_, text)| text).collect::<String>(), encoded.body);
    }
}

#[test]
fn tool_choice_and_one_call_take_each_dialects_shape() {
    let mut project = tide_project();
    (project.settings.tool_choice, project.settings.one_call) = (ToolChoice::Tool("get_tide".into()), true);
    for (dialect, at, expected) in [
        (
            Anthropic,
            "/tool_choice",
            json!({"type": "tool", "name": "get_tide", "disable_parallel_tool_use": true}),
        ),
        (OpenaiResponses, "/parallel_tool_calls", json!(false)),
        (OpenaiChat, "/tool_choice", json!({"type": "function", "function": {"name": "get_tide"}})),
        (
            GoogleInteractions,
            "/generation_config/tool_choice",
            json!({"allowed_tools": {"mode": "any", "tools": ["get_tide"]}}),
        ),
        (
            GoogleGenerate,
            "/toolConfig/functionCallingConfig",
            json!({"mode": "ANY", "allowedFunctionNames": ["get_tide"]}),
        ),
    ] {
        assert_eq!(body(&project, dialect, &[]).pointer(at), Some(&expected));
    }
    assert_eq!(
        notes(&setup(&project, GoogleGenerate), &[], Level::Dropped),
        ["Google generateContent cannot carry one call at a time."]
    );
}

#[test]
fn fault_bigint_argument_on_the_wire() {
    let steps =
        [calls(&[("a", "f", r#"{"ledger_id":8123456789012345679,"10":123456789012345678901234567890}"#)])];
    for dialect in Dialect::ALL {
        let text = encode(&setup(&tide_project(), dialect), &steps).body;
        assert!(
            text.find("8123456789012345679").unwrap() < text.find("123456789012345678901234567890").unwrap()
        );
    }
}

#[test]
fn fault_strict_omitted_means_on() {
    assert_eq!(body(&tide_project(), OpenaiResponses, &[])["tools"][0]["strict"], false);
}

#[test]
fn strict_on_google_is_the_validated_mode() {
    let mut project = tide_project();
    project.tool_mut(1).unwrap().options.strict = true;
    assert_eq!(body(&project, GoogleInteractions, &[])["generation_config"]["tool_choice"], "validated");
    assert_eq!(
        body(&project, GoogleGenerate, &[])["toolConfig"]["functionCallingConfig"]["mode"],
        "VALIDATED"
    );
}

#[test]
fn fault_thought_signature_dropped() {
    let part =
        json!({"functionCall": {"name": "get_tide", "args": {"port": "A"}}, "thoughtSignature": "c2lnLTE="});
    let stored = serde_json::to_string(&reply(
        GoogleGenerate,
        json!({"candidates": [{"content": {"parts": [part]}}]}),
    ))
    .unwrap();
    let steps = [serde_json::from_str(&stored).unwrap(), results(&[("call_1", Outcome::Result, "{}")])];
    let contents = &body(&tide_project(), GoogleGenerate, &steps)["contents"];
    assert_eq!(
        (&contents[0]["parts"][0], &contents[1]["parts"][0]),
        (&part, &json!({"functionResponse": {"name": "get_tide", "response": {}}}))
    );
    for other in [Anthropic, OpenaiResponses, OpenaiChat, GoogleInteractions] {
        assert!(!body(&tide_project(), other, &steps).to_string().contains("c2lnLTE="));
    }
    assert!(
        notes(&setup(&tide_project(), GoogleGenerate), &[calls(&[("a", "f", "{}")])], Level::Changed)[0]
            .contains("no thought signature")
    );
}

#[test]
fn fault_reasoning_item_dropped() {
    let output = json!([{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "b3BhcXVl"},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "get_tide", "arguments": "{}"}]);
    let steps =
        [reply(OpenaiResponses, json!({"output": output})), results(&[("c1", Outcome::Result, "high")])];
    let expected =
        json!([output[0], output[1], {"type": "function_call_output", "call_id": "c1", "output": "high"}]);
    assert_eq!(body(&tide_project(), OpenaiResponses, &steps)["input"], expected);
    assert_eq!(
        notes(&setup(&tide_project(), Anthropic), &steps, Level::Dropped),
        ["Another provider's thinking cannot travel, and is left out."]
    );
}

#[test]
fn fault_ref_inside_result_and_array_result() {
    for text in [r##"{"layout":{"$ref":"#/$defs/Shelf"}}"##, r#"[{"bay":1},{"bay":2}]"#] {
        let steps = [calls(&[("a", "f", "{}")]), results(&[("a", Outcome::Result, text)])];
        assert_eq!(
            body(&tide_project(), GoogleGenerate, &steps)["contents"][1]["parts"][0]["functionResponse"]["response"],
            json!({"output": text})
        );
    }
}

#[test]
fn fault_empty_arguments_and_odd_ids_travel_to_another_provider() {
    let call = json!({"type": "function_call", "call_id": "functions.list_rooms:0", "name": "list_rooms", "arguments": ""});
    let steps = [
        reply(OpenaiResponses, json!({"output": [call]})),
        results(&[("functions.list_rooms:0", Outcome::Result, "3")]),
    ];
    let messages = &body(&tide_project(), Anthropic, &steps)["messages"];
    assert_eq!(
        messages[0]["content"][0],
        json!({"type": "tool_use", "id": "call_0_0", "name": "list_rooms", "input": {}})
    );
    assert_eq!(messages[1]["content"][0]["tool_use_id"], "call_0_0");
}

#[test]
fn thinking_is_left_out_after_a_tool_edit_only_where_the_model_would_refuse_it() {
    let steps = [reply(
        Anthropic,
        json!({"content": [{"type": "thinking", "thinking": "", "signature": "SIG"}, {"type": "text", "text": "Hi"}]}),
    )];
    let mut project = tide_project();
    let mut sends_thinking = |model: &str, description: &str| {
        (project.model, project.tool_mut(1).unwrap().description) = (Some(model.into()), description.into());
        let kept = body(&project, Anthropic, &steps).to_string().contains("SIG");
        assert_eq!(notes(&setup(&project, Anthropic), &steps, Level::Dropped).len(), usize::from(!kept));
        kept
    };
    assert!(sends_thinking("claude-opus-5-6", "Next high tide."));
    assert!(!sends_thinking("claude-opus-5-6", "Edited."));
    assert!(sends_thinking("claude-opus-5", "Edited."));
}

#[test]
fn raw_parts_go_back_to_their_own_host_alone() {
    let Step::Reply(mut thought) =
        reply(OpenaiChat, json!({"choices": [{"message": {"content": "Hi", "reasoning": "SECRET"}}]}))
    else {
        panic!()
    };
    thought.origin = Some(on("ollama", &tide_project()).provider);
    let steps = [Step::Reply(thought)];
    assert_eq!(
        ["ollama", "openrouter"]
            .map(|host| encode(&on(host, &tide_project()), &steps).body.contains("SECRET")),
        [true, false]
    );
}

#[test]
fn a_setting_that_will_be_refused_is_marked_and_still_sent() {
    let mut project = Project { model: Some("claude-opus-5-6".into()), ..tide_project() };
    project.settings.tool_choice = ToolChoice::Any;
    assert_eq!(
        notes(&setup(&project, Anthropic), &[], Level::Refused),
        ["claude-opus-5-6 refuses a tool choice that forces a call."]
    );
    assert_eq!(body(&project, Anthropic, &[])["tool_choice"], json!({"type": "any"}));
    project
        .apply(
            &serde_json::from_value(
                json!({"type": "addProvided", "dialect": "anthropic", "id": "web_search"}),
            )
            .unwrap(),
        )
        .unwrap();
    let lost = encode(&on("bedrock", &project), &[]).notes.pop().unwrap();
    assert_eq!(
        (lost.message.as_str(), lost.tools),
        ("Claude on Bedrock does not have `web_search_20260318`.", vec!["web_search".to_owned()])
    );
}

#[test]
fn a_tool_added_in_mid_conversation_starts_hidden() {
    let steps = [message("Hi"), Step::Tools { added: vec!["get_tide".into()], removed: vec![] }];
    let claude = body(&tide_project(), Anthropic, &steps);
    assert_eq!(
        (&claude["tools"][0]["defer_loading"], &claude["messages"][1]["content"][0]["type"]),
        (&json!(true), &json!("tool_addition"))
    );
    assert_eq!(
        encode(&setup(&tide_project(), Anthropic), &steps).betas,
        ["mid-conversation-tool-changes-2026-07-01"]
    );
    let gpt = body(&tide_project(), OpenaiResponses, &steps);
    assert_eq!((&gpt["tools"], &gpt["input"][1]["tools"][0]["name"]), (&Value::Null, &json!("get_tide")));
}

#[test]
fn each_host_gets_its_own_address_and_key_header() {
    for (host, token, path, header) in [
        ("anthropic", false, "/messages", "x-api-key"),
        ("bedrock", false, "/messages", "authorization"),
        ("foundry", true, "/messages", "authorization"),
        ("vertex-claude", false, "/models/claude-opus-5:rawPredict", "authorization"),
        ("azure", false, "/responses", "api-key"),
        ("google", false, "/interactions", "x-goog-api-key"),
        ("vertex-gemini", false, "/models/gemini-4-neon:generateContent", "authorization"),
    ] {
        let setup = on(host, &tide_project());
        let endpoint = Address { provider: &setup.provider, base_url: "base/", token }
            .endpoint(&setup, &encode(&setup, &[]));
        assert_eq!((endpoint.url, endpoint.key_header.0), (format!("base{path}"), header));
    }
    assert!(
        encode(&on("vertex-claude", &tide_project()), &[])
            .body
            .starts_with("{\n  \"anthropic_version\": \"2026-10-21\",\n  \"max_tokens\"")
    );
}

#[test]
fn fault_ref_with_siblings() {
    let sent = |shade: Value, dialect, at: &str| {
        let schema = json!({"type": "object", "properties": {"shade": shade},
            "$defs": {"Shade": {"type": "string", "enum": ["chalk", "slate"]}}});
        let tool = json!({"name": "paint_wall", "input_schema": schema}).to_string();
        let project = toolroom_formats::import::import(&tool, None).unwrap().project;
        assert_eq!(notes(&setup(&project, dialect), &[], Level::Refused), [""; 0]);
        body(&project, dialect, &[]).pointer(at).unwrap()["properties"]["shade"].clone()
    };
    for (dialect, at) in [
        (GoogleGenerate, "/tools/0/functionDeclarations/0/parametersJsonSchema"),
        (GoogleInteractions, "/tools/0/parameters"),
    ] {
        assert_eq!(
            sent(json!({"$ref": "#/$defs/Shade", "title": "Shade", "type": "string"}), dialect, at),
            json!({"title": "Shade", "type": "string", "enum": ["chalk", "slate"]})
        );
        assert_eq!(
            sent(json!({"$ref": "#/$defs/Shade", "enum": ["chalk", "moss"]}), dialect, at),
            json!({"enum": ["chalk", "moss"], "anyOf": [{"$ref": "#/$defs/Shade"}]})
        );
        let described = json!({"$ref": "#/$defs/Shade", "description": "The colour."});
        assert_eq!(sent(described.clone(), dialect, at), described);
    }
}
