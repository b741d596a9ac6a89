//! Names and positions in the lists that users keep.

/// `stem`, or else the first of `stem_2`, `stem_3`… that is not taken.
pub fn free(stem: &str, mut taken: impl FnMut(&str) -> bool) -> String {
    let mut name = stem.to_owned();
    let mut number = 1;
    while taken(&name) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

pub fn pascal_case(name: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(['_', '-', ' ']).map(capitalise).collect()
}

pub fn move_item<T>(items: &mut Vec<T>, from: usize, to: usize) {
    let item = items.remove(from);
    items.insert(to.min(items.len()), item);
}

/// Removes the item at `index`, if there is one.
pub fn remove_item<T>(items: &mut Vec<T>, index: usize) {
    if index < items.len() {
        items.remove(index);
    }
}

/// `a`, `b` and `c`, each in backticks, and after a few of them only how many more there are.
pub fn listed<T: AsRef<str>>(names: &[T]) -> String {
    listed_up_to(4, names)
}

/// The same for a note that is the only account of them, so that only an unusually long list is cut.
pub fn listed_fully<T: AsRef<str>>(names: &[T]) -> String {
    listed_up_to(40, names)
}

fn listed_up_to<T: AsRef<str>>(shown: usize, names: &[T]) -> String {
    let mut parts: Vec<_> = names.iter().take(shown).map(|name| format!("`{}`", name.as_ref())).collect();
    let last = if names.len() > shown {
        format!("{} more", names.len() - shown)
    } else {
        parts.pop().unwrap_or_default()
    };
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

/// `1 call` or `2 calls`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// The words of `text` in lower case. It is cut at punctuation and at each capital that follows a small letter.
pub fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in text.chars() {
        if c.is_alphanumeric() {
            if !last.is_alphanumeric() || last.is_lowercase() && c.is_uppercase() {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
        }
        last = c;
    }
    words
}
