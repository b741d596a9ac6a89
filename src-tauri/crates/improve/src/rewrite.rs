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

use crate::essentials;
use crate::evidence::Evidence;
use crate::plan::{Goal, ImprovePlan};
use crate::question::{self, Question, closed};

/// For accuracy, a tool may grow by half or by this many tokens, whichever is more.
pub(crate) const GROWTH: i64 = 100;
/// Some texts are not counted for some models, so no text may grow by more characters than this either.
const MOST_ADDED_CHARACTERS: usize = 4000;
const LONGEST_DOUBT: usize = 500;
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

/// A training check that the writer takes to be mislabelled. It counts all the same.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Doubt {
    pub prompt: String,
    pub why: String,
}

/// The request for one tool's rewrite.
pub struct RewriteRequest {
    pub question: Question,
    pub(crate) round: usize,
    pub(crate) tool: Arc<Tool>,
    /// The tool before any round, which sets the cap on its growth.
    original: Arc<Tool>,
    /// The failed prompts that the writer is shown.
    failed: Vec<String>,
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
        plan: &ImprovePlan,
        round: usize,
        [original, tool]: [&Arc<Tool>; 2],
        evidence: Evidence,
    ) -> Self {
        let (goal, instructions) = (plan.request.goal, &*plan.project.instructions);
        let listed = |items: Vec<Json>| (!items.is_empty()).then_some(items);
        let facts = object! {
            "instructions": Some(instructions.trim()).filter(|text| !text.is_empty()),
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
                 to about half their length. Keep what tells the tool from its `rivals`, and every rule that the schema \
                 does not state."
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
        let mut on_labels = "";
        if !evidence.failed.is_empty() {
            on_labels = " If the model was right about a prompt and the expectation is wrong, do not write for that \
                         prompt, and list it under `mislabelled`.";
            form += r#", "mislabelled": [{"prompt": "…", "why": "…"}]"#;
            let one = closed(json!({"prompt": {"type": "string"}, "why": {"type": "string"}}));
            schema["mislabelled"] = json!({"type": "array", "items": one, "maxItems": evidence.failed.len()});
        }
        let task = format!(
            "{aim} Keep every example, format, unit and limit as it is written, and leave no parameter without an account. \
             Do not quote a prompt, and do not promise what the tool cannot do.{on_labels}{}\n\
             Reply with one JSON object and nothing else: {form}}}",
            question::about_instructions(instructions)
        );
        Self {
            question: Question::new(&task, &facts, closed(schema)),
            round,
            tool: tool.clone(),
            original: original.clone(),
            failed: evidence.failed,
        }
    }

    /// The writer can doubt only a prompt that it was shown.
    pub(crate) fn doubts(&self, reply: &Reply) -> Vec<Doubt> {
        let doubt = |one: &Json| {
            let prompt = self.failed.iter().find(|shown| shown.trim() == one["prompt"].text().trim())?;
            let why =
                Some(one["why"].text().trim()).filter(|why| question::flaw(why, LONGEST_DOUBT).is_none());
            Some(Doubt { prompt: prompt.clone(), why: why.unwrap_or_default().to_owned() })
        };
        question::read(reply).unwrap_or_default()["mislabelled"].items().iter().filter_map(doubt).collect()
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
        let rewrite = self.read(&question::read(reply)?)?;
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

    /// A parameter that the writer gives no text keeps its own, and every text keeps its essentials.
    fn read(&self, said: &Json) -> Result<Rewrite, String> {
        if words(said["description"].text()).is_empty() {
            return Err("The writer's reply held no description".to_owned());
        }
        let whole = |old: &str, new: &Json, undescribed: &[&str]| match question::flaw(
            new.text(),
            old.len() + MOST_ADDED_CHARACTERS,
        ) {
            Some(flaw) => Err(format!("The rewrite was {flaw}")),
            None => Ok(essentials::restored(old, new.text().trim(), undescribed)),
        };
        let (mut rewritten, mut undescribed) = (BTreeMap::new(), Vec::new());
        let known = parameters(&self.tool);
        for (name, at, old) in &known {
            let new = said["parameters"].items().iter().find(|one| one["name"].text() == name);
            match new.map(|one| &one["description"]).filter(|text| !words(text.text()).is_empty()) {
                Some(new) => drop(rewritten.insert(at.clone(), whole(old, new, &[])?)),
                None if old.is_empty() => undescribed.extend(name.rsplit('.').next()),
                None => {}
            }
        }
        let description = whole(&self.tool.description, &said["description"], &undescribed)?;
        Ok(Rewrite { description, parameters: rewritten })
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
