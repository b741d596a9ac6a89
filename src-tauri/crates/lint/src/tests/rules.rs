//! Each rule against its own examples, and the docs that are made from them.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_formats::import::{Imported, import};
use toolroom_model::target::Target;
use toolroom_model::tool::Tool;

use super::judge;
use crate::rule::Group;
use crate::{Consequence, Linter, Scope, rules};

fn read(example: &str) -> Imported {
    let named =
        example.rsplit_once(" for ").and_then(|(text, target)| Some((text, Some(target.parse().ok()?))));
    let (example, target) = named.unwrap_or((example, None));
    let example = example.replace("Five thousand letters…", &"x".repeat(5000));
    let (text, copies) =
        example.split_once(" × ").map_or((&*example, 1), |(text, copies)| (text, copies.parse().unwrap()));
    let mut imported = import(text, None).unwrap();
    imported.project.targets.extend::<Option<Target>>(target);
    for id in 2..=copies {
        let first = Tool::clone(&imported.project.tools[0]);
        imported.project.tools.push(Arc::new(Tool { id, name: format!("tool_{id}"), ..first }));
    }
    imported
}

#[test]
fn each_rule_finds_its_bad_example_and_passes_its_good_one() {
    for rule in rules() {
        let found = rule
            .examples
            .map(|example| judge(&read(example)).iter().any(|finding| finding.rule == rule.name));
        assert_eq!(found, [true, false], "{}", rule.name);
        assert!(rule.group != Group::Provider || rule.source.is_some(), "{} has no source", rule.name);
    }
}

#[test]
fn each_fix_fixes_its_finding() {
    for rule in rules() {
        let imported = read(rule.examples[0]);
        for finding in judge(&imported).iter().filter(|finding| finding.rule == rule.name) {
            let kinds: HashSet<_> = finding.fixes.iter().map(|fix| fix.kind).collect();
            assert_eq!(kinds.len(), finding.fixes.len(), "two fixes of {} are of one kind", rule.name);
            for fix in &finding.fixes {
                let mut project = imported.project.clone();
                fix.apply(&mut project, finding.tool_id).unwrap();
                let left = Linter::default().lint(&project, Scope::default());
                let mut same = left
                    .iter()
                    .filter(|other| (other.rule, &other.message) == (finding.rule, &finding.message));
                assert!(same.all(|other| other.rewritten == other.dialects), "{}: {}", rule.name, fix.title);
            }
        }
    }
}

#[test]
fn the_rule_docs_are_up_to_date() {
    let mut text = "# Rules\n\nGenerated from the rules by `./x fix`. [Findings](findings.md) says how to read and use them.\n".to_owned();
    for (group, heading) in [
        (Group::Provider, "What providers refuse"),
        (Group::Target, "What hosts and MCP clients refuse or change"),
        (Group::Schema, "Mistakes in a schema"),
        (Group::Request, "Mistakes in a request"),
        (Group::Advice(Consequence::Meaning), "Advice on what the model is told"),
        (Group::Advice(Consequence::Tokens), "Advice on tokens"),
        (Group::Advice(Consequence::Style), "Advice on style"),
    ] {
        text += &format!("\n## {heading}\n");
        for rule in rules().iter().filter(|rule| rule.group == group) {
            let source = rule.source.map(|source| format!(" Source: {source}.")).unwrap_or_default();
            let [bad, good] = rule.examples;
            text += &format!(
                "\n### {}\n\n**{}.** {}{source}\n\n```js\n// Found\n{bad}\n// Fine\n{good}\n```\n",
                rule.name, rule.title, rule.reason
            );
        }
    }
    toolroom_testing::check_generated("docs/rules.md", &text);
}
