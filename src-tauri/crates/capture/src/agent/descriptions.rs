//! Puts a project's descriptions into an agent's list of tools, and changes nothing else there.

use toolroom_json::{Json, pointer};
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_schema::walk;

/// A declaration may be wrapped this deep: in a list, an object, a list and another object.
const WRAPPING: usize = 4;
const SCHEMA_FIELDS: [&str; 5] =
    ["input_schema", "parameters", "parametersJsonSchema", "parameters_json_schema", "inputSchema"];

/// Says whether anything changed.
pub(super) fn replace(tools: &mut Json, project: &Project) -> bool {
    let before = tools.clone();
    visit(tools, project, WRAPPING);
    *tools != before
}

fn visit(value: &mut Json, project: &Project, room: usize) {
    if let Some(tool) = project.tool_named(value["name"].text()).filter(|tool| tool.provided.is_none()) {
        return describe(value, tool);
    }
    match value {
        _ if room == 0 => {}
        Json::Array(items) => items.iter_mut().for_each(|item| visit(item, project, room - 1)),
        Json::Object(members) => members.iter_mut().for_each(|(_, member)| visit(member, project, room - 1)),
        _ => {}
    }
}

fn describe(declaration: &mut Json, tool: &Tool) {
    set_description(declaration, &tool.description);
    let Some(field) = SCHEMA_FIELDS.into_iter().find(|field| declaration.has(field)) else { return };
    let mut schema = declaration.entry(field);
    if schema.has("json") {
        schema = schema.entry("json");
    }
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
