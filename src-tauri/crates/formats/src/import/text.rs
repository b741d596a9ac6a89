//! Reads text into JSON, in whatever form people bring it. Whatever is skipped is blanked and not cut, so that a
//! mistake is still named by its own line and column.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use toolroom_json::{Error, Json, JsonText};
use toolroom_model::catalog::Dialect;

use super::{client_config, curl, literal, yaml};

/// What a text holds.
#[derive(Default)]
pub(super) struct Document {
    pub(super) json: Json,
    /// A pointer and a message for each number or repeated key that a schema could not keep as it is.
    pub(super) losses: Vec<(String, String)>,
    /// The dialect and the model that the address of a curl command names.
    pub(super) dialect: Option<Dialect>,
    pub(super) model: Option<String>,
}

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub(super) fn read(text: &str, notes: &mut Vec<String>) -> Result<Document, Error> {
    static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?ms)^ {0,3}```[^\n]*\n(.*?)^ {0,3}```"));
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?ms)\A(?:\s*(?:(?:import|from|//|#)[^\n]*)\n)*\s*(?:(?:export|const|let|var)\s+)*[\w.]+\s*(?::[^=\n]+)?=\s*([\[{].*[\]}])(?:\s*as const)?[\s;,]*\z",
        )
    });
    let text = text.trim_start_matches('\u{feff}');
    if let Ok(source) = JsonText::strict(text) {
        return Ok(of(&source));
    }
    let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_bare = text.trim_start().starts_with(['{', '[']);
    let fences: Vec<_> = FENCE
        .captures_iter(&text)
        .filter_map(|fence| Some((fence.get(0)?.range(), fence.get(1)?.range())))
        .collect();
    // A YAML document can have a fence inside a description, but not at the start of a line.
    if let Some((whole, inside)) =
        fences.first().filter(|(whole, _)| !is_bare && text[whole.clone()].starts_with('`'))
    {
        if text.trim().len() > whole.len() {
            notes.push("Only the first code block is read; the text around it is left out.".to_owned());
        }
        text = only(&text, inside.clone());
    }
    if text.trim_start().trim_start_matches("$ ").starts_with("curl ") {
        return curl::read(&text, notes);
    }
    if let Some(config) = client_config::from_toml(&text) {
        return Ok(Document { json: config?, ..Document::default() });
    }
    if let Some(value) = ASSIGNMENT.captures(&text).and_then(|found| found.get(1)) {
        text = only(&text, value.range());
    }
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    match first {
        Some(line) if !line.starts_with(['{', '[', '/']) => {
            Ok(of(&JsonText::stored(&yaml::read(&text)?.compact())?))
        }
        _ => json(&text, notes),
    }
}

fn of(source: &JsonText) -> Document {
    Document { json: source.json(), losses: source.losses(), ..Document::default() }
}

/// The text up to the end of `kept`, with all before it blank.
fn only(text: &str, kept: Range<usize>) -> String {
    blank(&text[..kept.start]) + &text[kept]
}

pub(super) fn blank(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { ' ' }).collect()
}

/// Reads JSON, JSON Lines, or a literal in JavaScript or Python.
pub(super) fn json(text: &str, notes: &mut Vec<String>) -> Result<Document, Error> {
    let text = literal::with_json_words(text, notes);
    let error = match JsonText::lenient(&text) {
        Ok(source) => return Ok(of(&source)),
        Err(error) => error,
    };
    let lines = || text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    if lines().next().is_none_or(|(_, first)| JsonText::lenient(first).is_err()) {
        let Some(joined) = literal::with_strings_joined(&text) else { return Err(error.into()) };
        notes.push("Strings that stand side by side are joined into one.".to_owned());
        return Ok(of(&JsonText::lenient(&joined)?));
    }
    let mut all = Document::default();
    for (position, (number, line)) in lines().enumerate() {
        let one = of(&JsonText::lenient(line).map_err(|error| error.lines_down(number))?);
        all.losses.extend(one.losses.into_iter().map(|(at, loss)| (format!("/{position}{at}"), loss)));
        all.json.list().push(one.json);
    }
    Ok(all)
}
