use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "target-limit",
    group: Group::Target,
    title: "A limit of a host or a client",
    reason: "A host or an MCP client can refuse, cut or ignore what the model's own maker accepts. Each \
        finding gives its own source.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["image/png"]}}}} for xai"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["png"]}}}} for xai"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (target, limit) in limits(subject.targets).filter(|_| !subject.is_output) {
        for breach in limit.breaches(subject.tool, subject.prefix) {
            let fix = breach.pointer.as_deref().and_then(|at| match subject.tool.schema.pointer(at)? {
                _ if breach.describable => {
                    pointer::split(at).map(|(owner, keyword)| Fix::describe(owner, &keyword))
                }
                Value::Bool(true) => Some(as_empty_schema(at)),
                _ => None,
            });
            report
                .for_target(
                    target,
                    limit.severity(),
                    &limit.source,
                    breach.pointer.as_deref(),
                    breach.message,
                )
                .leading_to(consequence_of(limit))
                .fix(fix);
        }
    }
}

fn as_empty_schema(at: &str) -> Fix {
    Fix::moving(
        FixKind::ReplaceKeyword,
        Effect::Safe,
        "Write `{}`, which also allows anything",
        at,
        |root, at, _| {
            root.pointer_mut(at).into_iter().for_each(|schema| *schema = json!({}));
            Ok(())
        },
    )
}
