//! Writes a program that runs the tool cycle. It has the request as it is encoded, a handler for each tool that
//! checks its arguments, and a loop. What differs by dialect comes from [`Code`].

mod curl;
mod identifier;
mod literal;
mod python;
mod rust;
mod server;
mod shape;
mod snippet;
mod template;
#[cfg(test)]
mod tests;
mod typescript;

use std::collections::BTreeMap;

use minijinja::context;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroom_dialect::{Address, Code, Endpoint, Note};
use toolroom_json::{Error, Json, JsonText, names, pointer};
use toolroom_model::catalog::Host;
use toolroom_model::request::Request;
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::{Callers, Tool};
use toolroom_schema::{Moves, kind, nullable, walk};

pub use server::Server;
pub use snippet::{Framework, tool_code};

/// A language that code can be exported in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    Typescript,
    Rust,
    Curl,
}

/// The parts of a program that are the same in every language.
struct Program {
    code: &'static Code,
    /// The dialect's own host, which the program uses unless it has a server.
    host: &'static Host,
    server: Option<Server>,
    /// The body without its history.
    request: Json,
    model: String,
    endpoint: Endpoint,
    question: String,
    handlers: Vec<Handler>,
}

struct Handler {
    /// The name by which the model calls the tool.
    name: String,
    /// The schema that its arguments are checked against.
    schema: Value,
    /// The tool's first saved result, which the handler gives until the user has written it.
    result: Option<String>,
}

/// Gives the program, and notes on how its request differs from the tools as they are written. The program asks
/// the first question of `request`.
pub fn code(request: &Request, language: Language) -> Result<(String, Vec<Note>), Error> {
    code_for(request, language, None)
}

/// The same for the server that the request is meant for. Without one, it is for the dialect's own host.
pub fn code_for(
    request: &Request,
    language: Language,
    server: Option<Server>,
) -> Result<(String, Vec<Note>), Error> {
    let dialect = request.setup.provider.dialect;
    let server = server.filter(|server| !server.is(dialect.home_host()));
    let provider =
        if server.is_some() { request.setup.provider.clone() } else { Provider::speaking(dialect) };
    let setup = Setup { provider, stream: false, ..request.setup.clone() };
    let encoded = toolroom_lint::encode(&Request { setup: &setup, steps: &[] });
    let address = Address {
        provider: &setup.provider,
        base_url: "",
        token: server.as_ref().is_some_and(|server| server.token),
    };
    let renamed = toolroom_dialect::wire_names(&setup);
    let handler = |tool: &std::sync::Arc<Tool>| Handler {
        name: renamed.get(tool.name.as_str()).unwrap_or(&tool.name).clone(),
        schema: if toolroom_dialect::nulls_mean_absent(&setup, tool) {
            with_nulls(&tool.schema)
        } else {
            tool.schema.0.clone()
        },
        result: tool
            .results
            .first()
            .map(|saved| saved.answer.text.to_string())
            .filter(|text| text.len() < 2000),
    };
    let asked = request.steps.iter().find_map(|step| step.message()).map(str::to_owned);
    let program = Program {
        code: toolroom_dialect::code(dialect),
        host: dialect.home_host(),
        server,
        request: JsonText::stored(&encoded.body)?
            .json()
            .without(toolroom_dialect::code(dialect).history_fields),
        model: setup.model.clone(),
        endpoint: address.endpoint(&setup, &encoded),
        question: asked.unwrap_or_else(|| "What can you do?".to_owned()),
        handlers: setup.tools.iter().filter(|tool| tool.provided.is_none()).map(handler).collect(),
    };
    let text = match language {
        Language::Python => python::write(&program),
        Language::Typescript => typescript::write(&program),
        Language::Rust => rust::write(&program),
        Language::Curl => curl::write(&program),
    };
    Ok((text?, encoded.notes))
}

/// The schema with null allowed wherever a parameter is optional, for a dialect whose strict mode sends null
/// in place of leaving a parameter out.
fn with_nulls(schema: &Value) -> Value {
    let mut optional = Vec::new();
    for (at, object) in walk::all(schema) {
        let required = kind::required_names(object);
        let names = object["properties"].as_object().into_iter().flat_map(|all| all.keys());
        let names = names.filter(|name| !required.contains(name.as_str()));
        optional.extend(names.map(|name| pointer::join(&format!("{at}/properties"), name)));
    }
    // The innermost come first, since allowing null can move what is inside a schema.
    optional.sort();
    let (mut schema, mut moves) = (schema.clone(), Moves::default());
    for at in optional.iter().rev() {
        // A parameter that cannot take null, such as one whose schema is `false`, stays as it is.
        drop(nullable::allow_null(&mut schema, at, &mut moves));
    }
    moves.update_references(&mut schema);
    schema
}

impl Program {
    /// What a template needs to send the request without an SDK.
    fn http_context(&self) -> minijinja::Value {
        let (address, key_variable) = match &self.server {
            Some(server) => (server.address(), server.key_variable.as_deref()),
            None => (self.host.base_url.as_str(), self.host.key_variable.as_deref().or(Some("API_KEY"))),
        };
        context! {
            address,
            path => self.endpoint.url.as_str(),
            key_variable,
            key_header => self.endpoint.key_header.0,
            key_prefix => self.endpoint.key_header.1,
        }
    }

    /// The headers that an SDK does not add by itself.
    fn sdk_headers(&self) -> Json {
        let given = self.endpoint.headers.iter().filter(|(name, _)| self.code.sdk_headers.contains(name));
        Json::Object(given.map(|(name, value)| ((*name).to_owned(), value.as_str().into())).collect())
    }

    /// The request as the SDK's method takes it.
    fn sdk_request(&self) -> Json {
        self.code
            .sdk_request
            .map_or_else(|| self.request.clone(), |convert| convert(&self.request, &self.model))
    }
}

/// Notes on all that [`toolroom_model::tool::to_mcp`] leaves out.
pub fn left_out_of_mcp(tools: &[std::sync::Arc<Tool>]) -> Vec<String> {
    let (mut notes, mut lost) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for tool in tools {
        if tool.provided.is_some() {
            notes.push(format!("`{}` is a provider's own tool and has no MCP form.", tool.name));
            continue;
        }
        for what in tool
            .options
            .strict
            .then(|| "strict".to_owned())
            .into_iter()
            .chain(beyond_definition(tool, Some("mcp")))
        {
            lost.entry(what).or_default().push(&tool.name);
        }
    }
    notes.extend(lost.iter().map(|(what, tools)| {
        format!("MCP has no place for {what}, so that is left out of {}.", names::listed(tools))
    }));
    notes
}

/// What a tool sends besides its name, description, schema and strict, and besides the extras of `format`.
fn beyond_definition(tool: &Tool, format: Option<&str>) -> Vec<String> {
    let options = [
        (!tool.examples.is_empty(), "examples"),
        (tool.options.defer, "deferred loading"),
        (tool.options.cache, "a cache breakpoint"),
        (tool.options.callers != Callers::Direct, "calls from code"),
    ];
    let options = options.into_iter().filter(|(is_set, _)| *is_set).map(|(_, what)| what.to_owned());
    let extras = tool.extras.iter().filter(|(own, _)| Some(own.as_str()) != format);
    // A key may end up in a comment, which it must not be able to leave.
    let keys =
        extras.filter_map(|(_, extras)| extras.as_object()).flatten().map(|(key, _)| key.escape_default());
    options.chain(keys.map(|key| format!("`{key}`"))).collect()
}
