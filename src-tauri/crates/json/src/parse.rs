//! Reads JSON text, and finds the place in that text of any value or mistake.

use std::collections::{BTreeMap, HashMap, HashSet};

use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::{Error, ErrorKind, Json, Place, limits, pointer};

/// A stretch of text in UTF-16 code units, which is how the window's editors count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Span {
    from: usize,
    to: usize,
}

impl Span {
    fn of(text: &str, range: Range) -> Self {
        let units = |byte| text[..text.floor_char_boundary(byte)].encode_utf16().count();
        Self { from: units(range.start), to: units(range.end) }
    }
}

/// Why a text is not JSON, and where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause} at line {line}, column {column}")]
pub struct SyntaxError {
    kind: ErrorKind,
    cause: String,
    line: usize,
    column: usize,
    pub span: Span,
}

impl SyntaxError {
    fn new(text: &str, range: Range, cause: impl ToString) -> Self {
        let before = &text[..text.floor_char_boundary(range.start)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self { kind: ErrorKind::Invalid, cause: cause.to_string(), line, column, span: Span::of(text, range) }
    }

    /// For a text that began this many lines into a file.
    pub fn lines_down(self, lines: usize) -> Self {
        Self { line: self.line + lines, ..self }
    }

    /// Names the word or the character. A long word goes unnamed, since it may be a key without its quotes.
    fn unexpected(text: &str, range: Range) -> Self {
        let rest = &text[text.floor_char_boundary(range.start)..];
        let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let cause = match rest.chars().next() {
            Some(first) if word.is_empty() => format!("Unexpected `{}`", first.escape_debug()),
            Some(_) if word.len() <= "undefined".len() => format!("Unexpected `{word}`"),
            _ => "Unexpected word".to_owned(),
        };
        Self::new(text, range, cause)
    }

    fn too_deep(text: &str, range: Range) -> Self {
        let cause = format!("Nesting passes the limit of {} levels", limits::NESTING);
        Self { kind: ErrorKind::OverLimit, ..Self::new(text, range, cause) }
    }
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::of(error.kind, error.cause).at(error.line, Some(error.column))
    }
}

/// For each object that has been searched, by its first byte: the position of each member, by its name.
type MemberIndex<'a> = HashMap<usize, HashMap<&'a str, usize>>;

/// A parsed text that remembers where each value stands.
pub struct JsonText<'a> {
    text: &'a str,
    root: ast::Value<'a>,
}

impl<'a> JsonText<'a> {
    /// JSON as RFC 8259 has it.
    pub fn strict(text: &'a str) -> Result<Self, SyntaxError> {
        let source = Self::parse(text, false)?.within_limit()?;
        // The parser above lets a few things pass that providers do not, such as a raw tab in a string.
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| {
            let line_start: usize =
                text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = (line_start + error.column()).saturating_sub(1);
            let message = error.to_string();
            SyntaxError::new(
                text,
                Range::new(at, at + 1),
                message.split(" at line ").next().unwrap_or_default(),
            )
        })?;
        Ok(source)
    }

    /// JSON as people type it: comments, trailing commas, single quotes and bare keys.
    pub fn lenient(text: &'a str) -> Result<Self, SyntaxError> {
        Self::parse(text, true)?.within_limit()
    }

    /// A file of ours, which wraps the user's JSON in a few more levels than the limit allows.
    pub fn stored(text: &'a str) -> Result<Self, SyntaxError> {
        Self::parse(text, false)
    }

    fn parse(text: &'a str, lenient: bool) -> Result<Self, SyntaxError> {
        let options = ParseOptions {
            allow_comments: lenient,
            allow_loose_object_property_names: lenient,
            allow_trailing_commas: lenient,
            allow_single_quoted_strings: lenient,
            allow_missing_commas: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let parsed =
            jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
                match error.kind() {
                    ParseErrorKind::NestingDepthExceeded => SyntaxError::too_deep(text, error.range()),
                    ParseErrorKind::UnexpectedToken | ParseErrorKind::UnexpectedWord => {
                        SyntaxError::unexpected(text, error.range())
                    }
                    kind => SyntaxError::new(text, error.range(), kind),
                }
            })?;
        let root = parsed
            .value
            .ok_or_else(|| SyntaxError::new(text, Range::new(0, 0), "It is empty: expected a JSON value"))?;
        Ok(Self { text, root })
    }

    fn within_limit(self) -> Result<Self, SyntaxError> {
        fn too_deep(value: &ast::Value, room: usize) -> Option<Range> {
            match value {
                ast::Value::Array(_) | ast::Value::Object(_) if room == 0 => Some(value.range()),
                ast::Value::Array(array) => array.elements.iter().find_map(|item| too_deep(item, room - 1)),
                ast::Value::Object(object) => {
                    object.properties.iter().find_map(|p| too_deep(&p.value, room - 1))
                }
                _ => None,
            }
        }
        match too_deep(&self.root, limits::NESTING) {
            Some(range) => Err(SyntaxError::too_deep(self.text, range)),
            None => Ok(self),
        }
    }

    pub fn json(&self) -> Json {
        convert(&self.root)
    }

    pub fn place(&self) -> Place {
        Place::of(&self.root)
    }

    /// Where to mark the value at each pointer, or the nearest one above it. A container is marked by
    /// its key or its opening bracket, so that a mark never covers half the editor.
    pub fn locate<'p>(&self, pointers: impl IntoIterator<Item = &'p str>) -> Vec<Span> {
        let mut index = MemberIndex::new();
        let range = |pointer| match self.find(pointer, &mut index) {
            (value @ (ast::Value::Object(_) | ast::Value::Array(_)), key) => {
                key.unwrap_or(Range::new(value.start(), value.start() + 1))
            }
            (value, _) => value.range(),
        };
        let ranges: Vec<_> = pointers.into_iter().map(range).collect();
        // One pass over the text turns every byte offset into code units.
        let mut units: BTreeMap<_, _> =
            ranges.iter().flat_map(|range| [(range.start, 0), (range.end, 0)]).collect();
        let (mut passed, mut count) = (0, 0);
        for (&byte, before) in &mut units {
            count += self.text[passed..byte].encode_utf16().count();
            (passed, *before) = (byte, count);
        }
        ranges.iter().map(|range| Span { from: units[&range.start], to: units[&range.end] }).collect()
    }

    /// The bytes of the value at `pointer`, or of the nearest one above it.
    pub fn bytes(&self, pointer: &str) -> std::ops::Range<usize> {
        let (value, _) = self.find(pointer, &mut MemberIndex::new());
        value.start()..value.end()
    }

    fn find<'s>(&'s self, pointer: &str, index: &mut MemberIndex<'s>) -> (&'s ast::Value<'a>, Option<Range>) {
        let (mut value, mut key) = (&self.root, None);
        for token in pointer::tokens(pointer) {
            let next = match value {
                ast::Value::Object(object) => {
                    let names =
                        || object.properties.iter().map(|member| member.name.as_str()).zip(0..).collect();
                    let position = index.entry(object.start()).or_insert_with(names).get(token.as_str());
                    position
                        .map(|&at| &object.properties[at])
                        .map(|member| (&member.value, Some(member.name.range())))
                }
                ast::Value::Array(array) => token
                    .parse()
                    .ok()
                    .and_then(|index: usize| array.elements.get(index))
                    .map(|item| (item, None)),
                _ => None,
            };
            let Some(next) = next else { break };
            (value, key) = next;
        }
        (value, key)
    }

    /// Each place where becoming a `serde_json::Value` changes the meaning: a pointer and a message.
    pub fn losses(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        collect_losses(&self.root, "", &mut found);
        found
    }
}

fn convert(value: &ast::Value) -> Json {
    match value {
        ast::Value::NullKeyword(_) => Json::Null,
        ast::Value::BooleanLit(flag) => Json::Bool(flag.value),
        ast::Value::NumberLit(number) => Json::Number(number.value.to_owned()),
        ast::Value::StringLit(text) => Json::String(text.value.to_string()),
        ast::Value::Array(array) => Json::Array(array.elements.iter().map(convert).collect()),
        ast::Value::Object(object) => Json::Object(
            object.properties.iter().map(|p| (p.name.as_str().to_owned(), convert(&p.value))).collect(),
        ),
    }
}

fn collect_losses(value: &ast::Value, at: &str, found: &mut Vec<(String, String)>) {
    match value {
        ast::Value::NumberLit(number) => {
            let held = convert(value).to_value().to_string();
            if significant_digits(&held) != significant_digits(number.value) {
                found.push((
                    at.to_owned(),
                    format!("{} cannot be held exactly and becomes {held}", number.value),
                ));
            }
        }
        ast::Value::Array(array) => {
            for (index, item) in array.elements.iter().enumerate() {
                collect_losses(item, &pointer::join(at, index), found);
            }
        }
        ast::Value::Object(object) => {
            let mut seen = HashSet::new();
            for member in &object.properties {
                let (key, at) = (member.name.as_str(), pointer::join(at, member.name.as_str()));
                if !seen.insert(key) {
                    found.push((at.clone(), format!("`{key}` appears twice, and only the last one is kept")));
                }
                collect_losses(&member.value, &at, found);
            }
        }
        _ => {}
    }
}

/// The same for `1e3` and `1000.0`, and different once a number has been rounded.
fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_order_and_repeated_keys_survive() {
        let text = r#"{"b":1.0,"10":123456789012345678901234567890,"2":1e3,"b":-0.0}"#;
        assert_eq!(Json::parse(text).unwrap().compact(), text);
    }

    #[test]
    fn a_count_is_any_whole_number_in_or_out_of_a_string() {
        let count = |text| Json::parse(text).unwrap().as_count();
        assert_eq!(["1200", "1200.00", "1.2e3", r#""1200""#, r#""1200.0""#].map(count), [Some(1200); 5]);
        assert_eq!(["1200.5", "-1", "4294967296", r#""NaN""#, r#""""#, "null"].map(count), [None; 6]);
    }

    #[test]
    fn only_changes_of_meaning_are_losses() {
        let text = r#"{"a":1e3,"b":0.10,"c":18446744073709551615,"d":18446744073709551617,"e":1e999,"a":1}"#;
        let places: Vec<_> = JsonText::strict(text).unwrap().losses().into_iter().map(|(at, _)| at).collect();
        assert_eq!(places, ["/d", "/e", "/a"]);
    }

    #[test]
    fn a_mistake_names_its_line_and_column_in_characters() {
        let error = Json::parse("{\n  \"é\": 1,\n}").unwrap_err();
        assert_eq!(error.to_string(), "Trailing commas are not allowed at line 2, column 9");
        assert!(Json::parse("\"a\tb\"").is_err());
    }

    #[test]
    fn what_does_not_belong_is_named() {
        for (value, cause) in [
            ("NaN", "Unexpected `NaN`"),
            ("undefined", "Unexpected `undefined`"),
            ("“Hull”", "Unexpected `“`"),
            ("\u{200b}1", "Unexpected `\\u{200b}`"),
            ("AIzaSyA0123456789", "Unexpected word"),
        ] {
            let text = format!("[1, {value}]");
            for error in [JsonText::strict(&text).err(), JsonText::lenient(&text).err()] {
                assert_eq!(error.unwrap().to_string(), format!("{cause} at line 1, column 5"));
            }
        }
    }

    #[test]
    fn places_count_utf16_units() {
        assert_eq!(
            JsonText::strict(r#"{"😀": [1, 22]}"#).unwrap().locate(["/😀/1"])[0],
            Span { from: 11, to: 13 }
        );
    }

    #[test]
    fn nesting_past_the_limit_is_refused() {
        let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
        assert!(Json::parse(&nested(100)).is_ok());
        for levels in [101, 100_000] {
            assert!(Json::parse(&nested(levels)).unwrap_err().to_string().contains("limit of 100 levels"));
        }
    }
}
