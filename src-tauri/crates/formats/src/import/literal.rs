//! Rewrites a literal in Python or JavaScript as the JSON that people type. Every line keeps its number.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use toolroom_json::{Json, JsonText};

use super::text::{blank, pattern};

const STRING: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#;
/// Python's triple quotes, and a JavaScript template in which nothing is substituted.
const LONG_STRING: &str = r#"(?s:""".*?"""|'''.*?'''|`(?:[^`\\$]|\\.|\$[^{`])*`)"#;
/// A member of the enum of types in Google's SDKs, such as `types.Type.OBJECT`.
const TYPE: &str = r"\b(?:\w+\.)*(?:Schema)?Type\.(?:STRING|NUMBER|INTEGER|BOOLEAN|ARRAY|OBJECT|NULL)\b";

/// A value as Python's `print` or Node's `console.dir` writes it. What Node did not print is null, or ends in `…`,
/// and a number that JSON cannot hold is a string.
pub fn printed(text: &str) -> Option<Json> {
    static NODE: LazyLock<Regex> = LazyLock::new(|| {
        let template = r"`(?:[^`\\]|\\.)*`";
        let unprinted = r"\bundefined\b|\[(?:Object|Array|Getter|Circular|Function)[^\]]*\]";
        pattern(&format!(
            r"({STRING}|{template})(\.\.\. \d+ more characters?)?|({unprinted})|\.\.\. \d+ more items?|<ref \*\d+>|(-?\b(?:NaN|Infinity)\b)"
        ))
    });
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\\x([0-9a-fA-F]{2})|\\.|""#));
    let as_json = |found: &Captures| match (found.get(1), &found[0]) {
        (Some(byte), _) => format!(r"\u00{}", byte.as_str()),
        (_, needless @ (r"\'" | r"\`")) => needless[1..].to_owned(),
        (_, "\"") => r#"\""#.to_owned(),
        (_, escape) => escape.to_owned(),
    };
    let text = NODE.replace_all(text, |found: &Captures| match (found.get(1), found.get(3)) {
        (Some(string), _) => {
            let inside = ESCAPE.replace_all(&string.as_str()[1..string.len() - 1], &as_json);
            format!("\"{inside}{}\"", if found.get(2).is_some() { "…" } else { "" })
        }
        (_, Some(_)) => "null".to_owned(),
        _ => found.get(4).map_or_else(String::new, |number| toolroom_json::quote(number.as_str())),
    });
    let text = with_json_words(&text, &mut Vec::new());
    let read = |text: &str| Some(JsonText::lenient(text).ok()?.json());
    read(&text).or_else(|| read(&with_strings_joined(&text)?))
}

/// The text without its comments, and with constants and long strings written as JSON has them.
pub(super) fn with_json_words(text: &str, notes: &mut Vec<String>) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r"{LONG_STRING}|{STRING}|(?://|#)[^\n]*|(?s:/\*.*?\*/)|\b(?:True|False|None)\b|{TYPE}"
        ))
    });
    let mut commented = false;
    let text = WORD.replace_all(text, |found: &Captures| match &found[0] {
        "True" => "true".to_owned(),
        "False" => "false".to_owned(),
        "None" => "null".to_owned(),
        comment if comment.starts_with(['/', '#']) => {
            commented = true;
            blank(comment)
        }
        long if long.starts_with('`') => on_one_line(&long[1..long.len() - 1]),
        long if long.starts_with(r#"""""#) || long.starts_with("'''") => {
            on_one_line(&long[3..long.len() - 3])
        }
        string if string.starts_with(['"', '\'']) => string.to_owned(),
        member => {
            format!("{:1$}", toolroom_json::quote(member.rsplit('.').next().unwrap_or(member)), member.len())
        }
    });
    notes.extend(commented.then(|| "Comments are left out.".to_owned()));
    text.into_owned()
}

/// The inside of a long string as a JSON string, followed by the line breaks that it had.
fn on_one_line(inside: &str) -> String {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)\\.|["\n\t]"#));
    let escaped = SPECIAL.replace_all(inside, |found: &Captures| match &found[0] {
        "\\\n" => String::new(),
        needless @ (r"\'" | r"\`" | r"\$") => needless[1..].to_owned(),
        escape if escape.starts_with('\\') => escape.to_owned(),
        raw => raw.escape_default().to_string(),
    });
    format!("\"{escaped}\"{}", line_breaks(inside))
}

fn line_breaks(text: &str) -> String {
    text.matches('\n').collect()
}

/// The text in which each member's value that is written as several strings is one, if it has any such value. Strings
/// side by side in a list or before a colon are left alone, since there they are more likely to lack a comma.
pub(super) fn with_strings_joined(text: &str) -> Option<String> {
    static ONE: LazyLock<Regex> = LazyLock::new(|| pattern(STRING));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        let more = format!(r"\s*\+?\s*(?:{STRING})");
        pattern(&format!(r":\s*(\(\s*(?:{STRING})(?:{more})*\s*\)|(?:{STRING})(?:{more})+)\s*[,}}]|{STRING}"))
    });
    let joined = VALUE.replace_all(text, |found: &Captures| {
        let (whole, ending) = (&found[0], &found[0][found[0].len() - 1..]);
        let value = found.get(1).and_then(|strings| {
            let read = |string: regex::Match| {
                Some(JsonText::lenient(string.as_str()).ok()?.json().text().to_owned())
            };
            ONE.find_iter(strings.as_str()).map(read).collect::<Option<String>>()
        });
        value.map_or_else(
            || whole.to_owned(),
            |value| format!(": {}{}{ending}", toolroom_json::quote(&value), line_breaks(whole)),
        )
    });
    (joined != text).then(|| joined.into_owned())
}
