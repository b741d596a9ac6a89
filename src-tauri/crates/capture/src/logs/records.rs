//! Cuts a text into JSON values, holding one at a time. A value is on one line, as in JSON Lines, or is indented
//! over many, as in a HAR or in the output of OpenTelemetry's console exporter.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use toolroom_json::{Error, Json, limits};
use toolroom_model::secret::Secrets;

pub(super) struct Records<'a> {
    text: &'a mut dyn BufRead,
    /// How many lines have been read.
    line: usize,
    /// The first value took one line, so a line that was cut short cannot swallow those after it.
    is_json_lines: Option<bool>,
    /// Whether a provider's key was found, and blanked.
    pub(super) has_blanked: bool,
}

pub(super) enum Record {
    Value(Json),
    /// Something that is not JSON, and the line that it starts on.
    Unreadable(usize),
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a mut dyn BufRead) -> Self {
        Self { text, line: 0, is_json_lines: None, has_blanked: false }
    }

    pub(super) fn read(&mut self) -> Result<Option<Record>, Error> {
        let mut bytes = Vec::new();
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            if !self.add_line(&mut bytes)? {
                return Ok(None);
            }
            if bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(.."\u{feff}".len());
            }
        }
        let first_line = self.line;
        if !matches!(bytes.trim_ascii_start().first(), Some(b'{' | b'[')) {
            return Ok(Some(Record::Unreadable(first_line)));
        }
        let mut depth = if self.is_json_lines == Some(true) { 0 } else { depth_change(&bytes) };
        self.is_json_lines.get_or_insert(depth <= 0);
        while depth > 0 {
            let start = bytes.len();
            if !self.add_line(&mut bytes)? {
                break;
            }
            depth += depth_change(&bytes[start..]);
        }
        let text = std::str::from_utf8(&bytes).ok().map(|text| Secrets::OF_RECORDING.blank(text));
        self.has_blanked |= matches!(text, Some(Cow::Owned(_)));
        let value = text.and_then(|text| Json::parse(&text).ok());
        Ok(Some(value.map_or(Record::Unreadable(first_line), Record::Value)))
    }

    /// Says whether there was another line.
    fn add_line(&mut self, bytes: &mut Vec<u8>) -> Result<bool, Error> {
        let room = limits::FILE_BYTES + 1 - bytes.len();
        let read = (&mut *self.text).take(room as u64).read_until(b'\n', bytes);
        let read = read.map_err(|error| Error::new(error.to_string()))?;
        self.line += 1;
        limits::check_size("One JSON value", bytes.len(), limits::FILE_BYTES)
            .map_err(|why| why.at(self.line, None))?;
        Ok(read > 0)
    }
}

/// How many more brackets a line opens than it closes. No string in JSON spans two lines.
fn depth_change(line: &[u8]) -> isize {
    let (mut depth, mut is_in_string, mut bytes) = (0, false, line.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'{' | b'[' if !is_in_string => depth += 1,
            b'}' | b']' if !is_in_string => depth -= 1,
            _ => {}
        }
    }
    depth
}
