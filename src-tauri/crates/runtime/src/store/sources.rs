//! `sources.json`: the files, commands and servers that the tools came from. A path in it starts at the project's folder.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail};
use toolroom_project::{FORMAT, Source};

use crate::files;
use crate::files::at;

pub(super) const FILE: &str = "sources.json";

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    format: u32,
    sources: Vec<Source>,
}

/// The paths that it gives are absolute. There are no sources if the file is missing.
pub(super) fn read(folder: &Path) -> Result<Vec<Source>, Error> {
    let Stored { format, mut sources } = files::read_json(&folder.join(FILE))?;
    if format > FORMAT {
        bail!(NewerFormat: "{FILE} has format {format}, and this Toolroom reads up to {FORMAT}");
    }
    let folder = dunce::canonicalize(folder).map_err(at(folder))?;
    for path in paths(&mut sources) {
        *path = path.components().fold(folder.clone(), |mut whole, part| {
            if part == Component::ParentDir {
                _ = whole.pop()
            } else {
                whole.push(part)
            }
            whole
        });
    }
    Ok(sources)
}

pub(super) fn write(folder: &Path, sources: &[Source]) -> Result<(), Error> {
    let mut sources = sources.to_vec();
    let base = dunce::canonicalize(folder).map_err(at(folder))?;
    for path in paths(&mut sources) {
        let relative = pathdiff::diff_paths(&*path, &base).unwrap_or_else(|| path.clone());
        let text = files::with_slashes(&relative);
        *path = PathBuf::from(if text.is_empty() { "." } else { &text });
    }
    files::replace(&folder.join(FILE), &files::to_json(&Stored { format: FORMAT, sources })?)
}

fn paths(sources: &mut [Source]) -> impl Iterator<Item = &mut PathBuf> {
    sources.iter_mut().flat_map(|Source { path, code, .. }| path.iter_mut().chain(code))
}
