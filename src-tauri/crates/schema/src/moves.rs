//! Keeps references pointing at subschemas that an edit has moved.
//!
//! Edits record their moves here, and the references are rewritten once at the end. A thousand fixes
//! therefore cost one pass over the schema, not a thousand.

use std::collections::HashMap;

use serde_json::Value;

use crate::{refs, walk};

/// The moves that have been made in one schema, in order.
#[derive(Default)]
pub struct Moves {
    /// By the pointer that something left: the step in which it did, and where it went.
    from: HashMap<String, Vec<(usize, String)>>,
    steps: usize,
}

impl Moves {
    /// Records pairs of old and new pointers that happen at once, as when list items change places.
    pub fn record(&mut self, moves: impl IntoIterator<Item = (String, String)>) {
        self.steps += 1;
        for (from, to) in moves {
            self.from.entry(from).or_default().push((self.steps, to));
        }
    }

    /// Rewrites each reference whose target has moved, and forgets the moves.
    pub fn update_references(&mut self, root: &mut Value) {
        if self.from.is_empty() {
            return;
        }
        walk::each_mut(root, &mut |schema| {
            let Some(own) = schema.as_object_mut() else { return };
            let references = own.iter_mut().flat_map(|(keyword, value)| match keyword.as_str() {
                "$ref" => vec![value],
                "discriminator" => {
                    let mapping = value.get_mut("mapping").and_then(Value::as_object_mut);
                    mapping.into_iter().flat_map(|mapping| mapping.values_mut()).collect()
                }
                _ => Vec::new(),
            });
            for reference in references {
                let Some(old) = reference.as_str().and_then(refs::to_pointer) else { continue };
                let new = self.follow(old.clone());
                if new != old {
                    *reference = refs::to_reference(&new).into();
                }
            }
        });
        self.from.clear();
    }

    fn follow(&self, mut pointer: String) -> String {
        let mut done = 0;
        loop {
            let ancestors = pointer.match_indices('/').map(|(end, _)| end).chain([pointer.len()]);
            let next_move = |end: usize| {
                let (step, to) = self.from.get(&pointer[..end])?.iter().find(|(step, _)| *step > done)?;
                Some((*step, format!("{to}{}", &pointer[end..])))
            };
            match ancestors.filter_map(next_move).min() {
                Some(next) => (done, pointer) = next,
                None => return pointer,
            }
        }
    }
}
