//! Findings are few, ranked and folded, and their fixes apply together.

use serde_json::{Value, json};
use toolroom_formats::import::{Imported, import};

use super::{judge, judge_for};
use crate::{FixKind, FixesId, Linter, Scope, checklist, folded};

fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "description": format!("Reserve a place at {name}."), "input_schema": {"type": "object", "properties": properties}})
}

fn read(tools: &[Value]) -> Imported {
    import(&json!(tools).to_string(), None).unwrap()
}

fn rules_for(parameter: Value) -> Vec<&'static str> {
    judge(&read(&[tool("book", json!({"draught": parameter}))])).iter().map(|finding| finding.rule).collect()
}

#[test]
fn refusals_come_first_then_meaning_then_tokens_and_unenforced_bounds_are_one_line() {
    let bounded = json!({"boat": {"type": "string", "maxLength": 9, "default": "Tern"}});
    let mut tools: Vec<_> = (0..70).map(|n| tool(&format!("quay_{n}"), bounded.clone())).collect();
    tools.push(tool("wordy", json!({"a": {"type": "string", "description": "x".repeat(5000)}})));
    tools.push(tool("bad.name", json!({})));
    let targets = ["anthropic", "google-generate", "codex"].map(|id| id.parse().unwrap());
    let findings = judge_for(&read(&tools), &targets);
    let folds = folded(findings.iter().map(AsRef::as_ref));
    let outline: Vec<_> =
        folds.iter().map(|fold| (fold.rule.name, fold.statements().len(), fold.members.len())).collect();
    assert_eq!(
        outline,
        [
            ("tool-name", 1, 1),
            ("client-drops-descriptions", 1, 1),
            ("undescribed-parameter", 1, 70),
            ("too-many-tools", 1, 1),
            ("gemini-ignores", 1, 1),
            ("dropped-keywords", 1, 1)
        ]
    );
    assert!(folds[5].members[0].message.starts_with("Codex drops `default` and `maxLength`, in `quay_0`"));
}

#[test]
fn a_description_is_read_for_what_it_reveals() {
    for (description, expected) in [
        ("Parameter draught", Some("undescribed-parameter")),
        ("The draught parameter.", Some("undescribed-parameter")),
        ("TODO", Some("undescribed-parameter")),
        ("The draught in metres.", None),
        ("Draught field.", None),
        ("(Optional) JSON string of the sizes.", Some("json-in-string")),
        ("The sizes as JSON.", Some("json-in-string")),
        ("Where to save it, such as sizes.json.", None),
        ("Options: 'deep' (default), 'shoal' or 'dry'.", Some("enum-in-prose")),
        ("Options are:\n- 'deep' - over two metres\n- 'shoal' - less", Some("enum-in-prose")),
        ("Always `deep`. The hull is either `wood` or `steel`.", None),
        ("A file (optional - use either manifest or filename).", None),
        ("Its class (one of deep, shoal).", Some("enum-in-prose")),
        ("A size, such as 'deep' or 'shoal'.", None),
    ] {
        assert_eq!(
            rules_for(json!({"type": "string", "description": description})),
            Vec::from_iter(expected),
            "{description}"
        );
    }
}

#[test]
fn one_step_applies_every_fix_of_a_kind_in_a_tool_or_in_all() {
    let properties: Value = (0..8).map(|n| (format!("p[{n}]"), json!({"type": "string"}))).collect();
    let mut tools = [tool("north", properties.clone()), tool("south", properties)];
    tools.iter_mut().for_each(|tool| tool["strict"] = true.into());
    let (mut project, mut linter) = (read(&tools).project, Linter::default());
    for (kind, only, fixed) in
        [(FixKind::Require, Some(1), 8), (FixKind::Require, None, 8), (FixKind::Rename, None, 16)]
    {
        let findings = linter.lint(&project, Scope::default());
        let mut fixes =
            findings.iter().flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)));
        let (finding, fix) = fixes.find(|(_, fix)| fix.kind == kind).unwrap();
        assert_eq!(linter.fix_alike(&mut project, &FixesId::like(finding, fix, only)).len(), fixed);
    }
    assert_eq!(project.tools[1].schema["required"].as_array().unwrap().len(), 8);
    assert_eq!(project.tools[1].schema["properties"]["p_7"], json!({"type": ["string", "null"]}));
}

#[test]
fn the_checklist_is_no_finding_and_keeps_the_silence_of_the_rules_that_it_replaced() {
    let mut imported =
        read(&[tool("hset", json!({"filePath": {"type": "string", "description": "Where to save it."}}))]);
    assert!(judge(&imported).is_empty());
    imported.project.silenced = vec!["when-to-use".into(), "a-rule-that-is-gone".into()];
    let points = checklist(&imported.project, &imported.project.tools[0]);
    assert_eq!(
        points.iter().map(|point| (point.name, point.met)).collect::<Vec<_>>(),
        [("name-style", false), ("nothing-required", false)]
    );
}
