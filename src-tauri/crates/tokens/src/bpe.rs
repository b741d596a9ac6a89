//! OpenAI's tokenizers, on tables that are read in place.
//!
//! `tiktoken-rs` and `bpe-openai` give the same tokens, and each takes about 50 MB and a tenth of a second or
//! more to load. That is more than the rest of the window, or of `toolroom tokens`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

use crate::slots;

macro_rules! tokenizer {
    ($name:literal, $pieces:expr) => {
        LazyLock::new(|| Tokenizer {
            bytes: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".bytes")),
            starts: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".starts")).as_chunks().0,
            slots: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".slots")).as_chunks().0,
            pieces: Regex::new(&$pieces.join("|")).expect("the pattern is valid"),
        })
    };
}

const CONTRACTION: &str = "(?i:'(?:[stmd]|re|ve|ll))";
const LEAD: &str = r"[^\r\n\p{L}\p{N}]?";
const UPPER: &str = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]";
const LOWER: &str = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]";

pub(crate) static O200K: LazyLock<Tokenizer> = tokenizer!(
    "o200k",
    [
        &format!("{LEAD}{UPPER}*{LOWER}+{CONTRACTION}?"),
        &format!("{LEAD}{UPPER}+{LOWER}*{CONTRACTION}?"),
        r"\p{N}{1,3}",
        r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
        r"\s*[\r\n]+",
        r"\s+"
    ]
);
pub(crate) static CL100K: LazyLock<Tokenizer> = tokenizer!(
    "cl100k",
    [
        CONTRACTION,
        &format!(r"{LEAD}\p{{L}}+"),
        r"\p{N}{1,3}",
        r" ?[^\s\p{L}\p{N}]+[\r\n]*",
        r"\s+$",
        r"\s*[\r\n]",
        r"\s+"
    ]
);

pub(crate) struct Tokenizer {
    /// Every token's bytes, and where each starts.
    bytes: &'static [u8],
    starts: &'static [[u8; 4]],
    slots: &'static [[u8; 4]],
    /// No token spans two of its matches.
    pieces: Regex,
}

impl Tokenizer {
    pub(crate) fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn bytes(&self, token: u32) -> &[u8] {
        let [start, end] =
            [token, token + 1].map(|token| u32::from_le_bytes(self.starts[token as usize]) as usize);
        &self.bytes[start..end]
    }

    fn token(&self, bytes: &[u8]) -> Option<u32> {
        let held = slots::probe(bytes, self.slots.len()).map(|slot| u32::from_le_bytes(self.slots[slot]));
        held.take_while(|&token| token != slots::EMPTY).find(|&token| self.bytes(token) == bytes)
    }

    /// Gives each token's place in the text, and its id.
    pub(crate) fn cut(&self, text: &str, mut each: impl FnMut(Range<usize>, u32)) {
        let mut start = 0;
        while let Some(found) =
            self.pieces.search_half(&Input::new(text).range(start..).anchored(Anchored::Yes))
        {
            let mut piece = &text[start..found.offset()];
            // In place of tiktoken's lookahead: a run of spaces leaves its last one to what follows.
            if found.offset() < text.len()
                && let Some(rest @ 1..) =
                    piece.strip_suffix(|c: char| c.is_whitespace() && !matches!(c, '\r' | '\n')).map(str::len)
            {
                piece = &piece[..rest];
            }
            let mut give = |at: Range<usize>, token| each(start + at.start..start + at.end, token);
            match self.token(piece.as_bytes()) {
                Some(token) => give(0..piece.len(), token),
                None => self.merge(piece.as_bytes(), give),
            }
            start += piece.len();
        }
    }

    /// Starts from single bytes, and joins the two neighbours that make the lowest token until none make any.
    fn merge(&self, piece: &[u8], mut give: impl FnMut(Range<usize>, u32)) {
        const GONE: usize = usize::MAX;
        // By where a part starts: where it ends, and where the one before it starts.
        let mut parts: Vec<_> = (0..piece.len()).map(|at| (at + 1, at.wrapping_sub(1))).collect();
        let with_next = |parts: &[(usize, usize)], at: usize| parts.get(parts.get(at)?.0).map(|next| next.0);
        let joined = |parts: &[_], at| {
            with_next(parts, at).and_then(|end| Some(Reverse((self.token(&piece[at..end])?, at, end))))
        };
        let mut pairs: BinaryHeap<_> = (0..piece.len()).filter_map(|at| joined(&parts, at)).collect();
        while let Some(Reverse((_, at, end))) = pairs.pop() {
            if with_next(&parts, at) == Some(end) {
                let second = std::mem::replace(&mut parts[at].0, end);
                parts[second].0 = GONE;
                parts.get_mut(end).into_iter().for_each(|next| next.1 = at);
                pairs.extend([parts[at].1, at].into_iter().filter_map(|at| joined(&parts, at)));
            }
        }
        for (at, &(end, _)) in parts.iter().enumerate().filter(|(_, (end, _))| *end != GONE) {
            self.token(&piece[at..end]).into_iter().for_each(|token| give(at..end, token));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use toolroom_testing::{seeded, shared_data};

    use super::*;

    fn agrees(text: &str) {
        for (ours, theirs) in
            [(&O200K, tiktoken_rs::o200k_base_singleton()), (&CL100K, tiktoken_rs::cl100k_base_singleton())]
        {
            let mut tokens = Vec::new();
            ours.cut(text, |_, token| tokens.push(token));
            assert!(tokens == theirs.encode_ordinary(text), "{text:.200?}");
        }
    }

    #[test]
    #[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
    fn real_tool_lists_are_cut_as_tiktoken_cuts_them() {
        for path in ["tools/mcp-github.json", "openapi/resend.yaml", "bfcl/live_simple.jsonl"]
            .into_iter()
            .map(shared_data)
        {
            agrees(&std::fs::read_to_string(path).unwrap());
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_cut_as_tiktoken_cuts_it(text in "(\\PC|\\s| {1,40}|a{1,40}|\n|\r\n|\t|/|'[sSlLrReE]{1,2}|[a-zA-Z']{1,9}|[0-9]{1,5}|<\\|endoftext\\|>){0,80}") {
            agrees(&text);
        }
    }
}
