use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "required-names-nothing",
    group: Group::Schema,
    title: "`required` names no property",
    reason: "The model is not told what the missing property is, and Gemini and OpenAI's strict refuse the \
        request.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {}}, required: ["a", "b"]}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {}}, required: ["a"]}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let refusing = [GOOGLE, &subject.strict_on(OPENAI)].concat();
    let others: Vec<_> = ALL.iter().copied().filter(|dialect| !refusing.contains(dialect)).collect();
    // Where several subschemas describe one object, another of them may define the property.
    let is_part = |at: &str| {
        at.rsplit('/')
            .take(2)
            .any(|token| is_word_in(token, "anyOf oneOf allOf not if then else dependentSchemas"))
    };
    let has_parts = |object: &Value| {
        ["anyOf", "oneOf", "allOf", "$ref", "patternProperties"]
            .iter()
            .any(|keyword| object.get(keyword).is_some())
    };
    for (at, object) in subject.objects().filter(|(at, object)| !is_part(at) && !has_parts(object)) {
        for (index, name) in object["required"].as_array().into_iter().flatten().enumerate() {
            let Some(name) = name.as_str().filter(|name| object["properties"].get(name).is_none()) else {
                continue;
            };
            let (new, old) = (name.to_owned(), name.to_owned());
            let define = Fix::schema(
                FixKind::AddProperty,
                Effect::Manual,
                format!("Add `{name}` to the properties, as any value"),
                at,
                move |schema| {
                    schema
                        .entry("properties")
                        .or_insert(json!({}))
                        .as_object_mut()
                        .into_iter()
                        .for_each(|all| drop(all.insert(new.clone(), json!({}))));
                },
            );
            let remove = Fix::schema(
                FixKind::MakeOptional,
                Effect::Manual,
                "Take it out of `required`",
                at,
                move |schema| {
                    schema
                        .get_mut("required")
                        .and_then(Value::as_array_mut)
                        .into_iter()
                        .for_each(|names| names.retain(|name| *name != old));
                },
            );
            let (place, message) = (
                format!("{at}/required/{index}"),
                format!("`{name}` is required, and is not among the properties"),
            );
            report.error(&refusing, &*place, &message).fix(define.clone()).fix(remove.clone());
            report.warning(&others, &*place, message).fix(define).fix(remove);
        }
    }
}
