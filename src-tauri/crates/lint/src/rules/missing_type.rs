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
    for (at, schema) in subject.schemas.iter().filter(|(at, schema)| {
        needs_own_type(&subject.tool.schema, at)
            && !says(schema, &["type", "anyOf", "oneOf", "allOf", "$ref"])
    }) {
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

/// Whether the subschema at `at` alone describes a value: it is a property, a list's items, or a variant of
/// one of those that has no type for its variants to share.
fn needs_own_type(root: &Value, at: &str) -> bool {
    let Some((holder, last)) = at.rsplit_once('/') else { return false };
    match holder.rsplit_once('/') {
        Some((_, "properties")) => true,
        Some((parent, "anyOf" | "oneOf")) if last.parse::<usize>().is_ok() => {
            let shares = ["type", "properties"]
                .iter()
                .any(|keyword| root.pointer(&pointer::join(parent, keyword)).is_some());
            !shares && needs_own_type(root, parent)
        }
        _ => last == "items",
    }
}
