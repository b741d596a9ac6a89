//! Makes a result smaller. Numbers keep their digits, and keys their order.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::filter;
use crate::conversation::StepId;
use crate::json::{Json, pointer};
use crate::{Refusal, names};

/// How to cut a result, in the order in which it is done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Trim {
    /// Each field by the keys that lead to it. A list's items share their fields.
    pub dropped: Vec<String>,
    /// How many items of the longest list to keep, or lines of a text.
    pub page: Option<usize>,
    /// In the jq language.
    pub filter: String,
    pub minify: bool,
}

/// A trim of the result of one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Trimming {
    pub reply: StepId,
    /// The position among the reply's calls.
    pub call: usize,
    pub trim: Trim,
}

impl Trim {
    pub fn apply(&self, text: &str) -> Result<String, Refusal> {
        let original = match Json::parse(text) {
            Ok(json) => json,
            Err(error) if *self != (Self { page: self.page, ..Self::default() }) => {
                refuse!("The result is not JSON: {error}")
            }
            Err(_) => return Ok(first_lines(text, self.page.unwrap_or(usize::MAX))),
        };
        let mut json = original.clone();
        for path in &self.dropped {
            drop_field(&mut json, &pointer::tokens(path).collect::<Vec<_>>());
        }
        if let Some(size) = self.page {
            page(&mut json, size);
        }
        if !self.filter.trim().is_empty() {
            json = filter::run(&self.filter, &json)?;
        }
        Ok(match () {
            () if self.minify => json.compact(),
            () if json == original => text.to_owned(),
            () if text.trim().contains('\n') => json.indented(),
            () if text.contains("\": ") => json.spaced(),
            () => json.compact(),
        })
    }
}

fn first_lines(text: &str, size: usize) -> String {
    let kept: String = text.split_inclusive('\n').take(size).collect();
    match text[kept.len()..].lines().count() {
        0 => kept,
        rest => format!("{kept}[{} omitted]", names::counted(rest, "line")),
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

/// Cuts the longest list that is in no other, and says beside it how much is gone, so that the model can ask for more.
fn page(json: &mut Json, size: usize) {
    fn longest(json: &Json) -> usize {
        if let Json::Array(items) = json {
            items.len()
        } else {
            json.members().iter().map(|(_, member)| longest(member)).max().unwrap_or(0)
        }
    }
    let length = longest(json);
    if length <= size {
        return;
    }
    if !json.is_object() {
        *json = Json::Object(vec![("items".to_owned(), std::mem::take(json))]);
    }
    let Json::Object(members) = json else { return };
    let Some(index) = members.iter().position(|(_, member)| longest(member) == length) else { return };
    match &mut members[index] {
        (key, Json::Array(items)) => {
            items.truncate(size);
            let key = format!("{key}_omitted");
            let key = names::free(&key, |key| members.iter().any(|(taken, _)| taken == key));
            members.insert(index + 1, (key, Json::Number((length - size).to_string())));
        }
        (_, inner) => page(inner, size),
    }
}
