//! What a text costs in each provider's tokens.
//!
//! OpenAI's vocabularies are public. Claude's and Gemini's are not ours to ship, so a text is cut into
//! o200k's tokens and each is weighed by its traits. `docs/tokens.md` says how the weights are fitted.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;

use crate::bpe::{CL100K, O200K};

static READY: AtomicBool = AtomicBool::new(false);

/// Loads the vocabulary, which takes a moment. Counting does so itself if need be.
pub fn warm_up() {
    LazyLock::force(&O200K);
    crate::family::families();
    READY.store(true, Relaxed);
}

/// Whether [`warm_up`] has finished.
pub fn is_ready() -> bool {
    READY.load(Relaxed)
}

#[derive(Clone, Copy)]
pub(crate) enum Vocabulary {
    O200k,
    Cl100k,
    Weighed(&'static Weights),
}

/// The provider's tokens for each trait of an o200k token.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Weights {
    by_trait: HashMap<String, f32>,
    /// The bits of the weight of each token that has been met, alone and joined to a word. Zero means that it has not.
    #[serde(skip)]
    met: OnceLock<Vec<AtomicU32>>,
}

impl Vocabulary {
    /// Calls `each` with the start and the cost of every token.
    pub(crate) fn weigh(self, text: &str, mut each: impl FnMut(usize, f32)) {
        match self {
            Self::O200k => O200K.cut(text, |at, _, _| each(at, 1.0)),
            Self::Cl100k => CL100K.cut(text, |at, _, _| each(at, 1.0)),
            Self::Weighed(weights) => {
                O200K.cut(text, |at, token, joined| each(at, weights.of(token, joined)));
            }
        }
    }
}

impl Weights {
    fn of(&self, token: u32, joined: bool) -> f32 {
        let size = 2 * O200K.size();
        let met = self.met.get_or_init(|| (0..size).map(|_| AtomicU32::new(0)).collect());
        let slot = &met[2 * token as usize + usize::from(joined)];
        if slot.load(Relaxed) == 0 {
            let weigh = |(name, amount): (String, f32)| self.by_trait.get(&name).unwrap_or(&0.0) * amount;
            let weight: f32 = traits(token, joined).into_iter().map(weigh).sum();
            slot.store(weight.max(f32::MIN_POSITIVE).to_bits(), Relaxed);
        }
        f32::from_bits(slot.load(Relaxed))
    }
}

/// The traits that predict how another vocabulary would cut this token, each with its name and its amount.
pub(crate) fn traits(token: u32, joined: bool) -> Vec<(String, f32)> {
    let bytes = O200K.bytes(token);
    let Ok(text) = std::str::from_utf8(bytes) else { return vec![("bytes".to_owned(), bytes.len() as f32)] };
    let word = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let lead = match &text[..text.len() - word.len()] {
        _ if word.is_empty() && text.starts_with(' ') => "a space",
        _ if word.is_empty() => "nothing",
        "" if joined => "a letter",
        "" => "nothing",
        " " => "a space",
        "_" => "an underscore",
        _ => "a sign",
    };
    let body = if word.is_empty() { text } else { word };
    let length = body.chars().count();
    let kind = kind(body);
    // A token's number is its rank: the higher, the rarer, and the likelier to be cut up elsewhere.
    let (rarity, size) = (u64::from(token.max(256)).pow(2).ilog2(), length.min(14));
    let mut names = vec![
        kind.to_owned(),
        format!("{kind} of {size}"),
        format!("{kind} after {lead}"),
        format!("{kind} of rarity {rarity}"),
        format!("={text}"),
    ];
    if word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        names.push(format!("word of {} and rarity {}", size / 2, rarity / 2));
        names.push(format!("word of {} after {lead}", size / 2));
        names.push(format!(
            "word ending in {}",
            &word[word.floor_char_boundary(word.len().saturating_sub(2))..]
        ));
    }
    let amounts = [
        (format!("{kind}, each character"), length as f32),
        ("line breaks".to_owned(), text.matches('\n').count() as f32),
    ];
    names.into_iter().map(|name| (name, 1.0)).chain(amounts).collect()
}

fn kind(body: &str) -> &'static str {
    let capitals = body.chars().filter(char::is_ascii_uppercase).count();
    match body.chars().find(|c| !c.is_ascii()).map(u32::from) {
        Some(..0x250) => "accented",
        Some(..0x530) => "Greek or Cyrillic",
        Some(0x2000..0x2e80 | 0x3000..0x3040 | 0xfe00..0xfff0) => "symbols",
        Some(0x3040..0xa000) => "Chinese or Japanese",
        Some(0xac00..0xd7b0) => "Korean",
        Some(0x10000..) => "emoji",
        Some(_) => "other scripts",
        None if body.trim().is_empty() => {
            if body.contains('\n') {
                "breaks"
            } else {
                "spaces"
            }
        }
        None if body.starts_with(|c: char| c.is_ascii_digit()) => "digits",
        None if !body.starts_with(|c: char| c.is_ascii_alphabetic()) => "signs",
        None if capitals > 1 => "capitals",
        None if capitals == 1 => "capitalised",
        None => "lower case",
    }
}
