//! Replaces words in the body of a response, also where a stream has them in pieces. All its other bytes stay.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use toolroom_json::{Json, mend_surrogates, quote};

use crate::{Framing, frames};

/// The fields in which the dialects stream a text piece by piece.
const STREAMED: [&str; 8] =
    ["arguments", "content", "input", "partial_json", "reasoning", "reasoning_content", "text", "thinking"];
/// A stream that has its pieces in this field repeats the whole texts in the others.
const DELTA: &str = "delta";

/// A place in a text, and what goes there.
pub type Replacement = (Range<usize>, String);

/// A string or a number in one of a body's texts.
struct Value<'a> {
    /// Which text it is in.
    text: usize,
    span: Range<usize>,
    field: &'a str,
    says: Cow<'a, str>,
    is_number: bool,
    replacements: Vec<Replacement>,
}

/// `find` gives the replacements in one text, in order.
pub fn rewrite_response(body: &[u8], find: impl Fn(&str) -> Vec<Replacement>) -> Cow<'_, [u8]> {
    let framing = Framing::of_body(body);
    let rewritten = match (framing, std::str::from_utf8(body)) {
        (Some(Framing::Aws), _) => frames::rewrite(body, |texts| rewrite(texts, true, &find)),
        (_, Ok(text)) => {
            let is_stream = framing.is_some() || text.trim_start().starts_with('[');
            rewrite(&[text], is_stream, &find).map(|texts| texts.concat().into())
        }
        (_, Err(_)) => None,
    };
    rewritten.map_or(Cow::Borrowed(body), Cow::Owned)
}

/// Gives nothing if nothing is replaced.
fn rewrite(texts: &[&str], is_stream: bool, find: impl Fn(&str) -> Vec<Replacement>) -> Option<Vec<String>> {
    let mut values: Vec<_> =
        texts.iter().enumerate().flat_map(|(index, text)| values_in(index, text)).collect();
    let has_deltas = values.iter().any(|value| value.field == DELTA);
    let is_piece =
        |field: &str| is_stream && if has_deltas { field == DELTA } else { STREAMED.contains(&field) };
    let mut streamed = BTreeMap::<_, Vec<_>>::new();
    for value in &mut values {
        if is_piece(value.field) && !value.is_number {
            streamed.entry(value.field).or_default().push(value);
        } else {
            value.replacements = find(&value.says);
        }
    }
    streamed.into_values().for_each(|pieces| find_across(pieces, &find));
    values.retain(|value| !value.replacements.is_empty());
    if values.is_empty() {
        return None;
    }
    let mut of_texts = vec![Vec::new(); texts.len()];
    for value in values {
        let says = replaced(&value.says, &value.replacements);
        let stays_a_number = value.is_number && matches!(Json::parse(&says), Ok(Json::Number(_)));
        of_texts[value.text].push((value.span, if stays_a_number { says } else { quote(&says) }));
    }
    Some(texts.iter().zip(of_texts).map(|(text, replacements)| replaced(text, &replacements)).collect())
}

/// The piece in which a word starts gets all of its replacement.
fn find_across(mut pieces: Vec<&mut Value>, find: impl Fn(&str) -> Vec<Replacement>) {
    let (mut whole, mut spans) = (String::new(), Vec::new());
    for piece in &pieces {
        spans.push(whole.len()..whole.len() + piece.says.len());
        whole.push_str(&piece.says);
    }
    for (place, mut new) in find(&whole) {
        let first = spans.partition_point(|span| span.end <= place.start);
        let covered = spans[first..].iter().take_while(|span| span.start < place.end);
        for (span, piece) in covered.zip(&mut pieces[first..]) {
            let own = place.start.saturating_sub(span.start)..place.end.min(span.end) - span.start;
            piece.replacements.push((own, std::mem::take(&mut new)));
        }
    }
}

/// `replacements` are in order, and do not overlap.
pub fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let (mut out, mut from) = (String::new(), 0);
    for (place, new) in replacements {
        out.extend([&text[from..place.start], new]);
        from = place.end;
    }
    out + &text[from..]
}

/// The text is JSON, or lines of which some hold JSON.
fn values_in(index: usize, text: &str) -> Vec<Value<'_>> {
    let (bytes, mut values) = (text.as_bytes(), Vec::new());
    let (mut at, mut field, mut depth) = (0, "", 0usize);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        let (says, is_number) = match byte {
            b'{' | b'[' | b'}' | b']' => {
                depth = if matches!(byte, b'{' | b'[') { depth + 1 } else { depth.saturating_sub(1) };
                continue;
            }
            b'"' => {
                while bytes.get(at).is_some_and(|byte| !matches!(byte, b'"' | b'\n')) {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                if bytes.get(at) != Some(&b'"') {
                    continue;
                }
                at += 1;
                let inner = &text[start + 1..at - 1];
                if text[at..].trim_start().starts_with(':') {
                    field = inner;
                    continue;
                }
                match inner.contains('\\').then(|| serde_json::from_str(&mend_surrogates(&text[start..at]))) {
                    Some(Ok(unescaped)) => (Cow::<str>::Owned(unescaped), false),
                    Some(Err(_)) => continue,
                    None => (Cow::Borrowed(inner), false),
                }
            }
            b'-' | b'0'..=b'9' if depth > 0 => {
                at += bytes[at..].iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
                (Cow::Borrowed(&text[start..at]), true)
            }
            _ => continue,
        };
        values.push(Value { text: index, span: start..at, field, says, is_number, replacements: Vec::new() });
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(body: &[u8]) -> Vec<u8> {
        let find = |text: &str| {
            let words = [("Hull", "\"Goole\""), ("1767000000", "1768000000")];
            let found = words.iter().filter_map(|(old, new)| Some((text.find(old)?, old.len(), new)));
            found.map(|(at, length, new)| (at..at + length, (*new).to_owned())).collect()
        };
        rewrite_response(body, find).into_owned()
    }

    #[test]
    fn only_the_value_changes_in_a_body_or_across_the_events_of_a_stream() {
        for (body, expected) in [
            (
                r#"{"Hull" : "\u00e9", "a": "At Hull", "n": 1767000000}"#,
                r#"{"Hull" : "\u00e9", "a": "At \"Goole\"", "n": 1768000000}"#,
            ),
            (
                ": it's \"open\n\ndata: {\"text\":\"At H\"}\n\ndata: {\"text\":\"\"}\n\ndata: {\"text\":\"ull.\"}\n\n",
                ": it's \"open\n\ndata: {\"text\":\"At \\\"Goole\\\"\"}\n\ndata: {\"text\":\"\"}\n\ndata: {\"text\":\".\"}\n\n",
            ),
            (r#"{"text":"Hu","more":{"text":"ll"}}"#, r#"{"text":"Hu","more":{"text":"ll"}}"#),
        ] {
            assert_eq!(String::from_utf8(renamed(body.as_bytes())).unwrap(), expected);
        }
    }

    #[test]
    fn frames_are_written_anew_with_their_checksums() {
        let stream = |pieces: [&str; 2]| {
            let events = pieces.map(|text| toolroom_json::object! {"text": text});
            let plain = events.iter().map(|event| ("contentBlockDelta".to_owned(), event.compact()));
            [frames::write(plain).unwrap(), frames::write(events.iter().map(frames::chunk)).unwrap()]
        };
        assert_eq!(stream(["Hu", "ll."]).map(|body| renamed(&body)), stream(["\"Goole\"", "."]));
    }
}
