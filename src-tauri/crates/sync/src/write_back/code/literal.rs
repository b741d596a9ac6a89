//! String literals in code: what they say, and how to make them say something else.

use std::ops::Range;

use toolroom_json::splice::Splices;

use super::syntax::Language;

/// One literal, or the part of a template between two holes.
#[derive(Clone)]
pub(crate) struct Literal {
    /// With its prefix and its quotes, unless it is a part.
    pub(crate) range: Range<usize>,
    pub(crate) value: String,
    /// Where each byte of the value stands in the file, and last where the value ends.
    offsets: Vec<usize>,
    quote: &'static str,
    is_raw: bool,
    /// It is Python's f-string, which doubles its braces.
    is_formatted: bool,
    is_part: bool,
}

impl Literal {
    /// The parts of a string around its `holes`. There are none for bytes, or for an escape that only a run can read.
    pub(crate) fn read(
        file: &str,
        range: Range<usize>,
        holes: &[Range<usize>],
        language: Language,
    ) -> Option<Vec<Self>> {
        let whole = &file[range.clone()];
        let (prefix, quoted) = whole.split_at(whole.find(['"', '\'', '`'])?);
        let triples: &[_] = if language == Language::Python { &["\"\"\"", "'''"] } else { &[] };
        let quote = *triples.iter().chain(&["\"", "'", "`"]).find(|quote| quoted.starts_with(**quote))?;
        quoted.strip_prefix(quote)?.strip_suffix(quote).filter(|_| !prefix.contains(['b', 'B', 't', 'T']))?;
        let empty = Self {
            range: range.clone(),
            value: String::new(),
            offsets: Vec::new(),
            quote,
            is_raw: prefix.contains(['r', 'R']) || language == Language::Go && quote == "`",
            is_formatted: prefix.contains(['f', 'F']),
            is_part: !holes.is_empty(),
        };
        let starts =
            [range.start + prefix.len() + quote.len()].into_iter().chain(holes.iter().map(|hole| hole.end));
        let ends = holes.iter().map(|hole| hole.start).chain([range.end - quote.len()]);
        starts.zip(ends).map(|(start, end)| empty.clone().filled(file, start..end, language)).collect()
    }

    fn filled(mut self, file: &str, inside: Range<usize>, language: Language) -> Option<Self> {
        let mut rest = file.get(inside.clone())?;
        while let Some(first) = rest.chars().next() {
            let (read, length) = match first {
                '\\' if !self.is_raw => unescape(rest, language)?,
                '\r' => (Some('\n'), if rest.starts_with("\r\n") { 2 } else { 1 }),
                '{' | '}' if self.is_formatted => (Some(first), 2),
                _ => (Some(first), first.len_utf8()),
            };
            self.value.extend(read);
            self.offsets.resize(self.value.len(), inside.end - rest.len());
            rest = rest.get(length..)?;
        }
        self.offsets.push(inside.end);
        Some(if self.is_part { Self { range: inside, ..self } } else { self })
    }

    /// Its quote, if that is one in which new strings of its file can be written.
    pub(super) fn plain_quote(&self) -> Option<&'static str> {
        Some(self.quote).filter(|quote| ["'", "\""].contains(quote))
    }

    /// The bytes of its value, if it is a raw string.
    pub(crate) fn raw_bytes(&self) -> Option<Range<usize>> {
        Some(*self.offsets.first().filter(|_| self.is_raw)?..*self.offsets.last()?)
    }

    /// Whether it can have line ends that are not escapes.
    pub(crate) fn spans_lines(&self) -> bool {
        self.plain_quote().is_none()
    }

    /// Replaces a part of the value. A raw string cannot hold every text.
    pub(crate) fn replace_part(&self, file: &str, part: Range<usize>, new: &str) -> Option<Splices> {
        let is_plain = |c: char| !is_hidden(c) || matches!(c, '\n' | '\t') && self.spans_lines();
        let mut text = match self.is_raw {
            false => escape(new, self.quote, line_end(file)),
            true if !new.chars().all(is_plain) => return None,
            // Go has no escape for the quote of a raw string, so its code joins one in.
            true if self.quote == "`" => new.replace('`', "` + \"`\" + `").replace('\n', line_end(file)),
            true if new.contains(self.quote) || new.ends_with(['\\', '"', '\'']) => return None,
            true => new.replace('\n', line_end(file)),
        };
        if self.is_formatted {
            text = text.replace('{', "{{").replace('}', "}}");
        }
        Some(Splices::one(self.offsets[part.start]..self.offsets[part.end], text))
    }

    fn replace(&self, file: &str, new: &str) -> Option<Splices> {
        let quote = if self.quote == "`" { "\"" } else { self.quote };
        let with_escapes =
            || Splices::one(self.range.clone(), [quote, &escape(new, quote, line_end(file)), quote].concat());
        self.replace_part(file, 0..self.value.len(), new).or_else(|| (!self.is_part).then(with_escapes))
    }
}

pub(crate) fn joined(literals: &[&Literal]) -> String {
    literals.iter().map(|literal| literal.value.as_str()).collect()
}

/// Makes joined literals say `new`. Those at either end that still apply are not touched.
pub(crate) fn rewrite(file: &str, mut literals: &[&Literal], mut new: &str) -> Option<Splices> {
    if joined(literals) == new {
        return Some(Splices::default());
    }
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
    let mut splices = literals.first()?.replace(file, new)?;
    for (before, literal) in literals.iter().zip(&literals[1..]) {
        let has_comment = file[before.range.end..literal.range.start].contains(['#', '/', '(', ')']);
        match has_comment || before.is_part || literal.is_part {
            true => splices.0.extend(literal.replace(file, "")?.0),
            false => splices.replace(before.range.end..literal.range.end, String::new()),
        }
    }
    Some(splices)
}

pub(crate) fn line_end(file: &str) -> &'static str {
    if file.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}

/// Whether a character breaks a line, or cannot be seen in code.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A literal in double quotes that is valid in JSON, YAML, Python, JavaScript and Go.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(text, "\"", ""))
}

pub(super) fn escape(text: &str, quote: &str, line_end: &str) -> String {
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
        'U' if language != Language::JavaScript => return code(hex(2..10), 10),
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
        'a' if language != Language::JavaScript => '\u{7}',
        '\\' | '"' | '\'' => letter,
        _ if is_python => return Some((Some('\\'), 1)),
        _ => letter,
    };
    Some((Some(single), 1 + letter.len_utf8()))
}
