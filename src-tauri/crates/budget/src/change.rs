//! Finds where the cacheable prefix of one request first differs from that of the request before.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use toolroom_json::pointer;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

use crate::prompt_cache::needs_breakpoints;

/// An edit between two requests.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Change {
    pub message: String,
    /// The tool's name, and the place in its schema.
    pub place: Option<(String, String)>,
}

pub(crate) fn first_change(
    before: &Setup,
    now: &Setup,
    mut fingerprint: impl FnMut(&Arc<Tool>) -> u64,
) -> Option<Change> {
    let plain = |message: &str| Some(Change { message: message.to_owned(), place: None });
    if (&before.provider, &before.model) != (&now.provider, &now.model) {
        return plain("The model or its host changed");
    }
    let has = |setup: &Setup, name: &str| setup.tools.iter().any(|tool| tool.name == name);
    for index in 0..before.tools.len().max(now.tools.len()) {
        let (name, what, at) = match (before.tools.get(index), now.tools.get(index)) {
            (Some(old), Some(new)) if Arc::ptr_eq(old, new) || fingerprint(old) == fingerprint(new) => {
                continue;
            }
            (Some(old), Some(new)) if old.name == new.name => {
                let Some((what, at)) = edit(old, new) else { continue };
                (&new.name, what, at)
            }
            (Some(old), _) if !has(now, &old.name) => {
                return plain(&format!("`{}` was removed or renamed", old.name));
            }
            (_, Some(new)) if !has(before, &new.name) => (&new.name, "was added".to_owned(), String::new()),
            _ => return plain("The tools changed order"),
        };
        return Some(Change { message: format!("`{name}` {what}"), place: Some((name.clone(), at)) });
    }
    match () {
        () if before.system != now.system => plain("The system prompt was edited"),
        () if before.output.as_ref().map(|output| &output.schema)
            != now.output.as_ref().map(|output| &output.schema) =>
        {
            plain("The output format changed")
        }
        () if message_settings(before) != message_settings(now) => {
            plain("The tool choice or the thinking changed")
        }
        () => None,
    }
}

fn edit(old: &Tool, new: &Tool) -> Option<(String, String)> {
    if old.description != new.description {
        return Some(("has a new description".to_owned(), String::new()));
    }
    if let Some((at, reordered)) = difference(&old.schema, &new.schema, String::new()) {
        let place = if at.is_empty() { "its schema".to_owned() } else { format!("`{at}`") };
        return Some((
            if reordered {
                format!("has the keys of {place} in another order")
            } else {
                format!("changed at {place}")
            },
            at,
        ));
    }
    (cached_rest(old) != cached_rest(new)).then(|| ("has other options".to_owned(), String::new()))
}

/// The first place that differs, and whether only the order of its keys does.
fn difference(old: &Value, new: &Value, at: String) -> Option<(String, bool)> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            old.iter().find_map(|(key, value)| difference(value, &new[key], pointer::join(&at, key)))
        }
        (Value::Object(_), Value::Object(_)) => Some((at, old == new)),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => old
            .iter()
            .zip(new)
            .enumerate()
            .find_map(|(index, (old, new))| difference(old, new, pointer::join(&at, index))),
        _ => (old != new).then_some((at, false)),
    }
}

/// A hash of everything that a provider's cache sees of the tool.
pub(crate) fn fingerprint(tool: &Tool) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&tool.name, &tool.description, tool.schema.to_string(), cached_rest(tool)).hash(&mut hasher);
    hasher.finish()
}

/// What the provider sees of the tool besides its name, description and schema. A breakpoint is not in the prompt.
fn cached_rest(tool: &Tool) -> String {
    serde_json::json!([
        tool.options.strict,
        tool.options.defer,
        tool.options.callers,
        tool.examples,
        tool.provided
    ])
    .to_string()
}

/// The settings that a cache with breakpoints stores the messages under. Changing one loses the cached messages,
/// but keeps the tools and the system prompt.
pub(crate) fn message_settings(setup: &Setup) -> Option<String> {
    let settings = &setup.settings;
    needs_breakpoints(setup).then(|| {
        serde_json::json!([settings.tool_choice, settings.one_call, settings.effort, settings.thinking])
            .to_string()
    })
}
