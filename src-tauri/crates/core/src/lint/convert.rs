//! Turns a copy of each tool into what one dialect accepts, by the rules' own fixes, and maps a call back.
//!
//! The stored tool never changes, and arguments are checked against it. What cannot be converted without
//! loss goes as written, unless the tool is loosened.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use serde_json::Value;

use super::fix::{Effect, Fix};
use super::rule::{Group, Subject};
use super::rules::tool_name;
use super::{Problem, ROUNDS};
use crate::catalog::Feature;
use crate::conversation::{Call, Content, Step};
use crate::dialect::{Dialect, Level};
use crate::json::Json;
use crate::request::{Request, Setup, ToolChoice};
use crate::schema::{kind, refs};
use crate::tool::Tool;
use crate::{Memo, Severity, names};

/// One tool on its way to one dialect.
#[derive(Clone)]
pub(crate) struct Converted {
    /// Absent if it goes as written.
    tool: Option<Arc<Tool>>,
    pub(crate) notes: Arc<[(Level, String)]>,
    /// Its text in the body, once the dialect has written that.
    pub(crate) declaration: Arc<OnceLock<Arc<str>>>,
}

/// A request as its dialect gets it.
pub(crate) struct Conversion {
    pub(crate) setup: Arc<Setup>,
    pub(crate) steps: Vec<Arc<Step>>,
    /// For each tool, and then the output format.
    pub(crate) tools: Vec<Converted>,
}

/// The dialect, whether it is strict there, whether it is the output format, and another name for it.
type Key = (Dialect, bool, bool, Option<String>);

/// A request is encoded after every key, and a conversion depends on nothing but its tool and its key.
static MEMO: LazyLock<Mutex<Memo<Tool, Key, Converted>>> = LazyLock::new(Mutex::default);

impl Conversion {
    pub(crate) fn request(&self) -> Request<'_> {
        Request { setup: &self.setup, steps: &self.steps }
    }

    pub(crate) fn of(request: &Request) -> Self {
        let (written, renamed) = (request.setup, request.setup.renamed());
        let takes_strict = written.provider.host().is_none_or(|host| !host.lacks.contains(&Feature::Strict));
        let mut memo = MEMO.lock().unwrap_or_else(PoisonError::into_inner);
        let all = written
            .tools
            .iter()
            .map(|tool| (tool, false))
            .chain(written.output.iter().map(|output| (output, true)));
        let one = |(tool, is_output): (&Arc<Tool>, bool)| {
            let name = renamed.get(tool.name.as_str()).filter(|_| !is_output).cloned();
            let key = (written.provider.dialect, tool.options.strict && takes_strict, is_output, name);
            memo.get(tool, key.clone(), || convert(tool, key))
        };
        let tools: Vec<_> = all.map(one).collect();
        memo.sweep();
        let mut setup = written.clone();
        for (tool, converted) in setup.tools.iter_mut().chain(&mut setup.output).zip(&tools) {
            converted.tool.iter().for_each(|converted| *tool = converted.clone());
        }
        let rename =
            |name: &mut String| renamed.get(name.as_str()).into_iter().for_each(|new| name.clone_from(new));
        if let ToolChoice::Tool(name) = &mut setup.settings.tool_choice {
            rename(name);
        }
        let step =
            |step: &Arc<Step>| if renamed.is_empty() { step.clone() } else { with_names(step, &rename) };
        Self { setup: Arc::new(setup), steps: request.steps.iter().map(step).collect(), tools }
    }
}

fn with_names(written: &Arc<Step>, rename: &impl Fn(&mut String)) -> Arc<Step> {
    let mut step = Step::clone(written);
    match &mut step {
        Step::Tools { added, removed } => added.iter_mut().chain(removed).for_each(rename),
        Step::Reply(reply) => reply.blocks.iter_mut().for_each(|block| match &mut block.content {
            Content::Call(call) => rename(&mut call.name),
            Content::Search { found, .. } => found.iter_mut().for_each(rename),
            _ => {}
        }),
        Step::Message { .. } | Step::Results { .. } => return written.clone(),
    }
    Arc::new(step)
}

fn errors(tool: &Tool, dialect: Dialect, strict: bool, is_output: bool) -> Vec<Problem> {
    let mut problems = Subject::new(tool, strict, is_output, "").judge(|rule| rule.group == Group::Provider);
    problems.retain(|problem| problem.severity == Severity::Error && problem.concerns(&[dialect]));
    problems
}

fn convert(written: &Tool, (dialect, mut strict, is_output, name): Key) -> Converted {
    let (mut tool, mut notes) = (written.as_sent(), Vec::new());
    tool.id = written.id;
    if let Some(name) = name {
        notes.push((
            Level::Changed,
            format!("`{}` is sent as `{name}`, and calls to that are mapped back.", tool.name),
        ));
        tool.name = name;
    }
    let start = (tool.clone(), notes.len());
    let mut left = mend(&mut tool, dialect, strict, is_output, &mut notes);
    // Half a conversion helps nobody, so each way out starts again from the tool as written.
    let other_field = tool.options.openapi && dialect == Dialect::GoogleGenerate;
    if !left.is_empty() && (other_field || strict && written.options.loosen) {
        notes.truncate(start.1);
        tool = start.0;
        notes.push(if other_field {
            tool.options.openapi = false;
            (
                Level::Changed,
                "`parameters` cannot hold this schema, so it is sent as `parametersJsonSchema`.".to_owned(),
            )
        } else {
            (strict, tool.options.strict) = (false, false);
            (Level::Dropped, format!("Strict is left off. {}.", left[0].message))
        });
        left = mend(&mut tool, dialect, strict, is_output, &mut notes);
    }
    let changed = !notes.is_empty();
    notes.extend(
        left.iter().map(|problem| (Level::Refused, format!("{}{}.", problem.message, place(problem)))),
    );
    Converted { tool: changed.then(|| Arc::new(tool)), notes: notes.into(), declaration: Arc::default() }
}

/// Applies what fixes it may, and gives the errors that remain.
fn mend(
    tool: &mut Tool,
    dialect: Dialect,
    strict: bool,
    is_output: bool,
    notes: &mut Vec<(Level, String)>,
) -> Vec<Problem> {
    let most = if tool.options.loosen && !(tool.options.openapi && dialect == Dialect::GoogleGenerate) {
        Effect::Loses
    } else {
        Effect::Converts
    };
    for _ in 0..ROUNDS {
        let mut problems = errors(tool, dialect, strict, is_output);
        // The innermost first, since a fix can move what is inside its schema.
        problems.sort_by(|a, b| b.pointer.cmp(&a.pointer));
        let first_new = notes.len();
        for problem in &problems {
            let Some(fix) = problem.fixes.iter().find(|fix| fix.effect <= most) else { continue };
            let before = tool.schema.clone();
            fix.apply_to(tool);
            let level = if fix.effect == Effect::Loses { Level::Dropped } else { Level::Changed };
            notes.extend(
                (tool.schema != before).then(|| (level, format!("{}{}.", fix.title, place(problem)))),
            );
        }
        notes[first_new..].reverse();
        if notes.len() == first_new {
            problems.reverse();
            return problems;
        }
    }
    errors(tool, dialect, strict, is_output)
}

fn place(problem: &Problem) -> String {
    problem.pointer.as_ref().filter(|at| !at.is_empty()).map(|at| format!(", at `{at}`")).unwrap_or_default()
}

/// Says of each error in which dialects our own request is spared it, and offers to loosen the tool where that would do.
pub(super) fn mark_rewritten(subject: &Subject, problems: &mut [Problem]) {
    let tool = subject.tool;
    for dialect in Dialect::ALL {
        let is_error = |problem: &&mut Problem| {
            problem.severity == Severity::Error && problem.source.is_some() && problem.concerns(&[dialect])
        };
        let mut own = problems.iter_mut().filter(is_error).peekable();
        if own.peek().is_none() {
            continue;
        }
        let name = tool_name::for_dialect(&tool.name, dialect).filter(|_| !subject.is_output);
        let converted = convert(tool, (dialect, subject.strict, subject.is_output, name));
        let sent = converted.tool.as_deref().unwrap_or(tool);
        let strict = subject.strict && (sent.options.strict || !tool.options.strict);
        let left = Subject::new(sent, strict, subject.is_output, subject.prefix)
            .judge(|rule| rule.group == Group::Provider);
        for problem in own {
            if !left.iter().any(|other| {
                other.rule == problem.rule && other.message == problem.message && other.concerns(&[dialect])
            }) {
                problem.rewritten.push(dialect);
            }
        }
    }
    let loosen = Fix::tool(
        Effect::Choice,
        "Convert it only when sending, and still check arguments against this schema",
        |tool| tool.options.loosen = true,
    );
    for problem in
        problems.iter_mut().filter(|problem| problem.severity == Severity::Error && !tool.options.loosen)
    {
        if problem.rewritten.len() < problem.dialects.len()
            && problem.fixes.iter().any(|fix| fix.effect == Effect::Loses)
        {
            problem.fixes.insert(0, loosen.clone());
        }
    }
}

impl Setup {
    /// The name on the wire of each tool whose own name this dialect refuses.
    pub(crate) fn renamed(&self) -> HashMap<&str, String> {
        let refused = |tool: &Arc<Tool>| {
            tool_name::for_dialect(&tool.name, self.provider.dialect).filter(|_| tool.provided.is_none())
        };
        let (mut renamed, mut taken) = (HashMap::new(), HashSet::new());
        for (tool, stem) in self.tools.iter().filter_map(|tool| Some((tool, refused(tool)?))) {
            if taken.is_empty() {
                taken.extend(self.tools.iter().map(|tool| tool.name.clone()));
            }
            let name = names::free(&stem, |name| taken.contains(name));
            taken.insert(name.clone());
            renamed.insert(tool.name.as_str(), name);
        }
        renamed
    }

    /// Whether a null for an optional parameter of `tool` means that it is left out.
    pub(crate) fn nulls_mean_absent(&self, tool: &Tool) -> bool {
        tool.options.strict && self.provider.dialect.home() == "openai"
    }

    /// A call's arguments as its tool's own schema has them.
    pub fn restored(&self, call: &Call) -> String {
        self.tool_for(call)
            .map_or_else(|| call.arguments.clone(), |tool| self.without_stand_ins(tool, &call.arguments))
    }

    /// Without the nulls that stand for what is left out.
    pub(crate) fn without_stand_ins(&self, tool: &Tool, arguments: &str) -> String {
        let Some(sent) = Json::parse(arguments).ok().filter(|_| self.nulls_mean_absent(tool)) else {
            return arguments.to_owned();
        };
        let mut restored = sent.clone();
        drop_nulls(&mut restored, &tool.schema, &tool.schema);
        if restored == sent { arguments.to_owned() } else { restored.compact() }
    }
}

fn drop_nulls(value: &mut Json, schema: &Value, root: &Value) {
    let (mut pending, mut shapes) = (vec![schema], Vec::<&Value>::new());
    while let Some(next) = pending.pop() {
        if !shapes.iter().any(|seen| std::ptr::eq(*seen, next)) {
            pending.extend(
                kind::variants(next)
                    .iter()
                    .chain(next["allOf"].as_array().into_iter().flatten())
                    .chain(refs::target(next, root)),
            );
            shapes.push(next);
        }
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| {
            shapes.iter().filter_map(|shape| shape.get("items")).for_each(|each| drop_nulls(item, each, root))
        }),
        Json::Object(members) => members.retain_mut(|(name, member)| {
            let declared: Vec<_> =
                shapes.iter().filter_map(|shape| Some((*shape, shape["properties"].get(&*name)?))).collect();
            declared.iter().for_each(|(_, property)| drop_nulls(member, property, root));
            let takes_null = |property| kind::is_nullable(refs::target(property, root).unwrap_or(property));
            !member.is_null()
                || declared.iter().all(|(shape, _)| kind::is_required(shape, name))
                || declared.iter().any(|(_, property)| takes_null(property))
        }),
        _ => {}
    }
}
