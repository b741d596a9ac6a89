//! Says how a request differs from a recorded one.

use toolroom_json::{Json, names};

use super::form::Form;

/// A difference is quoted with up to so many characters on each side of it.
const AROUND: usize = 40;
/// Of a longer difference, the start and the end are quoted.
const LONGEST: usize = 200;
const MOST_LISTED: usize = 5;

/// One place, and what each request has there. What one lacks is empty.
pub(super) struct Difference {
    pub(super) place: String,
    pub(super) recorded: String,
    pub(super) sent: String,
}

impl Difference {
    /// How many bytes of the longer side are not in the other.
    pub(super) fn size(&self) -> usize {
        let (start, end) = shared_ends(&self.recorded, &self.sent);
        self.recorded.len().max(self.sent.len()) - start - end
    }

    /// As part of a sentence.
    pub(super) fn in_words(&self) -> String {
        match (excerpts(&self.recorded, &self.sent), &self.place) {
            ([old, new], place) if old.is_empty() => format!("{place} is new: “{new}”"),
            ([old, new], place) if new.is_empty() => format!("{place} is gone: it was “{old}”"),
            ([old, new], place) => format!("{place} had “{old}”, and now has “{new}”"),
        }
    }
}

/// As the lines of a diff, each after a line break.
pub(super) fn listed(differences: &[Difference]) -> String {
    let lines = |Difference { place, recorded, sent }: &Difference| {
        let [old, new] =
            excerpts(recorded, sent).map(|side| if side.is_empty() { "(nothing)".to_owned() } else { side });
        format!("\n  {place}\n  - recorded: {old}\n  + sent:     {new}")
    };
    let more = differences.len().checked_sub(MOST_LISTED).filter(|&more| more > 0);
    let more = more.map(|more| format!("\n  and {}", names::counted(more, "other difference")));
    differences.iter().take(MOST_LISTED).map(lines).chain(more).collect()
}

/// All but those in the wording. The fields come before the history.
pub(super) fn in_frame(recorded: &Form, sent: &Form) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(
        "the address".to_owned(),
        &recorded.address.as_str().into(),
        &sent.address.as_str().into(),
        &mut found,
    );
    let mut keys = keys_of(&recorded.body, &sent.body);
    keys.sort_by_key(|key| *key == sent.history_field);
    keys.into_iter()
        .for_each(|key| compare(key.to_owned(), &recorded.body[key], &sent.body[key], &mut found));
    found
}

pub(super) fn in_wording(recorded: &Form, sent: &Form) -> Vec<Difference> {
    let only_sent = sent.wording.keys().filter(|label| !recorded.wording.contains_key(*label));
    let difference = |label: &String| {
        let sides =
            [recorded, sent].map(|form| form.wording.get(label).map(|text| Json::from(text.masked.clone())));
        let sides = sides.map(Option::unwrap_or_default);
        let words = sides.each_ref().map(|side| words_in(side).join("\n"));
        // The words may be the same, and a cache breakpoint or a role another.
        let [recorded, sent] = if words[0] == words[1] { sides.each_ref().map(quoted) } else { words };
        (sides[0] != sides[1]).then(|| Difference { place: label.clone(), recorded, sent })
    };
    recorded.wording.keys().chain(only_sent).filter_map(difference).collect()
}

fn words_in(value: &Json) -> Vec<&str> {
    match value {
        Json::String(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(words_in).collect(),
        Json::Object(_) => words_in(value.any(&["text", "content", "parts"])),
        _ => Vec::new(),
    }
}

fn keys_of<'a>(a: &'a Json, b: &'a Json) -> Vec<&'a str> {
    let mut keys: Vec<_> = a.members().iter().chain(b.members()).map(|(key, _)| key.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn compare(place: String, recorded: &Json, sent: &Json, found: &mut Vec<Difference>) {
    match (recorded, sent) {
        _ if recorded == sent => {}
        (Json::Object(_), Json::Object(_)) => {
            let count = found.len();
            for key in keys_of(recorded, sent) {
                compare(format!("{place}.{key}"), &recorded[key], &sent[key], found);
            }
            // One has a null that the other leaves out.
            if found.len() == count {
                found.push(Difference { place, recorded: recorded.compact(), sent: sent.compact() });
            }
        }
        (Json::Array(old), Json::Array(new)) => {
            // What both end with is set aside, so that one item more does not shift all that follow it.
            let alike = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
            let (old, new) = (&old[..old.len() - alike], &new[..new.len() - alike]);
            for index in 0..old.len().max(new.len()) {
                let [old, new] = [old, new].map(|items| items.get(index).unwrap_or(&Json::Null));
                compare(format!("{place}[{index}]"), old, new, found);
            }
        }
        (Json::String(old), Json::String(new)) => {
            found.push(Difference { place, recorded: old.clone(), sent: new.clone() })
        }
        _ => found.push(Difference { place, recorded: quoted(recorded), sent: quoted(sent) }),
    }
}

fn quoted(value: &Json) -> String {
    if value.is_null() { String::new() } else { value.compact() }
}

/// How many bytes both start with, and how many more both end with.
fn shared_ends(a: &str, b: &str) -> (usize, usize) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let start = shared(&mut a.chars().zip(b.chars()));
    (start, shared(&mut a[start..].chars().rev().zip(b[start..].chars().rev())))
}

/// The part of each in which they differ, on one line.
fn excerpts(a: &str, b: &str) -> [String; 2] {
    let (start, end) = shared_ends(a, b);
    [a, b].map(|text| {
        let from = text.floor_char_boundary(start.saturating_sub(AROUND));
        let to = text.ceil_char_boundary((text.len() - end + AROUND).min(text.len()));
        let part = match &text[from..to] {
            part if part.len() <= LONGEST + 2 * AROUND => part.to_owned(),
            part => {
                let kept = AROUND + LONGEST / 2;
                format!(
                    "{}…{}",
                    &part[..part.floor_char_boundary(kept)],
                    &part[part.ceil_char_boundary(part.len() - kept)..]
                )
            }
        };
        let visible = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        format!(
            "{}{}{}",
            dots(from > 0),
            part.chars().map(visible).collect::<String>(),
            dots(to < text.len())
        )
    })
}
