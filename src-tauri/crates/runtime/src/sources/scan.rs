//! Finds the files that a write may go into: the user's own, and none that is ignored, installed or built.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use ignore::{DirEntry, WalkBuilder};
use regex::Regex;
use toolroom_json::{Error, Json, JsonText, bail, limits};
use toolroom_model::tool::Tool;
use toolroom_sync::write_back::{Code, EXTENSIONS, SourceFile, Traces};

use super::place::is_build_folder;
use crate::{files, store};

/// The most that is searched in one folder.
const MOST_BYTES: usize = 512 << 20;
/// A larger file is kept only if it has a trace of the tools.
const SMALL_FILE: usize = 1 << 20;
static FILE_REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r##"\$ref["']?\s*:\s*["']?([^#"'\s,}]+)"##).expect("the pattern is valid"));

/// `place` is a folder or one file in `root`. No symbolic link is followed, so nothing outside is read or written.
pub(super) fn read_code(
    place: &Path,
    root: &Path,
    entries: &[PathBuf],
    tools: &[Arc<Tool>],
) -> Result<Code, Error> {
    if is_build_output(place) {
        bail!(
            "{} is build output, so the next build would undo a change. Give the folder of its source",
            place.display()
        );
    }
    let relative = |path: &Path| path.strip_prefix(root).ok().map(files::with_slashes);
    let (mut paths, traces) = (paths_under(place), Traces::of(tools));
    let (mut found, mut total, mut next) = (Vec::new(), 0, 0);
    while let Some(path) = paths.get(next).cloned() {
        next += 1;
        let may_matter = |bytes: &Vec<u8>| {
            bytes.len() <= SMALL_FILE
                || path == place
                || entries.contains(&path)
                || traces.are_in(&path.to_string_lossy(), bytes)
        };
        // UTF-16 has zeros, and no program reads its code so.
        let bytes = files::read_bytes(&path, limits::FILE_BYTES)
            .ok()
            .filter(may_matter)
            .filter(|bytes| !bytes.contains(&0));
        let Some((bytes, own)) = bytes.zip(relative(&path)) else { continue };
        total += bytes.len();
        limits::check_size(&format!("The code under {}", place.display()), total, MOST_BYTES)?;
        let file = found.push_mut(SourceFile::of(own, bytes));
        if place.is_file() {
            for other in referred_to(&path, &file.text).filter(|other| other.starts_with(root)) {
                paths.extend((!paths.contains(&other)).then_some(other));
            }
        }
    }
    let entries = entries
        .iter()
        .map(PathBuf::as_path)
        .chain(place.is_file().then_some(place))
        .filter_map(relative)
        .collect();
    Ok(Code { files: found, entries, zod_version: zod_version(root), python_version: python_version(root) })
}

fn paths_under(place: &Path) -> Vec<PathBuf> {
    let is_users = |entry: &DirEntry| {
        let path = entry.path();
        let is_installed = || {
            entry.file_name() == "node_modules"
                || ["pyvenv.cfg", "modules.txt"].iter().any(|mark| path.join(mark).exists())
        };
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !(is_folder && is_installed() || is_build_output(path) || store::is_project_file(path))
    };
    let mut walk = WalkBuilder::new(place);
    // The rules of a folder further up may ignore the source itself, as they would a package in `node_modules`.
    walk.require_git(false).parents(place.ancestors().any(|folder| folder.join(".git").exists()));
    let is_searched = |entry: &DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_file())
            && entry
                .path()
                .extension()
                .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
    };
    walk.filter_entry(is_users)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
        .filter(is_searched)
        .map(DirEntry::into_path)
        .collect()
}

/// Whether it is made from a source beside it. In a package that has no such source, it is all the code that there is.
fn is_build_output(path: &Path) -> bool {
    let (Some(package), name) = (path.parent(), path.file_name().unwrap_or_default().to_string_lossy())
    else {
        return false;
    };
    if let Some((stem, ending)) = name.rsplit_once('.').filter(|_| !path.is_dir()) {
        let is_compiled = || {
            ending.ends_with("js") && package.join(format!("{stem}.{}", ending.replace('j', "t"))).exists()
        };
        return stem.ends_with(".d") || stem.ends_with(".min") || is_compiled();
    }
    let is_out_dir = || {
        let settings = json_in(&package.join("tsconfig.json"));
        settings["compilerOptions"]["outDir"]
            .as_str()
            .is_some_and(|own| own.trim_start_matches("./").split('/').next() == Some(&name))
    };
    let has_typescript = || {
        let others = WalkBuilder::new(package)
            .max_depth(Some(2))
            .filter_entry(|entry| entry.file_name() != "node_modules")
            .build();
        let is_source = |own: &Path| {
            own.extension().is_some_and(|ending| ending == "ts") && !own.to_string_lossy().ends_with(".d.ts")
        };
        others.flatten().any(|entry| is_source(entry.path()) && !entry.path().starts_with(path))
    };
    let has = |marks: &[&str]| marks.iter().any(|mark| package.join(mark).exists());
    (is_build_folder(path) || name != "src" && is_out_dir())
        && (has(&["src", "pyproject.toml", "setup.py", "Cargo.toml"])
            || has(&["package.json"]) && has_typescript())
}

/// The files that an OpenAPI document takes parts from.
fn referred_to<'a>(document: &'a Path, text: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    FILE_REFERENCE
        .captures_iter(text)
        .filter_map(|found| dunce::canonicalize(document.parent()?.join(&found[1])).ok())
}

/// The major version that is installed, or else the one that the package asks for.
fn zod_version(root: &Path) -> Option<u32> {
    let installed = |folder: &Path| {
        Some(json_in(&folder.join("node_modules/zod/package.json"))["version"].as_str()?.to_owned())
    };
    let asked = || {
        Some(
            json_in(&root.join("package.json"))["dependencies"]["zod"]
                .as_str()
                .filter(|range| !range.contains(['|', '>']))?
                .to_owned(),
        )
    };
    root.ancestors()
        .find_map(installed)
        .or_else(asked)?
        .trim_start_matches(['^', '~'])
        .split('.')
        .next()?
        .parse()
        .ok()
}

/// The minor version of the nearest virtual environment.
fn python_version(root: &Path) -> Option<u32> {
    let of = |environment: PathBuf| {
        let settings = text_in(&environment.join("pyvenv.cfg"));
        settings.lines().find(|line| line.starts_with("version"))?.split('.').nth(1)?.trim().parse().ok()
    };
    root.ancestors().flat_map(|folder| [folder.join(".venv"), folder.join("venv")]).find_map(of)
}

/// It is empty if the file is missing.
fn text_in(path: &Path) -> String {
    files::read_bytes(path, SMALL_FILE)
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .unwrap_or_default()
}

fn json_in(path: &Path) -> Json {
    JsonText::lenient(&text_in(path)).map(|read| read.json()).unwrap_or_default()
}
