use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "nothing-required",
    group: Group::Advice,
    title: "Nothing is required",
    reason: "The model may then call it with `{}`. Require what the tool cannot work without.",
    source: None,
    examples: [
        r#"{name: "cancel_order", input_schema: {type: "object", properties: {order_id: {type: "string"}}}}"#,
        r#"{name: "cancel_order", input_schema: {type: "object", properties: {order_id: {type: "string"}}, required: ["order_id"]}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let schema = &*subject.tool.schema;
    let says = ["required", "anyOf", "oneOf", "minProperties"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some_and(|value| *value != json!([])));
    // Filters and options are rightly optional. What the tool acts on is not.
    let is_subject = |(name, schema): &(&String, &Value)| {
        let description = schema["description"].as_str().unwrap_or_default().to_lowercase();
        let is_optional = schema.get("default").is_some()
            || ["optional", "default", "if ", "omit", "filter"].iter().any(|cue| description.contains(cue));
        !is_optional && words(name).last().is_some_and(|last| is_word_in(last, "id q query path url email"))
    };
    let lists = words(&subject.tool.name).iter().any(|word| word == "list");
    if let Some((name, _)) =
        schema["properties"].as_object().into_iter().flatten().find(is_subject).filter(|_| !says && !lists)
    {
        let fix = Fix::edit(
            FixKind::Require,
            format!("Require `{name}`"),
            SchemaEdit::SetRequired { at: pointer::join("/properties", name), required: true },
        );
        report.advice("", format!("Nothing is required, not even `{name}`")).fix(fix);
    }
}
