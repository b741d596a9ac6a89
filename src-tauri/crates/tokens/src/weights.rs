//! What a text costs in a vocabulary that is not ours to ship.
//!
//! The text is cut into o200k's tokens. Each costs what it would alone in the other vocabulary, corrected by the traits
//! of its place in the text. So a trait that was never taught only lacks its correction.
//!
//! `./x fit` writes each file of weights: four bits for the size of every o200k token, the lower bits first, and then
//! each trait's key and weight as a little-endian `u32` and `f32`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::bpe::O200K;

pub(crate) struct Weights {
    sizes: &'static [u8],
    by_trait: FxHashMap<u32, f32>,
}

/// A whole token of o200k, or a character that o200k cuts into bytes.
pub(crate) struct Unit {
    pub(crate) range: Range<usize>,
    token: Option<u32>,
}

/// Something that changes the cost of a unit.
#[derive(Clone, Copy)]
pub(crate) enum Trait {
    Token(u32),
    /// Claude marks the end of a run of signs only before a space, and some runs have a token with that mark.
    SignsBeforeSpace(u32),
    CutCharacter(Class),
    CutIntoBytes(u32),
    /// Where it meets the unit before, since another vocabulary may join the two.
    Seam(Seam),
    BroadSeam(Seam),
    EndsText(Class),
    WordPartOfSize(WordPart, u32),
    WordPartOfLength(WordPart, u32),
    /// A token's number is its rank, so this is the number of its binary digits.
    WordPartOfRarity(WordPart, u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Seam {
    before: Class,
    has_space: bool,
    after: Class,
}

/// A unit that ends in a letter, and on which sides its word goes on.
#[derive(Clone, Copy)]
pub(crate) struct WordPart {
    script: Class,
    continues: bool,
    is_continued: bool,
}

/// Characters that tokenizers treat alike, in twelve bits. Each ASCII sign has a class of its own, and each block of
/// 128 other characters has one for its letters and one for the rest.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Class(u32);

impl Weights {
    pub(crate) fn read(file: &'static [u8]) -> Self {
        let (sizes, traits) = file.split_at(O200K.size().div_ceil(2));
        let entry = |&[key, weight]: &[[u8; 4]; 2]| (u32::from_le_bytes(key), f32::from_le_bytes(weight));
        Self { sizes, by_trait: traits.as_chunks::<4>().0.as_chunks::<2>().0.iter().map(entry).collect() }
    }

    pub(crate) fn of(&self, unit: &Unit, text: &str) -> f32 {
        let mut weight = self.size(unit) as f32;
        self.traits(unit, text, |own| weight += self.by_trait.get(&own.key()).unwrap_or(&0.0));
        weight.max(0.0)
    }

    /// What it costs alone. A character that even o200k lacks is taken to cost its bytes.
    pub(crate) fn size(&self, unit: &Unit) -> u32 {
        match unit.token {
            Some(token) => u32::from(self.sizes[token as usize / 2] >> (token % 2 * 4) & 15),
            None => unit.range.len() as u32,
        }
    }

    pub(crate) fn traits(&self, unit: &Unit, text: &str, mut each: impl FnMut(Trait)) {
        let whole = &text[unit.range.clone()];
        let own = whole.strip_prefix(' ').filter(|rest| !rest.is_empty()).unwrap_or(whole);
        let before = Class::of(text[..unit.range.start].chars().next_back());
        let first = Class::of(own.chars().next());
        let last = Class::of(own.chars().next_back());
        let next = Class::of(text[unit.range.end..].chars().next());
        let has_space = own.len() < whole.len();
        if let Some(token) = unit.token {
            each(Trait::Token(token));
            if !last.is_letter() && next == Class::SPACE {
                each(Trait::SignsBeforeSpace(token));
            }
        } else {
            each(Trait::CutCharacter(first));
            each(Trait::CutIntoBytes(self.size(unit)));
        }
        each(Trait::Seam(Seam { before, has_space, after: first }));
        each(Trait::BroadSeam(Seam { before: before.broad(), has_space, after: first.broad() }));
        if next == Class::EDGE {
            each(Trait::EndsText(last));
        }
        if last.is_letter() {
            let continues = before.is_letter() && !has_space && first.is_letter();
            let part = WordPart { script: last, continues, is_continued: next.is_letter() };
            each(Trait::WordPartOfSize(part, self.size(unit).min(4)));
            each(Trait::WordPartOfLength(part, own.chars().take(5).count() as u32));
            each(Trait::WordPartOfRarity(part, unit.token.and_then(u32::checked_ilog2).unwrap_or(0)));
        }
    }
}

impl Unit {
    /// Gives each unit of the text, in order.
    pub(crate) fn each(text: &str, mut each: impl FnMut(Self)) {
        O200K.cut(text, |range, token| {
            if text.get(range.clone()).is_some() {
                return each(Self { range, token: Some(token) });
            }
            for start in range.filter(|&at| text.is_char_boundary(at)) {
                each(Self { range: start..text.ceil_char_boundary(start + 1), token: None });
            }
        });
    }
}

impl Trait {
    /// Its number in a file of weights. A token's is the token's own.
    pub(crate) fn key(self) -> u32 {
        let of_seam = |seam: Seam| seam.before.0 << 13 | u32::from(seam.has_space) << 12 | seam.after.0;
        let of_part = |part: WordPart, amount: u32| {
            amount << 14
                | u32::from(part.continues) << 13
                | u32::from(part.is_continued) << 12
                | part.script.0
        };
        let (kind, detail) = match self {
            Self::Token(token) => (0, token),
            Self::CutCharacter(class) => (1, class.0),
            Self::CutIntoBytes(bytes) => (2, bytes),
            Self::Seam(seam) => (3, of_seam(seam)),
            Self::BroadSeam(seam) => (4, of_seam(seam)),
            Self::EndsText(class) => (5, class.0),
            Self::WordPartOfSize(part, size) => (6, of_part(part, size)),
            Self::WordPartOfLength(part, length) => (7, of_part(part, length)),
            Self::SignsBeforeSpace(token) => (8, token),
            Self::WordPartOfRarity(part, rarity) => (9, of_part(part, rarity)),
        };
        kind << 28 | detail
    }
}

impl Class {
    /// The start or the end of the text.
    const EDGE: Self = Self(0xfff);
    const LOWER_CASE: Self = Self('a' as u32);
    const CAPITAL: Self = Self('A' as u32);
    const SPACE: Self = Self(' ' as u32);
    const DIGIT: Self = Self('0' as u32);

    fn of(character: Option<char>) -> Self {
        let Some(character) = character else { return Self::EDGE };
        // Latin, Chinese and Korean each spread over several blocks.
        let code = match character {
            'a'..='z' => return Self::LOWER_CASE,
            'A'..='Z' => return Self::CAPITAL,
            '0'..='9' => return Self::DIGIT,
            '\0'..='\x7f' => return Self(character.into()),
            '\u{80}'..='\u{2ff}' => 0x80,
            '\u{3400}'..='\u{9fff}' => 0x4e00,
            '\u{ac00}'..='\u{d7ff}' => 0xac00,
            other => u32::from(other).min(0x20000),
        };
        Self(128 + 2 * (code >> 7) + u32::from(character.is_alphabetic()))
    }

    fn is_letter(self) -> bool {
        self == Self::LOWER_CASE
            || self == Self::CAPITAL
            || self != Self::EDGE && self.0 > 127 && self.0 % 2 == 1
    }

    /// One class for all letters, one for all signs, and one for white space other than a space.
    fn broad(self) -> Self {
        match u8::try_from(self.0) {
            _ if self.is_letter() => Self::LOWER_CASE,
            _ if self == Self::EDGE => self,
            Ok(b'0' | b' ') => self,
            Ok(b'\t' | b'\n' | b'\r') => Self(b'\n'.into()),
            _ => Self(b'.'.into()),
        }
    }
}
