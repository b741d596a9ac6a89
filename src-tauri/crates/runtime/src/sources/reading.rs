//! What a source has now, and bringing that into a project.

use toolroom_formats::import::Imported;
use toolroom_json::{Error, names};
use toolroom_model::setup::Setup;
use toolroom_project::{Clash, Source};
use toolroom_sync::links::Report;

use super::way::Reader;
use super::{Way, place};
use crate::document::{Document, Trees};
use crate::mcp::Listing;
use crate::server::Instructions;
use crate::settings::Preferences;
use crate::{input, mcp};

/// The tools that a way has given.
pub struct Reading {
    pub way: Way,
    pub imported: Imported,
    /// What a server says of itself.
    pub listing: Option<Listing>,
    /// The project's source that this one takes the place of. See [`Reading::recognise`].
    pub succeeds: Option<String>,
}

impl Reading {
    /// For tools that were read from a file without a run. There is none unless that file is a source.
    pub fn of_document(imported: &Imported) -> Option<Self> {
        let way = Way::of_document(imported.source.as_ref()?.path.as_ref()?)?;
        Some(Self { way, imported: imported.clone(), listing: None, succeeds: None })
    }

    /// Refuses a run that found nothing, and says what to try.
    pub fn with_tools(self) -> Result<Self, Error> {
        if !self.imported.project.tools.is_empty() {
            return Ok(self);
        }
        let why = match self.way.reader {
            Reader::Server(_) => "The server lists no tools. It may hide them until it is configured",
            _ => {
                "The code ran, and has no tools at its top level. In JavaScript they must be exported. If a function makes them, import the repository's folder, ask the running server with --mcp, or print them for --command"
            }
        };
        Err(Error::new(
            self.imported.notes.iter().map(String::as_str).chain([why]).collect::<Vec<_>>().join("\n"),
        ))
    }

    /// Finds which of a project's sources it is, or takes the place of.
    pub fn recognise(&mut self, known: &[Source], preferences: &Preferences, is_refresh: bool) {
        // A project may know a server by its name, and not by its id.
        let is_same_server = |source: &&Source| {
            let linked = source.server.as_ref().and_then(|link| preferences.server(link).ok());
            linked.zip(self.way.server()).is_some_and(|(linked, own)| linked.id == own.id)
        };
        if let Some(same) = known.iter().find(is_same_server).filter(|_| !self.is_known(known)) {
            self.way.source.server.clone_from(&same.server);
            self.imported.source.iter_mut().for_each(|source| source.server.clone_from(&same.server));
        }
        if !self.is_known(known) {
            let listed = self.imported.source.as_ref().map_or(&[][..], |source| &source.ignored);
            self.succeeds = place::predecessor(known, &self.way.source, listed, preferences, is_refresh);
        }
    }

    pub fn is_known(&self, known: &[Source]) -> bool {
        self.succeeds.is_some() || known.iter().any(|source| source.is(&self.way.source))
    }

    /// Keeps a server's instructions with it, and their tokens on the model of `setup`.
    pub fn count_instructions(&mut self, setup: &Setup) {
        if let (Reader::Server(server), Some(listing)) = (&mut self.way.reader, &self.listing) {
            server.instructions = mcp::count_instructions(&listing.instructions, setup);
        }
    }

    pub(super) fn note_on_instructions(&self) -> Option<String> {
        let Instructions { text, tokens, .. } = self.way.server()?.instructions.as_ref()?;
        let tokens = names::counted(*tokens, "token");
        Some(format!(
            "Its instructions, which clients add to the system prompt, take an estimated {tokens}:\n{text}"
        ))
    }

    /// Merges it into `document`, in place of the source that it succeeds if there is one.
    pub fn refresh(&self, document: &mut Document) -> Result<Report, Error> {
        let moved = self.relocate(document);
        let mut report = document.links().refresh(&self.way.source, &self.imported.project.tools)?;
        // What a document's reading leaves out was said at the import. A run may have something new to say.
        let own = self.imported.notes.iter().filter(|_| self.way.runs_something()).cloned();
        report.notes.splice(..0, moved.into_iter().chain(own));
        Ok(report)
    }

    /// Adds its tools to `document`. It gives how many came in, and notes.
    pub fn add(
        &self,
        document: &mut Document,
        trees: &mut Trees,
        clash: Clash,
    ) -> Result<(usize, Vec<String>), Error> {
        let moved = self.relocate(document);
        let (count, notes) = input::add_import(document, trees, self.imported.clone(), clash)?;
        Ok((count, moved.into_iter().chain(notes).collect()))
    }

    fn relocate(&self, document: &mut Document) -> Option<String> {
        let (old, new) = (self.succeeds.as_ref()?, &self.way.source);
        document.links().relocate(old, new);
        let place = new.path.as_ref().map_or_else(|| new.name.clone(), |path| path.display().to_string());
        Some(format!("The tools that came from {old} now come from {place}."))
    }
}
