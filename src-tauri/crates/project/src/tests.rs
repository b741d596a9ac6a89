use serde_json::Value;
use toolroom_json::{ErrorKind, Position};

use crate::Project;

/// As the first release wrote it. It is never edited, and every later version must open it whole.
const FORMAT_1: &str = include_str!("../../../../tests/fixtures/format-1/toolroom.json");

#[test]
fn a_project_in_format_1_opens_whole() {
    assert_eq!(
        Project::parse(FORMAT_1).map(|(project, notes)| (project.to_text(), notes)),
        Ok((FORMAT_1.to_owned(), Vec::new()))
    );
}

#[test]
fn targets_need_format_2() {
    let text = include_str!("../../../../tests/fixtures/format-2/targets/toolroom.json");
    let (mut project, _) = Project::parse(text).unwrap();
    assert_eq!((project.to_text().as_str(), project.targets.len()), (text, 3));
    project.targets.clear();
    assert!(project.to_text().starts_with("{\n  \"format\": 1,"));
}

#[test]
fn format_2_is_written_only_while_a_project_uses_something_new() {
    let text = include_str!("../../../../tests/fixtures/format-2/bedrock/toolroom.json");
    let (mut project, _) = Project::parse(text).unwrap();
    assert_eq!(project.to_text(), text);
    project.dialect = None;
    assert!(project.to_text().starts_with("{\n  \"format\": 1,"));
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
        Project::parse(r#"{"format": 2, "novelty": 1}"#).unwrap_err().to_string().contains("Update Toolroom")
    );
}

#[test]
#[cfg(feature = "codegen")]
fn the_schema_of_the_format_is_up_to_date() {
    let schema = schemars::schema_for!(Project).to_value();
    toolroom_testing::check_generated("docs/toolroom.schema.json", &format!("{schema:#}\n"));
    let fits = |text: &str| jsonschema::is_valid(&schema, &serde_json::from_str::<Value>(text).unwrap());
    assert!(fits(FORMAT_1) && !fits(&FORMAT_1.replace("\"breakpoint\"", "\"brakepoint\"")));
}

#[test]
fn each_newer_kind_of_check_needs_format_2() {
    let text = include_str!("../../../../tests/fixtures/format-2/checks/toolroom.json");
    let (project, _) = Project::parse(text).unwrap();
    assert_eq!(Project::parse(&project.to_text()).unwrap().0, project);
    let format_with = |checks: &[_]| {
        let text = Project { checks: checks.to_vec(), ..project.as_written() }.to_text();
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["format"].clone()
    };
    assert_eq!([&project.checks[..1], &project.checks[1..], &[]].map(format_with), [2, 2, 1]);
}
