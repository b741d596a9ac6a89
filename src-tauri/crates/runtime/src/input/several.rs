//! Several files that are imported as one.

use std::collections::HashSet;
use std::path::PathBuf;

use toolroom_formats::import::Imported;
use toolroom_json::{Error, ErrorKind};
use toolroom_model::catalog::Dialect;
use toolroom_project::Clash;

use super::{Log, Opened, add_import, open_file};
use crate::document::{Document, Trees};
use crate::sources::is_repository;

/// What the files hold.
#[derive(Default)]
pub struct Several {
    /// One for each file that is no log. Their notes name their files.
    pub imports: Vec<Imported>,
    /// All the logs, joined.
    pub log: Option<Log>,
    /// Why each of the other files is not taken.
    pub refusals: Vec<Error>,
}

impl Several {
    pub fn open(paths: &[PathBuf], from: Option<Dialect>) -> Self {
        let mut all = Self::default();
        for path in paths {
            let on_its_own = |what: &str| {
                Error::new(format!("{what} needs your permission, so import it on its own"))
                    .within(path.display())
            };
            match (!is_repository(path)).then(|| open_file(path, from)) {
                Some(Ok(Opened::Tools(mut imported))) => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    imported.notes.iter_mut().for_each(|note| *note = format!("{name}: {note}"));
                    all.imports.push(*imported);
                }
                Some(Ok(Opened::Log(log))) => {
                    all.log = Some(match all.log.take() {
                        Some(earlier) => earlier.followed_by(log),
                        None => log,
                    })
                }
                None | Some(Ok(Opened::Code(_))) => all.refusals.push(on_its_own("Running this code")),
                Some(Err(why)) if why.kind == ErrorKind::ClientConfig => {
                    all.refusals.push(on_its_own("Adding the servers of this config"))
                }
                Some(Err(why)) => all.refusals.push(why),
            }
        }
        all
    }
}

/// Adds each in turn. Gives how many tools were taken, and notes.
pub fn add_imports(
    document: &mut Document,
    trees: &mut Trees,
    imports: Vec<Imported>,
    clash: Clash,
) -> Result<(usize, Vec<String>), Error> {
    let (mut count, mut notes) = (0, Vec::new());
    for imported in imports {
        let (taken, own) = add_import(document, trees, imported, clash)?;
        count += taken;
        notes.extend(own);
    }
    let mut said = HashSet::new();
    notes.retain(|note| said.insert(note.clone()));
    Ok((count, notes))
}
