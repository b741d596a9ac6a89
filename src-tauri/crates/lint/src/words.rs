//! The words of names and descriptions, for the rules of style and for shortening. They know English only.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Map, Value};
use toolroom_json::names::words;
use toolroom_model::tool::Tool;
use toolroom_schema::{kind, walk};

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

const WHEN_TO_USE: [&str; 12] = [
    "when ", "use this", "use it", "useful", "use for", "use to", "only ", "instead", "before ", "after ",
    " if ", "prefer",
];
const WHEN_NOT_TO_USE: [&str; 7] = ["not ", "n't", "never", "only ", "instead", "rather", "unless"];

/// Whether the description says no more than the name.
pub(crate) fn is_vague(tool: &Tool) -> bool {
    tool.description.is_ascii() && key_words(&tool.description).is_subset(&key_words(&tool.name))
}

/// What the rules about all the tools need to know of one. Those rules run after every keystroke, so this is
/// worked out only when the tool changes.
pub(crate) struct ToolSummary {
    /// Hashes of the key words of the name and of the description, where there are any. `nouns` is the hash of the name
    /// without its verbs, for a tool that looks something up.
    pub(crate) name: Option<u64>,
    pub(crate) nouns: Option<u64>,
    pub(crate) description: Option<u64>,
    /// Whether the description says when to use the tool, and when not to. It is absent for a description
    /// that is vague or not in English.
    pub(crate) guidance: Option<(bool, bool)>,
    pub(crate) searches: bool,
    pub(crate) is_destructive: bool,
    /// The number of optional parameters, as Anthropic counts them.
    pub(crate) optional: usize,
    /// The number of parameters that can have several types.
    pub(crate) unions: usize,
    pub(crate) schema_bytes: usize,
}

impl ToolSummary {
    pub(crate) fn of(tool: &Tool) -> Self {
        let all = walk::all(&tool.schema);
        let properties = || {
            all.iter()
                .flat_map(|(_, owner)| owner["properties"].as_object().into_iter().flat_map(Map::values))
        };
        let hash = |words: BTreeSet<String>| {
            (!words.is_empty()).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(words))
        };
        let does = |verbs| key_words(&tool.name).iter().any(|word| is_word_in(word, verbs));
        let text = tool.description.to_lowercase();
        let says = |cues: &[&str]| cues.iter().any(|cue| text.contains(cue));
        Self {
            name: hash(key_words(&tool.name)),
            nouns: hash(key_words(&tool.name).into_iter().filter(|word| !is_verb(word)).collect())
                .filter(|_| does("get search list read")),
            searches: does("search"),
            description: hash(key_words(&tool.description)),
            guidance: (text.is_ascii() && !is_vague(tool))
                .then(|| (says(&WHEN_TO_USE), says(&WHEN_NOT_TO_USE))),
            is_destructive: words(&tool.name)
                .iter()
                .any(|word| is_word_in(word, "delete destroy erase purge wipe terminate truncate")),
            optional: all.iter().map(|(_, owner)| optional_count(owner)).sum(),
            schema_bytes: tool.schema.to_string().len(),
            unions: properties()
                .filter(|schema| kind::types(schema).len() > 1 || schema.get("anyOf").is_some())
                .count(),
        }
    }
}

fn optional_count(object: &Value) -> usize {
    let required = kind::required_names(object);
    let names = object["properties"].as_object().into_iter().flat_map(Map::keys);
    names.filter(|name| !required.contains(name.as_str())).count()
}
