//! Writes edited descriptions into the files of a source folder.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use toolroom_json::{Error, bail, limits};
use toolroom_sync::write_back;
use toolroom_sync::write_back::{EXTENSIONS, SourceFile, WritePlan};

use crate::document::Document;
use crate::files::at;
use crate::store::Store;
use crate::{files, input, store};

/// The most that is searched in one folder.
const MOST_BYTES: usize = 512 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// `toolroom apply`. What is written becomes the project's imported version.
pub fn apply(project: &Path, source: &Path, is_dry_run: bool) -> Result<WritePlan, Error> {
    let Some(folder) = store::folder_of(project) else {
        bail!("{} is not a project's folder", project.display())
    };
    let mut document = Store::open(&folder)?.document;
    let mut in_source = Vec::new();
    if document.imported.is_empty()
        && source.is_file()
        && let Ok(imported) = input::import_file(source, None)
    {
        in_source = imported.project.tools;
    }
    document.recover_import(&in_source);
    if document.imported.is_empty() {
        bail!(
            "{0} has no imported tools, so there is nothing to find its edits by. To link it to its code and keep \
             its edits, run `toolroom import FILE --refresh -o {0}`",
            project.display()
        );
    }
    let (root, plan) = plan(&document, source)?;
    if !is_dry_run && !plan.written.is_empty() {
        store::change_folder(&folder, |document, _| {
            document.recover_import(&in_source);
            document.reword_imported(plan.written.iter().map(|edit| edit.rewording.clone()));
            replace_files(&root, &plan.files)
        })?;
    }
    Ok(plan)
}

/// What would be written under `source`, which is a folder or one file, and the folder that the paths start at.
pub fn plan(document: &Document, source: &Path) -> Result<(PathBuf, WritePlan), Error> {
    let source = dunce::canonicalize(source).map_err(at(source))?;
    let root = source.parent().filter(|_| source.is_file()).unwrap_or(&source).to_owned();
    let has_edits = write_back::has_edits(&document.imported, &document.project.tools);
    let files = if has_edits { read_files(&source, &root)? } else { Vec::new() };
    Ok((root, write_back::plan(&document.imported, &document.project.tools, &files)))
}

/// No symbolic link is followed, so nothing outside the folder is read or written.
fn read_files(source: &Path, root: &Path) -> Result<Vec<SourceFile>, Error> {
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

/// Makes each file's first version its second. If any has changed meanwhile or cannot be written, none is changed.
pub fn replace_files(root: &Path, changes: &[[SourceFile; 2]]) -> Result<(), Error> {
    let mut versions = Vec::new();
    for [before, after] in changes {
        let path = root.join(&before.path);
        let now = String::from_utf8(files::read_own(&path).map_err(at(&path))?).map_err(at(&path))?;
        let mark = now.strip_suffix(&before.text).filter(|mark| mark.chars().all(|c| c == BYTE_ORDER_MARK));
        let Some(mark) = mark.filter(|_| dunce::canonicalize(&path).is_ok_and(|real| real == path)) else {
            bail!("{} has changed meanwhile, so nothing was written", before.path)
        };
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            bail!("{} is read-only, so nothing was written", before.path);
        }
        versions.push((format!("{mark}{}", after.text), now, path));
    }
    for (count, (new, _, path)) in versions.iter().enumerate() {
        if let Err(why) = files::replace(path, new) {
            versions[..count].iter().try_for_each(|(_, old, path)| files::replace(path, old))?;
            return Err(why);
        }
    }
    Ok(())
}
