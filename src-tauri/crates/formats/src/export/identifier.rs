//! Turns the user's names into identifiers.

use std::collections::{HashMap, HashSet};

/// Gives out identifiers that are valid in every language, and never the same one twice.
pub(super) struct Identifiers<'a> {
    reserved: &'a HashSet<&'a str>,
    /// Each identifier given so far, and the last number that was tried after it.
    given: HashMap<String, usize>,
}

impl<'a> Identifiers<'a> {
    pub(super) fn avoiding(reserved: &'a HashSet<&'a str>) -> Self {
        Self { reserved, given: HashMap::new() }
    }

    /// The identifier nearest to `wanted`. `prefix` goes before one that would not start with a letter.
    pub(super) fn take(&mut self, wanted: &str, prefix: &str) -> String {
        let mut stem: String =
            wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert_str(0, prefix);
        }
        // The numbering goes on from where it stopped, since a thousand tools may each define an `Item`.
        let (mut name, mut number) = (stem.clone(), self.given.get(&stem).copied().unwrap_or(1));
        while self.reserved.contains(name.as_str()) || self.given.contains_key(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.given.insert(name.clone(), 1);
        self.given.insert(stem, number);
        name
    }
}
