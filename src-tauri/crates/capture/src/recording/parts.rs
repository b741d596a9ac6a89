//! Bodies as lists of parts, of which each distinct one is stored once. Joining the parts gives every byte back.
//!
//! A part is a message, a tool, a long text, or a list of parts. A long list is cut into shorter ones where its own
//! items say, so two histories that differ at the start or the end share all the lists between.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use toolroom_json::{Error, bail, limits};

/// A shorter value is not cut up, and is no part of its own, unless it is a body's list of messages or tools, or one of
/// those.
const LONG: usize = 256;
/// The same for an event of a stream, of which only the few long ones repeat anything.
const LONG_EVENT: usize = 1024;
/// How far into a body's values it is cut up.
const DEEPEST: usize = 8;
/// The usual length of the shorter lists.
const GROUP: usize = 8;

/// Parts are numbered from 1, in the order of their lines.
pub(crate) type PartId = usize;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Part {
    /// A value as it was written.
    Json(Box<RawValue>),
    Joined(Vec<Piece>),
    /// What is not UTF-8.
    Base64(String),
}

#[derive(Clone, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Piece {
    Part(PartId),
    Text(String),
}

/// Cuts bodies into parts. It remembers only a hash of each.
#[derive(Default)]
pub(super) struct Splitter {
    hasher: RandomState,
    /// By the hash and the length of a part's text, or of its list.
    known: HashMap<(u64, usize), PartId>,
    count: usize,
    /// The parts that are new, for the caller to take.
    pub(super) fresh: Vec<Part>,
}

impl Splitter {
    pub(super) fn add(&mut self, body: &[u8]) -> PartId {
        match std::str::from_utf8(body) {
            Ok(text) if matches!(body.first(), Some(b'{' | b'[')) && value_end(body, 0) == body.len() => {
                self.value(text, 0)
            }
            Ok(text) => {
                self.once(text, text.len(), |own| own.cut(text, 0, 0, |value| value.len() >= LONG_EVENT))
            }
            Err(_) => self.once(body, body.len(), |_| Part::Base64(BASE64_STANDARD.encode(body))),
        }
    }

    fn once(&mut self, content: impl Hash, length: usize, make: impl FnOnce(&mut Self) -> Part) -> PartId {
        let key = (self.hasher.hash_one(content), length);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let part = make(self);
        self.fresh.push(part);
        self.count += 1;
        self.known.insert(key, self.count);
        self.count
    }

    fn value(&mut self, text: &str, depth: usize) -> PartId {
        self.once(text, text.len(), |own| {
            let is_bodys_list =
                |value: &str, depth: usize| depth == 1 && value.starts_with('[') && value.contains('{');
            let is_short = text.len() < LONG && depth > 0 && !is_bodys_list(text, depth);
            if is_short || depth == DEEPEST || text.starts_with('"') {
                return whole(text);
            }
            let is_item = |value: &str| text.starts_with('[') && value.starts_with('{');
            own.cut(text, 1, depth + 1, |value| {
                value.len() >= LONG || is_item(value) || is_bodys_list(value, depth + 1)
            })
        })
    }

    /// Makes a part of each value after `from` that `is_part` picks.
    fn cut(&mut self, text: &str, from: usize, depth: usize, is_part: impl Fn(&str) -> bool) -> Part {
        let (bytes, mut pieces, mut taken, mut at) = (text.as_bytes(), Vec::new(), 0, from);
        while let Some(start) = (at..bytes.len()).find(|&at| matches!(bytes[at], b'"' | b'{' | b'[')) {
            at = value_end(bytes, start);
            if is_part(&text[start..at]) {
                pieces.extend([
                    Piece::Text(text[taken..start].to_owned()),
                    Piece::Part(self.value(&text[start..at], depth)),
                ]);
                taken = at;
            }
        }
        if pieces.is_empty() {
            return whole(text);
        }
        pieces.push(Piece::Text(text[taken..].to_owned()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        while pieces.len() > 2 * GROUP {
            pieces = self.grouped(pieces);
        }
        Part::Joined(pieces)
    }

    fn grouped(&mut self, pieces: Vec<Piece>) -> Vec<Piece> {
        // Multiplying by 2⁶⁴ over the golden ratio spreads consecutive numbers evenly.
        let ends_a_group = |piece: &Piece| matches!(piece, Piece::Part(id) if (*id as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) < u64::MAX / GROUP as u64);
        let (mut groups, mut group) = (Vec::new(), Vec::new());
        for piece in pieces {
            let is_last = ends_a_group(&piece) && !group.is_empty() || group.len() == 8 * GROUP;
            group.push(piece);
            if is_last {
                groups.push(self.group(std::mem::take(&mut group)));
            }
        }
        groups.extend((!group.is_empty()).then(|| self.group(group)));
        groups
    }

    fn group(&mut self, pieces: Vec<Piece>) -> Piece {
        Piece::Part(self.once(&pieces, pieces.len(), |_| Part::Joined(pieces.clone())))
    }
}

fn whole(text: &str) -> Part {
    let value = serde_json::from_str::<&RawValue>(text).ok();
    match value.filter(|value| value.get().len() == text.len() && !text.contains(['\n', '\r'])) {
        Some(value) => Part::Json(value.to_owned()),
        None => Part::Joined(vec![Piece::Text(text.to_owned())]),
    }
}

/// Where the string, object or array at `start` ends. One that never does ends with the text.
fn value_end(bytes: &[u8], start: usize) -> usize {
    let (mut at, mut depth, mut in_string) = (start, 0usize, false);
    while at < bytes.len() {
        match (bytes[at], in_string) {
            (b'\\', true) => at += 1,
            (b'"', _) => in_string = !in_string,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
        if depth == 0 && !in_string {
            break;
        }
    }
    at.min(bytes.len())
}

/// The parts of one recording.
#[derive(Default)]
pub(super) struct Parts(Vec<(Stored, usize)>);

/// Each is kept with the work that it takes to join it.
enum Stored {
    Bytes(Vec<u8>),
    Joined(Vec<Piece>),
}

impl Parts {
    pub(super) fn add(&mut self, part: Part) -> Result<(), Error> {
        let stored = match part {
            Part::Json(value) => Stored::Bytes(value.get().into()),
            Part::Joined(pieces) => Stored::Joined(pieces),
            Part::Base64(text) => {
                Stored::Bytes(BASE64_STANDARD.decode(text).map_err(|_| Error::new("A part is not Base64"))?)
            }
        };
        let size_of = |piece: &Piece| match piece {
            Piece::Part(id) => self.size(*id),
            Piece::Text(text) => Ok(text.len() + 1),
        };
        let size = match &stored {
            Stored::Bytes(bytes) => bytes.len(),
            Stored::Joined(pieces) => pieces
                .iter()
                .try_fold(0usize, |sum, piece| size_of(piece).map(|size| sum.saturating_add(size)))?,
        };
        // A few lines could otherwise stand for more than any memory holds.
        limits::check_size("A body", size, 4 * limits::REPLY_BYTES)?;
        self.0.push((stored, size + 1));
        Ok(())
    }

    /// It fails unless the part is there.
    pub(super) fn size(&self, id: PartId) -> Result<usize, Error> {
        match id.checked_sub(1).and_then(|index| self.0.get(index)) {
            Some((_, size)) => Ok(*size),
            None => bail!("There is no part {id} before this line"),
        }
    }

    pub(super) fn bytes(&self, id: PartId) -> Vec<u8> {
        let (whole, mut out) = ([Piece::Part(id)], Vec::new());
        let mut open = vec![whole.iter()];
        while let Some(pieces) = open.last_mut() {
            match pieces.next() {
                Some(Piece::Text(text)) => out.extend_from_slice(text.as_bytes()),
                Some(Piece::Part(id)) => match &self.0[id - 1].0 {
                    Stored::Bytes(bytes) => out.extend_from_slice(bytes),
                    Stored::Joined(pieces) => open.push(pieces.iter()),
                },
                None => drop(open.pop()),
            }
        }
        out
    }
}
