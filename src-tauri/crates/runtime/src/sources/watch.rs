//! The files that define a source's tools, and whether they have changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::{Regex, RegexBuilder};
use toolroom_model::tool::Tool;
use toolroom_project::Source;
use toolroom_schema::walk;

use super::repository::{files_in, read_code};
use super::{Way, place};
use crate::files;
use crate::files::Stamp;
use crate::reader::is_code;
use crate::settings::Preferences;

/// A description is looked for by a stretch of about this many bytes, which a line break in the code seldom cuts.
const SIGN_BYTES: usize = 32;
/// Fewer than this would be found in files that have nothing to do with it.
const SHORTEST_SIGN: usize = 12;
const PATTERN_BYTES: usize = 64 << 20;

/// One source's files as they were at some moment.
pub struct Watched {
    pub source: String,
    files: Vec<(PathBuf, Stamp)>,
    /// The folders of its code, each with the files of code in it. A new file there may define a tool.
    folders: Vec<(PathBuf, Stamp, BTreeSet<String>)>,
}

impl Watched {
    /// It finds the files by the tools' texts, which works however the source is run. That reads all of its code.
    pub fn of(source: &Source, imported: &[Arc<Tool>], preferences: &Preferences) -> Self {
        let way = source.path.is_none().then(|| Way::to(source, preferences).ok()).flatten();
        let mut paths: BTreeSet<_> = way
            .iter()
            .flat_map(Way::entries)
            .chain(source.path.clone().filter(|path| !path.is_dir()))
            .collect();
        let defining = match place::of(source, way.as_ref()) {
            Some(folder) if folder.is_dir() => {
                let own = imported.iter().filter(|tool| source.name_for(tool).is_some());
                mentioning(&folder, own.flat_map(|tool| signs(tool)).collect())
            }
            Some(document) if document.is_file() => {
                add_referred(&document, &mut paths);
                Vec::new()
            }
            _ => Vec::new(),
        };
        let folders: BTreeSet<_> = defining.iter().filter_map(|file| file.parent()).collect();
        let folders = folders
            .into_iter()
            .map(|folder| (folder.to_owned(), files::stamp(folder), code_in(folder)))
            .collect();
        let files = paths.into_iter().chain(defining).map(|path| (path.clone(), files::stamp(&path)));
        Self { source: source.name.clone(), files: files.collect(), folders }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// An editor may remove a file for a moment while it saves, so one that is missing has not changed yet.
    pub fn has_changed(&self) -> bool {
        let has_grown = |(folder, stamp, known): &(PathBuf, Stamp, BTreeSet<String>)| {
            files::stamp(folder) != *stamp && !code_in(folder).is_subset(known)
        };
        self.files.iter().any(|(path, known)| ![None, *known].contains(&files::stamp(path)))
            || self.folders.iter().any(has_grown)
    }
}

fn may_define_tools(path: &Path) -> bool {
    is_code(path) || path.extension().is_some_and(|own| own == "go" || own == "rs")
}

fn code_in(folder: &Path) -> BTreeSet<String> {
    files::names_in(folder)
        .into_iter()
        .filter(|name| may_define_tools(Path::new(name)) && !name.starts_with('.'))
        .collect()
}

/// A plain stretch of each of its descriptions, or else its name.
fn signs(tool: &Tool) -> Vec<String> {
    let in_schema =
        walk::all(&tool.schema).into_iter().filter_map(|(_, schema)| schema["description"].as_str());
    let sign = |text: &str| {
        let plain = text.split(|c: char| !c.is_alphanumeric() && !" ,.".contains(c)).map(str::trim);
        plain
            .map(|own| &own[..own.floor_char_boundary(SIGN_BYTES)])
            .find(|own| own.len() >= SHORTEST_SIGN)
            .map(regex::escape)
    };
    let name = tool.link.as_ref().map_or(&tool.name, |link| &link.name);
    let own = sign(&tool.description).unwrap_or_else(|| regex::escape(name));
    in_schema.filter_map(sign).chain([own]).collect()
}

fn mentioning(folder: &Path, signs: BTreeSet<String>) -> Vec<PathBuf> {
    let pattern = RegexBuilder::new(&Vec::from_iter(signs).join("|")).size_limit(PATTERN_BYTES).build();
    let Some(pattern) = pattern.ok().filter(|pattern| !pattern.as_str().is_empty()) else {
        return Vec::new();
    };
    let mut files = files_in(folder);
    files
        .retain(|file| may_define_tools(file) && read_code(file).is_some_and(|text| pattern.is_match(&text)));
    files
}

/// Adds the files that an OpenAPI document refers to.
fn add_referred(document: &Path, paths: &mut BTreeSet<PathBuf>) {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\$ref["']?\s*:\s*["']?([^#"'\s:]+)"#).expect("the pattern is valid"));
    let (mut waiting, folder) = (vec![document.to_owned()], document.with_file_name(""));
    while let Some(path) = waiting.pop() {
        for found in REFERENCE.captures_iter(&files::read_text(&path).unwrap_or_default()) {
            let file = files::real_path(&path.with_file_name(&found[1]));
            if file.starts_with(&folder) && file.is_file() && paths.insert(file.clone()) {
                waiting.push(file);
            }
        }
    }
}
