//! Puts a project's descriptions into an agent's list of tools, and changes nothing else there.

use toolroom_json::{Error, Json, pointer};
use toolroom_model::catalog::Dialect;
use toolroom_model::secret::Secrets;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_schema::walk;

/// Says whether anything changed. The project's copy of a description has the agent's `secrets` blanked.
pub(super) fn replace(
    dialect: Dialect,
    body: &mut Json,
    project: &Project,
    secrets: &Secrets,
) -> Result<bool, Error> {
    let (mut has_changed, mut refusal) = (false, None);
    toolroom_dialect::edit_declarations(dialect, body, |declaration| {
        if let Some(tool) =
            project.tool_named(declaration["name"].text()).filter(|tool| tool.provided.is_none())
        {
            let before = declaration.compact();
            describe(dialect, declaration, tool);
            match secrets
                .blanked_in(&before)
                .restore(declaration.compact())
                .and_then(|text| Ok(Json::parse(&text)?))
            {
                Ok(restored) => *declaration = restored,
                Err(why) => refusal = Some(why),
            }
            has_changed |= declaration.compact() != before;
        }
    });
    refusal.map_or(Ok(has_changed), Err)
}

fn describe(dialect: Dialect, declaration: &mut Json, tool: &Tool) {
    set_description(declaration, &tool.description);
    let Some(schema) = toolroom_dialect::schema_in(dialect, declaration) else { return };
    for (at, own) in walk::all(&tool.schema) {
        // A parameter that only the project has is passed over.
        if let Some(theirs) =
            pointer::tokens(&at).try_fold(&mut *schema, |value, token| member(value, &token))
        {
            set_description(theirs, own["description"].as_str().unwrap_or_default());
        }
    }
}

fn member<'a>(value: &'a mut Json, token: &str) -> Option<&'a mut Json> {
    match value {
        Json::Array(items) => items.get_mut(token.parse::<usize>().ok()?),
        _ => value.has(token).then(|| value.entry(token)),
    }
}

fn set_description(object: &mut Json, text: &str) {
    match text {
        _ if !object.is_object() || object["description"].text() == text => {}
        "" => *object = object.without(&["description"]),
        _ => object.set("description", text),
    }
}
