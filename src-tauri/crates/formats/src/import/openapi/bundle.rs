//! Brings the files that an OpenAPI document refers to into the document, so that every reference becomes a pointer.
//!
//! Only files inside the document's own folder are followed. An address is never fetched.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use toolroom_json::{Error, bail, limits, pointer};
use toolroom_schema::refs;

use crate::import::{ReadFile, text};

/// The member of the bundled document that holds the other files, by their paths from its folder.
pub(super) const FILES: &str = "x-toolroom-files";
/// What stands under these keywords is data, in which `$ref` is an ordinary key.
const DATA: [&str; 5] = ["example", "examples", "default", "enum", "const"];
/// What stands under these keywords has names for keys, which may be spelt like any keyword.
const NAMED: [&str; 6] = ["properties", "schemas", "definitions", "$defs", "parameters", "requestBodies"];

/// A document with its files inside it.
pub(super) struct Bundle {
    pub(super) document: Value,
    /// For each reference to another file, the sentence that explains it if it leads nowhere.
    explanations: HashMap<String, String>,
}

struct Bundler<'a> {
    read_file: Option<ReadFile<'a>>,
    /// Each file that was asked for, and whether it could be read.
    outcomes: HashMap<String, Result<(), Error>>,
    /// The files that are read, and whose own references are still to be followed.
    pending: Vec<(String, Value)>,
    bytes: usize,
    explanations: HashMap<String, String>,
    notes: &'a mut Vec<String>,
}

impl Bundle {
    pub(super) fn of<'a>(
        mut document: Value,
        read_file: Option<ReadFile<'a>>,
        notes: &'a mut Vec<String>,
    ) -> Self {
        let (outcomes, pending, explanations) = Default::default();
        let mut bundler = Bundler { read_file, outcomes, pending, bytes: 0, explanations, notes };
        bundler.rewrite(&mut document, "", false);
        let mut files = Map::new();
        while let Some((path, mut file)) = bundler.pending.pop() {
            bundler.rewrite(&mut file, &path, false);
            files.insert(path, file);
        }
        document[FILES] = files.into();
        Self { document, explanations: bundler.explanations }
    }

    /// Why a reference of the bundled document leads nowhere.
    pub(super) fn explain(&self, reference: &str) -> String {
        self.explanations
            .get(reference)
            .cloned()
            .unwrap_or_else(|| format!("`{reference}` is not in the document"))
    }
}

impl Bundler<'_> {
    /// `path` is that of the file that `value` is in, or empty for the document itself.
    fn rewrite(&mut self, value: &mut Value, path: &str, keys_are_names: bool) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.rewrite(item, path, false)),
            Value::Object(members) => {
                for (key, member) in members {
                    match member {
                        Value::String(reference) if key == "$ref" => self.follow(reference, path),
                        _ if keys_are_names => self.rewrite(member, path, false),
                        _ if DATA.contains(&key.as_str()) => {}
                        _ => self.rewrite(member, path, NAMED.contains(&key.as_str())),
                    }
                }
            }
            _ => {}
        }
    }

    fn follow(&mut self, reference: &mut String, from: &str) {
        let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if file.is_empty() && from.is_empty() {
            return;
        }
        let path = if file.is_empty() { Ok(from.to_owned()) } else { path_within_folder(from, file) };
        let explanation = match path.and_then(|path| self.load(&path).map(|()| path)) {
            Ok(path) => {
                let missing = format!("`{path}` has nothing at `#{fragment}`");
                *reference = refs::to_reference(&pointer::join(&format!("/{FILES}"), path)) + fragment;
                missing
            }
            // The query of an address may hold a token.
            Err(why) => format!("`{}` is not followed ({why})", file.split('?').next().unwrap_or(file)),
        };
        self.explanations.insert(reference.clone(), explanation);
    }

    fn load(&mut self, path: &str) -> Result<(), Error> {
        if !self.outcomes.contains_key(path) {
            let outcome = self.read(path).map(|file| self.pending.push((path.to_owned(), file)));
            self.outcomes.insert(path.to_owned(), outcome);
        }
        self.outcomes[path].clone()
    }

    fn read(&mut self, path: &str) -> Result<Value, Error> {
        let Some(read_file) = self.read_file else {
            bail!("pasted text has no folder; import the file instead")
        };
        limits::check_size("the set of files", self.bytes, limits::FILE_BYTES)?;
        let text = read_file(path)?;
        self.bytes += text.len();
        let file = text::read(&text, &mut Vec::new())?;
        self.notes.extend(file.losses.iter().map(|(at, loss)| format!("In `{path}` at {at}, {loss}.")));
        Ok(file.json.to_value())
    }
}

/// The path from the document's folder of `file`, which is written relative to the file at `from`.
fn path_within_folder(from: &str, file: &str) -> Result<String, Error> {
    let file = percent_decode_str(file).decode_utf8_lossy().replace('\\', "/");
    if file.contains(':') || file.starts_with('/') {
        bail!("only a relative path is, and no address is ever fetched");
    }
    let mut folders: Vec<_> = from.split('/').collect();
    folders.pop();
    for segment in file.split('/') {
        match segment {
            "" | "." => {}
            ".." if folders.is_empty() => bail!("it is outside the document's folder"),
            ".." => drop(folders.pop()),
            name => folders.push(name),
        }
    }
    Ok(folders.join("/"))
}
