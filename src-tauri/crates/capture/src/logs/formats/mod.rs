//! The formats of logs. Each yields requests and replies, and has one line in [`FORMATS`].
//!
//! A reader takes what it uses of a record through an [`Account`]. The rest is named in a note, and a record of which
//! nothing is taken is counted there.

mod batch;
mod claude_code;
mod codex;
mod found;
mod generation;
mod har;
mod message_list;
mod messages;
mod requests;
#[cfg(test)]
mod tests;
mod traces;

use std::io::BufRead;

use toolroom_json::{Account, Error, Json, limits, names};

use self::found::Found;
use super::exchange::{Exchange, Notes};
use super::records::{Record, Records};

/// The first that recognises a record is taken.
static FORMATS: [&Format; 9] = [
    &har::FORMAT,
    &traces::spans::FORMAT,
    &traces::langfuse::FORMAT,
    &claude_code::FORMAT,
    &codex::FORMAT,
    &batch::FORMAT,
    &requests::WITH_REPLIES,
    &requests::BARE,
    &message_list::FORMAT,
];

/// One format of log.
pub struct Format {
    /// What a sentence calls it, as in "This is a HAR file".
    pub name: &'static str,
    recognises: fn(&Json) -> bool,
    /// One such object on its own is a request or a reply, which `import` reads with more care.
    needs_several: bool,
    reader: fn() -> Box<dyn LogReader>,
}

trait LogReader {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found);

    /// Whether a record belongs after those before it, though it would not tell the format by itself.
    fn expects(&self, _: &Json) -> bool {
        false
    }

    /// Gives up whatever was waiting for a later record.
    fn finish(&mut self, _: &mut Found) {}
}

impl Format {
    /// The format of the log that `text` starts like. A banner or a line that was cut short may come first.
    pub fn of(text: &mut dyn BufRead) -> Option<&'static Self> {
        const MOST_RECORDS: usize = 2000;
        const MOST_VALUES: usize = 50;
        let mut records = Records::new(text);
        let (mut values, mut has_prose) = (0, false);
        // The format of the only value so far, if that is not enough.
        let mut undecided = None;
        for record in std::iter::from_fn(|| records.read().ok()?).take(MOST_RECORDS) {
            match record {
                // Source code and YAML have values too, but indented.
                Record::Value(value, is_indented) if !(is_indented && has_prose) => {
                    values += 1;
                    let fits = |format: &&Self| records_in(&value).iter().any(format.recognises);
                    match undecided.or_else(|| FORMATS.into_iter().find(fits)) {
                        Some(format) if format.needs_several && values == 1 && value.is_object() => {
                            undecided = Some(format)
                        }
                        None if values < MOST_VALUES => {}
                        format => return format,
                    }
                }
                Record::Fence(_) if values == 0 => return None,
                _ => has_prose = true,
            }
        }
        None
    }

    /// Gives each exchange in `text` to `take`, always in the same order. Records of another format are read as that.
    pub(super) fn read(
        &'static self,
        text: &mut dyn BufRead,
        take: &mut dyn FnMut(Exchange),
    ) -> Result<Notes, Error> {
        let (mut records, mut found) = (Records::new(text), Found::new(take));
        let mut readers = Readers(vec![(self, (self.reader)())]);
        let (mut first_unreadable, mut unreadable) = (None, 0);
        while let Some(record) = records.read()? {
            match record {
                Record::Value(value, _) => {
                    records_in(&value).iter().for_each(|one| readers.read(one, &mut found))
                }
                Record::Unreadable(line) | Record::Fence(line) => {
                    first_unreadable.get_or_insert(line);
                    unreadable += 1;
                }
                Record::TooLong(line) => found.notes.add(format!(
                    "Line {line} is left out, since it is over the limit of {} MiB.",
                    limits::FILE_BYTES >> 20
                )),
            }
        }
        readers.0.iter_mut().for_each(|(_, reader)| reader.finish(&mut found));
        if records.has_blanked {
            found.notes.add("The log holds a provider's key. What is kept has `[key]` in its place.");
        }
        if let Some(line) = first_unreadable {
            let count = names::counted(unreadable, "record");
            found
                .notes
                .add(format!("Left out {count} that could not be read as JSON, starting at line {line}."));
        }
        Ok(found.into_notes())
    }
}

/// A reader for each format that a log has had so far. The last one read the latest record.
struct Readers(Vec<(&'static Format, Box<dyn LogReader>)>);

impl Readers {
    fn read(&mut self, record: &Json, found: &mut Found) {
        let account = Account::of(record);
        if let Some(reader) = self.of(record) {
            reader.read(record, &account, found);
        }
        match record["type"].as_str().filter(|kind| kind.len() <= 40) {
            _ if account.has_read(record) => found.leave_out("", account.rest()),
            Some(kind) => found.skip("record", &format!("of the type `{kind}`")),
            None => found.skip("record", "with neither a request nor its response"),
        }
    }

    fn of(&mut self, record: &Json) -> Option<&mut Box<dyn LogReader>> {
        let (latest, reader) = self.0.last()?;
        if !(latest.recognises)(record) && !reader.expects(record) {
            let format = FORMATS.into_iter().find(|format| (format.recognises)(record))?;
            let known = self.0.iter().position(|(known, _)| std::ptr::eq(*known, format));
            let reader =
                known.map_or_else(|| (format, (format.reader)()), |position| self.0.remove(position));
            self.0.push(reader);
        }
        self.0.last_mut().map(|(_, reader)| reader)
    }
}

/// A list holds records, unless it is the messages of one conversation.
fn records_in(value: &Json) -> &[Json] {
    if message_list::is_list(value) { std::slice::from_ref(value) } else { value.items() }
}
