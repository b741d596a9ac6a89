//! How counting and linting scale, as ratios within one run. `./x bench` runs it.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use toolroom_formats::import::import;
use toolroom_lint::{Linter, Scope};
use toolroom_model::catalog::Models;
use toolroom_model::request::Request;
use toolroom_model::tool::Answer;
use toolroom_project::Project;
use toolroom_tokens::Counter;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

fn report(what: &str, [small, large]: [Duration; 2], most: f64) {
    let ratio = large.as_secs_f64() / small.as_secs_f64();
    let verdict = if ratio <= most { "" } else { ", MISSED" };
    println!("| {what} | {small:.2?}, {large:.2?}: ×{ratio:.1} (target {most}{verdict}) |");
}

/// The median time for each input. They take turns, so that a slow spell of the machine falls on all alike.
fn in_turns<const N: usize>(inputs: &[String; N], work: impl Fn(&str) -> Duration) -> [Duration; N] {
    let rounds: Vec<_> = (0..15).map(|_| inputs.each_ref().map(|input| work(input))).collect();
    std::array::from_fn(|input| median(rounds.iter().map(|round| round[input]).collect()))
}

fn count_text(text: &str) -> Duration {
    let setup = Project::default().setup(&Models::with(&[]), None, None);
    let answer = Answer { text: text.into(), ..Answer::default() };
    timed(|| Counter::default().result("f", &answer, &setup))
}

fn rows(bytes: usize) -> String {
    let row = |n: usize| json!({"id": 100_000 + n, "status": "delivered", "log": [{"at": "2026-03-04T08:00:00Z", "by": "the depot"}]});
    json!({"orders": (0..bytes / row(0).to_string().len()).map(row).collect::<Vec<_>>()}).to_string()
}

/// Whole copies overlap with one another, which is the most work for the rules.
fn copied(tools: &[Value], copies: usize) -> String {
    let renamed = |(index, tool): (usize, &Value)| {
        let mut tool = tool.clone();
        tool["name"] =
            format!("{}_{}", tool["name"].as_str().unwrap_or_default(), index / tools.len()).into();
        tool
    };
    Value::from_iter(tools.iter().cycle().take(tools.len() * copies).enumerate().map(renamed)).to_string()
}

fn import_and_lint(list: &str) -> Duration {
    timed(|| import(list, None).map(|imported| Linter::default().lint(&imported.project, Scope::default())))
}

/// Edits each of the first tools in turn, and gives the times to count again and to encode again. All the encoding
/// comes first, or a long body would empty the processor's cache just before each count and be timed twice.
fn recount(list: &str) -> Outcome<[Duration; 2]> {
    let mut setup = import(list, None)?.project.setup(&Models::with(&[]), None, None);
    let (mut edits, mut encoding) = (Vec::new(), Vec::new());
    for index in (0..100).cycle().take(300) {
        Arc::make_mut(&mut setup.tools[index]).description.push('x');
        let start = Instant::now();
        std::hint::black_box(toolroom_lint::encode(&Request { setup: &setup, steps: &[] }));
        encoding.push(start.elapsed());
        edits.push(setup.clone());
    }
    let mut counter = Counter::default();
    let counting = edits.iter().map(|setup| timed(|| counter.count(&Request { setup, steps: &[] })));
    Ok([median(counting.collect()), median(encoding)])
}

fn main() -> Outcome<()> {
    report("count a result of 200 KB, of 2 MB", in_turns(&[200_000, 2_000_000].map(rows), count_text), 12.0);
    for (what, unit) in [("one letter", "a"), ("spaces", " "), ("emoji and CJK", "😀潮")] {
        let [time] = in_turns(&[unit.repeat(1_000_000 / unit.len())], count_text);
        println!("| count a megabyte of {what} | {time:.0?} |");
    }
    let Ok(list) = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../../shared/data/tools/mcp-github.json"
    )) else {
        eprintln!("skipped: the rest reads ../shared/data/tools, which is absent");
        return Ok(());
    };
    let tools: Vec<Value> = serde_json::from_value(serde_json::from_str::<Value>(&list)?["tools"].take())?;
    let lists = [1, 10].map(|copies| copied(&tools, copies));
    report("import and lint 117 tools, 1,170", in_turns(&lists, import_and_lint), 12.0);
    let turn = |_| Ok([recount(&lists[0])?, recount(&lists[1])?]);
    let turns = (0..7).map(turn).collect::<Outcome<Vec<_>>>()?;
    let [few, many] =
        [0, 1].map(|size| [0, 1].map(|work| median(turns.iter().map(|turn| turn[size][work]).collect())));
    report("recount after one edit among 117 tools, among 1,170", [few[0], many[0]], 2.0);
    report(
        "the same with the Wire pane open, which also encodes",
        [few[0] + few[1], many[0] + many[1]],
        12.0,
    );
    Ok(())
}
