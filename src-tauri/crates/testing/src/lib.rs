//! What the crates' tests share. No program depends on it.

#![expect(clippy::unwrap_used, reason = "a test should fail here")]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolroom_dialect::Encoded;
use toolroom_formats::import::import;
use toolroom_json::{Json, JsonText};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Block, Call, Content, Reply, Step, ToolResult};
use toolroom_model::request::Request;
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::{Answer, Outcome};
use toolroom_project::Project;

/// A path in `../shared/data`, which holds other people's data beside the checkout. A test that calls this must
/// be marked `#[cfg_attr(not(shared_data), ignore = "…")]`, so that it shows as skipped where the data is absent.
pub fn shared_data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data").join(path)
}

/// Each recorded exchange of a dialect in `exchanges` or `responses`. Only the model makers' own dialects have any.
pub fn records(folder: &Path, dialect: Dialect) -> Vec<Json> {
    if !Dialect::USUAL.contains(&dialect) {
        return Vec::new();
    }
    let text = std::fs::read_to_string(folder.join(format!("{}.jsonl", dialect.name()))).unwrap();
    text.lines().map(|line| JsonText::stored(line).unwrap().json()).collect()
}

/// Fails if a file that is made from the code is stale. `./x fix` writes it.
pub fn check_generated(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(file);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(text.lines()), "{file} is stale: run ./x fix");
}

pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

pub fn tide_project() -> Project {
    let tool = r#"{"name": "get_tide", "description": "Next high tide.", "input_schema":
        {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}}"#;
    Project { system: "Be brief.".into(), ..import(tool, None).unwrap().project }
}

pub fn setup(project: &Project, dialect: Dialect) -> Arc<Setup> {
    Arc::new(project.setup(&Models::with(&[]), Some(Provider::speaking(dialect)), None))
}

pub fn encode(setup: &Setup, steps: &[Step]) -> Encoded {
    toolroom_lint::encode(&Request { setup, steps: &shared(steps) })
}

pub fn shared(steps: &[Step]) -> Vec<Arc<Step>> {
    steps.iter().cloned().map(Arc::new).collect()
}

pub fn message(text: &str) -> Step {
    Step::question(text)
}

/// A hand-written reply with a call for each id, name and arguments.
pub fn calls(calls: &[(&str, &str, &str)]) -> Step {
    let block = |&(id, name, arguments): &(&str, &str, &str)| {
        Block::from(Content::Call(Call {
            id: id.into(),
            name: name.into(),
            arguments: arguments.into(),
            ..Call::default()
        }))
    };
    Step::Reply(Reply { blocks: calls.iter().map(block).collect(), ..Reply::default() })
}

pub fn results(results: &[(&str, Outcome, &str)]) -> Step {
    let result = |&(call, outcome, text): &(&str, Outcome, &str)| ToolResult {
        call: call.into(),
        answer: Answer::plain(outcome, text),
    };
    Step::Results { results: results.iter().map(result).collect() }
}
