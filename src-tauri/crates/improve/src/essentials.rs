//! Puts back what a rewrite left out and a model needs for its arguments: examples, formats, and the only account
//! of a parameter. Checks of tool choice would not notice that loss.

use std::sync::LazyLock;

use regex::Regex;
use toolroom_budget::sentences;

/// A block of code, or examples under a heading of their own.
const BLOCK: &str = r"(?is)```.*?```|<example>.*?</example>|\bexamples?(?: usage)?:[ \t]*\n(?:\s*```.*?```|[^\n]+(?:\n[^\n]+)*)";
/// What a caller has to copy or obey to the letter. Each alternative has one group, which is the text that must stay.
const SPECIFIC: &str = r#"(?x)
    `([^`\n]+)` | \B"([^"\n]+)"\B | \B'([^'\n]+)'\B
  | (?i:\be\.g\.|\bfor\ example\b|\bexamples?:|\bformat:)[,:]?\ ([^`"'\n()]*[^`"'\n().\s])
  | \b((?:ISO|RFC)[\ -]?\d+ | [YMDHSymdhs]{2,4}(?:[-/:T][YMDHSZymdhs]{2,4})+ | \w+(?:[/\#@=]\w+)+ | \d+(?:[.,:]\d+)*)
  | \b((?i:uuid|json|yaml|csv|xml|html|markdown|jql|cql|sql|base64|regex|glob|utc|iana|epoch|comma-separated
      |milliseconds|seconds|minutes|hours|bytes|cents|pixels|percent))\b"#;

/// `new`, followed by each passage of `old` whose specifics it lacks. `undescribed` has the names of the parameters
/// that only this text accounts for.
pub(crate) fn restored(old: &str, new: &str, undescribed: &[&str]) -> String {
    let mut text = new.to_owned();
    for passage in passages(old) {
        let so_far = text.to_lowercase();
        let named = undescribed.iter().copied().filter(|name| has_word(passage, name));
        let is_lost = |specific: &str| !has_word(&so_far, &specific.to_lowercase());
        if specifics(passage).into_iter().chain(named).any(is_lost) {
            let is_one_line = !old.contains('\n');
            text = format!("{text}{}{passage}", if is_one_line { " " } else { "\n" });
        }
    }
    text.trim().to_owned()
}

/// Each block whole, and the rest by the line and the sentence.
fn passages(text: &str) -> Vec<&str> {
    static BLOCKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(BLOCK).expect("the pattern is valid"));
    let mut blocks = BLOCKS.find_iter(text).map(|block| block.as_str());
    let with_next_block = |prose| str::lines(prose).flat_map(sentences).chain(blocks.next());
    BLOCKS
        .split(text)
        .flat_map(with_next_block)
        .map(str::trim)
        .filter(|passage| !passage.is_empty())
        .collect()
}

/// Every line of a block is one, apart from its heading and its fences.
fn specifics(passage: &str) -> Vec<&str> {
    static SPECIFICS: LazyLock<Regex> = LazyLock::new(|| Regex::new(SPECIFIC).expect("the pattern is valid"));
    if passage.contains('\n') || passage.starts_with("<example>") {
        let lines = passage.lines().map(|line| line.trim().trim_start_matches(['-', '*', ' ']));
        return lines
            .filter(|line| !line.is_empty() && !line.starts_with("```") && !line.ends_with(':'))
            .collect();
    }
    let found = SPECIFICS.captures_iter(passage);
    found.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str())).collect()
}

/// Whether `word` stands in `text`, and not only within a longer word or number.
fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let stands_alone = |(start, _): (usize, &str)| {
        !text[..start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word).any(stands_alone)
}

#[cfg(test)]
mod tests {
    use super::restored;

    #[test]
    fn a_passage_comes_back_only_if_its_specifics_are_lost() {
        let jql =
            "Search issues. It is quick.\n\nExamples:\n- project = TIDE\n- status = Open\n\nBe careful.";
        for (old, new, expected) in [
            (jql, "Search.", "Search.\nExamples:\n- project = TIDE\n- status = Open"),
            (jql, "Search: project = TIDE, status = Open", "Search: project = TIDE, status = Open"),
            ("The day of travel. Use YYYY-MM-DD.", "Day.", "Day. Use YYYY-MM-DD."),
            ("The day of travel. Use YYYY-MM-DD.", "Day, yyyy-mm-dd.", "Day, yyyy-mm-dd."),
            ("The key of it, e.g. TIDE-1.", "Key.", "Key. The key of it, e.g. TIDE-1."),
            ("The state (e.g., 'open').", "State, like open.", "State, like open."),
            ("How many. At most 10.", "Count, up to 100.", "Count, up to 100. At most 10."),
            ("The wait in seconds.", "Wait.", "Wait. The wait in seconds."),
            ("It's the user's port, as owner/name.", "Port as owner/name.", "Port as owner/name."),
            ("Finds tides. Give depth to go deeper.", "Tides.", "Tides. Give depth to go deeper."),
        ] {
            assert_eq!(restored(old, new, &["depth"]), expected);
        }
    }
}
