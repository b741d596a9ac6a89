//! What git sees of a project. A file that may hold other people's words is ignored before it is written.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;
use toolroom_json::Error;

use super::recordings;
use crate::document::RECORDING_PREFIX;
use crate::files;
use crate::files::at;

pub(super) const IGNORE_FILE: &str = ".gitignore";
pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";

/// The names that start with a dot are those of files that a crash left half written.
const PRIVATE: [&str; 7] = [
    "/workspace.json",
    "/workspace.other*.json",
    "/toolroom.unsaved*.json",
    "/runs/.lock",
    "/.workspace.json.*",
    "/.toolroom*.json.*",
    "/conversations/.recording.*",
];

/// A new project also gets its imported tools marked as generated, so that a review shows each edit once.
pub(super) fn prepare(folder: &Path) -> Result<(), Error> {
    add_lines(folder, &PRIVATE)?;
    let attributes = folder.join(ATTRIBUTES_FILE);
    if attributes.exists() {
        Ok(())
    } else {
        files::replace(&attributes, "/imported.json linguist-generated\n")
    }
}

/// Call this before writing the private file `name`. A `.gitignore` that covers it is left as it is.
pub(super) fn ignore(folder: &Path, name: &str) -> Result<(), Error> {
    let mut rules = GitignoreBuilder::new("");
    rules.add(folder.join(IGNORE_FILE));
    if rules.build().is_ok_and(|rules| rules.matched_path_or_any_parents(name, false).is_ignore()) {
        return Ok(());
    }
    add_lines(folder, &PRIVATE)
}

/// Their line is in their own folder, so that it goes wherever they are copied.
pub(super) fn ignore_recordings(folder: &Path) -> Result<(), Error> {
    let conversations = super::conversations::FOLDER;
    add_lines(&folder.join(conversations), &[&format!("{RECORDING_PREFIX}*")])?;
    ignore(folder, &format!("{conversations}/.{RECORDING_PREFIX}jsonl"))
}

/// The second line is for a file that a crash left half written.
pub(super) fn ignore_unnamed(folder: &Path) -> Result<(), Error> {
    add_lines(&folder.join(recordings::FOLDER), &[&format!("{}*", recordings::UNNAMED), ".*.jsonl.*"])
}

/// Adds the lines that the folder's `.gitignore` lacks, and leaves every byte that the user has there.
fn add_lines(folder: &Path, lines: &[&str]) -> Result<(), Error> {
    let path = folder.join(IGNORE_FILE);
    if !path.exists() {
        return files::replace(&path, &format!("# These may hold your users' data.\n{}\n", lines.join("\n")));
    }
    let bytes = files::read_own(&path).map_err(at(&path))?;
    let text = String::from_utf8_lossy(&bytes);
    let missing: Vec<_> =
        lines.iter().copied().filter(|line| text.lines().all(|known| known.trim_end() != *line)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let start = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    files::append(&path, &format!("{start}{}\n", missing.join("\n")))
}
