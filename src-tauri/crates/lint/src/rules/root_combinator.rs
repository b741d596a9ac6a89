use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "root-combinator",
    group: Group::Provider,
    title: "A choice at the top of the schema",
    reason: "Anthropic and OpenAI refuse `anyOf`, `oneOf` and `allOf` on the whole schema, strict or not, and \
        with it every request that carries the tool. OpenAI also refuses `enum`, `const` and `not` \
        there.",
    source: Some("Anthropic's and OpenAI's error messages, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {}, b: {}}, anyOf: [{required: ["a"]}, {required: ["b"]}]}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {}, b: {}}, description: "Give a or b."}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (_, keyword, value) in subject.keywords().filter(|(at, ..)| at.is_empty() && !subject.is_output) {
        let dialects = match keyword {
            "anyOf" | "oneOf" | "allOf" => [CLAUDE, OPENAI].concat(),
            "enum" | "const" | "not" => OPENAI.to_vec(),
            _ => continue,
        };
        // There is no fix if a variant declares parameters of its own, since they would be removed with it.
        let own = &subject.tool.schema["properties"];
        let declares = |variant| {
            subject.resolved(variant)["properties"]
                .as_object()
                .is_some_and(|more| more.keys().any(|name| own.get(name).is_none()))
        };
        let fix = (!value.as_array().into_iter().flatten().any(declares)).then(|| Fix::describe("", keyword));
        report
            .error(
                &dialects,
                &*format!("/{keyword}"),
                format!("`{keyword}` is refused at the top of a schema"),
            )
            .fix(fix);
    }
}
