use rustc_hash::FxHashMap;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "overlapping-tools",
    group: Group::Advice(Consequence::Meaning),
    title: "Two tools that overlap",
    reason: "If you cannot say which one a question needs, neither can the model. Merge them, or say how they \
        differ.",
    source: None,
    examples: [
        r#"[{name: "get_user", description: "Get information about a user.", input_schema: {type: "object", properties: {}}}, {name: "lookup_customer", description: "Look up a customer's information.", input_schema: {type: "object", properties: {}}}]"#,
        r#"[{name: "get_user", description: "Get information about a user.", input_schema: {type: "object", properties: {}}}, {name: "list_orders", description: "List a user's orders.", input_schema: {type: "object", properties: {}}}]"#,
    ],
    check: Check::Set(check),
};

/// Finds tools whose names or descriptions are the same once synonyms are merged. It compares hashes, so that
/// it need not compare every pair.
fn check(set: &Set, report: &mut Report) {
    let (mut by_name, mut by_description) = (FxHashMap::default(), FxHashMap::default());
    for &(tool, summary) in set.tools.iter().filter(|(tool, _)| tool.provided.is_none()) {
        let named: &Tool = by_name.entry(&summary.name).or_insert(tool);
        let described: &Tool = by_description.entry(&summary.description).or_insert(tool);
        // `get_issue` and `get_issues` are different tools, although their key words are the same.
        let plural = |tool: &Tool| words(&tool.name).iter().filter(|word| word.ends_with('s')).count();
        let (other, how) = match () {
            () if named.id != tool.id && summary.name.is_some() && plural(named) == plural(tool) => {
                (named, "names that mean the same")
            }
            () if described.id != tool.id
                && summary.description.is_some()
                && plural(described) == plural(tool) =>
            {
                (described, "descriptions that say the same")
            }
            () => continue,
        };
        if let Some(mut report) = report.about(tool) {
            report.advice(None, format!("It and `{}` have {how}", other.name)).with_other_tool(other);
        }
    }
}
