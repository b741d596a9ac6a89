use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "required-with-default",
    group: Group::Advice(Consequence::Meaning),
    title: "A required parameter with a default",
    reason: "The default says that it may be left out, and `required` that it may not. Zod writes both when a \
        schema is converted for its output and not for its input.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", default: 5}}, required: ["a"]}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", default: 5}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    // OpenAI's strict needs every parameter in `required`.
    for (owner, object) in subject.objects().filter(|_| !subject.strict) {
        let required = kind::required_names(object);
        for (name, schema) in object["properties"].as_object().into_iter().flatten() {
            // A tag that has one possible value loses nothing by it.
            let is_fixed = schema.get("const").is_some()
                || schema["enum"].as_array().is_some_and(|values| values.len() == 1);
            if !schema["default"].is_null() && !is_fixed && required.contains(name.as_str()) {
                let at = pointer::join(&format!("{owner}/properties"), name);
                report.advice(&*at, format!("`{name}` is required, so its default never applies"));
            }
        }
    }
}
