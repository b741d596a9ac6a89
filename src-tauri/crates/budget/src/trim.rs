//! Makes a result smaller. Only the bytes that are cut go, unless it is minified, and it never grows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::splice::Splices;
use toolroom_json::{Error, Json, JsonText, Place, bail, pointer};
use toolroom_model::conversation::StepId;

use crate::layout::Layout;
use crate::paging;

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
        let whole = match JsonText::strict(text) {
            Ok(json) => json.place(),
            Err(error) if *self != (Self { page: self.page, ..Self::default() }) => {
                bail!("The result is not JSON: {error}")
            }
            Err(_) => return Ok(paging::first_lines(text, self.page.unwrap_or(usize::MAX))),
        };
        let paths: Vec<Vec<_>> = self.dropped.iter().map(|path| pointer::tokens(path).collect()).collect();
        let mut splices = Splices::default();
        drop_fields(&whole, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut splices);
        let mut left = splices.apply(text);
        if !self.filter.trim().is_empty() {
            let output = Json::parse(&run_filter(&self.filter, &left)?)
                .map_err(|error| Error::new(format!("The filter's output is not JSON: {error}")))?;
            if output != Json::parse(&left)? {
                left = Layout::of(text, &whole).write_within(&output, text.len());
            }
        }
        let mut trimmed = match self.page {
            Some(size) => paging::first_items(&left, size)?,
            None => Trimmed { text: left.into(), paged: None },
        };
        if self.minify {
            trimmed.text = Json::parse(&trimmed.text)?.compact().into();
        }
        if trimmed.text.len() > text.len() {
            bail!(
                "The filter makes the result longer: {} bytes in place of {}",
                trimmed.text.len(),
                text.len()
            );
        }
        Ok(trimmed)
    }
}

/// `paths` are the keys that lead from `place` to each field.
fn drop_fields(place: &Place, paths: &[&[String]], splices: &mut Splices) {
    if paths.is_empty() {
        return;
    }
    if place.is_list {
        return place.entries.iter().for_each(|item| drop_fields(&item.value, paths, splices));
    }
    let mut is_dropped = Vec::new();
    for member in &place.entries {
        let through = paths.iter().filter(|path| path.first() == member.key.as_ref());
        let inner: Vec<_> = through.map(|path| &path[1..]).collect();
        let ends_here = inner.iter().any(|path| path.is_empty());
        is_dropped.push(ends_here);
        if !ends_here {
            drop_fields(&member.value, &inner, splices);
        }
    }
    splices.remove_entries(place, |index| is_dropped[index]);
}
