//! Finds the conversations that mention some words, in upper or lower case.

use toolroom_model::conversation::{Step, Tree};

use crate::recording::Conversation;

pub struct Query(Vec<String>);

impl Query {
    /// There is none without a word.
    pub fn new(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split_whitespace().map(str::to_lowercase).collect();
        (!words.is_empty()).then_some(Self(words))
    }

    /// Whether each word is in one of the `labels`, or in a message, a reply, a call or a result.
    pub fn finds<'a>(&self, labels: impl IntoIterator<Item = &'a str>, tree: &Tree) -> bool {
        let mut missing: Vec<_> = self.0.iter().collect();
        let mut has_the_rest = |text: &str| {
            let text = text.to_lowercase();
            missing.retain(|word| !text.contains(*word));
            missing.is_empty()
        };
        labels.into_iter().any(&mut has_the_rest)
            || (1..=tree.newest()).filter_map(|id| tree.step(id)).any(|step| match &**step {
                Step::Message { text, .. } | Step::System { text } => has_the_rest(text),
                Step::Reply(reply) => {
                    has_the_rest(&reply.text())
                        || reply.detail.as_deref().is_some_and(&mut has_the_rest)
                        || reply.calls().any(|call| has_the_rest(&call.name) || has_the_rest(&call.arguments))
                }
                Step::Results { results } => results.iter().any(|result| has_the_rest(&result.answer.text)),
                Step::Tools { .. } => false,
            })
    }

    /// The numbers of those that it finds in the recording of this `name`. The words `error` and `invalid` also find
    /// the conversations that are marked so.
    pub fn among(&self, name: &str, conversations: &[Conversation], agents: &[Vec<String>]) -> Vec<usize> {
        let is_found = |&number: &usize| {
            let Conversation { marks, tree, .. } = &conversations[number];
            let marks = [marks.has_error.then_some("error"), marks.has_invalid_call.then_some("invalid")];
            let agents = agents[number].iter().map(String::as_str);
            self.finds(marks.into_iter().flatten().chain(agents).chain([name]), tree)
        };
        (0..conversations.len()).filter(is_found).collect()
    }
}
