//! The tools that some files define, and what each name in them refers to.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::framework::Modules;
use super::syntax::{Group, Kind, Node, Outline};
use super::{SourceFile, document, javascript, python};

/// Something in one of the files.
#[derive(Clone)]
pub(super) struct InFile<T> {
    pub(super) file: usize,
    pub(super) item: T,
}

pub(super) struct Index<'a> {
    pub(super) files: &'a [SourceFile],
    /// Each tool's definition, with the names that it may have.
    pub(super) tools: Vec<(Vec<String>, InFile<Rc<Group>>)>,
    /// By name, with where each stands.
    definitions: HashMap<String, Vec<(usize, InFile<Node>)>>,
}

/// `number` is that of the file among the `modules`.
pub(super) fn outline(
    SourceFile { path, text }: &SourceFile,
    number: usize,
    modules: &Modules,
) -> Option<Outline> {
    match path.rsplit_once('.')?.1 {
        "py" => python::outline(text, number, modules),
        "ts" | "mts" | "cts" => javascript::outline(text, false),
        "js" | "mjs" | "cjs" | "jsx" | "tsx" => javascript::outline(text, true),
        "json" => document::json_outline(text),
        "yaml" | "yml" => document::yaml_outline(text),
        _ => None,
    }
}

impl<'a> Index<'a> {
    /// A plain function counts as a tool only if its name is among the `known`.
    pub(super) fn of(files: &'a [SourceFile], known: &HashSet<&str>) -> Self {
        let names = known.iter().map(|name| regex::escape(name)).chain(["(?i:descri|summary)".to_owned()]);
        let mention = regex::Regex::new(&names.collect::<Vec<_>>().join("|")).ok();
        let may_matter = |(_, file): &(usize, &SourceFile)| {
            mention.as_ref().is_none_or(|mention| mention.is_match(&file.text))
        };
        let modules = Modules::of(files);
        let outlines: Vec<_> = files
            .iter()
            .enumerate()
            .filter(may_matter)
            .filter_map(|(number, file)| Some((number, outline(file, number, &modules)?)))
            .collect();
        let mut index = Self { files, tools: Vec::new(), definitions: HashMap::new() };
        for (file, outline) in &outlines {
            for (name, at, node) in &outline.definitions {
                index
                    .definitions
                    .entry(name.clone())
                    .or_default()
                    .push((*at, InFile { file: *file, item: node.clone() }));
            }
        }
        let mut keyed = HashMap::<_, (Vec<_>, _)>::new();
        for &(file, ref outline) in &outlines {
            for group in &outline.groups {
                let name = index.name_of(file, group, known);
                index.tools.extend(name.map(|name| (vec![name], InFile { file, item: group.clone() })));
            }
            let variables = outline.definitions.iter().map(|(name, _, node)| (name, node));
            for (key, node) in variables.chain(outline.members.iter().map(|(key, node)| (key, node))) {
                let InFile { file, item } =
                    index.resolve(file, node).unwrap_or_else(|| InFile { file, item: node.clone() });
                if let Some(group) = item.as_group().filter(|group| is_named_by_key(group)) {
                    keyed
                        .entry((file, group.at))
                        .or_insert_with(|| (Vec::new(), InFile { file, item: group.clone() }))
                        .0
                        .push(key.clone());
                }
            }
        }
        index.tools.extend(keyed.into_values());
        index.tools.sort_by_key(|(_, tool)| (tool.file, tool.item.at));
        index
    }

    fn name_of(&self, file: usize, group: &Group, known: &HashSet<&str>) -> Option<String> {
        let first_argument = || match &group.kind {
            Kind::Call(callee) if callee.to_lowercase().contains("tool") || callee == "from_function" => {
                group.positional().next()
            }
            _ => None,
        };
        let is_declaration = || group.entries.len() > 1 && group.get(&["in", "arguments", "input"]).is_none();
        let given =
            group.get(&["name", "name_override"]).filter(|_| is_declaration()).or_else(first_argument);
        let name = match given.or(group.get(&["__name__"]))? {
            Node::Name { parts, at } => {
                // An enum's member may be followed by `.value`.
                let last = parts.iter().rfind(|part| *part != "value")?;
                let constant = given
                    .and_then(|_| self.resolve(file, &Node::Name { parts: vec![last.clone()], at: *at }));
                constant.and_then(|constant| constant.item.text()).unwrap_or_else(|| last.clone())
            }
            other => other.text()?,
        };
        Some(name).filter(|name| {
            group.kind != Kind::Function { is_decorated: false } || known.contains(name.as_str())
        })
    }

    /// What a name stands for: the nearest definition before it in its file, or else the only one elsewhere.
    pub(super) fn resolve(&self, file: usize, node: &Node) -> Option<InFile<Node>> {
        let Node::Name { parts, at } = node else { return None };
        let resolve = |name: &String| {
            let all = self.definitions.get(name)?;
            let start = all.partition_point(|(_, definition)| definition.file < file);
            let own = &all[start..all.partition_point(|(_, definition)| definition.file <= file)];
            let nearest = own
                .iter()
                .filter(|(defined, _)| defined < at)
                .max_by_key(|(defined, _)| defined)
                .or(own.first());
            nearest
                .or(all.first().filter(|_| all.len() == 1 && !name.starts_with(['/', '*'])))
                .map(|(_, found)| found.clone())
        };
        resolve(parts.first()?).or_else(|| resolve(parts.last()?))
    }

    /// Whether the name occurs anywhere but in its definition, its imports and one use.
    pub(super) fn is_shared(&self, name: &str) -> bool {
        let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
        let lines = self
            .files
            .iter()
            .filter(|file| file.text.contains(name))
            .flat_map(|file| file.text.lines())
            .filter(|line| !is_import(line));
        lines
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .filter(|word| *word == name)
            .count()
            != 2
    }
}

/// Vercel AI's `tool({...})` has no name of its own.
fn is_named_by_key(group: &Group) -> bool {
    let is_nameless = |argument: &Node| {
        argument
            .as_group()
            .is_some_and(|config| config.kind == Kind::Mapping && config.get(&["name"]).is_none())
    };
    matches!(&group.kind, Kind::Call(callee) if callee == "tool" || callee == "dynamicTool")
        && group.positional().next().is_some_and(is_nameless)
}
