//! The counter's side of `./x fit`: it writes out renderings, traits and counts for `tests/fit/fit.py`,
//! so that what is fitted and scored is this code and no copy of it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::{Provider, Setup};
use toolroom_testing::shared;

use crate::family::Estimator;
use crate::piece::Piece;
use crate::rendering::Rendering;
use crate::{Counter, vocabulary};

/// `FIT_FOLDER` holds `in.jsonl`. Each line is answered with one in `out.jsonl`.
fn answer_each(mut answer: impl FnMut(&Json) -> Value) {
    let folder = PathBuf::from(std::env::var_os("FIT_FOLDER").unwrap());
    let lines = std::fs::read_to_string(folder.join("in.jsonl")).unwrap();
    let answers: String =
        lines.lines().map(|line| format!("{}\n", answer(&Json::parse(line).unwrap()))).collect();
    std::fs::write(folder.join("out.jsonl"), answers).unwrap();
}

/// A line has a `request` or tools, a `model`, and perhaps a `dialect`.
fn read(line: &Json, models: &Models) -> Option<(Setup, Vec<Arc<toolroom_model::conversation::Step>>)> {
    let dialect = line["dialect"].as_str().map(|name| name.parse::<Dialect>().unwrap());
    let imported = import(&line["request"].compact(), dialect).ok()?;
    Some((
        imported.project.setup(models, dialect.map(Provider::speaking), line["model"].as_str()),
        shared(&imported.steps),
    ))
}

#[test]
#[ignore = "a part of ./x fit"]
fn renderings() {
    let models = Models::with(&[]);
    answer_each(|line| {
        let Some((setup, steps)) = read(line, &models) else { return Value::Null };
        let (request, estimator) = (Request { setup: &setup, steps: &steps }, Estimator::of(&setup));
        let (parts, style) = (toolroom_lint::outline(&request).parts, estimator.family.style);
        let mut all: Vec<_> =
            parts.iter().copied().map(|part| Piece::of(part, &request).render(style)).collect();
        all.extend(style.framing(&request));
        all.extend(
            parts.iter().copied().any(|part| matches!(part, Part::Tool(_))).then(|| style.preamble(&setup)),
        );
        // The peers take Chat Completions.
        let as_chat = toolroom_lint::encode(&Request {
            setup: &setup.in_dialect(Dialect::OpenaiChat, &models),
            ..request
        })
        .body;
        let mut charges = BTreeMap::<_, usize>::new();
        for (name, times) in all
            .iter()
            .flat_map(|rendering| estimator.overheads(rendering))
            .filter(|(name, _)| estimator.known(name).is_none())
        {
            *charges.entry(name).or_default() += times;
        }
        let texts =
            all.iter().flat_map(Rendering::pieces).map(|(_, text, _)| text).filter(|text| !text.is_empty());
        json!({
            "family": estimator.family.name, "vocabulary": estimator.family.vocabulary, "plain_id": estimator.id, "charges": charges,
        "texts": texts.collect::<Vec<_>>(), "chat": serde_json::from_str::<Value>(&as_chat).unwrap(),
        })
    });
}

#[test]
#[ignore = "a part of ./x fit"]
fn traits() {
    answer_each(|text| {
        let mut sums = HashMap::<String, f32>::new();
        crate::bpe::O200K.cut(text.text(), |_, token, joined| {
            vocabulary::traits(token, joined)
                .into_iter()
                .for_each(|(name, amount)| *sums.entry(name).or_default() += amount);
        });
        json!(sums)
    });
}

#[test]
#[ignore = "a part of ./x fit"]
fn counts() {
    let (models, mut counter) = (Models::with(&[]), Counter::default());
    answer_each(|line| {
        let Some((setup, steps)) = read(line, &models) else { return Value::Null };
        let request = Request { setup: &setup, steps: &steps };
        let count = counter.estimate(&request);
        json!({"total": count.total, "tools": count.of(&[crate::Kind::Tool])})
    });
}
