//! Asks the writer for one tool's descriptions, and refuses those that cheat or cost too much.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use toolroom_json::names::words;
use toolroom_json::{Json, object, pointer};
use toolroom_model::conversation::Reply;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;
use toolroom_tokens::Counter;

use crate::plan::Goal;
use crate::question::{self, Question, closed};

/// For accuracy, a tool may grow by half or by this many tokens, whichever is more.
pub(crate) const GROWTH: i64 = 100;
/// This many words in a row from a prompt are a quotation. So is the whole of a shorter prompt, down to three words.
const QUOTED_WORDS: usize = 6;

/// New texts for one tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    pub(crate) description: String,
    /// By the pointer of the parameter's schema.
    parameters: BTreeMap<String, String>,
}

impl Rewrite {
    pub(crate) fn applied_to(&self, tool: &Tool) -> Tool {
        let mut tool = Tool { description: self.description.clone(), ..tool.clone() };
        self.parameters.iter().for_each(|(at, text)| tool.set_description(Some(at), text));
        tool
    }
}

/// What the writer is told about one tool. It comes from the training checks alone.
#[derive(Default)]
pub(crate) struct Evidence {
    /// Prompts that needed the tool and failed, each with the mistake.
    pub(crate) missed: Vec<Json>,
    /// Prompts for which it was called and should not have been, each with what was expected.
    pub(crate) wrongly_taken: Vec<Json>,
    pub(crate) handled: Vec<Json>,
    pub(crate) rivals: Vec<Json>,
    /// Its rewrites in earlier rounds, and what came of them.
    pub(crate) tried: Vec<Json>,
}

/// The request for one tool's rewrite.
pub struct RewriteRequest {
    pub question: Question,
    pub(crate) round: usize,
    pub(crate) tool: Arc<Tool>,
    /// The tool before any round, which sets the cap on its growth.
    original: Arc<Tool>,
}

/// Each parameter's name for the writer, such as `filter.state`, with its pointer and its description.
fn parameters(tool: &Tool) -> Vec<(String, String, &str)> {
    let all = walk::all(&tool.schema).into_iter().filter(|(at, schema)| {
        let is_property = pointer::split(at).is_some_and(|(parent, _)| parent.ends_with("/properties"));
        schema.is_object() && !at.is_empty() && (is_property || schema["description"].is_string())
    });
    let name = |at: &str| at.replace("/properties/", "/")[1..].replace('/', ".");
    all.map(|(at, schema)| (name(&at), at, schema["description"].as_str().unwrap_or_default())).collect()
}

impl RewriteRequest {
    pub(crate) fn new(
        goal: Goal,
        round: usize,
        [original, tool]: [&Arc<Tool>; 2],
        evidence: Evidence,
    ) -> Self {
        let listed = |items: Vec<Json>| (!items.is_empty()).then_some(items);
        let facts = object! {
            "tool": object! {"name": tool.name.as_str(), "description": tool.description.as_str(), "schema": &tool.schema},
            "rivals": listed(evidence.rivals),
            "missed": listed(evidence.missed),
            "wrongly_taken": listed(evidence.wrongly_taken),
            "handled": listed(evidence.handled),
            "tried": listed(evidence.tried),
        };
        let aim = match goal {
            Goal::Accuracy => {
                "A model chooses among tools by their descriptions. It failed to call the tool above rightly for the `missed` \
                 prompts, and called it by mistake for the `wrongly_taken` ones. Rewrite its description so that the model would \
                 choose well on new prompts of those kinds. Say what the tool does, when to use it, and how it differs from its \
                 `rivals`. Add at most 50 words. Rewrite a parameter's description only if the model got that parameter wrong."
            }
            Goal::Tokens => {
                "Every word in the tool above is paid for in every request. Shorten its description and those of its parameters \
                 to about half their length. Keep what tells the tool from its `rivals`, and every format, unit and rule that the \
                 schema does not state. Give an empty description to a parameter whose name and type say enough."
            }
        };
        let names: Vec<_> = parameters(tool).into_iter().map(|(name, ..)| name).collect();
        let (mut form, mut schema) =
            (r#"{"description": "…""#.to_owned(), json!({"description": {"type": "string"}}));
        if !names.is_empty() {
            form += &format!(
                r#", "parameters": [{{"name": "one of {}", "description": "…"}}]"#,
                names.join(", ")
            );
            let one =
                closed(json!({"name": {"type": "string", "enum": names}, "description": {"type": "string"}}));
            schema["parameters"] = json!({"type": "array", "items": one, "maxItems": names.len()});
        }
        let task = format!(
            "{aim} Do not quote a prompt, and do not promise what the tool cannot do.\nReply with one JSON object and nothing else: {form}}}"
        );
        Self {
            question: Question::new(&task, &facts, closed(schema)),
            round,
            tool: tool.clone(),
            original: original.clone(),
        }
    }

    /// The rewrite in `reply`, or why it is refused. Tokens are counted for `setup`'s model.
    pub(crate) fn vet(
        &self,
        reply: &Reply,
        goal: Goal,
        prompts: &[&str],
        setup: &Setup,
        counter: &mut Counter,
    ) -> Result<Rewrite, String> {
        let rewrite = self.read(&question::read(reply)?, goal)?;
        let rewritten = Arc::new(rewrite.applied_to(&self.tool));
        if rewritten == self.tool {
            return Err("The rewrite changed nothing".to_owned());
        }
        if prompts.iter().any(|prompt| quotes(&rewritten, &self.tool, prompt)) {
            return Err("The rewrite quoted a prompt".to_owned());
        }
        let mut count = |tool| counter.tool(tool, setup).map_or(0, |component| component.tokens);
        let (original, before, after) = (count(&self.original), count(&self.tool), count(&rewritten));
        match goal {
            Goal::Accuracy if after > original + GROWTH.max(original / 2) => {
                Err("The rewrite outgrew its cap".to_owned())
            }
            Goal::Tokens if after >= before => Err("The rewrite was no shorter".to_owned()),
            _ => Ok(rewrite),
        }
    }

    fn read(&self, said: &Json, goal: Goal) -> Result<Rewrite, String> {
        let description = said["description"].text().trim().to_owned();
        if words(&description).is_empty() {
            return Err("The writer's reply held no description".to_owned());
        }
        let known = parameters(&self.tool);
        let parameter = |one: &Json| {
            let (_, at, _) = known.iter().find(|(name, ..)| name == one["name"].text())?;
            let text = one["description"].as_str()?.trim();
            (goal == Goal::Tokens || !text.is_empty()).then(|| (at.clone(), text.to_owned()))
        };
        Ok(Rewrite {
            description,
            parameters: said["parameters"].items().iter().filter_map(parameter).collect(),
        })
    }
}

/// Words that the tool had before are no quotation, although a prompt may echo them.
fn quotes(rewritten: &Tool, before: &Tool, prompt: &str) -> bool {
    let prompt = words(prompt);
    let length = prompt.len().clamp(3, QUOTED_WORDS);
    let runs = |tool: &Tool| -> HashSet<Vec<String>> {
        let texts: Vec<_> = tool.descriptions().into_iter().map(|(_, text)| words(text)).collect();
        texts.iter().flat_map(|text| text.windows(length)).map(<[String]>::to_vec).collect()
    };
    let (new, old) = (runs(rewritten), runs(before));
    prompt.windows(length).any(|run| new.contains(run) && !old.contains(run))
}
