//! Images in a user's message, and system messages and tools in mid-conversation, from the body and back.

use toolroom_formats::import::import;
use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::catalog::Dialect::*;
use toolroom_model::conversation::Step;
use toolroom_model::tool::Image;
use toolroom_testing::{encode, message, setup, tide_project};

use toolroom_dialect::Level;

fn with_image(text: &str) -> Step {
    Step::Message {
        text: text.into(),
        images: vec![Image { media_type: "image/png".to_owned(), data: "AAAA".into() }],
    }
}

fn read_back(steps: &[Step], dialect: Dialect) -> Vec<Step> {
    import(&encode(&setup(&tide_project(), dialect), steps).body, Some(dialect)).unwrap().steps
}

#[test]
fn an_image_in_a_message_travels_to_every_dialect_and_comes_back() {
    for dialect in Dialect::ALL {
        for steps in [[with_image("What is this?")], [with_image("")]] {
            assert_eq!(read_back(&steps, dialect), steps, "{dialect}");
        }
    }
}

#[test]
fn what_reading_changes_about_an_image_is_noted() {
    let body = r#"{"messages": [{"role": "user", "content": [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA", "detail": "low"}},
        {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}},
        {"type": "text", "text": "And this?"}]}]}"#;
    let imported = import(body, Some(OpenaiChat)).unwrap();
    assert_eq!(imported.steps, [with_image("And this?")]);
    for words in ["now follows that text", "`detail`", "`image_url`"] {
        assert!(imported.notes.iter().any(|note| note.contains(words)), "{words} in {:?}", imported.notes);
    }
}

#[test]
fn a_later_system_message_travels_where_it_can_and_is_noted_elsewhere() {
    let steps = [message("Tide?"), Step::System { text: "Be brief.".into() }];
    for dialect in Dialect::ALL {
        let notes = encode(&setup(&tide_project(), dialect), &steps).notes;
        let is_dropped =
            notes.iter().any(|note| note.level == Level::Dropped && note.message.contains("system message"));
        assert_eq!(
            is_dropped,
            matches!(dialect, GoogleGenerate | GoogleInteractions | BedrockConverse),
            "{dialect}"
        );
        assert_eq!(read_back(&steps, dialect), steps[..2 - usize::from(is_dropped)], "{dialect}");
    }
}

#[test]
fn tools_that_responses_adds_in_its_history_are_read_and_go_back_in_their_place() {
    let tools = r#"[{"type": "function", "name": "tide", "parameters": {"type": "object", "properties": {}}, "strict": false},
        {"type": "namespace", "name": "sea", "description": "Waves.", "tools": []}]"#;
    let input = format!(
        r#"[{{"type": "additional_tools", "role": "developer", "tools": {tools}}}, {{"role": "user", "content": "Hi"}}]"#
    );
    let imported = import(&format!(r#"{{"model": "gpt-5.4", "input": {input}}}"#), None).unwrap();
    assert_eq!((imported.project.tools.len(), imported.notes), (2, Vec::new()));
    let body = encode(&setup(&imported.project, Dialect::OpenaiResponses), &imported.steps).body;
    let body = Json::parse(&body).unwrap();
    assert_eq!((&body["input"], body.has("tools")), (&Json::parse(&input).unwrap(), false));
}
