//! Which Python framework a decorator or a registration belongs to. That follows from what its name is bound to,
//! through assignments, annotations, imports and the callers of a function. What else a file imports says nothing.

use crate::write_back::code::syntax::Kind;
use crate::write_back::code::{Found, Program};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framework {
    FastMcp,
    McpSdk,
    Agents,
    LangChain {
        parses_docstring: bool,
    },
    PydanticAi,
    Anthropic,
    /// The docstring is a model's, and describes its schema.
    Pydantic,
    /// A text must then read the same in all of them.
    Unknown,
}

/// The packages of the frameworks, or how their names start. All of them read pydantic's `Field`.
pub(super) const PACKAGES: [&str; 7] =
    ["fastmcp", "mcp", "agents", "langchain", "langgraph", "pydantic_ai", "anthropic"];

impl Framework {
    /// That of a full name, in which an object stands for its class.
    fn of_name(name: &[&str]) -> Option<Self> {
        Some(match name {
            ["fastmcp", ..] => Self::FastMcp,
            ["mcp", rest @ ..]
                if rest
                    .iter()
                    .any(|part| ["FastMCP", "MCPServer", "fastmcp", "mcpserver"].contains(part)) =>
            {
                Self::McpSdk
            }
            ["agents", "function_tool"] | ["agents", "tool" | "decorators", "function_tool" | "tool"] => {
                Self::Agents
            }
            ["langchain" | "langchain_core", .., "tool" | "from_function"] => {
                Self::LangChain { parses_docstring: false }
            }
            ["pydantic_ai", ..] => Self::PydanticAi,
            ["anthropic", .., "beta_tool" | "beta_async_tool"] => Self::Anthropic,
            _ => return None,
        })
    }

    pub(super) fn of(program: &Program, callee: &Found) -> Option<Self> {
        origin(program, callee, &[])
    }

    /// The keyword with which it takes a tool's description.
    pub(crate) fn keyword(self) -> Option<&'static str> {
        match self {
            Self::Agents => Some("description_override"),
            Self::Pydantic | Self::Unknown => None,
            _ => Some("description"),
        }
    }
}

/// That of the member of `found` which the names of `rest` lead to.
fn origin(program: &Program, found: &Found, rest: &[&str]) -> Option<Framework> {
    let of = |other: &Found| origin(program, other, rest);
    let agreed = |all: &[Found]| {
        let mut each = all.iter().filter(|one| !matches!(one.kind, Kind::Data(_))).map(of);
        each.next()?.filter(|&first| each.all(|other| other == Some(first)))
    };
    program.bounded(|| match &found.kind {
        Kind::Import(module, name) => Framework::of_name(
            &module.split('.').chain(name.as_deref()).chain(rest.iter().copied()).collect::<Vec<_>>(),
        ),
        Kind::Member(object, name) => agreed(&program.step(found))
            .or_else(|| origin(program, &found.at(object), &[&[name.as_str()][..], rest].concat())),
        Kind::Parameter(parameter) => {
            let annotated =
                parameter.field.annotation.as_ref().and_then(|annotation| of(&found.at(annotation)));
            annotated.or_else(|| agreed(&program.arguments_for(parameter, found.language)))
        }
        Kind::Name(_) | Kind::Either(_) => agreed(&program.step(found)),
        // Of an object, a subclass or a factory, only the methods are known.
        _ if rest.is_empty() => None,
        Kind::Call(inner, _) => agreed(&program.step(found)).or_else(|| of(&found.at(inner))),
        Kind::Index(inner, _) => of(&found.at(inner)),
        Kind::Union(all) => all.iter().find_map(|one| of(&found.at(one))),
        Kind::Class(class) => class.bases.iter().find_map(|base| of(&found.at(base))),
        Kind::Function(function) => of(&found.at(function.result.as_ref()?)),
        _ => None,
    })
}
