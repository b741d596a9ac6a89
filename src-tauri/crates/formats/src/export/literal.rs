//! Writes the user's text and JSON as literals in code.

use toolroom_json::Json;

/// Whether a character can drive a terminal, or hide or reorder the code around it.
fn is_hidden(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A JSON text in which every hidden character is written as an escape.
pub(super) fn visible(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        if is_hidden(c) {
            out += &format!("\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// One word for Bash. Hidden characters are written as escaped bytes, which mean the same in every locale.
pub(super) fn shell(text: &str) -> String {
    // A shell's strings cannot hold NUL.
    let text = text.replace('\0', "\\0");
    let mut out = String::from("'");
    for c in text.chars() {
        match c {
            '\'' => out += r"'\''",
            _ if is_hidden(c) => {
                let bytes: String = c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect();
                out += &format!("'$'{bytes}''");
            }
            _ => out.push(c),
        }
    }
    out + "'"
}

/// A string literal that is valid in JSON, Python and TypeScript.
pub(super) fn string(text: &str) -> String {
    visible(&toolroom_json::quote(text))
}

/// A key in an object literal. `__proto__` sets the prototype unless it is written in brackets.
pub(super) fn typescript_key(key: &str) -> String {
    if key == "__proto__" { format!("[{}]", string(key)) } else { string(key) }
}

pub(super) fn python(value: &Json, level: usize) -> String {
    write(value, level, "    ", ["None", "True", "False"], string)
}

pub(super) fn typescript(value: &Json, level: usize) -> String {
    write(value, level, "  ", ["null", "true", "false"], typescript_key)
}

fn write(value: &Json, level: usize, indent: &str, words: [&str; 3], key: fn(&str) -> String) -> String {
    let inner = |value| write(value, level + 1, indent, words, key);
    let (entries, [open, close]): (Vec<_>, _) = match value {
        Json::Null => return words[0].to_owned(),
        Json::Bool(flag) => return words[if *flag { 1 } else { 2 }].to_owned(),
        Json::Number(digits) => return digits.clone(),
        Json::String(text) => return string(text),
        Json::Array(items) => (items.iter().map(inner).collect(), ['[', ']']),
        Json::Object(members) => (
            members.iter().map(|(name, member)| format!("{}: {}", key(name), inner(member))).collect(),
            ['{', '}'],
        ),
    };
    if entries.iter().map(|entry| entry.len() + 2).sum::<usize>() < 64
        && entries.iter().all(|entry| !entry.contains('\n'))
    {
        return format!("{open}{}{close}", entries.join(", "));
    }
    let lines: String =
        entries.iter().map(|entry| format!("{}{entry},\n", indent.repeat(level + 1))).collect();
    format!("{open}\n{lines}{}{close}", indent.repeat(level))
}
