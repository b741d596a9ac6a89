//! The string formats that can be told from a value, each with a value that has it.

use std::sync::LazyLock;

use regex::RegexSet;

/// The format's name, a pattern that recognises it, and an example.
const FORMATS: [(&str, &str, &str); 7] = [
    ("date", r"[0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9]", "2026-01-31"),
    (
        "date-time",
        r"[0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9]T[0-9:]{8}(\.[0-9]+)?(Z|[+-][0-9:]{5})",
        "2026-01-31T09:30:00Z",
    ),
    ("time", r"[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[+-][0-9:]{5})", "09:30:00Z"),
    ("email", r"[0-9A-Za-z._+-]+@[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)+", "name@example.com"),
    ("uri", r"https?://[!-~]+", "https://example.com"),
    ("uuid", r"[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}", "123e4567-e89b-42d3-a456-426614174000"),
    (
        "ipv4",
        r"((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])\.){3}(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])",
        "192.0.2.1",
    ),
];

pub(crate) fn format_of(text: &str) -> Option<&'static str> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(FORMATS.map(|(_, pattern, _)| format!("^(?:{pattern})$")))
            .expect("the patterns are valid")
    });
    PATTERNS.matches(text).iter().next().map(|position| FORMATS[position].0)
}

pub(crate) fn example_of(format: &str) -> Option<&'static str> {
    FORMATS.iter().find(|(name, ..)| *name == format).map(|(.., example)| *example)
}
