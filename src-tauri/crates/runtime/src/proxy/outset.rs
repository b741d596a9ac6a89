//! Finds out what an agent that starts in this folder, with the user's variables, would have had without Toolroom.

use std::path::Path;

use toolroom_capture::agent::Outset;

use crate::settings::Preferences;
use crate::{child, files};

/// Those that dotenv's libraries, Node, Bun and Next.js load.
const VARIABLE_FILES: [&str; 2] = [".env", ".env.local"];

pub(crate) fn outset(preferences: &Preferences) -> Outset {
    // A secret manager may put a pipe there, which gives its content only once.
    let present = VARIABLE_FILES.into_iter().map(Path::new).filter(|path| path.is_file());
    let texts: Vec<_> = present.filter_map(|path| files::read_text(path).ok()).collect();
    let is_at_aws_home =
        |name| std::env::home_dir().is_some_and(|home| home.join(".aws").join(name).exists());
    Outset {
        variables: child::variables(),
        named_in_files: texts.iter().flat_map(|text| text.lines()).filter_map(name_in).collect(),
        own_keys: preferences.key_variables(),
        has_aws_files: ["credentials", "config"].into_iter().any(is_at_aws_home),
        ..Outset::default()
    }
}

/// The variable to which a line of a `.env` file gives a value.
fn name_in(line: &str) -> Option<String> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
    let (name, value) = (name.trim(), value.trim().trim_matches(['"', '\'']));
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && !value.is_empty() && !value.starts_with('#')).then(|| name.to_owned())
}

#[test]
fn a_comment_and_an_empty_value_name_nothing() {
    let text = "A=1\r\nexport B = \"two\"\n# C=3\nD=\nE=''\nF= # later\nnot a line";
    assert_eq!(text.lines().filter_map(name_in).collect::<Vec<_>>(), ["A", "B"]);
}
