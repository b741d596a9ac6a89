//! The words of names and descriptions, for the rules of style and for shortening. They know English only.

use std::collections::BTreeSet;

use toolroom_json::names::words;
use toolroom_model::tool::Tool;

/// Each row holds words that mean the same to a model that chooses between tools.
const SYNONYMS: [&[&str]; 6] = [
    &["get", "fetch", "lookup", "look", "retrieve", "load", "obtain"],
    &["search", "find", "query"],
    &["create", "add", "make", "new"],
    &["delete", "remove", "erase"],
    &["update", "edit", "modify", "change"],
    &["user", "customer", "client", "person"],
];

const STOP_WORDS: &str = "a an the of to for in on at by with and or from this that it its is are be as about up s tool function \
    given specific specified use used info information detail data";

const VERBS: &str = "accept add analyze answer append apply approve archive ask assign attach book build calculate call cancel \
    check checkout choose clear click clone close commit compare compute configure confirm connect convert copy count create \
    deploy describe diff disable dismiss download drag drop duplicate echo edit enable erase estimate evaluate execute export \
    extract fetch fill filter find follow fork format generate get handle hover import insert install invite list load lock log \
    lookup make manage mark merge modify move navigate notify open parse pay pin plan play post press publish pull push put \
    query read record refund register reject remove rename render replace reply report reprioritize request reset resize resolve \
    restore retrieve run save scan schedule search select send set share show simulate star start stop store submit subscribe \
    summarize switch sync tag take test toggle track transfer translate trigger type unlock unstar update upload validate verify \
    view wait watch write";

/// Whether `word` is one of those in `list`, which has spaces between them.
pub(crate) fn is_word_in(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(crate) fn is_verb(word: &str) -> bool {
    is_word_in(word, VERBS)
}

/// The words that carry meaning, each in its plainest form.
pub fn key_words(text: &str) -> BTreeSet<String> {
    let plain = |word: String| {
        let word = word
            .strip_suffix("es")
            .filter(|stem| stem.ends_with("ch"))
            .or(word.strip_suffix('s').filter(|stem| stem.len() > 2))
            .unwrap_or(&word);
        (!is_word_in(word, STOP_WORDS) && !is_word_in(&format!("{word}s"), STOP_WORDS))
            .then(|| SYNONYMS.iter().find(|row| row.contains(&word)).map_or(word, |row| row[0]).to_owned())
    };
    words(text).into_iter().filter_map(plain).collect()
}

/// Whether the description says no more than the name.
pub(crate) fn is_vague(tool: &Tool) -> bool {
    tool.description.is_ascii() && key_words(&tool.description).is_subset(&key_words(&tool.name))
}

/// Words that say only that a description is missing.
const EXCUSES: &str = "todo tbd fixme undocumented missing no not provided available here goes";
/// Words that a framework puts beside a name, as in “Parameter draught”.
const LABELS: &str = "parameter param property argument arg tool description";
/// Beside one of these a label does describe, as in “Property name”.
const GENERIC_NAMES: &str = "name id type key value title text";

/// Whether `description` is what a framework or a template writes for `name` when nobody has described it.
pub(crate) fn is_placeholder(description: &str, name: &str) -> bool {
    const LONGEST: usize = 100;
    if description.len() > LONGEST {
        return false;
    }
    let (name, mut added) = (words(name), words(description));
    added.retain(|word| !name.contains(word) && !is_word_in(word, "the a an for of is"));
    let is_generic = name.iter().all(|word| is_word_in(word, GENERIC_NAMES) || is_word_in(word, LABELS));
    let has_excuse = added.iter().any(|word| is_word_in(word, EXCUSES));
    (has_excuse || !added.is_empty() && !is_generic)
        && added.iter().all(|word| is_word_in(word, EXCUSES) || is_word_in(word, LABELS))
}
