//! Many checks at once: typed as lines, or from a spreadsheet.

use super::{Check, Expect, Match, Wanted};
use crate::Refusal;
use crate::json::Source;

const PROMPT: [&str; 3] = ["prompt", "question", "input"];
const EXPECT: [&str; 2] = ["expect", "expected"];
const TOOL: [&str; 2] = ["tool", "expected tool"];

/// One on each line that is not blank: the prompt, `=>` and what should happen.
pub(crate) fn from_lines(text: &str) -> Result<Vec<Check>, Refusal> {
    let check = |line: &str| {
        // Either side may hold an arrow of its own.
        let splits = line.rmatch_indices("=>").map(|(at, _)| (line[..at].trim(), line[at + 2..].parse()));
        match splits.min_by_key(|(_, expect)| expect.is_err()) {
            None => refuse!("Write the prompt, then `=>`, then what should happen"),
            Some(("", _)) => refuse!("There is no prompt before `=>`"),
            Some((prompt, expect)) => {
                Ok(Check { prompt: prompt.to_owned(), expect: expect?, ..Check::default() })
            }
        }
    };
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| check(line).map_err(|why| Refusal(format!("Line {number}: {why}")))).collect()
}

fn heading(cell: &str) -> String {
    cell.trim().trim_matches('"').trim().to_lowercase().replace('_', " ")
}

/// CSV, if its heading names a column of prompts. Commas, semicolons or tabs part the cells.
pub(crate) fn from_table(text: &str, notes: &mut Vec<String>) -> Option<Result<Vec<Check>, Refusal>> {
    let text = text.trim_start_matches('\u{feff}');
    let first = text.split(['\n', '\r']).find(|line| !line.trim().is_empty() && !line.starts_with("sep="))?;
    let names_prompts = |delimiter: &u8| {
        first.contains(char::from(*delimiter))
            && first.split(char::from(*delimiter)).any(|cell| PROMPT.contains(&&*heading(cell)))
    };
    let delimiter = b",;\t"
        .iter()
        .copied()
        .find(names_prompts)
        .filter(|_| !first.trim_start().starts_with(['{', '[', '#', '/']) && !first.contains('='))?;
    Some(read(text, delimiter, notes))
}

fn read(text: &str, delimiter: u8, notes: &mut Vec<String>) -> Result<Vec<Check>, Refusal> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut rows: Vec<_> =
        reader.records().collect::<Result<_, _>>().map_err(|error| Refusal(error.to_string()))?;
    rows.retain(|row| !row.as_slice().is_empty() && !row.as_slice().starts_with("sep="));
    let Some((headings, rows)) = rows.split_first() else { return Ok(Vec::new()) };
    let columns = [&PROMPT[..], &EXPECT, &TOOL, &["arguments"], &["name", "id"]]
        .map(|names| headings.iter().position(|cell| names.contains(&&*heading(cell))));
    if columns[1].or(columns[2]).is_none() {
        refuse!("Beside the prompts it needs a column `expect`, or `tool` and perhaps `arguments`");
    }
    let unread = headings
        .iter()
        .enumerate()
        .filter(|(index, cell)| !cell.is_empty() && !columns.contains(&Some(*index)));
    notes.extend(unread.map(|(_, cell)| format!("The column `{cell}` is left out.")));
    let check = |row: &csv::StringRecord| {
        if row.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
            refuse!(
                "It has more cells than the heading. Put a cell that holds `{}` in quotes",
                char::from(delimiter).escape_default()
            );
        }
        let [prompt, expect, tool, arguments, name] =
            columns.map(|column| column.and_then(|index| row.get(index)).unwrap_or_default());
        let expect = match (prompt, expect, tool) {
            ("", ..) => refuse!("It has no prompt"),
            (_, "", "") if columns[1].is_none() => Expect { calls: Some(Vec::new()), ..Expect::default() },
            (_, _, "") => expect.parse()?,
            (_, "", _) => one_call(tool, arguments)?,
            _ => refuse!("It has both `expect` and `tool`. Keep one"),
        };
        Ok(Check { name: name.to_owned(), prompt: prompt.replace("\r\n", "\n"), expect, ..Check::default() })
    };
    rows.iter()
        .zip(2..)
        .map(|(row, number)| check(row).map_err(|why| Refusal(format!("Row {number}: {why}"))))
        .collect()
}

fn one_call(tool: &str, arguments: &str) -> Result<Expect, Refusal> {
    let given = Source::lenient(crate::arguments::or_empty_object(arguments))?.json();
    if !given.is_object() {
        refuse!("The arguments are not a JSON object");
    }
    let arguments =
        given.members().iter().map(|(name, value)| (name.clone(), Match::Equal(value.to_value()))).collect();
    Ok(Expect { calls: Some(vec![Wanted { tool: tool.to_owned(), arguments }]), ..Expect::default() })
}
