//! Text that changes from one run of an agent to the next: times, UUIDs, and whatever the user's patterns name.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use toolroom_dialect::{Replacement, replaced, rewrite_response};
use toolroom_json::Error;

/// The second is a random UUID without its hyphens.
const UUIDS: &str = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}";
const WEEKDAY: &str = "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?";
const MONTH: &str = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?\
    |sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";

/// A long number is taken for a reading of the clock if it is within so many seconds of now.
const NEAR_NOW: u64 = 31 * 24 * 60 * 60;

static BUILT_IN: LazyLock<Regex> = LazyLock::new(|| {
    let (day, half) = (r"\d{1,2}(?:st|nd|rd|th)?", r"(?: |\xe2\x80\xaf)?[ap]m");
    // `3:16` alone is as likely a verse or a ratio.
    let clock = format!(
        r"(?:\d{{1,2}}:[0-5]\d:[0-6]\d(?:[.,]\d+)?(?:{half}|z|[+-]\d\d:?\d\d)?|\d{{1,2}}:[0-5]\d{half}|[0-2]\d:[0-5]\dz?)"
    );
    let date = format!(
        r"(?:{WEEKDAY},? )?(?:\d{{4}}[-/][01]\d[-/][0-3]\d|[0-3]?\d[/.][0-3]?\d[/.]20\d\d|{MONTH} {day},? \d{{4}}|{day} {MONTH},? \d{{4}})"
    );
    let times = [
        format!(r"{WEEKDAY} {MONTH} +\d{{1,2}} {clock}(?: [a-z]{{3,4}})? \d{{4}}"),
        format!(r"{date}(?:(?:t|,? | at ){clock})?(?: \({WEEKDAY}\))?"),
        r"20\d{6}[t_-]\d{6}z?".to_owned(),
        // Seconds or milliseconds since 1970, from 2020 to 2033.
        r"1[6-9]\d{8}(?:\d{3})?(?:\.\d+)?".to_owned(),
        clock,
    ];
    let pattern = format!("{UUIDS}|{}", times.join("|"));
    let built = RegexBuilder::new(&pattern.replace(r"\xe2\x80\xaf", "(?u:\u{202f})"))
        .unicode(false)
        .case_insensitive(true)
        .build();
    built.expect("the pattern is valid")
});

/// Finds such text.
#[derive(Clone, Default)]
pub struct Volatile {
    ignored: Vec<Regex>,
}

/// The new value of each that a recording had otherwise.
#[derive(Clone, Default)]
pub(crate) struct Renewals(HashMap<String, String>);

impl Volatile {
    pub fn new(patterns: &[String]) -> Result<Self, Error> {
        let compile = |pattern: &String| {
            Regex::new(pattern).map_err(|why| {
                let why = why.to_string();
                let cause = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::new(format!("`{pattern}` is not a regular expression: {cause}"))
            })
        };
        Ok(Self { ignored: patterns.iter().map(compile).collect::<Result<_, _>>()? })
    }

    /// `text` with a mark in place of each such value, which goes to `values`.
    pub(crate) fn mask<'a>(&self, text: &'a str, values: &mut Vec<String>) -> Cow<'a, str> {
        let ignored = self.ignored.iter().flat_map(|pattern| pattern.find_iter(text));
        let ignored = ignored.filter(|found| !found.is_empty()).map(|found| (found.range(), "‹ignored›"));
        let built_in =
            BUILT_IN.find_iter(text).filter(|found| stands_alone(text, &found.range())).map(|found| {
                let is_uuid = found.len() >= 32 && !found.as_str().contains(':');
                (found.range(), if is_uuid { "‹uuid›" } else { "‹time›" })
            });
        let marks = apart(ignored.chain(built_in).map(|(place, mark)| (place, mark.to_owned())).collect());
        values.extend(marks.iter().map(|(place, _)| text[place.clone()].to_owned()));
        if marks.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(replaced(text, &marks)) }
    }

    /// Whether a masked value only looks like a count of seconds or milliseconds, as an order's number or an amount may.
    pub(crate) fn is_plain_number(&self, value: &str, now: u64) -> bool {
        let whole = value.split('.').next().unwrap_or_default();
        let seconds = whole.parse::<u64>().ok().and_then(|number| match whole.len() {
            10 => Some(number),
            13 => Some(number / 1000),
            _ => None,
        });
        seconds.is_some_and(|seconds| seconds.abs_diff(now) > NEAR_NOW) && self.is_built_in(value)
    }

    /// Whether a masked value names a day, and no time of it.
    pub(crate) fn is_date(&self, value: &str) -> bool {
        let longest_number = value.split(|c: char| !c.is_ascii_digit()).map(str::len).max();
        longest_number == Some(4) && value.len() < 32 && !value.contains(':') && self.is_built_in(value)
    }

    fn is_built_in(&self, value: &str) -> bool {
        BUILT_IN.is_match(value) && !self.ignored.iter().any(|pattern| pattern.is_match(value))
    }
}

impl Renewals {
    /// Each pair is a value as it was recorded and as it is now. One that is still there anywhere is not renewed.
    pub(crate) fn add(&mut self, pairs: &[(String, String)]) {
        self.0.extend(pairs.iter().cloned());
        for (kept, _) in pairs.iter().filter(|(old, new)| old == new) {
            self.0.remove(kept);
        }
    }

    /// The body of a response with the new values in it.
    pub(crate) fn apply(&self, body: Vec<u8>) -> Vec<u8> {
        if self.0.is_empty() {
            return body;
        }
        let find = |text: &str| {
            let found = self.0.iter().flat_map(|(old, new)| {
                text.match_indices(old.as_str()).map(move |(at, old)| (at..at + old.len(), new.clone()))
            });
            apart(found.filter(|(place, _)| stands_alone(text, place)).collect())
        };
        rewrite_response(&body, find).into_owned()
    }
}

/// In order, and of those that overlap the first and longest.
fn apart(mut found: Vec<Replacement>) -> Vec<Replacement> {
    found.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    found
}

/// Whether it is not the middle of a longer word or number. The text may be JSON.
fn stands_alone(text: &str, place: &Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let joins = |outer: &u8, inner: u8| outer.is_ascii_alphanumeric() && inner.is_ascii_alphanumeric();
    let has_start = match &bytes[..place.start] {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., digit, b'.'] if digit.is_ascii_digit() => false,
        [.., before] => !joins(before, bytes[place.start]),
    };
    has_start && bytes.get(place.end).is_none_or(|after| !joins(after, bytes[place.end - 1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        Volatile::new(&[r"CASE-\d+".to_owned(), "x*".to_owned()])
            .unwrap()
            .mask(text, &mut Vec::new())
            .into_owned()
    }

    #[test]
    fn times_are_found_as_the_usual_libraries_write_them() {
        for time in [
            "2026-12-31T19:13:44.123456+00:00",
            "2026-12-31 19:13:44,120",
            "2026-12-31",
            "2026-12-31 (Thursday)",
            "Thursday, December 31, 2026 at 7:13 PM",
            "12/31/2026, 7:13:44\u{202f}PM",
            "Thu, 31 Dec 2026 19:13:44",
            "Thu Dec 31 19:13:44 UTC 2026",
            "20261231T191344Z",
            "1798744424.5",
            "1798744424123",
            "19:13",
        ] {
            assert_eq!(masked(&format!("At {time}, or so.")), "At ‹time›, or so.", "{time}");
        }
    }

    #[test]
    fn ids_are_found_and_other_numbers_are_left() {
        assert_eq!(
            masked("CASE-12 req_0B7E6F2A-1c1d-4e6f-9a3b-5d2c8e7f1a90 0b7e6f2a1c1d4e6f9a3b5d2c8e7f1a90"),
            "‹ignored› req_‹uuid› ‹uuid›"
        );
        let others = "John 3:16, order 18005551234, 0.1798744424, 1.2.3, 127.0.0.1:8080, A1798744424";
        assert_eq!(masked(others), others);
    }
}
