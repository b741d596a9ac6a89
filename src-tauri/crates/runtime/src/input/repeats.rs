//! Finds a request's history among a project's conversations, so that importing it again adds nothing.

use std::path::Path;
use std::sync::Arc;

use toolroom_cycle::stepping::Cursor;
use toolroom_formats::import::Imported;
use toolroom_json::Error;
use toolroom_model::conversation::{Step, Tree};
use toolroom_project::Project;

use super::own_setup;
use crate::document::{Document, Trees};
use crate::store::{Opened, PROJECT_FILE, Store};

pub(super) const ALREADY_HERE: &str = "The conversation is already in the project.";

/// A command does not see the conversations under the folder's lock, so it looks for repeats before it takes that.
pub(super) fn without_those_in(folder: &Path, mut imports: Vec<Imported>) -> Result<Vec<Imported>, Error> {
    if imports.iter().all(|imported| imported.steps.is_empty()) || !folder.join(PROJECT_FILE).exists() {
        return Ok(imports);
    }
    let Opened { document, trees, .. } = Store::open(folder)?;
    for Imported { project, steps, notes, .. } in &mut imports {
        if conversation_with(&document, &trees, steps, project).is_some() {
            steps.clear();
            notes.push(ALREADY_HERE.to_owned());
        }
    }
    Ok(imports)
}

/// The id of a conversation that is just what `steps` would make.
pub(super) fn conversation_with(
    document: &Document,
    trees: &Trees,
    steps: &[Step],
    project: &Project,
) -> Option<String> {
    if steps.is_empty() {
        return None;
    }
    let mut tree = Tree::default();
    let cursor = Cursor::replay(&mut tree, steps.to_vec(), &own_setup(project));
    let made = tree.steps(cursor.at());
    let is_same = |(a, b): (&Arc<Step>, &Arc<Step>)| {
        a.reply().zip(b.reply()).map_or(a == b, |(a, b)| a.blocks == b.blocks)
    };
    let has_them = |own: &Tree| {
        own.newest() == tree.newest()
            && own.leaves().len() <= 1
            && own.steps(own.newest()).iter().zip(&made).all(is_same)
    };
    // A last step that is not whole becomes a draft, which the cursor has.
    let mut alike =
        document.conversations.iter().filter(|own| made.len() == steps.len() || own.cursor == cursor);
    alike.find(|own| trees.get(&own.id).is_some_and(has_them)).map(|own| own.id.clone())
}
