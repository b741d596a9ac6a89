//! Ranks texts by the words that they share with a query, with BM25.

use bm25::{SearchEngine, SearchEngineBuilder, Tokenizer};
use rust_stemmers::{Algorithm, Stemmer};

pub struct Index {
    engine: SearchEngine<u32, u32, EnglishStems>,
}

impl Index {
    pub fn new(texts: impl IntoIterator<Item = String>) -> Self {
        Self {
            engine: SearchEngineBuilder::<u32, u32, _>::with_tokenizer_and_corpus(EnglishStems, texts)
                .build(),
        }
    }

    /// The positions of the texts that share a word with `query`, the best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let mut hits = self.engine.search(query, None);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.document.id.cmp(&b.document.id)));
        hits.iter().map(|hit| hit.document.id as usize).collect()
    }
}

struct EnglishStems;

impl Tokenizer for EnglishStems {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let stemmer = Stemmer::create(Algorithm::English);
        let stop_words = stop_words::get(stop_words::LANGUAGE::English);
        let text = text.to_lowercase();
        text.split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty() && !stop_words.contains(word))
            .map(|word| stemmer.stem(word).into_owned())
            .collect()
    }
}
