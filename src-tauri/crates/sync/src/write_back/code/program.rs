//! All the files together, each read when it is first needed, and which of them the running code is made of.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::rc::Rc;

use super::paths::Paths;
use super::syntax::{Language, Module, Node};
use super::{Code, document, go, javascript, python};

/// Names can lead in circles and multiply, so one question follows at most so many, and only so deep.
const MOST_STEPS: usize = 20_000;
const DEEPEST_STEP: usize = 48;

#[derive(Clone)]
pub(crate) struct Program<'a> {
    pub(crate) code: &'a Code,
    texts: Vec<Cow<'a, str>>,
    /// Each file is read when it is first needed.
    modules: Vec<OnceCell<Rc<Module>>>,
    pub(super) paths: Rc<Paths<'a>>,
    reached: Rc<OnceCell<HashSet<usize>>>,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl<'a> Program<'a> {
    pub(crate) fn of(code: &'a Code) -> Self {
        let (reached, depth, steps) = Default::default();
        let texts = code.files.iter().map(|file| Cow::Borrowed(&*file.text)).collect();
        let modules = vec![OnceCell::new(); code.files.len()];
        Self { code, texts, modules, paths: Rc::new(Paths::of(&code.files)), reached, depth, steps }
    }

    pub(crate) fn text(&self, file: usize) -> &str {
        &self.texts[file]
    }

    pub(crate) fn source(&self, node: &Node) -> &str {
        &self.texts[node.file][node.range.clone()]
    }

    pub(crate) fn set_text(&mut self, file: usize, text: String) {
        (self.texts[file], self.modules[file]) = (Cow::Owned(text), OnceCell::new());
    }

    pub(crate) fn language(&self, file: usize) -> Option<Language> {
        Some(match &*self.code.files[file].path.rsplit('.').next()?.to_ascii_lowercase() {
            "py" => Language::Python,
            "ts" | "mts" | "cts" | "tsx" | "js" | "mjs" | "cjs" | "jsx" => Language::JavaScript,
            "go" => Language::Go,
            "json" => Language::Json,
            "yaml" | "yml" => Language::Yaml,
            _ => return None,
        })
    }

    /// The files in this language that have this text.
    pub(crate) fn files_with(&self, language: Language, text: &str) -> Vec<usize> {
        let has = |&file: &usize| self.language(file) == Some(language) && self.text(file).contains(text);
        (0..self.texts.len()).filter(has).collect()
    }

    pub(crate) fn module(&self, file: usize) -> &Module {
        self.modules[file].get_or_init(|| Rc::new(self.parse(file, self.text(file))))
    }

    pub(crate) fn parse(&self, file: usize, text: &str) -> Module {
        let module = match self.language(file) {
            Some(Language::Python) => python::module(text, file),
            Some(Language::JavaScript) => {
                javascript::module(text, file, !self.code.files[file].path.ends_with("ts"))
            }
            Some(Language::Go) => go::module(text, file),
            Some(Language::Json) => document::json_within(text, 0..text.len(), file),
            Some(Language::Yaml) => document::yaml(text, file),
            None => Some(Module::default()),
        };
        module.unwrap_or(Module { has_errors: true, ..Module::default() })
    }

    pub(crate) fn imported(&self, importer: usize, module: &str) -> Vec<usize> {
        self.language(importer)
            .map(|language| self.paths.imported(importer, language, module))
            .unwrap_or_default()
    }

    pub(crate) fn entries(&self) -> Vec<usize> {
        self.code.entries.iter().filter_map(|path| self.paths.entry(path)).collect()
    }

    /// Whether imports lead there from an entry.
    pub(crate) fn is_reached(&self, file: usize) -> bool {
        let reached = self.reached.get_or_init(|| {
            let (mut pending, mut reached) = (self.entries(), HashSet::new());
            while let Some(file) = pending.pop() {
                let is_code = !matches!(self.language(file), Some(Language::Json | Language::Yaml));
                if !reached.insert(file) || !is_code {
                    continue;
                }
                pending.extend(self.paths.package(file));
                for (module, name) in &self.module(file).imports {
                    pending.extend(self.imported(file, module));
                    pending
                        .extend(name.iter().flat_map(|name| self.imported(file, &submodule(module, name))));
                }
            }
            reached
        });
        reached.contains(&file)
    }

    /// Whether it is a copy, a test or an example that the running code does not import.
    pub(crate) fn is_aside(&self, file: usize) -> bool {
        self.paths.is_aside(file) && !self.is_reached(file)
    }

    /// Whether its first lines say that a program writes it.
    pub(crate) fn is_generated(&self, file: usize) -> bool {
        let is_mark = |line: &str| {
            let line = line.trim_start().to_lowercase();
            line.starts_with(['/', '*', '#'])
                && (line.contains("@generated") || line.contains("generated") && line.contains("do not edit"))
        };
        self.text(file).lines().take(12).any(is_mark)
    }

    /// Gives nothing once the question that this is a part of has gone too far.
    pub(crate) fn bounded<T: Default>(&self, find: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        self.steps.set(if depth == 0 { 0 } else { self.steps.get() + 1 });
        if depth > DEEPEST_STEP || self.steps.get() > MOST_STEPS {
            return T::default();
        }
        self.depth.set(depth + 1);
        let found = find();
        self.depth.set(depth);
        found
    }
}

/// In Python, what is imported from a package may be a module in it.
pub(super) fn submodule(module: &str, name: &str) -> String {
    [module, if module.ends_with('.') { "" } else { "." }, name].concat()
}
