//! The result trimmer: a result's fields, and what a trim would leave.

use std::sync::Arc;

use serde::Serialize;
use toolroom_budget::Trimmed;
use toolroom_model::request::Request;
use toolroom_model::tool::Answer;
use toolroom_runtime::jq;
use toolroom_tokens::{Component, Count, Kind};

use super::snapshot::Snapshot;
use crate::app::Caches;
use crate::session::budget::result_to_trim;

/// The largest of each object are listed, up to this many.
const MOST_FIELDS: usize = 60;
const PREVIEW_BYTES: usize = 6000;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct Trimmer {
    tool: String,
    fields: Vec<TrimField>,
    /// The result's tokens.
    before: i64,
    after: i64,
    /// The next request's total now, and once the trim is made.
    request: [i64; 2],
    /// The start of the trimmed result.
    preview: String,
    /// What paging has cut.
    paged: Option<String>,
    /// Why the trim cannot be made.
    refusal: Option<String>,
    /// The result was sent, so trimming it makes a branch.
    branches: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct TrimField {
    name: Arc<str>,
    path: Arc<str>,
    tokens: i64,
    fields: Vec<TrimField>,
}

pub(super) fn build(snapshot: &Snapshot, next: &Count, caches: &mut Caches) -> Option<Trimmer> {
    let (trimming, setup) = (snapshot.options.budget.trimming.as_ref()?, snapshot.setup());
    let cursor = &snapshot.document.conversation().cursor;
    let (call, answer) = result_to_trim(cursor, snapshot.tree(), setup, trimming)?;
    let before = caches.counter.result(&call.name, &answer, setup);
    let (text, paged, refusal) = match caches.budget.trimmed(&trimming.trim, &answer.text, jq::run) {
        Ok(Trimmed { text, paged }) => (text, paged, None),
        Err(why) => (answer.text.clone(), None, Some(why.to_string())),
    };
    let at = snapshot.tree().path(cursor.at()).iter().position(|&id| id == trimming.reply)? + 1;
    let branch = snapshot.whole_branch();
    let before_trim = branch.map_or(next.total, |whole| caches.counter.count(&whole).total);
    let total = if text == answer.text {
        before_trim
    } else {
        let steps =
            caches.budget.branched(branch.unwrap_or(snapshot.next_request()).steps, at, &call.id, &text);
        caches.counter.count(&Request { setup, steps: &steps }).total
    };
    let shown = text.floor_char_boundary(PREVIEW_BYTES);
    Some(Trimmer {
        fields: fields(&caches.counter.fields(&answer, setup)),
        before: before.tokens,
        preview: format!("{}{}", &text[..shown], if shown < text.len() { "…" } else { "" }),
        after: caches.counter.result(&call.name, &Answer { text, ..answer }, setup).tokens,
        request: [before_trim, total],
        branches: cursor.at() != trimming.reply,
        tool: call.name,
        paged,
        refusal,
    })
}

fn fields(component: &Component) -> Vec<TrimField> {
    let mut own: Vec<_> = component.children.iter().filter(|child| child.kind == Kind::Field).collect();
    if own.len() > MOST_FIELDS {
        own.sort_by_key(|field| -field.tokens);
    }
    let field = |field: &Component| {
        Some(TrimField {
            name: field.name.clone(),
            path: field.pointer.clone()?,
            tokens: field.tokens,
            fields: fields(field),
        })
    };
    own.into_iter().take(MOST_FIELDS).filter_map(field).collect()
}
