//! Everything about an open project that undo restores.

mod carry;
mod news;
mod recorded;
mod renames;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_cycle::stepping::Cursor;
use toolroom_json::{Error, names};
use toolroom_model::conversation::{Step, StepId, Tree};
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::check::Check;
use toolroom_project::{Project, Rename, Source};
use toolroom_schema::RowIds;
use toolroom_sync::links::Links;

use crate::files;

pub use news::{News, NewsKind};
pub use recorded::{recorded_id, recorded_in};

pub const UNTITLED: &str = "New conversation";

/// The id of a copy of a recorded conversation starts with this, as does that of one which an earlier release recorded.
/// Git ignores its file by that. No title gives an id with a dot.
pub(crate) const RECORDING_PREFIX: &str = "recording.";

/// Each conversation's steps, by its id. They stand beside the document, so that no snapshot holds them.
pub type Trees = HashMap<String, Tree>;

/// A clone is a snapshot, and shares every tool and text with the original.
#[derive(Clone, Default, PartialEq)]
pub struct Document {
    pub project: Project,
    /// The tools as they were imported, to say what has changed since.
    pub imported: Arc<[Arc<Tool>]>,
    pub sources: Vec<Source>,
    /// Never empty once the project is open.
    pub conversations: Vec<Conversation>,
    pub tool_drafts: BTreeMap<ToolId, ToolDraft>,
    /// Drafted and recorded checks that wait for the user to keep or drop them.
    pub offered_checks: Vec<Arc<Check>>,
    /// The text of “Add checks”, until it is added.
    pub typed_checks: Arc<str>,
    pub writer_work: WriterWork,
    /// Every rename so far, so that what was made before one can be read under today's names.
    pub renames: Arc<Vec<Rename>>,
    /// By the conversation's id.
    pub news: BTreeMap<String, News>,
    pub selection: Selection,
    /// They are not stored. Undo restores them with their rows.
    pub row_ids: RowIds,
}

#[derive(Clone, PartialEq)]
pub struct Conversation {
    /// Its file's name without `.jsonl`.
    pub id: String,
    pub title: String,
    pub cursor: Cursor,
}

/// What the user has typed beside a tool.
#[derive(Clone, Default, PartialEq)]
pub struct ToolDraft {
    /// The JSON tab's text as typed, until a visual edit replaces it.
    pub json: Option<Arc<str>>,
    /// Why that text is not the tool's schema yet.
    pub unapplied: Option<String>,
    /// The arguments being tried.
    pub arguments: Arc<str>,
}

impl ToolDraft {
    pub fn discard_json(&mut self) {
        (self.json, self.unapplied) = (None, None);
    }
}

/// How far the user is with what the writer has made, which itself is stored under `runs`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WriterWork {
    /// The number of the drafting that is unfinished, and how many of its replies have been offered for review.
    pub drafting: Option<(u32, usize)>,
    /// The latest improvement may still need the user, so it is read as soon as the project opens.
    pub improvement_waits: bool,
    /// By the improvement's number, the tools that the user has ticked in its proposal.
    pub ticked: BTreeMap<u32, Vec<String>>,
}

/// What is on show. Undo goes back to it, so that the user sees what was undone.
#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Selection {
    pub view: ViewName,
    /// None means the system prompt.
    pub tool: Option<ToolId>,
    pub conversation: String,
}

/// The middle of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ViewName {
    #[default]
    Design,
    Step,
    Budget,
    Check,
}

impl Document {
    /// The conversation on show.
    pub fn conversation(&self) -> &Conversation {
        &self.conversations[self.position(&self.selection.conversation).unwrap_or(0)]
    }

    pub fn conversation_mut(&mut self) -> &mut Conversation {
        let index = self.position(&self.selection.conversation).unwrap_or(0);
        &mut self.conversations[index]
    }

    pub fn position(&self, id: &str) -> Result<usize, Error> {
        let found = self.conversations.iter().position(|conversation| conversation.id == id);
        found.ok_or_else(|| Error::new("That conversation is no longer in the project".to_owned()))
    }

    pub fn tool_draft(&mut self, tool: ToolId) -> &mut ToolDraft {
        self.tool_drafts.entry(tool).or_default()
    }

    /// Takes a project that was changed as a whole: by a fix, by a saving or outside the window.
    pub fn replace_project(&mut self, project: Project) {
        self.project = project;
        self.forget_typed_json();
    }

    /// Whether it has all the tools, checks, imports and settings of `earlier` as they were, and perhaps more after them.
    pub fn only_adds_to(&self, earlier: &Self) -> bool {
        let (own, old) = (&self.project, &earlier.project);
        own.tools.starts_with(&old.tools)
            && own.checks.starts_with(&old.checks)
            && own.without_tools() == old.without_tools()
            && self.imported.starts_with(&earlier.imported)
            && self.sources.starts_with(&earlier.sources)
    }

    /// Refuses to go on to `next` if that changes a schema whose JSON tab holds unfinished text. The text
    /// would bring the old schema back as soon as it was fixed.
    pub fn check_unfinished_json(&self, next: &Project) -> Result<(), Error> {
        let unfinished = self.tool_drafts.iter().filter(|(_, draft)| draft.unapplied.is_some());
        let mut pairs = unfinished.filter_map(|(&id, _)| self.project.tool(id).zip(next.tool(id)));
        match pairs.find(|(old, new)| old.json_text() != new.json_text()) {
            Some((tool, _)) => Err(Error::new(format!(
                "`{}` has unfinished text in its JSON tab. Fix it or discard it first",
                tool.name
            ))),
            None => Ok(()),
        }
    }

    /// After a change to many tools, the JSON tabs show them afresh. Text that was never applied stays.
    pub fn forget_typed_json(&mut self) {
        self.tool_drafts
            .values_mut()
            .filter(|draft| draft.unapplied.is_none())
            .for_each(ToolDraft::discard_json);
    }

    /// Makes Forward lead to any model's reply that lies beyond the end of a cursor's branch. With only one
    /// branch in the tree, there would be no other way to it.
    pub fn keep_replies_in_reach(&mut self, trees: &Trees) {
        for Conversation { id, title, cursor } in &mut self.conversations {
            let (tree, at, leaf) = (&trees[id], cursor.at(), cursor.leaf());
            let is_from_model = |&id: &StepId| {
                tree.step(id).and_then(|step| step.reply()).is_some_and(|reply| reply.origin.is_some())
            };
            let is_beyond = |&id: &StepId| leaf == 0 || tree.path(id).contains(&leaf);
            if tree.children(leaf).next().is_some()
                && let Some(reply) = (leaf + 1..=tree.newest()).rev().filter(is_from_model).find(is_beyond)
            {
                cursor.visit(tree, reply);
                cursor.visit(tree, at);
                if title == UNTITLED {
                    *title = title_for(&tree.steps(reply));
                }
            }
        }
    }

    /// The tools with their imported versions and their sources.
    pub fn links(&mut self) -> Links<'_> {
        Links { project: &mut self.project, imported: &mut self.imported, sources: &mut self.sources }
    }

    /// For a project that has no record of its imports, as when a first import was interrupted: takes the `listed`
    /// tools that it has for their imported versions. Whatever differs is then the project's own edit.
    pub(crate) fn recover_import(&mut self, listed: &[Arc<Tool>]) {
        if self.imported.is_empty() {
            let version = |tool: &Arc<Tool>| {
                let link = self.project.tool_named(&tool.name)?.link.clone();
                Some(Arc::new(Tool { link, ..Tool::clone(tool) }))
            };
            self.imported = listed.iter().filter_map(version).collect();
        }
    }

    /// Adds a conversation that has taken `steps`, and shows it.
    pub fn start_conversation(
        &mut self,
        trees: &mut Trees,
        title: &str,
        history: Option<(Vec<Step>, &Arc<Setup>)>,
    ) {
        let stem = if title == UNTITLED { "conversation".to_owned() } else { files::slug(title) };
        let id = names::free(&stem, |id| trees.contains_key(id));
        let tree = trees.entry(id.clone()).or_default();
        let cursor = history.map(|(steps, setup)| Cursor::replay(tree, steps, setup)).unwrap_or_default();
        self.selection.conversation.clone_from(&id);
        self.conversations.push(Conversation { id, title: title.to_owned(), cursor });
    }

    /// Call this after any change. It follows renames, and makes sure that there is a conversation and that the
    /// selection names things that exist.
    pub fn tidy(&mut self, trees: &mut Trees) {
        self.follow_renames();
        if self.conversations.is_empty() {
            self.start_conversation(trees, UNTITLED, None);
        }
        self.selection.conversation = self.conversation().id.clone();
        self.tool_drafts
            .retain(|id, draft| *draft != ToolDraft::default() && self.project.tool(*id).is_some());
        if self.selection.tool.is_some_and(|id| self.project.tool(id).is_none()) {
            self.selection.tool = self.project.tools.first().map(|tool| tool.id);
        }
    }
}

pub fn is_recording(id: &str) -> bool {
    id.starts_with(RECORDING_PREFIX)
}

/// A title from the first words of a question.
pub fn title_for(steps: &[impl std::borrow::Borrow<Step>]) -> String {
    let question =
        steps.first().and_then(|step| step.borrow().message()).filter(|text| !text.trim().is_empty());
    question.map_or_else(|| UNTITLED.to_owned(), title_of)
}

pub(crate) fn title_of(question: &str) -> String {
    const LONGEST: usize = 40;
    let line = question.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => {
            format!("{}…", line[..end].rsplit_once(' ').map_or(&line[..end], |(words, _)| words))
        }
        None => line.to_owned(),
    }
}
