//! Resolves and expands `$ref` within one schema. Nothing here, or anywhere in Toolroom, fetches another document.

use std::collections::{HashMap, HashSet};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use toolroom_json::{Error, bail, limits};

use crate::walk;

/// What a URI fragment may not hold as it is (RFC 3986).
const UNSAFE_IN_FRAGMENT: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub fn to_reference(pointer: &str) -> String {
    format!("#{}", utf8_percent_encode(pointer, UNSAFE_IN_FRAGMENT))
}

/// The pointer in a reference such as `#/$defs/Stop`.
pub fn to_pointer(reference: &str) -> Option<String> {
    let fragment = percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
    (fragment.is_empty() || fragment.starts_with('/')).then(|| fragment.into_owned())
}

/// What the `$ref` of `schema` points at inside `root`, by pointer, `$anchor` or `$id`.
pub fn target<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    let reference = schema.get("$ref")?.as_str()?;
    if let Some(pointer) = to_pointer(reference) {
        return root.pointer(&pointer);
    }
    let anchor = reference.strip_prefix('#');
    let named =
        |schema: &&Value| schema["$id"] == reference || anchor.is_some_and(|name| schema["$anchor"] == name);
    walk::all(root).into_iter().map(|(_, schema)| schema).find(named)
}

/// A copy with each reference replaced by its target. A cycle ends in an empty schema.
pub fn inline(root: &Value) -> Value {
    standalone(root, root)
}

/// A copy of one subschema of `root` that needs nothing outside itself, made as [`inline`] makes it.
pub fn standalone(schema: &Value, root: &Value) -> Value {
    fn expand<'a>(
        schema: &mut Value,
        root: &'a Value,
        open: &mut Vec<&'a Value>,
        depth: usize,
        room: &mut usize,
    ) {
        *room = room.saturating_sub(1);
        let outer = open.len();
        while let Some(found) = target(schema, root) {
            let Some(own) = schema.as_object_mut() else { break };
            own.shift_remove("$ref");
            if *room == 0
                || depth > limits::EXPANDED_DEPTH
                || open.iter().any(|seen| std::ptr::eq(*seen, found))
            {
                break;
            }
            open.push(found);
            let mut merged = found.as_object().cloned().unwrap_or_default();
            merged.append(own);
            *own = merged;
        }
        if let Some(own) = schema.as_object_mut() {
            own.retain(|keyword, _| keyword != "$defs" && keyword != "definitions");
        }
        walk::children_mut(schema, |_, child| expand(child, root, open, depth + 1, room));
        open.truncate(outer);
    }
    let mut copy = schema.clone();
    expand(&mut copy, root, &mut vec![schema], 0, &mut { limits::EXPANDED_NODES });
    copy
}

/// Refuses a schema that is nested too deeply, or that would be too large with its references expanded.
pub fn check_limits(root: &Value) -> Result<(), Error> {
    fn size(
        schema: &Value,
        root: &Value,
        depth: usize,
        sizes: &mut HashMap<*const Value, usize>,
    ) -> Result<usize, Error> {
        if depth > limits::EXPANDED_DEPTH {
            bail!(OverLimit: "its references nest past the limit of {} levels", limits::EXPANDED_DEPTH);
        }
        if let Some(&known) = sizes.get(&std::ptr::from_ref(schema)) {
            return Ok(known);
        }
        // Until its size is known, a schema counts as one, which is what ends a cycle.
        sizes.insert(schema, 1);
        let mut total = 1;
        for next in walk::children(schema).iter().map(|child| child.schema).chain(target(schema, root)) {
            total += size(next, root, depth + 1, sizes)?;
            if total > limits::EXPANDED_NODES {
                bail!(OverLimit: "with its references expanded it passes the limit of 100,000 nodes");
            }
        }
        sizes.insert(schema, total);
        Ok(total)
    }
    if toolroom_json::depth(root) > limits::NESTING {
        bail!(OverLimit: "The schema is too large: nesting passes the limit of {} levels", limits::NESTING);
    }
    size(root, root, 0, &mut HashMap::new()).map(drop).map_err(|why| why.within("The schema is too large"))
}

/// Removes the definitions at the top that no reference leads to, and says whether there were any.
pub fn remove_unused_definitions(root: &mut Value) -> bool {
    let all = walk::all(root);
    let references = all.iter().flat_map(|(at, schema)| {
        ["$ref", "$dynamicRef"].into_iter().filter_map(move |key| Some((at, schema[key].as_str()?)))
    });
    let definition = |at: &str| at.split('/').take(3).collect::<Vec<_>>().join("/");
    // A reference by anchor or by id could lead anywhere.
    let Some(links) = references
        .map(|(at, to)| Some((definition(at), definition(&to_pointer(to)?))))
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let is_definition = |at: &str| at.starts_with("/$defs/") || at.starts_with("/definitions/");
    let mut targets = HashMap::<_, Vec<_>>::new();
    for (from, to) in &links {
        targets.entry(Some(from).filter(|from| is_definition(from))).or_default().push(to);
    }
    let (mut pending, mut used) = (targets.remove(&None).unwrap_or_default(), HashSet::new());
    while let Some(reached) = pending.pop() {
        used.insert(reached);
        pending.extend(targets.remove(&Some(reached)).unwrap_or_default());
    }
    let mut changed = false;
    for keyword in ["$defs", "definitions"] {
        let Some(definitions) = root.get_mut(keyword).and_then(Value::as_object_mut) else { continue };
        let before = definitions.len();
        definitions
            .retain(|name, _| used.contains(&toolroom_json::pointer::join(&format!("/{keyword}"), name)));
        changed |= definitions.len() < before;
        changed |= definitions.is_empty()
            && root.as_object_mut().and_then(|root| root.shift_remove(keyword)).is_some();
    }
    changed
}
