//! Keeps the start of a long list or text, and tells the model how much is gone, so that it can ask for more.
//! A result that was paged before has one such count, of all that is gone.

use std::collections::HashSet;

use toolroom_json::splice::Splices;
use toolroom_json::{Entry, Error, JsonText, Place, names, quote};

use crate::trim::Trimmed;

pub(crate) fn first_lines(text: &str, size: usize) -> Trimmed {
    let (lines, earlier) = without_note(text).unwrap_or((text, 0));
    let kept: String = lines.split_inclusive('\n').take(size).collect();
    let cut = lines[kept.len()..].lines().count();
    if cut == 0 {
        return Trimmed { text: text.into(), paged: None };
    }
    let paged = format!("{kept}[{} omitted]", names::counted(cut.saturating_add(earlier), "line"));
    if_shorter(text, paged, format!("This cuts {}.", names::counted(cut, "line")))
}

/// The lines of a text that ends with a count of omitted ones, and that count.
fn without_note(text: &str) -> Option<(&str, usize)> {
    let (lines, last) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
    let count = last.strip_prefix('[')?.split(' ').next()?.parse().ok()?;
    (last == format!("[{} omitted]", names::counted(count, "line"))).then_some((lines, count))
}

/// Cuts the list that loses the most text by it.
pub(crate) fn first_items(text: &str, size: usize) -> Result<Trimmed, Error> {
    let (whole, mut splices) = (JsonText::strict(text)?.place(), Splices::default());
    let said = if excess(&whole, size).is_some() {
        splices.remove_entries(&whole, |index| index >= size);
        let cut = names::counted(whole.entries.len() - size, "item");
        format!("This cuts {cut}. A bare list has no place to tell the model so.")
    } else if let Some((holder, list)) = largest_list(&whole, size) {
        splices.remove_entries(&list.value, |index| index >= size);
        note_omitted(text, holder, list, list.value.entries.len() - size, &mut splices)
    } else {
        return Ok(Trimmed { text: text.into(), paged: None });
    };
    Ok(if_shorter(text, splices.apply(text), said))
}

fn if_shorter(text: &str, paged: String, said: String) -> Trimmed {
    if paged.len() < text.len() {
        return Trimmed { text: paged.into(), paged: Some(said) };
    }
    let said = "This cuts nothing, since telling the model would take more room than it saves.";
    Trimmed { text: text.into(), paged: Some(said.to_owned()) }
}

/// Puts the number of omitted items after `list`, or adds to the one that `holder` has. Says what it did.
fn note_omitted(text: &str, holder: &Place, list: &Entry, cut: usize, splices: &mut Splices) -> String {
    let key = list.key.as_deref().unwrap_or_default();
    // A filter that picks the count from a result without one leaves null.
    let number = |member: &Entry| match &text[member.value.bytes.clone()] {
        "null" => Some(0),
        written => written.parse::<usize>().ok(),
    };
    let is_taken = |name: &str| holder.member(name).is_some_and(|member| number(member).is_none());
    let (name, items) = (names::free(&format!("{key}_omitted"), is_taken), names::counted(cut, "item"));
    if let Some(earlier) = holder.member(&name) {
        let total = cut.saturating_add(number(earlier).unwrap_or_default());
        splices.replace(earlier.value.bytes.clone(), total.to_string());
        return format!("This cuts {items} of `{key}`, and raises `{name}` to {total}.");
    }
    let (colon, end) = (&text[list.colon()], list.bytes().end);
    let comma = match (holder.comma(), holder.opening()) {
        (Some(comma), _) => text[comma].to_owned(),
        (None, Some(opening)) if !opening.is_empty() => format!(",{}", &text[opening]),
        (None, _) => colon.trim_start().replace(':', ","),
    };
    splices.replace(end..end, format!("{comma}{}{colon}{cut}", quote(&name)));
    format!("This cuts {items} of `{key}`, and adds `{name}`.")
}

/// The bytes of a list after its first `size` items, if it has more.
fn excess(place: &Place, size: usize) -> Option<usize> {
    let first = place.entries.get(size).filter(|_| place.is_list)?;
    Some(place.bytes.end - first.bytes().start)
}

/// Among the lists that are in no other list, the one with the largest excess, and the object that holds it.
fn largest_list(holder: &Place, size: usize) -> Option<(&Place, &Entry)> {
    if holder.is_list {
        return None;
    }
    // Of a repeated key, only the last member counts.
    let mut seen = HashSet::new();
    let members = holder.entries.iter().rev().filter(|member| seen.insert(&member.key));
    let lists = members.filter_map(|member| match excess(&member.value, size) {
        Some(_) => Some((holder, member)),
        None => largest_list(&member.value, size),
    });
    lists.max_by_key(|(_, list)| excess(&list.value, size))
}
