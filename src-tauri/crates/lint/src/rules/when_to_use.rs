use rustc_hash::FxHashMap;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "when-to-use",
    group: Group::Advice,
    title: "It does not say when to use it, or when not to",
    reason: "A model picks the wrong tool most often where it can both search for a thing and get or list it. \
        Say when each is right. A tool that destroys something should say when not to use it.",
    source: None,
    examples: [
        r#"[{name: "get_parcel", description: "The status of a parcel.", input_schema: {type: "object", properties: {}}}, {name: "search_parcels", description: "Parcels that match some words.", input_schema: {type: "object", properties: {}}}]"#,
        r#"[{name: "get_parcel", description: "The status of a parcel. Use it when you have its number.", input_schema: {type: "object", properties: {}}}, {name: "search_parcels", description: "Parcels that match some words. Use it when the number is unknown.", input_schema: {type: "object", properties: {}}}]"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let mut first = FxHashMap::default();
    for (tool, summary) in set.tools.iter().filter(|(_, summary)| summary.nouns.is_some()) {
        first.entry((summary.nouns, summary.searches)).or_insert(&tool.name);
    }
    for (tool, summary) in set.tools.iter().filter(|(tool, _)| tool.provided.is_none()) {
        let message = match (summary.guidance, first.get(&(summary.nouns, !summary.searches))) {
            (Some((_, false)), _) if summary.is_destructive => {
                "It destroys something, and nothing says when not to use it".to_owned()
            }
            (Some((false, false)), Some(other)) if !tool.description.contains(*other) => {
                format!("Nothing says when to use this and not `{other}`")
            }
            _ => continue,
        };
        if let Some(mut report) = report.about(tool) {
            report.advice(None, message);
        }
    }
}
