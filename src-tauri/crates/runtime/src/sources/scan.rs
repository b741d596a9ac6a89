//! Finds the files that a write may go into.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use toolroom_json::{Error, limits};
use toolroom_sync::write_back::{EXTENSIONS, SourceFile};

use crate::{files, store};

/// The most that is searched in one folder.
const MOST_BYTES: usize = 512 << 20;
pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// No symbolic link is followed, so nothing outside the folder is read or written.
pub(super) fn read_files(source: &Path, root: &Path, _entries: &[PathBuf]) -> Result<Vec<SourceFile>, Error> {
    let is_users = |entry: &DirEntry| {
        let is_installed = entry.file_name() == "node_modules" || entry.path().join("pyvenv.cfg").exists();
        !is_installed && !store::is_project_file(entry.path())
    };
    let mut walk = WalkBuilder::new(source);
    // The rules of a folder further up may ignore the source itself, as they would a package in `node_modules`.
    walk.require_git(false).parents(source.ancestors().any(|folder| folder.join(".git").exists()));
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in walk.filter_entry(is_users).sort_by_file_name(Ord::cmp).build().flatten() {
        let is_searched =
            entry.path().extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known));
        if !is_searched || !entry.file_type().is_some_and(|kind| kind.is_file()) {
            continue;
        }
        // A file in another encoding could not be written back byte for byte.
        let text = files::read_bytes(entry.path(), limits::FILE_BYTES)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let (Some(text), Ok(path)) = (text, entry.path().strip_prefix(root)) else { continue };
        bytes += text.len();
        limits::check_size(&format!("The code under {}", source.display()), bytes, MOST_BYTES)?;
        files.push(SourceFile {
            path: files::with_slashes(path),
            text: text.trim_start_matches(BYTE_ORDER_MARK).to_owned(),
        });
    }
    Ok(files)
}
