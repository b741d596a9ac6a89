//! Makes a result smaller. Numbers keep their digits, and keys their order.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, Json, bail, names, pointer};
use toolroom_model::conversation::StepId;

/// How to cut a result. The fields are in the order in which they are applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Trim {
    /// The fields to drop, each given by the keys that lead to it. The items of a list share their fields.
    pub dropped: Vec<String>,
    /// A filter in the jq language.
    pub filter: String,
    /// How many items of the largest list to keep, or how many lines of a text.
    pub page: Option<usize>,
    pub minify: bool,
}

/// A trim of the result of one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Trimming {
    pub reply: StepId,
    /// The position among the reply's calls.
    pub call: usize,
    pub trim: Trim,
}

/// What a trim leaves of a result.
#[derive(Clone)]
pub struct Trimmed {
    pub text: Arc<str>,
    /// A sentence that says what paging has cut, if it has cut anything.
    pub paged: Option<String>,
}

/// Gives the output of a jq filter for a JSON text.
pub(crate) type RunFilter = fn(&str, &str) -> Result<String, Error>;

impl Trim {
    pub(crate) fn apply(&self, text: &str, run_filter: RunFilter) -> Result<Trimmed, Error> {
        let original = match Json::parse(text) {
            Ok(json) => json,
            Err(error) if *self != (Self { page: self.page, ..Self::default() }) => {
                bail!("The result is not JSON: {error}")
            }
            Err(_) => return Ok(first_lines(text, self.page.unwrap_or(usize::MAX))),
        };
        let mut json = original.clone();
        for path in &self.dropped {
            drop_field(&mut json, &pointer::tokens(path).collect::<Vec<_>>());
        }
        if !self.filter.trim().is_empty() {
            json = Json::parse(&run_filter(&self.filter, &json.compact())?)
                .map_err(|error| Error::new(format!("The filter's output is not JSON: {error}")))?;
        }
        let paged = self.page.and_then(|size| page(&mut json, size));
        let text = match () {
            () if self.minify => json.compact(),
            () if json == original => text.to_owned(),
            () if text.trim().contains('\n') => json.indented(),
            () if text.contains("\": ") => json.spaced(),
            () => json.compact(),
        };
        Ok(Trimmed { text: text.into(), paged })
    }
}

fn first_lines(text: &str, size: usize) -> Trimmed {
    let kept: String = text.split_inclusive('\n').take(size).collect();
    match text[kept.len()..].lines().count() {
        0 => Trimmed { text: kept.into(), paged: None },
        rest => {
            let lines = names::counted(rest, "line");
            Trimmed {
                text: format!("{kept}[{lines} omitted]").into(),
                paged: Some(format!("This cuts {lines}.")),
            }
        }
    }
}

fn drop_field(json: &mut Json, keys: &[String]) {
    match (json, keys) {
        (Json::Array(items), _) => items.iter_mut().for_each(|item| drop_field(item, keys)),
        (Json::Object(members), [last]) => members.retain(|(key, _)| key != last),
        (Json::Object(members), [first, rest @ ..]) => {
            members
                .iter_mut()
                .filter(|(key, _)| key == first)
                .for_each(|(_, member)| drop_field(member, rest));
        }
        _ => {}
    }
}

/// Cuts the list that loses the most text by it, and says what it did. The number of items that are gone is put beside
/// the list, so that the model can ask for more.
fn page(json: &mut Json, size: usize) -> Option<String> {
    let (_, keys) = largest_excess(json, size)?;
    let Some((key, above)) = keys.split_first() else {
        let cut = names::counted(json.list().drain(size..).count(), "item");
        return Some(format!("This cuts {cut}. A bare list has no place to tell the model so."));
    };
    let holder = above.iter().rev().fold(json, |object, key| object.entry(key));
    let omitted = holder.entry(key).list().drain(size..).count();
    let counter = names::free(&format!("{key}_omitted"), |name| holder.has(name));
    if let Json::Object(members) = holder {
        members.retain(|(name, _)| *name != counter);
        let after = members.iter().rposition(|(name, _)| name == key)? + 1;
        members.insert(after, (counter.clone(), Json::Number(omitted.to_string())));
    }
    Some(format!("This cuts {} of `{key}`, and adds `{counter}`.", names::counted(omitted, "item")))
}

/// Among the lists that are in no other list, finds the one with the most text after its first `size` items. Gives the
/// length of that text, and the keys that lead to the list, the innermost first.
fn largest_excess(json: &Json, size: usize) -> Option<(usize, Vec<String>)> {
    if let Json::Array(items) = json {
        let excess = items.get(size..).filter(|excess| !excess.is_empty())?;
        return Some((excess.iter().map(|item| item.compact().len()).sum(), Vec::new()));
    }
    // Of a repeated key, only the last member counts.
    let mut seen = HashSet::new();
    let members = json.members().iter().rev().filter(|(key, _)| seen.insert(key));
    let found = members.filter_map(|(key, member)| Some((largest_excess(member, size)?, key)));
    let ((bytes, mut keys), key) = found.max_by_key(|((bytes, _), _)| *bytes)?;
    keys.push(key.clone());
    Some((bytes, keys))
}
