//! Asks the writer for prompts that test one tool, and keeps those that can be fair checks.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use toolroom_eval::Candidate;
use toolroom_json::names::words;
use toolroom_json::{Error, Json, bail, names, object};
use toolroom_model::conversation::Reply;
use toolroom_model::tool::Tool;
use toolroom_project::check::{Check, Expect};
use toolroom_project::{Project, Rename};
use toolroom_schema::{Finding, arguments};

use crate::neighbours::Neighbours;
use crate::question::{self, Question, closed};

pub const DEFAULT_PER_TOOL: usize = 8;
const MOST_PER_TOOL: usize = 30;
/// In characters.
const LONGEST_PROMPT: usize = 10_000;

/// The request for the checks of one tool.
pub struct DraftRequest {
    pub question: Question,
    pub tool: Arc<Tool>,
    /// The tool's name in the plan.
    pub planned: String,
    /// How many prompts are wanted: plain ones, ones on the border with the neighbour, and ones that need no call.
    wanted: [usize; 3],
}

/// All that is decided before the first request.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DraftPlan {
    pub writer: Candidate,
    pub tools: Vec<String>,
    per_tool: usize,
    instructions: Arc<str>,
}

impl DraftPlan {
    /// It is for each custom tool that is on, or only for those that no check covers.
    pub fn new(
        project: &Project,
        writer: Candidate,
        per_tool: usize,
        only_uncovered: bool,
    ) -> Result<Self, Error> {
        if !(1..=MOST_PER_TOOL).contains(&per_tool) {
            bail!("From 1 to {MOST_PER_TOOL} checks can be drafted for each tool");
        }
        let tools = if only_uncovered { project.uncovered_tools() } else { project.custom_tools().collect() };
        if tools.is_empty() {
            bail!("There is no tool to draft checks for");
        }
        let tools = tools.into_iter().map(|tool| tool.name.clone()).collect();
        Ok(Self { writer, tools, per_tool, instructions: project.instructions.clone() })
    }

    /// The names of the tools that are not among `answered`.
    pub fn open<'a>(&'a self, answered: &[Drafted]) -> Vec<&'a str> {
        let answered: HashSet<_> = answered.iter().map(|drafted| drafted.tool.as_str()).collect();
        self.tools.iter().map(String::as_str).filter(|name| !answered.contains(name)).collect()
    }

    /// One request for each open tool that `project` still has after its `renames`, about that tool as it is now.
    pub fn requests(&self, project: &Project, renames: &[Rename], answered: &[Drafted]) -> Vec<DraftRequest> {
        let open = self.open(answered).into_iter().map(|name| (project.name_today(name, renames), name));
        let (open, neighbours) = (HashMap::<_, _>::from_iter(open), Neighbours::in_project(project));
        let request = |tool: &Arc<Tool>| {
            let planned = open.get(tool.name.as_str())?;
            Some(DraftRequest::new((tool, planned), neighbours.of(tool).next(), &project.system, self))
        };
        project.custom_tools().filter_map(request).collect()
    }
}

impl DraftRequest {
    fn new(
        (tool, planned): (&Arc<Tool>, &str),
        neighbour: Option<&Arc<Tool>>,
        system: &str,
        plan: &DraftPlan,
    ) -> Self {
        let (count, instructions) = (plan.per_tool.clamp(1, MOST_PER_TOOL), plan.instructions.trim());
        let border = if neighbour.is_some() { (count + 2) / 4 } else { 0 };
        let no_call = (count + 5) / 8;
        let plain = count - border - no_call;
        let facts = object! {
            "instructions": Some(instructions).filter(|text| !text.is_empty()),
            "assistant": Some(system).filter(|system| !system.is_empty()),
            "tool": object! {"name": tool.name.as_str(), "description": tool.description.as_str(), "parameters": &tool.schema},
            "neighbour": neighbour.map(|neighbour| question::summary(neighbour)),
        };
        let task = format!(
            "Write test prompts for an assistant that has the tool above. A prompt is what a real user would type. Make each \
             one concrete, vary their length and tone, and never name the tool or copy its description. Choose the call's \
             arguments first, and then write a prompt that gives every value that the call needs.{}\n\
             - plain: {plain} prompts that clearly need this tool.\n\
             - border: {border} prompts that need this tool, although they sound like a job for its neighbour.\n\
             - no_call: {no_call} prompts on the same subject that are answered in words, with no tool at all.\n\
             Reply with one JSON object and nothing else: {{\"plain\": [{{\"arguments\": \"the arguments as JSON text\", \
             \"prompt\": \"…\"}}], \"border\": [the same form], \"no_call\": [\"…\"]}}",
            question::about_instructions(instructions)
        );
        let call = closed(json!({"arguments": {"type": "string"}, "prompt": {"type": "string"}}));
        let list =
            |items, count| json!({"type": "array", "items": items, "minItems": count, "maxItems": count});
        let schema = closed(json!({
            "plain": list(&call, plain),
            "border": list(&call, border),
            "no_call": list(&json!({"type": "string"}), no_call),
        }));
        Self {
            question: Question::new(&task, &facts, schema),
            tool: tool.clone(),
            planned: planned.to_owned(),
            wanted: [plain, border, no_call],
        }
    }
}

/// What the writer's reply about one tool gave, as it is stored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Drafted {
    /// Its name in the plan.
    pub tool: String,
    pub checks: Vec<Arc<Check>>,
    /// How many drafts were left out, by the reason.
    dropped: BTreeMap<String, usize>,
    /// Why the reply was of no use.
    failed: Option<String>,
}

/// What several replies gave.
#[derive(Default)]
pub struct Drafts {
    pub checks: Vec<Arc<Check>>,
    /// How many drafts were left out, by the reason.
    pub dropped: BTreeMap<String, usize>,
    /// By the tool's name, why there is no usable reply for it.
    pub failed: BTreeMap<String, String>,
}

impl Drafts {
    pub fn add(&mut self, Drafted { tool, checks, dropped, failed }: Drafted) {
        self.checks.extend(checks);
        dropped.into_iter().for_each(|(why, count)| *self.dropped.entry(why).or_default() += count);
        self.failed.extend(failed.map(|why| (tool, why)));
    }

    /// Says what was left out, and why.
    pub fn notes(&self) -> Vec<String> {
        let dropped = self
            .dropped
            .iter()
            .map(|(why, &count)| format!("Left out {} {why}.", names::counted(count, "draft")));
        let tools = Vec::from_iter(self.failed.keys());
        let failed = self
            .failed
            .values()
            .next()
            .map(|why| format!("Nothing was drafted for {}. {why}.", names::listed(&tools)));
        dropped.chain(failed).collect()
    }
}

/// Filters drafts as they arrive. It never asks how the tested model does on one.
pub struct DraftFilter {
    writer: String,
    /// The words of every prompt so far.
    known: HashSet<Vec<String>>,
}

impl DraftFilter {
    pub fn new<'a>(writer: &str, existing: impl Iterator<Item = &'a Arc<Check>>) -> Self {
        let known = existing.map(|check| words(check.question())).collect();
        Self { writer: writer.to_owned(), known }
    }

    pub fn read(
        &mut self,
        DraftRequest { tool, planned, wanted, .. }: &DraftRequest,
        reply: &Reply,
    ) -> Drafted {
        let mut drafted = Drafted { tool: planned.clone(), ..Drafted::default() };
        let said = question::read(reply).and_then(|said| match said["plain"].items() {
            [] => Err("The writer's reply held no prompts".to_owned()),
            _ => Ok(said),
        });
        let said = match said {
            Ok(said) => said,
            Err(why) => return Drafted { failed: Some(why), ..drafted },
        };
        for (kind, &count) in ["plain", "border", "no_call"].into_iter().zip(wanted) {
            for draft in said[kind].items().iter().take(count) {
                let prompt = draft.as_str().unwrap_or(draft["prompt"].text()).trim();
                let arguments = draft.get("arguments").map(Json::text_or_json).unwrap_or_default();
                match self.check(tool, prompt, (kind != "no_call").then_some(&arguments)) {
                    Ok(check) => drafted.checks.push(Arc::new(check)),
                    Err(why) => *drafted.dropped.entry(why.to_owned()).or_default() += 1,
                }
            }
        }
        drafted
    }

    fn check(&mut self, tool: &Tool, prompt: &str, arguments: Option<&str>) -> Result<Check, &'static str> {
        const INVALID: &str = "whose arguments do not fit the schema";
        if words(prompt).is_empty() {
            return Err("with no prompt");
        }
        if question::flaw(prompt, LONGEST_PROMPT).is_some() {
            return Err("with an overlong prompt, or control characters");
        }
        if names_tool(prompt, &tool.name) {
            return Err("that named the tool");
        }
        if arguments
            .is_some_and(|given| arguments::validate(&tool.schema, given).iter().any(Finding::is_error))
        {
            return Err(INVALID);
        }
        let expect =
            Expect::calling(arguments.map(|given| (tool.name.as_str(), given))).map_err(|_| INVALID)?;
        if !self.known.insert(words(prompt)) {
            return Err("that repeated another prompt");
        }
        let (expect, written_by) = (expect.pinned_by(prompt), Some(self.writer.clone()));
        Ok(Check { prompt: prompt.to_owned(), expect, written_by, ..Check::default() })
    }
}

/// A name that is an ordinary word, such as `search`, gives the tool away only where it is used as a name.
fn names_tool(prompt: &str, name: &str) -> bool {
    let (prompt, lower) = (prompt.to_lowercase(), name.to_lowercase());
    if words(name).len() > 1 {
        return prompt.contains(&lower);
    }
    [format!("`{lower}`"), format!("{lower} tool"), format!("{lower}(")]
        .iter()
        .any(|form| prompt.contains(form))
}
