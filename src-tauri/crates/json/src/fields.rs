//! Where the fields of a JSON text stand. A result can be megabytes long, and a tree of its values would take
//! many times that, so this passes over the text and keeps only the places.

use std::ops::Range;

use indexmap::IndexMap;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::IgnoredAny;

use crate::limits;

/// By name, in the order of first appearance. The items of a list share theirs.
pub type Fields = IndexMap<String, Field>;

#[derive(Default)]
pub struct Field {
    /// Each time it is written: the bytes from its key to the end of its value.
    pub ranges: Vec<Range<usize>>,
    pub inner: Fields,
}

/// The fields of the outermost objects, in or out of lists. Absent where [`crate::Json::parse`] would refuse.
pub fn fields(text: &str) -> Option<Fields> {
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let (mut scanner, mut found) = (Scanner::new(text, &ScannerOptions::default()), Fields::new());
    let first = scanner.scan().ok()??;
    pass_value(&first, &mut scanner, &mut found, limits::NESTING)?;
    Some(found)
}

/// Leaves the scanner at the last token of the value that begins with `first`. The text is known to be JSON.
fn pass_value(first: &Token, scanner: &mut Scanner, found: &mut Fields, room: usize) -> Option<()> {
    if !matches!(first, Token::OpenBrace | Token::OpenBracket) {
        return Some(());
    }
    let room = room.checked_sub(1)?;
    loop {
        match scanner.scan().ok()?? {
            Token::CloseBrace | Token::CloseBracket => return Some(()),
            Token::String(name) if *first == Token::OpenBrace => {
                let (start, field) = (scanner.token_start(), found.entry(name.into_owned()).or_default());
                let (_colon, value) = (scanner.scan().ok()?, scanner.scan().ok()??);
                pass_value(&value, scanner, &mut field.inner, room)?;
                field.ranges.push(start..scanner.token_end());
            }
            item_or_comma => pass_value(&item_or_comma, scanner, found, room)?,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Json;

    #[test]
    fn the_items_of_a_list_share_their_fields() {
        let text =
            r#" [{"é": "a", "log": [["x"], {"at": 1}]}, "log", {"\u00e9" : {} , "log": {"at": null}}] "#;
        let found = fields(text).unwrap();
        let written = |field: &Field| field.ranges.iter().map(|at| &text[at.clone()]).collect::<Vec<_>>();
        assert_eq!(Vec::from_iter(found.keys()), ["é", "log"]);
        assert_eq!(written(&found["é"]), [r#""é": "a""#, r#""\u00e9" : {}"#]);
        assert_eq!(written(&found["log"]), [r#""log": [["x"], {"at": 1}]"#, r#""log": {"at": null}"#]);
        assert_eq!(written(&found["log"].inner["at"]), [r#""at": 1"#, r#""at": null"#]);
    }

    #[test]
    fn only_what_parses_has_fields() {
        let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
        let texts = ["", "1", "{}", "{a: 1}", r#"{"a": 1,}"#, r#"{"a": 1} x"#, "[\"\t\"]", r#"["\ud800"]"#];
        for text in texts.map(str::to_owned).into_iter().chain([100, 101, 100_000].map(nested)) {
            assert_eq!(fields(&text).is_some(), Json::parse(&text).is_ok(), "{text:.20}");
        }
    }
}
