//! Finds the definitions of tools, also of those that the project does not have, since they may share a text.

mod forms;
mod framework;
mod mounts;

use std::cell::OnceCell;
use std::collections::HashSet;

use toolroom_formats::import::operation_name;
use toolroom_model::tool::Tool;

use self::forms::{DESCRIPTION_KEYS, Form, SCHEMA_KEYS, is_settings};
pub(crate) use self::framework::Framework;
use self::mounts::Mounts;
use super::code::syntax::{Entry, Key, Kind, Language, NodeId};
use super::code::{Found, Program};
use super::idioms::pydantic::Owner;
use super::idioms::{Spots, Walk, openapi};

/// A call whose name has one of these words uses a tool, and does not define it.
const USES: [&str; 7] = ["call", "invoke", "use", "execute", "run", "result", "get"];

pub(crate) struct Definition {
    /// There are none if the name cannot be told without a run.
    pub(crate) names: Vec<String>,
    /// It may be a helper or a mention, and counts only if it has the tool's description.
    pub(crate) needs_proof: bool,
    form: Form,
}

impl Definition {
    pub(crate) fn node(&self) -> NodeId {
        self.form.node().id()
    }

    pub(crate) fn walk(&self, program: &Program, tool: Option<&Tool>) -> Spots {
        let mut walk = Walk::of(program, tool);
        self.form.walk(&mut walk);
        walk.spots
    }
}

pub(crate) fn definitions(program: &Program, files: &[usize], known: &HashSet<&str>) -> Vec<Definition> {
    let (found, claimed, reads_fields) = Default::default();
    let mut finder = Finder { program, known, mounts: Mounts::of(program), found, claimed, reads_fields };
    let groups = || files.iter().flat_map(|&file| &program.module(file).groups).map(Found::of);
    files.iter().for_each(|&file| _ = finder.document(file));
    groups().for_each(|group| finder.through_helper(&group));
    groups().filter(|group| !group.is_mapping()).for_each(|group| _ = finder.group(&group));
    files.iter().for_each(|&file| finder.keyed(file));
    groups().for_each(|group| _ = finder.unclaimed(&group));
    finder.found
}

struct Finder<'f> {
    program: &'f Program<'f>,
    known: &'f HashSet<&'f str>,
    mounts: Mounts,
    found: Vec<Definition>,
    /// What is part of a definition, and so no definition by itself.
    claimed: HashSet<NodeId>,
    /// Whether the code imports any framework that is known.
    reads_fields: OnceCell<bool>,
}

impl Finder<'_> {
    fn add(&mut self, names: Vec<String>, form: Form, needs_proof: bool) -> Option<()> {
        self.claimed.insert(form.node().id());
        self.found.push(Definition { names, needs_proof, form });
        Some(())
    }

    /// A call is met before the function that it turns out to register, and may have passed for a definition.
    fn claim(&mut self, call: NodeId) {
        if !self.claimed.insert(call) {
            self.found.retain(|earlier| earlier.node() != call);
        }
    }

    fn name_in(&self, holder: &Found) -> Option<String> {
        self.program.string(&self.program.get_any(holder, &["name", "name_override"])?)
    }

    fn is_known(&self, name: &Option<String>) -> bool {
        name.as_deref().is_some_and(|name| self.known.contains(name))
    }

    fn document(&mut self, file: usize) -> Option<()> {
        let program = self.program;
        let root = Found::of(program.module(file).root.as_ref()?);
        let version = openapi::version(program, &root)?;
        self.claimed.extend(program.module(file).groups.iter().map(|group| group.id()));
        let members = |holder: &Found| {
            let member = |entry: &Entry| {
                Some((
                    program.word(holder, &entry.key)?.into_owned(),
                    openapi::followed(program, &holder.at(&entry.value))?,
                ))
            };
            holder
                .entries()
                .iter()
                .filter_map(member)
                .filter(|(_, value)| value.is_mapping())
                .collect::<Vec<_>>()
        };
        for (path, item) in members(&openapi::followed(program, &root.own("paths")?)?) {
            for (method, operation) in
                members(&item).into_iter().filter(|(method, _)| !method.starts_with("x-"))
            {
                let id = operation.own("operationId").and_then(|id| program.string(&id));
                self.add(
                    vec![operation_name(&path, &method, id.as_deref())],
                    Form::Operation(operation, item.clone(), version),
                    false,
                );
            }
        }
        Some(())
    }

    /// A helper that is given a tool's name may hold its definition.
    fn through_helper(&mut self, call: &Found) {
        let program = self.program;
        let names: Vec<_> =
            call.positional().iter().filter_map(|one| one.string().map(str::to_owned)).collect();
        let is_meant = |name: &String| {
            self.known.contains(&**name) || program.name_of(call).to_lowercase().contains("tool")
        };
        let Some(helper) =
            call.callee().filter(|_| names.iter().any(is_meant)).and_then(|callee| program.only(&callee))
        else {
            return;
        };
        let groups = program.module(helper.file).groups.iter().filter(|_| helper.function().is_some());
        let before = self.found.len();
        for group in
            groups.filter(|group| group.id() != helper.id() && helper.range.contains(&group.range.start))
        {
            let group = helper.during(call, group);
            let name = self.name_in(&group).or_else(|| program.string(group.positional().first()?));
            if name.is_some_and(|name| names.contains(&name)) {
                self.claimed.remove(&group.id());
                if group.is_mapping() {
                    self.unclaimed(&group)
                } else {
                    self.group(&group)
                };
            }
        }
        // A helper that builds the schema from a handler is understood by its arguments alone.
        let has_schema = |one: &Definition| one.walk(program, None).len() > 1;
        match self.found[before..].iter().any(has_schema) {
            true => _ = self.claimed.insert(call.id()),
            false => self.found.truncate(before),
        }
    }

    fn group(&mut self, group: &Found) -> Option<()> {
        let program = self.program;
        match &group.kind {
            Kind::Function(function) => {
                function.decorators.iter().for_each(|decorator| self.claim(decorator.id()));
                let decorators: Vec<_> =
                    function.decorators.iter().map(|decorator| group.at(decorator)).collect();
                let framework = |one: &Found| Framework::of(program, &one.callee().unwrap_or(one.clone()));
                let decorator = decorators
                    .iter()
                    .filter(|one| is_registering(&program.name_of(one)))
                    .min_by_key(|one| framework(one).is_none())?;

                self.function(group, Some(decorator), &decorator.callee().unwrap_or(decorator.clone()))
            }
            _ if self.claimed.contains(&group.id()) => None,
            Kind::Class(_) => {
                let name =
                    self.name_in(group).filter(|_| program.get_any(group, &DESCRIPTION_KEYS).is_some())?;
                let inside = program
                    .module(group.file)
                    .groups
                    .iter()
                    .filter(|inner| inner.is_mapping() && group.range.contains(&inner.range.start));
                let own = inside
                    .map(Found::of)
                    .find(|inner| SCHEMA_KEYS.iter().any(|key| inner.position(key).is_some()));
                self.claimed.extend(own.iter().map(|own| own.id()));
                self.add(vec![name], Form::Settings(group.clone(), own), false)
            }
            _ => self.call(group),
        }
    }

    fn call(&mut self, call: &Found) -> Option<()> {
        let (program, given) = (self.program, call.positional());
        // In `mcp.tool(name=…)(function)`, the first call has the settings.
        let registration = call.callee()?;
        let registration = if registration.callee().is_some() { registration } else { call.clone() };
        let (callee, is_registering) = (registration.callee()?, is_registering(&program.name_of(call)));
        let resolved = |one: &Found| program.only(one).filter(|one| one.function().is_some());
        if call.language == Language::Python {
            let listed = call
                .own("tools")
                .and_then(|all| program.only(&all))
                .map(|all| all.positional())
                .unwrap_or_default();
            let is_plain = |own: &Found| own.function().is_some_and(|own| own.decorators.is_empty());
            if !listed.is_empty() && Framework::of(program, &callee).is_some() {
                listed
                    .iter()
                    .filter_map(resolved)
                    .filter(is_plain)
                    .for_each(|own| _ = self.function(&own, None, &callee));
            }
            let first =
                program.get_any(call, &["fn", "func", "function", "coroutine"]).or(given.first().cloned());
            if let Some(own) = first.filter(|_| is_registering).as_ref().and_then(resolved) {
                self.claim(registration.id());
                return self.function(&own, Some(&registration), &callee);
            }
        }
        if call.language == Language::Go && is_registering && given.len() > 1 {
            let own = given
                .iter()
                .filter_map(|one| program.only(one))
                .find(|one| one.is_mapping() && one.position("name").is_some());
            if let Some(own) = own {
                return self.add(
                    Vec::from_iter(self.name_in(&own)),
                    Form::Settings(own, given.last().and_then(resolved)),
                    false,
                );
            }
        }
        if call.position("name").is_some() {
            return self.settings(call);
        }
        let name = given
            .first()
            .filter(|_| is_registering || given[0].string().is_some())
            .and_then(|name| program.string(name));
        let is_likely =
            is_registering && (name.is_some() || program.name_of(call).to_lowercase().ends_with("tool"));
        if given.len() < 2 || !is_likely && !self.is_known(&name) {
            return None;
        }
        // A mapping that comes first or has a name is a definition by itself.
        let mappings: Vec<_> =
            given.iter().map(|one| program.only(one).filter(|one| one.is_mapping())).collect();
        let has_name = |own: &Found| is_settings(program, own) && own.position("name").is_some();
        let is_other = mappings.first().is_some_and(Option::is_some)
            || name.is_none() && mappings.iter().flatten().any(has_name);
        if is_other {
            return None;
        }
        let own = mappings.iter().flatten().filter(|one| is_settings(program, one));
        self.claimed.extend(own.filter(|own| own.position("name").is_none()).map(|own| own.id()));
        self.add(Vec::from_iter(name), Form::Call(call.clone()), !is_registering)
    }

    /// `callee` is the decorator or the function that makes a tool of it.
    fn function(&mut self, own: &Found, registration: Option<&Found>, callee: &Found) -> Option<()> {
        let program = self.program;
        // Only LangChain has this keyword.
        let parses_docstring =
            registration.and_then(|call| program.data(&call.own("parse_docstring")?)) == Some(true.into());
        let framework = match parses_docstring {
            true => Framework::LangChain { parses_docstring },
            false => Framework::of(program, callee).unwrap_or(Framework::Unknown),
        };
        let given = registration.and_then(|call| {
            self.name_in(call).or_else(|| call.positional().iter().find_map(|one| program.string(one)))
        });
        let is_computed = given.is_none() && registration.is_some_and(|call| call.position("name").is_some());
        let name = given.unwrap_or(own.function()?.name.clone());
        let names = if is_computed { Vec::new() } else { self.mounts.names(program, callee, name) };

        self.add(names, Form::Function(own.clone(), registration.cloned(), self.owner(framework)), false)
    }

    fn owner(&self, framework: Framework) -> Owner {
        let is_imported = |package: &&str| {
            ["from", "import"].iter().any(|verb| {
                !self.program.files_with(Language::Python, &format!("{verb} {package}")).is_empty()
            })
        };
        let reads_fields = framework != Framework::Unknown
            || *self.reads_fields.get_or_init(|| framework::PACKAGES.iter().any(is_imported));
        Owner::of(framework, reads_fields)
    }

    /// Vercel AI names a tool by its key or its variable.
    fn keyed(&mut self, file: usize) {
        let (program, module) = (self.program, self.program.module(file));
        let entries =
            module.groups.iter().filter(|group| group.is_mapping()).flat_map(|group| group.entries());
        let keys = entries.filter_map(|entry| {
            if let Key::Word(key) = &entry.key { Some((key, &entry.value)) } else { None }
        });
        let variables = self.known.iter().filter_map(|name| module.bindings.get_key_value(*name));
        let mut variables: Vec<_> =
            variables.flat_map(|(name, all)| all.iter().map(move |(_, value)| (name, value))).collect();
        variables.sort_by_key(|(_, value)| value.range.start);
        for (name, value) in keys.filter(|(key, _)| self.known.contains(key.as_str())).chain(variables) {
            let Some(mut own) = program.only(&Found::of(value)) else { continue };
            // A factory that is exported is known by what it returns.
            if let Some([result]) = own.function().map(|factory| &factory.returns[..]) {
                own = own.at(result);
            }
            let is_made = own.callee().is_some() && is_registering(&program.name_of(&own));
            let own = if is_made {
                own.positional().first().and_then(|first| program.only(first))
            } else {
                Some(own)
            };
            let Some(own) = own.filter(|own| is_settings(program, own) && own.position("name").is_none())
            else {
                continue;
            };
            if !self.found.iter().any(|earlier| earlier.node() == own.id() && earlier.names.contains(name)) {
                let has_schema = program.get_any(&own, &SCHEMA_KEYS).is_some();
                self.add(vec![name.clone()], Form::Settings(own, None), !is_made && !has_schema);
            }
        }
    }

    fn unclaimed(&mut self, group: &Found) -> Option<()> {
        match &group.kind {
            _ if self.claimed.contains(&group.id()) => None,
            Kind::Mapping(_) => self.settings(group),
            Kind::Function(function)
                if group.language == Language::Python && self.known.contains(&*function.name) =>
            {
                self.add(
                    vec![function.name.clone()],
                    Form::Function(group.clone(), None, self.owner(Framework::Unknown)),
                    true,
                )
            }
            _ => None,
        }
    }

    fn settings(&mut self, holder: &Found) -> Option<()> {
        let has = |keys: &[&str]| keys.iter().any(|key| holder.position(key).is_some());
        let is_definition = has(&["name"]) || has(&DESCRIPTION_KEYS) && has(&SCHEMA_KEYS);
        // These are the keys of OpenAPI's parameters, of prompts and of calls.
        if !is_definition || has(&["in", "arguments", "input"]) {
            return None;
        }
        let name = self.name_in(holder);
        let is_tool =
            has(&SCHEMA_KEYS) || has(&DESCRIPTION_KEYS) || self.is_known(&name) && holder.has_spread();
        let needs_proof = !has(&SCHEMA_KEYS[..SCHEMA_KEYS.len() - 1]) && has(&["args"]);
        is_tool.then(|| self.add(Vec::from_iter(name), Form::Settings(holder.clone(), None), needs_proof))?
    }
}

fn is_registering(callee: &str) -> bool {
    let words = toolroom_json::names::words(callee);
    let has = |word: &str| words.iter().any(|own| own.eq_ignore_ascii_case(word));
    (has("tool") || ["from_function", "add_function"].contains(&callee)) && !USES.into_iter().any(has)
}
