//! Text as a provider renders it, with its parts marked, and the tokens that fall in each part.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use tiktoken_rs::CoreBPE;

use super::{Component, Kind};

static TOKENIZER: OnceLock<&CoreBPE> = OnceLock::new();

/// Stands for a special token, which no text vocabulary has.
pub(super) const SPECIAL: char = '\u{E000}';

fn tokenizer() -> &'static CoreBPE {
    TOKENIZER.get_or_init(tiktoken_rs::o200k_base_singleton)
}

/// Loads the vocabulary, which takes a noticeable moment. Counting does so itself if need be.
pub fn warm_up() {
    tokenizer();
}

/// Whether counting would start at once.
pub fn is_ready() -> bool {
    TOKENIZER.get().is_some()
}

#[derive(Default)]
pub(super) struct Rendering {
    text: String,
    marks: Vec<Mark>,
}

struct Mark {
    kind: Kind,
    name: String,
    pointer: Option<String>,
    range: Range<usize>,
    inner: Vec<Mark>,
}

impl From<String> for Rendering {
    fn from(text: String) -> Self {
        Self { text, marks: Vec::new() }
    }
}

impl Rendering {
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub(super) fn description(&mut self, text: &str) {
        self.marked(Kind::Description, "description", None, |out| out.push(text));
    }

    pub(super) fn parameter(&mut self, name: &str, pointer: &str, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Parameter, name, Some(pointer.to_owned()), write);
    }

    fn marked(&mut self, kind: Kind, name: &str, pointer: Option<String>, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.text.len(), std::mem::take(&mut self.marks));
        write(self);
        let inner = std::mem::replace(&mut self.marks, outer);
        self.marks.push(Mark { kind, name: name.to_owned(), pointer, range: start..self.text.len(), inner });
    }

    /// Tokenizes the text once, and gives each token to the mark in which it starts. `scale` turns
    /// o200k's count into the provider's; `fixed` tokens come on top.
    pub(super) fn count(&self, kind: Kind, name: &str, scale: f64, fixed: u32) -> Component {
        let (mut starts, mut at) = (Vec::new(), 0);
        for piece in self.text.split_inclusive(SPECIAL) {
            let plain = piece.trim_end_matches(SPECIAL);
            token_starts(plain, at, &mut starts);
            starts.extend((plain.len() < piece.len()).then_some(at + plain.len()));
            at += piece.len();
        }
        // Rounding the running total, and not each part, is what makes the parts add up.
        let before = |offset| (starts.partition_point(|&start| start < offset) as f64 * scale).round() as u32;
        let tokens = before(self.text.len()) + fixed;
        Component {
            children: divide(&self.marks, tokens, &before).into(),
            ..Component::leaf(kind, name, tokens)
        }
    }
}

fn divide(marks: &[Mark], total: u32, before: &impl Fn(usize) -> u32) -> Vec<Component> {
    let component = |mark: &Mark| {
        let tokens = before(mark.range.end) - before(mark.range.start);
        let children = divide(&mark.inner, tokens, before).into();
        Component {
            children,
            pointer: mark.pointer.clone(),
            ..Component::leaf(mark.kind, &mark.name, tokens)
        }
    };
    let mut parts: Vec<_> = marks.iter().map(component).collect();
    let rest = total - parts.iter().map(|part| part.tokens).sum::<u32>();
    if !parts.is_empty() && rest > 0 {
        parts.push(Component::leaf(Kind::Framing, "the rest", rest));
    }
    parts
}

fn token_starts(text: &str, mut at: usize, starts: &mut Vec<usize>) {
    match tokenizer().encode(text, &HashSet::new()) {
        Ok((tokens, _)) => {
            for token in tokens {
                starts.push(at);
                at += tokenizer().decode_bytes(&[token]).map_or(0, |bytes| bytes.len());
            }
        }
        // About a megabyte of white space in one run overflows the tokenizer's regular expression.
        Err(_) if text.len() > 8 => {
            let (left, right) = text.split_at(text.floor_char_boundary(text.len() / 2));
            token_starts(left, at, starts);
            token_starts(right, at + left.len(), starts);
        }
        Err(_) => starts.push(at),
    }
}
