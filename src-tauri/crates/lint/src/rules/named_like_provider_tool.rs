use toolroom_model::catalog;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "named-like-provider-tool",
    group: Group::Advice(Consequence::Style),
    title: "Named like a provider's own tool",
    reason: "The model was trained on the provider's tool of that name, and may call yours with that one's \
        arguments. Use the provider's, or another name.",
    source: None,
    examples: [
        r#"{name: "bash", input_schema: {type: "object", properties: {}}}"#,
        r#"{name: "run_script", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let name = &subject.tool.name;
    if let Some(offer) = catalog::gallery()
        .iter()
        .find(|offer| offer.definition["name"] == *name || offer.definition["type"] == *name)
    {
        report.advice(None, format!("{} has a tool of its own named `{name}`", offer.dialect));
    }
}
