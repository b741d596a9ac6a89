use toolroom_schema::arguments;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "value-fails-schema",
    group: Group::Schema,
    title: "A default or an example that fails its own schema",
    reason: "The model copies defaults and examples, and then its call is invalid. Anthropic refuses an input \
        example that fails.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", default: "5"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", default: 5}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let root = &subject.tool.schema;
    let mistake = |schema: &Value, text: &str| {
        arguments::validate(schema, text).into_iter().find(|finding| finding.rule == "invalid-arguments")
    };
    for (at, keyword, value) in subject.keywords() {
        let values = match (keyword, value) {
            // `default: null` is how Pydantic and others say that there is none.
            ("default", Value::Null) => continue,
            ("default", one) => std::slice::from_ref(one),
            ("examples", Value::Array(several)) => several,
            _ => continue,
        };
        let Some(schema) = root.pointer(at).map(|schema| refs::standalone(schema, root)) else { continue };
        if let Some(value) = values.iter().find(|value| mistake(&schema, &value.to_string()).is_some()) {
            let message = format!("`{value}` in `{keyword}` does not fit its own schema");
            report.warning(ALL, &*pointer::join(at, keyword), message).fix(Fix::remove(
                Effect::Manual,
                at,
                keyword,
            ));
        }
    }
    for (index, example) in subject.tool.examples.iter().enumerate() {
        if let Some(mistake) = mistake(root, example) {
            report.error(
                CLAUDE,
                None,
                format!("Input example {} does not fit: {}", index + 1, mistake.message),
            );
        }
    }
}
