use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "missing-type",
    group: Group::Provider,
    title: "A schema without a type",
    reason: "A strict schema needs a type everywhere, and so does an `enum` in the `parameters` field of \
        generateContent. Google has also refused such an `enum` elsewhere.",
    source: Some("The providers' error messages, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {enum: ["green", "black"]}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["green", "black"]}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let says =
        |schema: &Value, keywords: &[&str]| keywords.iter().any(|keyword| schema.get(keyword).is_some());
    let is_value = |at: &str| {
        at.ends_with("/items")
            || pointer::split(at).is_some_and(|(holder, _)| holder.ends_with("/properties"))
    };
    for (at, schema) in subject
        .schemas
        .iter()
        .filter(|(at, schema)| is_value(at) && !says(schema, &["type", "anyOf", "oneOf", "allOf", "$ref"]))
    {
        let values =
            schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref));
        let mut types: Vec<_> = values.into_iter().flatten().map(kind::type_of).collect();
        types.sort_unstable();
        types.dedup();
        let named = if let [one] = types[..] { json!(one) } else { json!(types) };
        let fix = (!types.is_empty()).then(|| {
            Fix::set(
                Effect::Safe,
                format!("Add `type: {}`", named.as_str().map_or_else(|| named.to_string(), str::to_owned)),
                at,
                "type",
                named.clone(),
            )
        });
        let mut refusing =
            subject.strict_on(&if values.is_some() { OPENAI.to_vec() } else { [CLAUDE, OPENAI].concat() });
        let is_enum = schema.get("enum").is_some();
        refusing.extend((is_enum && subject.tool.options.openapi).then_some(Dialect::GoogleGenerate));
        report.error(&refusing, &**at, "This schema needs a `type`").fix(fix.clone());
        let wary: Vec<_> =
            GOOGLE.iter().copied().filter(|dialect| is_enum && !refusing.contains(dialect)).collect();
        report.warning(&wary, &**at, "An `enum` without a `type` may be refused").fix(fix);
    }
}
