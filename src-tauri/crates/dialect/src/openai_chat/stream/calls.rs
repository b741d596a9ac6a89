//! Puts streamed fragments together into calls.
//!
//! OpenAI opens each call with an index, an id and a name, and continues it by the index. Compatible servers
//! leave out the ids or the indexes, use one index or one id for every call, make up a new id or index for
//! every fragment, or repeat the name. So where the ids do not settle it, the arguments do: a call is open
//! until they are a whole JSON object.

use toolroom_json::{Json, object};

use crate::decode::{Assembly, grow};

/// Where a fragment belongs.
enum Place {
    NewCall,
    /// In the call at this position.
    Call(usize),
    /// It has the name of a whole call and nothing else, so it opens another only if arguments follow.
    Undecided,
    /// It only says again what has come.
    Nowhere,
}

pub(super) fn add_fragment(assembly: &mut Assembly, fragment: &Json) {
    let held = std::mem::take(&mut assembly.held);
    if !held.is_null() && name(fragment).is_empty() && held["index"] == fragment["index"] {
        append(assembly, None, &held);
    }
    match place(assembly, fragment) {
        Place::NewCall => append(assembly, None, fragment),
        Place::Call(position) => append(assembly, Some(position), fragment),
        Place::Undecided => assembly.held = fragment.clone(),
        Place::Nowhere => {}
    }
}

fn name(call: &Json) -> &str {
    call.any(&["function", "custom"])["name"].text()
}

fn arguments(call: &Json) -> &Json {
    &call["function"]["arguments"]
}

fn is_whole(call: &Json) -> bool {
    let text = arguments(call).text();
    arguments(call).is_object() || text.trim_end().ends_with('}') && Json::parse(text).is_ok()
}

/// The key in [`Assembly::slots`] of the latest call with this id and this index. Either may be left out.
fn slot(id: &str, index: &Json) -> String {
    format!("{} {id}", index.compact())
}

fn place(assembly: &Assembly, fragment: &Json) -> Place {
    let calls = assembly.body["choices"].first()["message"]["tool_calls"].items();
    let (id, index) = (fragment["id"].text(), &fragment["index"]);
    let latest = |id: &str, index: &Json| assembly.slots.get(&slot(id, index)).copied();
    let Some(position) = latest(id, index) else {
        let open = latest("", index).or(latest("", &Json::Null).filter(|_| id.is_empty()));
        let continued = open.filter(|&open| name(fragment).is_empty() && !is_whole(&calls[open]));
        return continued.map_or(Place::NewCall, Place::Call);
    };
    let (call, more) = (&calls[position], arguments(fragment));
    let (is_named, is_empty) = (!name(fragment).is_empty(), !more.is_object() && more.text().is_empty());
    let starts_object = more.is_object() || more.text().trim_start().starts_with('{');
    if !(is_named && (starts_object || is_empty) && is_whole(call)) {
        Place::Call(position)
    } else if name(fragment) != name(call) {
        Place::NewCall
    } else if is_empty {
        Place::Undecided
    } else if !id.is_empty() && more == arguments(call) {
        Place::Nowhere
    } else {
        Place::NewCall
    }
}

/// Adds the fragment to the call at `position`, or to a new one.
fn append(assembly: &mut Assembly, position: Option<usize>, fragment: &Json) {
    let (id, index) = (fragment["id"].text(), &fragment["index"]);
    let calls = assembly.item("choices", &Json::Null).entry("message").entry("tool_calls").list();
    let position = position.unwrap_or_else(|| {
        calls.push(object! {"id": "", "type": fragment["type"].as_str().unwrap_or("function")});
        calls.len() - 1
    });
    let call = &mut calls[position];
    if call["id"].text().is_empty() {
        call.set("id", id);
    }
    call.merge(&fragment.without(&["index", "id", "type", "function", "custom"]));
    for key in ["function", "custom"].into_iter().filter(|key| fragment.has(key)) {
        let repeated = call[key]["name"] == fragment[key]["name"];
        let except: &[_] = if repeated { &["name", "arguments"] } else { &["arguments"] };
        grow(call.entry(key), &fragment[key], except);
        if fragment[key].has("arguments") {
            add_arguments(call.entry(key).entry("arguments"), &fragment[key]["arguments"]);
        }
    }
    for key in [slot(id, index), slot(id, &Json::Null), slot("", index), slot("", &Json::Null)] {
        assembly.slots.insert(key, position);
    }
}

/// Arguments are a string in pieces, but some servers send them as objects. Where one call has both, the pieces are
/// put side by side, so that the call is malformed and not short of a part.
fn add_arguments(arguments: &mut Json, more: &Json) {
    let is_blank = |value: &Json| {
        value.is_null() || *value == Json::EMPTY || value.as_str().is_some_and(|text| text.trim().is_empty())
    };
    match (&*arguments, more) {
        (Json::String(_), Json::String(more)) => arguments.append(more),
        (Json::Object(_), Json::Object(_)) => merge(arguments, more),
        (earlier, _) if earlier.is_null() || is_blank(earlier) && !is_blank(more) => {
            arguments.clone_from(more)
        }
        _ if is_blank(more) => {}
        (earlier, _) => *arguments = (earlier.text_or_json() + &more.text_or_json()).into(),
    }
}

/// A string or a list that starts with what has come is all of it so far. Any other is the next piece.
fn merge(value: &mut Json, more: &Json) {
    match (value, more) {
        (object @ Json::Object(_), Json::Object(members)) => {
            members.iter().for_each(|(key, member)| merge(object.entry(key), member))
        }
        (Json::String(text), Json::String(more)) if !more.starts_with(&**text) => text.push_str(more),
        (Json::Array(items), Json::Array(more)) if !more.starts_with(items) => items.extend_from_slice(more),
        (value, _) => value.clone_from(more),
    }
}
