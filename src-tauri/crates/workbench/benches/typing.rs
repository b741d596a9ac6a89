//! How long one key takes in the engine at two sizes of project, as ratios within one run. `./x bench` runs it.
//!
//! Each row times a key until the page has that view's fresh figures, and also until the key itself is answered.

use std::error::Error;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tokio::runtime::Handle;
use toolroom_runtime::home::Home;
use toolroom_runtime::tasks::WindowRequest;
use toolroom_workbench::Workbench;

type Outcome<T> = Result<T, Box<dyn Error>>;

const KEYS: usize = 41;

/// Stands in for the page. Of the view it keeps only which figures are stale.
struct Page {
    workbench: Workbench,
    requests: Receiver<WindowRequest>,
    view: Value,
    _home: TempDir,
}

impl Page {
    fn open(input: &Value, intents: &[Value], runtime: &Handle) -> Outcome<Self> {
        let (home, (sender, requests)) = (TempDir::new()?, mpsc::channel());
        let file = home.path().join("input.json");
        std::fs::write(&file, input.to_string())?;
        let on_request = move |request| _ = sender.send(request);
        let workbench =
            Workbench::start(Home::within(home.path()), Some(&file), runtime.clone(), on_request)?;
        let mut page = Self { workbench, requests, view: Value::Null, _home: home };
        [json!({"type": "hello"})].iter().chain(intents).try_for_each(|intent| page.send(intent.clone()))?;
        Ok(page)
    }

    fn send(&mut self, intent: Value) -> Outcome<()> {
        let update = serde_json::to_value(self.workbench.dispatch(serde_json::from_value(intent)?))?;
        if let Some(why) = update["refusal"].as_str().or(update["notices"][0].as_str()) {
            return Err(why.into());
        }
        let is_kept = |change: &&Value| {
            change["path"].as_str().is_some_and(|path| path.is_empty() || path.starts_with("/stale"))
        };
        let changes = update["patch"].as_array().into_iter().flatten().filter(is_kept).cloned().collect();
        Ok(json_patch::patch(&mut self.view, &serde_json::from_value::<json_patch::Patch>(changes)?)?)
    }

    /// Waits for `figure`, or without one for all of them.
    fn wait_for(&mut self, figure: Option<&str>) -> Outcome<()> {
        let is_awaited = |stale: &Value| figure.is_none_or(|figure| stale == figure);
        while self.view["stale"].as_array().is_some_and(|stale| stale.iter().any(is_awaited)) {
            self.requests.recv_timeout(Duration::from_secs(120))?;
            self.send(json!({"type": "sync"}))?;
        }
        Ok(())
    }
}

struct Row {
    what: &'static str,
    inputs: [Value; 2],
    /// They open the view.
    intents: Vec<Value>,
    key: fn(String) -> Value,
    figure: Option<&'static str>,
    target: f64,
}

impl Row {
    /// Prints the row, and says whether it met its target.
    fn measure(&self, runtime: &Handle) -> Outcome<bool> {
        let open = |input| Page::open(input, &self.intents, runtime);
        let mut pages = [open(&self.inputs[0])?, open(&self.inputs[1])?];
        let (mut answered, mut fresh) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        pages.iter_mut().try_for_each(|page| page.wait_for(None))?;
        // The sizes take turns, so that a slow spell of the machine falls on both alike.
        for (key, size) in (1..=KEYS).flat_map(|key| [(key, 0), (key, 1)]) {
            let (page, start) = (&mut pages[size], Instant::now());
            page.send(json!({"type": "design", "intent": {"type": "project", "edit": (self.key)("a, ".repeat(key))}}))?;
            answered[size].push(start.elapsed());
            page.wait_for(self.figure)?;
            fresh[size].push(start.elapsed());
            page.wait_for(None)?;
        }
        let ([small, large], [_, answer]) = (fresh.map(median), answered.map(median));
        let (what, target, ratio) = (self.what, self.target, large.as_secs_f64() / small.as_secs_f64());
        let verdict = if ratio <= target { "" } else { ", MISSED" };
        println!(
            "| {what} | {small:.1?}, {large:.1?}: ×{ratio:.1} (target {target}{verdict}); answered in {answer:.1?} |"
        );
        Ok(ratio <= target)
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn in_description(text: String) -> Value {
    json!({"type": "tool", "tool": 1, "edit": {"type": "setDescription", "text": text}})
}

fn in_prompt(text: String) -> Value {
    json!({"type": "setPrompt", "check": 0, "text": text})
}

fn strict_tool(properties: usize, by_reference: bool) -> Value {
    let named = |schema: &dyn Fn(usize) -> Value| {
        (0..properties).map(|n| (format!("field_{n}"), schema(n))).collect::<Map<_, _>>()
    };
    let plain = named(&|n| json!({"type": "string", "description": format!("Field number {n}.")}));
    let schema = match by_reference {
        true => {
            json!({"type": "object", "properties": named(&|n| json!({"$ref": format!("#/$defs/field_{n}")})), "$defs": plain})
        }
        false => json!({"type": "object", "properties": plain}),
    };
    json!({"format": 1, "model": "gpt-5", "tools": [{"name": "fill_form", "options": {"strict": true}, "schema": schema}]})
}

/// A request with `rounds` of four steps, each with a result of about `bytes`.
fn conversation(tools: &[Value], rounds: usize, bytes: usize) -> Value {
    let row = json!({"id": 100_000, "status": "delivered", "log": [{"at": "2026-03-04T08:00:00Z", "by": "the depot"}]});
    let content = json!(vec![&row; bytes.div_ceil(row.to_string().len())]).to_string();
    let round = |n| {
        let id = format!("call_{n}");
        [
            json!({"role": "user", "content": format!("Question {n}?")}),
            json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": tools[0]["name"], "input": {}}]}),
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": content}]}),
            json!({"role": "assistant", "content": "Done."}),
        ]
    };
    let tool = |tool: &Value| json!({"name": tool["name"], "description": tool["description"], "input_schema": tool["schema"]});
    json!({"tools": Value::from_iter(tools.iter().map(tool)), "messages": Value::from_iter((0..rounds).flat_map(round))})
}

fn with_checks(tools: &[Value], count: usize) -> Value {
    let check =
        |n: usize| json!({"prompt": format!("Do thing {n}."), "expect": tools[n % tools.len()]["name"]});
    json!({"format": 1, "tools": tools, "checks": Value::from_iter((0..count).map(check))})
}

/// GitHub's tools in the project's format, `copies` times over under other names.
fn github_tools(list: &Value, copies: usize) -> Vec<Value> {
    let tools = list["tools"].as_array().map_or(&[][..], Vec::as_slice);
    let renamed = |copy, tool: &Value| {
        let name = format!("{}_{copy}", tool["name"].as_str().unwrap_or_default());
        json!({"name": name, "description": tool["description"], "schema": tool["inputSchema"]})
    };
    (0..copies).flat_map(|copy| tools.iter().map(move |tool| renamed(copy, tool))).collect()
}

fn rows(github: &Value) -> Vec<Row> {
    let (few, many) = (github_tools(github, 1), github_tools(github, 10));
    let show = |view| json!({"type": "showView", "view": view});
    let design = |what, inputs| Row {
        what,
        inputs,
        intents: Vec::new(),
        key: in_description,
        figure: None,
        target: 12.0,
    };
    let budget = |what, inputs, target| Row {
        intents: vec![show("budget")],
        figure: Some("budget"),
        target,
        ..design(what, inputs)
    };
    let connection = json!({"id": "", "name": "unused", "host": "compatible", "dialect": "anthropic", "key": {"in": "none"},
        "baseUrl": "http://127.0.0.1/v1", "token": false, "stream": true, "timeoutSeconds": 60});
    vec![
        design(
            "a strict tool: 100 optional properties, 1,000",
            [100, 1000].map(|count| strict_tool(count, false)),
        ),
        design("a strict tool: 30 references, 300", [30, 300].map(|count| strict_tool(count, true))),
        budget(
            "Budget: 1 MB of results, 10 MB",
            [100_000, 1_000_000].map(|bytes| conversation(&few, 10, bytes)),
            2.0,
        ),
        budget("Budget: 117 tools, 1,170", [&few, &many].map(|tools| conversation(tools, 2, 1000)), 3.0),
        budget("Budget: 200 steps, 2,000", [50, 500].map(|rounds| conversation(&few, rounds, 100)), 12.0),
        Row {
            what: "Check: 100 checks, 1,000",
            inputs: [100, 1000].map(|count| with_checks(&few, count)),
            // The connection lets the run be estimated. Nothing is sent to it.
            intents: vec![
                json!({"type": "connection", "intent": {"type": "save", "connection": connection, "test": false}}),
                json!({"type": "connection", "intent": {"type": "setRepliesFrom", "id": "unused"}}),
                show("check"),
            ],
            key: in_prompt,
            figure: Some("nextRun"),
            target: 2.0,
        },
        Row {
            intents: vec![json!({"type": "wire", "intent": {"type": "showCode", "language": "python"}})],
            ..design(
                "the Code pane: 117 tools, 1,170",
                [&few, &many].map(|tools| json!({"format": 1, "tools": tools})),
            )
        },
    ]
}

fn main() -> Outcome<ExitCode> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../../shared/data/tools/mcp-github.json");
    let Ok(github) = std::fs::read_to_string(path) else {
        eprintln!("skipped: this reads ../shared/data/tools, which is absent");
        return Ok(ExitCode::SUCCESS);
    };
    let (runtime, mut all_met) = (toolroom_runtime::runtime()?, true);
    for row in rows(&serde_json::from_str(&github)?) {
        all_met &= row.measure(runtime.handle())?;
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
