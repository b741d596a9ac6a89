//! Some dialects' strict mode has no optional parameters, so a null stands for one that is left out.
//! Those nulls are taken out again before arguments are checked against the tool's own schema.

use serde_json::Value;
use toolroom_json::Json;
use toolroom_model::conversation::Call;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_schema::{kind, refs};

/// Whether a null for an optional parameter of `tool` means that it is left out.
pub fn nulls_mean_absent(setup: &Setup, tool: &Tool) -> bool {
    tool.options.strict
        && setup.schema_rules().is_some_and(|dialect| crate::capabilities(dialect).nulls_for_optional)
}

/// A call's arguments as its tool's own schema has them.
pub fn restored_arguments(setup: &Setup, call: &Call) -> String {
    setup
        .tool_for(call)
        .map_or_else(|| call.arguments.clone(), |tool| without_stand_ins(setup, tool, &call.arguments))
}

/// Without the nulls that stand for what is left out.
pub fn without_stand_ins(setup: &Setup, tool: &Tool, arguments: &str) -> String {
    let Some(sent) = Json::parse(arguments).ok().filter(|_| nulls_mean_absent(setup, tool)) else {
        return arguments.to_owned();
    };
    let mut restored = sent.clone();
    drop_nulls(&mut restored, &tool.schema, &tool.schema);
    if restored == sent { arguments.to_owned() } else { restored.compact() }
}

fn drop_nulls(value: &mut Json, schema: &Value, root: &Value) {
    let (mut pending, mut shapes) = (vec![schema], Vec::<&Value>::new());
    while let Some(next) = pending.pop() {
        if !shapes.iter().any(|seen| std::ptr::eq(*seen, next)) {
            pending.extend(
                kind::variants(next)
                    .iter()
                    .chain(next["allOf"].as_array().into_iter().flatten())
                    .chain(refs::target(next, root)),
            );
            shapes.push(next);
        }
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| {
            shapes.iter().filter_map(|shape| shape.get("items")).for_each(|each| drop_nulls(item, each, root))
        }),
        Json::Object(members) => members.retain_mut(|(name, member)| {
            let declared: Vec<_> =
                shapes.iter().filter_map(|shape| Some((*shape, shape["properties"].get(&*name)?))).collect();
            declared.iter().for_each(|(_, property)| drop_nulls(member, property, root));
            let takes_null = |property| kind::is_nullable(refs::target(property, root).unwrap_or(property));
            !member.is_null()
                || declared.iter().all(|(shape, _)| kind::is_required(shape, name))
                || declared.iter().any(|(_, property)| takes_null(property))
        }),
        _ => {}
    }
}
