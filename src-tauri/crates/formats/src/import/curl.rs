//! The body of a curl command. Nothing is run, and neither its address nor its key is kept.

use toolroom_json::{Error, bail};

use super::text::{self, Document};

const DATA: [&str; 6] = ["-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json"];

pub(super) fn read(command: &str, notes: &mut Vec<String>) -> Result<Document, Error> {
    let command = command.replace("\r\n", "\n");
    let (line, document) = here_document(&command).unwrap_or((&command, ""));
    let Some(words) = shlex::split(line) else { bail!("The curl command has a quote that is never closed") };
    let after_flag =
        words.windows(2).find(|pair| DATA.contains(&pair[0].as_str())).map(|pair| pair[1].as_str());
    let joined = || {
        words
            .iter()
            .find_map(|word| word.split_once('=').filter(|(flag, _)| DATA.contains(flag)))
            .map(|(_, body)| body)
    };
    let body = match after_flag.or_else(joined) {
        Some("@-") if !document.is_empty() => document,
        Some(file) if file.starts_with('@') => {
            bail!("The curl command takes its body from `{}`. Import that instead", &file[1..])
        }
        Some(body) => body,
        None => bail!("The curl command has no body: it needs `-d` or `--data`"),
    };
    let mut read = text::json(body, notes).map_err(|why| why.within("In the body of the curl command"))?;
    let url = words.iter().find(|word| word.contains("://") && *word != body);
    (read.dialect, read.model) = url.map(|url| toolroom_dialect::dialect_of_url(url)).unwrap_or_default();
    notes.push(
        "The address and headers of the curl command are left out: they belong in a connection.".to_owned(),
    );
    Ok(read)
}

/// The command before `<<WORD`, and the lines up to the one that is only that word.
fn here_document(command: &str) -> Option<(&str, &str)> {
    let (line, rest) = command.split_once("<<").filter(|(line, _)| line.contains("@-"))?;
    let (word, rest) = rest.split_once('\n')?;
    let end = format!("\n{}", word.trim_matches(['-', ' ', '\'', '"']));
    Some((line, rest.rsplit_once(&end).map_or(rest, |(document, _)| document)))
}
