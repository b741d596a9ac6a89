use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "secret-parameter",
    group: Group::Advice,
    title: "A secret as a parameter",
    reason: "To fill it in, the model must be told the secret, and it is then in every request and log. Let \
        your own code add it.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {api_key: {type: "string"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {page_token: {type: "string"}}}}"#,
    ],
    check: Check::Tool(check),
};

const SECRETS: [&str; 9] = [
    "password",
    "passwd",
    "apikey",
    "secretkey",
    "clientsecret",
    "privatekey",
    "accesstoken",
    "authtoken",
    "bearertoken",
];

fn check(subject: &Subject, report: &mut Report) {
    for (at, name, _) in subject.properties().filter(|(.., schema)| schema["type"] != "boolean") {
        let plain = words(name).concat();
        if SECRETS.iter().any(|secret| plain.ends_with(secret)) || is_word_in(&plain, "secret authorization")
        {
            let fix = Fix::edit(
                FixKind::RemoveProperty,
                format!("Remove `{name}`"),
                SchemaEdit::Remove { at: at.clone() },
            );
            report.advice(&*at, format!("`{name}` looks like a secret")).fix(fix);
        }
    }
}
