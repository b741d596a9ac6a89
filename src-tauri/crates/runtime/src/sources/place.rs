//! Where a source's code lives, and where it may have gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use toolroom_json::{Error, names};
use toolroom_project::Source;

use super::{Way, repository};
use crate::files;
use crate::reader::is_code;
use crate::settings::Preferences;

/// One of these marks the folder of a package or a repository.
const MARKS: [&str; 7] =
    ["package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod", "Cargo.toml", ".git"];
/// A package's folder is never one of these, even if a build has copied its manifest there.
const BUILD_FOLDERS: [&str; 4] = ["build", "dist", "out", "target"];
/// The programs that run the code in the current folder, and are no part of it.
const RUNNERS: [&str; 15] = [
    "python", "py", "uv", "poetry", "pdm", "hatch", "node", "npm", "pnpm", "yarn", "bun", "deno", "go",
    "cargo", "make",
];
const FOLDER_FLAGS: [&str; 5] = ["--directory", "--project", "--prefix", "--cwd", "-C"];

/// Where a source's edits are written: a document itself, or the folder of its code.
pub(super) fn of(source: &Source, way: Option<&Way>) -> Option<PathBuf> {
    let of_path =
        |path: &PathBuf| if path.is_dir() || is_code(path) { folder_of_code(path) } else { path.clone() };
    source.code.clone().or_else(|| source.path.as_ref().map(of_path)).or_else(|| way?.source.code.clone())
}

/// Outside any package, that is the file's own folder, or the top of its Python package.
pub(super) fn folder_of_code(path: &Path) -> PathBuf {
    package_of(path).unwrap_or_else(|| {
        let is_inner = |folder: &Path| {
            is_build_folder(folder) || folder.parent().is_some_and(|outer| outer.join("__init__.py").exists())
        };
        path.ancestors().find(|folder| folder.is_dir() && !is_inner(folder)).unwrap_or(path).to_owned()
    })
}

/// The nearest folder at or above `path` that is a package or a repository. An installed package ends the search.
pub(super) fn package_of(path: &Path) -> Option<PathBuf> {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())];
    let is_own = |folder: &&Path| {
        folder.parent().is_some()
            && !is_installed(folder)
            && shared.iter().flatten().all(|other| other != folder)
    };
    let is_package =
        |folder: &&Path| !is_build_folder(folder) && MARKS.iter().any(|mark| folder.join(mark).exists());
    path.ancestors().take_while(is_own).find(is_package).map(Path::to_owned)
}

pub(super) fn is_build_folder(folder: &Path) -> bool {
    BUILD_FOLDERS.iter().any(|name| folder.ends_with(name))
}

fn is_installed(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.ends_with("site-packages")
}

fn is_runner(program: &str) -> bool {
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy();
    RUNNERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// The files of code that a command names, and then its program, unless that only runs code.
pub(super) fn entries(words: &[String], directory: &Path) -> Vec<PathBuf> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let directory = given_folder(words, directory);
    let code = arguments.iter().filter(|word| is_code(Path::new(word)) || word.ends_with(".go"));
    let program = Some(program).filter(|program| program.contains(['/', '\\']) && !is_runner(program));
    code.chain(program)
        .filter_map(|word| dunce::canonicalize(directory.join(word)).ok())
        .filter(|path| path.is_file())
        .collect()
}

fn given_folder(words: &[String], directory: &Path) -> PathBuf {
    let given = words.windows(2).find(|pair| FOLDER_FLAGS.contains(&&*pair[0]) && is_runner(&words[0]));
    given.map_or_else(|| directory.to_owned(), |pair| directory.join(&pair[1]))
}

/// The folder of the code that a command runs, if that is the user's own.
pub(super) fn code_of(words: &[String], directory: &Path) -> Option<PathBuf> {
    match entries(words, directory).first() {
        Some(entry) if entry.ancestors().any(is_installed) => None,
        Some(entry) if is_code(entry) => Some(folder_of_code(entry)),
        Some(program) => package_of(program),
        None if is_runner(words.first()?) => package_of(&files::real_path(&given_folder(words, directory))),
        None => None,
    }
}

/// Whether a command would run other code in another folder.
pub(super) fn depends_on_folder(words: &[String], directory: &Path) -> bool {
    let elsewhere = directory.ancestors().last().unwrap_or(directory);
    code_of(words, directory) != code_of(words, elsewhere)
}

/// The files that have the name of one that is gone, in the same package.
fn namesakes(path: &Path) -> Vec<PathBuf> {
    let mut files = repository::files_in(&folder_of_code(path));
    files.retain(|file| file.file_name() == path.file_name());
    files
}

/// The refusal for a source whose file is gone.
pub(super) fn missing(path: &Path) -> Error {
    let found: Vec<_> = namesakes(path).iter().map(|file| file.display().to_string()).collect();
    let hint =
        if found.is_empty() { String::new() } else { format!(" It may be {} now.", names::listed(&found)) };
    Error::new(format!(
        "{} is no longer there.{hint} If it has moved, import it from its new place, as with `import FILE --refresh`, and its tools keep their edits",
        path.display()
    ))
}

/// The way to one of a project's sources or, if its file is gone, the ways to those that it may have become.
pub fn ways_to(source: &Source, preferences: &Preferences) -> Result<Vec<Way>, Error> {
    let moved = source.path.iter().filter(|path| !path.exists()).flat_map(|path| namesakes(path));
    let about = format!("{} is gone, and may have moved here", source.name);
    let ways: Vec<_> =
        moved.filter_map(|file| Some(Way::of_path(&file, preferences).ok()?.because(&about))).collect();
    if ways.is_empty() { Ok(vec![Way::to(source, preferences)?]) } else { Ok(ways) }
}

/// The name of the source whose place `new` takes. That one had at least half of its tools among those `listed`, and is
/// gone, or is the same code as a server runs. In a refresh from `new`, it is enough that all its tools are listed.
pub(super) fn predecessor(
    known: &[Source],
    new: &Source,
    listed: &[String],
    preferences: &Preferences,
    is_refresh: bool,
) -> Option<String> {
    let listed: HashSet<_> = listed.iter().collect();
    let shared = |source: &Source| source.tools.iter().filter(|name| listed.contains(name)).count();
    let is_gone = |source: &Source| match (&source.path, &source.server) {
        (Some(path), _) => !path.exists(),
        (_, Some(link)) => preferences.server(link).is_err(),
        _ => !preferences.readers.contains_key(&source.name),
    };
    let is_same_code = |source: &Source| {
        (source.server.is_some() || new.server.is_some())
            && of(new, None).is_some_and(|own| of(source, None) == Some(own))
    };
    let is_succeeded = |source: &&Source| {
        let has_its_tools = shared(source) > 0 && shared(source) * 2 >= source.tools.len();
        has_its_tools && (is_refresh && shared(source) == source.tools.len() || is_same_code(source))
            || is_gone(source) && (has_its_tools || source.name == new.name)
    };
    let best = known.iter().filter(is_succeeded).max_by_key(|source| (is_gone(source), shared(source)));
    best.map(|source| source.name.clone())
}
