//! The formats of logs. Each is one file, which yields requests and replies, and one line in [`FORMATS`].

mod batch;
mod claude_code;
mod codex;
mod genai;
mod har;
mod langfuse;
mod message_list;
mod openinference;
mod requests;
mod spans;
mod vercel;

use std::io::BufRead;

use toolroom_json::{Error, Json, names};

use super::exchange::{Exchange, Notes};
use super::records::{Record, Records};

/// The first that recognises a record is taken.
static FORMATS: [&Format; 9] = [
    &har::FORMAT,
    &spans::FORMAT,
    &langfuse::FORMAT,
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
    fn read(&mut self, record: &Json, found: &mut Found);

    /// Gives up whatever was waiting for a later record.
    fn finish(&mut self, _: &mut Found) {}
}

/// Where a reader puts what it finds.
struct Found<'a> {
    take: &'a mut dyn FnMut(Exchange),
    notes: Notes,
}

impl Found<'_> {
    fn add(&mut self, exchange: Exchange) {
        (self.take)(exchange);
    }
}

impl Format {
    /// The format of the log that `text` starts like. A text that does not start with JSON is no log.
    pub fn of(text: &mut dyn BufRead) -> Option<&'static Self> {
        const LOOKED_AT: usize = 50;
        let mut records = Records::new(text);
        let Record::Value(first) = records.read().ok()?? else { return None };
        let later = std::iter::from_fn(|| records.read().ok()?).take(LOOKED_AT);
        let mut rest = later
            .filter_map(|record| if let Record::Value(value) = record { Some(value) } else { None })
            .peekable();
        let is_alone = first.is_object() && rest.peek().is_none();
        std::iter::once(first).chain(rest).find_map(|value| {
            let fits = |format: &&Self| {
                !(is_alone && format.needs_several) && records_in(&value).iter().any(format.recognises)
            };
            FORMATS.into_iter().find(fits)
        })
    }

    /// Gives each exchange in `text` to `take`, always in the same order.
    pub(super) fn read(
        &self,
        text: &mut dyn BufRead,
        take: &mut dyn FnMut(Exchange),
    ) -> Result<Notes, Error> {
        let (mut records, mut reader) = (Records::new(text), (self.reader)());
        let mut found = Found { take, notes: Notes::default() };
        let (mut first_unreadable, mut unreadable) = (None, 0);
        while let Some(record) = records.read()? {
            match record {
                Record::Value(value) => {
                    records_in(&value).iter().for_each(|one| reader.read(one, &mut found))
                }
                Record::Unreadable(line) => {
                    first_unreadable.get_or_insert(line);
                    unreadable += 1;
                }
            }
        }
        reader.finish(&mut found);
        if records.has_blanked {
            found.notes.add("The log holds a provider's key. What is kept has `[key]` in its place.");
        }
        if let Some(line) = first_unreadable {
            let count = names::counted(unreadable, "record");
            found
                .notes
                .add(format!("Left out {count} that could not be read as JSON, starting at line {line}."));
        }
        Ok(found.notes)
    }
}

/// A list holds records, unless it is the messages of one conversation.
fn records_in(value: &Json) -> &[Json] {
    if message_list::is_list(value) { std::slice::from_ref(value) } else { value.items() }
}
