//! `workspace.json`: where the user was and what was half written. A project is whole without it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_cycle::stepping::Cursor;
use toolroom_json::{Error, is_default, names};
use toolroom_project::Rename;
use toolroom_project::check::Check;

use super::git;
use crate::document::{Conversation, Document, News, ToolDraft, Trees, UNTITLED, ViewName, WriterWork};
use crate::files;

pub(super) const FILE: &str = "workspace.json";
/// Only the latest are kept. They serve calls that wait and work that is under way.
const MOST_RENAMES: usize = 200;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Workspace {
    view: ViewName,
    tool: Option<String>,
    conversation: String,
    /// In the order shown.
    cursors: Vec<(String, Cursor)>,
    /// By tool name.
    scratch: BTreeMap<String, Texts>,
    #[serde(rename = "offeredChecks", skip_serializing_if = "Vec::is_empty")]
    offered_checks: Vec<Arc<Check>>,
    #[serde(rename = "typedChecks", skip_serializing_if = "is_default")]
    typed_checks: Arc<str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    renames: Vec<Rename>,
    /// What has not been seen yet, by the conversation's id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    news: BTreeMap<String, News>,
    #[serde(rename = "writerWork", skip_serializing_if = "is_default")]
    writer_work: WriterWork,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Texts {
    /// JSON that is not a schema yet, and why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    unapplied: Option<(Arc<str>, String)>,
    arguments: Arc<str>,
}

pub(super) fn text(document: &Document) -> Result<String, Error> {
    let texts = |(id, scratch): (&_, &ToolDraft)| {
        let tool = document.project.tool(*id)?;
        // The definition of a provider's tool may be unapplied because it holds a secret.
        let unapplied =
            scratch.json.clone().zip(scratch.unapplied.clone()).filter(|_| tool.provided.is_none());
        (unapplied.is_some() || !scratch.arguments.is_empty())
            .then(|| (tool.name.clone(), Texts { unapplied, arguments: scratch.arguments.clone() }))
    };
    files::to_json(&Workspace {
        view: document.selection.view,
        tool: document.selection.tool.and_then(|id| document.project.tool(id)).map(|tool| tool.name.clone()),
        conversation: document.selection.conversation.clone(),
        cursors: document
            .conversations
            .iter()
            .map(|conversation| (conversation.id.clone(), conversation.cursor.clone()))
            .collect(),
        scratch: document.tool_drafts.iter().filter_map(texts).collect(),
        offered_checks: document.offered_checks.clone(),
        typed_checks: document.typed_checks.clone(),
        renames: document.renames[document.renames.len().saturating_sub(MOST_RENAMES)..].to_vec(),
        news: (document.news.iter())
            .filter(|(id, news)| !news.is_seen && document.position(id).is_ok())
            .map(|(id, news)| (id.clone(), news.clone()))
            .collect(),
        writer_work: document.writer_work.clone(),
    })
}

/// Other programs use the same file name, so a field that is not ours is an error.
pub(super) fn read(folder: &Path) -> Result<Option<Workspace>, Error> {
    files::read_json(&folder.join(FILE))
}

/// The id of the conversation that was on show.
pub(super) fn shown(folder: &Path) -> Option<String> {
    Some(read(folder).ok()??.conversation)
}

/// A file that cannot be read is first moved out of the way.
pub(super) fn write(folder: &Path, text: &str) -> Result<(), Error> {
    if read(folder).is_err() {
        let name =
            names::free("workspace.other", |stem| folder.join(format!("{stem}.json")).exists()) + ".json";
        git::ignore(folder, &name)?;
        let free = folder.join(name);
        std::fs::rename(folder.join(FILE), &free).map_err(files::at(&free))?;
    }
    git::ignore(folder, FILE)?;
    files::replace(&folder.join(FILE), text)
}

/// Makes the project open at the tool and the conversations that a command added, which are all that `document` has
/// of either. The drafts stay.
pub(super) fn show_additions(folder: &Path, document: &Document) -> Result<(), Error> {
    let tool = document.selection.tool.and_then(|id| document.project.tool(id));
    if tool.is_none() && document.conversations.is_empty() {
        return Ok(());
    }
    let mut workspace = read(folder).ok().flatten().unwrap_or_default();
    workspace.tool = tool.map(|tool| tool.name.clone()).or(workspace.tool);
    for Conversation { id, cursor, .. } in &document.conversations {
        workspace.conversation.clone_from(id);
        workspace.cursors.push((id.clone(), cursor.clone()));
    }
    write(folder, &files::to_json(&workspace)?)
}

/// Puts back whatever still fits the project.
pub(super) fn restore(folder: &Path, document: &mut Document, trees: &mut Trees, notes: &mut Vec<String>) {
    let unread = |why| {
        notes.push(format!("{why}. Its drafts are not restored, and it will be kept under another name."))
    };
    let Some(workspace) = read(folder).map_err(unread).ok().flatten() else {
        document.selection.tool = document.project.tools.first().map(|tool| tool.id);
        return;
    };
    let id_of = |name: &str| document.project.all_tools().find(|tool| tool.name == name).map(|tool| tool.id);
    for (name, Texts { unapplied, arguments }) in workspace.scratch {
        let (json, unapplied) = unapplied.unzip();
        if let Some(json) = json.as_ref().filter(|_| id_of(&name).is_none()) {
            notes.push(format!(
                "No tool is named `{name}` any more, so its unfinished JSON is dropped:\n{json}"
            ));
        }
        document.tool_drafts.extend(id_of(&name).map(|id| (id, ToolDraft { json, unapplied, arguments })));
    }
    (document.offered_checks, document.typed_checks) = (workspace.offered_checks, workspace.typed_checks);
    (document.renames, document.news) = (Arc::new(workspace.renames), workspace.news);
    document.writer_work = workspace.writer_work;
    document.selection.tool = workspace.tool.as_deref().and_then(id_of);
    (document.selection.view, document.selection.conversation) = (workspace.view, workspace.conversation);
    let order: HashMap<_, _> = workspace.cursors.iter().map(|(id, _)| id.clone()).zip(0..).collect();
    for (id, cursor) in workspace.cursors {
        match document.position(&id) {
            Ok(index) if cursor.fits(&trees[&id]) => document.conversations[index].cursor = cursor,
            // A conversation has no file until its first step. The id becomes a file name, so it must be a plain one.
            Err(_)
                if cursor.leaf() == 0
                    && !trees.contains_key(&id)
                    && files::slug(&id) == id.replace('_', "-") =>
            {
                trees.entry(id.clone()).or_default();
                document.conversations.push(Conversation { id, title: UNTITLED.to_owned(), cursor });
            }
            _ => {}
        }
    }
    document
        .conversations
        .sort_by_key(|conversation| order.get(&conversation.id).copied().unwrap_or(usize::MAX));
}
