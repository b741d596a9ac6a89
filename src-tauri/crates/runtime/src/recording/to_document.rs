//! Recording into a document, which the window saves like any other change.

use std::convert::Infallible;

use toolroom_formats::import::Imported;
use toolroom_json::Error;
use toolroom_model::conversation::Tree;
use toolroom_project::{Clash, Project};

use super::recorder::Conversations;
use crate::document::{Conversation, Document, Trees};
use crate::input;

pub struct OpenDocument<'a> {
    pub document: &'a mut Document,
    pub trees: &'a mut Trees,
}

impl Conversations for OpenDocument<'_> {
    type Error = Infallible;

    fn has(&self, id: &str) -> bool {
        self.document.position(id).is_ok()
    }

    fn start(&mut self, id: String, title: String) {
        self.document.conversations.push(Conversation { id, title, cursor: Default::default() });
    }

    fn add_to<T>(&mut self, id: &str, add: impl FnOnce(&mut Tree) -> T) -> Result<T, Infallible> {
        Ok(add(self.trees.entry(id.to_owned()).or_default()))
    }
}

/// Adds those of an agent's tools whose names are free. What is on show stays.
pub fn add_tools(document: &mut Document, trees: &mut Trees, mut project: Project) -> Result<(), Error> {
    let mut present = document.project.differs_from(&project.tools).into_iter();
    project.tools.retain(|_| present.next() == Some(None));
    let selection = document.selection.clone();
    input::add_import(document, trees, Imported { project, ..Imported::default() }, Clash::Skip)?;
    document.selection = selection;
    Ok(())
}
