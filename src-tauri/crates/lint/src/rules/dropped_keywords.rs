use toolroom_model::target::Bound;
use toolroom_schema::Severity;

use super::prelude::*;
use crate::summary::Constraints;

pub(super) static RULE: Rule = Rule {
    name: "dropped-keywords",
    group: Group::Target,
    title: "Keywords that never reach the model",
    reason: "A host or a client leaves out bounds, formats and defaults. Say in the description what the model \
        must know, and check the arguments in your code.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", minimum: 1}}}} for codex"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", description: "At least 1."}}}} for codex"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    for (target, limit) in limits(set.targets) {
        let Bound::Keywords { kept } = &limit.bound else { continue };
        let dropped = Constraints::among(kept.iter().map(String::as_str)).others();
        if let Some(used) = dropped.used_in(set.heeding(&RULE)) {
            report.for_target(target, Severity::Advice, &limit.source, None, limit.message(used));
        }
    }
}
