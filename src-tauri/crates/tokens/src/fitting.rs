//! The counter's side of `./x fit`: it writes out renderings, traits and counts for the scripts in `tests/fit`,
//! so that what is fitted and scored is this code and no copy of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use toolroom_json::{Json, JsonText};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::request::Request;

use crate::bpe::O200K;
use crate::family::Estimator;
use crate::recordings::{self, Read};
use crate::rendering::Rendering;
use crate::vocabulary::Vocabulary;
use crate::weights::Unit;
use crate::{Counter, Kind, piece};

/// It holds the questions in `in.jsonl`, and the fitted files as they stand so far.
fn folder() -> Option<PathBuf> {
    std::env::var_os("FIT_FOLDER").map(PathBuf::from)
}

/// During a fit, what stands in for a built-in file.
pub(crate) fn stand_in(file: &str) -> Option<&'static [u8]> {
    Some(std::fs::read(folder()?.join(file)).unwrap().leak())
}

/// Each line is answered with one in `out.jsonl`.
fn answer_each(mut answer: impl FnMut(&Json) -> Value) {
    let folder = folder().unwrap();
    let lines = std::fs::read_to_string(folder.join("in.jsonl")).unwrap();
    let answered = |line| format!("{}\n", answer(&JsonText::stored(line).unwrap().json()));
    std::fs::write(folder.join("out.jsonl"), lines.lines().map(answered).collect::<String>()).unwrap();
}

/// A line is a vocabulary's name and a text.
fn answer_each_text(answer: impl Fn(Vocabulary, &str) -> Value) {
    answer_each(|line| {
        answer(serde_json::from_value(line.first().to_value()).unwrap(), line.items()[1].text())
    });
}

fn answer_each_request(mut answer: impl FnMut(&Read, &Models) -> Value) {
    let models = Models::with(&[]);
    answer_each(|line| {
        Read::of(line, line["model"].text(), &models).map_or(Value::Null, |read| answer(&read, &models))
    });
}

#[test]
#[ignore = "a part of ./x fit"]
fn recordings() {
    let record = |(set, record): (&str, Json)| {
        let mut kept = record.without(&["response", "sse"]).to_value();
        kept["set"] = set.into();
        kept
    };
    answer_each(|_| recordings::all().into_iter().map(record).collect());
}

#[test]
#[ignore = "a part of ./x fit"]
fn tokens() {
    answer_each(|_| (0..O200K.size() as u32).map(|token| str::from_utf8(O200K.bytes(token)).ok()).collect());
}

#[test]
#[ignore = "a part of ./x fit"]
fn traits() {
    answer_each_text(|vocabulary, text| {
        let (weights, mut tokens, mut keys) = (vocabulary.weights().unwrap(), 0, Vec::new());
        Unit::each(text, |unit| {
            tokens += weights.size(&unit);
            weights.traits(&unit, text, |own| keys.push(own.key()));
        });
        json!({"tokens": tokens, "traits": keys})
    });
}

#[test]
#[ignore = "a part of ./x fit"]
fn weigh() {
    answer_each_text(|vocabulary, text| {
        let counted = Rendering::from(text).count(Kind::Message, "", vocabulary, 0);
        json!([counted.tokens, counted.unfamiliar])
    });
}

#[test]
#[ignore = "a part of ./x fit"]
fn renderings() {
    answer_each_request(|read, models| {
        let (estimator, outline) = (Estimator::of(&read.setup), toolroom_lint::outline(&read.request()));
        let (request, style) = (outline.sent.request(), estimator.family.style);
        let pieces = piece::all(&request, &outline.parts);
        let mut all: Vec<_> = pieces.iter().map(|(_, piece)| piece.render(style)).collect();
        all.extend(style.framing(&request));
        all.extend(piece::has_preamble(&outline.parts).then(|| style.preamble(request.setup)));
        let mut charges = BTreeMap::<_, usize>::new();
        for (name, times) in all.iter().flat_map(|rendering| estimator.overheads(rendering)) {
            if estimator.known(&name).is_none() {
                *charges.entry(name).or_default() += times;
            }
        }
        let stretches = || all.iter().flat_map(Rendering::pieces);
        // The peers take Chat Completions.
        let as_chat =
            Request { setup: &read.setup.in_dialect(Dialect::OpenaiChat, models), ..read.request() };
        json!({
            "family": estimator.family.name,
            "vocabulary": estimator.family.vocabulary,
            "borrows_vocabulary": estimator.family.borrows_vocabulary,
            "plain_id": estimator.id,
            "has_tools": !read.setup.tools.is_empty(),
            "charges": charges,
            "texts": Vec::from_iter(stretches().map(|(_, text, _)| text).filter(|text| !text.is_empty())),
            "specials": stretches().filter_map(|(.., special)| special).count(),
            "chat": serde_json::from_str::<Value>(&toolroom_lint::encode(&as_chat).body).unwrap(),
        })
    });
}

#[test]
#[ignore = "a part of ./x fit"]
fn counts() {
    let mut counter = Counter::default();
    answer_each_request(|read, _| {
        let count = read.count(&mut counter);
        json!({
            "total": count.total,
            "tools": count.of(&[Kind::Tool]),
            "unfamiliar": count.makeup.unfamiliar,
            "caveat": count.caveat(),
        })
    });
}
