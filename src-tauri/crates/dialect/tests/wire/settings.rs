//! Sampling, extra fields, allowed tools and the one-hour cache, from an import to the body.

use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_model::catalog::Dialect::*;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::request::Request;
use toolroom_model::setup::{HourCache, ToolChoice};
use toolroom_project::Project;
use toolroom_testing::{encode, message, setup, shared, tide_project};

fn body(project: &Project, dialect: Dialect) -> Value {
    serde_json::from_str(&encode(&setup(project, dialect), &[message("Hi")]).body).unwrap()
}

fn notes(project: &Project, dialect: Dialect) -> String {
    encode(&setup(project, dialect), &[]).notes.into_iter().map(|note| note.message).collect()
}

fn edit(project: &mut Project, edit: Value) -> Result<(), String> {
    project.apply(&serde_json::from_value(edit).unwrap()).map(drop).map_err(|why| why.to_string())
}

#[test]
fn sampling_travels_to_every_dialect_and_comes_back() {
    let mut project = tide_project();
    edit(&mut project, json!({"type": "setSampling", "parameter": "temperature", "text": " 0.2 "})).unwrap();
    edit(&mut project, json!({"type": "setSampling", "parameter": "topP", "text": "0.9"})).unwrap();
    for text in ["NaN", "-1", "1,5", "3"] {
        assert!(
            edit(&mut project, json!({"type": "setSampling", "parameter": "temperature", "text": text}))
                .is_err()
        );
    }
    for dialect in Dialect::ALL {
        let read = import(&body(&project, dialect).to_string(), None).unwrap().project.settings;
        assert_eq!(
            (read.temperature, read.top_p, read.extra_fields.len()),
            (Some(0.2), Some(0.9), 0),
            "{dialect}"
        );
    }
    assert!(notes(&project, Anthropic).contains("takes neither `temperature` nor `top_p`"));
    let counted = toolroom_lint::counting(&Request {
        setup: &setup(&project, Anthropic),
        steps: &shared(&[message("Hi")]),
    });
    assert!(!counted.unwrap().body.contains("temperature"));
}

#[test]
fn unknown_fields_go_back_to_their_own_dialect_alone() {
    for (dialect, at) in [
        (Anthropic, ""),
        (OpenaiChat, ""),
        (OpenaiResponses, "/reasoning"),
        (GoogleInteractions, "/generation_config"),
        (GoogleGenerate, "/generationConfig/thinkingConfig"),
        (BedrockConverse, "/inferenceConfig"),
    ] {
        let mut project = tide_project();
        (project.settings.effort, project.settings.output_limit) = (Some("low".into()), Some(100));
        let mut request = body(&project, dialect);
        request.pointer_mut(at).unwrap()["novelty"] =
            json!({"10": 8_123_456_789_012_345_679_u64, "2": [null]});
        let imported = import(&request.to_string(), None).unwrap();
        assert_eq!((body(&imported.project, dialect), imported.notes), (request, vec![]));
        let other = if dialect == OpenaiChat { OpenaiResponses } else { OpenaiChat };
        assert!(!body(&imported.project, other).to_string().contains("novelty"));
        assert!(
            notes(&imported.project, other).contains(&format!("Extra fields for {dialect} are left out"))
        );
    }
}

#[test]
fn secrets_and_stored_state_are_left_out_with_a_note() {
    let server = json!({"type": "url", "name": "docs", "authorization_token": "PLANTED"});
    let request = json!({"system": "", "messages": [], "container": "PLANTED", "mcp_servers": [server], "extra_headers": {"x": "PLANTED"}});
    let imported = import(&request.to_string(), None).unwrap();
    assert!(!imported.project.to_text().contains("PLANTED"));
    assert_eq!(body(&imported.project, Anthropic)["mcp_servers"], json!([{"type": "url", "name": "docs"}]));
    let notes = imported.notes.concat();
    assert!(
        ["`container`, which", "`authorization_token`, since", "`extra_headers`"]
            .iter()
            .all(|part| notes.contains(part)),
        "{notes}"
    );
}

#[test]
fn who_made_a_request_and_its_thread_go_out_with_no_later_one() {
    for (dialect, fields) in [
        (Anthropic, &["metadata", "thread", "diagnostics"][..]),
        (OpenaiChat, &["user", "metadata", "safety_identifier", "prompt_cache_key", "session_id"]),
        (OpenaiResponses, &["user", "metadata", "client_metadata", "conversation"]),
        (GoogleGenerate, &["labels"]),
        (BedrockConverse, &["requestMetadata"]),
    ] {
        let plain = body(&tide_project(), dialect);
        let mut request = plain.clone();
        fields.iter().for_each(|field| request[field] = json!({"id": "PLANTED"}));
        let imported = import(&request.to_string(), Some(dialect)).unwrap();
        assert_eq!(body(&imported.project, dialect), plain);
        assert!(!imported.project.to_text().contains("PLANTED"));
        assert!(fields.iter().all(|field| imported.notes.concat().contains(&format!("`{field}`"))));
    }
}

#[test]
fn typed_fields_are_checked_and_never_replace_what_toolroom_writes() {
    let mut project = tide_project();
    let mut set = |text: &str| {
        edit(&mut project, json!({"type": "setExtraFields", "dialect": "openai-chat", "text": text}))
    };
    assert!(set("[1]").unwrap_err().starts_with("Write the fields as a JSON object"));
    assert!(set("{provider: {api_key: 'x'}}").unwrap_err().starts_with("`api_key` holds a secret"));
    set("{seed: 7, max_tokens: 5, model: 'other', messages: []}").unwrap();
    let sent = body(&project, OpenaiChat);
    assert_eq!((&sent["seed"], &sent["model"]), (&json!(7), &body(&tide_project(), OpenaiChat)["model"]));
    assert_eq!(sent.as_object().unwrap().keys().next_back().unwrap(), "messages");
    assert_eq!(notes(&project, OpenaiChat).matches("Toolroom writes that itself").count(), 2);
}

#[test]
fn allowed_tools_follow_a_rename_and_come_back_from_each_dialect_that_has_them() {
    let mut project = import("[{name: 'a'}, {name: 'b'}, {name: 'c'}]", None).unwrap().project;
    project.settings.allowed_tools = vec!["a".into(), "c".into()];
    edit(&mut project, json!({"type": "tool", "tool": 3, "edit": {"type": "rename", "name": "d"}})).unwrap();
    for choice in [ToolChoice::Auto, ToolChoice::Any] {
        project.settings.tool_choice = choice;
        for dialect in [OpenaiResponses, OpenaiChat, GoogleInteractions, GoogleGenerate] {
            let read = import(&body(&project, dialect).to_string(), None).unwrap().project;
            assert_eq!((read.tools.len(), &read.settings), (3, &project.settings), "{dialect}");
        }
    }
    let tools = ["a", "d"].map(|name| json!({"type": "function", "name": name}));
    assert_eq!(
        body(&project, OpenaiResponses)["tool_choice"],
        json!({"type": "allowed_tools", "mode": "required", "tools": tools})
    );
    assert!(notes(&project, Anthropic).contains("cannot carry a list of allowed tools"));
}

#[test]
fn the_one_hour_cache_is_sent_read_back_and_priced() {
    let mut project = tide_project();
    (project.settings.cache_system, project.settings.cache_history) = (true, true);
    project.tool_mut(1).unwrap().options.cache = true;
    for (hour_cache, count) in [(None, 0), (Some(HourCache::Prefix), 2), (Some(HourCache::All), 3)] {
        project.settings.hour_cache = hour_cache;
        for dialect in [Anthropic, BedrockConverse] {
            let sent = body(&project, dialect).to_string();
            assert_eq!(sent.matches(r#""ttl":"1h""#).count(), count);
            assert_eq!(import(&sent, None).unwrap().project.settings.hour_cache, hour_cache);
        }
    }
    let usage =
        json!({"cache_creation_input_tokens": 3000, "cache_creation": {"ephemeral_1h_input_tokens": 1000}});
    let usage = toolroom_dialect::decode(Anthropic, &json!({"content": [], "usage": usage}).to_string())
        .unwrap()
        .usage
        .unwrap();
    assert_eq!(usage.cost(Models::with(&[]).find("claude-haiku-4-5").unwrap()), Some(0.0045));
}
