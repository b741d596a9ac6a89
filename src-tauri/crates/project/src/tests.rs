use serde_json::Value;
use toolroom_json::{ErrorKind, Position};

use crate::Project;

/// As the first release wrote it. It is never edited, and every later version must open it whole.
const FORMAT_1: &str = include_str!("../../../../tests/fixtures/format-1/toolroom.json");
const FORMAT_3: &str = include_str!("../../../../tests/fixtures/format-3/project/toolroom.json");

#[test]
fn a_project_in_any_format_opens_whole_and_is_written_in_the_current_one() {
    for (format, text) in [
        (1, FORMAT_1),
        (2, include_str!("../../../../tests/fixtures/format-2/targets/toolroom.json")),
        (2, include_str!("../../../../tests/fixtures/format-2/bedrock/toolroom.json")),
        (2, include_str!("../../../../tests/fixtures/format-2/settings/toolroom.json")),
        (3, FORMAT_3),
    ] {
        let (project, notes) = Project::parse(text).unwrap();
        assert_eq!(project.to_text(), text.replace(&format!(r#""format": {format}"#), r#""format": 3"#));
        assert_eq!(notes, [""; 0]);
    }
    assert!(Project::default().to_text().starts_with("{\n  \"format\": 3,"));
}

#[test]
fn a_refusal_has_a_kind_and_a_position() {
    let refused = |text: &str| Project::parse(text).unwrap_err();
    assert_eq!(refused(r#"{"format": 99}"#).kind, ErrorKind::NewerFormat);
    assert_eq!(refused(&"[".repeat(1000)).kind, ErrorKind::OverLimit);
    let broken = refused("{\n  \"format\": ?}").within("toolroom.json");
    assert_eq!(broken.position, Some(Position { line: 2, column: Some(13) }));
    assert_eq!(broken.to_string(), "toolroom.json: Unexpected `?` at line 2, column 13");
}

#[test]
fn a_newer_format_is_refused() {
    assert!(
        Project::parse(r#"{"format": 3, "novelty": 1}"#).unwrap_err().to_string().contains("Update Toolroom")
    );
}

#[test]
#[cfg(feature = "codegen")]
fn the_schema_of_the_format_is_up_to_date() {
    let schema = schemars::schema_for!(Project).to_value();
    toolroom_testing::check_generated("docs/toolroom.schema.json", &format!("{schema:#}\n"));
    let fits = |text: &str| jsonschema::is_valid(&schema, &serde_json::from_str::<Value>(text).unwrap());
    assert!(fits(FORMAT_1) && fits(FORMAT_3) && !fits(&FORMAT_1.replace("\"breakpoint\"", "\"brakepoint\"")));
}

#[test]
fn the_checks_of_format_2_open_whole() {
    let text = include_str!("../../../../tests/fixtures/format-2/checks/toolroom.json");
    let (project, _) = Project::parse(text).unwrap();
    assert_eq!(Project::parse(&project.to_text()).unwrap().0, project);
    assert_eq!(
        project.checks.len(),
        serde_json::from_str::<Value>(text).unwrap()["checks"].as_array().unwrap().len()
    );
}
