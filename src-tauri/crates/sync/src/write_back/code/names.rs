//! Follows a name through scopes, imports, members and the calls of simple helpers.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;

use super::program::submodule;
use super::syntax::{Key, Kind, Language, Module, Node, Parameter, WHOLE_FILE};
use super::{Found, Program};

impl Program<'_> {
    /// What a name, a member, a helper's call or a condition may stand for. Anything else stands for nothing.
    pub(crate) fn step(&self, found: &Found) -> Vec<Found> {
        self.bounded(|| match &found.kind {
            Kind::Name(name) => self.named(found, name),
            Kind::Member(object, name) => self.member(&found.at(object), name),
            Kind::Index(object, list) => match &list.entries[..] {
                [key] => self.string(&found.at(&key.value)).map(|key| self.member(&found.at(object), &key)),
                _ => None,
            }
            .unwrap_or_default(),
            Kind::Call(callee, _) => {
                let returns = |function: Found| {
                    let all = function.function().map_or(&[][..], |function| &function.returns);
                    all.iter().map(|value| function.during(found, value)).collect::<Vec<_>>()
                };
                self.resolve(&found.at(callee)).into_iter().flat_map(returns).collect()
            }
            Kind::Either(all) => all.iter().map(|one| found.at(one)).collect(),
            _ => Vec::new(),
        })
    }

    /// What it may stand for in the end.
    pub(crate) fn resolve(&self, found: &Found) -> Vec<Found> {
        self.bounded(|| match self.step(found) {
            next if next.is_empty() => vec![found.clone()],
            next => next.iter().flat_map(|one| self.resolve(one)).collect(),
        })
    }

    /// What it stands for, if that is one thing or else null.
    pub(crate) fn only(&self, found: &Found) -> Option<Found> {
        let mut all = self.resolve(found);
        if all.len() > 1 {
            all.retain(|one| !matches!(one.kind, Kind::Data(Value::Null)));
        }
        all.pop().filter(|_| all.is_empty())
    }

    fn named(&self, from: &Found, name: &str) -> Vec<Found> {
        let all = self.module(from.file).bindings.get(name).into_iter().flatten();
        let visible: Vec<_> = all.filter(|(scope, _)| scope.contains(&from.range.start)).collect();
        let Some(innermost) = visible.iter().map(|(scope, _)| scope.len()).min() else {
            return match from.language {
                Language::Go => self.exported_by(self.paths.package(from.file), name),
                Language::Python => self.exported(from.file, name),
                _ => Vec::new(),
            };
        };
        let bound = visible.iter().filter(|(scope, _)| scope.len() == innermost);
        bound.flat_map(|(_, value)| self.bound(from.at(value))).collect()
    }

    /// An import from the source's own files and a helper's parameter are only passed through.
    fn bound(&self, value: Found) -> Vec<Found> {
        let behind = match &value.kind {
            Kind::Import(module, Some(name)) => self.of_module(&value, module, name),
            Kind::Parameter(parameter) => {
                let mut frames =
                    std::iter::successors(value.frame.as_ref(), |frame| frame.function.frame.as_ref());
                let place = (value.file, parameter.function.1);
                let own = frames.find(|frame| (frame.function.file, frame.function.range.start) == place);
                let default = || parameter.field.value.as_ref().map(|default| value.at(default));
                own.and_then(|frame| argument(&frame.call, parameter).or_else(default)).into_iter().collect()
            }
            _ => Vec::new(),
        };
        if behind.is_empty() { vec![value] } else { behind }
    }

    fn of_module(&self, import: &Node, module: &str, name: &str) -> Vec<Found> {
        let files = self.imported(import.file, module);
        let (mut found, inner) = (self.exported_by(&files, name), submodule(module, name));
        if found.is_empty() && import.language == Language::JavaScript && name != "default" {
            found =
                self.exported_by(&files, "default").iter().flat_map(|all| self.member(all, name)).collect();
        }
        if found.is_empty()
            && import.language == Language::Python
            && !self.imported(import.file, &inner).is_empty()
        {
            let (range, kind) = (import.range.clone(), Kind::Import(inner, None));
            found.push(Found::of(&Rc::new(Node { range, kind, ..*import })));
        }
        found
    }

    fn exported_by(&self, files: &[usize], name: &str) -> Vec<Found> {
        files.iter().flat_map(|&file| self.exported(file, name)).collect()
    }

    fn exported(&self, file: usize, name: &str) -> Vec<Found> {
        let module = self.module(file);
        if let Some(root) = &module.root {
            return (name == "default").then(|| Found::of(root)).into_iter().collect();
        }
        let at_top = |name: &str| {
            let all = module.bindings.get(name).into_iter().flatten();
            all.filter(|(scope, _)| *scope == WHOLE_FILE)
                .map(|(_, value)| Found::of(value))
                .collect::<Vec<_>>()
        };
        self.bounded(|| {
            match [at_top(&format!("export {name}")), at_top(name)].into_iter().find(|all| !all.is_empty()) {
                Some(own) => own.into_iter().flat_map(|value| self.bound(value)).collect(),
                None => at_top("*").iter().flat_map(|all| self.member(all, name)).collect(),
            }
        })
    }

    fn member(&self, object: &Found, name: &str) -> Vec<Found> {
        if matches!(&object.kind, Kind::Name(own) if own == "self") {
            return self.named(object, &format!("self.{name}"));
        }
        let of = |object: Found| match &object.kind {
            Kind::Import(module, None) => self.of_module(&object, module, name),
            Kind::Mapping(_) | Kind::Class(_) => self.get(&object, name).into_iter().collect(),
            // Python's enums give their strings so.
            Kind::Literal(_) if name == "value" => vec![object.clone()],
            _ if object.language == Language::Go => {
                self.exported_by(self.paths.package(object.file), &format!(".{name}"))
            }
            // An object has the members of its class. What a chain of calls gives is none.
            Kind::Call(callee, _) if !matches!(&callee.kind, Kind::Member(inner, _) if inner.list().is_some()) =>
            {
                let class =
                    self.only(&object.at(callee)).filter(|class| matches!(class.kind, Kind::Class(_)));
                class.and_then(|class| self.get(&class, name)).into_iter().collect()
            }
            _ => Vec::new(),
        };
        self.bounded(|| self.resolve(object).into_iter().flat_map(of).collect())
    }

    /// The value under a key of a mapping, a call's keywords or a class, also where it is spread in.
    pub(crate) fn get(&self, holder: &Found, word: &str) -> Option<Found> {
        if let Kind::Class(class) = &holder.kind {
            return Some(holder.at(class.fields.iter().rfind(|field| field.name == word)?.value.as_ref()?));
        }
        self.bounded(|| {
            holder.entries().iter().rev().find_map(|entry| match &entry.key {
                Key::Spread => {
                    let all = self.resolve(&holder.at(&entry.value));
                    all.iter().filter(|one| one.is_mapping()).find_map(|one| self.get(one, word))
                }
                key => (self.word(holder, key)? == word).then(|| holder.at(&entry.value)),
            })
        })
    }

    pub(crate) fn get_any(&self, holder: &Found, words: &[&str]) -> Option<Found> {
        words.iter().find_map(|word| self.get(holder, word))
    }

    pub(crate) fn word<'k>(&self, holder: &Found, key: &'k Key) -> Option<Cow<'k, str>> {
        match key {
            Key::Word(word) => Some(word.into()),
            Key::Computed(key) => self.string(&holder.at(key)).map(Cow::Owned),
            Key::Position | Key::Spread => None,
        }
    }

    pub(crate) fn string(&self, found: &Found) -> Option<String> {
        let found = self.only(found)?;
        match &found.kind {
            Kind::Joined(parts) => {
                self.bounded(|| parts.iter().map(|part| self.string(&found.at(part))).collect())
            }
            _ => found.string().map(str::to_owned),
        }
    }

    /// Its value, if that can be told without a run.
    pub(crate) fn data(&self, found: &Found) -> Option<Value> {
        let found = self.only(found)?;
        let values = || found.entries().iter().map(|entry| (&entry.key, self.data(&found.at(&entry.value))));
        self.bounded(|| match &found.kind {
            Kind::Data(value) => Some(value.clone()),
            Kind::Sequence(_) => {
                let mut all = Vec::new();
                for (key, value) in values() {
                    match (key, value?) {
                        (Key::Spread, Value::Array(more)) => all.extend(more),
                        (_, one) => all.push(one),
                    }
                }
                Some(all.into())
            }
            Kind::Mapping(_) => {
                let mut all = serde_json::Map::new();
                for (key, value) in values() {
                    match (key, value?) {
                        (Key::Spread, Value::Object(more)) => all.extend(more),
                        (_, one) => all.extend([(self.word(&found, key)?.into_owned(), one)]),
                    }
                }
                Some(all.into())
            }
            _ => self.string(&found).map(Value::from),
        })
    }

    /// The last word of a name, a member or what is called, as its own module spells it.
    pub(crate) fn name_of(&self, found: &Found) -> String {
        match &found.kind {
            Kind::Call(inner, _) | Kind::Index(inner, _) => self.name_of(&found.at(inner)),
            Kind::Member(_, name) => name.clone(),
            Kind::Name(name) => match self.module(found.file).bindings.get(name).map(|all| &all[0].1.kind) {
                Some(Kind::Import(_, Some(original))) if original != "default" => original.clone(),
                _ => name.clone(),
            },
            _ => String::new(),
        }
    }

    /// The names and members in running code that stand for `target`, as `reference` does.
    pub(crate) fn references_like(&self, reference: &Found, target: &Node) -> Vec<Found> {
        let (word, mut found) = (self.name_of(reference), Vec::new());
        for file in
            self.files_with(reference.language, &word).into_iter().filter(|&file| !self.is_aside(file))
        {
            let Module { bindings, references, .. } = self.module(file);
            let is_alias = |value: &Node| matches!(&value.kind, Kind::Import(_, Some(name)) if *name == word);
            let aliases = bindings.iter().filter(|(name, all)| **name != word && is_alias(&all[0].1));
            let all = aliases.map(|(name, _)| name).chain([&word]).filter_map(|name| references.get(name));
            let leads_there = |one: &Found| self.step(one).iter().any(|next| next.id() == target.id());
            found.extend(all.flatten().map(Found::of).filter(leads_there));
        }
        found
    }

    /// What the calls of its function give to a parameter.
    pub(crate) fn arguments_for(&self, parameter: &Parameter, language: Language) -> Vec<Found> {
        let name = &parameter.function.0;
        let files =
            self.files_with(language, &format!("{name}(")).into_iter().filter(|&file| !self.is_aside(file));
        let groups = files.flat_map(|file| &self.module(file).groups).map(Found::of);
        let calls =
            groups.filter(|call| !name.is_empty() && call.callee().is_some() && self.name_of(call) == *name);
        calls.filter_map(|call| argument(&call, parameter)).collect()
    }
}

fn argument(call: &Found, parameter: &Parameter) -> Option<Found> {
    call.own(&parameter.field.name).or_else(|| call.positional().into_iter().nth(parameter.position))
}
