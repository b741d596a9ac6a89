//! String literals in Python and JavaScript: what they say, and how to make them say something else.

use std::ops::Range;

/// Replaces these bytes of a file.
#[derive(Clone, Debug)]
pub(super) struct Splice {
    pub(super) range: Range<usize>,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Python,
    JavaScript,
}

/// One literal. Several that are adjacent or joined by `+` make one text.
#[derive(Clone)]
pub(super) struct Literal {
    /// With its prefix and its quotes.
    pub(super) range: Range<usize>,
    pub(super) value: String,
    /// Where each byte of the value stands in the file, and last where the closing quote does.
    offsets: Vec<usize>,
    quote: &'static str,
    is_raw: bool,
}

impl Literal {
    /// There is none for an f-string, a bytes literal or a template with `${}`, whose text only a run can give.
    pub(super) fn read(file: &str, range: Range<usize>, language: Language) -> Option<Self> {
        let whole = &file[range.clone()];
        let (prefix, quoted) = whole.split_at(whole.find(['"', '\'', '`'])?);
        let triples: &[_] = if language == Language::Python { &["\"\"\"", "'''"] } else { &[] };
        let quote = *triples.iter().chain(&["\"", "'", "`"]).find(|quote| quoted.starts_with(**quote))?;
        let is_raw = match &*prefix.to_lowercase() {
            "" | "u" => false,
            "r" => true,
            _ => return None,
        };
        let (mut rest, end) = (quoted.strip_prefix(quote)?.strip_suffix(quote)?, range.end - quote.len());
        let (mut value, mut offsets) = (String::new(), Vec::new());
        while let Some(first) = rest.chars().next() {
            let (read, length) = match first {
                '\\' if !is_raw => unescape(rest, language)?,
                '\r' => (Some('\n'), if rest.starts_with("\r\n") { 2 } else { 1 }),
                '$' if quote == "`" && rest.starts_with("${") => return None,
                _ => (Some(first), first.len_utf8()),
            };
            value.extend(read);
            offsets.resize(value.len(), end - rest.len());
            rest = &rest[length..];
        }
        offsets.push(end);
        Some(Self { range, value, offsets, quote, is_raw })
    }

    /// Replaces a part of the value. A raw string cannot hold every text.
    pub(super) fn replace_part(&self, file: &str, part: Range<usize>, new: &str) -> Option<Splice> {
        let fits_raw = || {
            let is_plain = |c: char| !is_hidden(c) || matches!(c, '\n' | '\t') && self.quote.len() == 3;
            new.chars().all(is_plain) && !new.contains(self.quote) && !new.ends_with(['\\', '"', '\''])
        };
        let text = match self.is_raw {
            true => fits_raw().then(|| new.replace('\n', line_end(file)))?,
            false => escape(new, self.quote, line_end(file)),
        };
        Some(Splice { range: self.offsets[part.start]..self.offsets[part.end], text })
    }

    fn replace(&self, file: &str, new: &str) -> Splice {
        self.replace_part(file, 0..self.value.len(), new).unwrap_or_else(|| Splice {
            range: self.range.clone(),
            text: [self.quote, &escape(new, self.quote, line_end(file)), self.quote].concat(),
        })
    }
}

pub(super) fn joined(literals: &[Literal]) -> String {
    literals.iter().map(|literal| literal.value.as_str()).collect()
}

/// Makes joined literals say `new`. Those at either end that still apply are not touched.
pub(super) fn rewrite(file: &str, mut literals: &[Literal], mut new: &str) -> Vec<Splice> {
    while let [first, others @ ..] = literals
        && let Some(rest) = new.strip_prefix(&first.value).filter(|_| !others.is_empty())
    {
        (literals, new) = (others, rest);
    }
    while let [others @ .., last] = literals
        && let Some(rest) = new.strip_suffix(&last.value).filter(|_| !others.is_empty())
    {
        (literals, new) = (others, rest);
    }
    let remove = |pair: &[Literal]| {
        let has_comment = file[pair[0].range.end..pair[1].range.start].contains(['#', '/', '(', ')']);
        match has_comment {
            true => pair[1].replace(file, ""),
            false => Splice { range: pair[0].range.end..pair[1].range.end, text: String::new() },
        }
    };
    literals
        .first()
        .map(|first| first.replace(file, new))
        .into_iter()
        .chain(literals.windows(2).map(remove))
        .collect()
}

pub(super) fn line_end(file: &str) -> &'static str {
    if file.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}

/// Whether a character breaks a line, or cannot be seen in code.
pub(super) fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A literal in double quotes that is valid in JSON, YAML, Python, JavaScript and Go.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(text, "\"", ""))
}

fn escape(text: &str, quote: &str, line_end: &str) -> String {
    let (is_triple, is_template) = (quote.len() == 3, quote == "`");
    let (mut out, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        let next = chars.peek().copied();
        match c {
            '\\' => out += "\\\\",
            // Between triple quotes, only a quote that could be part of the closing ones needs an escape.
            _ if quote.starts_with(c) && (!is_triple || next.is_none_or(|next| next == c)) => {
                out.extend(['\\', c])
            }
            '$' if is_template && next == Some('{') => out += "\\$",
            '\n' if is_triple || is_template => out += line_end,
            '\n' => out += "\\n",
            // A tab that indents a line is written as the code around it has it.
            '\t' if out.trim_end_matches([' ', '\t']).ends_with('\n') => out.push(c),
            '\t' => out += "\\t",
            _ if is_hidden(c) => out += &format!("\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out
}

/// What the escape at the start of `text` stands for, and its length.
fn unescape(text: &str, language: Language) -> Option<(Option<char>, usize)> {
    let hex = |range: Range<usize>| u32::from_str_radix(text.get(range)?, 16).ok();
    let code = |code: Option<u32>, length| Some((Some(char::from_u32(code?)?), length));
    let (is_python, letter) = (language == Language::Python, text[1..].chars().next()?);
    let single = match letter {
        '\n' => return Some((None, 2)),
        '\r' => return Some((None, if text.starts_with("\\\r\n") { 3 } else { 2 })),
        'x' => return code(hex(2..4), 4),
        'U' if is_python => return code(hex(2..10), 10),
        'N' if is_python => return None,
        'u' if text.starts_with("\\u{") => return text.find('}').and_then(|end| code(hex(3..end), end + 1)),
        'u' => {
            let pair =
                || char::decode_utf16([hex(2..6)? as u16, hex(8..12)? as u16]).next()?.ok().map(u32::from);
            return code(hex(2..6), 6).or_else(|| code(pair(), 12));
        }
        '0'..='7' => {
            let digits = text[1..].bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            return code(u32::from_str_radix(&text[1..=digits], 8).ok(), digits + 1);
        }
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        'v' => '\u{b}',
        'a' if is_python => '\u{7}',
        '\\' | '"' | '\'' => letter,
        _ if is_python => return Some((Some('\\'), 1)),
        _ => letter,
    };
    Some((Some(single), 1 + letter.len_utf8()))
}
