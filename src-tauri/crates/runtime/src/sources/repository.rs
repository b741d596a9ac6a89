//! The likely ways to read the tools of a repository. Finding them runs nothing.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use ignore::{DirEntry, WalkBuilder};
use regex::RegexSet;
use toolroom_json::{Error, bail, names};

use super::{Reading, Way, place, servers};
use crate::files::at;
use crate::reader::{Script, ToolCommand};
use crate::settings::Preferences;
use crate::{files, server, store};

/// The most entries of a folder that are looked at.
const MOST_ENTRIES: usize = 50_000;
/// A larger file of code is generated or bundled.
const CODE_BYTES: usize = 1 << 20;
/// How much of a document's start says what it is.
const HEAD_BYTES: u64 = 16 << 10;
const MOST_WAYS: usize = 12;
/// A server that nobody has configured may be waiting for HTTP, and would never answer.
const TRIAL_ALLOWANCE: Duration = Duration::from_secs(30);
/// What is in these is offered only if nothing else is.
const SIDE_FOLDERS: [&str; 14] = [
    "test",
    "tests",
    "__tests__",
    "e2e",
    "evals",
    "fixtures",
    "testdata",
    "example",
    "examples",
    "samples",
    "docs",
    "scripts",
    "old",
    "vendor",
];

/// The signs that a file defines tools, or makes a server or an agent that has some.
static IN_PYTHON: LazyLock<RegexSet> = LazyLock::new(|| {
    signs(&[
        r"(?m)^@([\w.]+\.)?(tool|tool_plain|function_tool|beta_tool|beta_async_tool|list_tools)\b",
        r"(?m)^\w+(: [^=\n]+)? = (\w*FastMCP|MCPServer|FunctionToolset|create_agent|create_react_agent)\b",
        r"(?m)^\w+\.(mount|import_server|add_tool)\(",
        r"(?mi)^\w*tools(: [^=\n]+)? = [\[(]",
        r"\btoolsets=\[",
    ])
});
static IN_JAVASCRIPT: LazyLock<RegexSet> = LazyLock::new(|| {
    signs(&[
        r"(?s)\bexport\b.*\b(tool|dynamicTool)\(\s*\{",
        r"(?s)@modelcontextprotocol/.*\bnew (Mcp)?Server\(",
        r"\b(new FastMCP|serveStdio)[(<]",
        r"(?s)\bexport const \w*(tools|Tools|TOOLS)\b.*\b(inputSchema|input_schema|toolSpec|parameters)\b",
    ])
});
static IN_DOCUMENT: LazyLock<RegexSet> = LazyLock::new(|| {
    signs(&[
        r#"(?m)(^|["'])(openapi|swagger)["']?\s*:\s*["']?[23]"#,
        r#""(input_schema|inputSchema|toolSpec|functionDeclarations)"\s*:|"type"\s*:\s*"function""#,
    ])
});

fn signs(patterns: &[&str]) -> RegexSet {
    RegexSet::new(patterns).expect("the patterns are valid")
}

/// Whether `path` is a folder that holds no project.
pub fn is_repository(path: &Path) -> bool {
    path.is_dir() && !path.join(store::PROJECT_FILE).exists()
}

/// The user's own files under `folder`, those nearest to it first. No symbolic link is followed.
pub(super) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_users = |entry: &DirEntry| {
        let path = entry.path();
        let is_made = || {
            path.ends_with("node_modules") || place::is_build_folder(path) || path.join("pyvenv.cfg").exists()
        };
        let is_project =
            || path.join(store::PROJECT_FILE).exists() && place::package_of(path).as_deref() != Some(path);
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            !is_made() && !is_project()
        } else {
            !store::is_project_file(path)
        }
    };
    let walk = WalkBuilder::new(folder).require_git(false).parents(false).filter_entry(is_users).build();
    let entries = walk
        .flatten()
        .take(MOST_ENTRIES)
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let mut files: Vec<_> = entries.map(DirEntry::into_path).collect();
    files.sort_by_cached_key(|file| (file.components().count(), file.clone()));
    files
}

/// It is only searched, so a file in an older encoding will do.
pub(super) fn read_code(path: &Path) -> Option<String> {
    let bytes = files::read_bytes(path, CODE_BYTES).ok()?;
    Some(files::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned()))
}

/// The files under `folder`, as the product's own and then the tests, examples and the like.
fn main_and_side(folder: &Path) -> [Vec<PathBuf>; 2] {
    let is_side = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_test = name.starts_with("test_")
            || ["_test.", ".test.", ".spec.", ".d.ts"].iter().any(|sign| name.contains(sign));
        is_test
            || file
                .strip_prefix(folder)
                .is_ok_and(|own| own.iter().any(|part| SIDE_FOLDERS.iter().any(|side| part == *side)))
    };
    let (side, main) = files_in(folder).into_iter().partition(is_side);
    [main, side]
}

/// The files that define tools, in a group for each package and language.
fn grouped(files: &[PathBuf]) -> Vec<Vec<PathBuf>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let Some(script) = Script::of(file) else { continue };
        let signs = if script == Script::Python { &IN_PYTHON } else { &IN_JAVASCRIPT };
        if read_code(file).is_some_and(|text| signs.is_match(&text)) {
            groups.entry((place::package_of(file), script)).or_default().push(file.clone());
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// The files that a folder is read from, when it is a source.
pub(super) fn tool_files(folder: &Path) -> Vec<PathBuf> {
    grouped(&main_and_side(folder)[0]).into_iter().next().unwrap_or_default()
}

/// The best comes first. A server comes before its files, since a client gets the names that models see.
pub fn ways_into(folder: &Path, preferences: &Preferences) -> Result<Vec<Way>, Error> {
    let folder = &dunce::canonicalize(folder).map_err(at(folder))?;
    let among = |files: &Vec<PathBuf>| {
        let mut ways = servers::in_packages(folder, files, preferences);
        ways.extend(grouped(files).iter().flat_map(|group| of_group(folder, group, preferences)));
        ways.extend(files.iter().filter(|file| is_document(file)).filter_map(|file| {
            Some(Way::of_document(file)?.because(format!("The document {}", relative(file, folder))))
        }));
        ways
    };
    let (mut ways, others) = servers::in_configs(folder, preferences);
    ways.extend(main_and_side(folder).iter().map(among).find(|found| !found.is_empty()).unwrap_or_default());
    ways.truncate(MOST_WAYS);
    ways.extend(others);
    let mut seen = std::collections::HashSet::new();
    ways.retain(|way| seen.insert(way.shown()));
    if ways.is_empty() {
        bail!(
            "{} is not a project, and no server, file of tools or OpenAPI document was found in it. Name the file that has the tools, give a server's command to --mcp, or record the agent",
            folder.display()
        );
    }
    Ok(ways)
}

/// All the files together, and then the first few by themselves.
fn of_group(folder: &Path, group: &[PathBuf], preferences: &Preferences) -> Vec<Way> {
    const MOST_ALONE: usize = 3;
    let alone = group.iter().take(MOST_ALONE).filter_map(|file| {
        Some(Way::running(file, preferences)?.because(format!("The tools in {}", relative(file, folder))))
    });
    let together = || {
        let common =
            group[0].ancestors().skip(1).find(|common| group.iter().all(|file| file.starts_with(common)))?;
        let files = Some(tool_files(common)).filter(|files| files.len() > 1)?;
        let about =
            format!("The {} with tools in {}", names::counted(files.len(), "file"), relative(common, folder));
        Some(Way::of_code(common, ToolCommand::of_files(common, &files)?, preferences)?.because(about))
    };
    (group.len() > 1).then(together).flatten().into_iter().chain(alone).collect()
}

fn is_document(file: &Path) -> bool {
    let head = || {
        let mut bytes = Vec::new();
        std::fs::File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    file.extension().is_some_and(|own| ["json", "yaml", "yml"].iter().any(|known| own == *known))
        && head().is_some_and(|head| IN_DOCUMENT.is_match(&head))
}

pub(super) fn relative(path: &Path, folder: &Path) -> String {
    let own = path.strip_prefix(folder).map(files::with_slashes).unwrap_or_default();
    if own.is_empty() { "this folder".to_owned() } else { own }
}

/// Reads the repository in the first of its own ways that gives tools, and tells `report` what it does. Unless it
/// `may_run`, it refuses with a list of the ways.
pub async fn read_repository(
    folder: &Path,
    preferences: &Preferences,
    may_run: bool,
    withheld: &[String],
    report: fn(&str),
) -> Result<Reading, Error> {
    let ways = ways_into(folder, preferences)?;
    // A config also names the servers that a repository's developers merely use.
    let is_own = |way: &&Way| way.source.server.is_none() || way.source.code.is_some();
    let own: Vec<_> = ways.iter().filter(is_own).collect();
    if own.first().is_none_or(|way| way.runs_something() && !may_run) {
        let next = if own.is_empty() {
            "Choose one"
        } else {
            "Add --run to try its own code in this order, or choose one"
        };
        let all: Vec<_> = ways.iter().map(offer).collect();
        bail!(
            "Nothing has been run. These are the likely ways to read {}:\n\n{}\n\n{next}",
            folder.display(),
            all.join("\n\n")
        );
    }
    for way in own.iter().filter(|way| may_run || !way.runs_something()) {
        report(&format!("Reading: {}", offer(way)));
        let trial = Way::clone(way).allowed().withholding(withheld);
        let limit =
            way.server().map(|server| Duration::from_secs(server.timeout_seconds.into()) + TRIAL_ALLOWANCE);
        let outcome = tokio::time::timeout(limit.unwrap_or(Duration::MAX), trial.read(preferences)).await;
        let silent = || {
            Error::new(
                "It does not answer on standard input. If it listens at an address, give that to --mcp",
            )
        };
        match outcome.unwrap_or_else(|_| Err(silent())).and_then(Reading::with_tools) {
            Ok(mut reading) => {
                let place = place::of(&way.source, None);
                let elsewhere = own.iter().filter(|other| place::of(&other.source, None) != place);
                let elsewhere: Vec<_> = elsewhere.map(|other| offer(other)).collect();
                let note = format!("There may be more tools, which were not read:\n{}", elsewhere.join("\n"));
                reading.imported.notes.extend((!elsewhere.is_empty()).then_some(note));
                return Ok(reading);
            }
            Err(why) => report(&format!("{}.\n", why.to_string().trim_end_matches('.'))),
        }
    }
    bail!("No way of reading {} gave any tools. What each one needs is said above", folder.display())
}

/// What it is, and the command that imports just that.
fn offer(way: &Way) -> String {
    let command = way.arguments().and_then(|arguments| server::join(&arguments).ok());
    let how = command
        .map_or_else(|| way.shown().replace('\n', "\n  "), |own| format!("toolroom import {own} -o DIR"));
    format!("{}\n  {how}", way.about)
}
