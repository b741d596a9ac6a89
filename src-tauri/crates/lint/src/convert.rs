//! Turns a copy of each tool into what one dialect accepts, by the rules' own fixes.
//!
//! The stored tool never changes, and arguments are checked against it. What cannot be converted without
//! loss goes as written, unless the tool is loosened.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use toolroom_dialect::{Conversion, Converted, Level};
use toolroom_model::Memo;
use toolroom_model::catalog::{Dialect, Feature};
use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::Request;
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::Tool;
use toolroom_schema::Severity;

use crate::audience::Audience;
use crate::fix::{self, Effect, Fix, FixKind};
use crate::rule::{Group, Subject};
use crate::{LintFinding, ROUNDS};

/// Everything but the tool that a conversion depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    dialect: Dialect,
    /// The dialect whose rules for schemas hold, if any are known.
    rules: Option<Dialect>,
    /// It holds the model, and no targets.
    audience: Arc<Audience>,
    strict: bool,
    is_output: bool,
    /// The name to send, if the tool's own is refused.
    name: Option<String>,
}

/// A request is encoded after every key, and a conversion depends on nothing but its tool and its key.
static MEMO: LazyLock<Mutex<Memo<Tool, Key, Converted>>> = LazyLock::new(Mutex::default);

/// The request as its dialect gets it.
pub(crate) fn conversion(request: &Request) -> Conversion {
    let (written, renamed) = (request.setup, toolroom_dialect::wire_names(request.setup));
    let takes_strict = written.provider.host().is_none_or(|host| !host.lacks.contains(&Feature::Strict));
    let (rules, audience) = (written.schema_rules(), for_model(&written.model));
    let mut memo = MEMO.lock().unwrap_or_else(PoisonError::into_inner);
    let all = written
        .tools
        .iter()
        .map(|tool| (tool, false))
        .chain(written.output.iter().map(|output| (output, true)));
    let one = |(tool, is_output): (&Arc<Tool>, bool)| {
        let name = renamed.get(tool.name.as_str()).filter(|_| !is_output).cloned();
        let key = Key {
            dialect: written.provider.dialect,
            rules,
            audience: audience.clone(),
            strict: tool.options.strict && takes_strict,
            is_output,
            name,
        };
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
    let step = |step: &Arc<Step>| if renamed.is_empty() { step.clone() } else { with_names(step, &rename) };
    Conversion { setup: Arc::new(setup), steps: request.steps.iter().map(step).collect(), tools }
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
        Step::Message { .. } | Step::System { .. } | Step::Results { .. } => return written.clone(),
    }
    Arc::new(step)
}

fn for_model(model: &str) -> Arc<Audience> {
    Arc::new(Audience { model: model.to_owned(), ..Audience::default() })
}

fn errors(tool: &Tool, key: &Key) -> Vec<LintFinding> {
    let subject = Subject::new(tool, key.strict, key.is_output, &key.audience);
    let mut findings = subject.judge(|rule| rule.group == Group::Provider);
    findings.retain(|finding| {
        finding.severity == Severity::Error
            && finding.concerns(key.rules.as_slice())
            && finding.spares != Some(key.dialect)
    });
    findings
}

/// Whether the schema goes in the field that takes only a subset of OpenAPI.
fn is_openapi(tool: &Tool, key: &Key) -> bool {
    tool.options.openapi
        && key.rules.is_some_and(|dialect| toolroom_dialect::capabilities(dialect).openapi_schemas)
}

fn convert(written: &Tool, mut key: Key) -> Converted {
    let (mut tool, mut notes) = (written.as_sent(), Vec::new());
    tool.id = written.id;
    if let Some(name) = key.name.take() {
        notes.push((
            Level::Changed,
            format!("`{}` is sent as `{name}`, and calls to that are mapped back.", tool.name),
        ));
        tool.name = name;
    }
    let start = (tool.clone(), notes.len());
    let mut left = apply_fixes(&mut tool, &key, &mut notes);
    // A partly converted schema would still be refused, so each fallback starts again from the tool as written.
    let other_field = is_openapi(&tool, &key);
    if !left.is_empty() && (other_field || key.strict && written.options.loosen) {
        notes.truncate(start.1);
        tool = start.0;
        notes.push(if other_field {
            tool.options.openapi = false;
            (
                Level::Changed,
                "`parameters` cannot hold this schema, so it is sent as `parametersJsonSchema`.".to_owned(),
            )
        } else {
            (key.strict, tool.options.strict) = (false, false);
            (Level::Dropped, format!("Strict is left off. {}.", left[0].message))
        });
        left = apply_fixes(&mut tool, &key, &mut notes);
    }
    let changed = !notes.is_empty();
    notes.extend(
        left.iter().map(|finding| (Level::Refused, format!("{}{}.", finding.message, place(finding)))),
    );
    Converted { tool: changed.then(|| Arc::new(tool)), notes: notes.into(), declaration: Arc::default() }
}

/// Applies the fixes that a request may apply, and returns the errors that remain.
fn apply_fixes(tool: &mut Tool, key: &Key, notes: &mut Vec<(Level, String)>) -> Vec<LintFinding> {
    let most = if tool.options.loosen && !is_openapi(tool, key) { Effect::Loosens } else { Effect::Converts };
    for _ in 0..ROUNDS {
        let (mut findings, before) = (errors(tool, key), tool.schema.clone());
        let applied =
            fix::apply_all(tool, &findings, &|finding| finding.fixes.iter().find(|fix| fix.effect <= most));
        if tool.schema == before {
            findings.sort_by(|a, b| b.pointer.cmp(&a.pointer));
            findings.reverse();
            return findings;
        }
        notes.extend(applied.into_iter().map(|(finding, fix)| {
            let level = if fix.effect == Effect::Loosens { Level::Dropped } else { Level::Changed };
            (level, format!("{}{}.", fix.title, place(finding)))
        }));
    }
    errors(tool, key)
}

fn place(finding: &LintFinding) -> String {
    finding.pointer.as_ref().filter(|at| !at.is_empty()).map(|at| format!(", at `{at}`")).unwrap_or_default()
}

/// Marks each error with the dialects in which Toolroom's own request avoids it, and offers to loosen the
/// tool where that would avoid it too.
pub(crate) fn mark_rewritten(subject: &Subject, findings: &mut [LintFinding]) {
    let tool = subject.tool;
    for dialect in Dialect::ALL {
        let is_error = |finding: &&mut LintFinding| {
            finding.severity == Severity::Error && finding.source.is_some() && finding.concerns(&[dialect])
        };
        let mut own = findings.iter_mut().filter(is_error).peekable();
        if own.peek().is_none() {
            continue;
        }
        let name = toolroom_dialect::capabilities(dialect)
            .names
            .replacement(&tool.name)
            .filter(|_| !subject.is_output);
        let (rules, is_output) = (dialect.rules_for(subject.model, None), subject.is_output);
        let converted = convert(
            tool,
            Key {
                dialect,
                rules,
                audience: for_model(subject.model),
                strict: subject.strict,
                is_output,
                name,
            },
        );
        let sent = converted.tool.as_deref().unwrap_or(tool);
        let strict = subject.strict && (sent.options.strict || !tool.options.strict);
        let audience = Audience {
            targets: Vec::new(),
            model: subject.model.to_owned(),
            prefix: subject.prefix.to_owned(),
        };
        let left =
            Subject::new(sent, strict, is_output, &audience).judge(|rule| rule.group == Group::Provider);
        let held_to = dialect.held_to(subject.model, None);
        let left: HashSet<_> = left
            .iter()
            .filter(|other| other.concerns(&held_to))
            .map(|other| (other.rule, &other.message))
            .collect();
        for finding in own.filter(|finding| !left.contains(&(finding.rule, &finding.message))) {
            finding.rewritten.push(dialect);
        }
    }
    let loosen = Fix::tool(
        FixKind::Loosen,
        Effect::Manual,
        "Convert it only when sending, and still check arguments against this schema",
        |tool| tool.options.loosen = true,
    );
    for finding in
        findings.iter_mut().filter(|finding| finding.severity == Severity::Error && !tool.options.loosen)
    {
        if finding.rewritten.len() < finding.dialects.len()
            && finding.fixes.iter().any(|fix| fix.effect == Effect::Loosens)
        {
            finding.fixes.insert(0, loosen.clone());
        }
    }
}
