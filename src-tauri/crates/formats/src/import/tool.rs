//! Recognises one element of a tool list by its shape.

use toolroom_dialect::{CHAT_WRAPPER, CODE_CALLER, ToolEntry};
use toolroom_json::{Account, Error, Json, Ordered, bail, names, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::tool::{Callers, Provided, Tool};
use toolroom_model::{catalog, secret};

use super::normalise::normalise;
use super::other_files::not_a_tool;

/// The fields that hold a tool's schema, in one format or another.
pub(super) const SCHEMA: [&str; 5] =
    ["input_schema", "inputSchema", "parameters", "parametersJsonSchema", "parameters_json_schema"];
/// The fields that hold it in the OpenAI Agents SDK, in LangChain, and in a format for structured output.
pub(super) const FRAMEWORK_SCHEMA: [&str; 3] = ["params_json_schema", "args_schema", "schema"];
/// The other fields that some format has for a tool, besides those that are read.
const KNOWN_EXTRAS: [&str; 9] = [
    "title",
    "annotations",
    "icons",
    "_meta",
    "outputSchema",
    "output_schema",
    "response",
    "responseJsonSchema",
    "behavior",
];
/// Fields that become part of a tool, if they have the right type. Any other is kept as an extra.
const READ: [&str; 8] = [
    "type",
    "name",
    "description",
    "strict",
    "defer_loading",
    "cache_control",
    "allowed_callers",
    "input_examples",
];

/// The tools of one list, as far as they have been read.
#[derive(Default)]
pub(super) struct Listed {
    pub(super) tools: Vec<Tool>,
    /// See [`toolroom_dialect::pasted::Repairs::schema_fields`].
    pub(super) schema_fields: Vec<(String, Dialect, &'static str)>,
}

/// Adds what one element holds to the list. That can be several tools. `expected` is the dialect of the list, if that
/// is known, and `likely` is the one that its other elements are in.
pub(super) fn read(
    element: &Json,
    [expected, likely]: [Option<Dialect>; 2],
    Listed { tools, schema_fields }: &mut Listed,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    if element.has("inputSchema") {
        tools.push(function(element, None, notes)?);
        return Ok(());
    }
    if expected.is_none() && is_config(element) {
        bail!(
            "This is not a tool: it seems to be a config, since it has settings where a tool has a JSON Schema"
        );
    }
    let bare = || {
        is_bare_function(element)
            .then(|| (expected.unwrap_or(Dialect::COMPATIBLE), vec![ToolEntry::Function(element.clone())]))
    };
    // Google names a tool of its own by a key, which only the company of its other tools tells from other data.
    let in_dialect = || toolroom_dialect::tool_entries(element, expected).or_else(bare);
    let among_others = || toolroom_dialect::tool_entries(element, Some(likely?));
    let Some((dialect, entries)) = in_dialect().or_else(among_others) else {
        tools.push(in_no_dialect(element, [expected, likely], notes)?);
        return Ok(());
    };
    for entry in entries {
        match entry {
            ToolEntry::Function(declaration) => {
                let tool = function(&declaration, Some(dialect), notes)?;
                let field = SCHEMA.into_iter().find(|field| declaration.has(field));
                schema_fields.extend(field.map(|field| (tool.name.clone(), dialect, field)));
                tools.push(tool);
            }
            ToolEntry::Breakpoint => tools.last_mut().into_iter().for_each(|tool| tool.options.cache = true),
            ToolEntry::Beside(members) => {
                tools.last_mut().into_iter().for_each(|tool| keep_beside(tool, &members, dialect, notes))
            }
            ToolEntry::Provided(definition) => tools.push(provided(&definition, dialect, notes)),
        }
    }
    Ok(())
}

/// Of what stands beside a tool in its wrapper, a breakpoint is kept for the servers that take one there.
fn keep_beside(tool: &mut Tool, members: &Json, dialect: Dialect, notes: &mut Vec<String>) {
    let account = Account::of(members);
    if dialect == Dialect::OpenaiChat && members.has("cache_control") {
        let kept = object! {"cache_control": account.take(&members["cache_control"]).clone()};
        tool.extras.insert(CHAT_WRAPPER.to_owned(), Ordered(kept.to_value()));
    }
    let rest = account.rest();
    notes.extend((!rest.is_empty()).then(|| {
        format!(
            "Left out of `{}`, where it stands beside the definition and not in it: {}.",
            tool.name,
            names::listed_fully(&rest)
        )
    }));
}

/// Configs have a name with `parameters` or a `schema` too, and there they hold values, passwords among them.
fn is_config(element: &Json) -> bool {
    let schema = element.any(&["parameters", "schema"]);
    element["name"].as_str().is_some()
        && !["function", "json_schema"].contains(&element["type"].text())
        && schema.is_object()
        && !describes_values(schema)
}

/// Whether it is a schema, or the properties of one whose wrapper was forgotten.
fn describes_values(schema: &Json) -> bool {
    const TYPES: [&str; 9] =
        ["object", "dict", "array", "string", "str", "integer", "number", "boolean", "null"];
    let is_type = |name: &Json| TYPES.iter().any(|known| name.text().eq_ignore_ascii_case(known));
    let has_keyword = schema["type"].items().iter().any(is_type)
        || schema["properties"].is_object()
        || ["$ref", "$schema", "anyOf", "oneOf", "allOf", "enum"].iter().any(|key| schema.has(key));
    let is_harmless = |(key, member): &(String, Json)| {
        ["description", "title", "required", "additionalProperties"].contains(&&**key)
            || describes_values(member)
    };
    schema.is_object() && (has_keyword || schema.members().iter().all(is_harmless))
}

/// Many things have a name. Without a schema, an object is a function only if it has nothing that a tool could not have.
fn is_bare_function(element: &Json) -> bool {
    let is_known = |key: &str| [&READ[..], &SCHEMA, &KNOWN_EXTRAS].iter().any(|known| known.contains(&key));
    element["type"].text().is_empty()
        && element["name"].as_str().is_some()
        && (!element.any(&SCHEMA).is_null() || element.members().iter().all(|(key, _)| is_known(key)))
}

fn is_bare_schema(element: &Json) -> bool {
    let is_schema = |value: &Json| matches!(value, Json::Object(_) | Json::Bool(_));
    let properties = &element["properties"];
    element["type"].text() == "object"
        || properties.is_object() && properties.members().iter().all(|(_, property)| is_schema(property))
}

/// A framework's tool, a bare schema, or a provider's tool that is known by its type.
fn in_no_dialect(
    element: &Json,
    [expected, likely]: [Option<Dialect>; 2],
    notes: &mut Vec<String>,
) -> Result<Tool, Error> {
    if element.has("name") && element.any(&FRAMEWORK_SCHEMA).is_object() {
        return of_framework(element, "description", notes);
    }
    if is_bare_schema(element) {
        let name = element["title"].as_str().unwrap_or("new_tool");
        notes.push(format!("This is a bare schema, so the tool is named `{name}`."));
        let mut tool = Tool { schema: Ordered(element.to_value()), ..Tool::blank(name.to_owned()) };
        normalise(&mut tool, false, notes);
        return Ok(tool);
    }
    let Some(type_name) = element["type"].as_str() else { return Err(not_a_tool(element)) };
    // Several providers have a tool of the same name, but only some of them put a date in its type.
    let is_dated = |type_name: &str| {
        type_name.rsplit('_').next().is_some_and(|last| last.len() == 8 && last.starts_with("20"))
    };
    let closeness = |dialect: Dialect| {
        let is_alike = is_dated(catalog::offer_for(dialect, type_name)?.definition["type"].as_str()?)
            == is_dated(type_name);
        Some((std::cmp::Reverse((is_alike, likely.map(Dialect::home) == Some(dialect.home()))), dialect))
    };
    let closest = Dialect::ALL.into_iter().filter_map(closeness).min_by_key(|(closeness, _)| *closeness);
    let dated = is_dated(type_name).then_some(Dialect::Anthropic);
    match expected
        .or(closest.map(|(_, dialect)| dialect))
        .or(dated)
        .or(likely.filter(|_| !element.has("error")))
    {
        Some(dialect) => Ok(provided(element, dialect, notes)),
        None => Err(not_a_tool(element)),
    }
}

/// A tool as a framework or an editor declares it. Its other fields are for that program, and mean nothing to a model.
pub(super) fn of_framework(
    element: &Json,
    description: &str,
    notes: &mut Vec<String>,
) -> Result<Tool, Error> {
    let (schema, strict) = ([&SCHEMA[..], &FRAMEWORK_SCHEMA].concat(), ["strict", "strict_json_schema"]);
    let account = Account::of(element);
    let declaration = object! {
        "name": account.take(&element["name"]).clone(),
        "description": account.take(&element[description]).clone(),
        "parameters": account.take(element.any(&schema)).clone(),
        "strict": account.flag(element.any(&strict)),
    };
    let tool = function(&declaration, None, notes)?;
    notes.extend(note_on_rest(&account, &tool.name));
    Ok(tool)
}

fn note_on_rest(account: &Account, tool: &str) -> Option<String> {
    let rest = account.rest();
    (!rest.is_empty()).then(|| format!("Left out of `{tool}`: {}.", names::listed_fully(&rest)))
}

/// No dialect means MCP.
pub(super) fn function(
    declaration: &Json,
    dialect: Option<Dialect>,
    notes: &mut Vec<String>,
) -> Result<Tool, Error> {
    let account = Account::of(declaration);
    let Some(name) = account.string(&declaration["name"]).filter(|name| !name.is_empty()) else {
        bail!("The tool has no `name`")
    };
    let mut tool = Tool::blank(name.to_owned());
    tool.description = match account.take(&declaration["description"]) {
        Json::Null | Json::String(_) => declaration["description"].text().to_owned(),
        _ => bail!("The description of `{name}` is not a string"),
    };
    // Bedrock, and the frameworks that follow it, have the schema one level down.
    let wrapped = Some(&declaration["inputSchema"])
        .filter(|outer| !outer.has("type"))
        .and_then(|outer| outer.get("json"));
    match account.take(wrapped.unwrap_or(declaration.any(&SCHEMA))) {
        Json::Null => notes.push(format!("`{name}` has no schema, so it takes no parameters.")),
        schema @ Json::Object(_) => tool.schema = Ordered(schema.to_value()),
        _ => bail!("The schema of `{name}` is not a JSON object"),
    }
    tool.options.openapi = dialect
        .is_some_and(|dialect| toolroom_dialect::capabilities(dialect).openapi_schemas)
        && declaration.has("parameters");
    let is_openapi = tool.options.openapi;
    normalise(&mut tool, is_openapi, notes);
    read_options(declaration, &account, &mut tool, notes);
    // What is left of a field that is read would overwrite that field on the way out, so it is only named.
    let mut extras = declaration.without(&[&READ[..], &SCHEMA].concat());
    extras.members().iter().for_each(|(key, _)| _ = account.take(&declaration[key]));
    // A breakpoint's lifetime has no option of its own, so it travels as it came.
    if declaration["cache_control"].has("ttl") {
        extras.set("cache_control", account.take(&declaration["cache_control"]).clone());
    }
    // An MCP tool's other fields are its server's published description of it.
    if dialect.is_some() {
        notes.extend(note_on_secrets(&secret::remove_secrets(&mut extras), name));
    }
    if !extras.members().is_empty() {
        tool.extras.insert(dialect.map_or("mcp", Dialect::name).to_owned(), Ordered(extras.to_value()));
    }
    notes.extend(note_on_rest(&account, name));
    Ok(tool)
}

fn read_options(declaration: &Json, account: &Account, tool: &mut Tool, notes: &mut Vec<String>) {
    if matches!(declaration["type"].text(), "function" | "custom") {
        account.take(&declaration["type"]);
    }
    tool.options.strict = account.flag(&declaration["strict"]) == Some(true);
    tool.options.defer = account.flag(&declaration["defer_loading"]) == Some(true);
    tool.options.cache = account.string(&declaration["cache_control"]["type"]).is_some();
    tool.examples = account.take(&declaration["input_examples"]).items().iter().map(Json::spaced).collect();
    let callers = declaration["allowed_callers"].items().iter().filter_map(|caller| account.string(caller));
    let (direct, from_code): (Vec<_>, Vec<_>) = callers.partition(|caller| *caller == "direct");
    tool.options.callers = match (direct.len(), from_code.len()) {
        (_, 0) => Callers::Direct,
        (0, _) => Callers::Code,
        _ => Callers::Both,
    };
    for caller in from_code.into_iter().filter(|caller| !["programmatic", CODE_CALLER].contains(caller)) {
        notes.push(format!(
            "In the `allowed_callers` of `{}`, `{caller}` is taken to mean calls from code.",
            tool.name
        ));
    }
}

fn provided(element: &Json, dialect: Dialect, notes: &mut Vec<String>) -> Tool {
    let mut definition = element.clone();
    let secrets = secret::remove_secrets(&mut definition);
    let provided = Provided { dialect, definition: Ordered(definition.to_value()) };
    let name = element.get("custom").unwrap_or(element)["name"]
        .as_str()
        .or(provided.offer().map(|offer| offer.id.as_str()))
        .unwrap_or(provided.type_name())
        .to_owned();
    notes.extend(note_on_secrets(&secrets, &name));
    Tool { name, provided: Some(provided), ..Tool::default() }
}

fn note_on_secrets(secrets: &[String], tool: &str) -> Option<String> {
    let listed = (!secrets.is_empty()).then(|| names::listed(secrets))?;
    Some(format!("{listed} of `{tool}` is left out: a project holds no secrets."))
}
