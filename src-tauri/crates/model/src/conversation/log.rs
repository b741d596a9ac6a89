//! A conversation as JSON Lines that are only ever appended.
//!
//! Each tool, system prompt and setup is written once, before the first step that needs it, and is
//! referred to by its number among those lines. So the log grows with what changed.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::Error;

use super::step::Step;
use super::tree::{StepId, Tree};
use crate::setup::Setup;
use crate::tool::Tool;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Line {
    /// The last one counts.
    Title(String),
    Tool(Arc<Tool>),
    System(Arc<str>),
    Setup {
        request: Box<Setup>,
        system: usize,
        tools: Vec<usize>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        output: Option<usize>,
    },
    Step {
        id: StepId,
        parent: StepId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        setup: Option<usize>,
        is: Arc<Step>,
    },
}

impl Line {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("a line has only string keys") + "\n"
    }
}

/// What a log already holds.
#[derive(Clone, Debug, Default)]
pub struct Log {
    title: Option<String>,
    steps: StepId,
    last: Option<Arc<Step>>,
    /// The number of each tool, system and setup line, by its text.
    numbers: HashMap<String, usize>,
    numbered: usize,
}

/// A log that was read.
pub struct Loaded {
    pub title: Option<String>,
    pub tree: Tree,
    pub log: Log,
    /// The last line was cut short, as by a crash in mid-write, and was left out.
    pub torn: bool,
}

impl Log {
    pub fn holds(&self, title: &str, tree: &Tree) -> bool {
        self.title.as_deref() == Some(title) && self.steps == tree.newest() && self.leads_to(tree)
    }

    /// Whether `tree` still has every step of the log. After an undo it may not, and needs a new log.
    pub fn leads_to(&self, tree: &Tree) -> bool {
        self.last.as_ref().map(Arc::as_ptr) == tree.step(self.steps).map(Arc::as_ptr)
    }

    /// The lines that bring the log up to `title` and `tree`, which it then counts as held.
    pub fn catch_up(&mut self, title: &str, tree: &Tree) -> String {
        let mut out = String::new();
        if self.title.as_deref() != Some(title) {
            self.title = Some(title.to_owned());
            out += &Line::Title(title.to_owned()).text();
        }
        for id in self.steps + 1..=tree.newest() {
            let Some(step) = tree.step(id) else { break };
            let setup =
                step.reply().and_then(|reply| reply.setup.as_ref()).map(|setup| self.setup(setup, &mut out));
            out += &Line::Step { id, parent: tree.parent(id), setup, is: step.clone() }.text();
        }
        (self.steps, self.last) = (tree.newest(), tree.step(tree.newest()).cloned());
        out
    }

    fn setup(&mut self, setup: &Setup, out: &mut String) -> usize {
        let system = self.once(&Line::System(setup.system.clone()), out);
        let mut tool = |tool: &Arc<Tool>| self.once(&Line::Tool(Arc::new(tool.as_sent())), out);
        let tools = setup.tools.iter().map(&mut tool).collect();
        let output = setup.output.as_ref().map(tool);
        self.once(&Line::Setup { request: Box::new(setup.clone()), system, tools, output }, out)
    }

    fn once(&mut self, line: &Line, out: &mut String) -> usize {
        *self.numbers.entry(line.text()).or_insert_with_key(|text| {
            out.push_str(text);
            self.numbered += 1;
            self.numbered
        })
    }

    pub fn parse(text: &str) -> Result<Loaded, Error> {
        let mut reader = TreeReader::default();
        let mut lines =
            text.trim_end().lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).peekable();
        let mut torn = false;
        while let Some((line, number)) = lines.next() {
            match serde_json::from_str(line) {
                Ok(line) => reader.take(line).ok_or_else(|| {
                    Error::new(format!("Line {number} refers to a line that is not before it"))
                })?,
                Err(error) if error.is_eof() && lines.peek().is_none() => torn = true,
                Err(_) if line.starts_with("<<<<<<< ") => {
                    return Err(Error::new("There is an unresolved merge conflict").at(number, None));
                }
                Err(error) => {
                    let cause = error.to_string();
                    let cause = cause.split(" at line ").next().unwrap_or_default();
                    return Err(Error::new(cause).at(number, Some(error.column())));
                }
            }
        }
        reader.log.steps = reader.tree.newest();
        reader.log.last = reader.tree.step(reader.log.steps).cloned();
        Ok(Loaded { title: reader.log.title.clone(), tree: reader.tree, log: reader.log, torn })
    }
}

#[derive(Default)]
struct TreeReader {
    log: Log,
    tree: Tree,
    tools: HashMap<usize, Arc<Tool>>,
    systems: HashMap<usize, Arc<str>>,
    setups: HashMap<usize, Arc<Setup>>,
}

impl TreeReader {
    fn take(&mut self, line: Line) -> Option<()> {
        if !matches!(line, Line::Title(_) | Line::Step { .. }) {
            self.log.numbered += 1;
            self.log.numbers.insert(line.text(), self.log.numbered);
        }
        let number = self.log.numbered;
        match line {
            Line::Title(title) => self.log.title = Some(title),
            Line::Tool(tool) => drop(self.tools.insert(number, tool)),
            Line::System(text) => drop(self.systems.insert(number, text)),
            Line::Setup { mut request, system, tools, output } => {
                let tool = |number| self.tools.get(&number).cloned();
                request.system = self.systems.get(&system)?.clone();
                request.tools = tools.into_iter().map(tool).collect::<Option<_>>()?;
                request.output = output.map_or(Some(None), |number| tool(number).map(Some))?;
                self.setups.insert(number, Arc::from(request));
            }
            Line::Step { id, parent, setup, is } => {
                let mut step = Arc::unwrap_or_clone(is);
                if let Step::Reply(reply) = &mut step {
                    reply.setup = Some(self.setups.get(&setup?)?.clone());
                }
                (parent < id && self.tree.push(parent, step) == id).then_some(())?;
            }
        }
        Some(())
    }
}
