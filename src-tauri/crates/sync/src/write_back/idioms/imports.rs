//! The imports that new Python code needs.

use toolroom_json::splice::Splices;

use crate::write_back::code::Program;
use crate::write_back::code::literal::line_end;
use crate::write_back::code::print::{end_of_line, indent_at, line_start, starts_line};
use crate::write_back::code::syntax::{ImportLine, Kind, Node};

/// Enough of the standard library to find where a file's imports from it end.
const STANDARD: [&str; 26] = [
    "abc",
    "argparse",
    "asyncio",
    "base64",
    "collections",
    "contextlib",
    "dataclasses",
    "datetime",
    "enum",
    "functools",
    "io",
    "itertools",
    "json",
    "logging",
    "math",
    "os",
    "pathlib",
    "random",
    "re",
    "shutil",
    "string",
    "subprocess",
    "sys",
    "textwrap",
    "time",
    "typing",
];

/// Names things for code that is written at one node, and collects the imports for them.
pub(super) struct Imports<'a> {
    program: &'a Program<'a>,
    user: &'a Node,
    splices: Splices,
}

impl<'a> Imports<'a> {
    pub(super) fn at(program: &'a Program<'a>, user: &'a Node) -> Self {
        Self { program, user, splices: Splices::default() }
    }

    pub(super) fn and(mut self, code: Splices) -> Splices {
        self.splices.0.extend(code.0);
        self.splices
    }

    /// How the file can name this member of `typing` or `pydantic`.
    pub(super) fn name(&mut self, module: &str, name: &str) -> String {
        let (text, own) = (self.program.text(self.user.file), self.program.module(self.user.file));
        let lines: Vec<_> =
            own.import_lines.iter().filter(|line| line.range.end < self.user.range.start).collect();
        let has = |line: &&ImportLine| line.names.iter().any(|one| text[one.clone()] == *name);
        if lines.iter().any(|line| line.module.contains(module) && has(line)) {
            return name.to_owned();
        }
        let is_other = |value: &Node| !matches!(&value.kind, Kind::Import(from, _) if from.contains(module));
        let is_taken = own.bindings.get(name).is_some_and(|all| all.iter().any(|(_, value)| is_other(value)));
        let is_whole = lines.iter().any(|line| text[line.range.clone()] == format!("import {module}"));
        let from = lines.iter().find(|line| {
            line.module == module && line.names.first().is_some_and(|first| &text[first.clone()] != "*")
        });
        match from.filter(|_| !is_taken) {
            Some(line) => self.extend(line, name),
            None if is_whole => return format!("{module}.{name}"),
            None if is_taken => {
                self.add_line(&lines, module, format!("import {module}"));
                return format!("{module}.{name}");
            }
            None => self.add_line(&lines, module, format!("from {module} import {name}")),
        }
        name.to_owned()
    }

    fn extend(&mut self, line: &ImportLine, name: &str) {
        let (text, last) = (self.program.text(self.user.file), &line.names[line.names.len() - 1]);
        let gap = if starts_line(text, last.start) {
            [line_end(text), indent_at(text, last.start)].concat()
        } else {
            " ".to_owned()
        };
        let follows = |other: &str| other > name && other != other.to_uppercase();
        match line.names.iter().find(|other| follows(&text[(*other).clone()])) {
            Some(next) => self.splices.replace(next.start..next.start, format!("{name},{gap}")),
            None => self.splices.replace(last.end..last.end, format!(",{gap}{name}")),
        }
    }

    /// After the standard library's imports, and for another package after those that sort before it.
    fn add_line(&mut self, lines: &[&ImportLine], module: &str, statement: String) {
        let (file, text) = (self.user.file, self.program.text(self.user.file));
        let comes_before = |line: &&&ImportLine| {
            let package = line.module.split('.').next().unwrap_or_default();
            let is_installed = || !package.is_empty() && self.program.imported(file, &line.module).is_empty();
            package == "__future__"
                || STANDARD.contains(&package)
                || module != "typing" && package < module && is_installed()
        };
        // What an earlier statement does, such as loading settings, comes before the imports after it.
        let first_code = self
            .program
            .module(file)
            .groups
            .iter()
            .map(|group| group.range.start)
            .min()
            .unwrap_or(usize::MAX);
        let leading = lines.iter().take_while(|line| line.range.start < first_code);
        let (at, line) = match (leading.filter(comes_before).last(), lines.first()) {
            (Some(before), _) => (end_of_line(text, before.range.end), [line_end(text), &statement].concat()),
            (None, Some(first)) => (line_start(text, first.range.start), statement + line_end(text)),
            (None, None) => {
                let at_margin = text[..self.user.range.start].rmatch_indices('\n').map(|(at, _)| at + 1);
                let starts_code =
                    |&at: &usize| at <= first_code && text[at..].starts_with(|c: char| !c.is_whitespace());
                (at_margin.into_iter().find(starts_code).unwrap_or(0), statement + line_end(text))
            }
        };
        self.splices.replace(at..at, line);
    }
}
