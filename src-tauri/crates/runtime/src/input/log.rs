//! An agent's log as a source of conversations. A file is never held whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use toolroom_capture::logs::{Destination, Format, Listing, Taken};
use toolroom_json::Error;

use crate::files;
use crate::recording::PRIVACY;
use crate::store::recordings;

/// One or more files or pasted texts, read as if they were joined.
#[derive(Clone)]
pub struct Log {
    format: &'static Format,
    parts: Vec<Part>,
    /// Reading stops once this is gone.
    wanted: Option<Weak<()>>,
}

#[derive(Clone)]
enum Part {
    /// An agent may still be writing to it, so each reading stops at the length that it had at first.
    File {
        path: PathBuf,
        length: u64,
    },
    Text(Arc<[u8]>),
}

impl Log {
    /// A pipe is never taken for one, since it could not be read twice.
    pub(super) fn in_file(path: &Path) -> Option<Self> {
        let length = path.metadata().ok().filter(|about| about.is_file())?.len();
        Self::of(Part::File { path: path.to_owned(), length })
    }

    pub(super) fn in_text(text: &str) -> Option<Self> {
        Self::of(Part::Text(text.as_bytes().into()))
    }

    fn of(part: Part) -> Option<Self> {
        let format = Format::of(&mut BufReader::new(part.open().ok()?))?;
        Some(Self { format, parts: vec![part], wanted: None })
    }

    pub fn format_name(&self) -> &'static str {
        self.format.name
    }

    /// The two as one log, which is named after the format of the first.
    pub(super) fn followed_by(mut self, later: Self) -> Self {
        self.parts.extend(later.parts);
        self
    }

    /// A copy whose reading fails as soon as `wanted` has been dropped.
    pub fn only_while(&self, wanted: &Arc<()>) -> Self {
        Self { wanted: Some(Arc::downgrade(wanted)), ..self.clone() }
    }

    pub fn list(&self) -> Result<Listing, Error> {
        Listing::of(self.format, &mut self.open()?)
    }

    /// `picked` has the numbers of conversations in `listing`. Those that the project in `folder` has are left out.
    pub fn take(&self, listing: &Listing, picked: &[usize], folder: &Path) -> Result<Taken, Error> {
        let ((id, header), known) = (recordings::begin(), recordings::fingerprints(folder));
        let is_first = !recordings::exist(folder);
        let mut taken = listing.take(&mut self.open()?, picked, Destination { id, header, known })?;
        taken.imported.notes.extend(is_first.then(|| PRIVACY.to_owned()));
        Ok(taken)
    }

    fn open(&self) -> Result<impl BufRead, Error> {
        let mut joined: Box<dyn Read> = Box::new(io::empty());
        for part in &self.parts {
            joined = Box::new(joined.chain(part.open()?).chain(&b"\n"[..]));
        }
        Ok(BufReader::with_capacity(1 << 16, Stoppable { joined, wanted: self.wanted.clone() }))
    }
}

impl Part {
    fn open(&self) -> Result<Box<dyn Read>, Error> {
        Ok(match self {
            Self::File { path, length } => Box::new(File::open(path).map_err(files::at(path))?.take(*length)),
            Self::Text(bytes) => Box::new(io::Cursor::new(bytes.clone())),
        })
    }
}

struct Stoppable {
    joined: Box<dyn Read>,
    wanted: Option<Weak<()>>,
}

impl Read for Stoppable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.wanted.as_ref().is_some_and(|wanted| wanted.strong_count() == 0) {
            return Err(io::Error::other("The reading was stopped"));
        }
        self.joined.read(buffer)
    }
}
