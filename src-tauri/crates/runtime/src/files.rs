//! Reading and writing files, with errors that name the file. None of it may happen under the engine's lock.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use atomic_write_file::AtomicWriteFile;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use toolroom_json::{Error, bail, limits};
use toolroom_model::tool::{Answer, Image};

use crate::locked::assert_unlocked;

/// For `map_err`: puts the path before the cause.
pub fn at<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::new(format!("{}: {cause}", path.display()))
}

/// A user's file as text. `-` is standard input.
pub fn read_text(path: &Path) -> Result<String, Error> {
    decode(&read_bytes(path, limits::FILE_BYTES)?).map_err(at(path))
}

/// A file as a tool's answer: an image if it is one, and otherwise text.
pub fn add_to_answer(path: &Path, mut answer: Answer) -> Result<Answer, Error> {
    let bytes = read_bytes(path, limits::RESULT_BYTES)?;
    match as_image(&bytes) {
        Some(image) => answer.images.push(image),
        None => answer = answer.with_text(decode(&bytes).map_err(at(path))?),
    }
    Ok(answer)
}

pub fn read_image(path: &Path) -> Result<Image, Error> {
    let image = as_image(&read_bytes(path, limits::RESULT_BYTES)?);
    image.ok_or("It is not a PNG, JPEG, GIF or WebP image").map_err(at(path))
}

fn as_image(bytes: &[u8]) -> Option<Image> {
    let kind = infer::get(bytes)?.mime_type();
    matches!(kind, "image/png" | "image/jpeg" | "image/gif" | "image/webp")
        .then(|| Image { media_type: kind.to_owned(), data: BASE64_STANDARD.encode(bytes).into() })
}

/// At most `limit` bytes of a user's file. `-` is standard input.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    assert_unlocked();
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).map_err(at(path))?)
    };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(at(path))?;
    limits::check_size("It", bytes.len(), limit).map_err(at(path))?;
    Ok(bytes)
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Error> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        bail!("Line {line} is not {} text. Save the file as UTF-8", encoding.name());
    }
    Ok(text.into_owned())
}

/// Where the path leads once its symbolic links are followed, or the path itself if nothing is there yet.
pub fn real_path(path: &Path) -> PathBuf {
    assert_unlocked();
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// A short name that every path to one place has.
pub(crate) fn path_id(path: &Path) -> String {
    let mut hasher = DefaultHasher::new();
    real_path(path).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// One of our own files. Whatever Toolroom saved it opens again, so the limit on the size of an input does not apply.
pub(crate) fn read_own(path: &Path) -> std::io::Result<Vec<u8>> {
    assert_unlocked();
    std::fs::read(path)
}

/// Replaces the file whole or not at all. A symbolic link keeps pointing at it.
pub(crate) fn replace(path: &Path, text: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Error> {
    assert_unlocked();
    let write = || {
        let mut file = AtomicWriteFile::open(real_path(path))?;
        file.write_all(text.as_ref())?;
        file.commit()
    };
    write().map_err(at(path))
}

pub(crate) fn append(path: &Path, text: &str) -> Result<(), Error> {
    assert_unlocked();
    let write = || {
        let mut file = std::fs::OpenOptions::new().append(true).open(path)?;
        file.write_all(text.as_bytes())?;
        file.sync_data()
    };
    write().map_err(at(path))
}

/// The length and time of change of a file, or nothing if it is missing.
pub type Stamp = Option<(u64, SystemTime)>;

pub fn stamp(path: &Path) -> Stamp {
    assert_unlocked();
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

/// A relative path as every system reads it.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The names of what is in a folder. There are none if it is missing.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    assert_unlocked();
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// Copies the `wanted` files that are directly in `from`.
pub(crate) fn copy_folder(from: &Path, to: &Path, wanted: impl Fn(&str) -> bool) -> Result<(), Error> {
    for name in names_in(from).iter().filter(|name| from.join(name).is_file() && wanted(name)) {
        std::fs::create_dir_all(to).map_err(at(to))?;
        std::fs::copy(from.join(name), to.join(name)).map_err(at(&from.join(name)))?;
    }
    Ok(())
}

/// One of our own JSON files, or the default if there is none yet.
pub(crate) fn read_json<T: serde::de::DeserializeOwned + Default>(path: &Path) -> Result<T, Error> {
    match read_own(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(T::default()),
        bytes => {
            serde_json::from_str(&decode(&bytes.map_err(at(path))?).map_err(at(path))?).map_err(at(path))
        }
    }
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string_pretty(value).map_err(|error| Error::new(error.to_string()))? + "\n")
}

/// A file name made from any text. It cannot leave its folder.
pub fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
    if words.is_empty() { "untitled".to_owned() } else { words.join("-").chars().take(60).collect() }
}
