//! What a text costs in each provider's tokens.
//!
//! OpenAI's vocabularies are public. Claude's and Gemini's are not ours to ship, so they have [`Weights`].

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use crate::bpe::{CL100K, O200K};
use crate::family::{families, fitted_file};
use crate::weights::{Unit, Weights};

static READY: AtomicBool = AtomicBool::new(false);

/// Loads the vocabulary, which takes a moment. Counting does so itself if need be.
pub fn warm_up() {
    LazyLock::force(&O200K);
    families();
    READY.store(true, Relaxed);
}

/// Whether [`warm_up`] has finished.
pub fn is_ready() -> bool {
    READY.load(Relaxed)
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Vocabulary {
    #[serde(rename = "o200k")]
    O200k,
    #[serde(rename = "cl100k")]
    Cl100k,
    #[serde(rename = "claude-3")]
    Claude3,
    #[serde(rename = "claude-4.7")]
    Claude47,
    #[serde(rename = "gemma-3")]
    Gemma3,
}

impl Vocabulary {
    /// Calls `each` with the bytes and the cost of every stretch of the text, in order.
    pub(crate) fn weigh(self, text: &str, mut each: impl FnMut(Range<usize>, f32)) {
        match (self.weights(), self) {
            (Some(weights), _) => Unit::each(text, |unit| each(unit.range.clone(), weights.of(&unit, text))),
            (None, Self::Cl100k) => CL100K.cut(text, |range, _| each(range, 1.0)),
            (None, _) => O200K.cut(text, |range, _| each(range, 1.0)),
        }
    }

    pub(crate) fn weights(self) -> Option<&'static Weights> {
        static CLAUDE_3: LazyLock<Weights> =
            LazyLock::new(|| Weights::read(fitted_file!("claude-3.weights")));
        static CLAUDE_4_7: LazyLock<Weights> =
            LazyLock::new(|| Weights::read(fitted_file!("claude-4.7.weights")));
        static GEMMA_3: LazyLock<Weights> = LazyLock::new(|| Weights::read(fitted_file!("gemma-3.weights")));
        match self {
            Self::O200k | Self::Cl100k => None,
            Self::Claude3 => Some(&CLAUDE_3),
            Self::Claude47 => Some(&CLAUDE_4_7),
            Self::Gemma3 => Some(&GEMMA_3),
        }
    }
}

/// Whether vocabularies are apt to disagree about this stretch of the text. They agree best on the words that are one
/// token in all of them, and least on other scripts, on capitals and on the later parts of a word.
pub(crate) fn is_unfamiliar(text: &str, range: Range<usize>) -> bool {
    let (before, own) = (text.as_bytes()[..range.start].last(), &text.as_bytes()[range]);
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    !own.is_ascii()
        || before.is_some_and(is_letter) && own.first().is_some_and(is_letter)
        || matches!(own, [.., b'A'..=b'Z', b'A'..=b'Z'])
}
