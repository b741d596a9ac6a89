//! The source's files, read into one kind of syntax in which names can be followed.

mod builder;
mod document;
mod found;
mod go;
mod javascript;
pub(crate) mod literal;
mod names;
mod paths;
pub(crate) mod print;
mod program;
mod python;
mod scalar;
pub(crate) mod syntax;

pub(crate) use document::json_within;
pub(crate) use found::Found;
pub(crate) use program::Program;

/// The files with these endings are searched.
pub const EXTENSIONS: [&str; 14] =
    ["py", "ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "json", "yaml", "yml", "go", "rs"];
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where tools may be defined.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub files: Vec<SourceFile>,
    /// The paths of the files that are run or read to get the tools. One may be built from a file here.
    pub entries: Vec<String>,
    /// The major version of zod that the code runs with.
    pub zod_version: Option<u32>,
    /// The minor version of the Python 3 that it runs with.
    pub python_version: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    /// From the source's folder, with `/`.
    pub path: String,
    pub text: String,
    encoding: Encoding,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Utf8,
    Utf8WithMark,
    /// It also stands for other encodings of single bytes, since each byte is written back as it was.
    Latin1,
}

impl SourceFile {
    pub fn of(path: String, bytes: Vec<u8>) -> Self {
        let latin1 = |bytes: &[u8]| (bytes.iter().copied().map(char::from).collect(), Encoding::Latin1);
        let (text, encoding) = match String::from_utf8(bytes) {
            Ok(text) if text.starts_with(BYTE_ORDER_MARK) => {
                (text[BYTE_ORDER_MARK.len()..].to_owned(), Encoding::Utf8WithMark)
            }
            Ok(text) if path.ends_with(".py") && python::declares_other_encoding(&text) => {
                latin1(text.as_bytes())
            }
            Ok(text) => (text, Encoding::Utf8),
            Err(other) => latin1(other.as_bytes()),
        };
        Self { path, text, encoding }
    }

    pub fn bytes(&self) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => self.text.clone().into_bytes(),
            Encoding::Utf8WithMark => [BYTE_ORDER_MARK, &self.text].concat().into_bytes(),
            Encoding::Latin1 => self.text.chars().filter_map(|c| u8::try_from(c).ok()).collect(),
        }
    }

    pub(crate) fn with_text(&self, text: String) -> Self {
        Self { path: self.path.clone(), text, encoding: self.encoding }
    }

    /// New code as this file can hold it. Outside UTF-8, only escapes mean the same to every reader.
    pub(crate) fn holding(&self, code: &str) -> String {
        let has_long_escape =
            [".py", ".go", ".yaml", ".yml"].iter().any(|ending| self.path.ends_with(ending));
        let escaped = |c: char| match u32::from(c) {
            _ if c.is_ascii() || self.encoding != Encoding::Latin1 => c.to_string(),
            _ if self.path.ends_with(".rs") => c.escape_unicode().to_string(),
            long @ 0x10000.. if has_long_escape => format!("\\U{long:08x}"),
            _ => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        };
        code.chars().map(escaped).collect()
    }
}
