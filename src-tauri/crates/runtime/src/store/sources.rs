//! `sources.json`: the files and commands that the tools came from. A path in it starts at the project's folder.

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
pub(crate) fn read(folder: &Path) -> Result<Vec<Source>, Error> {
    let Stored { format, mut sources } = files::read_json(&folder.join(FILE))?;
    if format > FORMAT {
        bail!(NewerFormat: "{FILE} has format {format}, and this Toolroom reads up to {FORMAT}");
    }
    let folder = dunce::canonicalize(folder).map_err(at(folder))?;
    for path in sources.iter_mut().filter_map(|source| source.path.as_mut()) {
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
    for path in sources.iter_mut().filter_map(|source| source.path.as_mut()) {
        let relative = pathdiff::diff_paths(&*path, &base).unwrap_or_else(|| path.clone());
        *path = PathBuf::from(files::with_slashes(&relative));
    }
    files::replace(&folder.join(FILE), &files::to_json(&Stored { format: FORMAT, sources })?)
}
