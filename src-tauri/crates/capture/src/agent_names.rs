//! Tells the agents of one run apart. A request does not name its agent, so each is called by the words of its own
//! prompt: the first that the other agents' prompts do not start with too.

use std::collections::HashMap;
use std::sync::Arc;

use toolroom_model::setup::Setup;

use crate::recording::Conversation;

/// An app has few agents. A run with more kinds of request than this makes them up as it goes.
const MOST_KINDS: usize = 50;
const LONGEST_NAME: usize = 60;
const INTRODUCTIONS: [&str; 4] = ["You are the ", "You are an ", "You are a ", "You are "];

/// For each conversation, its agents in the order in which they took it. All are empty if the run has only one.
pub fn agent_names(conversations: &[Conversation]) -> Vec<Vec<String>> {
    let setups = conversations.iter().map(|one| one.turns.iter().map(|turn| &turn.setup).collect());
    names_of(&setups.collect::<Vec<_>>())
}

fn names_of<'a>(conversations: &[Vec<&'a Arc<Setup>>]) -> Vec<Vec<String>> {
    let mut kinds: Vec<&Setup> = Vec::new();
    for setup in conversations.iter().flatten() {
        if kinds.len() < MOST_KINDS && !kinds.iter().any(|kind| is_same_kind(kind, setup)) {
            kinds.push(setup);
        }
    }
    let mut known = HashMap::new();
    let mut name = |setup: &&'a Arc<Setup>| {
        known.entry(Arc::as_ptr(setup)).or_insert_with(|| name_among(setup, &kinds)).clone()
    };
    let mut all: Vec<Vec<_>> =
        conversations.iter().map(|setups| setups.iter().map(&mut name).collect()).collect();
    all.iter_mut().for_each(Vec::dedup);
    let mut names = all.iter().flatten();
    let first = names.next();
    if names.all(|name| Some(name) == first) {
        all.iter_mut().for_each(Vec::clear);
    }
    all
}

/// The prompt does not count, since one agent's may hold the time or its user's data.
fn is_same_kind(a: &Setup, b: &Setup) -> bool {
    std::ptr::eq(a, b)
        || a.model == b.model
            && a.output.as_ref().map(|output| &output.schema)
                == b.output.as_ref().map(|output| &output.schema)
            && a.tools.iter().map(|tool| &tool.name).eq(b.tools.iter().map(|tool| &tool.name))
}

fn name_among(setup: &Setup, kinds: &[&Setup]) -> String {
    let prompt = setup.system.trim();
    let others = kinds.iter().filter(|kind| !is_same_kind(kind, setup)).map(|kind| kind.system.trim());
    let common =
        |other: &str| prompt.bytes().zip(other.bytes()).take_while(|(own, other)| own == other).count();
    // One agent whose tools change has one prompt, and keeps its name.
    let shared = others.map(common).filter(|&length| length < prompt.len()).max().unwrap_or(0);
    let start = sentence_ends(&prompt[..prompt.floor_char_boundary(shared + 1)]).last().unwrap_or(0);
    let own = prompt[start..].trim_start_matches(|c: char| c.is_whitespace() || c == '#');
    let own = INTRODUCTIONS.iter().find_map(|words| own.strip_prefix(words)).unwrap_or(own);
    let sentence =
        own[..sentence_ends(own).next().unwrap_or(own.len())].trim_end_matches(['.', '\n', '\r', ' ']);
    let mut letters = sentence.chars();
    match letters.next() {
        Some(first) => {
            let start: String = first.to_uppercase().chain(letters.by_ref().take(LONGEST_NAME)).collect();
            if letters.next().is_some() { start + "…" } else { start }
        }
        None => {
            let about = setup.output.iter().chain(&setup.tools).next();
            about.map_or_else(|| setup.model.clone(), |tool| format!("{} with {}", setup.model, tool.name))
        }
    }
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.match_indices(['\n', '.', '。']).map(|(at, mark)| (at + mark.len(), mark));
    ends.filter(|&(end, mark)| mark != "." || text[end..].starts_with(char::is_whitespace))
        .map(|(end, _)| end)
}

#[cfg(test)]
mod tests {
    use toolroom_model::catalog::Models;
    use toolroom_model::tool::Tool;

    use super::*;

    fn agent(system: &str, tool: &str) -> Arc<Setup> {
        let tools = vec![Arc::new(Tool::blank(tool.to_owned()))];
        Arc::new(Setup { system: system.into(), tools, ..Setup::new(&Models::with(&[]), None, Some("m")) })
    }

    #[test]
    fn an_agent_is_called_by_the_first_words_that_are_its_own() {
        let shared = "# Context\nYou are one of several agents. Never mention it.";
        let desk = agent(&format!("{shared} You are a friendly clerk. Route the sailor."), "transfer");
        let pilots =
            ["noon", "one"].map(|time| agent(&format!("{shared}\nYou are the Pilot. It is {time}."), "tide"));
        let (guard, silent) = (agent("Prüfe die Frage.", "verdict"), agent("", "title"));
        let names = names_of(&[vec![&guard], vec![&desk, &pilots[0], &pilots[1]], vec![&silent]]);
        assert_eq!(names, [&["Prüfe die Frage"][..], &["Friendly clerk", "Pilot"], &["m with title"]]);
        assert_eq!(names_of(&[vec![&pilots[0]], vec![&pilots[1]]]), [[""; 0]; 2]);
    }
}
