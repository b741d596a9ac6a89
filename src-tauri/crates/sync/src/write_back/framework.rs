//! Which Python framework a decorator belongs to. That follows from what its name is bound to, through assignments,
//! annotations and the imports of the source's own modules. What else a file imports says nothing.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node as Syntax;

use super::SourceFile;
use super::syntax::{self, children};

/// A name is followed through at most so many bindings.
const MOST_LOOKUPS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framework {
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

impl Framework {
    /// That of a decorator's full name, in which an object stands for its class.
    fn of_name(name: &[&str]) -> Option<Self> {
        Some(match name {
            ["fastmcp", .., "FastMCP" | "tools", "tool"] => Self::FastMcp,
            ["mcp", .., "FastMCP" | "MCPServer", "tool"] => Self::McpSdk,
            ["agents", "function_tool"] | ["agents", "tool" | "decorators", "function_tool" | "tool"] => {
                Self::Agents
            }
            ["langchain" | "langchain_core", .., "tool"] => Self::LangChain { parses_docstring: false },
            ["pydantic_ai", .., "tool" | "tool_plain"] => Self::PydanticAi,
            ["anthropic", .., "beta_tool" | "beta_async_tool"] => Self::Anthropic,
            _ => return None,
        })
    }

    /// The keyword with which its decorator takes a description.
    pub(super) fn keyword(self) -> Option<&'static str> {
        match self {
            Self::Agents => Some("description_override"),
            Self::Pydantic | Self::Unknown => None,
            _ => Some("description"),
        }
    }
}

/// The source's Python files. Each is read when a name first leads to it.
pub(super) struct Modules<'a> {
    files: &'a [SourceFile],
    bindings: Vec<OnceCell<Bindings<'a>>>,
}

/// What each name of a file is bound to, with the bytes of the function in which that holds.
type Bindings<'a> = HashMap<&'a str, Vec<(Range<usize>, Bound<'a>)>>;

enum Bound<'a> {
    /// A module, and perhaps a name in it. Under the name `*` it is a module from which everything is imported.
    Import(&'a str, Option<&'a str>),
    /// Another name, which stands at this byte.
    Alias(&'a str, usize),
    /// An object, a subclass or a factory of the class that is named at this byte. Only its methods are known.
    Object(&'a str, usize),
    Other,
}

impl<'a> Modules<'a> {
    pub(super) fn of(files: &'a [SourceFile]) -> Self {
        Self { files, bindings: files.iter().map(|_| OnceCell::new()).collect() }
    }

    /// The framework of the decorator with this dotted name, at a byte of a file.
    pub(super) fn framework(&self, file: usize, at: usize, name: &str) -> Option<Framework> {
        self.resolve(file, at, &parts(name, &[]), &mut { MOST_LOOKUPS })
    }

    fn resolve(&self, file: usize, at: usize, name: &[&str], room: &mut usize) -> Option<Framework> {
        *room = room.checked_sub(1)?;
        let bindings = self.bindings[file].get_or_init(|| bindings(&self.files[file].text));
        let own_length = if name.first() == Some(&"self") { 2 } else { 1 };
        let (own, rest) = name.split_at_checked(own_length)?;
        let in_scope =
            |own: &str| bindings.get(own).into_iter().flatten().filter(|(scope, _)| scope.contains(&at));
        let Some(innermost) = in_scope(&own.join(".")).map(|(scope, _)| scope.len()).min() else {
            return in_scope("*").find_map(|(_, bound)| self.follow(file, bound, name, room));
        };
        let found = in_scope(&own.join(".")).filter(|(scope, _)| scope.len() == innermost);
        agreed(found.map(|(_, bound)| self.follow(file, bound, rest, room)))
    }

    fn follow(&self, file: usize, bound: &Bound, rest: &[&str], room: &mut usize) -> Option<Framework> {
        match *bound {
            Bound::Import(module, name) => {
                let absolute = module.trim_start_matches('.');
                let name = parts(absolute, &[name.as_slice(), rest].concat());
                let levels = module.len() - absolute.len();
                let installed = Framework::of_name(&name).filter(|_| levels == 0);
                installed.or_else(|| {
                    (0..name.len()).rev().find_map(|length| {
                        let found = self.modules(file, levels, &name[..length]);
                        agreed(
                            found
                                .into_iter()
                                .map(|found| self.resolve(found, usize::MAX - 1, &name[length..], room)),
                        )
                    })
                })
            }
            Bound::Object(..) if rest.is_empty() => None,
            Bound::Alias(name, at) | Bound::Object(name, at) => {
                self.resolve(file, at, &parts(name, rest), room)
            }
            Bound::Other => None,
        }
    }

    /// The files that `importer` may mean by a module's name. `levels` counts the dots before it.
    fn modules(&self, importer: usize, levels: usize, name: &[&str]) -> Vec<usize> {
        let folders: Vec<_> = self.files[importer].path.split('/').collect();
        let is_in_package = self.files.iter().any(|file| file.path == "__init__.py");
        let is_meant = |own: &[&str]| match levels {
            // The source's folder may lie above the top package, or be one itself.
            0 => {
                !name.is_empty()
                    && (own.ends_with(name)
                        || is_in_package && name.ends_with(own) && name.len() == own.len() + 1)
            }
            _ => {
                folders.len().checked_sub(levels).is_some_and(|kept| own == [&folders[..kept], name].concat())
            }
        };
        let is_module = |file: &SourceFile| {
            let own =
                file.path.strip_suffix(".py").map(|path| path.split('/').filter(|part| *part != "__init__"));
            own.is_some_and(|own| is_meant(&own.collect::<Vec<_>>()))
        };
        (0..self.files.len()).filter(|&number| is_module(&self.files[number])).collect()
    }
}

fn parts<'n>(dotted: &'n str, rest: &[&'n str]) -> Vec<&'n str> {
    dotted.split('.').map(str::trim).filter(|part| !part.is_empty()).chain(rest.iter().copied()).collect()
}

fn agreed(mut all: impl Iterator<Item = Option<Framework>>) -> Option<Framework> {
    all.next()?.filter(|&first| all.all(|other| other == Some(first)))
}

fn bindings(text: &str) -> Bindings<'_> {
    const WHOLE_FILE: Range<usize> = 0..usize::MAX;
    let mut found = Bindings::new();
    let Some(tree) = syntax::parse(text, tree_sitter_python::LANGUAGE) else { return found };
    let mut pending = vec![(tree.root_node(), WHOLE_FILE)];
    while let Some((syntax, scope)) = pending.pop() {
        for (name, bound) in bound_by(syntax, text).unwrap_or_default() {
            let scope = if name.starts_with("self.") { WHOLE_FILE } else { scope.clone() };
            found.entry(name).or_default().push((scope, bound));
        }
        let is_function = matches!(syntax.kind(), "function_definition" | "lambda");
        let scope = if is_function { syntax.byte_range() } else { scope };
        pending.extend(children(syntax).into_iter().map(|child| (child, scope.clone())));
    }
    found
}

/// The names that one statement or list of parameters binds.
fn bound_by<'a>(syntax: Syntax, text: &'a str) -> Option<Vec<(&'a str, Bound<'a>)>> {
    let source = |syntax: Syntax| &text[syntax.byte_range()];
    let field = |name| syntax.child_by_field_name(name);
    // `FastMCP[Context]` and `"FastMCP"` name the same class.
    let object = |class: Option<Syntax>| {
        let name =
            |class| source(class).trim_matches(['"', '\'']).split(['[', '(', '|']).next().unwrap_or_default();
        class.map_or(Bound::Other, |class| Bound::Object(name(class), class.start_byte()))
    };
    Some(match syntax.kind() {
        "import_statement" | "import_from_statement" => {
            let (module, all) = (field("module_name").map(source), children(syntax));
            let imported = |&one: &Syntax| {
                let name = source(one.child_by_field_name("name").unwrap_or(one));
                let top = name.split('.').next().unwrap_or(name);
                match (module, one.child_by_field_name("alias").map(source)) {
                    (Some(module), _) if name == "*" => (name, Bound::Import(module, None)),
                    (Some(module), alias) => (alias.unwrap_or(name), Bound::Import(module, Some(name))),
                    (None, Some(alias)) => (alias, Bound::Import(name, None)),
                    (None, None) => (top, Bound::Import(top, None)),
                }
            };
            all.iter().skip(usize::from(module.is_some())).map(imported).collect()
        }
        "assignment" => {
            let bound = match (field("type"), field("right")) {
                (_, Some(value)) if value.kind() == "none" => return None,
                (None, Some(value)) if value.kind() == "call" => {
                    object(value.child_by_field_name("function"))
                }
                (None, Some(value)) if matches!(value.kind(), "identifier" | "attribute") => {
                    Bound::Alias(source(value), value.start_byte())
                }
                (annotation, _) => object(annotation),
            };
            vec![(source(field("left")?), bound)]
        }
        "for_statement" => vec![(source(field("left")?), Bound::Other)],
        "function_definition" => vec![(source(field("name")?), object(field("return_type")))],
        "class_definition" => {
            vec![(
                source(field("name")?),
                object(field("superclasses").and_then(|bases| bases.named_child(0))),
            )]
        }
        "parameters" | "lambda_parameters" => {
            let parameter = |one: Syntax| {
                let name = one.child_by_field_name("name").or(one.named_child(0)).unwrap_or(one);
                (source(name), object(one.child_by_field_name("type")))
            };
            children(syntax).into_iter().map(parameter).collect()
        }
        _ => return None,
    })
}
