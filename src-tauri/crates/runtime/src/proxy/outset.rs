//! Finds out what an agent that starts in this folder, with the user's variables, would have had without Toolroom.

use std::path::Path;

use toolroom_capture::agent::{Outset, Variables};
use toolroom_json::limits;

use crate::settings::Preferences;
use crate::{child, files};

/// Those that dotenv's libraries, Node, Bun and Next.js load.
const VARIABLE_FILES: [&str; 2] = [".env", ".env.local"];

pub(crate) fn outset(preferences: &Preferences) -> Outset {
    // A secret manager may put a pipe there, which gives its content only once.
    let present = VARIABLE_FILES.into_iter().map(Path::new).filter(|path| path.is_file());
    let read = present.filter_map(|path| files::read_bytes(path, limits::FILE_BYTES).ok());
    let is_at_aws_home =
        |name| std::env::home_dir().is_some_and(|home| home.join(".aws").join(name).exists());
    Outset {
        variables: child::variables(),
        files: read.map(|bytes| variables_in(&encoding_rs::UTF_8.decode(&bytes).0)).collect(),
        own_keys: preferences.key_variables(),
        has_aws_files: ["credentials", "config"].into_iter().any(is_at_aws_home),
        ..Outset::default()
    }
}

/// The lines that give a value. The libraries differ in how they read escapes and `${NAME}`, so those stay as written.
fn variables_in(text: &str) -> Variables {
    let variable = |line: &str| {
        let (name, rest) = line.trim().trim_start_matches("export ").split_once('=')?;
        let (name, rest) = (name.trim(), rest.trim());
        let value = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].split(quote).next()?,
            _ => rest.split('#').next()?.trim(),
        };
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_name && !value.is_empty()).then(|| (name.to_owned(), value.to_owned()))
    };
    text.split(['\n', '\r']).filter_map(variable).collect()
}

#[test]
fn quotes_and_comments_are_no_part_of_a_value() {
    let text = "A=1 # one\rexport B = \"#2\" # two\n# C=3\nD=\nE=''\nF= # later\nnot a line";
    let read = variables_in(text).into_iter().map(|(name, value)| format!("{name}:{value}"));
    assert_eq!(read.collect::<Vec<_>>(), ["A:1", "B:#2"]);
}
