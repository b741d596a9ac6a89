use toolroom_dialect::Level;
use toolroom_model::request::Request;
use toolroom_model::setup::Provider;
use toolroom_schema::Severity;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "request-setting",
    group: Group::Request,
    title: "A setting that is refused or ignored",
    reason: "What a model takes differs from one to the next. It is an error only for the model that the \
        input names; on a bare list of tools it is a warning.",
    source: Some("Toolroom's model table, 2026-12-25"),
    examples: [
        r#"{model: "claude-opus-5-6", messages: [], tool_choice: {type: "any"}, tools: [{name: "get_tide", input_schema: {type: "object", properties: {}}}]}"#,
        r#"{model: "claude-opus-5-6", messages: [], tools: [{name: "get_tide", input_schema: {type: "object", properties: {}}}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let Some(history) = set.scope.history else { return };
    let project = set.project.as_written();
    let own = project.setup(history.models, None, None);
    let mut found = Vec::new();
    for &dialect in ALL.iter().filter(|&&dialect| set.is_bound_for(dialect)) {
        // A host of Claude is held to what the named Claude takes.
        let hosts_it = dialect.home_host().any_maker && own.provider.dialect == Dialect::Anthropic;
        let mut setup = match hosts_it {
            true => project.setup(history.models, Some(Provider::speaking(dialect)), None),
            false => own.in_dialect(dialect, history.models),
        };
        let is_named = project.model.as_ref() == Some(&setup.model);
        // Where no model is named, the quirks of a default one are not the user's concern.
        if !is_named {
            (setup.refuses, setup.settings.temperature, setup.settings.top_p) = (Vec::new(), None, None);
        }
        for note in toolroom_dialect::predict_refusals(&(Request { setup: &setup, steps: history.steps })) {
            let is_refused = note.level == Level::Refused;
            let is_error = is_refused && is_named && (hosts_it || dialect == own.provider.dialect);
            let tools = if note.tools.is_empty() {
                String::new()
            } else {
                format!(" ({})", names::listed(&note.tools))
            };
            found.push((
                (is_error, is_refused, format!("{}{tools}", note.message.trim_end_matches('.'))),
                dialect,
            ));
        }
    }
    for ((is_error, is_refused, message), dialects) in by_message(found.into_iter()) {
        report
            .add(if is_error { Severity::Error } else { Severity::Warning }, &dialects, None, message)
            .leading_to(if is_refused { Consequence::Refused } else { Consequence::Meaning });
    }
}
