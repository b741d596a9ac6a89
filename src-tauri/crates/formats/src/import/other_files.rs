//! Says what a file seems to be when it holds no tools. It names keys, and never a value, which may be a secret.

use toolroom_json::{Error, Json, bail, names};

/// Files that are easily taken for tools, each with keys that it has all of.
const KNOWN: [(&[&str], &str); 10] = [
    (&["name", "lockfileVersion"], "a package's lock file"),
    (&["name", "version", "dependencies"], "a package's manifest"),
    (&["name", "devDependencies"], "a package's manifest"),
    (&["name", "scripts"], "a package's manifest"),
    (&["name", "version", "main"], "a package's manifest"),
    (&["compilerOptions"], "a TypeScript config"),
    (&["jobs", "on"], "a CI workflow"),
    (&["cells", "nbformat"], "a notebook"),
    (&["info", "item"], "a Postman collection. Convert it to OpenAPI first"),
    (&["private_key", "client_email"], "a file of credentials"),
];

pub(super) fn refuse_if_known(document: &Json) -> Result<(), Error> {
    match KNOWN.iter().find(|(keys, _)| keys.iter().all(|key| document.has(key))) {
        Some((_, what)) => bail!("This is not a tool: it seems to be {what}"),
        None => Ok(()),
    }
}

/// The refusal for a value that has the shape of no tool.
pub(super) fn not_a_tool(value: &Json) -> Error {
    let keys: Vec<_> = value.members().iter().map(|(key, _)| key).collect();
    let what = match value {
        _ if value.has("error") => "an error from an API".to_owned(),
        Json::Object(_) => format!("other data, with {}", names::listed(&keys)),
        Json::String(_) => "plain text".to_owned(),
        _ => "a plain value".to_owned(),
    };
    Error::new(format!(
        "This is not a tool: it seems to be {what}. A tool is an object with a `name`, and `input_schema`, \
         `parameters` or `inputSchema`"
    ))
}

/// The refusal for a text that nothing could read, if it is a table whose rows are all as wide as its first.
pub(super) fn table_without_prompts(text: &str) -> Option<Error> {
    let is_table = |delimiter: u8| {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text.as_bytes());
        let is_heading = |cell: &str| !cell.contains([':', '{', '[', '=', '(']);
        reader.headers().is_ok_and(|headings| headings.len() > 1 && headings.iter().all(is_heading))
            && reader.records().take(20).collect::<Result<Vec<_>, _>>().is_ok_and(|rows| !rows.is_empty())
    };
    b",;\t".iter().copied().any(is_table).then(|| {
        Error::new("This seems to be CSV, but no column is headed `prompt`. Checks need that, and `expect` or `tool`")
    })
}
