//! Many checks at once: typed as lines, or from a spreadsheet.

use toolroom_json::{Error, JsonText, bail};

use super::{Check, Expect, ExpectedCall, Match};

const PROMPT: [&str; 3] = ["prompt", "question", "input"];
const EXPECT: [&str; 2] = ["expect", "expected"];
const TOOL: [&str; 2] = ["tool", "expected tool"];
/// How far down a heading is looked for, past a title and the like.
const LINES_ABOVE: usize = 20;

/// One on each line that is not blank: the prompt, `=>` and what should happen.
pub fn from_lines(text: &str) -> Result<Vec<Check>, Error> {
    let check = |line: &str| {
        // Either side may hold an arrow of its own.
        let splits = line.rmatch_indices("=>").map(|(at, _)| (line[..at].trim(), line[at + 2..].parse()));
        match splits.min_by_key(|(_, expect)| expect.is_err()) {
            None => bail!("Write the prompt, then `=>`, then what should happen"),
            Some(("", _)) => bail!("There is no prompt before `=>`"),
            Some((prompt, expect)) => {
                Ok(Check { prompt: prompt.to_owned(), expect: expect?, ..Check::default() })
            }
        }
    };
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| check(line).map_err(|why| why.within(format!("Line {number}")))).collect()
}

fn heading(cell: &str) -> String {
    cell.trim().trim_matches('"').trim().to_lowercase().replace('_', " ")
}

/// What parts the cells, if this line is a heading with a column from each of the lists.
fn delimiter(line: &str, columns: &[&[&str]]) -> Option<u8> {
    let names =
        |delimiter: char, names: &[&str]| line.split(delimiter).any(|cell| names.contains(&&*heading(cell)));
    let fits =
        |delimiter: char| line.contains(delimiter) && columns.iter().all(|column| names(delimiter, column));
    b",;\t".iter().copied().find(|&delimiter| fits(delimiter.into()))
}

/// CSV, if a heading near its top names a column of prompts. Commas, semicolons or tabs part the cells.
pub fn from_table(text: &str, notes: &mut Vec<String>) -> Option<Result<Vec<Check>, Error>> {
    let text = text.trim_start_matches('\u{feff}');
    let (mut above, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']).take(2 * LINES_ABOVE) {
        let words = line.trim();
        if words.starts_with(['{', '[']) || words.ends_with(['{', '[']) {
            return None;
        }
        // Further down, more is asked of a heading, so that no line of YAML or prose passes for one.
        let found = match above.is_empty() {
            _ if words.starts_with(['#', '/']) || words.contains('=') => None,
            true => delimiter(line, &[&PROMPT]),
            false if line.starts_with(' ') => None,
            false => delimiter(line, &[&PROMPT, &[EXPECT, TOOL].concat()]),
        };
        if let Some(delimiter) = found {
            let mut table = &text[start..];
            if above.pop_if(|line: &mut &str| line.starts_with("```")).is_some() {
                table = table.split("\n```").next().unwrap_or(table);
            }
            if !above.is_empty() || !text[start + table.len()..].trim().trim_matches('`').is_empty() {
                notes.push("The text around the table is left out.".to_owned());
            }
            return Some(read(table, text[..start].lines().count() + 1, delimiter, notes));
        }
        start += line.len();
        above.extend(Some(words).filter(|words| !words.is_empty() && !words.starts_with("sep=")));
    }
    None
}

/// The heading is the row `first` of the file.
fn read(text: &str, first: usize, delimiter: u8, notes: &mut Vec<String>) -> Result<Vec<Check>, Error> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let rows: Vec<_> =
        reader.records().collect::<Result<_, _>>().map_err(|error| Error::new(error.to_string()))?;
    let rows: Vec<_> = rows.iter().zip(first..).filter(|(row, _)| !row.as_slice().is_empty()).collect();
    let Some(((headings, _), rows)) = rows.split_first().filter(|(_, rows)| !rows.is_empty()) else {
        bail!("There are no checks under its heading");
    };
    let columns = [&PROMPT[..], &EXPECT, &TOOL, &["arguments"], &["name", "id"]]
        .map(|names| headings.iter().position(|cell| names.contains(&&*heading(cell))));
    if columns[1].or(columns[2]).is_none() {
        bail!("Beside the prompts it needs a column `expect`, or `tool` and perhaps `arguments`");
    }
    let unread = headings
        .iter()
        .enumerate()
        .filter(|(index, cell)| !cell.is_empty() && !columns.contains(&Some(*index)));
    notes.extend(unread.map(|(_, cell)| format!("The column `{cell}` is left out.")));
    let check = |row: &csv::StringRecord| {
        if row.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
            bail!(
                "It has more cells than the heading. Put a cell that holds `{}` in quotes",
                char::from(delimiter).escape_default()
            );
        }
        let [prompt, expect, tool, arguments, name] =
            columns.map(|column| column.and_then(|index| row.get(index)).unwrap_or_default());
        let expect = match (prompt, expect, tool) {
            ("", ..) => bail!("It has no prompt"),
            (_, "", "") if columns[1].is_none() => Expect { calls: Some(Vec::new()), ..Expect::default() },
            (_, _, "") => expect.parse()?,
            (_, "", _) => one_call(tool, arguments)?,
            _ => bail!("It has both `expect` and `tool`. Keep one"),
        };
        Ok(Check { name: name.to_owned(), prompt: prompt.replace("\r\n", "\n"), expect, ..Check::default() })
    };
    rows.iter().map(|(row, number)| check(row).map_err(|why| why.within(format!("Row {number}")))).collect()
}

fn one_call(tool: &str, arguments: &str) -> Result<Expect, Error> {
    let given = JsonText::lenient(toolroom_schema::arguments::or_empty_object(arguments))?.json();
    if !given.is_object() {
        bail!("The arguments are not a JSON object");
    }
    let arguments =
        given.members().iter().map(|(name, value)| (name.clone(), Match::Equal(value.to_value()))).collect();
    Ok(Expect { calls: Some(vec![ExpectedCall { tool: tool.to_owned(), arguments }]), ..Expect::default() })
}
