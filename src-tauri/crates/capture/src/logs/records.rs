//! Cuts a text into JSON values, holding one at a time. A value is on one line, as in JSON Lines, or is indented
//! over many, as in a HAR or in the output of OpenTelemetry's console exporters. What is not a value costs only its
//! own lines.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{BufRead, Read};

use toolroom_formats::import::printed;
use toolroom_json::{Error, Json, limits, mend_surrogates};
use toolroom_model::secret::Secrets;

pub(super) struct Records<'a> {
    text: &'a mut dyn BufRead,
    /// How many lines have been given out.
    line: usize,
    /// A line that was read too early.
    next: Option<Vec<u8>>,
    /// Lines before it that were taken for the rest of a value which turned out to be cut short.
    swallowed: VecDeque<Vec<u8>>,
    /// Whether a provider's key was found, and blanked.
    pub(super) has_blanked: bool,
}

pub(super) enum Record {
    /// With whether its first line is indented.
    Value(Json, bool),
    /// The line of a Markdown fence.
    Fence(usize),
    /// Anything else, and the line that it starts on.
    Unreadable(usize),
    /// A line that is over the limit.
    TooLong(usize),
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a mut dyn BufRead) -> Self {
        Self { text, line: 0, next: None, swallowed: VecDeque::new(), has_blanked: false }
    }

    pub(super) fn read(&mut self) -> Result<Option<Record>, Error> {
        let (mut bytes, stands_alone) = loop {
            let swallowed = self.swallowed.pop_front();
            let stands_alone = swallowed.is_some();
            let Some(line) = swallowed.map_or_else(|| self.read_line(), |line| Ok(Some(line)))? else {
                return Ok(None);
            };
            self.line += 1;
            if !line.trim_ascii().is_empty() {
                break (line, stands_alone);
            }
        };
        let (first_line, first_length) = (self.line, bytes.len());
        match bytes.trim_ascii_start() {
            _ if first_length > limits::FILE_BYTES => return Ok(Some(Record::TooLong(first_line))),
            [b'{' | b'[', ..] => {}
            [b'`', b'`', b'`', ..] => return Ok(Some(Record::Fence(first_line))),
            _ => return Ok(Some(Record::Unreadable(first_line))),
        }
        if !stands_alone {
            self.add_rest(&mut bytes)?;
        }
        if let Some(value) = self.parse(&bytes) {
            return Ok(Some(Record::Value(value, bytes[0].is_ascii_whitespace())));
        }
        if bytes[first_length..].starts_with(b"{") {
            self.swallowed
                .extend(bytes[first_length..].split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec));
            self.line = first_line;
        }
        Ok(Some(Record::Unreadable(first_line)))
    }

    /// Adds lines until the brackets are closed, or until a line can only be the start of another value.
    fn add_rest(&mut self, bytes: &mut Vec<u8>) -> Result<(), Error> {
        let mut depth = depth_change(bytes);
        while depth > 0
            && let Some(line) = self.read_line()?
        {
            if line.starts_with(b"{") && !matches!(bytes.trim_ascii_end().last(), Some(b'[' | b',' | b':')) {
                self.next = Some(line);
                break;
            }
            self.line += 1;
            depth += depth_change(&line);
            bytes.extend(line);
            limits::check_size("One JSON value", bytes.len(), limits::FILE_BYTES)
                .map_err(|why| why.at(self.line, None))?;
        }
        Ok(())
    }

    fn parse(&mut self, bytes: &[u8]) -> Option<Json> {
        let text = Secrets::OF_RECORDING.blank(std::str::from_utf8(bytes).ok()?);
        self.has_blanked |= matches!(text, Cow::Owned(_));
        let text = mend_surrogates(text.trim_end().trim_end_matches(','));
        Json::parse(&text).ok().or_else(|| printed(&text))
    }

    /// Of a line that is over the limit, only enough is kept to show that.
    fn read_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        if self.next.is_some() {
            return Ok(self.next.take());
        }
        let (mut line, failed) = (Vec::new(), |error: std::io::Error| Error::new(error.to_string()));
        (&mut *self.text).take(limits::FILE_BYTES as u64 + 1).read_until(b'\n', &mut line).map_err(failed)?;
        if line.len() > limits::FILE_BYTES && !line.ends_with(b"\n") {
            self.text.skip_until(b'\n').map_err(failed)?;
        }
        if line.starts_with("\u{feff}".as_bytes()) {
            line.drain(.."\u{feff}".len());
        }
        Ok((!line.is_empty()).then_some(line))
    }
}

/// How many more brackets a line opens than it closes. No string spans two lines, in JSON or as Node prints it.
fn depth_change(line: &[u8]) -> isize {
    let (mut depth, mut quote, mut bytes) = (0, None, line.iter());
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => _ = bytes.next(),
            (b'"' | b'\'' | b'`', None) => quote = Some(byte),
            (b'{' | b'[', None) => depth += 1,
            (b'}' | b']', None) => depth -= 1,
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    depth
}
