//! One tool as code for a framework, ready to paste.

use std::collections::HashSet;

use minijinja::{Value, context};
use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail};
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

use super::identifier::Identifiers;
use super::literal::{python, string, typescript, typescript_key};
use super::shape::{Field, Model, Shapes};
use super::template::Template;

const JAVASCRIPT_KEYWORDS: &str = "Array Object RegExp String";
/// They tell the model something, and have no place in the generated types.
const UNWRITTEN: [&str; 5] = ["format", "examples", "deprecated", "contentEncoding", "contentMediaType"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Framework {
    Fastmcp,
    OpenaiAgents,
    Pydantic,
    VercelAi,
    McpSdk,
}

/// Comments in it say what the framework cannot express.
pub fn tool_code(tool: &Tool, framework: Framework) -> Result<String, Error> {
    if tool.provided.is_some() {
        bail!("`{}` is a provider's own tool, so there is no code to write for it", tool.name);
    }
    let is_python = !matches!(framework, Framework::VercelAi | Framework::McpSdk);
    let (text, keywords) = match is_python {
        true => {
            (include_str!("templates/tool.py.jinja"), [super::python::KEYWORDS, super::python::ATTRIBUTES])
        }
        false => (include_str!("templates/tool.ts.jinja"), [JAVASCRIPT_KEYWORDS, ""]),
    };
    let mut reserved: HashSet<_> = keywords.into_iter().flat_map(str::split_whitespace).collect();
    reserved.extend(["FastMCP", "function_tool", "mcp", "McpServer"]);
    let mut names = Identifiers::avoiding(&reserved);
    let function = names.take(&tool.name, "tool_");
    let shapes = Shapes::of(&tool.name, &tool.schema, &mut names);
    let in_classes =
        reserved.iter().copied().chain(shapes.models.iter().map(|model| model.name.as_str())).collect();
    let model = |model: &Model| {
        let mut names = Identifiers::avoiding(&in_classes);
        let field = |field| {
            if is_python {
                in_python(field, &shapes.models, &mut names)
            } else {
                in_zod(field, &shapes.models)
            }
        };
        let fields: Value = model.fields.iter().map(field).collect();
        context! { name => model.name.as_str(), closed => model.closed, recursive => model.recursive, fields }
    };
    let context = context! {
        framework => serde_json::to_value(framework).ok().and_then(|name| name.as_str().map(str::to_owned)),
        name => tool.name.as_str(),
        key => typescript_key(&tool.name),
        function,
        description => tool.description.as_str(),
        strict => tool.options.strict,
        models => shapes.declared().map(model).collect::<Value>(),
        notes => notes(tool, framework, &shapes, is_python),
    };
    Template { program: "", dialect: text }.render(string, context)
}

fn in_python(field: &Field, models: &[Model], names: &mut Identifiers) -> String {
    let name = names.take(&field.key.replace("model_", "model"), "field_");
    let alias = (name != field.key).then(|| format!("alias={}", string(&field.key)));
    let arguments: Vec<_> = alias
        .into_iter()
        .chain(field.description.iter().map(|text| format!("description={}", string(text))))
        .collect();
    let mut annotation = super::python::annotation(&field.shape, models);
    let default = field.default.as_ref().map_or_else(|| "None".to_owned(), |value| python(value, 1));
    if !field.is_required && default == "None" && !annotation.ends_with("None") {
        annotation += " | None";
    }
    if !arguments.is_empty() {
        annotation = format!("Annotated[{annotation}, Field({})]", arguments.join(", "));
    }
    if field.is_required {
        format!("{name}: {annotation}")
    } else {
        format!("{name}: {annotation} = {default}")
    }
}

fn in_zod(field: &Field, models: &[Model]) -> String {
    let presence = match &field.default {
        _ if field.is_required => String::new(),
        Some(value) if !value.is_null() => format!(".default({})", typescript(value, 1)),
        _ => ".optional()".to_owned(),
    };
    let description =
        field.description.as_ref().map(|text| format!(".describe({})", string(text))).unwrap_or_default();
    format!(
        "{}: {}{presence}{description}",
        typescript_key(&field.key),
        super::typescript::schema(&field.shape, models)
    )
}

fn notes(tool: &Tool, framework: Framework, shapes: &Shapes, is_python: bool) -> Value {
    let (schemas, fields) =
        (walk::all(&tool.schema), || shapes.models.iter().flat_map(|model| &model.fields));
    let has = |keyword: &&str| schemas.iter().any(|(_, schema)| schema.get(*keyword).is_some());
    let unwritten: Vec<_> = UNWRITTEN.into_iter().filter(has).collect();
    let described = schemas.iter().filter(|(_, schema)| schema["description"].is_string()).count();
    let lacks_strict =
        tool.options.strict && !matches!(framework, Framework::OpenaiAgents | Framework::VercelAi);
    let lost: Vec<_> = lacks_strict
        .then(|| "strict".to_owned())
        .into_iter()
        .chain(super::beyond_definition(tool, None))
        .collect();
    let notes = [
        shapes.caveat(),
        (!lost.is_empty())
            .then(|| format!("The tool also has these, which are left out: {}.", lost.join(", "))),
        (!unwritten.is_empty())
            .then(|| format!("These keywords of the schema are left out: {}.", unwritten.join(", "))),
        (described > fields().filter(|field| field.description.is_some()).count()).then(|| {
            "Only the descriptions of named parameters are written, and the schema has others.".to_owned()
        }),
        (is_python && fields().any(|field| !field.is_required && field.default.is_none()))
            .then(|| "An optional parameter with no default also takes null here.".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}
