//! JSON may hold half of a surrogate pair, as when JavaScript cuts a string through an emoji. A Rust string cannot.

use std::borrow::Cow;

/// The JSON text with U+FFFD in place of each such half. Every byte keeps its position.
pub fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut passed) = (Cow::Borrowed(text), 0);
    for (at, _) in text.match_indices('\\') {
        if at < passed {
            continue;
        }
        passed = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => passed = at + 12,
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Json;

    #[test]
    fn only_a_half_without_its_other_is_replaced() {
        let text = r#""\ud83d\ude00 \ud83d \uDE00 \ud83d\ud83d\ude00 \\ud83d é\ud83d""#;
        let read = Json::parse(&mend_surrogates(text)).unwrap();
        assert_eq!(read.text(), "😀 \u{fffd} \u{fffd} \u{fffd}😀 \\ud83d é\u{fffd}");
    }
}
